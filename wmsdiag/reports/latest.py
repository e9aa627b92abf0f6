"""What a run leaves in reports/latest/: for a CI server, a script, a job summary and a person."""

from datetime import datetime
from pathlib import Path

from wmsdiag.base import files
from wmsdiag.harness.results import RunResult
from wmsdiag.harness.workspace import Workspace
from wmsdiag.reports import html, junit, markdown, results_json


def write(workspace: Workspace, run: RunResult, now: datetime) -> Path | None:
    """Returns the page, or None in a folder that is no workspace. Raises InputError if a file cannot be written."""
    latest = workspace.reports / "latest"
    # An earlier report counts too: left as it is, it would pass for this run's.
    if not any(folder.is_dir() for folder in (workspace.scenarios, workspace.cassettes, latest)):
        return None
    files.write_text(latest / "junit.xml", junit.render(run))
    files.write_text(latest / "results.json", results_json.render(run))
    files.write_text(latest / "summary.md", markdown.render(run))
    files.write_text(path := latest / "index.html", html.render(run, now))
    return path
