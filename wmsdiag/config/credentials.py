"""A profile's secrets, from environment variables or the OS keyring."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from wmsdiag.base.errors import InputError, ToolError
from wmsdiag.config.profiles import Profile

_SERVICE = "wmsdiag"


@dataclass(frozen=True)
class Credentials:
    """What a profile logs in with."""

    password: str = field(repr=False)
    client_secret: str = field(repr=False)


def needed(profile: Profile) -> dict[str, str | None]:
    """Each secret that the profile logs in with, and the variable that holds it, if any."""
    client = {"client_secret": profile.client_secret_env} if profile.client_id else {}
    return {"password": profile.password_env, **client}


def fetch(profile: Profile) -> Credentials:
    found = {secret: _find(profile, secret, variable) for secret, variable in needed(profile).items()}
    return Credentials(found["password"], found.get("client_secret", ""))


def available(profile: Profile) -> Iterator[str]:
    """Each of the profile's secrets that can be found, whether or not the others can."""
    for secret, variable in needed(profile).items():
        with suppress(ToolError):
            yield _find(profile, secret, variable)


def store(profile: Profile, secret: str, value: str) -> None:
    import keyring  # Slow to import, and rarely needed.

    try:
        keyring.set_password(_SERVICE, _account(profile, secret), value)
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
        value = keyring.get_password(_SERVICE, _account(profile, secret))
    except Exception:  # Each backend raises its own platform's errors.
        message = f"The {secret} is missing: there is no OS keyring to read it from. {_use_a_variable(secret)}"
        raise ToolError("auth_failed", message) from None
    if value is None:
        message = f"The {secret} is not in the OS keyring. Run `wmsdiag login PROFILE`, or set {secret}_env."
        raise ToolError("auth_failed", message)
    return value


def _account(profile: Profile, secret: str) -> str:
    # By address, not by profile name: a config file that reuses a name cannot send the secret elsewhere.
    return f"{secret} of {profile.username} in {profile.tenant} at {', '.join(profile.urls)}"


def _use_a_variable(secret: str) -> str:
    return f"Put the secret in an environment variable, and name that variable in the profile's {secret}_env."
