"""What `wmsdiag check` leaves in reports/latest/, beside the files of `run` and `diff`."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from wmsdiag import __version__
from wmsdiag.analysis.checks.model import MAX_EXAMPLES
from wmsdiag.analysis.checks.triage import Triage
from wmsdiag.base import files
from wmsdiag.harness.workspace import Workspace
from wmsdiag.reports import html
from wmsdiag.reports.checks import junit, wording

_PAGE = "latest/check.html"
_JUNIT = "latest/check-junit.xml"


def remove(workspace: Workspace) -> None:
    """Removes the files of the last run, which must not pass for those of one that then fails."""
    for name in (_PAGE, _JUNIT):
        with suppress(OSError):
            (workspace.reports / name).unlink()


def write(workspace: Workspace, triages: Sequence[Triage], now: datetime) -> Path:
    """Returns the page. Raises InputError if a file cannot be written."""
    files.write_text(workspace.reports / _JUNIT, junit.render(triages))
    page = html.template("check.html").render(
        triages=triages, now=now.astimezone(UTC), version=__version__, wording=wording, most_examples=MAX_EXAMPLES
    )
    files.write_text(workspace.reports / _PAGE, page)
    return workspace.reports / _PAGE
