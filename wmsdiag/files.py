"""Reads text files however Windows saved them, and writes them whole or not at all."""

import codecs
import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

from wmsdiag.errors import InputError

MEGABYTE = 1024 * 1024


def unicode_encoding(head: bytes) -> str:
    """The encoding of text that starts with these bytes. UTF-16 without a mark shows by its zero bytes."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in head[:2]:
        return "utf-16-be" if head[0] == 0 else "utf-16-le"
    return "utf-8-sig"


def read_bytes(path: Path, *, megabytes: int) -> bytes:
    try:
        if (size := path.stat().st_size) > megabytes * MEGABYTE:
            raise InputError(f"{path}: is {size / MEGABYTE:.1f} MB, over the limit of {megabytes} MB. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path and its permissions.") from None


def read_text(path: Path, *, megabytes: int) -> str:
    data = read_bytes(path, megabytes=megabytes)
    encoding = unicode_encoding(data)
    try:
        return data.decode(encoding).replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise InputError(f"{path}:{line}: is neither UTF-8 nor UTF-16 text. Save the file as UTF-8.") from None


def write_text(path: Path, text: str) -> None:
    draft = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Half a surrogate pair can only be inside a JSON or YAML string, where the escape means the same.
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}). Check the path and its permissions.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _replace(draft: Path, path: Path) -> None:
    # On Windows, a virus scanner or a sync client holds a file for a moment after it is written.
    for pause in (0.01, 0.03, 0.1, 0.3, 1):
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)
