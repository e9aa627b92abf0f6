"""Sends the contract's requests for one profile, logged in."""

import base64
import re
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import httpx

from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, clip, loads, loads_or_text, member
from wmsdiag.base.text import decode
from wmsdiag.config.credentials import Credentials
from wmsdiag.config.profiles import Profile
from wmsdiag.linq import dates
from wmsdiag.linq.normal_form import Query, normalised
from wmsdiag.linq.syntax import CSharpSyntaxError
from wmsdiag.wms import coverage
from wmsdiag.wms.cache import Cache
from wmsdiag.wms.contract import ABSENT, REDACTED, Endpoint, contract_with
from wmsdiag.wms.network import BASE_URL, ENDPOINT, SECONDS_LEFT, cookies_in
from wmsdiag.wms.paging import MIN_CAP, RecentPages
from wmsdiag.wms.replies import Reply, Sent
from wmsdiag.wms.rows import rows_of

# Searching more of an error for secrets and causes would keep the server from answering pings.
_MAX_ERROR_CHARACTERS = 1_000_000


@dataclass(frozen=True, eq=False)
class _Login:
    """One login's Authorization header. Logins compare by identity."""

    authorization: str = field(repr=False)


class Redactor(Protocol):
    """Redacts the profile's secrets, which a server may quote in its errors."""

    def add_tokens(self, *tokens: str) -> None: ...

    def add_cookies(self, *cookies: str) -> None: ...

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
        self.profile = profile
        self._transport = transport
        self._credentials = credentials
        self._secrets = secrets
        self._command_number = 0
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
        query = _meaning(expression)

        async def read_page(take: int, skip: int) -> list[Object]:
            rows = await self._query_page(expression, query, fields, take, skip)
            self._recent_pages.check(query.rows, query.skip + skip, rows)
            return rows

        return await _filled(read_page, take, skip, query.is_ordered)

    async def page(self, expression: str, *, take: int, skip: int = 0, fields: Sequence[str] = ()) -> list[Object]:
        """The rows of one request, which the tenant may have capped, or have given for another page already."""
        return await self._query_page(expression, _meaning(expression), fields, take, skip)

    async def scalar(self, expression: str) -> Any:
        reply = await self.read("scalar", expression=expression)
        document = await reply.read(lambda reply: reply.json)
        value = reply.sent.endpoint.find(document) if isinstance(document, dict) else document
        is_count = expression.endswith(".Count()")
        if is_count and type(value) is not int:
            raise reply.unexpected("is not a whole number")
        if value is ABSENT or isinstance(value, dict | list):
            raise reply.unexpected("is not a single value")
        return dates.as_iso(value) if isinstance(value, str) else value

    async def search(self, query: str, *, take: int, skip: int) -> tuple[list[Object], int | None]:
        """One page of the index's documents, and their total."""
        has_first_page = self._recent_pages.has(f"search {query}", 0)
        reply, documents, total = await self._search_page(query, take, skip)
        # A search has no expression to put the Skip in, so whether it was honoured must be checked.
        is_wrong = total is not None and documents and skip + len(documents) > total
        if skip and documents and not is_wrong and not has_first_page:
            with _unless_it_cannot_be_asked("that the tenant honours Skip"):
                is_wrong = documents == (await self._search_page(query, take, 0))[1]
        if skip and is_wrong:
            raise reply.unexpected("ignores Skip", "Set its name in endpoints.search.body, or use a larger limit.")
        if total is None and MIN_CAP <= len(documents) < take:
            following, _ = await self.search(query, take=take - len(documents), skip=skip + len(documents))
            documents = documents + following
        return documents, total

    async def command(self, id: str, name: str, properties: Object) -> Any:
        # A command is sent once, so it cannot afford to meet an expired token.
        login = await self._new_login()
        # Rising, and small enough for an Int32.
        self._command_number = max(self._command_number + 1, int(time.time()))
        values = {"id": id, "number": self._command_number, "name": name, "properties": properties}
        reply = _accepted(await self._send(self.contract["command"], values, login.authorization))
        reply.refuse_page()
        if not reply.text.strip():
            return None
        try:
            return loads(reply.text)
        except ValueError:
            current_call.get().warn(
                "reply_not_json", "The reply is not JSON, and may be cut short. Check the data to see what was done."
            )
            return reply.text

    async def _query_page(
        self, expression: str, query: Query, fields: Sequence[str], take: int, skip: int
    ) -> list[Object]:
        # C# in the expression is known to work, while the Take and Skip parameters are only assumed to exist.
        if skip and query.is_ordered:
            paged, skipped = f"{expression}.Skip({skip}).Take({take})", 0
        else:
            # Entity Framework cannot skip rows that have no order.
            paged, skipped = f"{expression}.Take({skip + take})", skip
        reply = await self.read("query", expression=paged, take=take, skip=skipped)

        def read(reply: Reply) -> list[Object]:
            items = reply.items()
            if skip and len(items) > take:
                advice = "End the expression in an OrderBy, to need neither." if skipped else "Run `wmsdiag doctor`."
                raise reply.unexpected("ignores Take and Skip", advice)
            return rows_of(reply, items[:take])

        rows = await reply.read(read)
        if rows and fields and all(member(rows[0], name, ABSENT) is ABSENT for name in fields):
            raise reply.unexpected(f"has rows without {clip(' or '.join(fields), 100)}")
        return rows

    async def _search_page(self, query: str, take: int, skip: int) -> tuple[Reply, list[Object], int | None]:
        def read(reply: Reply) -> list[Object]:
            is_empty = reply.find(reply.json, "total") == 0 and not reply.find(reply.json, "at")
            return [] if is_empty else rows_of(reply, reply.items()[:take])

        reply = await self.read("search", query=query, take=take, skip=skip)
        documents = await reply.read(read)
        total = reply.find(reply.json, "total")
        if type(total) is not int:
            place, total = reply.sent.endpoint.reply["total"], None
            if isinstance(reply.json, dict):
                current_call.get().warn(
                    "no_total", f"The search reply has no total at {place!r}. Set endpoints.search.reply."
                )
        self._recent_pages.check(f"search {query}", skip, documents)
        return reply, documents, total

    async def _new_login(self) -> _Login:
        secrets, client_id = await self._credentials(), self.profile.client_id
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
        profile = self.profile
        values = {"application": profile.application, "tenant": profile.tenant, "username": profile.username, **values}
        base_url = endpoint.url or profile.url
        shown = values | dict.fromkeys(hidden or {}, REDACTED)
        sent = Sent(endpoint, base_url + endpoint.target(shown), endpoint.payload(shown))
        values |= hidden or {}
        headers, body = endpoint.encode(endpoint.payload(values) if hidden else sent.payload)
        headers |= {"Accept": "application/json", "Accept-Encoding": "gzip, deflate"}
        if authorization:
            headers["Authorization"] = authorization
        extensions = {ENDPOINT: endpoint.name, BASE_URL: base_url}
        url = base_url + endpoint.target(values)
        request = httpx.Request(endpoint.method, url, headers=headers, content=body, extensions=extensions)
        request.headers.update(endpoint.own_headers(values))
        try:
            # Not through httpx.AsyncClient: no redirect is followed, no cookie kept and no proxy variable obeyed.
            response = await self._transport.handle_async_request(request)
            text = decode(await response.aread(), response.charset_encoding).text
        except httpx.RequestError as failure:
            raise sent.failure(failure) from failure
        # A log or a row may quote one.
        self._secrets.add_cookies(*cookies_in(request.headers, response.headers))
        if not response.is_success:
            # Before an error cuts the text, which could leave half a secret.
            is_long = len(text) > _MAX_ERROR_CHARACTERS
            text = self._secrets.redact_error(text[:_MAX_ERROR_CHARACTERS])
            if is_long:
                text = text[: len(text) // 2]  # Its own end may hold half a secret too.
        location, seconds_left = response.headers.get("Location"), response.extensions.get(SECONDS_LEFT)
        reply = Reply(sent, response.status_code, text, location, seconds_left, is_from_dump=profile.kind == "dump")
        if reply.is_from_dump and coverage.HEADER in response.headers:
            coverage.Coverage.model_validate_json(response.headers[coverage.HEADER]).report()
            if reply.status == coverage.NOT_IN_DUMP:
                raise sent.error("not_in_dump", text)
        return reply


def _accepted(reply: Reply) -> Reply:
    if not 200 <= reply.status < 300:
        raise reply.rejection()
    return reply


async def _filled(
    read_page: Callable[[int, int], Awaitable[list[Object]]], take: int, skip: int, is_ordered: bool
) -> list[Object]:
    """Reads on after a short page, because a server may cap its pages at any size."""
    rows = page = await read_page(take, skip)
    with _unless_it_cannot_be_asked("that these are all the rows, and not a page that the tenant has capped"):
        while len(page) >= MIN_CAP and len(rows) < take:
            previous, page = page, await read_page(take - len(rows), skip + len(rows))
            if not is_ordered and page == previous[: len(page)] and len(page) >= MIN_CAP:
                break
            if page and not is_ordered:
                current_call.get().warn(
                    "unordered_pages",
                    "The tenant caps its pages, and rows with no order may repeat or be missed from one page to the "
                    "next. End the expression in an OrderBy that leaves no ties.",
                )
            rows = rows + page
    return rows


@contextmanager
def _unless_it_cannot_be_asked(what: str) -> Iterator[None]:
    """For a request that only checks an answer. A recording that is older than the check cannot answer it."""
    try:
        yield
    except ToolError as error:
        if error.code != "cassette_miss":
            raise
        current_call.get().warn("unproven", f"The recording does not show {what}. Record it again.")


def _meaning(expression: str) -> Query:
    try:
        return normalised(expression)
    except (CSharpSyntaxError, RecursionError):
        return Query(expression, 0, None, is_ordered=False)
