"""Rewrites a scenario so that its file holds nothing that its cassette hides."""

from typing import Any

from wmsdiag.base import yamltext
from wmsdiag.base.jsontext import Object
from wmsdiag.base.validation import Location
from wmsdiag.harness import scenario as scenarios
from wmsdiag.harness.scenario import Scenario, Step
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.recording.recorder import Recording


def texts_of_expect(step: Step) -> Object:
    """The parts of a step's `expect` that can quote the tenant's data."""
    if step.expect is None:
        return {}
    return step.expect.model_dump(include={"result", "contains", "sent"}, exclude_defaults=True)


def with_private_values(scenario: Scenario, recording: Recording, policy: RecordingPolicy) -> Scenario:
    """Returns the scenario with each value redacted or masked as it is in the recording."""
    changed: dict[Location, Any] = {}
    for call in recording.calls:
        step = scenario.steps[call.number - 1]
        at = ("steps", call.number - 1)
        if call.args != step.args:
            changed[*at, "args"] = call.args
        expect = texts_of_expect(step)
        for key, new in call.expect.items():
            if new != expect[key]:
                changed[*at, "expect", key] = new
    written = yamltext.load(scenario.text).value
    remarks: dict[Location, Any] = {("title",): written.get("title")}
    for index, entry in enumerate(written["steps"]):
        remarks["steps", index, "note"] = entry.get("note")
    for location, remark in remarks.items():
        if isinstance(remark, str) and (new := policy.text(remark)) != remark:
            changed[location] = new
    text = yamltext.with_comments(scenarios.rewritten(scenario, changed), policy.text)
    if text == scenario.text:
        return scenario
    return scenarios.parse(text, scenario.name, scenario.name, any_tool=True)
