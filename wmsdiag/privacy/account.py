"""Tells a person what the policy has hidden and what it has kept."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from wmsdiag.base.jsontext import clip
from wmsdiag.config.profiles import Profile

_MAX_NAMED = 12
_KEPT = (
    "Everything else is kept, and is the customer's business data: rows, parameters, dictionary elements and log "
    "text, which may name people, the host, the tenant or the user. Read it before sharing."
)


@dataclass
class Account:
    """The names under which a policy has found something to hide. It holds no value."""

    redacted: set[str] = field(default_factory=set)
    masked: set[str] = field(default_factory=set)
    # The files that lay among the logs, and are none.
    left_out: set[str] = field(default_factory=set)
    # The patterns of `mask` that have matched a field.
    matched: set[str] = field(default_factory=set)

    def add(self, other: "Account") -> None:
        self.redacted |= other.redacted
        self.masked |= other.masked
        self.left_out |= other.left_out
        self.matched |= other.matched

    def clear(self) -> None:
        """Starts on another file. Which patterns have matched stays known."""
        self.redacted.clear()
        self.masked.clear()
        self.left_out.clear()

    def describe(self, patterns: Sequence[str]) -> str:
        """Returns a few sentences, which also name each of the patterns that has matched nothing."""
        sentences = [
            f"Redacted as secrets: {_listed(self.redacted) or 'nothing but the login'}.",
            f"Masked: {_listed(self.masked) or 'nothing'}.",
        ]
        if self.left_out:
            sentences.append(f"Left out, as they are no logs: {_listed(self.left_out)}.")
        if idle := [pattern for pattern in patterns if pattern not in self.matched]:
            sentences.append(f"No field that was read matches {_listed(idle)} in `mask`: check the spelling.")
        return " ".join([*sentences, _KEPT])


def announce(name: str, profile: Profile) -> str:
    """Returns what the policy is going to do with a profile's data, for whoever starts a recording."""
    masked = []
    if profile.mask_personal:
        masked.append("plainly personal data")
    if profile.mask:
        masked.append(f"fields matching {', '.join(profile.mask)}")
    masking = f"It masks {' and '.join(masked)}." if masked else "It masks nothing."
    return f"A recording of {name} redacts secrets. {masking} {_KEPT}"


def _listed(names: Collection[str]) -> str:
    # A field that is named with its entity is not named again without.
    names = set(names) - {name.partition(".")[2] for name in names}
    shown = ", ".join(clip(name, 60) for name in sorted(names)[:_MAX_NAMED])
    if len(names) > _MAX_NAMED:
        return f"{shown} and {len(names) - _MAX_NAMED} more"
    return shown
