"""Splits a report into its anomalies, and the parts that are none."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from rapidfuzz import fuzz

from wmsdiag.incidents.prose import words
from wmsdiag.incidents.prose.calls import WrittenCall, calls_in
from wmsdiag.incidents.prose.findings import calls_of
from wmsdiag.incidents.prose.lines import ITEM, NUMBERED_TITLE, ROW, TITLE, Line
from wmsdiag.incidents.prose.observations import Kind
from wmsdiag.incidents.prose.passage import Passage
from wmsdiag.incidents.prose.words import fold

# How alike two titles are, in percent, if they name one anomaly: without and with the same number.
_SAME_TITLE = 85
_LIKE_TITLE = 55


@dataclass(eq=False)
class Section:
    """A heading, a list's item or a table's row, with all that is below it."""

    title: str
    rank: int
    lines: list[Line] = field(default_factory=list)
    children: list["Section"] = field(default_factory=list)

    @cached_property
    def number(self) -> int | None:
        numbering = words.NAMED_NUMBER.match(fold(self.title)) or words.NUMBER.match(fold(self.title))
        digits = next(filter(None, numbering.groups()), None) if numbering else None
        return int(digits) if digits else None

    @property
    def is_called_an_anomaly(self) -> bool:
        return bool(words.NAMED_NUMBER.match(fold(self.title)) or words.ORDINAL.match(fold(self.title)))

    @cached_property
    def calls(self) -> list[WrittenCall]:
        """Its calls and its mentions of tools."""
        return calls_in(Passage(self.lines))

    @property
    def has_call(self) -> bool:
        return any(not call.is_mention for call in self.calls)

    @property
    def own_lines(self) -> list[Line]:
        return self.lines[: len(self.lines) - sum(len(child.lines) for child in self.children)]

    def is_named(self, *patterns: re.Pattern[str]) -> bool:
        name = words.bare_name(words.without_number(self.title))
        return not self.is_called_an_anomaly and any(pattern.fullmatch(name) for pattern in patterns)


class Outline:
    """A report's anomalies in their order, and the sections that were passed over."""

    def __init__(self, lines: list[Line]) -> None:
        self.passed_over: list[Section] = []
        # Lists and tables that may only sum up the anomalies which have a section.
        self._summaries: list[list[Section]] = []
        root = _tree(lines)
        while (title := _title_of(root)) is not None:
            root = title
        found = self._within(root)
        for summary in self._summaries:
            found += self._not_yet_in(summary, found)
        found += self._after_an_aside(found)
        found = [each for each in found if not any(_sums_up(each, other) for other in found)]
        self.anomalies = sorted(found or _paragraphs(root), key=lambda section: section.lines[0].number)
        taken = {line.number for section in self.anomalies for line in section.lines}
        self.passed_over = [each for each in self.passed_over if taken.isdisjoint(line.number for line in each.lines)]
        self.passed_over.sort(key=lambda section: section.lines[0].number)

    def _within(self, group: Section) -> list[Section]:
        """The anomalies in a section that is not one itself."""
        if _is_one_anomaly(group):
            return [group]
        found: list[Section] = []
        for rank in sorted({child.rank for child in group.children}):
            siblings = [child for child in group.children if child.rank == rank]
            anomalies = [anomaly for child in siblings for anomaly in self._of(child, siblings)]
            if ITEM <= rank < ROW and anomalies == siblings:
                anomalies += self._below_a_list(siblings)
            if not found:
                found = anomalies
            elif rank < ITEM:
                found += [each for each in anomalies if each.calls or each.is_called_an_anomaly]
                self.passed_over += [each for each in anomalies if each not in found]
            else:
                self._summaries.append(anomalies)
                self.passed_over += [each for each in anomalies if _is_unheard_of(each, found)]
        return found

    def _below_a_list(self, items: list[Section]) -> list[Section]:
        """Takes from the last item the text that follows the list, and returns the anomalies that it tells of."""
        *others, last = items
        start = next((index for index, line in enumerate(last.lines) if not line.depth), None)
        # In plain text, each item may go on without an indent.
        is_indented = all(line.depth for item in others for line in item.lines)
        if start is None or not others or not is_indented or _goes_on(last.lines[start]):
            return []
        rest = last.lines[start:]
        del last.lines[start:]
        self.passed_over.append(_paragraph_from(rest[0]))
        return [each for each in _told_in_paragraphs(rest) if _fault_told_in(each) or _turns_to_a_new_subject(each)]

    def _after_an_aside(self, found: list[Section]) -> list[Section]:
        """The items that go on with the anomalies' numbers, though a line such as "Suggestions:" stands above them."""
        last = max((each.number or 0 for each in found), default=0)
        resumed = []
        for aside in self.passed_over:
            if last and aside.rank == NUMBERED_TITLE:
                numbered = [child for child in aside.children if child.number and child not in found]
                if numbered and (numbered[0].number or 0) > 1:
                    resumed += [child for child in numbered if (child.number or 0) > last]
        return resumed

    def _of(self, section: Section, siblings: list[Section]) -> list[Section]:
        if _is_aside(section):
            self.passed_over.append(section)
            if section.is_named(words.SUMMARY):
                self._summaries.append([child for child in section.children if child.rank >= ITEM])
            # A bold title does not show where its part ends.
            return [each for each in section.children if each.is_called_an_anomaly and each.rank < ITEM]
        if _is_group(section):
            return self._within(section) or _paragraphs(section)
        is_odd_one_out = section.number is None and any(each.number is not None and each.calls for each in siblings)
        is_bare_title = section.rank == TITLE and len(section.lines) == 1 and section.lines[0].number == 1
        if (is_odd_one_out or is_bare_title) and not section.has_call and not section.is_called_an_anomaly:
            self.passed_over.append(section)
            return []
        return [section]

    def _not_yet_in(self, summary: list[Section], found: list[Section]) -> list[Section]:
        """The entries of a summary that have no section of their own."""
        if not any(each.calls for each in found):
            return summary if any(each.calls for each in summary) or not found else []
        numbers = {each.number for each in found} - {None}
        if not numbers and not any(each.has_call for each in found):
            return [each for each in summary if each.has_call or each.is_called_an_anomaly]
        if any(each.number in numbers for each in summary):
            return [each for each in summary if each.number not in numbers and each.rank == ROW and each.number]
        tools = {call.tool for each in found for call in each.calls}
        return [each for each in summary if each.has_call and tools.isdisjoint(call.tool for call in each.calls)]


def _tree(lines: list[Line]) -> Section:
    path = [Section("", 0)]
    for line in lines:
        if line.rank:
            while path[-1].rank >= line.rank:
                path.pop()
            path[-1].children.append(Section(line.title, line.rank))
            path.append(path[-1].children[-1])
        for section in path:
            section.lines.append(line)
    return path[0]


def _title_of(root: Section) -> Section | None:
    """The heading that stands above the whole report, if there is one."""
    headings = [child for child in root.children if child.rank < NUMBERED_TITLE]
    if not headings and len(root.children) == 1 and root.children[0].rank == TITLE:
        headings = root.children
    if root.rank or len(headings) != 1 or headings[0].is_called_an_anomaly:
        return None
    return None if any(child.calls for child in root.children if child is not headings[0]) else headings[0]


def _sums_up(entry: Section, section: Section) -> bool:
    """True if an item or a row only announces the anomaly that has this section."""
    if entry.rank < ITEM or section.rank >= ITEM:
        return False
    titles = [fold(words.without_number(each.title)) for each in (entry, section)]
    if entry.number is None or entry.number != section.number:
        return not entry.has_call and fuzz.ratio(*titles) >= _SAME_TITLE
    told = [(call.tool, call.args) for call in section.calls]
    tools = {tool for tool, _ in told}
    repeats = [(call.tool, call.args) in told or (call.is_mention and call.tool in tools) for call in entry.calls]
    return all(repeats) if repeats else fuzz.token_set_ratio(*titles) >= _LIKE_TITLE


def _is_unheard_of(entry: Section, found: list[Section]) -> bool:
    """True for an item or a row that has an anomaly's name or a call, and seems to sum up none of these."""
    if entry.number is not None and any(each.number == entry.number for each in found):
        return False
    return (entry.is_called_an_anomaly or entry.has_call) and not any(_sums_up(entry, each) for each in found)


def _is_aside(section: Section) -> bool:
    """True for a summary, an introduction or a conclusion. "Summary of logs is empty", with its call, is none."""
    if section.rank >= ITEM or not section.is_named(words.SUMMARY, words.OPENING, words.CLOSING):
        return False
    return not (words.OF_SOMETHING_ELSE.search(fold(section.title)) and section.has_call and not section.children)


def _is_one_anomaly(section: Section) -> bool:
    """True if the section itself has labels such as "Call" and "Observed", and no numbered anomalies below them."""
    has_labels = any(line.role in ("observed", "expected") for line in section.own_lines)
    has_labels |= any(line.role == "call" and not re.match(words.TOOL, fold(line.label)) for line in section.own_lines)
    parts = [child for child in section.children if child.is_called_an_anomaly or (child.number and child.rank < ITEM)]
    return has_labels and not parts and bool(section.children)


def _is_group(section: Section) -> bool:
    if section.rank == ROW:
        return False
    if section.is_named(words.GROUP):
        return True
    parts = [child for child in section.children if not (child.lines[0].role and child.number is None)]
    if sum(child.is_called_an_anomaly and child.rank < ROW for child in parts) > section.is_called_an_anomaly:
        return True
    if section.is_called_an_anomaly or section.rank >= ITEM or _is_one_anomaly(section):
        return False
    if any(not call.is_mention for call in calls_in(Passage(section.own_lines))):
        return False
    headed = [child for child in parts if child.rank <= NUMBERED_TITLE and child.calls]
    if len(headed) > 1 or any(child.number is not None for child in headed):
        return True
    faults = [_fault_told_in(child) for child in parts if child.rank < ROW]
    if len(set(faults) - {None}) > 1:
        return True
    # Items or rows that each tell a whole story, unlike the steps of one.
    stories = []
    for child in parts:
        is_story = child.lines[0].has_bold_title or any(line.role == "expected" for line in child.lines)
        if child.has_call and (is_story or (child.number is not None and _fault_told_in(child))):
            stories.append(child)
    return len(stories) > 1 and section.number is None and any(child.rank < ROW or child.number for child in stories)


def _fault_told_in(section: Section) -> Kind | None:
    return next((call.observation.kind for call in calls_of(section.lines) if call.observation), None)


def _paragraphs(section: Section) -> list[Section]:
    """Splits a section that has no structure."""
    lines = section.lines[1:] if section.rank else section.lines
    found = _told_in_paragraphs(lines)
    if len(found) == 1 and section.rank and not section.is_named(words.GROUP):
        return [section]
    if not found and section.is_named(words.GROUP):
        return _split(lines)
    return found


def _told_in_paragraphs(lines: list[Line]) -> list[Section]:
    """A paragraph starts an anomaly if it turns to another subject, or has a call and does not go on with one."""
    found: list[Section] = []
    for paragraph in _split(lines):
        opening = fold(paragraph.lines[0].text)[:40]
        is_sequel = words.WHEREAS.match(opening) or words.BUT.match(opening) or words.CHECKING.search(opening)
        if (paragraph.calls and not (found and is_sequel)) or _turns_to_a_new_subject(paragraph):
            found.append(Section(paragraph.title, ITEM, paragraph.lines))
        elif found and not words.FAREWELL.match(opening):
            found[-1].lines += paragraph.lines
    return found


def _split(lines: list[Line]) -> list[Section]:
    paragraphs: list[Section] = []
    for line in lines:
        goes_on = _goes_on(line) or line.role in ("control", "comment") or line.depth
        if paragraphs and (not line.starts_paragraph or goes_on or paragraphs[-1].lines[-1].text.endswith(":")):
            paragraphs[-1].lines.append(line)
        else:
            paragraphs.append(_paragraph_from(line))
    return paragraphs


def _paragraph_from(line: Line) -> Section:
    return Section(line.text.partition(". ")[0][:120].rstrip(" :."), ITEM, [line])


def _goes_on(line: Line) -> bool:
    """True for a line that gives the answer to a call above it."""
    return line.is_quoted or line.role in ("observed", "expected")


def _turns_to_a_new_subject(paragraph: Section) -> bool:
    return bool(words.NEW_SUBJECT.match(fold(paragraph.title)))
