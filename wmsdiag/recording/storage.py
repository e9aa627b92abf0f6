"""Writes and reads a cassette's file: vcrpy's format, written as JSON, read as JSON or YAML."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import httpx

from wmsdiag.base import files, formats, yamltext
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import Object, pretty
from wmsdiag.base.text import decode
from wmsdiag.base.validation import REQUIRED, Invalid, dotted, validate
from wmsdiag.config.profiles import Profile
from wmsdiag.logs.capture.recorded import LOG_FILES, files_in
from wmsdiag.privacy import identities
from wmsdiag.privacy.identities import Identities
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.recording import requests
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.har import reading as har
from wmsdiag.recording.interactions import DATA_FILE, Exchange, Interaction, Request, Response, SideCall, exchanges
from wmsdiag.recording.schema import (
    SIDE_CALLS,
    CassetteFile,
    Metadata,
    StoredInteraction,
    StoredRequest,
    StoredResponse,
    Versions,
)
from wmsdiag.wms.contract import contract_with, default_contract

_VCRPY_VERSION = 1
MAX_MEGABYTES = 256
# A cassette that is still being recorded has its `opening`, one interaction on each line, and this.
CLOSING = "\n]}\n"
_OPENING_END = '"interactions": ['
# The profile of a cassette that stock vcrpy recorded.
_UNNAMED = "recorded"


class DamagedCassette(InputError):
    """A file that cannot be read as a cassette. `problem` says what is wrong with it."""

    def __init__(self, where: str, problem: str) -> None:
        advice = "Restore it, or record it anew with `wmsdiag record --replace`."
        super().__init__(f"{where}: is a damaged cassette ({problem}). {advice}")
        self.problem = problem


def save(cassette: Cassette, path: Path) -> None:
    text = to_text(cassette)
    if len(text.encode(errors="replace")) > MAX_MEGABYTES * files.MEGABYTE:
        raise InputError(f"{path}: would be over the limit of {MAX_MEGABYTES} MB. Record fewer steps at a time.")
    files.write_text(path, text)


def to_text(cassette: Cassette) -> str:
    interactions = [to_interaction(exchange) for exchange in exchanges(cassette.interactions)]
    return pretty({"version": _VCRPY_VERSION, "metadata": _metadata(cassette), "interactions": interactions})


def opening(cassette: Cassette) -> str:
    """The first line of a cassette that is still being recorded."""
    return f'{{"version": {_VCRPY_VERSION}, "metadata": {json.dumps(_metadata(cassette))}, {_OPENING_END}'


def _metadata(cassette: Cassette) -> Object:
    metadata: Object = {
        "format_version": formats.version_of("cassette"),
        "recorded_by": cassette.recorded_by,
        "origin": cassette.origin,
        "profile": cassette.profile,
        "profiles": {name: each.model_dump(exclude_none=True) for name, each in cassette.profiles.items()},
    }
    for each in cassette.interactions:
        if isinstance(each, SideCall):
            metadata.setdefault(each.kind, []).append(to_side_call(each))
    if LOG_FILES in metadata:
        # Several steps read the same file, and each text is stored once.
        texts: dict[str, str] = {}
        metadata[LOG_FILES] = deepcopy(metadata[LOG_FILES])
        for part in _log_parts(call["answer"] for call in metadata[LOG_FILES]):
            part["text"] = texts.setdefault(part["text"], str(len(texts) + 1))
        metadata["log_texts"] = {key: text for text, key in texts.items()}
    if DATA_FILE in metadata:
        metadata["data_contents"] = _set_contents_apart(metadata[DATA_FILE])
    if cassette.skipped:
        metadata["skipped"] = cassette.skipped
    return metadata


def _set_contents_apart(readings: list[Object]) -> Object:
    """Returns each distinct content of a data file under a key, which takes its place in the readings."""
    contents: list[Object] = []
    for reading in readings:
        if answer := reading.get("answer"):
            if answer["content"] not in contents:
                contents.append(answer["content"])
            reading["answer"] = answer | {"content": str(contents.index(answer["content"]) + 1)}
    return {str(number): content for number, content in enumerate(contents, start=1)}


def _log_parts(answers: Iterable[Object]) -> Iterator[Object]:
    return (part for answer in answers for file in files_in(answer) for part in file.get("parts") or ())


def to_side_call(call: SideCall) -> Object:
    parts = {key: getattr(call, key) for key in ("question", "answer", "error", "step", "profile", "from_dump")}
    return {key: part for key, part in parts.items() if part is not None}


def to_interaction(exchange: Exchange) -> Object:
    request = exchange.request
    response = exchange.response
    # Inside `response`, vcrpy keeps keys that it does not know.
    tags = {
        "step": exchange.step,
        "profile": exchange.profile,
        "from_dump": exchange.from_dump,
        "endpoint": request.endpoint,
        "failure": response.failure,
        "encoding": None if response.encoding == "utf-8" else response.encoding,
    }
    return {
        "request": {
            "method": request.method,
            "uri": identities.URL + request.target,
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
    return parse(files.read_text(path, megabytes=MAX_MEGABYTES), str(path))


def load_traffic(path: Path, profile: Profile | None = None) -> Cassette | har.Har:
    """Reads a cassette, or a browser's HAR file."""
    text = files.read_text(path, megabytes=MAX_MEGABYTES)
    if har.is_har(text, str(path)):
        return har.parse(text, str(path), profile)
    return parse(text, str(path))


def parse(text: str, where: str) -> Cassette:
    if har.is_har(text, where):
        raise InputError(f"{where}: is a HAR file, which only `doctor --against` and `proxy --replay` read.")
    try:
        return _from_document(_document(text), where)
    except formats.NewerFormat:
        raise
    except Invalid as invalid:
        problem = str(invalid)
        if invalid.problem == REQUIRED:
            problem = f"{invalid.location[-1]!r} is missing from {dotted(invalid.location[:-1]) or 'the top level'}"
    except yamltext.YamlError as error:
        problem = f"line {error.line}: {error}"
    except (ValueError, TypeError, RecursionError, InputError, httpx.HTTPError) as error:
        problem = str(error)
    raise DamagedCassette(where, problem.rstrip("."))


def from_interaction(interaction: Object) -> Exchange:
    """Raises Invalid if it is damaged."""
    return _exchange(validate(StoredInteraction, interaction, noun="key"))


def from_side_call(call: Object) -> SideCall:
    """Reads a side call that also has its `kind` and `serial`. Raises Invalid if it is damaged."""
    parts = dict(call)
    kind = parts.pop("kind", None)
    serial = parts.pop("serial", None)
    if type(serial) is not int or not isinstance(kind, str) or kind not in SIDE_CALLS:
        raise Invalid((), "A side call has no known kind, or no serial.")
    stored = validate(SIDE_CALLS[kind], parts, noun="key")
    return SideCall(kind, serial=serial, **stored.model_dump(exclude_unset=True))


def _document(text: str) -> Any:
    if not text.strip():
        raise ValueError("it is empty")
    if text.lstrip().startswith("{"):
        return json.loads(_without_unfinished_line(text))
    import yaml
    from vcr.serializers import yamlserializer  # Slow to import, and JSON is the rule.

    for _ in yamltext.bounded_events(text):
        pass
    try:
        return yamlserializer.deserialize(text)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None


def _without_unfinished_line(text: str) -> str:
    """Leaves out the last exchange of a recording that was killed while writing it. No client got that answer."""
    first_line = text[: text.find("\n")]
    if not first_line.endswith(_OPENING_END) or text.rstrip().endswith(CLOSING.rstrip()):
        return text
    return text.rpartition("\n")[0].removesuffix(",") + CLOSING


def _from_document(document: Any, where: str) -> Cassette:
    file = validate(CassetteFile, _in_todays_format(document, where), noun="key")
    metadata = file.metadata
    interactions = [*_exchanges_of(file), *_side_calls_of(metadata)]
    for name in [metadata.profile, *(each.profile for each in interactions)]:
        if name is not None and name not in metadata.profiles:
            raise ValueError(f"the profile {name!r} is not in its metadata")
    needs_upgrade = metadata.format_version != formats.version_of("cassette")
    return Cassette(
        metadata.profile, metadata.profiles, interactions, metadata.skipped, metadata.recorded_by, needs_upgrade
    )


def _in_todays_format(document: Any, where: str) -> Object:
    if not isinstance(document, dict):
        raise ValueError("it is not a mapping with `interactions`")
    versions = validate(Versions, document, noun="key")
    if versions.version > _VCRPY_VERSION:
        raise formats.NewerFormat(where, versions.version, _VCRPY_VERSION)
    if versions.metadata is None or versions.metadata.format_version is None:
        # Stock vcrpy recorded it.
        return document | {"metadata": {"recorded_by": None, "profile": _UNNAMED, "profiles": {_UNNAMED: {}}}}
    formats.convert("cassette", document, versions.metadata.format_version, where)
    return document


def _exchanges_of(file: CassetteFile) -> Iterator[Interaction]:
    """Yields the exchanges, with each request in the form in which a replay looks it up."""
    first_profile = file.metadata.profile
    contracts = {name: contract_with(each.endpoints) for name, each in file.metadata.profiles.items()}
    contract = contracts.get(first_profile or "") or default_contract()
    client = Identities()
    secrets = Secrets()
    for exchange in map(_exchange, file.interactions):
        if exchange.profile is None:
            # What stock vcrpy recorded has no tags, and holds real names where a replay sends their replacements.
            request = requests.anonymous(requests.classified(exchange.request, contract), contract, client, secrets)
        else:
            request = requests.without_named_secrets(exchange.request, secrets)
        yield replace(exchange, request=request, profile=exchange.profile or first_profile)


def _side_calls_of(metadata: Metadata) -> list[SideCall]:
    calls = []
    for kind in SIDE_CALLS:
        for stored in getattr(metadata, kind):
            calls.append(SideCall(kind, **stored.model_dump(exclude_unset=True)))
    for part in _log_parts(call.answer for call in calls if call.kind == LOG_FILES and call.answer):
        if part["text"] not in metadata.log_texts:
            raise ValueError(f"{part['text']!r} is missing from metadata.log_texts")
        part["text"] = metadata.log_texts[part["text"]]
    for call in calls:
        if call.kind == DATA_FILE and call.answer and isinstance(key := call.answer["content"], str):
            if key not in metadata.data_contents:
                raise ValueError(f"{key!r} is missing from metadata.data_contents")
            call.answer["content"] = metadata.data_contents[key].model_dump(exclude_unset=True)
    return calls


def _exchange(stored: StoredInteraction) -> Exchange:
    uri = urlsplit(stored.request.uri)
    response = stored.response
    request = Request(
        method=stored.request.method.upper(),
        target=uri.path + (f"?{uri.query}" if uri.query else ""),
        body=_request_body(stored.request),
        content_type=_content_type(stored.request),
        endpoint=response.endpoint,
    )
    exchange = Exchange(
        request, _response(response), step=response.step, profile=response.profile, from_dump=response.from_dump
    )
    return replace(exchange, serial=stored.serial) if stored.serial else exchange


def _request_body(stored: StoredRequest) -> str:
    if stored.body is None or isinstance(stored.body, str):
        # Stock vcrpy keeps a byte order mark as text, and a request is looked up without one.
        return (stored.body or "").removeprefix("\ufeff")
    if isinstance(stored.body, bytes):
        return decode(stored.body).text
    if "x-www-form-urlencoded" in _content_type(stored):
        return urlencode(stored.body, doseq=True)
    return json.dumps(stored.body)


def _content_type(stored: StoredRequest) -> str:
    """Returns a request's content type. aiohttp's cassettes lack it, so an OAuth login is taken for a form."""
    is_login_form = isinstance(stored.body, dict) and "grant_type" in stored.body
    return stored.headers.get("content-type", "application/x-www-form-urlencoded" if is_login_form else "")


def _response(stored: StoredResponse) -> Response:
    status = stored.status.code
    body = stored.body.string or ""
    headers = dict(stored.headers)
    if isinstance(body, str) and stored.profile:
        return Response(status, body, headers, stored.encoding, stored.failure)
    content = body.encode() if isinstance(body, str) else body
    # Some clients' bodies were stored decompressed, under the header that they came with.
    with suppress(httpx.DecodingError):
        return Response.of(httpx.Response(status, headers=headers, content=content))
    del headers["content-encoding"]
    return Response.of(httpx.Response(status, headers=headers, content=content))
