"""Graphs of dependencies and of material flow."""

from datetime import datetime
from typing import Any, Self

from pydantic import Field, model_validator

from wmsdiag.analysis import flows
from wmsdiag.analysis.graph import Graph
from wmsdiag.base.errors import ToolError
from wmsdiag.base.validation import Model
from wmsdiag.logs import window
from wmsdiag.logs.questions import Summary
from wmsdiag.tools.arguments import OptionalName
from wmsdiag.tools.logs import WindowArguments
from wmsdiag.tools.session import Session


class FlowArgument(Model):
    """Which rows are the edges of a flow."""

    entity_type: str
    from_field: str
    to_field: str
    time_field: OptionalName[str] = None


class GraphArguments(WindowArguments):
    """Which graph a tool works on."""

    flow: FlowArgument | None = Field(None, description="An entity's rows as edges. Default: the dependencies.")
    since: OptionalName[str] = Field(None, description="Of a flow: 2026-08-24T09:15, 2h (ago), yesterday.")
    until: OptionalName[str] = Field(None, description="Inclusive.")

    @model_validator(mode="after")
    def _times_need_a_flow(self) -> Self:
        if self.flow is None and (self.since or self.until):
            raise ValueError(
                "since and until filter a flow, and dependencies have no time. Give flow, or leave them out"
            )
        return self


async def graph_of(session: Session, args: GraphArguments) -> Graph:
    """Reads the graph that the arguments name, and warns of whatever it lacks."""
    if args.flow is None:
        raise ToolError("invalid_argument", "Give flow.")
    since, _, until = _times(session, args)
    return await flows.read_flow(session.client, await _flow(session, args.flow), flows.Window(since, until))


async def _flow(session: Session, flow: FlowArgument) -> flows.Flow:
    table = await session.catalog.table(await session.catalog.resolve(flow.entity_type))
    return flows.flow_of(table, flow.from_field, flow.to_field, flow.time_field)


def _times(session: Session, args: GraphArguments) -> list[datetime | None]:
    """since, baseline_until and until, read as the log tools read them."""
    now = session.backend.local_time() if window.depends_on_now(args) else datetime.min
    given: dict[str, Any] = {name: getattr(args, name, None) for name in window.BOUNDS}
    bounds = window.resolved(Summary(offset=0, limit=0, **given), now)
    return [datetime.fromisoformat(time) if (time := getattr(bounds, name)) else None for name in window.BOUNDS]
