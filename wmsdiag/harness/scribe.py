"""Turns live calls into what may be stored: without secrets, names and masked data."""

import os
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from wmsdiag import config, files
from wmsdiag.config import DEMO, Profile
from wmsdiag.errors import InputError, ToolError
from wmsdiag.jsontext import Object
from wmsdiag.replay import standins
from wmsdiag.replay.cassette import Recorded
from wmsdiag.replay.entries import Entry, exchanges
from wmsdiag.replay.masking import Masker
from wmsdiag.replay.redaction import Redactor
from wmsdiag.tools.arguments import normalised
from wmsdiag.tools.registry import TOOLS
from wmsdiag.validation import Invalid
from wmsdiag.wiring.live import secrets_of
from wmsdiag.wms.contract import contract_with


@dataclass(frozen=True)
class Stored:
    args: Object
    entries: list[Entry]
    # What was said about the call, such as its expectations.
    prose: Any


class Scribe:
    def __init__(self, profiles: Mapping[str, Profile]) -> None:
        self._profiles = profiles
        self._redactors: dict[str, Redactor] = {}

    def settings(self, name: str) -> Recorded:
        return Recorded(origin="demo" if name == DEMO else "live", **self._redactor(name).behaviour)

    def store(self, name: str | None, tool: str, args: Object, entries: list[Entry], prose: Any = None) -> Stored:
        """One call on the profile `name`."""
        if name is None:
            return Stored(args, entries, prose)
        profile, redactor = self._profiles[name], self._redactor(name)
        # Entries first: they teach the redactor the tokens.
        entries = [redactor.entry(entry) for entry in entries]
        args, prose = redactor.data([args, prose])
        if profile.mask:
            masker = Masker(profile.mask, _mask_key(), contract_with(profile.endpoints))
            args = _masked_filters(masker, tool, args, entries)
            entries = [masker.entry(entry) for entry in entries]
            prose = masker.prose(prose)
        return Stored(args, entries, prose)

    def notice(self, name: str) -> str | None:
        """What to tell whoever records this profile."""
        if name == DEMO:
            return None
        mask = self._profiles[name].mask
        masked = f"Text in fields matching {', '.join(mask)} is masked" if mask else "No field is masked (see `mask`)"
        return (
            f"Recordings of {name} hold the customer's business data: rows, search results, parameters, dictionary "
            f"elements and log lines. Secrets are removed; host, tenant and user are replaced. {masked}. Logs, raw "
            "expressions and free text are never masked. Read the files before you share them."
        )

    def _redactor(self, name: str) -> Redactor:
        if name not in self._redactors:
            profile, known = self._profiles[name], []
            with suppress(ToolError):
                if profile.url != standins.URL:
                    found = secrets_of(name, profile)
                    known = [found.password, found.client_secret]
            self._redactors[name] = Redactor(profile, known)
        return self._redactors[name]


def _masked_filters(masker: Masker, tool: str, args: Object, entries: list[Entry]) -> Object:
    try:
        plain = normalised(TOOLS[tool].schema, args, writes=False)
    except (KeyError, Invalid):
        return args
    sent = exchanges(entries)

    def masked(each: Any) -> Any:
        if not isinstance(each, dict) or "value" not in each:
            return each
        field, value = str(each.get("field")), each["value"]
        if isinstance(value, list):
            return each | {"value": [masker.filter_value(field, one, sent) for one in value]}
        return each | {"value": masker.filter_value(field, value, sent)}

    filters = plain.get("filters")
    if not isinstance(filters, list) or (changed := list(map(masked, filters))) == filters:
        return args
    return (args if "filters" in args else plain) | {"filters": changed}


def _mask_key() -> bytes:
    """Outside the workspace: with the key, anyone could test guesses against the pseudonyms."""
    path = config.user_folder() / "mask.key"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with (
            suppress(FileExistsError),
            open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file,
        ):
            file.write(secrets.token_hex(32).encode())
    except OSError as error:
        raise InputError(f"{path}: the masking key cannot be written ({error.strerror}).") from None
    if len(key := files.read_text(path, megabytes=1).strip()) < 32:
        raise InputError(f"{path}: the masking key is damaged. Restore it, or delete it to get a new one.")
    return key.encode()
