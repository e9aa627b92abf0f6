"""The log of every attempt to run a command. It lives outside the workspace, which people commit."""

import getpass
import json
import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import platformdirs

from wmsdiag.base import files
from wmsdiag.base.calls import Proposal
from wmsdiag.base.clock import Clock
from wmsdiag.base.errors import InputError


def path() -> Path:
    return platformdirs.user_state_path("wmsdiag", appauthor=False) / "audit.jsonl"


def append(proposal: Proposal, event: str, clock: Clock) -> None:
    line = {"time": clock.now().isoformat(timespec="seconds"), "event": event, **asdict(proposal)}
    with suppress(OSError, KeyError):
        line["os_user"] = getpass.getuser()
    try:
        path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(path(), "a", encoding="utf-8", opener=files.private_opener) as log:
            log.write(json.dumps(line) + "\n")
            log.flush()
            os.fsync(log.fileno())
    except OSError as error:
        raise InputError(f"The audit log {path()} cannot be written ({error.strerror}). Make it writable.") from None
