"""Records a whole conversation: one line for each call as it ends, built into files when the server has gone."""

import json
import logging
import secrets
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from wmsdiag import files, yamltext
from wmsdiag.errors import InputError
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.scenario import NOT_REPLAYABLE
from wmsdiag.harness.scribe import Scribe
from wmsdiag.jsontext import Object
from wmsdiag.replay import storage
from wmsdiag.replay.cassette import Cassette, Recorded
from wmsdiag.replay.entries import Entry, Exchange, Note, exchanges
from wmsdiag.replay.tap import Traffic
from wmsdiag.tools.registry import Finished

if TYPE_CHECKING:
    from filelock import BaseFileLock

_FOLDER = "conversations"


class Journal:
    def __init__(self, runner: Runner, traffic: Traffic, scribe: Scribe, active: str | None) -> None:
        self._traffic = traffic
        self._scribe = scribe
        self._written: dict[tuple[str | None, str], Exchange] = {}
        folder, started = runner.workspace.journals, runner.clock.now()
        # Clients start several servers within one second.
        self._path = folder / f"{started:%Y-%m-%d-%H%M%S}-{secrets.token_hex(2)}.jsonl"
        # The system drops the lock with the process, which is how others know that this one is gone.
        self._lock = _lock_of(self._path)
        files.write_text(folder.parent / ".gitignore", "*\n")
        try:
            folder.mkdir(exist_ok=True)
            self._lock.acquire()
            self._file = self._path.open("xb", buffering=0)
        except OSError as error:
            raise InputError(f"{folder}: cannot be written ({error.strerror}). Pass another --workspace.") from None
        title = f"A conversation of {started:%Y-%m-%d at %H:%M} UTC"
        self._append({"title": title, "profile": active, "profiles": self._settings(active)})

    def add(self, finished: Finished) -> None:
        outcome = finished.outcome
        if finished.tool == "report_anomaly" or outcome.error_code in NOT_REPLAYABLE:
            return
        try:
            stored = self._scribe.store(outcome.profile, finished.tool, finished.arguments, self._unwritten(finished))
            self._append(
                {
                    "number": finished.call.number,
                    "step": {"call": finished.tool, "args": stored.args},
                    "error": outcome.error_code,
                    "profiles": self._settings(outcome.profile),
                    "interactions": [storage.to_interaction(each) for each in exchanges(stored.entries)],
                    "notes": [asdict(each) for each in stored.entries if isinstance(each, Note)],
                }
            )
        except (OSError, InputError) as error:
            # The answer, perhaps to a command, matters more than its recording.
            outcome.value["warnings"].append("This call could not be recorded: see the server's log.")
            logging.getLogger(__name__).error("The journal %s cannot be written: %s", self._path, error)

    def close(self) -> None:
        self._file.close()
        self._lock.release()

    def _unwritten(self, finished: Finished) -> list[Entry]:
        """With what it took from a call that is still running, and may never end."""
        profile, own = finished.outcome.profile, self._traffic.of(finished.call)
        shared = [each for each in self._traffic.shared(profile) if self._written.get((profile, each.key)) is not each]
        fresh = [each for each in own if self._written.get((profile, each.key)) is not each]
        self._written |= {(profile, each.key): each for each in shared}
        return [*(each for each in shared if each.step != finished.call.number), *fresh]

    def _settings(self, name: str | None) -> Object:
        return {name: self._scribe.settings(name).model_dump(exclude_none=True)} if name else {}

    def _append(self, line: Object) -> None:
        # The line break goes first, so that a line cut short by a full disk cannot spoil the next.
        self._file.write(b"\n" + json.dumps(line).encode())


async def build_finished(runner: Runner) -> list[str]:
    """Builds the files of every journal whose server is gone, and says what it did."""
    messages = []
    for path in sorted(runner.workspace.journals.glob("*.jsonl")):
        try:
            with _lock_of(path):
                messages += await _build(runner, path) if path.exists() else []
                path.unlink(missing_ok=True)
        except TimeoutError:  # Its server is still running.
            continue
        except (InputError, OSError, KeyError, TypeError, ValueError) as error:
            messages.append(f"The journal {path} was kept, because it could not be built: {error}")
        with suppress(OSError):
            path.with_suffix(".lock").unlink()
    return messages


def _lock_of(journal: Path) -> "BaseFileLock":
    from filelock import FileLock  # Slow to import, and most starts have no journal.

    return FileLock(journal.with_suffix(".lock"), blocking=False)


def _lines(path: Path) -> Iterator[Object]:
    with path.open("rb") as file:
        for line in file:
            # A line cut short is a call whose reply never went out.
            with suppress(ValueError):
                yield json.loads(line)


async def _build(runner: Runner, path: Path) -> list[str]:
    if len(lines := list(_lines(path))) < 2:
        return []
    # In the order they started, which is when each took the active profile.
    header, calls = lines[0], sorted(lines[1:], key=lambda call: call["number"])
    numbers = [call["number"] for call in calls]
    profiles = {name: Recorded(**settings) for line in lines for name, settings in line["profiles"].items()}
    entries: list[Entry] = [storage.from_interaction(each) for line in lines[1:] for each in line["interactions"]]
    entries += [Note(**each) for call in calls for each in call["notes"]]
    entries = [replace(each, step=min(bisect_left(numbers, each.step or 0) + 1, len(calls))) for each in entries]
    steps = [call["step"] | ({"expect": {"error": call["error"]}} if call["error"] else {}) for call in calls]
    name, workspace = f"{_FOLDER}/{path.stem}", runner.workspace
    storage.save(Cassette(header["profile"], profiles, entries).settled(), workspace.cassette(name))
    files.write_text(workspace.scenario(name), yamltext.dump({"title": header["title"], "steps": steps}))
    result = await runner.run(name, update=True)
    verdict = " It does not replay as it went: `wmsdiag run` shows why." if result.failed else ""
    return [f"Recorded {len(steps)} calls in {result.path}.{verdict}"]
