"""Applies the policy to a tenant's reply, which keeps its shape so that it is read as it was."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from wmsdiag.base import jsontext
from wmsdiag.privacy.columns import with_cells_changed
from wmsdiag.privacy.masking import REFERENCE_KEYS
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.queries import homes_in, origins_in, tables_in
from wmsdiag.wms.contract import Endpoint, unwrapped
from wmsdiag.wms.rows import column_names

Rows = Callable[[list[Any]], list[Any]]
# A shorter text is a part of other values by chance.
_MIN_PART = 4


@dataclass
class Replies:
    """A call's replies before and after the policy. They tell whether a text that it searched for is private."""

    raw: list[str]
    private: list[str]

    def show(self, text: str) -> bool:
        """Returns whether the text is stored anyway, as whole words of a value."""
        return bool(re.search(rf"(?<!\w){re.escape(text.casefold())}(?!\w)", self._private_values))

    def hide(self, text: str) -> bool:
        """Returns whether the text was found, and only in values that are hidden."""
        text = text.casefold()
        return len(text) >= _MIN_PART and text not in self._private_values and text in self._raw_values

    @cached_property
    def _raw_values(self) -> str:
        return _values_of(self.raw)

    @cached_property
    def _private_values(self) -> str:
        return _values_of(self.private)


def _values_of(replies: list[str]) -> str:
    values = jsontext.walk([jsontext.loads_or_text(reply) for reply in replies])
    return "\n".join(value for value in values if isinstance(value, str)).casefold()


def error_body(policy: Policy, text: str) -> str:
    return _edited(text, policy.data, otherwise=policy.text)


def dictionary_reply(policy: Policy, text: str) -> str:
    return _edited(text, policy.element, otherwise=policy.text)


def data_reply(policy: Policy, text: str, endpoint: Endpoint | None, expressions: Sequence[str]) -> str:
    """Returns a successful reply as it may be written. `expressions` are those of its request."""
    tables = tables_in(expressions)
    rows = partial(policy.rows, tables=tables, origins=origins_in(expressions), homes=homes_in(expressions))

    def edit(reply: Any) -> Any:
        if '"$ref"' in text:
            reply = policy.masker(tables).behind_references(reply)
        if endpoint is None or endpoint.name == "command":
            return _of_unknown_shape(with_cells_changed(reply, policy.field), rows)
        if endpoint.name == "scalar":
            return _scalar(policy, reply, endpoint, rows)
        return _table(policy, reply, endpoint, rows)

    return _edited(text, edit, otherwise=lambda text: policy.unknown_fields.in_text(policy.text(policy.in_table(text))))


def _of_unknown_shape(reply: Any, rows: Rows) -> Any:
    return rows(reply) if isinstance(reply, list) else rows([reply])[0]


def _scalar(policy: Policy, reply: Any, endpoint: Endpoint, rows: Rows) -> Any:
    value = endpoint.find(reply, default=reply)
    if isinstance(value, dict | list) or (isinstance(value, str) and value.lstrip().startswith(("{", "[", "<", '"'))):
        return policy.unknown_data(rows([reply])[0])
    (row,) = rows([{"": value}])
    return _around(policy, reply, value, row[""])


def _table(policy: Policy, reply: Any, endpoint: Endpoint, rows: Rows) -> Any:
    items = endpoint.items(reply)
    if items is None:
        return policy.unknown_data(rows([reply])[0])
    columns = endpoint.columns(reply)
    names = column_names(columns) if columns else None
    parts = [endpoint.find(item, "row", item) if "row" in endpoint.reply else item for item in items]
    named = [_with_names(part, names) for part in parts]
    new_items = []
    for item, part, row, hidden in zip(items, parts, named, rows(named), strict=True):
        new_part = hidden
        if row is not part:
            new_part = jsontext.with_part(part, unwrapped(part), list(hidden.values()))
        new_items.append(_around(policy, item, part, new_part))
    return _around(policy, reply, items, new_items, keep=columns if names else None)


def _with_names(row: Any, names: list[str] | None) -> Any:
    """Returns a row that is a list of cells as an object, if the reply names its columns."""
    cells = unwrapped(row)
    if names and isinstance(cells, list) and len(cells) == len(names):
        return dict(zip(names, cells, strict=True))
    return row


def _around(policy: Policy, whole: Any, part: Any, new_part: Any, keep: Any = None) -> Any:
    """Puts a new part in the place of the old one. What wraps it, `keep` aside, is data of unknown fields."""
    if whole is part:
        return new_part
    if not isinstance(whole, dict):
        return whole
    wrapped = {}
    for key, member in whole.items():
        if member is part or (isinstance(member, dict) and key not in REFERENCE_KEYS):
            wrapped[key] = _around(policy, member, part, new_part, keep)
        elif member is keep or key in REFERENCE_KEYS:
            wrapped[key] = member
        else:
            wrapped |= policy.unknown_data({key: member})
    return wrapped


def _edited(text: str, edit: Callable[[Any], Any], otherwise: Callable[[str], str]) -> str:
    with suppress(ValueError):
        return jsontext.edit(text, edit)
    return otherwise(text)
