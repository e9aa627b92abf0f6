"""`wmsdiag init`."""

from pathlib import Path
from typing import Annotated

import typer

from wmsdiag.base import files
from wmsdiag.cli.options import HERE, WorkspaceOption
from wmsdiag.harness.starter import EXAMPLE_CONFIG, starter_scenarios
from wmsdiag.harness.workspace import Workspace

# The folders that hold customer data, or files that are made again on every run.
_IGNORED = (b"reports/latest/", b"reports/graphs/", b"dumps/", b".wmsdiag/")
# They take effect once git is told the command. That is left to the user, as git fails if it cannot find wmsdiag.
_SHOWN = (b"cassettes/**/*.json diff=wmsdiag", b"cassettes/**/*.yaml diff=wmsdiag", b"*.wmsdump diff=wmsdiag")


def init(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Default: the workspace.")] = None,
    workspace: WorkspaceOption = HERE,
) -> None:
    """Make a workspace with a few starter scenarios. It replaces no file."""
    root = folder or workspace
    source = _source()
    starters = starter_scenarios(source)
    # New scenarios would fail the strict run of a workspace that keeps a recording for each customer.
    is_new = not Workspace(root).names() and not any((root / name).exists() for name in starters)
    if is_new:
        for name in starters:
            files.write_bytes(root / name, (source / name).read_bytes())
    if not (root / EXAMPLE_CONFIG).exists():
        files.write_bytes(root / EXAMPLE_CONFIG, (source / EXAMPLE_CONFIG).read_bytes())
    _add_rules(root / ".gitignore", _IGNORED)
    _add_rules(root / ".gitattributes", _SHOWN)

    if is_new:
        print(f"Made a workspace in {root.resolve()}. Its cassettes come from the made-up demo tenant.")
    else:
        print(f"{root.resolve()} is a workspace already, so no scenario was added and no file was replaced.")
    print("Next, in that folder: `wmsdiag run`. To connect a tenant, see wmsdiag.example.toml.")
    print("A YAML file in queries/, with a `description` and an `expression`, becomes a tool of your own.")
    print('For readable diffs of cassettes in git: git config diff.wmsdiag.textconv "wmsdiag show"')


def _source() -> Path:
    """Returns the folder with the starter files. A wheel has them inside the package, and a checkout beside it."""
    package = Path(__file__).parent.parent
    if (package / "starter").is_dir():
        return package / "starter"
    return package.parent


def _add_rules(path: Path, rules: tuple[bytes, ...]) -> None:
    """Adds the rules that the file lacks after its own, which stay byte for byte."""
    content = b""
    if path.exists():
        content = files.read_bytes(path, megabytes=16)
    missing = [rule for rule in rules if rule not in content.splitlines()]
    if not missing:
        return
    if content and not content.endswith(b"\n"):
        content += b"\n"
    files.write_bytes(path, content + b"\n".join(missing) + b"\n")
