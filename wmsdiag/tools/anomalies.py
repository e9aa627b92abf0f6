"""Turning a wrong answer into a regression test."""

from typing import Any

from pydantic import Field

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.tools.arguments import Arguments
from wmsdiag.tools.declaration import changes, tool
from wmsdiag.tools.session import SessionPool


class AnomalyArguments(Arguments):
    """The arguments of report_anomaly."""

    call_id: str = Field(description="From the wrong result or error. Recent calls only.")
    summary: str = Field(min_length=1, max_length=2000, pattern=r"\S", description="What is wrong, briefly.")
    expect: dict[str, Any] | None = Field(
        None,
        description="The RIGHT behaviour. Keys: result (a subset; {gt: 0} compares), error (a code), contains, "
        "not_contains, max_chars, items ({every, none, first: a subset; sorted_by, unique: fields}), sent, requests.",
    )


@changes("this server")
@tool
async def report_anomaly(pool: SessionPool, args: AnomalyArguments) -> Object:
    """Save an earlier call that one of these tools answered wrongly as a scenario, a cassette of its traffic and a
    report, to reproduce it offline. Writes local files only. Show the user its dump_command, to run now.

    Not for a problem in the warehouse: use summarize_logs.
    Example: {"call_id": "3fa9-12", "summary": "It counts 0", "expect": {"result": {"total": 3}}}
    """
    if pool.reporter is None:
        raise ToolError("unknown_call", "Only a server remembers calls. In a shell, repeat the call with --report.")
    return await pool.reporter(args.call_id, args.summary, args.expect)
