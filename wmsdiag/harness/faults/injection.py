"""Stands between the tools and a cassette. It notes all that they are given, and breaks one thing of it."""

from collections import Counter
from dataclasses import replace
from typing import Any, TypeVar

from wmsdiag.backends.replay import replay_pool
from wmsdiag.base.calls import Proposal, current_call
from wmsdiag.base.data_files import DataFile, FileQuestion
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import clip
from wmsdiag.harness.faults.log_files import breakable
from wmsdiag.harness.faults.model import Fault, Place
from wmsdiag.logs.answering import Logs
from wmsdiag.logs.questions import Question
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.inference import Inferred
from wmsdiag.recording.interactions import DATA_FILE, Exchange, Request, SideCall
from wmsdiag.recording.player import Player
from wmsdiag.tools.session import Backend, SessionPool

T = TypeVar("T")


class Injector(Player):
    """A player that serves any number of replays, each with at most one fault."""

    def __init__(self, cassette: Cassette) -> None:
        super().__init__(cassette, "", by_step=True)
        # What this replay has been given so far, unbroken.
        self.given: dict[Place, Any] = {}
        self._fault: Fault | None = None
        self._asked: Counter[tuple[int, str, str]] = Counter()
        self._nearest: dict[tuple[int, str, str], list[SideCall]] = {}

    def start(self, fault: Fault | None = None) -> None:
        """Begins another replay."""
        self.given = {}
        self._fault = fault
        self._asked.clear()
        self._played.clear()

    def new_pool(self) -> SessionPool:
        plain = replay_pool(self)

        def connect(name: str) -> Backend:
            backend = plain.session(name).backend

            async def consent(proposal: Proposal) -> None:
                await backend.consent(proposal)
                self._give(name, "consent", proposal)

            def logs(question: Question) -> Logs:
                return self._give(name, "log_files", breakable(backend.logs(question)))

            async def read_file(question: FileQuestion) -> DataFile:
                return self._give(name, DATA_FILE, await backend.read_file(question))

            return replace(backend, consent=consent, logs=logs, read_file=read_file)

        return SessionPool(plain.profiles, plain.active, connect, plain.secrets, plain.notices)

    def respond(self, profile: str, request: Request) -> Inferred:
        answer = super().respond(profile, request)
        exchange = self._give(profile, request.key, Exchange(request, answer.response))
        return answer._replace(response=exchange.response)

    def nearest(self, profile: str, kind: str) -> list[SideCall]:
        # Kept, because a search of the whole cassette for each fault would not be linear.
        asked = (current_call.get().number, profile, kind)
        if asked not in self._nearest:
            self._nearest[asked] = super().nearest(profile, kind)
        return self._nearest[asked]

    def miss(self, profile: str, key: str) -> ToolError:
        # Nobody reads this message, so the cassette is not searched for the closest request.
        return ToolError("cassette_miss", f"The cassette has no answer to {clip(key, 1500)}")

    def _give(self, profile: str, key: str, value: T) -> T:
        asked = (current_call.get().number, profile, key)
        place = Place(*asked, self._asked[asked])
        self._asked[asked] += 1
        self.given[place] = value
        if self._fault and self._fault.place == place:
            broken: T = self._fault.change(value)
            return broken
        return value
