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

from wmsdiag.base import files, yamltext
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import Object, pretty
from wmsdiag.base.text import Decoded, decode
from wmsdiag.base.validation import REQUIRED, Invalid, dotted, validate
from wmsdiag.config.profiles import Profile
from wmsdiag.privacy import identities
from wmsdiag.privacy.identities import Identities
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.recording import requests
from wmsdiag.recording.cassette import REVISION, Cassette
from wmsdiag.recording.har import reading as har
from wmsdiag.recording.interactions import Exchange, Interaction, Request, Response, SideCall, exchanges
from wmsdiag.recording.log_files import LOG_FILES, files_in
from wmsdiag.recording.schema import CassetteFile, StoredInteraction, StoredRequest, StoredResponse, Versions
from wmsdiag.wms.contract import contract_with, default_contract

FORMAT_VERSION = 1
MAX_MEGABYTES = 256
# A cassette that is still being recorded has its `opening`, one interaction on each line, and this.
CLOSING = "\n]}\n"
_OPENING_END = '"interactions": ['
_SIDE_CALLS = (LOG_FILES, "logs", "consent", "credentials", "local_time")
# The profile of a cassette that stock vcrpy recorded.
_UNNAMED = "recorded"


class DamagedCassette(InputError):
    """Recording again mends this. A cassette of a newer format is not damaged, and must not be overwritten."""


class _NewerFormat(Exception):
    """Holds the version."""


def save(cassette: Cassette, path: Path) -> None:
    text = to_text(cassette)
    if len(text.encode(errors="replace")) > MAX_MEGABYTES * files.MEGABYTE:
        raise InputError(f"{path}: would be over the limit of {MAX_MEGABYTES} MB. Record fewer steps at a time.")
    files.write_text(path, text)


def to_text(cassette: Cassette) -> str:
    interactions = [to_interaction(exchange) for exchange in exchanges(cassette.interactions)]
    return pretty({"version": 1, "metadata": _metadata(cassette), "interactions": interactions})


def opening(cassette: Cassette) -> str:
    """The first line of a cassette that is still being recorded."""
    return f'{{"version": 1, "metadata": {json.dumps(_metadata(cassette))}, {_OPENING_END}'


def _metadata(cassette: Cassette) -> Object:
    metadata: Object = {
        "format_version": FORMAT_VERSION,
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
    if cassette.skipped:
        metadata["skipped"] = cassette.skipped
    return metadata


def _log_parts(answers: Iterable[Object]) -> Iterator[Object]:
    return (part for answer in answers for file in files_in(answer) for part in file.get("parts") or ())


def to_side_call(call: SideCall) -> Object:
    parts = {key: getattr(call, key) for key in ("question", "answer", "error", "step", "profile")}
    return {key: part for key, part in parts.items() if part is not None}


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
        return _from_document(_document(text))
    except _NewerFormat as newer:
        message = f"has format version {newer}, and this wmsdiag reads up to {FORMAT_VERSION}. Upgrade wmsdiag."
        raise InputError(f"{where}: {message}") from None
    except Invalid as invalid:
        problem = str(invalid)
        if invalid.problem == REQUIRED:
            problem = f"{invalid.location[-1]!r} is missing from {dotted(invalid.location[:-1]) or 'the top level'}"
    except yamltext.YamlError as error:
        problem = f"line {error.line}: {error}"
    except (ValueError, TypeError, RecursionError, InputError, httpx.HTTPError) as error:
        problem = str(error)
    raise DamagedCassette(f"{where}: is a damaged cassette ({problem.rstrip('.')}). Restore it, or record it again.")


def from_interaction(interaction: Object) -> Exchange:
    return _exchange(StoredInteraction.model_validate(interaction))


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
    """If a recording was killed while it wrote an exchange, its client never got that answer."""
    first_line = text[: text.find("\n")]
    if not first_line.endswith(_OPENING_END) or text.rstrip().endswith(CLOSING.rstrip()):
        return text
    return text.rpartition("\n")[0].removesuffix(",") + CLOSING


def _from_document(document: Any) -> Cassette:
    if not isinstance(document, dict):
        raise ValueError("it is not a mapping with `interactions`")
    versions = validate(Versions, document, noun="key")
    ours = versions.metadata.format_version if versions.metadata else None
    if (version := max(ours or 0, versions.version)) > FORMAT_VERSION:
        raise _NewerFormat(version)
    if ours is None:
        document = document | {"metadata": {"profile": _UNNAMED, "profiles": {_UNNAMED: {"revision": REVISION}}}}
    file = validate(CassetteFile, document, noun="key")
    profile, profiles = file.metadata.profile, file.metadata.profiles
    contracts = {name: contract_with(each.endpoints) for name, each in profiles.items()}
    contract = contracts.get(profile or "") or default_contract()
    client, secrets = Identities(), Secrets()
    interactions: list[Interaction] = []
    for exchange in map(_exchange, file.interactions):
        if exchange.profile is None:
            # What stock vcrpy recorded has no tags, and holds real names where a replay sends their replacements.
            request = requests.anonymous(requests.classified(exchange.request, contract), contract, client, secrets)
        else:
            # Release 0.1.0 kept some of these, and a replay now looks requests up without them.
            request = requests.without_named_secrets(exchange.request, secrets)
        interactions.append(replace(exchange, request=request, profile=exchange.profile or profile))
    for kind in _SIDE_CALLS:
        interactions += [SideCall(kind, **each.model_dump(exclude_unset=True)) for each in getattr(file.metadata, kind)]
    log_calls = [each for each in interactions if isinstance(each, SideCall) and each.kind == LOG_FILES]
    for part in _log_parts(each.answer for each in log_calls if each.answer):
        if part["text"] not in file.metadata.log_texts:
            raise ValueError(f"{part['text']!r} is missing from metadata.log_texts")
        part["text"] = file.metadata.log_texts[part["text"]]
    if stray := ({each.profile for each in interactions} | {profile}) - {None, *profiles}:
        raise ValueError(f"the profile {stray.pop()!r} is not in its metadata")
    return Cassette(profile, profiles, interactions, file.metadata.skipped)


def _exchange(stored: StoredInteraction) -> Exchange:
    uri, response = urlsplit(stored.request.uri), stored.response
    request = Request(
        method=stored.request.method.upper(),
        target=uri.path + (f"?{uri.query}" if uri.query else ""),
        body=_request_body(stored.request),
        content_type=_content_type(stored.request),
        endpoint=response.endpoint,
    )
    exchange = Exchange(request, _response(response), step=response.step, profile=response.profile)
    return replace(exchange, serial=stored.serial) if stored.serial else exchange


def _request_body(stored: StoredRequest) -> str:
    if stored.body is None or isinstance(stored.body, str):
        return _without_mark(stored.body or "", "utf-8").text
    if isinstance(stored.body, bytes):
        return decode(stored.body).text
    if "x-www-form-urlencoded" in _content_type(stored):
        return urlencode(stored.body, doseq=True)
    return json.dumps(stored.body)


def _content_type(stored: StoredRequest) -> str:
    """aiohttp's cassettes do not say whether a mapping was sent as JSON or as a form. OAuth logins are forms."""
    is_login_form = isinstance(stored.body, dict) and "grant_type" in stored.body
    return stored.headers.get("content-type", "application/x-www-form-urlencoded" if is_login_form else "")


def _without_mark(text: str, encoding: str) -> Decoded:
    """Release 0.1.0 kept a body's byte order mark as part of its text."""
    if text.startswith("\ufeff"):
        return decode(text.encode(encoding, "replace"))
    return Decoded(text, encoding)


def _response(stored: StoredResponse) -> Response:
    status, body, headers = stored.status.code, stored.body.string or "", dict(stored.headers)
    if isinstance(body, str) and stored.profile:
        text, encoding = _without_mark(body, stored.encoding)
        return Response(status, text, headers, encoding, stored.failure)
    content = body.encode() if isinstance(body, str) else body
    # Some clients' bodies were stored decompressed, under the header that they came with.
    with suppress(httpx.DecodingError):
        return Response.of(httpx.Response(status, headers=headers, content=content))
    del headers["content-encoding"]
    return Response.of(httpx.Response(status, headers=headers, content=content))
