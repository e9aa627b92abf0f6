"""The one tool that changes a warehouse."""

from typing import Annotated, Any

import httpx
from pydantic import Field

from wmsdiag.base.calls import Proposal, current_call, refusal
from wmsdiag.base.errors import InputError, RequestError, ToolError
from wmsdiag.base.jsontext import Object, clip, compact
from wmsdiag.config.audit import Event
from wmsdiag.privacy.declarations import Holds
from wmsdiag.tools.arguments import TenantArguments
from wmsdiag.tools.declaration import changes, returns_rows, tool
from wmsdiag.tools.session import Session
from wmsdiag.wms.verdicts import Verdict, verdict_of

_QUOTED_CHARACTERS = 1_000


class CommandArguments(TenantArguments):
    """The arguments of execute_command."""

    command_name: str = Field(
        pattern=r"^[^\x00-\x1f]{1,500}$", description="Assembly-qualified: `Namespace.XCommand, Assembly`."
    )
    properties: Annotated[dict[str, Any], Holds.ROW] = Field(description="With flat dotted keys. Sent as is.")


@changes("the warehouse")
@returns_rows("reply")
@tool
async def execute_command(session: Session, args: CommandArguments) -> Object:
    """CHANGE DATA in the customer's warehouse by running one WMS command. A person is asked to confirm it. Call it
    only when the user has asked for this very change, and never repeat it after a timeout.

    Not for questions or checks: use query_wms_entities.
    Example: {"command_name": "Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo",
    "properties": {"LocationCode": "A-03-02"}}
    """
    url = session.client.contract["command"].url or session.profile.url
    proposal = Proposal(session.name, url, session.profile.tenant, args.command_name, args.properties)
    await _confirm(session, proposal)
    reply = await _send(session, proposal)
    _judge(session, proposal, reply)
    return {"command_name": proposal.command, "reply": reply}


async def _confirm(session: Session, proposal: Proposal) -> None:
    """Returns only if a person has agreed and the audit log has taken that down."""
    try:
        if not session.backend.takes_commands:
            raise refusal("a dump is a read-only copy. Commands need the tenant's own profile.")
        if session.profile.writes != "confirm":
            raise refusal('this profile does not allow writes. Its owner can set writes = "confirm" in the config.')
        await session.backend.consent(proposal)
    except ToolError as error:
        session.backend.audit(proposal, f"{Event.REFUSED}: {error.message}")
        raise
    except BaseException:
        _audit_afterwards(session, proposal, f"{Event.REFUSED}: Nothing was sent: the confirmation was cancelled.")
        raise
    session.backend.audit(proposal, Event.CONFIRMED)


async def _send(session: Session, proposal: Proposal) -> Any:
    """Sends the command once and returns the reply. Any other end is audited."""
    try:
        return await session.client.command(session.backend.new_id(), proposal.command, proposal.properties)
    except ToolError as error:
        if not isinstance(error, RequestError) or not _may_have_run(error):
            _audit_afterwards(session, proposal, f"{Event.FAILED}: {error.code}: {error.message}")
            raise
        message = (
            "The command was sent once and its outcome is unknown: it may have run. Check the data before sending "
            f"it again. {error.message.partition('. ')[0]}."
        )
        _audit_afterwards(session, proposal, f"{Event.UNKNOWN}: {error.code}: {message}")
        raise RequestError(error.code, message, endpoint=error.endpoint, http=error.http) from None
    except BaseException:
        _audit_afterwards(session, proposal, f"{Event.UNKNOWN}: The call was cancelled, so the outcome is unknown.")
        raise


def _may_have_run(error: RequestError) -> bool:
    if error.endpoint != "command" or isinstance(error.__cause__, httpx.ConnectError):
        return False
    status = error.http["status"] or 0
    if status == httpx.codes.INTERNAL_SERVER_ERROR:
        # An exception in JSON is the WMS's own verdict, which a web server's page is not.
        return not (error.http["body"] or "").lstrip().startswith("{")
    return not httpx.codes.is_client_error(status)


def _judge(session: Session, proposal: Proposal, reply: Any) -> None:
    """Audits what a reply with a status of success says of the command, and raises if it reports a failure."""
    verdict = verdict_of(reply)
    if verdict is Verdict.FAILED:
        # Redacted before it is cut, which could leave half a secret.
        quoted = clip(session.backend.secrets.redact_error(compact(reply)), _QUOTED_CHARACTERS)
        message = f"The tenant took the command, and its reply reports a failure. Check the data. The reply: {quoted}"
        _audit_afterwards(session, proposal, f"{Event.FAILED}: {message}")
        raise ToolError("command_failed", message)
    if verdict is Verdict.WORKED:
        _audit_afterwards(session, proposal, Event.DONE)
    elif isinstance(reply, str) and reply.lstrip().startswith(("{", "[")):
        _audit_afterwards(session, proposal, f"{Event.UNKNOWN}: The reply is cut short, so the outcome is unknown.")
    else:
        doubt = "The tenant took the command, but its reply does not say whether it worked."
        current_call.get().warn("outcome_unstated", f"{doubt} Check the data.")
        _audit_afterwards(session, proposal, f"{Event.ANSWERED}: {doubt}")


def _audit_afterwards(session: Session, proposal: Proposal, event: str) -> None:
    """Writes to the audit log, and only warns if that fails: an error would hide what became of the command."""
    try:
        session.backend.audit(proposal, event)
    except InputError as error:
        current_call.get().warn("audit_failed", error.message)
