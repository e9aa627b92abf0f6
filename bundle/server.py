"""The desktop extension's entry point."""

import os
import re

from wmsdiag.cli import main

# For a field that was left empty, a host may pass the manifest's placeholder itself.
UNFILLED = re.compile(r"\s*|\$\{user_config\.\w+\}")

for name, value in os.environ.items():
    if name.startswith("WMSDIAG_") and UNFILLED.fullmatch(value):
        os.environ[name] = ""

main()
