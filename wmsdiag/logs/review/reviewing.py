"""Reads each log once for all the checks, and says what they found and what they could not look at."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from wmsdiag.base.calls import Gap
from wmsdiag.base.times import Time
from wmsdiag.base.windows import Window, window_of
from wmsdiag.logs import remarks
from wmsdiag.logs.ages import expanded_size
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.questions import Answer, Review
from wmsdiag.logs.review.calendar import HOUR, Calendar
from wmsdiag.logs.review.findings import Findings
from wmsdiag.logs.review.stops import ReadLog, stops
from wmsdiag.logs.review.surges import surges
from wmsdiag.logs.scan import Item, LogScan
from wmsdiag.logs.selection import Selection
from wmsdiag.logs.summary.coverage import Coverage, FileFacts, coverages
from wmsdiag.logs.summary.groups import MAX_GROUPS, EntryGroup
from wmsdiag.logs.summary.routine import Routine, are_large
from wmsdiag.logs.summary.series import series_name
from wmsdiag.logs.summary.signatures import Signatures
from wmsdiag.logs.summary.speeds import speeds_of
from wmsdiag.logs.summary.tally import Baseline, Tally
from wmsdiag.logs.sweep import Sweep
from wmsdiag.logs.times import as_time

# Four weeks show what is weekly, and what is monthly does not come often enough to be learned.
_HISTORY = timedelta(days=28)
_MIN_BASELINE = HOUR
# A slowdown is a finding if it is this many times, and this many milliseconds.
_MIN_SLOWDOWN_FACTOR = 2
_MIN_SLOWDOWN = 20
_NO_BASELINE = "It has under an hour before `since` to compare with. Give a later since, or keep older logs."
_OUT_OF_TIME = "Time ran out before it was read back to before `since`. Give a later since, or a longer timeout."
_CUT_SHORT = "Time ran out, so it was compared only with the time from {}. Give a longer timeout."
_CUT_IN_DUMP = "The dump has it only from {}, which shortens its baseline. Take a dump with an earlier --since."
_NOTHING_RECENT = "It has no entry since {}. If its program still runs, check log_dirs."
_TOO_MANY = f"Past {MAX_GROUPS} kinds of entry, new ones were not counted. Use summarize_logs on each file."
# With these, entries are missing, and what seems new or silent may not be.
_UNRELIABLE = ("log_unreadable", "log_rolled", "log_folder_silent", "log_excerpt", "log_excerpt_too_small")
# These leave the checks whole, or are said in other words.
_HARMLESS = ("log_line_cut", "log_out_of_time")


def review(scan: LogScan, question: Review, now: datetime) -> Answer:
    """Its items are the findings, and `about` has what was `checked` and `not_checked`."""
    reviewer = _Reviewer(scan, question, window_of(question, now, scan.zones))
    by_name: dict[str, list[LogFile]] = defaultdict(list)
    for file in scan.scope:
        by_name[series_name(file.name)].append(file)
    # The smallest first, and none may take all the time, so that one huge log does not keep the others unread.
    waiting = sorted(by_name.values(), key=lambda files: (sum(map(expanded_size, files)), files[0].name))
    while waiting:
        files = waiting.pop(0)
        with scan.within_share(0.5 if waiting else 1):
            reviewer.read(files)
    scan.allow_finishing()
    items = sorted(reviewer.findings(), key=lambda item: (item["check"], -item["count"], item["subject"]))
    about = {"checked": reviewer.checked(), "not_checked": reviewer.omissions}
    return Answer(items, len(items), more=False, about=about)


@dataclass(frozen=True)
class _Series:
    """The files that were read together, since their names differ only as those of rolled copies do."""

    files: Sequence[LogFile]
    # If time ran out, the moment that they were read back to.
    cut_at: float | None


class _Reviewer:
    """Gathers the entries of one review, and then judges them."""

    def __init__(self, scan: LogScan, question: Review, period: Window) -> None:
        assert period.since is not None
        assert period.until is not None
        self.omissions: list[Item] = []
        self._scan = scan
        self._checks = question.checks.split()
        start = period.since.time.moment
        history = replace(period.since, time=Time.of(start - _HISTORY))
        # The baseline ends just before the period, which includes its start. No end is set, as a clock may be ahead.
        origin = start - timedelta(microseconds=1)
        self._window = Window(history, baseline_until=replace(period.since, is_end=True))
        self._baseline = Baseline(as_time(origin), as_time(history.time.moment), None)
        self._calendar = Calendar(origin, scan.zones.local)
        self._end = self._baseline.moment_of(as_time(period.until.time.moment))
        if question.held_until:
            self._end = min(self._end, self._moment_of(question.held_until))
        self._held_since = self._moment_of(question.held_since) if question.held_since else -math.inf
        self._trouble = Tally(Signatures(scan.redact), self._baseline)
        signatures = Signatures(scan.redact, keeps_names=True)
        only_timed = "stopped" not in self._checks
        self._routine = Routine(self._baseline, Selection(self._window), signatures, only_timed=only_timed)
        self._series: list[_Series] = []
        self._logs: list[ReadLog] = []

    def read(self, files: Sequence[LogFile]) -> None:
        sweep = Sweep(self._scan, Selection(self._window, "warning"))
        is_large = are_large(files)
        for part in sweep.parts_in_time(files):
            spans = [span for span in sweep.entries(part) if not part.block.continues(span)]
            if spans:
                self._scan.contributors.add(part.file)
            self._trouble.add(part, spans)
            if set(self._checks) != {"new_errors"} and part.reader.is_log:
                self._routine.add(part, is_large=is_large)
        cut_at = None
        if self._scan.is_out_of_time:
            cut_at = self._baseline.moment_of(sweep.read_back_to) if sweep.read_back_to else self._end
        self._series.append(_Series(files, cut_at))

    def findings(self) -> Iterator[Item]:
        covered = self._comparable()
        if self._trouble.has_dropped or self._routine.tally.has_dropped:
            self._omit(self._checks if self._trouble.has_dropped else ("stopped", "slower"), "the logs", _TOO_MANY)
        trouble = self._trouble.groups.merged()
        routine = self._routine.tally.groups.merged()
        findings = Findings(self._baseline, self._calendar, self._scan.redact)
        if "new_errors" in self._checks:
            yield from map(findings.of_surge, surges(trouble, covered, self._end))
        if "stopped" in self._checks:
            for stop in stops([*routine, *trouble], self._originals(), self._calendar, self._end):
                if stop.doubt:
                    self._omit(["stopped"], stop.log.name, stop.doubt)
                else:
                    yield findings.of_stop(stop)
        if "slower" in self._checks:
            yield from self._slowdowns([*routine, *trouble], covered, findings)

    def checked(self) -> dict[str, list[str]]:
        checked = {}
        for check in self._checks:
            left_out = {each["name"] for each in self.omissions if each["check"] == check}
            checked[check] = [log.name for log in self._logs if log.name not in left_out]
        return checked

    def _originals(self) -> list[ReadLog]:
        """Leaves out a copy that someone has made of a log, which ends where it was made."""
        readers = self._scan.readers
        longest: dict[int, int] = defaultdict(int)
        for reader in readers.values():
            longest[reader.head_hash] = max(longest[reader.head_hash], reader.source.size)
        originals = []
        for log in self._logs:
            if any(readers[file].source.size == longest[readers[file].head_hash] for file in log.files):
                originals.append(log)
        return originals

    def _slowdowns(
        self, groups: list[EntryGroup], covered: dict[LogFile, Coverage], findings: Findings
    ) -> Iterator[Item]:
        speeds = speeds_of(group for group in groups if not covered.keys().isdisjoint(group.moments))
        for group, speed in speeds.items():
            slowdown = speed.slowdown
            is_noticeable = slowdown and (slowdown.after - slowdown.before >= _MIN_SLOWDOWN or not group.has_unit)
            if slowdown and is_noticeable and slowdown.factor >= _MIN_SLOWDOWN_FACTOR:
                yield findings.of_slowdown(group, slowdown)

    def _comparable(self) -> dict[LogFile, Coverage]:
        """Returns the coverage of each file whose log can be compared with its past, and notes why others cannot."""
        facts: dict[LogFile, FileFacts] = {}
        for series in self._series:
            if self._is_reliable(series):
                facts |= self._facts(series)
        files_of: dict[Coverage, list[LogFile]] = defaultdict(list)
        for file, coverage in coverages(facts, self._baseline.window).items():
            files_of[coverage].append(file)
        cuts = {file: series.cut_at for series in self._series for file in series.files}
        covered: dict[LogFile, Coverage] = {}
        for coverage, files in files_of.items():
            log = self._read_log(files, facts)
            has_only_trouble = all(facts[file].has_only_trouble for file in files)
            cut_at = cuts[files[0]]
            if log.stretch[1] < self._baseline.window[0]:
                continue
            has_baseline = min(each.start for each in coverage.readings) <= -_MIN_BASELINE
            if cut_at is not None:
                self._omit(self._checks, log.name, _CUT_SHORT.format(self._calendar.shown(cut_at)))
            elif self._baseline.window[0] < log.stretch[0] <= self._held_since + 1:
                self._omit(self._checks, log.name, _CUT_IN_DUMP.format(self._calendar.shown(self._held_since)))
            elif not has_baseline:
                self._omit(self._checks, log.name, _NO_BASELINE)
            if not has_baseline:
                continue
            # While other logs go on, it is for `stopped` to say whether this one should.
            if all(each.stretch[1] <= 0 for each in facts.values()) and not has_only_trouble:
                reason = _NOTHING_RECENT.format(self._calendar.shown(log.stretch[1]))
                self._omit(["new_errors", "slower"], log.name, reason)
            covered |= dict.fromkeys(files, coverage)
            self._logs.append(log)
        return covered

    def _is_reliable(self, series: _Series) -> bool:
        """Notes whatever was not read of some files, and returns False if that could pass for a change."""
        is_reliable = series.cut_at is None or series.cut_at < -_MIN_BASELINE
        if not is_reliable:
            self._omit(self._checks, series.files[0].name, _OUT_OF_TIME, failed=True)
        for file in series.files:
            for remark in self._scan.remarks_about(file.name):
                if remark.code in _HARMLESS or not (isinstance(remark, Gap) or remark.code in _UNRELIABLE):
                    continue
                is_reliable &= remark.code not in _UNRELIABLE
                if remark is remarks.NO_LEVEL:
                    self._omit(["new_errors"], file.name, f"{remark.text}.")
                else:
                    self._omit(self._checks, file.name, f"{remark.text}.", failed=remark.code in remarks.FAILURES)
        return is_reliable

    def _facts(self, series: _Series) -> dict[LogFile, FileFacts]:
        facts = {}
        for file in series.files:
            reader = self._scan.relevant_reader(file)
            if reader and reader.coverage:
                first, last = map(self._baseline.moment_of, reader.coverage)
                if series.cut_at is not None:
                    first = max(first, series.cut_at)
                if first <= last:
                    facts[file] = FileFacts(
                        (first, last), reader.detected.has_only_trouble, self._trouble.activities[file]
                    )
            elif reader and reader.source.size and reader.detected.has_entries:
                self._omit(self._checks, file.name, f"{remarks.NO_TIME.text}.")
        return facts

    def _read_log(self, files: list[LogFile], facts: dict[LogFile, FileFacts]) -> ReadLog:
        newest = max(files, key=lambda file: (facts[file].stretch[1], file.name))
        start = max(min(facts[file].stretch[0] for file in files), self._baseline.window[0])
        last_time = self._scan.readers[newest].coverage
        assert last_time is not None
        has_zone = self._scan.zones.is_one_clock or Time.parse(last_time[1]).offset is not None
        changed = self._baseline.moment_of(as_time(newest.modified))
        return ReadLog(newest.name, files, (start, facts[newest].stretch[1]), changed, has_zone)

    def _moment_of(self, written: str) -> float:
        return self._baseline.moment_of(as_time(Time.parse(written).moment))

    def _omit(self, checks: Sequence[str], name: str, reason: str, *, failed: bool = False) -> None:
        for check in checks:
            omission = {"check": check, "name": name, "reason": reason, "failed": failed}
            if check in self._checks and omission not in self.omissions:
                self.omissions.append(omission)
