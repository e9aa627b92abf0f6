"""Finds the recorded requests that show what a step's data was, and compares their replies with new ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from wmsdiag.base.jsontext import Object, pretty
from wmsdiag.harness.results import StepResult
from wmsdiag.privacy.pseudonyms import holds_hidden_value
from wmsdiag.recording.contents import rows_in
from wmsdiag.recording.inference import LAST_PAGE_BELOW
from wmsdiag.recording.interactions import Exchange, Request
from wmsdiag.recording.meaning import meaning_of
from wmsdiag.recording.queries import QUERIES, TableQuery, table_query, tables_of
from wmsdiag.wms.contract import Contract

_DATA = (*QUERIES, "search")


@dataclass(frozen=True)
class Difference:
    """How two answers to one question differ. It quotes no value, since it goes into reports."""

    what: str
    # True if they differ only in columns that are masked or redacted in either.
    is_hidden: bool = False


class OldRequests:
    """One profile's recorded exchanges, and which of them today's tools still ask for."""

    def __init__(self, recorded: Sequence[Exchange], replayed: Sequence[StepResult], contract: Contract) -> None:
        self.recorded = recorded
        self.contract = contract
        self._asked: set[tuple[int | None, str]] = set()
        for result in replayed:
            for each in result.requests:
                self._asked.update((result.step.number, request.key) for request in (each.request, *each.inferred_from))
        self._missing = {each.step.number for each in replayed if each.outcome.error_code == "cassette_miss"}
        # These are asked by a step that has no copy of its own, as after steps were inserted or removed.
        self._borrowed = {key for _, key in self._asked - {(each.step, each.key) for each in recorded}}

    def behind(self, step: int, missed: Request) -> list[Exchange]:
        """The exchanges whose answers would be mixed with the answer to a request that this step now lacks."""
        # Outside the contract, nothing says that a request only reads.
        if missed.endpoint is None:
            return []
        endpoints = _DATA if missed.endpoint in _DATA else (missed.endpoint,)
        alike = [each for each in self.recorded if each.request.endpoint in endpoints]
        own = []
        for each in alike:
            if (step, each.key) in self._asked or (each.step == step and each.key not in self._borrowed):
                own.append(each)
        if any(self.share_a_table(each.request, missed) for each in own):
            found = own
        else:
            found = own + [each for each in alike if self.share_a_table(each.request, missed) and self._is_stray(each)]
        # A step's own copy goes last, and so prevails. A refusal that is still replayed stays part of the evidence.
        by_key = {each.key: each for each in sorted(found, key=lambda each: each.step == step)}
        return [each for each in by_key.values() if each.response.is_success or (step, each.key) not in self._asked]

    def share_a_table(self, one: Request, other: Request) -> bool:
        return not set(tables_of(one, self.contract)).isdisjoint(tables_of(other, self.contract))

    def rows_before_cap(self, old: Exchange) -> int | None:
        """How many rows a page had, if the recording shows that more followed. A tenant may cap its pages."""
        page = self._page(old)
        others = [each for each in self._pages_of_its_list(old, self.recorded) if each[1]]
        if page and page[1] and any(skip >= page[0] + page[1] for skip, _, _ in others):
            return page[1]
        return None

    def read_whole(self, confirmed: Sequence[Exchange]) -> list[TableQuery]:
        """The queries among these whose replies show how many rows meet their conditions."""
        whole = []
        for old in confirmed:
            query = table_query(old.request, self.contract)
            if query is None or not old.response.is_success:
                continue
            if query.is_count or (query.lists_rows and self._is_read_to_its_end(old, confirmed)):
                whole.append(query)
        return whole

    def _is_read_to_its_end(self, old: Exchange, among: Sequence[Exchange]) -> bool:
        pages = self._pages_of_its_list(old, among)
        seen = max((skip + count for skip, count, _ in pages if count), default=0)
        for skip, count, take in pages:
            is_last = count < LAST_PAGE_BELOW and (take is None or count < take)
            if is_last and skip + count <= seen:
                return True
        return False

    def _pages_of_its_list(self, old: Exchange, among: Sequence[Exchange]) -> list[tuple[int, int, int | None]]:
        meaning = meaning_of(old.request, self.contract)
        pages = []
        for each in among:
            if meaning and (each.step, each.request.endpoint) == (old.step, old.request.endpoint):
                other = meaning_of(each.request, self.contract)
                if other and other.subject == meaning.subject and (page := self._page(each)):
                    pages.append(page)
        return pages

    def _page(self, exchange: Exchange) -> tuple[int, int, int | None] | None:
        """Returns how many rows a request skipped, how many it got, and how many it asked for."""
        meaning = meaning_of(exchange.request, self.contract)
        rows = rows_in(exchange.response, self.contract[str(exchange.request.endpoint)])
        if meaning is None or rows is None:
            return None
        return meaning.skip, len(rows), meaning.take

    def _is_stray(self, old: Exchange) -> bool:
        """True if no step asks for it or for something in its place. Its step may have got another number."""
        if old.step in self._missing or (old.step, old.key) in self._asked or old.key in self._borrowed:
            return False
        for each in self.recorded:
            is_successor = each.step == old.step and (each.step, each.key) in self._asked
            if is_successor and self.share_a_table(each.request, old.request):
                return False
        return True


def difference_between(old: list[Object], new: list[Object], *, is_ordered: bool) -> Difference | None:
    """Compares rows whatever the case of their keys, and whether nulls are written or left out."""
    if len(old) != len(new):
        return Difference(f"{len(old):,} rows then, and {len(new):,} now")
    before = list(map(_plain, old))
    after = list(map(_plain, new))
    names = {name.casefold(): name for row in (*new, *old) for name in row}
    hidden = {name for row in (*before, *after) for name, value in row.items() if holds_hidden_value(value)}
    if not is_ordered:
        for rows in (before, after):
            rows.sort(key=lambda row: (_text_without(row, hidden), _text_without(row, set())))
    differing = []
    for name in names:
        if [row.get(name) for row in before] != [row.get(name) for row in after]:
            differing.append(name)
    if not differing:
        return None
    listed = ", ".join(names[name] for name in differing[:5])
    what = "another value" if differing == ["value"] else f"other values of {listed}"
    return Difference(what, is_hidden=hidden.issuperset(differing))


def _plain(row: Object) -> Object:
    return {name.casefold(): value for name, value in row.items() if value is not None}


def _text_without(row: Object, names: set[str]) -> str:
    return pretty({name: value for name, value in row.items() if name not in names}, sort_keys=True)
