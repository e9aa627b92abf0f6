"""One tool call in flight, as seen from anywhere below it. Calls run in parallel over one session."""

import math
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, pretty, printable
from wmsdiag.base.tasks import gathered

T = TypeVar("T")


@dataclass(frozen=True, order=True)
class Remark:
    """A warning or a notice. Results show its text, and code tells it from others by its `code`."""

    code: str
    text: str


@dataclass(frozen=True)
class Gap:
    """Something that a reader knows to be missing from what it read. Any gap makes the call's answer `truncated`."""

    code: str
    # The warning to show. It is empty where the result names the gap in a key of its own, such as `not_scanned`.
    text: str = ""
    # True if `total` is still the exact count of a part that the result names. Otherwise `total` becomes null.
    keeps_total: bool = False


@dataclass(frozen=True)
class Proposal:
    """A command, exactly as it will be sent if a person agrees."""

    profile: str
    url: str
    tenant: str
    command: str
    properties: Object
    # What the person should know before agreeing, such as that the same command may already have run.
    caution: str = ""

    def __str__(self) -> str:
        caution = f"{self.caution}\n\n" if self.caution else ""
        return printable(
            f"{caution}Run this command? It changes the warehouse's data.\n\nProfile: {self.profile}\n"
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
    # True once a dump has answered one of its requests, also in a replay of that dump.
    has_read_dump: bool = False
    warnings: list[Remark] = field(default_factory=list)
    # The result's `total`, `truncated` and `coverage` are derived from these.
    gaps: list[Gap] = field(default_factory=list)
    # Where its answer comes from. Unlike warnings, these take no room from the result.
    notices: set[Remark] = field(default_factory=set)
    # A recording backend adds each interaction that it has on this call's behalf.
    interactions: list[Any] = field(default_factory=list)
    # The interactions behind the values that a cache served, which another call had first.
    cached: list[Any] = field(default_factory=list)
    # The most bytes of replies that it keeps in `interactions`. Each of its children may keep as many.
    max_traffic: float = math.inf
    # True if it or a child had more than that. Those interactions are then gone, and the call cannot be recorded.
    has_dropped_traffic: bool = False
    # Each adds interactions that are too slow to keep unless the call is recorded.
    deferred: list[Callable[[], Awaitable[None]]] = field(default_factory=list)
    # False if its answer is for a person, who has room for more than a model's context has.
    has_budget: bool = True
    # True if its answer goes to a file, for which customer data is masked.
    is_written: bool = False

    @property
    def may_have_missed_rows(self) -> bool:
        """Returns whether an empty answer could be wrong, so that no hint may say that nothing matches."""
        return not all(gap.keeps_total for gap in self.gaps)

    def warn(self, code: str, text: str) -> None:
        """Adds advice that leaves the answer whole. For anything that the answer lacks, use `add_gap`."""
        if Remark(code, text) not in self.warnings:
            self.warnings.append(Remark(code, text))

    def add_gap(self, gap: Gap) -> None:
        if gap not in self.gaps:
            self.gaps.append(gap)
        if gap.text:
            self.warn(gap.code, gap.text)

    def reword(self, change: Callable[[str], str]) -> None:
        """Applies `change` to the text of every warning and gap."""
        self.warnings = [replace(warning, text=change(warning.text)) for warning in self.warnings]
        for index, gap in enumerate(self.gaps):
            if gap.text:
                self.gaps[index] = replace(gap, text=change(gap.text))

    def child(self) -> "Call":
        """Returns a call for work done on this one's behalf. It has the same caller and deadline, and starts empty."""
        return Call(
            self.number,
            self.consent,
            self.progress,
            self.started,
            max_traffic=self.max_traffic,
            has_budget=self.has_budget,
            is_written=self.is_written,
        )

    def merge(self, child: "Call", *, is_reused: bool = False) -> None:
        """Takes over everything that a child has gathered.

        `is_reused` is for work that was first done for another call, whose interactions then count as cached.
        """
        # A child that has restarted its timeout took long for a good reason, which must not fail what follows it.
        self.started = max(self.started, child.started)
        self.has_read_dump |= child.has_read_dump
        self.has_dropped_traffic |= child.has_dropped_traffic
        for warning in child.warnings:
            self.warn(warning.code, warning.text)
        for gap in child.gaps:
            if gap not in self.gaps:
                self.gaps.append(gap)
        self.notices |= child.notices
        self.cached += child.cached
        if is_reused:
            self.cached += child.interactions
        else:
            self.interactions += child.interactions
        if child.deferred:
            self.deferred.append(partial(self._complete_child, child))

    async def complete_interactions(self) -> None:
        while self.deferred:
            await self.deferred.pop(0)()

    async def _complete_child(self, child: "Call") -> None:
        merged = len(child.interactions)
        await child.complete_interactions()
        self.interactions += child.interactions[merged:]


current_call: ContextVar[Call] = ContextVar("current_call")


@contextmanager
def child_call() -> Iterator[Call]:
    """Runs the block in a child of the current call, and merges the child when the block ends or fails."""
    parent = current_call.get()
    child = parent.child()
    token = current_call.set(child)
    try:
        yield child
    finally:
        current_call.reset(token)
        parent.merge(child)


async def with_timeout_paused(work: Awaitable[T], now: Callable[[], float]) -> T:
    """Awaits long work of our own. The timeout is for the tenant, so this time does not count against it."""
    began = now()
    try:
        return await work
    finally:
        current_call.get().started += now() - began


@contextmanager
def aside() -> Iterator[None]:
    """Runs a read that only adds to an answer. Its warnings show, but its gaps do not make the answer `truncated`."""
    with child_call() as child:
        try:
            yield
        finally:
            child.gaps.clear()


async def side_by_side(jobs: Iterable[Callable[[], Awaitable[T]]]) -> list[T]:
    """Runs each job in a child of the current call, and merges them in the order given, whichever ends first."""
    parent = current_call.get()
    children = []

    async def run(job: Callable[[], Awaitable[T]], child: Call) -> T:
        current_call.set(child)
        return await job()

    runs = []
    for job in jobs:
        children.append(parent.child())
        runs.append(run(job, children[-1]))
    try:
        return await gathered(runs)
    finally:
        for child in children:
            parent.merge(child)
