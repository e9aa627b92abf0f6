"""A cassette as lines: step by step, each request with its reply, and the text of logs and data files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from wmsdiag.base import jsontext
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import Object, compact
from wmsdiag.base.plurals import counted
from wmsdiag.logs.capture.recorded import LOG_FILES
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.data_files.contents import cell_of
from wmsdiag.recording.interactions import DATA_FILE, Exchange, Interaction, Request, SideCall
from wmsdiag.recording.meaning import query_of
from wmsdiag.reports.showing.texts import ORIGINS, indented, numbered, split
from wmsdiag.sheets.header import spelled
from wmsdiag.wms.contract import Endpoint, contract_with

_FILE_FLAGS = {
    "binary": "binary",
    "gzip": "gzip",
    "damaged": "damaged",
    "excerpt": "an excerpt",
    "left_out": "not a log",
}


def lines_of(cassette: Cassette, calls: Mapping[int, str], only_step: int | None) -> Iterator[str]:
    """Yields the lines. `calls` has the call of each step for which that is known."""
    by_step: defaultdict[int, list[Interaction]] = defaultdict(list)
    for interaction in cassette.interactions:
        by_step[interaction.step or 0].append(interaction)
    steps = sorted({*by_step, *calls})
    if only_step is not None:
        if only_step not in steps:
            held = ", ".join(str(step) for step in steps if step) or "none"
            raise InputError(f"The cassette holds nothing of step {only_step}. Its steps: {held}.")
        steps = [only_step]
    yield from _heading(cassette)
    writer = _Writer(cassette)
    for step in steps:
        yield ""
        title = f"Step {step}" if step else "No step"
        yield f"{title}: {calls[step]}" if step in calls else title
        if not by_step[step]:
            yield "  Nothing was recorded."
        for interaction in by_step[step]:
            yield from indented(writer.lines_of(interaction))


def _heading(cassette: Cassette) -> Iterator[str]:
    if cassette.recorded_by is None:
        yield "A cassette that does not say where it is from, such as one of stock vcrpy."
        return
    yield f"A cassette, recorded by wmsdiag {cassette.recorded_by}."
    if cassette.skipped:
        yield f"Skipped: {cassette.skipped}"
    for name, settings in cassette.profiles.items():
        origin = ORIGINS[settings.origin]
        if settings.dump:
            origin += f" of {ORIGINS[settings.dump.origin]}"
        yield f"Profile {name}: {origin}"
        if changed := settings.model_dump(mode="json", exclude_defaults=True, exclude={"origin"}):
            yield f"  {compact(changed)}"


class _Writer:
    """Writes one cassette's interactions, and each file's text only once."""

    def __init__(self, cassette: Cassette) -> None:
        self._contracts = {name: contract_with(each.endpoints) for name, each in cassette.profiles.items()}
        # By the name and the text of a file: the step in which it was shown.
        self._shown: dict[tuple[Any, ...], int | None] = {}

    def lines_of(self, interaction: Interaction) -> Iterator[str]:
        if isinstance(interaction, Exchange):
            contract = self._contracts.get(interaction.profile or "", {})
            endpoint = contract.get(interaction.request.endpoint or "")
            title = _request(interaction.request, endpoint)
            body = _reply(interaction, endpoint)
        elif interaction.kind == DATA_FILE:
            title = _reading(interaction.question)
            body = self._answer(interaction)
        else:
            title = f"{interaction.kind.replace('_', ' ')}: {compact(_stated(interaction.question))}"
            body = self._answer(interaction)
        if len(self._contracts) > 1:
            title = f"[{interaction.profile}] {title}"
        yield title
        if interaction.from_dump:
            yield f"  Answered by a dump of {interaction.from_dump}, not by the tenant."
        yield from indented(body)

    def _answer(self, call: SideCall) -> Iterator[str]:
        if call.error:
            yield from split(f"error {call.error['code']}: {call.error['message']}")
        elif call.kind == LOG_FILES and call.answer:
            for folder in call.answer["folders"]:
                yield from self._folder(folder, call.step)
            if rest := {key: value for key, value in call.answer.items() if key != "folders"}:
                yield compact(rest)
        elif call.kind == DATA_FILE and call.answer:
            yield from self._data_file(call.answer["name"], call.answer["content"], call.step)
        else:
            yield compact(call.answer)

    def _data_file(self, name: str, content: Object, step: int | None) -> Iterator[str]:
        if "text" in content:
            yield f"{name}: text in {content['encoding']}"
            yield from indented(self._text(name, [(1, content["text"])], step))
        for sheet in content.get("sheets", ()):
            title = f"{name}, sheet {sheet['name']}"
            lines = [" | ".join(spelled(cell_of(cell)) for cell in row) for row in sheet["rows"]]
            yield f"{title}: {counted(len(lines), 'row')} kept"
            yield from indented(self._text(title, [(1, "\n".join(lines))] if lines else [], step))

    def _folder(self, folder: Object, step: int | None) -> Iterator[str]:
        if folder["failure"]:
            yield f"The folder {folder['label'] or 'of the logs'} could not be read: {folder['failure']}"
        for skipped in folder["skipped"]:
            yield f"{skipped['name']}: not read ({skipped['cause'] or 'a link'})"
        for file in folder["files"]:
            facts = [counted(file["size"], "byte"), f"modified {file['modified']}"]
            facts += [words for flag, words in _FILE_FLAGS.items() if file.get(flag)]
            if file["failure"]:
                facts.append(f"could not be read ({file['failure']})")
            yield f"{file['name']}: {', '.join(facts)}"
            parts = [(part["line"], part["text"]) for part in file.get("parts") or ()]
            yield from indented(self._text(file["name"], parts, step))

    def _text(self, name: str, parts: list[tuple[int, str]], step: int | None) -> Iterator[str]:
        key = (name, *parts)
        if parts and key in self._shown:
            yield f"The same text as in step {self._shown[key]}." if self._shown[key] else "The same text as above."
            return
        self._shown[key] = step
        for first, text in parts:
            for number, line in enumerate(split(text.removeprefix("\ufeff")), start=first):
                yield numbered(number, line)


def _stated(question: Object) -> Object:
    return {key: value for key, value in question.items() if value is not None}


def _reading(question: Object) -> str:
    columns = question["keys"] | question["values"]
    fields = ", ".join(f"{column} as {field['table']}.{field['name']}" for column, field in columns.items())
    return f"data file: {question['file']}, with {fields}"


def _request(request: Request, endpoint: Endpoint | None) -> str:
    if endpoint and endpoint.name in ("query", "scalar"):
        expression, page = query_of(request, endpoint)
        if expression and page.stop is not None:
            return f"{endpoint.name}: {expression}  [skip {page.start}, take {page.stop - page.start}]"
        if expression:
            return f"{endpoint.name}: {expression}"
    # The key of a login has none of its secrets.
    return f"{endpoint.name}: {request.key}" if endpoint else request.key


def _reply(exchange: Exchange, endpoint: Endpoint | None) -> Iterator[str]:
    response = exchange.response
    status = f"no answer ({response.failure})" if response.failure else f"HTTP {response.status}"
    notes = [f"{name}: {value}" for name, value in response.headers.items() if name != "content-type"]
    # A cassette of stock vcrpy has the real token.
    if exchange.request.is_login and response.is_success:
        yield from [status, *notes]
        return
    try:
        document = jsontext.loads_as_spelt(response.text)
        rows = endpoint.items(document) if endpoint and response.is_success else None
        if endpoint is None or rows is None:
            lines = [status, *notes, jsontext.as_spelt(document)]
        else:
            status += f", {counted(len(rows), 'row')}"
            if rows is not document:
                status += f" in {jsontext.as_spelt(jsontext.with_part(document, rows, ['...']))}"
            lines = [status, *notes, *(jsontext.as_spelt(_cells(row, endpoint)) for row in rows)]
    except (ValueError, RecursionError):
        lines = [status, *notes, *split(response.text)]
    yield from lines


def _cells(row: Any, endpoint: Endpoint) -> Any:
    """Returns a row without the wrapper that every row has, unless that holds more."""
    if "row" in endpoint.reply and isinstance(row, dict) and len(row) == 1:
        return endpoint.find(row, "row", row)
    return row
