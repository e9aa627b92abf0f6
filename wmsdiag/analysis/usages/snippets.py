"""The few words around a reference, without secrets or masked fields."""

import re
from collections.abc import Sequence
from typing import Any

from wmsdiag.analysis.usages import texts
from wmsdiag.base.calls import Remark, current_call
from wmsdiag.config.profiles import Profile
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.pseudonyms import PSEUDONYM
from wmsdiag.privacy.secrets import Secrets

# A pseudonym depends on the machine's key, and a snippet must be the same everywhere.
MASKED = "MASKED"
_MARGIN = 45


class Snippets:
    """Cuts snippets for one profile. The policy goes first, because a cut could leave half a secret."""

    def __init__(self, secrets: Secrets, mask: Sequence[str]) -> None:
        self._secrets = secrets
        self._profile = Profile(
            url="https://wms.example", tenant="TENANT", username="USER", mask=list(mask), mask_personal=False
        )

    def cut(self, path: str, text: str, parent: Any, patterns: Sequence[re.Pattern[str]]) -> str:
        """The text around the first of the patterns that it has. `parent` holds the text, and is None for a key."""
        text = self._private(path, text, parent)
        found = next(filter(None, (pattern.search(text) for pattern in patterns)), None)
        start, end = found.span() if found else (0, 0)
        start = max(0, start - _MARGIN)
        end = end + _MARGIN
        snippet = " ".join(text[start:end].split())
        if start:
            snippet = f"…{snippet}"
        if end < len(text):
            snippet = f"{snippet}…"
        return snippet

    def _private(self, path: str, text: str, parent: Any) -> str:
        # A new one each time, or a snippet would depend on those that were cut before it.
        policy = Policy([self._profile], self._secrets)
        if self._secrets.redact(text) != text:
            current_call.get().notices.add(Remark("redacted", "A secret was replaced with REDACTED."))
        steps = [step for step in path.split("/") if not step.isdigit() and step != "$values"]
        if parent is not None and steps:
            if isinstance(parent, dict) and parent.get(steps[-1]) == text:
                # The keys beside it may say that it is the value of a secret.
                leaves = {key: value for key, value in parent.items() if not isinstance(value, dict | list)}
                text = policy.fields_of_element(leaves)[steps[-1]]
            text = str(policy.field(".".join(steps), text))
        # A secret may be spelt with escapes, or only look as if it were.
        text = texts.unescaped(policy.without_secrets(text))
        return PSEUDONYM.sub(MASKED, policy.data(text))
