"""Records traffic that belongs to no scenario, for `proxy --record` and `doctor --save`."""

from pathlib import Path

from wmsdiag.recording import storage
from wmsdiag.recording.calls import RawCall
from wmsdiag.recording.interactions import Interaction, exchanges
from wmsdiag.recording.journal import CassetteJournal
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.recording.recorder import Recorder


class TrafficFile:
    """A new cassette that grows as one profile's interactions are added."""

    def __init__(self, path: Path, profile: str, policy: RecordingPolicy) -> None:
        self._profile = profile
        self._journal = CassetteJournal(path, profile, policy.settings(profile))
        self._recorder = Recorder(policy, profile, self._journal)

    def add(self, interactions: list[Interaction]) -> None:
        self._recorder.add(RawCall(profile=self._profile, interactions=interactions))

    def close(self) -> int:
        """Writes the cassette in its final form, and returns the number of its exchanges."""
        self._journal.close()
        cassette = self._recorder.recording().cassette()
        storage.save(cassette, self._journal.path)
        return len(exchanges(cassette.interactions))
