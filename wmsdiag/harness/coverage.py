"""Which tools, arguments, filter operators and error codes a run has exercised."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import get_args

from wmsdiag.base.errors import ERROR_CODES, ToolError
from wmsdiag.harness.results import Exercised, StepResult
from wmsdiag.harness.scenario import NOT_REPLAYABLE
from wmsdiag.linq.build import Operator
from wmsdiag.privacy.declarations import Holds
from wmsdiag.tools.anomalies import report_anomaly
from wmsdiag.tools.declaration import Tool

# No recording of a tenant can show these: they need a server's memory of earlier calls, a bug, or a dump.
_NO_SCENARIO = (report_anomaly.name, "unknown_call", "internal_error", "not_in_dump", *NOT_REPLAYABLE)


def measure(steps: Iterable[StepResult], available: Iterable[Tool]) -> list[Exercised]:
    """Measures what the steps exercise. Only a passed step counts, and an argument only if the tool took it."""
    tools = set()
    arguments = set()
    operators = set()
    codes = set()
    for result in steps:
        if result.status != "passed":
            continue
        step = result.step
        code = result.outcome.error_code
        codes.add(code)
        if step.tool is None:
            continue
        with suppress(ToolError):
            args = step.tool.parse(step.args)
            tools.add(step.call)
            # A refused command counts too, because a scenario must not change a customer's data.
            if code in (None, "write_refused"):
                arguments |= {f"{step.call}.{name}" for name in args.model_fields_set}
                if step.tool.customer_data.arguments.get("filters") is Holds.FILTERS:
                    operators |= {each.operator for each in getattr(args, "filters", ())}
    coverable = [tool for tool in available if tool.name not in _NO_SCENARIO]
    every_argument = [f"{tool.name}.{name}" for tool in coverable for name in tool.schema.get("properties", ())]
    return [
        _group("tools", [tool.name for tool in coverable], tools),
        _group("arguments", every_argument, arguments),
        _group("filter operators", get_args(Operator), operators),
        _group("error codes", [code for code in ERROR_CODES if code not in _NO_SCENARIO], codes),
    ]


def _group(name: str, members: Collection[str], seen: Collection[str | None]) -> Exercised:
    return Exercised(name, [each for each in members if each in seen], [each for each in members if each not in seen])
