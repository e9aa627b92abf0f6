"""Works out where the parts of a reply really are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from types import MappingProxyType
from typing import Any

from wmsdiag.base.jsontext import Object, clip, loads_or_text
from wmsdiag.harness.shapes import Shape
from wmsdiag.wms.contract import Endpoint, default_contract, unwrapped
from wmsdiag.wms.rows import column_names

# For each part: its type, and what else its key may be called, likeliest first.
_LIKENESSES: MappingProxyType[str, tuple[Any, tuple[str, ...]]] = MappingProxyType(
    {
        "token.at": (str, ("access_?token", "(auth|bearer|session)?_?token|jwt")),
        "token.type": (str, ("(token)?_?(type|scheme)",)),
        "scalar.at": (int | float, ("value|result|scalar|count|data", "(?!.*(status|code|time|elapsed|ms$)).*")),
        "total": (int, ("total.*", ".*count|hits")),
        "name": (
            str,
            ("name", "(entity|property|field|column|element)_?(name)?", "code|title|(?!table|plural|app).*name"),
        ),
        "table_name": (str, ("table.*", ".*table_?name|dbset|entity_?set|collection")),
        "type": (str, ("(data|clr|field|property)?_?type(_?name)?",)),
        "key": (bool, (".*primary.*|(is)?_?(key|pk)",)),
        "required": (bool, (".*(requi|mandatory).*",)),
        "length": (int, (".*leng(th|ht)|(max)?_?size",)),
        "id": (str | int, ("id|guid|uid|element_?id",)),
        "version": (str | int | float, ("version.*|revision",)),
        "applicationName": (str, ("app(lication)?_?(name)?",)),
    }
)
_ESSENTIAL = ("at", "name", "table_name", "fields.type")
_NOT_THE_LIST = re.compile(r"columns|schema|errors|warnings|messages|links", re.IGNORECASE)
_SAMPLE = 50


@dataclass(frozen=True)
class ReplyMapping:
    """A reply, with the parts that are not where the contract says and those that are missing."""

    # The contract's endpoint, with its `reply` corrected.
    endpoint: Endpoint
    document: Any
    moved: list[str]
    absent: list[str]

    def has(self, *parts: str) -> bool:
        return not set(parts) & set(self.absent)

    @property
    def is_usable(self) -> bool:
        return not any({part, f"{self.endpoint.name}.{part}"} & set(_ESSENTIAL) for part in self.absent)

    @property
    def is_as_expected(self) -> bool:
        return self.is_usable and not self.moved

    @property
    def items(self) -> list[Any]:
        return self.endpoint.items(self.document) or []

    def values(self, *parts: str) -> list[tuple[Any, ...]]:
        return [tuple(self.endpoint.find(item, part, None) for part in parts) for item in self.items]

    @property
    def settings(self) -> Object:
        """Every part that differs from the default, so that the line can replace an earlier one."""
        name = self.endpoint.name
        default = default_contract()[name].reply
        parts = {part: at for part, at in self.endpoint.reply.items() if at != default[part] or part in self.moved}
        return {f"endpoints.{name}.reply": parts} if self.moved else {}

    @property
    def lines(self) -> list[str]:
        """Describes the reply by its keys and types, never its values: a login's reply is secret."""
        reply = self.endpoint.reply
        absent = ", ".join(f"{reply[part]!r} ({part})" if reply[part] else "list" for part in self.absent)
        if self.is_as_expected:
            if not absent:
                return []
            return [f"The reply has no usable {absent}, which the tools can do without."]
        shape = Shape(self.document)
        leaves = sorted(path for path in shape.types if shape.type_of(path) != "object")
        came = ", ".join(f"{path or 'a bare'} {shape.type_of(path)}" for path in leaves) or "an empty object"
        lines = [f"The reply has another shape: {clip(came, 600)}."]
        if not self.is_usable:
            lines.append(f"It has no usable {absent}. If you see it, set endpoints.{self.endpoint.name}.reply.")
        return lines


def map_reply(endpoint: Endpoint, text: str) -> ReplyMapping:
    document = loads_or_text(text)
    places = dict(_places(endpoint, document))
    moved = {part: at for part, at in places.items() if at not in (None, endpoint.reply[part])}
    absent = [part for part, at in places.items() if at is None]
    return ReplyMapping(replace(endpoint, reply={**endpoint.reply, **moved}), document, list(moved), absent)


def _places(endpoint: Endpoint, document: Any) -> Iterator[tuple[str, Any]]:
    """The dotted path of each part that this reply can tell about, or None if it is nowhere."""
    if endpoint.name == "command" or (endpoint.name == "scalar" and isinstance(document, int | float)):
        return
    if endpoint.name in ("token", "scalar"):
        yield from ((part, _key(endpoint, part, [document])) for part in endpoint.reply)
        return
    if endpoint.name == "query" and (places := _columns_and_cells(endpoint, document)) is not None:
        yield from places.items()
        return
    at = endpoint.reply["at"] if endpoint.items(document) is not None else _list(document)
    if endpoint.name == "search":
        yield "total", _key(endpoint, "total", [document])
        # An index without a hit may leave its list out.
        if at is None and endpoint.find(document, "total") == 0:
            at = endpoint.reply["at"]
        yield "at", at
        return
    yield "at", at
    if at is None:
        return
    items = replace(endpoint, reply={"at": at}).items(document)
    if not items:
        return
    if endpoint.name != "query":
        yield from ((part, _key(endpoint, part, items[:_SAMPLE])) for part in endpoint.reply if part != "at")
        return
    row = endpoint.find(items[0], "row", items[0])
    if isinstance(row, list):
        yield "at", None  # Cells without their names are no rows.
    elif row is items[0] and isinstance(row, dict):
        # A row wrapped under another key would not fail: its fields would come out as `Wrapper.Code`.
        wrappers = (key for key, inner in row.items() if isinstance(inner, dict) and len(inner) >= len(row))
        yield "row", next(wrappers, endpoint.reply["row"])


def _columns_and_cells(endpoint: Endpoint, document: Any) -> dict[str, str] | None:
    """The parts that have moved, if each row is a list of cells and another list has as many names."""
    lists = {path: found for path, each in _members(document) if isinstance(found := unwrapped(each), list) and found}
    headings = {path: names for path, each in lists.items() if (names := column_names(each))}
    for (at, items), (columns, names) in product(lists.items(), headings.items()):
        holders = items[0] if isinstance(items[0], dict) else {endpoint.reply["row"]: items[0]}
        for row, held in holders.items():
            cells = unwrapped(held)
            # A list under a column's name is only the value of a field.
            if at == columns or row in names or not isinstance(cells, list) or len(cells) != len(names):
                continue
            places = {"at": at, "row": row}
            if replace(endpoint, reply={**endpoint.reply, **places}).columns(document) is not lists[columns]:
                places["columns"] = columns
            return {part: path for part, path in places.items() if path.lower() != endpoint.reply[part].lower()}
    return None


def _key(endpoint: Endpoint, part: str, holders: list[Any]) -> str | None:
    kind, likenesses = _LIKENESSES.get(f"{endpoint.name}.{part}") or _LIKENESSES[part]

    def suits(value: Any) -> bool:
        if isinstance(value, bool):
            return kind is bool
        return isinstance(value, kind)

    if any(suits(endpoint.find(holder, part)) for holder in holders):
        return endpoint.reply[part]
    paths = [path for holder in holders for path, value in _members(holder) if suits(value)]
    alike = (path for like in likenesses for path in paths if re.fullmatch(like, path.rpartition(".")[2], re.I))
    return next(alike, None)


def _list(document: Any) -> str | None:
    lists = {path: each for path, each in _members(document) if isinstance(each, list)}
    candidates = (path for path in lists if not _NOT_THE_LIST.search(path))
    return max(candidates, key=lambda path: sum(isinstance(item, dict) for item in lists[path]), default=None)


def _members(holder: Any) -> Iterator[tuple[str, Any]]:
    """All that a dotted path can reach, shallowest first."""
    pending = [("", holder)]
    for prefix, value in pending:
        if not isinstance(value, dict):
            continue
        for key, each in value.items():
            if key and "." not in key:
                yield prefix + key, each
                pending.append((f"{prefix}{key}.", each))
