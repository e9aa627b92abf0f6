"""A cassette: what one scenario's sessions were told, and the settings to replay it with."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Literal

from wmsdiag.config import Behaviour
from wmsdiag.replay.entries import Entry, Exchange, Response
from wmsdiag.wms.contract import default_contract


class Recorded(Behaviour):
    origin: Literal["demo", "live"] = "live"


@dataclass(frozen=True)
class Cassette:
    # The profile that is active at the start.
    profile: str | None
    profiles: Mapping[str, Recorded]
    entries: list[Entry]

    @property
    def origin(self) -> str:
        return "demo" if all(each.origin == "demo" for each in self.profiles.values()) else "live"

    def settled(self) -> "Cassette":
        """The same answers, without the traces of timing: the order of parallel requests, and token renewals."""
        order = list(default_contract())

        def position(entry: Entry) -> tuple[int, int, str]:
            endpoint = entry.request.endpoint if isinstance(entry, Exchange) else None
            return entry.step or 0, order.index(endpoint) if endpoint in order else len(order), entry.key

        entries = sorted(self.entries, key=position)
        kept: list[Entry] = []
        last_login: dict[str | None, Response] = {}
        for entry, following in zip(entries, [*entries[1:], None], strict=False):
            if isinstance(entry, Exchange) and entry.request.is_login:
                if entry.response.is_success and last_login.get(entry.profile) == entry.response:
                    continue
                last_login[entry.profile] = entry.response
            elif _is_unauthorized(entry) and following and position(following) == position(entry):
                continue
            kept.append(entry)
        return replace(self, entries=kept)


def _is_unauthorized(entry: Entry) -> bool:
    return isinstance(entry, Exchange) and entry.response.status == HTTPStatus.UNAUTHORIZED
