"""Desks on a cassette."""

from dataclasses import replace
from functools import partial

import httpx

from wmsdiag.calls import Proposal
from wmsdiag.config import Profile
from wmsdiag.credentials import Secrets
from wmsdiag.errors import ToolError
from wmsdiag.logs.questions import Answer, Question
from wmsdiag.replay import standins
from wmsdiag.replay.cassette import Recorded
from wmsdiag.replay.player import Player, PlayingTransport
from wmsdiag.replay.tap import Traffic
from wmsdiag.scrubbing import REDACTED
from wmsdiag.tools.session import Desk, Link
from wmsdiag.wiring.live import DEMO_NOTICE
from wmsdiag.wiring.tapping import consent_question, log_question, tapped
from wmsdiag.wms.network import ENDPOINT

REPLAY_NOTICE = "This is replayed from a recording, not live data."


def replay_desk(player: Player, traffic: Traffic) -> Desk:
    recorded = player.cassette.profiles
    profiles = {name: _stand_in(settings) for name, settings in recorded.items()}
    notices = {name: REPLAY_NOTICE + f" {DEMO_NOTICE}" * (each.origin == "demo") for name, each in recorded.items()}

    def connect(name: str) -> Link:
        return tapped(_replayed_link(player, name, standins.URL), name, profiles[name], traffic)

    return Desk(profiles, player.cassette.profile, connect, notices)


def topping_up_desk(player: Player, name: str, live: Link, profile: Profile, fetched: Traffic) -> Desk:
    """Replays, but asks `live` for what the cassette lacks of the profile `name`. Only that goes into `fetched`."""
    offline = replay_desk(player, Traffic())

    def connect(each: str) -> Link:
        if each != name:
            return offline.session(each).link
        return _with_fallback(_replayed_link(player, name, profile.url), tapped(live, name, profile, fetched))

    return Desk({**offline.profiles, name: profile}, offline.active, connect, offline.notices)


def _stand_in(settings: Recorded) -> Profile:
    identity = {key: standins.STAND_INS[key] for key in ("tenant", "username", "client_id")}
    behaviour = {key: value for key, value in settings if key != "origin"}
    return Profile.model_validate({"url": standins.URL, **identity, **behaviour})


def _replayed_link(player: Player, name: str, url: str) -> Link:
    async def logs(question: Question) -> Answer:
        return Answer(**player.answer(name, "logs", log_question(question)))

    async def consent(proposal: Proposal) -> None:
        player.answer(name, "consent", consent_question(proposal))

    async def secrets() -> Secrets:
        if player.has_own(name, "credentials", {}):
            player.answer(name, "credentials", {})
        return Secrets(REDACTED, REDACTED)

    return Link(
        transport=PlayingTransport(player, name, url),
        logs=logs,
        secrets=secrets,
        consent=consent,
        audit=lambda *_: None,
        now=partial(player.now, name),
        new_id=lambda: standins.STAND_INS["id"],
    )


def _with_fallback(replayed: Link, live: Link) -> Link:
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

    return replace(replayed, transport=Transport(), logs=logs, secrets=live.secrets)
