"""`wmsdiag show`."""

import errno
import io
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import compact, printable
from wmsdiag.base.text import decode
from wmsdiag.config.profiles import DUMP_SUFFIX
from wmsdiag.harness import scenario as scenarios
from wmsdiag.harness.workspace import Workspace
from wmsdiag.recording import storage
from wmsdiag.recording.cassette import Cassette
from wmsdiag.reports.showing import cassettes

_SQLITE = b"SQLite format 3\0"
_FOREIGN = "is not a cassette or a dump"
_ADVICE = "Give a file from the folder cassettes or dumps."


def show(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A cassette or a dump.")],
    step: Annotated[
        int | None, typer.Option("--step", min=1, metavar="N", help="Only this step of a cassette.")
    ] = None,
) -> None:
    """Print a cassette or a dump for a person, a row a line. It also serves as git's textconv."""
    head = _head_of(file)
    if head == _SQLITE or file.suffix.lower() == DUMP_SUFFIX:
        # Imported here to keep SQLite out of every command's start-up.
        from wmsdiag.dumps.dump import Dump
        from wmsdiag.reports.showing import dumps

        if step is not None:
            raise InputError(f"{file}: is a dump, which has no steps. Leave out --step.")
        _print(dumps.lines_of(Dump.open(file)))
        return
    if "\0" in decode(head).text:
        raise InputError(f"{file}: {_FOREIGN}. {_ADVICE}")
    cassette = _cassette(file)
    # git compares a file with a copy that is in no workspace, so what git reads must depend on the file alone.
    is_for_a_person = step is not None or sys.stdout.isatty()
    _print(cassettes.lines_of(cassette, _calls_beside(file) if is_for_a_person else {}, step))


def _head_of(file: Path) -> bytes:
    """Returns the first bytes of a file, or none of a pipe, which can be read only once."""
    try:
        if file.is_fifo():
            return b""
        with file.open("rb") as stream:
            return stream.read(len(_SQLITE))
    except OSError as error:
        raise InputError(f"{file}: cannot be read ({error.strerror}). {_ADVICE}") from None


def _cassette(file: Path) -> Cassette:
    try:
        return storage.load(file)
    except storage.DamagedCassette as error:
        raise InputError(f"{file}: {_FOREIGN}, or is damaged ({error.problem}). {_ADVICE}") from None


def _calls_beside(file: Path) -> dict[int, str]:
    """Returns each step's call, which only the scenario has. There are none for a cassette outside a workspace."""
    path = file.resolve()
    for folder in path.parents:
        if folder.name != "cassettes":
            continue
        workspace = Workspace(folder.parent)
        for name in workspace.names():
            if any(each.cassette(name) == path for each in (workspace, *workspace.customers)):
                return _calls_in(workspace, name)
    return {}


def _calls_in(workspace: Workspace, name: str) -> dict[int, str]:
    try:
        scenario = scenarios.load(workspace.sole_scenario(name), name, workspace.queries, any_tool=True)
    except InputError as error:
        print(f"wmsdiag: warning: the calls are not shown. {printable(error.message)}", file=sys.stderr)
        return {}
    return {step.number: f"{step.call} {compact(step.args)}" for step in scenario.steps}


def _print(lines: Iterable[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        # The same bytes on every system.
        sys.stdout.reconfigure(encoding="utf-8", newline="\n", line_buffering=False)
    try:
        for line in lines:
            # A recorded line end must not start a line that looks like one of ours.
            print(printable(line).replace("\n", "\\n"))
        sys.stdout.flush()
    except OSError as error:
        # The reader has had enough, as `head` does. Windows calls that an invalid argument.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise InputError(f"The output cannot be written ({error.strerror}).") from None
        # Python flushes once more when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
