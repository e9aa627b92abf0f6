import asyncio
import gc
import json
import locale
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from textwrap import dedent

import pytest
from hypothesis import HealthCheck, settings

from tests.support.processes import WMSDIAG
from tests.support.tenant import CLIENT_SECRET, PASSWORD, LiveTenant
from tests.support.tools import Tools
from tests.support.tracing import stored_table
from wmsdiag.cli.app import main
from wmsdiag.config import grants
from wmsdiag.config.grants import Grant
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.workspace import Workspace

SHARED_VARIABLES = ("$TEST_PASSWORD", "$TEST_SECRET")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Tunes the garbage collector once for all the tests, as `wmsdiag.cli.main` does for its own process."""
    gc.set_threshold(50_000)
    gc.freeze()


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """Keeps every test, and its subprocesses, from the user's config, keyring and audit log."""
    home = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith("WMSDIAG_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    # With it, syrupy would take an inner run of pytest for a worker of this one, and print no summary.
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setenv("TEST_PASSWORD", PASSWORD)
    monkeypatch.setenv("TEST_SECRET", CLIENT_SECRET)
    return home


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty workspace, which is the current folder."""
    (root := tmp_path / "workspace").mkdir()
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def write(workspace):
    def write(name, text):
        (path := workspace / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def start_tenant():
    started = []

    def start(*arguments, **options):
        started.append(LiveTenant(*arguments, **options))
        # All the tenants of a test share these variables, whichever is used first.
        if len(started) > 1:
            grants.record(Grant(secret=name, place=each.url) for each in started for name in SHARED_VARIABLES)
        return started[-1]

    yield start
    for each in started:
        each.stop()


@pytest.fixture
def tenant(start_tenant, write):
    """A tenant on loopback, configured in the workspace as the only profile, `acme`."""
    write("wmsdiag.toml", (started := start_tenant()).profile())
    return started


@pytest.fixture
def hops(tenant):
    """Gives the tenant a table with a row for each pair, and returns the `flow` that reads it."""

    def hops(pairs):
        rows = [(number, *pair) for number, pair in enumerate(pairs)]
        tenant.data.entities["Hop"] = stored_table("Hops", "Id:Int32 Origin:String Goal:String", rows)
        return {"entity_type": "Hop", "from_field": "Origin", "to_field": "Goal"}

    return hops


@pytest.fixture
def open_tools(workspace):
    opened = []

    def open_tools(active="acme"):
        opened.append(Tools(workspace, active))
        return opened[-1]

    yield open_tools
    for each in opened:
        each.close()


@pytest.fixture
def acme(tenant, open_tools):
    return open_tools()


@pytest.fixture
def demo(open_tools):
    return open_tools("demo")


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def json(self):
        return json.loads(self.out)


def outside_any_event_loop(function):
    """A command starts an event loop of its own, which it cannot do in the thread of an async test."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return function()
    with ThreadPoolExecutor() as pool:
        return pool.submit(function).result()


@pytest.fixture
def cli(workspace, monkeypatch, capsys):
    """Runs the command line in this process, and asserts its exit status."""

    def cli(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["wmsdiag", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            outside_any_event_loop(main)
        ran = Ran(ended.value.code, *capsys.readouterr())
        assert ran.status == status, ran.text
        return ran

    return cli


@pytest.fixture
def wmsdiag(workspace):
    """Runs the command line as a subprocess, asserts its exit status, and returns all it printed."""

    def run(*arguments, status=0, command=WMSDIAG, typed=""):
        done = subprocess.run([*command, *arguments], input=typed.encode(), capture_output=True, check=False)
        # On Windows, what goes to a pipe is in the machine's code page.
        printed = (done.stdout + done.stderr).decode(locale.getpreferredencoding()).replace("\r\n", "\n")
        assert done.returncode == status, printed
        return printed

    return run


@pytest.fixture
def replayed(workspace):
    """The results of a scenario's steps, in replay."""
    return lambda name: [step.outcome.value for step in asyncio.run(Runner(Workspace(workspace)).run(name)).steps]


@pytest.fixture
def stored(workspace):
    """All the text that wmsdiag and the test wrote to the workspace, but for the config and the logs."""

    def stored():
        paths = [
            path for folder in ("cassettes", "scenarios", "reports") for path in workspace.glob(f"{folder}/**/*.*")
        ]
        return "\n".join(path.read_text(encoding="utf-8") for path in paths)

    return stored
