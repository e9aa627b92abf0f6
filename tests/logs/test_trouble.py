import asyncio
import errno
import gzip
import io
import os
import threading
from datetime import datetime
from pathlib import Path

import pytest

from wmsdiag.base.errors import ToolError
from wmsdiag.logs import rolling
from wmsdiag.logs.answering import Logs, read
from wmsdiag.logs.disk import labelled
from wmsdiag.logs.questions import ListFiles, Search, Tail


@pytest.fixture
def before(monkeypatch):
    """Has `action` run whenever a file of a given name is opened, or a folder of that name is listed."""

    def before(method, name, action):
        owner, attribute = {"open": (rolling, "open_shared"), "scandir": (os, "scandir")}[method]
        original = getattr(owner, attribute)

        def intercepted(path, *args, **kwargs):
            if not isinstance(path, int) and Path(path).name == name:
                action()
            return original(path, *args, **kwargs)

        monkeypatch.setattr(owner, attribute, intercepted)

    return before


@pytest.fixture
def hang():
    """Blocks until the test is over, as a dead share does."""
    over = threading.Event()

    def hang():
        assert threading.current_thread().daemon, "this would keep the process from exiting"
        over.wait()

    yield hang
    over.set()


@pytest.mark.parametrize(("folders", "cause"), [((), "No log folder is configured"), (("gone",), "could not be read")])
def test_without_a_readable_folder_the_error_names_the_cause_and_the_setting(ask, tmp_path, folders, cause):
    with pytest.raises(ToolError, match=f"{cause}.*log_dirs") as failure:
        ask(ListFiles, folders=folders)

    assert failure.value.code == "logs_unavailable"
    assert tmp_path.name not in failure.value.message


def test_an_empty_folder_says_so(ask):
    assert ask(Tail).warnings == ["No files were found in log_dirs."]


def test_a_missing_folder_does_not_sink_the_others(write, ask):
    write("wms/app.log", "x\n")

    answer = ask(Search, query="x", folders=("gone", "wms"))

    assert (answer.total, answer.partial) == (1, True)
    assert answer.warnings[0].startswith("The log folder 'gone' could not be read")
    with pytest.raises(ToolError, match="'gone' could not be read"):
        ask(Tail, file="gone/other.log", folders=("gone", "wms"))


@pytest.mark.parametrize(("method", "name"), [("scandir", "dead"), ("open", "a.log")])
def test_a_share_that_hangs_does_not_sink_the_others(write, ask, before, hang, method, name):
    write("dead/a.log", "x\n")
    write("dead/older/a.log", "x\n")
    write("wms/app.log", "x\n", age=60)
    before(method, name, hang)

    answer = ask(Search, query="x", folders=("dead", "wms"), timeout=2)

    assert ([hit["file"] for hit in answer.items], answer.partial) == (["wms/app.log"], True)
    assert "does not respond" in answer.warnings[0]


def test_a_cancelled_call_stops_even_while_a_share_hangs(write, tmp_path, before, hang):
    write("app.log", "x\n")
    opening = threading.Event()
    before("open", "app.log", lambda: (opening.set(), hang()))

    async def cancel_a_call():
        logs = Logs(labelled([tmp_path]), datetime.min)
        call = asyncio.create_task(read(logs, Tail(offset=0, limit=1), timeout=3600))
        await asyncio.to_thread(opening.wait)
        call.cancel()
        await asyncio.wait([call])
        return call

    # asyncio.run returns only once the call's worker thread has.
    assert asyncio.run(cancel_a_call()).cancelled()


def test_a_locked_file_is_named_without_its_path(write, ask, before):
    locked = write("locked.log", "x\n")
    write("app.log", "x\n", age=60)

    def refuse():
        raise PermissionError(errno.EACCES, "Permission denied", str(locked))

    before("open", "locked.log", refuse)

    for answer in (ask(Tail), ask(Search, query="x")):
        assert (answer.items[0]["file"], answer.partial) == ("app.log", True)
        assert answer.warnings == ["Could not be read (Permission denied): locked.log."]


def test_a_damaged_archive_gives_what_precedes_the_damage(write, ask):
    archive = gzip.compress("".join(f"line {number}\n" for number in range(5000)).encode())
    write("cut.gz", archive[:-200])
    write("garbled.gz", archive[:10] + b"\xff" * 50)
    write("plain.gz", "not an archive\n")

    answer = ask(Search, query="^line 7$", regex=True)

    assert ([hit["line"] for hit in answer.items], answer.partial) == ([8], True)
    assert answer.warnings == ["Could not be read (the gzip data is damaged): cut.gz, garbled.gz, plain.gz."]


def test_a_growing_file_is_read_as_it_was_when_listed(write, ask, before):
    path = write("app.log", "x 1\n")

    def append():
        with io.FileIO(path, "a") as log:
            log.write(b"x 2\n")

    before("open", "app.log", append)

    assert ask(Search, query="x", context_lines=1).items == [
        {"file": "app.log", "line": 1, "time": None, "level": None, "text": "x 1", "before": [], "after": []}
    ]
