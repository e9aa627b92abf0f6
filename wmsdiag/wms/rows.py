"""Turns the items of a reply into flat rows, however .NET has serialized them."""

from typing import Any

from wmsdiag.base.calls import Gap, current_call
from wmsdiag.base.jsontext import Object, member
from wmsdiag.linq import dates
from wmsdiag.wms.contract import unwrapped
from wmsdiag.wms.replies import Reply

_METADATA_KEYS = ("$id", "$type")
# References can lead through a whole warehouse, and to one object by countless ways.
_MAX_BORROWED_VALUES = 500
_MAX_DEPTH = 64
_REFERENCES_CUT = Gap(
    "references_cut", "Rows refer to too many other objects, so some were cut at a marker.", keeps_total=True
)


def rows_of(reply: Reply, items: list[Any]) -> list[Object]:
    endpoint = reply.sent.endpoint
    rows = items
    if "row" in endpoint.reply:
        rows = [endpoint.find(reply.referenced(item), "row", item) for item in items]
    if '"$' in reply.text or "/Date(" in reply.text:
        rows = [_Resolver(reply).plain(row) for row in rows]
    if any(isinstance(row, list) for row in rows):
        rows = _with_column_names(reply, rows)
    flat = [_flattened(row) if isinstance(row, dict) else {"Value": row} for row in rows]
    if flat and not any(flat):
        raise reply.unexpected("has only empty rows")
    return flat


def _with_column_names(reply: Reply, rows: list[Any]) -> list[Any]:
    """Turns lists of cells into rows, or warns if the reply names no columns."""
    endpoint = reply.sent.endpoint
    if (columns := endpoint.columns(reply.json)) is None:
        advice = f"If they are cells, say where their names are in endpoints.{endpoint.name}.reply.columns."
        current_call.get().warn("rows_as_lists", f"Rows came as lists, and are shown under Value. {advice}")
        return rows
    names = column_names(columns)
    if names is None or not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        raise reply.unexpected("has cells that do not match the names of its columns")
    return [dict(zip(names, row, strict=True)) for row in rows]


def column_names(columns: list[Any]) -> list[str] | None:
    """Returns the columns' names, or None if a column has no name or two have the same one."""
    names = [member(each, "Name") or member(each, "ColumnName") or each for each in columns]
    if all(isinstance(name, str) for name in names) and len(set(names)) == len(names):
        return names
    return None


class _Resolver:
    """Makes one row plain: with references followed, lists unwrapped, dates in ISO form, and no `$id` or `$type`."""

    def __init__(self, reply: Reply) -> None:
        self._reply = reply
        self._values_left = _MAX_BORROWED_VALUES

    def plain(self, value: Any, inside: tuple[int, ...] = (), *, borrowed: bool = False) -> Any:
        """Returns a value as plain JSON.

        `borrowed` marks what a reference leads to. Any number of rows may repeat that, so it is rationed.
        """
        if isinstance(value, str):
            return dates.as_iso(value)
        if not isinstance(value, dict | list):
            return value
        target = self._reply.check_abandoned(self._reply.referenced(value))
        if id(target) in inside:
            return "[… a reference back to an object that holds this one]"
        members = unwrapped(target)
        borrowed = borrowed or target is not value
        if not isinstance(members, list):
            members = target
        # The row, and each object that it names itself, always show their own fields.
        is_rationed = borrowed and len(inside) > (0 if isinstance(members, list) else 1)
        if len(inside) > _MAX_DEPTH or (is_rationed and len(members) > self._values_left):
            current_call.get().add_gap(_REFERENCES_CUT)
            return "[… a further object cut]"
        if is_rationed:
            self._values_left -= len(members)
        inside = (*inside, id(target))
        if isinstance(members, list):
            return [self.plain(each, inside, borrowed=borrowed) for each in members]
        if members.keys() == {"$type", "$value"}:
            return self.plain(members["$value"], inside, borrowed=borrowed)
        return {
            key: self.plain(each, inside, borrowed=borrowed)
            for key, each in members.items()
            if key not in _METADATA_KEYS
        }


def _flattened(row: Object, prefix: str = "") -> Object:
    if not prefix and dict not in map(type, row.values()):
        return dict(row)
    flat: Object = {}
    for key, value in row.items():
        if isinstance(value, dict) and value:
            flat |= _flattened(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat
