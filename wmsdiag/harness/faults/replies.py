"""The ways in which an HTTP reply breaks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from wmsdiag.base import jsontext
from wmsdiag.base.jsontext import Object, clip, loads_or_text
from wmsdiag.harness.faults.model import Fault, Place, a_few
from wmsdiag.recording.interactions import NO_ANSWER, Exchange, Response
from wmsdiag.recording.meaning import meaning_of
from wmsdiag.wms.contract import Contract

_JSON = {"content-type": "application/json"}
_HTML = {"content-type": "text/html"}
_ALWAYS = {
    "HTTP 500": Response(500, '{"Message": "An injected fault."}', _JSON),
    "a timeout": Response(NO_ANSWER, "an injected fault", failure="ReadTimeout"),
    "an HTML page with status 200": Response(200, "<html><title>An injected sign-in page</title></html>", _HTML),
}
_MAX_RENAMED_KEYS = 5
_MAX_LISTS_OF_FIELDS = 100


def faults_in(given: Mapping[Place, Any], contracts: Mapping[str, Contract]) -> Iterator[Fault]:
    """Yields the faults for the HTTP replies among all that an undisturbed replay was given."""
    exchanges = {place: each for place, each in given.items() if isinstance(each, Exchange)}
    chosen = _worth_breaking(exchanges)
    previous_pages = _previous_pages(exchanges, contracts)
    for place, exchange in exchanges.items():
        if place in chosen:
            for name, response in _broken(exchange, previous_pages.get(place)):
                yield Fault(place, name, place.key, partial(replace, response=response))


def _worth_breaking(exchanges: Mapping[Place, Exchange]) -> set[Place]:
    """Returns the places of all replies, except that of many equal ones in a step only a few are taken."""
    lists_of_fields = Counter(place.step for place, each in exchanges.items() if each.request.endpoint == "fields")
    equal = defaultdict(list)
    for place, exchange in exchanges.items():
        text = exchange.response.text
        # A step that looks at every entity treats all their lists of fields alike.
        if exchange.request.endpoint == "fields" and lists_of_fields[place.step] > _MAX_LISTS_OF_FIELDS:
            text = ""
        equal[place.step, exchange.request.endpoint, exchange.response.status, text].append(place)
    chosen = set()
    for places in equal.values():
        chosen.update(a_few(places))
    return chosen


def _previous_pages(exchanges: Mapping[Place, Exchange], contracts: Mapping[str, Contract]) -> dict[Place, Response]:
    """Returns, for each later page of a list, the reply to the nearest earlier page that had rows."""
    # By profile and list, and then by offset.
    read: defaultdict[tuple[str, tuple[str, str]], dict[int, Response]] = defaultdict(dict)
    previous = {}
    for place, exchange in exchanges.items():
        meaning = meaning_of(exchange.request, contracts[place.profile])
        if meaning is None:
            continue
        pages = read[place.profile, meaning.subject]
        if earlier := [skip for skip in pages if skip < meaning.skip]:
            previous[place] = pages[max(earlier)]
        if _with_empty_rows(exchange.response.text) != exchange.response.text:
            pages[meaning.skip] = exchange.response
    return previous


def _broken(exchange: Exchange, previous_page: Response | None) -> Iterator[tuple[str, Response]]:
    """Yields each fault that applies to a reply, with the response that takes the reply's place."""
    yield from _ALWAYS.items()
    response = exchange.response
    if response.failure:
        return
    yield "half a body", _half(response)
    # A command's reply has no known shape, so none is wrong.
    if not response.is_success or exchange.request.endpoint == "command":
        return
    document = loads_or_text(response.text)
    envelope = list(document) if isinstance(document, dict) else []
    for key in envelope[:_MAX_RENAMED_KEYS]:
        text = jsontext.edit(response.text, partial(_renamed, key))
        yield f"the envelope key {clip(key, 50)} renamed", replace(response, text=text)
    if (text := _with_empty_rows(response.text)) != response.text:
        yield "rows emptied to {}", replace(response, text=text)
    if previous_page:
        yield "the previous page again", previous_page


def _half(response: Response) -> Response:
    half = response.text[: len(response.text) // 2]
    if loads_or_text(half) == half and half:
        return replace(response, text=half)
    # Half of 1234 is a number too. What shows the loss then is the length that HTTP had announced.
    return Response(NO_ANSWER, "the body was cut short", failure="RemoteProtocolError")


def _renamed(key: str, document: Object) -> Object:
    return {f"{name}Renamed" if name == key else name: value for name, value in document.items()}


def _with_empty_rows(text: str) -> str:
    def emptied(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: emptied(each) for key, each in value.items()}
        return [{} for _ in value] if isinstance(value, list) else value

    with suppress(ValueError):
        return jsontext.edit(text, emptied)
    return text
