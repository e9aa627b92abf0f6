"""Takes a pool of sessions back to an earlier moment, so that a step can be replayed without those before it."""

from copy import copy
from typing import Any

from pydantic import BaseModel

from wmsdiag.tools.session import SessionPool

_State = dict[Any, Any] | list[Any] | set[Any]


class Checkpoint:
    """What a pool's sessions held at one moment between calls.

    It knows no cache by name, so a new one needs nothing here. It saves every container and every changeable object of
    ours that the pool leads to. Tuples and frozen objects, which is how caches hold their values, are shared.
    """

    def __init__(self, pool: SessionPool) -> None:
        self._saved: dict[int, tuple[_State, Any]] = {}
        pending: list[Any] = [pool]
        while pending:
            state = _state_of(pending.pop())
            if state is None or id(state) in self._saved:
                continue
            self._saved[id(state)] = (state, copy(state))
            if isinstance(state, dict):
                pending += state.values()
            else:
                pending += state

    def restore(self) -> None:
        for state, saved in self._saved.values():
            state.clear()
            if isinstance(state, list):
                state.extend(saved)
            else:
                state.update(saved)


def _state_of(value: Any) -> _State | None:
    """Returns the container that changes when a value does, or None for a value that is taken not to change."""
    if isinstance(value, dict | list | set):
        return value
    if isinstance(value, BaseModel) or not type(value).__module__.startswith("wmsdiag."):
        return None
    if hasattr(value, "__dataclass_params__") and value.__dataclass_params__.frozen:
        return None
    return getattr(value, "__dict__", None)
