"""Gives a scenario's steps their real values back, so that a tenant can answer them again."""

from collections.abc import Sequence
from dataclasses import replace

from wmsdiag.base.jsontext import compact
from wmsdiag.config.profiles import Profile
from wmsdiag.harness.scenario import Step
from wmsdiag.privacy import vault
from wmsdiag.privacy.pseudonyms import ANY_PSEUDONYM, UNMISTAKABLE_PSEUDONYM
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.wms.contract import REDACTED

_REDACTED = "its arguments hold REDACTED, which the tenant does not know. Put the real value in."
_FOREIGN = (
    "its arguments hold a pseudonym, which this machine did not make. Put the real value in, record it where it was "
    "masked, or record it on a dump from there."
)


class RealSteps:
    """The steps of a scenario as they can be sent to one profile, and why the others cannot."""

    def __init__(self, steps: Sequence[Step], profile: Profile, policy: RecordingPolicy) -> None:
        """The policy learns the real values, so that it masks them again."""
        self.sendable: list[Step] = []
        # By step number.
        self.unsendable: dict[int, str] = {}
        originals = policy.recall(vault.pseudonyms_of([step.args for step in steps]))
        # Only `mask` hides dates that are not a person's, and a location's code may look like the pseudonym of one.
        pseudonym = ANY_PSEUDONYM if profile.mask else UNMISTAKABLE_PSEUDONYM
        for step in steps:
            args = vault.restored(step.args, originals)
            if REDACTED in compact(args):
                self.unsendable[step.number] = _REDACTED
            elif profile.is_copy:
                # It holds the pseudonyms itself.
                self.sendable.append(step)
            elif pseudonym.search(vault.pseudonyms_of(args)):
                self.unsendable[step.number] = _FOREIGN
            else:
                self.sendable.append(replace(step, args=args))

    @property
    def notes(self) -> list[str]:
        return [f"Skipped step {number} and kept its recording: {why}" for number, why in self.unsendable.items()]

    def refusal(self, number: int) -> str:
        return f"step {number} cannot be sent: {self.unsendable[number]}"
