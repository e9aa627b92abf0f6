"""Recognises an ERP message by its file's name, which also gives its type and its time."""

import re
from datetime import datetime
from typing import NamedTuple

# The names of the logs that a folder's messages are read as.
XML_LOG = "ERP messages"
FIXED_WIDTH_LOG = "ERP messages in fixed width"

# A type, two digits of version, the time, and in the XML generation a counter.
_NAME = re.compile(
    r"(?P<type>(?<![A-Z\d])Z[A-Z]{2,9}|[A-Z]{3})\d\d(?P<stamp>\d{14})(?P<counter>\d{3})?(?!\d)", re.I | re.ASCII
)
_OTHER_KINDS = re.compile(r"\.(?:log|pdf)(?![a-z])|\.zip$", re.I)
_YEARS = range(1990, 2100)


class MessageName(NamedTuple):
    """What the name of a message's file says."""

    type: str
    # On the clock of whoever wrote the file. None if its digits are no real date.
    time: datetime | None
    is_xml: bool
    # The name without any prefix or suffix, which a copy of the message shares.
    stem: str


def message_name(path: str) -> MessageName | None:
    """Returns what a file's name says, or None if it is not the name of a message."""
    name = path.rpartition("/")[2]
    found = _NAME.search(name)
    if found is None or _OTHER_KINDS.search(name):
        return None
    time = _time(found["stamp"])
    is_named_xml = ".xml" in name.lower()
    # Without a date, only the extension sets it apart from any file that has a long number.
    if time is None and not is_named_xml:
        return None
    return MessageName(found["type"].upper(), time, is_named_xml or bool(found["counter"]), found[0].upper())


def is_message_log(path: str) -> bool:
    """Returns whether a listed name stands for the messages of a folder."""
    return path.rpartition("/")[2] in (XML_LOG, FIXED_WIDTH_LOG)


def _time(stamp: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(f"{stamp[:8]}T{stamp[8:]}")
    except ValueError:
        return None
    return time if time.year in _YEARS else None
