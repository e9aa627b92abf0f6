"""`show` prints a cassette or a dump for a person, and for git."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.machine import needs_git
from tests.support.tracing import stored_table

RELEASED = Path(__file__).parent.parent / "released"
STEPS = """
steps:
  - {call: query_wms_entities, args: {entity_type: Lot, filters: [{field: Code, op: ne, value: X}]}}
  - {call: search_logs, args: {query: late}}
  - {call: read_recent_logs}
  - {call: list_ad_types}
"""
CASSETTE = "cassettes/one.json"


@pytest.fixture
def recorded(tenant, cli, write, workspace):
    tenant.data.entities = {"Lot": stored_table("Lots", "Id:Int32 Code:String", [(1, "Año"), (2, "B")])}
    write("logs/app.log", "2026-08-24 09:00:00 INFO Started\n2026-08-24 09:01:00 ERROR Lot B is late\n")
    write("wmsdiag.toml", tenant.profile(extra=f"log_dirs = [{json.dumps(str(workspace / 'logs'))}]"))
    write("scenarios/one.yaml", STEPS)
    cli("record")


def edit(path, change):
    document = json.loads(path.read_bytes())
    change(document)
    path.write_text(json.dumps(document), encoding="utf-8")


def stripped(ran):
    return [line.strip() for line in ran.out.splitlines()]


def test_a_cassette_has_a_readable_expression_a_row_a_line_and_each_log_once(recorded, cli):
    lines = stripped(cli("show", CASSETTE))

    assert any(line.startswith('query: Context.Lots.Where(x => x.Code != "X")') for line in lines)
    first = lines.index('{"Id":1,"Code":"Año"}')
    assert lines[first - 1 : first + 2] == [
        'HTTP 200, 2 rows in {"Table":{"Rows":["..."]}}',
        '{"Id":1,"Code":"Año"}',
        '{"Id":2,"Code":"B"}',
    ]
    assert lines.count("2| 2026-08-24 09:01:00 ERROR Lot B is late") == 1
    assert "The same text as in step 2." in lines


def test_one_step_comes_with_its_call(recorded, cli):
    lines = stripped(cli("show", CASSETTE, "--step", "3"))

    assert [line for line in lines if line.startswith("Step")] == ["Step 3: read_recent_logs {}"]
    assert "1| 2026-08-24 09:00:00 INFO Started" in lines
    assert "Nothing was recorded." in cli("show", CASSETTE, "--step", "4").out
    assert "nothing of step 9. Its steps: 1, 2, 3, 4." in cli("show", CASSETTE, "--step", "9", status=2).err


def test_a_dump_shows_its_rows_and_logs_and_a_copy_under_any_name_shows_the_same(recorded, cli, workspace):
    cli("dump", "monday", "--entity", "Lot", "--logs")
    lines = stripped(cli("show", "dumps/monday.wmsdump"))

    assert "Entity Lot (Context.Lots): complete, 2 rows" in lines
    assert '{"Id":2,"Code":"B"}' in lines
    assert "2| 2026-08-24 09:01:00 ERROR Lot B is late" in lines
    assert "has no steps" in cli("show", "dumps/monday.wmsdump", "--step", "1", status=2).err
    for name in ("dumps/monday.wmsdump", CASSETTE):
        shutil.copy(workspace / name, workspace / "copy")
        assert cli("show", "copy").out == cli("show", name).out


def test_recorded_text_cannot_steer_the_terminal_or_forge_a_line(recorded, cli, workspace):
    nasty = "\x1b]0;title\x07\x9b2J\r\b\u202e"

    def change(document):
        document["interactions"][-1]["response"]["body"]["string"] = f"<p>{nasty}"
        document["metadata"]["log_texts"]["1"] = f"late{nasty}\n"
        document["metadata"]["log_files"][0]["answer"]["folders"][0]["files"][0]["name"] = f"{nasty}\nStep 7"

    edit(workspace / CASSETTE, change)
    out = cli("show", CASSETTE).out

    assert out.replace("\n", "").isprintable()
    assert out.count(r"\x1b]0;title\x07\x9b2J\r\x08\u202e") == 4
    assert "\nStep 7" not in out


def test_a_stock_cassette_is_shown_without_its_login(cli, write):
    login = {"method": "POST", "uri": "http://wms.example/EasySts/oauth/token", "body": "password=hunter2-hunter2"}
    reply = {"status": {"code": 200}, "body": {"string": '{"access_token": "a-real-token"}'}}
    other = {"method": "GET", "uri": "http://wms.example/weights", "body": None}
    weights = {"status": {"code": 200}, "body": {"string": "[1.10, 12345678901234567890.5]"}}
    interactions = [{"request": login, "response": reply}, {"request": other, "response": weights}]
    write("stock.yaml", json.dumps({"version": 1, "interactions": interactions}))

    assert stripped(cli("show", "stock.yaml"))[2:] == [
        "No step",
        "token: POST /EasySts/oauth/token",
        "HTTP 200",
        "GET /weights",
        "HTTP 200",
        "[1.10,12345678901234567890.5]",
    ]


@pytest.mark.parametrize(
    ("name", "origin"),
    [
        ("starter/entities", "the made-up demo tenant"),
        ("simulated/nhibernate", "a made-up, simulated tenant"),
        ("simulated/logs-in-a-dump", "a dump of a made-up, simulated tenant"),
    ],
)
def test_made_up_data_is_never_called_live(cli, pytestconfig, name, origin):
    lines = stripped(cli("show", pytestconfig.rootpath / f"cassettes/{name}.json"))

    assert lines[1].endswith(f": {origin}")


@pytest.mark.parametrize("release", sorted(path.name for path in RELEASED.glob("*/")))
def test_it_opens_what_each_release_wrote(cli, release):
    for path in (RELEASED / release).glob("cassettes/**/*.json"):
        assert cli("show", path).out.startswith("A cassette")
    for path in (RELEASED / release).glob("dumps/*.wmsdump"):
        assert "\nEntity " in cli("show", path).out


@pytest.mark.parametrize(
    "content", [b"", b"steps: []", b"# Notes\n\n- a: b: c", b"PK\x03\x04\0\0\xff", b'{"version": ']
)
def test_another_file_is_a_clear_error(cli, workspace, content):
    (workspace / "other").write_bytes(content)

    assert "other: is not a cassette or a dump" in cli("show", "other", status=2).err


def test_it_ends_quietly_when_its_reader_has_had_enough(pytestconfig):
    command = [
        sys.executable,
        "-m",
        "wmsdiag",
        "show",
        pytestconfig.rootpath / "cassettes/a07-workflows-have-their-fields.json",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as shown:
        shown.stdout.readline()
        shown.stdout.close()
        assert (shown.stderr.read(), shown.wait()) == (b"", 0)


@needs_git
def test_git_shows_only_the_row_that_changed(recorded, cli, workspace):
    assert 'git config diff.wmsdiag.textconv "wmsdiag show"' in cli("init").out
    subprocess.run(["git", "init", "--quiet"], check=True)
    subprocess.run(["git", "add", CASSETTE], check=True)
    path = workspace / CASSETTE
    path.write_bytes(path.read_bytes().replace("Año".encode(), b"Day"))

    textconv = f"diff.wmsdiag.textconv={shlex.join([sys.executable, '-m', 'wmsdiag', 'show'])}"
    diff = subprocess.run(["git", "-c", textconv, "diff"], capture_output=True, encoding="utf-8", check=True).stdout

    changed = [line for line in diff.splitlines() if line.startswith(("- ", "+ "))]
    assert changed == ['-    {"Id":1,"Code":"Año"}', '+    {"Id":1,"Code":"Day"}']
