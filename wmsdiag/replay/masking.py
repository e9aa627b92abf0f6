"""Replaces customers' data in chosen fields with stable pseudonyms, so that a recording still replays."""

import hmac
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from wmsdiag.jsontext import compact, map_strings
from wmsdiag.linq import literals
from wmsdiag.replay.entries import Entry, Exchange, Request
from wmsdiag.wms.contract import Contract

PSEUDONYM = re.compile(r"masked-[0-9a-f]{12}")

# How linq.build compares a field with a text. The literal is consumed whole, so nothing inside one can match.
_COMPARISON = re.compile(
    r'(?:x\.@?(?P<field>\w+)(?:\.ToString\(\))?(?: [!=]= |\.\w+\(|, ))?(?P<literal>"(?:[^"\\]|\\.)*")'
)
_NUMBER = "\0number:"
_SHORTEST_IN_PROSE = 3


class Masker:
    """For one call, whose filters, requests, replies and expectations must agree."""

    def __init__(self, patterns: Sequence[str], key: bytes, contract: Contract) -> None:
        self._patterns = [pattern.casefold() for pattern in patterns]
        self._key = key
        self._contract = contract
        self._filtered: dict[str, str] = {}
        self._seen: dict[str, str] = {}

    def filter_value(self, field: str, value: Any, sent: Sequence[Exchange]) -> Any:
        """A filter's value, masked if it went out as text on a masked field, or did not go out at all."""
        try:
            text = literals.as_text(value)
        except ValueError:
            return value
        bodies = [each.request.body for each in sent if each.request.endpoint in ("query", "scalar")]
        as_sent = compact(literals.string(text))[1:-1]
        if not self._covers(field) or not (any(as_sent in body for body in bodies) if bodies else text is value):
            return value
        if (pseudonym := self._pseudonym(text)) != text:
            self._filtered[text] = pseudonym
        return self._filtered.get(text, value)

    def entry(self, entry: Entry) -> Entry:
        if not isinstance(entry, Exchange):
            return replace(entry, question=self._properties(entry.question)) if entry.kind == "consent" else entry
        request, response = entry.request, entry.response
        if request.endpoint == "command":
            request = replace(request, body=_edited(request.body, self._properties))
        elif not _reads_data(request):
            return entry
        elif self._filtered:
            request = replace(request, body=_edited(request.body, lambda sent: map_strings(sent, self._expression)))
        if not response.is_success or request.endpoint == "command":
            text = _edited(response.text, self.prose, otherwise=self.prose)
        elif self._projects_masked_field(request):
            text = _edited(response.text, lambda document: map_strings(document, self._pseudonym))
        else:
            text = _edited(response.text, lambda document: self._reply(request.endpoint, document))
        return replace(entry, request=request, response=replace(response, text=text))

    def fields(self, value: Any, path: str = "") -> Any:
        """Any JSON value, with the text below each masked key masked."""
        if path and (self._covers(path) or self._covers(path.rpartition(".")[2])):
            return map_strings(value, self._pseudonym)
        if isinstance(value, list):
            return [self.fields(each, path) for each in value]
        if isinstance(value, dict):
            return {key: self.fields(each, f"{path}.{key}".removeprefix(".")) for key, each in value.items()}
        return value

    def prose(self, value: Any) -> Any:
        """Any JSON value, with what this call has masked so far masked in it too."""

        def mask(text: str) -> str:
            if text in self._seen:
                return self._seen[text]
            for real in sorted(self._seen, key=len, reverse=True):
                for spelling in {real, literals.string(real)[1:-1]}:
                    if len(real) >= _SHORTEST_IN_PROSE and spelling in text and not text.startswith(_NUMBER):
                        text = re.sub(rf"(?<!\w){re.escape(spelling)}(?!\w)", self._seen[real], text)
            return text

        return map_strings(value, mask)

    def _covers(self, field: str) -> bool:
        return any(fnmatchcase(field.casefold(), pattern) for pattern in self._patterns)

    def _pseudonym(self, text: str) -> str:
        # GUIDs and dates are only text in JSON: a pseudonym would not fit their fields' types.
        if not text or text.startswith(_NUMBER) or PSEUDONYM.fullmatch(text) or literals.infer_type(text) != "String":
            return text
        digest = hmac.digest(self._key, text.encode(errors="surrogatepass"), "sha256").hex()
        return self._seen.setdefault(text, f"masked-{digest[:12]}")

    def _expression(self, expression: str) -> str:
        pseudonyms = {literals.string(real): literals.string(masked) for real, masked in self._filtered.items()}

        def mask(match: re.Match[str]) -> str:
            if not match["field"] or not self._covers(match["field"]):
                return match[0]
            return match[0].removesuffix(match["literal"]) + pseudonyms.get(match["literal"], match["literal"])

        return _COMPARISON.sub(mask, expression)

    def _reply(self, name: str | None, document: Any) -> Any:
        if name is None:
            return self.fields(document)
        endpoint = self._contract[name]
        # A reply of an unknown shape is searched whole.
        for item in endpoint.items(document) or [document]:
            row = endpoint.find(item, "row", item) if "row" in endpoint.reply else item
            if isinstance(row, dict):
                row.update(self.fields(row))
        return document

    def _properties(self, sent: Any) -> Any:
        """A command, whose properties were masked in its arguments already. Its own Name is no field."""
        return map_strings(sent, lambda text: self._seen.get(text, text))

    def _projects_masked_field(self, request: Request) -> bool:
        """Then it may come back under any name, or none."""
        projection = re.search(r"\.(?:Select|SelectMany|GroupBy|Join|GroupJoin|Min|Max)\((.*)", request.body, re.DOTALL)
        return projection is not None and any(map(self._covers, re.findall(r"\.@?(\w+)\b(?!\()", projection[1])))


def _reads_data(request: Request) -> bool:
    """Another client may use paths outside the contract. There, all counts that does not look like a catalogue."""
    if request.endpoint:
        return request.endpoint in ("query", "scalar", "search")
    return "Context." in request.key or not re.search(r"metadata|/ad/|dictionary", request.path, re.IGNORECASE)


def _edited(text: str, edit: Callable[[Any], Any], otherwise: Callable[[str], str] = str) -> str:
    """Edits a JSON text. Fractions pass through as marked strings, because a float would round them."""
    try:
        document = json.loads(text.removeprefix("\ufeff"), parse_float=lambda digits: _NUMBER + digits)
    except (ValueError, RecursionError):
        return otherwise(text)
    return re.sub(r'"\\u0000number:([^"]*)"', r"\1", compact(edit(document)))
