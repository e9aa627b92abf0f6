"""An entity's rows as edges from one field to another. The tenant groups them, so only counts are downloaded."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple
from uuid import UUID

from wmsdiag.analysis.graphs.graph import Edge, Graph, Node
from wmsdiag.base.calls import Gap, current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip, compact, member
from wmsdiag.linq import build, dates
from wmsdiag.linq.build import Filter
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.client import Client

MAX_EDGES = 10_000

_DATES = (Kind.DATE, Kind.MOMENT)
_NO_GUID = str(UUID(int=0))
# Outside these, a date stands for "none": .NET and SQL Server fill in the years 1, 1753, 1900 and 9999.
_EARLIEST = datetime(1901, 1, 1)
_LATEST = datetime(2999, 1, 1)
_MICROSECOND = timedelta(microseconds=1)


class Window(NamedTuple):
    """Clock times, both included."""

    since: datetime | None = None
    until: datetime | None = None


class Flow(NamedTuple):
    """Which fields of a table make the edges."""

    table: Table
    source: Field
    target: Field
    # None unless it was named.
    time: Field | None


class SplitFlow(NamedTuple):
    """A flow, counted up to a time and after it."""

    graph: Graph
    # How much of each edge's count is in the baseline.
    baseline_counts: Counter[tuple[Node, Node]]
    # The part of the window in which the table has rows.
    start: datetime
    end: datetime
    baseline_until: datetime


def flow_of(table: Table, from_field: str, to_field: str, time_field: str | None) -> Flow:
    source = table.field(from_field)
    target = table.field(to_field)
    if source == target:
        raise ToolError("invalid_argument", f"from_field and to_field are both {source.name}. Give two fields.")
    time = table.field(time_field) if time_field else None
    if time and time.data_type and kind_of(time.data_type) not in _DATES:
        message = f"time_field: {time.name} is of type {time.data_type}, not a date. {_date_fields(table)}"
        raise ToolError("invalid_argument", message)
    if source.data_type and target.data_type and kind_of(source.data_type) is not kind_of(target.data_type):
        current_call.get().warn(
            "types_differ",
            f"{source.name} ({source.data_type}) and {target.name} ({target.data_type}) differ in type. "
            "Values that are spelt alike are one node.",
        )
    return Flow(table, source, target, time)


async def read_flow(client: Client, flow: Flow, window: Window) -> Graph:
    if not any(window):
        graph, _ = await _grouped(client, flow, [], about={})
        return graph
    times = await _Times.read(client, flow)
    graph, _ = await _grouped(client, flow, times.within(window), about=times.about(window))
    return graph


async def read_split(client: Client, flow: Flow, window: Window, baseline_until: datetime) -> SplitFlow:
    """Reads a flow before and after a time. One query counts both, so a cut cannot make an edge look new or gone."""
    times = await _Times.read(client, flow)
    if not times.count:
        message = f"No row of {flow.table.name} has a time in {times.field.name}, so there are no periods to compare."
        raise ToolError("invalid_argument", message)
    first = _clock(await times.extreme("Min"), times.offset)
    last = _clock(await times.extreme("Max"), times.offset)
    graph, baseline_counts = await _grouped(
        client, flow, times.within(window), about=times.about(window), part=times.up_to(baseline_until)
    )
    start = max(window.since or first, first)
    end = min(window.until or last, last)
    return SplitFlow(graph, baseline_counts, start, end, baseline_until)


@dataclass
class _Times:
    """A flow's time field, and the filters on it."""

    client: Client
    table: Table
    field: Field
    # How many rows have a time.
    count: int = 0
    # Minutes east of UTC, for a DateTimeOffset.
    offset: int | None = None

    @classmethod
    async def read(cls, client: Client, flow: Flow) -> "_Times":
        """Finds the field, and warns of the rows that no window can hold."""
        field = flow.time or _only_date_field(flow.table)
        warn = current_call.get().warn
        times = cls(client, flow.table, field, offset=0 if kind_of(field.data_type) is Kind.MOMENT else None)
        # In this order, a row that is added meanwhile is not taken for one without a time.
        total = await client.scalar(build.count(flow.table, []))
        times.count = await client.scalar(build.count(flow.table, times.within(Window())))
        if total > times.count:
            warn(
                "rows_without_time",
                f"{total - times.count:,} of {total:,} rows have no time in {field.name}, and are left out.",
            )
        if times.offset is not None and times.count:
            times.offset = (await times.extreme("Max")).offset or 0
            warn(
                "zone_assumed",
                f"{field.name} has a zone. Times are taken as UTC{_zone(times.offset)}, like its latest value.",
            )
        return times

    def within(self, window: Window) -> list[Filter]:
        since = min(max(window.since or _EARLIEST, _EARLIEST), _LATEST)
        return [self._filter("ge", since), self.up_to(window.until or _LATEST)]

    def up_to(self, time: datetime) -> Filter:
        # Less than the next moment, because a database may round 23:59:59.999999 up.
        return self._filter("lt", min(max(time, _EARLIEST), _LATEST - _MICROSECOND) + _MICROSECOND)

    def about(self, window: Window) -> Object:
        bounds = {name: time.isoformat(timespec="seconds") for name, time in window._asdict().items() if time}
        return {"time_field": self.field.name, **bounds}

    async def extreme(self, method: Literal["Min", "Max"]) -> dates.Moment:
        value = await self.client.scalar(build.extreme(self.table, self.within(Window()), self.field, method))
        try:
            return dates.parse(str(value))
        except ValueError:
            message = f"The {method} of {self.field.name} came as {clip(compact(value), 80)}, which is not a date."
            raise ToolError("unexpected_response", f"{message} Check time_field, or run `wmsdiag doctor`.") from None

    def _filter(self, op: build.Operator, time: datetime) -> Filter:
        zone = "" if self.offset is None else _zone(self.offset)
        return Filter(field=self.field.name, op=op, value=time.isoformat() + zone)


def _zone(offset: int) -> str:
    hours, minutes = divmod(abs(offset), 60)
    return f"{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}"


def _clock(moment: dates.Moment, offset: int | None) -> datetime:
    """Returns the clock time of a moment at this offset from UTC, or as it is written if there is no offset."""
    time = datetime.min + moment.ticks // 10 * _MICROSECOND
    if offset is None:
        return time
    return time + timedelta(minutes=offset - (moment.offset or 0))


def _only_date_field(table: Table) -> Field:
    candidates = [each for each in table.fields if kind_of(each.data_type) in _DATES]
    if len(candidates) != 1:
        message = f"To select rows by time, give flow.time_field. {_date_fields(table)}"
        raise ToolError("invalid_argument", message, [each.name for each in candidates])
    return candidates[0]


def _date_fields(table: Table) -> str:
    names = [each.name for each in table.fields if kind_of(each.data_type) in _DATES]
    if not names:
        return f"No field of {table.name} is known to be a date."
    return f"The dates of {table.name}: {clip(', '.join(names), 500)}."


async def _grouped(
    client: Client, flow: Flow, filters: list[Filter], *, about: Object, part: Filter | None = None
) -> tuple[Graph, Counter[tuple[Node, Node]]]:
    """Returns the graph of the rows that pass the filters, and how many rows of each edge also pass `part`."""
    # First, so that the groups add up to at least this even while rows are being added.
    total = await client.scalar(build.count(flow.table, filters))
    expression = build.pair_counts(flow.table, filters, flow.source, flow.target, part)
    groups = await client.rows(expression, take=MAX_EDGES + 1, fields=["Rows"])
    is_cut = len(groups) > MAX_EDGES
    # By the values as they came, since a pair that moves between pages comes twice.
    distinct = {
        compact([_end(each, "Source", flow.source), _end(each, "Target", flow.target)]): each
        for each in groups[:MAX_EDGES]
    }

    counts: Counter[tuple[Node, Node]] = Counter()
    parts: Counter[tuple[Node, Node]] = Counter()
    without_end = 0
    for group in distinct.values():
        source = _node(member(group, "Source"))
        target = _node(member(group, "Target"))
        rows = _count(group, "Rows", range(1, 2**63))
        if source is None or target is None:
            without_end += rows
            continue
        counts[source, target] += rows
        if part:
            parts[source, target] += _count(group, "Part", range(rows + 1))

    read = counts.total() + without_end
    gaps = []
    if is_cut:
        gaps.append(
            f"The graph is cut to the {MAX_EDGES:,} heaviest pairs, which have {read:,} of {total:,} rows. Pairs of up "
            f"to {_count(groups[-1], 'Rows', range(2**63)):,} rows are missing. Narrow since and until."
        )
    elif read < total or len(distinct) < len(groups):
        gaps.append(
            f"Edges may be missing: the pairs have {read:,} rows, and the tenant counted {total:,}. Rows changed while "
            "they were read, or it pages wrongly. Give an until in the past, or run `wmsdiag doctor`."
        )
    for text in gaps:
        # The result gives the size of the graph that was read, and `total` counts its nodes or edges.
        current_call.get().add_gap(Gap("edges_missing", text, keeps_total=True))
    edges = [Edge(source, target, count) for (source, target), count in counts.items()]
    graph = Graph("flow", edges, about={"table_name": flow.table.name, **about, "rows": counts.total()}, gaps=gaps)
    _warn(graph, flow, without_end)
    return graph, parts


def _warn(graph: Graph, flow: Flow, without_end: int) -> None:
    warn = current_call.get().warn
    if not graph.unsorted_edges:
        when = " in this period" if "time_field" in graph.about else ""
        warn(
            "empty_graph",
            f"The graph is empty: no row{when} was found with both {flow.source.name} and {flow.target.name}.",
        )
    if without_end:
        warn(
            "rows_without_end",
            f"{without_end:,} rows with an empty {flow.source.name} or {flow.target.name} are left out.",
        )
    if loops := sum(edge.count for edge in graph.unsorted_edges if edge.source == edge.target):
        warn(
            "self_loops",
            f"{loops:,} rows have the same value at both ends. They are kept, as edges from a node to itself.",
        )


def _end(group: Object, column: str, field: Field) -> Any:
    """Returns one end of a pair. It is None if the column is absent, since a serializer may leave a null out."""
    value = member(group, column)
    if isinstance(value, list | dict) or any(key.lower().startswith(f"{column.lower()}.") for key in group):
        raise ToolError("invalid_argument", f"{field.name} holds objects or lists. Give a field with a code or an id.")
    return value


def _node(value: Any) -> Node | None:
    """Returns the node for a value, or None for null, blank text and the empty GUID."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None or value == _NO_GUID:
        return None
    # SQL pads a fixed-width text with spaces, and ignores them when it compares.
    name = value.rstrip(" ") if isinstance(value, str) else compact(value)
    return Node(name) if name else None


def _count(group: Object, column: str, allowed: range) -> int:
    value = member(group, column)
    if type(value) is not int or value not in allowed:
        message = f"The tenant gave {clip(compact(value), 80)} as a count of rows. Run `wmsdiag doctor`."
        raise ToolError("unexpected_response", message)
    return value
