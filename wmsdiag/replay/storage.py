"""A cassette's file: vcrpy's format, written as JSON, read as JSON or YAML."""

import codecs
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx

from wmsdiag import files, yamltext
from wmsdiag.errors import InputError, ToolError
from wmsdiag.jsontext import Object, pretty
from wmsdiag.logs.questions import Answer
from wmsdiag.replay import standins
from wmsdiag.replay.cassette import Cassette, Recorded
from wmsdiag.replay.entries import Entry, Exchange, Note, Request, Response, exchanges
from wmsdiag.validation import Invalid, validate
from wmsdiag.wms.contract import Contract, contract_with, default_contract

FORMAT_VERSION = 1
MOST_MEGABYTES = 256
_NOTE_KINDS = ("logs", "consent", "credentials")
# The profile of a cassette that stock vcrpy recorded.
_UNNAMED = "recorded"


def save(cassette: Cassette, path: Path) -> None:
    text = to_text(cassette)
    if len(text.encode(errors="replace")) > MOST_MEGABYTES * files.MEGABYTE:
        raise InputError(f"{path}: would be over the limit of {MOST_MEGABYTES} MB. Record fewer steps at a time.")
    files.write_text(path, text)


def to_text(cassette: Cassette) -> str:
    metadata: Object = {
        "format_version": FORMAT_VERSION,
        "origin": cassette.origin,
        "profile": cassette.profile,
        "profiles": {name: each.model_dump(exclude_none=True) for name, each in cassette.profiles.items()},
    }
    for note in (asdict(entry) for entry in cassette.entries if isinstance(entry, Note)):
        stored = {key: part for key, part in note.items() if part is not None}
        metadata.setdefault(stored.pop("kind"), []).append(stored)
    interactions = [to_interaction(exchange) for exchange in exchanges(cassette.entries)]
    return pretty({"version": 1, "metadata": metadata, "interactions": interactions})


def to_interaction(exchange: Exchange) -> Object:
    request, response = exchange.request, exchange.response
    # Inside `response`, vcrpy keeps keys that it does not know.
    tags = {
        "step": exchange.step,
        "profile": exchange.profile,
        "endpoint": request.endpoint,
        "failure": response.failure,
        "encoding": None if response.encoding == "utf-8" else response.encoding,
    }
    return {
        "request": {
            "method": request.method,
            "uri": standins.URL + request.target,
            "headers": {"content-type": [request.content_type]} if request.content_type else {},
            "body": request.body,
        },
        "response": {
            **{name: tag for name, tag in tags.items() if tag is not None},
            "status": {"code": response.status, "message": httpx.codes.get_reason_phrase(response.status)},
            "headers": {name: [value] for name, value in response.headers.items()},
            "body": {"string": response.text},
        },
    }


def load(path: Path) -> Cassette:
    return parse(files.read_text(path, megabytes=MOST_MEGABYTES), str(path))


def parse(text: str, where: str) -> Cassette:
    try:
        return _from_document(_document(text))
    except _Newer as newer:
        message = f"has format version {newer}, and this wmsdiag reads up to {FORMAT_VERSION}. Upgrade wmsdiag."
        raise InputError(f"{where}: {message}") from None
    except KeyError as error:
        problem = f"{error} is missing"
    except yamltext.YamlError as error:
        problem = f"line {error.line}: {error}"
    except (
        ValueError,
        TypeError,
        AttributeError,
        LookupError,
        ArithmeticError,
        RecursionError,
        Invalid,
        InputError,
        httpx.HTTPError,
    ) as error:
        problem = str(error)
    raise DamagedCassette(f"{where}: is a damaged cassette ({problem.rstrip('.')}). Restore it, or record it again.")


class DamagedCassette(InputError):
    """Recording again mends this. A cassette of a newer format is not damaged, and must not be overwritten."""


class _Newer(Exception):
    pass


def _document(text: str) -> Any:
    if not text.strip():
        raise ValueError("it is empty")
    if text.lstrip().startswith("{"):
        return json.loads(text)
    import yaml
    from vcr.serializers import yamlserializer  # Slow to import, and JSON is the rule.

    for _ in yamltext.bounded_events(text):
        pass
    try:
        return yamlserializer.deserialize(text)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None


def _from_document(document: Any) -> Cassette:
    if not isinstance(document, dict):
        raise ValueError("it is not a mapping with `interactions`")
    metadata = document.get("metadata") or {}
    if (version := max(metadata.get("format_version", 0), document.get("version", 1))) > FORMAT_VERSION:
        raise _Newer(version)
    if "format_version" not in metadata:
        metadata = {"profile": _UNNAMED, "profiles": {_UNNAMED: {}}}
    profiles = {name: validate(Recorded, each, noun="setting") for name, each in metadata["profiles"].items()}
    contracts = {name: contract_with(each.endpoints) for name, each in profiles.items()}
    entries: list[Entry] = list(
        _adopted(map(from_interaction, document["interactions"]), metadata["profile"], contracts)
    )
    entries += [_note(kind, each) for kind in _NOTE_KINDS for each in metadata.get(kind, ())]
    if stray := ({entry.profile for entry in entries} | {metadata["profile"]}) - {None, *profiles}:
        raise ValueError(f"the profile {stray.pop()!r} is not in its metadata")
    if not all(entry.step is None or type(entry.step) is int for entry in entries):
        raise ValueError("a step is not a number")
    return Cassette(metadata["profile"], profiles, entries)


def _note(kind: str, stored: Object) -> Note:
    note = Note(kind, **stored)
    if note.error is not None:
        ToolError(**note.error)
    elif kind == "logs":
        answer = Answer(**stored["answer"])
        if not all(isinstance(item, dict) for item in answer.items) or not isinstance(answer.warnings, list):
            raise ValueError("a log answer has the wrong shape")
    return note


def _adopted(recorded: Iterable[Exchange], profile: str, contracts: Mapping[str, Contract]) -> Iterator[Exchange]:
    """What stock vcrpy recorded has no tags, and holds real names where a replay sends stand-ins."""
    contract = contracts.get(profile) or default_contract()
    anonymous = standins.Anonymiser(contract)
    for each in recorded:
        if each.profile is None:
            yield replace(each, request=anonymous(standins.classified(each.request, contract)), profile=profile)
        else:
            yield each


def from_interaction(interaction: Object) -> Exchange:
    asked, answered = interaction["request"], interaction["response"]
    uri = urlsplit(asked["uri"])
    body = asked["body"] or ""
    request = Request(
        method=asked["method"].upper(),
        target=uri.path + (f"?{uri.query}" if uri.query else ""),
        body=body if isinstance(body, str) else body.decode(errors="replace"),
        content_type=_headers(asked).get("content-type", ""),
        endpoint=answered.get("endpoint"),
    )
    return Exchange(request, _response(answered), answered.get("step"), answered.get("profile"))


def _response(stored: Object) -> Response:
    status, body, headers = int(stored["status"]["code"]), stored["body"]["string"] or "", _headers(stored)
    if isinstance(body, str) and "profile" in stored:
        encoding = codecs.lookup(stored.get("encoding", "utf-8")).name
        return Response(status, body, headers, encoding, stored.get("failure"))
    if isinstance(body, str):
        body = body.encode()
        headers.pop("content-encoding", None)
    if not isinstance(body, bytes):
        raise ValueError("a body is not text")
    return Response.of(httpx.Response(status, headers=headers, content=body))


def _headers(message: Object) -> dict[str, str]:
    stored = message.get("headers") or {}
    return {name.lower(): ", ".join(value) if isinstance(value, list) else str(value) for name, value in stored.items()}
