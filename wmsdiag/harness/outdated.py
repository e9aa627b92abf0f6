"""Tells a step that has outgrown an earlier release's cassette from a step that is simply not recorded."""

from wmsdiag.harness.results import StepResult
from wmsdiag.harness.scenario import Step
from wmsdiag.harness.snapshot_files import Snapshot
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.interactions import exchanges


def is_outdated(result: StepResult, cassette: Cassette, snapshot: Snapshot) -> bool:
    """True if this cassette of an earlier release has the step, but lacks something that its tool now asks for."""
    if not result.failed_unexpectedly_with("cassette_miss"):
        return False
    return _was_recorded(result.step, cassette, snapshot)


def _was_recorded(step: Step, cassette: Cassette, snapshot: Snapshot) -> bool:
    """False if the step was plainly added or rewritten after the recording. A cassette does not keep arguments."""
    entity = step.args.get("entity_type")
    if isinstance(entity, str) and not _was_asked_about(entity, cassette):
        return False
    if step.number in snapshot:
        return bool(snapshot[step.number].get("call") == step.call)
    # A step that caches served has no interaction of its own, so any later one vouches for it too.
    return any(each.step is None or each.step >= step.number for each in cassette.interactions)


def _was_asked_about(entity: str, cassette: Cassette) -> bool:
    wanted = entity.strip().casefold()
    return any(wanted in exchange.key.casefold() for exchange in exchanges(cassette.interactions))
