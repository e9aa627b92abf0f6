"""Finds where a row has the text that was searched for, and cuts a snippet around it."""

import re
import unicodedata
from collections.abc import Callable

from wmsdiag.analysis.searching.scanning import FoundRow
from wmsdiag.base.jsontext import Object, member
from wmsdiag.linq import build, literals
from wmsdiag.privacy.names import is_secret
from wmsdiag.privacy.pseudonyms import holds_hidden_value
from wmsdiag.privacy.secret_forms import redact_by_form
from wmsdiag.wms.contract import REDACTED
from wmsdiag.wms.relations import is_empty, same

# Characters on each side of a hit.
_CONTEXT = 80
# No secret is longer, however it is spelt.
_SECRET_MARGIN = 32_000
# A word, with the marks that a code, an e-mail address or a pseudonym has inside it.
_WORD = re.compile(r"[\w@.+-]+")


def hit_in(row: FoundRow, query: str, redact: Callable[[str], str]) -> Object:
    """Returns a row as an item of a result. `redact` takes the profile's own secrets out of a text.

    A row is one hit however many of its fields hold the query, so masking one of them changes no count in a replay.
    """
    texts = {}
    for field in row.fields:
        if not is_empty(value := member(row.values, field.name)):
            texts[field.name] = str(value)
    snippets = {}
    for name in _fields_holding(query, texts):
        snippets[name] = REDACTED if is_secret(name, texts[name]) else _snippet(texts[name], query, redact)
    hit: Object = {"entity": row.own.entity.name, "code": _code_of(row), "field": None, "snippet": None}
    if snippets:
        longest = max(snippets, key=lambda name: len(texts[name]))
        hit |= {"field": longest, "snippet": snippets.pop(longest)}
    if snippets:
        hit["also_in"] = [{"field": name, "snippet": snippet} for name, snippet in snippets.items()]
    return hit


def _fields_holding(query: str, texts: dict[str, str]) -> list[str]:
    """Names the texts that hold the query, or none if they do not show which the tenant found it in."""
    if holding := [name for name, text in texts.items() if _place_of(query, text)]:
        return holding
    # In a recording, the field that had it may be masked.
    candidates = [name for name, text in texts.items() if holds_hidden_value(text)] or list(texts)
    return candidates if len(candidates) == 1 else []


def _code_of(row: FoundRow) -> object:
    """Returns a row's code, or else its key. The parts of a key of several fields are joined by slashes."""
    for field in row.own.codes[:1]:
        if not is_empty(code := member(row.values, field.name)):
            return code
    parts = [member(row.values, field.name) for field in row.own.key_fields]
    if len(parts) == 1:
        return parts[0]
    return "/".join(map(str, parts)) or None


def _place_of(query: str, text: str) -> tuple[int, int] | None:
    """Returns where a text first has the query, ignoring case, and accents too, as some databases do."""
    guid = build.as_guid(query)
    if guid and same(guid, text):
        return 0, len(text)
    if guid and literals.GUID.fullmatch(guid):
        query = guid
    found = re.search(re.escape(query), text, re.IGNORECASE)
    if not found and not (query.isascii() and text.isascii()):
        found = re.search(re.escape(_without_accents(query)), _without_accents(text), re.IGNORECASE)
    return found.span() if found else None


def _without_accents(text: str) -> str:
    """Keeps each character in its place."""
    return text.translate({ord(each): unicodedata.normalize("NFD", each)[0] for each in set(text)})


def _snippet(text: str, query: str, redact: Callable[[str], str]) -> str:
    """Cuts a text around the query. Secrets go first, since a part of one, or one without its name, is not known."""
    start, end = _place_of(query, text) or (0, 0)
    near = text[max(start - _SECRET_MARGIN, 0) : end + _SECRET_MARGIN]
    near = redact_by_form(redact(near), lambda name, value: REDACTED)
    start, end = _place_of(query, near) or (0, 0)
    first = max(start - _CONTEXT, 0)
    last = end + _CONTEXT
    # Half of a private value could not be told from any other text, so no word is split.
    for word in _WORD.finditer(near, max(first - 1, 0), last + 1):
        if word.start() < first < word.end() <= start:
            first = word.end()
        elif end <= word.start() < last < word.end() and word.start() > 0:
            last = word.start()
    return ("…" if first else "") + near[first:last].strip() + ("…" if last < len(near) else "")
