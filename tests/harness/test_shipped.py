"""The shipped scenarios catch wrong answers, and outlive a refactor."""

import json

import pytest

from tests.support.edited import LARGER_PAGE, RENAMED_LAMBDA, edited_wmsdiag

BUGS = {
    "every count is 0": ("tools/queries.py", ('"total": ', '"total": 0 * ')),
    "filters are joined by OR": ("linq/build.py", ('" && ".join', '" || ".join')),
    "gt and lt are swapped": (
        "linq/build.py",
        ('"gt": ">", "ge": ">=", "lt": "<"', '"gt": "<", "ge": ">=", "lt": ">"'),
    ),
    "booleans in rows are flipped": (
        "wms/rows.py",
        ("flat[prefix + key] = value", "flat[prefix + key] = not value if isinstance(value, bool) else value"),
    ),
    "next_offset skips a row": ("tools/budget.py", ("page.offset + count", "page.offset + count + 1")),
    "log search raises": ("logs/search.py", ("    total = 0\n", "    total = 1 // 0\n")),
}


@pytest.fixture
def shipped(cli, workspace):
    cli("init")
    return lambda: {path: path.read_bytes() for path in workspace.glob("[cs]*/**/*.json")}


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_fails_the_run(shipped, wmsdiag, tmp_path, bug):
    assert "] failed" in wmsdiag("run", command=edited_wmsdiag(tmp_path, *BUGS[bug]), status=1)


@pytest.mark.parametrize("refactor", [RENAMED_LAMBDA, LARGER_PAGE], ids=["lambda", "page"])
def test_a_refactor_passes_with_every_locked_answer_unchanged(shipped, wmsdiag, tmp_path, refactor):
    before, command = shipped(), edited_wmsdiag(tmp_path, *refactor)
    assert "with inferred steps" in wmsdiag("run", "--update", command=command)
    assert shipped() == before
    assert "0 failed" in wmsdiag("run", "--strict", command=command, status=1)


def test_they_exercise_everything_that_a_recording_can_show(shipped, cli, workspace):
    cli("run", "--coverage", "--strict")
    coverage = json.loads((workspace / "reports/latest/results.json").read_bytes())["coverage"]
    assert [name for group in coverage.values() for name in group["missing"]] == []


def test_their_cassettes_stay_under_6_mb(shipped, workspace):
    assert 0 < sum(path.stat().st_size for path in workspace.glob("cassettes/**/*.json")) < 6_000_000
