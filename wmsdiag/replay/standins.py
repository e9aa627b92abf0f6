"""Replaces who and where by position, so that data with the same letters is left alone."""

import json
import re
from dataclasses import replace
from types import MappingProxyType
from typing import Any
from urllib.parse import parse_qsl, urlencode

from wmsdiag.jsontext import compact, loads_or_text, map_leaves, member
from wmsdiag.replay.entries import Request
from wmsdiag.scrubbing import REDACTED
from wmsdiag.wms.contract import PLACEHOLDER, Contract, Endpoint, endpoint_of, template_pattern

HOST = "wms.example"
URL = f"https://{HOST}"
# By placeholder of the contract. A command's `id` is no secret, but is new each time.
STAND_INS = MappingProxyType(
    {
        "tenant": "TENANT",
        "username": "USER",
        "client_id": "CLIENT",
        "password": REDACTED,
        "client_secret": REDACTED,
        "id": "00000000-0000-0000-0000-000000000000",
    }
)
SECRET_KEY = re.compile(r"pass|pwd|secret|token(?!_?type)|api_?key", re.IGNORECASE)

# Pairs of a placeholder and the value that stood in its place.
Replaced = list[tuple[str, str]]


def classified(request: Request, contract: Contract) -> Request:
    """Names the endpoint of a request that another client made."""
    if endpoint := endpoint_of(contract, request.method, request.path):
        return replace(request, endpoint=endpoint.name)
    # A login at an address we did not expect must still lose its credentials.
    is_login = re.search(
        r"(?i)(^|[?&\"])(grant_type|password|passwd|pwd)(=|\"\s*:)", f"{request.target}&{request.body}"
    )
    return replace(request, endpoint="token") if is_login and "command" not in request.path.lower() else request


def anonymous(request: Request, contract: Contract) -> tuple[Request, Replaced]:
    endpoint = contract.get(request.endpoint or "")
    if endpoint is None or not (request.is_login or endpoint.placeholders & STAND_INS.keys()):
        return request, []
    filler = _Filler(endpoint)
    path, _, query = request.target.partition("?")
    path_template, _, query_template = endpoint.path.partition("?")
    target = filler.text(path_template, path, "[^/]+")
    if query:
        target += "?" + filler.form(dict(parse_qsl(query_template)), query)
    if request.is_form:
        body = filler.form(endpoint.body, request.body)
    elif isinstance(document := loads_or_text(request.body), dict | list):
        filled = filler.value(endpoint.body, document)
        body = request.body if json.dumps(filled) == json.dumps(document) else compact(filled)
    else:
        body = filler.form(endpoint.body, request.body) if request.is_login else request.body
    return replace(request, target=target, body=body), filler.replaced


class _Filler:
    """Walks a template and what was sent side by side."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._is_login = endpoint.name == "token"
        self.replaced: Replaced = []

    def form(self, template: Any, sent: str) -> str:
        return urlencode(self.value(template, dict(parse_qsl(sent, keep_blank_values=True))))

    def value(self, template: Any, sent: Any, key: str = "") -> Any:
        if isinstance(sent, dict):
            return {name: self.value(member(template, name), each, name) for name, each in sent.items()}
        if isinstance(sent, list) and isinstance(template, list):
            templates = template + template[-1:] * len(sent) if len(template) == 1 else template + [None] * len(sent)
            return [self.value(*pair, key) for pair in zip(templates, sent, strict=False)]
        if isinstance(template, str) and isinstance(sent, str):
            return self.text(template, sent, ".*")
        if template is None and self._is_login and key != "grant_type":
            self.replaced += [("password", sent)] if isinstance(sent, str) and SECRET_KEY.search(key) else []
            return map_leaves(sent, lambda _: REDACTED)
        return sent

    def text(self, template: str, sent: str, wildcard: str) -> str:
        names = PLACEHOLDER.findall(template)
        if not STAND_INS.keys() & names or not (match := template_pattern(template, wildcard).fullmatch(sent)):
            return sent
        values = dict(zip(names, match.groups(), strict=True))
        self.replaced += [(name, value) for name, value in values.items() if name in STAND_INS]
        return PLACEHOLDER.sub(lambda found: STAND_INS.get(found[1], values[found[1]]), template)
