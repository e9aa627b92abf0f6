"""Gathers entries into groups: by their signatures first, and then by finding the words that are values."""

import hashlib
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, Self

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.logs.files import LogFile
from wmsdiag.logs.summary import names
from wmsdiag.logs.summary.makeup import Sample
from wmsdiag.logs.summary.signatures import VALUE, Cause, Signature
from wmsdiag.logs.summary.timings import Timings
from wmsdiag.logs.times import is_before

MAX_GROUPS = 5000
MAX_VALUES = 5
# A place in a message holds a value once this many different words are seen there. Few are enough after a word such
# as "user". It takes many after a colon, where a message usually gives its reason.
_MIN_NAMED = 2
_MIN_UNNAMED = 5
_MIN_REASONS = 20
# What seem to be the names of operations are values if there are this many, or many that hardly recur.
_MAX_NAMES = 1000
_MIN_ENTRIES_OF_A_NAME = 2
# It starts the id of a group whose pattern keeps names though it states no duration.
_KEEPS_NAMES = "n"
_SEPARATOR = re.compile(r"([\s=,;:()\[\]{}|]+|\.(?!\S))")
_NAMING = re.compile(
    r"(?i).*(?:user|name|host|login|account|operator|customer|usuario|utilisateur|benutzer)|id|key|tag"
)
_HTTP_METHOD = re.compile("(?:GET|POST|PUT|PATCH|DELETE|HEAD) $")
_REASON = re.compile(r"(?i).*(?:reason|cause|status|state|result|error|because|motivo|raison)")
# Such a word says what happened, so it is never a value.
_STATE = re.compile(
    r"(?i)is|was|has|not?|cannot|up|down|on|off|ok|open|close|start|stop|full|empty|busy|idle|lost|found|sent|"
    r"success|fail|failure|error|timeout|deadlock|invalid|unknown|missing|offline|online|unavailable|"
    r"failed|succeeded|denied|refused|rejected|accepted|expired|locked|started|stopped|opened|closed|completed"
)
# Nor is such a word, unless it stands where a name must: Ahmed in "for user Ahmed".
_PARTICIPLE = re.compile(r"(?i)[a-z]{3,}(?:ed|ing)")
_BEFORE_A_NAME = re.compile(r"(?i)(?:\b(?:for|by|from|of|to|as|invalid|unknown) (?:user|operator) |(?:user|name)=)$")


class Example(NamedTuple):
    """An entry's text, and where it is."""

    time: str | None
    file: LogFile
    block: int
    lines_above: int
    text: str


@dataclass(eq=False)
class EntryGroup:
    """The entries that share a cause and a pattern."""

    cause: Cause
    # The words of the pattern, with what separates them at the odd places.
    words: tuple[str, ...]
    keeps_names: bool = False
    # The places whose words were found to be values, and some of those.
    places: frozenset[int] = frozenset()
    values: list[str] = field(default_factory=list)
    # The values that the baseline does not have.
    new_values: list[str] = field(default_factory=list)
    count: int = 0
    baseline_count: int = 0
    first: str | None = None
    # The latest entry.
    example: Example | None = None
    # With a baseline: when its entries came, in seconds after the baseline's end, and some of each side's messages.
    moments: "dict[LogFile, array[float]]" = field(default_factory=lambda: defaultdict(lambda: array("d")))
    baseline_sample: Sample = field(default_factory=Sample)
    sample: Sample = field(default_factory=Sample)
    # How many entries were counted without being parsed, by the file and the moment of the parsed one before them.
    unparsed: dict[LogFile, Counter[float]] = field(default_factory=lambda: defaultdict(Counter))
    # The durations that its entries state.
    baseline_timings: Timings = field(default_factory=Timings)
    timings: Timings = field(default_factory=Timings)
    has_unit: bool = True

    @property
    def is_timed(self) -> bool:
        return bool(self.timings or self.baseline_timings)

    @property
    def pattern(self) -> str:
        """The first line of the pattern, which is what results show."""
        return "".join(self.words).partition("\n")[0]

    @property
    def id(self) -> "GroupId":
        return GroupId(_digest(self.cause, self.words), tuple(sorted(self.places)), self.keeps_names)

    @property
    def search(self) -> Object:
        """The arguments with which search_logs finds its entries, of any time."""
        assert self.example is not None
        # Each entry has every word of the pattern but REDACTED. A long one is rare, which makes the search quick.
        words = re.findall(r"[A-Za-z]{3,}", " ".join([*self.words, *self.cause.exceptions]))
        written = [each for each in words if each in self.example.text and "REDACTED" not in each]
        if not written:
            return {"query": ".", "regex": True, "group": str(self.id)}
        return {"query": max(written, key=len), "group": str(self.id)}

    def count_from(self, start: float, files: Iterable[LogFile]) -> int:
        """Counts its entries in some files from a moment on."""
        total = 0
        for file in files:
            total += sum(moment >= start for moment in self.moments.get(file, ()))
            total += sum(count for moment, count in self.unparsed.get(file, {}).items() if moment >= start)
        return total

    def note_first(self, time: str) -> None:
        if self.first is None or is_before(time, self.first):
            self.first = time

    def is_later(self, time: str | None) -> bool:
        """True if an entry of this time should be the example. Blocks come newest first, so a tie keeps the old one."""
        if self.example is None:
            return True
        return time is not None and (self.example.time is None or is_before(self.example.time, time))

    def absorb(self, other: "EntryGroup") -> None:
        for place, (word, own) in enumerate(zip(other.words, self.words, strict=True)):
            if word != own:
                self.places |= {place}
                self.values.append(word)
                if not other.baseline_count:
                    self.new_values.append(word)
        self.new_values = sorted({*self.new_values, *other.new_values})[:MAX_VALUES]
        self.places |= other.places
        self.values = sorted({*self.values, *other.values})[:MAX_VALUES]
        self.count += other.count
        self.baseline_count += other.baseline_count
        for file, moments in other.moments.items():
            self.moments[file] += moments
        self.baseline_sample.absorb(other.baseline_sample)
        self.sample.absorb(other.sample)
        for file, counts in other.unparsed.items():
            self.unparsed[file].update(counts)
        self.baseline_timings.absorb(other.baseline_timings)
        self.timings.absorb(other.timings)
        self.has_unit &= other.has_unit
        if other.first:
            self.note_first(other.first)
        if other.example and self.is_later(other.example.time):
            self.example = other.example


class GroupId(NamedTuple):
    """Names a group in a way that needs no memory of the summary: any entry can be tested against it."""

    digest: str
    places: tuple[int, ...]
    keeps_names: bool = False

    @classmethod
    def parse(cls, text: str) -> Self:
        if not re.fullmatch(rf"{_KEEPS_NAMES}?[0-9a-f]{{10}}(?:-\d{{1,3}})*", text, re.ASCII):
            raise ToolError("invalid_argument", "group: should be copied from the `search` of a summarize_logs item.")
        digest, *places = text.removeprefix(_KEEPS_NAMES).split("-")
        return cls(digest, tuple(map(int, places)), text.startswith(_KEEPS_NAMES))

    def __str__(self) -> str:
        prefix = _KEEPS_NAMES if self.keeps_names else ""
        return prefix + "-".join([self.digest, *map(str, self.places)])

    def holds(self, signature: Signature) -> bool:
        return _digest_without(signature, self.places) == self.digest


class Groups:
    """The groups of one summary."""

    def __init__(self, *, keeps_names: bool) -> None:
        self.is_full = False
        self._keeps_names = keeps_names
        self._by_signature: dict[Signature, EntryGroup] = {}
        self._groups: list[EntryGroup] = []

    def of(self, signature: Signature) -> EntryGroup | None:
        """The group of a signature, or None if it is a new one and there is no room for it."""
        group = self._by_signature.get(signature)
        if group is None and not self.is_full:
            group = EntryGroup(signature.cause, _words(signature.pattern), self._keeps_names)
            self._by_signature[signature] = group
            self._groups.append(group)
        return group

    def make_room(self) -> None:
        """Merges groups if there are too many. The groups that were handed out may then be no longer in use."""
        if len(self._groups) > 2 * MAX_GROUPS and not self.is_full:
            self._groups = self.merged()
            self._by_signature = {Signature(each.cause, "".join(each.words)): each for each in self._groups}
            self.is_full = len(self._groups) > MAX_GROUPS

    def merged(self) -> list[EntryGroup]:
        alike: dict[tuple[Cause, tuple[str, ...]], list[EntryGroup]] = defaultdict(list)
        for group in self._groups:
            alike[group.cause, group.words[1::2]].append(group)
        return [group for groups in alike.values() for group in _merged(groups)]


def _merged(groups: list[EntryGroup]) -> list[EntryGroup]:
    """Merges groups that have one cause and the same separators, until no more can be merged."""
    before = 0
    while len(groups) > 1 and len(groups) != before:
        before = len(groups)
        for place in range(0, len(groups[0].words), 2):
            groups = _merged_at(groups, [[place]] * len(groups))
        # Values that change together, such as a user and a host, differ in no single place.
        groups = _merged_at(groups, [_named_places(group.words) for group in groups])
        groups = _without_overlaps(groups)
    return groups


def _without_overlaps(groups: list[EntryGroup]) -> list[EntryGroup]:
    """Merges any two that could hold the same entry, since a group's id must find its own entries and no others."""
    merged = [group for group in groups if not group.places]
    general: list[EntryGroup] = []
    for group in (each for each in groups if each.places):
        for index, other in enumerate(general):
            places = group.places | other.places
            if _without(group.words, places) == _without(other.words, places):
                general[index] = EntryGroup(group.cause, _without(group.words, places), group.keeps_names)
                general[index].absorb(other)
                general[index].absorb(group)
                break
        else:
            general.append(group)
    return merged + general


def _merged_at(groups: list[EntryGroup], places: list[list[int]]) -> list[EntryGroup]:
    """Merges the groups that differ only at their given places, where the words there look like values."""
    buckets: dict[tuple[str, ...], list[EntryGroup]] = defaultdict(list)
    for group, own in zip(groups, places, strict=True):
        buckets[_without(group.words, own)].append(group)
    merged = []
    for words, bucket in buckets.items():
        if len(bucket) == 1:
            merged += bucket
            continue
        differing = [place for place in range(len(words)) if _differ(bucket, place)]
        if not all(_are_values(bucket, place) for place in differing):
            merged += bucket
            continue
        whole = EntryGroup(bucket[0].cause, _without(bucket[0].words, differing), bucket[0].keeps_names)
        for group in bucket:
            whole.absorb(group)
        merged.append(whole)
    return merged


def _differ(groups: Sequence[EntryGroup], place: int) -> bool:
    return any(each.words[place] != groups[0].words[place] for each in groups)


def _are_values(groups: Sequence[EntryGroup], place: int) -> bool:
    words = groups[0].words
    found = {each.words[place] for each in groups}
    if _are_names(groups, place):
        entries = sum(each.count + each.baseline_count for each in groups)
        hardly_recur = len(found) >= _MIN_REASONS and entries < _MIN_ENTRIES_OF_A_NAME * len(found)
        return hardly_recur or len(found) >= _MAX_NAMES
    name, separator = words[place - 2 : place] if place else ("", "")
    if _REASON.fullmatch(name) and separator.strip():
        return len(found) >= _MIN_REASONS
    if place and (_is_named(words, place) or any(VALUE in word for word in found)):
        return len(found) >= _MIN_NAMED
    if ":" in separator or not place:
        return len(found) >= _MIN_REASONS
    return len(found) >= _MIN_UNNAMED


def _are_names(groups: Sequence[EntryGroup], place: int) -> bool:
    """Returns whether the words at a place may tell operations apart, whose durations or turns must not be mixed."""
    if any(place in each.places for each in groups):
        return False
    before = "".join(groups[0].words[:place])
    if any(names.is_a_numbered_name(before, each.words[place], each.pattern) for each in groups):
        return True
    if any(each.is_timed for each in groups):
        return not names.is_someone(before)
    return groups[0].keeps_names and any(names.is_a_name(before, each.words[place]) for each in groups)


def _is_named(words: Sequence[str], place: int) -> bool:
    if not place:
        return False
    is_someone = words[place - 2] == "for" and "from" in words[place + 2 : place + 3]
    return is_someone or "=" in words[place - 1] or bool(_NAMING.fullmatch(words[place - 2]))


def _named_places(words: Sequence[str]) -> list[int]:
    return [place for place in range(0, len(words), 2) if _is_named(words, place)]


def _without(words: Sequence[str], places: Iterable[int]) -> tuple[str, ...]:
    """The words, with those at the places taken for values if they can be."""
    general = list(words)
    for place in places:
        if place < len(words) and _can_be_a_value("".join(words[max(place - 4, 0) : place]), words[place]):
            general[place] = VALUE
    return tuple(general)


@lru_cache(maxsize=20_000)
def _can_be_a_value(before: str, word: str) -> bool:
    is_a_logger = not before and re.fullmatch(r"\w+(?:\.\w+)+", word)
    if not word or is_a_logger or _HTTP_METHOD.search(before) or _STATE.fullmatch(word):
        return False
    return not _PARTICIPLE.fullmatch(word) or bool(_BEFORE_A_NAME.search(before))


def _words(pattern: str) -> tuple[str, ...]:
    return tuple(_SEPARATOR.split(pattern))


@lru_cache(maxsize=MAX_GROUPS)
def _digest_without(signature: Signature, places: tuple[int, ...]) -> str:
    return _digest(signature.cause, _without(_words(signature.pattern), places))


def _digest(cause: Cause, words: Sequence[str]) -> str:
    return hashlib.sha256(repr((*cause, "".join(words))).encode()).hexdigest()[:10]
