"""What every result says when its data is not a live tenant's."""

from wmsdiag.base.jsontext import clip
from wmsdiag.config.profiles import DumpProfile, Profile

DEMO_NOTICE = "This is the made-up demo tenant, not a real warehouse."
DUMP_NOTICE = "This is a dump"
REPLAY_NOTICE = "This is replayed from a recording, not live data."


def notice_of(profile: Profile) -> str:
    """Returns the sentence that tells a reader where the data comes from. It is empty for a live tenant."""
    if profile.kind == "demo":
        return DEMO_NOTICE
    if not isinstance(profile, DumpProfile):
        return ""
    contents = profile.contents
    if profile.problem or contents is None:
        return "This dump cannot be used."
    source = "the made-up demo tenant" if contents.origin == "demo" else clip(contents.taken_from, 64)
    return f"{DUMP_NOTICE} of {source}, taken at {contents.taken_at}, not live data."
