"""Takes out of an exchange who made it: the login, its tokens and cookies, the host, the tenant and the user."""

from dataclasses import replace
from typing import Any

from wmsdiag.base.jsontext import compact, loads_or_text
from wmsdiag.config.profiles import Profile
from wmsdiag.linq.literals import GUID
from wmsdiag.privacy import identities
from wmsdiag.privacy.identities import REPLACEMENTS, Identities
from wmsdiag.privacy.secrets import LOGIN_SECRET_KEY, Secrets
from wmsdiag.recording import requests
from wmsdiag.recording.interactions import Exchange, Request, Response
from wmsdiag.wms.contract import REDACTED, contract_with


class Logins:
    """The logins of one profile. Its exchanges show them, so it must be given those in the order they were made."""

    def __init__(self, profile: Profile, secrets: Secrets) -> None:
        self._secrets = secrets
        self._identities = Identities(profile)
        self.endpoints = {name: identities.with_placeholders(each, profile) for name, each in profile.endpoints.items()}
        self.contract = contract_with(self.endpoints)

    def anonymous(self, raw: Exchange) -> Exchange:
        self._secrets.add_cookies(*raw.cookies)
        self._secrets.add_tokens(*raw.tokens)
        request = requests.anonymous(raw.request, self.contract, self._identities, self._secrets)
        # Behind the proxy, a client logs in with credentials of its own.
        self._secrets.add_passwords(*self._identities.passwords)
        response = self._response(replace(raw.response, text=self._reply(raw, request)))
        return replace(raw, request=request, response=response, tokens=(), cookies=())

    def _reply(self, raw: Exchange, anonymous: Request) -> str:
        """Returns the reply's text without what its endpoint is known to give away."""
        text = raw.response.text
        match anonymous.endpoint:
            case "token" if raw.response.is_success:
                return self._login_reply(text)
            case "command":
                # A reply may echo the command's id, which is new each time.
                for guid in set(GUID.findall(raw.request.body)) - set(GUID.findall(anonymous.body)):
                    text = text.replace(guid, REPLACEMENTS["id"])
            case "dictionary":
                return identities.without_tenant_members(text, self._identities.tenants)
        return text

    def _response(self, response: Response) -> Response:
        if response.is_success and not response.text.lstrip().startswith("<"):
            text = self._secrets.redact(response.text)
        else:
            text = self._identities.in_text(self._secrets.redact_error(response.text))
        headers = dict(response.headers)
        if "location" in headers:
            # Its query can hold a session or a one-time code.
            headers["location"] = self._identities.in_text(self._secrets.redact(headers["location"].partition("?")[0]))
        return replace(response, text=text, headers=headers)

    def _login_reply(self, text: str) -> str:
        """Keeps the shape of a login's reply and the token's type. The rest is secret, personal or a time."""
        document = loads_or_text(text)
        if document != text:
            return compact(self._blanked(document, ""))
        return self._secrets.redact_login(text) if text.lstrip().startswith("<") else REDACTED

    def _blanked(self, value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {name: self._blanked(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [self._blanked(each, key) for each in value]
        if not isinstance(value, str):
            return 3600 if type(value) is int else value
        keys = {part: at.rpartition(".")[2].lower() for part, at in self.contract["token"].reply.items()}
        if key.lower() == keys["type"]:
            return value
        if key.lower() == keys["at"] or LOGIN_SECRET_KEY.search(key):
            self._secrets.add_tokens(value)
        return REDACTED
