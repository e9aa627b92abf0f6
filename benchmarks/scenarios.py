"""Whole runs, as processes: start-up and reports included.

The cost of a scenario leaves out start-up, taken as a run of one. The pytest side reuses one SSL context.
"""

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
    runs = [command([*WMSDIAG, "run"], root) for root in (many, few, workspace(folder / "one", 1))]
    large, small, start_up, theirs = medians(*runs, command(pytest, many), rounds=5)
    # Start-up would hide a cost per scenario that grows.
    each_of_many, each_of_few = (large - start_up) / 999, (small - start_up) / 99
    growth, faster = each_of_many / each_of_few, theirs / large
    yield Row(
        "`run` on 1,000 scenarios, per scenario",
        shown(each_of_many),
        f"100 scenarios: {shown(each_of_few)}",
        f"{growth:.2f}x",
        "flat",
        growth <= 1.25,
    )
    yield Row(
        "`run` on 1,000 scenarios, in all",
        shown(large),
        f"pytest with vcrpy: {shown(theirs)}",
        f"{faster:.1f}x faster",
        "3x",
        faster >= 3,
    )
