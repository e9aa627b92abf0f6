"""wmsdiag with a change in its source, as a subprocess."""

import shutil
import sys
from pathlib import Path

import wmsdiag


def edited_wmsdiag(folder, module, *replacements):
    """The command that runs a copy in `folder`, in whose `module` each (old, new) pair has been replaced."""
    shutil.copytree(Path(wmsdiag.__file__).parent, folder / "wmsdiag")
    path = folder / "wmsdiag" / module
    source = path.read_text(encoding="utf-8")
    for old, new in replacements:
        assert old in source
        source = source.replace(old, new)
    path.write_text(source, encoding="utf-8")
    (folder / "__main__.py").write_text("from wmsdiag.cli import main\n\nmain()\n", encoding="utf-8")
    return [sys.executable, str(folder)]


RENAMED_LAMBDA = ("linq/build.py", ("x => ", "row => "), ('"x.{', '"row.{'))
LARGER_PAGE = ("wms/dictionary.py", ("PAGE = 500", "PAGE = 1000"))
