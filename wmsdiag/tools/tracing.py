"""Following one code through the warehouse."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from pydantic import Field, field_validator

from wmsdiag.analysis.tracing import events as timeline
from wmsdiag.analysis.tracing import log_names
from wmsdiag.analysis.tracing.events import TimelineEvent
from wmsdiag.analysis.tracing.following import listed
from wmsdiag.analysis.tracing.messages import message_events
from wmsdiag.analysis.tracing.near_parents import LOT_AS_TEXT
from wmsdiag.analysis.tracing.related import ONLY_LINKS, Related, TraceQuestion, related_rows
from wmsdiag.analysis.tracing.related_row import RelatedRow
from wmsdiag.base.calls import Gap, Remark, child_call, current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.logs.questions import Summary
from wmsdiag.privacy.declarations import Holds
from wmsdiag.tools import budget
from wmsdiag.tools.declaration import returns_rows, tool
from wmsdiag.tools.logs import WindowArguments, read_logs
from wmsdiag.tools.queries import Filters
from wmsdiag.tools.reading import entity_reader
from wmsdiag.tools.session import Session
from wmsdiag.tools.shortening import Shortener
from wmsdiag.wms import coverage
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import Relations, is_small_number

_MAX_GROUPS = 100
_MAX_GROUPS_OF_PARENTS = 10
# So many rows of one entity go before any row that is a link further away.
_ROWS_PER_LINK = 10
# For what the registry adds, such as a dump's coverage.
_MARGIN = 250
_INFERRED = "Links marked inferred are guessed from field names. The profile's `relations` setting corrects them."
_NOT_FOUND = "Pick a likely entity from not_searched, and give it as entity_type. search_wms_data finds parts of codes."
_NO_ROOM = "The size budget left out the least useful. Lower depth, narrow since and until, or trace a nearer code."


class TraceArguments(WindowArguments):
    """The arguments of trace_code."""

    code: Annotated[str, Holds.TEXT] = Field(min_length=1, max_length=200, description="A whole code or GUID.")
    entity_type: str | None = Field(None, description="Its entity. Default: the likeliest.")
    filters: Filters = Field([], description="Choose among rows that share the code.")
    depth: int = Field(2, ge=0, le=3, description="Links to follow.")

    @field_validator("code")
    @classmethod
    def _as_one_word(cls, code: str) -> str:
        if not code.strip() or not code.strip().isprintable():
            raise ValueError("should be one code, on one line")
        return code.strip()


@dataclass
class _LogSearch:
    """What the logs gave for a trace."""

    events: list[TimelineEvent] = field(default_factory=list)
    # Why they could not be read.
    failure: str | None = None


@returns_rows("items")
@tool
async def trace_code(session: Session, args: TraceArguments) -> Object:
    """Start here for one order, container or other code: its row, linked rows, locks and holds on those, and one
    timeline of their dates and log entries. Links are inferred. `not_searched` names what was left out.

    Not for partial codes: use search_wms_data. Example: {"code": "SO-1042"}
    """
    reader = entity_reader(session, session.window(args))
    entity = await session.catalog.resolve(args.entity_type) if args.entity_type else None
    relations = Relations(await session.catalog.entities(), session.profile.relations)
    related = await related_rows(reader, relations, TraceQuestion(args.code, entity, args.filters, args.depth))
    _warn_of_matches(args.code, entity, related)
    if args.depth:
        _warn_if_childless(related)
    with child_call() as child:
        logs = await _search_logs(session, args, related.rows)
        # `total` counts rows, so what the logs lack leaves it exact.
        child.gaps = [replace(gap, keeps_total=True) for gap in child.gaps]
    _warn_of_shared_names(related.rows, logs)
    events = [*timeline.row_events(related.rows, reader.times), *logs.events]
    timeline.warn_of_order(events, session.profile.zones)

    not_searched = {reason: [each.name for each in some] for reason, some in related.not_searched.items()}
    if logs.failure:
        not_searched[logs.failure] = ["the logs"]
    result: Object = {
        **reader.times.window.shown(),
        "items": [],
        "count": len(related.rows),
        "total": len(related.rows),
        "timeline": [],
        "timeline_total": len(events),
        "searched": len(related.searched),
        "not_searched": by_reason(not_searched),
        "truncated": False,
        "hint": _hint(related, args.depth),
    }
    return _fitted(session, result, related.rows, events)


def by_reason(not_searched: dict[str, list[str]]) -> list[Object]:
    """Returns the names that were not searched as a result shows them."""
    return [{"reason": why, "count": len(names), "names": names} for why, names in not_searched.items()]


def _warn_of_matches(code: str, named: Entity | None, related: Related) -> None:
    """Warns unless exactly one row has the code as its own."""
    shown = repr(clip(code, 80))
    matches = [row for row in related.rows if row.kind == "match"]
    if len(matches) > 1:
        counts = Counter(row.entity.name for row in matches)
        places = ", ".join(f"{count} of {name}" for name, count in counts.items())
        text = (
            f"{shown} is the code of several rows, and all are traced: {places}. An item's `of` says whose it is. "
            f"To trace one, give entity_type or filters: {listed(matches)}."
        )
        warning = Remark("shared_code", text)
    elif matches:
        return
    elif related.filtered_out:
        text = f"No row with the code {shown} passes the filters. Without them: {listed(related.filtered_out)}."
        warning = Remark("filtered_out", text)
    elif named:
        text = f"No row of {named.name} has the code {shown} as its own. No other entity was searched for it."
        warning = Remark("code_not_found", text)
    else:
        text = f"No row has the code {shown} in the entities searched ({len(related.searched)})."
        if others := sum(map(len, related.not_searched.values())):
            text += f" {others} are not_searched."
        warning = Remark("code_not_found", text)
    # First, as a small budget drops the last warnings.
    current_call.get().warnings.insert(0, warning)


def _warn_of_shared_names(rows: Sequence[RelatedRow], logs: _LogSearch) -> None:
    """Warns that a log names a row only by its code, where that is not enough."""
    shared = [row for row in rows if row.kind == "match" and row.scope]
    if shared and logs.events:
        current_call.get().warn(
            "shared_code_in_logs",
            f"A log entry that names {clip(shared[0].identifiers[0], 80)!r} may be about any "
            f"{shared[0].entity.name} with that code.",
        )


def _warn_if_childless(related: Related) -> None:
    kinds = {row.kind for row in related.rows}
    if "match" not in kinds or "child" in kinds:
        return
    if any(gap.code == "outside_window" for gap in current_call.get().gaps):
        return
    warning = "No row that points to it was found"
    if others := sum(len(some) for reason, some in related.not_searched.items() if reason != ONLY_LINKS):
        warning += f", but {others} entities are not_searched"
    current_call.get().warn(
        "no_children",
        f"{warning}. A field with an unusual name is not taken for a link: search_wms_data looks for its code or key "
        "in any entity, and the profile's `relations` setting adds a link.",
    )


def _hint(related: Related, depth: int) -> str | None:
    if related.filtered_out:
        return None
    if not any(row.kind == "match" for row in related.rows):
        return _NOT_FOUND
    if depth and (fields := related.follower.unfollowed_fields()):
        return (
            f"Not followed, since their names prove no link: {clip(', '.join(fields), 200)}. Trace a value of theirs, "
            "or give the link in the profile's `relations` setting. Links marked inferred are guesses."
        )
    if any(row.relation and row.relation.is_inferred for row in related.rows):
        return _INFERRED
    return None


async def _search_logs(session: Session, args: TraceArguments, rows: Sequence[RelatedRow]) -> _LogSearch:
    """Searches the logs for the rows' codes. Parents go apart, as entries about a warehouse would swamp the rest."""
    own = log_names.names_of([row for row in rows if row.kind != "parent"])
    if is_small_number(args.code):
        text = f"The logs were not searched for {args.code!r}: so small a number is in any log."
        current_call.get().add_gap(Gap("logs_not_searched", text))
    else:
        own = list(dict.fromkeys([args.code, *own]))
    shared = [name for name in log_names.names_of([row for row in rows if row.kind == "parent"]) if name not in own]
    call = current_call.get()
    found = _LogSearch()
    seen = set()
    for names, whose, limit in ((own, "it", _MAX_GROUPS), (shared, "its parents", _MAX_GROUPS_OF_PARENTS)):
        if not names:
            continue
        query = log_names.whole_words(names[: log_names.MAX_NAMES])
        question = Summary(offset=0, limit=_MAX_GROUPS, query=query, regex=True, since=args.since, until=args.until)
        # A message that names only a parent, such as the warehouse, is about another order.
        question = replace(question, messages="unread" if names is shared else "apart")
        try:
            # The rows have had their share of the call's time.
            answer = await read_logs(session, question, session.profile.timeout / 4, is_known_text=bool(rows))
        except ToolError as error:
            if error.code not in ("logs_unavailable", "not_in_dump"):
                raise
            found.failure = clip(error.message, 200)
            call.add_gap(Gap("logs_unread", f"The timeline has no log entries for {whose}. {found.failure}"))
            break
        groups = [each for each in answer.items if each["search"]["group"] not in seen]
        seen |= {each["search"]["group"] for each in groups}
        events = [timeline.log_event(each, names, is_of_parent=names is shared) for each in groups]
        found.events += timeline.most_useful_first(events)[:limit]
        if answer.messages:
            found.events += message_events(answer.messages, names[: log_names.MAX_NAMES])
        if answer.more or len(events) > limit:
            text = f"Only {limit} kinds of log entry that name {whose} are shown. Narrow since and until."
            call.add_gap(Gap("log_kinds_cut", text))
        if len(names) > log_names.MAX_NAMES:
            text = f"Of {len(names)} codes and keys, the logs were searched for the nearest {log_names.MAX_NAMES}."
            call.add_gap(Gap("log_names_cut", text))
    return found


def _item(row: RelatedRow, room: int, session: Session, *, is_code_shared: bool) -> Object:
    item: Object = {"entity": row.entity.name, "depth": row.depth, "link": _link(row)}
    if is_code_shared:
        item["of"] = str(row.start)
    item["row"] = row.values
    if budget.size(item) > room:
        return dict(Shortener(room, redact=session.backend.secrets.redact_error).shortened(item))
    return item


def _link(row: RelatedRow) -> str:
    if row.relation is None:
        return "has the code" if row.kind == "match" else "holds the code in a field that is not known as its own"
    source = "inferred" if row.relation.is_inferred else "configured"
    fields = " with ".join(reversed(row.relation.field_names))
    if row.origin and row.relation.role == LOT_AS_TEXT:
        return f"its {fields} is the {row.relation.target_field.name} of {row.origin} ({source})"
    if row.kind in ("child", "bearing"):
        return f"its {fields} points to {row.origin} ({source})"
    return f"{fields} of {row.origin} points to it ({source})"


def _fitted(session: Session, result: Object, rows: Sequence[RelatedRow], events: Sequence[TimelineEvent]) -> Object:
    """Fills a result with the most useful rows and events that fit the size budget."""
    # It may warn of a partial dump at some length, and the room for that must be known here.
    coverage.summarize(current_call.get())
    room = budget.of_call(current_call.get(), session.profile) - budget.RESERVE
    room -= min(budget.size([each.text for each in current_call.get().warnings]), room // 4) + _MARGIN
    not_searched = _shortened(result["not_searched"], room // 5)
    with_advice = " ".join(filter(None, [_NO_ROOM, result["hint"]]))
    room -= budget.size(result | {"not_searched": not_searched, "hint": with_advice})

    order = _most_useful_first(rows)
    item_room = min(room, max(room // 8, 1000))
    is_code_shared = sum(row.kind == "match" for row in rows) > 1
    items = [_item(rows[index], item_room, session, is_code_shared=is_code_shared) for index in order]
    useful = timeline.most_useful_first(events)
    shown = [event.shown for event in useful]

    # The timeline is sure of two fifths of the room, and has whatever the rows leave.
    reserved = budget.size(_first_that_fit(shown, room * 2 // 5))
    kept = _first_that_fit(items, room - reserved) or items[:1]
    kept_events = useful[: len(_first_that_fit(shown, room - budget.size(kept)))]
    by_index = dict(zip(order, kept, strict=False))
    fitted = result | {
        "items": [by_index[index] for index in sorted(by_index)],
        "count": len(kept),
        "timeline": [event.shown for event in timeline.in_order(kept_events)],
        "not_searched": not_searched,
    }
    is_shortened = any(item.get("row") is not rows[index].values for index, item in by_index.items())
    if is_shortened or not_searched != result["not_searched"]:
        fitted["truncated"] = True
    if len(kept) < len(items) or len(kept_events) < len(events):
        current_call.get().add_gap(budget.NO_ROOM)
        fitted["hint"] = with_advice
    return fitted


def _most_useful_first(rows: Sequence[RelatedRow]) -> list[int]:
    """Returns the rows' indexes, nearest first. Each _ROWS_PER_LINK rows of one entity count as a link further away."""
    earlier: Counter[tuple[Entity, int]] = Counter()
    ranked = []
    for index, row in enumerate(rows):
        # A lock is worth more than the location that it names, so it goes even before that.
        depth = max(row.depth - 2, 1) if row.kind == "bearing" else row.depth
        ranked.append((depth + earlier[row.entity, row.depth] // _ROWS_PER_LINK, depth, index))
        earlier[row.entity, row.depth] += 1
    return [index for _, _, index in sorted(ranked)]


def _shortened(not_searched: list[Object], room: int) -> list[Object]:
    """Drops the last names of the longest lists. Each reason stays, with its count."""
    room -= budget.size([each | {"names": []} for each in not_searched])
    names = {}
    for each in sorted(not_searched, key=lambda each: each["count"]):
        names[each["reason"]] = _first_that_fit(each["names"], room)
        room -= budget.size(names[each["reason"]])
    return [each | {"names": names[each["reason"]]} for each in not_searched]


def _first_that_fit(values: list[Any], room: int) -> list[Any]:
    for count, value in enumerate(values):
        room -= budget.size(value) + 1
        if room < 0:
            return values[:count]
    return values
