import json

import pytest

from wmsdiag.base import yamltext

TOOLS = ["get_system_parameters", "query_wms_entities", "read_recent_logs"]


@pytest.fixture
def journal(second):
    return next(second.glob(".wmsdiag/journals/*.jsonl"))


def built_calls(workspace, journal):
    text = (workspace / f"scenarios/conversations/{journal.stem}.yaml").read_text(encoding="utf-8")
    return [step["call"] for step in yamltext.load(text).value["steps"]]


@pytest.mark.parametrize(
    ("line", "damage"),
    [
        (1, lambda text: text[:20]),
        (3, lambda text: b"\xff\x00" + text),
        (3, lambda text: b"[1]"),
        (3, lambda text: text.replace(b'"status"', b'"state"')),
        (4, lambda text: text.replace(b'"folders"', b'"boxes"')),
        (4, lambda text: text[:-9]),
    ],
)
def test_a_damaged_journal_is_kept_and_its_other_lines_are_built(second, journal, cli, line, damage):
    lines = journal.read_bytes().split(b"\n")
    lines[line - 1] = damage(lines[line - 1])
    journal.write_bytes(b"\n".join(lines))
    for _ in range(2):
        assert f"line {line} cannot be read" in cli("run", "conversations").err
    assert journal.read_bytes() == b"\n".join(lines)
    assert built_calls(second, journal) == [tool for number, tool in enumerate(TOOLS, start=2) if number != line]


def test_a_journal_of_a_later_release_is_left_alone(second, journal, cli):
    journal.write_text(json.dumps({"format_version": 99}), encoding="utf-8")
    assert "Upgrade wmsdiag" in cli("run", "command").err
    assert journal.exists()


@pytest.mark.parametrize("name", ["scenarios/conversations/%s.yaml", "cassettes/conversations/%s.json"])
def test_a_journal_never_replaces_a_file_with_other_content(second, journal, cli, write, name):
    path = write(name % journal.stem, "steps: [{call: list_ad_types}]")
    assert "exists with other content" in cli("run", "command", status=1).err
    assert (journal.exists(), path.read_text(encoding="utf-8")) == (True, "steps: [{call: list_ad_types}]")


def test_upgrade_says_to_delete_a_damaged_journal_once_it_is_built(second, journal, cli):
    journal.write_bytes(journal.read_bytes()[:-9])
    cli("run", "conversations")
    assert "It cannot be cleaned, and may hold secrets. Delete it once" in cli("upgrade", status=2).out
    journal.unlink()
    assert "Nothing to upgrade" in cli("upgrade").out
