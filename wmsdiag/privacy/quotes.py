"""Finds the values that were hidden in one place wherever else they are quoted."""

import re
import weakref
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from wmsdiag.privacy.escapes import unescaped
from wmsdiag.privacy.pseudonyms import PSEUDONYM

if TYPE_CHECKING:
    import sqlite3

_WORD = re.compile(rf"{PSEUDONYM.pattern}|[^\W_]+")
_SYNTAX = re.compile(r'^\s*[\[{<"]|\n')
# A status may be named so, but errors and logs are understood by these words.
_KEYWORD = re.compile("null|true|false|compile(error)?|error|err|warn(ing)?|info(rmation)?|debug|trace|fatal|critical")
# Shorter values turn up everywhere by chance.
_MIN_LETTERS = 3
_MIN_DIGITS = 5
# The filter has a byte for each hash, with these flags: some value may start with such words, or be them.
_FILTER_SIZE = 1 << 23
_STARTS = 1
_IS_WHOLE = 2
_MAX_RECENT = 10_000

Words = tuple[str, ...]


class Quotes:
    """The values to look for, each with its replacement. They are found as whole words, in any case and escaping.

    Only their hashes are kept, in a temporary database, so that a million of them take little memory.
    """

    def __init__(self) -> None:
        self._filter = bytearray()
        self._schema_names: set[Words] = set()
        # A table repeats its values, which need adding only once.
        self._recent: set[str] = set()

    def add(self, value: str, replacement: str) -> None:
        if value in self._recent:
            return
        if len(self._recent) >= _MAX_RECENT:
            self._recent.clear()
        self._recent.add(value)
        # A reply that is cut inside a character is read as cp1252.
        garbled = value.encode(errors="replace").decode("cp1252", "replace")
        for words in filter(_is_distinctive, set(map(_words, {value, garbled}))):
            self._filter = self._filter or bytearray(_FILTER_SIZE)
            for count in range(1, len(words) + 1):
                self._filter[hash(words[:count]) % _FILTER_SIZE] |= _STARTS
            self._filter[hash(words) % _FILTER_SIZE] |= _IS_WHOLE
            self._database.execute("INSERT OR IGNORE INTO quotes VALUES (?, ?)", (hash(words), replacement))

    def add_schema_names(self, names: Iterable[str]) -> None:
        """Adds names of entities, fields and elements. They are stored anyway and a replay needs them, so they stay."""
        self._schema_names.update(map(_words, names))

    def is_schema_name(self, name: str) -> bool:
        return _words(name) in self._schema_names

    def replace(self, text: str) -> str:
        """Returns the text with each value that it quotes replaced, and with as many lines as it had."""
        if not self._filter:
            return text
        plain, original = unescaped(text)
        quotes = list(self._find([word.casefold() for word in _WORD.findall(plain)]))
        if not quotes:
            return text
        spans = [word.span() for word in _WORD.finditer(plain)]
        if len(quotes) == 1 and quotes[0][:2] == (0, len(spans) - 1) and not _SYNTAX.search(text):
            # The punctuation around it is the value's own, as in "+34 600 000 001" or "Quill Ltd.".
            return quotes[0][2]
        pieces = []
        position = 0
        for first, last, replacement in quotes:
            start = original(spans[first][0])
            end = original(spans[last][1])
            pieces += [text[position:start], replacement, "\n" * text.count("\n", start, end)]
            position = end
        return "".join([*pieces, text[position:]])

    def _find(self, words: list[str]) -> Iterator[tuple[int, int, str]]:
        """Yields the first and the last word of each quote, and its replacement. The longest value wins."""
        free = 0
        for first, word in enumerate(words):
            if first < free or not self._filter[hash((word,)) % _FILTER_SIZE]:
                continue
            for candidate in reversed(self._candidates(words, first)):
                found = self._database.execute("SELECT replacement FROM quotes WHERE hash = ?", (hash(candidate),))
                if row := found.fetchone():
                    free = first + len(candidate)
                    yield first, free - 1, row[0]
                    break

    def _candidates(self, words: list[str], first: int) -> list[Words]:
        candidates = []
        for end in range(first + 1, len(words) + 1):
            run = tuple(words[first:end])
            flags = self._filter[hash(run) % _FILTER_SIZE]
            if not flags:
                break
            if flags & _IS_WHOLE and run not in self._schema_names:
                candidates.append(run)
        return candidates

    @cached_property
    def _database(self) -> "sqlite3.Connection":
        import sqlite3  # A server starts without it.

        # With no name, SQLite makes a file that no other process can open, and deletes it.
        connection = sqlite3.connect("", check_same_thread=False)
        connection.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000;"
            "CREATE TABLE quotes (hash INTEGER PRIMARY KEY, replacement TEXT)"
        )
        weakref.finalize(self, connection.close)
        return connection


def _words(text: str) -> Words:
    return tuple(word.casefold() for word in _WORD.findall(unescaped(text)[0]))


def _is_distinctive(words: Words) -> bool:
    joined = "".join(words)
    if _KEYWORD.fullmatch(joined):
        return False
    # Two characters of Chinese or Japanese are a whole name.
    return len(joined.encode(errors="surrogatepass")) >= (_MIN_DIGITS if joined.isdigit() else _MIN_LETTERS)
