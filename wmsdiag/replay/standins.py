"""Replaces who and where by position, so that data with the same letters is left alone."""

import re
from collections.abc import Callable
from dataclasses import replace
from types import MappingProxyType
from typing import Any
from urllib.parse import parse_qsl, urlencode

from wmsdiag.jsontext import compact, loads_or_text, map_leaves, member
from wmsdiag.replay.entries import Request
from wmsdiag.scrubbing import REDACTED
from wmsdiag.wms.contract import PLACEHOLDER, Contract, endpoint_of, template_pattern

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

_PASSWORD_KEY = re.compile(r"(password|passwd|pwd|secret)$", re.IGNORECASE)
_LOGIN_KEYS = (("password", SECRET_KEY.pattern), ("tenant", "tenant|company"), ("username", "user|login|account"))

Edit = Callable[[Any], Any]


def classified(request: Request, contract: Contract) -> Request:
    """Names the endpoint of a request that another client made."""
    if endpoint := endpoint_of(contract, request.method, request.path):
        return replace(request, endpoint=endpoint.name)
    # A login at an address we did not expect must still lose its credentials.
    sent = f"{request.target}&{request.body}"
    has_password = re.search(r"(?i)[?&\"](password|passwd|pass|pwd)(=|\"\s*:)", sent)
    is_login = "grant_type" in sent or (
        has_password and re.search(r"(?i)token|log[io]n|signin|auth|session", request.path)
    )
    return replace(request, endpoint="token") if is_login else request


class Anonymiser:
    """For one client's requests, in the order it sent them: its login says who it is."""

    def __init__(self, contract: Contract) -> None:
        self._contract = contract
        # The stand-in of each value that has been replaced.
        self.replaced: dict[str, str] = {}

    def __call__(self, request: Request) -> Request:
        endpoint = self._contract.get(request.endpoint or "")
        if endpoint is None:
            return self._by_value(request)
        if not request.is_login and not endpoint.placeholders & STAND_INS.keys():
            return request
        filler = _Filler(request.is_login, self.replaced)
        path_template, _, query_template = endpoint.path.partition("?")
        return _edited(
            request,
            path=lambda sent: filler.text(path_template, sent, "[^/]+"),
            query=lambda sent: filler.value(dict(parse_qsl(query_template)), sent),
            body=lambda sent: filler.value(endpoint.body, sent),
        )

    def _by_value(self, request: Request) -> Request:
        """Outside the contract no position is known, so a value counts that is the name and nothing more."""

        def each(sent: Any) -> Any:
            if isinstance(sent, dict):
                return {key: REDACTED if _PASSWORD_KEY.search(key) else each(value) for key, value in sent.items()}
            return [each(value) for value in sent] if isinstance(sent, list) else self.replaced.get(sent, sent)

        return _edited(request, path=lambda sent: "/".join(each(sent.split("/"))), query=each, body=each)


def _edited(request: Request, *, path: Edit, query: Edit, body: Edit) -> Request:
    """What no edit changes keeps its spelling."""

    def form(text: str, edit: Edit) -> str:
        sent = dict(parse_qsl(text, keep_blank_values=True))
        return text if (edited := edit(sent)) == sent else urlencode(edited)

    sent_path, mark, sent_query = request.target.partition("?")
    if not request.is_form and isinstance(document := loads_or_text(request.body), dict | list):
        text = request.body if (edited := body(document)) == document else compact(edited)
    else:
        text = form(request.body, body) if request.is_form or request.is_login else request.body
    return replace(request, target=path(sent_path) + mark + form(sent_query, query), body=text)


class _Filler:
    """Walks a template and what was sent side by side."""

    def __init__(self, is_login: bool, replaced: dict[str, str]) -> None:
        self._is_login = is_login
        self._replaced = replaced

    def value(self, template: Any, sent: Any, key: str = "") -> Any:
        if isinstance(sent, dict):
            return {name: self.value(member(template, name), each, name) for name, each in sent.items()}
        if isinstance(sent, list) and isinstance(template, list):
            templates = template + template[-1:] * len(sent) if len(template) == 1 else template + [None] * len(sent)
            return [self.value(*pair, key) for pair in zip(templates, sent, strict=False)]
        if isinstance(template, str) and isinstance(sent, str):
            return self.text(template, sent, ".*")
        if template is None and self._is_login and key != "grant_type":
            # Another client's login has keys of its own. What they hold is guessed from their names.
            for name, pattern in _LOGIN_KEYS:
                if isinstance(sent, str) and re.search(pattern, key, re.IGNORECASE):
                    self._note(name, sent)
                    break
            return map_leaves(sent, lambda _: REDACTED)
        return sent

    def text(self, template: str, sent: str, wildcard: str) -> str:
        names = PLACEHOLDER.findall(template)
        if not STAND_INS.keys() & names or not (match := template_pattern(template, wildcard).fullmatch(sent)):
            return sent
        values = dict(zip(names, match.groups(), strict=True))
        for name, value in values.items():
            self._note(name, value)
        return PLACEHOLDER.sub(lambda found: STAND_INS.get(found[1], values[found[1]]), template)

    def _note(self, placeholder: str, value: str) -> None:
        # Ids are not names to look for elsewhere. A password that equals the user's name stays a secret.
        if value and placeholder in STAND_INS.keys() - {"client_id", "id"} and self._replaced.get(value) != REDACTED:
            self._replaced[value] = STAND_INS[placeholder]
