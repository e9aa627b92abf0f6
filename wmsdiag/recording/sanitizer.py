"""The one way from live traffic to a file: it applies the privacy layer to a call's arguments and interactions."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from wmsdiag.base.jsontext import compact, loads_or_text
from wmsdiag.config.profiles import DumpProfile, Profile, ReplaySettings
from wmsdiag.linq.literals import GUID
from wmsdiag.privacy import identities
from wmsdiag.privacy.declarations import CustomerData
from wmsdiag.privacy.identities import REPLACEMENTS, Identities
from wmsdiag.privacy.masking import Masker, what_is_masked
from wmsdiag.privacy.pseudonyms import Pseudonyms
from wmsdiag.privacy.secrets import LOGIN_SECRET_KEY, MIN_LENGTH_IN_RESULTS, Secrets
from wmsdiag.recording import requests
from wmsdiag.recording.calls import RawCall, SanitizedCall
from wmsdiag.recording.cassette import REVISION, RecordedSettings
from wmsdiag.recording.interactions import Exchange, Interaction, Request, Response
from wmsdiag.recording.log_files import LOG_FILES, with_texts
from wmsdiag.recording.masked_call import masked_call
from wmsdiag.wms.contract import REDACTED, contract_with


class Sanitizer:
    """Sanitizes the calls of one recording. A value that it has masked in one stays masked in all."""

    def __init__(
        self, profiles: Mapping[str, Profile], secrets: Mapping[str, Secrets], tools: Mapping[str, CustomerData]
    ) -> None:
        self._profiles = profiles
        self._secrets = secrets
        self._tools = tools
        self._pseudonyms = Pseudonyms()
        self._redactors: dict[str, _Redactor] = {}
        self._maskers: dict[tuple[str, ...], Masker] = {}
        self._pseudonyms.add_schema_names([*REPLACEMENTS.values(), *(each.application for each in profiles.values())])

    def sanitize(self, raw: RawCall) -> SanitizedCall:
        # Interactions go first, because they show the tokens.
        interactions = [self._redactor(str(each.profile)).interaction(each) for each in raw.interactions]
        for name in raw.profiles:
            interactions = [self._without_secrets_of(name, each) for each in interactions]
        args, expect = raw.args, raw.expect
        for name in self._profiles_of(raw):
            secrets = self._redactor(name).secrets
            args, expect = secrets.redact_json([secrets.redact_by_key(args), expect])
        call = SanitizedCall(
            profile=raw.profile,
            interactions=interactions,
            number=raw.number,
            tool=raw.tool,
            args=args,
            expect=expect,
            error=raw.error,
        )
        # Twice, because a call's last row may hold a value that its first quotes.
        return self.mask(self.mask(call))

    def observe(self, raw: RawCall) -> None:
        """Takes note of the customer data in a call that is not being recorded."""
        if any(self._profiles[name].mask for name in self._profiles_of(raw)):
            self.sanitize(raw)

    def mask(self, call: SanitizedCall) -> SanitizedCall:
        """Masks a call. Applied again, it also masks what later calls have shown to be customer data.

        In a call that reads two profiles, the masks of each hold for both, which may well have the same data.
        """
        for name in self._profiles_of(call):
            if self._profiles[name].mask:
                contracts = {each: contract_with(self._profiles[each].endpoints) for each in call.profiles}
                call = masked_call(call, self._tools.get(call.tool or ""), self._masker(name), contracts)
        return call

    def text(self, text: str) -> str:
        """Sanitizes what a person wrote about the calls, such as a title."""
        for redactor in self._redactors.values():
            text = redactor.secrets.redact(text)
        return self._pseudonyms.in_text(text)

    def settings(self, name: str) -> RecordedSettings:
        return self._redactor(name).settings

    def _profiles_of(self, call: RawCall | SanitizedCall) -> list[str]:
        """A call that reached no profile could have been meant for any."""
        if call.profile is None or call.error == "unknown_profile":
            return list(self._profiles)
        return call.profiles

    def _without_secrets_of(self, name: str, interaction: Interaction) -> Interaction:
        """One tenant may hold another's password, as in a parameter for an interface between them."""
        if interaction.profile == name or not isinstance(interaction, Exchange):
            return interaction
        text = self._redactor(name).secrets.redact(interaction.response.text, MIN_LENGTH_IN_RESULTS)
        return replace(interaction, response=replace(interaction.response, text=text))

    def _masker(self, name: str) -> Masker:
        # Made on first use, because a dump can become a profile at any time.
        patterns = tuple(self._profiles[name].mask)
        if patterns not in self._maskers:
            self._maskers[patterns] = Masker(patterns, self._pseudonyms)
        return self._maskers[patterns]

    def _redactor(self, name: str) -> "_Redactor":
        if name not in self._redactors:
            self._secrets[name].load()
            self._redactors[name] = _Redactor(self._profiles[name], self._secrets[name])
        return self._redactors[name]


def notice(name: str, profile: Profile) -> str | None:
    """What to tell whoever records this profile."""
    if profile.kind == "demo":
        return None
    masked = what_is_masked(profile.mask)
    return (
        f"Recordings of {name} hold the customer's business data: rows, search results, parameters and dictionary "
        "elements. Raw log text is kept too, up to 2 MB for each call, and not only the lines that were shown. "
        f"Secrets are removed. {masked}. All other text is kept, and may name the host, tenant or user. Read the "
        "files before sharing."
    )


class _Redactor:
    """Takes the secrets and identities out of one profile's interactions."""

    def __init__(self, profile: Profile, secrets: Secrets) -> None:
        self.secrets = secrets
        self._identities = Identities(profile)
        endpoints = {name: identities.with_placeholders(each, profile) for name, each in profile.endpoints.items()}
        self._profile = profile.model_copy(update={"endpoints": endpoints})
        self._contract = contract_with(endpoints)

    @cached_property
    def settings(self) -> RecordedSettings:
        kept = self._profile.model_dump(include=set(ReplaySettings.model_fields), exclude_none=True)
        kept["endpoints"] = self.secrets.redact_json(kept["endpoints"])
        if isinstance(self._profile, DumpProfile):
            kept["dump"] = self._profile.contents
        return RecordedSettings(origin=self._profile.kind, revision=REVISION, **kept)

    def interaction(self, raw: Interaction) -> Interaction:
        if isinstance(raw, Exchange):
            return self._exchange(raw)
        question, error = self.secrets.redact_json([self.secrets.redact_by_key(raw.question), raw.error])
        answer = raw.answer
        if answer and raw.kind == LOG_FILES:
            answer = with_texts(answer, self.secrets.redact_error)
        return replace(raw, question=question, answer=answer, error=error)

    def _exchange(self, raw: Exchange) -> Exchange:
        self.secrets.add_cookies(*raw.cookies)
        self.secrets.add_tokens(*raw.tokens)
        request = requests.anonymous(raw.request, self._contract, self._identities, self.secrets)
        # Behind the proxy, a client logs in with credentials of its own.
        self.secrets.add_passwords(*self._identities.passwords)
        response = self._response(replace(raw.response, text=self._reply(raw, request)))
        if not request.is_login:
            target, body = self.secrets.redact_json([request.target, request.body])
            request = replace(request, target=target, body=body)
        return replace(raw, request=request, response=response, tokens=(), cookies=())

    def _reply(self, raw: Exchange, anonymous: Request) -> str:
        """The reply's text, without what its endpoint is known to give away."""
        text = raw.response.text
        match anonymous.endpoint:
            case "token" if raw.response.is_success:
                return self._login_reply(text)
            case "command":
                # A reply may echo the command's id, which is new each time.
                for guid in set(GUID.findall(raw.request.body)) - set(GUID.findall(anonymous.body)):
                    text = text.replace(guid, REPLACEMENTS["id"])
            case "dictionary":
                return identities.without_tenant_members(text)
            case None:
                return self.secrets.redact_by_name(text)
        return text

    def _response(self, response: Response) -> Response:
        if response.is_success and not response.text.lstrip().startswith("<"):
            text = self.secrets.redact(response.text)
        else:
            text = self._identities.in_text(self.secrets.redact_error(response.text))
        headers = dict(response.headers)
        if "location" in headers:
            # Its query can hold a session or a one-time code.
            headers["location"] = self._identities.in_text(self.secrets.redact(headers["location"].partition("?")[0]))
        return replace(response, text=text, headers=headers)

    def _login_reply(self, text: str) -> str:
        """Keeps its shape and the token's type. The rest is secret, personal or a time."""
        document = loads_or_text(text)
        if document != text:
            return compact(self._blanked(document, ""))
        return self.secrets.redact_login(text) if text.lstrip().startswith("<") else REDACTED

    def _blanked(self, value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {name: self._blanked(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [self._blanked(each, key) for each in value]
        if not isinstance(value, str):
            return 3600 if type(value) is int else value
        keys = {part: at.rpartition(".")[2].lower() for part, at in self._contract["token"].reply.items()}
        if key.lower() == keys["type"]:
            return value
        if key.lower() == keys["at"] or LOGIN_SECRET_KEY.search(key):
            self.secrets.add_tokens(value)
        return REDACTED
