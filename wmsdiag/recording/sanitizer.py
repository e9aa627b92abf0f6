"""The one way from live traffic to a file: it applies the privacy policy to the calls of a recording."""

from collections.abc import Mapping
from typing import Any

from wmsdiag.config.profiles import DumpProfile, Profile, ReplaySettings
from wmsdiag.privacy import vault
from wmsdiag.privacy.account import Account, announce
from wmsdiag.privacy.declarations import CustomerData
from wmsdiag.privacy.fingerprints import fingerprint_of
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.recording.calls import RawCall, SanitizedCall
from wmsdiag.recording.cassette import RecordedSettings
from wmsdiag.recording.interactions import Exchange, Interaction
from wmsdiag.recording.logins import Logins
from wmsdiag.recording.private_calls import private_call, private_replies
from wmsdiag.wms.contract import Contract


class Sanitizer:
    """Makes the calls of one recording fit to be stored. What it has hidden in one call it hides in all."""

    def __init__(
        self, profiles: Mapping[str, Profile], secrets: Mapping[str, Secrets], tools: Mapping[str, CustomerData]
    ) -> None:
        self._profiles = profiles
        self._secrets = secrets[next(iter(profiles))] if profiles else Secrets()
        self._tools = tools
        self._logins: dict[str, Logins] = {}
        self._originals: dict[str, Any] = {}
        self._policy = Policy([], self._secrets)
        self._policy.on_mask = self._note_original
        # By the names of their profiles. They are made on first use, because a dump can become a profile at any time.
        self._policies: dict[tuple[str, ...], Policy] = {}

    @property
    def account(self) -> Account:
        return self._policy.account

    def sanitize(self, raw: RawCall) -> SanitizedCall:
        policy = self._policy_of(raw)
        private_replies(policy, self._anonymous(raw.background), self._contracts(raw))
        call = SanitizedCall(
            profile=raw.profile,
            interactions=self._anonymous(raw.interactions),
            number=raw.number,
            tool=raw.tool,
            args=raw.args,
            expect=raw.expect,
            error=raw.error,
        )
        # Twice, because a call's last row may hold a value that its first quotes.
        return self.again(self.again(call))

    def observe(self, raw: RawCall) -> None:
        """Takes note of what there is to hide in a call that is not being recorded."""
        if any(self._profiles[name].mask for name in raw.profiles):
            private_replies(self._policy_of(raw), self._anonymous(raw.interactions), self._contracts(raw))
            self._originals.clear()

    def recall(self, text: str) -> dict[str, Any]:
        """Returns the value of each pseudonym in a text that this machine made, and masks those values from now on."""
        originals = vault.recall(text)
        for value in originals.values():
            self._policy.add_masked(value)
        return originals

    def again(self, call: SanitizedCall) -> SanitizedCall:
        """Applies the policy to a call once more, which hides what later calls have shown to be private."""
        call = private_call(self._policy_of(call), call, self._tools.get(call.tool or ""), self._contracts(call))
        if self._originals:
            vault.remember(self._originals)
            self._originals.clear()
        return call

    def text(self, text: str) -> str:
        """Returns what a person wrote about the calls, such as a title, as it may be stored."""
        return self._of_all_used().text(text)

    def describe(self) -> str:
        """Says what has been hidden so far, and what is kept."""
        return self._of_all_used().describe()

    def settings(self, name: str) -> RecordedSettings:
        """Returns what a cassette keeps of a profile."""
        profile = self._profiles[name].model_copy(update={"endpoints": self._logins_of(name).endpoints})
        kept = profile.model_dump(include=set(ReplaySettings.model_fields), exclude_none=True)
        kept["endpoints"] = self._secrets.redact_json(kept["endpoints"])
        if isinstance(profile, DumpProfile):
            kept["dump"] = profile.contents
        return RecordedSettings(origin=profile.kind, fingerprint=fingerprint_of(self._profiles[name]), **kept)

    def _note_original(self, pseudonym: Any, value: Any) -> None:
        self._originals[str(pseudonym)] = value

    def _anonymous(self, interactions: list[Interaction]) -> list[Interaction]:
        anonymous = []
        for each in interactions:
            anonymous.append(self._logins_of(str(each.profile)).anonymous(each) if isinstance(each, Exchange) else each)
        return anonymous

    def _contracts(self, call: RawCall | SanitizedCall) -> Mapping[str, Contract]:
        return {name: self._logins_of(name).contract for name in call.profiles}

    def _logins_of(self, name: str) -> Logins:
        if name not in self._logins:
            self._logins[name] = Logins(self._profiles[name], self._secrets)
        return self._logins[name]

    def _policy_of(self, call: RawCall | SanitizedCall) -> Policy:
        """In a call that reads two profiles, the masks of each hold for both, which may well have the same data."""
        # A call that reached no profile could have been meant for any.
        if call.profile is None or call.error == "unknown_profile":
            return self._policy_for(tuple(self._profiles))
        return self._policy_for(tuple(call.profiles))

    def _of_all_used(self) -> Policy:
        used = sorted({name for names in self._policies for name in names})
        return self._policy_for(tuple(used or self._profiles))

    def _policy_for(self, names: tuple[str, ...]) -> Policy:
        if names not in self._policies:
            self._secrets.load()
            self._policies[names] = self._policy.for_profiles([self._profiles[name] for name in names])
        return self._policies[names]


def notice(name: str, profile: Profile) -> str | None:
    """Returns what to tell whoever starts to record this profile."""
    if profile.kind == "demo":
        return None
    return announce(name, profile)
