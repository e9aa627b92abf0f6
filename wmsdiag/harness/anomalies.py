"""Remembers a server's recent calls, so that one can become a scenario after the fact."""

import re
import unicodedata
from collections import OrderedDict
from dataclasses import dataclass, replace
from textwrap import indent

from wmsdiag import files, yamltext
from wmsdiag.calls import current_call
from wmsdiag.errors import ToolError
from wmsdiag.harness import scenario as scenarios
from wmsdiag.harness.results import StepResult
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.scenario import NOT_REPLAYABLE, Expect
from wmsdiag.harness.scribe import Scribe
from wmsdiag.jsontext import Object, clip, compact, pretty
from wmsdiag.replay import storage
from wmsdiag.replay.cassette import Cassette
from wmsdiag.replay.entries import Entry, Exchange
from wmsdiag.replay.tap import Traffic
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
        keys = {entry.key for entry in own}
        cached = [each for each in self._traffic.shared(finished.outcome.profile) if each.key not in keys]
        sizes = [len(each.response.text if isinstance(each, Exchange) else compact(each.answer)) for each in own]
        characters = sum(sizes) + len(compact([finished.arguments, finished.outcome.value]))
        self._recent[finished.outcome.value["call_id"]] = _Remembered(finished, own, cached, characters)
        self._characters += characters
        while len(self._recent) > MOST_CALLS or (self._characters > MOST_CHARACTERS and len(self._recent) > 1):
            self._characters -= self._recent.popitem(last=False)[1].characters

    async def report(self, call_id: str, summary: str, expect: Object | None) -> Object:
        remembered = self._recall(call_id)
        try:
            validate(Expect, expect or {}, noun="key")
        except Invalid as invalid:
            code = "unknown_parameter" if invalid.unknown else "invalid_argument"
            raise ToolError(code, f"expect: {invalid}", invalid.suggestions) from None
        finished, workspace = remembered.finished, self._runner.workspace
        profile = finished.outcome.profile
        entries = [*remembered.cached, *remembered.own]
        stored = self._scribe.store(profile, finished.tool, finished.arguments, entries, [summary, expect])
        summary, expect = " ".join(stored.prose[0].split()), stored.prose[1]
        if expect is None and finished.outcome.failed:
            expect = {}  # That it should succeed goes without saying.
        step = {"call": finished.tool, "args": stored.args, "expect": expect, "known_failure": True}
        step = {key: value for key, value in step.items() if value is not None}
        settings = {profile: self._scribe.settings(profile)} if profile else {}
        cassette = Cassette(profile, settings, [replace(entry, step=1) for entry in stored.entries]).settled()

        draft = scenarios.parse(yamltext.dump({"steps": [step]}), "anomaly", "The call")
        (replayed,) = await self._runner.replay(draft, cassette)
        if replayed.status == "failed" and replayed.outcome.error_code != "cassette_miss":
            raise ToolError("invalid_argument", "That call already meets this expect. State what it should have done.")
        # Of the caches, only what the call read: the rest is the customer's data to no purpose.
        used = {entry.key for entry in (*replayed.traffic, *stored.entries[len(remembered.cached) :])}
        cassette = replace(cassette, entries=[entry for entry in cassette.entries if entry.key in used])

        name = workspace.unused_name(f"anomalies/{self._runner.clock.now():%Y-%m-%d}-{_slug(summary)}")
        paths = {
            "scenario": workspace.scenario(name),
            "cassette": workspace.cassette(name),
            "report": workspace.reports / f"{name.removeprefix('anomalies/')}.md",
        }
        shown = {kind: workspace.shown(path) for kind, path in paths.items()}
        storage.save(cassette, paths["cassette"])
        files.write_text(paths["report"], _report(summary, shown, cassette.origin, replayed))
        files.write_text(
            paths["scenario"], yamltext.dump({"title": summary, "report": shown["report"], "steps": [step]})
        )
        self._warn(finished, replayed, expect)
        return {kind: str(path.absolute()) for kind, path in paths.items()}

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

    def _warn(self, finished: Finished, replayed: StepResult, expect: Object | None) -> None:
        call, profile = current_call.get(), finished.outcome.profile
        if expect is None:
            call.warn("No expect was given. Add one to the scenario, or nothing will tell when this is fixed.")
        if (code := replayed.outcome.error_code) != finished.outcome.error_code:
            call.warn(f"Offline, the call gives {code or 'success'} instead. Check the scenario with `wmsdiag run`.")
        if profile and (notice := self._scribe.notice(profile)):
            call.warn(notice)


def _slug(summary: str) -> str:
    letters = unicodedata.normalize("NFKD", summary.lower()).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"[a-z0-9]+", letters)[:8])[:60].rstrip("-") or "anomaly"


def _report(summary: str, paths: dict[str, str], origin: str, replayed: StepResult) -> str:
    def block(text: str) -> str:
        return indent(clip(text, 4000).rstrip(), "    ")

    source = "the made-up demo tenant" if origin == "demo" else "a live tenant"
    answer = {key: value for key, value in replayed.outcome.value.items() if key not in ("call_id", "warnings")}
    problems = [f"{each.what}\n  expected: {each.expected}\n  actual:   {each.actual}" for each in replayed.problems]
    sections = {
        "Summary": block(summary),
        "The call": block(f"{replayed.step.call} {pretty(replayed.step.args)}"),
        "What it answered": block(pretty(answer)),
        "What is wrong": block("\n".join(problems) or "The scenario has no `expect` yet."),
        "Its requests": block("\n".join(each.key for each in replayed.requests) or "None."),
        "To reproduce it offline": block(f"wmsdiag run {paths['scenario']}"),
    }
    links = f"[Scenario](../{paths['scenario']}) and [cassette](../{paths['cassette']}), recorded on {source}."
    body = "".join(f"\n## {title}\n\n{text}\n" for title, text in sections.items())
    return f"# Anomaly in `{replayed.step.call}`\n\n{links}\n{body}"
