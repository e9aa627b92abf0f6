"""What tools work with: one profile's session, its backend, and the pool of all profiles' sessions."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import httpx

from wmsdiag.base.calls import Consent, Proposal
from wmsdiag.base.data_files import DataFile, FileQuestion
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.base.suggest import unknown_name
from wmsdiag.base.windows import Window, depends_on_now, window_of
from wmsdiag.config.credentials import Credentials
from wmsdiag.config.loading import Config
from wmsdiag.config.profiles import Profile
from wmsdiag.logs.answering import Logs
from wmsdiag.logs.questions import Question
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.tools.saved.folder import QueryFolder
from wmsdiag.wms.cache import Cache
from wmsdiag.wms.catalog import Catalog
from wmsdiag.wms.client import Client
from wmsdiag.wms.dictionary import Dictionary

if TYPE_CHECKING:
    from wmsdiag.analysis.reconciliation.running import Reconciliation
    from wmsdiag.analysis.usages.scanner import Scanner

_SECONDS_FOR_PAGING = 30 * 60

# Takes a call_id, a summary and an expect, and returns the paths it wrote.
Reporter = Callable[[str, str, Object | None], Awaitable[Object]]


@dataclass(frozen=True)
class Backend:
    """All that a session has of a tenant, a dump or a cassette. Tools ask what it can do, and never which it is."""

    transport: httpx.AsyncBaseTransport
    logs: Callable[[Question], Logs]
    credentials: Callable[[], Awaitable[Credentials]]
    secrets: Secrets
    consent: Consent
    audit: Callable[[Proposal, str], None]
    # Seconds, for the age of caches.
    now: Callable[[], float]
    # For a command.
    new_id: Callable[[], str]
    # What time it is for the tenant. The demo's stands still, and a dump's is when it was taken.
    local_time: Callable[[], datetime]
    # Takes what identifies a call of a saved query, and its expression. Returns the expression to send: that one,
    # unless a recording has masked a value in it.
    saved_expression: Callable[[Object, str], str]
    # Gives a CSV file or a workbook of the workspace, or raises ToolError.
    read_file: Callable[[FileQuestion], Awaitable[DataFile]]
    # True if it answers from a read-only copy of part of a tenant.
    is_copy: bool

    @property
    def takes_commands(self) -> bool:
        return not self.is_copy

    @property
    def can_be_dumped(self) -> bool:
        return not self.is_copy


class Session:
    """One profile's login and caches."""

    def __init__(self, name: str, profile: Profile, backend: Backend, pool: "SessionPool") -> None:
        self.name = name
        self.profile = profile
        self.backend = backend
        # For a tool that reads a second profile, or adds one.
        self.pool = pool
        self.client = Client(profile, backend.transport, backend.credentials, backend.secrets)
        self.catalog = Catalog(self.client, backend.now, profile.cache_ttl)
        self.dictionary = Dictionary(self.client, backend.now, profile.cache_ttl)
        # The latest comparison with a file, for its later pages.
        self.reconciliations: Cache[Reconciliation] = Cache(backend.now, _SECONDS_FOR_PAGING)

    def window(self, asked: object) -> Window:
        """Reads the `since`, `until` and `baseline_until` of a tool's arguments."""
        # A look at the clock is recorded, so it is taken only if it is needed.
        now = self.backend.local_time() if depends_on_now(asked) else datetime.min
        return window_of(asked, now, self.profile.zones)

    def forget(self) -> None:
        """Makes the next reads ask the tenant, whatever the caches hold."""
        self.catalog.forget()
        self.dictionary.forget()
        self.scanner.forget()
        self.reconciliations.clear()

    @cached_property
    def scanner(self) -> "Scanner":
        # Here, so that `serve` does not wait for it.
        from wmsdiag.analysis.usages.scanner import Scanner

        return Scanner(self.client, self.catalog, self.dictionary, self.backend.secrets, self.backend.now)


class SessionPool:
    """The profiles, which of them is active, and a session for each that has been used."""

    def __init__(
        self,
        profiles: Mapping[str, Profile],
        active: str | None,
        connect: Callable[[str], Backend],
        secrets: Secrets,
        notices: Mapping[str, str],
    ) -> None:
        self.profiles = dict(profiles)
        self.secrets = secrets
        # By profile: a warning for every result whose data is not a live tenant's.
        self.notices = dict(notices)
        # What the user must set, where a server stays up without a usable configuration.
        self.setup_advice: str | None = None
        self.active = active and self.known(active)
        # False where several clients share the process, so that one cannot move the others.
        self.switchable = True
        self.reporter: Reporter | None = None
        # It says where new dumps go. None in a scenario, which must leave no file behind.
        self.config: Config | None = None
        # Where graphs are saved. None in a scenario too, but set in a server that replays.
        self.workspace: Path | None = None
        self.queries = QueryFolder()
        # Brings the profiles that are files up to date. It is called before each call.
        self.refresh: Callable[[], None] = lambda: None
        self._connect = connect
        self._backends: dict[str, Backend] = {}
        self._sessions: dict[str, Session] = {}

    def known(self, name: str | None) -> str:
        if self.setup_advice and name not in self.profiles:
            raise ToolError("invalid_configuration", self.setup_advice)
        if name is None:
            choices = ", ".join(name for name, each in self.profiles.items() if not each.is_made_up)
            raise ToolError("unknown_profile", f"No profile is active. Pass `profile`, one of: {choices}.")
        if name not in self.profiles:
            raise ToolError("unknown_profile", *unknown_name("profile", name, self.profiles))
        return name

    def session(self, name: str | None) -> Session:
        name = self.known(self.active if name is None else name)
        if name not in self._sessions:
            # The backend outlives sessions: the cap on parallel requests is the tenant's, not a session's.
            if name not in self._backends:
                self._backends[name] = self._connect(name)
            self._sessions[name] = Session(name, self.profiles[name], self._backends[name], self)
        return self._sessions[name]

    def switch(self, name: str) -> None:
        """A call in flight keeps the session it started with, so its data cannot land in a new one."""
        self._sessions.pop(self.known(name), None)
        self._sessions.pop(self.active or name, None)
        self.active = name

    def replace(self, name: str, profile: Profile, notice: str) -> None:
        """Takes in a profile that is new or has changed."""
        self.profiles[name] = profile
        self.notices[name] = notice
        self._sessions.pop(name, None)
        self._backends.pop(name, None)

    async def aclose(self) -> None:
        for backend in self._backends.values():
            await backend.transport.aclose()
