"""A cassette keeps logs, and of the other files in a log folder only what the call needed."""

import gzip
import json
import os

import pytest

from wmsdiag.logs.capture.for_question import without_unneeded
from wmsdiag.logs.capture.recorded import files_in
from wmsdiag.logs.matching import Matcher

LOG = "".join(f"2026-08-24 09:0{n}:00,000 [1] ERROR Picking - Order SO-{n} failed\n" for n in range(5))
OTHER_FILES = {
    "payroll.csv": b"name;salary\nZubiri;3200\nYarza;2900\nXimeno;2800\n",
    "clockings.csv": b"".join(b"2026-09-0%d 07:58:00;Wendt;in\n" % day for day in range(1, 9)),
    "log4net.config": b'<log4net>\n<level value="ERROR"/>\n<owner>Varela</owner>\n</log4net>\n',
    "export.json.gz": gzip.compress(b'{"time": "2026-08-24T09:00:00", "name": "Urrutia"}\n'),
}
PRIVATE = ["Zubiri", "Yarza", "Ximeno", "Wendt", "Varela", "Urrutia"]
SEARCH = {"call": "search_logs", "args": {"query": "SO-3"}}


@pytest.fixture
def folder(tenant, write, workspace):
    write("wmsdiag.toml", tenant.profile(extra="log_dirs = ['logs']"))
    (logs := workspace / "logs").mkdir()
    for age, (name, content) in enumerate({"service.txt": LOG.encode(), **OTHER_FILES}.items()):
        (logs / name).write_bytes(content)
        os.utime(logs / name, (1_790_000_000 - age,) * 2)
    return logs


@pytest.fixture
def steps(write):
    return lambda *steps: write("scenarios/one.yaml", json.dumps({"steps": steps}))


@pytest.fixture
def cassette(workspace):
    return lambda: (workspace / "cassettes/one.json").read_text(encoding="utf-8")


def without_call_details(result):
    return {key: value for key, value in result.items() if key not in ("call_id", "warnings")}


def test_files_that_gave_nothing_are_not_kept_and_the_replay_is_the_same(
    folder, steps, cli, open_tools, replayed, cassette
):
    calls = [
        SEARCH,
        {"call": "search_logs", "args": {"query": "zubiri", "level": "error"}},
        {"call": "summarize_logs", "args": {}},
        {"call": "read_recent_logs", "args": {"count": 2}},
        {"call": "list_log_files", "args": {}},
    ]
    live = [open_tools().ok(each["call"], **each["args"]) for each in calls]
    steps(*calls)
    cli("record")

    offline = replayed("one")

    assert [name for name in PRIVATE if name in cassette()] == []
    assert list(map(without_call_details, offline)) == list(map(without_call_details, live))
    assert [each["warnings"][:-1] for each in offline] == [each["warnings"] for each in live]


def test_their_names_are_not_kept_unless_the_answer_shows_them(folder, steps, cli, cassette):
    steps(SEARCH)
    cli("record")
    assert [name for name in OTHER_FILES if name in cassette()] == []


@pytest.mark.parametrize(
    ("call", "kept"),
    [
        ({"call": "search_logs", "args": {"query": "yarza", "context_lines": 0}}, ["Yarza"]),
        ({"call": "summarize_logs", "args": {"query": "yarza"}}, ["Yarza"]),
        ({"call": "read_recent_logs", "args": {"file": "payroll.csv", "count": 1}}, ["Yarza", "Ximeno"]),
    ],
)
def test_of_a_file_that_gave_lines_only_those_are_kept(folder, steps, cli, open_tools, replayed, cassette, call, kept):
    live = open_tools().ok(call["call"], **call["args"])
    steps(call)
    cli("record")

    [offline] = replayed("one")

    assert [name for name in PRIVATE if name in cassette()] == kept
    assert without_call_details(offline) == without_call_details(live)
    assert offline["warnings"][:-1] == live["warnings"]


def test_a_later_question_that_needs_them_is_a_gap_or_a_miss(folder, steps, cli, replayed):
    steps(SEARCH)
    cli("record")

    steps({"call": "search_logs", "args": {"query": "zubiri"}})
    [result] = replayed("one")
    assert (result["items"], result["truncated"]) == ([], True)
    assert result["warnings"][0].endswith("4 other files.")

    for call in ({"call": "list_log_files"}, {"call": "read_recent_logs", "args": {"file": "payroll.csv"}}):
        steps(call)
        assert "cassette_miss" in cli("run", status=1).out


def test_a_line_that_the_log_code_missed_is_kept_so_that_a_fix_shows(folder, steps, cli, replayed, monkeypatch):
    steps({"call": "search_logs", "args": {"query": "yarza", "context_lines": 0}})
    with monkeypatch.context() as faulty:
        faulty.setattr(Matcher, "lines", lambda self, data: [])
        cli("record")
        assert replayed("one")[0]["items"] == []

    assert [(hit["file"], hit["line"]) for hit in replayed("one")[0]["items"]] == [("payroll.csv", 3)]


@pytest.mark.parametrize("setting", ["", "mask = ['*.Code']"], ids=["plain", "masked"])
def test_a_trace_keeps_nothing_of_them_and_replays_without_a_gap(
    folder, tenant, write, steps, cli, replayed, cassette, setting
):
    write("wmsdiag.toml", tenant.profile(extra=f"log_dirs = ['logs']\n{setting}"))
    (folder / "service.txt").write_text(LOG.replace("SO-3", "SO-1042"), encoding="utf-8")
    steps({"call": "trace_code", "args": {"code": "SO-1042"}})
    cli("record")

    [result] = replayed("one")

    assert "service.txt" in str(result)
    assert "Left out of this copy" not in str(result)
    assert [text for text in (*PRIVATE, *OTHER_FILES) if text in cassette()] == []


def test_recording_what_is_missing_closes_that_gap(folder, steps, cli, replayed):
    steps(SEARCH)
    cli("record")
    steps(SEARCH, {"call": "search_logs", "args": {"query": "zubiri"}})
    assert "The snapshot differs" in cli("record", "--missing", status=1).out

    result = replayed("one")[1]

    assert (result["total"], result["truncated"]) == (1, False)


def test_an_earlier_recording_loses_the_files_that_it_did_not_need():
    def whole(name, text):
        listed = {"name": name, "size": len(text), "modified": "2026-08-24T12:00:00+00:00"}
        return listed | {"binary": False, "failure": None, "parts": [{"line": 1, "encoding": "utf-8", "text": text}]}

    files = [whole("app.log", LOG), whole("payroll.csv", "Zubiri;3200\n")]
    stored = {"folders": [{"label": "", "failure": None, "files": files, "skipped": []}]}
    asked = {"ask": "search", "offset": 0, "limit": 50, "query": "SO-3"}

    cleaned, names = without_unneeded(asked, stored, ())

    assert (files_in(cleaned), cleaned["unnamed_files"], names) == (files[:1], 1, ["payroll.csv"])
    assert without_unneeded(asked, cleaned, ()) == (cleaned, [])
