"""One way in which a step's behaviour differs from a stated one."""

from dataclasses import dataclass
from typing import Any

from wmsdiag.base.jsontext import Object, clip, compact
from wmsdiag.harness.results import Problem

_SHOWN = 600


@dataclass(frozen=True)
class Unmet:
    """What was stated, and what came instead."""

    what: str
    expected: str
    actual: str
    # The same difference as a symptom: true of this answer, and false of any that has what was stated.
    symptom: Object | None = None
    # True if it may only mean that another server has other keys, codes or caches than the scenario was written for.
    is_of_shape: bool = False
    # Why no other data would have met it either, such as a key that the answer does not have.
    misfit: str | None = None

    @property
    def problem(self) -> Problem:
        return Problem(self.what, self.expected, self.actual)


def shown(value: Any) -> str:
    """A value as JSON, cut to a length that fits in a message."""
    return clip(compact(value), _SHOWN)
