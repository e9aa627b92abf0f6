import os
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from wmsdiag.base import files
from wmsdiag.base.errors import InputError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has access lists in place of modes.")


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_new_file_follows_the_umask_unless_it_is_private(tmp_path):
    files.write_text(tmp_path / "open", "a")
    files.write_text(tmp_path / "closed", "a", private=True)
    assert (mode(tmp_path / "open"), mode(tmp_path / "closed")) == (0o644, 0o600)


@pytest.mark.parametrize("before", [0o600, 0o640, 0o664, 0o755, 0o444])
def test_rewriting_a_file_keeps_its_mode(tmp_path, before):
    path = tmp_path / "cassette.yaml"
    path.write_text("old")
    path.chmod(before)
    files.write_text(path, "new")
    assert (path.read_text(), mode(path)) == ("new", before)


def test_a_file_that_others_could_read_is_private_before_anything_is_appended(tmp_path):
    path = tmp_path / "audit.jsonl"
    path.write_text("old\n")
    with open(path, "a", opener=files.private_opener) as log:
        assert mode(path) == 0o600
        log.write("new\n")
    assert path.read_text() == "old\nnew\n"


def test_a_database_and_its_journal_are_private_and_touching_it_again_loses_nothing(tmp_path):
    path = tmp_path / "monday.partial"
    files.touch_private(path)
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE t (x)")
        connection.execute("INSERT INTO t VALUES (1)")
        assert [mode(each) for each in tmp_path.iterdir()] == [0o600, 0o600]
        connection.commit()
    path.chmod(0o644)
    files.touch_private(path)
    with closing(sqlite3.connect(path)) as connection:
        assert (connection.execute("SELECT x FROM t").fetchall(), mode(path)) == ([(1,)], 0o600)


@pytest.mark.parametrize("own_rules", [None, "*\n!*.wmsdump", "notes.txt\r\n"])
def test_git_ignores_a_private_folder_whatever_rules_were_there(tmp_path, own_rules):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    (tmp_path / ".gitignore").write_text("!dumps/**\n")
    folder = tmp_path / "dumps"
    if own_rules:
        folder.mkdir()
        (folder / ".gitignore").write_text(own_rules)
    files.private_folder(folder)
    files.private_folder(folder)
    (folder / "monday.wmsdump").write_text("rows")

    status = subprocess.run(
        ["git", "status", "--short", "-uall"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert (status.stdout, mode(folder)) == ("?? .gitignore\n", 0o700)
    assert (folder / ".gitignore").read_text().split() == [*(own_rules or "").split(), "*"]


def test_a_file_in_the_place_of_a_private_folder_is_a_clear_error(tmp_path):
    (tmp_path / "dumps").write_text("")
    with pytest.raises(InputError, match="dumps: cannot be written"):
        files.private_folder(tmp_path / "dumps")
