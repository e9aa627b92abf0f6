"""Finds the names that someone probably meant."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_CLOSE_ENOUGH = 0.7
_LIKELY = 25
_MAX_SUGGESTIONS = 5


def closest(name: str, candidates: Iterable[str]) -> list[str]:
    """Returns the candidates most like `name`, best first.

    First the same name but for case, separators or number; then names holding its words; then typos.
    """
    wanted = words_of(name[:200])
    # Scoring is slow, so a rough match in C goes first. Among its ties, the shortest names are kept.
    by_length = sorted(sorted(candidates), key=len)
    likely = process.extract("".join(wanted), by_length, scorer=fuzz.partial_ratio, processor=str.lower, limit=_LIKELY)
    scores = {candidate: _score(wanted, words_of(candidate)) for candidate, _, _ in likely}
    close = [candidate for candidate, score in scores.items() if score >= _CLOSE_ENOUGH]
    return sorted(close, key=lambda candidate: (-scores[candidate], len(candidate), candidate))[:_MAX_SUGGESTIONS]


def did_you_mean(suggestions: Sequence[str]) -> str:
    """A sentence to append to a message, or nothing."""
    if not suggestions:
        return ""
    *others, last = suggestions
    if not others:
        return f" Did you mean {last}?"
    return f" Did you mean {', '.join(others)} or {last}?"


class UnknownName(NamedTuple):
    """What a ToolError takes after its code, for a name outside a short, closed set."""

    message: str
    suggestions: list[str]
    valid: list[str]


def unknown_name(what: str, name: str, valid: Iterable[str]) -> UnknownName:
    names = list(valid)
    suggestions = closest(name, names)
    return UnknownName(f"Unknown {what} {name!r}.{did_you_mean(suggestions)}{valid_names(names)}", suggestions, names)


def valid_names(names: Sequence[str]) -> str:
    """Returns the sentence that ends a message about a name outside a closed set."""
    if not names:
        return " There are none."
    return f" Valid: {', '.join(names)}."


def words_of(name: str) -> list[str]:
    """The words of a name in any style, in lower case."""
    return [word.lower() for word in _WORD.findall(name)]


def _same_but_for_number(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return long in (short, f"{short}s", f"{short}es", f"{short[:-1]}ies")


def _score(wanted: list[str], candidate: list[str]) -> float:
    if not wanted or not candidate:
        return 0
    whole = "".join(wanted)
    other = "".join(candidate)
    if _same_but_for_number(whole, other):
        return 3
    if all(any(_same_but_for_number(word, part) for part in candidate) for word in wanted):
        return 2
    # A likeness to one word alone ranks below an equal likeness to the whole name.
    to_a_word = max(OSA.normalized_similarity(whole, part) for part in candidate) - 0.05
    begins_alike = len(whole) >= 3 and other.startswith(whole)
    return max(OSA.normalized_similarity(whole, other), round(to_a_word, 3), _CLOSE_ENOUGH if begins_alike else 0)
