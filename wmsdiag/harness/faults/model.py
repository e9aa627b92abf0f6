"""What a fault is, and where in a replay it strikes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

# Each fault costs a replay of its step, and a trace asks hundreds of entities a question that most answer alike.
_MAX_ALIKE = 8
# The key of a fault that changes the pool before its step, since no backend is asked where files go.
WORKSPACE = "workspace"


class Place(NamedTuple):
    """One moment of a replay at which the backend gave something."""

    step: int
    profile: str
    # The request's key, or the kind of the side call.
    key: str
    # How often the step had asked for that before.
    repeat: int


@dataclass(frozen=True)
class Fault:
    """One way to break what is given at one place."""

    place: Place
    name: str
    # What it breaks, for a person: a request's key, or words such as `the log file app.log`.
    subject: str
    # Takes what the backend gave. It returns what the tool gets instead, or raises.
    change: Callable[[Any], Any]


def a_few(alike: Sequence[T]) -> list[T]:
    """Returns those that are worth breaking among things that are alike: all, or a few that are evenly spread."""
    if len(alike) <= _MAX_ALIKE:
        return list(alike)
    last = len(alike) - 1
    return [alike[number * last // (_MAX_ALIKE - 1)] for number in range(_MAX_ALIKE)]
