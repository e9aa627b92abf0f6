"""What a recorded reply says, apart from the way in which its server wrote it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wmsdiag.base.calls import Call, current_call
from wmsdiag.base.errors import RequestError
from wmsdiag.base.jsontext import Object
from wmsdiag.linq import dates
from wmsdiag.recording.interactions import Response
from wmsdiag.wms.contract import Endpoint
from wmsdiag.wms.replies import Reply, Sent
from wmsdiag.wms.rows import rows_of


def rows_in(response: Response, endpoint: Endpoint) -> list[Object] | None:
    """Returns what a client reads from a reply, as rows, or None if it cannot read it.

    A single value is one row with the column `Value`. A catalogue's item is a row of the parts that the contract names.
    """
    if not response.is_success:
        return None
    reply = Reply(Sent(endpoint, "", None), response.status, response.text)
    try:
        with call_apart():
            return _rows(reply, endpoint)
    except RequestError:
        return None


@contextmanager
def call_apart() -> Iterator[Call]:
    """Runs the block in a call whose warnings and traffic reach no result. It has the current step's number."""
    outer = current_call.get(None)
    call = outer.child() if outer else Call(0)
    token = current_call.set(call)
    try:
        yield call
    finally:
        current_call.reset(token)


def _rows(reply: Reply, endpoint: Endpoint) -> list[Object]:
    if endpoint.name == "scalar":
        return [{"Value": _value(reply)}]
    if endpoint.name == "dictionary":
        return [item for _, item in reply.named_items()]
    if endpoint.name in ("entities", "fields"):
        parts = [part for part in endpoint.reply if part != "at"]
        return [{part: reply.find(item, part) for part in parts} for _, item in reply.named_items()]
    return rows_of(reply, reply.items())


def _value(reply: Reply) -> Any:
    value = reply.json
    if isinstance(value, dict):
        value = reply.find(value, "at")
    return dates.as_iso(value) if isinstance(value, str) else value
