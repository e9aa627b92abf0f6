"""Writes a reported anomaly: its scenario, its cassette and a report for people."""

import itertools
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from textwrap import indent

from wmsdiag.base import files, yamltext
from wmsdiag.base.jsontext import Object, clip, pretty, printable
from wmsdiag.config.loading import Config
from wmsdiag.dumps.options import Options
from wmsdiag.harness.results import StepResult
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.workspace import Workspace
from wmsdiag.incidents.dump_commands import dump_for
from wmsdiag.recording import storage
from wmsdiag.recording.cassette import Cassette


def write(
    runner: Runner,
    summary: str,
    step: Object,
    cassette: Cassette,
    replayed: StepResult,
    doubts: list[str],
    config: Config | None,
) -> Object:
    """Returns the three paths, and the command that dumps what the call read. Without `config`, it was a replay."""
    workspace = runner.workspace
    paths = _claim(workspace, f"{runner.clock.now():%Y-%m-%d}-{slug(summary)}")
    shown = {kind: workspace.shown(path) for kind, path in paths.items()}
    storage.save(cassette, paths["cassette"])
    dump = dump_for(paths["report"].stem, cassette, replayed) if config else None
    files.write_text(paths["report"], _report(summary, shown, cassette, replayed, doubts, dump))
    files.write_text(paths["scenario"], yamltext.dump({"title": summary, "report": shown["report"], "steps": [step]}))
    written: Object = {kind: str(path) for kind, path in paths.items()}
    if dump:
        written["dump_command"] = dump.command(str(cassette.profile), config)
    return written


def _claim(workspace: Workspace, stem: str) -> dict[str, Path]:
    """Finds unused paths. Creating the report reserves them, because another server may be writing at this moment."""
    for number in itertools.count(1):
        name = stem if number == 1 else f"{stem}-{number}"
        scenario = workspace.scenario(f"anomalies/{name}")
        cassette = workspace.cassette(f"anomalies/{name}")
        report = workspace.reports / f"{name}.md"
        if not (scenario.exists() or cassette.exists()) and _create(report):
            break
    return {"scenario": scenario, "cassette": cassette, "report": report}


def _create(path: Path) -> bool:
    """Returns False if the file exists."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            return True
    except OSError as error:
        raise files.unwritable(path, error) from None
    return False


def slug(summary: str) -> str:
    letters = unicodedata.normalize("NFKD", summary.lower()).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"[a-z0-9]+", letters)[:8])[:60].rstrip("-") or "anomaly"


def _report(
    summary: str,
    paths: dict[str, str],
    cassette: Cassette,
    replayed: StepResult,
    doubts: list[str],
    dump: Options | None,
) -> str:
    def block(text: str) -> str:
        return indent(printable(clip(text, 4000)).rstrip(), "    ")

    source = {"demo": "the made-up demo tenant", "dump": "a dump", "live": "a live tenant"}[cassette.origin]
    answer = {key: value for key, value in replayed.outcome.value.items() if key not in ("call_id", "warnings")}
    problems = [f"{each.what}\n  expected: {each.expected}\n  actual:   {each.actual}" for each in replayed.problems]
    if replayed.step.expect is None:
        problems = []
    sections = {
        "Summary": block(summary),
        "The call": block(f"{replayed.step.call} {pretty(replayed.step.args)}"),
        "What it answered": block(pretty(answer)),
        "What is wrong": block("\n".join(problems) or "The scenario has no `expect` yet."),
        "Its requests": block("\n".join(each.key for each in replayed.requests) or "None."),
        "To reproduce it offline": block(f"wmsdiag run {paths['scenario']}"),
    }
    if dump:
        # Without the workspace's path, since the report is for sharing.
        take = dump.command(str(cassette.profile), None)
        use = f"wmsdiag record {paths['scenario']} --missing --profile dump:{dump.name}"
        sections["To check a fix without the tenant"] = (
            f"Take this dump now, while the data is the same:\n\n{block(take)}\n\n"
            f"If the fix changes a request, fill in the cassette from it:\n\n{block(use)}"
        )
    if doubts:
        sections["To check first"] = block("\n".join(doubts))
    links = f"[Scenario](../{paths['scenario']}) and [cassette](../{paths['cassette']}), recorded on {source}."
    body = "".join(f"\n## {title}\n\n{text}\n" for title, text in sections.items())
    return f"# Anomaly in `{replayed.step.call}`\n\n{links}\n{body}"
