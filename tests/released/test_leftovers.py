"""What 0.1.0 left beside its recordings: the audit log, and unfinished dumps."""

import json
import sqlite3
import sys
from contextlib import closing
from datetime import UTC, datetime

import pytest

from wmsdiag.config import audit
from wmsdiag.dumps.staging import Staging


def entry(url="https://wms.acme.example", **properties):
    fields = {"time": "2026-12-01T10:00:00+00:00", "event": "done", "profile": "acme", "url": url, "tenant": "ACME"}
    return json.dumps(fields | {"command": "Save", "properties": properties}).encode() + b"\n"


@pytest.fixture
def log():
    audit.path().parent.mkdir(parents=True, exist_ok=True)
    audit.path().write_bytes(entry(Code="A-01"))
    audit.path().chmod(0o644)
    return audit.path()


def test_the_audit_log_goes_through_the_policy_and_its_original_is_kept(second, cli, log):
    private = {"Connection": "Server=erp;Password=made-up-pw;", "FullName": "Ana Ruiz"}
    original = entry(Code="A-01") + entry(**private) + b'{"cut": "Pwd=made-up-cut; \xff\n'
    original += entry("https://elsewhere.example", **private)
    log.write_bytes(original)
    cli("upgrade", "--dry-run")
    assert log.read_bytes() == original
    assert log.as_posix() in cli("upgrade").out.partition("held secrets")[2]
    plain, masked, _, of_another_tenant = log.read_bytes().splitlines(keepends=True)
    assert b"made-up" not in log.read_bytes()
    assert (plain, b"Ana Ruiz" in masked, b"Ana Ruiz" in of_another_tenant) == (entry(Code="A-01"), False, True)
    assert [path.read_bytes() for path in second.glob(".wmsdiag/originals/*/audit.jsonl")] == [original]
    assert "Nothing to upgrade" in cli("upgrade").out


@pytest.mark.skipif(sys.platform == "win32", reason="Modes do little on Windows.")
def test_an_audit_log_with_nothing_to_hide_is_made_private(first, cli, log):
    cli("upgrade")
    assert (log.stat().st_mode & 0o777, log.read_bytes()) == (0o600, entry(Code="A-01"))


def test_an_entry_that_is_added_during_the_rewrite_is_kept(log):
    waiting = [entry(Code="A-02")]

    def change(lines):
        if waiting:
            with log.open("ab") as file:
                file.write(waiting.pop())
        return lines.replace(b"A-0", b"B-0")

    audit.rewrite(change)
    assert log.read_bytes() == entry(Code="B-01") + entry(Code="B-02")


def test_only_an_unencrypted_partial_dump_is_set_aside(second, cli):
    old = second / "dumps/old #1.wmsdump.partial"
    with closing(sqlite3.connect(old)) as connection:
        connection.execute("CREATE TABLE steps (name TEXT PRIMARY KEY, json TEXT)")
    content = old.read_bytes()
    with closing(Staging(second / "dumps/new.wmsdump.partial", b"k" * 32, "", datetime(2026, 1, 1, tzinfo=UTC))):
        assert f"  dumps/{old.name}\n" in cli("upgrade").out
    assert [path.name for path in second.glob("dumps/*.partial")] == ["new.wmsdump.partial"]
    assert [path.read_bytes() for path in second.glob(".wmsdiag/originals/*/dumps/*.partial")] == [content]
