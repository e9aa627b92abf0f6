"""Finds the settings with which a recording that is already stored goes through the privacy policy."""

from collections.abc import Mapping

from wmsdiag.config.profiles import Profile
from wmsdiag.privacy.identities import REPLACEMENTS, URL
from wmsdiag.recording.cassette import RecordedSettings


def profiles_for(recorded: Mapping[str, RecordedSettings], configured: Mapping[str, Profile]) -> dict[str, Profile]:
    """Returns a profile for each recorded one, with its masks if the config has it, and else with the defaults."""
    profiles = {}
    for name, settings in recorded.items():
        source = settings.dump.taken_from if settings.dump else name
        profile = stand_in(configured.get(source), is_made_up=settings.has_made_up_data)
        profiles[name] = profile.model_copy(update={"endpoints": settings.endpoints})
    return profiles


def stand_in(configured: Profile | None, *, is_made_up: bool) -> Profile:
    """Returns the configured profile, or one with the default masks. Made-up data has nothing personal in it."""
    if configured and not is_made_up:
        return configured
    identity = {"tenant": REPLACEMENTS["tenant"], "username": REPLACEMENTS["username"]}
    return Profile.model_validate({"url": URL, **identity, "mask_personal": not is_made_up})
