"""Desks on real tenants and on the demo tenant."""

import asyncio
import tempfile
import uuid
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path

import httpx

from wmsdiag import audit, credentials, demo
from wmsdiag.calls import Proposal, current_call
from wmsdiag.clock import Clock
from wmsdiag.config import DEMO, Config, Profile
from wmsdiag.credentials import Secrets
from wmsdiag.errors import InputError, ToolError
from wmsdiag.jsontext import map_strings
from wmsdiag.logs.questions import Answer, LogSource, Question
from wmsdiag.replay.tap import Traffic
from wmsdiag.scrubbing import Scrubber
from wmsdiag.suggest import unknown_name
from wmsdiag.tools.session import Desk, Link
from wmsdiag.wiring.tapping import tapped
from wmsdiag.wms.contract import contract_with
from wmsdiag.wms.network import CarefulTransport, ssl_context

DEMO_NOTICE = "This is the made-up demo tenant, not a real warehouse."


def profiles_of(config: Config) -> dict[str, Profile]:
    for name, settings in (*config.profiles.items(), (DEMO, config.demo)):
        try:
            contract_with(settings.endpoints)
        except InputError as error:
            raise InputError(f"{config.path}: profiles.{name}.{error}") from None
    identity = {"url": "http://demo.example", "tenant": demo.TENANT, "username": demo.USERNAME}
    return {
        **config.profiles,
        DEMO: Profile.model_validate({**identity, "client_id": demo.CLIENT_ID, **dict(config.demo)}),
    }


def chosen_profile(config: Config, name: str | None) -> str:
    """For a command that works on one tenant."""
    name = name or config.default
    if name is None and config.profiles:
        raise InputError(f"Choose a tenant with --profile: {', '.join(config.profiles)}.")
    if name is None:
        raise InputError(
            f"No tenant is configured. Add a profile to {config.path}, set WMSDIAG_URL, or pass --profile demo "
            "for the made-up demo tenant."
        )
    if name not in (names := [*config.profiles, DEMO]):
        raise InputError(f"{unknown_name('profile', name, names)[0]} Profiles are read from {config.path}.")
    return name


def live_desk(profiles: Mapping[str, Profile], active: str | None, traffic: Traffic | None, clock: Clock) -> Desk:
    def connect(name: str) -> Link:
        link = live_link(name, profiles[name], clock)
        return tapped(link, name, profiles[name], traffic) if traffic else link

    return Desk(profiles, active, connect, {DEMO: DEMO_NOTICE})


def secrets_of(name: str, profile: Profile) -> Secrets:
    return Secrets(demo.PASSWORD, demo.CLIENT_SECRET) if name == DEMO else credentials.fetch(profile)


def live_link(name: str, profile: Profile, clock: Clock) -> Link:
    async def consent(proposal: Proposal) -> None:
        call = current_call.get()
        await call.consent(proposal)
        # The time that a person takes is not the tenant's.
        call.started = clock.monotonic()

    # In a thread, because the keyring may put up a dialog.
    secrets = partial(asyncio.to_thread, secrets_of, name, profile)
    wire, logs = _demo_tenant(profile) if name == DEMO else _real_tenant(profile, clock)
    return Link(
        transport=CarefulTransport(wire, contract_with(profile.endpoints)["token"], profile.timeout, clock),
        logs=_without_secrets(logs, secrets),
        secrets=secrets,
        consent=consent,
        audit=partial(audit.append, clock=clock),
        now=clock.monotonic,
        new_id=lambda: str(uuid.uuid4()),
    )


def _without_secrets(logs: LogSource, secrets: Callable[[], Awaitable[Secrets]]) -> LogSource:
    async def ask(question: Question) -> Answer:
        scrubber = Scrubber()
        # Logs need no login, so missing secrets are no error here.
        with suppress(ToolError):
            scrubber.learn(*astuple(await secrets()))
        answer = await logs(question)
        items = map_strings(answer.items, scrubber.thoroughly)
        for item, raw in zip(items, answer.items, strict=True):
            # A pattern has lost the digits of a secret, and would show the rest.
            if "pattern" in item and (line := item["example"].partition("\n")[0]) not in raw["example"]:
                item["pattern"] = line
        return replace(answer, items=items)

    return ask


def _real_tenant(profile: Profile, clock: Clock) -> tuple[httpx.AsyncBaseTransport, LogSource]:
    from wmsdiag.logs.folders import LogFolders

    wire = httpx.AsyncHTTPTransport(verify=ssl_context(profile.url.startswith("https") and profile.verify))
    return wire, LogFolders([Path(each) for each in profile.log_dirs], timeout=profile.timeout, clock=clock.monotonic)


def _demo_tenant(profile: Profile) -> tuple[httpx.AsyncBaseTransport, LogSource]:
    # Imported here to keep them out of every other command's start-up.
    from wmsdiag.demo.app import create_app
    from wmsdiag.demo.logs import write_logs
    from wmsdiag.demo.tenant import Tenant
    from wmsdiag.logs.folders import LogFolders

    async def logs(question: Question) -> Answer:
        with tempfile.TemporaryDirectory(prefix="wmsdiag-", ignore_cleanup_errors=True) as folder:
            write_logs(Path(folder))
            return await LogFolders([Path(folder)], timeout=profile.timeout)(question)

    return httpx.ASGITransport(create_app(Tenant())), logs
