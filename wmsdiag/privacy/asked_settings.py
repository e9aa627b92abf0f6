"""Hides a value that a call compares with a setting, such as `Value` beside `Name == "SmtpPassword"`."""

from collections.abc import Iterable
from typing import Any

from wmsdiag.base import jsontext
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.secret_fields import is_value_key


class AskedSettings:
    """The texts of one call that may name a setting. The reply cannot tell, since it may be a count or have no row."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._names: dict[str, None] = {}

    def add(self, text: str, fields: Iterable[str]) -> None:
        """Takes note of a text that is compared with some fields."""
        if not all(map(_holds_value, fields)):
            self._names[text] = None

    def add_filters(self, filters: Any, field: str = "") -> None:
        """Takes note of the texts of filters in any form, sent or not."""
        if isinstance(filters, str) and filters.lstrip().startswith(("[", "{")):
            filters = jsontext.loads_or_text(filters)
        if isinstance(filters, str):
            self.add(filters, [field])
        elif isinstance(filters, list):
            for each in filters:
                self.add_filters(each, field)
        elif isinstance(filters, dict):
            for key, member in filters.items():
                if key != "field":
                    self.add_filters(member, str(filters.get("field", key)))

    def hidden(self, value: Any, fields: Iterable[str]) -> Any:
        """Returns a value for some fields as it would be stored in the row of any of the settings."""
        if any(map(_holds_value, fields)):
            for name in self._names:
                if name != value:
                    value = self._policy.field("", {"Name": name, "Value": value})["Value"]
        return value


def _holds_value(path: str) -> bool:
    return is_value_key(path.rpartition(".")[2])
