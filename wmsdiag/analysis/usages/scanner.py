"""Reads what a tenant's dependencies are made from, and keeps them for as long as that stays the same."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from http import HTTPStatus
from typing import TypeVar

from wmsdiag.analysis.usages.dependencies import Dependencies
from wmsdiag.analysis.usages.extraction import Extraction, listed
from wmsdiag.analysis.usages.model import ENTITY, PARAMETER, Edge, Node
from wmsdiag.analysis.usages.snippets import Snippets
from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import RequestError, ToolError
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

# The fields of each cost a request.
MAX_ENTITIES = 400
_MAX_FAILURES_QUOTED = 2


@dataclass
class Sources:
    """All that the references are extracted from."""

    elements: list[list[Element]] = field(default_factory=list)
    entities: list[Entity] = field(default_factory=list)
    parameters: list[str] = field(default_factory=list)
    # Not a source: a failure that changes its wording changes no reference.
    gaps: list[str] = field(default_factory=list, compare=False)


class Scanner:
    """One session's dependencies.

    A warm call sends no request and extracts nothing. Only a failure that may pass, such as a timeout, is tried again.
    """

    def __init__(
        self, client: Client, catalog: Catalog, dictionary: Dictionary, secrets: Secrets, now: Callable[[], float]
    ) -> None:
        self._client, self._catalog, self._dictionary = client, catalog, dictionary
        self._snippets = Snippets(secrets, client.profile.mask)
        self._absences: Cache[ToolError | None] = Cache(now, client.profile.cache_ttl)
        self._parameters: Cache[list[str]] = Cache(now, client.profile.cache_ttl)
        self._extracted: tuple[Sources, asyncio.Future[tuple[Extraction, list[str]]]] | None = None
        self._related: tuple[dict[Entity, Table], dict[Node, dict[Node, Edge]]] = ({}, {})

    async def _sources(self) -> Sources:
        """Reads the dictionary, the entities and the parameters. It fails only if no kind of element can be read."""
        await self._client.log_in()
        sources, kinds = Sources(), self._dictionary.kinds
        loaded = await gathered(self._attempt(kind, partial(self._dictionary.elements, kind)) for kind in kinds)
        failures = {kind: each for kind, each in zip(kinds, loaded, strict=True) if isinstance(each, ToolError)}
        if len(failures) == len(kinds):
            raise failures[kinds[0]]
        sources.elements = [each for each in loaded if isinstance(each, list)]
        entities = await self._attempt(("entities",), self._catalog.entities)
        if isinstance(entities, ToolError):
            failures["table names, relations and parameters"] = entities
        else:
            sources.entities = entities
            codes = await self._attempt(("parameters",), self._parameter_codes)
            if isinstance(codes, ToolError):
                failures[PARAMETER] = codes
            else:
                sources.parameters = codes
        sources.gaps = _gaps(failures, ", ".join)
        if any(map(PSEUDONYM.search, sources.parameters)):
            sources.gaps.append(f"{PARAMETER}: codes are masked, so they are found only as text")
        return sources

    async def references(self) -> Dependencies:
        """The dependencies without the relations between entities. Show `not_scanned` with whatever is said of them."""
        sources = await self._sources()
        if self._extracted is None or self._extracted[0] != sources:
            self._extracted = sources, asyncio.ensure_future(asyncio.to_thread(_extract, sources))
        extraction, gaps = await asyncio.shield(self._extracted[1])
        return Dependencies(extraction, {}, sources.gaps + gaps, self._snippets)

    async def with_relations(self, references: Dependencies) -> Dependencies:
        """Adds the relations. Where there are too many entities, the most used go first."""
        entities = await self._attempt(("entities",), self._catalog.entities)
        if isinstance(entities, ToolError):
            return references
        entities = sorted(entities, key=lambda each: -len(references.used_by(Node(each.name, ENTITY))))
        read, unread = entities[:MAX_ENTITIES], entities[MAX_ENTITIES:]
        fields = await gathered(self._attempt(each, partial(self._catalog.fields, each)) for each in read)
        tables, failures = {}, {}
        for entity, found in sorted(zip(read, fields, strict=True), key=lambda pair: pair[0]):
            if isinstance(found, ToolError):
                failures[entity.name] = found
            else:
                tables[entity] = Table(entity.table_name, found)
        gaps = _gaps(failures, lambda names: f"the relations of {len(names):,} entities ({listed(names)})")
        if unread:
            names = listed(each.name for each in unread)
            gaps.append(f"the relations of {len(unread):,} entities ({names}): only {MAX_ENTITIES} are read")
        if tables != self._related[0]:
            relations = Relations(entities, self._client.profile.relations)
            self._related = tables, await asyncio.to_thread(_edges, relations, tables)
        return replace(references, relations=self._related[1], not_scanned=references.not_scanned + gaps)

    async def _attempt(self, key: Hashable, read: Callable[[], Awaitable[T]]) -> T | ToolError:
        """The value of a cached read, or its error. That the tenant has no such thing is cached too."""

        async def absence() -> ToolError | None:
            try:
                await read()
            except ToolError as error:
                if _is_absence(error):
                    return error
                raise
            return None

        try:
            return await self._absences.get(key, absence) or await read()
        except ToolError as error:
            if error.code == "cassette_miss":
                raise
            return error

    async def _parameter_codes(self) -> list[str]:
        return await self._parameters.get(PARAMETERS, partial(read_codes, self._client, self._catalog))


def _extract(sources: Sources) -> tuple[Extraction, list[str]]:
    elements = [element for kind in sources.elements for element in kind]
    extraction = Extraction(elements, sources.entities, sources.parameters)
    return extraction, list(extraction.gaps())


def _edges(relations: Relations, tables: dict[Entity, Table]) -> dict[Node, dict[Node, Edge]]:
    edges: dict[Node, dict[Node, Edge]] = {}
    for relation in relations.among(tables):
        user, used = Node(relation.source.name, ENTITY), Node(relation.target.name, ENTITY)
        if user != used:
            edge = edges.setdefault(used, {}).get(user) or Edge(user, used, "relation", 0, str(relation), None)
            edges[used][user] = edge._replace(occurrences=edge.occurrences + 1)
    return edges


def _is_absence(error: ToolError) -> bool:
    """Whether asking again would change nothing."""
    if isinstance(error, RequestError):
        return error.code == "not_in_dump" or error.http.get("status") in (HTTPStatus.NOT_FOUND, HTTPStatus.FORBIDDEN)
    return error.code in ("unknown_entity", "unknown_field")


def _reason(error: ToolError) -> str:
    status = error.http.get("status") if isinstance(error, RequestError) else None
    # Alike for a tenant and its dump, so that the two give one answer.
    if status == HTTPStatus.NOT_FOUND or error.code == "not_in_dump":
        return "not found"
    return f"HTTP {status}" if error.code == "http_error" else error.code


def _gaps(failures: dict[str, ToolError], subject: Callable[[list[str]], str]) -> list[str]:
    """A sentence for each way of failing. It warns of the failures that may pass."""
    by_reason = defaultdict(list)
    for name, error in failures.items():
        by_reason[_reason(error)].append(name)
    passing = [(name, error) for name, error in failures.items() if not _is_absence(error)]
    for name, error in passing[:_MAX_FAILURES_QUOTED]:
        current_call.get().warn(
            "not_scanned", f"References may be missing: {name} could not be read. {clip(error.message, 250)}"
        )
    return [f"{subject(names)}: could not be read ({reason})" for reason, names in by_reason.items()]
