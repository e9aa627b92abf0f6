"""Answers a request that was never recorded, where the recorded answers leave no doubt what the tenant would say.

That is a request in other words, or a page inside the recorded rows of an ordered list. It takes the tenant to honour
Skip and Take, which `doctor` checks. A tenant may cap its pages, so a short page does not always end a list.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Any, NamedTuple

from wmsdiag.base import jsontext
from wmsdiag.recording.interactions import Exchange, Request, Response
from wmsdiag.recording.meaning import Meaning, meaning_of
from wmsdiag.wms import causes
from wmsdiag.wms.contract import Contract, Endpoint

# Json.NET's reference to an earlier row of the same reply.
_ROW_REFERENCE = re.compile(r'"\$ref"\s*:\s*"\d+"')
# Whoever was recorded did not ask what follows a page shorter than this, and so took it for the last.
LAST_PAGE_BELOW = 10


class Inferred(NamedTuple):
    """An answer, and the recorded requests from which it follows."""

    response: Response
    sources: tuple[Request, ...]
    # If the cassette has this very request, but a dump answered it: when that dump was taken.
    from_dump: str | None = None


@dataclass(frozen=True)
class _RecordedPage:
    """A recorded page of a list."""

    exchange: Exchange
    skip: int
    take: int | None
    items: list[Any]
    # False if its items make sense only in this reply. It can still show where the list ends.
    is_reusable: bool

    @property
    def end(self) -> int:
        return self.skip + len(self.items)

    @property
    def is_short(self) -> bool:
        return self.take is None or len(self.items) < self.take


class Inference:
    """One profile's recorded exchanges, by what they mean."""

    def __init__(self, recorded: Iterable[Exchange], contract: Contract) -> None:
        self._contract = contract
        self._by_subject: defaultdict[tuple[str, str], list[tuple[Meaning, Exchange]]] = defaultdict(list)
        for exchange in recorded:
            if meaning := meaning_of(exchange.request, contract):
                subjects = {meaning.subject}
                if exchange.response.is_success:
                    subjects |= meaning.vouches_for
                for subject in subjects:
                    self._by_subject[subject].append((meaning, exchange))

    def by_step(self, request: Request) -> dict[int, "Evidence"]:
        """Groups what was recorded on a request's subject by step, since the data may change between steps."""
        if (wanted := meaning_of(request, self._contract)) is None:
            return {}
        steps: defaultdict[int, list[tuple[Meaning, Exchange]]] = defaultdict(list)
        for meaning, exchange in self._by_subject.get(wanted.subject, ()):
            steps[exchange.step or 0].append((meaning, exchange))
        endpoint = self._contract[str(request.endpoint)]
        return {step: Evidence(wanted, recorded, endpoint) for step, recorded in steps.items()}


@dataclass(frozen=True)
class Evidence:
    """The exchanges of one step that have the same subject as a request."""

    wanted: Meaning
    recorded: Sequence[tuple[Meaning, Exchange]]
    endpoint: Endpoint

    def equivalent(self) -> Request | None:
        """A recorded request that only differs in its wording."""
        for meaning, exchange in self.recorded:
            is_same_page = (meaning.skip, meaning.take) == (self.wanted.skip, self.wanted.take)
            if is_same_page or _fails_on_every_page(meaning, exchange.response):
                return exchange.request
        return None

    def page(self) -> Inferred | None:
        """The wanted page, put together from recorded ones."""
        pages = [page for each in self.recorded if (page := self._page_of(*each))]
        if not pages or not _agree(pages):
            return None
        limits = [each for each in (self.wanted.take, _cap_shown_by(pages)) if each is not None]
        take = min(limits, default=None)
        items: list[Any] = []
        sources: list[_RecordedPage] = []
        while take is None or len(items) < take:
            position = self.wanted.skip + len(items)
            if page := next((each for each in pages if each.skip <= position < each.end), None):
                if not (self.wanted.is_ordered and page.is_reusable):
                    return None
                items += page.items[position - page.skip :]
                sources.append(page)
            elif last := self._proof_of_end(pages, position):
                sources.append(last)
                break
            else:
                return None
        if self.endpoint.name == "dictionary":
            # Full pages do not show that the tenant would give a longer one. Its client reads on after a short page.
            items = items[: max(len(page.items) for page in pages)]
        first = (sources or pages)[0].exchange.response
        text = jsontext.edit(first.text, lambda reply: self._with_items(reply, items[:take]))
        return Inferred(replace(first, text=text), tuple(dict.fromkeys(page.exchange.request for page in sources)))

    def _proof_of_end(self, pages: list[_RecordedPage], position: int) -> _RecordedPage | None:
        """A page that shows that the tenant would give nothing from `position` on."""
        longest = max(len(page.items) for page in pages)
        if any(page.items and page.end > position for page in pages):
            return None
        cap = _cap_shown_by(pages)
        for page in pages:
            if page.is_short and page.end <= position and len(page.items) != cap:
                is_the_end = len(page.items) < longest or len(page.items) < LAST_PAGE_BELOW
                # From the same start, a capped tenant would stop at the same place.
                if is_the_end or page.skip == self.wanted.skip:
                    return page
        return None

    def _page_of(self, meaning: Meaning, exchange: Exchange) -> _RecordedPage | None:
        if not exchange.response.is_success:
            return None
        with suppress(ValueError):
            reply = jsontext.loads_as_spelt(exchange.response.text)
            items = self.endpoint.items(reply)
            fits = items is not None and (meaning.take is None or len(items) <= meaning.take)
            if items is not None and fits:
                is_reusable = not (_ROW_REFERENCE.search(exchange.response.text) or self._describes_its_page(reply))
                return _RecordedPage(exchange, meaning.skip, meaning.take, items, is_reusable)
        return None

    def _describes_its_page(self, reply: Any) -> bool:
        """True if the envelope holds more than the list and its total, such as a count that a new page would belie."""
        values: list[Any] = []
        columns = self.endpoint.columns(reply) or []
        jsontext.map_leaves(jsontext.with_part(self._with_items(reply, []), columns, []), values.append)
        if "total" in self.endpoint.reply and (total := self.endpoint.find(reply, "total", None)) in values:
            values.remove(total)
        return any(value is not None for value in values)

    def _with_items(self, reply: Any, items: list[Any]) -> Any:
        return jsontext.with_part(reply, self.endpoint.items(reply), items)


def _fails_on_every_page(meaning: Meaning, response: Response) -> bool:
    """True if the expression does not compile, or the address does not exist."""
    if response.status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
        return meaning.skip == 0
    return not response.is_success and causes.is_compile_error(causes.cause_of(response.text))


def _agree(pages: list[_RecordedPage]) -> bool:
    """True if the pages can be of one list: the same rows where they overlap, and none after an empty page."""
    end = min((page.skip for page in pages if not page.items and page.take != 0), default=None)
    rows: dict[int, Any] = {}
    for page in pages:
        if page.items and end is not None and page.end > end:
            return False
        if any(rows.setdefault(page.skip + index, item) != item for index, item in enumerate(page.items)):
            return False
    return True


def _cap_shown_by(pages: list[_RecordedPage]) -> int | None:
    """The size of a page that came short, though rows follow it."""
    end = max((page.end for page in pages if page.items), default=0)
    return next((len(page.items) for page in pages if page.is_short and page.items and page.end < end), None)
