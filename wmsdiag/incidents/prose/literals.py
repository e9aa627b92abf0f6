"""Reads values as agents write them: JSON, JavaScript or Python, with any quotes, and perhaps cut short."""

import re
from typing import Any

from wmsdiag.base import jsontext
from wmsdiag.base.jsontext import Object
from wmsdiag.incidents.prose.words import CLOSE, OPEN

# Stands for whatever was left out or only described, as a value or as a key.
ELIDED = "…"

_QUOTES = {'"': '"', "'": "'", "“": "”", "”": "”", "„": "“", "\u2018": "\u2019", "«": "»", "`": "`"}
_STRAIGHT = str.maketrans("“”", '""')
_SPACE = re.compile(rf"(?:[\s{OPEN}{CLOSE}]|(?://|# )[^\n…]*(?<!\.\.\.)(?=\n))*")
_ELLIPSIS = re.compile(
    rf"/\*.*?\*/|//[^\n{CLOSE}]*"
    rf"|(?:…|\.\.\.|etc\b|[\u00d7x] ?\d+\b|\(\+?\d)[^,\]}}\n{CLOSE}]*?(?=[,\]}}\n{CLOSE}]|\)(?!\s*[,\]}}])|$)"
)
KEY = re.compile(rf"[\"'“«{OPEN}]? ?([A-Za-z_$@][\w.$-]*) ?[\"'”»{CLOSE}]? *(:|=(?![=>])) *")
_END_OF_QUOTE = re.compile(rf"\s*(?:{CLOSE}|\Z)")
_BARE_END = re.compile(rf"[,;\n{CLOSE}→]|\s+\w+=(?![=>])|\s+->")
_ONE_VALUE = re.compile(
    r"\S+|\w+ (?:asc|desc)|[\d-]+ [\d:]+|(?:today|yesterday) [\d:]+|Context\..*|\(?\w+\)? ?=>.*", re.S
)
_KEYWORDS = {"True": True, "False": False, "None": None}
_NOT_A_VALUE = re.compile(r"[XYN]|str|string|int|integer|number|bool|boolean|\?+|\$\w+|idem|same")
_PLACEHOLDER = re.compile(
    r"…|\.\.\.|(?<![\w>])<[^\W\d][\w' /|-]*>|^\{+[^\W\d]\w*\}+$|\$\{\w+\}"
    r"|(?<![A-Za-z])(?:X{3,}|x{3,})(?![A-Za-z])|\*{3}"
)
_MAX_DEPTH = 30
_MAX_LENGTH = 20_000


class Unreadable(Exception):
    """The text is no value. The message says what is wrong with it."""


def is_elided(value: Any) -> bool:
    """True if any part of a value was left out, or is a placeholder."""
    for part in jsontext.walk(value):
        if (isinstance(part, str) and _PLACEHOLDER.search(part)) or (isinstance(part, dict) and ELIDED in part):
            return True
    return False


class Scanner:
    """Reads values from a place in a text, and moves past them."""

    def __init__(self, text: str, position: int) -> None:
        self.text = text
        self.position = position
        self._depth = 0
        self._was_cut = False

    def value(self) -> Any:
        self._take(_SPACE)
        first = self.text[self.position : self.position + 1]
        if first in _QUOTES:
            return self._string(first)
        if first == "{":
            named, unnamed = self.members("}")
            return named | {ELIDED: ELIDED} if unnamed else named
        if first == "[":
            named, unnamed = self.members("]")
            return [*unnamed, ELIDED] if named.keys() - {ELIDED} else unnamed
        return self._bare()

    def members(self, closer: str) -> tuple[Object, list[Any]]:
        """Reads from an opening bracket to its closer. Returns the values that have a name, and those that do not."""
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise Unreadable("it is nested too deeply")
        self.position += 1
        named: Object = {}
        unnamed: list[Any] = []
        while True:
            # What was cut short is often left open.
            if self._was_cut and _END_OF_QUOTE.match(self.text, self.position):
                break
            self._take(_SPACE)
            if self.text.startswith(closer, self.position):
                self.position += 1
                break
            if self.text.startswith((",", ";"), self.position):
                self.position += 1
            elif self._take(_ELLIPSIS):
                self._was_cut = True
                unnamed.append(ELIDED)
            elif key := self._take(KEY):
                if key[1] in named:
                    raise Unreadable(f"it gives {key[1]} twice")
                named[key[1]] = self.value()
            else:
                unnamed.append(self.value())
        self._depth -= 1
        return named, unnamed

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.position):
            self.position = found.end()
        return found

    def _string(self, opener: str) -> str:
        """A quote inside a C# expression is often not escaped, so a string ends at a quote that ends a value."""
        start = self.position + 1
        closer = _QUOTES[opener]
        inner = 0
        for found in re.compile(rf"\\.|[{closer}{CLOSE}]", re.S).finditer(self.text, start, start + _MAX_LENGTH):
            inside = self.text[start : found.start()]
            if found[0] == CLOSE:
                if not inside.rstrip().endswith((ELIDED, "...")):
                    break
                self._was_cut = True
                self.position = found.start()
                return inside
            if found[0] != closer:
                continue
            is_open = inner > 0 and (inside.count("(") > inside.count(")") or (opener == '"' and inner % 2 == 1))
            following = self.text[found.end() : found.end() + 1]
            if not (is_open or following.isalnum() or following == closer):
                self.position = found.end()
                return _unescaped(inside, opener)
            inner += 1
        raise Unreadable("a quote is not closed")

    def _bare(self) -> Any:
        start = self.position
        depth = 0
        for index in range(start, min(len(self.text), start + _MAX_LENGTH)):
            character = self.text[index]
            is_closer = character in ")]}"
            if character == CLOSE or (not depth and (is_closer or _BARE_END.match(self.text, index))):
                break
            depth += (character in "([{") - is_closer
            self.position = index + 1
        text = self.text[start : self.position].strip()
        if not text or depth:
            raise Unreadable("a bracket is not closed, or a value is missing")
        return bare_value(text)


def integer(digits: str) -> int:
    """Reads a whole number, with any separator of thousands."""
    return int(re.sub(r"\D", "", digits)[:18])


def bare_value(text: str) -> Any:
    """Reads a value that has no quotes. Several words are a description of one."""
    if _NOT_A_VALUE.fullmatch(text) or not _ONE_VALUE.fullmatch(text):
        return ELIDED
    return _KEYWORDS.get(text, jsontext.loads_or_text(text))


def _unescaped(inside: str, opener: str) -> str:
    if opener == "«":
        inside = inside.strip()
    if opener != '"':
        inside = inside.translate(_STRAIGHT)
    decoded = jsontext.loads_or_text(f'"{inside}"')
    # In a path or a pattern, \t and \b are not what JSON takes them for.
    if decoded != f'"{inside}"' and not re.search("[\b\f\t]", decoded):
        return str(decoded)
    return re.sub(r"""\\(["'\\])""", r"\1", inside)
