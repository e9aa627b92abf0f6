"""The tenant that a dump is taken from."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from wmsdiag.base.calls import Call, child_call, current_call
from wmsdiag.base.errors import RequestError
from wmsdiag.config.profiles import Profile
from wmsdiag.logs.answering import Logs
from wmsdiag.logs.questions import Question
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.wms.catalog import Catalog
from wmsdiag.wms.client import Client
from wmsdiag.wms.dictionary import Dictionary
from wmsdiag.wms.network import GATEWAY_STATUSES

# Told what is being done, how much of it is done, and how much there is if that is known.
Progress = Callable[[str, int, int | None], Awaitable[None]]


@dataclass(frozen=True, kw_only=True)
class Source:
    """The parts of a session that a dump needs."""

    name: str
    profile: Profile
    client: Client
    catalog: Catalog
    dictionary: Dictionary
    secrets: Secrets
    logs: Callable[[Question], Logs]
    local_time: Callable[[], datetime]
    # The clock of the requests' deadlines.
    now: Callable[[], float]

    @contextmanager
    def step(self) -> Iterator[Call]:
        """Runs the block in a child call that has a timeout of its own, which starts again whenever it progresses."""

        async def restart_timeout(message: str) -> None:
            current_call.get().started = self.now()

        with child_call() as child:
            child.started = self.now()
            child.progress = restart_timeout
            yield child


def is_refusal(error: RequestError) -> bool:
    """Whether the tenant answered, and would answer so again. Any other failure stops a dump, which can resume."""
    return error.endpoint != "token" and error.http["status"] not in (None, *GATEWAY_STATUSES)
