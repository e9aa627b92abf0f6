"""A cassette: what one scenario's sessions were told, and the settings to replay it with."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from http import HTTPStatus

from wmsdiag import __version__
from wmsdiag.config.profiles import DumpContents, Kind, ReplaySettings
from wmsdiag.recording.interactions import Exchange, Interaction, Response
from wmsdiag.wms.contract import default_contract


class RecordedSettings(ReplaySettings):
    """What a cassette keeps of one profile."""

    origin: Kind = "live"
    # Tells which real tenant it is, whatever its profile is called, without naming it.
    fingerprint: str | None = None
    # What the dump held, if the profile is one.
    dump: DumpContents | None = None

    @property
    def has_made_up_data(self) -> bool:
        """True for the demo tenant or a simulated one, and for a dump of either."""
        return (self.dump or self).origin in ("demo", "simulated")


@dataclass(frozen=True)
class Cassette:
    """Recorded interactions, and the profiles that had them."""

    # The profile that is active at the start.
    profile: str | None
    profiles: Mapping[str, RecordedSettings]
    interactions: list[Interaction]
    # In place of interactions: why the scenario cannot be recorded on this customer's tenant.
    skipped: str | None = None
    # The release of wmsdiag that recorded it, or None if stock vcrpy did.
    recorded_by: str | None = __version__
    # True if its file is in an earlier format or stock vcrpy's, and so may hold what today's privacy policy hides.
    needs_upgrade: bool = False

    @property
    def is_from_earlier_release(self) -> bool:
        return self.recorded_by is not None and _release_number(self.recorded_by) < _release_number(__version__)

    @property
    def origin(self) -> Kind:
        """The origin is `live` if any profile is a real tenant, else `dump`, `simulated` or `demo`, in that order."""
        origins = {each.origin for each in self.profiles.values()}
        for origin in ("live", "dump", "simulated"):
            if origin in origins:
                return origin
        return "demo"

    @property
    def is_made_up(self) -> bool:
        """True if the demo tenant or a simulated one gave all its answers."""
        return self.origin in ("demo", "simulated")

    @property
    def is_from_copy(self) -> bool:
        """True if a dump gave some of its answers, and no real tenant gave any."""
        return self.origin == "dump"

    def as_the_tenant_answered(self) -> "Cassette":
        """The cassette without what a dump has filled in."""
        return replace(self, interactions=[each for each in self.interactions if not each.from_dump])

    def settled(self) -> "Cassette":
        """The same answers, without the traces of timing: the order of parallel requests, and token renewals."""
        ordered = sorted(self.interactions, key=_position)
        kept: list[Interaction] = []
        last_login: dict[str | None, Response] = {}
        for each, following in zip(ordered, [*ordered[1:], None], strict=False):
            if isinstance(each, Exchange) and each.request.is_login:
                if each.response.is_success and last_login.get(each.profile) == each.response:
                    continue
                last_login[each.profile] = each.response
            elif _is_unauthorized(each) and following and _position(following) == _position(each):
                continue
            kept.append(each)
        return replace(self, interactions=kept)


def _release_number(release: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", release)[:3]]


def _position(interaction: Interaction) -> tuple[int, int, str, str]:
    """Sorts interactions by step, then in the contract's order of endpoints, with all else last."""
    order = list(default_contract())
    rank = len(order)
    if isinstance(interaction, Exchange) and interaction.request.endpoint in order:
        rank = order.index(interaction.request.endpoint)
    return interaction.step or 0, rank, interaction.key, interaction.profile or ""


def _is_unauthorized(interaction: Interaction) -> bool:
    return isinstance(interaction, Exchange) and interaction.response.status == HTTPStatus.UNAUTHORIZED
