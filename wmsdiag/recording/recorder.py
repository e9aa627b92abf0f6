"""The one recorder. Every cassette is made here, whichever command asked for it."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from wmsdiag.recording.calls import PrivateCall, RawCall
from wmsdiag.recording.cassette import Cassette, RecordedSettings
from wmsdiag.recording.policy import RecordingPolicy


class Journal(Protocol):
    """An append-only file that keeps a recording safe from a crash."""

    def append(self, call: PrivateCall, settings: Mapping[str, RecordedSettings]) -> None:
        """Raises InputError if the call could not be written."""


@dataclass(frozen=True)
class Recording:
    """Private calls, in the order they started."""

    # The profile that is active at the start.
    profile: str | None
    profiles: Mapping[str, RecordedSettings]
    calls: list[PrivateCall]

    def cassette(self, onto: Cassette | None = None) -> Cassette:
        """The cassette of these calls, alone or added to an earlier one."""
        earlier = onto or Cassette(self.profile, {}, [])
        interactions = [*earlier.interactions, *(each for call in self.calls for each in call.interactions)]
        cassette = Cassette(earlier.profile, {**earlier.profiles, **self.profiles}, interactions)
        # Without steps, the order of the requests is all that tells their answers apart.
        has_steps = any(call.number for call in self.calls)
        return cassette.settled() if has_steps else cassette

    def part(self, calls: Sequence[PrivateCall], profile: str | None) -> "Recording":
        """Returns a recording of some calls as steps 1, 2, 3…, with what their caches had got from the others."""
        by_serial = {each.serial: each for call in self.calls for each in call.interactions}
        numbers = [call.number for call in calls]
        steps = []
        for step, call in enumerate(calls, start=1):
            needed = [by_serial.pop(serial) for serial in call.needs if serial in by_serial]
            own = [replace(each, step=_step_of(each.step or 0, numbers)) for each in needed]
            steps.append(replace(call, number=step, interactions=own))
        used = {profile, *(name for step in steps for name in step.profiles)}
        return Recording(profile, {name: each for name, each in self.profiles.items() if name in used}, steps)


def _step_of(number: int, numbers: list[int]) -> int:
    """The step that a call becomes. What a call outside the part fetched goes to the next step, or else the last."""
    return min(bisect_left(numbers, number) + 1, len(numbers))


class Recorder:
    """Applies the policy to each call as it ends, and appends it to a journal if it has one."""

    def __init__(self, policy: RecordingPolicy, profile: str | None, journal: Journal | None = None) -> None:
        self._policy = policy
        self._profile = profile
        self._journal = journal
        self._calls: list[PrivateCall] = []
        self._serials: set[int] = set()

    def add(self, raw: RawCall) -> PrivateCall:
        """Returns the call as it is kept. It is part of the recording even if the journal raises InputError."""
        needed = {each.serial: each for each in (*raw.cached, *raw.interactions)}
        new = [each for serial, each in needed.items() if serial not in self._serials]
        call = replace(self._policy.apply(replace(raw, interactions=new)), needs=list(needed))
        self._serials.update(needed)
        self._calls.append(call)
        if self._journal:
            self._journal.append(call, self._settings(raw.profiles))
        return call

    def recording(self) -> Recording:
        calls = [self._policy.again(call) for call in sorted(self._calls, key=lambda call: call.number)]
        names = [self._profile, *(name for call in calls for name in call.profiles)]
        return Recording(self._profile, self._settings(names), calls)

    def _settings(self, names: Sequence[str | None]) -> dict[str, RecordedSettings]:
        return {name: self._policy.settings(name) for name in names if name}
