"""What each format holds, as an independent reader sees it."""

import csv
import re
import sys
from collections import Counter
from itertools import pairwise, permutations
from pathlib import Path

import pytest

from tests.support.exports import READERS, Page, exported

MOVES = {"entity_type": "Movement", "from_field": "FromLocationCode", "to_field": "ToLocationCode"}
ODD_NAMES = [
    *("end", "subgraph", "direction TB", 'a"]-->b["', "%%{init: {}}%%", "`**b**`", "$$x$$", "#35;", "_i_", "fa:fa-car"),
    *("<script>alert(1)</script>", "</title></svg>", "]]>&amp;", "{{ 7*7 }}", "a,b", "a\\", "Entrepôt 倉庫", "007"),
]
FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "'=1+1", "a;=1", "a\n=1", 'a;"=1', "\t=1", "\r=1"]


@pytest.mark.parametrize("format_", READERS)
def test_a_flow_is_read_back_as_the_rows_have_it(tenant, acme, format_):
    pairs = [(row["FromLocationCode"], row["ToLocationCode"]) for row in tenant.data.entities["Movement"].rows]
    expected = Counter(filter(all, pairs))

    read = exported(acme, format_, flow=MOVES)

    assert read.edges == expected
    assert sorted(read.names) == sorted({name for pair in expected for name in pair})
    if format_ != "csv":
        assert "live tenant of the profile acme" in read.notes
        assert f"{len(pairs) - expected.total()} rows with an empty" in read.notes


@pytest.mark.parametrize("format_", READERS)
def test_names_stay_text(hops, acme, format_):
    pairs = [*pairwise(ODD_NAMES), ("end", "end")]

    assert exported(acme, format_, flow=hops(pairs)).edges == Counter(pairs)


@pytest.mark.parametrize("format_", READERS)
def test_control_characters_are_kept_or_spelt_out(hops, acme, format_):
    read = exported(acme, format_, flow=hops([("a\x00\x1b\u202e", "b\uffff")]))

    kept, spelt_out = ("a\x00\x1b\u202e", "b\uffff"), (r"a\x00\x1b\u202e", r"b\uffff")
    assert read.edges == {kept if format_ in ("json", "d3", "parquet") else spelt_out: 1}


def test_names_that_are_spelt_out_alike_stay_two_nodes(hops, acme):
    result = acme.ok("export_graph", format="graphml", flow=hops([("a\x01", "b"), (r"a\x01", "b")]))

    assert len(READERS["graphml"](Path(result["paths"][0])).names) == 3


@pytest.mark.parametrize("delimiter", ",;")
def test_no_cell_of_a_csv_is_a_formula(hops, acme, delimiter):
    paths = acme.ok("export_graph", format="csv", flow=hops(pairwise(FORMULAS)))["paths"]

    lines = [line for path in paths for line in Path(path).read_text(encoding="utf-8").splitlines()]
    cells = [cell for line in lines for cell in next(csv.reader([line], delimiter=delimiter))]
    assert [cell for cell in cells if re.match(r"\s*[-=+@]", cell)] == []
    assert len(set(READERS["csv"](*map(Path, paths)).names)) == len(FORMULAS)


@pytest.mark.parametrize("format_", READERS)
def test_an_empty_graph_says_so(hops, acme, format_):
    read = exported(acme, format_, flow=hops([("a", None)]))

    assert read.names == []
    assert format_ == "csv" or "The graph is empty" in read.notes


def test_a_missing_library_is_an_error_with_a_way_on(hops, acme, workspace, monkeypatch):
    monkeypatch.setitem(sys.modules, "arro3.io", None)

    assert '".[parquet]"' in acme.error("export_graph", format="parquet", flow=hops([("a", "b")]))["message"]
    assert not (workspace / "reports").exists()


def test_the_page_has_no_script_and_no_outside_resource(hops, acme):
    (path,) = acme.ok("export_graph", format="html", flow=hops(pairwise(ODD_NAMES)), around=ODD_NAMES[10])["paths"]

    page = Page(path)
    assert not {tag for tag, *_ in page.elements} & {"script", "link", "img", "image", "a", "iframe", "use"}
    assert not [name for _, attributes, *_ in page.elements for name in attributes if re.match("on|src|href", name)]
    assert not re.search(r"url\((?!#)|@import|://", Path(path).read_text(encoding="utf-8"))
    assert page.texts("h1") == [f"Hops from Origin to Goal, around {ODD_NAMES[10]}"]


def test_a_neighbourhood_is_two_steps_with_the_arrows_and_two_against(hops, acme):
    read = exported(acme, "json", flow=hops([*pairwise("abcdefg"), ("c", "sibling")]), around="D")

    assert read.names == list("bcdef")
    assert "within 2 steps: 5 of the graph's 8 nodes" in read.notes


@pytest.mark.parametrize("format_", ["html", "mermaid"])
def test_a_picture_of_a_hub_keeps_both_directions_and_says_what_it_left_out(hops, acme, format_):
    pairs = [*((f"in{n}", "hub") for n in range(100)), *[("in99", "hub")] * 2, ("hub", "out"), ("out", "far")]
    flow = hops(pairs)

    read = exported(acme, format_, flow=flow, around="hub")

    assert len(read.names) == 60
    assert {("in99", "hub"), ("hub", "out")} <= read.edges.keys()
    assert "Left out: 43 of those 103 nodes, 42 of them direct neighbours" in read.notes
    assert len(exported(acme, "graphml", flow=flow, around="hub").names) == 103


def test_without_a_centre_the_heaviest_nodes_are_drawn_and_none_alone(hops, acme):
    pairs = [(f"a{n}", f"b{n}") for n in range(50) for _ in range(1 + (n >= 20))]

    read = exported(acme, "html", flow=hops(pairs))

    assert read.edges == {(f"a{n}", f"b{n}"): 2 for n in range(20, 50)}
    assert "Left out: 40 of 100 nodes" in read.notes


def test_a_dense_picture_keeps_its_heaviest_lines(hops, acme):
    result = acme.ok("export_graph", format="html", flow=hops([*permutations("abcdefghijklmnopqrst", 2), ("s", "t")]))

    assert result["warnings"] == ["Left out: 180 light edges of the 380 between these nodes."]
    assert READERS["html"](Path(result["paths"][0])).edges["s", "t"] == 2
