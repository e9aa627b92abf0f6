"""Puts a stored cassette, snapshot or journal through today's privacy policy."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from wmsdiag.backends.live import secrets_of
from wmsdiag.base.jsontext import Object, map_strings
from wmsdiag.config.profiles import Profile
from wmsdiag.harness.private_scenario import quoting_parts, with_private_values
from wmsdiag.harness.scenario import Scenario, Step
from wmsdiag.logs.capture.for_question import without_unneeded
from wmsdiag.logs.capture.recorded import LOG_FILES
from wmsdiag.recording import journal, storage
from wmsdiag.recording.calls import PrivateCall, RawCall
from wmsdiag.recording.cassette import Cassette, RecordedSettings
from wmsdiag.recording.interactions import Interaction, SideCall
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.recording.recorder import Recording
from wmsdiag.recording.stored_profiles import profiles_for
from wmsdiag.tools.registry import ToolTable
from wmsdiag.tools.saved.folder import QueryFolder


@dataclass(frozen=True)
class PrivateRecording:
    """A cassette and its scenario as today's policy would have stored them."""

    cassette: Cassette
    scenario: Scenario
    # It knows the values that it hid, and so can hide them in the texts that quote them.
    policy: RecordingPolicy


class StoredPolicies:
    """Makes a policy for each stored recording, with the masks of the config and any passwords that it can find."""

    def __init__(self, configured: Mapping[str, Profile], queries: QueryFolder, *, masks: bool = True) -> None:
        """Without `masks`, its policies redact secrets and leave customer data as it is."""
        self.configured = configured
        self._queries = queries
        self._masks = masks
        self.secrets = secrets_of(configured)

    @property
    def any_profile(self) -> dict[str, RecordedSettings]:
        """Stands for the profiles of a file that does not say where it came from."""
        return dict.fromkeys(self.configured or ["unknown"], RecordedSettings())

    def new(self, recorded: Mapping[str, RecordedSettings]) -> RecordingPolicy:
        profiles = profiles_for(recorded, self.configured)
        if not self._masks:
            profiles = {name: without_masks(profile) for name, profile in profiles.items()}
        return RecordingPolicy(profiles, self.secrets, ToolTable(self._queries))


def without_masks(profile: Profile) -> Profile:
    return profile.model_copy(update={"mask": [], "mask_personal": False})


def private_recording(
    cassette: Cassette, scenario: Scenario, errors: Mapping[int, str | None], policy: RecordingPolicy
) -> PrivateRecording:
    """Applies the policy to a stored cassette and its scenario.

    `errors` has the error code of each step that was replayed, by the step's number.
    """
    by_step: defaultdict[int | None, list[Interaction]] = defaultdict(list)
    for interaction in cassette.interactions:
        by_step[interaction.step].append(interaction)
    calls = []
    for step in scenario.steps:
        error = errors.get(step.number, step.expected_error)
        calls.append(_call_of(step, by_step.pop(step.number, []), error, cassette))
    # What is left has no step: it is another client's traffic, or that of a step which has since been deleted.
    for interactions in by_step.values():
        calls.insert(0, RawCall(profile=interactions[0].profile, interactions=interactions))

    policy.recall(storage.to_text(cassette) + scenario.text)
    private = _private_calls(calls, cassette.profiles, policy)
    by_serial = {each.serial: each for call in private for each in call.interactions}
    new_cassette = replace(
        cassette,
        interactions=[by_serial[each.serial] for each in cassette.interactions],
        skipped=cassette.skipped and policy.text(cassette.skipped),
    )
    if scenario.steps:
        steps = Recording(cassette.profile, cassette.profiles, [call for call in private if call.number])
        scenario = with_private_values(scenario, steps, policy)
    return PrivateRecording(new_cassette, scenario, policy)


def private_lock(locked: Object, policy: RecordingPolicy) -> Object:
    """Applies the policy to one step of a snapshot, where no replay can give that step anew."""
    private = dict(locked)
    if "error" in locked:
        private["error"] = map_strings(locked["error"], policy.text)
    if "result" in locked:
        private["result"] = policy.result(locked["result"])
    return private


def private_journal(contents: journal.Contents, policy: RecordingPolicy) -> journal.Contents:
    recording = contents.recording
    calls = []
    for call in recording.calls:
        raw = RawCall(
            profile=call.profile,
            interactions=call.interactions,
            number=call.number,
            tool=call.tool,
            args=call.args,
            error=call.error,
        )
        calls.append(raw)
    policy.recall(journal.to_text(contents))
    private = _private_calls(calls, recording.profiles, policy)
    with_needs = [replace(new, needs=old.needs) for old, new in zip(recording.calls, private, strict=True)]
    return replace(contents, recording=replace(recording, calls=with_needs))


def _call_of(step: Step, interactions: list[Interaction], error: str | None, cassette: Cassette) -> RawCall:
    profile = cassette.profile
    if step.profile in cassette.profiles:
        profile = step.profile
    elif interactions:
        profile = interactions[0].profile
    return RawCall(
        profile=profile,
        interactions=interactions,
        number=step.number,
        tool=step.call,
        args=step.args,
        behaviours=quoting_parts(step),
        error=error,
    )


def _private_calls(
    calls: list[RawCall], profiles: Mapping[str, RecordedSettings], policy: RecordingPolicy
) -> list[PrivateCall]:
    private = []
    for call in calls:
        needed = [_without_unneeded_files(each, profiles) for each in call.interactions]
        private.append(policy.apply(replace(call, interactions=needed)))
    # Once more, because an early call may quote a value that only a later one shows to be private.
    return [policy.again(call) for call in private]


def _without_unneeded_files(interaction: Interaction, profiles: Mapping[str, RecordedSettings]) -> Interaction:
    """Leaves out the files of a log folder that are not logs, and that the question did not need."""
    if not isinstance(interaction, SideCall) or interaction.kind != LOG_FILES or not interaction.answer:
        return interaction
    settings = profiles[str(interaction.profile)]
    answer, _ = without_unneeded(interaction.question, interaction.answer, settings.log_layouts or (), settings.zones)
    return replace(interaction, answer=answer)
