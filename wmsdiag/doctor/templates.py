"""Turns a request that another client sent back into a template of the contract."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode

from wmsdiag.base.jsontext import Object, compact, member
from wmsdiag.doctor.recognition import kind_of, parameters, payload
from wmsdiag.linq.syntax import EXPRESSION
from wmsdiag.privacy.secrets import LOGIN_SECRET_KEY
from wmsdiag.recording.interactions import Request
from wmsdiag.wms.contract import COMMAND_NAME, PLACEHOLDER, REDACTED, Endpoint, default_contract, template_pattern

# What the key that carries each placeholder may be called, without its separators.
_KEYS = MappingProxyType(
    {
        "application": "app(lication)?(name|code)?",
        "tenant": "tenant(name|code|id)?",
        "username": "user(name)?|login",
        "password": "pass(word|wd)?|pwd",
        "client_id": "clientid",
        "client_secret": "clientsecret",
        "entity": "entity(name|type)?|(type)?name",
        "query": "q|query(text|string)?|(search)?(text|term)|search|keywords?",
        "take": "take|top|limit|count|rows|(page)?size|max(rows|results|count)?",
        "skip": "skip|offset|from|start(index|row)?",
        "id": "(command)?id",
        "properties": "properties|param(eter)?s|arg(ument)?s|values|data",
    }
)
PAGING = frozenset({"take", "skip"})


@dataclass
class TemplateInferrer:
    """Infers one endpoint's template from the requests that another client sent to it."""

    ours: Endpoint
    # The placeholder of each value that is known to fill one, such as the tenant's code or an entity's name.
    known: Mapping[str, str]
    # The application that the client named, if it did.
    application: str | None = field(default=None, init=False)

    def template(self, request: Request) -> Endpoint:
        our_path, _, our_query = self.ours.path.partition("?")
        segments = request.target.partition("?")[0].split("/")
        our_segments = our_path.split("/")
        beside = our_segments if self.ours.path_pattern.fullmatch(request.path) else []
        path = "/".join(
            quote(self._value("", unquote(segment), _at(beside, index)), safe="{}$:@,;=()'")
            for index, segment in enumerate(segments)
        )
        query = self._value("", parameters(request), dict(parse_qsl(our_query, keep_blank_values=True)))
        body = self._value("", payload(request), self.ours.body)
        # A client that asked for no page says nothing against our way to ask for one.
        unsent = PAGING - set(PLACEHOLDER.findall(path + compact([query, body])))
        query |= _only(dict(parse_qsl(our_query)), unsent)
        if isinstance(body, dict) and isinstance(self.ours.body, dict):
            body |= _only(self.ours.body, unsent)
        if body is None:
            encoding = self.ours.encoding
        elif request.is_form:
            encoding = "form"
        else:
            encoding = "json"
        if query:
            path += f"?{urlencode(query, safe='{}$')}"
        return replace(self.ours, method=request.method, path=path, body=body, encoding=encoding)

    def _value(self, key: str, sent: Any, ours: Any) -> Any:
        if name := self._placeholder(key, sent, ours):
            if name == "application" and sent != REDACTED:
                self.application = sent
            if name == "id" and type(sent) is int:
                return "{number}"
            return f"{{{name}}}"
        if isinstance(sent, dict):
            # A Select belongs to one query, and TOML has no null.
            kept = {name: each for name, each in sent.items() if each is not None and name.lower() != "select"}
            return {name: self._value(name, each, member(ours, name)) for name, each in kept.items()}
        if isinstance(sent, list):
            return self._list(sent[:1] if self.ours.name == "command" else sent, ours)
        if isinstance(ours, str | int) and template_pattern(str(ours), ".*").fullmatch(str(sent)):
            return ours
        if isinstance(sent, str) and LOGIN_SECRET_KEY.search(key):
            return REDACTED
        return sent

    def _list(self, sent: list[Any], ours: Any) -> list[Any]:
        values = [self._value("", each, _at(ours, index)) for index, each in enumerate(sent)]
        numbers = {index: each for index, each in enumerate(sent) if type(each) is int}
        if self._may_hold("skip") and len(numbers) == len(PAGING):
            # Two numbers without names can be told apart only on a first page, whose Skip is the zero.
            is_first_page = any(numbers.values()) and not all(numbers.values())
            for index, number in numbers.items():
                if is_first_page:
                    values[index] = "{take}" if number else "{skip}"
                else:
                    values[index] = number
        return values

    def _placeholder(self, key: str, sent: Any, ours: Any) -> str | None:
        if sent == ours:
            return None
        names = [name for name, like in _KEYS.items() if re.fullmatch(like, re.sub(r"[-_$]", "", key), re.IGNORECASE)]
        if isinstance(sent, dict | list):
            names = [name for name in names if name == "properties" and not COMMAND_NAME.search(compact(sent))]
        elif isinstance(sent, str):
            signs = {"expression": EXPRESSION.search(sent), "name": COMMAND_NAME.match(sent), "kind": kind_of(sent)}
            names += [name for name, sign in signs.items() if sign] + [self.known.get(sent, "")]
        return next(filter(self._may_hold, names), None)

    def _may_hold(self, name: str) -> bool:
        allowed = default_contract()[self.ours.name].placeholders | {"application", "tenant", "username"}
        if self.ours.name == "token":
            allowed |= {"client_id", "client_secret"}
        return name in allowed


def _at(items: Any, index: int) -> Any:
    return items[index] if isinstance(items, list) and index < len(items) else None


def _only(template: Object, placeholders: frozenset[str]) -> Object:
    return {key: each for key, each in template.items() if each in [f"{{{name}}}" for name in placeholders]}
