"""Tells whoever takes a dump what it holds."""

from wmsdiag.base.jsontext import Object
from wmsdiag.config.profiles import Profile
from wmsdiag.dumps.manifest import Manifest
from wmsdiag.privacy.masking import what_is_masked


def notice(profile: Profile) -> str | None:
    """The warning about customer data."""
    if profile.kind == "demo":
        return None
    masked = what_is_masked(profile.mask)
    return (
        "A dump holds the customer's business data: parameters, the dictionary, and all the rows and log text that "
        f"were asked for. Secrets are removed. {masked}. All other text is kept, and may name the host, tenant or "
        "user. Share it only with those who may see that."
    )


def contents(manifest: Manifest) -> Object:
    """The number of rows in each table that it has, by coverage, and what it has of the rest."""
    held: Object = {
        "entities": len(manifest.entities),
        "dictionary_elements": sum(each.elements for each in manifest.kinds.values()),
    }
    for coverage in ("complete", "partial"):
        held[f"{coverage}_tables"] = {each.name: each.rows for each in manifest.entities if each.coverage == coverage}
    logs = manifest.logs
    held["logs"] = logs and {
        "files": sum(len(folder.files) for folder in logs.folders),
        "since": logs.since and logs.since[:19],
        "until": logs.until and logs.until[:19],
    }
    return held
