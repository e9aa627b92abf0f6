"""Finds a profile's secrets in environment variables or the OS keyring."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from wmsdiag.base.errors import InputError, ToolError
from wmsdiag.config import trust
from wmsdiag.config.profiles import Profile

_SERVICE = "wmsdiag"


@dataclass(frozen=True)
class Credentials:
    """What a profile logs in with."""

    password: str = field(repr=False)
    client_secret: str = field(repr=False)


def fetch(profile: Profile) -> Credentials:
    """Returns the secrets to log in with, provided that they may go to the profile's addresses."""
    found = {secret: _find(profile, secret, variable) for secret, variable in profile.secret_variables.items()}
    trust.require_login(profile)
    return Credentials(found["password"], found.get("client_secret", ""))


def available(profile: Profile) -> Iterator[str]:
    """Yields each of the profile's secrets that can be found, so that it can be redacted. They are not for sending."""
    for secret, variable in profile.secret_variables.items():
        with suppress(ToolError):
            yield _find(profile, secret, variable)


def store(profile: Profile, secret: str, value: str) -> None:
    import keyring  # Slow to import, and rarely needed.

    try:
        keyring.set_password(_SERVICE, profile.keyring_account(secret), value)
    except Exception as error:  # Each backend raises its own platform's errors.
        raise InputError(f"The OS keyring did not take the {secret} ({error}). {_use_a_variable(secret)}") from None


def require_keyring() -> None:
    import keyring

    if keyring.get_keyring().priority <= 0:
        raise InputError(f"This system has no OS keyring. {_use_a_variable('password')}")


def _find(profile: Profile, secret: str, variable: str | None) -> str:
    if variable:
        # An unset CI secret arrives as empty, and would spend a login. Only a client's secret can really be empty.
        if variable not in os.environ or (secret == "password" and not os.environ[variable]):
            raise ToolError("auth_failed", f"The {secret} is missing: set the environment variable {variable}.")
        return os.environ[variable]
    import keyring

    try:
        value = keyring.get_password(_SERVICE, profile.keyring_account(secret))
    except Exception:  # Each backend raises its own platform's errors.
        message = f"The {secret} is missing: there is no OS keyring to read it from. {_use_a_variable(secret)}"
        raise ToolError("auth_failed", message) from None
    if value is None:
        message = f"The {secret} is not in the OS keyring. Run `wmsdiag login PROFILE`, or set {secret}_env."
        raise ToolError("auth_failed", message)
    return value


def _use_a_variable(secret: str) -> str:
    return f"Put the secret in an environment variable, and name that variable in the profile's {secret}_env."
