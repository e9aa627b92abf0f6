"""Finds any of many ids and names in a text, in a time that does not depend on how many there are."""

import re
from collections.abc import Iterable
from itertools import compress, count

TABLE_PREFIX = "context."
# Starting at the first hyphen lets the engine skip ahead.
_GUID_TAIL = re.compile(r"-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}")
_GUID_HEAD = 8
_TABLE = re.compile(r"context\s*\.\s*@?(\w+)")
_FOREIGN_PUNCTUATION = re.compile(r"[^\x00-\x7f\w]")
_SPACE = ord(" ")
_WORD_BYTES = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else _SPACE for byte in range(256))


class _Branch:
    """A node of a trie of words."""

    __slots__ = ("following", "spellings")

    def __init__(self) -> None:
        self.following: dict[bytes, _Branch] = {}
        # The phrases that end here. They differ in their punctuation.
        self.spellings: list[str] = []


class Vocabulary:
    """Phrases in lower case, each of one word or several."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._root = _Branch()
        for phrase in phrases:
            branch = self._root
            for word in _words(phrase):
                if word not in branch.following:
                    branch.following[word] = _Branch()
                branch = branch.following[word]
            branch.spellings.append(phrase)

    def find(self, text: str) -> list[str]:
        """Each occurrence, in a text in lower case, of any GUID, of any `context.<table>` and of a phrase."""
        tables = [TABLE_PREFIX + table for table in _TABLE.findall(text)]
        return guids(text) + tables + self._phrases(text)

    def _phrases(self, text: str) -> list[str]:
        """Whole words only. Of phrases of several words that overlap, the first and longest wins."""
        found, words, starts, end = [], _words(text), self._root.following, 0
        words.append(b"")
        for start in compress(count(), map(starts.__contains__, words)):
            first = starts[words[start]]
            found += [each for each in first.spellings if each.isidentifier() or each in text]
            if start < end or not first.following:
                continue
            position, longest = start + 1, None
            branch = first.following.get(words[position])
            while branch:
                position += 1
                for spelling in branch.spellings:
                    if spelling in text:
                        longest, end = spelling, position
                branch = branch.following.get(words[position])
            if longest:
                found.append(longest)
        return found


def guids(text: str) -> list[str]:
    """The GUIDs of a text in lower case."""
    return [text[tail.start() - _GUID_HEAD : tail.end()] for tail in _GUID_TAIL.finditer(text)]


def _words(text: str) -> list[bytes]:
    if not text.isascii():
        text = _FOREIGN_PUNCTUATION.sub(" ", text)
    return text.encode().translate(_WORD_BYTES).split()
