"""Masks the values in the expressions that a call sent, and remembers what each became."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from wmsdiag.base import jsontext
from wmsdiag.base.jsontext import Object
from wmsdiag.linq import dates, literals, strings
from wmsdiag.linq.literals import Kind
from wmsdiag.linq.syntax import CSharpSyntaxError
from wmsdiag.linq.tables import Field
from wmsdiag.privacy.asked_settings import AskedSettings
from wmsdiag.privacy.names import looks_secret, names_a_secret
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.pseudonyms import is_pseudonym
from wmsdiag.privacy.queries import code_of, origins_in, tables_in
from wmsdiag.privacy.replies import Replies
from wmsdiag.privacy.secret_fields import is_value_key

_DAY_LENGTH = len("2026-08-24")
_SEARCHED = "searches for hidden values"


class PrivateExpressions:
    """The expressions of one call. Add them all before asking what any of them, or a value in them, becomes."""

    def __init__(self, policy: Policy, args: Object, replies: Replies, settings: AskedSettings) -> None:
        self.added: list[str] = []
        # What each string of the expressions became, and each number.
        self.strings: dict[str, str] = {}
        self.numbers: dict[Decimal, Any] = {}
        self._policy = policy
        self._args = args
        self._replies = replies
        self._settings = settings
        # The fields for whose sake each time in the expressions was masked.
        self._times: dict[str, Sequence[str]] = {}
        # For each constant of the written expressions: the members that it meets anywhere in them.
        self._written: dict[str | None, frozenset[str]] = {}

    def add(self, expression: str, *, failed: bool = False, is_written: bool = False) -> None:
        """Decides on each value of an expression by the fields that it is compared with.

        One that a person has written may use a value in any way. In one that a tool builds, a constant that is not
        compared with a field is the tool's own, and a replay sends it as it is.
        """
        self.added.append(expression)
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
            if hidden != text or text not in self.strings:
                self.strings[text] = hidden

    def hidden(self, expression: str) -> str:
        def private(text: str) -> str:
            hidden = self.strings.get(text, text)
            # A replay of a text search sends the new text in lower case, too.
            search = rf"\.ToLower\(\)\.(Contains|IndexOf)\({re.escape(literals.string(text))}\)"
            is_searched = hidden != text and re.search(search, expression)
            return hidden.lower() if is_searched else hidden

        code = code_of(expression)
        try:
            hidden = strings.replaced(self._with_constants(expression), private)
        except CSharpSyntaxError:
            return unparsed(self._policy, expression)
        return hidden + expression.removeprefix(code)

    def time_as_sent(self, value: str, text: str) -> Any:
        """Returns a time as it became in the expressions. Raises ValueError if its ISO `text` is no time."""
        day = date.fromisoformat(text[:_DAY_LENGTH])
        for time, fields in self._times.items():
            # It may have been moved to the zone of its field.
            if abs(date.fromisoformat(time[:_DAY_LENGTH]) - day) <= timedelta(days=1):
                return self._in_fields(value, fields, tables_in(self.added))
        return value

    def as_sent(self, value: Any) -> Any:
        """Returns a value as it became in the expression that it was sent in."""
        text = spelling(value)
        if text is None:
            return value
        for sent in (text, text.lower()):
            if sent in self.strings:
                return value if self.strings[sent] == sent else self.strings[sent]
        with suppress(ArithmeticError):
            if Decimal(text) in self.numbers:
                return self.numbers[Decimal(text)]
        return self._policy.without_secrets(value) if isinstance(value, str) else value

    def may_have_been_sent(self, value: Any) -> bool:
        """Returns False for a filter's value that no expression has, because the call failed in an earlier query."""
        text = str(spelling(value) or value)
        if text in self.strings or text.lower() in self.strings:
            return True
        for expression in self.added:
            with suppress(CSharpSyntaxError):
                for constant in strings.constants(code_of(expression)):
                    if _is_written_for(constant, text):
                        return True
        return False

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
            self.numbers[Decimal(str(number))] = hidden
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


def unparsed(policy: Policy, text: str) -> str:
    """Returns a text that could not be read as C# or as names, without the data that it may hold."""
    # A list of names may come as JSON text, whose quotes mean nothing.
    if not isinstance(jsontext.loads_or_text(text), list):
        text = policy.unknown_fields.between_quotes(text)
    return policy.text(text)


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


def spelling(value: Any) -> str | None:
    with suppress(ValueError):
        return literals.as_text(value)
    # A fraction that came over MCP has lost its spelling.
    return repr(value) if isinstance(value, float) else None
