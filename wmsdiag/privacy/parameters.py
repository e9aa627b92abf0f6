"""Redacts the system parameters that hold secrets, also where a row does not show which parameter it is of."""

from collections.abc import Collection

from wmsdiag.base.jsontext import Object, member
from wmsdiag.privacy.names import could_be_secret
from wmsdiag.privacy.secret_fields import is_value_key, pair_names, redact_setting
from wmsdiag.privacy.secret_forms import Redact
from wmsdiag.wms.parameters import id_of, overridden_id

UNNAMED = "values of parameters that were not read"


class KnownParameters:
    """The parameters that have been seen. Only its code tells whether a parameter holds a secret."""

    def __init__(self) -> None:
        # Two tenants may give one Id to different parameters.
        self._codes_by_id: dict[str, set[str]] = {}
        self._codes: set[str] = set()
        self._ordinary_values: set[str] = set()

    def is_code(self, text: str) -> bool:
        return text in self._codes

    def redact(self, row: Object, redact: Redact, *, value_columns: Collection[str] = ()) -> Object:
        """Redacts a row of the parameters or of their overrides. `value_columns` hold values under other names."""
        codes = self._codes_of(row)
        columns = [key for key in row if is_value_key(key) or key in value_columns]
        redacted = dict(row)
        for key in columns:
            value = row[key]
            for code in codes:
                redacted[key] = redact_setting({"Value": redacted[key]}, code, redact)["Value"]
            if not could_be_secret(value):
                continue
            if not codes and value not in self._ordinary_values:
                redacted[key] = redact(UNNAMED, value)
            elif redacted[key] == value:
                self._ordinary_values.add(value)
        return redacted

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
