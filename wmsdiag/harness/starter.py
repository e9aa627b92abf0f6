"""Makes a new workspace from the shipped scenarios."""

from pathlib import Path

from wmsdiag import files
from wmsdiag.errors import InputError

_SHIPPED = (
    "scenarios/**/*.yaml",
    "scenarios/**/*.json",
    "cassettes/**/*.json",
    "reports/field-report.md",
    "*.example.toml",
)


def create(root: Path) -> None:
    """Overwrites nothing: a cassette here may be a real tenant's."""
    package = Path(__file__).parent.parent
    # A wheel carries them inside the package. A checkout has them beside it.
    source = package / "starter" if (package / "starter").is_dir() else package.parent
    texts = {
        root / path.relative_to(source): path.read_text(encoding="utf-8")
        for pattern in _SHIPPED
        for path in sorted(source.glob(pattern))
    }
    for path, text in texts.items():
        if path.exists() and files.read_bytes(path, megabytes=256).replace(b"\r\n", b"\n") != text.encode():
            raise InputError(
                f"{path}: exists and differs from the shipped file. Nothing was written. Use a new folder."
            )
    for path, text in (texts | {root / ".gitignore": "reports/latest/\n"}).items():
        if not path.exists():
            files.write_text(path, text)
