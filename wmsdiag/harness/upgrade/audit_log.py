"""Puts the entries of the audit log through today's privacy policy."""

import json

from wmsdiag.base.jsontext import Object, loads_or_text
from wmsdiag.config.profiles import origin_of
from wmsdiag.harness.stored_recordings import StoredPolicies
from wmsdiag.privacy.policy import Policy


def private_lines(lines: bytes, policies: StoredPolicies) -> bytes:
    """Returns lines of the log as they would be written today. One with nothing to hide keeps its bytes."""
    policies.secrets.load()
    private = []
    for line in lines.split(b"\n"):
        text = line.decode(errors="surrogateescape")
        entry = loads_or_text(text)
        if isinstance(entry, dict):
            private_entry = _private_entry(entry, policies)
            if private_entry != entry:
                text = json.dumps(private_entry)
        else:
            # A full disk cut it short.
            text = Policy([], policies.secrets).text(text)
        private.append(text.encode(errors="surrogateescape"))
    return b"\n".join(private)


def _private_entry(entry: Object, policies: StoredPolicies) -> Object:
    # All workspaces share the log, and a repeated command is recognised only if it is masked as its own profile
    # masks it. So the entries of a tenant that this config does not have lose only their secrets.
    profiles = []
    profile = policies.configured.get(str(entry.get("profile")))
    if profile and origin_of(profile.url) == origin_of(str(entry.get("url"))):
        profiles.append(profile)
    policy = Policy(profiles, policies.secrets)
    private = dict(entry)
    # The properties go first, because the event may quote them.
    if "properties" in entry:
        (private["properties"],) = policy.rows([entry["properties"]])
    if isinstance(entry.get("command"), str):
        private["command"] = policy.without_secrets(entry["command"])
    if isinstance(entry.get("event"), str):
        private["event"] = policy.text(entry["event"])
    return private
