"""How a tool says where customer data stands in its arguments and results."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum


class Holds(Enum):
    """What an argument holds. It goes into the argument's `Annotated` type."""

    FILTERS = "objects with a field, an op and a value"
    EXPRESSION = "C#, whose strings may be data"
    ROW = "values by field name"
    TEXT = "free text, such as something to search for"


@dataclass(frozen=True)
class CustomerData:
    """Where one tool's customer data stands."""

    # Every argument that the tool has. Those that hold no data have None.
    arguments: Mapping[str, Holds | None]
    # The keys of its result that hold rows.
    rows: tuple[str, ...] = ()
