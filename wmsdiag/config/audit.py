"""The log of every attempt to run a command. It lives outside the workspace, which people commit."""

import getpass
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import Any

from wmsdiag.base import files
from wmsdiag.base.calls import Proposal
from wmsdiag.base.clock import Clock
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import Object, loads_or_text
from wmsdiag.config.profiles import origin_of, state_folder


class Event(StrEnum):
    """What became of a command. A line's `event` is one of these, perhaps followed by a colon and the details."""

    REFUSED = "refused"
    # It is about to be sent. One of the next four follows, unless the process is killed.
    CONFIRMED = "confirmed"
    DONE = "done"
    # The tenant replied with a status of success, and a body that says neither that it worked nor that it failed.
    ANSWERED = "answered"
    FAILED = "failed"
    UNKNOWN = "unknown"
    FORWARDED = "forwarded by the proxy"
    BLOCKED = "blocked by the proxy"


def path() -> Path:
    return state_folder() / "audit.jsonl"


def append(proposal: Proposal, event: str, clock: Clock) -> None:
    line = {"time": clock.now().isoformat(timespec="seconds"), "event": event, **_fields(proposal)}
    with suppress(OSError, KeyError):
        line["os_user"] = getpass.getuser()
    try:
        with _locked():
            files.append_line(path(), json.dumps(line))
    except OSError as error:
        raise InputError(f"The audit log {path()} cannot be written ({error.strerror}). Make it writable.") from None


def rewrite(change: Callable[[bytes], bytes]) -> None:
    """Replaces the log's lines by what `change` makes of them, and loses none that is added meanwhile."""
    replaced = path().with_suffix(".replaced")
    with _locked():
        replaced.unlink(missing_ok=True)
        # A server of an earlier release takes no lock. What it adds meanwhile can be read under this second name.
        replaced.hardlink_to(path())
        try:
            lines = replaced.read_bytes()
            files.write_bytes(path(), change(lines), private=True)
            for late in replaced.read_bytes()[len(lines) :].splitlines():
                files.append_line(path(), change(late).decode(errors="replace"))
        finally:
            replaced.unlink()


def caution_about(proposal: Proposal) -> str:
    """Returns a warning if the same command was sent before and may have run, or else an empty text.

    `proposal` must be redacted as for `append`. The doubt lasts until the tenant has accepted a repeat.
    """
    # When each attempt was sent.
    in_flight: list[str] = []
    unknown: list[str] = []
    for line in _lines_about(proposal):
        event = str(line.get("event")).partition(":")[0]
        if event == Event.CONFIRMED:
            in_flight.append(str(line.get("time")))
        elif event in (Event.DONE, Event.ANSWERED):
            in_flight.clear()
            unknown.clear()
        elif event == Event.UNKNOWN:
            unknown.append(in_flight.pop() if in_flight else str(line.get("time")))
        elif event not in (Event.REFUSED, Event.FORWARDED, Event.BLOCKED) and in_flight:
            in_flight.pop()
    if not in_flight and not unknown:
        return ""
    return (
        f"This is a repeat. The same command was already sent at {max(in_flight + unknown)}, and its outcome is "
        "unknown: it may have run. Check the data first, or the change may be made twice."
    )


@contextmanager
def _locked() -> Iterator[None]:
    from filelock import FileLock  # Slow to import, and most starts send no command.

    path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path().with_suffix(".lock"), mode=0o600):
        yield


def _fields(proposal: Proposal) -> Object:
    return {
        "profile": proposal.profile,
        "url": proposal.url,
        "tenant": proposal.tenant,
        "command": proposal.command,
        "properties": proposal.properties,
    }


def _lines_about(proposal: Proposal) -> Iterator[Object]:
    wanted = _identity(_fields(proposal))
    try:
        with path().open(encoding="utf-8", errors="replace") as log:
            for text in log:
                line = loads_or_text(text)
                # A line may have been cut short by a full disk.
                if isinstance(line, dict) and _identity(line) == wanted:
                    yield line
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError(f"The audit log {path()} cannot be read ({error.strerror}). Make it readable.") from None


def _identity(line: Object) -> tuple[object, ...]:
    """Returns what two attempts share if they make the same change, however it is spelt."""
    name_without_assembly = str(line.get("command")).partition(",")[0].strip()
    return (
        origin_of(str(line.get("url"))),
        str(line.get("tenant")).casefold(),
        name_without_assembly.casefold(),
        _without_spelling(line.get("properties")),
    )


def _without_spelling(value: Any) -> Any:
    """Makes `5`, `5.0` and `"5"` alike, and keys that differ only in case. A null counts as left out."""
    if isinstance(value, dict):
        return {key.casefold(): _without_spelling(each) for key, each in value.items() if each is not None}
    if isinstance(value, list):
        return [_without_spelling(each) for each in value]
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip().casefold()
