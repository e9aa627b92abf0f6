"""Converts what an earlier release wrote to today's formats. No other module knows of the earlier ones.

To change a format, add a converter to CONVERTERS under the version that it reads. That raises the format's version.
A converter changes parsed JSON in place. It passes over damaged parts, which the file's reader then names.
"""

import itertools
import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal

from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import Object, walk

Format = Literal["cassette", "journal", "snapshot", "dump", "accepted findings"]

# Both releases that wrote format 1 of cassettes and journals called themselves this.
_FIRST_RELEASES = "0.1.0"
_BYTE_ORDER_MARK = "\ufeff"
_DIGEST_OF_PARTIAL = "8ac24611cfe47c12"
_CACHED_ENDPOINTS = ("token", "entities", "fields", "dictionary")


def _cassette_1_to_2(cassette: Object) -> None:
    metadata = cassette["metadata"]
    metadata["recorded_by"] = _FIRST_RELEASES
    _drop_revisions(metadata.get("profiles"))
    _drop_byte_order_marks(cassette.get("interactions"))
    texts = metadata.get("log_texts")
    for part in _utf_16_log_starts(metadata.get("log_files")):
        if isinstance(texts, dict) and isinstance(text := texts.get(part["text"]), str):
            part["text"] += "-marked"
            texts[part["text"]] = _with_mark(text)
    finished_answers = _objects(metadata.pop("logs", None))
    for call in finished_answers:
        _drop_finished_answer(call)
    metadata["unanswered"] = finished_answers


def _journal_1_to_2(journal: Object) -> None:
    serials = itertools.count(1)
    cached: dict[str, int] = {}
    for line in _objects(journal["lines"]):
        line["recorded_by"] = _FIRST_RELEASES
        _drop_revisions(line.get("profiles"))
        _drop_byte_order_marks(line.get("interactions"))
        for part in _utf_16_log_starts(line.get("notes")):
            part["text"] = _with_mark(part["text"])
        for call in _objects(line.get("notes")):
            if call.get("kind") == "logs":
                _drop_finished_answer(call)
                call["kind"] = "unanswered"
        if "step" in line and "needs" not in line:
            _assume_needs(line, serials, cached)


def _snapshot_1_to_2(snapshot: Object) -> None:
    """Format 1 locked each step's requests and the shape of its result, but no value."""
    for step in _objects(snapshot.get("steps")):
        step.pop("requests", None)
        if "shape" in step:
            step["shape_only"] = True


def _snapshot_2_to_3(snapshot: Object) -> None:
    """Stops locking what later releases improved on purpose: advice, and the flags of an answer with gaps."""
    for step in _objects(snapshot.get("steps")):
        match step:
            case {"error": {"message": str(message)} as error}:
                # The last sentence is advice or a list of valid names.
                error["message"] = message.rsplit(". ", 1)[0]
            case {"shape": dict(shape)}:
                if shape.get("hint") == "null":
                    del shape["hint"]
                if step.get("truncated") is False and _has_gaps(step):
                    del step["truncated"]
                if step.get("call") == "get_entity_schema" and step.get("total") == 0:
                    # The fields were unknown, which is not the same as none.
                    del step["total"]
                    step.pop("truncated", None)
                    shape.pop("total", None)


def _snapshot_3_to_4(snapshot: Object) -> None:
    """Format 3 locked every result as digests. Format 4 has those under a key, and can hold a result itself."""
    for step in _objects(snapshot.get("steps")):
        if "shape" in step and "error" not in step:
            step["digests"] = {key: step.pop(key) for key in list(step) if key not in ("step", "call")}


def _dump_1_to_2(manifest: Object) -> None:
    """Format 2 adds keys that have defaults. The demo's people are made up, so they are not masked."""
    match manifest:
        case {"info": {"origin": "demo", "settings": dict(settings)}}:
            settings["mask_personal"] = False


CONVERTERS: Mapping[Format, Mapping[int, Callable[[Object], None]]] = {
    "cassette": {1: _cassette_1_to_2},
    "journal": {1: _journal_1_to_2},
    "snapshot": {1: _snapshot_1_to_2, 2: _snapshot_2_to_3, 3: _snapshot_3_to_4},
    "dump": {1: _dump_1_to_2},
    "accepted findings": {},
}


class NewerFormat(InputError):
    """A later release wrote the file. It is not damaged, and nothing may overwrite it."""

    def __init__(self, where: str, version: int, readable: int) -> None:
        problem = f"has format version {version}, and this wmsdiag reads up to {readable}"
        super().__init__(f"{where}: {problem}. Upgrade wmsdiag.")


def version_of(kind: Format) -> int:
    """The version that this release writes."""
    return len(CONVERTERS[kind]) + 1


def convert(kind: Format, document: Object, version: object, where: str) -> None:
    """Brings a document of this version to today's, in place. A `version` of None means the first.

    Raises NewerFormat for a later release's file, and ValueError if `version` is not a version.
    """
    if version is None:
        version = 1
    if type(version) is not int or version < 1:
        raise ValueError(f"its format version is {version!r}")
    if version > version_of(kind):
        raise NewerFormat(where, version, version_of(kind))
    for number in range(version, version_of(kind)):
        CONVERTERS[kind][number](document)


def _drop_revisions(profiles: Any) -> None:
    """A profile's revision chose how filters were written. Now there is one way."""
    if isinstance(profiles, dict):
        for settings in _objects(list(profiles.values())):
            settings.pop("revision", None)


def _drop_byte_order_marks(interactions: Any) -> None:
    """A reply's byte order mark was part of its text. Now it is part of its encoding."""
    for interaction in _objects(interactions):
        match interaction:
            case {"response": {"body": {"string": str(text)}} as response} if text.startswith(_BYTE_ORDER_MARK):
                response["body"]["string"] = text.removeprefix(_BYTE_ORDER_MARK)
                is_utf_16 = str(response.get("encoding")).startswith("utf-16")
                response["encoding"] = "utf-16" if is_utf_16 else "utf-8-sig"


def _utf_16_log_starts(calls: Any) -> Iterator[Object]:
    """Yields the first part of each log in UTF-16. Such a log was read without a byte order mark, and now needs one."""
    for value in walk(calls):
        match value:
            case {"parts": [{"encoding": str(encoding), "text": str()} as part, *_]} if encoding.startswith("utf-16"):
                yield part


def _with_mark(text: str) -> str:
    # A log that was truncated while open starts with zeros, and its text comes after them.
    content = text.lstrip("\0")
    zeros = text.removesuffix(content)
    return zeros + _BYTE_ORDER_MARK + content.removeprefix(_BYTE_ORDER_MARK)


def _drop_finished_answer(call: Object) -> None:
    """The log code needs a log's text, not a tool's finished answer. All that stays is which step read logs."""
    call["question"] = {}
    call.pop("answer", None)
    call.pop("error", None)


def _assume_needs(line: Object, serials: Iterator[int], cached: dict[str, int]) -> None:
    """The journal did not say what caches served to a call, so it may need any login or catalogue before it."""
    line["needs"] = list(cached.values())
    for interaction in _objects(line.get("interactions")) + _objects(line.get("notes")):
        interaction["serial"] = next(serials)
        line["needs"].append(interaction["serial"])
        match interaction:
            case {"request": request, "response": {"profile": profile, "endpoint": endpoint}}:
                if endpoint in _CACHED_ENDPOINTS:
                    cached[json.dumps([profile, request])] = interaction["serial"]


def _has_gaps(step: Object) -> bool:
    """True if a snapshot's step shows that part of a dump, of a scan or of a comparison was missing."""
    match step:
        case {"values": {"coverage": coverage}} if coverage == _DIGEST_OF_PARTIAL:
            return True
    return "not_scanned[]" in step["shape"] or "not_compared[]" in step["shape"]


def _objects(items: Any) -> list[Object]:
    """The objects in what should be a list of them."""
    if not isinstance(items, list):
        return []
    return [item for item in items if isinstance(item, dict)]
