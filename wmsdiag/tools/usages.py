"""What uses an element, an entity, a parameter or a text, and what a change to it can reach."""

import asyncio
from collections import Counter
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from wmsdiag.analysis.usages.model import ENTITY, FIELD, PARAMETER, TEXT, Component, Dependency
from wmsdiag.base.calls import current_call, with_timeout_paused
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.base.suggest import closest, did_you_mean, unknown_name
from wmsdiag.privacy.declarations import Holds
from wmsdiag.tools import hidden_texts
from wmsdiag.tools.arguments import ListArguments
from wmsdiag.tools.budget import Page
from wmsdiag.tools.declaration import tool
from wmsdiag.tools.session import Session

if TYPE_CHECKING:
    from wmsdiag.analysis.usages.dependencies import Dependencies, Usage
    from wmsdiag.analysis.usages.fields import EntityField


class UsageArguments(ListArguments):
    """The arguments of find_usages."""

    name: Annotated[str, Holds.TEXT] = Field(
        min_length=1, max_length=500, description="A name, an id, Entity.Field or any text."
    )
    element_type: str | None = Field(None, description="Its AD type, Parameter, Field or Text.")
    depth: int = Field(1, ge=1, le=100, description="Above 1: users of users too.")


@tool
async def find_usages(session: Session, args: UsageArguments) -> Page:
    """Find what uses a parameter, entity, field, AD element or text, and what a change reaches. Mind `not_scanned`.

    Not for rows: use trace_code. Example: {"name": "Outbound_AssignStock", "depth": 3}
    """
    if not args.name.strip():
        raise ToolError("invalid_argument", "name is blank. Give a name, an id or a text.")
    kind = _kind(session, args.element_type)
    dependencies = await session.scanner.references()
    targets = dependencies.named(args.name, kind)
    field = None
    if not targets and kind in (None, FIELD):
        field = await _field(session, dependencies, args.name)
    if field:
        targets = [field.component]
        direct, dependencies = await session.scanner.field_users(dependencies, field)
    else:
        search = asyncio.to_thread(_direct, dependencies, targets, args.name, kind)
        direct = await with_timeout_paused(search, session.backend.now)
    usages = await asyncio.to_thread(dependencies.reach, direct, args.depth)
    # Relations cost a request for each entity, and only an entity is reached by one.
    followed = [*targets, *(each.edge.user for each in usages if each.distance < args.depth)]
    if any(node.element_type == ENTITY for node in followed):
        dependencies = await session.scanner.with_relations(dependencies)
        direct += [edge for node in targets for edge in dependencies.relations.get(node, {}).values()]
        usages = await asyncio.to_thread(dependencies.reach, direct, args.depth)
    return await asyncio.to_thread(_page, dependencies, targets or [Component(args.name, TEXT)], usages, args)


def _kind(session: Session, name: str | None) -> str | None:
    if name is None:
        return None
    kinds = {kind.lower(): kind for kind in (*session.dictionary.kinds, PARAMETER, FIELD, TEXT)}
    if name.lower() not in kinds:
        raise ToolError("invalid_argument", *unknown_name("element_type", clip(name, 80), list(kinds.values())))
    return kinds[name.lower()]


async def _field(session: Session, dependencies: "Dependencies", name: str) -> "EntityField | None":
    """Returns the field that a name such as Container.IsLocked means, in the tenant's own spelling."""
    # Imported here to keep it out of the server's start-up.
    from wmsdiag.analysis.usages.fields import field_named

    field = field_named(dependencies.extraction, name)
    if field is None:
        return None
    names = await session.scanner.fields_of(field.entity)
    for each in names or ():
        if each.casefold() == field.name.casefold():
            return field._replace(name=each)
    if names is not None:
        # A workflow may use a member that queries do not have, so it is looked for all the same.
        suggestions = did_you_mean(closest(field.name, names))
        current_call.get().warn("unknown_field", f"{field.entity.name} has no field {field.name!r}.{suggestions}")
    return field


def _direct(dependencies: "Dependencies", targets: list[Component], name: str, kind: str | None) -> list[Dependency]:
    """Returns the references to the targets, or to `name` as a text if there is no target."""
    warn = current_call.get().warn
    shown = repr(clip(name, 80))
    if not targets:
        if kind != TEXT:
            suggestions = did_you_mean(dependencies.suggestions(name, kind))
            warn(
                "taken_as_text",
                f"No {kind or 'element, entity or parameter'} is named {shown}, so it is taken as text.{suggestions}",
            )
        found = dependencies.containing(name)
        # Patterns of `mask` do not apply to elements.
        hidden_texts.report_on_dump(
            name, dependencies.all_texts(), "the elements", has_hits=bool(found), has_patterns=False
        )
        return found
    if len(targets) > 1:
        warn(
            "several_targets",
            f"{shown} names each of `targets`, and these are the usages of all. element_type chooses one.",
        )
    edges = [edge for node in targets for edge in dependencies.used_by(node)]
    if common := next(filter(dependencies.is_common, targets), None):
        others = {edge.user for edge in dependencies.containing(common.name)} - {edge.user for edge in edges}
        if others := others.difference(targets):
            warn(
                "common_name",
                f"{common.name!r} may stand in a text by chance, so {len(others):,} more elements that have it are "
                f"left out. Give element_type {TEXT} to list them.",
            )
    return edges


def _page(dependencies: "Dependencies", targets: list[Component], usages: "list[Usage]", args: UsageArguments) -> Page:
    end = args.offset + args.limit
    items = [_item(dependencies, each) for each in usages[args.offset : end]]
    about = {
        "targets": [node._asdict() for node in targets],
        "by_distance": Counter(str(each.distance) for each in usages),
        "not_scanned": dependencies.not_scanned,
    }
    reached = {*targets, *(each.edge.user for each in usages)}
    hint = None
    if not usages:
        where = "what was scanned: see `not_scanned`" if dependencies.not_scanned else "any element"
        hint = f"No usage was found in {where}. Compiled code and names put together at run time cannot be seen."
    elif further := dependencies.users_of(reached) - reached:
        hint = f"A greater depth reaches at least {len(further):,} more."
    return Page(items, args.offset, end < len(usages), len(usages), about, hint)


def _item(dependencies: "Dependencies", usage: "Usage") -> Object:
    edge = usage.edge
    path, snippet = dependencies.locate(edge)
    item: Object = edge.user._asdict() | {"path": path, "snippet": snippet, "evidence": edge.evidence}
    item |= {"confidence": usage.confidence, "distance": usage.distance, "chain": [each.name for each in usage.chain]}
    if edge.element and edge.element is not dependencies.extraction.current[edge.user]:
        # The path is not in the version that a look-up by name shows.
        item |= {part: edge.element.summary[part] for part in ("id", "version")}
    return item
