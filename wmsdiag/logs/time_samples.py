"""Works out from samples of a file's times which way they run, and where its clock goes back."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta, tzinfo
from itertools import chain, pairwise
from typing import Self

from wmsdiag.logs.times import CLOCK, MINUTE, between
from wmsdiag.logs.zoning import Change, Place, RepeatedHour, Zoning, repeated_hours

# Threads write a little out of order, which can be across the end of a minute.
_MIN_STEP_BACK = timedelta(minutes=2)
# After an entry that was only written late, the next goes on about where the one before it was.
_MAX_PAUSE = timedelta(minutes=2)
# So many entries on each side show whether one is in its place.
_NEIGHBOURS = 3
# An entry that is this much older than those after it was written before the machine's clock was set.
_UNSET_CLOCK = timedelta(days=365)

_Sample = tuple[Place, str]


@dataclass(frozen=True)
class TimeSamples:
    """The written times of a file's first entries, of some between, and of its last, each with about its place."""

    head: list[_Sample]
    middle: list[_Sample]
    tail: list[_Sample]

    @classmethod
    def of(cls, head: Sequence[str], middle: list[_Sample], tail: Sequence[str], block_count: int) -> Self:
        unset = {time for time in head if between(time, head[-1]) >= _UNSET_CLOCK}
        first = [((0, 0), time) for time in head if time not in unset]
        last = [((block_count, 0), time) for time in tail if time not in unset]
        return cls(first, middle, last)

    @property
    def times(self) -> list[str]:
        return [time for _, time in (*self.head, *self.middle, *self.tail)]

    @property
    def steps(self) -> set[tuple[str, str]]:
        """Each time with the one after it. The head and the tail of a short file overlap, which makes no step."""
        head = [time for _, time in self.head]
        if self.tail and not self.middle and self.tail[0][1] in head:
            return {*pairwise(head), *pairwise(time for _, time in self.tail)}
        return set(pairwise(self.times))

    def placed(self, zoning: Zoning) -> list[str]:
        """Returns the times with their offsets."""
        return [zoning.placed(time, place) for place, time in (*self.head, *self.middle, *self.tail)]

    def are_in_order(self, zoning: Zoning) -> bool:
        """Returns whether the times all run the file's way, from its first entry to its last."""
        times = [zoning.placed(time, place) for place, time in (*self.head[:1], *self.middle, *self.tail[-1:])]
        if zoning.is_newest_first:
            times.reverse()
        return all(between(later, earlier) < _MIN_STEP_BACK for earlier, later in pairwise(times))


def zoning_of(samples: TimeSamples, zone: tzinfo | None, read: Callable[[RepeatedHour], list[_Sample]]) -> Zoning:
    """Returns a file's zoning. `read` gives the file's entries in and around an hour, in the file's order."""
    against_oldest_first = _steps_back(samples.steps, zone)
    against_newest_first = _steps_back({(other, one) for one, other in samples.steps}, zone)
    is_newest_first = against_newest_first < against_oldest_first
    bare = [time for time in samples.times if len(time) == CLOCK]
    if not bare:
        return Zoning(zone, is_newest_first=is_newest_first)
    changes = []
    for hour in repeated_hours(min(bare), max(bare), zone):
        if change := _find_change(hour, read(hour), is_newest_first=is_newest_first):
            changes.append(change)
    return Zoning(
        zone, changes, is_newest_first, start=min(bare), may_run_either_way=against_newest_first == against_oldest_first
    )


def _find_change(hour: RepeatedHour, entries: Sequence[_Sample], *, is_newest_first: bool) -> Change | None:
    """Finds the longest step back among a file's entries of a repeated hour, which are given in the file's order."""
    around = entries[::-1] if is_newest_first else entries
    written = [(place, time) for place, time in around if hour.holds(time)]
    longest = _MIN_STEP_BACK
    last_and_first = None
    for number, ((place, time), (next_place, next_time)) in enumerate(pairwise(written)):
        step = between(next_time, time)
        following = written[number + 2 : number + 3]
        is_late_entry = any(timedelta() <= between(time, later) <= _MAX_PAUSE for _, later in following)
        if step >= longest and not is_late_entry:
            longest = step
            last_and_first = place, next_place
    if last_and_first is None:
        return None
    first = [place for place, _ in around].index(last_and_first[1])
    since_change = [time for _, time in around[first:] if time >= hour.start]
    strays = frozenset(time[:MINUTE] for time in _out_of_order(since_change) if hour.holds(time))
    return Change(hour, min(last_and_first), max(last_and_first), strays)


def _out_of_order(times: Sequence[str]) -> Iterator[str]:
    """Of each two near times that are in the wrong order, yields the one that more others disagree with."""
    pairs = []
    for one, time in enumerate(times):
        for other in range(one + 1, min(one + 1 + _NEIGHBOURS, len(times))):
            if time > times[other] and between(times[other], time) >= _MIN_STEP_BACK:
                pairs.append((one, other))
    conflicts = Counter(chain.from_iterable(pairs))
    for pair in pairs:
        most = max(conflicts[each] for each in pair)
        yield from (times[each] for each in pair if conflicts[each] == most)


def _steps_back(steps: Iterable[tuple[str, str]], zone: tzinfo | None) -> int:
    """Counts the steps to an earlier time, except one in each repeated hour, where the clock itself goes back once."""
    count = 0
    changed: set[RepeatedHour] = set()
    for one, other in steps:
        step = between(other, one)
        if step <= timedelta():
            continue
        count += 1
        if step >= _MIN_STEP_BACK and len(one) == CLOCK:
            hours = [hour for hour in repeated_hours(other, other, zone) if hour.holds(one)]
            changed.update(hours[:1])
    return count - len(changed)
