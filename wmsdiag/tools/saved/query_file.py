"""A saved query and its YAML file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import Field, field_validator, model_validator

from wmsdiag.analysis.checks.model import Severity
from wmsdiag.base import yamltext
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import clip, printable
from wmsdiag.base.suggest import closest, did_you_mean, unknown_name
from wmsdiag.base.validation import Invalid, Location, Model, validate
from wmsdiag.linq import guard, literals, tree
from wmsdiag.linq.raw import RawQuery
from wmsdiag.linq.syntax import CSharpSyntaxError
from wmsdiag.linq.templates import Template
from wmsdiag.tools.arguments import ENVELOPES, ListArguments
from wmsdiag.tools.saved.parameters import TYPE_NAMES, TYPES, Parameter

# Clients cut a longer description.
_MAX_DESCRIPTION = 1500
# Some clients refuse the whole list of tools for one other name.
_PARAMETER_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")


class _WrittenParameter(Model):
    type: str = Field(description="Its kind.")
    default: Any = Field(None, description="The value that makes it optional, and not required.")
    description: str | None = Field(None, max_length=_MAX_DESCRIPTION, description="Help, or a comment.")

    @model_validator(mode="before")
    @classmethod
    def _not_split_at_a_comma(cls, keys: Any) -> Any:
        """YAML reads the end of `{description: Its code, such as MAD1}` as a key without a value."""
        if isinstance(keys, dict):
            for key, value in keys.items():
                if value is None and key not in cls.model_fields:
                    raise ValueError(f"a comma ends the value before {clip(key, 80)!r}. Put the whole value in quotes")
        return keys


class _WrittenQuery(Model):
    description: str = Field(min_length=1, max_length=_MAX_DESCRIPTION, description="Its title, or a summary.")
    check: Severity | None = Field(None, description="The severity or level of its finding.")
    parameters: dict[str, _WrittenParameter] | None = Field(None, description="Its arguments, args or params.")
    expression: str = Field(description="The query, in LINQ and not SQL.")

    @field_validator("description", mode="before")
    @classmethod
    def _on_one_line(cls, description: Any) -> Any:
        return _one_line(description) if isinstance(description, str) else description

    @field_validator("check", mode="before")
    @classmethod
    def _in_any_case(cls, check: Any) -> Any:
        if check is None:
            raise ValueError("should be 'error' or 'warning'. If this is no check, delete the line")
        if check is False:
            return None
        return check.strip().lower() if isinstance(check, str) else check

    @field_validator("parameters", mode="before")
    @classmethod
    def _written_out(cls, parameters: Any) -> Any:
        """Takes `code: string` for `code: {type: string}`."""
        if parameters is None or parameters == []:
            return None
        if not isinstance(parameters, dict):
            raise ValueError("should have a line for each parameter, such as `warehouse: {type: string}`")
        return {name: {"type": each} if isinstance(each, str) else each or {} for name, each in parameters.items()}


@dataclass(frozen=True, eq=False)
class SavedQuery:
    """A file that can be used."""

    name: str
    # The file's path in its workspace.
    path: str
    description: str
    # The severity of its rows, if they are a finding.
    check: Severity | None
    parameters: Mapping[str, Parameter]
    template: Template

    @property
    def table(self) -> str:
        """The table that it starts from, as written."""
        return tree.table_names(self.template.root)[0]


@dataclass(frozen=True)
class BadFile:
    """A file that cannot be used."""

    name: str
    path: str
    # The whole message: the file, the cause and the next step.
    problem: str
    # False only if the file is known not to ask to be a check.
    may_be_check: bool = True


def parse(text: str, name: str, path: str) -> SavedQuery | BadFile:
    try:
        document = yamltext.load(text)
    except yamltext.YamlError as error:
        return BadFile(name, path, f"{path}:{error.line}: {error}")
    if not isinstance(document.value, dict):
        return BadFile(name, path, f"{path}:1: is not a saved query. It needs a `description` and an `expression`.")
    try:
        written = validate(_WrittenQuery, document.value, noun="key")
        parameters = {key: _parameter(key, each) for key, each in (written.parameters or {}).items()}
        template = _template(written.expression, parameters)
        _check_comments(template, text)
        _check_parameters(template, parameters)
        _check_with_samples(template, parameters, is_check=bool(written.check))
    except Invalid as invalid:
        # A key that is not known may be a misspelt `check`.
        may_be_check = bool(document.value.keys() - {"description", "parameters", "expression"})
        return BadFile(name, path, printable(f"{path}:{document.line_of(invalid.location)}: {invalid}"), may_be_check)
    return SavedQuery(name, path, written.description, written.check, parameters, template)


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _parameter(name: str, written: _WrittenParameter) -> Parameter:
    at: Location = ("parameters", name)
    if not _PARAMETER_NAME.fullmatch(name):
        raise Invalid(at, "a name is up to 64 letters, digits and underscores, with no accent or `@`. Rename it.")
    if name.lower() in ListArguments.model_fields:
        raise Invalid(at, f"every saved query has `{name.lower()}` already. Rename this parameter.")
    if name in ENVELOPES or hasattr(ListArguments, name) or name.startswith(("model_dump", "model_validate")):
        raise Invalid(at, "that name is reserved. Rename this parameter.")
    type_ = TYPES.get(written.type.strip().lower())
    if type_ is None:
        raise Invalid((*at, "type"), unknown_name("type", clip(written.type, 80), TYPE_NAMES).message)
    if written.default is not None:
        try:
            type_.read(written.default)
        except ValueError as error:
            raise Invalid((*at, "default"), f"{error}. Correct the default or the type.") from None
    is_required = "default" not in written.model_fields_set
    return Parameter(type_, _one_line(written.description or ""), is_required, written.default)


def _template(expression: str, parameters: Mapping[str, Parameter]) -> Template:
    at = ("expression",)
    if len(expression) > guard.MAX_CHARACTERS:
        raise Invalid(at, f"has {len(expression):,} characters and the limit is {guard.MAX_CHARACTERS:,}. Shorten it.")
    try:
        return Template(expression, parameters)
    except CSharpSyntaxError as error:
        advice = (
            "Write a C# method chain on Context.<TableName>, after `expression: |` on lines of its own. "
            'Text goes in straight "double quotes", and a comment starts with //.'
        )
        raise Invalid(at, f"cannot be read: {error}. {advice}") from None


def _check_comments(template: Template, file_text: str) -> None:
    """YAML joins the lines of most texts, and a `//` would then hide all the conditions after it."""
    for comment in template.comments:
        if comment.startswith("//") and comment.rstrip() not in file_text:
            problem = "its lines are joined, so a `//` comment hides those after it. Start it with `expression: |`."
            raise Invalid(("expression",), problem)


def _check_parameters(template: Template, parameters: Mapping[str, Parameter]) -> None:
    used = [placeholder.name for placeholder in template.placeholders]
    for name in used:
        if name not in parameters:
            advice = did_you_mean(closest(name, parameters)) or " Add it to `parameters`."
            raise Invalid(("expression",), f"@{name} is not a declared parameter.{advice}")
    for name, parameter in parameters.items():
        if name not in used:
            advice = f"Write @{name} in the expression, outside quotes, or delete the parameter."
            raise Invalid(("parameters", name), f"is not used. {advice}")
        # Left out, it would not lift its condition, but match only the rows that have no value.
        if parameter.is_nullable and name not in template.ready_for_null:
            advice = f"Write `@{name} == null || …` to make its condition optional, or give or delete the default."
            raise Invalid(("parameters", name, "default"), f"is null, which the expression does not ask for. {advice}")


def _check_with_samples(template: Template, parameters: Mapping[str, Parameter], *, is_check: bool) -> None:
    """Puts the expression through the guard, so that a fault shows before anyone calls it."""
    samples: dict[tree.Expression, str] = {}
    for placeholder in template.values:
        type_ = parameters[placeholder.name].type
        samples[placeholder] = literals.written(type_.kind, type_.sample)
    try:
        query = RawQuery(template.filled(samples))
    except ToolError as error:
        raise Invalid(("expression",), error.message) from None
    if is_check and query.is_scalar:
        advice = "Let it give the rows that are wrong, without the closing aggregate, or delete `check`."
        raise Invalid(("check",), f"the expression gives one value, and a check needs rows. {advice}")
