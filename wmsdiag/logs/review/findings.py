"""Words what a review found, each with the search that lists its entries."""

from collections.abc import Callable
from dataclasses import dataclass

from wmsdiag.base.jsontext import clip
from wmsdiag.logs.review.calendar import DAY, Calendar, spelled
from wmsdiag.logs.review.stops import Stop
from wmsdiag.logs.review.surges import Surge
from wmsdiag.logs.scan import Item
from wmsdiag.logs.summary.groups import EntryGroup
from wmsdiag.logs.summary.series import series_name
from wmsdiag.logs.summary.speeds import Slowdown
from wmsdiag.logs.summary.tally import Baseline

_MAX_PATTERN = 160
_MAX_EXAMPLE = 300


@dataclass(frozen=True)
class Findings:
    """Makes the items of a review."""

    baseline: Baseline
    calendar: Calendar
    redact: Callable[[str], str]

    def of_surge(self, surge: Surge) -> Item:
        group = surge.group
        start = self.calendar.shown(surge.start)
        kind = f"{group.cause.level} {_quoted(group)}"
        if group.cause.exceptions:
            kind += f" ({group.cause.exceptions[0]})"
        if surge.usual is None:
            times = "once" if surge.entries == 1 else f"{surge.entries} times"
            what = f"The {kind} is new. It has come {times} since {start}."
        else:
            usual = f"about {surge.usual:.0f}" if surge.usual >= 1.5 else "1 or none"
            what = f"The {kind} has come {surge.entries} times since {start}, where {usual} would be usual."
        severity = "warning" if group.cause.level == "warning" else "error"
        return self._of_the_period("new_errors", severity, group, what)

    def of_slowdown(self, group: EntryGroup, slowdown: Slowdown) -> Item:
        which = "The median" if slowdown.share == 1 / 2 else f"The p{100 * slowdown.share:.0f}"
        before, after = (_duration(each, has_unit=group.has_unit) for each in (slowdown.before, slowdown.after))
        since = self.calendar.shown(slowdown.start + 1e-3)
        what = f"{_quoted(group)} is {slowdown.factor:.0f} times slower since {since}."
        what += f" {which} rose from {before} to {after}."
        return self._of_the_period("slower", "warning", group, what) | {"duration": slowdown.after}

    def of_stop(self, stop: Stop) -> Item:
        """Its search lists the line's entries in the last file that has any."""
        group = stop.group
        beat = stop.silence.beat
        rhythm = "all the time" if beat is None else f"every {spelled(beat)}"
        if beat and abs(beat - DAY) < DAY / 10:
            rhythm = "daily"
        last = stop.log.stretch[1] if stop.is_whole_log else stop.last
        since = f"for {spelled(stop.until - last)}, since {self.calendar.shown(last)}"
        subject = series_name(stop.log.name)
        if stop.is_whole_log:
            what = f"{stop.log.name} has had no entry {since}. At these hours it had {_quoted(group)}"
            what += f" {rhythm}." if beat else "."
        else:
            what = f"{_quoted(group)} came {rhythm} in {stop.log.name}, and has not come {since}."
            subject += f" {group.id.digest}"
        file = max(set(stop.log.files).intersection(group.moments), key=lambda each: max(group.moments[each]))
        moments = group.moments[file]
        search = {"file": file.name, "since": self.baseline.time_of(min(moments))}
        count = len(moments) + group.unparsed[file]
        return self._item("stopped", "error", group, what) | {
            "subject": subject,
            "count": count,
            "search": group.search | search,
        }

    def _of_the_period(self, check: str, severity: str, group: EntryGroup, what: str) -> Item:
        search = group.search | {"since": self.baseline.time_of(1e-6)}
        return self._item(check, severity, group, what) | {
            "subject": group.id.digest,
            "count": group.count,
            "search": search,
        }

    def _item(self, check: str, severity: str, group: EntryGroup, what: str) -> Item:
        assert group.example is not None
        # Half a secret would not be recognised.
        text = clip(self.redact(group.example.text), _MAX_EXAMPLE)
        return {"check": check, "severity": severity, "what": what, "file": group.example.file.name, "examples": [text]}


def _quoted(group: EntryGroup) -> str:
    return f'"{clip(group.pattern, _MAX_PATTERN)}"'


def _duration(length: float, *, has_unit: bool) -> str:
    if not has_unit:
        return f"{length:g}"
    return f"{length:.0f} ms" if length < 1000 else spelled(length / 1000)
