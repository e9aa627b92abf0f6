import asyncio

import pytest

from wmsdiag.harness.runner import Runner
from wmsdiag.harness.workspace import Workspace


@pytest.fixture
def replayed(workspace):
    """The results of a scenario's steps, in replay."""
    return lambda name: [step.outcome.value for step in asyncio.run(Runner(Workspace(workspace)).run(name)).steps]


@pytest.fixture
def stored(workspace):
    """All the text that wmsdiag and the test wrote to the workspace, but for the config and the logs."""

    def stored():
        paths = [
            path for folder in ("cassettes", "scenarios", "reports") for path in workspace.glob(f"{folder}/**/*.*")
        ]
        return "\n".join(path.read_text(encoding="utf-8") for path in paths)

    return stored
