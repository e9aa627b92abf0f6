"""Reads and writes YAML without YAML 1.1's surprising conversions.

YAML 1.1 reads the barcode 003761234567 as octal, NO as false and 12:30 as 750, and keeps the last of two equal
keys. Here only JSON's own spellings are anything but text, and a repeated key is an error.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from wmsdiag.base.jsontext import Numeral, fraction
from wmsdiag.base.validation import Location

MAX_NESTING = 64
MAX_VALUES = 200_000
# What aliases may add, in characters, to what is written out.
MAX_REPEATED = 2_000_000

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_KEYWORDS = {"true": True, "True": True, "false": False, "False": False, "null": None, "~": None, "": None}


class YamlError(ValueError):
    """YAML that cannot be read, and the line where that shows."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


@dataclass
class Document:
    """A YAML value, and where each of its parts stands in the text."""

    value: Any = None
    lines: dict[Location, int] = field(default_factory=dict)
    # Where each scalar stands in the text.
    spans: dict[Location, tuple[int, int]] = field(default_factory=dict)

    def line_of(self, location: Location) -> int:
        """Returns the line of a location, or of its nearest parent: a missing key has no line."""
        while location and location not in self.lines:
            location = location[:-1]
        return self.lines.get(location, 1)


def bounded_events(text: str) -> Iterator[Any]:
    """The parser's events, as long as the document is small enough to be built."""
    sizes: dict[str, int] = {}
    opened: list[tuple[str | None, int]] = []
    total = repeated = 0
    try:
        for event in yaml.parse(text, Loader=_Parser):
            line = _line(event)
            if isinstance(event, yaml.AliasEvent):
                if event.anchor not in sizes:
                    raise YamlError(
                        line, f"*{event.anchor} is not defined above. Put text that starts with * in quotes."
                    )
                total = total + sizes[event.anchor]
                repeated = repeated + sizes[event.anchor]
            elif isinstance(event, yaml.ScalarEvent | yaml.CollectionStartEvent):
                opened.append((event.anchor, total))
                total += 1 + len(getattr(event, "value", ""))
            if len(opened) > MAX_NESTING:
                raise YamlError(line, f"is nested more than {MAX_NESTING} levels deep. Flatten it.")
            if repeated > MAX_REPEATED:
                raise YamlError(line, f"its aliases expand to more than {MAX_REPEATED:,} characters. Use fewer.")
            if isinstance(event, yaml.ScalarEvent | yaml.CollectionEndEvent):
                anchor, start = opened.pop()
                if anchor:
                    sizes[anchor] = total - start
            yield event
    except yaml.YAMLError as error:
        raise _explained(error, text) from None


def load(text: str) -> Document:
    document = Document()
    anchors = dict[str, Any]()
    events = (each for each in bounded_events(text) if isinstance(each, yaml.NodeEvent | yaml.CollectionEndEvent))

    def build(event: Any, location: Location) -> Any:
        document.lines.setdefault(location, _line(event))
        if len(document.lines) > MAX_VALUES:
            raise YamlError(_line(event), f"holds more than {MAX_VALUES:,} values. Split it.")
        if isinstance(event, yaml.AliasEvent):
            return anchors[str(event.anchor)]
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise YamlError(_line(event), f"the tag {event.tag} is not supported. Put the text in quotes.")
        if isinstance(event, yaml.ScalarEvent):
            document.spans[location] = (event.start_mark.index, event.end_mark.index)  # type: ignore[union-attr]
            value = event.value if event.style or event.tag else _plain(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [build(item, (*location, index)) for index, item in enumerate(members())]
        else:
            value = {}
            for key in members():
                name = _key(key, value)
                document.lines[*location, name] = _line(key)
                value[name] = build(next(events), (*location, name))
        anchors[str(event.anchor)] = value
        return value

    def members() -> Iterator[Any]:
        while True:
            event = next(events)
            if isinstance(event, yaml.CollectionEndEvent):
                return
            yield event

    for event in events:
        if document.lines:
            raise YamlError(_line(event), "a second document starts here. Give it a file of its own.")
        document.value = build(event, ())
    return document


def with_comments(text: str, change: Callable[[str], str]) -> str:
    """Returns a valid YAML text with `change` applied to each of its comments."""
    parts = []
    position = 0
    for token in yaml.scan(text, Loader=_Parser):
        between = text[position : token.start_mark.index]
        parts.append(re.sub(r"(?<=#).*", lambda comment: change(comment[0]), between))
        position += len(between)
        parts.append(text[position : token.end_mark.index])
        position += len(parts[-1])
    return "".join(parts) + text[position:]


def dump(value: Any) -> str:
    class Dumper(yaml.SafeDumper):
        """A dumper that writes no aliases, indents lists and escapes unprintable characters."""

        def ignore_aliases(self, data: Any) -> bool:
            return True

        def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
            super().increase_indent(flow, indentless=False)

        def write_double_quoted(self, text: str, split: bool = True) -> None:
            # PyYAML would write a direction override as it is.
            self.allow_unicode = text.isprintable()
            super().write_double_quoted(text, split)
            self.allow_unicode = True

    def represent_text(dumper: Dumper, text: str) -> yaml.Node:
        if "\n" in text and re.sub("[\n\u00a0\u202f]", "", text).isprintable():
            return dumper.represent_scalar("tag:yaml.org,2002:str", text, "|")
        # Only double quotes keep every kind of line break as it is.
        return dumper.represent_scalar("tag:yaml.org,2002:str", text, None if text.isprintable() else '"')

    def represent_numeral(dumper: Dumper, number: Numeral) -> yaml.Node:
        # As text, the lot 1.10 is not 1.1.
        if isinstance(_plain(number.spelling), Numeral):
            return dumper.represent_scalar("tag:yaml.org,2002:float", number.spelling)
        return dumper.represent_float(float(number))

    Dumper.add_representer(str, represent_text)
    Dumper.add_representer(Numeral, represent_numeral)
    return yaml.dump(value, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=120)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _key(event: Any, mapping: dict[str, Any]) -> str:
    if not isinstance(event, yaml.ScalarEvent):
        raise YamlError(_line(event), "a key must be text. Put a value that has braces in quotes.")
    if event.value in mapping:
        raise YamlError(_line(event), f"the key {event.value!r} is repeated. Remove one.")
    return str(event.value)


def _plain(text: str) -> Any:
    if re.fullmatch(r"0|-?[1-9][0-9]{0,99}", text):
        return int(text)
    if re.fullmatch(r"-?(0|[1-9][0-9]*)\.[0-9]+(e[+-][0-9]{1,3})?", text):
        return fraction(text)
    return _KEYWORDS.get(text, text)


def _explained(error: yaml.YAMLError, text: str) -> YamlError:
    mark = getattr(error, "problem_mark", None)
    line = mark.line + 1 if mark else text.count("\n", 0, getattr(error, "position", 0)) + 1
    problem = getattr(error, "problem", None) or getattr(error, "reason", "unreadable")
    if "\t" in "".join(text.split("\n")[line - 1 : line]):
        advice = "Indent with spaces, not tabs."
    elif "escape" in problem or "hexdecimal" in problem:
        advice = "Put text with backslashes in single quotes."
    else:
        advice = "Check the indentation, and put text that holds `: `, `#` or brackets in quotes."
    return YamlError(line, f"is not valid YAML: {problem}. {advice}")
