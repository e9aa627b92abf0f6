"""What a judge is, what it says of an answer, and the tally of what it has said."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum


class Ruling(StrEnum):
    RIGHT = "right"
    # The answer says what it lacks or cannot know.
    WARNED = "warned"
    REFUSED = "refused"
    WRONG = "wrong"
    # A search for troubles may miss one, or report one that is not there, as long as it meets its targets.
    MISSED = "missed"
    FALSE = "false"


@dataclass(frozen=True)
class Verdict:
    """A judge's ruling on one answer."""

    ruling: Ruling
    # A few fixed words for what was checked. Failures are grouped by it, and a case is shrunk while it fails the same.
    rule: str
    # The call, what it gave, and the truth.
    detail: str = ""
    # True for a warning or a refusal although the tenant gave all that a right answer needs.
    is_needless: bool = False


def right(rule):
    return Verdict(Ruling.RIGHT, rule)


def wrong(rule, detail):
    return Verdict(Ruling.WRONG, rule, detail)


def warned(rule, detail, *, knowable):
    return Verdict(Ruling.WARNED, rule, detail, is_needless=knowable)


def refused(rule, detail, *, knowable):
    return Verdict(Ruling.REFUSED, rule, detail, is_needless=knowable)


@dataclass(frozen=True)
class Judge:
    """Builds a world from a case, asks wmsdiag about it, and rules on the answers."""

    name: str
    # Takes a Case and an empty Workspace, and yields verdicts.
    run: Callable
    # The share of seeds on which it runs, unless it is asked for by name.
    share: float = 1.0
    # The share of its verdicts that may be needless warnings or refusals.
    tolerance: float = 0.05
    # For a judge with targets: takes its Tally, and returns the lines to print and whether the targets are met.
    measure: Callable | None = None


@dataclass
class Tally:
    """How one judge has ruled over many seeds."""

    seeds: int = 0
    rulings: Counter = field(default_factory=Counter)
    # Needless warnings and refusals by rule, each as its seed and verdict.
    needless: dict = field(default_factory=dict)
    # The same for wrong answers.
    wrong: dict = field(default_factory=dict)
    # Every verdict, with its seed.
    verdicts: list = field(default_factory=list)
    cpu_seconds: float = 0.0

    def add(self, seed, verdicts, cpu_seconds):
        self.seeds += 1
        self.cpu_seconds += cpu_seconds
        for verdict in verdicts:
            self.rulings[verdict.ruling] += 1
            self.verdicts.append((seed, verdict))
            if verdict.is_needless:
                self.needless.setdefault(verdict.rule, []).append((seed, verdict))
            if verdict.ruling is Ruling.WRONG:
                self.wrong.setdefault(verdict.rule, []).append((seed, verdict))

    @property
    def needless_count(self):
        return sum(len(found) for found in self.needless.values())

    def is_too_doubtful(self, tolerance):
        return self.needless_count > tolerance * self.rulings.total()
