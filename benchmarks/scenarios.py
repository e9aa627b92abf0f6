"""Whole runs, as processes: start-up and reports included."""

import shutil
import sys
from pathlib import Path

from benchmarks.measuring import WMSDIAG, Row, command, medians, shown

SCENARIO = """\
steps:
  - call: query_wms_entities
    args: {entity_type: Container, limit: 3}
    expect: {result: {table_name: Containers}, sent: [Context.Containers]}
  - call: query_wms_entities
    args: {entity_type: Item}
    expect: {error: unknown_entity, contains: [ItemGroup, StockItem], requests: 0}
"""


def workspace(root, count):
    (root / "scenarios").mkdir(parents=True)
    (root / "scenarios/0.yaml").write_text(SCENARIO, encoding="utf-8")
    command([*WMSDIAG, "record", "--profile", "demo"], root)()
    for pattern in ("scenarios/{}.yaml", "scenarios/__snapshots__/{}.json", "cassettes/{}.json"):
        for number in range(1, count):
            shutil.copy(root / pattern.format(0), root / pattern.format(number))
    return root


def measure(folder):
    many, few = workspace(folder / "many", 1000), workspace(folder / "few", 100)
    shutil.copy(Path(__file__).with_name("stock_suite.py"), many / "test_stock.py")
    pytest = [sys.executable, "-m", "pytest", "-q", "test_stock.py"]
    large, small, theirs = medians(
        command([*WMSDIAG, "run"], many), command([*WMSDIAG, "run"], few), command(pytest, many), rounds=3
    )
    growth, faster = large / small, theirs / large
    yield Row(
        "`run` on 1,000 scenarios",
        shown(large),
        f"100 scenarios: {shown(small)}",
        f"{growth:.1f}x",
        "linear",
        growth <= 10,
    )
    yield Row(
        "The same", shown(large), f"pytest with vcrpy: {shown(theirs)}", f"{faster:.1f}x faster", "3x", faster >= 3
    )
