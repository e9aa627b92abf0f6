"""A cassette: what one scenario's sessions were told, and the settings to replay it with."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from http import HTTPStatus

from wmsdiag.config.profiles import DumpContents, Kind, ReplaySettings
from wmsdiag.recording.interactions import Exchange, Interaction, Response
from wmsdiag.wms.contract import default_contract

REVISION = 2


class RecordedSettings(ReplaySettings):
    """What a cassette keeps of one profile."""

    origin: Kind = "live"
    # Which requests the tools make. Release 0.1.0 had revision 1, and did not store it.
    revision: int = 1
    # If it is a dump.
    dump: DumpContents | None = None


@dataclass(frozen=True)
class Cassette:
    """Recorded interactions, and the profiles that had them."""

    # The profile that is active at the start.
    profile: str | None
    profiles: Mapping[str, RecordedSettings]
    interactions: list[Interaction]
    # In place of interactions: why the scenario cannot be recorded on this customer's tenant.
    skipped: str | None = None

    @property
    def origin(self) -> Kind:
        """The most real of its profiles' kinds."""
        origins = {each.origin for each in self.profiles.values()}
        if "live" in origins:
            return "live"
        return "dump" if "dump" in origins else "demo"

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


def _position(interaction: Interaction) -> tuple[int, int, str, str]:
    """By step, then in the contract's order of endpoints, with all else last."""
    order = list(default_contract())
    rank = len(order)
    if isinstance(interaction, Exchange) and interaction.request.endpoint in order:
        rank = order.index(interaction.request.endpoint)
    return interaction.step or 0, rank, interaction.key, interaction.profile or ""


def _is_unauthorized(interaction: Interaction) -> bool:
    return isinstance(interaction, Exchange) and interaction.response.status == HTTPStatus.UNAUTHORIZED
