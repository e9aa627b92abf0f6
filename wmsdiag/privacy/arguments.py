"""Applies the policy to a call's arguments and to what it sent, alike in both, so that its recording replays."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, get_args
from uuid import UUID

from wmsdiag.base import jsontext, windows
from wmsdiag.base.jsontext import Object
from wmsdiag.linq import dates, literals, strings
from wmsdiag.linq.build import Operator
from wmsdiag.linq.literals import Kind
from wmsdiag.linq.syntax import CSharpSyntaxError
from wmsdiag.linq.tables import IDENTIFIER, Field
from wmsdiag.privacy.asked_settings import AskedSettings
from wmsdiag.privacy.declarations import CustomerData, Holds
from wmsdiag.privacy.names import looks_secret, names_a_secret
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.pseudonyms import is_pseudonym
from wmsdiag.privacy.queries import code_of, origins_in, tables_in
from wmsdiag.privacy.replies import Replies
from wmsdiag.privacy.secret_fields import is_value_key

_DAY_LENGTH = len("2026-08-24")
# A field's name, or a path to one through links.
_FIELD = re.compile(rf"{IDENTIFIER.pattern}(?:[.:]{IDENTIFIER.pattern}){{0,9}}")
_SEARCHED = "searches for hidden values"


class PrivateArguments:
    """The arguments and the requests of one call. Tell it the expressions that were sent before asking for either."""

    def __init__(
        self, policy: Policy, tool: CustomerData | None, args: Object, replies: Replies, *, refused: bool, failed: bool
    ) -> None:
        """`tool` is None for another client or server.

        A `refused` call sent nothing to show which values are what, and one that `failed` may have sent only some.
        """
        self._policy = policy
        self._tool = tool
        self._args = args
        self._replies = replies
        self._refused = refused
        self._failed = failed
        self._expressions: list[str] = []
        # What each string of the expressions became, and each number.
        self._strings: dict[str, str] = {}
        self._numbers: dict[Decimal, Any] = {}
        # The fields for whose sake each time in the expressions was masked.
        self._times: dict[str, Sequence[str]] = {}
        # What each other text of the arguments became, if it changed.
        self._texts: dict[str, str] = {}
        self._row: Object = {}
        # For each constant of the written expressions: the members that it meets anywhere in them.
        self._written: dict[str | None, frozenset[str]] = {}
        self._settings = AskedSettings(policy)
        for name, value in args.items():
            if tool and tool.arguments.get(name, Holds.FILTERS) is Holds.FILTERS:
                self._settings.add_filters(value, name)

    def add_expression(self, expression: str, *, failed: bool = False, is_written: bool = False) -> None:
        """Decides on each value of an expression by the fields that it is compared with.

        One that a person has written may use a value in any way. In one that a tool builds, a constant that is not
        compared with a field is the tool's own, and a replay sends it as it is.
        """
        self._expressions.append(expression)
        fields: defaultdict[str, list[set[str]]] = defaultdict(list)
        with suppress(CSharpSyntaxError):
            origins = origins_in([expression])
            for text, members in strings.compared(code_of(expression)):
                fields[text].append(_with_origins(members, origins))
                self._settings.add(text, members)
            if is_written:
                for constant in strings.constants(code_of(expression), anywhere=True):
                    if constant.value not in strings.COMMONPLACE:
                        self._written[constant.value] = constant.members | self._written.get(constant.value, set())
            self._with_constants(expression)
        for text, comparisons in fields.items():
            # In `"Ann" == null || x.Name == "Ann"`, only the second says what the text is.
            telling = [each for each in comparisons if each] or comparisons
            tables = tables_in([expression])
            hidden = self._settings.hidden(text, set().union(*telling))
            if hidden == text:
                hidden = self._compared(text, telling, tables, failed=failed, is_written=is_written)
            if hidden != text or text not in self._strings:
                self._strings[text] = hidden

    def arguments(self) -> Object:
        for text in jsontext.strings(self._args):
            # A text search sends its text in lower case, in which a secret would not be known.
            if text.lower() in self._strings and (redacted := self._policy.without_secrets(text)) != text:
                self._strings[text.lower()] = redacted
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
        if value in self._expressions:
            return self._expression(value)
        return self._texts.get(value, value) if self._tool else self._policy.text(value)

    def value(self, name: str, value: Any) -> Any:
        """Returns an argument of a saved query, whose field shows only in the expression that it was put in."""
        if not self._expressions or isinstance(value, list | dict):
            return self._filters(value, name)
        if not isinstance(value, str) or value in self._strings:
            return self._as_sent(value)
        text = dates.as_iso(value.strip())
        with suppress(ArithmeticError):
            return self._numbers.get(Decimal(text), value)
        with suppress(ValueError):
            guid = str(UUID(text))
            return value if self._strings.get(guid) == guid else self._strings.get(guid) or self._unsent(value, name)
        with suppress(ValueError):
            day = date.fromisoformat(text[:_DAY_LENGTH])
            for time, fields in self._times.items():
                # It may have been moved to the zone of its field.
                if abs(date.fromisoformat(time[:_DAY_LENGTH]) - day) <= timedelta(days=1):
                    return self._in_fields(value, fields, tables_in(self._expressions))
            return value
        # Any other text was not sent, as the call failed first.
        return value if windows.is_relative(text) else self._unsent(value, name)

    def _compared(
        self, text: str, comparisons: list[set[str]], tables: tuple[str, ...], *, failed: bool, is_written: bool
    ) -> str:
        policy = self._policy
        fields = sorted(set().union(*comparisons))
        masked_by_pattern = [name for name in fields if policy.masker(tables).covers(name)]
        # A search compares its text with every field, so one that holds phones says nothing about the text.
        is_only_for_hidden = all(any(policy.may_hide(name, tables) for name in each) for each in comparisons)
        if is_only_for_hidden:
            hidden = self._in_fields(text, fields, tables)
        elif self._replies.show(text):
            hidden = text
        else:
            hidden = self._in_fields(text, fields if is_written else masked_by_pattern, tables)
            meets_value = [any(map(is_value_key, each)) for each in comparisons]
            is_setting = all(meets_value) or (any(meets_value) and policy.are_parameters(tables))
            is_unknown = hidden == text == policy.text(text)
            if is_unknown and (self._replies.hide(text) or (is_setting and looks_secret(text))):
                hidden = policy.masker(tables).mask(_SEARCHED, text)
        may_be_misspelt = failed and not all(each and all(map(policy.is_schema_name, each)) for each in comparisons)
        if hidden == text and may_be_misspelt:
            hidden = policy.unknown_fields.in_text(text)
        return str(hidden) if hidden != text else policy.text(text)

    def _in_fields(self, value: Any, fields: Iterable[str], tables: tuple[str, ...]) -> Any:
        # A pseudonym can be turned back on this machine, so masks go before the names of secrets.
        for name in sorted(fields, key=names_a_secret):
            if not names_a_secret(name) or not is_pseudonym(value):
                value = self._policy.field(name, value, tables)
        return value

    def _expression(self, expression: str) -> str:
        def private(text: str) -> str:
            hidden = self._strings.get(text, text)
            # A replay of a text search sends the new text in lower case, too.
            search = rf"\.ToLower\(\)\.(Contains|IndexOf)\({re.escape(literals.string(text))}\)"
            is_searched = hidden != text and re.search(search, expression)
            return hidden.lower() if is_searched else hidden

        code = code_of(expression)
        try:
            hidden = strings.replaced(self._with_constants(expression), private)
        except CSharpSyntaxError:
            return self._unparsed(expression)
        return hidden + expression.removeprefix(code)

    def _with_constants(self, expression: str) -> str:
        """Returns the expression's code with its numbers and dates masked."""
        origins = origins_in([expression])
        tables = tables_in([expression])
        constants = strings.constants(code_of(expression))
        placeholders = _placeholders(constants)

        def masked(constant: strings.Constant, members: frozenset[str]) -> str:
            # The text of a Guid is among the strings.
            if constant.value is None or constant.kind is Kind.GUID or constant in placeholders:
                return constant.source
            fields = sorted(_with_origins(members, origins))
            if constant.kind in (Kind.DATE, Kind.MOMENT):
                value: Any = constant.value
                hidden = self._time(constant.value, fields, tables)
                if hidden != value:
                    self._times[value] = fields
            else:
                value = jsontext.loads_as_spelt(constant.value)
                hidden = self._number(value, fields, tables)
            if hidden == value:
                return constant.source
            source = literals.literal(Field(fields[0]), constant.kind, hidden)
            if "DateTimeKind.Utc" in constant.source:
                return literals.utc_time(dates.parse(hidden).ticks)
            return source

        def as_written(constant: strings.Constant) -> str:
            members = self._written.get(constant.value)
            return masked(constant, members) if members and constant.members else constant.source

        code = strings.constants_replaced(code_of(expression), as_written, anywhere=True)
        return strings.constants_replaced(code, lambda each: masked(each, _members_beside(each, constants)))

    def _number(self, number: Any, fields: Sequence[str], tables: tuple[str, ...]) -> Any:
        hidden = self._in_fields(self._settings.hidden(number, fields), fields, tables)
        if isinstance(hidden, str):
            # A PIN. The expression must stay one of numbers, so it is masked in place of being redacted.
            hidden = self._policy.masker(tables).mask(fields[0], number)
        if hidden != number:
            self._numbers[Decimal(str(number))] = hidden
        return hidden

    def _time(self, time: str, fields: Sequence[str], tables: tuple[str, ...]) -> Any:
        """A filter on a day is sent with the start of the next day, which must follow the day's pseudonym too."""
        given = " ".join(jsontext.strings(self._args))
        day = time[:_DAY_LENGTH]
        with suppress(OverflowError):
            previous = _days_later(time, -1)
            if (
                not dates.parse(time).ticks % dates.TICKS_PER_DAY
                and day not in given
                and previous[:_DAY_LENGTH] in given
            ):
                return _days_later(self._in_fields(previous, fields, tables), 1)
        return self._in_fields(time, fields, tables)

    def _arguments(self, args: Object) -> Object:
        return {name: self._argument(name, value) for name, value in args.items()}

    def _argument(self, name: str, value: Any) -> Any:
        if self._tool is None:
            return self._policy.data({name: jsontext.map_leaves(value, self._as_sent)})[name]
        if name not in self._tool.arguments:
            return self._unknown(name, value)
        match self._tool.arguments[name]:
            case Holds.FILTERS:
                return self._filters(value)
            case Holds.EXPRESSION if isinstance(value, str):
                self.add_expression(value, failed=self._refused, is_written=True)
                return self._expression(value)
            case Holds.VALUE:
                return self.value(name, value)
            case Holds.ROW:
                return self._properties(value)
            case Holds.EXPRESSION | Holds.TEXT:
                return jsontext.map_leaves(value, self._free_text)
        # Data can be put where a name belongs, which is then why the call was refused.
        if self._refused and name != "profile":
            return jsontext.map_strings(value, self._unparsed)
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
        if isinstance(value, str) and value.lstrip().startswith(("[", "{")) and value not in self._strings:
            with suppress(ValueError):
                return jsontext.edit(value, lambda parsed: self._filters(parsed, field))
        if (hidden := self._settings.hidden(value, [field])) != value and not self._may_have_been_sent(value):
            return hidden
        if self._refused:
            return self._unsent(value, field)
        if not self._expressions:
            # An imported call has sent nothing, so only the field that a filter names tells what its value is.
            hidden = self._policy.field(field, value)
            return self._policy.text(value) if hidden == value and isinstance(value, str) else hidden
        if self._failed and not self._may_have_been_sent(value):
            hidden = self._policy.field(field.rpartition(".")[2], value, tables_in(self._expressions))
            return self._unsent(value, field) if hidden == value else hidden
        if isinstance(value, str) and dates.is_date(value) and value not in self._strings:
            return self._policy.field(field.rpartition(".")[2], value, tables_in(self._expressions))
        return self._as_sent(value)

    def _may_have_been_sent(self, value: Any) -> bool:
        """Returns False for a filter's value that no expression has, because the call failed in an earlier query."""
        text = str(_spelling(value) or value)
        if text in self._strings or text.lower() in self._strings:
            return True
        for expression in self._expressions:
            with suppress(CSharpSyntaxError):
                for constant in strings.constants(code_of(expression)):
                    if _is_written_for(constant, text):
                        return True
        return False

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
        text = _spelling(value)
        if text is None:
            return value
        hidden = self._as_sent(text)
        if hidden == text and text not in self._strings and text.lower() not in self._strings:
            hidden = self._policy.text(text)
        if hidden == text:
            return value
        # It may be sent outside an expression too, as a trace sends its code to the search index.
        return self._texts.setdefault(text, str(hidden))

    def _as_sent(self, value: Any) -> Any:
        """Returns a value as it became in the expression that it was sent in."""
        text = _spelling(value)
        if text is None:
            return value
        for sent in (text, text.lower()):
            if sent in self._strings:
                return value if self._strings[sent] == sent else self._strings[sent]
        with suppress(ArithmeticError):
            if Decimal(text) in self._numbers:
                return self._numbers[Decimal(text)]
        return self._policy.without_secrets(value) if isinstance(value, str) else value

    def _unparsed(self, text: str) -> str:
        # A list of names may come as JSON text, whose quotes mean nothing.
        if not isinstance(jsontext.loads_or_text(text), list):
            text = self._policy.unknown_fields.between_quotes(text)
        return self._policy.text(text)


def _with_origins(members: Iterable[str], origins: Mapping[str, set[str]]) -> set[str]:
    """Returns the members and the fields that they come from, since a `Select` can rename a field."""
    fields = set(members) or set(origins.get("", ()))
    for member in members:
        fields |= origins.get(member, set())
    return fields


def _members_beside(constant: strings.Constant, constants: Sequence[strings.Constant]) -> frozenset[str]:
    """In `1500 == 0 || x.Salary == 1500`, only the second comparison says what the first number is."""
    if constant.members:
        return constant.members
    return frozenset().union(*(each.members for each in constants if each.value == constant.value))


def _placeholders(constants: Sequence[strings.Constant]) -> list[strings.Constant]:
    """Returns each 0 and -1 that one field is compared with together. They ask whether a link is unset."""
    found = [each for each in constants if each.value in ("0", "-1")]
    return [each for each in found if any(other.members == each.members and other != each for other in found)]


def _is_written_for(constant: strings.Constant, text: str) -> bool:
    with suppress(ValueError, ArithmeticError):
        if constant.kind in (Kind.DATE, Kind.MOMENT):
            # It may have been moved into the field's zone.
            return abs(dates.parse(str(constant.value)).ticks - dates.parse(text).ticks) <= dates.TICKS_PER_DAY
        if constant.kind is Kind.GUID:
            return UUID(constant.value) == UUID(text)
        return Decimal(str(constant.value)) == Decimal(text)
    return False


def _days_later(time: str, days: int) -> str:
    day = date.fromisoformat(time[:_DAY_LENGTH]) + timedelta(days=days)
    return day.isoformat() + time[_DAY_LENGTH:]


def _spelling(value: Any) -> str | None:
    with suppress(ValueError):
        return literals.as_text(value)
    # A fraction that came over MCP has lost its spelling.
    return repr(value) if isinstance(value, float) else None
