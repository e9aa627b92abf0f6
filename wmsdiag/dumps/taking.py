"""Takes a dump in two stages: from the tenant into the partial file, and from that into the dump."""

import asyncio
import hashlib
import sqlite3
from contextlib import closing, suppress
from dataclasses import astuple
from datetime import datetime
from pathlib import Path

from wmsdiag import __version__
from wmsdiag.base import files
from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import InputError, ToolError
from wmsdiag.base.jsontext import clip
from wmsdiag.config.profiles import DUMP_SUFFIX, LogLayout, Profile
from wmsdiag.dumps.configuration import ConfigurationReader
from wmsdiag.dumps.draft import Draft
from wmsdiag.dumps.dump import FORMAT_VERSION, Dump
from wmsdiag.dumps.logs import LogCopier
from wmsdiag.dumps.manifest import DumpSettings, Info, LogsEntry, Manifest
from wmsdiag.dumps.options import Options
from wmsdiag.dumps.rows import RowCopier
from wmsdiag.dumps.sanitizer import Sanitizer, key_for
from wmsdiag.dumps.source import Progress, Source
from wmsdiag.dumps.staging import Staging
from wmsdiag.logs.questions import Tail
from wmsdiag.logs.window import depends_on_now, resolved
from wmsdiag.wms.catalog import find_entity
from wmsdiag.wms.contract import default_contract

_RANKS = {"absent": 0, "partial": 1, "complete": 2}


def path_of(folder: Path, name: str) -> Path:
    return folder / f"{name}{DUMP_SUFFIX}"


async def take(source: Source, options: Options, folder: Path, progress: Progress) -> Manifest:
    """Writes the dump, and returns its manifest. If it is stopped, the same call goes on from the partial file."""
    path, now = path_of(folder, options.name), _now(source, options.question)
    window = resolved(options.question, now)
    # Before anything is written, so that a secret is known even where no login has needed it.
    await asyncio.to_thread(source.secrets.load)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        fingerprint = _fingerprint(source.profile, options)
        with closing(Staging(path.with_name(f"{path.name}.partial"), fingerprint, now)) as staging:
            try:
                manifest = await _take(source, options, window, staging, path, now, progress)
            except ToolError as error:
                # There is nothing to resume, or the same options would only fail again.
                if not staging.saved("entities") or error.code == "unknown_entity":
                    staging.remove()
                raise
            staging.remove()
    except OSError as error:
        raise files.unwritable(path, error) from None
    except sqlite3.Error as error:
        raise InputError(f"{path}: cannot be written ({error}). Check the free space and the permissions.") from None
    return manifest


def _now(source: Source, question: Tail) -> datetime:
    now = source.local_time()
    if depends_on_now(question):
        # A replay has the time of its recording only in its logs.
        with suppress(ToolError):
            now = source.logs(question).now
    return now.replace(microsecond=0) if now.tzinfo else now.replace(microsecond=0).astimezone()


async def _take(
    source: Source, options: Options, window: Tail, staging: Staging, path: Path, now: datetime, progress: Progress
) -> Manifest:
    if staging.resumed_from:
        current_call.get().warn(
            "dump_resumed", f"This dump was resumed: part of it was read from {staging.resumed_from:%F %T} on."
        )
    sanitizer = Sanitizer(source.profile, source.secrets, staging.connection)
    configuration = ConfigurationReader(source, staging, sanitizer, progress)
    entities = await configuration.entities()
    wanted = [find_entity(entities, name) for name in options.entities]
    rows = RowCopier(source, staging, sanitizer, await configuration.fields(entities), progress)
    await rows.read_parameters(wanted, options.max_rows)
    if options.around:
        # Early, while the fields are in the cache.
        await rows.read_around(options.around, window.since, window.until)
    kinds = await configuration.dictionary()
    for entity in wanted:
        await rows.read_table(entity, options.max_rows)

    sanitizer.end_first_pass()
    with closing(Draft(path)) as draft:
        entries = await rows.write(draft)
        for kind in kinds:
            draft.add_elements(kind, staging.elements(kind))
        # Last, when all the values to mask are known.
        copier = LogCopier(source, sanitizer, draft, progress)
        logs = await _logs(copier, options.question, window) if options.logs else None
        manifest = Manifest(info=_info(source, now, copier.layouts), entities=entries, kinds=kinds, logs=logs)
        _keep_a_fuller_dump(path, manifest, options, rows)
        draft.publish(manifest)
    return manifest


async def _logs(copier: LogCopier, question: Tail, window: Tail) -> LogsEntry | None:
    """The rows are worth keeping even if no log folder can be read."""
    try:
        return await copier.copy(question, window)
    except ToolError as error:
        if error.code != "logs_unavailable":
            raise
        current_call.get().warn("logs_left_out", f"The logs are left out. {error.message}")
        return None


def _keep_a_fuller_dump(path: Path, new: Manifest, options: Options, rows: RowCopier) -> None:
    """Raises if the new dump asked in vain for something that the older one has."""
    try:
        older = Dump.open(path)
    except InputError:
        return
    lost = []
    for kind, elements in new.kinds.items():
        if kind in older.kinds and _RANKS[elements.coverage] < _RANKS[older.kinds[kind].coverage]:
            lost.append(f"the {kind} elements")
    for entry in new.entities:
        if before := older.entities.get(entry.name):
            if entry.fields_warning and not before.fields_warning:
                lost.append(f"the fields of {entry.name}")
            has_failed = entry.name in rows.failed or (rows.has_failed_around and entry.coverage != "complete")
            if has_failed and (_RANKS[entry.coverage], entry.rows) < (_RANKS[before.coverage], before.rows):
                lost.append(f"rows of {entry.name}")
    if options.logs and older.log_window and not new.logs:
        lost.append("the logs")
    if lost:
        raise ToolError(
            "http_error",
            f"The older {path.name} is kept, because it has what could not be read now: {clip(', '.join(lost), 300)}. "
            "If that is for good, use another name.",
        )


def _fingerprint(profile: Profile, options: Options) -> str:
    """Equal for two runs only if they would read the same data, and sanitize it alike."""
    identity = [profile.url, profile.tenant, profile.username, profile.application, profile.mask, profile.relations]
    # Headers may hold a secret, which a digest would let others guess at.
    endpoints = {name: each.model_dump(exclude={"headers"}) for name, each in profile.endpoints.items()}
    described = ascii([__version__, FORMAT_VERSION, identity, endpoints, astuple(options)])
    return hashlib.blake2b(described.encode(), key=key_for(profile)).hexdigest()


def _info(source: Source, now: datetime, layouts: list[LogLayout]) -> Info:
    profile, usual = source.profile, default_contract()["dictionary"]
    keys = source.client.contract["dictionary"].reply
    settings = {
        "application": profile.application,
        "log_layouts": [*(profile.log_layouts or ()), *layouts] or None,
        "relations": profile.relations,
        "mask": profile.mask,
        "element_keys": {part: at for part, at in keys.items() if part != "at" and at != usual.reply[part]},
        "own_kinds": list(source.client.contract["dictionary"].kinds),
    }
    return Info(
        taken_at=now,
        profile=source.name,
        origin="demo" if profile.kind == "demo" else "live",
        written_by=__version__,
        settings=DumpSettings.model_validate(settings),
    )
