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
    proposal: Proposal
    answer: asyncio.Future[types.ElicitResult]


class Asker:
    """Runs tool calls, and asks the person at the client to confirm a command.

    On the stateless era a question ends the request. The call itself waits here for the client's retry, so that
    what is sent is what was shown, on the session it was shown for, and one answer is good for one command.
    """

    def __init__(self) -> None:
        self._waiting: dict[str, _Waiting] = {}
        self._running: set[asyncio.Task[Outcome]] = set()

    async def run(
        self, ctx: Context, params: types.CallToolRequestParams, start: Start
    ) -> Outcome | types.InputRequiredResult:
        if params.request_state is not None:
            return await self._resume(params.request_state, params, start)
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
        self._running.add(call)
        call.add_done_callback(self._running.discard)
        try:
            await asyncio.wait([call, asked], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            call.cancel()
            raise
        if not asked.done():
            return call.result()
        state = secrets.token_urlsafe()
        self._waiting[state] = _Waiting(call, asked.result(), answer)
        call.add_done_callback(lambda _: self._waiting.pop(state, None))
        return _question(asked.result(), state)

    async def aclose(self) -> None:
        """Cancels the calls that are still running, so that an open question or a command in flight is audited."""
        for call in self._running:
            call.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    async def _resume(
        self, state: str, params: types.CallToolRequestParams, start: Start
    ) -> Outcome | types.InputRequiredResult:
        async def too_late(proposal: Proposal) -> None:
            raise refusal("that confirmation has expired or was already used. Call again to ask anew.")

        waiting = self._waiting.get(state)
        if waiting is None or waiting.answer.done():
            return await start(too_late)
        answer = (params.input_responses or {}).get(_QUESTION)
        if not isinstance(answer, types.ElicitResult):
            return _question(waiting.proposal, state)
        waiting.answer.set_result(answer)
        return await waiting.call


def _question(proposal: Proposal, state: str) -> types.InputRequiredResult:
    form = types.ElicitRequestFormParams(message=str(proposal), requested_schema=_form())
    return types.InputRequiredResult(input_requests={_QUESTION: types.ElicitRequest(params=form)}, request_state=state)


def _form() -> dict[str, Any]:
    # Some clients accept a form without fields on their own, so there is a box that a person must tick.
    box = {"type": "boolean", "title": "Send this command"}
    return {"type": "object", "properties": {_QUESTION: box}, "required": [_QUESTION]}


def _require_elicitation(ctx: Context) -> None:
    capabilities = ctx.session.client_capabilities
    elicitation = capabilities.elicitation if capabilities else None
    if elicitation is None or (elicitation.form is None and elicitation.url is not None):
        raise refusal("this client cannot ask a person. The user can run it at a terminal with `wmsdiag call`.")


def _require_yes(answer: types.ElicitResult) -> None:
    if answer.action == "cancel":
        raise refusal("the person cancelled. Do not try again unasked.")
    if answer.action != "accept" or (answer.content or {}).get(_QUESTION) is not True:
        raise refusal("the person declined, or did not tick the box. Do not try again unasked.")
