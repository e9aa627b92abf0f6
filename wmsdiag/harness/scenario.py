"""A scenario and its YAML file."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import Field

from wmsdiag.base import files, yamltext
from wmsdiag.base.errors import ERROR_CODES, InputError, ToolError
from wmsdiag.base.jsontext import Object, compact
from wmsdiag.base.suggest import closest, did_you_mean
from wmsdiag.base.validation import REQUIRED, Invalid, Location, Model, validate
from wmsdiag.config.profiles import DEMO, ReplaySettings
from wmsdiag.harness.expectations import ANY_ERROR, Expect, Text, Texts, spelling
from wmsdiag.tools.declaration import Tool
from wmsdiag.tools.registry import TOOLS, ToolTable
from wmsdiag.tools.saved.folder import QueryFolder
from wmsdiag.wms.contract import contract_with

MAX_MEGABYTES = 8
# Errors that come from how a server was started, which a scenario does not hold.
NOT_REPLAYABLE = ("unknown_tool", "switch_refused", "invalid_configuration", "cassette_miss")
# The folders and the starts of the titles that wmsdiag gives to the scenarios that it writes itself.
ANOMALIES = "anomalies"
CONVERSATIONS = "conversations"
CONVERSATION_TITLE = "A conversation of"
IMPORTED_TITLE = "Imported from"
# How the notes of `import` start, and the note that it gives to a command which the transcript shows to have run.
IMPORTED_NOTE = "In the transcript,"
RAN_NOTE = f"{IMPORTED_NOTE} this command ran on the profile in its arguments."
_NO_QUERIES = QueryFolder()


class _WrittenStep(Model):
    call: str = Field(description="The tool.")
    args: Object | None = Field(None, description="Its arguments.")
    expect: Expect | None = None
    symptom: Expect | None = Field(None, description="The wrong behaviour.")
    known_failure: bool = False
    note: Text | None = Field(None, description="A comment or description.")


class _WrittenScenario(Model):
    title: Text | None = Field(None, description="Its name or description.")
    report: str | None = None
    demo: ReplaySettings | None = Field(None, description="Settings of the demo profile to record it with.")
    server: Text | None = Field(None, min_length=1, description="The other MCP server that it is for.")
    note: Text | None = Field(None, description="A comment.")
    draft: Texts = Field([], description="What is left to do before it can be played.")
    steps: list[_WrittenStep] = Field([], fail_fast=True)


@dataclass(frozen=True)
class Step:
    """One call of a scenario."""

    number: int
    call: str
    args: Object = field(default_factory=dict)
    expect: Expect | None = None
    known_failure: bool = False
    line: int = 0
    note: str = ""
    symptom: Expect | None = None
    # The tool that it calls, unless there is none of that name.
    tool: Tool | None = field(default=None, compare=False, repr=False)

    @property
    def behaviours(self) -> dict[str, Expect]:
        """Its `expect` and its `symptom`, by those keys, as far as it has them."""
        stated = {"expect": self.expect, "symptom": self.symptom}
        return {key: behaviour for key, behaviour in stated.items() if behaviour is not None}

    def awaits(self, code: str) -> bool:
        """True if this error is the step's right behaviour or its symptom."""
        return any(each.error == code for each in self.behaviours.values())

    @property
    def expected_error(self) -> str | None:
        return self.expect.error if self.expect else None

    @property
    def profile(self) -> str | None:
        """The profile in its arguments, or None if there is none or the step expects the name to be unknown."""
        return self._named("profile")

    @property
    def other(self) -> str | None:
        """The profile that it compares with."""
        # A saved query's parameter of that name is no profile.
        return self._named("other") if self.call in TOOLS else None

    def _named(self, argument: str) -> str | None:
        with suppress(ToolError):
            if self.tool and self.expected_error != "unknown_profile":
                return getattr(self.tool.parse(self.args), argument, None)
        return None


@dataclass(frozen=True)
class Scenario:
    """Tool calls that share one session."""

    # Its path below scenarios/, without the suffix.
    name: str
    title: str
    steps: tuple[Step, ...]
    # The file's content.
    text: str = ""
    # Settings of the demo profile to record it with. A replay has them from the cassette.
    demo: Object = field(default_factory=dict)
    # The path of the report that it comes from.
    report: str | None = None
    # The name of the other MCP server that it is for.
    server: str | None = None
    # What is left to do. While there is anything, it is not played.
    draft: tuple[str, ...] = ()
    # Those of its workspace.
    queries: QueryFolder = _NO_QUERIES

    @property
    def profiles(self) -> set[str]:
        """The profiles that its steps are addressed to by name. Settings for the demo count as naming that."""
        named = {step.profile for step in self.steps if step.profile}
        if self.demo:
            named.add(DEMO)
        return named

    @property
    def compared_with(self) -> set[str]:
        """The profiles that its steps compare the tenant with."""
        return {step.other for step in self.steps if step.other}

    @property
    def has_known_failure(self) -> bool:
        return any(step.known_failure for step in self.steps)

    @property
    def is_anomaly(self) -> bool:
        return self.name.startswith(f"{ANOMALIES}/")

    @property
    def is_conversation(self) -> bool:
        """True if a server recorded it, even if its files have been moved since."""
        return self.name.startswith(f"{CONVERSATIONS}/") or self.title.startswith(CONVERSATION_TITLE)

    @property
    def is_imported(self) -> bool:
        return self.title.startswith(IMPORTED_TITLE)

    def can_run_on(self, customer: str) -> bool:
        """True if it names no other customer, and holds no known failure, which is the evidence of one incident."""
        return self.profiles | self.compared_with <= {customer} and not self.has_known_failure

    def is_shared_with(self, customer: str) -> bool:
        """True if this customer should have a recording of it. A conversation is about one tenant's data."""
        return self.can_run_on(customer) and not self.is_conversation


def load(path: Path, name: str, queries: QueryFolder = _NO_QUERIES, *, any_tool: bool = False) -> Scenario:
    return parse(files.read_text(path, megabytes=MAX_MEGABYTES), name, str(path), queries, any_tool=any_tool)


def parse(text: str, name: str, where: str, queries: QueryFolder = _NO_QUERIES, *, any_tool: bool = False) -> Scenario:
    """Reads a scenario's text. With `any_tool`, steps may call tools that only another server has."""
    try:
        document = yamltext.load(text)
    except yamltext.YamlError as error:
        raise InputError(f"{where}:{error.line}: {error}") from None
    if not isinstance(document.value, dict):
        raise InputError(f"{where}:1: is not a scenario. It needs a `title` and a list of `steps`.")
    try:
        file = validate(_WrittenScenario, document.value, noun="key")
        demo = _demo_settings(file.demo) if file.demo else {}
        if not file.steps and not file.draft:
            raise Invalid(("steps",), "should have at least 1 item." if "steps" in document.value else REQUIRED)
        any_tool = any_tool or bool(file.server or file.draft)
        steps = tuple(_step(index, step, document, queries, any_tool) for index, step in enumerate(file.steps))
    except Invalid as invalid:
        raise InputError(f"{where}:{document.line_of(invalid.location)}: {invalid}") from None
    return Scenario(name, file.title or name, steps, text, demo, file.report, file.server, tuple(file.draft), queries)


def _demo_settings(settings: ReplaySettings) -> Object:
    try:
        contract_with(settings.endpoints)
    except InputError as error:
        raise Invalid(("demo",), error.message) from None
    return {key: getattr(settings, key) for key in settings.model_fields_set}


def _step(index: int, written: _WrittenStep, document: yamltext.Document, queries: QueryFolder, any_tool: bool) -> Step:
    tools = ToolTable(queries)
    step = Step(
        number=index + 1,
        call=written.call,
        args=written.args or {},
        expect=written.expect,
        known_failure=written.known_failure,
        line=document.line_of(("steps", index)),
        note=written.note or "",
        symptom=written.symptom,
        tool=tools.get(written.call),
    )
    if step.tool is None and not any_tool and not step.awaits("unknown_tool"):
        if problem := queries.problem_with(step.call):
            raise Invalid(("steps", index, "call"), f"Its saved query cannot be used. {problem}")
        advice = f"{did_you_mean(closest(step.call, tools))} `wmsdiag tools` lists them."
        raise Invalid(("steps", index, "call"), f"There is no tool {step.call!r}.{advice}")
    code = step.symptom.error if step.symptom else None
    if code and not any_tool and code not in (*ERROR_CODES, ANY_ERROR):
        # It could never show, and so would seem to stay away.
        advice = did_you_mean(closest(code, ERROR_CODES)) or f" For an error with any code, write `{ANY_ERROR}`."
        raise Invalid(("steps", index, "symptom", "error"), f"There is no error code {code!r}.{advice}")
    return step


def can_hold(step: Object) -> bool:
    """True if a step can be written to a scenario's file and read back, so is neither too large nor too deep."""
    try:
        text = yamltext.dump({"steps": [step]})
        fits = len(text.encode()) < MAX_MEGABYTES * files.MEGABYTE
        return fits and yamltext.load(text).value == {"steps": [step]}
    except (ValueError, RecursionError):
        return False


def rewritten(scenario: Scenario, changed: dict[Location, Any]) -> str:
    """The file's text with new values at some places, and its comments and layout as they were."""
    text = scenario.text
    document = yamltext.load(text)
    edits: list[tuple[Location, Any]] = []
    for at, new in changed.items():
        edits += _edits(_value_at(document.value, at), new, at)
    if any(at not in document.spans for at, _ in edits):
        raise InputError(
            f"{scenario.name}: a value to mask is behind an alias or in a shorthand. Write it out in full."
        )
    # From the end, so that an edit does not move the places of those still to be made.
    for at, new in sorted(edits, key=lambda edit: document.spans[edit[0]], reverse=True):
        start, end = document.spans[at]
        text = text[:start] + compact(new) + text[start + len(text[start:end].rstrip()) :]
    return text


def _value_at(value: Any, location: Location) -> Any:
    for key in location:
        value = value[key]
    return value


def _edits(old: Any, new: Any, at: Location) -> Iterator[tuple[Location, Any]]:
    """The innermost places at which two values differ, each with its new value."""
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        for key in old:
            yield from _edits(old[key], new[key], (*at, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _edits(*pair, (*at, index))
    elif isinstance(new, list) and len(new) == 1 and not isinstance(old, list):
        yield from _edits(old, new[0], at)
    elif spelling(old) != spelling(new):
        yield at, new
