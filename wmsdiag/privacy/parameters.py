"""Redacts the system parameters that hold secrets, also where a row does not show which parameter it is of."""

from collections.abc import Collection

from wmsdiag.base.jsontext import Object, member
from wmsdiag.privacy.names import could_be_secret, looks_secret, names_a_secret
from wmsdiag.privacy.secret_fields import is_value_key, pair_names, redact_setting
from wmsdiag.privacy.secret_forms import Redact
from wmsdiag.wms.parameters import id_of, overridden_id

UNNAMED = "values of parameters that were not read"


def may_override_a_secret(row: object) -> bool:
    """Returns whether a row of no known table, such as a command's properties, may set a parameter to a secret."""
    if not isinstance(row, dict) or overridden_id(row) == str(None):
        return False
    return any(looks_secret(row[key]) for key in filter(is_value_key, row))


class KnownParameters:
    """The parameters that have been seen. Only its code tells whether a parameter holds a secret.

    So recording a query of overrides also reads the parameters, without storing them. Where they cannot be read, as
    behind the proxy, every value that could be a secret is redacted.
    """

    def __init__(self) -> None:
        # Two tenants may give one Id to different parameters.
        self._codes_by_id: dict[str, set[str]] = {}
        self._codes: set[str] = set()
        self._ordinary_values: set[str] = set()
        # A user's name may be its password too.
        self._secret_values: set[str] = set()

    def is_code(self, text: str) -> bool:
        return text in self._codes

    def redact(self, row: Object, redact: Redact, *, value_columns: Collection[str] = ()) -> Object:
        """Redacts a row of the parameters or of their overrides. `value_columns` hold values under other names."""
        columns = [key for key in row if is_value_key(key) or key in value_columns]
        # A query may have given the code another name.
        codes = self._codes_of(row) or [row[key] for key in row if key not in columns and self._may_be_code(row[key])]
        redacted = dict(row)
        for key in columns:
            value = row[key]
            for code in codes:
                redacted[key] = redact_setting({"Value": redacted[key]}, code, redact)["Value"]
            if not could_be_secret(value):
                continue
            if not codes and (value not in self._ordinary_values or value in self._secret_values):
                redacted[key] = redact(UNNAMED, value)
            elif redacted[key] == value:
                self._ordinary_values.add(value)
            else:
                self._secret_values.add(value)
        return redacted

    def _may_be_code(self, value: object) -> bool:
        return isinstance(value, str) and (self.is_code(value) or (value.isidentifier() and names_a_secret(value)))

    def _codes_of(self, row: Object) -> list[str]:
        is_override = overridden_id(row) != str(None)
        if is_override and (codes := self._codes_by_id.get(overridden_id(row).lower())):
            return sorted(codes)
        code = member(row, "ParameterCode") or member(row, "Parameter.Code")
        if not is_override:
            code = code or member(row, "Code")
        if not isinstance(code, str):
            return [] if is_override else pair_names(row)
        self._codes.add(code)
        if not is_override and id_of(row) != str(None):
            self._codes_by_id.setdefault(id_of(row).lower(), set()).add(code)
        return [code]
