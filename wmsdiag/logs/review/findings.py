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
# The baseline ends a microsecond before the period.
_PERIOD_START = 1e-6


@dataclass(frozen=True)
class Findings:
    """Makes the items of a review."""

    baseline: Baseline
    calendar: Calendar
    redact: Callable[[str], str]

    def of_surge(self, surge: Surge) -> Item:
        """Its search lists the group's entries in the period."""
        group = surge.group
        kind = f"{group.cause.level} {_quoted(group)}"
        if group.cause.exceptions:
            kind += f" ({group.cause.exceptions[0]})"
        if surge.usual is None:
            # A log with no baseline may have had it first.
            first = min(moment for moments in group.moments.values() for moment in moments if moment > 0)
            times = "once" if group.count == 1 else f"{group.count} times"
            what = f"The {kind} is new. It has come {times} since {self.calendar.shown(first)}."
        else:
            what = f"The {kind} has come {group.count} times since {self.calendar.shown(_PERIOD_START)}"
            if surge.entries < group.count:
                what += f", {surge.entries} of them since {self.calendar.shown(max(surge.start, _PERIOD_START))}"
            usual = f"about {surge.usual:.0f}" if surge.usual >= 1.5 else "1 or none"
            what += f", where {usual} would be usual."
        severity = "warning" if group.cause.level == "warning" else "error"
        return self._item("new_errors", severity, what, group, _PERIOD_START)

    def of_slowdown(self, group: EntryGroup, slowdown: Slowdown) -> Item:
        """Its search lists the operation's entries since it slowed."""
        start = max(slowdown.start, _PERIOD_START)
        which = "The median" if slowdown.share == 1 / 2 else f"The p{100 * slowdown.share:.0f}"
        before, after = (_duration(each, has_unit=group.has_unit) for each in (slowdown.before, slowdown.after))
        what = f"{_quoted(group)} is {slowdown.factor:.0f} times slower since {self.calendar.shown(start)}."
        what += f" {which} rose from {before} to {after}."
        return self._item("slower", "warning", what, group, start) | {"duration": slowdown.after}

    def of_stop(self, stop: Stop) -> Item:
        """Its search lists the line's last entry, as those that did not come cannot be listed."""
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
        files = [file for file in stop.log.files if file in group.moments]
        file = max(files, key=lambda each: max(group.moments[each]))
        start = max(group.moments[file])
        item = self._item("stopped", "error", what, group, start)
        if item["file"] != file.name:
            # The line goes on in another log, whose entry would belie the finding.
            item["examples"] = []
        item["search"]["file"] = file.name
        return item | {"subject": subject, "file": file.name, "count": group.count_from(start, [file])}

    def _item(self, check: str, severity: str, what: str, group: EntryGroup, start: float) -> Item:
        """Returns an item that counts and lists a group's entries from a moment on."""
        assert group.example is not None
        # Half a secret would not be recognised.
        text = clip(self.redact(group.example.text), _MAX_EXAMPLE)
        return {
            "check": check,
            "severity": severity,
            "what": what,
            "subject": group.id.digest,
            "file": group.example.file.name,
            "examples": [text],
            "count": group.count_from(start, group.moments),
            "search": group.search | {"since": self.baseline.time_of(start)},
        }


def _quoted(group: EntryGroup) -> str:
    return f'"{clip(group.pattern, _MAX_PATTERN)}"'


def _duration(length: float, *, has_unit: bool) -> str:
    if not has_unit:
        return f"{length:g}"
    return f"{length:.0f} ms" if length < 1000 else spelled(length / 1000)
