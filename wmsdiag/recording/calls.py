"""A call with its traffic, before and after the policy. Only a private call can be written to a file."""

from dataclasses import dataclass, field

from wmsdiag.base.jsontext import Object
from wmsdiag.recording.interactions import Interaction


@dataclass(frozen=True, kw_only=True)
class _RecordedCall:
    """One tool call, or one request of another client."""

    profile: str | None
    interactions: list[Interaction]
    # Calls are numbered in the order they started. Another client's requests have no number, and replay in order.
    number: int = 0
    tool: str | None = None
    args: Object = field(default_factory=dict)
    # Its step's `expect` and `symptom`, by those keys.
    behaviours: dict[str, Object] = field(default_factory=dict)
    # The code of its error, if it failed.
    error: str | None = None

    @property
    def profiles(self) -> list[str]:
        """The names of the call's own profile, and then of any other that it read."""
        others = sorted({each.profile for each in self._traffic() if each.profile})
        return [name for name in dict.fromkeys([self.profile, *others]) if name]

    def _traffic(self) -> list[Interaction]:
        return self.interactions


@dataclass(frozen=True, kw_only=True)
class RawCall(_RecordedCall):
    """A call as it happened, secrets and all."""

    # The interactions of other calls whose answers a cache served to it.
    cached: list[Interaction] = field(default_factory=list)
    # What was read only to tell which of its data is secret. It is not stored.
    background: list[Interaction] = field(default_factory=list)

    def _traffic(self) -> list[Interaction]:
        return [*self.interactions, *self.cached]


@dataclass(frozen=True, kw_only=True)
class PrivateCall(_RecordedCall):
    """A call that is fit to be stored. It holds the interactions that no earlier call of its recording holds."""

    # The serials of all the interactions that it needs.
    needs: list[int] = field(default_factory=list)
