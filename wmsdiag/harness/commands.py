"""Decides which of a scenario's commands `record` may send, and to which tenant, and tells which it has sent."""

from collections.abc import Iterator
from dataclasses import dataclass

from wmsdiag.base.calls import Call, Consent, Proposal, refusal
from wmsdiag.base.errors import InputError
from wmsdiag.base.replacing import Owner
from wmsdiag.harness.ownership import owners_of
from wmsdiag.harness.runner import Runner
from wmsdiag.harness.scenario import IMPORTED_NOTE, RAN_NOTE, Scenario, Step
from wmsdiag.recording import storage
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.interactions import exchanges


@dataclass(frozen=True)
class CommandGate:
    """Stands between a scenario's commands and the person's consent.

    A person who is asked sees the tenant and the command. With --yes nobody does, so that counts only where it is
    plain which tenant the command was meant for.
    """

    consent: Consent
    # It has the workspace's own view, from which every customer's recordings can be found.
    runner: Runner
    is_unasked: bool
    has_several_tenants: bool

    async def confirm(self, scenario: Scenario, step: Step, tenant: Owner, proposal: Proposal) -> None:
        """Returns if the step's command may go to this tenant, and raises the error of `refusal` if not."""
        if step.expected_error == "write_refused":
            raise refusal("the person declined.")
        if self.is_unasked and tenant.is_real_tenant and (doubt := await self._doubt(scenario, step, tenant)):
            raise refusal(f"{doubt}. To send it to {tenant.name}, leave out --yes and confirm it at a terminal.")
        await self.consent(proposal)

    async def _doubt(self, scenario: Scenario, step: Step, tenant: Owner) -> str | None:
        """A reason to think that the command was not meant for this tenant."""
        if self.has_several_tenants:
            return "--yes confirms commands for one customer, and this run has several"
        if scenario.is_conversation or scenario.is_anomaly:
            return "it was part of a conversation, and --yes does not repeat such a command"
        if scenario.report:
            return "it comes from a report, and --yes does not send a command from someone else's text"
        if scenario.is_imported or step.note.startswith(IMPORTED_NOTE):
            if step.profile is None:
                return "it was imported, and its step has no `profile` argument to say which tenant it was meant for"
            if step.note != RAN_NOTE:
                return "it was imported, and nothing shows that it ran: it may have been declined"
        try:
            cassettes = self._cassettes(scenario)
        except InputError:
            return "a cassette of this scenario cannot be read, so nothing shows which tenant it was meant for"
        others = []
        for cassette in cassettes:
            # A profile's name is not enough here, because a command cannot be taken back.
            others += [each for each in owners_of(cassette).values() if each.fingerprint != tenant.fingerprint]
        if not others:
            return None
        for cassette in cassettes:
            if await self._shows_it_sent(cassette, scenario, step, tenant):
                return None
        return f"it was recorded on {others[0].told_from([tenant])}, and no cassette shows this command on this tenant"

    def _cassettes(self, scenario: Scenario) -> list[Cassette]:
        """Every recording of the scenario: the workspace's own, and each customer's."""
        cassettes = []
        for workspace in (self.runner.workspace, *self.runner.workspace.customers):
            path = workspace.cassette(scenario.name)
            if path.exists():
                cassettes.append(storage.load(path))
        return cassettes

    async def _shows_it_sent(self, cassette: Cassette, scenario: Scenario, step: Step, tenant: Owner) -> bool:
        """True if the cassette holds the step's command, as it is written today, on its way to this tenant."""
        names = [name for name, each in owners_of(cassette).items() if each.fingerprint == tenant.fingerprint]
        if not names:
            return False
        # The scenario's file has the pseudonyms that the cassette has, while the step at hand has the real values.
        for result in await self.runner.replay(self.runner.load(scenario.name), cassette):
            if result.step.number == step.number and result.outcome.error_code != "cassette_miss":
                return any(each.request.endpoint == "command" and each.profile in names for each in result.requests)
        return False


def what_was_sent(scenario: Scenario, call: Call, profile: str) -> Iterator[str]:
    """Yields the warning to give if a confirmed command is not recorded, or none if it stopped at the login."""
    requests = exchanges(call.interactions)
    if requests and requests[-1].request.is_login and not requests[-1].response.is_success:
        return
    was_answered = any(each.request.endpoint == "command" and not each.response.failure for each in requests)
    fate = "WAS sent" if was_answered else "MAY have been sent"
    yield (
        f"The command of step {call.number} {fate} to {profile}, though {scenario.name} was not recorded. "
        "Recording it again sends it again."
    )
