"""One call's pass over the folders: it goes on past whatever fails, and its answer says what was left out."""

import json
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from wmsdiag.base.calls import Gap
from wmsdiag.base.errors import ToolError
from wmsdiag.config.profiles import LogLayout
from wmsdiag.logs import remarks
from wmsdiag.logs.deadline import OutOfTime, ScanDeadline
from wmsdiag.logs.files import Content, Folder, Listing, LogFile, SkippedPath
from wmsdiag.logs.index import Indexes
from wmsdiag.logs.lines import CUT
from wmsdiag.logs.questions import Answer
from wmsdiag.logs.reader import FileReader
from wmsdiag.logs.remarks import LogRemark
from wmsdiag.logs.source import DAMAGE, LogBytes, NotText, cause_of

Item = dict[str, Any]
T = TypeVar("T")

_MAX_CHARACTERS = 200_000
_MAX_NAMED = 10


class LogScan:
    """Lists and opens files for one call, and collects warnings about what it could not read."""

    def __init__(
        self,
        deadline: ScanDeadline,
        layouts: Sequence[LogLayout] = (),
        indexes: Indexes | None = None,
        progress: Callable[[str], object] = str,
        redact: Callable[[str], str] = str,
    ) -> None:
        self.deadline = deadline
        self.layouts = layouts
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
        self._indexes = indexes or Indexes()
        self._expanded: LogBytes | None = None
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
            raise ToolError("logs_unavailable", "No log folder is configured. Set log_dirs in the profile.")
        files: dict[Content, LogFile] = {}
        failures = []
        for folder, found, error in self._walk(folders):
            distinct = [each for each in found if isinstance(each, SkippedPath) or each.content not in files]
            self.listings.append(Listing(folder, distinct, cause_of(error) if error else None))
            for item in distinct:
                if isinstance(item, LogFile):
                    files[item.content] = item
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
        by_name = sorted(files.values(), key=lambda file: file.name)
        return sorted(by_name, key=lambda file: file.modified, reverse=True)

    def open(self, file: LogFile) -> FileReader | None:
        """Gives None if the file cannot be read. Only the archive that was asked for last stays expanded."""
        if file.content.left_out_remarks is not None:
            for remark in file.content.left_out_remarks:
                self.warn(remark, file.name)
            return None
        if file not in self.readers:
            reader = self.attempt(file, partial(FileReader, file, self.layouts, self._indexes, self.deadline.tick))
            if reader is None:
                return None
            self.readers[file] = reader
            if reader.source.damage:
                self._fail(file, reader.source.damage)
        source = self.readers[file].source
        if source.is_compressed and source is not self._expanded:
            self._release()
            self._expanded = source
        return self.readers[file]

    def attempt(self, file: LogFile, work: Callable[[], T]) -> T | None:
        """Does some reading of a file within the deadline. A failure gives None, and a warning."""
        if file.folder in self._silent:
            self.warn(remarks.FOLDER_SILENT, file.name)
            return None
        return self.outcome(file, self.deadline.start(work))

    def outcome(self, file: LogFile, future: Future[T]) -> T | None:
        """Like `attempt`, for reading that has been started. Running out of time is left to the caller to explain."""
        try:
            return self.deadline.wait(future)
        except NotText:
            self.binary.add(file)
            self.warn(remarks.BINARY, file.name)
        except OutOfTime:
            self.is_out_of_time = True
        except (OSError, *DAMAGE) as error:
            if isinstance(error, TimeoutError):
                self._silent.add(file.folder)
            self._fail(file, cause_of(error, file))
        return None

    def close(self) -> None:
        self.deadline.close()
        self._release()

    def warn(self, remark: LogRemark, name: str | None = None) -> None:
        """Adds a warning, and the name of a file that it is about."""
        names = self._names.setdefault(remark, {})
        if name:
            names[name] = None

    def remarks_about(self, name: str) -> list[LogRemark]:
        return [remark for remark, names in self._names.items() if name in names]

    def relevant_reader(self, file: LogFile) -> FileReader | None:
        """The reader of a file that was opened, unless that file is no log and has given nothing to the answer."""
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
            if len(items) == limit or (items and room < 0):
                more = True
                break
            items.append(item)
            if CUT in text:
                self.warn(remarks.LINE_CUT)
        if any(isinstance(remark, Gap) and not remark.keeps_total for remark in self._names):
            total = None
        return Answer(items, total, more, self.remarks)

    def _release(self) -> None:
        if self._expanded:
            self._expanded.release()

    def _fail(self, file: LogFile, cause: str) -> None:
        self.unreadable[file] = cause
        self.warn(remarks.unreadable(cause), file.name)

    def _walk(
        self, folders: Sequence[Folder]
    ) -> Iterable[tuple[Folder, list[LogFile | SkippedPath], Exception | None]]:
        """Lists the folders side by side, so that dead shares are waited for only once."""

        def walk(folder: Folder, found: list[LogFile | SkippedPath]) -> None:
            for each in folder.walk():
                self.deadline.tick()
                if each:
                    found.append(each)

        found: dict[Folder, list[LogFile | SkippedPath]] = {folder: [] for folder in folders}
        walks = [self.deadline.start(partial(walk, each, found[each]), threads=len(folders)) for each in folders]
        for folder, future in zip(folders, walks, strict=True):
            failure = None
            try:
                self.deadline.wait(future)
            except (OSError, ValueError, OutOfTime) as error:
                failure = error
            yield folder, list(found[folder]), failure


def _naming(remark: LogRemark, names: list[str]) -> LogRemark:
    if not remark.text:
        return remark
    if not names:
        return replace(remark, text=f"{remark.text}.")
    listed = ", ".join(names[:_MAX_NAMED])
    if len(names) > _MAX_NAMED:
        listed += f" and {len(names) - _MAX_NAMED} more"
    return replace(remark, text=f"{remark.text}: {listed}.")
