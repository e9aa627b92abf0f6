"""A cassette holds log files, and the log code runs on them."""

import codecs
import gzip
import io
import json
import sys
import zipfile
from datetime import datetime
from pathlib import Path

import pytest

from tests.support.processes import call, served
from tests.support.tenant import CLIENT_SECRET, PASSWORD

ENTRY = "2026-08-24 09:%02d:00,000 [14] %s Picking - %s\r\n"
TEXT = ENTRY % (1, "INFO", "Größe") + ENTRY % (2, "ERROR", f"Échec with {PASSWORD}") + "   at Pick()\r\n"
STEPS = [
    {"call": "list_log_files", "args": {}},
    {"call": "read_recent_logs", "args": {"level": "error"}},
    {"call": "search_logs", "args": {"query": "échec"}},
    {"call": "summarize_logs", "args": {}},
]
MISSES_EVERY_LINE = """
from wmsdiag.cli.app import main
from wmsdiag.logs.matching import Matcher

Matcher.lines = lambda self, data: []
main()
"""


@pytest.fixture
def logs(tenant, write, workspace):
    write("wmsdiag.toml", tenant.profile(extra="log_dirs = ['logs']"))
    (folder := workspace / "logs").mkdir()
    return folder


def zipped(text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("in/a.log"), text)
    return buffer.getvalue()


def answer(value):
    return {key: each for key, each in value.items() if key not in ("call_id", "warnings")}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.log", TEXT.encode("utf-8-sig")),
        ("a.log", TEXT.encode("utf-16")),
        ("a.log", codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be")),
        ("a.log", TEXT.encode("cp1252") + TEXT.encode() + b"no end of line"),
        ("a.log.gz", gzip.compress(TEXT.encode("utf-16"))),
        ("a.log.gz", gzip.compress(TEXT.encode() * 20)[:-8]),
        ("a.log", bytes(5000) + TEXT.encode("cp1252") + bytes(9) + TEXT.encode()),
        ("a.log", bytes(5000) + TEXT.replace("\n", "").encode("utf-16")),
        ("a.zip", zipped(TEXT)),
        ("a.dll", bytes(range(32)) * 9 + PASSWORD.encode()),
    ],
    ids=["bom", "utf-16", "utf-16-be", "mixed", "gzip", "damaged", "nuls", "cr", "zip", "binary"],
)
def test_any_file_replays_as_it_read_and_without_its_secret(
    logs, open_tools, cli, write, replayed, stored, name, content
):
    (logs / name).write_bytes(content)
    write("scenarios/one.yaml", json.dumps({"steps": STEPS}))
    live = [open_tools().ok(step["call"], **step["args"]) for step in STEPS]
    assert "log text" in cli("record").err
    (logs / name).unlink()
    offline = replayed("one")
    assert list(map(answer, offline)) == list(map(answer, live))
    assert [each["warnings"][:-1] for each in offline] == [each["warnings"] for each in live]
    assert "p@ss" not in stored().replace("\\u0000", "")


def test_a_relative_window_replays_as_it_was_recorded(logs, cli, write, replayed, workspace):
    (logs / "a.log").write_text(f"{datetime.now():%Y-%m-%d %H:%M:%S} ERROR boom\n", encoding="utf-8")
    write("scenarios/one.yaml", "steps: [{call: summarize_logs, args: {since: 2h}, expect: {result: {total: 1}}}]")
    cli("record")
    cassette = workspace / "cassettes/one.json"
    # As if it had been recorded in another year.
    cassette.write_bytes(cassette.read_bytes().replace(b"%d-" % datetime.now().year, b"2020-"))

    (result,) = replayed("one")

    assert result["total"] == 1
    assert result["since"] < "2021"


@pytest.mark.parametrize("rest", [100, 3_000_000])
def test_no_cut_leaves_part_of_a_secret(logs, open_tools, rest):
    (logs / "a.log").write_text((ENTRY % (1, "ERROR", "x"))[:-2].ljust(1992, "x") + CLIENT_SECRET + "x" * rest, "utf-8")

    results = [open_tools().ok(step["call"], **step["args"]) for step in (STEPS[1], STEPS[3])]
    results.append(open_tools().ok("search_logs", query="picking"))

    assert ["REDACTED" in str(each) and CLIENT_SECRET[:6] not in str(each) for each in results] == [True] * 3


def test_only_the_files_in_the_questions_scope_are_kept_and_each_once(logs, cli, write, workspace):
    (logs / "a.log").write_text("asked for\n", encoding="utf-8")
    (logs / "b.log").write_text("not wanted\n", encoding="utf-8")
    tail = "{call: read_recent_logs, args: {file: %s.log, count: %d}}"
    write("scenarios/one.yaml", f"steps: [{{call: list_log_files}}, {tail % ('a', 1)}, {tail % ('a', 2)}]")
    cli("record")
    cassette = (workspace / "cassettes/one.json").read_bytes()
    assert (cassette.count(b"asked for"), cassette.count(b"not wanted")) == (1, 0)
    write(
        "scenarios/one.yaml",
        "steps: [{call: search_logs, args: {file: A.LOG, query: asked}, expect: {result: {total: 1}}}]",
    )
    cli("run", "--update")
    write("scenarios/one.yaml", f"steps: [{tail % ('b', 1)}]")
    assert "cassette_miss" in cli("run", status=1).out


@pytest.fixture
def large(logs):
    lines = [ENTRY % (number // 2000, "INFO", f"Task {number} moved") for number in range(60_000)]
    for number in (7, 30_000, 50_000):
        lines[number] = ENTRY % (number // 2000, "ERROR", "Deadlock")
    (logs / "a.log").write_bytes("".join(lines).encode())
    return logs


def test_a_large_log_is_kept_as_an_excerpt_with_its_line_numbers(large, open_tools, cli, write, replayed, workspace):
    steps = [
        {"call": "search_logs", "args": {"query": "deadlock"}},
        *STEPS[1::2],
        {"call": "read_recent_logs", "args": {}},
    ]
    write("scenarios/one.yaml", json.dumps({"steps": steps}))
    cli("record")
    offline = replayed("one")
    assert list(map(answer, offline)) == [answer(open_tools().ok(step["call"], **step["args"])) for step in steps]
    assert [hit["line"] for hit in offline[0]["items"]] == [50_001, 30_001, 8]
    assert all("Replayed from an excerpt" in each["warnings"][0] for each in offline)
    assert (workspace / "cassettes/one.json").stat().st_size < 500_000


@pytest.fixture
def searched(logs, cli, write, replayed):
    """Records a search in a file, and gives its replay."""

    def searched(content, query):
        (logs / "a.log").write_bytes(content)
        step = {"call": "search_logs", "args": {"query": query, "max_results": 2, "context_lines": 0}}
        write("scenarios/one.yaml", json.dumps({"steps": [step]}))
        cli("record")
        return replayed("one")[0]

    return searched


def kept_text(workspace):
    return "".join(json.loads((workspace / "cassettes/one.json").read_bytes())["metadata"]["log_texts"].values())


def test_long_lines_are_kept_whole_and_the_cited_ones_first(searched):
    result = searched((ENTRY % (1, "ERROR", "x" * 80_000 + " NEEDLE")).encode() * 30, "needle")
    assert [hit["line"] for hit in result["items"]] == [30, 29]
    assert "Replayed from an excerpt" in result["warnings"][0]


@pytest.mark.parametrize("rest", [0, 2_200_000], ids=["fits", "too long to keep"])
def test_no_part_of_a_secret_survives_in_a_long_line(searched, workspace, rest):
    line = "hit ".ljust(8001 - len(CLIENT_SECRET), "x") + CLIENT_SECRET + "x" * rest + "\n"
    result = searched(((ENTRY % (1, "INFO", "ok")) * (3 if rest else 60_000) + line).encode(), "hit")
    assert CLIENT_SECRET[:6] not in kept_text(workspace)
    assert (result["total"], result["truncated"]) == (None if rest else 1, True)
    assert "Replayed from an excerpt" in result["warnings"][0]


@pytest.mark.parametrize(
    ("codec", "count", "appended"),
    [
        ("utf-16-le", 1, (ENTRY % (2, "INFO", f"é {CLIENT_SECRET}")).encode() * 3),
        ("utf-16-be", 1, f"é{CLIENT_SECRET}".encode("cp1252")),
        ("utf-16-le", 1, b"\n" + f"{CLIENT_SECRET}\n".encode("utf-16-le")),
        ("utf-16-le", 30_000, (ENTRY % (2, "INFO", CLIENT_SECRET)).encode() * 3),
    ],
    ids=["utf-8", "cp1252", "out of step", "excerpt"],
)
def test_other_text_in_a_utf16_file_is_not_kept(searched, workspace, codec, count, appended):
    result = searched(("\ufeff" + ENTRY % (1, "INFO", "Склад 仓库") * count).encode(codec) + appended, "仓库")
    assert CLIENT_SECRET[2:8].encode() not in kept_text(workspace).encode(codec).replace(b"\0", b"")
    assert "Склад 仓库" in result["items"][0]["text"]
    assert "Replayed from an excerpt" in result["warnings"][0]


def test_an_excerpt_of_utf8_keeps_lines_in_any_script(searched):
    assert searched(((ENTRY % (1, "INFO", "ok")) * 60_000 + "仓库已满\n").encode(), "仓库")["total"] == 1


@pytest.mark.anyio
async def test_a_report_says_when_its_recording_gives_another_answer(large):
    async with served() as client:
        reports = []
        for query in ("deadlock", "moved"):
            found = await call(client, "search_logs", query=query)
            reports.append(await call(client, "report_anomaly", call_id=found["call_id"], summary="Odd"))
    assert ["does not reproduce the answer: offline, total" in str(each["warnings"]) for each in reports] == [
        False,
        True,
    ]
    assert "does not reproduce" in Path(reports[1]["report"]).read_text(encoding="utf-8")


@pytest.mark.anyio
async def test_a_log_bug_goes_from_a_report_to_fixed_and_locked(logs, cli, wmsdiag):
    (logs / "a.log").write_bytes(TEXT.encode())
    faulty = [sys.executable, "-c", MISSES_EVERY_LINE]
    async with served(command=faulty) as client:
        wrong = await call(client, "search_logs", query="picking")
        (logs / "a.log").unlink()
        report = {"call_id": wrong["call_id"], "summary": "No hits", "expect": {"result": {"total": 2}}}
        scenario = Path((await call(client, "report_anomaly", **report))["scenario"])
    assert wrong["total"] == 0
    assert "1 known to fail" in wmsdiag("run", command=faulty)

    assert "This known failure now passes" in cli("run", status=1).text
    scenario.write_text(scenario.read_text(encoding="utf-8").replace("known_failure: true", ""), encoding="utf-8")
    cli("run", "--update")
    assert "1 passed" in cli("run").text
    wmsdiag("run", command=faulty, status=1)
