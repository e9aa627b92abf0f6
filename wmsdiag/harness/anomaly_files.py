"""Writes a reported anomaly: its scenario, its cassette and a report for people."""

import re
import unicodedata
from textwrap import indent

from wmsdiag import files, yamltext
from wmsdiag.harness.results import StepResult
from wmsdiag.harness.runner import Runner
from wmsdiag.jsontext import Object, clip, pretty
from wmsdiag.replay import storage
from wmsdiag.replay.cassette import Cassette


def write(runner: Runner, summary: str, step: Object, cassette: Cassette, replayed: StepResult) -> Object:
    """Returns the three paths."""
    workspace = runner.workspace
    name = workspace.unused_name(f"anomalies/{runner.clock.now():%Y-%m-%d}-{_slug(summary)}")
    paths = {
        "scenario": workspace.scenario(name),
        "cassette": workspace.cassette(name),
        "report": workspace.reports / f"{name.removeprefix('anomalies/')}.md",
    }
    shown = {kind: workspace.shown(path) for kind, path in paths.items()}
    storage.save(cassette, paths["cassette"])
    files.write_text(paths["report"], _report(summary, shown, cassette.origin, replayed))
    files.write_text(paths["scenario"], yamltext.dump({"title": summary, "report": shown["report"], "steps": [step]}))
    return {kind: str(path) for kind, path in paths.items()}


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
