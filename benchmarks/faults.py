"""`run --faults` on a short scenario and on one of ten times the steps, as processes."""

import json

from benchmarks.measuring import WMSDIAG, Row, command, medians, shown

ENTITIES = ("Container", "Alias", "Location", "Warehouse")


def workspace(root, count):
    """Each step asks for another page, and relies on the login and the catalogues that the first ones read."""
    steps = []
    for number in range(count):
        args = {"entity_type": ENTITIES[number % len(ENTITIES)], "limit": 2, "offset": number // len(ENTITIES)}
        steps.append({"call": "query_wms_entities", "args": args})
    (root / "scenarios").mkdir(parents=True)
    (root / "scenarios/pages.yaml").write_text(json.dumps({"steps": steps}), encoding="utf-8")
    command([*WMSDIAG, "record", "--profile", "demo"], root)()
    return root


def measure(folder):
    counts = (8, 80, 800)
    runs = [command([*WMSDIAG, "run", "--faults"], workspace(folder / str(count), count)) for count in counts]
    times = medians(*runs, rounds=3)
    for index in (1, 2):
        ratio = times[index] / times[index - 1]
        yield Row(
            f"`run --faults` on {counts[index]} steps",
            shown(times[index]),
            f"{counts[index - 1]} steps: {shown(times[index - 1])}",
            f"{ratio:.1f}x",
            "at most 10x",
            ratio <= 10,
        )
