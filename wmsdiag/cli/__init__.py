"""The command line: parses, calls, prints."""

import gc


def main() -> None:
    # Imports and cassettes make many objects and little garbage. The default of 700 spends a tenth of a run looking.
    gc.set_threshold(50_000)
    from wmsdiag.cli import app

    app.main()
