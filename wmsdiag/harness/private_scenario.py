"""Rewrites a scenario so that its file holds nothing that its cassette hides."""

from typing import Any

from wmsdiag.base import yamltext
from wmsdiag.base.jsontext import Object, map_strings
from wmsdiag.base.validation import Location
from wmsdiag.harness import scenario as scenarios
from wmsdiag.harness.scenario import Scenario, Step
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.recording.recorder import Recording


def quoting_parts(step: Step) -> dict[str, Object]:
    """The parts of a step's `expect` and `symptom` that can quote the tenant's data."""
    quoting = {"result", "items", "contains", "not_contains", "sent"}
    return {key: each.model_dump(include=quoting, exclude_defaults=True) for key, each in step.behaviours.items()}


def with_private_values(scenario: Scenario, recording: Recording, policy: RecordingPolicy) -> Scenario:
    """Returns the scenario with each value redacted or masked as it is in the recording."""
    changed: dict[Location, Any] = {}
    for call in recording.calls:
        step = scenario.steps[call.number - 1]
        at = ("steps", call.number - 1)
        if call.args != step.args:
            changed[*at, "args"] = call.args
        for behaviour, parts in quoting_parts(step).items():
            for key, old in parts.items():
                if (new := call.behaviours[behaviour][key]) != old:
                    changed[*at, behaviour, key] = new
    written = yamltext.load(scenario.text).value
    remarks: dict[Location, Any] = {(key,): written.get(key) for key in ("title", "note", "draft")}
    for index, entry in enumerate(written.get("steps", ())):
        remarks["steps", index, "note"] = entry.get("note")
    for location, remark in remarks.items():
        if (new := map_strings(remark, policy.text)) != remark:
            changed[location] = new
    text = yamltext.with_comments(scenarios.rewritten(scenario, changed), policy.text)
    if text == scenario.text:
        return scenario
    return scenarios.parse(text, scenario.name, scenario.name, scenario.queries, any_tool=True)
