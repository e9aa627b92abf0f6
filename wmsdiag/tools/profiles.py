"""Choosing between customers."""

from pydantic import Field

from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.config.profiles import DumpProfile
from wmsdiag.tools.arguments import Arguments, PageArguments
from wmsdiag.tools.budget import Page
from wmsdiag.tools.declaration import changes, tool
from wmsdiag.tools.session import SessionPool


@tool
async def list_wms_profiles(pool: SessionPool, args: PageArguments) -> Page:
    """List the profiles, one for each tenant and dump, and which is active.

    Not for switching: use switch_wms_profile. Example: {}
    """
    if pool.setup_advice:
        current_call.get().warn("setup", pool.setup_advice)
    return Page.of([_describe(pool, name) for name in pool.profiles], args.offset, args.limit)


@tool
async def get_current_wms_profile(pool: SessionPool, args: Arguments) -> Object:
    """Show the active profile: the tenant that a call without `profile` reaches.

    Not for the others: use list_wms_profiles. Example: {}
    """
    return _describe(pool, pool.known(pool.active))


class SwitchArguments(Arguments):
    """The arguments of switch_wms_profile."""

    profile: str = Field(description="A name from list_wms_profiles.")


@changes("this server", idempotent=True)
@tool
async def switch_wms_profile(pool: SessionPool, args: SwitchArguments) -> Object:
    """Make another profile active, with fresh caches, for every conversation on this server.

    Not for a single call: use the `profile` of query_wms_entities and the like.
    Example: {"profile": "demo"}
    """
    if not pool.switchable:
        raise ToolError("switch_refused", "Over HTTP, clients share this server. Pass `profile` in each call instead.")
    pool.switch(args.profile)
    return _describe(pool, args.profile)


def _describe(pool: SessionPool, name: str) -> Object:
    profile = pool.profiles[name]
    if isinstance(profile, DumpProfile):
        shown = profile.model_dump(include={"application", "writes", "mask"})
        if profile.problem:
            shown["problem"] = profile.problem
        elif profile.contents:
            shown |= profile.contents.model_dump()
    else:
        shown = profile.model_dump(include={"url", "tenant", "username", "application", "writes"})
    return {"name": name, "active": name == pool.active, **shown, "note": pool.notices.get(name)}
