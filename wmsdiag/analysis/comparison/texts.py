"""Finds the parts that differ between two long texts, such as scripts or XML."""

import re
from collections.abc import Iterator
from itertools import accumulate
from os.path import commonprefix
from typing import NamedTuple

from rapidfuzz.distance import Indel

from wmsdiag.linq.literals import GUID

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
# XML and scripts may come on one line, which is then cut after each tag or statement.
_PIECE = re.compile(r"[^>;]*[>;]\n?|[^>;]+")
_CONTEXT = 40
_MAX_SHOWN = 400
# Aligning two texts takes a bit of memory for each pair of their pieces.
_MAX_PAIRS = 400_000_000


class Hunk(NamedTuple):
    """Whole pieces that differ, and the line on which they start in the second text."""

    line: int
    before: str
    after: str


def hunks(before: str, after: str) -> Iterator[Hunk]:
    """The texts are aligned without their GUIDs, so a piece that differs only in those is a hunk of its own."""
    old = _pieces(before)
    new = _pieces(after)
    lines = list(accumulate((piece.count("\n") for piece in new), initial=1))
    old_start = new_start = 0
    for old_at, new_at, size in _matching_runs(_without_guids(old), _without_guids(new)):
        if old_at > old_start or new_at > new_start:
            yield Hunk(lines[new_start], "".join(old[old_start:old_at]), "".join(new[new_start:new_at]))
        for offset in range(size):
            if old[old_at + offset] != new[new_at + offset]:
                yield Hunk(lines[new_at + offset], old[old_at + offset], new[new_at + offset])
        old_start = old_at + size
        new_start = new_at + size


def excerpts(before: str, after: str) -> tuple[str, str]:
    """Returns the part of each text that differs from the other, with a little context."""
    head = _shared_length(before, after)
    tail = _shared_length(before[head:][::-1], after[head:][::-1])
    start = max(head - _CONTEXT, 0)
    spare = max(tail - _CONTEXT, 0)

    def excerpt(text: str) -> str:
        part = text[start : len(text) - spare].rstrip("\n")
        if len(part) > _MAX_SHOWN:
            part = f"{part[:_MAX_SHOWN]}[… {len(part) - _MAX_SHOWN} characters cut]"
        return ("…" if start else "") + part + ("…" if spare else "")

    return excerpt(before), excerpt(after)


def _pieces(text: str) -> list[str]:
    pieces = []
    for line in _LINE.findall(text):
        pieces += _PIECE.findall(line) if len(line) > _MAX_SHOWN else [line]
    return pieces


def _without_guids(pieces: list[str]) -> list[str]:
    return [GUID.sub("", piece) for piece in pieces]


def _shared_length(before: str, after: str) -> int:
    return len(commonprefix([before, after]))  # noqa: RUF071 (these are no paths)


def _matching_runs(old: list[str], new: list[str]) -> list[tuple[int, int, int]]:
    """Finds where each run of equal pieces starts in both lists, and its length. The last run ends both."""
    shorter = min(len(old), len(new))
    head = next((index for index in range(shorter) if old[index] != new[index]), shorter)
    tail = next((index for index in range(shorter - head) if old[-1 - index] != new[-1 - index]), shorter - head)
    old_rest = old[head : len(old) - tail]
    new_rest = new[head : len(new) - tail]
    runs = [(0, 0, head)]
    if len(old_rest) * len(new_rest) <= _MAX_PAIRS:
        # Numbers, because the library would compare the hashes of texts.
        numbers = {piece: number for number, piece in enumerate((*old_rest, *new_rest))}
        aligned = Indel.opcodes([numbers[piece] for piece in old_rest], [numbers[piece] for piece in new_rest])
        runs += [(head + run.a, head + run.b, run.size) for run in aligned.as_matching_blocks() if run.size]
    return [*runs, (len(old) - tail, len(new) - tail, tail)]
