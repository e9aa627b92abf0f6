"""`@tool`: the one declaration from which the MCP schema, CLI help, validation and reference page derive."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from wmsdiag.base.jsontext import Object
from wmsdiag.privacy.declarations import CustomerData, Holds
from wmsdiag.tools import arguments
from wmsdiag.tools.arguments import Arguments, TenantArguments
from wmsdiag.tools.budget import Page

# Takes a Session if its arguments are TenantArguments, and else the SessionPool.
Handler = Callable[[Any, Any], Awaitable[Page | Object]]
_ACRONYMS = ("ad", "api", "wms")


@dataclass(frozen=True)
class Tool:
    """A tool as it is listed, validated and called."""

    name: str
    description: str
    model: type[Arguments]
    handler: Handler
    changes: Literal["nothing", "this server", "the warehouse"] = "nothing"
    # Whether a second call with the same arguments changes nothing more.
    idempotent: bool = True
    # The keys of its result that hold a customer's rows.
    rows: tuple[str, ...] = ()
    # Takes the arguments. True if a later page costs about as much as its rows, and False if it repeats all the work.
    has_cheap_pages: Callable[[Any], bool] = lambda args: False

    @cached_property
    def schema(self) -> Object:
        return arguments.flat_schema(self.model)

    @property
    def title(self) -> str:
        """The name as a client shows it to a person, such as "Query WMS entities"."""
        words = self.name.capitalize().split("_")
        return " ".join(word.upper() if word in _ACRONYMS else word for word in words)

    @property
    def reaches_tenant(self) -> bool:
        return issubclass(self.model, TenantArguments)

    @property
    def writes(self) -> bool:
        return self.changes == "the warehouse"

    @property
    def customer_data(self) -> CustomerData:
        """Where a recording must look for data to mask."""
        fields = self.model.model_fields.items()
        holds = {
            name: next((each for each in field.metadata if isinstance(each, Holds)), None) for name, field in fields
        }
        return CustomerData(holds, self.rows)

    def parse(self, given: Mapping[str, Any]) -> Arguments:
        return arguments.parse(self.model, self.schema, given, writes=self.writes)

    async def run(self, target: Any, args: Arguments) -> Page | Object:
        return await self.handler(target, args)


def tool(handler: Handler) -> Tool:
    """Declares a handler as a tool.

    Its docstring is the description: what the tool does, then `Not for …: use <tool>.`, then `Example: {…}`.
    """
    paragraphs = (inspect.getdoc(handler) or "").split("\n\n")
    description = "\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)
    return Tool(handler.__name__, description, handler.__annotations__["args"], handler)


def returns_rows(*keys: str) -> Callable[[Tool], Tool]:
    return lambda declared: replace(declared, rows=keys)


def cheap_pages(when: Callable[[Any], bool] = lambda args: True) -> Callable[[Tool], Tool]:
    """Has `call --all` read a tool page by page, and not in one go. Each `Page` of it must have a `source`."""
    return lambda declared: replace(declared, has_cheap_pages=when)


def changes(what: Literal["this server", "the warehouse"], *, idempotent: bool = False) -> Callable[[Tool], Tool]:
    return lambda declared: replace(declared, changes=what, idempotent=idempotent)
