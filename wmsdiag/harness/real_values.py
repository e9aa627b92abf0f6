"""Gives a scenario's steps their real values back, so that a tenant can answer them again."""

from collections.abc import Sequence
from dataclasses import replace

from wmsdiag.backends.dumps import held_by
from wmsdiag.base.jsontext import compact
from wmsdiag.config.profiles import DumpProfile, Profile
from wmsdiag.harness.scenario import Step
from wmsdiag.privacy import vault
from wmsdiag.privacy.pseudonyms import ANY_PSEUDONYM, PSEUDONYM, UNMISTAKABLE_PSEUDONYM
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.wms.contract import REDACTED

_REDACTED = "its arguments hold REDACTED, which the tenant does not know. Put the real value in."
_FOREIGN = (
    "its arguments hold a pseudonym, which this machine did not make for this profile. Put the real value in, or "
    "record it where it was masked, or on a dump from there."
)


class RealSteps:
    """The steps of a scenario as they can be sent to one profile, and why the others cannot."""

    def __init__(self, steps: Sequence[Step], profile: Profile, policy: RecordingPolicy) -> None:
        """The policy learns the real values, so that it masks them again."""
        self.sendable: list[Step] = []
        # By step number.
        self.unsendable: dict[int, str] = {}
        pseudonyms = vault.pseudonyms_of([step.args for step in steps])
        originals = policy.recall(pseudonyms)
        if isinstance(profile, DumpProfile):
            # It is asked with the pseudonyms that it holds. Only those of texts can be looked for in it.
            texts = set(PSEUDONYM.findall(pseudonyms))
            unknown = texts - held_by(profile, texts)
            originals = {each: originals[each] for each in unknown & originals.keys()}
        else:
            # Only `mask` hides dates, and a location's code may look like the pseudonym of one.
            unknown = set((ANY_PSEUDONYM if profile.mask else UNMISTAKABLE_PSEUDONYM).findall(pseudonyms))
        for step in steps:
            args = vault.restored(step.args, originals)
            if REDACTED in compact(args):
                self.unsendable[step.number] = _REDACTED
            elif unknown.intersection(ANY_PSEUDONYM.findall(vault.pseudonyms_of(args))):
                self.unsendable[step.number] = _FOREIGN
            else:
                self.sendable.append(replace(step, args=args))

    @property
    def notes(self) -> list[str]:
        return [f"Skipped step {number} and kept its recording: {why}" for number, why in self.unsendable.items()]

    def refusal(self, number: int) -> str:
        return f"step {number} cannot be sent: {self.unsendable[number]}"
