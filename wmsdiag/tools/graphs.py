"""Graphs of dependencies and of material flow."""

import asyncio
from types import MappingProxyType
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from wmsdiag.analysis.graphs import centrality, flows, paths, periods
from wmsdiag.analysis.graphs.communities import communities
from wmsdiag.analysis.graphs.graph import Graph, Node
from wmsdiag.base.calls import Remark, current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.base.validation import Model
from wmsdiag.privacy.declarations import Holds
from wmsdiag.tools.arguments import PageArguments
from wmsdiag.tools.budget import Page
from wmsdiag.tools.declaration import returns_rows, tool
from wmsdiag.tools.logs import WindowArguments
from wmsdiag.tools.queries import Filters
from wmsdiag.tools.reading import entity_reader
from wmsdiag.tools.session import Session

Analysis = Literal["pagerank", "eigenvector", "communities", "path", "compare_periods"]

# The arguments that only one analysis uses, and those that it cannot do without.
_USED_BY = MappingProxyType(
    {"source": "path", "target": "path", "cost": "path", "max_hops": "path", "baseline_until": "compare_periods"}
)
_NEEDS = MappingProxyType({"path": ("source", "target"), "compare_periods": ("flow", "baseline_until")})
_LEADING_MEMBERS = 10
_COMPUTED = "These communities are computed from the edges. They are not categories or zones that the WMS defines."
# Below this, a random graph does as well.
_MIN_MODULARITY = 0.3


class FlowArgument(Model):
    """Which rows are the edges of a flow."""

    entity_type: str = Field(description="Such as Movement.")
    from_field: str = Field(description="An edge's start.")
    to_field: str = Field(description="Its end.")
    time_field: str | None = Field(None, description="Default: the only event date.")
    filters: Filters = Field([])


class GraphArguments(WindowArguments):
    """Which graph a tool works on."""

    flow: Annotated[FlowArgument | None, Holds.FILTERS] = Field(
        None, description="Rows as edges. Default: the dependencies."
    )
    since: str | None = Field(None, description="Of a flow: 2026-08-24T09:15, 2h (ago), yesterday.")
    until: str | None = Field(None, description="Inclusive.")

    @model_validator(mode="after")
    def _times_need_a_flow(self) -> Self:
        if self.flow is None and (self.since or self.until):
            raise ValueError(
                "since and until filter a flow, and dependencies have no time. Give flow, or leave them out"
            )
        return self


class AnalysisArguments(PageArguments, GraphArguments):
    """The arguments of analyze_graph."""

    analysis: Analysis = Field(description="The first two rank nodes.")
    source: Annotated[str | None, Holds.TEXT] = Field(None, description="For path: its first node.")
    target: Annotated[str | None, Holds.TEXT] = Field(None, description="Its last.")
    cost: paths.Cost = Field(
        "strongest", description="Product of confidences or shares; fewest hops; confidence times count."
    )
    max_hops: int = Field(10, ge=1, le=30, description="For path.")
    baseline_until: str | None = Field(None, description="For compare_periods: the first period's end.")

    @model_validator(mode="after")
    def _suit_the_analysis(self) -> Self:
        given = self.model_fields_set
        for name, analysis in _USED_BY.items():
            if name in given and analysis != self.analysis:
                raise ValueError(f"{name} is only for the analysis {analysis}. Leave it out of {self.analysis}")
        if self.analysis == "path" and given & {"limit", "offset"}:
            raise ValueError("a path has no pages. Leave limit and offset out, and bound it with max_hops")
        if missing := [name for name in _NEEDS.get(self.analysis, ()) if name not in given]:
            raise ValueError(f"the analysis {self.analysis} needs {' and '.join(missing)}")
        return self


@returns_rows("items")
@tool
async def analyze_graph(session: Session, args: AnalysisArguments) -> Page | Object:
    """Find hubs, communities, a path or changed routes in the dependencies (user to used), or in a flow.

    Not for one element: use find_usages. Example: {"analysis": "pagerank"}
    """
    if args.analysis == "compare_periods":
        return await _compare_periods(session, args)
    graph = await graph_of(session, args)
    if args.analysis == "path":
        return await asyncio.to_thread(_path, graph, args)
    if not graph.unsorted_edges:
        return _page(graph, [], args)
    if args.analysis == "communities":
        return await asyncio.to_thread(_communities, graph, args)
    return await asyncio.to_thread(_ranks, graph, args)


async def graph_of(session: Session, args: GraphArguments) -> Graph:
    """Reads the graph that the arguments name, and warns of whatever it lacks."""
    if args.flow is None:
        dependencies = await session.scanner.with_relations(await session.scanner.references())
        if dependencies.not_scanned:
            current_call.get().warn("not_scanned", "Edges may be missing, because not everything was scanned.")
        return await asyncio.to_thread(dependencies.as_graph)
    window = session.window(args)
    return await flows.read_flow(
        entity_reader(session, window), await _flow(session, args.flow), window, session.backend.local_time
    )


async def _flow(session: Session, flow: FlowArgument) -> flows.Flow:
    entity = await session.catalog.resolve(flow.entity_type)
    table = await session.catalog.table(entity)
    return flows.flow_of(entity, table, flow.from_field, flow.to_field, flow.time_field, flow.filters)


def _about(graph: Graph) -> Object:
    return {"graph": graph.kind, "nodes": len(graph.nodes), "edges": len(graph.unsorted_edges), **graph.about}


def _page(graph: Graph, items: list[Object], args: AnalysisArguments, hint: str | None = None, **about: Any) -> Page:
    return Page.of(items, args.offset, args.limit, about=about | _about(graph), hint=hint)


def _named(node: Node, name_key: str = "name", type_key: str = "element_type") -> Object:
    if node.type:
        return {name_key: node.name, type_key: node.type}
    return {name_key: node.name}


def _ranks(graph: Graph, args: AnalysisArguments) -> Page:
    hint = None
    if args.analysis == "pagerank":
        ranks = centrality.pagerank(graph)
    else:
        ranks = centrality.eigenvector(graph)
        hint = "Direction is ignored, so a node scores for edges out as for edges in. pagerank follows direction."
    if unranked := len(graph.nodes) - len(ranks):
        current_call.get().warn(
            "not_connected",
            f"The graph is not connected. Only its largest part is ranked, and {unranked:,} of {len(graph.nodes):,} "
            "nodes are not. pagerank ranks all.",
        )
    return _page(graph, [_named(node) | {"score": score} for node, score in ranks.items()], args, hint)


def _communities(graph: Graph, args: AnalysisArguments) -> Page:
    found = communities(graph)
    if found.modularity < _MIN_MODULARITY:
        current_call.get().warn(
            "weak_communities", f"With a modularity below {_MIN_MODULARITY}, these communities mean little."
        )
    items = [
        {"community": number, "size": len(members), "members": [each.label for each in members[:_LEADING_MEMBERS]]}
        for number, members in enumerate(found.communities, 1)
    ]
    hint = f"{_COMPUTED} `members` has up to {_LEADING_MEMBERS}, the most connected first."
    return _page(graph, items, args, hint, modularity=found.modularity)


def _path(graph: Graph, args: AnalysisArguments) -> Object:
    source = graph.find(args.source or "")
    target = graph.find(args.target or "")
    if source == target:
        raise ToolError("invalid_argument", f"source and target are both {source.label}. Give two nodes.")
    path = paths.best_path(graph, source, target, args.cost, args.max_hops)
    result = {"found": path is not None, "cost": args.cost, **_about(graph), "truncated": False}
    if path is None:
        # First, as a small budget drops the last warnings.
        current_call.get().warnings.insert(0, Remark("no_path", _why_no_path(graph, source, target, args.max_hops)))
        return result | {"path": [], "items": [], "hops": None, "strength": None}
    items = [
        _named(edge.source, "source", "source_type")
        | _named(edge.target, "target", "target_type")
        | {"count": edge.count, "share" if graph.kind == "flow" else "confidence": _rounded(strength)}
        for edge, strength in path.hops
    ]
    names = [source.name, *(hop.edge.target.name for hop in path.hops)]
    return result | {"path": names, "items": items, "hops": len(items), "strength": _rounded(path.strength)}


def _why_no_path(graph: Graph, source: Node, target: Node, max_hops: int) -> str:
    if hops := paths.fewest_hops(graph, source, target):
        return f"No path is within max_hops ({max_hops}). The shortest has {hops} hops."
    reason = f"No path leads from {source.label} to {target.label} in the edges that were read."
    if current_call.get().gaps:
        reason += " One may still exist, since the graph is not whole."
    elif graph.kind == "dependencies":
        reason += " Every element was scanned, but a name that is put together at run time cannot be seen."
    if paths.fewest_hops(graph, target, source):
        reason += " There is one the other way: swap source and target."
    return reason


def _rounded(strength: float) -> float:
    """Rounds to significant digits, so that a weak path is not shown as 0."""
    return float(f"{strength:.6g}")


async def _compare_periods(session: Session, args: AnalysisArguments) -> Page:
    window = session.window(args)
    assert args.flow
    flow = await _flow(session, args.flow)
    split = await flows.read_split(entity_reader(session, window), flow, window, session.backend.local_time)
    changes, about = await asyncio.to_thread(periods.compare, split)
    return _page(split.graph, changes, args, **about)
