"""Records an imported scenario on a tenant, and leaves it so that `run` holds it to its verdict."""

from contextlib import aclosing
from dataclasses import dataclass, field, replace
from pathlib import Path

from wmsdiag.backends.live import live_pool, secrets_of
from wmsdiag.backends.passing_faults import is_busy, is_same_error
from wmsdiag.base import files
from wmsdiag.base.errors import ToolError
from wmsdiag.harness.live_run import StepForbidden
from wmsdiag.harness.record import RecordCommand
from wmsdiag.harness.results import ScenarioResult
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.scenario import Scenario
from wmsdiag.incidents import verdicts
from wmsdiag.incidents.filing import PLAYED, ScenarioFile
from wmsdiag.incidents.steps import private_text
from wmsdiag.incidents.verdicts import Judgement, met_a_fault_of_the_tenant
from wmsdiag.recording import storage
from wmsdiag.recording.interactions import Response
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.tools.registry import Toolbox

# One call can time out, or meet a bad gateway, by its own fault. Two in a row are the tenant's.
_MAX_LOST_IN_A_ROW = 2
_MAY_BE_THE_CALLS_FAULT = ("unreachable", "http_error")
_DECIDED = ("reproduced", "not reproduced")


class DraftRunner(Runner):
    """Also plays the drafts that only lack a verdict or a symptom, while the tenant is within reach."""

    def load(self, name: str) -> Scenario:
        scenario = super().load(name)
        obstacles = [entry for entry in scenario.draft if not entry.startswith((PLAYED, verdicts.NO_SYMPTOM))]
        return replace(scenario, draft=tuple(obstacles)) if scenario.steps else scenario


@dataclass
class Trial:
    """What playing one scenario showed."""

    judgement: Judgement
    # By step number, for those with a symptom or a problem.
    steps: dict[int, Judgement] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


class Trials:
    """Plays scenarios on one tenant."""

    def __init__(self, recording: RecordCommand, checking: RecordCommand, policy: RecordingPolicy) -> None:
        """`checking` plays a scenario without writing anything or sending a command."""
        self._recording = recording
        self._checking = checking
        self._policy = policy
        self._runner = Runner(recording.runner.workspace)
        self._lost_in_a_row = 0
        # The last error that kept the tenant from being reached.
        self.outage: ToolError | None = None

    async def play(self, file: ScenarioFile) -> Trial:
        workspace = self._runner.workspace
        was_edited = file.is_edited
        cassette = workspace.cassette(file.name)
        before = {path: _content(path) for path in (cassette, workspace.snapshot(file.name))}
        trial = await self._trial(file.name, has_cassette=cassette.exists())
        if trial.judgement.word == "could not run":
            for path, content in before.items():
                _restore(path, content)
        is_new = _content(cassette) != before[cassette]
        if not is_new and cassette.exists() and file.name not in self._recording.written:
            trial.remarks.append("Its cassette was kept, and `run` goes by that. `record --replace` renews it.")
        if was_edited:
            if is_new:
                trial.remarks += self._mark_edited(file, trial)
        elif is_new or not cassette.exists():
            self._mark(file, trial)
        elif (replayed := _judged(await self._recording.runner.run(file.name))).judgement.word in _DECIDED:
            self._mark(file, replayed)
        if cassette.exists() and not file.to_do:
            result = await self._runner.run(file.name, update=not workspace.snapshot(file.name).exists())
            if result.failed:
                trial.remarks.append(f"`wmsdiag run` fails on it: {_first_problem(result)}")
        return trial

    async def _trial(self, name: str, *, has_cassette: bool) -> Trial:
        if self.outage and self._lost_in_a_row >= _MAX_LOST_IN_A_ROW:
            return Trial(Judgement("could not run", f"the tenant was out of reach: {self.outage.code}."))
        try:
            result = await self._recording.record(name)
            # The cassette is evidence, or another tenant's.
            if has_cassette and not result.steps and result.status == "skipped":
                result = await self._checking.record(name)
            trial = await self._confirmed(name, result)
        except StepForbidden as error:
            advice = "If that is the bug, give the symptom `error: auth_failed`."
            return Trial(Judgement("could not run", f"a step gave auth_failed: {error.message} {advice}"))
        except ToolError as error:
            self.outage = error
            # More logins could lock the account.
            self._lost_in_a_row += 1 if error.code in _MAY_BE_THE_CALLS_FAULT else _MAX_LOST_IN_A_ROW
            return Trial(Judgement("could not run", f"the tenant was out of reach: {error.code}."))
        self._lost_in_a_row = 0
        return trial

    async def _confirmed(self, name: str, result: ScenarioResult) -> Trial:
        """Judges a result. An error of the tenant counts only once it is told from an outage.

        It has to come again on a second try. It must also have the words that the report quotes, or else be no busy
        server's error and come while a query on another table works. The row of that query is not stored.
        """
        errors = _errors_of_the_tenant(result)
        trial = _judged(result)
        if not errors or (trial.judgement.word != "reproduced" and any(map(is_busy, errors))):
            return trial
        again = _errors_of_the_tenant(await self._checking.record(name))
        if len(again) != len(errors) or not all(map(is_same_error, errors, again)):
            return Trial(Judgement("could not run", "the tenant's error did not come a second time."))
        if trial.judgement.word == "could not run" and await self._answers_another_query(result):
            return _judged(result, faults_last=True)
        return trial

    async def _answers_another_query(self, result: ScenarioResult) -> bool:
        """True if a row can be read from a table that the scenario does not ask for."""
        live = self._checking.live
        asked = " ".join(each.key for step in result.steps for each in step.requests)
        pool = live_pool(live.profiles, live.name, live.runner.clock, secrets_of(live.profiles), is_recorded=False)
        async with aclosing(pool):
            toolbox = Toolbox(pool)
            entities = await toolbox.call("get_entity_metadata", {}, toolbox.new_call())
            for entity in entities.value.get("items", ()):
                if entity["table_name"] not in asked:
                    args = {"entity_type": entity["table_name"], "limit": 1}
                    return not (await toolbox.call("query_wms_entities", args, toolbox.new_call())).failed
        return False

    def _mark(self, file: ScenarioFile, trial: Trial) -> None:
        """Marks what was reproduced, and makes a draft of what `run` could not hold to a verdict."""
        before = file.content
        content = file.content
        for number, step in enumerate(content["steps"], start=1):
            judgement = trial.steps.get(number)
            if judgement and judgement.symptom:
                step["symptom"] = judgement.symptom
            if judgement and judgement.word == "not reproduced":
                step.pop("known_failure", None)
            elif "symptom" in step:
                step["known_failure"] = True
        reasons = dict.fromkeys(each.reason for each in (trial.judgement, *trial.steps.values()) if each.reason)
        content["draft"] = [entry for entry in file.to_do if not entry.startswith(PLAYED)]
        content["draft"] += [private_text(f"{PLAYED} {reason}", self._policy) for reason in reasons]
        file.write(content)
        # A snapshot must not lock in an answer that may be the bug, nor lack one that is now right.
        if content["draft"] or content["steps"] != before["steps"]:
            _restore(self._runner.workspace.snapshot(file.name), None)

    def _mark_edited(self, file: ScenarioFile, trial: Trial) -> list[str]:
        """Returns what to tell of the change."""
        marks = {}
        for step in self._runner.load(file.name).steps:
            word = trial.steps[step.number].word if step.number in trial.steps else None
            if word in _DECIDED and step.known_failure != (word == "reproduced"):
                marks[step.number - 1] = word == "reproduced"
        file.mark_in_place(marks)
        return [f"Set known_failure of step {index + 1} to match its new recording." for index in marks]


def _errors_of_the_tenant(result: ScenarioResult) -> list[Response]:
    """The last reply of each step that rests on a fault of the tenant."""
    return [each.requests[-1].response for each in result.steps if each.requests and met_a_fault_of_the_tenant(each)]


def _judged(result: ScenarioResult, *, faults_last: bool = False) -> Trial:
    steps = {}
    for each in result.steps:
        if judgement := verdicts.judgement_of(each, faults_last=faults_last):
            steps[each.step.number] = judgement
    if not result.steps or result.is_unfaithful:
        return Trial(Judgement("could not run", _first_problem(result)))
    overall = verdicts.overall(list(steps.values()))
    if overall.word != "could not run" and not any(verdicts.states_a_bug(each.step) for each in result.steps):
        overall = Judgement("no symptom")
    trial = Trial(overall, steps)
    if overall.word == "reproduced" and len({each.word for each in steps.values()}) > 1:
        trial.remarks += [f"Step {number}: {each.word}." for number, each in steps.items()]
    return trial


def _first_problem(result: ScenarioResult) -> str:
    problems = [*result.problems, *(problem for each in result.steps for problem in each.problems)]
    return problems[0].what if problems else " ".join(result.notes).removeprefix("Skipped: ")


def _content(path: Path) -> bytes | None:
    return files.read_bytes(path, megabytes=storage.MAX_MEGABYTES) if path.exists() else None


def _restore(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
    elif content != _content(path):
        files.write_bytes(path, content)
