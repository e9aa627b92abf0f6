"""Makes the movements of each container. Every history is unbroken, and ends where the container is now.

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

_DOCK = "A-01-01"
_CHECKPOINT = "A-12-01"
_DROP_POINTS = ("A-02-01", "A-06-01", "A-10-01")
_NO_SLOTS = (*LOCKED, *_DROP_POINTS, _DOCK, _CHECKPOINT)
_ZONE_SIZE = 20
_LEG = timedelta(seconds=100)
# The story's container is put on its location just before the logs report an impact in that aisle.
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
    movements: list[_Movement] = []
    for code, container in by_code.items():
        movements.extend(_history(container, trips[code]))
    rows = []
    for n, move in enumerate(sorted(movements), 1):
        container_id = by_code[move.container]["Id"]
        rows.append(
            (f"M-{n:05}", move.type, container_id, move.container, move.source, move.target, move.at, move.operator)
        )
    columns = "Code Type ContainerId:Guid ContainerCode FromLocationCode? ToLocationCode? MovedAt:DateTime MovedBy"
    return table("Movement", "Movements", columns, rows)


def _trips(containers: dict[str, Row]) -> defaultdict[str, list[datetime]]:
    """Returns when each container was relocated. One moved every six minutes of the last four morning shifts."""
    stored = sorted(code for code, row in containers.items() if row["LocationCode"])
    # A container that a task picks from today is not moved today.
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
    """Yields a container's movements: its arrival, a relocation for each trip, and its exit if it has left."""
    code = container["Code"]
    location = container["LocationCode"]
    zone = number(f"zone {code}", len(_DROP_POINTS))
    if location:
        zone = LOCATIONS.index(location) // _ZONE_SIZE
    in_zone = LOCATIONS[_ZONE_SIZE * zone : _ZONE_SIZE * (zone + 1)]
    choices = [each for each in in_zone if each not in _NO_SLOTS]
    drop_point = _DROP_POINTS[zone]
    # The slots are chosen backwards, so that the last is where the container is now.
    slots = [location or pick(f"slot {code}", choices)]
    for at in trips:
        slots.insert(0, pick(f"slot {at}", [each for each in choices if each != slots[0]]))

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
    """Yields a movement from each stop to the next. A stop of None is outside the warehouse."""
    operator = pick(f"driver {start}", OPERATORS[:3])
    if start == _LAST_TRIP_OF_THE_STORY:
        operator = "operator07"
    legs = [(source, target) for source, target in pairwise(stops) if source != target]
    for index, (source, target) in enumerate(legs):
        yield _Movement(start + index * _LEG, container, type_, source, target, operator)
