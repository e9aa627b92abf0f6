"""Replaces the host, tenant, user and client by where they stand, so that data with the same letters is left alone."""

import json
import re
from collections.abc import Iterable
from types import MappingProxyType
from typing import Any
from urllib.parse import urlsplit

from wmsdiag.base.jsontext import compact, loads_or_text, map_leaves, map_strings, member
from wmsdiag.config.profiles import EndpointOverride, Profile
from wmsdiag.privacy.pseudonyms import Pseudonyms
from wmsdiag.privacy.secrets import LOGIN_SECRET_KEY, WORD_START
from wmsdiag.wms.contract import PLACEHOLDER, REDACTED, template_pattern

HOST = "wms.example"
URL = f"https://{HOST}"
# By placeholder of the contract. A command's `id` and `number` are no identities, but are new each time.
REPLACEMENTS = MappingProxyType(
    {
        "tenant": "TENANT",
        "username": "USER",
        "client_id": "CLIENT",
        "password": REDACTED,
        "client_secret": REDACTED,
        "id": "00000000-0000-0000-0000-000000000000",
        "number": "0",
    }
)

_LOGIN_KEYS = {"password": LOGIN_SECRET_KEY.pattern, "tenant": "tenant|company", "username": "user|login|account"}
_TENANT_MEMBER = re.compile(r'("[Tt]enant(?:_?[Cc]ode|_?[Nn]ame)?"\s*:\s*)("(?:[^"\\]|\\.)*")')


class Identities:
    """Who one client is. Its requests tell, so it must be given them in the order they were sent."""

    def __init__(self, profile: Profile | None = None) -> None:
        # The replacement of each value that a request has held.
        self._replaced: dict[str, str] = {}
        self._configured = _names_in(profile) if profile else {}

    @property
    def passwords(self) -> list[str]:
        """The passwords that the client has logged in with."""
        return [value for value, replacement in self._replaced.items() if replacement == REDACTED]

    @property
    def tenants(self) -> list[str]:
        """The tenant of the profile, and any that the client has named as its own."""
        names = [*self._replaced.items(), *self._configured.items()]
        return [value for value, replacement in names if replacement == REPLACEMENTS["tenant"]]

    def by_template(self, template: Any, sent: Any, *, is_login: bool, key: str = "") -> Any:
        """Replaces each part of `sent` that stands where the template has an identity's placeholder."""
        if isinstance(sent, dict):
            return {
                name: self.by_template(member(template, name), each, is_login=is_login, key=name)
                for name, each in sent.items()
            }
        if isinstance(sent, list) and isinstance(template, list):
            # A template of one item stands for every item.
            templates = template * len(sent) if len(template) == 1 else template + [None] * len(sent)
            return [self.by_template(*pair, is_login=is_login, key=key) for pair in zip(templates, sent, strict=False)]
        if template == "{number}" and type(sent) is int:
            return 0
        if isinstance(template, str) and isinstance(sent, str):
            return self._fill(template, sent, ".*")
        if template is None and is_login and key != "grant_type":
            self._guess(key, sent)
            return map_leaves(sent, lambda _: REDACTED)
        return sent

    def in_path(self, template: str, path: str) -> str:
        return self._fill(template, path, "[^/]+")

    def by_value(self, sent: Any) -> Any:
        """Replaces each value that is an identity and nothing more. Outside the contract, no position is known."""
        return map_strings(sent, lambda text: self._replaced.get(text, text))

    def in_text(self, text: str) -> str:
        """Replaces identities as whole words, of which a dash is part: tenant ACME is not product ACME-BOLT."""
        names = self._replaced | self._configured
        # What has been replaced already must not turn each `user` of a sentence into USER.
        for name in sorted(names.keys() - REPLACEMENTS.values(), key=lambda name: (-len(name), name)):
            spellings = "|".join(map(re.escape, {name, compact(name)[1:-1], json.dumps(name)[1:-1]}))
            text = re.sub(rf"{WORD_START}(?<![_-])(?i:{spellings})(?![\w-])", names[name], text)
        return text

    def _fill(self, template: str, sent: str, wildcard: str) -> str:
        names = PLACEHOLDER.findall(template)
        if not REPLACEMENTS.keys() & names or not (match := template_pattern(template, wildcard).fullmatch(sent)):
            return sent
        values = dict(zip(names, match.groups(), strict=True))
        for name, value in values.items():
            self._remember(name, value)
        return PLACEHOLDER.sub(lambda found: REPLACEMENTS.get(found[1], values[found[1]]), template)

    def _guess(self, key: str, sent: Any) -> None:
        """Guesses from its name what a key of another client's login holds, and remembers the value."""
        for placeholder, pattern in _LOGIN_KEYS.items():
            if isinstance(sent, str) and re.search(pattern, key, re.IGNORECASE):
                self._remember(placeholder, sent)
                return

    def _remember(self, placeholder: str, value: str) -> None:
        # Ids are not names to look for elsewhere.
        if not value or placeholder not in REPLACEMENTS.keys() - {"client_id", "id", "number"}:
            return
        # A password that equals the user's name stays a secret.
        if self._replaced.get(value) != REDACTED:
            self._replaced[value] = REPLACEMENTS[placeholder]


def without_tenant_members(json_text: str, own_tenants: Iterable[str]) -> str:
    """Hides the value of each member that is named like the tenant.

    Any value but the tenant's own code may name a customer too. It becomes a pseudonym, so that a difference shows.
    A comparison cannot tell TENANT from such a pseudonym, since the two may have been the same code.
    """
    own = {each.casefold() for each in (*own_tenants, REPLACEMENTS["tenant"])}
    pseudonyms = Pseudonyms()

    def hidden(found: re.Match[str]) -> str:
        value = str(loads_or_text(found[2]))
        replacement = REPLACEMENTS["tenant"] if value.casefold() in own else pseudonyms.of(value)
        return found[1] + compact(replacement)

    return _TENANT_MEMBER.sub(hidden, json_text)


def with_placeholders(override: EndpointOverride, profile: Profile) -> EndpointOverride:
    """An override as a cassette keeps it: with placeholders for the tenant and the user, and no address or headers."""
    placeholders = {profile.username: "{username}", profile.tenant: "{tenant}"}
    path = override.path and "".join(placeholders.get(part, part) for part in re.split(r"([/?&=])", override.path))
    body = map_strings(override.body, lambda text: placeholders.get(text, text))
    return override.model_copy(update={"path": path, "body": body, "url": None, "timeout": None, "headers": None})


def _names_in(profile: Profile) -> dict[str, str]:
    hosts = {host: HOST for address in map(urlsplit, profile.urls) for host in (address.netloc, str(address.hostname))}
    return {profile.tenant: REPLACEMENTS["tenant"], profile.username: REPLACEMENTS["username"], **hosts}
