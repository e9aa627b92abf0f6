"""The ways in which a log folder or a log file breaks."""

import errno
import hashlib
import io
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from wmsdiag.harness.faults.model import Fault, Place, a_few
from wmsdiag.harness.results import StepResult
from wmsdiag.logs import remarks
from wmsdiag.logs.answering import Logs
from wmsdiag.logs.files import Rolled
from wmsdiag.logs.memory import MemoryContent, MemoryFile, MemoryFolder

# What one sector of a disk holds when it has gone bad, or has been given to another file.
_GARBAGE = hashlib.shake_128(b"garbage").digest(512)
_DAMAGE_CODES = (remarks.GARBAGE.code, remarks.unreadable("").code)


class _BreakableContent(MemoryContent):
    """A recorded file that counts its reads. Each of them gives what `read` does."""

    def __init__(self, content: MemoryContent) -> None:
        super().__init__(**vars(content))
        self.read: _Read = lambda content: content.data
        self.reads = 0
        self._lock = threading.Lock()

    @contextmanager
    def open(self) -> Iterator[tuple[io.BufferedReader, int]]:
        with self._lock:
            self.reads += 1
            data = self.read(self)
        with super().open() as (_, size):
            # A file that gives fewer bytes still claims to have them all.
            yield io.BufferedReader(io.BytesIO(data)), max(size, len(data))


# Gives the bytes of one read of a file, or raises.
_Read = Callable[[_BreakableContent], bytes]


def breakable(logs: Logs) -> Logs:
    """Returns a cassette's log folders with files that a fault can break."""
    folders = []
    for folder in logs.folders:
        assert isinstance(folder, MemoryFolder)
        found = list(folder.found)
        for index, file in enumerate(found):
            if isinstance(file, MemoryFile):
                found[index] = file._replace(content=_BreakableContent(file.content))
        folders.append(replace(folder, found=found))
    return replace(logs, folders=folders)


def faults_in(given: Mapping[Place, Any], results: Sequence[StepResult]) -> Iterator[Fault]:
    """Yields the faults for the log folders among all that an undisturbed replay was given."""
    steps = {result.step.number: result for result in results}
    # Each tool, with the names of the files that it has opened so far.
    opened: set[tuple[str, str]] = set()
    for place, logs in given.items():
        if not isinstance(logs, Logs):
            continue
        result = steps[place.step]
        for index, folder in enumerate(logs.folders):
            assert isinstance(folder, MemoryFolder)
            for name, change in _folder_faults(folder).items():
                subject = f"the log folder {folder.label}".rstrip()
                yield Fault(place, name, subject, partial(_with_folder, index, change))
            for position, file_name, content in a_few(_read_files(folder)):
                is_damaged = _is_said_to_be_damaged(file_name, result)
                reads = _reading_faults(content, is_damaged=is_damaged)
                # A tool opens a file in the same way whatever it is asked.
                if (result.step.call, file_name) not in opened:
                    opened.add((result.step.call, file_name))
                    reads = _opening_faults(content, is_damaged=is_damaged) | reads
                for name, read in reads.items():
                    broken = partial(_with_folder, index, partial(_with_file, position, read))
                    yield Fault(place, name, f"the log file {file_name}", broken)


def _folder_faults(folder: MemoryFolder) -> dict[str, Callable[[MemoryFolder], MemoryFolder]]:
    faults: dict[str, Callable[[MemoryFolder], MemoryFolder]] = {}
    if not folder.failure:
        faults["a folder that is gone"] = partial(replace, found=(), failure="No such file or directory")
        if len(folder.found) > 1:
            faults["a listing that breaks off"] = _half_listed
    return faults


def _opening_faults(content: _BreakableContent, *, is_damaged: bool) -> dict[str, _Read]:
    faults: dict[str, _Read] = {
        "a file that vanishes after the listing": _vanished,
        "a file that may not be read": _forbidden,
    }
    if content.data:
        faults["a read that ends early"] = _cut_short
        if not is_damaged:
            faults["garbage in place of the text"] = _overwritten
    return faults


def _reading_faults(content: _BreakableContent, *, is_damaged: bool) -> dict[str, _Read]:
    faults: dict[str, _Read] = {"an error in the last read": partial(_failing_at, content.reads)}
    # Of a file that is damaged already, no tool can tell how much there should have been.
    if content.data and not is_damaged:
        faults["garbage in the middle"] = _with_a_bad_sector
    return faults


def _read_files(folder: MemoryFolder) -> list[tuple[int, str, _BreakableContent]]:
    """Returns the position, the name and the content of each file of a folder that has been read."""
    files = []
    for position, file in enumerate(folder.found):
        if isinstance(file, MemoryFile) and isinstance(file.content, _BreakableContent) and file.content.reads:
            files.append((position, file.name, file.content))
    return files


def _is_said_to_be_damaged(file_name: str, result: StepResult) -> bool:
    return any(each.code in _DAMAGE_CODES and file_name in each.text for each in result.outcome.warnings)


def _with_folder(index: int, change: Callable[[Any], MemoryFolder], logs: Logs) -> Logs:
    folders = list(logs.folders)
    folders[index] = change(folders[index])
    return replace(logs, folders=folders)


def _half_listed(folder: MemoryFolder) -> MemoryFolder:
    return replace(folder, found=folder.found[: len(folder.found) // 2], failure="Input/output error")


def _with_file(index: int, read: _Read, folder: MemoryFolder) -> MemoryFolder:
    file = folder.found[index]
    assert isinstance(file, MemoryFile)
    assert isinstance(file.content, _BreakableContent)
    file.content.read = read
    return folder


def _vanished(content: _BreakableContent) -> bytes:
    # This is what a file on a disk raises when its bytes are nowhere to be found.
    raise Rolled


def _forbidden(content: _BreakableContent) -> bytes:
    raise PermissionError(errno.EACCES, "Permission denied")


def _failing_at(read: int, content: _BreakableContent) -> bytes:
    if content.reads >= read:
        raise OSError(errno.EIO, "Input/output error")
    return content.data


def _cut_short(content: _BreakableContent) -> bytes:
    return content.data[: len(content.data) // 2]


def _overwritten(content: _BreakableContent) -> bytes:
    return _GARBAGE * (len(content.data) // len(_GARBAGE) + 1)


def _with_a_bad_sector(content: _BreakableContent) -> bytes:
    start = len(content.data) // 2
    return content.data[:start] + _GARBAGE + content.data[start + len(_GARBAGE) :]
