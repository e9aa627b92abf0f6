"""A dump as lines: its tables, its dictionary and its logs. They are read as they are asked for."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

from wmsdiag.base.jsontext import as_spelt, compact
from wmsdiag.base.plurals import counted
from wmsdiag.dumps.dump import Dump, DumpedEntity, damaged
from wmsdiag.dumps.manifest import LogFileEntry, LogsEntry
from wmsdiag.engine import tables
from wmsdiag.logs.capture.runs import BINARY
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.source import DAMAGE, chunks
from wmsdiag.reports.showing.texts import ORIGINS, indented, numbered, split


def lines_of(dump: Dump) -> Iterator[str]:
    info = dump.info
    yield f"A dump, taken at {info.taken_at.isoformat(timespec='seconds')} by wmsdiag {info.written_by}."
    yield f"Profile {info.profile}: {ORIGINS[info.origin]}"
    yield f"  {compact(info.settings.model_dump(mode='json', exclude_defaults=True))}"
    try:
        for entity in dump.entities.values():
            yield ""
            amount = _amount(entity.coverage, entity.rows, "row")
            yield f"Entity {entity.name} (Context.{entity.table.table_name}): {amount}"
            yield from indented(_entity(dump, entity))
        for kind, entry in dump.kinds.items():
            yield ""
            yield f"Dictionary {kind}: {_amount(entry.coverage, entry.elements, 'element')}"
            if entry.reason:
                yield f"  {entry.reason}"
            yield from indented(_elements(dump, kind))
        yield ""
        if dump.manifest.logs:
            yield from _logs(dump, dump.manifest.logs)
        else:
            yield "Logs: not dumped"
    except (sqlite3.Error, ValueError, TypeError, OSError, *DAMAGE) as error:
        raise damaged(dump.path, error) from None


def _amount(coverage: str, count: int, noun: str) -> str:
    if coverage == "absent":
        return "not dumped"
    return f"{coverage}, {counted(count, noun)}"


def _entity(dump: Dump, entity: DumpedEntity) -> Iterator[str]:
    yield from filter(None, [entity.reason, entity.fields_warning])
    if entity.fields:
        yield f"Fields: {', '.join(f'{field.name} {field.data_type}' for field in entity.fields)}"
    if entity.masked:
        yield f"Masked: {', '.join(entity.masked)}"
    if entity.redacted:
        yield f"Redacted: {', '.join(entity.redacted)}"
    if entity.coverage != "absent":
        with closing(dump.connect()) as connection:
            yield from map(as_spelt, tables.all_rows(connection, entity.table))


def _elements(dump: Dump, kind: str) -> Iterator[str]:
    done = 0
    while page := dump.elements(kind, slice(done, None)):
        yield from map(as_spelt, page)
        done += len(page)


def _logs(dump: Dump, logs: LogsEntry) -> Iterator[str]:
    yield f"Logs: from {logs.since or 'their start'} to {logs.until or 'the dump'}"
    for entry, folder in zip(logs.folders, dump.log_folders(), strict=True):
        if entry.failure:
            yield f"  The folder {entry.label or 'of the logs'} could not be read: {entry.failure}"
        for skipped in entry.skipped:
            yield f"  {skipped.name}: not read to its end ({skipped.cause or 'a link'})"
        # A folder lists its files first, in the manifest's order.
        for listed, file in zip(entry.files, folder.walk(), strict=False):
            assert isinstance(file, LogFile)
            yield from indented(_log_file(listed, file))


def _log_file(listed: LogFileEntry, file: LogFile) -> Iterator[str]:
    facts = [counted(listed.size, "byte"), f"modified {listed.modified.isoformat()}"]
    if listed.is_excerpt:
        facts.append("an excerpt")
    if listed.is_left_out:
        facts.append("not a log")
    if listed.failure:
        facts.append(f"could not be read ({listed.failure})")
    yield f"{listed.name}: {', '.join(facts)}"
    if not listed.failure:
        for number, line in enumerate(_lines_in(file), start=1):
            yield f"  {numbered(file.content.line_number(number), line)}"


def _lines_in(file: LogFile) -> Iterator[str]:
    rest = b""
    for chunk in chunks(file):
        whole, newline, rest = (rest + chunk).rpartition(b"\n")
        yield from split((whole + newline).decode(errors="replace"))
    if rest != BINARY:
        yield from split(rest.decode(errors="replace"))
