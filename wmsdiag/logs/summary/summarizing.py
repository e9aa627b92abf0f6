"""Counts the entries of the logs by their cause, and says what changed since a baseline."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache

from wmsdiag.base.calls import Gap, Remark
from wmsdiag.logs import remarks
from wmsdiag.logs.blocks import Block, Span
from wmsdiag.logs.counting import count_lines
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.levels import LEVELS
from wmsdiag.logs.lines import MAX_LINE_LENGTH, marker
from wmsdiag.logs.questions import Answer, Summary
from wmsdiag.logs.scan import Item
from wmsdiag.logs.summary import groups
from wmsdiag.logs.summary.groups import EntryGroup, Example, Groups
from wmsdiag.logs.summary.signatures import Signatures
from wmsdiag.logs.sweep import Sweep, SweptBlock
from wmsdiag.logs.times import between, shifted
from wmsdiag.logs.trends import TRENDS, Trend, timeline, trend


def summarize(sweep: Sweep, files: Sequence[LogFile], question: Summary) -> Answer:
    scan = sweep.scan
    tally = _Tally(Signatures(scan.redact), question.baseline_until)
    sweep.numbered.update(files)
    for part in sweep.parts(files):
        spans = [span for span in sweep.entries(part) if not part.block.continues(span)]
        if spans:
            scan.contributors.add(part.file)
            tally.add(part, spans)
    if tally.has_dropped:
        advice = "narrow the call with file, since or level"
        text = f"Past {groups.MAX_GROUPS} patterns, new ones were not counted; {advice}"
        scan.warn(Gap("log_too_many_patterns", text))
    found = tally.groups.merged()
    trends = _trends(sweep, files, question, found) if question.baseline_until else {}
    ranked = sorted(found, key=lambda group: _rank(group, trends.get(group)))
    scan.deadline.allow_finishing()
    page = ranked[question.offset : question.offset + question.limit + 1]
    items = [_item(sweep, group, question, trends) for group in page]
    if tally.by_minute.total() < sum(group.count + group.baseline_count for group in found):
        scan.warn(remarks.NOT_IN_TIMELINE)
    answer = scan.answer(items, question.limit, len(ranked))
    period = _period(sweep, files, question)
    # The timeline starts with the logs that have these entries, however far back other logs go.
    own = _period(sweep, _with_siblings(scan.contributors, files), question)
    if period and own:
        period = own[0], period[1]
    return replace(answer, about={"timeline": timeline(tally.by_minute, *period) if period else None})


class _Tally:
    """The counts of one summary, by group and by minute."""

    def __init__(self, signatures: Signatures, baseline_until: str | None) -> None:
        self.groups = Groups()
        self.by_minute: Counter[str] = Counter()
        self.has_dropped = False
        self._signatures = signatures
        self._baseline_until = baseline_until

    def add(self, part: SweptBlock, spans: list[Span]) -> None:
        members: dict[EntryGroup | None, list[Span]] = defaultdict(list)
        for span in spans:
            members[self.groups.of(self._signatures.of(part.block, span))].append(span)
        self.by_minute.update([span.entry.time[:16] for span in spans if span.entry.time])
        for group, own in members.items():
            if group is None:
                self.has_dropped = True
            else:
                self._count(group, part, own)
        self.groups.make_room()

    def _count(self, group: EntryGroup, part: SweptBlock, spans: list[Span]) -> None:
        times = [span.entry.time or "" for span in spans]
        in_baseline = sum(time <= self._baseline_until for time in times) if self._baseline_until else 0
        group.baseline_count += in_baseline
        group.count += len(times) - in_baseline
        group.first = min(filter(None, [group.first, *times]), default=None)
        group.files.add(part.file)
        time, span = max(zip(times, spans, strict=True))
        # Blocks come newest first, so of entries with one time, the first to come is the latest.
        if group.example is None or time > group.example.time:
            above = count_lines(part.block.data, 0, span.start)
            group.example = Example(time, part.file, part.number, above, _example(part.block, span))


def _example(block: Block, span: Span) -> str:
    lines = []
    length = 0
    cut = 0
    for text in map(block.text, block.starts(span.start, span.end)):
        if length <= MAX_LINE_LENGTH:
            lines.append(text)
            length += len(text) + 1
        else:
            cut += len(text) + 1
    return "\n".join(lines) + marker(cut)


def _period(sweep: Sweep, files: Sequence[LogFile], question: Summary) -> tuple[str, str] | None:
    """The part of the window that was read and that the logs cover. Outside it, a count of zero would mean nothing."""
    covered = sweep.coverage(files)
    if covered is None:
        return None
    start = max(covered[0], question.since or "", sweep.read_back_to or "")
    end = min(covered[1], question.until or covered[1])
    return (start, end) if start <= end else None


def _trends(
    sweep: Sweep, files: Sequence[LogFile], question: Summary, found: list[EntryGroup]
) -> dict[EntryGroup, Trend]:
    scan = sweep.scan
    split = str(question.baseline_until)
    period = _period(sweep, files, question)
    if period is None:
        return {}
    if scan.is_out_of_time:
        scan.warn(remarks.BASELINE_UNREAD)
        return {}
    if not period[0] <= split < period[1]:
        side = "before" if split < period[0] else "after"
        text = (
            f"Trends are null, as there is nothing {side} baseline_until to compare: "
            f"the logs that were read run from {period[0][:19]} to {period[1][:19]}"
        )
        scan.warn(Remark("log_no_trends", text))
        return {}
    trends = {}
    for group in found:
        # Another log may go much further back than those in which this group can appear.
        covered = []
        for file in _with_siblings(group.files, files):
            if span := sweep.coverage([file]):
                covered.append(span)
        start = max(period[0], min(covered, default=period)[0])
        end = min(period[1], max((last for _, last in covered), default=period[1]))
        # Where its logs have nothing, the service may have been stopped or only quiet. A change must show either way.
        lengths = [
            (between(start, split), between(split, period[1])),
            (_within(covered, start, split), _within(covered, split, end)),
        ]
        readings = {trend(group.baseline_count, group.count, *each) for each in lengths}
        trends[group] = readings.pop() if len(readings) == 1 else "stable"
        if start > split:
            for file in sorted(group.files, key=lambda file: file.name):
                scan.warn(remarks.STARTS_LATE, file.name)
    return trends


def _within(spans: list[tuple[str, str]], start: str, end: str) -> timedelta:
    """How much of the time from `start` to `end` is in any of the spans."""
    total = timedelta()
    for first, last in sorted(spans):
        if max(first, start) < min(last, end):
            total += between(max(first, start), min(last, end))
            start = min(last, end)
    return total


def _with_siblings(some: Iterable[LogFile], files: Sequence[LogFile]) -> list[LogFile]:
    """Those files, and their rotated copies."""
    series = {_series(file.name) for file in some}
    return [file for file in files if _series(file.name) in series]


@lru_cache(maxsize=10_000)
def _series(name: str) -> str:
    """What the names of a log and of its rotated copies have in common."""
    return re.sub(r"[^/]*\.zip/|\b(?:archives?|old|backup|history|gz|log|txt)\b|[\W\d_]", "", name.casefold())


def _rank(group: EntryGroup, found: Trend | None) -> tuple[object, ...]:
    level = LEVELS.index(group.cause.level) if group.cause.level else -1
    return TRENDS.index(found or "new"), -group.count, -group.baseline_count, -level, "".join(group.words), group.id


def _item(sweep: Sweep, group: EntryGroup, question: Summary, trends: dict[EntryGroup, Trend]) -> Item:
    example = group.example
    cause = group.cause
    assert example is not None
    item: Item = {"level": cause.level, "pattern": "".join(group.words).partition("\n")[0], "count": group.count}
    if question.baseline_until:
        item |= {"baseline_count": group.baseline_count, "trend": trends.get(group)}
    details = {
        "exception": " ---> ".join(cause.exceptions),
        "frame": cause.frames[-1] if cause.frames else None,
        "codes": list(cause.codes),
        "values": group.values,
        "new_values": group.new_values if group.baseline_count else None,
    }
    return item | {
        **{name: value for name, value in details.items() if value},
        "first": group.first,
        "last": example.time or None,
        "file": example.file.name,
        "line": sweep.line_number(example.file, example.block, example.lines_above),
        "example": example.text,
        "search": _search(group, example, question),
    }


def _search(group: EntryGroup, example: Example, question: Summary) -> Item:
    """The arguments with which search_logs finds the entries that `count` counts, or the baseline's if none."""
    search: Item = {"query": question.query, "regex": question.regex, "group": str(group.id)}
    if question.query is None:
        # Each entry has every word of the pattern but REDACTED. A long one is rare, which makes the search quick.
        words = re.findall(r"[A-Za-z]{3,}", " ".join([*group.words, *group.cause.exceptions]))
        word = max((each for each in words if each in example.text and "REDACTED" not in each), key=len, default=None)
        search |= {"query": word or ".", "regex": word is None}
    since = question.since
    if question.baseline_until and group.count:
        since = shifted(question.baseline_until, timedelta(microseconds=1))
    search |= {"file": question.file, "since": since, "until": question.until}
    return {name: value for name, value in search.items() if value}
