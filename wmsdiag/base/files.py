"""Reads text files however Windows saved them, writes them whole or not at all, and makes private ones."""

import errno
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from wmsdiag.base import permissions
from wmsdiag.base.errors import InputError
from wmsdiag.base.text import decode

MEGABYTE = 1024 * 1024
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_IGNORE_ALL = b"*\n"


def read_bytes(path: Path, *, megabytes: int) -> bytes:
    try:
        size = path.stat().st_size
        if size > megabytes * MEGABYTE:
            raise InputError(f"{path}: is {size / MEGABYTE:.1f} MB, over the limit of {megabytes} MB. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path and its permissions.") from None


def read_text(path: Path, *, megabytes: int) -> str:
    text = decode(read_bytes(path, megabytes=megabytes)).text
    # A crash may leave zeros at the end of a text, but never between its first letters.
    if "\0" in text[:100].strip("\0"):
        raise InputError(f"{path}: is not text, or is UTF-16 without a byte order mark. Save it as UTF-8.")
    return text.replace("\r\n", "\n")


def unwritable(path: Path, error: OSError) -> InputError:
    """Returns the error for a file that could not be written."""
    advice = "Free some space." if error.errno in _NO_ROOM else "Check the path and its permissions."
    return InputError(f"{path}: cannot be written ({error.strerror}). {advice}")


def write_text(path: Path, text: str, *, private: bool = False) -> None:
    # Half a surrogate pair can only be inside a JSON or YAML string, where the escape means the same.
    write_bytes(path, text.encode(errors="backslashreplace"), private=private)


def write_bytes(path: Path, content: bytes, *, private: bool = False) -> None:
    """Writes the file in one step. It keeps the permissions that it had, unless it is to be private."""
    with replacing(path, private=private) as file:
        file.write(content)


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Yields a draft to write to, which takes the file's place only if the block ends well."""
    draft = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        rewriting = path.exists()
        with open(draft, "xb", opener=private_opener if private or rewriting else None) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if rewriting and not private:
            permissions.copy(path, draft)
        replace(draft, path)
    except OSError as error:
        raise unwritable(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def append_line(path: Path, line: str) -> None:
    """Adds a line to a private file, and returns once it is on the disk. Raises OSError."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path, "a+b", opener=private_opener) as file:
        # A line that a full disk cut short must not spoil this one.
        file.seek(max(file.tell() - 1, 0))
        start = b"" if file.read(1) in (b"", b"\n") else b"\n"
        file.write(start + line.encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())


def private_opener(name: str, flags: int) -> int:
    """An `opener` for `open`, which makes a file private to its owner before a byte is written."""
    descriptor = os.open(name, flags, 0o600)
    try:
        _make_private(Path(name))
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def touch_private(path: Path) -> None:
    """Makes sure that the file exists and is private, so that a library such as SQLite can open it next."""
    # Closing any descriptor of a file drops the locks that this process has on it, so an existing one is not opened.
    try:
        open(path, "xb", opener=private_opener).close()
    except FileExistsError:
        _make_private(path)


def private_folder(path: Path) -> None:
    """Makes sure that the folder exists, that its owner alone can enter it, and that git ignores all that it holds."""
    ignore = path / ".gitignore"
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        _make_private(path)
        rules = ignore.read_bytes().splitlines(keepends=True) if ignore.exists() else []
    except OSError as error:
        raise unwritable(path, error) from None
    # The last rule that matches a name decides, and this file outranks those in the folders above.
    if rules[-1:] != [_IGNORE_ALL]:
        kept = b"".join(rule.rstrip(b"\r\n") + b"\n" for rule in rules)
        write_bytes(ignore, kept + _IGNORE_ALL, private=True)


def _make_private(path: Path) -> None:
    # Memory sticks and some shares refuse every change of permissions, and only an owner may make one.
    with suppress(PermissionError):
        permissions.make_private(path)


def replace(draft: Path, path: Path) -> None:
    """Moves a finished file to its place, in one step. It takes its own permissions with it."""
    # On Windows, a virus scanner or a sync client holds a file for a moment after it is written.
    for pause in (0.01, 0.03, 0.1, 0.3, 1):
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)
