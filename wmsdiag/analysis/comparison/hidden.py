"""Compares values that the privacy policy hides, without showing them."""

import hmac
import re
import secrets
from collections.abc import Sequence
from typing import Any

from wmsdiag.base.jsontext import Object, compact
from wmsdiag.config.profiles import Profile
from wmsdiag.linq.tables import Table
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.pseudonyms import ANY_PSEUDONYM, UNMISTAKABLE_PSEUDONYM
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.wms.contract import REDACTED

# Until it is shown, a secret stands as a digest of itself, so that two can be told apart.
_DIGEST = re.compile(r"redacted-[0-9a-f]{16}")
_REDACTED = re.compile(REDACTED)
_REDACTED_OR_MASKED = re.compile(f"{REDACTED}|{UNMISTAKABLE_PSEUDONYM.pattern}")
_MAX_SAMPLES = 20_000


class HiddenValues:
    """What either profile hides is hidden on both sides, because the two often hold the same data."""

    def __init__(self, profiles: Sequence[Profile], known_secrets: Secrets) -> None:
        self._digest_key = secrets.token_bytes(32)
        self.policy = Policy(profiles, known_secrets, mark=self._digest)
        # Some of the pseudonyms of each side, and those of them that both sides have.
        self._samples: tuple[set[str], set[str]] = (set(), set())
        self._shared: set[str] = set()
        # Some of the pseudonyms that a dump or a recording brought, and that were not made here.
        self._received: set[str] = set()
        # Pseudonyms depend on a key, and a dump may come from a machine with another. One that both sides have
        # shows that the key is the same, and only then do two that differ stand for different values.
        self.has_one_key = False

    def rows(self, rows: list[Object], table: Table) -> list[Object]:
        """Hides fields by their names. Quotes are left for `text`: here, they would depend on which rows came first."""
        if len(self._received) < _MAX_SAMPLES:
            self._received.update(UNMISTAKABLE_PSEUDONYM.findall(compact(rows)))
        return self.policy.fields_of_rows(rows, (table.name,))

    def observe(self, side: int, text: str) -> None:
        """Takes note of the pseudonyms in a text of side 0 or side 1."""
        found = UNMISTAKABLE_PSEUDONYM.findall(text)
        self._shared |= self._samples[1 - side].intersection(found)
        if len(self._samples[side]) < _MAX_SAMPLES:
            self._samples[side].update(found)
        # One that was made here for both sides says nothing of the key of those that came masked.
        self.has_one_key = bool(self._shared & self._received if self._received else self._shared)

    def text(self, text: str) -> str:
        """Returns a text as it may be compared. Only `shown` makes it fit for a page."""
        return str(self.policy.data(text))

    def may_be_equal(self, before: str, after: str) -> bool:
        """Returns whether two texts differ only where one of them hides a value that cannot be compared."""
        marks = _REDACTED_OR_MASKED
        if (
            self._can_compare_pseudonyms
            and UNMISTAKABLE_PSEUDONYM.search(before)
            and UNMISTAKABLE_PSEUDONYM.search(after)
        ):
            marks = _REDACTED
        return _fits(marks.split(before), after) or _fits(marks.split(after), before)

    def may_stand_for(self, before: Any, after: Any) -> bool:
        """Returns whether two unequal numbers or dates may be pseudonyms of one value, made with two keys."""
        return not self._can_compare_pseudonyms and all(ANY_PSEUDONYM.fullmatch(str(each)) for each in (before, after))

    def is_unmatchable(self, code: str) -> bool:
        """Returns whether the other side could have this code under another spelling."""
        return REDACTED in code or (not self._can_compare_pseudonyms and bool(UNMISTAKABLE_PSEUDONYM.search(code)))

    @property
    def _can_compare_pseudonyms(self) -> bool:
        return self.has_one_key or not self._received

    def _digest(self, secret: str) -> str:
        digest = hmac.digest(self._digest_key, secret.encode(errors="surrogatepass"), "sha256")
        return f"redacted-{digest[:8].hex()}"


def shown(text: str) -> str:
    """Returns a text with REDACTED in the place of each secret's digest."""
    return _DIGEST.sub(REDACTED, text)


def _fits(pieces: list[str], text: str) -> bool:
    """Returns whether the text is these pieces with anything between them."""
    if len(pieces) == 1 or not text.startswith(pieces[0]):
        return False
    position = len(pieces[0])
    for piece in pieces[1:-1]:
        position = text.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return text.endswith(pieces[-1], position)
