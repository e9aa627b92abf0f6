"""Masks all the text of data whose fields cannot be told, because a field that `mask` covers may be among them."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from wmsdiag.base import jsontext
from wmsdiag.linq.literals import infer_type
from wmsdiag.privacy.masking import REFERENCE_KEYS, Masker

_UNKNOWN = "text of unknown fields"
FIELD_NAME = re.compile(r"[\w$@.:\[\]-]*")
# A quoted text, perhaps cut short, and the colon that would make it a key; or a stretch of text outside quotes.
_JSON_PIECE = re.compile(r'"((?:[^"\\]|\\.?)*+)("?)(\s*:)?|[^"{}\[\],:\s][^"{}\[\],:\r\n]*', re.DOTALL)
_JSON_LITERAL = re.compile(r"true|false|null|[-+\d.eE]+")
_TAG = re.compile(r"""(</?[\w:?!][\w:.-]*(?:\s+[\w:.-]+(?:=(?:"[^"<]*"|'[^'<]*'))?)*\s*[/?]?>)""")
_QUOTED = re.compile(r"""(["'])((?:(?!\1)[^\\]|\\.?)*+)(\1?)""", re.DOTALL)


@dataclass(frozen=True)
class UnknownFields:
    """Masks text and keeps its shape, so that a reply that is broken still fails as it did.

    Without a pattern in `mask` it changes nothing: ordinary data is not masked on the chance that it is personal.
    """

    masker: Masker

    def in_row(self, row: Any) -> Any:
        """Masks the text of a row that has no field name: that in its lists, or all of it if it is no object."""
        if not self.masker.patterns.patterns:
            return row
        return self._cells(row) if isinstance(row, dict) else self.in_json(row)

    def in_json(self, value: Any) -> Any:
        if not self.masker.patterns.patterns:
            return value
        if isinstance(value, list):
            return [self.in_json(item) for item in value]
        if isinstance(value, str):
            return _in_json_text(value, self.in_json, otherwise=self.in_text)
        if not isinstance(value, dict):
            return value
        masked = {}
        for key, member in value.items():
            masked[self._key(key)] = member if key in REFERENCE_KEYS else self.in_json(member)
        return masked

    def in_text(self, text: str) -> str:
        """Masks a text that is not valid JSON. Its brackets, keys and tags stay."""
        start = text.lstrip()[:1]
        if start in ("{", "[", '"'):
            return _JSON_PIECE.sub(self._json_piece, text)
        if start == "<" and self.masker.patterns.patterns:
            pieces = _TAG.split(text)
            pieces[::2] = map(self._between_tags, pieces[::2])
            pieces[1::2] = map(self.between_quotes, pieces[1::2])
            return "".join(pieces)
        return self._masked(text)

    def between_quotes(self, text: str) -> str:
        """Masks what stands between quotes of either kind, closed or not."""
        return _QUOTED.sub(lambda found: found[1] + self._masked(found[2]) + found[3], text)

    def _masked(self, text: str) -> str:
        # A date or a GUID that no field is known for may be what the reply is read by.
        if not self.masker.patterns.patterns or infer_type(text) != "String":
            return text
        return str(self.masker.mask(_UNKNOWN, text))

    def _cells(self, value: Any, *, in_list: bool = False) -> Any:
        if isinstance(value, list):
            return [self._cells(item, in_list=True) for item in value]
        if isinstance(value, str) and not in_list:
            return _in_json_text(value, self._cells, otherwise=str)
        if not isinstance(value, dict):
            return self.in_json(value)
        # As in {"Column": "FullName", "Text": …}.
        if in_list and any(isinstance(each, str) and self.masker.covers(each) for each in value.values()):
            return self.in_json(value)
        return {key: self._cells(each) for key, each in value.items()}

    def _key(self, key: str) -> str:
        """A key is part of the shape if it is spelt like a field's name, and else it is data."""
        return key if FIELD_NAME.fullmatch(key) else self._masked(key)

    def _json_piece(self, piece: re.Match[str]) -> str:
        if piece[1] is None:
            return piece[0] if _JSON_LITERAL.fullmatch(piece[0].rstrip()) else self._masked(piece[0])
        value = piece[1]
        with suppress(ValueError):
            value = json.loads(f'"{value}"')
        masked = self._key(value) if piece[3] else self.in_json(value)
        if masked == value:
            return piece[0]
        return jsontext.compact(masked)[:-1] + piece[2] + (piece[3] or "")

    def _between_tags(self, text: str) -> str:
        opening = "<" if text.lstrip().startswith("<") else ""
        return opening + self._masked(text.strip()) if text.strip() else text


def _in_json_text(text: str, change: Callable[[Any], Any], otherwise: Callable[[str], str]) -> str:
    """A string may hold a whole object or array as JSON."""
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return jsontext.edit(text, change)
    return otherwise(text)
