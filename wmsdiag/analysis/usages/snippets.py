"""The few words around a reference, without secrets or masked fields."""

import re
from collections.abc import Sequence
from typing import Any

from wmsdiag.analysis.usages import texts
from wmsdiag.base.calls import Remark, current_call
from wmsdiag.privacy.foreign_secrets import ForeignSecrets, secret_name
from wmsdiag.privacy.masking import Masker
from wmsdiag.privacy.pseudonyms import PSEUDONYM, Pseudonyms
from wmsdiag.privacy.secrets import MIN_LENGTH_IN_RESULTS, Secrets, is_secret_key
from wmsdiag.wms.contract import REDACTED

# A pseudonym depends on the machine's key, and a snippet must be the same everywhere.
MASKED = "MASKED"
_MARGIN = 45


class Snippets:
    """Cuts snippets for one profile. It conceals first, because a cut could leave half a secret."""

    def __init__(self, secrets: Secrets, mask: Sequence[str]) -> None:
        self._secrets = secrets
        self._mask = mask

    def cut(self, path: str, text: str, parent: Any, patterns: Sequence[re.Pattern[str]]) -> str:
        """The text around the first of the patterns that it has. `parent` holds the text, and is None for a key."""
        text = self._concealed(path, text, parent)
        found = next(filter(None, (pattern.search(text) for pattern in patterns)), None)
        start, end = found.span() if found else (0, 0)
        start, end = max(0, start - _MARGIN), end + _MARGIN
        snippet = " ".join(text[start:end].split())
        if start:
            snippet = f"…{snippet}"
        if end < len(text):
            snippet = f"{snippet}…"
        return snippet

    def _concealed(self, path: str, text: str, parent: Any) -> str:
        steps = [step for step in path.split("/") if not step.isdigit() and step != "$values"]
        if parent is not None and steps:
            is_setting = isinstance(parent, dict) and secret_name(parent) not in (None, text)
            if any(map(is_secret_key, steps)) or (is_setting and "value" in steps[-1].lower()):
                return REDACTED
        # A secret may be spelt with escapes, or only look as if it were.
        text = self._without_secrets(texts.unescaped(self._without_secrets(text)))
        text = ForeignSecrets().in_text(text)
        if not self._mask:
            return text
        masker = Masker(self._mask, Pseudonyms())
        if parent is not None and masker.covers(".".join(steps)):
            return MASKED
        return PSEUDONYM.sub(MASKED, masker.in_text(masker.fields(text)))

    def _without_secrets(self, text: str) -> str:
        redacted = self._secrets.redact(text, MIN_LENGTH_IN_RESULTS)
        if redacted != text:
            current_call.get().notices.add(Remark("redacted", "A secret was replaced with REDACTED."))
        return redacted
