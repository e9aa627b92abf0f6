"""Answers from a cassette, by dictionary look-up and without a socket."""

import difflib
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

import httpx
from rapidfuzz import fuzz, process

from wmsdiag.base.calls import Remark, current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.privacy import identities
from wmsdiag.privacy.identities import Identities
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.recording import requests
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.inference import Inference, Inferred
from wmsdiag.recording.interactions import INFERRED_FROM, Exchange, Interaction, Request, Response, SideCall, exchanges
from wmsdiag.wms.contract import CATALOGUES, contract_with

# More seconds than any cache keeps a value.
_LONGER_THAN_A_CACHE = 1e9
# The code of the notice that an answer was inferred.
INFERRED = "inferred"
INFERRED_NOTICE = "Inferred from recorded requests of the same meaning."


class Player:
    """Finds the recorded answer to each request or side call.

    A step gets its own answers in order, or else those of the nearest step. Answers that have no step come in order.
    """

    def __init__(self, cassette: Cassette, advice: str, *, by_step: bool, ignored_keys: Collection[str] = ()) -> None:
        self.cassette = cassette
        self.contracts = {name: contract_with(settings.endpoints) for name, settings in cassette.profiles.items()}
        self.by_step = by_step
        self._advice = advice
        self._ignored_keys = {key.casefold() for key in ignored_keys}
        self._played: Counter[tuple[str, str, int]] = Counter()
        # By profile and key, then by step. Step 0 holds the untagged.
        self._answers: defaultdict[tuple[str | None, str], dict[int, list[Interaction]]] = defaultdict(dict)
        self._changes: defaultdict[str | None, list[int]] = defaultdict(list)
        self._inferences: dict[str, Inference] = {}
        self._interactions = sorted(cassette.interactions, key=lambda each: each.step or 0)
        if self._ignored_keys:
            self._interactions = [self._without_ignored_keys(each) for each in self._interactions]
        for each in self._interactions:
            step = 0
            if by_step and each.step:
                step = each.step
            self._answers[each.profile, each.key].setdefault(step, []).append(each)
        if by_step:
            self._find_changes(exchanges(self._interactions))

    def now(self, profile: str) -> float:
        """The time for caches. It jumps at each step where a recorded catalogue changed, so that they expire there."""
        return bisect_right(self._changes[profile], current_call.get().number) * _LONGER_THAN_A_CACHE

    def respond(self, profile: str, request: Request) -> Inferred:
        """The recorded response to this very request, or else one that follows from requests of the same meaning."""
        if self._ignored_keys:
            request = self._stripped(request)
        if (profile, request.key) in self._answers:
            exchange = self._exchange(profile, request)
            if exchange.from_dump:
                return Inferred(exchange.response, (request,), exchange.from_dump)
            return Inferred(exchange.response, ())
        if profile not in self._inferences:
            recorded = (each for each in exchanges(self._interactions) if each.profile == profile)
            self._inferences[profile] = Inference(recorded, self.contracts[profile])
        evidence = self._inferences[profile].by_step(request)
        for step in sorted(evidence, key=_distance):
            if equivalent := evidence[step].equivalent():
                return Inferred(self._exchange(profile, equivalent).response, (equivalent,))
            if page := evidence[step].page():
                return page
        raise self.miss(profile, request.key)

    def nearest(self, profile: str, kind: str) -> list[SideCall]:
        """The side calls of one kind: the current step's first, then earlier ones, the latest first."""
        calls = [each for each in self._interactions if isinstance(each, SideCall)]
        own = [each for each in calls if (each.profile, each.kind) == (profile, kind)]
        return sorted(own, key=lambda each: _distance(each.step or 0))

    def _exchange(self, profile: str, request: Request) -> Exchange:
        exchange = self._play(profile, request.key)
        assert isinstance(exchange, Exchange)
        return exchange

    def _play(self, profile: str, key: str) -> Interaction:
        if not (steps := self._answers.get((profile, key))):
            raise self.miss(profile, key)
        step = current_call.get().number
        if step not in steps and 0 not in steps:
            # The step used a cache or shared a request, so it saw what came last before it.
            nearest = min(steps, key=_distance)
            if nearest < step:
                return steps[nearest][-1]
            return steps[nearest][0]
        if step not in steps:
            step = 0
        answers = steps[step]
        played = self._played[profile, key, step]
        self._played[profile, key, step] += 1
        # The last answer repeats.
        return answers[min(played, len(answers) - 1)]

    def _without_ignored_keys(self, interaction: Interaction) -> Interaction:
        if isinstance(interaction, Exchange):
            return replace(interaction, request=self._stripped(interaction.request))
        return interaction

    def _stripped(self, request: Request) -> Request:
        def strip(sent: Any) -> Any:
            if isinstance(sent, dict):
                return {key: strip(each) for key, each in sent.items() if key.casefold() not in self._ignored_keys}
            if isinstance(sent, list):
                return [strip(each) for each in sent]
            return sent

        return requests.edited(request, query=strip, body=strip)

    def answer(self, profile: str, kind: str, question: Object) -> Object:
        side_call = self._play(profile, SideCall(kind, question).key)
        assert isinstance(side_call, SideCall)
        if side_call.error:
            raise ToolError(side_call.error["code"], side_call.error["message"], side_call.error.get("suggestions", ()))
        return side_call.answer or {}

    def has_own(self, profile: str, kind: str, question: Object) -> bool:
        """True if the current step itself made this side call when it was recorded."""
        return current_call.get().number in self._answers.get((profile, SideCall(kind, question).key), ())

    def _find_changes(self, recorded: Iterable[Exchange]) -> None:
        last: dict[tuple[str | None, str], Response] = {}
        for exchange in recorded:
            if exchange.step and exchange.request.endpoint in CATALOGUES:
                before = last.get((exchange.profile, exchange.key))
                if before and before.is_success and before != exchange.response:
                    self._changes[exchange.profile].append(exchange.step)
                last[exchange.profile, exchange.key] = exchange.response

    def miss(self, profile: str, key: str) -> ToolError:
        """The error for a request that has no answer. It shows the closest one that has."""
        recorded = [each for owner, each in self._answers if owner == profile]
        lines = ["The cassette has no answer to this request.", f"Sent:    {clip(key, 1500)}"]
        if closest := process.extractOne(key, recorded, scorer=fuzz.ratio):
            lines += [f"Closest: {clip(closest[0], 1500)}", f"Differs: {clip(_difference(closest[0], key), 1500)}"]
        return ToolError("cassette_miss", "\n".join([*lines, self._advice]))


class ReplayTransport(httpx.AsyncBaseTransport):
    """Answers one profile's requests from a player."""

    def __init__(self, player: Player, profile: str, url: str = identities.URL) -> None:
        self._player = player
        self._profile = profile
        self._contract = player.contracts[profile]
        self._identities = Identities()
        self._secrets = Secrets()
        self._url = url

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        sent = requests.request_of(request, self._url)
        asked = requests.anonymous(sent, self._contract, self._identities, self._secrets)
        answer = self._player.respond(self._profile, asked)
        if answer.sources:
            request.extensions[INFERRED_FROM] = answer.sources
            note_inference(answer.from_dump)
        return answer.response.replay()


def note_inference(from_dump: str | None) -> None:
    """Has the current call say that no tenant gave one of its answers."""
    text = INFERRED_NOTICE
    if from_dump:
        text = f"Inferred from a dump taken at {from_dump}: the tenant was not asked this."
    current_call.get().notices.add(Remark(INFERRED, text))


def _distance(step: int) -> tuple[bool, int]:
    """Orders steps: the current one, then those before it, then those after it, the nearest first."""
    current = current_call.get().number
    return step > current, abs(step - current)


def _difference(recorded: str, sent: str) -> str:
    old = _tokens(recorded)
    new = _tokens(sent)
    changes = []
    for change, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if change != "equal":
            changes.append(f"{''.join(old[old_start:old_end])!r} is now {''.join(new[new_start:new_end])!r}")
    return "; ".join(changes)


def _tokens(key: str) -> list[str]:
    return re.findall(r"\w+|\W", key[:4000])
