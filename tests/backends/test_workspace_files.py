"""reconcile_file reads the data files of the workspace, and nothing else."""

import os
import sys
from pathlib import Path

import pytest

from wmsdiag.config.profiles import user_folder
from wmsdiag.sheets.grid import MAX_BYTES

STOCK = "Item;Qty\nP-0001;5\n"
COMPARED = {"entity_type": "Stock", "keys": {"Item": "ProductCode"}, "values": {"Qty": "Quantity"}}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links, pipes or POSIX paths")


@pytest.fixture
def refusal(demo):
    return lambda file: demo.error("reconcile_file", file=str(file), **COMPARED)


def test_a_path_may_be_relative_or_absolute_and_have_backslashes(demo, write):
    path = write("erp/Año 2027/stock.csv", STOCK)
    for file in ("erp/Año 2027/stock.csv", r".\erp\Año 2027\stock.csv", "erp/../erp/Año 2027/stock.csv", str(path)):
        assert demo.ok("reconcile_file", file=file, **COMPARED)["file"]["name"] == "erp/Año 2027/stock.csv"


def test_a_path_may_leave_the_workspace_and_come_back(demo, write, workspace):
    write("stock.csv", STOCK)
    assert demo.ok("reconcile_file", file=f"../{workspace.name}/stock.csv", **COMPARED)["file"]["name"] == "stock.csv"


def test_a_folder_or_a_name_without_its_ending_is_called_what_it_is(refusal, write):
    write("erp/stock.csv", STOCK)
    assert "is a folder" in refusal("erp")["message"]
    assert refusal("erp/stock")["suggestions"] == ["erp/stock.csv"]


def test_a_path_is_relative_to_the_workspace_and_not_to_the_current_folder(cli, write, workspace, monkeypatch):
    write("stock.csv", STOCK)
    monkeypatch.chdir(write("elsewhere/stock.csv", "Item;Qty\nP-0001;7\n").parent)
    arguments = ("file=stock.csv", "entity_type=Stock", 'keys={"Item":"ProductCode"}', 'values={"Qty":"Quantity"}')

    result = cli("call", "reconcile_file", *arguments, "--profile", "demo", "--workspace", workspace).json

    assert result["totals"]["file"] == {"Quantity": 5}


@pytest.mark.parametrize("file", ["../stock.csv", r"erp\..\..\stock.csv", "{parent}/stock.csv", "{root}-2/stock.csv"])
def test_a_path_that_leaves_the_workspace_is_refused(refusal, workspace, write, file):
    write("../stock.csv", STOCK)
    write(f"../{workspace.name}-2/stock.csv", STOCK)
    message = refusal(file.format(parent=workspace.parent, root=workspace))["message"]
    assert "is outside the workspace" in message
    assert message.endswith(f"The workspace is {workspace.resolve()}.")


@posix_only
@pytest.mark.parametrize("file", [r"C:\erp\stock.csv", "C:stock.csv", r"\\erp.example\out\stock.csv", r"\\?\C:\a.csv"])
def test_a_drive_or_a_share_of_windows_is_refused(refusal, file):
    assert "is outside the workspace" in refusal(file)["message"]


@pytest.mark.parametrize("file", ["NUL.csv", "erp/com1.txt", "aux/stock.csv"])
def test_a_device_of_windows_is_refused(refusal, file):
    assert "names a device" in refusal(file)["message"]


@posix_only
def test_a_link_is_followed_only_to_a_data_file_of_the_workspace(demo, refusal, write, workspace):
    (workspace / "latest.csv").symlink_to(write("erp/monday.csv", STOCK))
    (workspace / "out.csv").symlink_to(write("../stock.csv", STOCK))
    (workspace / "up").symlink_to(workspace.parent)
    (workspace / "settings.csv").symlink_to(write(".env", "A=1"))
    (workspace / "loop.csv").symlink_to("loop.csv")

    assert demo.ok("reconcile_file", file="latest.csv", **COMPARED)["rows"]["file"] == 1
    assert "leads out of the workspace" in refusal("out.csv")["message"]
    assert "leads out of the workspace" in refusal("up/stock.csv")["message"]
    assert "so it is not read" in refusal("settings.csv")["message"]
    assert "loop.csv cannot be read" in refusal("loop.csv")["message"]


@pytest.mark.parametrize(
    "file",
    ["wmsdiag.toml", ".env", "prod.env", ".wmsdiag/a.csv", ".git/a.txt", "dumps/a.wmsdump", "token", "http-token.txt"],
)
def test_a_private_file_is_not_quoted(refusal, write, file):
    write(file, "first = 'private words'\n")
    error = refusal(file)
    assert error["code"] == "invalid_argument"
    assert "private words" not in error["message"]


def test_the_users_own_folder_is_private_though_it_is_in_the_workspace(refusal, workspace, monkeypatch, write):
    for name in ("HOME", "XDG_CONFIG_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(workspace))
    assert "so it is not read" in refusal(write(user_folder() / "stock.csv", STOCK))["message"]


@posix_only
def test_a_folder_and_a_pipe_are_not_opened(refusal, workspace):
    (workspace / "folder.csv").mkdir()
    os.mkfifo(workspace / "pipe.csv")
    assert "is a folder" in refusal("folder.csv")["message"]
    assert "is a pipe" in refusal("pipe.csv")["message"]


def test_a_missing_file_suggests_near_names_and_says_where_the_workspace_is(refusal, write, workspace):
    for name in ("erp/stock.xlsx", "erp/~$stock.xlsx", ".wmsdiag/stock.csv", "stock.toml", "orders.csv"):
        write(name, STOCK)
    error = refusal("stok.csv")
    assert (error["code"], error["suggestions"]) == ("unknown_file", ["erp/stock.xlsx"])
    assert str(workspace.resolve()) in error["message"]


def test_a_file_that_excel_has_locked_is_named_as_such(refusal, write, monkeypatch):
    def locked(path):
        raise PermissionError(13, "Permission denied")

    write("stock.csv", STOCK)
    monkeypatch.setattr(Path, "read_bytes", locked)
    assert "If it is open in Excel" in refusal("stock.csv")["message"]


def test_a_file_past_the_limit_is_refused_with_its_size(refusal, write):
    os.truncate(write("stock.csv", STOCK), 3 * MAX_BYTES)
    assert "is 300.0 MB, over the limit of 100 MB" in refusal("stock.csv")["message"]


@pytest.mark.parametrize("file", [" ", "a\0.csv", "x" * 5000 + ".csv"])
def test_what_is_no_file_name_is_refused(refusal, file):
    assert refusal(file)["code"] in ("invalid_argument", "unknown_file")
