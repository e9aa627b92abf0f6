"""Makes one profile's traffic fit to be stored."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from wmsdiag.config import Behaviour, EndpointOverride, Profile
from wmsdiag.jsontext import compact, loads_or_text, map_strings
from wmsdiag.linq.literals import GUID
from wmsdiag.replay import standins
from wmsdiag.replay.entries import Entry, Exchange, Response
from wmsdiag.replay.standins import SECRET_KEY, STAND_INS
from wmsdiag.scrubbing import REDACTED, WORD_START, Scrubber, without_tokens
from wmsdiag.wms.contract import contract_with

# A shorter one, such as warehouse=HAMBURG01, may also be data. It is removed from errors only.
_SHORTEST_SESSION_COOKIE = 16
_TENANT_MEMBER = re.compile(r'("[Tt]enant(?:_?[Cc]ode|_?[Nn]ame)?"\s*:\s*)"(?:[^"\\]|\\.)*"')


class Redactor:
    def __init__(self, profile: Profile, secrets: Iterable[str]) -> None:
        self._secrets = set(secrets)
        self._scrubber, self._cookies = Scrubber(), Scrubber()
        address = urlsplit(profile.url)
        self._names = {profile.tenant: STAND_INS["tenant"], profile.username: STAND_INS["username"]}
        self._names |= {address.netloc: standins.HOST, str(address.hostname): standins.HOST}
        endpoints = {name: _with_placeholders(override, profile) for name, override in profile.endpoints.items()}
        self._contract = contract_with(endpoints)
        self._anonymiser = standins.Anonymiser(self._contract)
        kept = profile.model_copy(update={"endpoints": endpoints}).model_dump(
            include=set(Behaviour.model_fields), exclude_none=True
        )
        self.behaviour = kept | {"endpoints": self.data(kept["endpoints"])}

    def data(self, value: Any) -> Any:
        """Any JSON value, without secrets."""
        self._scrubber.learn(*self._secrets)
        return map_strings(value, self._scrubber)

    def entry(self, entry: Entry) -> Entry:
        if not isinstance(entry, Exchange):
            question, answer, error = self.data([entry.question, entry.answer, entry.error])
            return replace(entry, question=question, answer=answer, error=error)
        request = self._anonymiser(entry.request)
        # Behind the proxy, a client logs in with credentials of its own.
        self._secrets |= {value for value, stand_in in self._anonymiser.replaced.items() if stand_in == REDACTED}
        self._cookies.learn(*entry.cookies)
        sessions = (cookie for cookie in entry.cookies if len(cookie) >= _SHORTEST_SESSION_COOKIE)
        self._scrubber.learn(*sessions, *entry.secrets, *self._secrets)
        response = entry.response
        if request.is_login and response.is_success:
            response = replace(response, text=self._login_reply(response.text))
        if request.endpoint == "command":
            # A reply may echo the command's id, which is new each time.
            for guid in set(GUID.findall(entry.request.body)) - set(GUID.findall(request.body)):
                response = replace(response, text=response.text.replace(guid, STAND_INS["id"]))
        if request.endpoint == "dictionary":
            response = replace(response, text=_TENANT_MEMBER.sub(rf'\1"{STAND_INS["tenant"]}"', response.text))
        if not request.is_login:
            request = replace(request, target=self._scrubber(request.target), body=self._scrubber(request.body))
        return replace(entry, request=request, response=self._response(response), secrets=(), cookies=())

    def _response(self, response: Response) -> Response:
        text = self._scrubber(response.text)
        if not response.is_success or text.lstrip("\ufeff \r\n\t").startswith("<"):
            text = self._without_names(self._cookies.thoroughly(text))
        headers = dict(response.headers)
        if "location" in headers:
            # Its query can hold a session or a one-time code.
            headers["location"] = self._without_names(self._scrubber(headers["location"].partition("?")[0]))
        return replace(response, text=text, headers=headers)

    def _without_names(self, text: str) -> str:
        """As whole words, of which a dash is part: tenant ACME is not product ACME-BOLT."""
        names = self._anonymiser.replaced | self._names
        for name in sorted(names, key=len, reverse=True):
            spellings = "|".join(map(re.escape, {name, compact(name)[1:-1], _ascii_json(name)}))
            word = rf"{WORD_START}(?<![_-])(?i:{spellings})(?![\w-])"
            text = re.sub(word, names[name], text)
        return text

    def _login_reply(self, text: str) -> str:
        """Keeps its shape and the token's type. The rest is secret, personal or a time."""

        def blank(value: Any, key: str) -> Any:
            if isinstance(value, dict):
                return {name: blank(each, name) for name, each in value.items()}
            if isinstance(value, list):
                return [blank(each, key) for each in value]
            if not isinstance(value, str):
                return 3600 if type(value) is int else value
            if key.lower() == reply["type"].rpartition(".")[2].lower():
                return value
            if SECRET_KEY.search(key) or key.lower() == reply["at"].rpartition(".")[2].lower():
                self._scrubber.learn(value)
            return REDACTED

        reply, bare = self._contract["token"].reply, text.lstrip("\ufeff")
        document = loads_or_text(bare)
        if document != bare:
            return compact(blank(document, ""))
        return without_tokens(text) if bare.lstrip().startswith("<") else REDACTED


def _ascii_json(text: str) -> str:
    return re.sub(r"[^ -~]", lambda match: f"\\u{ord(match[0]):04x}", compact(text)[1:-1])


def _with_placeholders(override: EndpointOverride, profile: Profile) -> EndpointOverride:
    """An override may spell out the tenant or the user. As a placeholder it can be replaced like any other."""
    placeholders = {profile.username: "{username}", profile.tenant: "{tenant}"}
    path = override.path and "".join(placeholders.get(part, part) for part in re.split(r"([/?&=])", override.path))
    body = map_strings(override.body, lambda text: placeholders.get(text, text))
    return override.model_copy(update={"path": path, "body": body})
