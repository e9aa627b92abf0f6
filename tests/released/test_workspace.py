"""A workspace that release 0.1.0 wrote keeps passing, with no tenant. Never edit or re-record its files.

It was recorded on the made-up demo data, served on loopback as the profile `acme`.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.edited import LARGER_PAGE, RENAMED_LAMBDA, edited_wmsdiag

RELEASED = Path(__file__).with_name("25a2fd8")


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


@pytest.mark.parametrize(
    "change",
    [
        RENAMED_LAMBDA,
        LARGER_PAGE,
        ("tools/queries.py", ('{"table_name": table.name', '{"new": 1, "table_name": table.name')),
    ],
    ids=["lambda", "page", "key"],
)
def test_it_passes_when_a_request_is_reworded_or_a_key_is_added(released, wmsdiag, tmp_path, change):
    assert "5 passed, 0 failed" in wmsdiag("run", command=edited_wmsdiag(tmp_path, *change))


def test_its_snapshots_are_held_to_what_they_locked_until_an_update_upgrades_them(released, cli, workspace):
    path = workspace / "scenarios/__snapshots__/paging.json"
    original = path.read_bytes()
    for old, new in ((b'"Products"', b'"Product"'), (b'"string"', b'"number"'), (b"Take(3)", b"Take(4)")):
        path.write_bytes(original.replace(old, new))
        assert "The snapshot differs" in cli("run", "paging", status=1).out
    path.write_bytes(original)
    assert "locks no answers" in cli("run").out
    cli("run", "--update")
    assert b'"columns"' in path.read_bytes()
    assert "locks no answers" not in cli("run").out
