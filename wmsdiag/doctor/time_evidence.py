"""Draws conclusions about the zones of rows and logs from samples of both."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

from wmsdiag.base.times import EASTMOST, Time
from wmsdiag.base.zones import Zones
from wmsdiag.doctor.offsets import TOLERANCE, Evidence, agreed, fits, likeliest_zones, placed_at
from wmsdiag.doctor.time_samples import FileSample, TimeSamples
from wmsdiag.logs.summary.series import series_name

_IF_BUSY = "That holds only if it was written in the last minutes: run `wmsdiag doctor` again later, and compare."


class _Anchor(NamedTuple):
    """The zone of the rows or of the logs, from which a shared code gives that of the other."""

    zone: tzinfo | None = None
    # What it rests on.
    caveat: str = ""


def conclude(samples: TimeSamples, configured: Zones) -> tuple[Evidence | None, Evidence | None]:
    """Returns the best evidence for the rows' zone, and for the logs'. Each kind is tried from the surest down.

    The surest is rows together with log entries that name their codes. It misleads only if the entries always follow
    the rows by whole hours. Each of the other kinds carries its own caveat.
    """
    by_files = _logs_by_modification(samples)
    samples = _without_odd_logs(samples, by_files, configured.logs)
    logs = _logs_by_codes(samples, _Anchor()) or by_files
    rows = _rows_by_codes(samples, _anchor(logs, configured.logs)) or _rows_by_age(samples, logs)
    logs = logs or _logs_by_codes(samples, _anchor(rows, configured.rows)) or _logs_by_age(samples)
    logs = logs or _logs_by_written_offsets(samples)
    rows = rows or _rows_by_codes(samples, _anchor(logs, configured.logs))
    if rows is None and logs and share_a_clock(samples):
        # Across a change of the clocks, shared codes give the rows two offsets, of which neither has a majority.
        rows = logs._replace(basis="the logs, whose clock they keep")
    if rows is None and configured.rows is None:
        rows = _rows_by_written_offsets(samples)
    if rows or logs:
        return rows, logs
    # No instant is known, but shared codes may still say how far apart the two clocks are.
    if configured.logs:
        return _rows_by_codes(samples, _Anchor(configured.logs, "That holds only if `log_timezone` is right.")), None
    if configured.rows:
        return None, _logs_by_codes(samples, _Anchor(configured.rows, "That holds only if `timezone` is right."))
    caveat = "Only the gap between the two clocks is known. Rows are assumed to be in UTC, which keeps the order right."
    logs = _logs_by_codes(samples, _Anchor(UTC, caveat))
    if logs and all(not time.offset for time in logs.times):
        return None, None
    return _rows_by_codes(samples, _anchor(logs, None)), logs


def share_a_clock(samples: TimeSamples) -> bool:
    """Returns whether shared codes show that rows and logs are in one zone, whichever that is."""
    if any(time.offset is not None for time in row_times(samples)):
        return False
    found = _logs_by_codes(samples, _Anchor(UTC))
    return found is not None and all(not time.offset for time in found.times)


def row_times(samples: TimeSamples) -> list[Time]:
    return [time for row in samples.rows for time in row.times]


def by_modification(file: FileSample) -> Time | None:
    """Returns a file's newest entry with the offset that the time of the file's last change gives it."""
    return placed_at(file.newest.clock, file.modified)


def _without_odd_logs(samples: TimeSamples, by_files: Evidence | None, configured: tzinfo | None) -> TimeSamples:
    """Leaves out the mentions in logs that seem to keep another clock than most, which would shift the rows' zone."""
    usual = _anchor(by_files, configured).zone
    odd = set()
    for file in samples.files:
        found = by_modification(file)
        if usual and found and not fits(found, usual) and found != file.newest:
            odd.add(series_name(file.name))
    mentions = {}
    for code, own in samples.mentions.items():
        mentions[code] = [each for each in own if series_name(each.file) not in odd]
    return replace(samples, mentions=mentions)


def _anchor(evidence: Evidence | None, configured: tzinfo | None) -> _Anchor:
    if evidence is None:
        return _Anchor()
    if configured and evidence.support(configured) == len(evidence.times):
        return _Anchor(configured, evidence.caveat)
    return _Anchor(ZoneInfo(likeliest_zones(evidence)[0]), evidence.caveat)


def _pairs(samples: TimeSamples) -> Iterator[list[tuple[Time, Time]]]:
    """Yields for each row the pairs of one of its times and the time of an entry that names it."""
    for row in samples.rows:
        logged = [each.time for code in row.codes for each in samples.mentions.get(code, ())]
        yield [(time, entry) for time in row.times for entry in logged]


def _rows_by_codes(samples: TimeSamples, logs: _Anchor) -> Evidence | None:
    times = agreed([_with_instants(pairs, logs.zone) for pairs in _pairs(samples)])
    return Evidence(f"{len(times)} rows whose codes are in the logs", times, logs.caveat) if times else None


def _logs_by_codes(samples: TimeSamples, rows: _Anchor) -> Evidence | None:
    swapped = [[(entry, time) for time, entry in pairs] for pairs in _pairs(samples)]
    times = agreed([_with_instants(pairs, rows.zone) for pairs in swapped])
    return Evidence(f"{len(times)} rows whose codes are in the logs", times, rows.caveat) if times else None


def _with_instants(pairs: list[tuple[Time, Time]], zone_of_second: tzinfo | None) -> list[tuple[datetime, Time]]:
    """Returns the pairs whose first time is only a clock time, and whose second is known as an instant."""
    found = []
    for first, second in pairs:
        instant = second.readings(zone_of_second)[0]
        if first.offset is None and instant.offset is not None:
            found.append((first.clock, instant))
    return found


def _logs_by_modification(samples: TimeSamples) -> Evidence | None:
    files = [file for file in samples.files if file.newest.offset is None]
    times = [time for file in files if (time := by_modification(file))]
    # Files that were copied have other times, of which one may fit by chance.
    if 2 * len(times) <= len(files):
        return None
    if len(times) == 1:
        basis = "the last entry of one file and the time of its last change"
        return Evidence(basis, times, "That holds only if the file is not a copy.")
    return Evidence(f"the last entries of {len(times)} files and the times of their last changes", times)


def _rows_by_age(samples: TimeSamples, logs: Evidence | None) -> Evidence | None:
    newest = _just_written(row_times(samples), samples.now)
    if newest is None:
        return None
    # Rows are in UTC or in local time. Any other offset is only how long the warehouse has been idle.
    if logs and newest.offset and not any(fits(newest, ZoneInfo(name)) for name in likeliest_zones(logs)):
        return None
    return Evidence("the newest row and the server's clock", [newest], _IF_BUSY)


def _logs_by_age(samples: TimeSamples) -> Evidence | None:
    newest = _just_written([file.newest for file in samples.files], samples.now)
    return Evidence("the newest entry and the server's clock", [newest], _IF_BUSY) if newest else None


def newest_clock(times: list[Time], now: Time) -> datetime | None:
    """Returns the newest time without an offset, leaving out those that no zone has reached yet."""
    horizon = now.in_zone(UTC).clock + EASTMOST + TOLERANCE
    return max((time.clock for time in times if time.offset is None and time.clock <= horizon), default=None)


def _just_written(times: list[Time], now: Time) -> Time | None:
    """Returns the newest time without an offset, with the offset at which it is now, if a zone has that offset."""
    clock = newest_clock(times, now)
    return placed_at(clock, now) if clock else None


def _logs_by_written_offsets(samples: TimeSamples) -> Evidence | None:
    if not samples.files:
        return None
    # UTC is written whatever the server's zone, so only another offset says anything.
    times = [time for time in [*(file.newest for file in samples.files), *row_times(samples)] if time.offset]
    caveat = "That holds only if the logs without an offset keep the server's local time."
    return Evidence("the offsets that some logs or rows write", times, caveat) if times else None


def _rows_by_written_offsets(samples: TimeSamples) -> Evidence | None:
    times = row_times(samples)
    if not times or not all(time.offset for time in times):
        return None
    return Evidence("the offsets that they write", times)
