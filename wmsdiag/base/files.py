"""Reads text files however Windows saved them, and writes them whole or not at all."""

import errno
import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

from wmsdiag.base.errors import InputError
from wmsdiag.base.text import decode

MEGABYTE = 1024 * 1024
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def read_bytes(path: Path, *, megabytes: int) -> bytes:
    try:
        size = path.stat().st_size
        if size > megabytes * MEGABYTE:
            raise InputError(f"{path}: is {size / MEGABYTE:.1f} MB, over the limit of {megabytes} MB. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path and its permissions.") from None


def read_text(path: Path, *, megabytes: int) -> str:
    return decode(read_bytes(path, megabytes=megabytes)).text.replace("\r\n", "\n")


def unwritable(path: Path, error: OSError) -> InputError:
    """The error for a file that could not be written."""
    advice = "Free some space." if error.errno in _NO_ROOM else "Check the path and its permissions."
    return InputError(f"{path}: cannot be written ({error.strerror}). {advice}")


def write_text(path: Path, text: str) -> None:
    # Half a surrogate pair can only be inside a JSON or YAML string, where the escape means the same.
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_bytes(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        replace(draft, path)
    except OSError as error:
        raise unwritable(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def replace(draft: Path, path: Path) -> None:
    """Moves a finished file to its place, in one step."""
    # On Windows, a virus scanner or a sync client holds a file for a moment after it is written.
    for pause in (0.01, 0.03, 0.1, 0.3, 1):
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)
