"""Decides which of a scenario's commands `record` may send, and to which tenant."""

from dataclasses import dataclass

from wmsdiag.base.calls import Consent, Proposal, refusal
from wmsdiag.base.errors import InputError
from wmsdiag.base.replacing import Owner
from wmsdiag.harness.ownership import owners_of
from wmsdiag.harness.scenario import Scenario, Step
from wmsdiag.harness.workspace import Workspace
from wmsdiag.recording import storage
from wmsdiag.recording.interactions import exchanges


@dataclass(frozen=True)
class CommandGate:
    """Stands between a scenario's commands and the person's consent.

    A person who is asked sees the tenant and the command. With --yes nobody does, so that counts only where it is
    plain which tenant the command was meant for.
    """

    consent: Consent
    # The workspace's own view, from which every customer's recordings can be found.
    workspace: Workspace
    is_unasked: bool
    has_several_tenants: bool

    async def confirm(self, scenario: Scenario, step: Step, tenant: Owner, proposal: Proposal) -> None:
        """Returns if the step's command may go to this tenant, and raises the error of `refusal` if not."""
        if step.expected_error == "write_refused":
            raise refusal("the person declined.")
        if self.is_unasked and tenant.is_real_tenant and (doubt := self._doubt(scenario, step, tenant)):
            raise refusal(f"{doubt}. To send it to {tenant.name}, leave out --yes and confirm it at a terminal.")
        await self.consent(proposal)

    def _doubt(self, scenario: Scenario, step: Step, tenant: Owner) -> str | None:
        """A reason to think that the command was not meant for this tenant."""
        if self.has_several_tenants:
            return "--yes confirms commands for one customer, and this run has several"
        if scenario.is_conversation or scenario.is_anomaly:
            return "it was part of a conversation, and --yes does not repeat such a command"
        if scenario.is_imported and step.profile is None:
            return "it was imported, and its step has no `profile` argument to say which tenant it was meant for"
        try:
            recipients = self._recipients(scenario)
        except InputError:
            return "a cassette of this scenario cannot be read, so nothing shows which tenant it was meant for"
        # A profile's name is not enough here, because a command cannot be taken back.
        if recipients and not any(each.fingerprint == tenant.fingerprint for each in recipients):
            return f"it was recorded on {recipients[0].told_from([tenant])}"
        return None

    def _recipients(self, scenario: Scenario) -> list[Owner]:
        """The real tenants that were sent a command in any recording of the scenario."""
        recipients = []
        for workspace in (self.workspace, *self.workspace.customers):
            path = workspace.cassette(scenario.name)
            if not path.exists():
                continue
            cassette = storage.load(path)
            names = {each.profile for each in exchanges(cassette.interactions) if each.request.endpoint == "command"}
            for name, owner in owners_of(cassette).items():
                if name in names and owner.is_real_tenant:
                    recipients.append(owner)
        return recipients
