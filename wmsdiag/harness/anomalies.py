"""Remembers a server's recent calls, so that one can become a scenario after the fact."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from wmsdiag import yamltext
from wmsdiag.calls import current_call
from wmsdiag.errors import ToolError
from wmsdiag.harness import anomaly_files, checks
from wmsdiag.harness import scenario as scenarios
from wmsdiag.harness.results import StepResult
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.scenario import NOT_REPLAYABLE, Expect, Step
from wmsdiag.harness.scribe import Scribe
from wmsdiag.jsontext import Object, clip, compact
from wmsdiag.replay.cassette import Cassette
from wmsdiag.replay.entries import Entry, Exchange
from wmsdiag.replay.tap import Traffic
from wmsdiag.suggest import closest, did_you_mean
from wmsdiag.tools.budget import size
from wmsdiag.tools.registry import Finished
from wmsdiag.validation import Invalid, validate

MOST_CALLS = 200
MOST_CHARACTERS = 64_000_000


@dataclass(frozen=True)
class _Remembered:
    finished: Finished
    own: list[Entry]
    # The answers that had filled its caches.
    cached: list[Exchange]
    characters: int


class Anomalies:
    def __init__(self, runner: Runner, traffic: Traffic, scribe: Scribe) -> None:
        self._runner = runner
        self._traffic = traffic
        self._scribe = scribe
        self._recent: OrderedDict[str, _Remembered] = OrderedDict()
        self._characters = 0

    def remember(self, finished: Finished) -> None:
        if finished.tool == "report_anomaly":
            return
        own = self._traffic.of(finished.call)
        shared = {each.key: each for each in self._traffic.shared(finished.outcome.profile)}
        if not finished.outcome.failed:
            # After a failed refresh it went on with the last good catalogue, which a replay must be given instead.
            own = [each for each in own if not _was_bridged(each, shared)]
        keys = {entry.key for entry in own}
        cached = [each for key, each in shared.items() if key not in keys]
        sizes = [len(each.response.text if isinstance(each, Exchange) else compact(each.answer)) for each in own]
        characters = sum(sizes) + len(compact([finished.arguments, finished.outcome.value]))
        self._recent[finished.outcome.value["call_id"]] = _Remembered(finished, own, cached, characters)
        self._characters += characters
        while len(self._recent) > MOST_CALLS or (self._characters > MOST_CHARACTERS and len(self._recent) > 1):
            self._characters -= self._recent.popitem(last=False)[1].characters

    async def report(self, call_id: str, summary: str, expect: Object | None) -> Object:
        remembered = self._recall(call_id)
        finished, profile = remembered.finished, remembered.finished.outcome.profile
        _require_unmet(expect, remembered)
        entries, said = [*remembered.cached, *remembered.own], {**(expect or {}), "summary": summary}
        stored = self._scribe.store(profile, finished.tool, finished.arguments, entries, said)
        summary = " ".join(stored.prose.pop("summary").split())
        step: Object = {"call": finished.tool, "args": stored.args, "known_failure": True}
        # That a call should not fail goes without saying.
        step |= {"expect": stored.prose} if expect or finished.outcome.failed else {}
        settings = {profile: self._scribe.settings(profile)} if profile else {}
        cassette = Cassette(profile, settings, [replace(entry, step=1) for entry in stored.entries]).settled()

        draft = scenarios.parse(yamltext.dump({"steps": [step]}), "anomaly", "The call")
        (replayed,) = await self._runner.replay(draft, cassette)
        if replayed.status == "failed" and replayed.outcome.error_code != "cassette_miss":
            message = (
                "Redacted and masked, the call meets this expect, so it would prove nothing. State it another way."
            )
            raise ToolError("invalid_argument", message)
        # Of the caches, only what the call read: the rest is the customer's data to no purpose.
        used = {entry.key for entry in (*replayed.traffic, *stored.entries[len(remembered.cached) :])}
        cassette = replace(cassette, entries=[entry for entry in cassette.entries if entry.key in used])
        for warning in filter(None, [*_doubts(finished, replayed), profile and self._scribe.notice(profile)]):
            current_call.get().warn(warning)
        return anomaly_files.write(self._runner, summary, step, cassette, replayed)

    def _recall(self, call_id: str) -> _Remembered:
        if call_id not in self._recent:
            latest = ", ".join(f"{key} ({each.finished.tool})" for key, each in list(self._recent.items())[-5:])
            raise ToolError(
                "unknown_call",
                f"No call {clip(call_id, 40)!r} is remembered: this server keeps up to {MOST_CALLS} since it started. "
                f"Repeat the call, and report its new call_id. The latest: {latest or 'none'}.",
            )
        if (code := self._recent[call_id].finished.outcome.error_code) in NOT_REPLAYABLE:
            raise ToolError("invalid_argument", f"That call failed with {code}, which a scenario cannot reproduce.")
        return self._recent[call_id]


def _was_bridged(entry: Entry, shared: dict[str, Exchange]) -> bool:
    failed = isinstance(entry, Exchange) and not entry.response.is_success
    return failed and entry.key in shared and shared[entry.key].response.is_success


def _require_unmet(expect: Object | None, remembered: _Remembered) -> None:
    try:
        step = Step(1, remembered.finished.tool, expect=validate(Expect, expect or {}, noun="key"))
    except Invalid as invalid:
        code = "unknown_parameter" if invalid.unknown else "invalid_argument"
        raise ToolError(code, f"expect: {invalid}", invalid.suggestions) from None
    outcome = remembered.finished.outcome
    if expect and not checks.judge(step, outcome, remembered.own, size(outcome.value)).problems:
        raise ToolError("invalid_argument", "That call already meets this expect. State what it should have done.")


def _doubts(finished: Finished, replayed: StepResult) -> Iterator[str]:
    live, offline, expect = finished.outcome, replayed.outcome, replayed.step.expect
    if expect is None:
        yield "No expect was given. Add one to the scenario, or nothing will tell when this is fixed."
    elif not live.failed and (unknown := sorted((expect.result or {}).keys() - live.value.keys())):
        yield f"expect.result names {unknown[0]!r}, which results lack.{did_you_mean(closest(unknown[0], live.value))}"
    if live.error_code != offline.error_code:
        yield f"Offline, the call gives {offline.error_code or 'success'} instead. Check it with `wmsdiag run`."
    elif any(live.value.get(key) != offline.value.get(key) for key in ("count", "total", "truncated")):
        yield "Offline, the call gives other items, probably because of masking. Check it with `wmsdiag run`."
