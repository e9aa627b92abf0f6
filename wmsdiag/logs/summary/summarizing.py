"""Counts the entries of the logs by their cause, and says what changed since a baseline."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from wmsdiag.base.calls import Gap, Remark
from wmsdiag.logs import remarks
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.layouts.plain import LogEntry
from wmsdiag.logs.levels import LEVELS
from wmsdiag.logs.questions import Answer, Summary
from wmsdiag.logs.scan import Item, LogScan
from wmsdiag.logs.selection import Selection
from wmsdiag.logs.summary import groups
from wmsdiag.logs.summary.coverage import Coverage, FileFacts, coverages
from wmsdiag.logs.summary.groups import EntryGroup
from wmsdiag.logs.summary.makeup import values_that_took_over
from wmsdiag.logs.summary.routine import Routine, are_large
from wmsdiag.logs.summary.series import series_name
from wmsdiag.logs.summary.signatures import Signatures
from wmsdiag.logs.summary.speeds import Speed, speeds_of
from wmsdiag.logs.summary.tally import Baseline, Tally
from wmsdiag.logs.summary.timeline import timeline
from wmsdiag.logs.summary.timings import Quantiles
from wmsdiag.logs.summary.verdicts import PARTLY_UNREAD, Verdict, stops_early, verdict_on
from wmsdiag.logs.sweep import Sweep
from wmsdiag.logs.times import earliest, is_before, latest, shifted, to_the_second

_ORDER = ("new", "rising", "slower", "changed", "stable", "unclear", "falling", "gone")
# So many of the groups that slowed come first. More would push new errors off the page.
_SLOWED_FIRST = 5
_TOO_MANY_OPERATIONS = Gap(
    "log_too_many_operations",
    f"Past {groups.MAX_GROUPS} operations, new ones were not timed; narrow the call with file or query",
    keeps_total=True,
)
_STARTS_LATE = Remark("log_starts_late", "These logs start after baseline_until, so they cannot show what is new")
_STOPS_EARLY = Remark(
    "log_stops_early",
    "These logs stop well before the others, so their program may have stopped or they were cut short",
)


def summarize(sweep: Sweep, files: Sequence[LogFile], question: Summary) -> Answer:
    scan = sweep.scan
    baseline = Baseline(question.baseline_until, question.since, question.until) if question.baseline_until else None
    tally = Tally(Signatures(scan.redact), baseline)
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
    period = _period(sweep, files, question)
    verdicts = {}
    speeds = {}
    routine = []
    if baseline and period and _can_compare(scan, baseline, period):
        verdicts = _verdicts(scan, found, _coverages(sweep, files, tally, baseline))
        if question.query is None and question.level is None:
            routine = _timed_routine(sweep, files, baseline)
        speeds = speeds_of([*found, *routine])
    scan.allow_finishing()
    slowed = _worst_first(speeds)
    for group in slowed:
        scan.contributors.update(group.moments)
        if group not in verdicts or verdicts[group].trend not in ("new", "rising"):
            verdicts[group] = Verdict("slower")
    first = slowed[:_SLOWED_FIRST]
    ranked = first + sorted({*found, *slowed}.difference(first), key=lambda group: _rank(group, verdicts.get(group)))
    page = ranked[question.offset : question.offset + question.limit + 1]
    items = [_item(sweep, group, question, verdicts.get(group), speeds.get(group)) for group in page]
    if tally.by_minute.total() < sum(group.count + group.baseline_count for group in found):
        scan.warn(remarks.NOT_IN_TIMELINE)
    answer = scan.answer(items, question.limit, len(ranked))
    # The timeline starts with the logs that have these entries, however far back other logs go.
    series = {series_name(file.name) for file in scan.contributors}
    own = _period(sweep, [file for file in files if series_name(file.name) in series], question)
    if period and own:
        period = own[0], period[1]
    return replace(answer, about={"timeline": timeline(tally.by_minute, *period) if period else None})


def _timed_routine(sweep: Sweep, files: Sequence[LogFile], baseline: Baseline) -> list[EntryGroup]:
    """Groups the routine entries that state a duration. It is a second pass, so that errors never lack the time."""
    scan = sweep.scan
    second = Sweep(scan, Selection(sweep.selection.window))
    routine = Routine(baseline, second.selection, Signatures(scan.redact), only_timed=True)
    is_large = are_large(files)
    for part in second.parts_in_time([file for file in files if scan.relevant_reader(file)]):
        routine.add(part, is_large=is_large)
    if scan.is_out_of_time:
        reached = second.read_back_to
        has_baseline = reached is not None and baseline.moment_of(reached) < 0
        read = f"only back to {to_the_second(reached)}" if reached and has_baseline else "for no baseline"
        text = f"Time ran out, so the durations in routine entries were read {read}. Give a later since, or a file"
        scan.warn(Gap("log_durations_unread", text, keeps_total=True))
        if not has_baseline:
            return []
    if routine.tally.has_dropped:
        scan.warn(_TOO_MANY_OPERATIONS)
    return routine.tally.groups.merged()


def _worst_first(speeds: Mapping[EntryGroup, Speed]) -> list[EntryGroup]:
    factors = {group: speed.slowdown.factor for group, speed in speeds.items() if speed.slowdown}
    return sorted(factors, key=lambda group: (-factors[group], group.id))


def _period(sweep: Sweep, files: Sequence[LogFile], question: Summary) -> tuple[str, str] | None:
    """The part of the window that was read and that the logs cover. Outside it, a count of zero would mean nothing."""
    covered = sweep.coverage(files)
    if covered is None:
        return None
    start = latest(filter(None, [covered[0], question.since, sweep.read_back_to]))
    end = earliest(filter(None, [covered[1], question.until]))
    return None if is_before(end, start) else (start, end)


def _can_compare(scan: LogScan, baseline: Baseline, period: tuple[str, str]) -> bool:
    """True if the logs were read on both sides of the baseline's end. If not, it warns."""
    if scan.is_out_of_time:
        scan.warn(remarks.BASELINE_UNREAD)
        return False
    start, end = period
    if baseline.moment_of(start) <= 0 < baseline.moment_of(end):
        return True
    side = "before" if baseline.moment_of(start) > 0 else "after"
    text = (
        f"Trends are null, as there is nothing {side} baseline_until to compare: "
        f"the logs that were read run from {to_the_second(start)} to {to_the_second(end)}"
    )
    scan.warn(Remark("log_no_trends", text))
    return False


def _coverages(sweep: Sweep, files: Sequence[LogFile], tally: Tally, baseline: Baseline) -> dict[LogFile, Coverage]:
    facts = {}
    for file in files:
        reader = sweep.scan.relevant_reader(file)
        if reader is None:
            continue
        activity = tally.activities[file]
        moments = [baseline.moment_of(time) for time in sweep.coverage([file]) or ()]
        # The samples of a file may have shown no time.
        if not moments:
            moments = [moment for stretch in activity.stretches for moment in stretch]
        if moments:
            facts[file] = FileFacts((min(moments), max(moments)), reader.detected.has_only_trouble, activity)
    return coverages(facts, baseline.window)


def _verdicts(scan: LogScan, found: list[EntryGroup], logs: Mapping[LogFile, Coverage]) -> dict[EntryGroup, Verdict]:
    end = max((log.certain.end for log in logs.values()), default=0)
    unread = {series_name(file.name) for file in scan.unreadable}
    verdicts = {}
    for group in found:
        by_log: dict[Coverage, list[float]] = defaultdict(list)
        for file, moments in group.moments.items():
            by_log[logs[file]] += moments
        verdict = verdict_on(by_log, end)
        if unread and any(series_name(file.name) in unread for file in group.moments):
            verdict = PARTLY_UNREAD
        verdicts[group] = _with_makeup(scan, group, verdict)
        if verdicts[group].trend == "unclear":
            _warn_of_short_logs(scan, {file: logs[file] for file in group.moments}, end)
    return verdicts


def _with_makeup(scan: LogScan, group: EntryGroup, verdict: Verdict) -> Verdict:
    """Adds the values that have taken over to the group's. With any, it has changed though its rate has not."""
    taken_over = values_that_took_over(group.baseline_sample, group.sample, scan.redact)
    group.new_values = list(dict.fromkeys([*taken_over, *group.new_values]))[: groups.MAX_VALUES]
    if taken_over and verdict.trend in ("stable", "unclear"):
        return Verdict("changed")
    return verdict


def _warn_of_short_logs(scan: LogScan, logs: Mapping[LogFile, Coverage], end: float) -> None:
    for file, log in logs.items():
        if not log.readings[0].before:
            scan.warn(_STARTS_LATE, file.name)
        elif stops_early(log, end):
            scan.warn(_STOPS_EARLY, file.name)


def _rank(group: EntryGroup, verdict: Verdict | None) -> tuple[object, ...]:
    place: float = _ORDER.index(verdict.trend) if verdict else 0
    # What the baseline lacks may be new, so it comes before what is known not to have changed.
    if verdict and verdict.trend == "unclear" and not group.baseline_count:
        place = _ORDER.index("stable") - 0.5
    level = LEVELS.index(group.cause.level) if group.cause.level else -1
    return place, -group.count, -group.baseline_count, -level, "".join(group.words), group.id


def _item(sweep: Sweep, group: EntryGroup, question: Summary, verdict: Verdict | None, speed: Speed | None) -> Item:
    example = group.example
    cause = group.cause
    assert example is not None
    for time in (group.first, example.time):
        sweep.note_shown(sweep.scan.readers[example.file], LogEntry(time, cause.level))
    item: Item = {"level": cause.level, "pattern": group.pattern, "count": group.count}
    if question.baseline_until:
        item |= {"baseline_count": group.baseline_count, "trend": verdict.trend if verdict else None}
    details = {
        "why": verdict.why if verdict else None,
        "duration": _duration(group, question, speed) if group.is_timed else None,
        "exception": " ---> ".join(cause.exceptions),
        "frame": cause.frames[-1] if cause.frames else None,
        "codes": list(cause.codes),
        "values": group.values,
        "new_values": group.new_values if group.baseline_count else None,
    }
    return item | {
        **{name: value for name, value in details.items() if value},
        "first": group.first,
        "last": example.time,
        "file": example.file.name,
        "line": sweep.line_number(example.file, example.block, example.lines_above),
        "example": example.text,
        "search": _search(group, question),
    }


def _duration(group: EntryGroup, question: Summary, speed: Speed | None) -> Item:
    duration: Item = {"unit": "ms" if group.has_unit else None}
    sides = {"": group.timings}
    if question.baseline_until:
        sides["baseline_"] = group.baseline_timings
    for prefix, timings in sides.items():
        quantiles = Quantiles.of(timings.in_order()) if timings else None
        for name, share in (("p50", 0.5), ("p95", 0.95)):
            duration[prefix + name] = _rounded(quantiles.at(share)) if quantiles else None
    if question.baseline_until:
        duration["trend"] = speed.trend if speed else None
    if speed and speed.why:
        duration["why"] = speed.why
    if question.baseline_until and speed and speed.slowdown and speed.slowdown.start:
        duration["since"] = to_the_second(shifted(question.baseline_until, timedelta(seconds=speed.slowdown.start)))
    return duration


def _rounded(duration: float) -> float:
    rounded = round(duration, 3)
    return int(rounded) if rounded.is_integer() else rounded


def _search(group: EntryGroup, question: Summary) -> Item:
    """The arguments with which search_logs finds the entries that `count` counts, or the baseline's if none."""
    search: Item = {"query": question.query, "regex": question.regex, "group": str(group.id)}
    if question.query is None:
        search = group.search
    since = question.since
    if question.baseline_until and group.count:
        since = shifted(question.baseline_until, timedelta(microseconds=1))
    search |= {"file": question.file, "since": since, "until": question.until}
    return {name: value for name, value in search.items() if value}
