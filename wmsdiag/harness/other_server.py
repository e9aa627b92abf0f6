"""Plays scenarios against another stdio MCP server, which reaches the tenant or the cassette through the proxy."""

import os
import re
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

import mcp
import mcp_types as types
from mcp.client.stdio import stdio_client
from mcp.shared.exceptions import MCPError

from wmsdiag.base.calls import Call, Remark, current_call, refusal
from wmsdiag.base.errors import InputError, ToolError, WmsdiagError
from wmsdiag.base.jsontext import Object, clip, compact, loads_or_text, member, strings
from wmsdiag.base.listening import serving
from wmsdiag.harness import checks
from wmsdiag.harness.results import StepResult
from wmsdiag.harness.runner import CallFor, ForAnotherServer
from wmsdiag.harness.scenario import Scenario, Step
from wmsdiag.recording.interactions import Request
from wmsdiag.recording.proxy import Proxy
from wmsdiag.tools.registry import Outcome
from wmsdiag.tools.session import Session, SessionPool

_ANSWER_SECONDS = 90
_NO_SUCH_TOOL = re.compile(r"unknown (\w+ )?tool|tool\b.{0,60}\bnot (found|implemented)|no (such tool|handler)", re.I)


@dataclass
class _Stage:
    """The step being played. A server's traffic while it starts goes to the first."""

    call: Call
    errors: list[WmsdiagError] = field(default_factory=list)

    def current(self) -> Call:
        self.call.started = time.monotonic()
        return self.call

    async def done(self, request: Request, error: WmsdiagError | None) -> None:
        if error:
            self.errors.append(error)


@dataclass(frozen=True)
class OtherServer:
    """A server to start for each scenario, and to play its steps against."""

    command: Sequence[str]
    # `{url}` in a value is the proxy's address.
    env: Mapping[str, str]

    async def __call__(self, scenario: Scenario, pool: SessionPool, call_for: CallFor) -> list[StepResult]:
        session = pool.session(None)
        stage = _Stage(call_for(scenario.steps[0]))
        current_call.set(stage.call)
        proxy = Proxy(
            session.backend.transport, session.profile.url, session.client.contract, stage.current, _block, stage.done
        )
        async with serving(proxy, lifespan="off") as url:
            env = await self._environment(session, url)
            launch = mcp.StdioServerParameters(command=self.command[0], args=list(self.command[1:]), env=env)
            with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
                client = mcp.Client(
                    stdio_client(launch, log), read_timeout_seconds=_ANSWER_SECONDS, validate_tool_results=False
                )
                failure = None
                try:
                    async with client:
                        name = client.server_info.name if client.server_info else ""
                        if not scenario.server or scenario.server.casefold() == name.casefold():
                            return await _play_all(client, scenario, stage, session, call_for)
                except* (OSError, MCPError, ValueError) as errors:
                    failure = _first(errors)
                if failure:
                    raise InputError(f"The server `{' '.join(self.command)}` failed: {failure}.{_last_words(log)}")
        raise ForAnotherServer(f"it is for the server {scenario.server}, and this one calls itself {clip(name, 80)!r}.")

    async def _environment(self, session: Session, url: str) -> dict[str, str]:
        profile = session.profile
        secrets = await session.backend.credentials()
        ours = {
            "url": url,
            "tenant": profile.tenant,
            "username": profile.username,
            "client_id": profile.client_id or "",
        }
        ours |= {"password": secrets.password, "client_secret": secrets.client_secret}
        # If the server is wmsdiag, it must know no tenant but the proxy.
        ours["config"] = os.devnull
        given = {name: value.replace("{url}", url) for name, value in self.env.items()}
        return {**os.environ, **{f"WMSDIAG_{name.upper()}": value for name, value in ours.items()}, **given}


async def _block(request: Request) -> None:
    raise refusal("another server's commands are always blocked.")


async def _tool_names(client: mcp.Client) -> set[str]:
    pages = [await client.list_tools()]
    while pages[-1].next_cursor and len(pages) < 100:
        pages.append(await client.list_tools(cursor=pages[-1].next_cursor))
    return {tool.name for page in pages for tool in page.tools}


async def _play_all(
    client: mcp.Client, scenario: Scenario, stage: _Stage, session: Session, call_for: CallFor
) -> list[StepResult]:
    listed = await _tool_names(client)
    results: list[StepResult] = []
    for step in scenario.steps:
        if results:
            stage.call = call_for(step)
        outcome, size = await _play(client, step, listed, stage, session)
        results.append(checks.judge(step, outcome, stage.call.interactions, size, is_foreign=not scenario.server))
    return results


async def _play(
    client: mcp.Client, step: Step, listed: set[str], stage: _Stage, session: Session
) -> tuple[Outcome, int]:
    budget = session.profile.max_result_chars

    def failure(code: str, message: str) -> tuple[Outcome, int]:
        return Outcome({"error": {"code": code, "message": message}}, True, budget), len(message)

    # The server's own profiles may be real tenants, beyond the proxy.
    args = {key: value for key, value in step.args.items() if key != "profile"}
    if step.call == "switch_wms_profile" or step.args.get("profile") not in (None, session.name):
        return failure("not_callable", "Another server is never told to change its profile. Remove that from the step.")
    try:
        result = await client.call_tool(step.call, args)
        text = "".join(block.text for block in result.content if isinstance(block, types.TextContent))
        failed = result.is_error
        document = _document_of(result.structured_content, text)
    except MCPError as error:
        if error.code in (types.CONNECTION_CLOSED, types.REQUEST_TIMEOUT):
            return failure("not_callable", f"The server stopped answering: {error}")
        text = document = f"Unknown tool: {error}" if error.code == types.METHOD_NOT_FOUND else str(error)
        if isinstance(error.data, dict) and member(error.data.get("error"), "message"):
            # wmsdiag's own error object, which names the code.
            text = compact(error.data)
            document = error.data
        failed = True
    # Whatever the server made of it, what the proxy turned away is the cause.
    turned_away = [each for each in stage.errors if isinstance(each, ToolError)]
    stage.errors = []
    if turned_away:
        return failure(turned_away[0].code, turned_away[0].message)
    if failed and step.call in listed and _NO_SUCH_TOOL.search(text):
        return failure("not_callable", f"{step.call} is listed but not callable: {clip(text, 300)}")
    if failed and step.call not in listed and not (step.awaits("unknown_tool") or step.awaits("write_refused")):
        return failure("not_callable", f"The server does not list {step.call}: {clip(text, 300)}")
    value = _as_result(document)
    if failed:
        said = value["error"] if isinstance(value.get("error"), dict) else {}
        code = member(said, "code", "unnamed" if step.call in listed else "unknown_tool")
        value = value | {"error": said | {"code": str(code), "message": str(member(said, "message", text))}}
    return Outcome(value, failed, budget, _warnings_in(value)), len(text or compact(value))


def _document_of(structured: Any, text: str) -> Any:
    document = loads_or_text(text)
    if not structured or structured == document:
        return document
    # The Python SDK puts whatever is not an object under this key, such as the JSON text that a tool returns.
    if isinstance(structured, dict) and structured.keys() == {"result"}:
        wrapped = structured["result"]
        return loads_or_text(wrapped) if isinstance(wrapped, str) else wrapped
    return structured


def _as_result(document: Any) -> Object:
    if isinstance(document, dict):
        return document
    if isinstance(document, list):
        return {"items": document}
    return {"text": document}


def _warnings_in(result: Object) -> list[Remark]:
    """Returns the warnings in another server's result. They are plain text, so they all get one code."""
    return [Remark("other_server", text) for text in strings([result.get("warnings"), result.get("warning")])]


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _last_words(log: IO[str]) -> str:
    log.seek(0)
    return f" Its last output: {said[-600:]}" if (said := log.read().strip()) else " Check the --server command."
