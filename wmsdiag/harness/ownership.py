"""Tells whose a cassette is, and whether it is evidence, for the rule in `base.replacing`."""

from wmsdiag.base.replacing import Owner, StoredFile
from wmsdiag.config.profiles import DumpProfile, Profile
from wmsdiag.harness.scenario import Scenario
from wmsdiag.privacy.fingerprints import fingerprint_of
from wmsdiag.recording.cassette import Cassette


def owner_of(name: str, profile: Profile) -> Owner:
    """The owner of whatever is recorded on this profile."""
    if isinstance(profile, DumpProfile) and profile.contents:
        return Owner(name, "dump", profile.contents.fingerprint)
    return Owner(name, profile.kind, fingerprint_of(profile))


def tenant_behind(name: str, profile: Profile) -> Owner:
    """The tenant whose data a profile gives: its own, or the one that it is a dump of."""
    if isinstance(profile, DumpProfile) and profile.contents:
        return Owner(profile.contents.taken_from, profile.contents.origin, profile.contents.fingerprint)
    return owner_of(name, profile)


def owners_of(cassette: Cassette) -> dict[str, Owner]:
    """The tenants and dumps that a cassette was recorded on, by the names that it has for them."""
    owners = {}
    for name, settings in cassette.profiles.items():
        fingerprint = settings.dump.fingerprint if settings.dump else settings.fingerprint
        owners[name] = Owner(name, settings.origin, fingerprint)
    return owners


def name_in(cassette: Cassette, owner: Owner) -> str | None:
    """Returns the cassette's name for this tenant, or None if it was not recorded on it."""
    names = [name for name, each in owners_of(cassette).items() if each.is_same(owner)]
    if owner.name in names:
        return owner.name
    return next(iter(names), None)


def is_unidentified(cassette: Cassette) -> bool:
    """True if the cassette is from a real tenant, and holds no fingerprint to say which."""
    return any(each.is_real_tenant and not each.fingerprint for each in owners_of(cassette).values())


def stored_file(scenario: Scenario, cassette: Cassette) -> StoredFile:
    return StoredFile(owners=owners_of(cassette).values(), evidence=_evidence(scenario, cassette))


def _evidence(scenario: Scenario, cassette: Cassette) -> str | None:
    if scenario.is_conversation:
        return "a recorded conversation"
    if scenario.has_known_failure:
        return "the evidence of a known failure"
    # The demo can show a report's fault again at any time, which a real tenant may not.
    if scenario.is_anomaly or (scenario.report and not cassette.is_made_up):
        return "the evidence of a reported anomaly"
    return None
