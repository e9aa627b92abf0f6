"""The manual's links lead somewhere, and its examples work."""

import json
import re
import shlex
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "reports/field-report.md"]
EXAMPLE_PROFILE = '[profiles.acme]\nurl = "https://wms.acme.example"\ntenant = "ACME"\nusername = "support"\n'


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(language, pages=PAGES):
    return [each.content for page in pages for each in tokens(page) if each.type == "fence" and each.info == language]


def links(page):
    inline = [child for each in tokens(page) for child in each.children or ()]
    targets = [each.attrs.get("href") or each.attrs.get("src") for each in inline]
    return [target for target in targets if target and "://" not in target]


def anchors(page):
    found = tokens(page)
    headings = [found[at + 1].content for at, each in enumerate(found) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(page):
    lines = [line for block in blocks("sh", [page]) for line in block.splitlines()]
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("wmsdiag ")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_heading(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.is_file(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_links_to_every_page():
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= set(links(ROOT / "README.md"))


def test_every_command_uses_options_that_exist(cli):
    for command, *arguments in [each for page in PAGES for each in commands(page)]:
        known = re.findall(r"--[\w-]+", cli(command, "--help").out)
        assert {each for each in arguments if each.startswith("--")} <= set(known), command


def test_every_config_example_is_accepted(cli, write):
    for block in blocks("toml"):
        whole = "default_profile" in block
        write("wmsdiag.toml", block if whole else EXAMPLE_PROFILE + block.removeprefix("[profiles.acme]\n"))
        assert cli("call", "get_current_wms_profile").json["profile"] == "acme"


def test_the_example_scenario_records_and_replays(cli, write):
    page = ROOT / "docs/scenarios.md"
    write("scenarios/mine/containers.yaml", blocks("yaml", [page])[0])
    record, run = commands(page)
    cli(*record)
    assert "1 passed, 0 failed" in cli(*run).out
    command, shown = blocks("console", [page])[0].splitlines()
    assert shown in cli(*shlex.split(command)[2:]).out.splitlines()


def test_the_example_result_is_what_the_example_call_gives(cli):
    page = ROOT / "docs/tools.md"
    shown, given = json.loads(blocks("json", [page])[0]), cli(*commands(page)[-1]).json
    assert given == shown | {"call_id": given["call_id"]}


def test_the_readme_s_findings_are_those_of_the_demo(cli):
    command, *shown = blocks("console", [ROOT / "README.md"])[0].splitlines()
    assert set(shown) <= set(cli(*shlex.split(command)[2:], status=1).out.splitlines())


def test_the_readme_s_verdicts_are_those_of_the_field_report(cli, write):
    command, *shown = blocks("console", [ROOT / "README.md"])[1].splitlines()
    write("reports/field-report.md", PAGES[-1].read_text(encoding="utf-8"))
    assert set(shown) <= set(cli(*shlex.split(command)[2:]).out.splitlines())
    assert "11 passed, 0 failed, 1 known to fail, 1 in draft" in cli("run").out


def test_the_example_anomaly_becomes_the_example_scenario(cli, write):
    page = ROOT / "docs/reports.md"
    write("report.md", blocks("markdown", [page])[0])
    command, shown = blocks("console", [page])[0].splitlines()
    assert shown in cli(*shlex.split(command)[2:]).out.splitlines()
    (path,) = Path("scenarios/report").iterdir()
    assert (
        yaml.safe_load(path.read_text(encoding="utf-8"))["steps"] == yaml.safe_load(blocks("yaml", [page])[0])["steps"]
    )


@pytest.mark.parametrize("name", ["checks", "tickets", "logs", "comparing", "dumps"])
def test_the_example_calls_of_a_job_find_something(cli, write, name):
    write("queries/late_tasks.yaml", blocks("yaml", [ROOT / "docs/checks.md"])[0])
    for command in commands(ROOT / f"docs/{name}.md"):
        if command[0] in {"dump", "diff"}:
            cli(*command)
        elif command[0] == "call":
            result = cli(*command).json
            assert result.get("items") or result["paths"]


def test_the_example_extract_has_the_differences_shown(cli, write):
    page = ROOT / "docs/reconciling.md"
    write("erp.csv", blocks("csv", [page])[0])
    rows = []
    for item in cli(*commands(page)[0]).json["items"]:
        sums = [(item[side] or {}).get("Quantity", "") for side in ("file", "wms", "difference")]
        cells = [item["change"], *item["key"].values(), *sums, item.get("ratio", "")]
        rows.append(f"| {' | '.join(map(str, cells))} |".replace("  ", " "))
    assert "---|\n" + "\n".join(rows) + "\n\n" in page.read_text(encoding="utf-8")


def test_the_ticket_s_log_lines_are_on_its_timeline_in_that_order(cli):
    page = ROOT / "docs/tickets.md"
    shown = blocks("text", [page])[0].splitlines()
    timeline = cli(*commands(page)[0]).json["timeline"]
    assert [line for event in timeline for line in shown if line in event.get("text", "")] == shown


def test_the_example_log_groups_are_in_the_demo_s_summary(cli):
    page = ROOT / "docs/logs.md"
    groups = cli(*commands(page)[1]).json["items"]
    for shown in json.loads(blocks("json", [page])[0]):
        assert any(shown.items() <= group.items() for group in groups), shown


def test_the_workflow_s_nightly_job_checks_a_tenant_with_the_variables_it_sets(cli, write, tenant, monkeypatch):
    nightly = yaml.safe_load(blocks("yaml", [ROOT / "docs/recording.md"])[0])["jobs"]["drift"]["steps"][-1]
    write("scenarios/one.yaml", "steps: [{call: count_wms_entities, args: {entity_type: Container}}]")
    cli("record")
    Path("wmsdiag.toml").unlink()
    data = tenant.data
    stored = {"URL": tenant.url, "TENANT": data.name, "USERNAME": data.username, "PASSWORD": data.password}
    stored |= {"CLIENT_ID": data.client_id, "CLIENT_SECRET": data.client_secret, "LOG_DIRS": ""}
    for name, source in nightly["env"].items():
        monkeypatch.setenv(name, stored[re.search(r"\.WMS_(\w+)", source)[1]])
    assert "1 passed" in cli(*shlex.split(nightly["run"])[1:]).out
