"""Keeps a dump from being lost to a later one of the same name."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from wmsdiag.base.errors import InputError, ToolError
from wmsdiag.base.replacing import Owner, StoredFile
from wmsdiag.config.profiles import DUMP_SUFFIX
from wmsdiag.dumps.dump import Dump
from wmsdiag.dumps.manifest import Manifest
from wmsdiag.dumps.options import MAX_NAME_LENGTH
from wmsdiag.dumps.rows import RowCopier

_RANKS = {"absent": 0, "partial": 1, "complete": 2}


def path_of(folder: Path, name: str) -> Path:
    return folder / f"{name}{DUMP_SUFFIX}"


def free_name(folder: Path, wanted: str) -> str:
    """The name itself if no dump has it, and else the first of NAME-2, NAME-3… that none has."""
    name = wanted
    for number in itertools.count(2):
        if not _namesakes(path_of(folder, name)):
            break
        suffix = f"-{number}"
        name = wanted[: MAX_NAME_LENGTH - len(suffix)] + suffix
    return name


def require_room(path: Path, successor: Owner, *, replace: bool) -> None:
    """Raises InputError if a dump that is written to this path would cost one that is there."""
    namesakes = _namesakes(path)
    if namesakes and path.name not in namesakes:
        raise InputError(
            f"{path.with_name(namesakes[0])}: exists, and Windows and macOS take {path.name} for the same file. "
            "Choose another name. To replace it, spell its name as it is and pass --replace."
        )
    if namesakes and not replace and (objection := _stored(path).objection([successor])):
        raise InputError(f"{path}: exists, and {objection.reason}. Choose another name, or pass --replace.")


def require_as_full(path: Path, new: Manifest, rows: RowCopier, *, wants_logs: bool) -> None:
    """Raises ToolError if the new dump asked in vain for something that the one at this path has.

    Whoever passes --replace cannot know yet that the tenant is going to fail.
    """
    try:
        older = Dump.open(path)
    except InputError:
        return
    losses = [f"{part} could not be read now" for part in _lost_parts(older, new, rows, wants_logs=wants_logs)]
    if objection := StoredFile().objection(losses=losses):
        message = f"The older {path.name} is kept, because {objection.reason}. If that is for good, use another name."
        raise ToolError("http_error", message)


def _namesakes(path: Path) -> list[str]:
    """The names in the folder that equal this file's in any case, since dumps travel between systems."""
    return [each.name for each in path.parent.glob("*") if each.name.casefold() == path.name.casefold()]


def _stored(path: Path) -> StoredFile:
    """Describes a dump for the rule on replacing. Every dump is evidence, since the warehouse has moved on."""
    try:
        info = Dump.open(path).info
    except InputError:
        return StoredFile(evidence="a file that this release cannot open")
    owner = Owner(info.profile, info.origin, info.fingerprint)
    return StoredFile(owners=[owner], evidence=f"the dump of {info.profile} from {info.taken_at:%Y-%m-%d %H:%M}")


def _lost_parts(older: Dump, new: Manifest, rows: RowCopier, *, wants_logs: bool) -> Iterator[str]:
    for kind, elements in new.kinds.items():
        if kind in older.kinds and _RANKS[elements.coverage] < _RANKS[older.kinds[kind].coverage]:
            yield f"the {kind} elements"
    for entry in new.entities:
        before = older.entities.get(entry.name)
        if before is None:
            continue
        if entry.fields_warning and not before.fields_warning:
            yield f"the fields of {entry.name}"
        has_failed = entry.name in rows.failed or (rows.has_failed_around and entry.coverage != "complete")
        if has_failed and (_RANKS[entry.coverage], entry.rows) < (_RANKS[before.coverage], before.rows):
            yield f"rows of {entry.name}"
    if wants_logs and older.log_window and not new.logs:
        yield "the logs"
