"""The things that every simulated warehouse has, whatever it calls them and however it stores them."""

from dataclasses import dataclass, field

STATUSES = ("Open", "Working", "Blocked", "Closed")
# When the thing happened; when its row was last saved; when it ended, if it has; and a date in the future.
TIME_TYPES = ("event", "saving", "ending", "deadline")
# Only some warehouses have these links and values, each by a trait of this name.
OPTIONAL = {
    "pallet type": "pallet_types",
    "parent": "nested_pallets",
    "updated": "update_times",
    "released": "release_times",
    "pallet count": "fields_that_look_like_links",
}


@dataclass(frozen=True)
class Concept:
    """A kind of thing, which becomes an entity."""

    name: str
    # What people call one by: "code", "number", "delivery number", or nothing.
    code: str | None = None
    # The parent within which a code is unique, if a warehouse reuses codes.
    scope: str | None = None
    # The concept that each of its links leads to, by role. A tuple is for a link by type and id.
    links: dict = field(default_factory=dict)
    # The type of each of its own values: a type of .NET, "enum", or one of TIME_TYPES.
    facts: dict = field(default_factory=dict)
    # The roles of the links that may be empty.
    optional_links: tuple = ()


# Parents come before their children.
_ALL = (
    Concept("warehouse", "code", facts={"description": "String"}),
    Concept("owner", "code", facts={"description": "String"}),
    Concept("pallet type", "code", facts={"height": "Int32"}),
    Concept("location", "code", "warehouse", {"warehouse": "warehouse"}, {"locked": "Boolean", "height": "Int32"}),
    Concept("product", "code", "owner", {"owner": "owner"}, {"description": "String", "weight": "Single"}),
    Concept(
        "pallet",
        "code",
        links={"location": "location", "pallet type": "pallet type", "parent": "pallet"},
        facts={"status": "enum", "weight": "Decimal", "created": "event"},
        optional_links=("parent",),
    ),
    Concept(
        "stock",
        links={"pallet": "pallet", "product": "product"},
        facts={"quantity": "Decimal", "lot": "String", "received": "event", "expiry": "deadline"},
    ),
    Concept(
        "movement",
        links={"pallet": "pallet", "from": "location", "to": "location"},
        facts={"updated": "saving", "moved": "event", "expiry": "deadline"},
    ),
    Concept("hold", links={"pallet": "pallet"}, facts={"description": "String", "held": "event", "released": "ending"}),
    Concept(
        "order",
        "code",
        "owner",
        {"owner": "owner"},
        {"status": "enum", "priority": "Int32", "pallet count": "Int32", "created": "event", "due": "deadline"},
    ),
    Concept("line", "number", "order", {"order": "order", "product": "product"}, {"quantity": "Decimal"}),
    Concept("pick", links={"line": "line", "pallet": "pallet"}, facts={"quantity": "Decimal", "picked": "event"}),
    Concept("delivery head", "delivery number", links={"order": "order"}, facts={"created": "event"}),
    Concept("delivery item", links={"delivery head": "delivery head"}, facts={"weight": "Decimal", "created": "event"}),
    Concept("attachment", links={"object": ("pallet", "order")}, facts={"description": "String", "created": "event"}),
)
CONCEPTS = {concept.name: concept for concept in _ALL}


def is_used(case, name):
    """Returns whether the warehouse has the link or the value of this name."""
    return name not in OPTIONAL or case.has(OPTIONAL[name], 0.3)
