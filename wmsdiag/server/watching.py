"""Watches the saved queries while a server runs, and tells its clients when the list of tools has changed."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from mcp.server.session import ServerSession

from wmsdiag.tools.declaration import Tool
from wmsdiag.tools.registry import Toolbox

_SECONDS_BETWEEN_LOOKS = 1
# Nothing says when a client has left, so the earliest are forgotten.
_MAX_CLIENTS = 100


class Watcher:
    """Tells each client once that the list which it holds is out of date, and logs each bad file once."""

    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        # For each connection: a way to reach it, and the tools that it was given.
        self._clients: dict[int, tuple[ServerSession, list[Tool]]] = {}
        self._problems: list[str] = []
        self._log_new_problems()

    def note_listing(self, session: ServerSession, tools: list[Tool]) -> None:
        # Each request has a session of its own, but they share what the client said when it connected.
        self._clients[id(session.client_params)] = (session, tools)
        if len(self._clients) > _MAX_CLIENTS:
            del self._clients[next(iter(self._clients))]

    @asynccontextmanager
    async def running(self, server: object) -> AsyncIterator[None]:
        async with anyio.create_task_group() as group:
            group.start_soon(self._watch)
            try:
                yield
            finally:
                group.cancel_scope.cancel()

    async def _watch(self) -> None:
        while True:
            await anyio.sleep(_SECONDS_BETWEEN_LOOKS)
            self._log_new_problems()
            tools = self._toolbox.listed()
            outdated = [key for key, (_, listed) in self._clients.items() if listed != tools]
            for session, _ in [self._clients.pop(key) for key in outdated]:
                await session.send_tool_list_changed()

    def _log_new_problems(self) -> None:
        problems = [each.problem for each in self._toolbox.pool.queries.bad_files()]
        for problem in problems:
            if problem not in self._problems:
                logging.getLogger(__name__).warning("%s", problem)
        self._problems = problems
