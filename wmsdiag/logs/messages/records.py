"""Reads what an ERP message says: a record for each order or other thing that it is about."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from wmsdiag.base.text import decode
from wmsdiag.logs.messages.names import MessageName

# The fixed-width generation names no fields, so each of its values gets this name.
UNNAMED = "Column"
_MAX_DEPTH = 40
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?encoding=["']([\w.-]+)""")
_TAG_AND_TEXT = re.compile(
    r"<(/?)(?:[\w.-]++:)?([\w.-]++)[^<>]*?(/?)>(?:\s*+<!\[CDATA\[(.{0,4000}?)\]\]>|([^<]*+)(?=<))?", re.DOTALL
)
_BETWEEN_COLUMNS = re.compile(r"\s{2,}|\t")
_CODE_IN_PROSE = re.compile(r"(?<![\w./-])(?=[\w./-]{0,80}\d)\w[\w./-]{3,80}\w")
_FILLER = re.compile(r"[0\[\] ]*")
_ZEROS_BEFORE_TEXT = re.compile(r"^0{4,}(?=[^\W\d])")


class Field(NamedTuple):
    """A value, and the elements that it is in, as in `Lines.Line.LneItemCode`."""

    path: str
    value: str


class Record(NamedTuple):
    """One thing that a message is about. Its first fields are its own code and its status, if it has them."""

    element: str
    fields: list[Field]
    # How many of the first fields those are.
    key_count: int = 0


class Contents(NamedTuple):
    """The records of a message, and why they may not be all that it was meant to say."""

    records: list[Record]
    problem: str | None = None


class _Refused(Exception):
    """The XML is well formed, but is not read."""


class _Builder(TreeBuilder):
    """Builds a tree, and stops at a DTD, which is the only place where entities can be declared."""

    def doctype(self, name: str, pubid: str | None, system: str | None) -> None:
        raise _Refused("it has a DTD, which is not read")


def contents_of(name: MessageName, data: bytes) -> Contents:
    """Reads a message. Of one that is damaged, it gives the values that can still be made out."""
    # A writer may reserve more space than it fills.
    text = _text_of(data).rstrip("\0")
    if not text.strip():
        return Contents([], "it is empty")
    if "\0" in text:
        return Contents([], "it is not text, or is UTF-16 without a byte order mark")
    if not text.lstrip().startswith("<"):
        return Contents(_prose(text), "it is not XML") if name.is_xml else Contents(_fixed_width(text))
    parser = XMLParser(target=_Builder())
    problem = "it is not well-formed XML"
    try:
        parser.feed(text.lstrip())
        problem = "it is cut short"
        root = parser.close()
        return Contents(list(_records(root, _code_element(root, name.type), 0)))
    except _Refused as error:
        return Contents(_salvaged(text), str(error))
    except ParseError:
        return Contents(_salvaged(text), problem)


def _text_of(data: bytes) -> str:
    try:
        # Nearly all are in UTF-8, and `decode` takes longer than all the rest of the reading.
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        declared = _DECLARED_ENCODING.match(data)
        return decode(data, declared[1].decode() if declared else None).text


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _code_element(root: Element, message_type: str) -> str | None:
    """Returns the tag that holds a record's own code: `SorCode` in SOR, SOC and SOF, and else the first code."""
    codes = [element.tag for element in root.iter() if element.tag.endswith("Code")]
    family = message_type.removeprefix("Z")[:2]
    for tag in codes:
        name = _local(tag)
        if len(name) == len("SorCode") and name.upper().startswith(family):
            return tag
    return codes[0] if codes else None


def _records(element: Element, code_tag: str | None, depth: int) -> Iterator[Record]:
    """Divides an element until each part has one code, however the writer has wrapped them."""
    if depth > _MAX_DEPTH:
        raise _Refused("its elements are nested too deeply")
    holders = [child for child in element if code_tag and any(True for _ in child.iter(code_tag))]
    has_own_code = any(child.tag == code_tag for child in holders)
    is_single = depth > 0 and len(element) > 1 and len(list(element.iter(code_tag))) == 1
    if has_own_code or is_single or not holders:
        yield _record(element, code_tag)
        return
    rest = Element(element.tag, element.attrib)
    taken = set(holders)
    rest.extend([child for child in element if child not in taken])
    if len(rest):
        yield _record(rest, None)
    for holder in holders:
        yield from _records(holder, code_tag, depth + 1)


def _record(element: Element, code_tag: str | None) -> Record:
    fields = list(_fields(element, "", 0))
    codes = [field for field in fields if code_tag and field.path.rpartition(".")[2] == _local(code_tag)]
    if not codes:
        return Record(_local(element.tag), fields)
    code = min(codes, key=lambda field: field.path.count("."))
    # A status that is not beside the code is a line's or a container's.
    beside = code.path.removesuffix(_local(code_tag or ""))
    names = ("Status", f"{beside}Status", code.path.removesuffix("Code") + "Status")
    statuses = [field for field in fields if field.path in names]
    is_plain = len(statuses) == 1 and all(each.value == code.value for each in codes if each.path == code.path)
    keys = [code, *statuses] if is_plain else [code]
    return Record(_local(element.tag), keys + [field for field in fields if field not in keys], len(keys))


def _fields(element: Element, path: str, depth: int) -> Iterator[Field]:
    if depth > _MAX_DEPTH:
        raise _Refused("its elements are nested too deeply")
    if element.text and element.text.strip():
        yield Field(path.rstrip(".") or _local(element.tag), element.text)
    for child in element:
        yield from _fields(child, f"{path}{_local(child.tag)}.", depth + 1)
        if child.tail and child.tail.strip():
            yield Field(path.rstrip(".") or _local(element.tag), child.tail)
    for name, value in element.attrib.items():
        # One in a namespace, such as xsi:nil, is about the XML.
        if value.strip() and not name.startswith("{"):
            yield Field(path + name, value)


def _salvaged(text: str) -> list[Record]:
    """Takes each text that stands between two tags. One that the end of the file cuts may be half a code."""
    fields = []
    path: list[str] = []
    root = ""
    for closes, name, is_empty, data, escaped in _TAG_AND_TEXT.findall(text):
        root = root or name
        if closes and name in path:
            while path.pop() != name:
                pass
        elif not closes and not is_empty and len(path) < _MAX_DEPTH:
            path.append(name)
        value = data or html.unescape(escaped)
        if value.strip():
            fields.append(Field(".".join(path[1:]) or UNNAMED, value))
    return [Record(root, fields)]


def _prose(text: str) -> list[Record]:
    """Makes a record of each line of a text, such as a refusal. Its codes stand apart too, as a copy masks the rest."""
    records = []
    for line in filter(None, map(str.strip, text.splitlines())):
        values = dict.fromkeys([line, *_CODE_IN_PROSE.findall(line)])
        records.append(Record("", [Field(UNNAMED, value) for value in values]))
    return records


def _fixed_width(text: str) -> list[Record]:
    """Makes a record of each line. The widths are not known, so a value ends where two spaces pad it."""
    records = []
    for line in text.splitlines():
        columns = _BETWEEN_COLUMNS.split(line.strip())
        values = [_ZEROS_BEFORE_TEXT.sub("", each) for each in columns if not _FILLER.fullmatch(each)]
        if not values:
            continue
        # A line starts with a letter for the operation, and its code follows with no space between.
        if len(values[0]) > 1 and values[0][0].isalpha():
            values.insert(1, values[0][1:])
        records.append(Record("", [Field(UNNAMED, value) for value in values]))
    return records
