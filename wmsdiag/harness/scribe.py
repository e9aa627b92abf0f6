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
from wmsdiag.jsontext import Object, map_leaves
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

_TOOLS_WITH_ROWS = (
    "query_wms_entities",
    "call_query_api",
    "search_wms_data",
    "generic_search",
    "get_system_parameters",
)


@dataclass(frozen=True)
class Stored:
    args: Object
    entries: list[Entry]
    # What was said about the call: the keys of its `expect`, and perhaps a summary.
    prose: Object


class Scribe:
    def __init__(self, profiles: Mapping[str, Profile]) -> None:
        self._profiles = profiles
        self._redactors: dict[str, Redactor] = {}

    def settings(self, name: str) -> Recorded:
        return Recorded(origin="demo" if name == DEMO else "live", **self._redactor(name).behaviour)

    def store(
        self, name: str | None, tool: str, args: Object, entries: list[Entry], prose: Object | None = None
    ) -> Stored:
        """One call on the profile `name`."""
        prose = prose or {}
        if name is None:
            return Stored(args, entries, prose)
        profile, redactor = self._profiles[name], self._redactor(name)
        # Entries first: they teach the redactor the tokens.
        entries = [redactor.entry(entry) for entry in entries]
        args, prose = redactor.data([args, prose])
        if profile.mask:
            masker = Masker(profile.mask, _mask_key(), contract_with(profile.endpoints))
            args = _masked_arguments(masker, tool, args, entries)
            entries = [masker.entry(entry) for entry in entries]
            prose = masker.prose(_masked_rows(masker, tool, prose))
        return Stored(args, entries, prose)

    def notice(self, name: str) -> str | None:
        """What to tell whoever records this profile."""
        if name == DEMO:
            return None
        mask = self._profiles[name].mask
        masked = f"Text in fields matching {', '.join(mask)} is masked" if mask else "No field is masked (see `mask`)"
        return (
            f"Recordings of {name} hold the customer's business data: rows, search results, parameters, dictionary "
            f"elements and log lines. Secrets are removed. {masked}. Logs, raw expressions (another client's filters "
            "too) and free text are not masked, and may name the host, tenant or user. Read the files before sharing."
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


def _masked_arguments(masker: Masker, tool: str, args: Object, entries: list[Entry]) -> Object:
    try:
        plain = normalised(TOOLS[tool].schema, args, writes=False)
    except (KeyError, Invalid):
        return args
    sent = exchanges(entries)

    def masked(each: Any) -> Any:
        """Whatever looks like a filter, also under a misspelt parameter."""
        if isinstance(each, list):
            return [masked(one) for one in each]
        if not isinstance(each, dict) or "value" not in each:
            return each
        field = str(each.get("field"))
        return each | {"value": map_leaves(each["value"], lambda one: masker.filter_value(field, one, sent))}

    new = {key: masker.fields(value) if key == "properties" else masked(value) for key, value in plain.items()}
    changed = {key: value for key, value in new.items() if value != plain[key]}
    return (args if changed.keys() <= args.keys() else plain) | changed


def _masked_rows(masker: Masker, tool: str, expect: Object) -> Object:
    """An expected row may be one that never came, so its values have not been seen."""
    result = expect.get("result")
    if tool not in _TOOLS_WITH_ROWS or not isinstance(result, dict) or "items" not in result:
        return expect
    return expect | {"result": result | {"items": masker.fields(result["items"])}}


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
