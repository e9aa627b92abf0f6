"""Makes a new workspace from the shipped scenarios. The wheel's build imports this, with no dependency installed."""

import json
from pathlib import Path

from wmsdiag.base import files
from wmsdiag.base.errors import InputError

_SCENARIOS = ("a[0-9][0-9]-*", "tools/*", "demo/*")
_SHIPPED = (
    *(f"scenarios/{names}.yaml" for names in _SCENARIOS),
    *(f"{folder}/{names}.json" for folder in ("scenarios/__snapshots__", "cassettes") for names in _SCENARIOS),
    "reports/field-report.md",
    "wmsdiag.example.toml",
)


def shipped(source: Path) -> list[Path]:
    """A checkout is a workspace too, so a customer's recordings may lie among these files."""
    paths = [path for pattern in _SHIPPED for path in sorted(source.glob(pattern))]
    for path in paths:
        if path.is_relative_to(source / "cassettes") and not _is_demo(path):
            raise InputError(f"{path}: is not a recording of the demo tenant, so it cannot ship. Restore it with git.")
    return paths


def _is_demo(cassette: Path) -> bool:
    try:
        return bool(json.loads(cassette.read_bytes())["metadata"]["origin"] == "demo")
    except (ValueError, LookupError, TypeError):
        return False


def create(root: Path) -> None:
    """Overwrites nothing: a cassette here may be a real tenant's."""
    package = Path(__file__).parent.parent
    # A wheel carries them inside the package. A checkout has them beside it.
    source = package / "starter" if (package / "starter").is_dir() else package.parent
    texts = {root / path.relative_to(source): path.read_text(encoding="utf-8") for path in shipped(source)}
    for path, text in texts.items():
        if path.exists() and files.read_bytes(path, megabytes=256).replace(b"\r\n", b"\n") != text.encode():
            raise InputError(
                f"{path}: exists and differs from the shipped file. Nothing was written. Use a new folder."
            )
    for path, text in (texts | {root / ".gitignore": "reports/latest/\nreports/graphs/\ndumps/\n"}).items():
        if not path.exists():
            files.write_text(path, text)
