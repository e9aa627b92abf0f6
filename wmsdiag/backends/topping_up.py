"""Backends that replay a cassette, and ask a source, which is a tenant or a dump, for what it lacks."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from datetime import datetime
from typing import Protocol

import httpx

from wmsdiag.backends.recording import recording
from wmsdiag.backends.replay import replay_backend, replay_pool
from wmsdiag.base.calls import Call, with_timeout_paused
from wmsdiag.base.data_files import DataFile, FileQuestion
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.config.profiles import Profile
from wmsdiag.logs.answering import Logs
from wmsdiag.logs.questions import Question
from wmsdiag.privacy.identities import URL
from wmsdiag.recording.contents import call_apart
from wmsdiag.recording.interactions import SAVED_QUERY, Request
from wmsdiag.recording.player import Player
from wmsdiag.recording.requests import request_of
from wmsdiag.tools.session import Backend, Session, SessionPool
from wmsdiag.wms.network import ENDPOINT

# True while a recorded question is put to the source again, to see whether it still has its answer.
is_asking_again: ContextVar[bool] = ContextVar("is_asking_again", default=False)


class NotProven(ToolError):
    """The source cannot give an answer that fits the cassette. The message has the reason and the next step."""

    def __init__(self, message: str) -> None:
        super().__init__("cassette_miss", message)


class Gate(Protocol):
    """Decides what the source may be asked."""

    async def admit(self, request: Request, session: Session) -> Request:
        """Returns the request to send in place of one that the cassette lacks. Raises NotProven if there is none."""

    def admit_logs(self, question: Question, session: Session) -> None:
        """Raises NotProven if the source's logs cannot answer this question."""

    def decline(self, reason: NotProven) -> None:
        """Takes note that the current step went without an answer. Its tool may go on regardless."""


def topping_up_pool(player: Player, name: str, profile: Profile, source: Backend, gate: Gate) -> SessionPool:
    """Replays, but asks `source` for what the cassette lacks of the profile `name`. Calls keep only its answers."""
    offline = replay_pool(player)

    def connect(each: str) -> Backend:
        if each != name:
            return replay_backend(player, each, URL, source.secrets)
        replayed = replay_backend(player, name, profile.url, source.secrets, exact_logs=True)
        recorded = recording(source, name, profile)
        fallback = _Fallback(replayed, recorded, gate, pool, name)

        def local_time() -> datetime:
            backend = replayed if player.nearest(name, "local_time") else recorded
            return backend.local_time()

        def saved_expression(question: Object, expression: str) -> str:
            is_known = any(each.question == question for each in player.nearest(name, SAVED_QUERY))
            return (replayed if is_known else recorded).saved_expression(question, expression)

        return replace(
            replayed,
            transport=fallback,
            logs=fallback.logs,
            read_file=fallback.read_file,
            credentials=recorded.credentials,
            local_time=local_time,
            saved_expression=saved_expression,
        )

    pool = SessionPool({**offline.profiles, name: profile}, offline.active, connect, source.secrets, offline.notices)
    return pool


@contextmanager
def asking_again(started: float) -> Iterator[Call]:
    """In this block a session passes the cassette by. The yielded call has the traffic, and a timeout of its own."""
    token = is_asking_again.set(True)
    try:
        with call_apart() as call:
            call.started = started
            yield call
    finally:
        is_asking_again.reset(token)


class _Fallback(httpx.AsyncBaseTransport):
    """Answers from the cassette, or else from the source."""

    def __init__(self, replayed: Backend, source: Backend, gate: Gate, pool: SessionPool, name: str) -> None:
        self._replayed = replayed
        self._source = source
        self._gate = gate
        self._pool = pool
        self._name = name

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        endpoint = request.extensions.get(ENDPOINT)
        # A recorded token is of no use to a tenant.
        if is_asking_again.get() or (endpoint == "token" and not self._source.is_copy):
            return await self._source.transport.handle_async_request(request)
        try:
            return await self._replayed.transport.handle_async_request(request)
        except ToolError as error:
            # Consent that was merely replayed does not cover sending anything.
            if error.code != "cassette_miss" or endpoint == "command":
                raise
        with self._noting_refusals():
            if endpoint != "token":
                request = await self._admitted(request)
            return await self._source.transport.handle_async_request(request)

    async def aclose(self) -> None:
        await self._source.transport.aclose()

    def logs(self, question: Question) -> Logs:
        if is_asking_again.get():
            return self._source.logs(question)
        try:
            return self._replayed.logs(question)
        except ToolError as error:
            if error.code != "cassette_miss":
                raise
        with self._noting_refusals():
            self._gate.admit_logs(question, self._pool.session(self._name))
            return self._source.logs(question)

    async def read_file(self, question: FileQuestion) -> DataFile:
        try:
            return await self._replayed.read_file(question)
        except ToolError as error:
            if error.code != "cassette_miss":
                raise
        return await self._source.read_file(question)

    async def _admitted(self, request: httpx.Request) -> httpx.Request:
        session = self._pool.session(self._name)
        missed = request_of(request, session.profile.url)
        # The checks must not use up the time of the call that waits for them.
        admitted = await with_timeout_paused(self._gate.admit(missed, session), self._source.now)
        if admitted == missed:
            return request
        url = str(request.url).removesuffix(missed.target) + admitted.target
        headers = [(name, value) for name, value in request.headers.items() if name != "content-length"]
        content = admitted.body.encode()
        return httpx.Request(request.method, url, headers=headers, content=content, extensions=request.extensions)

    @contextmanager
    def _noting_refusals(self) -> Iterator[None]:
        try:
            yield
        except NotProven as reason:
            self._gate.decline(reason)
            raise
