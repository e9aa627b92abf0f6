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
    """Finds a fixed set of phrases, each in lower case and of one word or several."""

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
        """Returns each occurrence of a GUID, a `context.<table>` or a phrase in a text that is in lower case."""
        tables = [TABLE_PREFIX + table for table in _TABLE.findall(text)]
        return guids(text) + tables + self._phrases(text)

    def _phrases(self, text: str) -> list[str]:
        """Finds the phrases, as whole words. Of phrases of several words that overlap, the first and longest wins."""
        found = []
        words = _words(text)
        # No phrase goes on with an empty word, so the inner loop needs no test for the end of the text.
        words.append(b"")
        starts = self._root.following
        # Where the last phrase of several words ended.
        end = 0
        # This yields the index of each word that starts a phrase, and passes over the others at the speed of C.
        for start in compress(count(), map(starts.__contains__, words)):
            first = starts[words[start]]
            found += [each for each in first.spellings if each.isidentifier() or each in text]
            if start < end or not first.following:
                continue
            position = start + 1
            longest = None
            branch = first.following.get(words[position])
            while branch:
                position += 1
                for spelling in branch.spellings:
                    if spelling in text:
                        longest = spelling
                        end = position
                branch = branch.following.get(words[position])
            if longest:
                found.append(longest)
        return found


def guids(text: str) -> list[str]:
    """Returns the GUIDs in a text that is in lower case."""
    return [text[tail.start() - _GUID_HEAD : tail.end()] for tail in _GUID_TAIL.finditer(text)]


def _words(text: str) -> list[bytes]:
    if not text.isascii():
        text = _FOREIGN_PUNCTUATION.sub(" ", text)
    return text.encode().translate(_WORD_BYTES).split()
