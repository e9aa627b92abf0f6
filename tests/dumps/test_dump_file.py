"""A dump comes from someone else, and may be anything."""

import json
import sqlite3
from contextlib import closing

import pytest

from wmsdiag.base.errors import InputError
from wmsdiag.dumps.dump import Dump


@pytest.fixture
def path(cli, write, workspace):
    write("wmsdiag.toml", '[profiles.demo]\napplication = "DemoYard"')
    cli("dump", "d", "--profile", "demo", "--entity", "Visit")
    return workspace / "dumps/d.wmsdump"


def change(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def in_manifest(place, value):
    return f"UPDATE manifest SET json = json_set(json, '$.{place}', json('{json.dumps(value)}'))"


def problem(path):
    with pytest.raises(InputError) as raised:
        Dump.open(path)
    assert raised.value.message.startswith("d.wmsdump: ")
    return raised.value.message


def test_other_bytes_are_named_for_what_they_are(path):
    whole = path.read_bytes()
    cases = {
        b"": "cut short",
        whole[:50]: "cut short",
        whole[:-100]: "cut short",
        b"PK\3\4" + whole: "is not a dump",
        whole[:-8192] + bytes(8192): "is a damaged dump",
    }
    for data, message in cases.items():
        path.write_bytes(data)
        assert message in problem(path)
    path.unlink()
    path.mkdir()
    assert "not a file" in problem(path)


def test_other_contents_are_named_for_what_they_are(path):
    whole, visits = path.read_bytes(), Dump.open(path).entities["Visit"].table.sql_name
    cases = {
        "PRAGMA user_version = 3": "has format version 3",
        "PRAGMA application_id = 0": "is not a dump",
        "PRAGMA journal_mode = WAL": "write-ahead log",
        f"DROP TABLE {visits}": "no such table",
        f"DELETE FROM {visits} WHERE rowid = 2": "Visit has 4 rows instead of 5",
        "DROP TABLE elements; CREATE VIEW elements AS SELECT 1": "more than tables and indexes",
        "ALTER TABLE elements ADD COLUMN size AS (length(json))": "generated column",
        "DELETE FROM manifest": "is a damaged dump",
        "UPDATE manifest SET json = '{'": "is a damaged dump",
        in_manifest("info.settings.log_dirs", ["logs"]): "Unknown key 'log_dirs'",
        in_manifest("entities[0].fields[0].is_key", "yes"): "entities[0].fields[0].is_key",
        in_manifest("entities[0].fields[0].colour", "red"): "does not describe a field",
        in_manifest("info.profile", "a; b"): "info.profile",
        in_manifest("info.taken_at", "0001-01-01T00:00:00+14:00"): "info.taken_at",
    }
    for script, message in cases.items():
        path.write_bytes(whole)
        change(path, script)
        assert message in problem(path), script


def test_names_in_it_are_only_text_and_reading_changes_nothing(path):
    change(path, in_manifest("entities[2].table_name", 'x"; DROP TABLE manifest; --'))
    before = path.read_bytes()
    files = sorted(path.parent.iterdir())
    dump = Dump.open(path)
    with closing(dump.connect()) as connection, pytest.raises(sqlite3.OperationalError, match="readonly"):
        connection.execute("DELETE FROM manifest")
    assert dump.entities["Parameter"].table.sql_name == "t2"
    assert (path.read_bytes(), sorted(path.parent.iterdir())) == (before, files)


def test_missing_elements_do_not_pass_for_the_end_of_a_list(path):
    change(path, "DELETE FROM elements WHERE place = 5")
    with pytest.raises(InputError, match="Workflow elements are missing"):
        Dump.open(path).elements("Workflow", slice(0, 500))
