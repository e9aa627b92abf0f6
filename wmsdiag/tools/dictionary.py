"""The Application Dictionary (AD): how the application is defined, as opposed to its data."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.base.suggest import closest, did_you_mean, unknown_name
from wmsdiag.tools import budget, outline
from wmsdiag.tools.arguments import ListArguments
from wmsdiag.tools.budget import Page
from wmsdiag.tools.declaration import tool
from wmsdiag.tools.session import Session
from wmsdiag.wms.dictionary import KINDS, OBSERVED_KINDS, Element

ElementType = Annotated[str, Field(description="From list_ad_types.")]


@tool
async def list_ad_types(session: Session, args: ListArguments) -> Page:
    """List the known element types of the Application Dictionary (AD). `grade` says if a type was observed on a real
    tenant or only published.

    Not for counts: use get_application_summary. Example: {}
    """
    grades = dict.fromkeys(KINDS, "published") | dict.fromkeys(OBSERVED_KINDS, "observed")
    items = [{"element_type": kind, "grade": grades.get(kind, "configured")} for kind in session.dictionary.kinds]
    return Page.of(items, args.offset, args.limit)


@tool
async def get_application_summary(session: Session, args: ListArguments) -> Page:
    """Count the application's AD elements by type. The first call loads them all, slowly.

    Not for counting rows: use count_wms_entities. Example: {}
    """
    loaded = await session.dictionary.everything()
    counts = {kind: len(elements) for kind, elements in loaded.items()}
    items = [{"element_type": kind, "elements": counts.get(kind)} for kind in session.dictionary.kinds]
    return Page.of(items, args.offset, args.limit, about={"application": session.profile.application})


class ElementsArguments(ListArguments):
    """The arguments of get_ad_elements."""

    element_type: ElementType


@tool
async def get_ad_elements(session: Session, args: ElementsArguments) -> Page:
    """List the AD elements of one type, by name.

    Not for finding one: use search_ad_elements. Example: {"element_type": "Entity"}
    """
    kind = _kind(session, args.element_type)
    items = [element.summary for element in await session.dictionary.elements(kind)]
    return Page.of(items, args.offset, args.limit, about={"element_type": kind})


class ElementSearchArguments(ListArguments):
    """The arguments of search_ad_elements."""

    query: str = Field(min_length=1, max_length=500, description="Words in names, in any case.")
    element_type: str | None = Field(None, description="From list_ad_types. Default: all, which is slow.")


@tool
async def search_ad_elements(session: Session, args: ElementSearchArguments) -> Page:
    """Find AD elements (entities, workflows, events, jobs and so on) by name, closest first.

    Not for rows: use search_wms_data. Example: {"query": "Container"}
    """
    elements: list[Element] = []
    if args.element_type:
        elements += await session.dictionary.elements(_kind(session, args.element_type))
    else:
        for of_one_kind in (await session.dictionary.everything()).values():
            elements += of_one_kind
    items = [{"element_type": element.kind, **element.summary} for element in named_like(elements, args.query)]
    hint = None if items else f"No element's name holds every word of {args.query!r}. get_ad_elements lists a type."
    return Page.of(items, args.offset, args.limit, hint=hint)


class PartArguments(ListArguments):
    """The arguments that name one element, and optionally a part of it."""

    name: str = Field(min_length=1, description="Its name or id.")
    path: str | None = Field(None, description="From an outline: activities/3.")


class DetailsArguments(PartArguments):
    """The arguments of get_ad_element_details."""

    element_type: ElementType


@tool
async def get_ad_element_details(session: Session, args: DetailsArguments) -> Page | Object:
    """Get an AD element's definition. A large one comes as an outline: fetch its parts with `path`.

    Not for an entity's query fields: use get_entity_schema.
    Example: {"element_type": "Entity", "name": "Alias"}
    """
    return await details(session, _kind(session, args.element_type), args)


async def details(session: Session, kind: str, args: PartArguments) -> Page | Object:
    element = _one(await session.dictionary.elements(kind), kind, args.name)
    about: Object = {"element_type": kind, "name": element.name}
    if not (args.path or args.offset):
        about["note"] = "find_usages lists what uses it."
    room = budget.of_call(current_call.get(), session.profile)
    return outline.show(element.body, args.path or "", args.offset, args.limit, room, about)


def named_like(elements: Sequence[Element], query: str) -> list[Element]:
    """Finds the elements whose name holds every word: the exact name first, then names that start with the query."""
    whole = query.casefold().strip()
    found = list(elements)
    for word in whole.split():
        found = [element for element in found if word in element.name.casefold()]
    return sorted(found, key=lambda each: (each.name.casefold() != whole, not each.name.casefold().startswith(whole)))


def _kind(session: Session, name: str) -> str:
    for kind in session.dictionary.kinds:
        if kind.lower() == name.lower():
            return kind
    raise ToolError("invalid_argument", *unknown_name("element_type", clip(name, 80), session.dictionary.kinds))


def _one(elements: Sequence[Element], kind: str, name: str) -> Element:
    matches = [each for each in elements if each.name == name]
    if not matches:
        wanted = name.casefold()
        matches = [each for each in elements if wanted in (each.name.casefold(), str(each.summary["id"]).casefold())]
    if not matches:
        suggestions = closest(name, {element.name for element in elements})
        message = (
            f"No {kind} is named {clip(name, 80)!r}.{did_you_mean(suggestions)} Find names with search_ad_elements."
        )
        raise ToolError("unknown_element", message, suggestions)
    if len(matches) > 1:
        others = "; ".join(f"id {each.summary['id']} (version {each.summary['version']})" for each in matches[:-1])
        current_call.get().warn(
            "ambiguous_element", f"{len(matches)} elements have this name. For another, pass its id as name: {others}."
        )
    return matches[-1]
