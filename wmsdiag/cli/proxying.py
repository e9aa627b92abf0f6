"""`proxy`."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from contextlib import aclosing, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from wmsdiag import config
from wmsdiag.calls import Call, Proposal, current_call, refusal
from wmsdiag.cli.options import HERE, ConfigOption, PortOption, ProfileOption, WorkspaceOption, tell
from wmsdiag.clock import Clock
from wmsdiag.errors import InputError, WmsdiagError
from wmsdiag.harness.capture import Capture
from wmsdiag.harness.scribe import Scribe
from wmsdiag.jsontext import loads_or_text
from wmsdiag.replay import storage
from wmsdiag.replay.entries import Request, exchanges
from wmsdiag.replay.player import Player
from wmsdiag.replay.tap import Traffic
from wmsdiag.tools.session import Desk, Session
from wmsdiag.wiring.live import chosen_profile, live_desk, profiles_of
from wmsdiag.wiring.replayed import replay_desk


def proxy(
    record: Annotated[
        Path | None, typer.Option(metavar="CASSETTE", help="Forward to the tenant, into this new file.")
    ] = None,
    replay: Annotated[Path | None, typer.Option(metavar="CASSETTE", help="Answer from this file, offline.")] = None,
    profile: ProfileOption = None,
    port: PortOption = 8766,
    https: Annotated[
        bool, typer.Option("--https", help="Use a throwaway certificate, and print its CA's path.")
    ] = False,
    allow_commands: Annotated[bool, typer.Option("--allow-commands", help="Forward commands too.")] = False,
    workspace: WorkspaceOption = HERE,
    config_path: ConfigOption = None,
) -> None:
    """Record or replay the traffic of any WMS client, on loopback. Stop it with Ctrl+C."""
    traffic, capture = Traffic(), None
    if replay and not record and not profile:
        desk = replay_desk(
            Player(storage.load(replay), "Record it with `wmsdiag proxy --record`.", by_step=False), traffic
        )
    elif record and not replay:
        settings = config.load(workspace, config_path)
        name = chosen_profile(settings, profile)
        desk = live_desk(profiles_of(settings), name, traffic, Clock())
        if record.exists():
            raise InputError(f"{record}: exists. Choose another name, or delete it first.")
        scribe = Scribe(desk.profiles)
        capture = Capture(record, name, scribe)
        if notice := scribe.notice(name):
            tell(notice)
    else:
        raise InputError("Pass either --record CASSETTE with a --profile, or --replay CASSETTE alone.")
    asyncio.run(_listen(desk, traffic, capture, port, https=https, allow_commands=allow_commands or bool(replay)))


async def _listen(
    desk: Desk, traffic: Traffic, capture: Capture | None, port: int, *, https: bool, allow_commands: bool
) -> None:
    from wmsdiag.listening import LOOPBACK, serving, until_stopped
    from wmsdiag.replay.proxy import Proxy

    session, clock = desk.session(desk.active or next(iter(desk.profiles), None)), Clock()

    async def done(request: Request, error: WmsdiagError | None) -> None:
        entries = traffic.of(current_call.get())
        answers = [str(each.response.failure or each.response.status) for each in exchanges(entries)]
        tell(f"{request.method} {request.path}: {error.message if error else answers[0]}")
        if capture:
            await capture.add(entries)

    def call() -> Call:
        return Call(0, started=clock.monotonic())

    app = Proxy(
        session.link.transport,
        session.profile.url,
        session.client.contract,
        call,
        _permit(session, allow_commands),
        done,
    )
    try:
        with _certificate(https) as options:
            async with aclosing(desk), serving(app, LOOPBACK, port, lifespan="off", **options) as url:
                await until_stopped(lambda: print(f"Listening on {url}"))
    finally:
        if capture:
            tell(f"Recorded {await capture.close()} exchanges.")


def _permit(session: Session, allowed: bool) -> Callable[[Request], Awaitable[None]]:
    async def permit(request: Request) -> None:
        # The body of anything but a known command could hold another user's password.
        command = f"{request.method} {request.path}"
        sent = {"body": loads_or_text(request.body)} if request.endpoint == "command" else {}
        proposal = Proposal(session.name, session.profile.url, session.profile.tenant, command, sent)
        session.link.audit(proposal, "forwarded by the proxy" if allowed else "blocked by the proxy")
        if not allowed:
            raise refusal("the proxy blocks commands. Start it with --allow-commands to let them through.")

    return permit


@contextmanager
def _certificate(https: bool) -> Iterator[dict[str, str]]:
    """uvicorn's options. The CA's own key is never written, so trusting it risks nothing once the proxy has gone."""
    if not https:
        yield {}
        return
    import trustme

    authority = trustme.CA()
    with tempfile.TemporaryDirectory(prefix="wmsdiag-") as folder:
        ca, certificate = Path(folder, "ca.pem"), Path(folder, "proxy.pem")
        authority.cert_pem.write_to_path(ca)
        authority.issue_cert("127.0.0.1", "localhost").private_key_and_cert_chain_pem.write_to_path(certificate)
        print(f"Trust this CA: {ca}")
        yield {"ssl_certfile": str(certificate)}
