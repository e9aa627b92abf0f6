"""Turns a written report into a scenario for each anomaly and, on a tenant, into verdicts."""

from collections import Counter
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from wmsdiag.base import files, jsontext
from wmsdiag.base.jsontext import Object, clip, map_strings
from wmsdiag.base.zones import Zones
from wmsdiag.harness.workspace import Workspace
from wmsdiag.incidents import steps
from wmsdiag.incidents.drafting import Drafted, Drafter
from wmsdiag.incidents.filing import Fate, Folder, ScenarioFile, stem_of
from wmsdiag.incidents.prose.report import Report, read_report
from wmsdiag.incidents.steps import listed, private_text
from wmsdiag.incidents.transcripts import read_transcript
from wmsdiag.incidents.trials import DraftRunner, Trials
from wmsdiag.incidents.verdicts import headline
from wmsdiag.recording import storage
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.tools.registry import ToolTable

_FATES: dict[Fate, str] = {
    "written": "Wrote",
    "updated": "Updated from the report:",
    "unchanged": "Unchanged:",
    "edited": "Kept, with your edits:",
}


@dataclass
class _Entry:
    """One anomaly on its way through an import."""

    drafted: Drafted
    content: Object
    file: ScenarioFile
    fate: Fate
    word: str = ""


@dataclass(frozen=True)
class ReportImport:
    """Imports reports into one workspace. With `trials`, it also plays them."""

    workspace: Workspace
    policy: RecordingPolicy
    zones: Zones
    trials: Trials | None

    async def run(self, path: Path, transcripts: Sequence[Path]) -> AsyncIterator[str]:
        """Yields what to tell the user."""
        report = read_report(path)
        tools = ToolTable(self.workspace.queries)
        made = [call for each in transcripts for call in read_transcript(each, tools.current()).in_order()]
        drafter = Drafter(report.written_on, made, self.zones, tools)
        drafts = [await drafter.draft(anomaly) for anomaly in report.anomalies]
        # A name that starts with a dot would be hidden from `run`.
        folder = Folder(self.workspace, self.policy.text(path.stem).strip(". _") or "report")
        self._recall(folder.files)
        for data in (*report.data, *(jsontext.loads_or_text(call.result) for call in made)):
            self.policy.observe_result(data)
        steps.make_private([step for drafted in drafts for step in drafted.steps], self.policy)
        # The first pass learns the values that one anomaly names and another only quotes.
        for drafted in drafts:
            self._private(drafted.anomaly.text)
        contents = [self._content(drafted, path) for drafted in drafts]
        filed = folder.file(contents)
        entries = [_Entry(each, content, *place) for each, content, place in zip(drafts, contents, filed, strict=True)]
        if self.trials:
            for entry in entries:
                await self._try(entry, self.trials)
            self._hide_what_was_learnt(entries, folder)
        for entry in entries:
            for line in self._lines(entry):
                yield line
        for line in self._summary(report, folder, entries):
            yield line

    def _private(self, text: str) -> str:
        return private_text(text, self.policy)

    def _content(self, drafted: Drafted, path: Path) -> Object:
        place = path.resolve()
        source = self.workspace.shown(place) if place.is_relative_to(self.workspace.root) else path.name
        return {
            "title": self._private(drafted.anomaly.heading or f"Line {drafted.anomaly.line}"),
            "report": jsontext.portable(self.policy.text(source)),
            "draft": [self._private(entry) for entry in drafted.to_do],
            "note": self._private(drafted.anomaly.text),
            "steps": drafted.steps,
        }

    def _recall(self, scenarios: Sequence[ScenarioFile]) -> None:
        """Has the policy mask what these scenarios and their recordings do, wherever the report quotes it."""
        for file in scenarios:
            for path in (self.workspace.scenario(file.name), self.workspace.cassette(file.name)):
                if path.exists():
                    self.policy.recall(files.read_bytes(path, megabytes=storage.MAX_MEGABYTES).decode(errors="replace"))

    async def _try(self, entry: _Entry, trials: Trials) -> None:
        runner = DraftRunner(self.workspace)
        with runner.result_for(entry.file.name) as result:
            runner.playable(result)
        if result.status == "draft":
            entry.word = entry.drafted.verdict
            return
        trial = await trials.play(entry.file)
        entry.word = trial.judgement.word
        reason = self._private(trial.judgement.reason)
        if reason and not any(each.endswith(reason) for each in entry.file.to_do):
            trial.remarks.insert(0, f"This time, {reason}")
        entry.drafted.remarks += trial.remarks

    def _hide_what_was_learnt(self, entries: list[_Entry], folder: Folder) -> None:
        """The tenant's rows have shown which words of the report are customers' data, in any anomaly and file name."""
        self._recall([entry.file for entry in entries])
        for entry in entries:
            if entry.fate != "edited":
                content = entry.file.content
                texts = {key: content[key] for key in ("title", "draft", "note") if key in content}
                content |= map_strings(texts, self._private)
                entry.file.write(content)
                if stem_of(content) != stem_of(entry.content):
                    entry.file.move(folder.free_name(content))

    def _lines(self, entry: _Entry) -> Iterator[str]:
        to_do = entry.file.to_do
        word = entry.word or ("draft" if to_do else "ready")
        yield headline(word, self._private(entry.content["title"]))
        details = [*to_do, *entry.drafted.remarks]
        if entry.fate == "edited" and entry.file.content.get("note") != entry.content["note"]:
            details.append("Its note is not the report's text. To start again from the report, delete the file.")
        if details or entry.fate in ("edited", "updated"):
            yield f"    {_FATES[entry.fate]} {entry.file.shown}"
        for detail in details:
            yield f"    {self._private(detail)}"

    def _summary(self, report: Report, folder: Folder, entries: list[_Entry]) -> Iterator[str]:
        yield ""
        fates = Counter(entry.fate for entry in entries)
        names = {"written": "new", "edited": "kept with your edits"}
        counts = ", ".join(f"{number} {names.get(fate, fate)}" for fate, number in fates.items())
        yield f"Scenarios in scenarios/{folder.name}/: {counts}."
        if left := [file.shown for file in folder.files if all(file is not entry.file for entry in entries)]:
            yield f"Kept, though the report no longer has them as they are: {listed(left)}."
        if report.passed_over:
            sections = [f"{clip(self._private(title), 60)} (line {line})" for title, line in report.passed_over]
            yield f"Not taken as anomalies: {listed(sections)}."
        yield from steps.what_is_hidden(self.policy)
        if drafts := sum(bool(entry.file.to_do) for entry in entries):
            yield f"Drafts: {drafts}. To finish one, do what its `draft` says, delete that key, and import again."
        if self.trials:
            yield f'Next: `wmsdiag run "scenarios/{folder.name}"` replays them offline.'
        else:
            yield "Next: import it again with --profile PROFILE, to record them and get a verdict on each."
