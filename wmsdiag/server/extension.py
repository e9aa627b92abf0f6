"""Loads the desktop extension's settings, and words the advice for a user who has not finished them."""

import os
from pathlib import Path

from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import clip
from wmsdiag.config.loading import Config, load_config

# What one tenant needs, with each field's title in bundle/manifest.json.
_TENANT_FIELDS = {
    "WMSDIAG_URL": "Tenant URL",
    "WMSDIAG_TENANT": "Tenant code",
    "WMSDIAG_USERNAME": "User",
    "WMSDIAG_PASSWORD": "Password",
}


def load_settings(workspace: Path, config_path: Path | None) -> Config:
    """Loads a configuration that has a tenant. An error names empty fields as the user sees them."""
    empty = ", ".join(title for variable, title in _TENANT_FIELDS.items() if not os.environ.get(variable))
    if os.environ.get("WMSDIAG_URL") and empty:
        raise InputError(f"Tenant URL is set, so fill in {empty} too.")
    settings = load_config(workspace, config_path)
    if not settings.profiles and not settings.default:
        raise InputError(f"Fill in {empty}, or choose a Config file that has a profile.")
    return settings


def setup_advice(problem: str) -> str:
    return (
        "No real tenant is set up. Tell the user to correct this in the wmsdiag extension's settings, and then to "
        f"restart the app: {clip(problem, 260)}\n"
        'Until then, offer the demo, and pass `profile: "demo"` if they want it. Its data is made up, not theirs.'
    )
