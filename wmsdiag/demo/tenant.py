"""The whole state of the demo tenant. Change an attribute, and the next request sees it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from wmsdiag import demo
from wmsdiag.demo.model import Row, StoredTable
from wmsdiag.demo.seed.catalog import seed_entities
from wmsdiag.demo.seed.dictionary import seed_dictionary

__all__ = ["StoredTable", "Tenant"]


@dataclass
class Tenant:
    """The demo tenant's credentials and data, and the logins and commands that it has received."""

    name: str = demo.TENANT
    username: str = demo.USERNAME
    password: str = demo.PASSWORD
    client_id: str = demo.CLIENT_ID
    client_secret: str = demo.CLIENT_SECRET
    entities: dict[str, StoredTable] = field(default_factory=seed_entities, repr=False)
    indexed: bool = False
    tokens: set[str] = field(default_factory=set)
    logins: int = 0
    commands: list[Any] = field(default_factory=list)

    @cached_property
    def dictionary(self) -> dict[str, list[Row]]:
        """The elements of each AD kind. Built on first use, because it costs more than all the rest."""
        return seed_dictionary()
