"""Dumps as profiles: each file in the workspace's `dumps` folder answers in its tenant's place."""

from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import httpx

from wmsdiag.base.errors import InputError, ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.base.times import EASTMOST, Time
from wmsdiag.base.windows import window_of
from wmsdiag.base.zones import Zones
from wmsdiag.config.profiles import DUMP_PREFIX, DUMP_SUFFIX, DumpContents, DumpProfile
from wmsdiag.logs.answering import Logs
from wmsdiag.logs.index import Indexes
from wmsdiag.logs.questions import Question
from wmsdiag.privacy.identities import REPLACEMENTS, URL
from wmsdiag.wms.coverage import Coverage

if TYPE_CHECKING:
    from wmsdiag.dumps.dump import Dump

T = TypeVar("T")

_IDENTITY: Object = {"url": URL, "tenant": REPLACEMENTS["tenant"], "username": REPLACEMENTS["username"]}
_START = Time(datetime.min)


def dump_profiles(folder: Path, known: dict[str, DumpProfile]) -> dict[str, DumpProfile]:
    """Returns the profiles of the files that are new or have changed since `known`, and of those that have gone."""
    paths = {DUMP_PREFIX + path.stem: path for path in sorted(folder.glob("*")) if path.suffix.lower() == DUMP_SUFFIX}
    found = {}
    for name, path in paths.items():
        stamp = _stamp(path)
        if name not in known or known[name].stamp != stamp:
            found[name] = _profile(path, stamp)
    for name, profile in known.items():
        # It stays listed, because earlier calls on it can still be reported.
        if name not in paths and profile.stamp:
            problem = f"{profile.path}: is no longer there. Put it back, or choose another profile."
            found[name] = profile.model_copy(update={"problem": problem, "stamp": None})
    return found


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _profile(path: Path, stamp: tuple[int, int] | None) -> DumpProfile:
    try:
        dump = opened(path)
    except InputError as error:
        return DumpProfile(**_IDENTITY, path=path, stamp=stamp, problem=error.message)
    contents = DumpContents(
        taken_at=dump.info.taken_at.isoformat(timespec="seconds"),
        taken_from=dump.info.profile,
        origin=dump.info.origin,
        logs=dump.log_window,
        fingerprint=dump.info.fingerprint,
        complete=[name for name, entity in dump.entities.items() if entity.coverage == "complete"],
        partial=[name for name, entity in dump.entities.items() if entity.coverage == "partial"],
    )
    return DumpProfile(**_IDENTITY, **dump.info.settings.for_profile(), path=path, stamp=stamp, contents=contents)


def opened(path: Path) -> "Dump":
    # Imported here to keep it out of the start-up of a workspace without dumps.
    from wmsdiag.dumps.dump import Dump

    return Dump.open(path)


def held_by(profile: DumpProfile, pseudonyms: Collection[str]) -> set[str]:
    """Returns those of the pseudonyms that the dump holds."""
    if not (pseudonyms and profile.path):
        return set()
    return set(filter(opened(profile.path).holds, pseudonyms))


def dumped_tenant(
    profile: DumpProfile, clock: Callable[[], float]
) -> tuple[httpx.AsyncBaseTransport, Callable[[Question], Logs]]:
    from wmsdiag.dumps.dump_tenant import DumpTransport

    if profile.problem or not (profile.path and profile.contents):
        raise InputError(str(profile.problem))
    dump = opened(profile.path)
    indexes = Indexes()
    folders = dump.log_folders()

    def logs(question: Question) -> Logs:
        return Logs(folders, dump.info.taken_at, clock, indexes)

    return DumpTransport(dump), partial(within_dump, profile.contents, profile.zones, logs)


def within_dump(contents: DumpContents, zones: Zones, logs: Callable[[Question], T], question: Question) -> T:
    """Refuses a question about logs that were not dumped, and warns of one that reaches beyond those that were."""
    advice = f"To get them: wmsdiag dump NAME --profile {contents.taken_from} --logs --since TIME"
    if contents.logs is None:
        Coverage(lacks={"logs": None}).report()
        raise ToolError("not_in_dump", f"This dump has no logs, which does not mean that there were none. {advice}")
    end = Time.parse(contents.taken_at)
    first = Time.parse(contents.logs.since) if contents.logs.since else _START
    cut = Time.parse(contents.logs.until) if contents.logs.until else None
    if cut and not _is_later(_at_the_latest(end, cut, zones), cut):
        cut = None
    asked = window_of(question, end.moment, zones)
    since = asked.since.time if asked.since else _START
    until = asked.until.time if asked.until else None
    start = first.isoformat("seconds") if contents.logs.since else "their start"
    # With no local zone, the offset of `end` is only that of the machine which took the dump.
    shown = cut or (Time(end.clock) if zones.local is None else end)
    held = f"This dump has the logs only from {start} to {shown.isoformat('seconds')}"
    if _is_later(since, cut or _at_the_latest(end, since, zones)) or (until and _is_later(first, until)):
        Coverage(lacks={"logs": None}).report()
        raise ToolError("not_in_dump", f"{held}, and that is outside the window. {advice}")
    is_past_the_cut = cut is not None and (until is None or _is_later(until, cut))
    if _is_later(first, since) or is_past_the_cut or _is_later(since, end):
        warning = f"{held}. Counts and first times are of that part, and more may be outside it."
        Coverage(lacks={"logs": warning}).report()
    return logs(question)


def _is_later(time: Time, other: Time) -> bool:
    """Compares two times to the second."""
    return time.minus(other) - timedelta(microseconds=time.clock.microsecond - other.clock.microsecond) > timedelta()


def _at_the_latest(end: Time, other: Time, zones: Zones) -> Time:
    """Returns the latest that the clock of another time can have shown when a dump was taken."""
    if other.offset is not None or end.offset is None or zones.local or zones.is_one_clock:
        return end
    return Time(end.clock - end.offset + EASTMOST)
