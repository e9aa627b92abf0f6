"""Records a whole conversation into a journal, and builds scenarios from it when the server has gone."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from wmsdiag.backends.recording import with_background
from wmsdiag.base import files, yamltext
from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import Object, compact
from wmsdiag.base.plurals import counted
from wmsdiag.base.replacing import StoredFile
from wmsdiag.config.loading import load_config
from wmsdiag.harness import scenario
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.stored_recordings import StoredPolicies, private_journal
from wmsdiag.incidents.calls import REPORTING_TOOL, raw_call
from wmsdiag.recording import journal, storage
from wmsdiag.recording.calls import PrivateCall
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.data_files.side_calls import why_not_kept
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.recording.recorder import Recorder, Recording
from wmsdiag.tools.profiles import switch_wms_profile
from wmsdiag.tools.registry import Finished, ToolTable
from wmsdiag.tools.session import SessionPool

# The most that one part may hold: values, bytes of steps, and bytes of traffic. Each is well below its file's limit,
# because a file is larger than its content.
_PART_LIMITS = (
    yamltext.MAX_VALUES // 2,
    scenario.MAX_MEGABYTES * files.MEGABYTE // 4,
    storage.MAX_MEGABYTES * files.MEGABYTE // 4,
)


class Conversation:
    """Records each call of a server as it ends, before its reply is sent."""

    def __init__(self, runner: Runner, pool: SessionPool) -> None:
        self._runner = runner
        self._pool = pool
        self._policy = RecordingPolicy(pool.profiles, pool.secrets, ToolTable(pool.queries))
        active = pool.active
        folder = runner.workspace.journals
        started = runner.clock.now()
        # Clients start several servers within one second.
        path = folder / f"{started:%Y-%m-%d-%H%M%S}-{secrets.token_hex(2)}.jsonl"
        files.private_folder(runner.workspace.private)
        self._lock = ExitStack()
        try:
            folder.mkdir(exist_ok=True)
            self._lock.enter_context(journal.locked(path))
        except OSError as error:
            raise InputError(f"{folder}: cannot be written ({error.strerror}). Pass another --workspace.") from None
        self._title = f"{scenario.CONVERSATION_TITLE} {started:%Y-%m-%d at %H:%M} UTC"
        settings = {active: self._policy.settings(active)} if active else {}
        self._journal = journal.CallJournal(path, self._title, active, settings)
        self._recorder = Recorder(self._policy, active, self._journal)

    async def add(self, finished: Finished) -> None:
        if finished.tool == REPORTING_TOOL or finished.outcome.error_code in scenario.NOT_REPLAYABLE:
            return
        if finished.call.has_dropped_traffic:
            finished.outcome.value["warnings"].append("This call is not recorded, because its replies are too large.")
            return
        await finished.call.complete_interactions()
        try:
            call = self._recorder.add(await with_background(raw_call(finished), self._pool, self._policy))
        except InputError as error:
            # The answer, perhaps to a command, matters more than its recording.
            finished.outcome.value["warnings"].append("This call could not be recorded: see the server's log.")
            logging.getLogger(__name__).error("%s", error.message)
        else:
            if reason := why_not_kept(call.interactions):
                finished.outcome.value["warnings"].append(f"This call is not recorded. {reason}")

    async def close(self) -> list[str]:
        """Builds the files, and says what it did."""
        self._journal.close()
        path = self._journal.path
        try:
            recording = self._recorder.recording()
            messages = await _build(self._runner, path, journal.Contents(self._title, recording))
            if recording.calls and (notice := self._policy.notice()):
                messages.append(notice)
            return messages
        except (InputError, OSError) as error:
            return [_kept(path, error)]
        finally:
            self._lock.close()


async def build_abandoned(runner: Runner, config_path: Path | None) -> list[str]:
    """Builds the files of every journal whose server is gone, and says what it did."""
    messages = []
    for path in sorted(runner.workspace.journals.glob("*.jsonl")):
        try:
            with journal.locked(path):
                if path.exists():
                    files.private_folder(runner.workspace.private)
                    messages += await _build(runner, path, _read_through_policy(runner, path, config_path))
        except TimeoutError:  # Its server is still running.
            continue
        except (InputError, OSError) as error:
            messages.append(_kept(path, error))
    return messages


def _read_through_policy(runner: Runner, path: Path, config_path: Path | None) -> journal.Contents:
    """An earlier release may have written the journal, and hidden less than today's policy does."""
    contents = journal.read(path)
    configured = load_config(runner.workspace.root, config_path).profiles
    policies = StoredPolicies(configured, runner.workspace.queries)
    return private_journal(contents, policies.new(contents.recording.profiles))


def _kept(path: Path, reason: object) -> str:
    return f"The journal {path} was kept, because it could not be built: {reason}"


async def _build(runner: Runner, path: Path, contents: journal.Contents) -> list[str]:
    """Writes the scenarios, and deletes the journal if they hold all that it did. Returns what to tell the user."""
    workspace = runner.workspace
    messages = []
    losses = []
    calls = []
    for call in contents.recording.calls:
        if reason := why_not_kept(call.interactions):
            messages.append(f"Call {call.number} is left out. {reason}")
        elif scenario.can_hold(_step(call)):
            calls.append(call)
        else:
            losses.append(f"the arguments of call {call.number} are too large or odd for a scenario")
    parts = list(_parts(contents.recording, calls))
    for number, part in enumerate(parts, start=1):
        name = f"{scenario.CONVERSATIONS}/{path.stem}"
        title = contents.title or f"{scenario.CONVERSATION_TITLE} {path.stem}"
        if len(parts) > 1:
            name += f"-part-{number}"
            title += f", part {number} of {len(parts)}"
        text = yamltext.dump({"title": title, "steps": [_step(call) for call in part.calls]})
        cassette = replace(part.cassette(), recorded_by=contents.recorded_by)
        if other := _file_with_other_content(runner, name, text, cassette):
            losses.append(f"{other} exists with other content")
        else:
            storage.save(cassette, workspace.cassette(name))
            files.write_text(workspace.scenario(name), text)
            messages.append(
                f"Recorded {counted(len(part.calls), 'call')} in {workspace.shown(workspace.scenario(name))}."
            )
        result = await runner.run(name, update=not workspace.snapshot(name).exists())
        if result.failed and not other:
            losses.append(f"{result.path} does not replay as it went (`wmsdiag run` shows why)")
    if objection := StoredFile(damage=contents.damage).objection(losses=losses):
        advice = "Delete it when you no longer need it."
        return [*messages, f"The journal {path} was kept, because {objection.reason}. {advice}"]
    path.unlink()
    return messages


def _file_with_other_content(runner: Runner, name: str, text: str, cassette: Cassette) -> str | None:
    """The scenario or cassette that is in the way, if any. Someone may have edited what an earlier attempt wrote."""
    workspace = runner.workspace
    for path, content in ((workspace.scenario(name), text), (workspace.cassette(name), storage.to_text(cassette))):
        if path.exists() and files.read_text(path, megabytes=storage.MAX_MEGABYTES) != content:
            return workspace.shown(path)
    return None


def _step(call: PrivateCall) -> Object:
    step: Object = {"call": call.tool, "args": call.args}
    if call.error:
        step["expect"] = {"error": call.error}
    return step


def _parts(recording: Recording, calls: list[PrivateCall]) -> Iterator[Recording]:
    """Splits the calls so that each part's files stay within their limits. Each part replays alone."""
    first_profile = recording.profile
    active = recording.profile
    part: list[PrivateCall] = []
    totals = [0] * len(_PART_LIMITS)
    for call in calls:
        sizes = _sizes(call)
        if part and any(total + size > limit for total, size, limit in zip(totals, sizes, _PART_LIMITS, strict=True)):
            yield recording.part(part, first_profile)
            first_profile = active
            part = []
            totals = [0] * len(_PART_LIMITS)
        part.append(call)
        totals = [total + size for total, size in zip(totals, sizes, strict=True)]
        if call.tool == switch_wms_profile.name and not call.error:
            active = call.profile
    if part:
        yield recording.part(part, first_profile)


def _sizes(call: PrivateCall) -> tuple[int, int, int]:
    step = _step(call)
    traffic = sum(each.characters for each in call.interactions)
    return _count_values(step), len(compact(step).encode(errors="replace")), traffic


def _count_values(value: Any) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + sum(map(_count_values, value)) if isinstance(value, list) else 1
