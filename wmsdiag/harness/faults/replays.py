"""Plays the steps of a scenario that one fault can reach."""

import asyncio
from collections import Counter, defaultdict
from contextlib import aclosing
from typing import Any

from wmsdiag.base.calls import Call
from wmsdiag.harness.faults.checkpoints import Checkpoint
from wmsdiag.harness.faults.injection import Injector
from wmsdiag.harness.faults.model import WORKSPACE, Fault, Place
from wmsdiag.harness.runner import Performer
from wmsdiag.harness.scenario import Scenario
from wmsdiag.recording.interactions import Exchange
from wmsdiag.tools.registry import Outcome, Toolbox

# By the number of the step.
Outcomes = dict[int, Outcome]


class WholeReplays:
    """Plays all the steps each time, because what another server remembers cannot be saved."""

    def __init__(self, scenario: Scenario, injector: Injector, perform: Performer) -> None:
        self._scenario = scenario
        self._injector = injector
        self._perform = perform

    async def undisturbed(self) -> tuple[Outcomes, dict[Place, Any]]:
        """Returns the outcome of each step, and all that the backend gave."""
        outcomes = await self.with_fault(None)
        return outcomes, self._injector.given

    async def with_fault(self, fault: Fault | None) -> Outcomes:
        self._injector.start(fault)
        async with aclosing(self._injector.new_pool()) as pool:
            results = await self._perform(self._scenario, pool, lambda step: Call(step.number))
        return {result.step.number: result.outcome for result in results}


class PartialReplays:
    """Plays the step that has the fault, from a checkpoint, and then the later steps that rely on the same reply."""

    def __init__(self, scenario: Scenario, injector: Injector) -> None:
        self._steps = {step.number: step for step in scenario.steps}
        self._injector = injector
        self._pool = injector.new_pool()
        self._pool.queries = scenario.queries
        self._toolbox = Toolbox(self._pool)
        self._empty = Checkpoint(self._pool)
        self._baseline: Outcomes = {}
        # By step: the sessions and the active profile as it found them.
        self._checkpoints: dict[int, Checkpoint] = {}
        self._active: dict[int, str | None] = {}
        # By the step, the profile and the key of a request: the later steps that do without sending it again.
        self._heirs: defaultdict[tuple[int, str, str], list[int]] = defaultdict(list)

    async def undisturbed(self) -> tuple[Outcomes, dict[Place, Any]]:
        """Returns the outcome of each step, and all that the backend gave. It must come before any fault."""
        given: dict[Place, Any] = {}
        given_by_step = {}
        for number in self._steps:
            self._checkpoints[number] = Checkpoint(self._pool)
            self._active[number] = self._pool.active
            self._injector.start()
            self._baseline[number] = await self._play(number)
            given |= self._injector.given
            given_by_step[number] = self._injector.given
        await self._find_heirs(given_by_step)
        return self._baseline, given

    async def with_fault(self, fault: Fault) -> Outcomes:
        step, profile, key, _ = fault.place
        self._checkpoints[step].restore()
        self._injector.start(fault)
        if key == WORKSPACE:
            fault.change(self._pool)
        outcomes = {step: await self._play(step)}
        is_stopped = outcomes[step].failed and not self._baseline[step].failed
        for heir in self._heirs[step, profile, key]:
            outcomes[heir] = await self._play(heir)
            # The fault stopped its step, and the next one has had to ask again. So nothing of it was kept.
            if is_stopped and Place(heir, profile, key, 0) in self._injector.given:
                break
        return outcomes

    async def _find_heirs(self, given: dict[int, dict[Place, Any]]) -> None:
        """Plays each step alone. What it sends only then, it had from a cache. No cache is trusted to say so."""
        # By profile and key: the steps that sent it, and those of them that got a good reply.
        senders: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        served: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for number in self._steps:
            sent, successes = _requests_in(given[number])
            if senders:
                self._empty.restore()
                self._injector.start()
                await self._play(number)
                sent_alone, _ = _requests_in(self._injector.given)
                for request in sent_alone - successes:
                    # A cache has the first good reply until it reads anew, and the last good one if that fails.
                    for sender in {*served[request][:1], *served[request][-1:], *senders[request][-1:]}:
                        self._heirs[sender, *request].append(number)
            for request in sent:
                senders[request].append(number)
            for request in successes:
                served[request].append(number)

    async def _play(self, number: int) -> Outcome:
        step = self._steps[number]
        # The step that switched to this profile may have been passed over.
        self._pool.active = self._active[number]
        others = asyncio.all_tasks()
        outcome = await self._toolbox.call(step.call, step.args, Call(number))
        # A fetch outlives a call that fails, and must not land in the next replay.
        while running := asyncio.all_tasks() - others:
            await asyncio.wait(running)
        return outcome


def _requests_in(given: dict[Place, Any]) -> tuple[Counter[tuple[str, str]], Counter[tuple[str, str]]]:
    """Counts a replay's requests by profile and key: all of them, and those that got a good reply."""
    sent: Counter[tuple[str, str]] = Counter()
    successes: Counter[tuple[str, str]] = Counter()
    for place, exchange in given.items():
        if isinstance(exchange, Exchange):
            sent[place.profile, place.key] += 1
            if exchange.response.is_success:
                successes[place.profile, place.key] += 1
    return sent, successes
