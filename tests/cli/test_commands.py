import json
import os
import subprocess
import sys

import pytest

from tests.support.processes import WMSDIAG
from wmsdiag.tools.registry import TOOLS

UNLOCK = ["command_name=Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo", 'properties={"LocationCode": "A-03-02"}']


def test_call_takes_pairs_and_json_and_prints_json(cli):
    filters = json.dumps({"filters": [{"field": "Code", "value": "C-00077"}]})
    ran = cli(
        "call", "query_wms_entities", "entity_type=container", "fields=Code", "--json", filters, "--profile", "demo"
    )
    assert ran.json["items"] == [{"Code": "C-00077"}]
    assert (
        cli("call", "get_entity_schema", "entity_type=Item", "profile=demo", status=1).json["error"]["code"]
        == "unknown_entity"
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["call", "list_log_files"], "No tenant is configured"),
        (["serve"], "No tenant is configured"),
        (["record"], "No tenant is configured"),
        (["call", "list_log_files", "--profile", "dmeo"], "Did you mean demo?"),
        (["call", "list_log_files", "limit"], "should be KEY=VALUE"),
        (["call", "list_log_files", "limit=1", "limit=2"], "given twice"),
        (["call", "list_log_files", "--json", "{limit: 1}"], "is not JSON"),
        (["call", "list_log_files", "--json", "[]"], "must be an object"),
        (["call", "list_log_files", "--config", "none.toml"], "none.toml: cannot be read"),
        (["run", "--workspace", "nowhere"], "is not a folder"),
        (["run", "--env", "A=1"], "Pass --server too"),
        (["record", "--check", "--missing"], "cannot go with"),
        (["serve", "--replay", "none.json"], "none.json: cannot be read"),
        (["proxy"], "Pass either"),
        (["tools", "search_log"], "Did you mean search_logs"),
        (["login", "demo"], "needs no login"),
    ],
)
def test_bad_usage_exits_2_with_the_cause(cli, arguments, cause):
    assert cause in cli(*arguments, status=2).err


def test_json_survives_a_cp1252_pipe(wmsdiag, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    printed = wmsdiag("call", "get_entity_schema", "entity_type=箱😀", "--profile", "demo", status=1)
    assert json.loads(printed)["error"]["message"].startswith("'箱😀'")


def test_tools_lists_and_describes_the_registry(cli):
    assert [line.split()[0] for line in cli("tools").out.splitlines()] == list(TOOLS)
    page = cli("tools", "read_recent_logs").out
    assert "- `count` (integer, maximum 1000): How many lines: the limit. Default: 100." in page


def test_the_workspace_comes_from_the_option_or_the_variable(cli, monkeypatch):
    cli("init", "elsewhere")
    cli("--workspace", "elsewhere", "run", "starter/entities")
    monkeypatch.setenv("WMSDIAG_WORKSPACE", "elsewhere")
    assert "1 passed" in cli("run", "scenarios/starter/entities.yaml").out


def test_a_command_needs_yes_where_there_is_no_terminal(tenant, cli, write):
    write("wmsdiag.toml", tenant.profile(extra='writes = "confirm"'))
    assert "Pass --yes" in cli("call", "execute_command", *UNLOCK, status=1).json["error"]["message"]
    assert tenant.seen == []
    cli("call", "execute_command", *UNLOCK, "--yes")
    assert len(tenant.data.commands) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("typed", "sent"), [(b"y\n", 1), (b"\n", 0), (b"\x04", 0)])
def test_a_command_is_confirmed_at_the_terminal(tenant, write, typed, sent):
    write("wmsdiag.toml", tenant.profile(extra='writes = "confirm"'))
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed)
    done = subprocess.run(
        [*WMSDIAG, "call", "execute_command", *UNLOCK], stdin=terminal, capture_output=True, check=False
    )
    os.close(keyboard)
    os.close(terminal)
    assert b"Tenant: ACME" in done.stderr
    assert ("error" in json.loads(done.stdout), len(tenant.data.commands)) == (not sent, sent)


def test_login_stores_secrets_for_that_address_alone(tenant, start_tenant, write, wmsdiag, monkeypatch, pytestconfig):
    def without_variables(profile):
        return "\n".join(line for line in profile.splitlines() if "_env" not in line)

    write("wmsdiag.toml", without_variables(tenant.profile()))
    assert "no OS keyring" in wmsdiag("login", "acme", status=2)
    assert "no OS keyring" in wmsdiag("call", "get_entity_metadata", status=1)
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "tests.support.file_keyring.FileKeyring")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")

    wmsdiag("login", "acme", typed=f"\ufeff{tenant.data.password}\n{tenant.data.client_secret}\n")

    wmsdiag("call", "get_entity_metadata")
    write("wmsdiag.toml", without_variables((impostor := start_tenant()).profile()))
    assert "wmsdiag login" in wmsdiag("call", "get_entity_metadata", status=1)
    assert impostor.seen == []
