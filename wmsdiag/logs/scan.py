"""Makes one call's pass over the folders. It goes on past whatever fails, and its answer says what was left out."""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from wmsdiag.base.calls import Gap
from wmsdiag.base.errors import ToolError
from wmsdiag.base.files import MEGABYTE
from wmsdiag.base.zones import Zones
from wmsdiag.config.profiles import LogLayout
from wmsdiag.logs import remarks
from wmsdiag.logs.ages import expanded_size, is_archive
from wmsdiag.logs.deadline import SIDE_BY_SIDE, OutOfTime, ScanDeadline
from wmsdiag.logs.files import Content, Folder, Listing, LogFile, Rolled, SkippedPath
from wmsdiag.logs.index import Indexes
from wmsdiag.logs.lines import CUT
from wmsdiag.logs.questions import Answer
from wmsdiag.logs.reader import FileReader
from wmsdiag.logs.remarks import LogRemark
from wmsdiag.logs.source import DAMAGE, LogBytes, NotText, cause_of
from wmsdiag.logs.walking import walk_all, with_messages_as_logs

Item = dict[str, Any]
T = TypeVar("T")

_MAX_CHARACTERS = 200_000
_MAX_NAMED = 10
_MAX_ATTEMPTS = 8
_MAX_HELD = 2 * SIDE_BY_SIDE
_MAX_EXPANDED_AHEAD = 32 * MEGABYTE
NO_ZONES = Zones()


class _StartAgain(Exception):
    """A log has rolled in a way that only a new listing can make sense of."""


class LogScan:
    """Lists and opens files for one call, and collects warnings about what it could not read."""

    def __init__(
        self,
        deadline: ScanDeadline,
        layouts: Sequence[LogLayout] = (),
        indexes: Indexes | None = None,
        progress: Callable[[str], object] = str,
        redact: Callable[[str], str] = str,
        zones: Zones = NO_ZONES,
        *,
        has_size_cap: bool = True,
    ) -> None:
        self.deadline = deadline
        self._has_size_cap = has_size_cap
        self.layouts = layouts
        self.zones = zones
        self.progress = progress
        self.redact = redact
        self.listings: list[Listing] = []
        # The files that the question is about, newest first.
        self.scope: list[LogFile] = []
        self.readers: dict[LogFile, FileReader] = {}
        # The files with a line that the answer shows or counts.
        self.contributors: set[LogFile] = set()
        self.binary: set[LogFile] = set()
        self.unreadable: dict[LogFile, str] = {}
        self.is_out_of_time = False
        self.indexes = indexes or Indexes()
        self._expanded: LogBytes | None = None
        # The files that are kept open, the one that was read longest ago first.
        self._held: dict[LogFile, None] = {}
        self._opening: dict[LogFile, Future[FileReader]] = {}
        self._may_start_again = False
        self._silent: set[Folder] = set()
        # The names that each warning is about, so that one problem in a thousand files makes one warning.
        self._names: dict[LogRemark, dict[str, None]] = {}

    @property
    def remarks(self) -> list[LogRemark]:
        """The warnings so far, each as a sentence with the names of its files."""
        # In the order of the scope, because the order in which files are read depends on what they hold.
        places = {file.name: place for place, file in enumerate(self.scope)}
        found = []
        for remark, names in self._names.items():
            found.append(_naming(remark, sorted(names, key=lambda name: places.get(name, -1))))
        return found

    def find_files(self, folders: Sequence[Folder]) -> list[LogFile]:
        """Lists the files of all the folders, newest first."""
        if not folders:
            raise ToolError("logs_unavailable", remarks.NO_FOLDER)
        files: list[LogFile] = []
        seen: set[Content] = set()
        failures = []
        for folder, found, error in walk_all(folders, self.deadline):
            distinct = [each for each in found if isinstance(each, SkippedPath) or each.content not in seen]
            seen.update(each.content for each in distinct if isinstance(each, LogFile))
            distinct = with_messages_as_logs(folder, distinct)
            self.listings.append(Listing(folder, distinct, cause_of(error) if error else None))
            for item in distinct:
                if isinstance(item, LogFile):
                    files.append(item)
                elif item.cause:
                    self.warn(remarks.unreadable(item.cause), item.name)
                else:
                    self.warn(remarks.LINK, item.name)
            if error:
                problem = "could not be fully read" if found else "could not be read"
                failures.append(f"{folder.title} {problem} ({cause_of(error)})")
                self.warn(Gap("log_folder_unreadable", failures[-1], keeps_total=not isinstance(error, OutOfTime)))
        if len(failures) == len(folders) and not files:
            raise ToolError("logs_unavailable", f"{'. '.join(failures)}. Check log_dirs, and your access to it.")
        by_name = sorted(files, key=lambda file: file.name)
        return sorted(by_name, key=lambda file: file.modified, reverse=True)

    def put_in_place(self, listed: LogFile, read: LogFile, skipped: Sequence[SkippedPath]) -> None:
        """Replaces a log of messages by what has been read of it, and adds what could not be to the listing."""
        self.scope[self.scope.index(listed)] = read
        for listing in self.listings:
            if listing.folder is listed.folder:
                listing.found[listing.found.index(listed)] = read
                listing.found.extend(skipped)
        for each in skipped:
            self.warn(remarks.unreadable(str(each.cause)), each.name)

    def start_again_if_possible(self) -> None:
        """Starts the work of `until_steady` again, for a file that has moved, unless that would take too long."""
        if self._may_start_again and not self.deadline.is_half_used:
            raise _StartAgain

    def until_steady(self, work: Callable[[], T]) -> T:
        """Runs work that lists and reads files. If a roll loses a file or doubles one, it starts the work again."""
        for _ in range(_MAX_ATTEMPTS - 1):
            self._may_start_again = True
            try:
                return work()
            except _StartAgain:
                self._forget()
            finally:
                self._may_start_again = False
        return work()

    def check_for_doubles(self) -> None:
        """Notices a file that was listed beside its own copy, in the middle of being copied or compressed."""
        by_head: dict[int, list[LogFile]] = defaultdict(list)
        for file, reader in self.readers.items():
            if reader.source.size:
                by_head[reader.head_hash].append(file)
        twins = [file for files in by_head.values() if len(files) > 1 for file in files]
        if not self.is_out_of_time:
            for file, has_moved in self.each(twins, lambda file: file.content.has_moved()):
                if has_moved:
                    self._on_roll(file, remarks.DOUBLED)

    def check_for_garbage(self) -> None:
        """Names the files in which the reading so far has met random bytes."""
        for file, reader in self.readers.items():
            if reader.source.has_garbage:
                self.warn(remarks.GARBAGE, file.name)

    def open(self, file: LogFile) -> FileReader | None:
        """Returns None if the file cannot be read. Only the archive that was asked for last stays expanded."""
        if file.content.left_out_remarks is not None:
            for remark in file.content.left_out_remarks:
                self.warn(remark, file.name)
            return None
        self.hold(file)
        if file not in self.readers:
            self._start_opening(file)
            reader = self._unless_silent(file, self._opening[file])
            if reader is None:
                _discard(self._opening.pop(file))
                return None
            del self._opening[file]
            self.readers[file] = reader
            if reader.source.damage:
                self._fail(file, reader.source.damage)
        source = self.readers[file].source
        if source.is_compressed and source is not self._expanded:
            self._release_expanded()
            self._expanded = source
        return self.readers[file]

    def open_each(self, files: Sequence[LogFile]) -> Iterator[tuple[LogFile, FileReader | None]]:
        """Yields each file with its reader, while the next ones are being opened."""
        ahead = 0
        for place, file in enumerate(files):
            ahead = max(ahead, place)
            while ahead < len(files) and self._has_room_to_open(files[ahead]):
                self._start_opening(files[ahead])
                ahead += 1
            yield file, self.open(file)

    def each(self, files: Iterable[LogFile], work: Callable[[LogFile], T]) -> Iterator[tuple[LogFile, T | None]]:
        """Does a little reading of each file, several at a time. A failure gives None, and a warning."""
        started: deque[tuple[LogFile, Future[T]]] = deque()
        for file in files:
            self.hold(file)
            started.append((file, self._start(file, partial(work, file), threads=len(started) + 1)))
            if len(started) == SIDE_BY_SIDE:
                yield self._finish_one(*started.popleft())
        while started:
            yield self._finish_one(*started.popleft())

    def hold(self, file: LogFile) -> None:
        """Keeps a file open until it is released, or until too many others have been held since."""
        self._held.pop(file, None)
        self._held[file] = None
        file.content.hold()
        if len(self._held) > _MAX_HELD:
            self.release(next(iter(self._held)))

    def release(self, file: LogFile) -> None:
        self._held.pop(file, None)
        file.content.release()

    def attempt(self, file: LogFile, work: Callable[[], T]) -> T | None:
        """Does some reading of a file within the deadline. A failure gives None, and a warning."""
        return self._unless_silent(file, self._start(file, work))

    def outcome(self, file: LogFile, future: Future[T]) -> T | None:
        """Does what `attempt` does, for reading that has been started. The caller explains running out of time."""
        try:
            return self.deadline.wait(future)
        except NotText:
            self.binary.add(file)
            self.warn(remarks.EVENT_LOG if is_event_log(file) else remarks.BINARY, file.name)
        except OutOfTime:
            self.is_out_of_time = True
        except Rolled as error:
            self._on_roll(file, remarks.ROLLED)
            self.unreadable[file] = cause_of(error)
        except (OSError, *DAMAGE) as error:
            if isinstance(error, TimeoutError):
                self._silent.add(file.folder)
            self._fail(file, cause_of(error, file))
        return None

    def allow_finishing(self) -> None:
        """Leaves a little time to read on after time has run out."""
        self.deadline.allow_finishing()
        self.is_out_of_time = False

    @contextmanager
    def within_share(self, share: float) -> Iterator[None]:
        """Gives the reading in a block only a share of the time that is left."""
        with self.deadline.shortened(share):
            yield
        self.is_out_of_time = False
        while self._opening:
            _discard(self._opening.popitem()[1])

    def close(self) -> None:
        self.deadline.close()
        self._release_all()

    def warn(self, remark: LogRemark, name: str | None = None) -> None:
        """Adds a warning, and the name of a file that it is about."""
        names = self._names.setdefault(remark, {})
        if name:
            names[name] = None

    def remarks_about(self, name: str) -> list[LogRemark]:
        return [remark for remark, names in self._names.items() if name in names]

    def relevant_reader(self, file: LogFile) -> FileReader | None:
        """Returns the reader of an opened file, unless that file is no log and has given nothing to the answer."""
        reader = self.readers.get(file)
        if reader and (reader.is_log or file in self.contributors):
            return reader
        return None

    def answer(self, following: Iterable[Item], limit: int, total: int | None) -> Answer:
        """Builds the answer from as many of the first items as `limit` and the size cap allow."""
        items: list[Item] = []
        room = _MAX_CHARACTERS
        more = False
        for item in following:
            text = json.dumps(item, ensure_ascii=False)
            room -= len(text)
            if len(items) == limit or (items and room < 0 and self._has_size_cap):
                more = True
                break
            items.append(item)
            if CUT in text:
                self.warn(remarks.LINE_CUT)
        if any(isinstance(remark, Gap) and not remark.keeps_total for remark in self._names):
            total = None
        return Answer(items, total, more, self.remarks)

    def _start(self, file: LogFile, work: Callable[[], T], *, threads: int = 2) -> Future[T]:
        """Starts some reading of a file. Nothing more is asked of a folder that has stopped responding."""
        if file.folder in self._silent:
            return Future()
        return self.deadline.start(work, threads=threads)

    def _unless_silent(self, file: LogFile, future: Future[T]) -> T | None:
        if file.folder in self._silent and not future.done():
            self.warn(remarks.FOLDER_SILENT, file.name)
            return None
        return self.outcome(file, future)

    def _finish_one(self, file: LogFile, future: Future[T]) -> tuple[LogFile, T | None]:
        result = self._unless_silent(file, future)
        self.release(file)
        return file, result

    def _start_opening(self, file: LogFile) -> None:
        if file in self.readers or file in self._opening or file.content.left_out_remarks is not None:
            return
        self.hold(file)
        work = partial(FileReader, file, self.layouts, self.zones.logs, self.indexes, self.deadline.tick)
        self._opening[file] = self._start(file, work, threads=len(self._opening) + 2)

    def _has_room_to_open(self, file: LogFile) -> bool:
        if len(self._opening) >= SIDE_BY_SIDE:
            return False
        archives = filter(is_archive, [*self._opening, file])
        return sum(map(expanded_size, archives)) <= _MAX_EXPANDED_AHEAD

    def _on_roll(self, file: LogFile, gap: Gap) -> None:
        self.start_again_if_possible()
        self.warn(gap, file.name)

    def _forget(self) -> None:
        self._release_all()
        self.scope = []
        for found in (self.listings, self.readers, self.contributors, self.binary, self.unreadable, self._names):
            found.clear()

    def _release_all(self) -> None:
        self._release_expanded()
        while self._opening:
            _discard(self._opening.popitem()[1])
        for file in {*self._held, *self.readers}:
            self.release(file)

    def _release_expanded(self) -> None:
        if self._expanded:
            self._expanded.release()

    def _fail(self, file: LogFile, cause: str) -> None:
        self.unreadable[file] = cause
        self.warn(remarks.unreadable(cause), file.name)


def is_event_log(file: LogFile) -> bool:
    return file.name.lower().endswith(".evtx")


def _discard(opening: Future[FileReader]) -> None:
    """Frees the space of an archive that was opened ahead, and is not going to be read."""

    def release(done: Future[FileReader]) -> None:
        if not done.cancelled() and done.exception() is None:
            done.result().source.release()

    opening.cancel()
    opening.add_done_callback(release)


def _naming(remark: LogRemark, names: list[str]) -> LogRemark:
    if not remark.text:
        return remark
    if not names:
        return replace(remark, text=f"{remark.text}.")
    listed = ", ".join(names[:_MAX_NAMED])
    if len(names) > _MAX_NAMED:
        listed += f" and {len(names) - _MAX_NAMED} more"
    return replace(remark, text=f"{remark.text}: {listed}.")
