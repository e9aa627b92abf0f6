"""Where each container has been. Every history is unbroken, and ends where the container is now.

A container arrives on A-01-01 and stays in one of three zones of four aisles. All traffic in a zone passes through its
drop point, on the floor. Since the deployment, every relocation also makes a detour through A-12-01.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from wmsdiag.demo.model import NOW, Row, StoredTable
from wmsdiag.demo.seed import CONTAINER, DEPLOYED_AT
from wmsdiag.demo.seed.masters import LOCATIONS, LOCKED, OPERATORS
from wmsdiag.demo.seed.operations import pickings
from wmsdiag.demo.seed.tables import number, pick, table

_DOCK, _CHECKPOINT = "A-01-01", "A-12-01"
_DROP_POINTS = ("A-02-01", "A-06-01", "A-10-01")
_NO_SLOTS = (*LOCKED, *_DROP_POINTS, _DOCK, _CHECKPOINT)
_SLOTS = [[code for code in LOCATIONS[20 * zone : 20 * zone + 20] if code not in _NO_SLOTS] for zone in range(3)]
_LEG = timedelta(seconds=100)
# Its last leg comes just before the logs report an impact in that aisle.
_LAST_TRIP_OF_THE_STORY = datetime(2026, 8, 23, 16, 31, 10)


class _Movement(NamedTuple):
    """One leg of a container's way."""

    at: datetime
    container: str
    type: str
    source: str | None
    target: str | None
    operator: str


def seed_movements(containers: Sequence[Row]) -> dict[str, StoredTable]:
    by_code = {row["Code"]: row for row in containers}
    trips = _trips(by_code)
    movements = sorted(each for code, row in by_code.items() for each in _history(row, trips[code]))
    rows = [
        (
            f"M-{n:05}",
            each.type,
            by_code[each.container]["Id"],
            each.container,
            each.source,
            each.target,
            each.at,
            each.operator,
        )
        for n, each in enumerate(movements, 1)
    ]
    columns = "Code Type ContainerId:Guid ContainerCode FromLocationCode? ToLocationCode? MovedAt:DateTime MovedBy"
    return table("Movement", "Movements", columns, rows)


def _trips(containers: dict[str, Row]) -> defaultdict[str, list[datetime]]:
    """When each container was relocated: one every six minutes of the morning shift, on the last four days."""
    stored = sorted(code for code, row in containers.items() if row["LocationCode"])
    # Today's tasks must find theirs in place.
    picked_from = {work.container for work in pickings()}
    trips = defaultdict(list)
    for days_ago in (3, 2, 1, 0):
        shift = (NOW - timedelta(days=days_ago)).replace(hour=6)
        put_away = [code for code in stored if containers[code]["CreatedAt"] < shift - timedelta(hours=1)]
        free = [code for code in put_away if days_ago or code not in picked_from]
        for minutes in range(0, 8 * 60, 6):
            at = shift + timedelta(minutes=minutes, seconds=number(f"trip {shift} {minutes}", 60))
            if at < NOW:
                trips[pick(f"trip {at}", free)].append(at)
    trips[CONTAINER].append(_LAST_TRIP_OF_THE_STORY)
    return trips


def _history(container: Row, trips: list[datetime]) -> Iterator[_Movement]:
    code, location = container["Code"], container["LocationCode"]
    zone = LOCATIONS.index(location) // 20 if location else number(f"zone {code}", 3)
    drop_point = _DROP_POINTS[zone]
    # Backwards from where it is now.
    slots = [location or pick(f"slot {code}", _SLOTS[zone])]
    for at in trips:
        slots.insert(0, pick(f"slot {at}", [each for each in _SLOTS[zone] if each != slots[0]]))

    arrived = container["CreatedAt"]
    yield from _legs(code, "Receipt", arrived, [None, _DOCK])
    yield from _legs(code, "Putaway", arrived + timedelta(minutes=40), [_DOCK, drop_point, slots[0]])
    for at, (source, target) in zip(trips, pairwise(slots), strict=True):
        detour = [_CHECKPOINT] if at > DEPLOYED_AT else []
        yield from _legs(code, "Relocation", at, [source, drop_point, *detour, target])
    if location is None:
        left = NOW - timedelta(hours=21, minutes=number(f"exit {code}", 90))
        yield from _legs(code, "Exit", left, [slots[-1], drop_point, _DOCK, None])


def _legs(container: str, type_: str, start: datetime, stops: list[str | None]) -> Iterator[_Movement]:
    operator = "operator07" if start == _LAST_TRIP_OF_THE_STORY else pick(f"driver {start}", OPERATORS[:3])
    legs = [(source, target) for source, target in pairwise(stops) if source != target]
    for index, (source, target) in enumerate(legs):
        yield _Movement(start + index * _LEG, container, type_, source, target, operator)
