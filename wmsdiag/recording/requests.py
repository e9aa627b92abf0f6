"""Reads a request from httpx, and puts it in the form in which a cassette stores it and looks it up."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any
from urllib.parse import parse_qs, parse_qsl, urlencode

import httpx

from wmsdiag.base import jsontext
from wmsdiag.base.text import decode
from wmsdiag.linq.syntax import EXPRESSION
from wmsdiag.privacy.identities import REPLACEMENTS, Identities
from wmsdiag.privacy.names import SECRET_HINTS
from wmsdiag.privacy.secret_fields import redact_by_name
from wmsdiag.privacy.secret_forms import redact_by_form
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.recording.interactions import Request
from wmsdiag.wms.contract import REDACTED, Contract, endpoint_of
from wmsdiag.wms.network import BASE_URL, ENDPOINT

Edit = Callable[[Any], Any]

_FORM = re.compile(r"[\w%.\[\]-]+=[^\s&]*(&[^\s&]*)*")


def request_of(request: httpx.Request, url: str) -> Request:
    """Returns a request as it is stored, without the path of the profile's `url` or of the endpoint's own."""
    return Request(
        method=request.method,
        target=request.url.raw_path.decode().removeprefix(_base_path(request.extensions.get(BASE_URL, url))),
        body=decode(request.content).text,
        content_type=request.headers.get("content-type", ""),
        endpoint=request.extensions.get(ENDPOINT),
    )


def classified(request: Request, contract: Contract) -> Request:
    """Names the endpoint of a request that another client made."""
    if endpoint := endpoint_of(contract, request.method, request.path):
        return replace(request, endpoint=endpoint.name)
    # A login at an address we did not expect must still lose its credentials.
    sent = f"{request.target}&{request.body}"
    has_password = re.search(r"(?i)[?&\"](password|passwd|pass|pwd)(=|\"\s*:)", sent)
    has_login_path = re.search(r"(?i)token|log[io]n|signin|auth|session", request.path)
    if "grant_type" in sent or (has_password and has_login_path):
        return replace(request, endpoint="token")
    return request


def anonymous(request: Request, contract: Contract, identities: Identities, secrets: Secrets) -> Request:
    """Replaces who sent a request, so that it is the same whoever sends it."""
    endpoint = contract.get(request.endpoint or "")
    if endpoint is None:
        path = "/".join(identities.by_value(request.target.partition("?")[0].split("/")))
        request = edited(_with_path(request, path), query=identities.by_value, body=identities.by_value)
    elif request.is_login or endpoint.placeholders & REPLACEMENTS.keys():
        path_template, _, query_template = endpoint.path.partition("?")
        by_template = partial(identities.by_template, is_login=request.is_login)
        request = edited(
            _with_path(request, identities.in_path(path_template, request.target.partition("?")[0])),
            query=partial(by_template, dict(parse_qsl(query_template))),
            body=partial(by_template, endpoint.body),
        )
    return without_named_secrets(request, secrets)


def without_named_secrets(request: Request, secrets: Secrets) -> Request:
    """Redacts each value whose key says that it is secret, and adds it to the secrets."""
    lowered = f"{request.target} {request.body}".lower()
    if request.endpoint and not any(hint in lowered for hint in SECRET_HINTS):
        return request

    def redact(name: str, secret: Any) -> str:
        secrets.add_tokens(str(secret))
        return REDACTED

    def in_json(sent: Any) -> Any:
        return jsontext.map_strings(redact_by_name(sent, redact), in_text)

    def in_text(text: str) -> str:
        if text.lstrip().startswith(("{", "[")):
            with suppress(ValueError):
                return jsontext.edit(text, in_json)
        # What the contract's JSON holds is a query or free text, in which `token=` is only a word.
        if EXPRESSION.search(text) or (request.endpoint and text != request.body):
            return text
        return redact_by_form(text, redact)

    if request.endpoint is None:
        request = replace(request, target=redact_by_form(request.target, redact))
    return edited(request, query=in_json, body=in_json)


def edited(request: Request, *, query: Edit, body: Edit) -> Request:
    """Changes the query and the body, each given as a JSON value. What no edit changes keeps its spelling."""
    path, mark, sent_query = request.target.partition("?")
    return replace(request, target=path + mark + _edited_form(sent_query, query), body=_edited_body(request, body))


def _edited_body(request: Request, edit: Edit) -> str:
    # A form's content type is also what some clients send with anything.
    with suppress(ValueError):
        return jsontext.edit(request.body, edit)
    if request.is_form or request.is_login or _FORM.fullmatch(request.body):
        return _edited_form(request.body, edit)
    return str(edit(request.body))


def _edited_form(text: str, edit: Edit) -> str:
    values = parse_qs(text, keep_blank_values=True)
    sent = {key: each[0] if len(each) == 1 else each for key, each in values.items()}
    changed = edit(sent)
    return text if changed == sent else urlencode(changed, doseq=True)


def _with_path(request: Request, path: str) -> Request:
    _, mark, query = request.target.partition("?")
    return replace(request, target=path + mark + query)


@cache
def _base_path(url: str) -> str:
    return httpx.URL(url).raw_path.decode().rstrip("/")
