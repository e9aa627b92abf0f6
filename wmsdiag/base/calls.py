"""One tool call in flight, as seen from anywhere below it. Calls run in parallel over one session."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, pretty, printable


@dataclass(frozen=True, order=True)
class Remark:
    """A warning or a notice. Results show its text, and code tells it from others by its `code`."""

    code: str
    text: str


@dataclass(frozen=True)
class Proposal:
    """A command, exactly as it will be sent if a person agrees."""

    profile: str
    url: str
    tenant: str
    command: str
    properties: Object

    def __str__(self) -> str:
        return printable(
            f"Run this command? It changes the warehouse's data.\n\nProfile: {self.profile}\n"
            f"Tenant: {self.tenant} at {self.url}\nCommand: {self.command}\nProperties: {pretty(self.properties)}"
        )


# Returns if the person agrees, and raises the error of `refusal` if not.
Consent = Callable[[Proposal], Awaitable[None]]


def refusal(reason: str) -> ToolError:
    return ToolError("write_refused", f"Nothing was sent: {reason}")


async def nobody_to_ask(proposal: Proposal) -> None:
    raise refusal("a person must confirm a command, and there is no way to ask one here.")


async def _no_progress(message: str) -> None:
    pass


@dataclass(eq=False)
class Call:
    """One tool call, or one request through the proxy."""

    number: int
    consent: Consent = nobody_to_ask
    progress: Callable[[str], Awaitable[None]] = _no_progress
    # On the monotonic clock. All the call's requests share one deadline, counted from here.
    started: float = 0.0
    warnings: list[Remark] = field(default_factory=list)
    # A recording backend adds each interaction that it has on this call's behalf.
    interactions: list[Any] = field(default_factory=list)
    # A cache adds the interactions behind each value that it serves, if another call had them.
    cached: list[Any] = field(default_factory=list)
    # Where its answer comes from. Unlike warnings, these take no room from the result.
    notices: set[Remark] = field(default_factory=set)
    # For each table of a dump that it has read: whether the dump has all its rows.
    dumped_tables: dict[str, bool] = field(default_factory=dict)
    # What else it needed and a dump lacks, such as part of the logs: each with a warning, unless it raised an error.
    not_dumped: dict[str, str | None] = field(default_factory=dict)
    # Adds the interactions that are too slow to keep unless the call is recorded.
    deferred: list[Callable[[], Awaitable[None]]] = field(default_factory=list)

    async def complete_interactions(self) -> None:
        while self.deferred:
            await self.deferred.pop(0)()

    def warn(self, code: str, text: str) -> None:
        if Remark(code, text) not in self.warnings:
            self.warnings.append(Remark(code, text))


current_call: ContextVar[Call] = ContextVar("current_call")
