"""How counts change over time: a timeline of them, and a group's trend since a baseline."""

import math
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Literal, get_args

from wmsdiag.base.jsontext import Object

Trend = Literal["new", "rising", "stable", "falling", "gone"]
TRENDS: tuple[Trend, ...] = get_args(Trend)

_MAX_BUCKETS = 48
_STEPS = ("1m", "2m", "5m", "10m", "15m", "30m", "1h", "2h", "3h", "6h", "12h", "1d", "2d", "7d", "30d", "365d")
_UNITS = {"m": timedelta(minutes=1), "h": timedelta(hours=1), "d": timedelta(days=1)}
_MIN_FACTOR = 1.5
# In standard deviations: chance alone gives such a rise, or such a fall, about once in twenty times.
_MIN_SURPRISE = 1.64


def timeline(by_minute: Mapping[str, int], first: str, last: str) -> Object:
    """Counts in equal buckets from `first` to `last`, empty ones included."""
    earliest = datetime.fromisoformat(min([first[:16], *by_minute]))
    latest = datetime.fromisoformat(max([last[:16], *by_minute]))
    midnight = earliest.replace(hour=0, minute=0)
    for name in _STEPS:
        step = int(name[:-1]) * _UNITS[name[-1]]
        start = midnight + (earliest - midnight) // step * step
        length = (latest - start) // step + 1
        if length <= _MAX_BUCKETS:
            break
    counts = [0] * length
    for minute, count in by_minute.items():
        counts[(datetime.fromisoformat(minute) - start) // step] += count
    return {"start": start.isoformat(), "step": name, "counts": counts}


def trend(baseline_count: int, count: int, baseline: timedelta, after: timedelta) -> Trend:
    """Compares rates. The counts are of two periods of these lengths."""
    if not baseline_count:
        return "new"
    if not count:
        return "gone"
    # Entries have times, so a period that has any lasts a moment at least.
    seconds_before, seconds_after = (max(period.total_seconds(), 1) for period in (baseline, after))
    # Multiplied out, since a division would round a change of exactly the least factor to either side.
    rate = count * seconds_before
    baseline_rate = baseline_count * seconds_after
    share = seconds_after / (seconds_before + seconds_after)
    total = count + baseline_count
    surprise = abs(count - total * share) / math.sqrt(total * share * (1 - share))
    if surprise < _MIN_SURPRISE or max(rate, baseline_rate) < _MIN_FACTOR * min(rate, baseline_rate):
        return "stable"
    return "rising" if rate > baseline_rate else "falling"
