"""Masks customer data by the names of its fields, in JSON and in text."""

import html
import json
import re
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from wmsdiag.base import jsontext
from wmsdiag.base.jsontext import Object
from wmsdiag.linq.literals import GUID
from wmsdiag.privacy import names
from wmsdiag.privacy.escapes import unescaped
from wmsdiag.privacy.named_values import NamedValue, replace_named_values
from wmsdiag.privacy.patterns import MaskPatterns, Tables
from wmsdiag.privacy.pseudonyms import ANY_PSEUDONYM
from wmsdiag.privacy.secret_fields import is_value_key, pair_names

# Json.NET numbers its objects with these, and they must go on matching.
REFERENCE_KEYS = ("$id", "$ref")
# A cycle has paths of any length, so only their ends are told apart.
_STEPS_KEPT = 4
# Not the user of an address, as in ftp://wms@erp.example, nor the picture logo@2x.png.
_EMAIL = re.compile(
    r"(?P<before>\\[nrt]|(?<![\w.+%\\-])(?<!//)(?!(?i:redacted)[\w-]*@))"
    r"(?P<address>[\w.+-]{1,64}+(?:@|%40|\\u0040)(?!\dx\.)(?:[\w-]+\.)+[A-Za-z]{2,}\b)"
)
# Where a value that nothing encloses is known to end: an e-mail address, an IBAN, a phone, or a number with letters.
_SHAPED_VALUE = re.compile(
    r"[^\s,]+@[\w.-]+\w|[A-Z]{2}\d\d(?: [A-Z\d]{1,4}\b)+|[+(]*\d(?:[\d ()./-]{5,}\d)(?![\w])|(?=(?:[\w-]*\d){5})[\w-]+"
)
_SQL_PARAMETER = re.compile(r"[@:?{]|null\b", re.IGNORECASE)


@dataclass(frozen=True)
class Masker:
    """Masks what comes from some tables: the fields that `mask` covers, and the plainly personal ones."""

    patterns: MaskPatterns
    masks_personal: bool
    tables: Tables
    # Takes the name of a field and a value of it, and returns the pseudonym.
    mask: Callable[[str, Any], Any]

    def covers(self, path: str) -> bool:
        """Returns whether a pattern of `mask` covers the field, so that every value of it is masked."""
        return self.patterns.covers(path, self.tables)

    def may_mask(self, path: str) -> bool:
        """Returns whether any value of the field could be masked."""
        return self.covers(path) or (self.masks_personal and names.names_personal_data(path))

    def fields(self, value: Any, path: str = "", *, trust_names: bool = True) -> Any:
        """Masks the masked fields of any JSON value. Without `trust_names`, a personal value must also look it."""
        if isinstance(value, list):
            return [self.fields(item, path, trust_names=trust_names) for item in value]
        if isinstance(value, dict):
            return self._members(value, path, trust_names)
        if not path:
            return value
        if self.covers(path) or (self.masks_personal and _is_personal(path, value, trust_names)):
            return self.mask(path, value)
        return value

    def in_text(self, text: str) -> str:
        """Masks what follows the name of a masked field in a text of any syntax."""
        hints = list(self.patterns.hints)
        if self.masks_personal:
            hints += names.PERSONAL_HINTS
        return replace_named_values(text, hints, self.may_mask, self._named_value)

    def email_addresses(self, text: str) -> str:
        """Masks each e-mail address of a text. They need no name to be known."""
        if not self.masks_personal or not any(sign in text for sign in ("@", "%40", "\\u0040")):
            return text
        return _EMAIL.sub(lambda found: found["before"] + self.mask("", unescaped(found["address"])[0]), text)

    def behind_references(self, document: Any) -> Any:
        """Masks what a `$ref` brings under a masked key, though it is written out under another."""
        document = deepcopy(document)
        objects = {str(each.get("$id")): each for each in jsontext.walk(document) if isinstance(each, dict)}
        seen = set()
        # Each place is a value, its path, whether a mask covers it, and whether a reference has led to it.
        places = [(document, "", False, False)]
        while places:
            value, path, is_covered, is_borrowed = places.pop()
            if isinstance(value, dict) and "$ref" in value:
                value = objects.get(str(value["$ref"]))
                is_borrowed = True
            if not isinstance(value, dict | list) or (id(value), path, is_covered, is_borrowed) in seen:
                continue
            seen.add((id(value), path, is_covered, is_borrowed))
            members: Any = list(value.items() if isinstance(value, dict) else enumerate(value))
            for key, member in members:
                inner = path
                if isinstance(key, str):
                    inner = ".".join(_path_to(path, key).split(".")[-_STEPS_KEPT:])
                covered = is_covered or self.covers(inner)
                if isinstance(member, dict | list):
                    places.append((member, inner, covered, is_borrowed))
                elif covered and is_borrowed and key not in REFERENCE_KEYS:
                    value[key] = self.mask(inner, member)
        return document

    def _members(self, value: Object, path: str, trust_names: bool) -> Object:
        masked = {}
        for key, member in value.items():
            if key in (*REFERENCE_KEYS, "$type"):
                masked[key] = member
            else:
                masked[key] = self.fields(member, _path_to(path, key), trust_names=trust_names)
        # As in {"Type": "Phone", "Value": …}.
        for name in pair_names(value):
            for key in filter(is_value_key, value):
                masked[key] = self.fields(masked[key], name, trust_names=False)
        return masked

    def _named_value(self, found: NamedValue) -> str:
        text = found.value
        if ANY_PSEUDONYM.match(text):
            return text
        if found.is_number:
            return str(self.fields(jsontext.loads_or_text(text), found.name))
        if found.is_enclosed:
            value = _unescaped(text)
            masked = self.fields(value, found.name)
            return text if masked == value else str(masked)
        if _SQL_PARAMETER.match(text):
            return text
        shaped = GUID.match(text) or _SHAPED_VALUE.match(text)
        if shaped and not names.names_a_street(found.name):
            text = shaped[0]
        elif found.follows_colon and not self.covers(found.name) and not re.search(r"\d", text):
            # As in "Invalid address: the order is held".
            return text
        return str(self.fields(text, found.name, trust_names=False)) + found.value.removeprefix(text)


def _is_personal(path: str, value: Any, trust_names: bool) -> bool:
    """The object that holds a field counts only if the field's own name says nothing: Phone.Value, Address.Line1."""
    name = ".".join(path.split(".")[-2:])
    own_name = path.rpartition(".")[2]
    if names.names_personal_data(own_name):
        name = own_name
    return names.is_personal(name, value, trust_name=trust_names)


def _path_to(path: str, key: str) -> str:
    """Adds a step to a path. Json.NET's wrapper of a list is none, because rows do not show it."""
    if key == "$values":
        return path
    return f"{path}.{key}".lstrip(".")


def _unescaped(text: str) -> str:
    """Reads a value that was written inside JSON or XML, so that it gets the pseudonym that it has in a row."""
    with suppress(ValueError):
        text = json.loads(f'"{text}"')
    return html.unescape(text)
