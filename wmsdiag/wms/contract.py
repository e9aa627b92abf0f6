"""The wire contract: `contract.toml`, with a profile's corrections laid over it."""

import posixpath
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any
from urllib.parse import quote, unquote, urlencode

from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import compact, map_strings, member
from wmsdiag.base.suggest import unknown_name
from wmsdiag.config.profiles import EndpointOverride

PLACEHOLDER = re.compile(r"\{(\w+)\}")
# The answers that a session caches.
CATALOGUES = ("entities", "fields", "dictionary")
ABSENT = object()
# What fills the place of a secret in a request that is shown or stored.
REDACTED = "REDACTED"
COMMAND_NAME = re.compile(r"(?<![\w.+])[\w.+]+Command, ?[\w.]+")


@dataclass(frozen=True)
class Endpoint:
    """One endpoint of the contract: how to build its request, and where the parts of its reply are."""

    name: str
    method: str
    path: str
    reply: Mapping[str, str]
    body: Any = None
    encoding: str = "json"
    kinds: Mapping[str, str] = field(default_factory=dict)
    # Its own base address, seconds for a call and extra headers. Only a profile sets these.
    url: str | None = None
    timeout: float | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    observed: str = ""
    published: str = ""
    assumed: str = ""

    @cached_property
    def placeholders(self) -> set[str]:
        return set(PLACEHOLDER.findall(self.path + compact([self.body, dict(self.headers)])))

    @cached_property
    def path_pattern(self) -> re.Pattern[str]:
        return template_pattern(self.path.partition("?")[0], "[^/]+")

    def target(self, values: Mapping[str, Any]) -> str:
        return PLACEHOLDER.sub(lambda match: quote(str(values[match[1]]), safe=""), self.path)

    def own_headers(self, values: Mapping[str, Any]) -> dict[str, str]:
        return {name: PLACEHOLDER.sub(lambda match: str(values[match[1]]), each) for name, each in self.headers.items()}

    def payload(self, values: Mapping[str, Any]) -> Any:
        def fill(template: str) -> Any:
            # A placeholder that stands alone keeps its value's type.
            if whole := PLACEHOLDER.fullmatch(template):
                return values[whole[1]]
            return PLACEHOLDER.sub(lambda match: str(values[match[1]]), template)

        return None if self.method == "GET" else map_strings(self.body, fill)

    def encode(self, payload: Any) -> tuple[dict[str, str], bytes]:
        """The headers and the body that carry a payload."""
        if payload is None:
            return {}, b""
        if self.encoding == "form":
            return {"Content-Type": "application/x-www-form-urlencoded"}, urlencode(payload).encode()
        return {"Content-Type": "application/json"}, compact(payload).encode(errors="backslashreplace")

    def find(self, reply: Any, part: str = "at", default: Any = ABSENT) -> Any:
        """Returns one part of a reply, which it finds by the dotted path that the contract gives for it."""
        place = self.reply[part]
        if place and type(reply) is dict and place in reply:
            return reply[place]  # The usual case, met once for every item of a catalogue.
        for key in filter(None, place.split(".")):
            reply = member(reply, key, ABSENT)
        return default if reply is ABSENT else reply

    def items(self, reply: Any) -> list[Any] | None:
        found = unwrapped(reply)
        if not isinstance(found, list):
            found = unwrapped(self.find(reply))
        return found if isinstance(found, list) else None

    def columns(self, reply: Any) -> list[Any] | None:
        """The list that names the cells of each row. Unless `columns` says where it is, it stands beside the rows."""
        beside_the_rows = [*self.reply["at"].split(".")[:-1], "Columns"]
        for key in self.reply["columns"].split(".") if self.reply.get("columns") else beside_the_rows:
            reply = member(reply, key)
        found = unwrapped(reply)
        return found if isinstance(found, list) else None


Contract = Mapping[str, Endpoint]


def unwrapped(value: Any) -> Any:
    """The list inside Json.NET's `{"$values": […]}`, or else the value itself."""
    return value.get("$values", value) if isinstance(value, dict) else value


def template_pattern(template: str, wildcard: str) -> re.Pattern[str]:
    """Matches what a template can become, with one group for each placeholder."""
    literals = [re.escape(text) for text in PLACEHOLDER.split(template)[::2]]
    return re.compile(f"({wildcard})".join(literals), re.IGNORECASE | re.DOTALL)


@cache
def default_contract() -> Contract:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return MappingProxyType({name: Endpoint(name=name, **table) for name, table in tables.items()})


def contract_with(overrides: Mapping[str, EndpointOverride]) -> Contract:
    contract = dict(default_contract())
    for name, override in overrides.items():
        if name not in contract:
            raise InputError(f"endpoints: {unknown_name('endpoint', name, contract)[0]}")
        contract[name] = _overridden(contract[name], override)
    for endpoint in contract.values():
        require_no_command(contract, endpoint, (endpoint.url or "") + endpoint.path)
    return contract


def require_no_command(contract: Contract, endpoint: Endpoint, address: str) -> None:
    """Raises if any endpoint but `command` would be sent to an address that takes commands.

    Only that endpoint waits for a person's consent, so a setting must not let a read tool change the warehouse.
    """
    if endpoint.name == "command":
        return
    path = _plain_path(address)
    if "commandexecute" in path or path.endswith(_plain_path(contract["command"].path)):
        raise InputError(
            f"endpoints.{endpoint.name}: its address is one that takes commands, and a read is sent without "
            "confirmation. Give it a path of its own."
        )


def _plain_path(address: str) -> str:
    """Returns an address up to its query as a server may read it: decoded, in lower case, without dot segments."""
    path = unquote(re.sub(r"[?#].*", "", address)).replace("\\", "/")
    return posixpath.normpath("/" + path.lstrip("/")).casefold()


def endpoint_of(contract: Contract, method: str, path: str) -> Endpoint | None:
    """Finds the endpoint that another client's request went to."""
    matching = (each for each in contract.values() if each.method == method and each.path_pattern.fullmatch(path))
    return next(matching, None)


def _overridden(default: Endpoint, override: EndpointOverride) -> Endpoint:
    where = f"endpoints.{default.name}"
    reply = override.reply
    if isinstance(reply, str):
        reply = {"at": reply}
    elif reply is None:
        reply = {}
    unknown_part = next((part for part in reply if part not in default.reply), None)
    if unknown_part:
        raise InputError(f"{where}.reply: {unknown_name('part', unknown_part, default.reply)[0]}")
    changes = override.model_dump(exclude_none=True, exclude={"reply"})
    endpoint = replace(default, reply={**default.reply, **reply}, **changes)
    known = default.placeholders | {"application", "tenant", "username"}
    if default.name == "token":
        known |= {"client_id", "client_secret"}
    if default.name == "command":
        known.add("number")
    if unknown := endpoint.placeholders - known:
        raise InputError(f"{where}: {unknown_name('placeholder', min(unknown), sorted(known))[0]}")
    if endpoint.encoding == "form" and not isinstance(endpoint.body, dict):
        raise InputError(f'{where}.body: a form is a table of keys. For any other body set encoding = "json".')
    return endpoint
