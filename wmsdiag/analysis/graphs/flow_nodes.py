"""Keeps apart the ends of a flow that share a code, such as the locations A-01 of two warehouses."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from wmsdiag.analysis.graphs.graph import Node
from wmsdiag.analysis.tracing.reader import EntityReader
from wmsdiag.base.calls import Gap, aside, current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import Object, clip, compact
from wmsdiag.linq import build
from wmsdiag.linq.build import Filter
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.client import Client
from wmsdiag.wms.relations import (
    EntityRow,
    Link,
    LinkMap,
    LinkResolver,
    Relation,
    Relations,
    comparable,
    has_repeats,
    has_twin,
    is_empty,
    may_hold_code,
    placeholders,
    site_field,
)


class End(NamedTuple):
    """One end of a group of rows."""

    field: Field
    # The values that the rows were grouped by, under the names of their fields.
    group: Object

    @property
    def value(self) -> Any:
        return self.group[self.field.name]


class Place(NamedTuple):
    """What an end stands for."""

    value: Any
    # The values that tell it from others with its code. Empty where there are none, or none is known.
    scope: tuple[Any, ...] = ()


class Places(NamedTuple):
    """What each of some ends stands for."""

    places: list[Place]
    # The fields that their scopes are from, as `Entity.Field`.
    fields: Sequence[str] = ()
    # Why some ends may each stand for several things.
    gap: str | None = None

    @property
    def shows_scopes(self) -> bool:
        return self.nodes() != Places([Place(place.value) for place in self.places]).nodes()

    def in_one_spelling(self) -> "Places":
        """Returns the places with one spelling for texts that differ only in case. Capitals are preferred."""
        spellings: dict[str, str] = {}
        texts = [each for place in self.places for each in (place.value, *place.scope) if isinstance(each, str)]
        for text in sorted(texts):
            spellings.setdefault(comparable(text), text)

        def respelt(value: Any) -> Any:
            return spellings[comparable(value)] if isinstance(value, str) else value

        places = [Place(respelt(place.value), tuple(map(respelt, place.scope))) for place in self.places]
        return self._replace(places=places)

    def nodes(self) -> list[Node | None]:
        """Returns each node, or None for an empty end. A name shows the scope only where that tells nodes apart."""
        names = [_name(place.value) for place in self.places]
        labels = [", ".join(map(str, map(_name, place.scope))) for place in self.places]
        labels_of: dict[str | None, set[str]] = {}
        for name, label in zip(names, labels, strict=True):
            labels_of.setdefault(name, set()).add(label)
        nodes: list[Node | None] = []
        for name, label in zip(names, labels, strict=True):
            if name is None:
                nodes.append(None)
            elif label and len(labels_of[name]) > 1:
                nodes.append(Node(f"{name} [{label}]"))
            else:
                nodes.append(Node(name))
        return nodes


class Placer(Protocol):
    """Says where the ends of one flow belong."""

    def scope(self, *, is_small: bool) -> list[Field]:
        """Returns the further fields to group by. A small flow may be divided into as many groups as it has rows."""

    async def places(self, ends: Sequence[End]) -> Places:
        """Returns what each end stands for."""


async def placer_for(reader: EntityReader, entity: Entity, table: Table, ends: Sequence[Field]) -> Placer:
    """Returns what says which thing each of a flow's ends means. It asks the tenant only where that is in doubt."""
    has_twins = any(has_twin(table, field) for field in ends)
    if not has_twins and not any(map(may_hold_code, ends)):
        return _ByValue(entity, {})
    sites = {end: site for end in ends if (site := site_field(table, end))}
    try:
        # This only looks, so what a dump lacks of other entities is not missing from the flow.
        with aside():
            relations = Relations(await reader.catalog.entities(), reader.client.profile.relations)
            tables = {entity: table}
            for target in relations.targets(entity, table, {field.name: field.name for field in ends}):
                tables[target] = await reader.catalog.table(target)
            link_map = LinkMap(relations, tables)
            links = [each for each in link_map.relations_from(entity) if each.field in ends]
            is_shared = await _has_shared_codes(reader.client, link_map, links)
    except ToolError as error:
        if isinstance(error, RequestError) and error.endpoint != "token":
            text = "It could not be learnt whether rows share the codes at the ends, so a node may stand for several"
            current_call.get().add_gap(Gap("nodes_merged", f"{text}: {clip(error.message, 200)}"))
        elif error.code != "not_in_dump":
            raise
        return _ByValue(entity, sites)
    if not links:
        return _ByValue(entity, sites)
    if not is_shared and not has_twins:
        return _ByValue(entity, {})
    reader.tables.update(tables)
    if is_shared:
        await reader.survey(relations.names.entities)
    return _ByLink(reader, LinkMap(relations, reader.tables), entity, ends, is_shared=is_shared)


async def has_ignored_case(client: Client, table: Table, ends: Sequence[End]) -> bool:
    """Returns True if some ends are spelt in two cases, and the tenant takes those for one value.

    Such a database shows each group in the spelling of any of its rows.
    """
    first_spellings: dict[str, str] = {}
    for end in ends:
        for name, value in end.group.items():
            if not isinstance(value, str) or is_empty(value):
                continue
            first = first_spellings.setdefault(comparable(value), value)
            if first.rstrip() != value.rstrip():
                either = await client.scalar(build.count(table, [Filter(field=name, value=[first, value])]))
                as_first = await client.scalar(build.count(table, [Filter(field=name, value=first)]))
                return bool(as_first >= either)
    return False


async def _has_shared_codes(client: Client, link_map: LinkMap, links: Sequence[Relation]) -> bool:
    """Returns True if the codes repeat that these relations, or those with the same role, point to."""
    codes: dict[tuple[Entity, Field], None] = {}
    for link in links:
        for relation in link_map.twins(link):
            if relation.target_field != link_map.own_fields(relation.target).key:
                codes[relation.target, relation.target_field] = None
    for target, code in codes:
        if await has_repeats(client, link_map.tables[target], code):
            return True
    return False


class _ByLink:
    """Has a resolver say which row an end means, where its code is shared or only another field has a value."""

    def __init__(
        self, reader: EntityReader, link_map: LinkMap, entity: Entity, ends: Sequence[Field], *, is_shared: bool
    ) -> None:
        self._map = link_map
        self._resolver = LinkResolver(link_map, reader)
        self._entity = entity
        self._relations = {each.field: each for each in link_map.relations_from(entity) if each.field in ends}
        self._is_shared = is_shared

    def scope(self, *, is_small: bool) -> list[Field]:
        fields = []
        for relation in self._relations.values():
            for twin in self._map.twins(relation):
                fields += [pair.field for pair in twin.columns]
            if self._is_shared:
                fields += self._map.deciding_fields(relation, with_remote=is_small)
        return [field for field in dict.fromkeys(fields) if field not in self._relations]

    async def places(self, ends: Sequence[End]) -> Places:
        links = {index: link for index, end in enumerate(ends) if (link := self._doubtful_link(end))}
        places = [Place(end.value) for end in ends]
        coded: dict[int, tuple[EntityRow, Field]] = {}
        undecided = []
        for index, rows in zip(links, await self._resolver.resolve(list(links.values())), strict=True):
            relation = self._relations[ends[index].field]
            if rows and len(rows) == 1:
                places[index] = Place(rows[0].value(relation.target_field))
                if self._is_shared and not self._is_by_key(relation):
                    coded[index] = rows[0], relation.target_field
            elif links[index].relation != relation and ends[index].value in placeholders(relation.field):
                places[index] = Place(None)
            elif rows is None or rows:
                undecided.append(ends[index])

        names: dict[str, None] = {}
        for index, namesakes in zip(coded, await self._resolver.namesakes(list(coded.values())), strict=True):
            row, _ = coded[index]
            fields = self._map.distinguishing_fields(namesakes or [row])
            places[index] = Place(places[index].value, tuple(map(row.value, fields)))
            names |= dict.fromkeys(f"{row.entity.name}.{field.name}" for field in fields)
        return Places(places, list(names), self._gap(undecided))

    def _doubtful_link(self, end: End) -> Link | None:
        """Returns the link that decides an end, unless its own value says enough."""
        relation = self._relations.get(end.field)
        if relation is None:
            return None
        is_set = end.value not in placeholders(end.field) and not is_empty(end.value)
        if is_set and (self._is_by_key(relation) or not self._is_shared):
            return None
        for link in self._map.links(EntityRow(self._entity, end.group)):
            if link.relation in self._map.twins(relation):
                return link
        return None

    def _is_by_key(self, relation: Relation) -> bool:
        return relation.target_field == self._map.own_fields(relation.target).key

    def _gap(self, undecided: Sequence[End]) -> str | None:
        if not undecided:
            return None
        relation = self._relations[undecided[0].field]
        count = len({_name(end.value) for end in undecided})
        return (
            f"Rows of {relation.target.name} share codes, and nothing says which of them {relation.field.name} means, "
            f"so {count:,} of the nodes may each stand for several. Use fields that hold ids, or name the columns that "
            "tell in the profile's `relations` setting."
        )


class _ByValue:
    """Takes each value for one thing. It can go by the flow's own warehouse too, where no entity says otherwise."""

    def __init__(self, entity: Entity, sites: dict[Field, Field]) -> None:
        self._entity = entity
        # For each end: the field with its warehouse.
        self._sites = sites

    def scope(self, *, is_small: bool) -> list[Field]:
        return list(dict.fromkeys(self._sites.values()))

    async def places(self, ends: Sequence[End]) -> Places:
        places = []
        for end in ends:
            site = self._sites.get(end.field)
            if site is None or is_empty(end.group[site.name]):
                places.append(Place(end.value))
            else:
                places.append(Place(end.value, (end.group[site.name],)))
        return Places(places, [f"{self._entity.name}.{site.name}" for site in self.scope(is_small=False)])


def _name(value: Any) -> str | None:
    """Returns a value as a node's name, or None for null, blank text and the empty GUID."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if is_empty(value):
        return None
    # SQL pads a fixed-width text with spaces, and ignores them when it compares.
    return value.rstrip(" ") if isinstance(value, str) else compact(value)
