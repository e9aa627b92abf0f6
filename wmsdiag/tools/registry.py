"""The one table that both lists and dispatches tools, with validation and the size budget around every call."""

import itertools
import logging
import secrets
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import MappingProxyType
from typing import Any

from wmsdiag.analysis.checks.model import BUILT_IN
from wmsdiag.base.calls import Call, Gap, Remark, current_call
from wmsdiag.base.clock import Clock
from wmsdiag.base.errors import InputError, RequestError, ToolError
from wmsdiag.base.jsontext import Object, clip, map_strings
from wmsdiag.base.suggest import unknown_name, valid_names
from wmsdiag.config.profiles import ReplaySettings
from wmsdiag.tools import (
    anomalies,
    budget,
    capturing,
    checking,
    comparing,
    dictionary,
    entities,
    exporting,
    graphs,
    logs,
    profiles,
    queries,
    reconciling,
    searches,
    tracing,
    usages,
    workflows,
    writing,
)
from wmsdiag.tools.arguments import TenantArguments, unwrapped, warn_of_dropped_query
from wmsdiag.tools.declaration import Tool
from wmsdiag.tools.saved.folder import QueryFolder
from wmsdiag.tools.saved.tools import tool_of
from wmsdiag.tools.session import Session, SessionPool
from wmsdiag.wms import coverage

_FAMILIES = (
    checking,
    entities,
    queries,
    searches,
    dictionary,
    workflows,
    logs,
    tracing,
    usages,
    graphs,
    exporting,
    comparing,
    reconciling,
    capturing,
    profiles,
    writing,
    anomalies,
)
TOOLS: Mapping[str, Tool] = MappingProxyType(
    {each.name: each for family in _FAMILIES for each in vars(family).values() if isinstance(each, Tool)}
)
# The most bytes of replies that a server keeps for a call, in case it is reported. `record` keeps any number.
MAX_TRAFFIC = 64_000_000
REDACTED_NOTICE = Remark("redacted", "A secret was replaced with REDACTED.")
# Runs a tool on a session or the pool, with its parsed arguments.
Run = Callable[[Tool, Any, Any], Awaitable[budget.Page | Object]]


def queries_of(workspace: Path) -> QueryFolder:
    return QueryFolder(workspace, taken=frozenset((*TOOLS, *BUILT_IN)))


class ToolTable(Mapping[str, Tool]):
    """The built-in tools, and then the saved queries that a folder holds at the moment of asking."""

    def __init__(self, queries: QueryFolder) -> None:
        self.queries = queries

    def __getitem__(self, name: str) -> Tool:
        return TOOLS[name] if name in TOOLS else self.current()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.current())

    def __len__(self) -> int:
        return len(self.current())

    def current(self) -> dict[str, Tool]:
        """Returns all the tools from one reading of the folder."""
        return {**TOOLS, **{query.name: tool_of(query) for query in self.queries.usable()}}


@dataclass(frozen=True)
class Outcome:
    """What a call answered."""

    # The result, or {"error": …}.
    value: Object
    failed: bool
    budget: int
    # What the value's `warnings` show: first the doubts about the answer, and then where it comes from.
    warnings: Sequence[Remark] = ()
    notices: Sequence[Remark] = ()
    # What the readers knew to be missing, apart from later pages.
    gaps: Sequence[Gap] = ()
    # True if the size budget, and not `limit`, decided how many items the value has.
    is_cut_by_budget: bool = False
    # For an error about an unknown tool, parameter, profile or element type: the names that its message lists.
    valid_names: Sequence[str] = ()

    @property
    def profile(self) -> str | None:
        return self.value.get("profile")

    @property
    def error_code(self) -> str | None:
        return str(self.value["error"]["code"]) if self.failed else None

    @property
    def error_message(self) -> str:
        return str(self.value["error"]["message"]) if self.failed else ""

    @property
    def error_cause(self) -> str:
        """The error's message without its list of valid names, which grows from one release to the next."""
        if not self.valid_names:
            return self.error_message
        return self.error_message.removesuffix(valid_names(self.valid_names))


@dataclass(frozen=True)
class Finished:
    """A call that has ended."""

    call: Call
    tool: str
    arguments: Object
    outcome: Outcome


@dataclass
class Toolbox:
    """Calls the tools on a pool of sessions."""

    pool: SessionPool
    clock: Clock = field(default_factory=Clock)
    # Told of each call before its outcome is returned.
    observers: list[Callable[[Finished], Awaitable[None]]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._numbers = itertools.count(1)
        # So that an id from before a restart does not name another call.
        self._run = secrets.token_hex(2)

    def listed(self) -> list[Tool]:
        may_write = any(profile.writes == "confirm" for profile in self.pool.profiles.values())
        return [tool for tool in ToolTable(self.pool.queries).current().values() if may_write or not tool.writes]

    def new_call(self, **details: Any) -> Call:
        return Call(next(self._numbers), max_traffic=MAX_TRAFFIC, **details)

    async def call(self, name: str, arguments: Mapping[str, Any], call: Call, run: Run = Tool.run) -> Outcome:
        call.started = self.clock.monotonic()
        session = None
        context = current_call.set(call)
        try:
            self.pool.refresh()
            tool = self._tool(name)
            args = tool.parse(arguments)
            warn_of_dropped_query(tool.schema, arguments)
            session = self.pool.session(args.profile) if isinstance(args, TenantArguments) else None
            result: budget.Page | Object | ToolError = await self._run_tool(run, tool, args, session)
        except ToolError as error:
            result = error
        except InputError as error:
            result = ToolError("invalid_configuration", error.message)
        except Exception as error:
            logging.getLogger(__name__).debug("%s failed", name, exc_info=True)
            message = (
                f"wmsdiag itself failed in {name}: {type(error).__name__}: {error}. Use report_anomaly on this call."
            )
            result = ToolError("internal_error", message)
        finally:
            current_call.reset(context)
        outcome = self._outcome(result, session, self._named(arguments), call)
        for observer in self.observers:
            await observer(Finished(call, name, dict(arguments), outcome))
        return outcome

    def _tool(self, name: str) -> Tool:
        if tool := ToolTable(self.pool.queries).get(name):
            return tool
        if problem := self.pool.queries.problem_with(name):
            raise ToolError("invalid_configuration", problem)
        raise ToolError("unknown_tool", *unknown_name("tool", clip(name, 80), [each.name for each in self.listed()]))

    async def _run_tool(self, run: Run, tool: Tool, args: Any, session: Session | None) -> budget.Page | Object:
        try:
            return await run(tool, session or self.pool, args)
        except RequestError as error:
            if session is None:
                raise
            raise await session.catalog.explain(error) from None

    def _named(self, arguments: Mapping[str, Any]) -> str | None:
        """The profile of a call that got no session, such as one with a bad argument."""
        named = unwrapped(arguments).get("profile")
        if isinstance(named, str) and named in self.pool.profiles:
            return named
        return self.pool.active

    def _outcome(
        self, result: budget.Page | Object | ToolError, session: Session | None, fallback: str | None, call: Call
    ) -> Outcome:
        name = session.name if session else fallback
        settings = self.pool.profiles[name] if name else ReplaySettings()
        limit = budget.of_call(call, settings)
        content = {"error": result.to_json()} if isinstance(result, ToolError) else result
        if session:
            # Before the budget, whose cut could leave half a secret.
            content = _without_secrets(content, session, call)
        notices = []
        if origin := self.pool.notices.get(name or ""):
            notices.append(Remark("origin", origin))
        notices += sorted(call.notices, key=lambda notice: notice.text)
        notice_texts = [notice.text for notice in notices]
        about: Object = {"profile": name, "call_id": f"{self._run}-{call.number}"}
        is_from_dump = call.has_read_dump or (session and session.backend.is_copy)
        if is_from_dump and not isinstance(result, ToolError):
            about = {"coverage": coverage.summarize(call)} | about
        # Only an unusually long name or notice takes room from the result.
        room = limit - max(0, budget.size([notice_texts, about]) - budget.RESERVE)
        warning_texts = [warning.text for warning in call.warnings]
        if isinstance(result, ToolError):
            value = budget.fit_error(content, warning_texts, room)
            outcome = Outcome(value, True, limit, call.warnings, notices, valid_names=result.valid)
        else:
            value = budget.fit(budget.with_gaps(content, call.gaps), warning_texts, room)
            is_page_cut = isinstance(result, budget.Page) and value["count"] < len(result.items)
            is_cut = is_page_cut or budget.NO_ROOM in call.gaps
            outcome = Outcome(value, False, limit, call.warnings, notices, call.gaps, is_cut_by_budget=is_cut)
        value["warnings"] += notice_texts
        value |= about
        return outcome


def _without_secrets(content: budget.Page | Object, session: Session, call: Call) -> Any:
    def redact(text: str) -> str:
        redacted = session.backend.secrets.redact(text)
        if redacted != text:
            call.notices.add(REDACTED_NOTICE)
        return redacted

    if isinstance(content, budget.Page):
        return replace(content, redact=redact)
    return map_strings(content, redact)
