"""Applies the privacy layer to all that goes into a dump or its partial file."""

import hashlib
import sqlite3
from collections.abc import Collection, Iterable
from functools import lru_cache

from wmsdiag.base import jsontext
from wmsdiag.base.jsontext import Object, map_leaves, map_strings
from wmsdiag.config.profiles import Profile
from wmsdiag.engine import wire
from wmsdiag.linq.tables import IDENTIFIER
from wmsdiag.privacy.foreign_secrets import ForeignSecrets
from wmsdiag.privacy.identities import REPLACEMENTS, Identities, without_tenant_members
from wmsdiag.privacy.masking import Masker
from wmsdiag.privacy.pseudonyms import PSEUDONYM, MaskedValues, Pseudonyms, Words, masking_key
from wmsdiag.privacy.secrets import Secrets, is_secret_key
from wmsdiag.wms.contract import REDACTED

_CACHED = 50_000


class Sanitizer:
    """Sanitizes one dump. Masking takes two passes, because a row may quote a value that a later one shows masked."""

    def __init__(self, profile: Profile, secrets: Secrets, connection: sqlite3.Connection) -> None:
        """It remembers masked values in `connection`, so they last across a resume."""
        self._secrets = secrets
        self.foreign = ForeignSecrets()
        self._identities = Identities(profile)
        self._key = key_for(profile)
        self._values = _StoredValues(connection, self._key)
        self._masker = Masker(profile.mask, Pseudonyms(self._values)) if profile.mask else None
        self.add_schema_names([*REPLACEMENTS.values(), profile.application])

    def add_schema_names(self, names: Iterable[str]) -> None:
        if self._masker:
            self._masker.pseudonyms.add_schema_names(names)

    def is_masked(self, field: str) -> bool:
        return bool(self._masker and self._masker.covers(field))

    def digest(self, value: object) -> bytes:
        """Stands for a value without giving it away."""
        return _digest(value, self._key)

    def rows(self, rows: list[Object], joined: Collection[str] = ()) -> list[Object]:
        """The first pass: redacts secrets, and masks the masked fields and those that are `joined` to one."""
        # One search of a page's distinct texts is many times faster than a search of each.
        texts = "\n".join(_texts_in(rows))
        if self._secrets.redact(texts) != texts:
            rows = self._secrets.redact_json(rows)
        if self.foreign.may_be_in(texts):
            rows = list(map(self._without_foreign_secrets, rows))
        # A whole table of users would give away every password.
        if secret := list(filter(is_secret_key, set().union(*rows))):
            rows = [row | {name: map_leaves(row[name], _hidden) for name in secret if name in row} for row in rows]
        if self._masker is None:
            return rows
        of = self._masker.pseudonyms.of
        masked = [self._masker.row(row) for row in rows]
        for row, original in zip(masked, rows, strict=True):
            row |= {name: map_strings(original[name], of) for name in joined if name in original}
        return masked

    def _without_foreign_secrets(self, row: Object) -> Object:
        if self.foreign.may_be_in("\n".join(_texts_in([row]))):
            row = self.foreign.in_json(row)
        return row

    def end_first_pass(self) -> None:
        """Quotes are masked only from now on. Earlier, `C-100` would have been taken out of `C-100-B`."""
        self._values.is_searched = True

    def without_quotes(self, rows: list[Object]) -> list[Object]:
        """The second pass: masks the values wherever they are quoted."""
        if self._masker is None:
            return rows
        if not all(map(IDENTIFIER.fullmatch, set().union(*rows))):
            # A key may be data too.
            rows = self._masker.fields(rows)
        masked: list[Object] = map_strings(rows, lru_cache(maxsize=None)(self._masker.pseudonyms.in_text))
        return masked

    def element(self, body: Object) -> str:
        """A dictionary element, as JSON."""
        text = wire.to_json(body)
        if self._secrets.redact(text) != text:
            text = wire.to_json(self._secrets.redact_json(body))
        if self.foreign.may_be_in(text):
            text = wire.to_json(self.foreign.in_json(jsontext.loads(text)))
        return without_tenant_members(text)

    def message(self, text: str) -> str:
        """An error or a warning, which may name the host, the tenant or the user."""
        return self.log_text(self._identities.in_text(self._secrets.redact_error(text)))

    def log_text(self, text: str) -> str:
        text = self.foreign.in_text(self._secrets.redact_error(text))
        if self._masker is None:
            return text
        # Line by line, so that a quote that is never closed does not take the lines after it.
        lines = [self._masker.in_text(line) if '"' in line or "<" in line else line for line in text.split("\n")]
        return self._masker.pseudonyms.in_text("\n".join(lines))


def key_for(profile: Profile) -> bytes:
    """What the digests in a partial file are made with. Only masked data needs a key."""
    return hashlib.sha256(masking_key()).digest() if profile.mask else b""


def altered_fields(rows: list[Object]) -> tuple[set[str], set[str]]:
    """The fields of sanitized rows in which something is redacted, and those in which something is masked."""
    texts = "\n".join(_texts_in(rows))
    if REDACTED not in texts and not PSEUDONYM.search(texts):
        return set(), set()
    columns = {name: "\n".join(jsontext.strings([row.get(name) for row in rows])) for name in set().union(*rows)}
    redacted = {name for name, text in columns.items() if REDACTED in text}
    return redacted, {name for name, text in columns.items() if PSEUDONYM.search(text)}


def _hidden(value: object) -> object:
    return REDACTED if value and isinstance(value, str) else value


def _texts_in(rows: list[Object]) -> set[str]:
    texts = set()
    for row in rows:
        for value in row.values():
            if isinstance(value, str):
                texts.add(value)
            elif isinstance(value, list | dict):
                texts.update(jsontext.strings(value))
    return texts


def _digest(value: object, key: bytes) -> bytes:
    return hashlib.blake2b(ascii(value).encode(), key=key, digest_size=12).digest()


class _StoredValues(MaskedValues):
    """Masked values in SQLite, where a million of them take no memory. Only their keyed digests are stored."""

    def __init__(self, connection: sqlite3.Connection, key: bytes) -> None:
        self._connection = connection
        self._key = key
        connection.execute("CREATE TABLE IF NOT EXISTS masked (digest PRIMARY KEY, pseudonym) WITHOUT ROWID")
        connection.execute("CREATE TABLE IF NOT EXISTS counts (digest, n, PRIMARY KEY (digest, n)) WITHOUT ROWID")
        self.is_searched = False
        self._counts: dict[str, list[int]] = {}

    @property
    def has_words(self) -> bool:
        return self.is_searched

    def add(self, value: str, pseudonym: str, spellings: Iterable[Words]) -> None:
        execute = self._connection.execute
        execute("INSERT OR IGNORE INTO masked VALUES (?, ?)", (_digest(value, self._key), pseudonym))
        for words in spellings:
            execute("INSERT OR IGNORE INTO masked VALUES (?, ?)", (_digest(words, self._key), pseudonym))
            execute("INSERT OR IGNORE INTO counts VALUES (?, ?)", (_digest(words[0], self._key), len(words)))
            self._counts.pop(words[0], None)

    def by_value(self, value: str) -> str | None:
        return self._pseudonym(value)

    def by_words(self, words: Words) -> str | None:
        return self._pseudonym(words)

    def word_counts(self, first: str) -> Iterable[int]:
        if first not in self._counts:
            if len(self._counts) > _CACHED:
                self._counts.clear()
            found = self._connection.execute("SELECT n FROM counts WHERE digest = ?", (_digest(first, self._key),))
            self._counts[first] = [count for (count,) in found]
        return self._counts[first]

    def _pseudonym(self, value: str | Words) -> str | None:
        query = "SELECT pseudonym FROM masked WHERE digest = ?"
        found = self._connection.execute(query, (_digest(value, self._key),)).fetchone()
        return str(found[0]) if found else None
