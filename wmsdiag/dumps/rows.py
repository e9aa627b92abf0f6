"""Reads a dump's rows into the staging file, and then writes them to the dump."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from wmsdiag.analysis.tracing import codes
from wmsdiag.base import jsontext
from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import Object, clip, member
from wmsdiag.dumps import around
from wmsdiag.dumps.draft import Draft
from wmsdiag.dumps.manifest import EntityEntry
from wmsdiag.dumps.paging import Read, TableReader
from wmsdiag.dumps.sanitizer import Sanitizer, altered_fields
from wmsdiag.dumps.source import Progress, Source, is_refusal
from wmsdiag.dumps.staging import Staging
from wmsdiag.engine import wire
from wmsdiag.linq.tables import Table
from wmsdiag.privacy.foreign_secrets import secret_name
from wmsdiag.wms.catalog import Entity, find_entity
from wmsdiag.wms.parameters import MAX_ROWS, OVERRIDES, PARAMETERS
from wmsdiag.wms.relations import Relations

_HAS_SECRETS = "has secret parameters"
_ONLY_AROUND = "It has only the rows that were found around some codes."


@dataclass
class RowCopier:
    """Copies whole tables and the rows around codes. An entity's number is its place in `entries`."""

    source: Source
    staging: Staging
    sanitizer: Sanitizer
    entries: list[EntityEntry]
    progress: Progress

    def __post_init__(self) -> None:
        self._entities = [Entity(each.name, each.table_name) for each in self.entries]
        self._tables = {
            entity: Table(entry.table_name, tuple(entry.fields))
            for entity, entry in zip(self._entities, self.entries, strict=True)
        }
        self._read: dict[Entity, Read] = {}
        # By TableName, as JSON.
        self._related: dict[str, str] = {}
        # Why a table that was asked for is absent.
        self._refused: dict[Entity, str] = {}
        # The entities whose rows the tenant did not give in full, and whether that goes for related rows.
        self.failed: list[str] = []
        self.has_failed_around = False
        self._parameter_tables: dict[str, Entity] = {}
        # By the Id of each parameter that was read: its code, if that is a secret's.
        self._secret_names: dict[str, str | None] = {}

    async def read_parameters(self, wanted: list[Entity], max_rows: int) -> None:
        """A tenant may keep its parameters elsewhere, or not let this user read them.

        They come before all other rows, which may quote the passwords that they hold.
        """
        for name in (PARAMETERS, OVERRIDES):
            try:
                entity = find_entity(self._entities, name)
            except ToolError:
                current_call.get().warn(
                    "entity_left_out", f"The tenant has no entity {name}, so its parameters are not all in the dump."
                )
                continue
            self._parameter_tables[name] = entity
            if self.staging.saved(_HAS_SECRETS):
                # The partial file cannot keep those passwords, so a resumed dump has to learn them again.
                for step in ("table", "pass"):
                    self.staging.save(f"{step} {self._entities.index(entity)}", None)
            try:
                await self.read_table(entity, max_rows if entity in wanted else MAX_ROWS)
            except RequestError as error:
                if entity in wanted or not is_refusal(error):
                    raise
                self.failed.append(entity.name)
                self._refused[entity] = clip(self.sanitizer.message(error.message), 300)
                current_call.get().warn("entity_left_out", f"{entity.name} is left out. {self._refused[entity]}")

    async def read_table(self, entity: Entity, max_rows: int) -> None:
        if entity in self._read:
            return
        number = self._entities.index(entity)
        if saved := self.staging.saved(f"table {number}"):
            self._read[entity] = Read(*saved)
            return
        sanitize, table = partial(self._sanitized, entity), self._tables[entity]
        reader = TableReader(
            self.source, self.staging, number, table, max_rows, sanitize, self.sanitizer.digest, self.progress
        )
        read = self._read[entity] = await reader.read()
        if read.reason and read.rows < max_rows:
            self.failed.append(entity.name)
            reader.give_up()
        else:
            self.staging.save(f"table {number}", read)

    async def read_around(self, codes: tuple[str, ...], since: str | None, until: str | None) -> None:
        if (saved := self.staging.saved("around")) is not None:
            self._related = saved
            return
        await self.progress("Related rows", 0, None)
        found, self.has_failed_around = await around.rows_around(self.source, self._tables, codes, since, until)
        self._related = {each.table_name: wire.to_json(self._sanitized(each, rows)) for each, rows in found.items()}
        if not self.has_failed_around:
            self.staging.save("around", self._related)

    async def write(self, draft: Draft) -> list[EntityEntry]:
        """Returns the entries, which now say what the dump has of each table."""
        written, done, total = [], 0, sum(each.rows for each in self._read.values())
        for number, (entity, entry) in enumerate(zip(self._entities, self.entries, strict=True)):
            if entity not in self._read and entity.table_name not in self._related:
                written.append(entry.model_copy(update={"reason": self._refused.get(entity)}))
                continue
            read = self._read.get(entity, Read(0, _ONLY_AROUND))
            extra = jsontext.loads(self._related.get(entity.table_name, "[]")) if read.reason else []
            table, count = draft.add_table(number, entry), 0
            redacted: set[str] = set()
            masked: set[str] = set()
            for rows in map(self.sanitizer.without_quotes, self._batches(number, read, extra)):
                await self.progress("Writing", min(done + count, total), total)
                draft.add_rows(table, rows)
                now_redacted, now_masked = altered_fields(rows)
                redacted |= now_redacted
                masked |= now_masked
                count += len(rows)
                # Lets a cancellation through.
                await asyncio.sleep(0)
            draft.index(table)
            done += read.rows
            coverage = "partial" if read.reason else "complete"
            held = {"coverage": coverage, "reason": read.reason, "rows": count}
            written.append(entry.model_copy(update=held | {"redacted": sorted(redacted), "masked": sorted(masked)}))
            self._warn_of(entity, sorted(redacted))
        return written

    def _warn_of(self, entity: Entity, redacted: list[str]) -> None:
        call = current_call.get()
        if entity in self._read and (reason := self._read[entity].reason):
            call.warn("table_partial", f"{entity.name} is partial. {reason}")
        if redacted:
            call.warn(
                "redacted", f"Text of {clip(', '.join(redacted), 200)} in {entity.name} is redacted, as a secret."
            )

    def _batches(self, number: int, read: Read, extra: list[Object]) -> Iterator[list[Object]]:
        """The table's rows, and then the extra ones that it lacks."""
        identity = partial(codes.identity, self._tables[self._entities[number]])
        seen, wanted = set(), set(map(identity, extra))
        for rows in self.staging.rows(number).batches(read.rows):
            if wanted:
                seen.update(wanted.intersection(map(identity, rows)))
            yield rows
        yield [row for row in extra if identity(row) not in seen]

    def _sanitized(self, entity: Entity, rows: list[Object]) -> list[Object]:
        # A serializer may write `code` for the field `Code`, and a query on the dump goes by the field.
        names = self._tables[entity].field_names
        folded = {name.casefold(): name for name in names}
        keys = set().union(*rows)
        renamed = {key: name for key in keys - set(names) if (name := folded.get(key.casefold())) and name not in keys}
        if renamed:
            rows = [{renamed.get(key, key): value for key, value in row.items()} for row in rows]
        if entity == self._parameter_tables.get(PARAMETERS):
            self._secret_names |= {str(member(row, "Id")): secret_name(row) for row in rows}
            if any(map(secret_name, rows)):
                self.staging.save(_HAS_SECRETS, True)
        elif entity == self._parameter_tables.get(OVERRIDES):
            rows = [self._override(row) for row in rows]
        return self.sanitizer.rows(rows, [name for each, name in self._joined_to_masked if each == entity])

    def _override(self, row: Object) -> Object:
        """Only its parameter's code tells whether it holds a password. One whose parameter was not read may."""
        parameters = self._parameter_tables.get(PARAMETERS)
        are_all_read = parameters in self._read and not self._read[parameters].reason
        name = self._secret_names.get(str(member(row, "ParameterId")), None if are_all_read else "unknown")
        return self.sanitizer.foreign.in_setting(row, name) if name else row

    @cached_property
    def _joined_to_masked(self) -> set[tuple[Entity, str]]:
        """Both ends of each relation that has a masked end. A short code is not masked where it is merely quoted."""
        if not self.source.profile.mask:
            return set()
        relations = Relations(self._entities, self.source.profile.relations).among(self._tables)
        pairs = [{(each.source, each.field.name), (each.target, each.target_field.name)} for each in relations]
        masked = {end for pair in pairs for end in pair if self.sanitizer.is_masked(end[1])}
        while more := {end for pair in pairs if pair & masked for end in pair} - masked:
            masked |= more
        return masked
