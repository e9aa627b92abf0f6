"""Sends the contract's requests for one profile, logged in."""

import base64
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import httpx

from wmsdiag.base.calls import current_call
from wmsdiag.base.jsontext import Object, clip, loads, loads_or_text, member
from wmsdiag.base.text import decode
from wmsdiag.config.credentials import Credentials
from wmsdiag.config.profiles import Profile
from wmsdiag.wms.cache import Cache
from wmsdiag.wms.contract import ABSENT, REDACTED, Endpoint, contract_with
from wmsdiag.wms.network import ENDPOINT
from wmsdiag.wms.paging import RecentPages
from wmsdiag.wms.replies import Reply, Sent

_ROUND = 25


@dataclass(frozen=True, eq=False)
class _Login:
    """One login's Authorization header. Logins compare by identity."""

    authorization: str = field(repr=False)


class Redactor(Protocol):
    """Redacts the profile's secrets, which a server may quote in its errors."""

    def add_tokens(self, *tokens: str) -> None: ...

    def redact_error(self, text: str) -> str: ...

    def redact_login(self, text: str) -> str: ...


class Client:
    """Logs in, sends the contract's requests, and reads their replies."""

    def __init__(
        self,
        profile: Profile,
        transport: httpx.AsyncBaseTransport,
        credentials: Callable[[], Awaitable[Credentials]],
        secrets: Redactor,
    ) -> None:
        self.contract = contract_with(profile.endpoints)
        self._profile = profile
        self._transport = transport
        self._credentials = credentials
        self._secrets = secrets
        self._recent_pages = RecentPages()
        self._logins: Cache[_Login] = Cache(now=lambda: 0)

    async def log_in(self) -> _Login:
        return await self._logins.get("token", self._new_login)

    async def read(self, name: str, **values: Any) -> Reply:
        login = await self.log_in()
        reply = await self._send(self.contract[name], values, login.authorization)
        if reply.status == 401:
            self._logins.discard("token", login)
            reply = await self._send(self.contract[name], values, (await self.log_in()).authorization)
        return _accepted(reply)

    async def rows(self, expression: str, *, take: int, skip: int = 0, fields: Sequence[str] = ()) -> list[Object]:
        """Up to `take` rows, which must have one of `fields`. Fewer means that there are no more."""
        rows = page = await self._page(expression, take, skip, fields)
        # A server that caps its pages does so at a round number, which then need not be the end.
        while page and len(page) % _ROUND == 0 and len(rows) < take:
            previous, page = page, await self._page(expression, take - len(rows), skip + len(rows), fields)
            if page == previous:
                break
            rows = rows + page
        return rows

    async def scalar(self, expression: str) -> Any:
        reply = await self.read("scalar", expression=expression)
        value = reply.sent.endpoint.find(reply.json) if isinstance(reply.json, dict) else reply.json
        is_count = expression.endswith(".Count()")
        if is_count and type(value) is not int:
            raise reply.unexpected("is not a whole number")
        if value is ABSENT or isinstance(value, dict | list):
            raise reply.unexpected("is not a single value")
        return value

    async def search(self, query: str, *, take: int, skip: int) -> tuple[list[Object], int | None]:
        """One page of the index's documents, and their total."""
        reply = await self.read("search", query=query, take=take, skip=skip)
        total = reply.find(reply.json, "total")
        is_empty = total == 0 and not reply.find(reply.json, "at")
        documents = [] if is_empty else reply.items()
        if type(total) is not int:
            place = reply.sent.endpoint.reply["total"]
            if isinstance(reply.json, dict):
                current_call.get().warn(f"The search reply has no total at {place!r}. Set endpoints.search.reply.")
            total = None
        rows = _flat_rows(reply, documents[:take])
        self._recent_pages.check(f"search {query}", skip, rows)
        return rows, total

    async def command(self, id: str, name: str, properties: Object) -> Any:
        # A command is sent once, so it cannot afford to meet an expired token.
        login = await self._new_login()
        values = {"id": id, "name": name, "properties": properties}
        reply = _accepted(await self._send(self.contract["command"], values, login.authorization))
        reply.refuse_page()
        if not reply.text.strip():
            return None
        try:
            return loads(reply.text)
        except ValueError:
            current_call.get().warn("The reply is not JSON, and may be cut short. Check the data to see what was done.")
            return reply.text

    async def _page(self, expression: str, take: int, skip: int, fields: Sequence[str]) -> list[Object]:
        # The cap is in the expression too, because the Take parameter is only assumed to exist.
        reply = await self.read("query", expression=f"{expression}.Take({skip + take})", take=take, skip=skip)
        items = reply.items()
        if skip and len(items) > take:
            raise reply.unexpected("ignores Take and Skip", "Set their names in the profile's endpoints.query.body.")
        rows = _flat_rows(reply, [reply.sent.endpoint.find(item, "row", item) for item in items[:take]])
        if rows and fields and all(member(rows[0], name, ABSENT) is ABSENT for name in fields):
            raise reply.unexpected(f"has rows without {clip(' or '.join(fields), 100)}")
        self._recent_pages.check(expression, skip, rows)
        return rows

    async def _new_login(self) -> _Login:
        secrets, client_id = await self._credentials(), self._profile.client_id
        basic = "Basic " + base64.b64encode(f"{client_id}:{secrets.client_secret}".encode()).decode()
        hidden = {"password": secrets.password, "client_secret": secrets.client_secret, "client_id": client_id or ""}
        reply = _accepted(await self._send(self.contract["token"], {}, basic if client_id else None, hidden))
        document = loads_or_text(reply.text)
        token, scheme = reply.find(document, "at"), reply.find(document, "type") or "Bearer"
        if not isinstance(token, str) or not re.fullmatch(r"[!-~]+ [!-~]+", f"{scheme} {token}"):
            # The token is probably in there, under another name.
            shown = replace(reply, text=self._secrets.redact_login(reply.text))
            shown.refuse_page()
            raise shown.unexpected(f"has no token at {reply.sent.endpoint.reply['at']!r}")
        self._secrets.add_tokens(token)
        return _Login(f"{scheme} {token}")

    async def _send(
        self, endpoint: Endpoint, values: Object, authorization: str | None, hidden: Object | None = None
    ) -> Reply:
        profile = self._profile
        values = {"application": profile.application, "tenant": profile.tenant, "username": profile.username, **values}
        shown = values | dict.fromkeys(hidden or {}, REDACTED)
        sent = Sent(endpoint, profile.url + endpoint.target(shown), endpoint.payload(shown))
        values |= hidden or {}
        headers, body = endpoint.encode(endpoint.payload(values) if hidden else sent.payload)
        headers |= {"Accept": "application/json", "Accept-Encoding": "gzip, deflate"}
        if authorization:
            headers["Authorization"] = authorization
        url = profile.url + endpoint.target(values)
        request = httpx.Request(
            endpoint.method, url, headers=headers, content=body, extensions={ENDPOINT: endpoint.name}
        )
        try:
            # Not through httpx.AsyncClient: no redirect is followed, no cookie kept and no proxy variable obeyed.
            response = await self._transport.handle_async_request(request)
            text = decode(await response.aread(), response.charset_encoding).text
        except httpx.RequestError as failure:
            raise sent.failure(failure) from failure
        if not response.is_success:
            # Before an error cuts the text, which could leave half a secret.
            text = self._secrets.redact_error(text)
        return Reply(sent, response.status_code, text, response.headers.get("Location"))


def _accepted(reply: Reply) -> Reply:
    if not 200 <= reply.status < 300:
        raise reply.rejection()
    return reply


def _flat_rows(reply: Reply, items: list[Any]) -> list[Object]:
    rows = [_flattened(item) if isinstance(item, dict) else {"Value": item} for item in items]
    if rows and not any(rows):
        raise reply.unexpected("has only empty rows")
    return rows


def _flattened(row: Object, prefix: str = "") -> Object:
    flat: Object = {}
    for key, value in row.items():
        if isinstance(value, dict) and value:
            flat |= _flattened(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat
