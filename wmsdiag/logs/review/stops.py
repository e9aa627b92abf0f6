"""Goes through each log for the regular lines that have stopped, or for its own silence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from wmsdiag.logs.files import LogFile
from wmsdiag.logs.review.calendar import DAY, HOUR, Calendar
from wmsdiag.logs.review.silences import MAX_AGE, MIN_SILENCE, Silence, Stream, is_welcome
from wmsdiag.logs.summary.groups import EntryGroup
from wmsdiag.logs.summary.periods import Stretch
from wmsdiag.logs.summary.series import series_name

# No zone's clocks are further from another's.
_MAX_ZONE_DIFFERENCE = 26 * HOUR
_UNSEEN_WEEKEND = "A regular line is silent, and the log does not reach back to another weekend. Keep older logs."
_UNSEEN_NIGHT = "It is silent like all the logs, and does not reach back to this hour of another day. Keep older logs."
_UNKNOWN_ZONE = "It seems silent, yet was written to just now, so its clock may be another zone's. Set log_timezone."
_LONG_SILENT = "It has been silent for days. If its program still runs, check log_dirs."


class ReadLog(NamedTuple):
    """A log with its rolled copies."""

    # That of its newest file.
    name: str
    files: Sequence[LogFile]
    # From where it was read, to its last entry.
    stretch: Stretch
    # When its newest file was last changed.
    changed: float
    # False if its times are compared with the present as they are written.
    has_zone: bool


class Stop(NamedTuple):
    """A line that no longer comes in a log. For a log that is silent, it is its most regular line."""

    log: ReadLog
    group: EntryGroup
    # The moment of its last entry.
    last: float
    silence: Silence
    # The moment up to which it has been silent.
    until: float
    is_whole_log: bool = False
    # Why it may not have stopped, with what to do about that.
    doubt: str | None = None


def stops(groups: Sequence[EntryGroup], logs: Sequence[ReadLog], calendar: Calendar, end: float) -> Iterator[Stop]:
    """Yields what has stopped by `end`, which is the present."""
    welcome = [group for group in groups if is_welcome(group)]
    for log in logs:
        lines = {}
        for group in welcome:
            if moments := _moments_in(log, group):
                lines[group] = moments
        if not lines:
            continue
        # A log that goes on shows its own present, whatever its clock.
        until = end if log.stretch[1] < end - MIN_SILENCE else log.stretch[1]
        found = []
        for group, moments in lines.items():
            is_whole = group.unparsed.keys().isdisjoint(log.files)
            silence = Stream(moments, (log.stretch[0], until), calendar, is_whole).silence()
            if silence and not _has_moved(group, log, moments[-1]):
                doubt = _UNSEEN_WEEKEND if silence.is_in_doubt else None
                found.append(Stop(log, group, moments[-1], silence, until, doubt=doubt))
        if log.stretch[1] >= end - MIN_SILENCE:
            yield from found
        else:
            yield from _of_a_quiet_log(log, logs, lines, found, calendar, end)


def _moments_in(log: ReadLog, group: EntryGroup) -> list[float]:
    return sorted(chain.from_iterable(group.moments[file] for file in log.files if file in group.moments))


def _has_moved(group: EntryGroup, log: ReadLog, last: float) -> bool:
    """Returns whether a line goes on in a log that did not have it before, as after a failover or a new name."""
    elsewhere: dict[str, list[float]] = defaultdict(list)
    for file, moments in group.moments.items():
        if file not in log.files:
            elsewhere[series_name(file.name)] += moments
    return any(last - HOUR <= min(moments) and last < max(moments) for moments in elsewhere.values())


def _of_a_quiet_log(
    log: ReadLog,
    logs: Sequence[ReadLog],
    lines: dict[EntryGroup, list[float]],
    found: list[Stop],
    calendar: Calendar,
    end: float,
) -> Iterator[Stop]:
    """Gives one stop for all the lines that fell silent with their log, and their own for those that did before it."""
    start, last = log.stretch
    with_the_log = [stop for stop in found if stop.last + (stop.silence.beat or 0) + HOUR >= last]
    yield from (stop for stop in found if stop not in with_the_log)
    busiest = max(lines, key=lambda group: (len(lines[group]), group.id))
    if _has_moved(busiest, log, last):
        return
    candidates = sorted(with_the_log, key=lambda stop: (bool(stop.doubt), -len(lines[stop.group]), stop.group.id))
    moments = sorted(chain.from_iterable(lines.values()))
    silence = Stream(moments, (start, end), calendar).silence(is_a_log=True) if moments[-1] + HOUR > last else None
    if candidates and not (candidates[0].doubt and silence):
        stop = candidates[0]
    elif silence:
        doubt = _UNSEEN_WEEKEND if silence.is_in_doubt else None
        stop = Stop(log, busiest, lines[busiest][-1], silence, end, doubt=doubt)
    else:
        longest_pause = max((later - earlier for earlier, later in pairwise(moments)), default=0)
        if last < -MAX_AGE and end - last > 2 * longest_pause:
            yield Stop(log, busiest, last, Silence(None), end, doubt=_LONG_SILENT)
        return
    going_on = [other for other in logs if other.stretch[1] >= end - MIN_SILENCE]
    if _may_keep_another_clock(log, going_on, end):
        stop = stop._replace(doubt=_UNKNOWN_ZONE)
    elif last - start < DAY and not going_on:
        stop = stop._replace(doubt=_UNSEEN_NIGHT)
    # A nightly job's log is always quiet by day, so it is the job that has stopped.
    yield stop._replace(is_whole_log=silence is not None or (stop.silence.beat or 0) < HOUR)


def _may_keep_another_clock(log: ReadLog, going_on: Sequence[ReadLog], end: float) -> bool:
    """Returns whether a log's last entry may be of this very minute, on the clocks of another zone."""
    if log.has_zone or any(not other.has_zone for other in going_on):
        return False
    return log.changed >= end - MIN_SILENCE and end - log.stretch[1] < _MAX_ZONE_DIFFERENCE
