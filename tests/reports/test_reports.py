import json
import re
import subprocess
import sys
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.support.tenant import CLIENT_SECRET

LATEST = Path("reports/latest")
COUNT = "steps:\n  - call: count_wms_entities\n    args: {entity_type: Container}\n"
WRONG = f"{COUNT}    expect: {{result: {{table_name: Boxes}}}}\n"
ROWS = "steps:\n  - call: query_wms_entities\n    args: {entity_type: Container, limit: 1000}\n"
MARKUP = "</pre><script>alert(1)</script> ]]> | `a` ```` [link](https://example.test) <img src=x> {{ 7 * 7 }}"


@dataclass
class Node:
    tag: str
    attributes: dict
    text: str = ""
    below: list["Node"] = field(default_factory=list)

    def all(self, name):
        """By tag or by class."""
        return [each for each in self.below if name in (each.tag, *each.attributes.get("class", "").split())]

    def texts(self, name):
        return [each.text.strip() for each in self.all(name)]


class Page(HTMLParser):
    """Also checks that every element is closed in order."""

    def __init__(self, html):
        super().__init__()
        self.open = [Node("document", {})]
        self.feed(html)
        [self.root] = self.open

    def handle_starttag(self, tag, attributes):
        node = Node(tag, dict(attributes))
        for each in self.open:
            each.below.append(node)
        if tag not in ("meta", "br"):
            self.open.append(node)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        for each in self.open:
            each.text += data


def read(name):
    return (LATEST / name).read_text(encoding="utf-8")


def page():
    return Page(read("index.html")).root


def summary():
    return Page(MarkdownIt("commonmark").enable("table").render(read("summary.md"))).root


def results():
    return json.loads(read("results.json"))


def junit():
    return ElementTree.parse(LATEST / "junit.xml").find("testsuite")


def verdicts():
    return {case.get("name"): [child.tag for child in case] for case in junit()}


@pytest.fixture
def mixed(cli, write):
    """A run with a scenario of each kind, in which the alphabet puts the failures last."""
    write("scenarios/fine.yaml", COUNT)
    write("scenarios/known.yaml", f"{WRONG}    known_failure: true\n")
    write("scenarios/wrong.yaml", f"title: Boxes are counted\n{COUNT}")
    cli("record", "--profile", "demo")
    write("scenarios/wrong.yaml", f"title: Boxes are counted\n{WRONG}")
    write("scenarios/yaml.yaml", "steps: [")
    return cli("run", status=2)


def test_a_run_writes_four_files_and_names_the_page_before_the_totals(mixed, workspace):
    assert {path.name for path in LATEST.iterdir()} == {"index.html", "junit.xml", "results.json", "summary.md"}
    page_line, totals = mixed.out.splitlines()[-2:]
    assert page_line == f"Report: {(workspace / LATEST / 'index.html').resolve()}"
    assert totals == "1 passed, 2 failed, 1 known to fail"


def test_junit_skips_a_known_failure_and_calls_an_unreadable_file_an_error(mixed):
    assert verdicts() == {"fine": [], "known": ["skipped"], "wrong": ["failure"], "yaml": ["error"]}
    assert [junit().get(count) for count in ("tests", "failures", "errors", "skipped")] == ["4", "1", "1", "1"]
    failure = junit().find("testcase/failure")
    assert failure.get("message").endswith('result.table_name differs. Expected "Boxes", got "Containers"')
    assert "scenarios/wrong.yaml:3" in failure.text


def test_results_json_keeps_its_format(mixed):
    document = results()
    wrong = document.pop("scenarios")[2]
    assert document == {
        "format_version": 1,
        "command": "run",
        "ok": False,
        "verdict": "failed",
        "strict": False,
        "tenants": ["demo"],
        "unreachable": {},
        "totals": {"passed": 1, "known failure": 1, "skipped": 0, "failed": 1, "unreadable": 1}
        | {"outdated": 0, "not compared": 0, "degraded": 0, "draft": 0},
        "problems": [],
    }
    [step] = wrong.pop("steps")
    assert wrong.pop("seconds") >= 0
    assert wrong == {
        "name": "wrong",
        "title": "Boxes are counted",
        "path": "scenarios/wrong.yaml",
        "status": "failed",
        "origin": "demo",
        "tenant": "demo",
        "customer": None,
        "faults": [],
        "problems": [],
        "changed_snapshot_steps": [],
        "drift": [],
        "notes": [],
    }
    assert step.pop("size") > 0
    assert step.pop("requests") > 0
    assert step == {
        "number": 1,
        "call": "count_wms_entities",
        "status": "failed",
        "verdict": None,
        "inferred": False,
        "error": None,
        "unchecked": [],
        "budget": 25_000,
        "problems": [{"what": "result.table_name differs.", "expected": '"Boxes"', "actual": '"Containers"'}],
    }


def test_the_summary_gives_the_totals_and_then_the_failures_with_their_details(mixed):
    shown = summary()
    assert shown.texts("h1") == ["wmsdiag run: failed"]
    assert shown.texts("p")[0] == "1 passed, 2 failed, 1 known to fail"
    assert shown.texts("h2") == ["Failures", "Known failures"]
    assert shown.texts("h3") == ["wrong", "yaml"]
    assert 'expected: "Boxes"' in shown.texts("pre")[0]


def test_the_page_puts_failures_first_and_opens_only_those(mixed):
    shown = [(each.texts("b")[0], "open" in each.attributes) for each in page().all("scenario")]
    assert shown == [("wrong", True), ("yaml", True), ("known", False), ("fine", False)]


def test_the_page_shows_all_of_a_step(mixed):
    [step] = page().all("scenario")[0].all("step")
    assert "open" in step.attributes
    assert step.texts("title") == ['count_wms_entities {"entity_type": "Container"}']
    assert step.texts("size") == [f"{results()['scenarios'][2]['steps'][0]['size']} / 25,000"]
    expected, actual, result, *_, sent, reply = step.texts("pre")
    assert (expected, actual) == ('"Boxes"', '"Containers"')
    assert "Context.Containers" in sent
    assert str(json.loads(result)["total"]) in reply


def test_the_page_loads_nothing_and_runs_nothing(mixed):
    shown = page()
    [policy] = [each.attributes["content"] for each in shown.all("meta") if "http-equiv" in each.attributes]
    assert policy.startswith("default-src 'none';")
    assert not shown.all("script")
    assert not [each for each in shown.below if {"src", "href"} & each.attributes.keys()]
    assert not re.search(r"url\(|@import", shown.texts("style")[0])


def test_only_a_cassette_of_the_demo_tenant_is_called_made_up(cli, write, tenant):
    write("scenarios/real.yaml", COUNT)
    cli("record")
    assert "made-up" not in page().text + summary().text
    assert "Wrote cassettes/real.json." in page().texts("notice")
    write("scenarios/unreal.yaml", COUNT)
    cli("record", "unreal", "--profile", "demo")
    cli("run")
    assert ["made-up demo tenant" in each.texts("aside")[0] for each in page().all("scenario")] == [False, True]
    assert "1 of the 2 cassettes in this run comes from the made-up demo tenant" in summary().text


def test_a_snapshot_difference_is_coloured_even_for_a_step_that_is_gone(cli, write):
    write("scenarios/count.yaml", f"{COUNT}  - call: list_ad_types\n")
    cli("record", "--profile", "demo")
    write("scenarios/count.yaml", COUNT)
    snapshot = Path("scenarios/__snapshots__/count.json")
    write(snapshot, snapshot.read_text(encoding="utf-8").replace('"Containers"', '"<b>Boxes"'))
    cli("run", status=1)
    changed, gone = page().all("diff")
    assert changed.texts("warn") == ['~ table_name was "<b>Boxes" and is now "Containers"']
    assert gone.texts("bad") == ["- the snapshot has a call of list_ad_types here"]
    assert results()["scenarios"][0]["changed_snapshot_steps"] == [1, 2]


def test_a_workspace_problem_fails_every_report(cli, write):
    write("scenarios/count.yaml", COUNT)
    cli("record", "--profile", "demo")
    write("cassettes/stray.json", "{}")
    cli("run", status=1)
    [problem] = [each["what"] for each in results()["problems"]]
    assert "cassettes/stray.json is orphaned" in problem
    assert not results()["ok"]
    assert verdicts() == {"count": [], problem: ["failure"]}
    assert problem in page().texts("notice")
    assert summary().texts("li") == [problem]


def test_a_check_lists_a_failed_expect_as_degraded_and_still_exits_0(cli, write, tenant):
    write("scenarios/count.yaml", WRONG)
    cli("record", status=1)
    cli("record", "--check")
    assert results()["ok"]
    assert verdicts() == {"count": ["skipped", "system-out"]}
    for text in (junit().findtext("testcase/system-out"), summary().text, page().text):
        assert "result.table_name differs." in text
    assert page().texts("h1") == ["wmsdiag record --check degraded"]


def test_a_check_is_red_on_contract_drift(cli, write, tenant):
    write("scenarios/count.yaml", COUNT)
    cli("record")
    tenant.answer("/Query", 500, {"Message": "No such table"})
    cli("record", "--check", status=1)
    [change] = results()["scenarios"][0]["drift"]
    assert (change["kind"], change["step"]) == ("contract", 1)
    assert junit().find("testcase/failure").get("message") == f"Contract drift: {change['what']}"
    assert change["what"] in page().texts("drift")[0]
    assert summary().texts("h2") == ["Failures", "Drift"]


def test_a_skipped_scenario_says_why(cli, write, tenant):
    write("scenarios/count.yaml", COUNT)
    write("scenarios/other.yaml", COUNT.replace("Container", "Container, profile: other"))
    cli("record")
    for text in (junit().find("testcase/skipped").get("message"), summary().texts("li")[0], page().text):
        assert "it names the profile other" in text


def test_a_recording_that_cannot_log_in_is_red(cli, write, tenant):
    write("scenarios/count.yaml", COUNT)
    tenant.data.password = "another"
    cli("record", status=3)
    assert list(verdicts().values()) == [["failure"]]
    assert not results()["ok"]


def test_text_from_a_tenant_stays_text(cli, write, tenant):
    write("scenarios/count.yaml", COUNT)
    tenant.answer("/Query", 500, f"{MARKUP} \0\x1b\uffff {CLIENT_SECRET}", {"Content-Type": "text/plain"})
    cli("record", status=1)
    assert f"{MARKUP} \\x00\\x1b\\uffff REDACTED" in page().texts("pre")
    assert not page().all("script") + page().all("img")
    [problem] = results()["scenarios"][0]["steps"][0]["problems"]
    for text in (problem["actual"], junit().findtext("testcase/failure"), summary().texts("pre")[0]):
        assert "]]> | `a` ```` [link](https://example.test)" in text
    assert not any(CLIENT_SECRET in read(path.name) for path in LATEST.iterdir())


@pytest.mark.parametrize("known", [True, False])
def test_markup_stays_text_in_a_line_and_in_a_block(cli, write, known):
    text = f"```\n{MARKUP}"
    write("scenarios/`a`.yaml", f"title: {json.dumps(text)}\n{COUNT}")
    cli("record", "--profile", "demo")
    Path("scenarios/__snapshots__/`a`.json").unlink()
    expect = f"    expect: {{contains: [{json.dumps(text)}]}}\n    known_failure: {known}\n"
    write("scenarios/`a`.yaml", f"title: {json.dumps(text)}\n{COUNT}{expect}")
    cli("run", status=0 if known else 1)
    assert {each.tag for each in summary().below} <= {"h1", "h2", "h3", "p", "strong", "ul", "li", "pre", "code"}
    name, details = summary().texts("code")
    assert name == "`a`"
    assert "]]> | `a` ```` [link](https://example.test)" in details
    assert text in page().texts("summary")[0]


def test_half_a_surrogate_pair_breaks_no_report(cli, write, tenant):
    write("scenarios/rows.yaml", ROWS)
    cli("record")
    tenant.answer("/Query", 500, {"Message": "half \ud83d"})
    cli("record", status=1)
    for text in (json.dumps(results(), ensure_ascii=False), "".join(junit().itertext()), summary().text, page().text):
        assert b"half " in text.encode()


def test_large_bodies_are_clipped_at_a_marker_and_the_end_of_the_result_is_kept(cli, write):
    write("scenarios/rows.yaml", ROWS)
    cli("record", "--profile", "demo")
    result, *exchanges = page().texts("pre")
    assert re.search(r'\[… \d+ more clipped\].*"truncated": true.*"warnings"', result, re.DOTALL)
    assert re.search(r"\[… [\d,]+ characters clipped\]$", max(exchanges, key=len))
    assert len(read("index.html")) < 60_000


def test_the_summary_of_many_long_failures_is_bounded_and_counts_what_it_leaves_out(cli, write):
    for number in range(80):
        write(f"scenarios/{number}.yaml", f"title: {'倉' * 9_000}\n{COUNT}")
    cli("run", status=1)
    assert (LATEST / "summary.md").stat().st_size < 100_000
    assert summary().texts("p")[-1] == f"And {80 - len(summary().all('h3'))} more: see index.html."


def test_a_folder_that_is_no_workspace_is_left_empty(cli, workspace):
    assert "Report" not in cli("run", status=1).out
    assert not list(workspace.iterdir())


def test_a_green_report_does_not_outlive_its_scenarios(cli, write):
    write("reports/latest/junit.xml", "<testsuites/>")
    cli("run", status=1)
    assert list(verdicts().values()) == [["failure"]]


def test_reports_that_cannot_be_written_give_a_warning_and_the_same_exit_status(cli, write):
    # Not by permissions, which bind neither root nor a Windows folder.
    write("reports", "a file in the folder's place")
    write("scenarios/count.yaml", COUNT)
    ran = cli("record", "--profile", "demo")
    assert "warning: the reports are not up to date" in ran.err
    assert "Report:" not in ran.out


def test_starting_the_command_line_does_not_import_jinja2():
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "wmsdiag", "tools"], capture_output=True, text=True, check=True
    ).stderr
    assert "wmsdiag.cli.run" in imports
    assert "jinja2" not in imports


def empty_every_table(tenant):
    for entity in tenant.data.entities.values():
        entity.rows.clear()


@pytest.mark.parametrize("scenario", [COUNT, ROWS])
@pytest.mark.parametrize(("status", "recorded_on"), [("degraded", "acme"), ("not compared", "demo")])
def test_a_check_that_proves_little_says_so_in_every_report(cli, write, tenant, scenario, status, recorded_on):
    write("scenarios/one.yaml", scenario)
    cli("record", "--profile", recorded_on)
    write("scenarios/two.yaml", "steps: [{call: get_entity_metadata}]")
    cli("record", "two")
    empty_every_table(tenant)
    assert f"1 passed, 0 failed, 1 {status}" in cli("record", "--check").out
    assert (results()["ok"], results()["verdict"], results()["scenarios"][0]["status"]) == (True, status, status)
    assert junit().find("testcase/skipped").get("type") == status
    assert page().texts("h1") == [f"wmsdiag record --check {status}"]
    assert summary().texts("h1") == [f"wmsdiag record --check: {status}"]

    assert "--strict fails" in cli("record", "--check", "--strict", status=1).out
    assert junit().find("testcase/failure").get("type") == status


def test_strict_passes_a_real_comparison_and_fails_on_a_skip(cli, write, tenant):
    write("scenarios/one.yaml", COUNT)
    cli("record")
    cli("record", "--check", "--strict")
    write("scenarios/other.yaml", COUNT.replace("Container", "Container, profile: demo"))
    cli("record", "--check", "--strict", status=1)


def test_reports_name_the_tenant_and_whether_it_was_asked(cli, write, tenant):
    write("scenarios/one.yaml", COUNT)
    cli("record")
    cli("record", "--check")
    for text in (page().text, summary().text):
        assert ("Checked live against acme." in text, "replay" in text.lower()) == (True, False)
    assert (junit().get("hostname"), results()["tenants"]) == ("acme", ["acme"])
    cli("run")
    assert "Replayed offline from recordings of acme." in page().text


def test_coverage_names_what_no_passing_step_exercises(cli, write):
    filtered = COUNT.replace("Container", "Container, filters: [{field: Height, op: gt, value: 1}]")
    write(
        "scenarios/one.yaml",
        filtered + "  - {call: search_logs, args: {regex: true}, expect: {error: invalid_argument}}",
    )
    cli("record", "--profile", "demo")
    out = cli("run", "--coverage").out
    coverage = results()["coverage"]
    assert {group: each["covered"] for group, each in coverage.items()} == {
        "tools": ["count_wms_entities"],
        "arguments": ["count_wms_entities.entity_type", "count_wms_entities.filters"],
        "filter operators": ["gt"],
        "error codes": ["invalid_argument"],
    }
    assert "search_logs.regex" in coverage["arguments"]["missing"]
    for text in (out, page().text, summary().text):
        assert "Coverage of filter operators: 1 of 10. Not exercised: eq, ne, ge," in text
