"""Finds the rows that have a code, with the cheapest question first."""

from typing import NamedTuple

from wmsdiag.analysis.tracing.codes import holding_fields, identifying_fields, same
from wmsdiag.analysis.tracing.reader import Query, Reader, Rows
from wmsdiag.base.jsontext import Object, member, strings
from wmsdiag.linq import build
from wmsdiag.linq.tables import Field
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import Relations

# Looking in every text field reads a whole table, so it is done in few.
_MAX_SCANS = 12
_MAX_INDEXED = 6


class Hit(NamedTuple):
    """A row that holds the code."""

    entity: Entity
    values: Object
    is_own: bool


class Finder:
    """Looks for a code in the entities that the reader has loaded. Unless one was named, it may load others."""

    def __init__(self, reader: Reader, relations: Relations, code: str, max_rows: int, *, is_named: bool) -> None:
        self.answers: dict[Entity, Rows] = {}
        # The entities in which every text field was searched, as no row had the code as its own.
        self.scanned: list[Entity] = []
        self._reader = reader
        self._tables = reader.tables
        self._relations = relations
        self._code = code
        self._max_rows = max_rows
        self._is_named = is_named
        # For each entity that was looked up: the fields in which the code would be a row's own.
        self._own: dict[Entity, list[Field]] = {}

    async def find(self, entities: list[Entity]) -> list[Hit]:
        """The rows that have the code as their own, or else those that mention it. Raises if none could be asked."""
        await self._look_up(list(self._tables))
        indexed = []
        unread = [each for each in entities if each not in self._tables and each not in self._reader.skipped]
        if unread and not self._is_named:
            if not self._hits() and not self._reader.is_dump:
                indexed = await self._indexed()
            await self._look_up(entities if self._reader.is_dump else indexed)
        if not self._hits():
            await self._scan([*indexed, *self._tables])
        if not self._is_named and not any(hit.is_own for hit in self._hits()):
            await self._look_up([target for hit in self._hits() for target in self._pointed_to(hit)])
        if not self.answers:
            self._reader.raise_first_error()
        hits = self._hits()
        return [hit for hit in hits if hit.is_own] or hits

    async def _look_up(self, entities: list[Entity]) -> None:
        """Looks in the fields that identify rows, which an index can answer."""
        await self._reader.load(entities)
        own = {
            each: identifying_fields(each, self._tables[each], self._code, is_named=self._is_named)
            for each in entities
            if each in self._tables and each not in self._own
        }
        self._own |= own
        await self._ask(own, any_case=False)

    async def _scan(self, entities: list[Entity]) -> None:
        """Looks in every field that could hold the code, in any case."""
        usable = [each for each in entities if each in self._tables and each not in self._reader.skipped]
        holding = {each: fields for each in usable if (fields := holding_fields(self._tables[each], self._code))}
        if not self._reader.is_dump:
            holding = dict(list(holding.items())[:_MAX_SCANS])
        self.scanned = await self._ask(holding, any_case=True)

    async def _ask(self, fields: dict[Entity, list[Field]], *, any_case: bool) -> list[Entity]:
        """Returns the entities that answered."""
        queries = [
            Query(each, build.rows_with_code(self._tables[each], some, self._code, any_case=any_case), self._max_rows)
            for each, some in fields.items()
            if some
        ]
        read = await self._reader.read(queries)
        answers = {query.entity: answer for query, answer in zip(queries, read, strict=True) if answer}
        self.answers |= answers
        return list(answers)

    def _hits(self) -> list[Hit]:
        return [
            Hit(entity, values, entity not in self.scanned or self._is_own(entity, values))
            for entity, answer in self.answers.items()
            for values in answer.rows
        ]

    def _is_own(self, entity: Entity, values: Object) -> bool:
        return any(same(member(values, field.name), self._code) for field in self._own[entity])

    def _pointed_to(self, mention: Hit) -> list[Entity]:
        """A task's PalletCode says that the code is a pallet's."""
        holding = {name: value for name, value in mention.values.items() if same(value, self._code)}
        return self._relations.targets(mention.entity, self._tables[mention.entity], holding)

    async def _indexed(self) -> list[Entity]:
        """The entities that the tenant's search index names. A document's shape is not known, so any text may do so."""
        documents = [strings(each) for each in await self._reader.search(self._code)]
        # The index also finds the code inside longer texts.
        exact = [texts for texts in documents if any(same(text, self._code) for text in texts)]
        named = [self._relations.entity_named(text.rpartition(".")[2]) for texts in exact + documents for text in texts]
        return list(dict.fromkeys(filter(None, named)))[:_MAX_INDEXED]
