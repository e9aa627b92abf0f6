"""What a request of the contract asks for, whatever its wording: which rows, and which page of them."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from wmsdiag.linq.normal_form import NormalQuery, normalised, portable, with_integers
from wmsdiag.linq.syntax import CSharpSyntaxError
from wmsdiag.recording import requests
from wmsdiag.recording.interactions import Request
from wmsdiag.wms.contract import PLACEHOLDER, Contract, Endpoint

_PAGED = ("query", "search", "dictionary")
_TAKEN_OUT = ("{expression}", "{take}", "{skip}")
# The placeholders that say what a read asks for. The others say who asks.
_ASKED = (*_TAKEN_OUT, "{query}", "{entity}", "{kind}")


class Meaning(NamedTuple):
    """Two requests with the same `subject` ask for pages of the same list, or for the same value."""

    # The request without its expression, Take and Skip, and the expression in normal form.
    subject: tuple[str, str]
    skip: int
    take: int | None
    is_ordered: bool

    @property
    def vouches_for(self) -> set[tuple[str, str]]:
        """The subjects that have the same answer, provided that this one worked."""
        rest, rows = self.subject
        return {(rest, each) for form in (rows, portable(rows)) for each in (form, with_integers(form))}


def meaning_of(request: Request, contract: Contract) -> Meaning | None:
    """Returns what a request asks for, or None if it can only be matched exactly."""
    if request.endpoint not in (*_PAGED, "scalar"):
        return None
    rest, values = _split(request, contract[request.endpoint])
    skip = _count(values.get("{skip}") or 0)
    take = _count(values.get("{take}"))
    if skip is None or (take is None and values.get("{take}") is not None):
        return None
    if request.endpoint in ("search", "dictionary"):
        return Meaning((rest, ""), skip, take, is_ordered=True)
    try:
        query: NormalQuery = normalised(values["{expression}"]).then(skip, take)
    except (KeyError, AttributeError, CSharpSyntaxError, RecursionError):
        return None
    return Meaning((rest, query.rows), query.skip, query.take, query.is_ordered)


def query_of(request: Request, endpoint: Endpoint) -> tuple[str, slice]:
    """The expression of a query as it was sent, and the page that its parameters ask for."""
    _, values = _split(request, endpoint)
    skip = _count(values.get("{skip}")) or 0
    take = _count(values.get("{take}"))
    return str(values.get("{expression}", "")), slice(skip, None if take is None else skip + take)


def values_of(request: Request, endpoint: Endpoint) -> dict[str, Any]:
    """The values with which a client would ask the same again, by the names of their placeholders."""
    _, found = _split(request, endpoint, _ASKED)
    values = {placeholder.strip("{}"): value for placeholder, value in found.items()}
    if path := endpoint.path_pattern.fullmatch(request.path):
        for name, value in zip(PLACEHOLDER.findall(endpoint.path), path.groups(), strict=False):
            if f"{{{name}}}" in _ASKED:
                values[name] = value
    return values


def frame_of(request: Request, endpoint: Endpoint) -> str:
    """What is left of a request without its values. It changes only with the wire contract."""
    frame, _ = _split(request, endpoint, _ASKED)
    return frame


def _split(request: Request, endpoint: Endpoint, taken_out: Sequence[str] = _TAKEN_OUT) -> tuple[str, dict[str, Any]]:
    """The key of a request without the parts that its template names in `taken_out`, and those parts."""
    values: dict[str, Any] = {}

    def without(template: Any, sent: Any) -> Any:
        if template in taken_out:
            values[template] = sent
            return template
        if isinstance(template, dict) and isinstance(sent, dict):
            members = {key: without(template.get(key), each) for key, each in sent.items()}
            return {key: each for key, each in members.items() if template.get(key) not in taken_out}
        if isinstance(template, list) and isinstance(sent, list) and len(template) == len(sent):
            return [without(*pair) for pair in zip(template, sent, strict=True)]
        return sent

    query = dict(parse_qsl(endpoint.path.partition("?")[2]))
    rest = requests.edited(request, query=partial(without, query), body=partial(without, endpoint.body))
    return rest.key, values


def _count(value: Any) -> int | None:
    if isinstance(value, str) and value.isascii() and value.isdigit():
        return int(value)
    return value if type(value) is int and value >= 0 else None
