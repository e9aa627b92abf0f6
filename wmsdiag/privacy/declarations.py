"""How a tool says where customer data stands in its arguments and results."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Protocol


class Holds(Enum):
    """What an argument holds. It goes into the argument's `Annotated` type."""

    FILTERS = "objects with a field, an op and a value"
    EXPRESSION = "C#, whose strings may be data"
    ROW = "values by field name"
    VALUE = "one value, which an expression compares with a field"
    TEXT = "free text, such as something to search for"


@dataclass(frozen=True)
class CustomerData:
    """Where one tool's customer data stands."""

    # Every argument that the tool has. Those that hold no data have None.
    arguments: Mapping[str, Holds | None]
    # The keys of its result that hold rows.
    rows: tuple[str, ...] = ()


class Declared(Protocol):
    """A tool, as far as privacy is concerned with it."""

    @property
    def customer_data(self) -> CustomerData: ...
