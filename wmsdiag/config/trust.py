"""Keeps a config that may have come from someone else away from the user's secrets and private files.

Only the file in the user's config folder and the WMSDIAG_* variables are the user's own for certain. A profile from any
other file is a `WorkspaceProfile`, and what it asks for is checked against them and against the recorded grants.
"""

import logging
import os
import re
from pathlib import Path, PureWindowsPath
from urllib.parse import urlsplit

from wmsdiag.base.errors import InputError, ToolError
from wmsdiag.config import grants
from wmsdiag.config.grants import Grant
from wmsdiag.config.loading import load_config, own_profiles
from wmsdiag.config.profiles import Profile, WorkspaceProfile, origin_of, state_folder, user_folder

# Anyone can guess these names, ours and those of other programs, so a first use does not get what they hold.
_WELL_KNOWN_VARIABLE = re.compile(
    r"\$(WMSDIAG_(PASSWORD|CLIENT_SECRET)|PGPASSWORD|SSHPASS|PATH|HOME|(OLD)?PWD|USER(NAME)?"
    r"|(AWS|AZURE|ARM|GOOGLE|GITHUB|GH|GITLAB|CI|DOCKER|TWINE|NPM|MYSQL|MSSQL|POSTGRES|REDIS|DB|DATABASE|SMTP)_.*"
    r"|(.*_)?(TOKEN|(API)?KEY|PROXY|URL)(_.*)?)"
)
_KEYRING = "keyring: "
_NAMED_FOR_LOGS = re.compile(r"logs?(files)?\b", re.IGNORECASE)


def require_login(profile: Profile) -> None:
    """Raises unless each secret of the profile may go to all its addresses. Call it once the secrets are found."""
    if not isinstance(profile, WorkspaceProfile):
        return
    granted = _granted()
    first_uses = [use for use in _secret_uses(profile) if not _is_covered(use, granted)]
    for use in first_uses:
        if not _is_unclaimed(use, granted):
            raise _refusal("auth_failed", profile, use)
    if first_uses:
        _remember([*first_uses, *_unclaimed_variables(profile.config_path, granted)])


def require_log_dirs(profile: Profile) -> None:
    """Raises if a log folder is a private place or a share that the user has not allowed."""
    _require_paths("logs_unavailable", profile, profile.log_dirs)


def require_certificate(profile: Profile) -> None:
    """Raises if the CA's file is on a share that the user has not allowed."""
    if isinstance(profile.verify, str) and _share_host(profile.verify):
        _require_paths("auth_failed", profile, [profile.verify])


def not_yet_allowed(profile: Profile) -> list[Grant]:
    """Lists all that the profile asks for and that no grant covers."""
    if not isinstance(profile, WorkspaceProfile):
        return []
    granted = _granted()
    paths = list(profile.log_dirs)
    if isinstance(profile.verify, str) and _share_host(profile.verify):
        paths.append(profile.verify)
    secrets = [use for use in _secret_uses(profile) if not _is_covered(use, granted)]
    return secrets + _refused_paths(profile, paths, granted)


def keyring_uses(profile: Profile) -> list[Grant]:
    """Lists where the profile sends the secrets that it keeps in the keyring."""
    return [use for use in _secret_uses(profile) if str(use.secret).startswith(_KEYRING)]


def describe(use: Grant) -> str:
    """Words a grant for a person, to follow "wants to"."""
    if use.secret is None:
        if _share_host(use.place):
            return f"open {use.place}, and Windows logs in to a share as you"
        return f"read {use.place}, which may hold more than logs"
    what = "a secret from the keyring" if use.secret.startswith(_KEYRING) else f"the secret in {use.secret[1:]}"
    text = f"send {what} to {use.place}"
    if use.in_url:
        text += ", written into the URL"
    if use.verify is False:
        text += ", without checking its certificate"
    elif use.verify is not True:
        text += f", trusting the CA in {use.verify}"
    return text


def _secret_uses(profile: Profile) -> list[Grant]:
    """Pairs each secret with each address. An endpoint's own address gets the token, which is as good."""
    config = str(profile.config_path) if isinstance(profile, WorkspaceProfile) else ""
    login = profile.endpoints.get("token")
    uses = []
    for secret, variable in profile.secret_variables.items():
        # Windows ignores the case of a variable's name.
        kept_in = f"${variable.upper()}" if variable else _KEYRING + profile.keyring_account(secret)
        in_url = login is not None and f"{{{secret}}}" in (login.path or "")
        for origin in dict.fromkeys(origin_of(url) for url in profile.urls):
            verify = profile.verify if origin.startswith("https:") else True
            uses.append(Grant(secret=kept_in, place=origin, in_url=in_url, verify=verify, config=config))
    return uses


def _granted() -> list[Grant]:
    """Lists what the user's own profiles do and what has been recorded. An own profile outranks a first use."""
    granted = []
    for profile in own_profiles():
        granted += _secret_uses(profile)
        granted += [Grant(place=_real(folder)) for folder in profile.log_dirs]
    own_secrets = {grant.secret for grant in granted}
    for grant in grants.recorded():
        if not (grant.first_use and grant.secret in own_secrets):
            granted.append(grant)
    return granted


def _is_unclaimed(use: Grant, granted: list[Grant]) -> bool:
    if _WELL_KNOWN_VARIABLE.fullmatch(str(use.secret)):
        return False
    for grant in granted:
        if grant.secret == use.secret and not (grant.first_use and _is_same_author(use, grant)):
            return False
    return True


def _is_same_author(use: Grant, grant: Grant) -> bool:
    """True if both come from one file that only changes by hand. In a git checkout, a pull may have changed it."""
    if use.config != grant.config:
        return False
    return not any((folder / ".git").exists() for folder in Path(use.config).parents)


def _is_covered(use: Grant, granted: list[Grant]) -> bool:
    for grant in granted:
        if (grant.secret, grant.place) != (use.secret, use.place) or (use.in_url and not grant.in_url):
            continue
        # The file that an address came from may add a CA for it, which is the usual next step after a first try.
        if use.verify is True or use.verify == grant.verify or _is_same_author(use, grant):
            return True
    return False


def _unclaimed_variables(config_path: Path, granted: list[Grant]) -> list[Grant]:
    """Lists the uses of set variables in all the file's profiles, since two tenants may share one variable."""
    set_variables = {f"${name.upper()}" for name in os.environ}
    uses = []
    for profile in load_config(config_path.parent, config_path, environ={}).profiles.values():
        for use in _secret_uses(profile):
            if use.secret in set_variables and _is_unclaimed(use, granted):
                uses.append(use)
    return uses


def _remember(first_uses: list[Grant]) -> None:
    try:
        grants.record(use.model_copy(update={"first_use": True}) for use in first_uses)
    except InputError as error:
        # A CI job may have no home to write to.
        logging.getLogger(__name__).warning("The secrets are not tied to their addresses. %s", error.message)


def _require_paths(code: str, profile: Profile, paths: list[str]) -> None:
    if isinstance(profile, WorkspaceProfile) and paths:
        for use in _refused_paths(profile, paths, _granted()):
            raise _refusal(code, profile, use)


def _refused_paths(profile: WorkspaceProfile, paths: list[str], granted: list[Grant]) -> list[Grant]:
    beside = Path(_real(str(profile.config_path.parent)))
    # A first use of a variable proves nothing about a host, but a password in the keyring was typed for it.
    known_hosts = set()
    for grant in granted:
        if grant.secret and (grant.secret.startswith(_KEYRING) or not grant.first_use):
            known_hosts.add(urlsplit(grant.place).hostname)
    refused = []
    for path in paths:
        use = Grant(place=_real(path), config=str(profile.config_path))
        if Path(use.place).is_relative_to(beside) and not _holds_a_private_place(beside):
            continue
        host = _share_host(path)
        needs_a_grant = host not in known_hosts if host else _is_private(Path(use.place))
        if needs_a_grant and not _is_covered(use, granted):
            refused.append(use)
    return refused


def _share_host(path: str) -> str | None:
    drive = PureWindowsPath(path).drive
    if not drive.startswith("\\\\"):
        return None
    return drive[2:].partition("\\")[0].lower()


def _real(path: str) -> str:
    """Follows links, but not on a share: merely looking at one makes Windows log in to it."""
    return os.path.normpath(path) if _share_host(path) else os.path.realpath(path)


def _private_places() -> list[Path]:
    places = [Path.home(), user_folder(), state_folder(), Path("/etc"), Path("/proc"), Path("/run")]
    return [Path(_real(str(place))) for place in places]


def _holds_a_private_place(folder: Path) -> bool:
    return any(place.is_relative_to(folder) for place in _private_places())


def _is_private(folder: Path) -> bool:
    """True for a private place, a folder that holds one, and a folder within one whose path does not say `logs`."""
    if _holds_a_private_place(folder):
        return True
    for place in _private_places():
        if folder.is_relative_to(place) and not _NAMED_FOR_LOGS.search(str(folder.relative_to(place))):
            return True
    return False


def _refusal(code: str, profile: WorkspaceProfile, use: Grant) -> ToolError:
    return ToolError(
        code,
        f"The profile {profile.name} in {profile.config_path.name} wants to {describe(use)}. That was not done, "
        "because the file may have come from someone else. If the user knows it to be right, they can run "
        f"`wmsdiag allow {profile.name}`, with the same workspace and config.",
    )
