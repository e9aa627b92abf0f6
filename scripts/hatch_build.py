"""Puts the files that `wmsdiag init` copies into the wheel, and no other recording that the checkout holds."""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class StarterHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        sys.path.insert(0, self.root)
        from wmsdiag.harness.starter import EXAMPLE_CONFIG, starter_scenarios

        root = Path(self.root)
        for name in [EXAMPLE_CONFIG, *starter_scenarios(root)]:
            build_data["force_include"][str(root / name)] = f"wmsdiag/starter/{name}"
