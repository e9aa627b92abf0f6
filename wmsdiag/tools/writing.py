"""The one tool that changes a warehouse."""

import asyncio
from typing import Annotated, Any

import httpx
from pydantic import Field

from wmsdiag.base.calls import Proposal, current_call, refusal
from wmsdiag.base.errors import InputError, RequestError, ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.privacy.declarations import Holds
from wmsdiag.tools.arguments import TenantArguments
from wmsdiag.tools.declaration import changes, returns_rows, tool
from wmsdiag.tools.session import Session


class CommandArguments(TenantArguments):
    """The arguments of execute_command."""

    command_name: str = Field(
        pattern=r"^[^\x00-\x1f]{1,500}$", description="Assembly-qualified: `Namespace.XCommand, Assembly`."
    )
    # Not an OptionalName: for a write, "null" does not mean the active profile.
    profile: str | None = Field(None, description="Default: active.")
    properties: Annotated[dict[str, Any], Holds.ROW] = Field(
        description="The command's properties, with flat dotted keys. Sent as is."
    )


@changes("the warehouse")
@returns_rows("reply")
@tool
async def execute_command(session: Session, args: CommandArguments) -> Object:
    """CHANGE DATA in the customer's warehouse by running one WMS command. A person is asked to confirm it. Call it
    only when the user has asked for this very change, and never repeat it after a timeout.

    Not for answering a question or checking anything: use query_wms_entities.
    Example: {"command_name": "Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo",
    "properties": {"LocationCode": "A-03-02"}}
    """
    profile, audit = session.profile, session.backend.audit
    proposal = Proposal(session.name, profile.url, profile.tenant, args.command_name, args.properties)
    try:
        if profile.kind == "dump":
            raise refusal("a dump is a read-only copy. Commands need the tenant's own profile.")
        if profile.writes != "confirm":
            raise refusal('this profile does not allow writes. Its owner can set writes = "confirm" in the config.')
        await session.backend.consent(proposal)
    except ToolError as error:
        audit(proposal, f"refused: {error.message}")
        raise
    # First, so that no command goes out that the audit log could not take.
    audit(proposal, "confirmed")
    try:
        reply = await _send(session, proposal)
    except ToolError as error:
        _audit_afterwards(session, proposal, f"{error.code}: {error.message}")
        raise
    except asyncio.CancelledError:
        _audit_afterwards(session, proposal, "cancelled: the outcome is unknown")
        raise
    _audit_afterwards(session, proposal, "done")
    return {"command_name": proposal.command, "reply": reply}


async def _send(session: Session, proposal: Proposal) -> Any:
    try:
        return await session.client.command(session.backend.new_id(), proposal.command, proposal.properties)
    except RequestError as error:
        # A gateway's status or a web server's page is no verdict of the WMS on the command.
        status, body = error.http["status"] or 0, error.http["body"] or ""
        is_exception = status == httpx.codes.INTERNAL_SERVER_ERROR and body.lstrip().startswith("{")
        answered = is_exception or httpx.codes.is_client_error(status)
        if error.endpoint != "command" or answered or isinstance(error.__cause__, httpx.ConnectError):
            raise
        message = (
            "The command was sent once and its outcome is unknown: it may have run. Check the data before sending "
            f"it again. {error.message.partition('. ')[0]}."
        )
        raise RequestError(error.code, message, endpoint=error.endpoint, http=error.http) from None


def _audit_afterwards(session: Session, proposal: Proposal, event: str) -> None:
    """Writes to the audit log, and only warns if that fails: an error would hide what became of the command."""
    try:
        session.backend.audit(proposal, event)
    except InputError as error:
        current_call.get().warn("audit_failed", error.message)
