"""Finds values by their names in a text of any syntax: JSON, XML, a script, an address or a line of a log."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple


class NamedValue(NamedTuple):
    """A value in a text, as it is spelt there, and the name that stands before it."""

    name: str
    value: str
    # Whether quotes or tags show where the value ends. If not, it runs up to the next name or separator.
    is_enclosed: bool = True
    # Whether it is a number of JSON.
    is_number: bool = False
    # An open value after a colon may be the rest of a sentence. One before a semicolon is whole, spaces and all.
    follows_colon: bool = False
    ends_in_semicolon: bool = False


_NAME = r"(?P<name>(?:(?i:api|access|secret|private|mot de) )?[^\W\d][\w.%-]{0,80}+(?:[:\[][^\W\d]\w*\]?)?)"
_NAME_START = r"(?:(?<!\w)|(?<=\\[nrt]))"
# It may be escaped, for JSON or for XML.
_QUOTE = r"""(?:\\{0,7}["']|&quot;)"""
# Its end may be missing, where the text was cut short.
_QUOTED = rf"@?(?P<quote>{_QUOTE})(?P<value>(?:(?!(?P=quote))\\?.)++)"
_VALUE_KEY = r"(?i:(?:default)?(?:value|valor|valeur))"
_ELEMENT_TEXT = r"(?:<!\[CDATA\[(?P<data>.+?)\]\]>|(?P<value>[^<]+))"
_ENCLOSED = [
    re.compile(pattern)
    for pattern in (
        # "name": "value" and map["name"] = "value"
        rf"{_NAME_START}{_NAME}{_QUOTE}\]?\s*[:=]\s*{_QUOTED}",
        # name = "value", but not "name=" + variable + ";"
        rf"{_NAME_START}{_NAME}\s*(?::|==?|:=|!=)\s*(?!{_QUOTE}\s*[+;&,)]\s){_QUOTED}",
        # "name": 123
        rf"{_NAME_START}{_NAME}{_QUOTE}\s*:\s*(?P<number>-?\d[\d.]*)",
        # key="name" value="value" and {"key": "name", "value": "value"}
        rf"{_QUOTE}{_NAME}{_QUOTE}[\s,]+{_QUOTE}?{_VALUE_KEY}{_QUOTE}?\s*[:=]\s*{_QUOTED}",
        # Add("name", "value")
        rf"\(\s*{_QUOTE}{_NAME}{_QUOTE}\s*,\s*{_QUOTED}",
        # SetName("value")
        rf"\b(?:[Ss]et|[Ww]ith){_NAME}\(\s*{_QUOTED}",
        # <name>value</name>
        rf"<(?:\w+:)?{_NAME}(?:\s[^<>]*)?(?<!/)>{_ELEMENT_TEXT}",
        # <setting key="name">value</setting>
        rf"(?i:key|name)={_QUOTE}{_NAME}{_QUOTE}[^<>]*(?<!/)>(?:<{_VALUE_KEY}>)?{_ELEMENT_TEXT}",
        # <key>name</key><value>value</value>
        rf">{_NAME}</[\w:]+>\s*<{_VALUE_KEY}>{_ELEMENT_TEXT}",
        # name={value}, as in ODBC
        rf"{_NAME_START}{_NAME}=(?P<value>\{{[^}}]{{1,200}}\}})",
    )
]
_OPEN_NAME = re.compile(rf"{_NAME_START}{_NAME}[ \t]*(?P<sign>=(?![=>])|:(?!//))[ \t]*")
_OPEN_VALUE = re.compile(
    r"""(?!@?\\{0,7}["']|&quot;)[^\s;"<{\[](?:(?![,&|]?\s*(?<=[\s,&|])[^\W\d][\w.]*(?:\s?=|:\s)|\\{0,7}"|&quot;|</|\s\|)[^;\r])*"""
)
_ANY_NAME = re.compile(rf"{_NAME_START}{_NAME}")


def replace_named_values(
    text: str, hints: Iterable[str], is_wanted: Callable[[str], bool], change: Callable[[NamedValue], str]
) -> str:
    """Returns the text with `change` applied to each value whose name is wanted. No value spans lines.

    Only lines that hold one of the `hints`, in lower case, are searched.
    """
    lowered = text.lower()
    present = [hint for hint in hints if hint in lowered]
    if not present:
        return text
    lines = text.split("\n")
    for number, line in enumerate(lines):
        if _has_wanted_name(line, present, is_wanted):
            lines[number] = _in_line(line, is_wanted, change)
    return "\n".join(lines)


def _has_wanted_name(line: str, hints: list[str], is_wanted: Callable[[str], bool]) -> bool:
    lowered = line.lower()
    if not any(hint in lowered for hint in hints):
        return False
    found = set(_ANY_NAME.findall(line))
    # In `password:hunter2`, what follows the colon is no part of the name.
    return any(is_wanted(name) or is_wanted(name.partition(":")[0]) for name in found)


def _in_line(line: str, is_wanted: Callable[[str], bool], change: Callable[[NamedValue], str]) -> str:
    for pattern in _ENCLOSED:
        position = 0
        while found := pattern.search(line, position):
            # An unwanted value may hold a wanted one, so the search goes on from the name.
            position = found.end("name")
            if is_wanted(found["name"]):
                start, end = found.span(found.lastgroup or "value")
                value = NamedValue(found["name"], line[start:end], is_number=found.lastgroup == "number")
                line = line[:start] + change(value) + line[end:]
    position = 0
    while found := _OPEN_NAME.search(line, position):
        position = found.end()
        if is_wanted(found["name"]) and (open_value := _OPEN_VALUE.match(line, position)):
            value = NamedValue(
                found["name"],
                open_value[0].rstrip(),
                is_enclosed=False,
                follows_colon=found["sign"] == ":",
                ends_in_semicolon=line.startswith(";", open_value.end()),
            )
            line = line[:position] + change(value) + line[position + len(value.value) :]
    return line
