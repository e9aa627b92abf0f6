"""The syntax of a step's `expect` and `symptom`."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from wmsdiag.base.jsontext import Numeral, Object, compact, walk
from wmsdiag.base.validation import Model
from wmsdiag.harness.subsets import BOUNDS, is_comparison
from wmsdiag.linq.build import order_term

# Stands for the code of an error that is known only by its text.
ANY_ERROR = "any"
# What other query languages call the comparisons.
_MISSPELT = {"gte": "ge", "lte": "le", "neq": "ne", ">": "gt", ">=": "ge", "<": "lt", "<=": "le", "!=": "ne"}


def spelling(value: Any) -> Any:
    """Turns a number back into the text that was typed."""
    if isinstance(value, Numeral):
        return value.spelling
    if isinstance(value, int | float):
        return compact(value)
    return value


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _with_sound_comparisons(subset: Object) -> Object:
    """Refuses a comparison that nothing could meet, which in `none` or a symptom would pass for ever."""
    for part in walk(subset):
        if isinstance(part, dict) and part and part.keys() <= {*_MISSPELT, *BOUNDS, "ne"}:
            for name in part.keys() & _MISSPELT.keys():
                raise ValueError(f"There is no comparison {name!r}. Write `{_MISSPELT[name]}`")
        if is_comparison(part):
            for name in part.keys() & BOUNDS.keys():
                if isinstance(part[name], bool) or not isinstance(part[name], int | float | str):
                    raise ValueError(f"`{name}` takes a number, a date or a text, not {compact(part[name])}")
    return subset


def _order_terms(terms: list[str]) -> list[str]:
    for term in terms:
        if order_term(term) is None:
            raise ValueError(f"{term!r} should be `Field` or `Field desc`, one per item")
    return terms


Text = Annotated[str, BeforeValidator(spelling)]
Texts = Annotated[list[Annotated[Text, Field(min_length=1)]], BeforeValidator(_as_list)]
Subset = Annotated[Object, AfterValidator(_with_sound_comparisons)]


class Items(Model):
    """What is true of a result's items."""

    every: Subset | None = Field(None, description="A subset of all items.")
    none: Subset | None = Field(None, description="A subset of no item.")
    first: Subset | None = Field(None, description="A subset of the first item.")
    sorted_by: Annotated[Texts, AfterValidator(_order_terms)] = Field([], description="Their order, as fields.")
    unique: Texts = Field([], description="Fields that together have no duplicate.")


class Expect(Model):
    """A behaviour of a step: the right one in `expect`, and the wrong one in `symptom`."""

    result: Subset | None = Field(None, description="A subset of the result.")
    error: str | None = Field(None, description="The error's code, or `any`. Without it, the step must succeed.")
    items: Items | None = Field(None, description="What is true of the result's rows.")
    contains: Texts = Field([], description="Text in the result or the error.")
    not_contains: Texts = Field([], description="Text that is absent from the result or the error.")
    max_chars: int | None = Field(None, ge=0, description="The result's largest size.")
    min_chars: int | None = Field(None, ge=0, description="The result's smallest size.")
    sent: Texts = Field([], description="Text in the step's requests.")
    requests: int | None = Field(None, ge=0, description="How many requests it makes, logins aside.")

    def as_written(self) -> Object:
        """The keys that were given, as a scenario's file has them."""
        return self.model_dump(exclude_defaults=True)
