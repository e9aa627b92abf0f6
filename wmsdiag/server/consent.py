"""Asks the person at an MCP client, on either protocol era."""

import asyncio
import secrets
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from wmsdiag.base.calls import Consent, Proposal, refusal
from wmsdiag.tools.registry import Outcome

ANSWER_SECONDS = 600
_QUESTION = "confirm"

Context = ServerRequestContext[Any, Any]
Start = Callable[[Consent], Coroutine[Any, Any, Outcome]]


@dataclass(frozen=True)
class _Waiting:
    """A tool call that is paused until the person's answer comes."""

    call: asyncio.Task[Outcome]
    answer: asyncio.Future[object]


class Asker:
    """Runs tool calls, and asks the person at the client to confirm a command.

    On the stateless era a question ends the request. The call itself waits here for the client's retry, so that
    what is sent is what was shown, on the session it was shown for, and one answer is good for one command.
    """

    def __init__(self) -> None:
        self._waiting: dict[str, _Waiting] = {}

    async def run(
        self, ctx: Context, params: types.CallToolRequestParams, start: Start
    ) -> Outcome | types.InputRequiredResult:
        if params.request_state is not None:
            return await self._resume(params, start)
        asked = asyncio.get_running_loop().create_future()
        answer = asyncio.get_running_loop().create_future()

        async def consent(proposal: Proposal) -> None:
            _require_elicitation(ctx)
            try:
                async with asyncio.timeout(ANSWER_SECONDS):
                    if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS:
                        asked.set_result(proposal)
                        _require_yes(await answer)
                    else:
                        _require_yes(await ctx.session.elicit_form(str(proposal), _form(), ctx.request_id))
            except TimeoutError:
                raise refusal("nobody answered in time.") from None
            except (MCPError, ValueError) as error:
                raise refusal(f"the client could not ask ({error}).") from None

        call = asyncio.create_task(start(consent))
        try:
            await asyncio.wait([call, asked], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            call.cancel()
            raise
        if not asked.done():
            return call.result()
        state = secrets.token_urlsafe()
        self._waiting[state] = _Waiting(call, answer)
        call.add_done_callback(lambda _: self._waiting.pop(state, None))
        question = types.ElicitRequestFormParams(message=str(asked.result()), requested_schema=_form())
        return types.InputRequiredResult(
            input_requests={_QUESTION: types.ElicitRequest(params=question)}, request_state=state
        )

    async def _resume(self, params: types.CallToolRequestParams, start: Start) -> Outcome:
        async def too_late(proposal: Proposal) -> None:
            raise refusal("that confirmation has expired or was already used. Call again to ask anew.")

        waiting = self._waiting.pop(str(params.request_state), None)
        if waiting is None or waiting.answer.done():
            return await start(too_late)
        waiting.answer.set_result((params.input_responses or {}).get(_QUESTION))
        return await waiting.call


def _form() -> dict[str, Any]:
    # Some clients accept a form without fields on their own, so there is a box that a person must tick.
    box = {"type": "boolean", "title": "Send this command"}
    return {"type": "object", "properties": {_QUESTION: box}, "required": [_QUESTION]}


def _require_elicitation(ctx: Context) -> None:
    capabilities = ctx.session.client_capabilities
    elicitation = capabilities.elicitation if capabilities else None
    if elicitation is None or (elicitation.form is None and elicitation.url is not None):
        raise refusal("this client cannot ask a person. The user can run it at a terminal with `wmsdiag call`.")


def _require_yes(answer: object) -> None:
    if not isinstance(answer, types.ElicitResult) or answer.action == "cancel":
        raise refusal("the person cancelled. Do not try again unasked.")
    if answer.action != "accept" or (answer.content or {}).get(_QUESTION) is not True:
        raise refusal("the person declined, or did not tick the box. Do not try again unasked.")
