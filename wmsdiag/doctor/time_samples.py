"""Reads the few rows and log entries from which a tenant's zones can be worked out. Their values are never printed."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from wmsdiag.analysis.tracing import log_names
from wmsdiag.analysis.tracing.likelihood import by_likelihood
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, member
from wmsdiag.base.times import Time
from wmsdiag.base.windows import Window
from wmsdiag.base.zones import Zones
from wmsdiag.doctor.probe import Contradiction, Probe
from wmsdiag.doctor.tables import KnownTables
from wmsdiag.linq import build
from wmsdiag.linq.tables import Table
from wmsdiag.logs.answering import read
from wmsdiag.logs.messages.names import is_message_log
from wmsdiag.logs.questions import ListFiles, Question, Search, Tail
from wmsdiag.wms.date_names import DateMeaning, meaning_of
from wmsdiag.wms.event_fields import ranked_dates, real_time, written_time, zone_of
from wmsdiag.wms.newest import RowTimes

# The fields of so many entities are read, and of more only until one has rows with times.
_LIKELIEST = 12
_MAX_ENTITIES = 100
_MAX_TABLES = 3
# A tenant that is in trouble is not asked again and again.
_MAX_FAILURES = 3
_ROWS = 4
_NEWEST_FILES = 8
# Spread over the rest, since those of another season show whether the clocks change.
_OLDER_FILES = 4
_MAX_LISTED = 1000
_LAST_LINES = 200
_MAX_MENTIONS = 300
_CODE = re.compile(r"(?=.*\d)[\w./-]{4,60}")


class RowSample(NamedTuple):
    """One of the newest rows of a table."""

    # Those of its dates that a clock stamped.
    times: list[Time]
    # Its texts that a log could name it by.
    codes: list[str]


class FileSample(NamedTuple):
    """A log file's newest entry, and when the file was last changed."""

    name: str
    newest: Time
    modified: Time


class Mention(NamedTuple):
    """A log entry that names a row's code."""

    file: str
    time: Time


@dataclass(frozen=True)
class TimeSamples:
    """All that was read for working out the zones."""

    # By the server's own clock, if its replies say.
    now: Time
    rows: list[RowSample]
    files: list[FileSample]
    # For each of the rows' codes.
    mentions: dict[str, list[Mention]]


async def read_samples(probe: Probe, tables: KnownTables) -> TimeSamples:
    rows = await _newest_rows(probe, tables)
    now = Time.of(probe.server_time)
    files = await _files(probe)
    codes = [code for row in rows for code in row.codes]
    mentions = await _mentions(probe, list(dict.fromkeys(codes))) if files and codes else {}
    return TimeSamples(now, rows, files, mentions)


async def _newest_rows(probe: Probe, tables: KnownTables) -> list[RowSample]:
    if not tables.can_query:
        return []
    likeliest = by_likelihood(tables.entities)
    # A table of movements or transactions is written all day.
    journals = [entity for entity in likeliest if meaning_of(entity.name) is DateMeaning.OCCURRENCE]
    entities = list(dict.fromkeys(journals[:1] + likeliest))
    samples: list[RowSample] = []
    sampled = 0
    failures = 0
    for number, entity in enumerate(entities[:_MAX_ENTITIES]):
        if sampled == _MAX_TABLES or failures == _MAX_FAILURES or (sampled and number >= _LIKELIEST):
            break
        table = await tables.table_of(entity)
        if not table.fields:
            failures += 1
        if not any(each.is_stamped for each in ranked_dates(table, [], None)):
            continue
        try:
            found = await _newest_of(probe, table)
        except Contradiction as contradiction:
            # One table may be closed to this user. But if no answer came, each other request would wait as long.
            if contradiction.status is None:
                break
            failures += 1
            continue
        samples += found
        sampled += bool(found)
    return samples


async def _newest_of(probe: Probe, table: Table) -> list[RowSample]:
    async def ask(expression: str) -> list[Object]:
        return await probe.rows(expression=f"{expression}.Take({_ROWS})", take=_ROWS, skip=0)

    times = RowTimes(Window(), probe.profile.zones, lambda: probe.server_time)
    source = build.source(table.name)
    rows = await ask(times.first_query(table, source))
    second = times.second_query(table, source, rows, within_window=False) if rows else None
    if second and len(rows) == _ROWS:
        rows = await ask(second.expression)
    stamped = [each.field.name for each in times.dates_of(table, rows) if each.is_stamped]
    samples = []
    for row in rows:
        texts = [value for value in row.values() if isinstance(value, str) and not written_time(value)]
        moments = []
        for name in stamped:
            # The settings are what is being checked, so only a zone that the field's name gives counts.
            if time := real_time(member(row, name)):
                moments.append(time.readings(zone_of(name, Zones()))[0])
        if moments:
            samples.append(RowSample(moments, list(filter(_CODE.fullmatch, texts))))
    return samples


async def _files(probe: Probe) -> list[FileSample]:
    listed = await _ask_logs(probe, ListFiles(offset=0, limit=_MAX_LISTED))
    # Messages are moved and copied, and some are named by the ERP's clock.
    listed = [file for file in listed if not is_message_log(file["file"])]
    older = listed[_NEWEST_FILES:]
    chosen = listed[:_NEWEST_FILES] + older[::-1][:: len(older) // _OLDER_FILES or 1][:_OLDER_FILES]
    samples = []
    for file in chosen:
        lines = await _ask_logs(probe, Tail(offset=0, limit=_LAST_LINES, file=file["file"]))
        if times := [Time.parse(line["time"]) for line in lines if line["time"]]:
            newest = max(times, key=lambda time: time.span(None))
            samples.append(FileSample(file["file"], newest, Time.parse(file["modified"])))
    return samples


async def _mentions(probe: Probe, codes: list[str]) -> dict[str, list[Mention]]:
    codes = codes[: log_names.MAX_NAMES]
    query = log_names.whole_words(codes)
    hits = await _ask_logs(probe, Search(offset=0, limit=_MAX_MENTIONS, query=query, regex=True, messages="unread"))
    mentions = {}
    for code in codes:
        whole = re.compile(rf"(?<!\w){re.escape(code)}(?!\w)", re.IGNORECASE)
        own = [hit for hit in hits if hit["time"] and whole.search(hit["text"])]
        mentions[code] = [Mention(hit["file"], Time.parse(hit["time"])) for hit in own]
    return mentions


async def _ask_logs(probe: Probe, question: Question) -> list[Object]:
    """Reads the logs without `log_timezone`, which is what is being checked."""
    probe.begin()
    # The check of the folders has already said what is wrong with them.
    with suppress(ToolError):
        logs = probe.logs(question)
        layouts = probe.profile.log_layouts or ()
        answer = await read(logs, question, timeout=probe.profile.timeout / 4, layouts=layouts)
        return answer.items
    return []
