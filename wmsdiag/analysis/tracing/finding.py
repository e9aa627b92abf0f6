"""Finds the rows that have a code, with the cheapest question first."""

from wmsdiag.analysis.tracing.codes import holding_fields, identifying_fields, same
from wmsdiag.analysis.tracing.reader import EntityQuery, EntityReader, NewestRows
from wmsdiag.analysis.tracing.related_row import RelatedRow
from wmsdiag.base.jsontext import Object, member, strings
from wmsdiag.linq import build
from wmsdiag.linq.tables import Field
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import Relations

# Looking in every text field reads a whole table, so it is done in few.
_MAX_SCANS = 12
_MAX_INDEXED = 6


class CodeFinder:
    """Looks for a code in the entities that the reader has loaded. Unless one was named, it may load others."""

    def __init__(self, reader: EntityReader, relations: Relations, code: str, max_rows: int, *, is_named: bool) -> None:
        self.answers: dict[Entity, NewestRows] = {}
        # The entities in which every text field was searched, because no row had the code as its own.
        self.scanned: list[Entity] = []
        self._reader = reader
        self._tables = reader.tables
        self._relations = relations
        self._code = code
        self._max_rows = max_rows
        self._is_named = is_named
        # For each entity that was looked up: the fields in which the code would be a row's own.
        self._own_fields: dict[Entity, list[Field]] = {}

    async def find(self, entities: list[Entity]) -> list[RelatedRow]:
        """Returns the rows that have the code as their own, or else those that mention it.

        Raises the first error if no entity could be asked.
        """
        await self._look_up(list(self._tables))
        indexed = []
        has_unread = any(each not in self._tables and each not in self._reader.skipped for each in entities)
        if has_unread and not self._is_named:
            if self._reader.is_dump:
                await self._look_up(entities)
            elif not self._rows():
                indexed = await self._named_by_index()
                await self._look_up(indexed)
        if not self._rows():
            await self._scan([*indexed, *self._tables])
        if not self._is_named and not self._matches():
            await self._look_up(self._pointed_to_by_mentions())
        if not self.answers:
            self._reader.raise_first_error()

        rows = self._matches() or self._rows()
        for entity in dict.fromkeys(row.entity for row in rows):
            if self.answers[entity].is_cut:
                self._reader.report_cut(entity, self._max_rows, "have the code")
        return rows

    async def _look_up(self, entities: list[Entity]) -> None:
        """Looks in the fields that identify rows, which a database index can answer."""
        await self._reader.load(entities)
        fields = {}
        for entity in entities:
            if entity in self._tables and entity not in self._own_fields:
                fields[entity] = identifying_fields(entity, self._tables[entity], self._code, is_named=self._is_named)
        self._own_fields |= fields
        await self._ask(fields, any_case=False)

    async def _scan(self, entities: list[Entity]) -> None:
        """Looks in every field that could hold the code, in any case."""
        fields: dict[Entity, list[Field]] = {}
        for entity in entities:
            if len(fields) == _MAX_SCANS and not self._reader.is_dump:
                break
            is_usable = entity in self._tables and entity not in self._reader.skipped
            if is_usable and (holding := holding_fields(self._tables[entity], self._code)):
                fields[entity] = holding
        self.scanned = await self._ask(fields, any_case=True)

    async def _ask(self, fields: dict[Entity, list[Field]], *, any_case: bool) -> list[Entity]:
        """Asks each entity for the code in its given fields, and returns the entities that answered."""
        queries = []
        for entity, searched in fields.items():
            if searched:
                expression = build.rows_with_code(self._tables[entity], searched, self._code, any_case=any_case)
                queries.append(EntityQuery(entity, expression, self._max_rows))
        answered = []
        for query, answer in zip(queries, await self._reader.read(queries), strict=True):
            if answer is not None:
                self.answers[query.entity] = answer
                answered.append(query.entity)
        return answered

    def _rows(self) -> list[RelatedRow]:
        """Returns every row that has come so far, each as a match or as a mention."""
        rows = []
        for entity, answer in self.answers.items():
            for values in answer.rows:
                is_own = entity not in self.scanned or self._is_own(entity, values)
                rows.append(RelatedRow(entity, self._tables[entity], values, "match" if is_own else "mention"))
        return rows

    def _matches(self) -> list[RelatedRow]:
        return [row for row in self._rows() if row.kind == "match"]

    def _is_own(self, entity: Entity, values: Object) -> bool:
        return any(same(member(values, field.name), self._code) for field in self._own_fields[entity])

    def _pointed_to_by_mentions(self) -> list[Entity]:
        """Returns the entities that the code probably belongs to: found in a task's PalletCode, it is a pallet's."""
        entities = []
        for row in self._rows():
            holding = {name: value for name, value in row.values.items() if same(value, self._code)}
            entities += self._relations.targets(row.entity, row.table, holding)
        return entities

    async def _named_by_index(self) -> list[Entity]:
        """Returns the entities that the search index names. A document's shape is unknown, so any text may name one."""
        documents = [strings(document) for document in await self._reader.search(self._code)]
        # The index also finds the code inside longer texts, so the documents that have it whole go first.
        documents.sort(key=lambda texts: not any(same(text, self._code) for text in texts))
        entities = []
        for texts in documents:
            for text in texts:
                entity = self._relations.entity_named(text.rpartition(".")[2])
                if entity and entity not in entities:
                    entities.append(entity)
        return entities[:_MAX_INDEXED]
