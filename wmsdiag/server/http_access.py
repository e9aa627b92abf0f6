"""Decides who may call `serve --http`."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from wmsdiag.base.errors import InputError
from wmsdiag.base.listening import is_loopback
from wmsdiag.config.keys import kept_key
from wmsdiag.config.profiles import state_folder

TOKEN_VARIABLE = "WMSDIAG_HTTP_TOKEN"
_MIN_TOKEN_LENGTH = 16


@dataclass(frozen=True)
class HttpAccess:
    """Where the server listens, and what a request must show."""

    host: str
    port: int
    token: str | None = field(repr=False)
    # What to tell the person who starts the server. It never holds the token.
    notice: str
    # True if the Host header may name any host, as it does behind a reverse proxy.
    any_host: bool = False


def token_path() -> Path:
    return state_folder() / "http.token"


def http_access(host: str, port: int, *, no_token: bool) -> HttpAccess:
    """Takes the token from the environment, or else from a file that is made on the first start."""
    token = os.environ.get(TOKEN_VARIABLE)
    if not is_loopback(host) and (no_token or not token):
        advice = "Leave out --no-token." if token else f"Set {TOKEN_VARIABLE}."
        raise InputError(f"{host} is open to other machines, so it needs a bearer token. {advice}")
    if no_token and token:
        raise InputError(f"--no-token contradicts {TOKEN_VARIABLE}. Leave out the one or unset the other.")
    if no_token:
        return HttpAccess(host, port, None, "There is no token, so every user of this machine can call this server.")
    how = "Clients must send `Authorization: Bearer TOKEN`."
    if not token:
        token = kept_key(token_path(), "the server's token")
        return HttpAccess(host, port, token, f"{how} The token is in {token_path()}")
    if len(token) < _MIN_TOKEN_LENGTH:
        raise InputError(f"{TOKEN_VARIABLE} is easy to guess. Give it at least {_MIN_TOKEN_LENGTH} characters.")
    return HttpAccess(host, port, token, f"{how} The token is in {TOKEN_VARIABLE}.", any_host=True)
