"""Builds dist/wmsdiag.mcpb, a Claude Desktop extension, around the wheel in dist/. The packer needs Node."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from wmsdiag import __version__

ROOT = Path(__file__).parent.parent
PACKER = "@anthropic-ai/mcpb@2.1.2"
PROJECT = """\
[project]
name = "wmsdiag-bundle"
version = "{version}"
requires-python = ">=3.11"
dependencies = ["wmsdiag"]

[tool.uv.sources]
wmsdiag = {{ path = "{wheel}" }}
"""


def main() -> None:
    wheel = ROOT / "dist" / f"wmsdiag-{__version__}-py3-none-any.whl"
    npx = shutil.which("npx") or sys.exit("The packer needs Node.js: install it, so that npx is on PATH.")
    manifest = json.loads((ROOT / "bundle" / "manifest.json").read_bytes()) | {"version": __version__}
    texts = {
        "manifest.json": json.dumps(manifest, indent=2),
        "pyproject.toml": PROJECT.format(version=__version__, wheel=wheel.name),
    }
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(wheel, folder)
        shutil.copy(ROOT / "bundle" / "server.py", folder)
        for name, text in texts.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        # It validates the manifest first.
        subprocess.run([npx, "--yes", PACKER, "pack", folder, ROOT / "dist" / "wmsdiag.mcpb"], check=True)


if __name__ == "__main__":
    main()
