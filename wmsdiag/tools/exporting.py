"""Writing a graph as files."""

import asyncio
import json
from dataclasses import asdict, replace
from typing import Annotated, Literal

from pydantic import Field

from wmsdiag.analysis.graphs.graph import Graph
from wmsdiag.base.calls import current_call
from wmsdiag.base.jsontext import Object
from wmsdiag.privacy.declarations import Holds
from wmsdiag.privacy.policy import Policy
from wmsdiag.tools.declaration import changes, tool
from wmsdiag.tools.graphs import GraphArguments, graph_of
from wmsdiag.tools.session import Session
from wmsdiag.wms import coverage


class ExportArguments(GraphArguments):
    """The arguments of export_graph."""

    format: Literal["html", "mermaid", "json", "csv", "d3", "graphml", "parquet"] = Field(
        description="html and mermaid draw up to 60 nodes."
    )
    around: Annotated[str | None, Holds.TEXT] = Field(None, description="Only 2 steps around this node.")


@changes("this server", idempotent=True)
@tool
async def export_graph(session: Session, args: ExportArguments) -> Object:
    """Save the dependencies or a flow in reports/graphs/, as a picture or data.

    Not for answers: use analyze_graph. Example: {"format": "html", "around": "Container"}
    """
    graph = await graph_of(session, args)
    # In a thread, because a large graph would hold up other calls.
    return await asyncio.to_thread(_export, session, args, graph)


def _export(session: Session, args: ExportArguments, graph: Graph) -> Object:
    # Imported here to keep the writers out of the server's start-up.
    from wmsdiag.analysis.graphs.exports import building, folder, formats

    call = current_call.get()
    centre = graph.find(args.around) if args.around else None
    fields = [args.flow.from_field, args.flow.to_field, *graph.about.get("told_apart_by", [])] if args.flow else []
    session.backend.secrets.load()
    policy = Policy([session.profile], session.backend.secrets)
    select, write = formats.FORMATS[args.format]
    part = select(building.document_of(graph, centre, policy, fields, _title(session, args, graph)))

    # For a dump's warnings, which the registry adds only when the files are written.
    coverage.summarize(call)
    gaps = [f"Not scanned: {'; '.join(graph.gaps)}."] if graph.about.get("not_scanned") else []
    notes = [*map(policy.error, [*(each.text for each in call.warnings), *gaps]), *part.notes]
    for note in part.notes:
        call.warn("export_note", note)
    about = {"nodes": len(part.nodes), "edges": len(part.edges), **graph.about}
    if session.pool.workspace is None:
        call.warn("no_file_kept", "No file was kept: a scenario writes none.")
        # Without the notes, whose origin and wording differ between a recording, its replay and later releases.
        part = replace(part, notes=[])
        contents = write(part)
        if args.format in formats.VARYING:
            contents = {".json": json.dumps(asdict(part), sort_keys=True).encode()}
        return {"paths": [], "digest": folder.digest_of(contents), **about}
    contents = write(replace(part, notes=[*_origin(session), *notes]))
    paths = folder.save(session.pool.workspace, f"{session.name} {part.title}", contents)
    return {"paths": list(map(str, paths)), **about}


def _title(session: Session, args: ExportArguments, graph: Graph) -> str:
    if args.flow is None:
        return f"Dependencies in {session.profile.application}"
    title = f"{graph.about['table_name']} from {args.flow.from_field} to {args.flow.to_field}"
    if filtered := graph.about.get("filtered_by"):
        title += f", filtered by {', '.join(filtered)}"
    for bound in ("since", "until"):
        if time := graph.about.get(bound):
            title += f", {graph.about['time_field']} {bound} {time[:19]}"
    return title


def _origin(session: Session) -> list[str]:
    """A file is passed on without the result that came with it, so it must say itself where its data is from."""
    notice = session.pool.notices.get(session.name) or f"Read from the live tenant of the profile {session.name}."
    return [notice, *sorted(each.text for each in current_call.get().notices)]
