"""The append-only files that keep a recording through a crash, at the same cost for every call."""

import json
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from wmsdiag.base import files
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import Object
from wmsdiag.recording import storage
from wmsdiag.recording.calls import SanitizedCall
from wmsdiag.recording.cassette import Cassette, RecordedSettings
from wmsdiag.recording.interactions import Exchange, Interaction, SideCall, exchanges
from wmsdiag.recording.recorder import Recording
from wmsdiag.wms.contract import CATALOGUES


class _AppendOnlyFile:
    """A new file that grows by whole pieces, and ends in `footer`. A piece that does not fit waits for the next."""

    def __init__(self, path: Path, header: str, footer: str = "") -> None:
        self.path = path
        self._footer = footer.encode()
        self._waiting = deque([header.encode()])
        self._size = 0
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("xb", buffering=0)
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
        super().__init__(path, json.dumps({"title": title, "profile": profile, "profiles": _dumped(settings)}))

    def append(self, call: SanitizedCall, settings: Mapping[str, RecordedSettings]) -> None:
        http = exchanges(call.interactions)
        side_calls = [each for each in call.interactions if isinstance(each, SideCall)]
        line = {
            "number": call.number,
            "step": {"call": call.tool, "args": call.args},
            "error": call.error,
            "profiles": _dumped(settings),
            "interactions": [storage.to_interaction(each) | {"serial": each.serial} for each in http],
            "notes": [storage.to_side_call(each) | {"kind": each.kind, "serial": each.serial} for each in side_calls],
            "needs": call.needs,
        }
        self._extend("\n" + json.dumps(line))


class CassetteJournal(_AppendOnlyFile):
    """A journal that is itself a valid cassette at every moment, for a command that may be ended by killing it."""

    def __init__(self, path: Path, profile: str, settings: RecordedSettings) -> None:
        super().__init__(path, storage.opening(Cassette(profile, {profile: settings}, [])), storage.CLOSING)
        self._separator = "\n"

    def append(self, call: SanitizedCall, settings: Mapping[str, RecordedSettings]) -> None:
        pieces = []
        for exchange in exchanges(call.interactions):
            pieces.append(self._separator + json.dumps(storage.to_interaction(exchange)))
            self._separator = ",\n"
        self._extend(*pieces)


def read(path: Path) -> tuple[str, Recording]:
    """The title and the recording in a CallJournal."""
    if not (lines := list(_lines(path))):
        return "", Recording(None, {}, [])
    header, calls = lines[0], []
    profiles = {name: RecordedSettings(**each) for line in lines for name, each in line["profiles"].items()}
    catalogues: dict[tuple[str | None, str], int] = {}
    for line in lines[1:]:
        interactions: list[Interaction] = [storage.from_interaction(each) for each in line["interactions"]]
        interactions += [SideCall(**each) for each in line["notes"]]
        needs = line["needs"] if "needs" in line else _assumed_needs(interactions, catalogues)
        call = SanitizedCall(
            profile=next(iter(line["profiles"]), None),
            interactions=interactions,
            number=line["number"],
            tool=line["step"]["call"],
            args=line["step"]["args"],
            error=line["error"],
            needs=needs,
        )
        calls.append(call)
    return header["title"], Recording(header["profile"], profiles, sorted(calls, key=lambda call: call.number))


def _assumed_needs(own: list[Interaction], catalogues: dict[tuple[str | None, str], int]) -> list[int]:
    """Release 0.1.0 did not say what a call's caches served, so it may need any login or catalogue before it."""
    needs = [*catalogues.values(), *(each.serial for each in own)]
    for each in own:
        if isinstance(each, Exchange) and each.request.endpoint in ("token", *CATALOGUES):
            catalogues[each.profile, each.key] = each.serial
    return needs


def _lines(path: Path) -> Iterator[Object]:
    with path.open("rb") as file:
        for line in file:
            # A line cut short is a call whose reply never went out.
            with suppress(ValueError):
                yield json.loads(line)


def _dumped(settings: Mapping[str, RecordedSettings]) -> Object:
    return {name: each.model_dump(exclude_none=True) for name, each in settings.items()}
