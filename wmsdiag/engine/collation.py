"""How a tenant's database compares and sorts text, null and GUIDs.

Each rule becomes a function from a value to a *key*, which is a text. Keys compare by code point, in SQLite and in
Python alike, as the database compares the values.

The Unicode order, alone and with the Spanish, Polish and Swedish letters, sorted 1,957 random texts as PostgreSQL's ICU
collations did. The rules for SQL Server have not been compared with one.
"""

import unicodedata
from collections.abc import Callable
from enum import Enum
from functools import lru_cache, partial
from operator import itemgetter
from typing import Literal

from wmsdiag.base.validation import Model

Alphabet = Literal["code points", "unicode", "windows", "symbols first", "lower case", "upper case"]
Skipped = Literal["nothing", "hyphens", "symbols"]
OwnLetters = Literal["none", "spanish", "polish", "swedish"]
GuidOrder = Literal["text", "sql server", "bytes"]

# No key holds this character, and it sorts before all that they do.
BELOW_ANY_KEY = "\x01"
_NEXT_LEVEL = "\x02"
_SYMBOL = "\x03"
_AFTER_ITS_LETTER = "\U0010ffff"

# The alphabets that put symbols before digits and letters, each with those that it does not sort by code point.
_SYMBOL_ORDERS = {
    "unicode": "\t\n\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$",
    "windows": "'- \t\n\r!\"#$%&()*,./:;?@[\\]^_`{|}~+<=>",
    "symbols first": "",
}
# The letters that a language sorts on their own, each with the letter that it follows.
_OWN_LETTERS: dict[OwnLetters, dict[str, str]] = {
    "none": {},
    "spanish": {"ñ": "n"},
    "polish": dict(zip("ąćęłńóśźż", "acelnoszz", strict=True)),
    "swedish": dict.fromkeys("åäö", "z"),
}
# Unicode does not take these apart, but a dictionary sorts them as the plain letters.
_PLAIN_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d"}
# A dictionary has the acute accent before the grave.
_ACCENT_ORDER = str.maketrans("\u0300\u0301", "\u0301\u0300")
# The bytes of a GUID, numbered as its text shows them, from the one that counts most.
_GUID_BYTES = {
    "sql server": (10, 11, 12, 13, 14, 15, 8, 9, 7, 6, 5, 4, 3, 2, 1, 0),
    "bytes": (3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15),
}


class Aspect(Enum):
    """A part of a collation on which an answer can depend. Its value names the settings of that part."""

    EQUALITY = ("ignores_case", "ignores_accents", "ignores_trailing_spaces")
    SEARCH = ("contains_ignores_case", "starts_with_ignores_case", "search_ignores_accents")
    TEXT_ORDER = ("alphabet", "skipped", "accents_with_letter", "own_letters", "upper_case_first")
    NULL_ORDER = ("nulls_last_ascending", "nulls_last_descending")
    GUID_ORDER = ("guid_order",)


class Collation(Model):
    """A database's rules. The defaults are those of C# comparing by code point."""

    # These three hold for `==`, groups, joins and Distinct. Texts that are equal also tie in an order.
    ignores_case: bool = False
    ignores_accents: bool = False
    ignores_trailing_spaces: bool = False
    contains_ignores_case: bool = False
    # It holds for EndsWith too.
    starts_with_ignores_case: bool = False
    search_ignores_accents: bool = False
    # All but the first sort a letter's two cases together. The last two go by the code points of one case.
    alphabet: Alphabet = "code points"
    # What counts only between texts that would otherwise tie.
    skipped: Skipped = "nothing"
    # True if é sorts with e, and not after z.
    accents_with_letter: bool = False
    own_letters: OwnLetters = "none"
    upper_case_first: bool = False
    nulls_last_ascending: bool = False
    nulls_last_descending: bool = True
    guid_order: GuidOrder = "text"

    @property
    def tells_all_texts_apart(self) -> bool:
        return not (self.ignores_case or self.ignores_accents or self.ignores_trailing_spaces)

    @property
    def sorts_by_code_point(self) -> bool:
        return self.tells_all_texts_apart and self.alphabet == "code points"

    def with_aspect_of(self, other: "Collation", aspect: Aspect) -> "Collation":
        return self.model_copy(update={name: getattr(other, name) for name in aspect.value})

    def puts_nulls_last(self, *, is_descending: bool) -> bool:
        return self.nulls_last_descending if is_descending else self.nulls_last_ascending

    def ignores_case_in(self, method: str) -> bool:
        """Takes the name of a method that looks for a text in another, such as `Contains`."""
        if method in ("StartsWith", "EndsWith"):
            return self.starts_with_ignores_case
        return self.contains_ignores_case

    def equality_key(self) -> Callable[[str], str]:
        """Returns the function that gives two texts one key exactly if they are equal."""
        fold = _folder(self.ignores_case, self.ignores_accents, self.own_letters)
        if self.ignores_trailing_spaces:
            return lambda text: fold(text.rstrip(" "))
        return fold

    def search_key(self, method: str) -> Callable[[str], str]:
        """Returns the function that takes out of a text the differences which such a search ignores."""
        return _folder(self.ignores_case_in(method), self.search_ignores_accents, self.own_letters)

    def sort_key(self) -> Callable[[str], str]:
        """Returns the function by whose keys texts sort. It too gives two texts one key exactly if they are equal."""
        return _text_order(self).key

    def guid_key(self) -> Callable[[str], str]:
        """Returns the function by whose keys GUIDs sort. It takes their lower-case text, with or without hyphens."""
        if self.guid_order == "text":
            return lambda text: text.replace("-", "")
        pick = itemgetter(*_GUID_BYTES[self.guid_order])
        return lambda text: bytes(pick(bytes.fromhex(text.replace("-", "")))).hex()


ORDINAL = Collation()
# What a tenant may well have, where nothing is known: the usual settings of SQL Server and of PostgreSQL.
USUAL_COLLATIONS = (
    Collation(
        ignores_case=True,
        ignores_accents=True,
        ignores_trailing_spaces=True,
        contains_ignores_case=True,
        starts_with_ignores_case=True,
        search_ignores_accents=True,
        alphabet="windows",
        skipped="hyphens",
        accents_with_letter=True,
        guid_order="sql server",
    ),
    Collation(alphabet="unicode", accents_with_letter=True, nulls_last_ascending=True, nulls_last_descending=False),
)


class _CharacterMap(dict[int, str]):
    """A table for `str.translate` that works out each character when it first comes."""

    def __init__(self, change: Callable[[str], str]) -> None:
        self._change = change

    def __missing__(self, code_point: int) -> str:
        self[code_point] = self._change(chr(code_point))
        return self[code_point]


@lru_cache
def _folder(ignores_case: bool, ignores_accents: bool, own_letters: OwnLetters) -> Callable[[str], str]:
    table = _CharacterMap(partial(_folded, ignores_case, ignores_accents, own_letters))

    def fold(text: str) -> str:
        if text.isascii():
            return text.lower() if ignores_case else text
        return text.translate(table)

    return fold


def _folded(ignores_case: bool, ignores_accents: bool, own_letters: OwnLetters, char: str) -> str:
    if ignores_case:
        char = _recased(str.lower, _recased(str.upper, char))
    if ignores_accents and char.lower() not in _OWN_LETTERS[own_letters]:
        return _without_accents(char)
    return char


def _recased(change: Callable[[str], str], char: str) -> str:
    """A database changes one character to one, so ß stays ß."""
    changed = change(char)
    return changed if len(changed) == 1 else char


def _without_accents(char: str) -> str:
    return "".join(part for part in unicodedata.normalize("NFD", char) if not unicodedata.combining(part))


class _TextOrder:
    """Makes sort keys. Those of a dictionary order have four levels: letters, accents, case, and the text as it is."""

    def __init__(self, collation: Collation) -> None:
        self._collation = collation
        self._equality_key = collation.equality_key()
        self._weights = _CharacterMap(self._weight)
        self._counted = _CharacterMap(lambda char: char if self._weights[ord(char)] else "")
        self._printable = _CharacterMap(_above_separators)

    def key(self, text: str) -> str:
        text = self._equality_key(text)
        if self._collation.alphabet == "code points":
            return text if text.isprintable() else text.translate(self._printable)
        counted = text if self._collation.skipped == "nothing" else text.translate(self._counted)
        accents = case = rest = ""
        if not text.isascii():
            accents = unicodedata.normalize("NFD", counted.lower()).translate(_ACCENT_ORDER)
            rest = text
        if not self._collation.ignores_case:
            case = counted if self._collation.upper_case_first else counted.swapcase()
        if counted != text:
            rest = text
        levels = [accents, case, rest]
        if not text.isprintable():
            levels = [level.translate(self._printable) for level in levels]
        return _NEXT_LEVEL.join([text.translate(self._weights), *levels]).rstrip(_NEXT_LEVEL)

    def _weight(self, char: str) -> str:
        """Returns what a character counts as on the first level, which is nothing if it is skipped."""
        collation = self._collation
        letter = _recased(str.lower, char)
        own_letters = _OWN_LETTERS[collation.own_letters]
        if letter in own_letters:
            weight = own_letters[letter] + _AFTER_ITS_LETTER + chr(ord("0") + list(own_letters).index(letter))
        elif collation.accents_with_letter and (letter.isalpha() or unicodedata.combining(letter)):
            weight = _PLAIN_LETTERS.get(letter) or _without_accents(letter)
        elif letter.isalnum():
            weight = letter
        else:
            return self._symbol_weight(char)
        if collation.alphabet == "upper case":
            return "".join(_recased(str.upper, each) for each in weight)
        return weight

    def _symbol_weight(self, char: str) -> str:
        collation = self._collation
        if collation.skipped == "symbols" or (collation.skipped == "hyphens" and char in "-'"):
            return ""
        order = _SYMBOL_ORDERS.get(collation.alphabet)
        if order is None:
            return _above_separators(char)
        if char in order:
            return _SYMBOL + _SYMBOL + _SYMBOL + chr(ord("0") + order.index(char))
        return _SYMBOL + _above_separators(char)


# The tables of an order fill as it is used, so it is worth keeping.
_text_order = lru_cache(maxsize=256)(_TextOrder)


def _above_separators(char: str) -> str:
    """Spells the few control characters that would be taken for a separator with two others, in the same order."""
    if char > _SYMBOL:
        return char
    return _SYMBOL + chr(ord(char) + 4)
