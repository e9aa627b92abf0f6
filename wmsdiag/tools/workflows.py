"""Workflows: the AD elements that hold the application's logic."""

from collections import Counter

from pydantic import Field

from wmsdiag.base.jsontext import Object
from wmsdiag.tools import dictionary
from wmsdiag.tools.arguments import ListArguments
from wmsdiag.tools.budget import Page
from wmsdiag.tools.declaration import tool
from wmsdiag.tools.dictionary import PartArguments
from wmsdiag.tools.session import Session


class WorkflowSearchArguments(ListArguments):
    """The arguments of search_workflows."""

    query: str | None = Field(None, max_length=500, description="Words in names. Default: all.")


@tool
async def search_workflows(session: Session, args: WorkflowSearchArguments) -> Page:
    """Find workflows by name, closest first: id, name, version and applicationName.

    Not for what one did: use search_logs. Example: {"query": "picking"}
    """
    workflows = await session.dictionary.elements("Workflow")
    found = dictionary.named_like(workflows, args.query or "")
    hint = None
    if not workflows:
        hint = "The tenant lists no workflow. Check the profile's application with `wmsdiag doctor`."
    elif not found:
        hint = f"No workflow's name holds every word of {args.query!r}. Leave query out to list all."
    return Page.of([workflow.summary for workflow in found], args.offset, args.limit, hint=hint)


@tool
async def get_workflow_details(session: Session, args: PartArguments) -> Page | Object:
    """Get a workflow's definition. A large one comes as an outline: fetch its parts with `path`.

    Not for finding one: use search_workflows. Example: {"name": "Outbound_AssignStock"}
    """
    return await dictionary.details(session, "Workflow", args)


@tool
async def list_workflow_categories(session: Session, args: ListArguments) -> Page:
    """Count workflows by applicationName. The AD gives them no other category.

    Not for finding one: use search_workflows. Example: {}
    """
    workflows = await session.dictionary.elements("Workflow")
    counts = Counter(workflow.summary["applicationName"] for workflow in workflows)
    items = [{"applicationName": name, "workflows": count} for name, count in counts.most_common()]
    hint = "Workflows have no categories in the AD, so these are counts by applicationName. Use search_workflows."
    return Page.of(items, args.offset, args.limit, about={"workflows": len(workflows)}, hint=hint)
