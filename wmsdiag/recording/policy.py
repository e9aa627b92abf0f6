"""The one way from live traffic to a file: it applies the privacy policy to the calls of a recording."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from wmsdiag.base.jsontext import Object, compact
from wmsdiag.config.profiles import DumpProfile, Profile, ReplaySettings
from wmsdiag.privacy import vault
from wmsdiag.privacy.account import Account, announce
from wmsdiag.privacy.declarations import Declared
from wmsdiag.privacy.fingerprints import fingerprint_of
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.pseudonyms import ANY_PSEUDONYM
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.recording.calls import PrivateCall, RawCall
from wmsdiag.recording.cassette import RecordedSettings
from wmsdiag.recording.data_files.paths import RelativePaths
from wmsdiag.recording.interactions import Exchange, Interaction
from wmsdiag.recording.logins import Logins
from wmsdiag.recording.private_calls import has_unnamed_parameters, private_call, private_replies
from wmsdiag.wms.contract import Contract

_MAX_OBSERVED = 100_000


class RecordingPolicy:
    """Makes the calls of one recording fit to be stored. What it has hidden in one call it hides in all."""

    def __init__(self, profiles: Mapping[str, Profile], secrets: Secrets, tools: Mapping[str, Declared]) -> None:
        self._profiles = profiles
        self._secrets = secrets
        self._tools = tools
        self._logins: dict[str, Logins] = {}
        self._paths = RelativePaths()
        # By pseudonym: the values that are yet to go to the vault, and those that go only if an argument quotes them.
        self._originals: dict[str, Any] = {}
        self._observed: dict[str, Any] = {}
        self._policy = Policy([], self._secrets)
        self._policy.on_mask = self._note_original
        # By the names of their profiles. They are made on first use, because a dump can become a profile at any time.
        self._policies: dict[tuple[str, ...], Policy] = {}

    @property
    def account(self) -> Account:
        return self._policy.account

    def apply(self, raw: RawCall) -> PrivateCall:
        self._learn(raw, raw.background)
        call = PrivateCall(
            profile=raw.profile,
            interactions=self._anonymous(raw.interactions),
            number=raw.number,
            tool=raw.tool,
            args=raw.args,
            behaviours=raw.behaviours,
            error=raw.error,
        )
        # Twice, because a call's last row may hold a value that its first quotes.
        return self.again(self.again(call))

    def observe(self, raw: RawCall) -> None:
        """Takes note of what there is to hide in a call that is not being recorded."""
        # The dictionary is large, and is not what later calls quote.
        rest = [
            each for each in raw.interactions if not isinstance(each, Exchange) or each.request.endpoint != "dictionary"
        ]
        self._learn(raw, rest)

    def observe_result(self, result: Any) -> None:
        """Takes note of what there is to hide in a tool's result, where its traffic is not at hand."""
        with self._off_the_account():
            self._policy_for(tuple(self._profiles)).data(result)

    def needs_parameters(self, raw: RawCall) -> bool:
        """Returns whether ordinary values of this call would be redacted without the parameters as its background."""
        return has_unnamed_parameters([*raw.cached, *raw.interactions], self._contracts(raw))

    def recall(self, text: str) -> dict[str, Any]:
        """Returns the value of each pseudonym in a text that this machine made, and masks those values from now on."""
        originals = vault.recall(text, self._sources(self._profiles))
        for pseudonym, value in originals.items():
            self._policy.add_masked(value, pseudonym)
        return originals

    def again(self, call: PrivateCall) -> PrivateCall:
        """Applies the policy to a call once more, which hides what later calls have shown to be private."""
        tool = self._tools.get(call.tool) if call.tool else None
        declared = tool.customer_data if tool else None
        call = private_call(self._policy_of(call), self._paths.apply(call), declared, self._contracts(call))
        for pseudonym in self._observed.keys() & ANY_PSEUDONYM.findall(compact(call.args)):
            self._originals[pseudonym] = self._observed[pseudonym]
        if self._originals:
            vault.remember(self._originals, self._sources(call.profiles) or [vault.ANY_PROFILE])
            self._originals.clear()
        return call

    def text(self, text: str) -> str:
        """Returns what a person wrote about the calls, such as a title, as it may be stored."""
        return self._of_all_used().text(text)

    def error(self, text: str) -> str:
        """Returns the error of one of the calls as it may be stored."""
        return self._of_all_used().error(text)

    def result(self, result: Object) -> Object:
        """Returns a tool's result as it may be stored, where no cassette can give it anew."""
        policy = self._policy_for(tuple(self._profiles))
        private = dict(result)
        if isinstance(result.get("items"), list) and isinstance(table := result.get("table_name"), str):
            private["items"] = policy.rows(result["items"], (table,))
        private_result: Object = policy.data(private)
        return private_result

    def final_account(self) -> Account:
        return self._of_all_used().final_account()

    def notice(self) -> str | None:
        """Says what has been hidden so far and what is kept, unless all the data is the demo's."""
        if all(self._profiles[name].is_made_up for name in self._used()):
            return None
        return self._of_all_used().describe()

    def settings(self, name: str) -> RecordedSettings:
        """Returns what a cassette keeps of a profile."""
        profile = self._profiles[name].model_copy(update={"endpoints": self._logins_of(name).endpoints})
        kept = profile.model_dump(include=set(ReplaySettings.model_fields), exclude_none=True)
        kept["endpoints"] = self._secrets.redact_json(kept["endpoints"])
        if isinstance(profile, DumpProfile):
            kept["dump"] = profile.contents
        return RecordedSettings(origin=profile.kind, fingerprint=fingerprint_of(self._profiles[name]), **kept)

    def _learn(self, raw: RawCall, interactions: list[Interaction]) -> None:
        with self._off_the_account():
            private_replies(self._policy_of(raw), self._anonymous(interactions), self._contracts(raw))

    @contextmanager
    def _off_the_account(self) -> Iterator[None]:
        """Keeps what the block hides out of the account, which tells only of data that is stored."""
        redacted = set(self.account.redacted)
        masked = set(self.account.masked)
        yield
        self._observed |= self._originals
        self._originals.clear()
        for pseudonym in list(self._observed)[:-_MAX_OBSERVED]:
            del self._observed[pseudonym]
        self.account.redacted = redacted
        self.account.masked = masked

    def _sources(self, names: Iterable[str]) -> list[str]:
        """Returns the profiles' names. A dump goes by that of the profile that it was taken from."""
        sources = []
        for name in names:
            profile = self._profiles.get(name)
            sources.append(
                profile.contents.taken_from if isinstance(profile, DumpProfile) and profile.contents else name
            )
        return sources

    def _note_original(self, pseudonym: Any, value: Any) -> None:
        self._originals[str(pseudonym)] = value

    def _anonymous(self, interactions: list[Interaction]) -> list[Interaction]:
        anonymous = []
        for each in interactions:
            anonymous.append(self._logins_of(str(each.profile)).anonymous(each) if isinstance(each, Exchange) else each)
        return anonymous

    def _contracts(self, call: RawCall | PrivateCall) -> Mapping[str, Contract]:
        return {name: self._logins_of(name).contract for name in call.profiles}

    def _logins_of(self, name: str) -> Logins:
        if name not in self._logins:
            self._logins[name] = Logins(self._profiles[name], self._secrets)
        return self._logins[name]

    def _policy_of(self, call: RawCall | PrivateCall) -> Policy:
        """Returns a policy with the masks of every profile that the call read, as they may hold the same data."""
        # A call that reached no profile could have been meant for any.
        if call.profile is None or call.error == "unknown_profile":
            return self._policy_for(tuple(self._profiles))
        return self._policy_for(tuple(call.profiles))

    def _of_all_used(self) -> Policy:
        return self._policy_for(self._used())

    def _used(self) -> tuple[str, ...]:
        used = sorted({name for names in self._policies for name in names})
        return tuple(used or self._profiles)

    def _policy_for(self, names: tuple[str, ...]) -> Policy:
        if names not in self._policies:
            self._secrets.load()
            self._policies[names] = self._policy.for_profiles([self._profiles[name] for name in names])
        return self._policies[names]


def announcement(name: str, profile: Profile) -> str | None:
    """Returns what to tell whoever starts to record this profile."""
    if profile.is_made_up:
        return None
    return announce(name, profile)
