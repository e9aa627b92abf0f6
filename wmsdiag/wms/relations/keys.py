"""Infers what the keys show: links under a key's own name, and the further columns of a link."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from wmsdiag.linq.literals import Kind
from wmsdiag.linq.tables import Field
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import words
from wmsdiag.wms.relations.entity_names import EntityNames
from wmsdiag.wms.relations.guesses import role_of
from wmsdiag.wms.relations.model import FieldPair, Relation
from wmsdiag.wms.relations.own_fields import OwnFields
from wmsdiag.wms.relations.sides import closeness
from wmsdiag.wms.relations.values import link_kind
from wmsdiag.wms.relations.words import Terms, direction_of, terms_of, undirected


class KeyLinks:
    """Adds to the relations that were found by entities' names."""

    def __init__(self, tables: Mapping[Entity, OwnFields], names: EntityNames, found: Iterable[Relation]) -> None:
        self._tables = tables
        self._names = names
        self._relations: dict[Entity, dict[Field, list[Relation]]] = {entity: {} for entity in tables}
        for relation in found:
            self._add(relation)
        # Every field of every table, by its words without a direction.
        self._fields: dict[Terms, dict[Entity, list[Field]]] = {}
        for entity, own in tables.items():
            for field, terms in own.terms.items():
                self._fields.setdefault(undirected(terms), {}).setdefault(entity, []).append(field)

    def relations(self) -> list[Relation]:
        """Returns all the relations, each with all its columns."""
        # A line's key holds its header's, so the shorter key must be known as a link first.
        for target in sorted(self._key_owners(), key=lambda own: len(own.key_fields)):
            for relation in list(self._borrowed_from(target)):
                self._add(relation)
        for relation in list(self._borrowed_codes()):
            self._add(relation)
        relations: list[Relation] = []
        for entity, own in self._tables.items():
            for field in own.table.fields:
                for relation in self._relations[entity].get(field, []):
                    relations += self._with_further_columns(relation)
        return relations

    def _add(self, relation: Relation) -> None:
        self._relations[relation.source].setdefault(relation.field, []).append(relation)

    def _key_owners(self) -> list[OwnFields]:
        """Returns the table that each key belongs to. A key that many have, such as Id, belongs to none."""
        holders: dict[frozenset[Terms], list[OwnFields]] = {}
        for own in self._tables.values():
            if own.key_fields and all(field in own.terms for field in own.key_fields):
                holders.setdefault(frozenset(terms_of(field.name) for field in own.key_fields), []).append(own)
        owners = []
        for tables in holders.values():
            first, *others = sorted(tables, key=lambda own: len(self._names.bare_name(own.entity)))
            if others and self._may_be_each_ones_own(first.key_fields, others):
                continue
            if all(self._extends(other.entity, first.entity) for other in others):
                owners.append(first)
        return owners

    def _may_be_each_ones_own(self, key: list[Field], sharers: list[OwnFields]) -> bool:
        """Returns True if a shared key may only be the schema's word for an id. Matnr is not, once a table cites it."""
        terms = terms_of(key[0].name)
        if len(key) > 1 or len(terms) > 1:
            return False
        if terms[0] in words.IDENTIFYING:
            return True
        # A line or a type is a thing of its own, and no extension of the table that it is named after.
        if any(not (words.LINE | words.TYPE).isdisjoint(own.bare_name) for own in sharers):
            return True
        for entity, fields in self._fields.get(terms, {}).items():
            for key_field in self._tables[entity].key_fields:
                if key_field not in fields and words.SCOPE.isdisjoint(terms_of(key_field.name)):
                    return False
        return True

    def _extends(self, entity: Entity, other: Entity) -> bool:
        return self._names.is_named_after(entity, other) or self._names.are_namesakes(entity, other)

    def _borrowed_from(self, target: OwnFields) -> Iterator[Relation]:
        """Yields the links that other tables make by holding this one's key under the same name."""
        main = self._main_column(target)
        if main is None:
            return
        terms = terms_of(main.name)
        bare_name = self._names.bare_name(target.entity)
        spellings = [(*bare_name, *terms), (*terms, *bare_name)]
        is_common_word = len(terms) == 1 and terms[0] in words.IDENTIFYING and terms[0] not in words.CODE_OWNERS
        if not is_common_word:
            spellings.append(terms)
        for spelling in dict.fromkeys(spellings):
            for source, fields in self._fields.get(spelling, {}).items():
                for field in fields:
                    role = role_of(self._tables[source].terms[field])
                    relation = Relation(source, field, target.entity, main, role)
                    if self._is_borrowed(relation):
                        yield relation

    def _borrowed_codes(self) -> Iterator[Relation]:
        """Yields the links by a code such as COD_UBI, which is one table's own and has the same name in others."""
        for target in self._tables.values():
            for code in target.codes[:1]:
                holders = self._fields[undirected(target.terms[code])]
                if len(target.terms[code]) < 2 or link_kind(code) is not Kind.TEXT:
                    continue
                others = [
                    (source, field) for source, fields in holders.items() for field in fields if source != target.entity
                ]
                if any(field in self._tables[source].identifying for source, field in others):
                    continue
                for source, field in others:
                    if field not in self._relations[source] and link_kind(field) is Kind.TEXT:
                        yield Relation(source, field, target.entity, code, role_of(self._tables[source].terms[field]))

    def _main_column(self, own: OwnFields) -> Field | None:
        """Returns the part of a key that is the table's own: Number, and not the OrderCode beside it."""
        fields = [field for field in own.key_fields if field not in self._relations[own.entity]]

        def rank(field: Field) -> tuple[bool, bool, int]:
            terms = own.terms[field]
            tables_with_it = len(self._fields[undirected(terms)])
            return field not in own.identifying, not words.SCOPE.isdisjoint(terms), tables_with_it

        return min(fields, key=rank, default=None)

    def _is_borrowed(self, relation: Relation) -> bool:
        source = self._tables[relation.source]
        target = self._tables[relation.target]
        field = relation.field
        if link_kind(field) is not link_kind(relation.target_field):
            return False
        if source is target and field == relation.target_field:
            return False
        # LineNo may be part of a link to each of several kinds of line, but no field has two meanings otherwise.
        for other in self._relations[relation.source].get(field, []):
            if other.target == relation.target or target.key or self._tables[other.target].key:
                return False
        others = [each for each in target.key_fields if each != relation.target_field]
        counterparts = [self._counterpart(relation, each) for each in others]
        for key_field, counterpart in zip(others, counterparts, strict=True):
            if counterpart is None and words.SCOPE.isdisjoint(target.terms[key_field]):
                return False
        # A key that is only a part of another table's key is its own, unless its table extends that one.
        if field == source.key and others and not self._extends(source.entity, target.entity):
            return False
        if field in source.key_fields:
            if self._names.is_named_after(target.entity, source.entity):
                return False
            return all(each is None or each in source.key_fields for each in counterparts)
        return field not in source.identifying or not others

    def _with_further_columns(self, relation: Relation) -> list[Relation]:
        """Returns a relation with the other columns that its target needs, once for each way to give them."""
        target = self._tables[relation.target]
        if not relation.is_inferred or relation.target_field == target.key:
            return [relation]
        if relation.target_field in target.key_fields:
            others = [field for field in target.key_fields if field != relation.target_field]
            pairs = self._pairs(relation, others)
            return [replace(relation, further=tuple(pairs))]
        own_relations = [each for relations in self._relations[relation.target].values() for each in relations]
        header_fields = [each.field for each in header_links(target, relation.target_field, own_relations, self._names)]
        return [replace(relation, further=(pair,)) for pair in self._pairs(relation, header_fields)] or [relation]

    def _pairs(self, relation: Relation, target_fields: list[Field]) -> list[FieldPair]:
        pairs = []
        for target_field in target_fields:
            if counterpart := self._counterpart(relation, target_field):
                pairs.append(FieldPair(counterpart, target_field))
        return pairs

    def _counterpart(self, relation: Relation, target_field: Field) -> Field | None:
        """Returns the source's field that holds the same thing: ToWarehouseCode beside ToLocationCode."""
        source = self._tables[relation.source]
        target = self._tables[relation.target]
        if target_field not in target.terms:
            return None
        terms = undirected(target.terms[target_field])
        bare_name = self._names.bare_name(target.entity)
        candidates = []
        # InvoiceYear is the invoice's, and a plain Year may be the pointing row's own.
        for spelling in ((*bare_name, *terms), (*terms, *bare_name), terms):
            candidates += self._fields.get(spelling, {}).get(relation.source, [])
        # OldYear goes with OldInvoiceNumber.
        main_terms = source.terms.get(relation.field, ())
        for word in main_terms:
            for spelling in ((word, *terms), (*terms, word), (word, *bare_name, *terms), (*terms, *bare_name, word)):
                if word not in words.IDENTIFYING:
                    candidates += self._fields.get(spelling, {}).get(relation.source, [])
        meanings = {(each.target, each.target_field) for each in self._relations[relation.target].get(target_field, [])}
        for field, relations in self._relations[relation.source].items():
            if any((each.target, each.target_field) in meanings for each in relations):
                candidates.append(field)
        # An order that points to one of its own lines holds the order's code as its own.
        candidates += [field for entity, field in meanings if entity == relation.source]
        candidates = [each for each in candidates if link_kind(each) is link_kind(target_field)]
        for direction in (relation.direction, ""):
            facing = {each: source.terms.get(each, ()) for each in candidates if each != relation.field}
            facing = {each: its_terms for each, its_terms in facing.items() if direction_of(its_terms) == direction}
            if facing:
                return max(facing, key=lambda field: closeness(facing[field], main_terms))
        return None


def header_links(own: OwnFields, code: Field, relations: Iterable[Relation], names: EntityNames) -> list[Relation]:
    """Returns a line's links to its header if `code` only numbers the lines of one header, and otherwise none."""
    is_line = not words.LINE.isdisjoint(names.bare_name(own.entity))
    is_integer = link_kind(code) is Kind.INTEGER
    is_line_number = is_line and code in own.called(words.NUMBER_WORDS)
    if code == own.key or not (is_integer or is_line_number):
        return []
    links = [each for each in relations if names.is_named_after(own.entity, each.target)]
    # OrderItem is named after Item too, but it is an order's.
    headers = [each for each in links if not words.LINE.issuperset(names.bare_name(each.target))]
    return [each for each in headers if each.target == headers[0].target]
