"""Turns the log files behind an answer into what a cassette holds of them, and that back into folders."""

import gzip
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from copy import deepcopy
from datetime import datetime
from functools import partial
from itertools import groupby

from wmsdiag.base.files import MEGABYTE
from wmsdiag.base.jsontext import Object
from wmsdiag.base.text import decode
from wmsdiag.logs.deadline import OutOfTime, ScanDeadline
from wmsdiag.logs.encoding import Encoding
from wmsdiag.logs.files import LogFile, SkippedPath
from wmsdiag.logs.memory import MemoryContent, MemoryFile, MemoryFolder
from wmsdiag.logs.scan import LogScan
from wmsdiag.logs.source import DAMAGE, NotText, cause_of, chunks, encoding_of, is_gzip
from wmsdiag.privacy.log_text import BINARY, without_misread_lines

# The kind of side call that holds them.
LOG_FILES = "log_files"
MAX_WHOLE_BYTES = 2 * MEGABYTE


def stored(scan: LogScan, contents: Mapping[LogFile, Object]) -> Object:
    """All that the scan listed, with the `contents` of the files that it read."""
    folders = []
    for folder, found, failure in scan.listings:
        files = [_listed(each, scan) | contents.get(each, {}) for each in found if isinstance(each, LogFile)]
        skipped = [{"name": each.name, "cause": each.cause} for each in found if isinstance(each, SkippedPath)]
        folders.append({"label": folder.label, "failure": failure, "files": files, "skipped": skipped})
    return {"folders": folders}


def whole(scan: LogScan, timeout: float) -> dict[LogFile, Object] | None:
    """The contents of the files in the scan's scope, or None if they are too large or too slow to keep whole."""
    if sum(file.size for file in scan.scope if file not in scan.binary) > MAX_WHOLE_BYTES:
        return None
    with closing(ScanDeadline(timeout, time.monotonic)) as deadline:
        try:
            return deadline.wait(deadline.start(partial(_whole, scan.scope, deadline.tick), threads=1))
        except (OutOfTime, TimeoutError):
            return None


def _whole(files: list[LogFile], tick: Callable[[], None]) -> dict[LogFile, Object] | None:
    room, contents = MAX_WHOLE_BYTES, {}
    for file in files:
        data, details = bytearray(), dict[str, object]()
        encoding = None
        try:
            with file.content.open() as (raw, _):
                if is_gzip(file, raw):
                    details["gzip"] = True
            encoding = encoding_of(file, tick)
            for chunk in chunks(file):
                tick()
                data += chunk
                if len(data) > room:
                    return None
        except NotText:
            details["binary"] = True
        except DAMAGE as error:
            details |= {"damaged": True} if "gzip" in details else {"failure": cause_of(error, file)}
        except OSError as error:
            details["failure"] = cause_of(error)
        room -= len(data)
        parts = list(_parts(bytes(data), encoding, details))
        contents[file] = {"binary": False, "failure": None, "parts": parts, **details}
    return contents


def folders_of(answer: Object) -> list[MemoryFolder]:
    folders = []
    for folder in answer["folders"]:
        files = [
            MemoryFile(each["name"], each["size"], datetime.fromisoformat(each["modified"]), _content(each))
            for each in folder["files"]
        ]
        skipped = [SkippedPath(each["name"], each["cause"]) for each in folder["skipped"]]
        folders.append(MemoryFolder(folder["label"], [*files, *skipped], folder["failure"]))
    return folders


def files_in(answer: Object) -> list[Object]:
    return [file for folder in answer["folders"] for file in folder["files"]]


def with_texts(answer: Object, change: Callable[[str], str]) -> Object:
    """The same log files, with `change` applied to their names and their text."""
    changed = deepcopy(answer)
    for file in files_in(changed):
        file["name"] = change(file["name"])
        for part in file.get("parts") or ():
            part["text"] = sys.intern(change(part["text"]))
    return changed


def _listed(file: LogFile, scan: LogScan) -> Object:
    listed = {"name": file.name, "size": file.size, "modified": file.modified.isoformat()}
    return listed | {"binary": file in scan.binary, "failure": scan.unreadable.get(file)}


def _parts(data: bytes, encoding: Encoding | None, details: dict[str, object]) -> Iterator[Object]:
    """The bytes as text, so that secrets can be found in any encoding: one part for each run of lines in the same."""
    if encoding and encoding.codec != "utf-8":
        runs: list[tuple[str, str]] = [(encoding.codec, data.decode(encoding.codec, "replace"))]
    else:
        runs = list(_runs(data))
    line = 1
    for codec, read in runs:
        text = without_misread_lines(read) if codec.startswith("utf-16") else read
        if text != read:
            details["excerpt"] = True
        # Calls on an unchanged file then share one copy of it.
        yield {"line": line, "encoding": codec, "text": sys.intern(text)}
        line += text.count("\n")


def _runs(data: bytes) -> Iterator[tuple[str, str]]:
    """Lines of UTF-8 and of cp1252 can share a file. An ASCII line goes with the one before it."""
    with suppress(UnicodeDecodeError):
        yield "utf-8", data.decode()
        return
    lines, codec = [], "utf-8"
    # NULs go apart, as a line that starts with them would pass for UTF-16.
    for line in re.findall(rb"\0+|[^\0\n]*\n|[^\0\n]+", data):
        text, codec = (line.decode(), codec) if line.isascii() else decode(line)
        lines.append((codec, text))
        codec = codec if codec == "cp1252" else "utf-8"
    for codec, run in groupby(lines, key=lambda line: line[0]):
        yield codec, "".join(text for _, text in run)


def _content(file: Object) -> MemoryContent:
    parts = file.get("parts") or []
    data = b"".join(part["text"].encode(part["encoding"], "replace") for part in parts)
    if file["binary"]:
        data = BINARY
    if file.get("gzip") or file["name"].lower().endswith(".gz"):
        data = gzip.compress(data, compresslevel=1, mtime=0)
    if file.get("damaged"):
        data = data[:-4]
    stretches, line = [(1, 1)], 1
    for part in parts:
        stretches.append((line, part["line"]))
        line += part["text"].count("\n")
    return MemoryContent(data, file["failure"], bool(file.get("excerpt")), stretches)
