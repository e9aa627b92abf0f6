"""Checks that Take and Skip are honoured. A server that ignores them gives the wrong rows, and no error."""

from collections.abc import Awaitable, Callable

from wmsdiag.base.jsontext import Object, map_strings
from wmsdiag.doctor.findings import Finding, confirmed, contradicted, not_tried
from wmsdiag.doctor.probe import LEARN_IT, Contradiction
from wmsdiag.doctor.reply_mapping import ReplyMapping
from wmsdiag.wms.contract import PLACEHOLDER, Endpoint

TAKE = 2


async def paging(first: ReplyMapping, ask: Callable[[int], Awaitable[ReplyMapping]]) -> Finding:
    """Judges an endpoint's paging from two pages.

    `first` is the reply to a Take of TAKE, and `ask` repeats its request with a Skip.
    """
    name = first.endpoint.name
    one = first.items
    subject = f"{name} paging"
    advice = f"Put {{take}} and {{skip}} where the server reads them, in endpoints.{name}.body or .path. {LEARN_IT}"
    if name == "query":
        advice = "They are in the expression, so no setting mends this: narrow queries with filters, not offsets."
    if len(one) > TAKE:
        return contradicted(subject, f"Take is ignored: {len(one)} items came for a Take of {TAKE}.", advice)
    try:
        two = (await ask(1)).items
    except Contradiction as contradiction:
        return contradicted(subject, "A Skip of 1 fails.", *contradiction.finding.lines)
    if two and not one and name != "query":
        return contradicted(subject, "Take and Skip are read the other way round.", settings=_swapped(first.endpoint))
    if two and two[0] == one[0]:
        return contradicted(subject, "Skip is ignored: a Skip of 1 gave the first item again.", advice)
    if len(one) == TAKE and two[:1] != one[1:]:
        return contradicted(subject, "A Skip of 1 did not give the second item, unless the data just changed.", advice)
    if len(two) < TAKE:
        return not_tried(subject, f"It takes {TAKE + 1} items to tell, and fewer were found.")
    return confirmed(subject, "Take and Skip are honoured.")


def _swapped(endpoint: Endpoint) -> Object:
    def swap(template: str) -> str:
        return PLACEHOLDER.sub(lambda found: {"take": "{skip}", "skip": "{take}"}.get(found[1], found[0]), template)

    parts = {"path": endpoint.path, "body": endpoint.body}
    swapped = {part: map_strings(template, swap) for part, template in parts.items()}
    return {f"endpoints.{endpoint.name}.{part}": new for part, new in swapped.items() if new != parts[part]}
