"""Counts the entries of one summary as its blocks are read."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import datetime, timedelta

from wmsdiag.logs.blocks import Block, Span
from wmsdiag.logs.counting import count_lines
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.lines import MAX_LINE_LENGTH, marker
from wmsdiag.logs.summary.coverage import Activity
from wmsdiag.logs.summary.groups import EntryGroup, Example, Groups
from wmsdiag.logs.summary.signatures import Duration, Signatures
from wmsdiag.logs.sweep import SweptBlock
from wmsdiag.logs.times import CLOCK, MINUTE, as_time, earliest, latest


class Baseline:
    """The time at which a summary's baseline ends, and the summary's window in seconds after that time."""

    def __init__(self, baseline_until: str, since: str | None, until: str | None) -> None:
        self._instant = datetime.fromisoformat(baseline_until)
        self._clock = self._instant.replace(tzinfo=None)
        self.window = (self.moment_of(since) if since else -math.inf, self.moment_of(until) if until else math.inf)

    def moment_of(self, time: str) -> float:
        """The seconds from the baseline's end to a time. It is `times.between`, made quick enough for each entry."""
        if self._instant.tzinfo and len(time) > CLOCK:
            return (datetime.fromisoformat(time) - self._instant).total_seconds()
        return (datetime.fromisoformat(time[:CLOCK]) - self._clock).total_seconds()

    def time_of(self, moment: float) -> str:
        return as_time(self._instant + timedelta(seconds=moment))


class Tally:
    """The counts of one summary, by group and by minute. With a baseline, it also keeps what trends are judged by."""

    def __init__(self, signatures: Signatures, baseline: Baseline | None, *, only_timed: bool = False) -> None:
        self.groups = Groups(keeps_names=signatures.keeps_names)
        self.by_minute: Counter[str] = Counter()
        self.activities: dict[LogFile, Activity] = defaultdict(Activity)
        self.has_dropped = False
        self._signatures = signatures
        self._baseline = baseline
        self._only_timed = only_timed

    def add(self, part: SweptBlock, spans: list[Span]) -> None:
        """Counts these entries of a block."""
        if self._baseline:
            self.activities[part.file].add(part.block, spans, self._baseline.moment_of, self._baseline.window)
        self.by_minute.update([time[:MINUTE] + time[CLOCK:] for span in spans if (time := span.entry.time)])
        self.count(part, spans, {})

    def count(self, part: SweptBlock, spans: list[Span], weights: Mapping[int, int]) -> None:
        """Adds entries to their groups. `weights` says, by its start, how many an entry stands for if not one."""
        members: dict[EntryGroup | None, list[Span]] = defaultdict(list)
        for span in spans:
            signature, duration = self._signatures.of(part.block, span)
            if duration is None and self._only_timed:
                continue
            group = self.groups.of(signature)
            members[group].append(span)
            if duration and group:
                self._add_duration(group, span, duration, weights.get(span.start, 1))
        for group, own in members.items():
            if group is None:
                self.has_dropped = True
                continue
            if self._baseline:
                self._count_both_sides(group, part, own, self._baseline, weights)
            else:
                group.count += len(own)
            _note_first_and_last(group, part, own)
        self.groups.make_room()

    def _add_duration(self, group: EntryGroup, span: Span, duration: Duration, weight: int) -> None:
        group.has_unit = duration.has_unit
        if self._baseline is None:
            group.timings.add(0, duration.length, weight)
            return
        moment = self._baseline.moment_of(str(span.entry.time))
        timings = group.timings if moment > 0 else group.baseline_timings
        timings.add(moment, duration.length, weight)

    def _count_both_sides(
        self, group: EntryGroup, part: SweptBlock, spans: list[Span], baseline: Baseline, weights: Mapping[int, int]
    ) -> None:
        # With a baseline, only entries that have a time are counted.
        entries = [(baseline.moment_of(str(span.entry.time)), span) for span in spans]
        before = [each for each in entries if each[0] <= 0]
        after = [each for each in entries if each[0] > 0]
        group.moments[part.file].extend([moment for moment, _ in entries])
        baseline_count = sum(weights.get(span.start, 1) for _, span in before)
        count = sum(weights.get(span.start, 1) for _, span in after)
        group.baseline_count += baseline_count
        group.count += count
        if baseline_count + count > len(spans):
            for moment, span in entries:
                group.unparsed[part.file][moment] += weights.get(span.start, 1) - 1
        group.baseline_sample.add(part.block, before)
        group.sample.add(part.block, after)
        activity = self.activities[part.file]
        activity.baseline_count += baseline_count
        activity.count += count


def _note_first_and_last(group: EntryGroup, part: SweptBlock, spans: list[Span]) -> None:
    # Of entries with one time, this keeps the one that was written last.
    by_time = {span.entry.time: span for span in spans}
    times = [time for time in by_time if time]
    last = latest(times) if times else None
    if times:
        group.note_first(earliest(times))
    if group.is_later(last):
        span = by_time[last]
        above = count_lines(part.block.data, 0, span.start)
        group.example = Example(last, part.file, part.number, above, _text_of(part.block, span))


def _text_of(block: Block, span: Span) -> str:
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
