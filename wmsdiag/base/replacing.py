"""The one rule for replacing a stored file: whose is it, is it evidence, and is the new one as good?"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from wmsdiag.base.jsontext import clip

# The profile that environment variables make. It stands for whichever tenant they name that day.
UNSTEADY_NAME = "env"


@dataclass(frozen=True)
class Owner:
    """The tenant or the dump that a file's content came from."""

    # The name of its profile, on the machine that wrote the file.
    name: str
    origin: Literal["demo", "live", "dump", "simulated"]
    # Tells a real tenant from all others, whatever its profile is called. Not every file has one.
    fingerprint: str | None

    @property
    def is_real_tenant(self) -> bool:
        return self.origin == "live"

    def is_same(self, other: "Owner") -> bool:
        """True if `other` is this tenant or dump. Without a fingerprint, only the profile's name can tell."""
        if self.origin != other.origin:
            return False
        # Two dumps of one tenant show different moments.
        if self.origin == "dump" and self.name != other.name:
            return False
        if self.fingerprint:
            return self.fingerprint == other.fingerprint
        return self.name == other.name and self.name != UNSTEADY_NAME

    def told_from(self, others: Collection["Owner"]) -> str:
        """Names this owner for a person who may take it for one of `others`."""
        if self.origin == "demo":
            return "the demo tenant"
        if self.is_real_tenant and not self.fingerprint:
            return f"a profile called {self.name}, with nothing to show which tenant that was"
        if any(other.name == self.name for other in others):
            return f"another tenant, whose profile was also called {self.name}"
        return self.name


@dataclass(frozen=True)
class Objection:
    """Why a stored file has to stay."""

    code: Literal["damaged", "other_owner", "evidence", "worse"]
    # A clause about the file, such as "it is a recorded conversation".
    reason: str


@dataclass(frozen=True, kw_only=True)
class StoredFile:
    """What is known of a file that something else is about to take the place of."""

    owners: Collection[Owner] = ()
    # What it is, if it shows a moment that cannot be had again: "a recorded conversation".
    evidence: str | None = None
    # What is wrong with it, if all or part of it cannot be read. A person may still be able to mend it.
    damage: str | None = None

    def objection(self, successors: Collection[Owner] = (), losses: Sequence[str] = ()) -> Objection | None:
        """Says why the file must stay unless a person decides otherwise, or returns None if it may go.

        The new content comes from `successors`. Each of `losses` is a clause about something in which it is worse.
        """
        if self.damage:
            return Objection("damaged", f"it is damaged ({self.damage})")
        for owner in self.owners:
            # Made-up data is nobody's.
            if owner.origin != "demo" and not any(owner.is_same(each) for each in successors):
                return Objection("other_owner", _whose(owner, successors))
        if self.evidence:
            return Objection("evidence", f"it is {self.evidence}")
        if losses:
            return Objection("worse", f"it is better than what would replace it: {clip('; '.join(losses), 600)}")
        return None


def _whose(owner: Owner, successors: Collection[Owner]) -> str:
    reason = f"it comes from {owner.told_from(successors)}"
    origins = {each.origin for each in successors}
    if origins == {"demo"}:
        return f"{reason}, and made-up data would replace it"
    if origins == {"dump"} and owner.is_real_tenant:
        return f"{reason}, which a dump only imitates"
    return reason
