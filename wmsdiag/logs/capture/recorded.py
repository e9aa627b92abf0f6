"""Turns the log folders that a cassette holds for one question back into folders that can be read."""

import sys
from collections.abc import Callable
from copy import deepcopy
from dataclasses import asdict, fields
from datetime import UTC, datetime

from wmsdiag.base.calls import Gap, Remark
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.base.windows import depends_on_now
from wmsdiag.logs import remarks
from wmsdiag.logs.answering import Logs
from wmsdiag.logs.capture.runs import BINARY, LineMap, changed_below, header_of, original_of, packed
from wmsdiag.logs.files import SkippedPath, pick
from wmsdiag.logs.memory import MemoryContent, MemoryFile, MemoryFolder
from wmsdiag.logs.messages.names import is_message_log
from wmsdiag.logs.questions import Answer, ListFiles, Question, Review, Search, Summary, Tail
from wmsdiag.logs.remarks import LogRemark

# The kind of side call that holds them.
LOG_FILES = "log_files"

_QUESTIONS: dict[str, type[Question]] = {
    "listfiles": ListFiles,
    "tail": Tail,
    "search": Search,
    "summary": Summary,
    "review": Review,
}
# The warnings that a file can cause without giving a line to the answer.
_REPEATABLE = {
    remark.code: remark
    for remark in (
        remarks.NO_LEVEL,
        remarks.NO_TIME,
        remarks.AMBIGUOUS_DATES,
        remarks.AMBIGUOUS_YEARS,
        remarks.WINDOW_IN_DOUBT,
        remarks.REPEATED_HOUR,
        remarks.EXCERPT,
        remarks.GARBAGE,
    )
}
# Files whose times were not kept may be the newest, so every question has to reach them.
_AFTER_ANY_FILE = datetime(9000, 1, 1, tzinfo=UTC)


def stored_question(question: Question, answer: Object | None = None) -> Object:
    """Returns a question as a cassette has it. It says how to read ERP messages only if the answer has any."""
    stored = {"ask": type(question).__name__.lower(), **asdict(question)}
    if answer is None or not any(is_message_log(file["name"]) for file in files_in(answer)):
        stored.pop("messages", None)
    return stored


def question_of(stored: Object) -> Question | None:
    """Returns the question that was stored, or None if this is no question about logs."""
    kind = _QUESTIONS.get(str(stored.get("ask")))
    if kind is None:
        return None
    try:
        return kind(**{field.name: stored[field.name] for field in fields(kind) if field.name in stored})
    except TypeError:
        return None


def files_in(answer: Object) -> list[Object]:
    return [file for folder in answer["folders"] for file in folder["files"]]


def with_texts(answer: Object, change: Callable[[str], str]) -> Object:
    """Returns the log folders with `change` applied to every name, cause of failure and run of lines in them."""
    changed = deepcopy(answer)
    for folder in changed["folders"]:
        for entry in (folder, *folder["files"], *folder["skipped"]):
            for key in ("label", "name", "failure", "cause"):
                if entry.get(key):
                    entry[key] = change(entry[key])
            _change_parts(entry, change)
    return changed


def _change_parts(file: Object, change: Callable[[str], str]) -> None:
    """Changes each run of a file's lines below the file's first line, which may name the columns of them all."""
    first_line = file.pop("first_line", "")
    for part in file.get("parts") or ():
        text = part["text"]
        if part["line"] == 1:
            first_line = header_of(text)
            part["text"] = sys.intern(change(text))
        else:
            part["text"] = sys.intern(changed_below(first_line, text, change))


def can_answer(answer: Object, question: Question, *, exactly: bool = False) -> bool:
    """Returns whether folders that were recorded for another question can answer this one.

    Unless `exactly` is set, an answer that has to warn of an excerpt or of a file that was left out will do.
    """
    has_all_names = not answer.get("unnamed_files")
    if isinstance(question, ListFiles):
        return has_all_names
    if depends_on_now(question) and "now" not in answer:
        return False
    files = files_in(answer)
    if question.file:
        try:
            names = pick(question.file, [file["name"] for file in files], ())
        except ToolError:
            # A whole listing is enough to refuse the name again.
            return has_all_names
        files = [file for file in files if file["name"] in names]
        if not any("parts" in file for file in files):
            return False
    elif exactly and not has_all_names:
        return False
    if exactly:
        return all("parts" in file and not file.get("excerpt") for file in files)
    return all("parts" in file or file.get("left_out") for file in files)


def logs_of(answer: Object, *, is_own_question: bool) -> Logs:
    # Only a question that counts from now has the time of its recording, or needs it.
    now = datetime.fromisoformat(answer["now"]) if "now" in answer else datetime.min
    folders = folders_of(answer, is_own_question=is_own_question)
    if not is_own_question:
        return Logs(folders, now, is_explored=True)
    recorded: list[LogRemark] = []
    for each in answer.get("hidden_text", ()):
        kind = Gap if each["is_gap"] else Remark
        recorded.append(kind(remarks.HIDDEN_TEXT, each["text"]))
    return Logs(folders, now, recorded_remarks=recorded)


def stored_remarks(answer: Answer) -> list[Object]:
    """Returns what an answer says of hidden text. A replay cannot work that out, as it has other text hidden."""
    hidden = [remark for remark in answer.remarks if remark.code == remarks.HIDDEN_TEXT]
    return [{"text": remark.text, "is_gap": isinstance(remark, Gap)} for remark in hidden]


def folders_of(answer: Object, *, is_own_question: bool = False) -> list[MemoryFolder]:
    """Returns the folders. What was left out does not matter to the recorded question, and is a gap in any other."""
    folders: list[MemoryFolder] = []
    for folder in answer["folders"]:
        found: list[MemoryFile | SkippedPath] = []
        for file in folder["files"]:
            modified = datetime.fromisoformat(file["modified"])
            found.append(MemoryFile(file["name"], file["size"], modified, _content(file, is_own_question)))
        found += [SkippedPath(each["name"], each["cause"]) for each in folder["skipped"]]
        if not folders and answer.get("unnamed_files"):
            found.append(_unnamed(answer["unnamed_files"], is_own_question))
        folders.append(MemoryFolder(folder["label"], found, folder["failure"]))
    return folders


def _unnamed(count: int, is_own_question: bool) -> MemoryFile:
    """Returns one file that stands for all those whose names were not kept."""
    name = "1 other file" if count == 1 else f"{count} other files"
    content = MemoryContent(left_out_remarks=_left_out_remarks([], is_own_question))
    return MemoryFile(name, 0, _AFTER_ANY_FILE, content)


def _left_out_remarks(codes: list[str], is_own_question: bool) -> list[LogRemark]:
    if not is_own_question:
        return [remarks.LEFT_OUT]
    return [_REPEATABLE.get(code, remarks.LEFT_OUT) for code in codes]


def _excerpt_remark(file: Object, is_own_question: bool) -> LogRemark | None:
    if not file.get("excerpt"):
        return None
    codes = file.get("warnings", [])
    if not is_own_question or remarks.EXCERPT_TOO_SMALL.code in codes:
        return remarks.EXCERPT_TOO_SMALL
    if remarks.CUT_IN_DUMP.code in codes:
        return remarks.CUT_IN_DUMP
    if file.get("left_out") and not codes:
        # It is not a log, and the lines that were kept gave exactly the live answer.
        return None
    return remarks.EXCERPT


def _content(file: Object, is_own_question: bool) -> MemoryContent:
    if file.get("left_out") and "parts" not in file:
        return MemoryContent(left_out_remarks=_left_out_remarks(file.get("warnings", []), is_own_question))
    lines = LineMap()
    pieces = []
    for part in file.get("parts") or ():
        lines.add(part["line"], part["text"])
        pieces.append(part["text"].encode(part["encoding"], "replace"))
    data = BINARY if file["binary"] else b"".join(pieces)
    data = packed(file["name"], data, is_gzip=file.get("gzip", False))
    if file.get("damaged"):
        data = data[:-4]
    remark = _excerpt_remark(file, is_own_question)
    original = original_of(file.get("covers"), file.get("has_only_trouble"))
    return MemoryContent(data, file["failure"], remark, stretches=lines.stretches, original=original)
