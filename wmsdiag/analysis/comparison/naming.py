"""What the name of a field or a member says about its value."""

import re
from functools import lru_cache
from typing import Any

from wmsdiag.base.suggest import words_of
from wmsdiag.linq import dates
from wmsdiag.linq.literals import GUID

_WRITTEN = re.compile(
    "creat(e|ed|ion)|modif(y|ied|ication)|updated?|changed|insert(ed)?|saved|edit(ed)?|written|(time)?stamp"
    "|alta|creaci[oó]n|modificaci[oó]n|actualizaci[oó]n"
)
# When these happened does not count, but whether they did does.
_SHIPPED = ("deployed", "published", "imported", "exported", "installed")
_FILLERS = frozenset(("at", "on", "date", "time", "datetime", "utc", "last", "row", "record", "fecha", "de", "ultima"))
_ROW_VERSIONS = ("rowversion", "etag", "concurrencystamp", "concurrencytoken")
_TENANTS = ("tenant", "tenantcode", "tenantname", "tenantid")
_NAMES = ("name", "code", "key", "displayname", "title", "label", "caption")
_ID_WORDS = ("id", "guid", "uid", "uuid", "oid")


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`FromLocationID` and `from_location_id` are both from, location, id."""
    return tuple(words_of(name))


def is_guid(value: Any) -> bool:
    """The GUID of all zeros means "none" on every installation, so it is no id."""
    return isinstance(value, str) and len(value) == 36 and bool(GUID.fullmatch(value)) and bool(value.strip("0-"))


@lru_cache(maxsize=4096)
def id_stem(name: str) -> str | None:
    """What an id is of: "product" for `ProductId` and `ID_PRODUCT`, "" for `Id`, and None for any other name."""
    parts = words(name)
    if parts and parts[-1] in _ID_WORDS:
        return "".join(parts[:-1])
    if parts and parts[0] == "id":
        return "".join(parts[1:])
    return None


def names_a_stamp(name: str) -> bool:
    """Whether a name says no more than when something was written. `ExpiryDate` and `PriceUpdatedAt` say more."""
    return _event(name) in _SHIPPED or bool(_WRITTEN.fullmatch(_event(name)))


def is_bookkeeping(name: str, value: Any) -> bool:
    """Whether a value tells only when, or on which installation, something was written."""
    if not _may_be_bookkeeping(name):
        return False
    if not names_a_stamp(name):
        return not isinstance(value, dict)
    if value is None:
        return _event(name) not in _SHIPPED
    return isinstance(value, str) and dates.is_date(value)


@lru_cache(maxsize=4096)
def _may_be_bookkeeping(name: str) -> bool:
    return names_a_stamp(name) or "".join(words(name)) in _ROW_VERSIONS + _TENANTS


@lru_cache(maxsize=4096)
def _event(name: str) -> str:
    event = "".join(word for word in words(name) if word not in _FILLERS)
    # A ChangeDate may be a planned one.
    return "changed" if event == "change" and "last" in words(name) else event


def name_of(item: Any) -> str | None:
    """What an object in a list is called, if anything."""
    if not isinstance(item, dict):
        return None
    for key in _name_keys(tuple(item)):
        value = item[key]
        if isinstance(value, str) and value and not is_guid(value):
            return value
    return None


@lru_cache(maxsize=4096)
def _name_keys(keys: tuple[str, ...]) -> list[str]:
    """The keys that may hold an object's name, the likeliest first."""
    plain = [key for name in _NAMES for key in keys if key.lower() == name]
    return plain + sorted((key for key in keys if key.lower().endswith(("name", "code"))), key=str.lower)
