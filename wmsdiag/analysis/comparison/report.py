"""What a comparison found: differences, and as carefully, what it ignored and what it could not compare."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from wmsdiag.base.jsontext import clip
from wmsdiag.base.plurals import counted

Change = Literal["added", "removed", "changed"]
OUTCOMES = ("changed", "added", "removed", "equal", "not_fully_compared")
_MAX_NAMES = 100
_FEW = 2


class Difference(NamedTuple):
    """`before` is the first profile's, and `after` the second's. An empty path stands for the whole item."""

    change: Change
    name: str
    path: str
    before: Any
    after: Any
    # How many elements use the item, directly or not. None for a row, and where that is unknown.
    reach: int | None = None


@dataclass
class Findings:
    """The comparison of one item that both sides have: a parameter, an element, an entity or a row."""

    name: str
    differences: list[Difference] = field(default_factory=list)
    ignored: set[str] = field(default_factory=set)
    not_compared: set[str] = field(default_factory=set)

    def add(self, change: Change, path: str, before: Any, after: Any) -> None:
        self.differences.append(Difference(change, self.name, path, before, after))


@dataclass
class Affected:
    """The items to which a remark applies: how many, and the first of them."""

    count: int = 0
    names: list[str] = field(default_factory=list)

    def add(self, name: str) -> None:
        self.count += 1
        if len(self.names) < _MAX_NAMES:
            self.names.append(name)

    def listed(self, limit: int) -> str:
        shown = [clip(name, 80) for name in self.names[:limit]]
        if self.count > len(shown):
            return f"{', '.join(shown)} and {self.count - len(shown):,} more"
        return ", ".join(shown)


class Section:
    """One part of a comparison, such as the parameters. It counts every difference, and keeps the first `limit`."""

    def __init__(self, title: str, limit: int) -> None:
        self.title = title
        self.differences: list[Difference] = []
        self.total = 0
        # How many items were found on both sides, or are known to be on one only.
        self.compared = 0
        # By what was ignored, and by why something was not compared.
        self.ignored: defaultdict[str, Affected] = defaultdict(Affected)
        self.not_compared: defaultdict[str, Affected] = defaultdict(Affected)
        self._limit = limit
        self._outcomes: Counter[str] = Counter()

    @property
    def counts(self) -> dict[str, int]:
        """How many items had each outcome, without those that none had."""
        return {outcome: self._outcomes[outcome] for outcome in OUTCOMES if self._outcomes[outcome]}

    def ignored_briefly(self) -> list[str]:
        """What was ignored in one or two items says in which, because there it may have been meant."""
        return [
            f"{what} ({each.listed(_FEW)})" if each.count <= _FEW else f"{what} ({each.count:,} times)"
            for what, each in self.ignored.items()
        ]

    def add(self, findings: Findings) -> None:
        self.compared += 1
        for what in sorted(findings.ignored):
            self.ignored[what].add(findings.name)
        for reason in sorted(findings.not_compared):
            self.not_compared[reason].add(findings.name)
        self._keep(findings.differences)
        if findings.differences:
            self._outcomes["changed"] += 1
        elif findings.not_compared:
            self._outcomes["not_fully_compared"] += 1
        else:
            self._outcomes["equal"] += 1

    def add_equal(self, count: int) -> None:
        self.compared += count
        self._outcomes["equal"] += count

    def add_one_sided(self, side: int, name: str, value: Any, doubt: str | None = None) -> None:
        """For an item that only side 0 or side 1 has. `doubt` says why the other may have it all the same."""
        if doubt:
            self.skip(name, doubt)
            self._outcomes["not_fully_compared"] += 1
            return
        self.compared += 1
        difference = Difference("removed", name, "", value, None)
        if side == 1:
            difference = Difference("added", name, "", None, value)
        self._outcomes[difference.change] += 1
        self._keep([difference])

    def skip(self, name: str, reason: str) -> None:
        """For what is more than an item, such as a table or a kind of element."""
        self.not_compared[reason].add(name)

    def _keep(self, differences: list[Difference]) -> None:
        self.total += len(differences)
        self.differences += differences[: self._limit - len(self.differences)]


@dataclass(frozen=True)
class Report:
    """A whole comparison."""

    before: str
    after: str
    sections: list[Section]
    # Whether something was not compared because a request for it failed, other than with 404.
    has_failures: bool
    # What each `reach` may leave out.
    not_scanned: list[str]

    @property
    def total(self) -> int:
        return sum(section.total for section in self.sections)

    @property
    def is_complete(self) -> bool:
        return all(section.counts and not section.not_compared for section in self.sections)

    @property
    def is_inconclusive(self) -> bool:
        """Whether finding no difference would prove too little: a request failed, or a whole part was left out."""
        if self.has_failures or not any(section.compared for section in self.sections):
            return True
        return any(section.not_compared and not section.compared for section in self.sections)

    @property
    def verdict(self) -> str:
        if self.total:
            return counted(self.total, "difference")
        if not any(section.compared for section in self.sections):
            return "nothing was compared"
        return "no difference" if self.is_complete else "no difference in what could be compared"
