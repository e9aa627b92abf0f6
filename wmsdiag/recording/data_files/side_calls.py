"""The side call in which a tool reads a data file.

Its answer has the file's `name` and `content`. That is bytes until the privacy policy has made a stored form of it, so
a file that has not been through the policy cannot be written.
"""

from collections.abc import Iterable
from dataclasses import asdict, replace

from wmsdiag.base.data_files import DataFile, FileQuestion, StoredField
from wmsdiag.base.errors import ToolError
from wmsdiag.base.files import MEGABYTE
from wmsdiag.base.jsontext import Object
from wmsdiag.recording.data_files.contents import bytes_of
from wmsdiag.recording.interactions import DATA_FILE, Interaction, SideCall

# The policy looks at every cell, which takes a few seconds at this size.
MAX_MEGABYTES = 2
SMALLER_FILE = "Record a smaller file, such as one with only the rows in question."


class NotKept(ToolError):
    """A file of which a recording has no copy. It is stored in the file's place, and a replay raises it."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__("cassette_miss", f"A recording cannot keep {name}: {reason}")


def asked(question: FileQuestion) -> Object:
    """Returns a question as it is stored. All of it counts, since a copy may lack the columns that it does not name."""
    return {key: value for key, value in asdict(question).items() if value is not None}


def question_of(reading: SideCall) -> FileQuestion:
    parts = dict(reading.question)
    for kind in ("keys", "values"):
        parts[kind] = {column: StoredField(**field) for column, field in parts[kind].items()}
    return FileQuestion(**parts)


def answered(call: SideCall, file: DataFile) -> SideCall:
    if len(file.content) > MAX_MEGABYTES * MEGABYTE:
        refusal = NotKept(file.name, f"it is over the limit of {MAX_MEGABYTES} MB. {SMALLER_FILE}")
        return replace(call, error=refusal.to_json())
    return replace(call, answer={"name": file.name, "content": file.content})


def file_in(answer: Object) -> DataFile:
    content = answer["content"]
    return DataFile(answer["name"], content if isinstance(content, bytes) else bytes_of(content))


def readings(interactions: Iterable[Interaction]) -> list[SideCall]:
    return [each for each in interactions if isinstance(each, SideCall) and each.kind == DATA_FILE]


def has_masked_keys(reading: SideCall) -> bool:
    """True if the copy's keys are masked. They then fit only the rows that were recorded with it."""
    return bool(reading.answer and reading.answer.get("masked_keys"))


def why_not_kept(interactions: Iterable[Interaction]) -> str | None:
    """Returns why a file that was read has no copy, if any has none."""
    for reading in readings(interactions):
        if reading.error and reading.error["code"] == "cassette_miss":
            return str(reading.error["message"])
    return None
