"""Each folder here is a workspace that a release wrote. Never edit or re-record its files.

The first two releases both called themselves 0.1.0, so the folders are named after their commits. The third has
snapshots of format 3. They were recorded on made-up data, served on loopback as the profile `acme`.
"""

import json
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def first(workspace):
    return shutil.copytree(Path(__file__).with_name("25a2fd8"), workspace, dirs_exist_ok=True)


@pytest.fixture
def second(workspace):
    return shutil.copytree(Path(__file__).with_name("111dd83"), workspace, dirs_exist_ok=True)


@pytest.fixture
def third(workspace):
    return shutil.copytree(Path(__file__).with_name("09c6619"), workspace, dirs_exist_ok=True)


@pytest.fixture
def contents(workspace):
    """The bytes of each file that a user would commit, by its path."""

    def contents():
        paths = [*workspace.glob("[cs]*/**/*.*"), *workspace.glob("reports/*.md")]
        return {path.relative_to(workspace).as_posix(): path.read_bytes() for path in paths}

    return contents


@pytest.fixture
def statuses(cli, workspace):
    """Runs the workspace, and returns the status of each recording that it has."""

    def statuses(*arguments, status=0):
        cli("run", *arguments, status=status)
        found = {}
        for each in json.loads((workspace / "reports/latest/results.json").read_bytes())["scenarios"]:
            if each["status"] != "skipped":
                found[f"{each['name']} {each['customer'] or ''}".strip()] = each["status"]
        return found

    return statuses


@pytest.fixture
def edit(workspace):
    def edit(name, old, new):
        text = (workspace / name).read_text(encoding="utf-8")
        assert old in text
        (workspace / name).write_text(text.replace(old, new), encoding="utf-8")

    return edit
