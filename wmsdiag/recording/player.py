"""Answers from a cassette, by dictionary look-up and without a socket."""

import difflib
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable

import httpx
from rapidfuzz import fuzz, process

from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.privacy import identities
from wmsdiag.privacy.identities import Identities
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.recording import requests
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.interactions import Exchange, Interaction, Response, SideCall, exchanges
from wmsdiag.wms.contract import CATALOGUES, contract_with

# Longer than any cache lives.
_AN_AGE = 1e9


class Player:
    """A step gets its own answers in order, else the nearest step's. Untagged answers replay in order."""

    def __init__(self, cassette: Cassette, advice: str, *, by_step: bool) -> None:
        self.cassette = cassette
        self._advice = advice
        self._played: Counter[tuple[str, str, int]] = Counter()
        # By profile and key, then by step. Step 0 holds the untagged.
        self._answers: defaultdict[tuple[str | None, str], dict[int, list[Interaction]]] = defaultdict(dict)
        self._changes: defaultdict[str | None, list[int]] = defaultdict(list)
        interactions = sorted(cassette.interactions, key=lambda each: each.step or 0)
        for each in interactions:
            self._answers[each.profile, each.key].setdefault((by_step and each.step) or 0, []).append(each)
        self._find_changes(exchanges(interactions) if by_step else ())

    def now(self, profile: str) -> float:
        """A clock that stands still, except that caches expire at each step where a cached answer changed."""
        return bisect_right(self._changes[profile], current_call.get().number) * _AN_AGE

    def play(self, profile: str, key: str) -> Interaction:
        if not (steps := self._answers.get((profile, key))):
            raise self._miss(profile, key)
        step = current_call.get().number
        if step not in steps and 0 not in steps:
            # The step used a cache or shared a request, so it saw what came last before it.
            recorded = list(steps)
            before = bisect_left(recorded, step)
            return steps[recorded[before - 1]][-1] if before else steps[recorded[0]][0]
        step = step if step in steps else 0
        self._played[profile, key, step] += 1
        return steps[step][min(self._played[profile, key, step], len(steps[step])) - 1]

    def answer(self, profile: str, kind: str, question: Object) -> Object:
        side_call = self.play(profile, SideCall(kind, question).key)
        assert isinstance(side_call, SideCall)
        if side_call.error:
            raise ToolError(side_call.error["code"], side_call.error["message"], side_call.error.get("suggestions", ()))
        return side_call.answer or {}

    def has_own(self, profile: str, kind: str, question: Object) -> bool:
        return current_call.get().number in self._answers.get((profile, SideCall(kind, question).key), ())

    def _find_changes(self, recorded: Iterable[Exchange]) -> None:
        last: dict[tuple[str | None, str], Response] = {}
        for exchange in recorded:
            if exchange.step and exchange.request.endpoint in CATALOGUES:
                before = last.get((exchange.profile, exchange.key))
                if before and before.is_success and before != exchange.response:
                    self._changes[exchange.profile].append(exchange.step)
                last[exchange.profile, exchange.key] = exchange.response

    def _miss(self, profile: str, key: str) -> ToolError:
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
        self._contract = contract_with(player.cassette.profiles[profile].endpoints)
        self._identities, self._secrets = Identities(), Secrets()
        self._url = url

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        sent = requests.request_of(request, self._url)
        asked = requests.anonymous(sent, self._contract, self._identities, self._secrets)
        exchange = self._player.play(self._profile, asked.key)
        assert isinstance(exchange, Exchange)
        return exchange.response.replay()


def _difference(recorded: str, sent: str) -> str:
    old, new = (re.findall(r"\w+|\W", text[:4000]) for text in (recorded, sent))
    return "; ".join(
        f"{''.join(old[old_start:old_end])!r} is now {''.join(new[new_start:new_end])!r}"
        for change, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes()
        if change != "equal"
    )
