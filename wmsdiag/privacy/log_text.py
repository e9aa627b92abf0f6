"""What of a log cannot be kept, because no secret could be found in it."""

import re

from wmsdiag.wms.contract import REDACTED

# Whatever a binary file holds, no secret could be found in it. So it is not kept, and this takes its place.
BINARY = b"\x01" * 64
# Read as UTF-16, two ASCII bytes make one of these characters. So does UTF-16 that is out of step by a byte.
_ASCII_PAIR = "".join(rf"\u{high:02x}00-\u{high:02x}7e" for high in (*b"\t\n\r", *range(0x20, 0x7F)))
# Real Chinese or Japanese has some too, but seldom so many in a row, and a log entry starts with its time.
_MISREAD = re.compile(rf"^[\u0900-\u0dff\u2000-\U0010ffff]{{2}}|[{_ASCII_PAIR}]{{8}}")


def may_be_misread(line: str) -> bool:
    """Whether a line that was read as UTF-16 looks written in something else, where redaction would miss a secret."""
    return not line.isascii() and bool(_MISREAD.search(line.removeprefix("\ufeff")))


def without_misread_lines(text: str) -> str:
    """Redacts each such line of a text that was read as UTF-16."""
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    lines = text.removeprefix(mark).split("\n")
    return mark + "\n".join(REDACTED if may_be_misread(line) else line for line in lines)
