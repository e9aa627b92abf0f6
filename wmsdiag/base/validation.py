"""Validates data against a model, and says what is wrong in words. Serves arguments, settings and files."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from wmsdiag.base.jsontext import clip, compact
from wmsdiag.base.suggest import closest, did_you_mean, valid_names

Location = tuple[str | int, ...]
REQUIRED = "is required."


class Model(BaseModel):
    """Frozen data that takes no unknown key and converts no type."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True, allow_inf_nan=False)


M = TypeVar("M", bound=Model)


class Invalid(Exception):
    """Data that does not fit its model: where, and why."""

    def __init__(
        self,
        location: Location,
        problem: str,
        *,
        unknown: bool = False,
        suggestions: Sequence[str] = (),
        valid: Sequence[str] = (),
    ) -> None:
        # An unknown key is named by its problem, so the prefix is only where it stands.
        where = dotted(location[:-1] if unknown else location)
        super().__init__(f"{where}: {problem}" if where else problem)
        self.location = location
        self.problem = problem
        self.unknown = unknown
        self.suggestions = list(suggestions)
        self.valid = list(valid)


def dotted(location: Location) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location).removeprefix(".")


def validate(model: type[M], data: Any, *, noun: str) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A misspelt key also makes the right one missing, and the misspelling is the cause.
        first = min(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden")
    # pydantic also names the branch of a union that it tried.
    location = tuple(step for step in first["loc"] if step not in ("bool", "str", "bytes", "dict", "list"))
    if first["type"] == "extra_forbidden":
        raise _unknown_key(_model_at(model, location[:-1]), location, noun)
    if first["type"] == "missing":
        raise Invalid(location, REQUIRED)
    if first["type"] == "value_error":
        raise Invalid(location, f"{str(first['ctx']['error']).rstrip('.')}.")
    problem = re.sub(r"^(Input|String|List) | or instance of \w+| after validation.*", "", first["msg"])
    suggestions = []
    if first["type"] == "literal_error":
        suggestions = closest(str(first["input"]), re.findall(r"'(\w+)'", problem))
    given = clip(compact(first["input"]) if _is_json(first["input"]) else str(first["input"]), 80)
    raise Invalid(location, f"{problem}, not {given}.{did_you_mean(suggestions)}", suggestions=suggestions)


def _is_json(value: Any) -> bool:
    return value is None or isinstance(value, str | int | float)


def _unknown_key(model: type[Model], location: Location, noun: str) -> Invalid:
    key = str(location[-1])
    fields = model.model_fields
    # `lines` is nothing like `count`, but the description of `count` starts with "How many lines".
    word = re.compile(rf"\b{re.escape(key.replace('_', ' '))}\b", re.IGNORECASE)
    described: dict[str, int] = {}
    for name, field in fields.items():
        if hit := word.search(field.description or ""):
            described[name] = hit.start()
    suggestions = closest(key, fields) or sorted(described, key=described.__getitem__)[:1]
    problem = f"Unknown {noun} {clip(key, 80)!r}.{did_you_mean(suggestions)}{valid_names(list(fields) or ['none'])}"
    return Invalid(location, problem, unknown=True, suggestions=suggestions, valid=list(fields))


def _model_at(model: type[Model], location: Location) -> type[Model]:
    for step in location:
        if isinstance(step, str) and step in model.model_fields:
            model = next(_models_in(model.model_fields[step].annotation), model)
    return model


def _models_in(annotation: Any) -> Iterator[type[Model]]:
    if isinstance(annotation, type) and not get_args(annotation) and issubclass(annotation, Model):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
