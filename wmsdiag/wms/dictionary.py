"""The Application Dictionary (AD): each kind's elements, loaded once and then searched in memory."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.base.tasks import gathered
from wmsdiag.wms.cache import Cache
from wmsdiag.wms.client import Client
from wmsdiag.wms.network import MAX_AT_ONCE
from wmsdiag.wms.replies import Reply

OBSERVED_KINDS = ("Workflow", "Entity")
PUBLISHED_KINDS = (
    *("Event", "WorkflowCommand", "WorkflowQueryCommand", "WorkflowUICommand", "Record", "RecordList", "FieldType"),
    *("Validator", "ViewGroup", "MenuItem", "RFMenuItem", "SecGroup", "AdJob", "WorkstationJob", "GlobalSearch"),
)
KINDS = OBSERVED_KINDS + PUBLISHED_KINDS
PAGE = 500
_MAX_REPEATS = 4


@dataclass(frozen=True)
class Element:
    """One element of the dictionary, such as a workflow or an entity."""

    kind: str
    name: str
    # id, name, version and applicationName
    summary: Object
    body: Object


@dataclass(frozen=True)
class _Loaded:
    """One kind's distinct elements, and how many the pages held in all."""

    elements: list[Element]
    listed: int


class Dictionary:
    """A tenant's dictionary elements, cached by kind."""

    def __init__(self, client: Client, now: Callable[[], float], ttl: float) -> None:
        self._client = client
        self._cache: Cache[_Loaded] = Cache(now, ttl)
        # A profile adds a kind by giving its spelling.
        self.kinds = tuple(dict.fromkeys([*KINDS, *client.contract["dictionary"].kinds]))

    async def elements(self, kind: str) -> list[Element]:
        """Returns the elements of one kind, sorted by name."""
        loaded = await self._cache.get(kind, lambda: self._fetch(kind))
        if missing := loaded.listed - len(loaded.elements):
            current_call.get().warn(
                "elements_missing",
                f"{missing} of the {loaded.listed} {kind} elements are missing: the tenant's order changes between "
                "pages, so some came twice and others never. One that is not found may still exist.",
            )
        return loaded.elements

    async def everything(self) -> dict[str, list[Element] | RequestError]:
        """Loads every kind, and returns its elements or its error.

        A kind's spelling in the path is a guess, so one failure must not fail the others.
        """

        async def attempt(kind: str) -> list[Element] | RequestError:
            try:
                return await self.elements(kind)
            except RequestError as error:
                return error

        await self._client.log_in()
        loaded = await gathered(map(attempt, self.kinds))
        failures = [each for each in loaded if isinstance(each, RequestError)]
        if len(failures) == len(self.kinds):
            raise failures[0]
        return dict(zip(self.kinds, loaded, strict=True))

    async def _fetch(self, kind: str) -> _Loaded:
        pages = await self._pages(kind)
        listed, elements = sum(map(len, pages)), _distinct(pages)
        if len(elements) < listed:
            # Within one page the order cannot change, if the tenant will give one that large.
            with suppress(ToolError):
                _, whole = await self._page(kind, 0, take=listed + PAGE)
                elements = _distinct([[each] for each in (*elements, *whole)])
        return _Loaded(sorted(elements, key=lambda each: each.name.casefold()), max(listed, len(elements)))

    async def _pages(self, kind: str) -> list[list[Element]]:
        pages: list[list[Element]] = []
        loaded, size, width = 0, PAGE, 1
        seen: set[str] = set()
        while True:
            # A server may cap a page below `take`, so only an empty page marks the end.
            for reply, page in await gathered(self._page(kind, loaded + size * index) for index in range(width)):
                if not page:
                    return pages
                seen.update(str(each.summary) for each in page)
                # No change of order between pages explains so many repeats.
                if page in pages or (len(pages) >= _MAX_REPEATS and loaded > _MAX_REPEATS * len(seen)):
                    which = "its first page" if page == pages[0] else "a page"
                    raise reply.unexpected(
                        f"repeats {which}", "Set the order of skip and take in endpoints.dictionary.body."
                    )
                pages.append(page)
                loaded += len(page)
                if len(page) != size:
                    # The pages after this one were asked for at the wrong offsets.
                    size, width = len(page), 1
                    break
                width = MAX_AT_ONCE
            await current_call.get().progress(f"{kind}: {loaded} elements loaded")

    async def _page(self, kind: str, skip: int, take: int = PAGE) -> tuple[Reply, list[Element]]:
        endpoint = self._client.contract["dictionary"]
        reply = await self._client.read("dictionary", kind=endpoint.kinds.get(kind, kind), take=take, skip=skip)
        parts = [part for part in endpoint.reply if part != "at"]
        page = [
            Element(kind, name, {part: reply.find(item, part) for part in parts}, item)
            for name, item in await reply.read(Reply.named_items)
        ]
        return reply, page


def _distinct(pages: list[list[Element]]) -> list[Element]:
    """Leaves out each element that an earlier page had. Two alike on one page are the tenant's own data."""
    seen: set[str] = set()
    elements = []
    for page in pages:
        keys = [str(list(each.summary.values())) for each in page]
        elements += [each for key, each in zip(keys, page, strict=True) if key not in seen]
        seen.update(keys)
    return elements
