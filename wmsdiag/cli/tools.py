"""`wmsdiag tools`."""

from typing import Annotated

import typer

from wmsdiag.base.errors import InputError
from wmsdiag.base.suggest import unknown_name
from wmsdiag.tools import reference
from wmsdiag.tools.registry import TOOLS


def tools(name: Annotated[str | None, typer.Argument(help="One tool to describe in full.")] = None) -> None:
    """List the tools, or describe one."""
    if name is None:
        for tool in TOOLS.values():
            print(f"{tool.name:26}{reference.summary(tool)}")
    elif name in TOOLS:
        print(reference.page(TOOLS[name]))
    else:
        raise InputError(unknown_name("tool", name, TOOLS)[0])
