"""A keyring backend in a file of the test's home folder."""

import json
from pathlib import Path

from keyring.backend import KeyringBackend


class FileKeyring(KeyringBackend):
    priority = 1

    def _load(self):
        path = Path.home() / "keyring.json"
        return path, json.loads(path.read_bytes()) if path.exists() else {}

    def get_password(self, service, username):
        return self._load()[1].get(f"{service}: {username}")

    def set_password(self, service, username, password):
        path, secrets = self._load()
        path.write_text(json.dumps(secrets | {f"{service}: {username}": password}), encoding="utf-8")
