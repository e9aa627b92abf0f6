"""Masks customer data in rows, and all text in whatever cannot be read as rows."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from wmsdiag.base import jsontext
from wmsdiag.privacy.pseudonyms import Pseudonyms

# Json.NET numbers its objects with these, and they must go on matching.
REFERENCE_KEYS = ("$id", "$ref")
# A cycle has paths of any length, so only their ends are told apart.
_STEPS_KEPT = 4
_KEY = re.compile(r"[\w$@.:\[\]-]*")
# A quoted text, perhaps cut short, and the colon that would make it a key; or a stretch of text outside quotes.
_JSON_PIECE = re.compile(r'"((?:[^"\\]|\\.?)*+)("?)(\s*:)?|[^"{}\[\],:\s][^"{}\[\],:\r\n]*', re.DOTALL)
_JSON_LITERAL = re.compile(r"true|false|null|[-+\d.eE]+")
_TAG = re.compile(r"""(</?[\w:?!][\w:.-]*(?:\s+[\w:.-]+(?:=(?:"[^"<]*"|'[^'<]*'))?)*\s*[/?]?>)""")
# A member of JSON that may be escaped or cut short, and an XML element.
_NAMED_VALUES = (
    re.compile(r'"(?P<name>[\w.]{1,100})\\*"\s*:\s*\\*"(?P<value>(?:[^"\\]|\\+[^"\\])+)'),
    re.compile(r"<(?P<name>[\w.]{1,100})(?:\s[^<>]*)?>(?P<value>[^<\n]+)"),
)
_QUOTED = re.compile(r"""(["'])((?:(?!\1)[^\\]|\\.?)*+)(\1?)""", re.DOTALL)


class Masker:
    """Applies one profile's `mask` patterns. Whatever it masks, it also masks wherever that is quoted."""

    def __init__(self, patterns: Sequence[str], pseudonyms: Pseudonyms) -> None:
        self.pseudonyms = pseudonyms
        self._patterns = [pattern.casefold() for pattern in patterns]
        self.covers = lru_cache(maxsize=4096)(self._covers)

    def fields(self, value: Any, path: str = "") -> Any:
        """Masks the text under each masked key of any JSON value."""
        if path and self.covers(path):
            return self._all_text(value)
        if isinstance(value, list):
            return [self.fields(item, path) for item in value]
        if isinstance(value, dict):
            return {self._quoted(key): self.fields(each, _path_to(path, key)) for key, each in value.items()}
        if isinstance(value, str):
            return _in_json_text(value, self.fields, otherwise=self.in_text)
        return value

    def behind_references(self, document: Any) -> Any:
        """Masks what a `$ref` brings under a masked key, though it is written out under another."""
        document = deepcopy(document)
        objects = {str(each.get("$id")): each for each in jsontext.walk(document) if isinstance(each, dict)}
        seen, places = set(), [(document, "", False, False)]
        while places:
            value, path, is_covered, is_borrowed = places.pop()
            if isinstance(value, dict) and "$ref" in value:
                value, is_borrowed = objects.get(str(value["$ref"])), True
            if not isinstance(value, dict | list) or (id(value), path, is_covered, is_borrowed) in seen:
                continue
            seen.add((id(value), path, is_covered, is_borrowed))
            members: Any = list(value.items() if isinstance(value, dict) else enumerate(value))
            for key, each in members:
                inner = path if isinstance(key, int) else ".".join(_path_to(path, key).split(".")[-_STEPS_KEPT:])
                covered = is_covered or self.covers(inner)
                if not isinstance(each, str):
                    places.append((each, inner, covered, is_borrowed))
                elif covered and is_borrowed and key not in REFERENCE_KEYS:
                    value[key] = self.pseudonyms.of(each)
        return document

    def in_text(self, text: str) -> str:
        """Masks a text of any syntax: what follows the name of a masked field, and what was masked before."""
        for pattern in _NAMED_VALUES:
            text = pattern.sub(self._named_value, text)
        return self.pseudonyms.in_text(text)

    def row(self, row: Any) -> Any:
        """Masks a row's masked fields, and all its text that has no field name."""
        if not isinstance(row, dict):
            return self.everything(row)
        return self._cells(self.fields(row))

    def everything(self, value: Any) -> Any:
        """Masks all the text of a JSON value, and keeps its shape."""
        if isinstance(value, dict):
            return {
                self._key(key): each if key in REFERENCE_KEYS else self.everything(each) for key, each in value.items()
            }
        if isinstance(value, list):
            return [self.everything(item) for item in value]
        if isinstance(value, str):
            return _in_json_text(value, self.everything, otherwise=self.unreadable)
        return value

    def unreadable(self, text: str) -> str:
        """Masks all of a text that is not valid JSON. Its brackets, keys and tags stay, so it fails as it did."""
        start = text.lstrip()[:1]
        if start in ("{", "[", '"'):
            return _JSON_PIECE.sub(self._json_piece, text)
        if start == "<":
            pieces = _TAG.split(text)
            pieces[::2] = map(self._between_tags, pieces[::2])
            pieces[1::2] = map(self.between_quotes, pieces[1::2])
            return "".join(pieces)
        return self.pseudonyms.of(text)

    def between_quotes(self, text: str) -> str:
        """Masks what stands between quotes of either kind, closed or not."""
        return _QUOTED.sub(lambda found: found[1] + self.pseudonyms.of(found[2]) + found[3], text)

    def _all_text(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: each if key in REFERENCE_KEYS else self._all_text(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._all_text(item) for item in value]
        return self.pseudonyms.of(value) if isinstance(value, str) else value

    def _covers(self, path: str) -> bool:
        """Whether a pattern matches any stretch of a dotted path: `Address*` covers `Customer.Address.Street`."""
        steps = re.findall(r"[^.\[\]]+", path.casefold())
        stretches = (".".join(steps[start:end]) for end in range(len(steps) + 1) for start in range(end))
        return any(fnmatchcase(stretch, pattern) for stretch in stretches for pattern in self._patterns)

    def _cells(self, value: Any, *, in_list: bool = False) -> Any:
        """Masks the text in a row's lists, and in pairs such as {"Key": "FullName", "Value": …}."""
        if isinstance(value, list):
            return [self._cells(item, in_list=True) for item in value]
        if isinstance(value, str) and not in_list:
            return _in_json_text(value, self._cells, otherwise=str)
        if not isinstance(value, dict):
            return self.everything(value)
        if in_list and any(isinstance(each, str) and self.covers(each) for each in value.values()):
            return self.everything(value)
        return {key: self._cells(each) for key, each in value.items()}

    def _key(self, key: str) -> str:
        """A key is part of the shape if it is spelt like a field's name, and else it is data."""
        return self._quoted(key) if _KEY.fullmatch(key) else self.pseudonyms.of(key)

    def _quoted(self, key: str) -> str:
        """A plain name stays even if it was a value once, or a masked `Value` would rename a reply's parts."""
        return key if key.isascii() and _KEY.fullmatch(key) else self.pseudonyms.in_text(key)

    def _named_value(self, found: re.Match[str]) -> str:
        if not self.covers(found["name"]):
            return found[0]
        return found[0].removesuffix(found["value"]) + self.pseudonyms.of(found["value"])

    def _json_piece(self, piece: re.Match[str]) -> str:
        if piece[1] is None:
            return piece[0] if _JSON_LITERAL.fullmatch(piece[0].rstrip()) else self.pseudonyms.of(piece[0])
        value = piece[1]
        with suppress(ValueError):
            value = json.loads(f'"{value}"')
        masked = self._key(value) if piece[3] else self.everything(value)
        if masked == value:
            return piece[0]
        return jsontext.compact(masked)[:-1] + piece[2] + (piece[3] or "")

    def _between_tags(self, text: str) -> str:
        opening = "<" if text.lstrip().startswith("<") else ""
        return opening + self.pseudonyms.of(text.strip()) if text.strip() else text


def what_is_masked(patterns: Sequence[str]) -> str:
    """For the notice about customer data."""
    if not patterns:
        return "No field is masked (see `mask`)"
    return f"Text in fields matching {', '.join(patterns)} is masked, there and wherever it is quoted"


def _path_to(path: str, key: str) -> str:
    """Json.NET's wrapper of a list is no step, because rows do not show it."""
    return path if key == "$values" else f"{path}.{key}".lstrip(".")


def _in_json_text(text: str, change: Callable[[Any], Any], otherwise: Callable[[str], str]) -> str:
    """A string may hold a whole object or array as JSON."""
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return jsontext.edit(text, change)
    return otherwise(text)
