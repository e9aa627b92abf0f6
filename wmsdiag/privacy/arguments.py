"""Applies the policy to a call's arguments and to what it sent, alike in both, so that its recording replays."""

import re
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import Any, get_args
from uuid import UUID

from wmsdiag.base import jsontext, windows
from wmsdiag.base.jsontext import Object
from wmsdiag.linq import dates
from wmsdiag.linq.build import Operator
from wmsdiag.linq.tables import IDENTIFIER
from wmsdiag.privacy.asked_settings import AskedSettings
from wmsdiag.privacy.declarations import CustomerData, Holds
from wmsdiag.privacy.expressions import PrivateExpressions, spelling, unparsed
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.queries import tables_in
from wmsdiag.privacy.replies import Replies

# A field's name, or a path to one through links.
_FIELD = re.compile(rf"{IDENTIFIER.pattern}(?:[.:]{IDENTIFIER.pattern}){{0,9}}")


class PrivateArguments:
    """The arguments and the requests of one call. First add what it sent to `expressions`."""

    def __init__(
        self, policy: Policy, tool: CustomerData | None, args: Object, replies: Replies, *, refused: bool, failed: bool
    ) -> None:
        """`tool` is None for another client or server.

        A `refused` call sent nothing to show which values are what, and one that `failed` may have sent only some.
        """
        self._policy = policy
        self._tool = tool
        self._args = args
        self._refused = refused
        self._failed = failed
        # What each other text of the arguments became, if it changed.
        self._texts: dict[str, str] = {}
        self._row: Object = {}
        self._settings = AskedSettings(policy)
        self.expressions = PrivateExpressions(policy, args, replies, self._settings)
        for name, value in args.items():
            if tool and tool.arguments.get(name, Holds.FILTERS) is Holds.FILTERS:
                self._settings.add_filters(value, name)

    def arguments(self) -> Object:
        for text in jsontext.strings(self._args):
            # A text search sends its text in lower case, in which a secret would not be known.
            if text.lower() in self.expressions.strings and (redacted := self._policy.without_secrets(text)) != text:
                self.expressions.strings[text.lower()] = redacted
        return self._arguments(self._args)

    def sent(self, value: Any) -> Any:
        """Returns a part of a request, or a question to the backend. Ask for `arguments` first."""
        if isinstance(value, list):
            return [self.sent(item) for item in value]
        if isinstance(value, dict):
            if self._row and value.keys() == self._row.keys():
                return self._row
            return {key: self.sent(member) for key, member in value.items()}
        if not isinstance(value, str):
            return value
        if value in self.expressions.added:
            return self.expressions.hidden(value)
        return self._texts.get(value, value) if self._tool else self._policy.text(value)

    def value(self, name: str, value: Any) -> Any:
        """Returns an argument of a saved query, whose field shows only in the expression that it was put in."""
        if not self.expressions.added or isinstance(value, list | dict):
            return self._filters(value, name)
        if not isinstance(value, str) or value in self.expressions.strings:
            return self.expressions.as_sent(value)
        text = dates.as_iso(value.strip())
        with suppress(ArithmeticError):
            return self.expressions.numbers.get(Decimal(text), value)
        with suppress(ValueError):
            guid = str(UUID(text))
            return (
                value
                if self.expressions.strings.get(guid) == guid
                else self.expressions.strings.get(guid) or self._unsent(value, name)
            )
        with suppress(ValueError):
            return self.expressions.time_as_sent(value, text)
        # Any other text was not sent, as the call failed first.
        return value if windows.is_relative(text) else self._unsent(value, name)

    def _arguments(self, args: Object) -> Object:
        return {name: self._argument(name, value) for name, value in args.items()}

    def _argument(self, name: str, value: Any) -> Any:
        if self._tool is None:
            return self._policy.data({name: jsontext.map_leaves(value, self.expressions.as_sent)})[name]
        if name not in self._tool.arguments:
            return self._unknown(name, value)
        match self._tool.arguments[name]:
            case Holds.FILTERS:
                return self._filters(value)
            case Holds.EXPRESSION if isinstance(value, str):
                self.expressions.add(value, failed=self._refused, is_written=True)
                return self.expressions.hidden(value)
            case Holds.VALUE:
                return self.value(name, value)
            case Holds.ROW:
                return self._properties(value)
            case Holds.EXPRESSION | Holds.TEXT:
                return jsontext.map_leaves(value, self._free_text)
        # Data can be put where a name belongs, which is then why the call was refused.
        if self._refused and name != "profile":
            return jsontext.map_strings(value, partial(unparsed, self._policy))
        return jsontext.map_strings(value, self._policy.without_secrets)

    def _unknown(self, name: str, value: Any) -> Any:
        """Returns an envelope round the real arguments, or a misspelt parameter that could hold anything."""
        inner = jsontext.loads_or_text(value) if isinstance(value, str) else value
        if not (self._tool and isinstance(inner, dict) and inner.keys() & self._tool.arguments.keys()):
            return self._filters(value, name)
        if isinstance(value, str):
            return jsontext.edit(value, self._arguments)
        return self._arguments(value)

    def _filters(self, value: Any, field: str = "") -> Any:
        """Returns filters in any form that a client sends, right or wrong."""
        if isinstance(value, list):
            return [self._filters(each, field) for each in value]
        if isinstance(value, dict):
            return {key: self._filter_member(value, key) for key in value}
        if isinstance(value, str) and value.lstrip().startswith(("[", "{")) and value not in self.expressions.strings:
            with suppress(ValueError):
                return jsontext.edit(value, lambda parsed: self._filters(parsed, field))
        if (hidden := self._settings.hidden(value, [field])) != value and not self.expressions.may_have_been_sent(
            value
        ):
            return hidden
        if self._refused:
            return self._unsent(value, field)
        if not self.expressions.added:
            # An imported call has sent nothing, so only the field that a filter names tells what its value is.
            hidden = self._policy.field(field, value)
            return self._policy.text(value) if hidden == value and isinstance(value, str) else hidden
        if self._failed and not self.expressions.may_have_been_sent(value):
            hidden = self._policy.field(field.rpartition(".")[2], value, tables_in(self.expressions.added))
            return self._unsent(value, field) if hidden == value else hidden
        if isinstance(value, str) and dates.is_date(value) and value not in self.expressions.strings:
            return self._policy.field(field.rpartition(".")[2], value, tables_in(self.expressions.added))
        return self.expressions.as_sent(value)

    def _filter_member(self, filter_: Object, key: str) -> Any:
        value = filter_[key]
        is_name = key in ("field", "op") and isinstance(value, str) and _FIELD.fullmatch(value)
        if is_name or (key != "value" and value in get_args(Operator)):
            return value
        return self._filters(value, str(filter_.get("field", key)))

    def _unsent(self, value: Any, field: str) -> Any:
        hidden = self._policy.field(field, value)
        # A number stays one, or the call would be refused for a new reason.
        if hidden != value or not isinstance(value, str) or not isinstance(jsontext.loads_or_text(value.lower()), str):
            return hidden
        return self._policy.unknown_fields.in_text(self._policy.text(value))

    def _properties(self, value: Any) -> Any:
        row = jsontext.loads_or_text(value) if isinstance(value, str) else value
        if not isinstance(row, dict):
            return self._policy.unknown_data(value)
        (self._row,) = self._policy.rows([row])
        return value if self._row == row else self._row

    def _free_text(self, value: Any) -> Any:
        text = spelling(value)
        if text is None:
            return value
        hidden = self.expressions.as_sent(text)
        if hidden == text and text not in self.expressions.strings and text.lower() not in self.expressions.strings:
            hidden = self._policy.text(text)
        if hidden == text:
            return value
        # It may be sent outside an expression too, as a trace sends its code to the search index.
        return self._texts.setdefault(text, str(hidden))
