"""Choosing between customers."""

from pydantic import Field

from wmsdiag.errors import ToolError
from wmsdiag.jsontext import Object
from wmsdiag.tools.arguments import Arguments, PageArguments
from wmsdiag.tools.budget import Page
from wmsdiag.tools.declaration import changes, tool
from wmsdiag.tools.session import Desk


@tool
async def list_wms_profiles(desk: Desk, args: PageArguments) -> Page:
    """List the configured profiles, one for each customer's tenant, and which is active.

    Not for changing the active one: use switch_wms_profile. Example: {}
    """
    return Page.of([_describe(desk, name) for name in desk.profiles], args.offset, args.limit)


@tool
async def get_current_wms_profile(desk: Desk, args: Arguments) -> Object:
    """Show the active profile: the tenant that a call without `profile` reaches.

    Not for the other customers: use list_wms_profiles. Example: {}
    """
    return _describe(desk, desk.known(desk.active))


class SwitchArguments(Arguments):
    profile: str = Field(description="A name from list_wms_profiles.")


@changes("this server")
@tool
async def switch_wms_profile(desk: Desk, args: SwitchArguments) -> Object:
    """Make another profile the active one, with fresh caches and a new login. This affects every conversation that
    shares this server.

    Not for one call on another tenant: use the `profile` of query_wms_entities and the like.
    Example: {"profile": "demo"}
    """
    if not desk.switchable:
        raise ToolError("switch_refused", "Over HTTP, clients share this server. Pass `profile` in each call instead.")
    desk.switch(args.profile)
    return _describe(desk, args.profile)


def _describe(desk: Desk, name: str) -> Object:
    shown = desk.profiles[name].model_dump(include={"url", "tenant", "username", "application", "writes"})
    return {"name": name, "active": name == desk.active, **shown, "note": desk.notices.get(name)}
