"""The file of the findings that a team knows of, which `wmsdiag check` keeps quiet."""

import re
from collections.abc import Mapping
from pathlib import Path

from pydantic import Field, field_validator

from wmsdiag.analysis.checks.model import Severity
from wmsdiag.base import files, formats, yamltext
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import Object
from wmsdiag.base.validation import Invalid, Model, validate

FILE_NAME = "accepted-findings.yaml"
_HEADER = """\
# Known findings, which `wmsdiag check` keeps quiet until they grow. Delete one to hear of it again.
# `wmsdiag check --accept` rewrites this file. It keeps a finding's `note`, but no comment.
"""


class Acceptance(Model):
    """One finding as it was when it was accepted."""

    # Its entity and field, as `Task.Status`, or `the logs`. A colon and more words may follow.
    about: str
    severity: Severity
    count: int = Field(ge=0)
    # For a slowdown: how long it took.
    duration: float | None = Field(None, gt=0)
    # For a finding in the logs: a file that had it, and the start of the period that `count` is of.
    log: str | None = None
    since: str | None = None
    accepted: str
    note: str | None = None
    # The arguments of the call that lists its rows, by which they are counted once the check no longer reports them.
    rows: Object | None = None

    @property
    def place(self) -> str:
        return self.about.partition(": ")[0]

    @field_validator("accepted")
    @classmethod
    def _is_a_day(cls, text: str) -> str:
        if not re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            raise ValueError("should be a day, such as 2026-08-24")
        return text


class Accepted(Model):
    """All that has been accepted for one profile."""

    # Which real tenant it is, because a profile such as `env` can stand for another one tomorrow.
    fingerprint: str | None = None
    findings: dict[str, Acceptance] = Field({})
    # For each entity: the checks whose queries the tenant always refuses.
    refused: dict[str, list[str]] = Field({})

    @field_validator("findings", "refused", mode="before")
    @classmethod
    def _empty_if_null(cls, value: object) -> object:
        """YAML reads a key as null once its last entry has been deleted."""
        return {} if value is None else value

    @field_validator("findings")
    @classmethod
    def _keyed_by_ids(cls, findings: dict[str, Acceptance]) -> dict[str, Acceptance]:
        for key in findings:
            if not re.fullmatch(r".+-[0-9a-f]{8}", key):
                raise ValueError(f"{key!r} is not the id of a finding, such as stuck-1a2b3c4d")
        return findings


class _File(Model):
    """The top level of the file."""

    format_version: int
    profiles: dict[str, Accepted | None] | None = None


def read(path: Path) -> dict[str, Accepted]:
    """Returns what is accepted for each profile. Raises InputError if the file is damaged."""
    if not path.exists():
        return {}
    advice = "Correct it, or restore or delete the file."
    try:
        document = yamltext.load(files.read_text(path, megabytes=8))
    except yamltext.YamlError as error:
        raise InputError(f"{path}:{error.line}: {error}") from None
    if not isinstance(document.value, dict):
        raise InputError(f"{path}: should have the keys format_version and profiles. Restore it, or delete it.")
    try:
        formats.convert("accepted findings", document.value, document.value.get("format_version"), str(path))
        file = validate(_File, document.value, noun="key")
    except Invalid as invalid:
        raise InputError(f"{path}:{document.line_of(invalid.location)}: {invalid} {advice}") from None
    except ValueError as error:
        raise InputError(f"{path}:{document.line_of(('format_version',))}: {error}. {advice}") from None
    return {name: each for name, each in (file.profiles or {}).items() if each}


def update(path: Path, changed: Mapping[str, Accepted]) -> None:
    """Replaces what the file has for some profiles. It is left as it is if that changes nothing."""
    # It is read again, because another run may have accepted another profile's findings meanwhile.
    before = read(path)
    after = {name: each for name, each in (before | dict(changed)).items() if each.findings or each.refused}
    if after == before:
        return
    profiles = {name: after[name].model_dump(exclude_defaults=True) for name in sorted(after)}
    content = {"format_version": formats.version_of("accepted findings"), "profiles": profiles}
    files.write_text(path, _HEADER + yamltext.dump(content))
