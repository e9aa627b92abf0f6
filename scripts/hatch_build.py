"""Puts the files that `wmsdiag init` copies into the wheel, and no other recording that the checkout holds."""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Starter(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        sys.path.insert(0, self.root)
        from wmsdiag.harness.starter import shipped

        for path in shipped(root := Path(self.root)):
            build_data["force_include"][str(path)] = f"wmsdiag/starter/{path.relative_to(root).as_posix()}"
