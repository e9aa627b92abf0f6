"""Finds the rows that have a code, with the cheapest question first."""

from collections.abc import Sequence

from wmsdiag.analysis.tracing.reader import EntityQuery, EntityReader, NewestRows
from wmsdiag.analysis.tracing.related_row import RelatedRow
from wmsdiag.base.jsontext import Object, member, strings
from wmsdiag.linq import build
from wmsdiag.linq.build import Filter
from wmsdiag.linq.literals import Kind
from wmsdiag.linq.tables import Field
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import Relations, can_link, fits, link_kind, row_keys, same

# So many entities are always asked for the code. More are asked, as many again at a time, while none has it.
_LIKELIEST = 40
# Looking in every text field reads a whole table, so it is done in few.
_MAX_SCANS = 12
_MAX_INDEXED = 6


class CodeFinder:
    """Looks for a code in the entities whose fields the reader has."""

    def __init__(self, reader: EntityReader, relations: Relations, code: str, max_rows: int) -> None:
        self.answers: dict[Entity, NewestRows] = {}
        # The entities in which every text field was searched, because no row had the code as its own.
        self.scanned: list[Entity] = []
        # True if that search left out entities for the sake of the tenant.
        self.is_scan_cut = False
        self._reader = reader
        self._tables = reader.tables
        self._relations = relations
        self._code = code
        self._max_rows = max_rows
        # For each entity that was looked up: the fields in which the code would be a row's own.
        self._own_fields: dict[Entity, list[Field]] = {}
        # The query behind each answer.
        self._queries: dict[Entity, EntityQuery] = {}

    async def find_in(self, entity: Entity) -> list[RelatedRow]:
        """Returns the rows of one entity that have the code as their own, or else those that mention it."""
        await self._look_up([entity], is_named=True)
        if not self._rows():
            await self._scan([entity])
        return self._found()

    async def find_among(self, entities: list[Entity], max_lookups: int) -> list[RelatedRow]:
        """Returns the rows that have the code as their own, or else those that mention it. The likeliest go first."""
        possible = [entity for entity in entities if self.could_have_it(entity)]
        await self._look_up(possible[:_LIKELIEST])
        indexed = []
        if self._reader.is_dump:
            await self._look_up(possible)
        elif not self._rows() and len(possible) > _LIKELIEST:
            indexed = await self._named_by_index()
            await self._look_up(indexed)
            for end in range(2 * _LIKELIEST, max_lookups + _LIKELIEST, _LIKELIEST):
                if not self._rows():
                    await self._look_up(possible[:end])
        if not self._rows():
            await self._scan([*indexed, *entities])
        if not self._matches():
            await self._look_up(self._pointed_to_by_mentions())
        return self._found()

    async def narrowed(self, rows: list[RelatedRow], filters: Sequence[Filter]) -> list[RelatedRow]:
        """Returns those of the rows with the code that pass the filters.

        An entity without a filter's field has none that do. Raises unknown_field if that is so for all.
        """
        entities = list(dict.fromkeys(row.entity for row in rows))
        wanted = {each.field.casefold() for each in filters}
        suitable = [each for each in entities if wanted <= set(map(str.casefold, self._tables[each].field_names))]
        self.answers |= dict.fromkeys(self.answers, NewestRows([]))
        queries = [self._queries[entity]._replace(filters=tuple(filters)) for entity in suitable or entities]
        if not await self._ask(queries):
            self._reader.raise_first_error()
        return [row for row in self._rows() if row.kind == rows[0].kind]

    def whole_answers(self) -> list[tuple[list[RelatedRow], Field]]:
        """Returns, for each field in which the code was found as it is spelt, all the rows that have it there."""
        by_entity: dict[Entity, list[RelatedRow]] = {}
        for row in self._matches():
            # A scan may have been limited to a window.
            if row.entity not in self.scanned and not self.answers[row.entity].is_cut:
                by_entity.setdefault(row.entity, []).append(row)
        whole = []
        for entity, rows in by_entity.items():
            for field in self._own_fields[entity]:
                # Two spellings have two pseudonyms, and a masked replay must ask what the live call did.
                if all(str(row.value(field)) == self._code for row in rows):
                    whole.append((rows, field))
        return whole

    def could_have_it(self, entity: Entity) -> bool:
        """Returns True if the code could be the own code or key of one of an entity's rows."""
        return bool(self._identifying_fields(entity, is_named=False))

    def _found(self) -> list[RelatedRow]:
        """Raises the first error if no entity could be asked."""
        if not self.answers:
            self._reader.raise_first_error()
        return self._matches() or self._rows()

    def _identifying_fields(self, entity: Entity, *, is_named: bool) -> list[Field]:
        """Returns the fields in which the code would identify a row of this entity, rather than point to another."""
        own = self._relations.own_fields(entity, self._tables[entity])
        fields = list(own.codes)
        # A small number is a key in every table, so it is taken for one only in the entity that was named.
        if own.key and own.key not in fields and (is_named or link_kind(own.key) is Kind.GUID):
            fields.append(own.key)
        return [field for field in fields if fits(field, self._code)]

    async def _look_up(self, entities: list[Entity], *, is_named: bool = False) -> None:
        """Looks in the fields that identify rows, which a database index can answer."""
        await self._reader.load(entities)
        queries = []
        for entity in dict.fromkeys(entities):
            if entity in self._tables and entity not in self._own_fields:
                fields = self._identifying_fields(entity, is_named=is_named)
                self._own_fields[entity] = fields
                if fields:
                    queries.append(self._query(entity, fields, any_case=False))
        await self._ask(queries)

    async def _scan(self, entities: list[Entity]) -> None:
        """Looks in every field that could hold the code, in any case."""
        queries: list[EntityQuery] = []
        for entity in dict.fromkeys(entities):
            is_usable = entity in self._tables and entity not in self._reader.skipped
            if not is_usable or not (fields := self._holding_fields(entity)):
                continue
            if len(queries) == _MAX_SCANS and not self._reader.is_dump:
                self.is_scan_cut = True
                break
            self._own_fields.setdefault(entity, self._identifying_fields(entity, is_named=False))
            queries.append(self._query(entity, fields, any_case=True))
        self.scanned = await self._ask(queries)

    def _holding_fields(self, entity: Entity) -> list[Field]:
        """Returns every text or GUID field that could hold the code."""
        fields = [field for field in self._tables[entity].fields if link_kind(field) is not Kind.INTEGER]
        return [field for field in fields if can_link(field) and fits(field, self._code)]

    def _query(self, entity: Entity, fields: list[Field], *, any_case: bool) -> EntityQuery:
        expression = build.rows_with_code(self._tables[entity], fields, self._code, any_case=any_case)
        # A window chooses among the rows that mention a code, but a row that has it is wanted whatever its age.
        return EntityQuery(entity, expression, self._max_rows, within_window=any_case)

    async def _ask(self, queries: list[EntityQuery]) -> list[Entity]:
        """Returns the entities that answered."""
        answered = []
        for query, answer in zip(queries, await self._reader.read(queries), strict=True):
            if answer is not None:
                self.answers[query.entity] = answer
                self._queries[query.entity] = query
                answered.append(query.entity)
        return answered

    def _rows(self) -> list[RelatedRow]:
        """Returns every row that has come so far, each as a match or as a mention."""
        rows = []
        for entity, answer in self.answers.items():
            own = self._relations.own_fields(entity, self._tables[entity])
            for values, key in zip(answer.rows, row_keys(own.table, answer.rows), strict=True):
                is_own = entity not in self.scanned or self._is_own(entity, values)
                rows.append(RelatedRow(entity, values, own, key, "match" if is_own else "mention"))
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
                entity = self._relations.entity_named(text)
                if entity and entity not in entities:
                    entities.append(entity)
        return entities[:_MAX_INDEXED]
