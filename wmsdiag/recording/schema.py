"""What a cassette's file may hold: our own form, and each form that stock vcrpy loads."""

import codecs
from collections.abc import Iterator, Mapping
from datetime import datetime
from io import BytesIO
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from wmsdiag.base.jsontext import Object, compact
from wmsdiag.base.validation import Model
from wmsdiag.recording.cassette import RecordedSettings
from wmsdiag.recording.data_files.contents import cell_of


def _as_step(value: Any) -> Any:
    if value is not None and type(value) is not int:
        raise ValueError(f"a step is not a number here, but {value!r}")
    return value


def _as_headers(stored: Any) -> Any:
    """Takes a mapping or, from tornado, a list of pairs. A value is one text or a list of them."""
    try:
        pairs = dict(stored or {}).items()
        return {name.lower(): ", ".join(map(str, _as_list(value))) for name, value in pairs}
    except (TypeError, ValueError, AttributeError):
        raise ValueError("should be a mapping from names to values") from None


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _as_request_body(stored: Any) -> Any:
    """Takes a file or an iterator of chunks too, as YAML cassettes hold them."""
    if isinstance(stored, BytesIO):
        return stored.getvalue()
    if isinstance(stored, Iterator):
        return b"".join(chunk.encode() if isinstance(chunk, str) else chunk for chunk in stored)
    return stored


def _as_codec(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"{name!r} is not an encoding") from None
    return codecs.lookup(name).name


def _require_content(body: Any) -> Any:
    if body is not None and not isinstance(body, str | bytes):
        raise ValueError(f"should be text, not {compact(body)[:80]}")
    return body


def _require_cells(row: list[Any]) -> list[Any]:
    try:
        for stored in row:
            cell_of(stored)
    except (TypeError, OverflowError) as error:
        raise ValueError(str(error)) from None
    return row


Step = Annotated[int | None, BeforeValidator(_as_step)]
Headers = Annotated[dict[str, str], BeforeValidator(_as_headers)]
Release = Annotated[str, Field(pattern=r"^\d{1,6}\.\d{1,6}[\w.+-]{0,40}$")]
_Time = Annotated[str, AfterValidator(lambda text: datetime.fromisoformat(text).isoformat())]
_LogTime = Annotated[str, AfterValidator(lambda text: datetime.fromisoformat(text).isoformat(timespec="microseconds"))]


class _Open(Model):
    """A part to which vcrpy's clients add keys of their own."""

    model_config = ConfigDict(extra="ignore")


class StoredRequest(_Open):
    """A request. aiohttp's body is the value that it was given to encode."""

    method: str
    uri: str
    headers: Headers = Field({})
    body: Annotated[Any, BeforeValidator(_as_request_body)]


class _Status(_Open):
    """A response's status."""

    code: int = Field(strict=False, ge=0, le=999)


class _StoredBody(_Open):
    """A response's body."""

    string: Annotated[Any, AfterValidator(_require_content)]


class StoredResponse(_Open):
    """A response, with our tags."""

    status: _Status
    headers: Headers = Field({})
    body: _StoredBody
    step: Step = None
    profile: str | None = None
    from_dump: _Time | None = None
    endpoint: str | None = None
    failure: str | None = None
    encoding: Annotated[str, AfterValidator(_as_codec)] = "utf-8"

    @model_validator(mode="before")
    @classmethod
    def _from_older_httpx(cls, stored: Any) -> Any:
        if isinstance(stored, dict) and "status_code" in stored:
            return stored | {"status": {"code": stored["status_code"]}, "body": {"string": stored.get("content")}}
        return stored


class StoredInteraction(_Open):
    """One HTTP exchange."""

    request: StoredRequest
    response: StoredResponse
    # In a journal only.
    serial: int | None = None


class _Error(Model):
    """A tool's error."""

    code: str
    message: str
    suggestions: list[str] = Field([])


class _StoredSideCall(Model):
    """A question to the backend, and its answer or error."""

    question: Object
    answer: Object | None = None
    error: _Error | None = None
    step: Step = None
    profile: str | None = None
    from_dump: _Time | None = None


class _Part(Model):
    """Consecutive lines of a log file. In a cassette's file, `text` is a key of `log_texts`."""

    line: int
    encoding: Annotated[str, AfterValidator(_as_codec)]
    text: str


class _StoredLogFile(Model):
    """A listed log file, with its content if the question was about it."""

    name: str
    size: int
    modified: _Time
    binary: bool
    failure: str | None
    parts: list[_Part] | None = None
    gzip: bool = False
    damaged: bool = False
    excerpt: bool = False
    # It is not a log, and the question needed none of it.
    left_out: bool = False
    # The codes of the warnings that named a file which is left out.
    warnings: list[str] = Field([])
    # What the whole file showed and a part of it cannot: the times that it covers, and whether it takes only trouble.
    covers: Annotated[list[_LogTime], Field(min_length=2, max_length=2)] | None = None
    has_only_trouble: bool | None = None


class _Skipped(Model):
    """A path that a listing left out."""

    name: str
    cause: str | None


class _LogFolder(Model):
    """A log folder's listing."""

    label: str
    failure: str | None
    files: list[_StoredLogFile]
    skipped: list[_Skipped]


class _HiddenText(Model):
    """What the answer said of text that is masked or redacted."""

    text: str
    is_gap: bool


class _LogFolders(Model):
    """The logs as one question found them."""

    folders: list[_LogFolder]
    now: _Time | None = None
    # How many files are not logs, and have names that the question did not need.
    unnamed_files: int = Field(0, ge=0)
    hidden_text: list[_HiddenText] = Field([])


class _LogFilesCall(_StoredSideCall):
    """The log files behind one question."""

    answer: _LogFolders  # type: ignore[assignment]


class _LocalTime(Model):
    """What time it was for the tenant."""

    now: _Time


class _LocalTimeCall(_StoredSideCall):
    """A look at the tenant's clock."""

    answer: _LocalTime  # type: ignore[assignment]


class _SavedQuestion(Model):
    """Which saved query was called, in which version of its file, and with what."""

    name: str
    version: str
    arguments: dict[str, str | bool]


class _SavedExpression(Model):
    """A saved query's expression, with its literals."""

    expression: str
    masked: bool = False


class _SavedQueryCall(_StoredSideCall):
    """A call of a saved query."""

    question: _SavedQuestion  # type: ignore[assignment]
    answer: _SavedExpression  # type: ignore[assignment]


class _ComparedField(Model):
    """The field that a column of a data file stands for."""

    table: str
    name: str
    data_type: str | None


class _FileQuestion(Model):
    """Which data file a tool asked for, and how it was to be read."""

    file: str
    table: str
    keys: dict[str, _ComparedField]
    values: dict[str, _ComparedField]
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None


class _Sheet(Model):
    """A sheet's cells, from its first row on."""

    name: str
    rows: list[Annotated[list[Any], AfterValidator(_require_cells)]]


class _Content(Model):
    """What a text file or a workbook holds."""

    encoding: Annotated[str, AfterValidator(_as_codec)] = "utf-8"
    text: str = ""
    sheets: list[_Sheet] = Field([])

    @model_validator(mode="after")
    def _require_one_form(self) -> "_Content":
        if self.model_fields_set not in ({"encoding", "text"}, {"sheets"}):
            raise ValueError("should have `encoding` and `text`, or else `sheets`")
        return self


class _StoredDataFile(Model):
    """A data file. In a cassette's file, `content` is a key of `data_contents`."""

    name: str
    content: str | _Content
    masked_keys: bool = False


class _DataFileCall(_StoredSideCall):
    """A reading of a data file."""

    question: _FileQuestion  # type: ignore[assignment]
    answer: _StoredDataFile | None = None  # type: ignore[assignment]

    @model_validator(mode="after")
    def _require_an_outcome(self) -> "_DataFileCall":
        if self.answer is None and self.error is None:
            raise ValueError("has neither an answer nor an error")
        return self


# By kind, which is also the key of their list in the metadata.
SIDE_CALLS: Mapping[str, type[Model]] = {
    "log_files": _LogFilesCall,
    "consent": _StoredSideCall,
    "credentials": _StoredSideCall,
    "local_time": _LocalTimeCall,
    "saved_query": _SavedQueryCall,
    "data_files": _DataFileCall,
    "unanswered": _StoredSideCall,
}


class Metadata(_Open):
    """What we add to vcrpy's format."""

    # That of the file, which a converter leaves as it was.
    format_version: int | None = None
    recorded_by: Release | None
    profile: str | None
    profiles: dict[str, RecordedSettings]
    skipped: str | None = None
    log_files: list[_LogFilesCall] = Field([])
    log_texts: dict[str, str] = Field({})
    consent: list[_StoredSideCall] = Field([])
    credentials: list[_StoredSideCall] = Field([])
    local_time: list[_LocalTimeCall] = Field([])
    saved_query: list[_SavedQueryCall] = Field([])
    data_files: list[_DataFileCall] = Field([])
    data_contents: dict[str, _Content] = Field({})
    # These only show which steps were recorded: a converter has dropped their answers.
    unanswered: list[_StoredSideCall] = Field([])


class CassetteFile(_Open):
    """A whole cassette."""

    metadata: Metadata
    interactions: list[StoredInteraction] = Field(fail_fast=True)


class _MetadataVersion(_Open):
    """The version of our additions, which stock vcrpy's cassettes lack."""

    format_version: int | None = None


class Versions(_Open):
    """What is read first, because a newer format may differ in all else."""

    version: int = 1
    metadata: _MetadataVersion | None = None
