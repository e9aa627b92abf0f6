"""The append-only files that keep a recording through a crash, at the same cost for every call."""

import json
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import Field

from wmsdiag import __version__
from wmsdiag.base import files, formats
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import Object
from wmsdiag.base.validation import Invalid, Model, validate
from wmsdiag.recording import storage
from wmsdiag.recording.calls import PrivateCall
from wmsdiag.recording.cassette import Cassette, RecordedSettings
from wmsdiag.recording.interactions import Interaction, SideCall, exchanges
from wmsdiag.recording.recorder import Recording
from wmsdiag.recording.schema import Release


class _AppendOnlyFile:
    """A new file, readable by its owner alone, that grows by whole pieces and always ends in `footer`.

    A piece for which the disk has no room is tried again with the next one.
    """

    def __init__(self, path: Path, header: str, footer: str = "") -> None:
        self.path = path
        self._footer = footer.encode()
        self._waiting = deque([header.encode()])
        self._size = 0
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = open(path, "xb", buffering=0, opener=files.private_opener)  # noqa: SIM115
        except FileExistsError:
            raise InputError(f"{path}: exists. Choose another name, or delete it first.") from None
        except OSError as error:
            raise files.unwritable(path, error) from None
        try:
            self._extend()
        except InputError:
            self.close()
            path.unlink()
            raise

    def close(self) -> None:
        self._file.close()

    def _extend(self, *pieces: str) -> None:
        self._waiting.extend(piece.encode() for piece in pieces)
        try:
            while self._waiting:
                self._write(self._waiting[0] + self._footer)
                self._size += len(self._waiting.popleft())
        except OSError as error:
            with suppress(OSError):
                self._write(self._footer)
                self._file.truncate()
            raise files.unwritable(self.path, error) from None

    def _write(self, data: bytes) -> None:
        self._file.seek(self._size)
        rest = memoryview(data)
        # A disk that fills up takes part of the data without an error.
        while rest:
            rest = rest[self._file.write(rest) :]


class CallJournal(_AppendOnlyFile):
    """A conversation's journal: a line of JSON for its title and first profile, then one for each call."""

    def __init__(self, path: Path, title: str, profile: str | None, settings: Mapping[str, RecordedSettings]) -> None:
        super().__init__(path, _header_line(title, profile, settings, __version__))

    def append(self, call: PrivateCall, settings: Mapping[str, RecordedSettings]) -> None:
        self._extend("\n" + _call_line(call, settings, __version__))


class CassetteJournal(_AppendOnlyFile):
    """A journal that is itself a valid cassette at every moment, for a command that may be ended by killing it."""

    def __init__(self, path: Path, profile: str, settings: RecordedSettings) -> None:
        super().__init__(path, storage.opening(Cassette(profile, {profile: settings}, [])), storage.CLOSING)
        self._separator = "\n"

    def append(self, call: PrivateCall, settings: Mapping[str, RecordedSettings]) -> None:
        pieces = []
        for exchange in exchanges(call.interactions):
            pieces.append(self._separator + json.dumps(storage.to_interaction(exchange)))
            self._separator = ",\n"
        self._extend(*pieces)


@dataclass(frozen=True)
class Contents:
    """All that can be read of a conversation's journal."""

    # None if the first line is damaged.
    title: str | None
    recording: Recording
    recorded_by: str = __version__
    # The numbers of the lines that cannot be read, counted from 1.
    damaged_lines: list[int] = field(default_factory=list)

    @property
    def damage(self) -> str | None:
        """Names the damaged lines, if there are any."""
        if not self.damaged_lines:
            return None
        noun = "line" if len(self.damaged_lines) == 1 else "lines"
        return f"{noun} {', '.join(map(str, self.damaged_lines))} cannot be read"


class _JournalLine(Model):
    """What every line holds, so that each can be read though another is damaged."""

    format_version: int | None = None
    recorded_by: Release
    profiles: dict[str, RecordedSettings]


class _HeaderLine(_JournalLine):
    """The first line."""

    title: str
    profile: str | None


class _CalledTool(Model):
    """A tool's name and arguments."""

    call: str
    args: Object


class _CallLine(_JournalLine):
    """One call. Its own profile is the first in `profiles`."""

    number: int = Field(ge=1)
    step: _CalledTool
    error: str | None
    interactions: list[Object]
    # Its side calls.
    notes: list[Object]
    needs: list[int]


def read(path: Path) -> Contents:
    """Reads a CallJournal, passing over its damaged lines. Raises OSError, or NewerFormat."""
    header = None
    calls = []
    profiles: dict[str, RecordedSettings] = {}
    recorded_by = __version__
    damaged_lines = []
    for number, parsed in _parsed_lines(path).items():
        try:
            line: _JournalLine
            if "title" in parsed:
                line = header = validate(_HeaderLine, parsed, noun="key")
            else:
                line = validate(_CallLine, parsed, noun="key")
                calls.append(_call_of(line))
        except (Invalid, ValueError):
            damaged_lines.append(number)
            continue
        profiles |= line.profiles
        recorded_by = line.recorded_by
    calls.sort(key=lambda call: call.number)
    if header is None:
        first_profile = calls[0].profile if calls else None
        return Contents(None, Recording(first_profile, profiles, calls), recorded_by, damaged_lines)
    return Contents(header.title, Recording(header.profile, profiles, calls), recorded_by, damaged_lines)


def to_text(contents: Contents) -> str:
    """The journal that `read` would read as these contents."""
    recording = contents.recording
    release = contents.recorded_by
    lines = [_header_line(contents.title or "", recording.profile, recording.profiles, release)]
    for call in recording.calls:
        settings = {name: recording.profiles[name] for name in call.profiles}
        lines.append(_call_line(call, settings, release))
    return "\n".join(lines)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Holds a journal's lock, or raises TimeoutError if another process has it.

    The system releases the lock when its process ends, which is how others know that a journal's server is gone.
    """
    from filelock import FileLock  # Slow to import, and most starts have no journal.

    lock = FileLock(path.with_suffix(".lock"), blocking=False)
    lock.acquire()
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            path.with_suffix(".lock").unlink()


def _parsed_lines(path: Path) -> dict[int, Object]:
    """The lines that are not blank, by their number and in today's format. One that is not JSON is an empty object."""
    lines: dict[int, Object] = {}
    with path.open("rb") as file:
        for number, text in enumerate(file, start=1):
            if text.strip():
                lines[number] = _object_in(text)
    versions = [line["format_version"] for line in lines.values() if type(line.get("format_version")) is int]
    formats.convert("journal", {"lines": list(lines.values())}, max([1, *versions]), str(path))
    return lines


def _object_in(text: bytes) -> Object:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}


def _call_of(line: _CallLine) -> PrivateCall:
    interactions: list[Interaction] = [storage.from_interaction(each) for each in line.interactions]
    interactions += [storage.from_side_call(each) for each in line.notes]
    if any(each.profile not in line.profiles for each in interactions):
        raise ValueError("an interaction is of an unknown profile")
    return PrivateCall(
        profile=next(iter(line.profiles), None),
        interactions=interactions,
        number=line.number,
        tool=line.step.call,
        args=line.step.args,
        error=line.error,
        needs=line.needs,
    )


def _header_line(title: str, profile: str | None, settings: Mapping[str, RecordedSettings], release: str) -> str:
    return _line({"title": title, "profile": profile}, settings, release)


def _call_line(call: PrivateCall, settings: Mapping[str, RecordedSettings], release: str) -> str:
    http = []
    side_calls = []
    for each in call.interactions:
        if isinstance(each, SideCall):
            side_calls.append(storage.to_side_call(each) | {"kind": each.kind, "serial": each.serial})
        else:
            http.append(storage.to_interaction(each) | {"serial": each.serial})
    parts = {
        "number": call.number,
        "step": {"call": call.tool, "args": call.args},
        "error": call.error,
        "interactions": http,
        "notes": side_calls,
        "needs": call.needs,
    }
    return _line(parts, settings, release)


def _line(parts: Object, settings: Mapping[str, RecordedSettings], release: str) -> str:
    profiles = {name: each.model_dump(exclude_none=True) for name, each in settings.items()}
    about = {"format_version": formats.version_of("journal"), "recorded_by": release, "profiles": profiles}
    return json.dumps(about | parts)
