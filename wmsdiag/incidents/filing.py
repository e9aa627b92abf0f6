"""Keeps the scenarios of a report in their folder, from one import to the next, without losing an edit."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, product
from typing import Any, Literal

from rapidfuzz import fuzz

from wmsdiag.base import files, yamltext
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import Object
from wmsdiag.harness import scenario
from wmsdiag.harness.workspace import Workspace
from wmsdiag.incidents.anomaly_files import slug
from wmsdiag.incidents.prose.words import without_number

# How the entries of `draft` start that a verdict has added.
PLAYED = "When it was played,"
_STAMP = "# Written by `wmsdiag import`, which keeps this file once you edit it. Checksum: "
# How alike two texts must be, in percent, and how many of their characters are compared.
_ALIKE = 60
_COMPARED = 5000

Fate = Literal["written", "unchanged", "updated", "edited"]


@dataclass
class ScenarioFile:
    """A scenario's file. It counts as edited unless it is just as `import` wrote it."""

    workspace: Workspace
    name: str

    @property
    def shown(self) -> str:
        return self.workspace.shown(self.workspace.scenario(self.name))

    @property
    def text(self) -> str:
        return files.read_text(self.workspace.scenario(self.name), megabytes=scenario.MAX_MEGABYTES)

    @property
    def content(self) -> Object:
        """What it holds, or nothing if an edit has broken it."""
        with suppress(InputError, yamltext.YamlError):
            if isinstance(content := yamltext.load(self.text).value, dict):
                return content
        return {}

    @property
    def to_do(self) -> list[str]:
        draft = self.content.get("draft") or []
        return [str(each) for each in draft] if isinstance(draft, list) else [str(draft)]

    @property
    def is_edited(self) -> bool:
        text = self.text
        return text != _stamped(text.partition("\n")[2])

    def write(self, content: Object) -> None:
        keys = ("title", "report", "draft", "note", "steps")
        text = yamltext.dump({key: content[key] for key in keys if content.get(key)})
        files.write_text(self.workspace.scenario(self.name), _stamped(text))

    def mark_in_place(self, marks: dict[int, bool]) -> None:
        """Sets `known_failure` for steps that state a bug, by their index, and changes nothing else of the text."""
        for index, is_known in marks.items():
            text = self.text
            document = yamltext.load(text)
            if span := document.spans.get(("steps", index, "known_failure")):
                text = text[: span[0]] + str(is_known).lower() + text[span[1] :]
            else:
                lines = text.split("\n")
                neighbour = "symptom" if "symptom" in document.value["steps"][index] else "expect"
                number = document.line_of(("steps", index, neighbour)) - 1
                before, key, after = lines[number].partition(f"{neighbour}:")
                separator = ", " if "{" in before else "\n" + " " * len(before)
                lines[number] = f"{before}known_failure: true{separator}{key}{after}" if key else before
                text = "\n".join(lines)
            files.write_text(self.workspace.scenario(self.name), text)

    def move(self, name: str) -> None:
        for place in (self.workspace.cassette, self.workspace.snapshot, self.workspace.scenario):
            if place(self.name).exists():
                files.replace(place(self.name), place(name))
        self.name = name


class Folder:
    """The folder of one report's scenarios."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self._workspace = workspace
        self.name = name
        self.files = [ScenarioFile(workspace, each) for each in workspace.names() if each.startswith(f"{name}/")]

    def file(self, contents: list[Object]) -> list[tuple[ScenarioFile, Fate]]:
        """Gives each anomaly's scenario its file: the one that it had, or else a new one."""
        earlier = self._earlier_files(contents)
        filed: list[tuple[ScenarioFile, Fate]] = []
        for index, content in enumerate(contents):
            if index in earlier:
                filed.append((earlier[index], _renew(earlier[index], content)))
            else:
                file = ScenarioFile(self._workspace, self.free_name(content))
                file.write(content)
                filed.append((file, "written"))
        return filed

    def free_name(self, content: Object) -> str:
        """A name has no number from the report, so that it still fits when the anomalies are reordered."""
        stem = f"{self.name}/{stem_of(content)}"
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        workspace = self._workspace
        return next(name for name in names if not (workspace.scenario(name).exists() or workspace.was_recorded(name)))

    def _earlier_files(self, contents: list[Object]) -> dict[int, ScenarioFile]:
        """Pairs anomalies with files, the most alike first."""
        stored = [(file, file.content, file.is_edited) for file in self.files]
        pairs = []
        for (index, new), (file, old, is_edited) in product(enumerate(contents), stored):
            # A recording is evidence of the calls that it was made for.
            if not is_edited and _asked(old) != _asked(new) and self._workspace.was_recorded(file.name):
                continue
            if likeness := _likeness(new, old, file.name.rpartition("/")[2]):
                pairs.append((likeness, index, file))
        earlier: dict[int, ScenarioFile] = {}
        for _, index, file in sorted(pairs, key=lambda pair: -pair[0]):
            if index not in earlier and file not in earlier.values():
                earlier[index] = file
        return earlier


def stem_of(content: Object) -> str:
    calls = [step["call"] for step in content.get("steps", ())]
    return slug(without_number(content["title"]) or next(iter(calls), ""))


def _stamped(text: str) -> str:
    return f"{_STAMP}{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}\n{text}"


def _steps(content: Object) -> list[Object]:
    steps = content.get("steps")
    return [step for step in steps if isinstance(step, dict)] if isinstance(steps, list) else []


def _asked(content: Object) -> list[tuple[Any, Any]]:
    return [(step.get("call"), step.get("args") or {}) for step in _steps(content)]


def _body(content: Object) -> str:
    """The anomaly's text without its heading, or without its number if it is all one line."""
    note = str(content.get("note", ""))
    first, _, rest = note.partition("\n")
    is_heading = first.startswith("#") and rest.strip()
    return rest.strip() if is_heading else without_number(note)


def _likeness(new: Object, old: Object, stem: str) -> float:
    """Is 0 unless they have the same text or heading, or the same calls and a similar text."""
    text = fuzz.ratio(_body(new)[:_COMPARED], _body(old)[:_COMPARED])
    subject = without_number(new["title"])
    old_subject = without_number(str(old.get("title", "")))
    has_heading = bool(subject) and subject == old_subject
    has_calls = bool(_asked(new)) and _asked(new) == _asked(old)
    has_name = bool(re.fullmatch(rf"{stem_of(new)}(-\d+)?", stem))
    if _body(new) == _body(old) or has_heading or (has_calls and (text >= _ALIKE or has_name)):
        return 100 + text + 50 * has_heading + 50 * has_calls + has_name
    # A name is only the first words of a heading, so it decides only for a file whose title was changed.
    return float(has_name and bool(subject) and slug(old_subject) != stem_of(new))


def _renew(file: ScenarioFile, new: Object) -> Fate:
    if file.is_edited:
        return "edited"
    old = file.content
    before = file.text

    def unjudged(content: Object) -> list[Object]:
        """The steps without what playing them has added."""
        steps = []
        for step in _steps(content):
            added = ("known_failure", "symptom") if "items" in step.get("expect", ()) else ("known_failure",)
            steps.append({key: value for key, value in step.items() if key not in added})
        return steps

    if unjudged(old) == unjudged(new):
        verdict = [entry for entry in old.get("draft", ()) if entry.startswith(PLAYED)]
        new = new | {"steps": old.get("steps"), "draft": [*new["draft"], *verdict]}
    file.write(new)
    return "unchanged" if file.text == before else "updated"
