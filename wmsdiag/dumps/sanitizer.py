"""Applies the privacy policy to what goes into a dump."""

import hashlib
import sqlite3

from wmsdiag.base.jsontext import Object
from wmsdiag.config.profiles import Profile
from wmsdiag.engine import wire
from wmsdiag.privacy.identities import without_tenant_members
from wmsdiag.privacy.key import masking_key
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.secrets import Secrets


class Sanitizer:
    """Holds the policy of one dump."""

    def __init__(self, profile: Profile, secrets: Secrets, connection: sqlite3.Connection) -> None:
        self.policy = Policy([profile], secrets)
        self._key = key_for(profile)
        self.add_schema_names = self.policy.add_schema_names
        self.message = self.policy.error
        self.log_text = self.policy.log_text

    def digest(self, value: object) -> bytes:
        return hashlib.blake2b(ascii(value).encode(), key=self._key, digest_size=12).digest()

    def end_first_pass(self) -> None:
        pass

    def element(self, body: Object) -> str:
        return without_tenant_members(wire.to_json(self.policy.element(body)))


def key_for(profile: Profile) -> bytes:
    return hashlib.sha256(masking_key()).digest()
