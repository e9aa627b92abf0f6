"""Backends on real tenants, the demo tenant and dumps."""

import asyncio
import uuid
from collections.abc import Callable, Iterator, Mapping
from dataclasses import astuple, replace
from datetime import datetime
from pathlib import Path

import httpx

from wmsdiag import demo
from wmsdiag.backends.dumps import dump_profiles, dumped_tenant
from wmsdiag.backends.notices import notice_of
from wmsdiag.backends.passing_faults import PassingFaults
from wmsdiag.backends.recording import recording
from wmsdiag.backends.workspace_files import read_data_file
from wmsdiag.base.calls import Proposal, current_call
from wmsdiag.base.clock import Clock
from wmsdiag.base.data_files import DataFile, FileQuestion
from wmsdiag.base.errors import InputError
from wmsdiag.base.suggest import unknown_name
from wmsdiag.base.times import Time
from wmsdiag.config import audit, credentials, trust
from wmsdiag.config.credentials import Credentials
from wmsdiag.config.loading import Config
from wmsdiag.config.profiles import DEMO, DUMP_PREFIX, DemoProfile, DumpProfile, Profile
from wmsdiag.logs.answering import Logs
from wmsdiag.logs.disk import labelled
from wmsdiag.logs.index import Indexes
from wmsdiag.logs.questions import ListFiles, Question
from wmsdiag.privacy.names import names_a_secret
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.tools.registry import queries_of
from wmsdiag.tools.session import Backend, SessionPool
from wmsdiag.wms.contract import REDACTED, contract_with
from wmsdiag.wms.network import RetryTransport, ssl_context

_DEMO_CREDENTIALS = Credentials(demo.PASSWORD, demo.CLIENT_SECRET)


def profiles_of(config: Config) -> dict[str, Profile]:
    for name, settings in (*config.profiles.items(), (DEMO, config.demo)):
        try:
            contract_with(settings.endpoints)
        except InputError as error:
            raise InputError(f"{config.path}: profiles.{name}.{error}") from None
    identity = {"url": "http://demo.example", "tenant": demo.TENANT, "username": demo.USERNAME}
    chosen = {key: getattr(config.demo, key) for key in config.demo.model_fields_set}
    return {
        **config.profiles,
        # Its people are made up, and pseudonyms would make its recordings differ from one machine to another.
        DEMO: DemoProfile.model_validate({**identity, "client_id": demo.CLIENT_ID, "mask_personal": False, **chosen}),
        **dump_profiles(config.dumps, {}),
    }


def chosen_profile(config: Config, name: str | None) -> str:
    """Returns the name of the profile that a command works on: the one given, or else the default."""
    profiles = profiles_of(config)
    choices = [each for each in profiles if each != DEMO]
    name = name or config.default
    if name is None and len(choices) == 1 and not config.profiles:
        (name,) = choices
    if name is None and choices:
        raise InputError(f"Choose a tenant with --profile: {', '.join(choices)}.")
    if name is None:
        raise InputError(
            f"No tenant is configured. Add a profile to {config.path}, set WMSDIAG_URL, or pass --profile demo "
            "for the made-up demo tenant."
        )
    if name not in profiles:
        source = f"Profiles are read from {config.path}."
        if name.startswith(DUMP_PREFIX):
            source = f"Dumps are the .wmsdump files in {config.dumps}."
        raise InputError(f"{unknown_name('profile', name, profiles)[0]} {source}")
    if isinstance(chosen := profiles[name], DumpProfile) and chosen.problem:
        raise InputError(chosen.problem)
    return name


def tenant_profile(config: Config, name: str | None, purpose: str) -> tuple[str, Profile]:
    """Returns the chosen profile for a command that needs a connection to a tenant. A dump is refused."""
    name = chosen_profile(config, name)
    profile = profiles_of(config)[name]
    if profile.kind == "dump":
        raise InputError(f"{name} is a dump, so there is no tenant to {purpose}. Pass a tenant's profile.")
    return name, profile


def workspace_pool(config: Config, active: str | None, clock: Clock) -> SessionPool:
    """Returns a pool of every profile. A dump can be used as soon as it is in the folder."""
    profiles = profiles_of(config)
    pool = live_pool(profiles, active, clock, secrets_of(profiles), workspace=config.workspace)

    def refresh() -> None:
        known = {name: each for name, each in pool.profiles.items() if isinstance(each, DumpProfile)}
        for name, profile in dump_profiles(config.dumps, known).items():
            pool.replace(name, profile, notice_of(profile))

    pool.config = config
    pool.workspace = config.workspace
    pool.queries = queries_of(config.workspace)
    pool.refresh = refresh
    return pool


def live_pool(
    profiles: Mapping[str, Profile],
    active: str | None,
    clock: Clock,
    secrets: Secrets,
    *,
    is_recorded: bool = True,
    faults: PassingFaults | None = None,
    workspace: Path | None = None,
) -> SessionPool:
    """Returns a pool of live sessions. Without `is_recorded` its calls keep no replies, which could fill the memory.

    `faults` is told of each failed read that may not fail again. Tools may read the data files in `workspace`.
    """

    def connect(name: str) -> Backend:
        profile = pool.profiles[name]
        backend = live_backend(profile, secrets, clock, workspace)
        if faults is not None:
            backend = faults.watching(backend)
        return recording(backend, name, profile) if is_recorded else backend

    notices = {name: notice for name, profile in profiles.items() if (notice := notice_of(profile))}
    pool = SessionPool(profiles, active, connect, secrets, notices)
    return pool


def secrets_of(profiles: Mapping[str, Profile]) -> Secrets:
    """Returns the secrets of all the profiles, because one tenant may hold another's password."""

    def look_up() -> Iterator[str]:
        for profile in profiles.values():
            if profile.kind == "live":
                yield from credentials.available(profile)
            elif profile.kind == "demo":
                yield from astuple(_DEMO_CREDENTIALS)

    secrets = Secrets(look_up)
    for profile in profiles.values():
        for override in profile.endpoints.values():
            secrets.add_passwords(*(value for name, value in (override.headers or {}).items() if names_a_secret(name)))
    return secrets


def live_backend(profile: Profile, secrets: Secrets, clock: Clock, workspace: Path | None = None) -> Backend:
    async def fetch_credentials() -> Credentials:
        if profile.kind == "dump":
            return Credentials(REDACTED, REDACTED)
        found = _DEMO_CREDENTIALS
        if profile.kind == "live":
            # In a thread, because the keyring may put up a dialog.
            found = await asyncio.to_thread(credentials.fetch, profile)
        secrets.add_passwords(*astuple(found))
        return found

    async def consent(proposal: Proposal) -> None:
        call = current_call.get()
        await call.consent(replace(proposal, caution=audit.caution_about(_as_audited(proposal, audit_policy()))))
        # The time that a person takes is not the tenant's.
        call.started = clock.monotonic()

    def audit_policy() -> Policy:
        secrets.load()
        return Policy([profile], secrets)

    def append_to_audit_log(proposal: Proposal, event: str) -> None:
        policy = audit_policy()
        # The command goes first, because the event may quote its properties.
        audited = _as_audited(proposal, policy)
        audit.append(audited, policy.text(str(event)), clock)

    def local_time() -> datetime:
        if isinstance(profile, DumpProfile) and profile.contents:
            return datetime.fromisoformat(profile.contents.taken_at)
        if profile.kind == "live":
            return _local_now(profile, clock)
        return logs(ListFiles(offset=0, limit=1)).now

    async def read_file(question: FileQuestion) -> DataFile:
        return await asyncio.to_thread(read_data_file, workspace, question.file)

    if isinstance(profile, DumpProfile):
        wire, logs = dumped_tenant(profile, clock.monotonic)
    elif profile.kind == "demo":
        wire, logs = _demo_tenant()
    else:
        wire, logs = _real_tenant(profile, clock)
    return Backend(
        transport=RetryTransport(wire, contract_with(profile.endpoints), profile.timeout, clock),
        logs=logs,
        credentials=fetch_credentials,
        secrets=secrets,
        consent=consent,
        audit=append_to_audit_log,
        now=clock.monotonic,
        new_id=lambda: str(uuid.uuid4()),
        local_time=local_time,
        saved_expression=lambda question, expression: expression,
        read_file=read_file,
        is_copy=profile.is_copy,
    )


def _as_audited(proposal: Proposal, policy: Policy) -> Proposal:
    (properties,) = policy.rows([proposal.properties])
    return replace(proposal, command=policy.without_secrets(proposal.command), properties=properties)


def _local_now(profile: Profile, clock: Clock) -> datetime:
    """Returns the time in the tenant's local zone, or else in this machine's."""
    return Time.of(clock.now().astimezone(profile.zones.local)).moment


def _real_tenant(profile: Profile, clock: Clock) -> tuple[httpx.AsyncBaseTransport, Callable[[Question], Logs]]:
    trust.require_certificate(profile)
    uses_tls = any(url.startswith("https") for url in profile.urls)
    wire = httpx.AsyncHTTPTransport(verify=ssl_context(uses_tls and profile.verify))
    folders = labelled([Path(each) for each in profile.log_dirs])
    indexes = Indexes()

    def logs(question: Question) -> Logs:
        trust.require_log_dirs(profile)
        return Logs(folders, _local_now(profile, clock), clock.monotonic, indexes)

    return wire, logs


def _demo_tenant() -> tuple[httpx.AsyncBaseTransport, Callable[[Question], Logs]]:
    # Imported here to keep them out of every other command's start-up.
    from wmsdiag.demo.app import create_app
    from wmsdiag.demo.logs import folder
    from wmsdiag.demo.model import NOW
    from wmsdiag.demo.tenant import Tenant

    return httpx.ASGITransport(create_app(Tenant())), lambda question: Logs([folder(question)], NOW)
