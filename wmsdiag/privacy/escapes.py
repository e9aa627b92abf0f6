"""Reads a text through its escapes, so that what is found there can be replaced where it is written."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable
from urllib.parse import unquote

_ESCAPE = re.compile(
    r"\\{1,15}u([0-9a-fA-F]{4})|\\{1,15}[nrt]|&(?:amp;)*#?\w{1,8};|%[0-9a-fA-F]{2}(?:%[89abAB][0-9a-fA-F])*"
)


def unescaped(text: str) -> tuple[str, Callable[[int], int]]:
    """Returns the text without its JSON, HTML and URL escapes, and a function from a position in that to one here."""
    plain_ends = [0]
    original_ends = [0]

    def unescape(escape: re.Match[str]) -> str:
        if escape[1]:
            character = chr(int(escape[1], 16))
        elif escape[0].startswith("\\"):
            character = " "
        else:
            character = html.unescape(re.sub("&(amp;)+(?=.)", "&", unquote(escape[0])))
        plain_ends.append(plain_ends[-1] + escape.start() - original_ends[-1] + len(character))
        original_ends.append(escape.end())
        return character

    def original(position: int) -> int:
        index = bisect_right(plain_ends, position) - 1
        return original_ends[index] + position - plain_ends[index]

    return _ESCAPE.sub(unescape, text), original
