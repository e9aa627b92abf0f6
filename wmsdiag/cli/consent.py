"""Asks the person at the terminal to confirm a command."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from wmsdiag.base.calls import Consent, Proposal, refusal
from wmsdiag.cli.options import tell


def terminal_consent(*, yes: bool) -> Consent:
    async def consent(proposal: Proposal) -> None:
        if yes:
            if proposal.caution:
                tell(f"wmsdiag: warning: {proposal.caution}")
            return
        if not sys.stdin.isatty():
            raise refusal(f"there is no terminal to ask at. Pass --yes to confirm it. {proposal.caution}".rstrip())
        with _interruptible():
            print(f"{proposal}Send it? [y/N]: ", end="", file=sys.stderr, flush=True)
            answer = sys.stdin.readline()
        if not answer:
            raise refusal("the person cancelled.")
        if answer.strip().lower() not in ("y", "yes"):
            raise refusal("the person declined.")

    return consent


@contextmanager
def _interruptible() -> Iterator[None]:
    """Makes Ctrl+C, a closed terminal or a request to terminate raise KeyboardInterrupt, which can be audited.

    By itself, asyncio would keep a Ctrl+C until the question is answered, and the others would end the process at once.
    """
    before = {}
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if number := getattr(signal, name, None):
            before[number] = signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
