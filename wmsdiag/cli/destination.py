"""Where `wmsdiag call` puts an answer, and in which format."""

import io
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, BinaryIO, Self, TextIO

import typer

from wmsdiag.base import files
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import printable
from wmsdiag.cli.options import tell

if TYPE_CHECKING:
    from wmsdiag.cli.progress_bar import ProgressBar
    from wmsdiag.reports.rows.answer import Answer


class Format(StrEnum):
    """What --format takes."""

    JSON = "json"
    TABLE = "table"
    CSV = "csv"
    XLSX = "xlsx"


_BY_EXTENSION = {".json": Format.JSON, ".csv": Format.CSV, ".xlsx": Format.XLSX}
_TEXT_EXTENSION = ".txt"


@dataclass(frozen=True)
class Destination:
    """A format, and the file to write it to. Without a file it goes to stdout."""

    format: Format
    path: Path | None

    @classmethod
    def chosen(cls, asked: Format | None, path: Path | None) -> Self:
        if path is None:
            if asked is Format.XLSX:
                raise InputError("A workbook needs a file. Add --output FILE.xlsx.")
            return cls(asked or (Format.TABLE if sys.stdout.isatty() else Format.JSON), None)
        extension = path.suffix.lower()
        if extension == _TEXT_EXTENSION and asked not in (None, Format.XLSX):
            return cls(asked, path)
        if extension not in _BY_EXTENSION:
            raise InputError(
                f"--output {path}: the name must end in .xlsx, .csv or .json, or in .txt with --format table."
            )
        if asked not in (None, _BY_EXTENSION[extension]):
            raise InputError(f"--format {asked} does not go with --output {path}. Leave --format out, or rename it.")
        return cls(_BY_EXTENSION[extension], path)

    @property
    def is_json_for_a_client(self) -> bool:
        """True if it takes the result as an MCP client gets it."""
        return self.format is Format.JSON and self.path is None

    @property
    def is_written(self) -> bool:
        """True if it is a file. A table or CSV that does not go to a terminal ends in one too."""
        return self.path is not None or not (self.is_json_for_a_client or sys.stdout.isatty())

    def require_writable(self, read: Path | None = None) -> None:
        """Refuses a file that could not or must not be replaced, before anything is asked for."""
        path = self.path
        if path is None:
            return
        try:
            if not path.exists():
                folder = next(each for each in path.absolute().parents if each.exists())
                TemporaryFile(dir=folder).close()
                return
            if not path.is_file():
                raise InputError(f"--output {path}: is not a plain file. Give another name.")
            if read and read.exists() and read.samefile(path):
                raise InputError(f"--output {path}: is the file that the call reads. Give another name.")
            path.open("r+b").close()
        except PermissionError as error:
            if path.exists():
                raise _in_use(path) from None
            raise files.unwritable(path, error) from None
        except OSError as error:
            raise files.unwritable(path, error) from None

    def deliver(self, answer: "Answer", now: datetime, bar: "ProgressBar") -> None:
        """Writes the answer, and tells on stderr whatever the format has no place for."""
        if self.path is None:
            bar.stop()
            with self._stdout() as stream:
                own = self._write_text(answer, stream, bar)
        else:
            with files.replacing(self.path) as file:
                own = self._write_file(answer, file, now, bar)
                # It may have been opened since the call began.
                self.require_writable()
            bar.stop()
        if self.format is Format.CSV and answer.is_list:
            _tell_facts(answer)
        for warning in [*answer.warnings, *own]:
            tell(f"wmsdiag: warning: {warning}")
        if self.path:
            tell(f"Wrote {answer.extent if answer.is_list else 'the result'} to {self.path}.")
        for shortfall in answer.shortfalls:
            typer.secho(f"wmsdiag: INCOMPLETE: {printable(shortfall)}", fg="yellow", bold=True, err=True)

    def _write_file(self, answer: "Answer", file: BinaryIO, now: datetime, bar: "ProgressBar") -> list[str]:
        if self.format is Format.XLSX:
            from wmsdiag.reports.rows.workbook import write_workbook

            return write_workbook(answer, file, now, bar.writing(answer.items.count))
        # Without a byte order mark, Excel reads CSV in the machine's code page.
        with _as_text(file, "utf-8-sig" if self.format is Format.CSV else "utf-8") as stream:
            return self._write_text(answer, stream, bar)

    def _write_text(self, answer: "Answer", stream: TextIO, bar: "ProgressBar") -> list[str]:
        from wmsdiag.reports.rows import plain, table

        progress = bar.writing(answer.items.count)
        if self.format is Format.CSV:
            return plain.write_csv(answer, stream, progress)
        if self.format is Format.JSON:
            # The reader of a pipe may take it to be in the machine's code page.
            only_ascii = self.path is None and sys.stdout.encoding.lower() != "utf-8"
            plain.write_json(answer, stream, progress, only_ascii=only_ascii)
            return []
        width = shutil.get_terminal_size().columns if stream.isatty() else sys.maxsize
        stream.writelines(f"{line}\n" for line in table.lines(answer, width))
        if self.path:
            stream.writelines(f"Warning: {printable(each)}\n" for each in [*answer.shortfalls, *answer.warnings])
        return []

    @contextmanager
    def _stdout(self) -> Iterator[TextIO]:
        if sys.stdout.isatty():
            yield _Escaping(sys.stdout) if self.format is Format.CSV else sys.stdout
            return
        # A pipe on Windows would change the line ends, and has a code page that lacks most letters.
        sys.stdout.flush()
        with _as_text(sys.stdout.buffer, "utf-8") as stream:
            yield stream


@contextmanager
def _as_text(file: BinaryIO, encoding: str) -> Iterator[TextIO]:
    stream = io.TextIOWrapper(file, encoding, errors="backslashreplace", newline="")
    try:
        yield stream
    finally:
        stream.detach()


class _Escaping(io.StringIO):
    """Passes lines of CSV on to a terminal, with whatever could steer it spelt out."""

    def __init__(self, terminal: TextIO) -> None:
        super().__init__()
        self._terminal = terminal

    def write(self, text: str) -> int:
        return self._terminal.write(printable(text.replace("\r\n", "\n")))


def _in_use(path: Path) -> InputError:
    return InputError(
        f"--output {path}: is open in another program, such as Excel, or is read-only. Close it, or give another name."
    )


def _tell_facts(answer: "Answer") -> None:
    from wmsdiag.reports.rows import table

    for line in table.beside(answer, shutil.get_terminal_size().columns):
        if line:
            tell(line)
