"""Masks a call's arguments and the texts that it sent, each the same way in both."""

from contextlib import suppress
from typing import Any

from wmsdiag.base import jsontext
from wmsdiag.base.jsontext import Object
from wmsdiag.linq import literals, strings
from wmsdiag.linq.syntax import CSharpSyntaxError
from wmsdiag.linq.tables import IDENTIFIER
from wmsdiag.privacy.declarations import CustomerData, Holds
from wmsdiag.privacy.masking import Masker


class ArgumentMasker:
    """For one call. A `refused` call sent nothing, so nothing tells which of its values are harmless."""

    def __init__(self, masker: Masker, tool: CustomerData | None, *, refused: bool) -> None:
        self.masker = masker
        self._pseudonyms = masker.pseudonyms
        self._tool = tool
        self._refused = refused
        # What each string of the call's expressions became.
        self._in_expressions: dict[str, str] = {}
        # What each other text of its arguments became, if it changed.
        self._in_arguments: dict[str, str] = {}
        self._expressions: set[str] = set()

    def add_expression(self, expression: str, *, failed: bool) -> None:
        """Decides on each string: it is masked if it may be compared with a masked field, or was masked before."""
        self._expressions.add(expression)
        with suppress(CSharpSyntaxError):
            # Once selected, a masked field can be compared under any name.
            is_renamed = any(map(self.masker.covers, strings.returned_members(_code(expression))))
            for text, members in strings.compared(_code(expression)):
                may_be_misspelt = failed and not (members and all(map(self._pseudonyms.is_schema_name, members)))
                if is_renamed or may_be_misspelt or any(map(self.masker.covers, members)):
                    self._in_expressions[text] = self._pseudonyms.of(text)
                else:
                    self._in_expressions.setdefault(text, self._pseudonyms.in_text(text))

    def mask(self, args: Object) -> Object:
        return {name: self._argument(name, value) for name, value in args.items()}

    def as_sent(self, text: str) -> str:
        """Masks a text of a request."""
        if text in self._expressions:
            return self._expression(text)
        return self.as_in_arguments(text) if self._tool else self._pseudonyms.in_text(text)

    def as_in_arguments(self, text: str) -> str:
        return self._in_arguments.get(text, text)

    def _argument(self, name: str, value: Any) -> Any:
        if self._tool is None:
            return jsontext.map_leaves(self.masker.fields({name: value})[name], self._sent_value)
        if name not in self._tool.arguments:
            return self._unknown(value)
        match self._tool.arguments[name]:
            case Holds.FILTERS:
                return self._filters(value)
            case Holds.EXPRESSION if isinstance(value, str):
                self.add_expression(value, failed=self._refused)
                return self._expression(value)
            case Holds.ROW:
                return self._row(value)
            case Holds.EXPRESSION | Holds.TEXT:
                return jsontext.map_leaves(value, self._free_text)
        # Data can be put where a name belongs, which is then why the call was refused.
        if self._refused and name != "profile":
            return jsontext.map_strings(value, self._unparsed)
        return value

    def _unknown(self, value: Any) -> Any:
        """An envelope round the real arguments, or a misspelt parameter that could hold anything."""
        inner = jsontext.loads_or_text(value) if isinstance(value, str) else value
        if not (self._tool and isinstance(inner, dict) and inner.keys() & self._tool.arguments.keys()):
            return self._filters(value)
        return jsontext.edit(value, self.mask) if isinstance(value, str) else self.mask(value)

    def _filters(self, value: Any, field: str = "") -> Any:
        """Filters in any form that a client sends, right or wrong."""
        if isinstance(value, list):
            return [self._filters(each, field) for each in value]
        if isinstance(value, dict):
            return {key: self._filter_member(value, key) for key in value}
        if isinstance(value, str) and value.lstrip().startswith(("[", "{")) and value not in self._in_expressions:
            with suppress(ValueError):
                return jsontext.edit(value, lambda parsed: self._filters(parsed, field))
        if not self._refused:
            return self._sent_value(value)
        text = _spelling(value)
        # Another field's number stays one, or the call would be refused for a new reason.
        if text in (None, "null") or (_is_number_or_flag(text) and not self.masker.covers(field)):
            return value
        return self.masker.unreadable(text)

    def _filter_member(self, filter_: Object, key: str) -> Any:
        value = filter_[key]
        if key in ("field", "op") and isinstance(value, str) and IDENTIFIER.fullmatch(value):
            return value
        return self._filters(value, str(filter_.get("field", key)))

    def _row(self, value: Any) -> Any:
        row = jsontext.loads_or_text(value) if isinstance(value, str) else value
        if not isinstance(row, dict):
            return self.masker.everything(value)
        pairs = zip(jsontext.strings(row), jsontext.strings(self.masker.row(row)), strict=True)
        self._in_arguments |= {old: new for old, new in pairs if new != old}
        return jsontext.map_strings(row, self.as_in_arguments)

    def _free_text(self, value: Any) -> Any:
        if (text := _spelling(value)) is None:
            return value
        masked = self._sent_value(text) if self._in_expressions else self._pseudonyms.in_text(text)
        if masked == text:
            return value
        # It may be sent outside an expression too, as a trace sends its code to the search index.
        return self._in_arguments.setdefault(text, masked)

    def _sent_value(self, value: Any) -> Any:
        """Masks a value as the string that it was sent as. One that went as a number or a date stays."""
        if (text := _spelling(value)) is None:
            return value
        # A text search sends its text in lower case.
        for sent in (text, text.lower()):
            if sent in self._in_expressions:
                return value if self._in_expressions[sent] == sent else self._in_expressions[sent]
        return value

    def _expression(self, expression: str) -> str:
        code = _code(expression)
        try:
            return strings.replaced(code, self._in_expressions.__getitem__) + expression.removeprefix(code)
        except CSharpSyntaxError:
            return self._unparsed(expression)

    def _unparsed(self, text: str) -> str:
        # A list of names may come as JSON text, whose quotes mean nothing.
        if not isinstance(jsontext.loads_or_text(text), list):
            text = self.masker.between_quotes(text)
        return self._pseudonyms.in_text(text)


def _code(expression: str) -> str:
    """Without a closing semicolon, which the tools take and the parser does not."""
    return expression.rstrip("; \r\n\t")


def _spelling(value: Any) -> str | None:
    with suppress(ValueError):
        return literals.as_text(value)
    return None


def _is_number_or_flag(text: str) -> bool:
    return not isinstance(jsontext.loads_or_text(text.lower()), str)
