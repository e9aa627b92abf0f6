"""`wmsdiag proxy`."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from contextlib import aclosing, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from wmsdiag.backends.live import live_pool, profiles_of, secrets_of, tenant_profile
from wmsdiag.backends.replay import replay_pool
from wmsdiag.base.calls import Call, Proposal, current_call, refusal
from wmsdiag.base.clock import Clock
from wmsdiag.base.errors import InputError, WmsdiagError
from wmsdiag.base.jsontext import loads_or_text
from wmsdiag.cli.options import (
    HERE,
    ConfigOption,
    PortOption,
    ProfileOption,
    WorkspaceOption,
    tell,
    tell_about_recording,
)
from wmsdiag.config.audit import Event
from wmsdiag.config.loading import load_config
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.recording import storage
from wmsdiag.recording.har.reading import Har
from wmsdiag.recording.har.secrets import RedactingTransport
from wmsdiag.recording.interactions import Request, exchanges
from wmsdiag.recording.player import Player
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.recording.requests import without_named_secrets
from wmsdiag.recording.traffic import TrafficFile
from wmsdiag.tools.session import Session, SessionPool


def proxy(
    record: Annotated[
        Path | None, typer.Option(metavar="CASSETTE", help="Forward to the tenant, into this new file.")
    ] = None,
    replay: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Answer from this cassette or HAR file, offline.")
    ] = None,
    profile: ProfileOption = None,
    port: PortOption = 8766,
    https: Annotated[
        bool, typer.Option("--https", help="Use a throwaway certificate, and print its CA's path.")
    ] = False,
    ignore: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY", help="With --replay: a key of the query or body, such as a request id, not to match."
        ),
    ] = None,
    allow_commands: Annotated[
        bool, typer.Option("--allow-commands", help="Also forward commands, and all else that is not known to read.")
    ] = False,
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
) -> None:
    """Record or replay the traffic of any WMS client, on loopback. Stop it with Ctrl+C."""
    file = None
    policy = None
    secrets = None
    if replay and not record and not profile:
        advice = "Record it with `wmsdiag proxy --record`."
        traffic = storage.load_traffic(replay)
        if isinstance(traffic, Har):
            tell(traffic.summary)
            secrets = traffic.secrets
            traffic = traffic.cassette
            advice = "Do it in the browser, and export the HAR again with its content."
        pool = replay_pool(Player(traffic, advice, by_step=False, ignored_keys=ignore or ()))
    elif ignore:
        raise InputError("--ignore goes with --replay CASSETTE alone. A recording keeps every key.")
    elif record and not replay:
        settings = load_config(workspace, config_path)
        name, chosen = tenant_profile(settings, profile, "forward to")
        pool = live_pool({name: chosen}, name, Clock(), secrets_of(profiles_of(settings)))
        policy = RecordingPolicy(pool.profiles, pool.secrets, {})
        file = TrafficFile(record, name, policy)
        tell_about_recording(name, pool.profiles[name])
        if chosen.is_real_tenant:
            tell(f"A client's login and requests go to {' and '.join(chosen.urls)}")
    else:
        raise InputError("Pass either --record CASSETTE with a --profile, or --replay CASSETTE alone.")
    try:
        asyncio.run(_listen(pool, file, secrets, port, https=https, allow_commands=allow_commands or bool(replay)))
    finally:
        if file:
            tell(f"Recorded {file.close()} exchanges.")
        if policy and (notice := policy.notice()):
            tell(notice)


async def _listen(
    pool: SessionPool,
    file: TrafficFile | None,
    secrets: Secrets | None,
    port: int,
    *,
    https: bool,
    allow_commands: bool,
) -> None:
    """Runs the proxy until it is stopped. `secrets` are those of a replayed HAR, which a client may send again."""
    from wmsdiag.base.listening import LOOPBACK, serving, until_stopped
    from wmsdiag.recording.proxy import Proxy

    session = pool.session(pool.active or next(iter(pool.profiles), None))
    clock = Clock()

    async def done(request: Request, error: WmsdiagError | None) -> None:
        interactions = current_call.get().interactions
        answers = [each.summary for each in exchanges(interactions)]
        path = secrets.redact(request.path) if secrets else request.path
        tell(f"{request.method} {path}: {error.message if error else answers[0]}")
        try:
            if file:
                file.add(interactions)
        except InputError as unwritten:
            # The tenant has answered, perhaps to a command, so the client must still hear.
            tell(f"wmsdiag: warning: this exchange could not be recorded yet. {unwritten.message}")

    def call() -> Call:
        return Call(0, started=clock.monotonic())

    permit = _permit(session, allow_commands)
    transport = session.backend.transport
    if secrets:
        transport = RedactingTransport(transport, secrets)
    app = Proxy(transport, session.profile.url, session.client.contract, call, permit, done)
    with _certificate(https) as options:
        async with aclosing(pool), serving(app, LOOPBACK, port, lifespan="off", **options) as url:
            await until_stopped(lambda: print(f"Listening on {url}"))


def _permit(session: Session, allowed: bool) -> Callable[[Request], Awaitable[None]]:
    async def permit(request: Request) -> None:
        # The body of anything but a known command could hold another user's password.
        command = f"{request.method} {request.path}"
        body = without_named_secrets(request, session.backend.secrets).body
        sent = {"body": loads_or_text(body)} if request.endpoint == "command" else {}
        proposal = Proposal(session.name, session.profile.url, session.profile.tenant, command, sent)
        session.backend.audit(proposal, Event.FORWARDED if allowed else Event.BLOCKED)
        if not allowed:
            raise refusal("the proxy forwards only what is known to read, unless it is started with --allow-commands.")

    return permit


@contextmanager
def _certificate(https: bool) -> Iterator[dict[str, str]]:
    """Yields uvicorn's options for TLS. The CA's key is never written, so nobody can sign with it afterwards."""
    if not https:
        yield {}
        return
    import trustme

    authority = trustme.CA()
    with tempfile.TemporaryDirectory(prefix="wmsdiag-") as folder:
        ca = Path(folder, "ca.pem")
        certificate = Path(folder, "proxy.pem")
        authority.cert_pem.write_to_path(ca)
        authority.issue_cert("127.0.0.1", "localhost").private_key_and_cert_chain_pem.write_to_path(certificate)
        print(f"Trust this CA: {ca}")
        yield {"ssl_certfile": str(certificate)}
