"""Where exports go, and what they must not hold."""

import json
import re
from pathlib import Path

import pytest

from tests.support.exports import READERS, exported
from tests.support.machine import make_link
from tests.support.processes import call, served
from tests.support.tenant import PASSWORD
from wmsdiag.analysis.graphs.exports import picture

SCENARIO = "title: Export\nsteps:\n  - call: export_graph\n    args: {}\n"


def test_no_name_steers_the_path_and_only_the_same_export_replaces_a_file(hops, acme, workspace):
    names = ["../../x", "..\\..\\x", "/x", "C:x", "x" * 300]
    flow = hops([(name, "y") for name in names])

    paths = [acme.ok("export_graph", format="json", flow=flow, around=name)["paths"][0] for name in [*names, names[0]]]

    assert paths[0] == paths[-1]
    assert len(set(paths)) == len(names)
    assert set((workspace / "reports/graphs").iterdir()) == set(map(Path, paths))
    assert all(re.fullmatch(r"acme-[a-z0-9-]{,90}\.json", Path(path).name) for path in paths)


@pytest.mark.parametrize("link", ["reports", "reports/graphs"])
def test_a_linked_folder_is_refused(hops, acme, workspace, tmp_path, link):
    (outside := tmp_path / "outside").mkdir()
    (workspace / link).parent.mkdir(exist_ok=True)
    make_link(workspace / link, outside)

    assert "is a link" in acme.error("export_graph", format="json", flow=hops([("a", "b")]))["message"]
    assert list(outside.iterdir()) == []


def test_a_linked_file_is_replaced_and_not_followed(hops, acme, write):
    flow, other = hops([("a", "b")]), write("other.txt", "kept")
    path = Path(acme.ok("export_graph", format="json", flow=flow)["paths"][0])
    path.unlink()
    make_link(path, other)

    assert exported(acme, "json", flow=flow).names == ["a", "b"]
    assert other.read_text() == "kept"


def test_a_folder_that_cannot_be_made_is_a_clear_error(hops, acme, write):
    write("reports", "a file")

    assert "cannot be written" in acme.error("export_graph", format="csv", flow=hops([("a", "b")]))["message"]


def test_secrets_are_redacted(hops, acme):
    read = exported(acme, "json", flow=hops([(PASSWORD, "ftp://erp:hunter2hunter2@erp.example")]), around=PASSWORD)

    assert read.edges == {("REDACTED", "ftp://erp:REDACTED@erp.example"): 1}
    assert "Some names are pseudonyms or REDACTED" in read.notes
    # Redacting the password must leave the rest of the notes as it was.
    assert read.notes.count("REDACTED") == 1


@pytest.mark.parametrize("format_", READERS)
def test_one_masked_field_masks_both_ends_and_the_file_name(tenant, hops, write, open_tools, format_):
    write("wmsdiag.toml", tenant.profile(extra='mask = ["orig*"]'))
    flow = hops([("Dupont", "Martin"), ("Martin", "Garcia"), ("Lopez", "Rossi")])

    paths = list(map(Path, open_tools().ok("export_graph", format=format_, flow=flow, around="martin")["paths"]))

    read = READERS[format_](*paths)
    assert (len(read.names), len(read.edges)) == (3, 2)
    assert all(name.startswith("masked-") for name in read.names)
    assert not any(re.search(b"(?i)dupont|martin|garcia", path.name.encode() + path.read_bytes()) for path in paths)


def test_a_file_from_a_partial_dump_says_so(cli):
    cli("dump", "d", "--profile", "demo", "--entity", "Movement", "--max-rows", 50)
    flow = {"entity_type": "Movement", "from_field": "FromLocationCode", "to_field": "ToLocationCode"}

    result = cli("call", "export_graph", "format=html", f"flow={json.dumps(flow)}", "--profile", "dump:d").json

    notes = READERS["html"](Path(result["paths"][0])).notes
    assert "This is a dump of the made-up demo tenant" in notes
    assert "The dump has only some rows of Movement" in notes


@pytest.mark.parametrize("mask", ["[]", '["Goal"]'])
def test_a_scenario_replays_and_leaves_no_file(tenant, hops, write, cli, workspace, stored, mask):
    write("wmsdiag.toml", tenant.profile(extra=f"mask = {mask}"))
    arguments = {"format": "html", "flow": hops([("Dupont", "Martin"), ("Lopez", "Rossi")]), "around": "Martin"}
    write("scenarios/export.yaml", SCENARIO.format(json.dumps(arguments)) + "    expect: {result: {nodes: 2}}")

    assert "differ" not in cli("record", "scenarios/export.yaml").text
    cli("run", "--strict")

    assert not (workspace / "reports/graphs").exists()
    assert ("Martin" in stored()) == (mask == "[]")


@pytest.mark.anyio
async def test_a_server_writes_when_it_records_and_when_it_replays(hops, workspace, cli):
    flow = hops([("a", "b")])
    async with served("--record") as client:
        live = await call(client, "export_graph", format="json", flow=flow)
    async with served("--replay", next(workspace.glob("cassettes/**/*.json"))) as client:
        replayed = await call(client, "export_graph", format="graphml", flow=flow)

    assert READERS["json"](Path(live["paths"][0])).edges == {("a", "b"): 1}
    assert Path(replayed["paths"][0]).parent == workspace / "reports/graphs"
    assert "replayed from a recording" in READERS["graphml"](Path(replayed["paths"][0])).notes
    cli("run")


def test_a_snapshot_locks_what_a_picture_shows_and_not_its_layout(hops, write, tenant, cli, replayed, monkeypatch):
    write("wmsdiag.toml", tenant.profile())
    write("scenarios/export.yaml", SCENARIO.format(json.dumps({"format": "html", "flow": hops([("a", "b")])})))
    cli("record", "scenarios/export.yaml")
    [first] = replayed("export")

    # It stands in for a platform whose arithmetic puts the boxes elsewhere.
    monkeypatch.setattr(picture, "_CHARACTER_WIDTH", 9)
    assert replayed("export")[0]["digest"] == first["digest"]

    hops([("a", "c")])
    cli("record", "scenarios/export.yaml", "--yes")
    assert replayed("export")[0]["digest"] != first["digest"]
