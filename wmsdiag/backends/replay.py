"""Backends that answer from a cassette."""

from dataclasses import replace
from functools import partial

import httpx

from wmsdiag.backends.live import DEMO_NOTICE
from wmsdiag.backends.recording import consent_question, log_question, recording
from wmsdiag.base.calls import Proposal
from wmsdiag.base.errors import ToolError
from wmsdiag.config.credentials import Credentials
from wmsdiag.config.profiles import DemoProfile, Profile
from wmsdiag.logs.questions import Answer, Question
from wmsdiag.privacy.identities import REPLACEMENTS, URL
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.recording.cassette import RecordedSettings
from wmsdiag.recording.player import Player, ReplayTransport
from wmsdiag.tools.session import Backend, SessionPool
from wmsdiag.wms.contract import REDACTED
from wmsdiag.wms.network import ENDPOINT

REPLAY_NOTICE = "This is replayed from a recording, not live data."


def replay_pool(player: Player) -> SessionPool:
    profiles = {name: _profile(settings) for name, settings in player.cassette.profiles.items()}
    secrets = {name: Secrets() for name in profiles}

    def connect(name: str) -> Backend:
        return recording(_replay_backend(player, name, URL, secrets[name]), name, URL)

    notices = {name: _notice(profile) for name, profile in profiles.items()}
    return SessionPool(profiles, player.cassette.profile, connect, secrets, notices)


def topping_up_pool(player: Player, name: str, profile: Profile, live: Backend) -> SessionPool:
    """Replays, but asks `live` for what the cassette lacks of the profile `name`. Calls keep only what it answered."""
    offline = replay_pool(player)
    secrets = {**offline.secrets, name: live.secrets}

    def connect(each: str) -> Backend:
        if each != name:
            return _replay_backend(player, each, URL, secrets[each])
        replayed = _replay_backend(player, name, profile.url, live.secrets)
        return _with_fallback(replayed, recording(live, name, profile.url))

    return SessionPool({**offline.profiles, name: profile}, offline.active, connect, secrets, offline.notices)


def _profile(settings: RecordedSettings) -> Profile:
    """The recorded profile, with the replacements of its identities."""
    identity = {key: REPLACEMENTS[key] for key in ("tenant", "username", "client_id")}
    kept = {key: value for key, value in settings if key != "origin"}
    model = DemoProfile if settings.origin == "demo" else Profile
    return model.model_validate({"url": URL, **identity, **kept})


def _notice(profile: Profile) -> str:
    return f"{REPLAY_NOTICE} {DEMO_NOTICE}" if profile.kind == "demo" else REPLAY_NOTICE


def _replay_backend(player: Player, name: str, url: str, secrets: Secrets) -> Backend:
    async def logs(question: Question) -> Answer:
        return Answer(**player.answer(name, "logs", log_question(question)))

    async def consent(proposal: Proposal) -> None:
        player.answer(name, "consent", consent_question(proposal))

    async def credentials() -> Credentials:
        if player.has_own(name, "credentials", {}):
            player.answer(name, "credentials", {})
        return Credentials(REDACTED, REDACTED)

    return Backend(
        transport=ReplayTransport(player, name, url),
        logs=logs,
        credentials=credentials,
        secrets=secrets,
        consent=consent,
        audit=lambda *_: None,
        now=partial(player.now, name),
        new_id=lambda: REPLACEMENTS["id"],
    )


def _with_fallback(replayed: Backend, live: Backend) -> Backend:
    async def logs(question: Question) -> Answer:
        try:
            return await replayed.logs(question)
        except ToolError as error:
            if error.code != "cassette_miss":
                raise
        return await live.logs(question)

    class Transport(httpx.AsyncBaseTransport):
        async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
            # A recorded token is of no use to the tenant.
            if request.extensions.get(ENDPOINT) != "token":
                try:
                    return await replayed.transport.handle_async_request(request)
                except ToolError:
                    # Consent that was merely replayed does not cover sending anything.
                    if request.extensions.get(ENDPOINT) == "command":
                        raise
            return await live.transport.handle_async_request(request)

        async def aclose(self) -> None:
            await live.transport.aclose()

    return replace(replayed, transport=Transport(), logs=logs, credentials=live.credentials)
