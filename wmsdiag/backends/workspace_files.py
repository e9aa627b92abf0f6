"""Reads a user's CSV file or workbook, if it lies in the workspace and is none of the workspace's private files."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath

from wmsdiag.base.data_files import DataFile
from wmsdiag.base.errors import ToolError
from wmsdiag.base.suggest import closest, did_you_mean
from wmsdiag.config.profiles import user_folder
from wmsdiag.privacy.names import names_a_secret
from wmsdiag.sheets.grid import MAX_BYTES

# An error quotes a file's first rows, so a file of any other kind, such as a config or a key, is never opened.
SUFFIXES = (".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ".prn", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?")
# A workspace may be a whole home folder, and a suggestion must come quickly.
_MAX_FOLDERS_SEARCHED = 200


class NotInWorkspace(ToolError):
    """A file that the workspace does not have. The message ends by saying where the workspace is."""

    def __init__(self, code: str, problem: str, root: Path, suggestions: Sequence[str] = ()) -> None:
        super().__init__(code, f"{problem} The workspace is {root}.", suggestions)
        # For a recording, which must not name a person's home folder.
        self.portable = ToolError(code, problem, suggestions)


def read_data_file(workspace: Path | None, file: str) -> DataFile:
    """Returns the file at this path, which is relative to the workspace or absolute within it."""
    if workspace is None:
        raise ToolError("invalid_argument", "This command has no workspace, so it cannot read a file.")
    root = workspace.resolve()
    name = _name_in(workspace, file)
    try:
        # Not Path.resolve, which raises RuntimeError for a loop of links.
        path = Path(os.path.realpath(root / name))
        if not path.is_relative_to(root):
            raise _outside(file, "is a link that leads out of the workspace", root)
        target = PurePosixPath(path.relative_to(root).as_posix())
        if _is_private(name) or _is_private(target) or path.is_relative_to(user_folder().resolve()):
            raise _private(file)
        return DataFile(str(name), _content(path, name))
    except (FileNotFoundError, NotADirectoryError):
        raise _missing(name, root) from None
    except PermissionError:
        advice = "If it is open in Excel or another program, close it there. Otherwise check its permissions."
        raise ToolError("invalid_argument", f"{name} is locked, or may not be read. {advice}") from None
    except OSError as error:
        raise ToolError("invalid_argument", f"{name} cannot be read ({error.strerror}). Check the path.") from None


def _name_in(workspace: Path, file: str) -> PurePosixPath:
    """Returns the path below the workspace. It goes by the text alone: Windows logs in to a share that is looked at."""
    root = workspace.resolve()
    if not file.strip() or not file.isprintable():
        raise ToolError("invalid_argument", f"{file!r} is no file name. Give the path of a file in the workspace.")
    path = Path(os.path.normpath(root / file.replace("\\", "/")))
    for folder in (root, os.path.normpath(workspace.absolute())):
        if path.is_relative_to(folder):
            path = path.relative_to(folder)
            break
    if PureWindowsPath(path).anchor:
        raise _outside(file, "is outside the workspace", root)
    for part in path.parts:
        # After a colon comes the name of a stream, which Windows keeps hidden in another file.
        if _DEVICE.fullmatch(part) or (os.name == "nt" and ":" in part):
            raise ToolError("invalid_argument", f"{file} names a device or a stream on Windows. Rename the file.")
    return PurePosixPath(path.as_posix())


def _is_private(name: PurePosixPath) -> bool:
    return any(part.startswith(".") for part in name.parts) or names_a_secret(name.stem)


def _content(path: Path, name: PurePosixPath) -> bytes:
    status = path.stat()
    # Opening a pipe would wait for ever.
    if not stat.S_ISREG(status.st_mode):
        kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe or a device"
        raise ToolError("invalid_argument", f"{name} is {kind}. Give the path of a CSV file or a workbook.")
    if name.suffix.lower() not in SUFFIXES or path.suffix.lower() not in SUFFIXES:
        raise ToolError(
            "invalid_argument",
            f"{name} is not named as a CSV file or a workbook. Give a file that ends in one of {', '.join(SUFFIXES)}. "
            "If this is one, rename it.",
        )
    if status.st_size > MAX_BYTES:
        raise ToolError(
            "invalid_argument",
            f"{name} is {status.st_size / 1_000_000:.1f} MB, over the limit of {MAX_BYTES // 1_000_000} MB. "
            "Export fewer columns, or one warehouse at a time.",
        )
    return path.read_bytes()


def _outside(file: str, problem: str, root: Path) -> ToolError:
    return NotInWorkspace("invalid_argument", f"{file} {problem}. Copy the file into it.", root)


def _private(file: str) -> ToolError:
    return ToolError(
        "invalid_argument",
        f"{file} is hidden, or is named or kept like a secret, so it is not read. "
        "If it is the ERP's file, copy it into the workspace under another name.",
    )


def _missing(name: PurePosixPath, root: Path) -> ToolError:
    by_stem: dict[str, list[str]] = {}
    for found in _data_files(root):
        by_stem.setdefault(found.stem, []).append(str(found))
    suggestions = []
    for stem in closest(name.stem, by_stem):
        suggestions += by_stem[stem]
    del suggestions[5:]
    advice = did_you_mean(suggestions) or " Copy the file into it."
    return NotInWorkspace("unknown_file", f"There is no file {name} in the workspace.{advice}", root, suggestions)


def _data_files(root: Path) -> Iterator[PurePosixPath]:
    for folder, subfolders, files in islice(os.walk(root), _MAX_FOLDERS_SEARCHED):
        subfolders[:] = sorted(each for each in subfolders if not each.startswith("."))
        below = PurePosixPath(Path(folder).relative_to(root).as_posix())
        for file in sorted(files):
            name = below / file
            # Excel keeps a `~$` file beside each workbook that is open.
            if name.suffix.lower() in SUFFIXES and not _is_private(name) and not file.startswith("~$"):
                yield name
