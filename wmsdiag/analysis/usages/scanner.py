"""Reads what a tenant's dependencies are made from, and keeps them for as long as that stays the same."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from http import HTTPStatus
from itertools import chain
from typing import TypeVar

from wmsdiag.analysis.usages.dependencies import Dependencies, best_of_each_user
from wmsdiag.analysis.usages.extraction import Extraction, listed
from wmsdiag.analysis.usages.fields import EntityField, FieldSearch
from wmsdiag.analysis.usages.model import ENTITY, PARAMETER, Component, Dependency
from wmsdiag.analysis.usages.snippets import Snippets
from wmsdiag.base.calls import Gap, current_call, with_timeout_paused
from wmsdiag.base.errors import InputError, RequestError, ToolError
from wmsdiag.base.jsontext import clip
from wmsdiag.base.tasks import gathered
from wmsdiag.linq.tables import Table
from wmsdiag.privacy.pseudonyms import PSEUDONYM
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.wms.cache import Cache
from wmsdiag.wms.catalog import Catalog, Entity
from wmsdiag.wms.client import Client
from wmsdiag.wms.dictionary import Dictionary, Element
from wmsdiag.wms.parameters import PARAMETERS, read_codes
from wmsdiag.wms.relations import Relations

T = TypeVar("T")

# How many entities are read for their relations. Each costs a request.
MAX_ENTITIES = 400
_MAX_FAILURES_QUOTED = 2
# The result's key `not_scanned` says what is missing, and `total` counts what was found in the rest.
_NOT_SCANNED = Gap("not_scanned", keeps_total=True)


@dataclass
class _Material:
    """All that the references are extracted from."""

    elements: list[list[Element]] = field(default_factory=list)
    entities: list[Entity] = field(default_factory=list)
    parameters: list[str] = field(default_factory=list)
    # It is left out of comparisons, because a failure that is worded differently changes no reference.
    not_scanned: list[str] = field(default_factory=list, compare=False)


class Scanner:
    """Finds one session's dependencies.

    A warm call sends no request and extracts nothing. Only a failure that may pass, such as a timeout, is tried again.
    """

    def __init__(
        self, client: Client, catalog: Catalog, dictionary: Dictionary, secrets: Secrets, now: Callable[[], float]
    ) -> None:
        self._client = client
        self._catalog = catalog
        self._dictionary = dictionary
        self._now = now
        self._snippets = Snippets(secrets, client.profile.mask)
        self._absences: Cache[ToolError | None] = Cache(now, client.profile.cache_ttl)
        self._parameters: Cache[list[str]] = Cache(now, client.profile.cache_ttl)
        self._extracted: tuple[_Material, asyncio.Future[tuple[Extraction, list[str]]]] | None = None
        self._related: tuple[dict[Entity, Table], dict[Component, dict[Component, Dependency]]] = ({}, {})

    async def references(self) -> Dependencies:
        """Returns the dependencies without the relations between entities. Show `not_scanned` with any answer."""
        material = await self._read()
        if self._extracted is None or self._extracted[0] != material:
            self._extracted = material, asyncio.ensure_future(asyncio.to_thread(_extract, material))
        try:
            extraction, blind_spots = await with_timeout_paused(asyncio.shield(self._extracted[1]), self._now)
        except InputError:
            # The temporary folder may have room the next time.
            self._extracted = None
            raise
        not_scanned = material.not_scanned + blind_spots
        if not_scanned:
            current_call.get().add_gap(_NOT_SCANNED)
        return Dependencies(extraction, {}, not_scanned, self._snippets)

    async def with_relations(self, references: Dependencies) -> Dependencies:
        """Adds the relations. Where there are too many entities, it reads those that are used most."""
        entities = await self._attempt(("entities",), self._catalog.entities)
        if isinstance(entities, ToolError):
            return references
        entities = sorted(entities, key=lambda each: -len(references.used_by(Component(each.name, ENTITY))))
        read = sorted(entities[:MAX_ENTITIES])
        unread = entities[MAX_ENTITIES:]
        outcomes = await gathered(self._attempt(each, partial(self._catalog.fields, each)) for each in read)
        tables = {}
        failures = {}
        for entity, outcome in zip(read, outcomes, strict=True):
            if isinstance(outcome, ToolError):
                failures[entity.name] = outcome
            else:
                tables[entity] = Table(entity.table_name, outcome)
        not_scanned = _explained(failures, _relations_of)
        if unread:
            not_scanned.append(f"{_relations_of([each.name for each in unread])}: only {MAX_ENTITIES} are read")
        if not_scanned:
            current_call.get().add_gap(_NOT_SCANNED)
        if tables != self._related[0]:
            relations = Relations(entities, self._client.profile.relations)
            self._related = tables, await asyncio.to_thread(_edges, relations, tables)
        return replace(references, relations=self._related[1], not_scanned=references.not_scanned + not_scanned)

    async def field_users(self, references: Dependencies, wanted: EntityField) -> tuple[list[Dependency], Dependencies]:
        """Returns the usages of a field, and the dependencies with a `not_scanned` that names the doubtful ones."""
        search = FieldSearch(references.extraction, wanted)
        found = await with_timeout_paused(asyncio.to_thread(search.run), self._now)
        for edge, others in found.among_others:
            if await self._all_lack(others, wanted.name):
                found.edges.append(edge)
            else:
                found.unplaced.add(edge.user)
        for user, owners in found.of_others:
            if await self._all_lack(owners, wanted.name):
                found.unplaced.add(user)
        edges = best_of_each_user(found.edges)
        if unplaced := sorted(each.name for each in found.unplaced.difference(edge.user for edge in edges)):
            current_call.get().add_gap(_NOT_SCANNED)
            line = f"{wanted.name} of an entity that cannot be told, in {len(unplaced):,} more: {listed(unplaced)}"
            references = replace(references, not_scanned=[line, *references.not_scanned])
        return edges, references

    async def fields_of(self, entity: Entity) -> list[str] | None:
        """Returns the names of an entity's fields, or None if the tenant does not give them."""
        fields = await self._attempt(entity, partial(self._catalog.fields, entity))
        if isinstance(fields, ToolError):
            return None
        return [each.name for each in fields]

    def forget(self) -> None:
        """Makes the next reads ask the tenant for the parameters, and for what it did not have."""
        self._absences.clear()
        self._parameters.clear()

    async def _all_lack(self, entities: frozenset[Entity], name: str) -> bool:
        """True if each of the entities is known to have no field of this name."""
        for entity in sorted(entities):
            names = await self.fields_of(entity)
            if names is None:
                text = f"The fields of {entity.name} could not be read, so it is not known whether it has {name} too."
                current_call.get().warn("fields_unread", text)
                return False
            if name.casefold() in map(str.casefold, names):
                return False
        return True

    async def _read(self) -> _Material:
        """Reads the dictionary, the entities and the parameters. It fails only if no kind of element can be read."""
        await self._client.log_in()
        material = _Material()
        failures = {}
        kinds = self._dictionary.kinds
        outcomes = await gathered(self._attempt(kind, partial(self._dictionary.elements, kind)) for kind in kinds)
        for kind, outcome in zip(kinds, outcomes, strict=True):
            if isinstance(outcome, ToolError):
                failures[kind] = outcome
                continue
            material.elements.append(outcome)
            if outcome.gaps:
                material.not_scanned.append(f"{kind}: some elements are missing")
        if not material.elements:
            raise failures[kinds[0]]

        entities = await self._attempt(("entities",), self._catalog.entities)
        if isinstance(entities, ToolError):
            failures["table names, relations and parameters"] = entities
        else:
            material.entities = entities
            codes = await self._attempt(("parameters",), self._parameter_codes)
            if isinstance(codes, ToolError):
                failures[PARAMETER] = codes
            else:
                material.parameters = codes
        material.not_scanned += _explained(failures, ", ".join)
        if any(map(PSEUDONYM.search, material.parameters)):
            material.not_scanned.append(f"{PARAMETER}: codes are masked, so they are found only as text")
        return material

    async def _attempt(self, key: Hashable, read: Callable[[], Awaitable[T]]) -> T | ToolError:
        """Returns the value of a cached read, or its error. An error that will not pass is cached under `key`."""

        async def absence() -> ToolError | None:
            try:
                await read()
            except ToolError as error:
                if _is_absence(error):
                    return error
                raise
            # The value is read again from its own cache, which has the warnings and gaps that hold by then.
            fetch = current_call.get()
            fetch.warnings.clear()
            fetch.gaps.clear()
            return None

        try:
            return await self._absences.get(key, absence) or await read()
        except ToolError as error:
            if error.code == "cassette_miss":
                raise
            return error

    async def _parameter_codes(self) -> list[str]:
        return await self._parameters.get(PARAMETERS, partial(read_codes, self._client, self._catalog))


def _extract(material: _Material) -> tuple[Extraction, list[str]]:
    extraction = Extraction(list(chain.from_iterable(material.elements)), material.entities, material.parameters)
    return extraction, list(extraction.blind_spots())


def _edges(relations: Relations, tables: dict[Entity, Table]) -> dict[Component, dict[Component, Dependency]]:
    """Turns relations into dependencies, by the entity that is pointed to and then by the one that points."""
    edges: dict[Component, dict[Component, Dependency]] = {}
    for relation in relations.among(tables):
        user = Component(relation.source.name, ENTITY)
        used = Component(relation.target.name, ENTITY)
        if user == used:
            continue
        users = edges.setdefault(used, {})
        if user in users:
            users[user] = users[user]._replace(occurrences=users[user].occurrences + 1)
        else:
            users[user] = Dependency(user, used, "relation", 1, str(relation), None)
    return edges


def _relations_of(names: list[str]) -> str:
    return f"the relations of {len(names):,} entities ({listed(names)})"


def _is_absence(error: ToolError) -> bool:
    """Returns True if the tenant does not have or does not allow what was asked for, so that a retry is useless."""
    if isinstance(error, RequestError):
        return error.code == "not_in_dump" or error.http.get("status") in (HTTPStatus.NOT_FOUND, HTTPStatus.FORBIDDEN)
    return error.code in ("unknown_entity", "unknown_field")


def _reason(error: ToolError) -> str:
    status = error.http.get("status") if isinstance(error, RequestError) else None
    # Alike for a tenant and its dump, so that the two give one answer.
    if status == HTTPStatus.NOT_FOUND or error.code == "not_in_dump":
        return "not found"
    return f"HTTP {status}" if error.code == "http_error" else error.code


def _explained(failures: dict[str, ToolError], subject: Callable[[list[str]], str]) -> list[str]:
    """Returns a line of `not_scanned` for each reason of failure, and warns of the failures that may pass."""
    by_reason = defaultdict(list)
    for name, error in failures.items():
        by_reason[_reason(error)].append(name)
    passing = [(name, error) for name, error in failures.items() if not _is_absence(error)]
    for name, error in passing[:_MAX_FAILURES_QUOTED]:
        current_call.get().warn(
            "source_unread", f"References may be missing: {name} could not be read. {clip(error.message, 250)}"
        )
    return [f"{subject(names)}: could not be read ({reason})" for reason, names in by_reason.items()]
