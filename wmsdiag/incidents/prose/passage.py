"""An anomaly's text as one string, in which each character knows its line and what its passage is for."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from wmsdiag.incidents.prose import words
from wmsdiag.incidents.prose.lines import ITEM, Line
from wmsdiag.incidents.prose.words import CLOSE, OPEN, Role, fold

QUOTE = re.compile(rf"{OPEN}([^{CLOSE}]*){CLOSE}|«([^«»]*)»|“([^“”]*)”|\"((?:[^\"\\\n]|\\.)*)\"")
_SENTENCE_END = re.compile(r"[.!?;](?=\s|$)|\n")


def without_quotes(text: str) -> str:
    """Returns the writer's own words, folded, with filler in the place of each quote."""
    return QUOTE.sub(lambda quote: "¤" * len(quote[0]), fold(text))


class Passage:
    """The lines of one anomaly."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.starts: list[int] = []
        self.roles: list[Role] = []
        pieces = []
        for line, following, role in zip(lines, [*lines[1:], None], _roles(lines), strict=True):
            self.starts.append(len(self.roles))
            pieces.append(line.text + (" " if following and _is_wrapped(line, following) else "\n"))
            self.roles += [role] * len(pieces[-1])
        self.text = "".join(pieces)
        self.folded = fold(self.text)
        self.prose = without_quotes(self.text)

    def line_at(self, position: int) -> Line:
        return self.lines[bisect_right(self.starts, position) - 1]

    def sentence_start(self, position: int) -> int:
        ends = [found.end() for found in _SENTENCE_END.finditer(self.prose, max(0, position - 1000), position)]
        return ends[-1] if ends else max(0, position - 1000)

    def sentence_end(self, position: int) -> int:
        """A sentence that ends in a colon takes in the block below it."""
        for found in _SENTENCE_END.finditer(self.prose, position):
            if found[0] != "\n" or not self.prose[: found.start()].rstrip().endswith(":"):
                return found.start()
        return len(self.text)

    def mark_expectations(self, calls: Sequence[int]) -> None:
        """Finds the clauses that say what should be, or what is true elsewhere. `calls` has where each call starts."""
        for cue in (words.SHOULD, words.INSTEAD, words.WHEREAS, words.ELSEWHERE):
            for found in cue.finditer(self.prose):
                start = found.start()
                end = self.sentence_end(start)
                if turn := words.BUT.search(self.prose, found.end(), end):
                    end = turn.start()
                opens_sentence = not re.search(r"\w", self.prose[self.sentence_start(start) : start].rpartition(":")[2])
                if (opens_sentence or cue is words.INSTEAD) and (comma := self.prose.find(", ", start, end)) > 0:
                    end = comma
                # "…, whereas this call fails" is about that call.
                if cue is not words.WHEREAS or not any(start < call < end for call in calls):
                    for index in range(start, end):
                        if self.roles[index] != "comment":
                            self.roles[index] = "expected"

    def only(self, roles: Sequence[Role], start: int = 0, end: int | None = None) -> str:
        """Returns a stretch of the text, without the passages that have another role."""
        pairs = zip(self.text[start:end], self.roles[start:end], strict=True)
        return "".join(each for each, role in pairs if role in roles or each in (OPEN, CLOSE, "\n"))


def _is_wrapped(line: Line, following: Line) -> bool:
    """True if a sentence only goes on in the next line, because the text is wrapped."""
    is_new = following.starts_paragraph or following.is_quoted or following.role or following.rank or line.is_quoted
    return not is_new and len(line.text) > 55 and not re.match(r"[\w\"]+ ?[:=]", following.text)


def _roles(lines: Sequence[Line]) -> list[Role]:
    """A label that stands alone holds up to the next. One with text after it holds for its paragraph and quotes."""
    roles: list[Role] = []
    labelled: Line | None = None
    for line in lines:
        if line.role and line.rank and line is lines[0]:
            roles.append("plain")
            continue
        if line.role == "comment" and words.FACT.fullmatch(fold(line.label).strip(" :")):
            roles.append("comment")
            continue
        if line.role:
            # The result of a workaround is part of the workaround.
            is_inside = labelled and labelled.role == "control" and line.depth > labelled.depth
            labelled = labelled if is_inside else line
        elif line.rank and line.rank < ITEM and line is not lines[0]:
            is_closing = words.CLOSING.fullmatch(words.bare_name(line.title))
            labelled = Line(0, "", role="comment") if is_closing else None
        elif labelled and line.starts_paragraph and not line.is_quoted and line.depth <= labelled.depth:
            is_alone = not labelled.text[len(labelled.label) :].strip(" :.*_")
            labelled = labelled if is_alone and line.depth == labelled.depth else None
        roles.append(labelled.role if labelled and labelled.role else "plain")
    return roles
