"""Describes the questions that the log tools ask, and the answer that they get."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from wmsdiag.base.calls import Gap
from wmsdiag.config.profiles import Level
from wmsdiag.logs.remarks import LogRemark


@dataclass(frozen=True, kw_only=True)
class ListFiles:
    """Asks for the log files. Items, newest first: `file`, `size`, `modified`."""

    offset: int
    limit: int


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The page and the filters that every question about the files' contents has."""

    offset: int
    limit: int
    file: str | None = None
    # Inclusive bounds, as `base.windows` reads them.
    since: str | None = None
    until: str | None = None
    # This level and above.
    level: Level | None = None
    # Whether ERP messages count as entries of the logs, are given apart from a summary's groups, or are not read.
    # A recording that has none answers the question alike in all three cases.
    messages: Literal["entries", "apart", "unread"] = field(default="entries", compare=False)

    @property
    def has_filters(self) -> bool:
        """True if a line can be left out for another reason than that it does not match the query."""
        names = ("since", "until", "level", "group", "baseline_until")
        return any(getattr(self, name, None) for name in names)


@dataclass(frozen=True, kw_only=True)
class Tail(Reading):
    """Asks for the last lines. Items, newest first: `file`, `time`, `level`, `text`."""


@dataclass(frozen=True, kw_only=True)
class Search(Reading):
    """Asks for the lines that match a query. Items, newest first: those of Tail, `line`, `before`, `after`."""

    query: str
    regex: bool = False
    context_lines: int = 0
    # Keeps the entries of one group of a summary, each as its first line.
    group: str | None = None


@dataclass(frozen=True, kw_only=True)
class Summary(Reading):
    """Asks for the entries, grouped by cause. Items: new groups first, and then the most frequent."""

    query: str | None = None
    regex: bool = False
    baseline_until: str | None = None


@dataclass(frozen=True, kw_only=True)
class Review(Summary):
    """Asks what is abnormal from `since` on, against the weeks before. Items: the findings, all on one page."""

    # The names of the checks to run, between spaces.
    checks: str
    # Where a dump's logs were cut. Outside these times, their silence means nothing.
    held_since: str | None = None
    held_until: str | None = None


Question = ListFiles | Tail | Search | Summary


@dataclass(frozen=True)
class Watch:
    """Asks for samples of the lines that hold hidden text, to be taken while a query is searched for."""

    # In RE2's syntax. The first finds the lines that may hold a secret.
    patterns: Sequence[str]
    # False if the samples are needed only when the query has no hit.
    despite_hits: bool
    # False if the samples can only give advice, so that those of the newest part of large logs are enough.
    is_thorough: bool


@dataclass(frozen=True)
class Answer:
    """One page of items, in answer to a question."""

    items: list[dict[str, Any]]
    # None when unknown, as after running out of time.
    total: int | None
    # Whether items follow these, at `offset + len(items)`.
    more: bool
    remarks: list[LogRemark] = field(default_factory=list)
    # What goes before the items, such as the window and the timeline.
    about: dict[str, Any] = field(default_factory=dict)
    hint: str | None = None
    # The entries of ERP messages, if they were asked for apart: `time` and `text`, oldest first.
    messages: list[dict[str, Any]] = field(default_factory=list)
    # The samples that a Watch asked for, not yet redacted.
    watched: list[str] = field(default_factory=list, compare=False, repr=False)

    def with_remarks(self, added: Sequence[LogRemark]) -> "Answer":
        """Returns the answer with more remarks, and without its total if one of them makes that doubtful."""
        total = self.total
        if any(isinstance(remark, Gap) and not remark.keeps_total for remark in added):
            total = None
        return replace(self, total=total, remarks=[*self.remarks, *added])

    @property
    def partial(self) -> bool:
        """True if anything but later items was left out, such as part of a line or a file that was not reached."""
        return any(isinstance(remark, Gap) for remark in self.remarks)

    @property
    def warnings(self) -> list[str]:
        return [remark.text for remark in self.remarks if remark.text]
