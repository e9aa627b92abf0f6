"""One call's pass over the folders: it goes on past whatever fails, and its answer says what was left out."""

import json
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from wmsdiag.base.errors import ToolError
from wmsdiag.logs.blocks import GZIP_DAMAGE, Block, NotText, cause_of
from wmsdiag.logs.deadline import Deadline, OutOfTime
from wmsdiag.logs.files import Content, Folder, Listing, LogFile, SkippedPath
from wmsdiag.logs.lines import CUT
from wmsdiag.logs.questions import Answer

Item = dict[str, Any]

_MAX_CHARACTERS = 200_000
_MAX_NAMED = 10


class LogScan:
    """Lists and reads files for one call, and collects warnings about what it could not read."""

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.listings: list[Listing] = []
        # The files that the question is about, newest first.
        self.scope: list[LogFile] = []
        self.binary: set[LogFile] = set()
        self.unreadable: dict[LogFile, str] = {}
        self._silent: set[Folder] = set()
        # The names that each warning is about: one trouble in a thousand files makes one warning.
        self._warnings: dict[str, list[str]] = {}
        self._partial = False
        self._total_known = True

    @property
    def warnings(self) -> list[str]:
        return [_sentence(text, names) for text, names in self._warnings.items()]

    def find_files(self, folders: Sequence[Folder]) -> list[LogFile]:
        """Lists the files of all the folders, newest first."""
        if not folders:
            raise ToolError("logs_unavailable", "No log folder is configured. Set log_dirs in the profile.")
        # Side by side, so that dead shares are waited for only once.
        with ThreadPoolExecutor(len(folders)) as pool:
            listings = list(pool.map(self._list, folders))
        files: dict[Content, LogFile] = {}
        failures = []
        for folder, (found, error) in zip(folders, listings, strict=True):
            distinct = [each for each in found if isinstance(each, SkippedPath) or each.content not in files]
            self.listings.append(Listing(folder, distinct, cause_of(error) if error else None))
            for item in distinct:
                if isinstance(item, LogFile):
                    files[item.content] = item
                elif item.cause:
                    self.warn(f"Could not be read ({item.cause})", item.name)
                else:
                    self.warn("Links are not followed", item.name, partial=False)
            if error:
                problem = "could not be fully read" if found else "could not be read"
                failures.append(f"{folder.title} {problem} ({cause_of(error)})")
                self.warn(failures[-1], total_known=not isinstance(error, OutOfTime))
        if len(failures) == len(folders) and not files:
            raise ToolError("logs_unavailable", f"{'. '.join(failures)}. Check log_dirs, and your access to it.")
        by_name = sorted(files.values(), key=lambda file: file.name)
        return sorted(by_name, key=lambda file: file.modified, reverse=True)

    def read(self, file: LogFile, blocks: Generator[Block, None, None]) -> Iterator[Block]:
        """Yields the file's blocks until one cannot be read. The failure becomes a warning."""
        if file.folder in self._silent:
            self.warn("Not read, because their folder stopped responding", file.name)
            return
        try:
            yield from self.deadline.guard(blocks)
        except NotText:
            self.binary.add(file)
        except OutOfTime:
            self.warn("Time ran out before these files were read to the end", file.name, total_known=False)
        except (OSError, *GZIP_DAMAGE) as error:
            if isinstance(error, TimeoutError):
                self._silent.add(file.folder)
            self.unreadable[file] = cause_of(error)
            self.warn(f"Could not be read ({cause_of(error)})", file.name)

    def warn(self, text: str, name: str | None = None, *, partial: bool = True, total_known: bool = True) -> None:
        names = self._warnings.setdefault(text, [])
        if name and name not in names[-_MAX_NAMED:]:
            names.append(name)
        if partial:
            self._partial = True
        if not total_known:
            self._total_known = False

    def warn_of_layout(self, file: LogFile) -> None:
        self.warn("Left out, as no known layout (log4net, NLog, Serilog, IIS) gives their time or level", file.name)

    def answer(self, following: Iterable[Item], limit: int, total: int | None) -> Answer:
        """Builds the answer from as many of the first items as `limit` and the size cap allow."""
        items: list[Item] = []
        room, more = _MAX_CHARACTERS, False
        for item in following:
            text = json.dumps(item, ensure_ascii=False)
            room -= len(text)
            if len(items) == limit or (items and room < 0):
                more = True
                break
            items.append(item)
            if CUT in text:
                self._partial = True
        return Answer(items, total if self._total_known else None, more, self._partial, self.warnings)

    def _list(self, folder: Folder) -> tuple[list[LogFile | SkippedPath], Exception | None]:
        found: list[LogFile | SkippedPath] = []
        try:
            found.extend(filter(None, self.deadline.guard(folder.walk())))
        except (OSError, ValueError, OutOfTime) as error:
            return found, error
        return found, None


def _sentence(text: str, names: list[str]) -> str:
    if not names:
        return f"{text}."
    listed = ", ".join(names[:_MAX_NAMED])
    if len(names) > _MAX_NAMED:
        listed += f" and {len(names) - _MAX_NAMED} more"
    return f"{text}: {listed}."
