"""A dump's manifest: when and where it was taken, and what it holds and lacks."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AwareDatetime, Field

from wmsdiag.base.validation import Model
from wmsdiag.config.profiles import EndpointOverride, LogLayout, Text
from wmsdiag.logs.times import as_time


def _far_from_the_limits(moment: datetime) -> datetime:
    """Times are shifted by zones and windows, which must not overflow."""
    if not 1000 <= moment.year <= 9000:
        raise ValueError(f"the year {moment.year} is not believable")
    return moment


Coverage = Literal["complete", "partial", "absent"]
_Count = Annotated[int, Field(ge=0, lt=2**62)]
_Moment = Annotated[AwareDatetime, Field(strict=False), AfterValidator(_far_from_the_limits)]
_LogTime = Annotated[str, AfterValidator(lambda text: as_time(datetime.fromisoformat(text)))]


class DumpSettings(Model):
    """The settings of the profile that was dumped, as far as they shape answers. None names a host or a path."""

    application: Text
    log_layouts: list[LogLayout] | None = None
    relations: dict[str, Text | Literal[False]] | None = None
    # The patterns that were applied.
    mask: list[Text] = Field([])
    # Where a dictionary element has these parts, if the profile said so.
    element_keys: dict[Literal["id", "name", "version", "applicationName"], str] = Field({})
    # The dictionary kinds that the profile added.
    own_kinds: list[Text] = Field([])

    def for_profile(self) -> dict[str, Any]:
        """The settings of a profile that reads the dump as its tenant was read."""
        settings = {"application": self.application, "log_layouts": self.log_layouts, "relations": self.relations}
        if not self.element_keys and not self.own_kinds:
            return settings
        reply: dict[str, str] = dict(self.element_keys.items())
        dictionary = EndpointOverride(reply=reply, kinds={kind: kind for kind in self.own_kinds})
        return {**settings, "endpoints": {"dictionary": dictionary}}


class Info(Model):
    """When and where a dump was taken."""

    # In the tenant's local time.
    taken_at: _Moment
    profile: Annotated[str, Field(pattern=r"^[\w.-]{1,64}$")]
    origin: Literal["live", "demo"]
    # The release of wmsdiag that wrote it.
    written_by: Annotated[str, Field(max_length=64)]
    settings: DumpSettings


class FieldEntry(Model):
    """One field of an entity, as the Metadata API gave it."""

    name: str
    data_type: str | None = None
    is_key: bool = False
    required: bool | None = None
    length: int | None = None


class EntityEntry(Model):
    """One entity of the metadata. Its rows are in the SQL table that is numbered as its place in the manifest."""

    name: str
    table_name: str
    # Empty if they are unknown.
    fields: list[FieldEntry] = Field([])
    # Why the fields are unknown, or only inferred from a row.
    fields_warning: str | None = None
    coverage: Coverage = "absent"
    # Why it is not complete, as a sentence.
    reason: str | None = None
    rows: _Count = 0
    # The fields in which some text is not the tenant's.
    redacted: list[str] = Field([])
    masked: list[str] = Field([])


class KindEntry(Model):
    """One kind of dictionary element."""

    coverage: Coverage
    reason: str | None = None
    elements: _Count = 0


class LogFileEntry(Model):
    """One log file. The text that was kept of it is in `log_parts`, under `number`."""

    number: _Count
    name: str
    # Of the whole file, as it was listed.
    size: _Count
    modified: _Moment
    # Why it could not be read.
    failure: str | None = None
    # Whether lines of the window had to be cut or left out.
    is_excerpt: bool = False
    # For each run of lines: the number of its first line in the dump, and in the original file.
    stretches: list[Annotated[list[_Count], Field(min_length=2, max_length=2)]] = Field([])


class SkippedEntry(Model):
    """A path in a log folder that was not read, or not to its end. A link has no cause."""

    name: str
    cause: str | None


class LogFolderEntry(Model):
    """One log folder."""

    label: str
    failure: str | None
    files: list[LogFileEntry]
    skipped: list[SkippedEntry]


class LogsEntry(Model):
    """The logs of a dump."""

    since: _LogTime | None
    until: _LogTime | None
    folders: list[LogFolderEntry]


class Manifest(Model):
    """All that a dump says about itself."""

    info: Info
    entities: list[EntityEntry]
    kinds: dict[str, KindEntry] = Field({})
    logs: LogsEntry | None = None
