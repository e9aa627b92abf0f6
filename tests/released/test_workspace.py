"""A workspace that release 0.1.0 wrote keeps passing, with no tenant. Never edit or re-record its files.

It was recorded on the made-up demo data, served on loopback as the profile `acme`.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("0.1.0")


@pytest.fixture
def released(workspace):
    """Copies it into the workspace, and returns a function that names the committed files that have changed since."""
    shutil.copytree(RELEASED, workspace, dirs_exist_ok=True)
    committed = [path.relative_to(RELEASED) for path in RELEASED.glob("[!.]*/**/*.*")]
    assert committed
    return lambda: [path for path in committed if (workspace / path).read_bytes() != (RELEASED / path).read_bytes()]


def test_run_passes_and_builds_the_unfinished_journal(released, cli, workspace):
    ran = cli("run")
    assert "Recorded 5 calls" in ran.err
    assert "5 passed, 0 failed, 1 known to fail" in ran.out
    assert list(workspace.glob(".wmsdiag/journals/*")) == []
    assert released() == []


def test_pytest_passes(released):
    done = subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True, check=False)
    assert "5 passed, 1 xfailed" in done.stdout, done.stdout
    assert released() == []


def test_its_config_still_loads(released, cli):
    profile = cli("call", "get_current_wms_profile").json
    assert (profile["name"], profile["url"], profile["writes"]) == ("acme", "https://wms.acme.example", "confirm")
