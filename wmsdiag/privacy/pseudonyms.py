"""Makes the pseudonym of a value, and finds the values that have one wherever else they are quoted."""

import hmac
import html
import os
import re
import secrets
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from urllib.parse import unquote

from wmsdiag.base import files
from wmsdiag.base.errors import InputError
from wmsdiag.config.profiles import user_folder
from wmsdiag.linq.literals import infer_type
from wmsdiag.wms.contract import REDACTED

PSEUDONYM = re.compile(r"masked-[0-9a-f]{12}")

_WORD = re.compile(rf"{PSEUDONYM.pattern}|[^\W_]+")
_ESCAPE = re.compile(r"\\+u([0-9a-fA-F]{4})|\\+[nrt]|&(?:amp;)*#?\w{1,8};|%[0-9a-fA-F]{2}(?:%[89abAB][0-9a-fA-F])*")
_DOTNET_TYPE = re.compile(r"(\w+\.)+\w*(Exception|Command)(, ?[\w.]+)?")
# A status may be named so, but errors and logs are understood by these words.
_KEYWORD = re.compile("null|true|false|compile(error)?|error|err|warn(ing)?|info(rmation)?|debug|trace|fatal|critical")
# Shorter values turn up everywhere by chance.
_MIN_LETTERS, _MIN_DIGITS = 3, 5

Words = tuple[str, ...]


class MaskedValues:
    """The values that have been masked, and their pseudonyms, in memory."""

    def __init__(self) -> None:
        self._by_value: dict[str, str] = {}
        self._by_words: dict[Words, str] = {}
        self._word_counts: defaultdict[str, set[int]] = defaultdict(set)

    @property
    def has_words(self) -> bool:
        return bool(self._by_words)

    def add(self, value: str, pseudonym: str, spellings: Iterable[Words]) -> None:
        """`spellings` are the words by which the value is searched for."""
        self._by_value[value] = pseudonym
        for words in spellings:
            self._by_words.setdefault(words, pseudonym)
            self._word_counts[words[0]].add(len(words))

    def by_value(self, value: str) -> str | None:
        return self._by_value.get(value)

    def by_words(self, words: Words) -> str | None:
        return self._by_words.get(words)

    def word_counts(self, first: str) -> Iterable[int]:
        """How many words the values that start with this one have. It keeps a search's cost flat."""
        return self._word_counts.get(first, ())


class Pseudonyms:
    """The values that one recording or dump has masked so far."""

    def __init__(self, values: MaskedValues | None = None) -> None:
        self._values = values or MaskedValues()
        self._schema_names: set[Words] = set()

    def of(self, text: str) -> str:
        """The pseudonym of a value, which is masked from now on wherever it is quoted."""
        if not _can_be_masked(text):
            return text
        pseudonym = self._values.by_value(text)
        if pseudonym is None:
            digest = hmac.digest(self._key, text.encode(errors="surrogatepass"), "sha256").hex()
            pseudonym = f"masked-{digest[:12]}"
            # A reply that is cut inside a character is read as cp1252.
            garbled = text.encode(errors="replace").decode("cp1252", "replace")
            self._values.add(text, pseudonym, filter(_is_distinctive, set(map(_words, {text, garbled}))))
        return pseudonym

    def add_schema_names(self, names: Iterable[str]) -> None:
        """Names of entities, fields and elements are stored anyway, and a replay needs them. None is searched for."""
        self._schema_names.update(map(_words, names))

    def is_schema_name(self, name: str) -> bool:
        return _words(name) in self._schema_names

    def in_text(self, text: str) -> str:
        """Masks each value masked so far: as whole words, in any case and punctuation, escaped or not."""
        if not self._values.has_words or not _can_be_masked(text):
            return text
        if (whole := self._values.by_value(text)) and self._searched(_words(text)):
            return whole
        plain, original = _unescaped(text)
        pieces, position = [], 0
        for start, end, pseudonym in self._find(plain):
            # Line breaks stay, so that a log keeps its line numbers.
            breaks = "\n" * text.count("\n", original(start), original(end))
            pieces += [text[position : original(start)], pseudonym, breaks]
            position = original(end)
        return "".join([*pieces, text[position:]])

    def _find(self, text: str) -> Iterator[tuple[int, int, str]]:
        found = list(_WORD.finditer(text))
        words = [word[0].casefold() for word in found]
        index = 0
        while index < len(words):
            length = 1
            for count in sorted(self._values.word_counts(words[index]), reverse=True):
                candidate = tuple(words[index : index + count])
                if pseudonym := self._searched(candidate):
                    length = len(candidate)
                    yield found[index].start(), found[index + length - 1].end(), pseudonym
                    break
            index += length

    def _searched(self, words: Words) -> str | None:
        """The pseudonym of these words, if they are searched for."""
        return None if words in self._schema_names else self._values.by_words(words)

    @cached_property
    def _key(self) -> bytes:
        return masking_key()


def masking_key() -> bytes:
    """Kept outside the workspace: with the key, anyone could test guesses against the pseudonyms."""
    path = user_folder() / "mask.key"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with (
            suppress(FileExistsError),
            open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file,
        ):
            file.write(secrets.token_hex(32).encode())
    except OSError as error:
        raise InputError(f"{path}: the masking key cannot be written ({error.strerror}).") from None
    if len(key := files.read_text(path, megabytes=1).strip()) < 32:
        raise InputError(f"{path}: the masking key is damaged. Restore it, or delete it to get a new one.")
    return key.encode()


def _can_be_masked(text: str) -> bool:
    if not text.strip() or text == REDACTED or PSEUDONYM.fullmatch(text) or _DOTNET_TYPE.fullmatch(text):
        return False
    # GUIDs and dates are only text in JSON: a pseudonym would not fit their fields' types.
    return infer_type(text) == "String"


def _words(text: str) -> Words:
    return tuple(word.casefold() for word in _WORD.findall(_unescaped(text)[0]))


def _is_distinctive(words: Words) -> bool:
    joined = "".join(words)
    if _KEYWORD.fullmatch(joined):
        return False
    # Two characters of Chinese or Japanese are a whole name.
    return len(joined.encode(errors="surrogatepass")) >= (_MIN_DIGITS if joined.isdigit() else _MIN_LETTERS)


def _unescaped(text: str) -> tuple[str, Callable[[int], int]]:
    """The text without its JSON, HTML and URL escapes, and a function from a position in that to one in `text`."""
    plain_ends, original_ends = [0], [0]

    def unescape(escape: re.Match[str]) -> str:
        if escape[1]:
            character = chr(int(escape[1], 16))
        elif escape[0].startswith("\\"):
            character = " "
        else:
            character = html.unescape(re.sub("&(amp;)+(?=.)", "&", unquote(escape[0])))
        plain_ends.append(plain_ends[-1] + escape.start() - original_ends[-1] + len(character))
        original_ends.append(escape.end())
        return character

    def original(position: int) -> int:
        index = bisect_right(plain_ends, position) - 1
        return original_ends[index] + position - plain_ends[index]

    return _ESCAPE.sub(unescape, text), original
