"""The Application Dictionary (AD): each kind's elements, loaded once and then searched in memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from wmsdiag.base.calls import Gap, current_call
from wmsdiag.base.errors import RequestError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.base.tasks import gathered
from wmsdiag.wms.cache import Cache
from wmsdiag.wms.client import Client
from wmsdiag.wms.paging.offsets import ItemsRead, TenantPage, read_everything
from wmsdiag.wms.replies import Reply

OBSERVED_KINDS = ("Workflow", "Entity")
PUBLISHED_KINDS = (
    *("Event", "WorkflowCommand", "WorkflowQueryCommand", "WorkflowUICommand", "Record", "RecordList", "FieldType"),
    *("Validator", "ViewGroup", "MenuItem", "RFMenuItem", "SecGroup", "AdJob", "WorkstationJob", "GlobalSearch"),
)
KINDS = OBSERVED_KINDS + PUBLISHED_KINDS
PAGE = 500


@dataclass(frozen=True)
class Element:
    """One element of the dictionary, such as a workflow or an entity."""

    kind: str
    name: str
    # id, name, version and applicationName
    summary: Object
    body: Object


class Dictionary:
    """A tenant's dictionary elements, cached by kind."""

    def __init__(self, client: Client, now: Callable[[], float], ttl: float) -> None:
        self._client = client
        self._cache: Cache[ItemsRead[Element]] = Cache(now, ttl)
        # A profile adds a kind by giving its spelling.
        self.kinds = tuple(dict.fromkeys([*KINDS, *client.contract["dictionary"].kinds]))

    async def elements(self, kind: str) -> ItemsRead[Element]:
        """Returns the elements of one kind, sorted by name."""
        return await self._cache.get(kind, partial(self._fetch, kind))

    async def everything(self) -> dict[str, ItemsRead[Element]]:
        """Returns the elements of every kind that can be read. Each of the other kinds is a gap.

        A kind's spelling in the path is a guess, so it raises only if no kind can be read.
        """

        async def attempt(kind: str) -> ItemsRead[Element] | RequestError:
            try:
                return await self.elements(kind)
            except RequestError as error:
                return error

        await self._client.log_in()
        loaded = {}
        failures = {}
        for kind, outcome in zip(self.kinds, await gathered(map(attempt, self.kinds)), strict=True):
            if isinstance(outcome, RequestError):
                failures[kind] = outcome
            else:
                loaded[kind] = outcome
        if not loaded:
            raise failures[self.kinds[0]]
        for kind, error in failures.items():
            text = f"{kind} elements are left out. {clip(error.message, 250)}"
            current_call.get().add_gap(Gap("kind_left_out", text, keeps_total=True))
        return loaded

    async def _fetch(self, kind: str) -> ItemsRead[Element]:
        elements = await read_everything(partial(self._page, kind), page_size=PAGE, identity=_identity, kind=kind)
        elements.sort(key=lambda element: element.name.casefold())
        return elements

    async def _page(self, kind: str, skip: int, take: int) -> TenantPage[Element]:
        endpoint = self._client.contract["dictionary"]
        reply = await self._client.read("dictionary", kind=endpoint.kinds.get(kind, kind), take=take, skip=skip)
        parts = [part for part in endpoint.reply if part != "at"]
        elements = []
        for name, body in await reply.read(Reply.named_items):
            summary = {part: reply.find(body, part) for part in parts}
            elements.append(Element(kind, name, summary, body))
        return TenantPage(elements, reply)


def _identity(element: Element) -> str:
    return str(list(element.summary.values()))
