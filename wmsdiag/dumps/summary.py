"""Tells whoever takes a dump what it holds."""

from wmsdiag.base.jsontext import Object
from wmsdiag.dumps.manifest import Manifest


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
