"""The command line: parses, calls, prints."""

import gc
import sys

from wmsdiag.base.importing import without_collection


def main() -> None:
    # Cassettes make many objects and little garbage. The default of 700 spends a tenth of a run looking.
    gc.set_threshold(50_000)
    # httpx takes 50 ms to import its own command line, unless that is missing.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    with without_collection():
        from wmsdiag.cli import app

    app.main()
