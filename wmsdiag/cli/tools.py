"""`wmsdiag tools`."""

from typing import Annotated

import typer

from wmsdiag.base.errors import InputError
from wmsdiag.base.suggest import unknown_name
from wmsdiag.cli.options import HERE, WorkspaceOption, tell
from wmsdiag.tools import reference
from wmsdiag.tools.registry import ToolTable, queries_of


def tools(
    name: Annotated[str | None, typer.Argument(help="One tool to describe in full.")] = None,
    workspace: WorkspaceOption = HERE,
) -> None:
    """List the tools and the workspace's saved queries, or describe one."""
    queries = queries_of(workspace)
    table = ToolTable(queries).current()
    if name is None:
        for tool in table.values():
            print(f"{tool.name:25} {reference.summary(tool)}")
        for bad_file in queries.bad_files():
            tell(bad_file.problem)
    elif name in table:
        print(reference.page(table[name]))
    else:
        raise InputError(queries.problem_with(name) or unknown_name("tool", name, table)[0])
