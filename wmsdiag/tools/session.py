"""What tools work with: one profile's session, and the desk that holds all profiles."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

import httpx

from wmsdiag.calls import Consent, Proposal
from wmsdiag.config import DEMO, Profile
from wmsdiag.credentials import Secrets
from wmsdiag.errors import ToolError
from wmsdiag.jsontext import Object
from wmsdiag.logs.questions import LogSource
from wmsdiag.suggest import unknown_name
from wmsdiag.wms.catalog import Catalog
from wmsdiag.wms.client import Client
from wmsdiag.wms.dictionary import Dictionary

# Takes a call_id, a summary and an expect, and returns the paths it wrote.
Reporter = Callable[[str, str, Object | None], Awaitable[Object]]


@dataclass(frozen=True)
class Link:
    """The seam: all that a session has of the world. Behind it is a tenant, a recorder or a cassette."""

    transport: httpx.AsyncBaseTransport
    logs: LogSource
    secrets: Callable[[], Awaitable[Secrets]]
    consent: Consent
    audit: Callable[[Proposal, str], None]
    # Seconds, for the age of caches.
    now: Callable[[], float]
    # For a command.
    new_id: Callable[[], str]


class Session:
    def __init__(self, name: str, profile: Profile, link: Link) -> None:
        self.name = name
        self.profile = profile
        self.link = link
        self.client = Client(profile, link.transport, link.secrets)
        self.catalog = Catalog(self.client, link.now, profile.cache_ttl)
        self.dictionary = Dictionary(self.client, link.now, profile.cache_ttl)


class Desk:
    def __init__(
        self,
        profiles: Mapping[str, Profile],
        active: str | None,
        connect: Callable[[str], Link],
        notices: Mapping[str, str],
    ) -> None:
        self.profiles = profiles
        # By profile: a warning for every result whose data is not a live tenant's.
        self.notices = notices
        self.active = active and self.known(active)
        # False where several clients share the process, so that one cannot move the others.
        self.switchable = True
        self.reporter: Reporter | None = None
        self._connect = connect
        self._links: dict[str, Link] = {}
        self._sessions: dict[str, Session] = {}

    def known(self, name: str | None) -> str:
        if name is None:
            choices = ", ".join(each for each in self.profiles if each != DEMO)
            raise ToolError("unknown_profile", f"No profile is active. Pass `profile`, one of: {choices}.")
        if name not in self.profiles:
            raise ToolError("unknown_profile", *unknown_name("profile", name, self.profiles))
        return name

    def session(self, name: str | None) -> Session:
        name = self.known(self.active if name is None else name)
        if name not in self._sessions:
            # The link outlives sessions: the cap on parallel requests is the tenant's, not a session's.
            if name not in self._links:
                self._links[name] = self._connect(name)
            self._sessions[name] = Session(name, self.profiles[name], self._links[name])
        return self._sessions[name]

    def switch(self, name: str) -> None:
        """A call in flight keeps the session it started with, so its data cannot land in a new one."""
        self._sessions.pop(self.known(name), None)
        self._sessions.pop(self.active or name, None)
        self.active = name

    async def aclose(self) -> None:
        for link in self._links.values():
            await link.transport.aclose()
