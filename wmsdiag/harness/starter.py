"""Lists the files that `init` copies. The wheel's build imports this module, with no dependency installed."""

import json
from pathlib import Path

from wmsdiag.base.errors import InputError

EXAMPLE_CONFIG = "wmsdiag.example.toml"


def starter_scenarios(source: Path) -> list[str]:
    """Returns the paths, relative to `source`, of each starter scenario, its cassette and its snapshot."""
    names = []
    for scenario in sorted(source.glob("scenarios/starter/*.yaml")):
        cassette = f"cassettes/starter/{scenario.stem}.json"
        # A checkout is a workspace too, so `record` may have put a customer's data there.
        if not _is_demo(source / cassette):
            raise InputError(
                f"{source / cassette}: is not a recording of the demo tenant, so it cannot ship. Restore it with git."
            )
        names.append(f"scenarios/starter/{scenario.name}")
        names.append(cassette)
        names.append(f"scenarios/__snapshots__/starter/{scenario.stem}.json")
    return names


def _is_demo(cassette: Path) -> bool:
    try:
        return bool(json.loads(cassette.read_bytes())["metadata"]["origin"] == "demo")
    except (OSError, ValueError, LookupError, TypeError):
        return False
