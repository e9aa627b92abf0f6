"""Remembers what this machine's recordings have masked, so that a step with a pseudonym can be sent again."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs

from wmsdiag.base import files, jsontext
from wmsdiag.base.errors import InputError
from wmsdiag.linq import literals, strings
from wmsdiag.linq.syntax import EXPRESSION, CSharpSyntaxError
from wmsdiag.linq.tables import Field
from wmsdiag.privacy.key import Cipher, masking_key
from wmsdiag.privacy.pseudonyms import ANY_PSEUDONYM
from wmsdiag.privacy.queries import code_of

# Stands for the profile of a value whose origin is unknown, as in an imported transcript.
ANY_PROFILE = ""

_PURPOSE = "masked values"
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS masked (pseudonym, profile, value, PRIMARY KEY (pseudonym, profile)) WITHOUT ROWID"
)
_LOOK_UP = "SELECT profile, value FROM masked WHERE pseudonym = ?"


def vault_path() -> Path:
    return platformdirs.user_state_path("wmsdiag", appauthor=False) / "masked.db"


def remember(values: Mapping[str, Any], profiles: Collection[str]) -> None:
    """Stores the values of some profiles by their pseudonyms, encrypted and outside the workspace."""
    cipher = Cipher(masking_key(), _PURPOSE)
    entries = []
    for pseudonym, value in values.items():
        entries += [(pseudonym, profile, cipher.encrypt(json.dumps(value))) for profile in profiles]
    with _opened() as connection, connection:
        connection.executemany("INSERT OR REPLACE INTO masked VALUES (?, ?, ?)", entries)


def recall(text: str, profiles: Collection[str]) -> dict[str, Any]:
    """Returns the value of each pseudonym in the text that this machine made for one of the profiles.

    One customer's data must not be sent to another, least of all unseen.
    """
    pseudonyms = set(ANY_PSEUDONYM.findall(text))
    if not pseudonyms or not vault_path().exists():
        return {}
    cipher = Cipher(masking_key(), _PURPOSE)
    values = {}
    with _opened() as connection:
        for pseudonym in pseudonyms:
            for profile, entry in connection.execute(_LOOK_UP, (pseudonym,)):
                if profile != ANY_PROFILE and profile not in profiles:
                    continue
                # An entry from before the key was replaced cannot be read.
                with suppress(ValueError):
                    values[pseudonym] = jsontext.loads_as_spelt(cipher.decrypt(entry))
    return values


def restored(value: Any, originals: Mapping[str, Any]) -> Any:
    """Returns a call's arguments with the original in the place of each pseudonym that has one."""
    if isinstance(value, list):
        return [restored(item, originals) for item in value]
    if isinstance(value, dict):
        return {key: restored(member, originals) for key, member in value.items()}
    if not isinstance(value, str):
        return originals.get(str(value), value)
    if not ANY_PSEUDONYM.search(value) and "DateTime" not in value:
        return value
    if EXPRESSION.search(value):
        with suppress(CSharpSyntaxError):
            return _expression(value, originals)
    if value.lstrip().startswith(("[", "{")):
        with suppress(ValueError):
            return jsontext.edit(value, lambda parsed: restored(parsed, originals))
    return _text(value, originals)


def pseudonyms_of(value: Any) -> str:
    """Returns a text with all the pseudonyms of a call's arguments, also the dates that an expression constructs."""
    found = [jsontext.compact(value)]
    for text in filter(EXPRESSION.search, jsontext.strings(value)):
        with suppress(CSharpSyntaxError):
            found += [constant.value or "" for constant in strings.constants(code_of(text), anywhere=True)]
    return " ".join(found)


def _text(text: str, originals: Mapping[str, Any]) -> str:
    def original(found: re.Match[str]) -> str:
        return str(originals.get(found[0], found[0]))

    return ANY_PSEUDONYM.sub(original, text)


def _expression(expression: str, originals: Mapping[str, Any]) -> str:
    """Puts the original values back into an expression, each as a literal so that it stays a value."""

    def constant(each: strings.Constant) -> str:
        if each.value is None or each.value not in originals:
            return each.source
        return literals.literal(Field("value"), each.kind, originals[each.value])

    code = strings.constants_replaced(code_of(expression), constant, anywhere=True)
    return strings.replaced(code, lambda text: _text(text, originals))


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    path = vault_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        files.touch_private(path)
        with closing(sqlite3.connect(path)) as connection:
            connection.execute(_SCHEMA)
            yield connection
    except OSError as error:
        raise files.unwritable(path, error) from None
    except sqlite3.Error as error:
        raise InputError(f"{path}: cannot be used ({error}). Restore it, or delete it to start anew.") from None
