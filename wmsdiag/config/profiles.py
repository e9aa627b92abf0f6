"""Reads the profiles from a TOML file and from the environment."""

import os
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, Field, JsonValue, StrictBool, model_validator

from wmsdiag.base import files
from wmsdiag.base.errors import InputError
from wmsdiag.base.validation import Invalid, M, Model, validate

FILE_NAME = "wmsdiag.toml"
DEMO = "demo"
DUMP_PREFIX = "dump:"
DUMP_SUFFIX = ".wmsdump"
Kind = Literal["demo", "live", "dump"]
Level = Literal["trace", "debug", "info", "warning", "error", "fatal"]
_BACKSLASH_ADVICE = r"""In double quotes a backslash starts an escape: put Windows paths in single quotes, 'C:\logs'."""


def _as_typed(text: str) -> str:
    # "C:\temp\new" is valid TOML, with a tab and a line break in it.
    if re.search(r"[\x00-\x1f]", text):
        raise ValueError(f"{text!r} holds a control character. {_BACKSLASH_ADVICE}")
    return text


def _plain_address(url: str) -> str:
    url = url.strip()
    parts = urlsplit(url)
    if parts.username is not None:
        raise ValueError("must not hold a user or password. Use `username` and `password_env`")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or re.search(r"[\s?#]", url):
        raise ValueError("must look like https://wms.acme.example")
    return url.rstrip("/")


def _own_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if name.lower() in ("authorization", "host", "content-length", "transfer-encoding"):
            raise ValueError(f"{name} is set by wmsdiag. Remove it")
        if not re.fullmatch(r"[A-Za-z0-9_-]+", name) or not re.fullmatch(r"[!-~]([ -~]*[!-~])?", value):
            raise ValueError(f"{name!r} should be a header's name, with a value in plain ASCII")
    return headers


def _entry_pattern(pattern: str) -> str:
    import re2  # Few profiles need it.

    options = re2.Options()
    options.log_errors = False
    try:
        groups = re2.compile(pattern, options).groupindex
    except re2.error as error:
        raise ValueError(f"is not an RE2 pattern: {error.args[0].decode(errors='replace')}") from None
    if not {"time", "level"} & groups.keys() or groups.keys() - {"time", "level", "message"}:
        raise ValueError("should have the groups (?P<time>…) or (?P<level>…), and no other but (?P<message>…)")
    return pattern


def _time_format(text: str) -> str:
    moment = datetime(2026, 8, 24, 15, 30, tzinfo=UTC)
    with suppress(ValueError, re.error):
        if datetime.strptime(moment.strftime(text), text).replace(tzinfo=UTC) == moment:
            return text
    raise ValueError(f"{text!r} should give the date and the time in strptime's codes, such as %d/%m/%y %H:%M:%S")


Text = Annotated[str, Field(min_length=1), AfterValidator(_as_typed)]
Address = Annotated[str, AfterValidator(_plain_address), AfterValidator(_as_typed)]


class EndpointOverride(Model):
    """A correction to one endpoint of the wire contract."""

    method: Literal["GET", "POST", "PUT"] | None = None
    path: str | None = Field(None, pattern="^/")
    encoding: Literal["json", "form"] | None = None
    body: JsonValue = None
    reply: str | dict[str, str] | None = None
    kinds: dict[str, str] | None = None
    url: Address | None = None
    timeout: float | None = Field(None, gt=0)
    headers: Annotated[dict[str, str], AfterValidator(_own_headers)] | None = None


class LogLayout(Model):
    """How to read the log files that wmsdiag does not understand by itself."""

    files: Text = Field("*", description="The files that it is for, such as `plc*.log` or `Conveyor/*`.")
    pattern: Annotated[str, AfterValidator(_entry_pattern)] | None = Field(
        None, description="Matches the start of an entry. RE2, with the groups `time`, `level` and `message`."
    )
    time_format: Annotated[Text, AfterValidator(_time_format)] | None = Field(
        None, description="How to read `time`, if it is unusual: `%y%m%d %H%M%S`."
    )
    levels: dict[str, Level] = Field({}, description='What unusual words for a `level` mean: `{ AVISO = "warning" }`.')
    day_first: StrictBool | None = Field(
        None, description="Whether `03/04/2026` is in April, where a file cannot tell."
    )

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.pattern is None and (self.day_first is None or self.time_format or self.levels):
            raise ValueError("needs a pattern, unless it only sets day_first")
        return self

    def __hash__(self) -> int:
        return hash((self.files, self.pattern))


class ReplaySettings(Model):
    """The settings that shape requests and results. They are not secret, and a cassette keeps them."""

    application: Text = Field("EasyWMS", description="The application whose metadata and dictionary are read.")
    endpoints: dict[str, EndpointOverride] = Field({}, description="Corrections to the wire contract, by endpoint.")
    max_result_chars: int = Field(25_000, ge=2_000, description="The size budget of one result, in characters.")
    writes: Literal["never", "confirm"] = Field("never", description="`confirm` allows commands a person agrees to.")
    log_layouts: list[LogLayout] | None = Field(None, description="Layouts of its own: see [Logs](logs.md#layouts).")
    relations: dict[str, Text | Literal[False]] | None = Field(
        None, description='Adds or removes relations: `{ "Task.Pallet" = "Container.Code", "Stock.LotId" = false }`.'
    )


class Settings(ReplaySettings):
    """What any profile can set, the built-in one included."""

    timeout: float = Field(45, gt=0, description="Seconds for one tool call, all its requests and retries included.")
    cache_ttl: float = Field(600, ge=0, description="Seconds that metadata and dictionary lists are kept.")
    mask: list[Text] = Field([], description="Field patterns, such as `*Name`, masked in what is written.")
    mask_personal: bool = Field(True, description="Masks plainly personal fields in what is written to files.")


class Profile(Settings):
    """One customer's tenant, and how to reach it."""

    # Stored files keep the kind, and `backends` builds on it. All other code asks the properties below.
    kind: ClassVar[Kind] = "live"

    url: Address = Field(description="The tenant's base address, such as `https://wms.acme.example`.")
    tenant: Text = Field(description="The tenant code.")
    username: Text = Field(description="The user to log in as.")
    password_env: Text | None = Field(None, description="The variable that holds the password. Else the OS keyring.")
    client_id: Text | None = Field(None, description="The OAuth client. Without one, no Basic header is sent.")
    client_secret_env: Text | None = Field(None, description="The variable that holds its secret. Else the OS keyring.")
    log_dirs: list[Text] = Field([], description="Folders or shares with log files, read with their subfolders.")
    verify: StrictBool | Text = Field(True, description="`true`: the OS trust store. Or a CA's PEM file, or `false`.")

    @property
    def is_real_tenant(self) -> bool:
        """True if its requests go over the network to a customer's tenant."""
        return self.kind == "live"

    @property
    def is_made_up(self) -> bool:
        """True for the built-in tenant, which runs in this process. No dump counts, not even one of that tenant."""
        return self.kind == "demo"

    @property
    def is_copy(self) -> bool:
        """True if it answers from a stored copy, which is read-only, already masked, and may lack rows."""
        return self.kind == "dump"

    @property
    def urls(self) -> list[str]:
        """The addresses that the profile's requests go to."""
        urls = [self.url]
        for endpoint in self.endpoints.values():
            if endpoint.url and endpoint.url not in urls:
                urls.append(endpoint.url)
        return urls

    @property
    def secret_variables(self) -> dict[str, str | None]:
        """Maps each secret of the login to the variable that holds it, or to None if the keyring does."""
        variables = {"password": self.password_env}
        if self.client_id:
            variables["client_secret"] = self.client_secret_env
        return variables

    def keyring_account(self, secret: str) -> str:
        # By address, not by profile name: a config file that reuses a name cannot send the secret elsewhere.
        return f"{secret} of {self.username} in {self.tenant} at {', '.join(self.urls)}"


class WorkspaceProfile(Profile):
    """A profile from a file outside the user's config folder, which may have come from someone else."""

    name: str = Field(exclude=True)
    config_path: Path = Field(exclude=True)


class DemoProfile(Profile):
    """The built-in, made-up tenant."""

    kind: ClassVar[Kind] = "demo"


class LogWindow(Model):
    """The times of the log entries that a dump holds, inclusive and as the logs write them. None is no bound."""

    since: str | None = None
    until: str | None = None


class DumpContents(Model):
    """When and where a dump was taken, and what it holds. A cassette recorded on the dump keeps this."""

    taken_at: str
    taken_from: str
    # Which real tenant that was, whatever its profile is called.
    fingerprint: str | None = None
    # The kind of that profile.
    origin: Kind
    # The entities that it has all the rows of, and some.
    complete: list[str]
    partial: list[str]
    logs: LogWindow | None = None


class DumpProfile(Profile):
    """A dump, which answers in its tenant's place."""

    kind: ClassVar[Kind] = "dump"

    # None in a replay.
    path: Path | None = None
    # The file's size and time, which show when it has been replaced.
    stamp: tuple[int, int] | None = None
    contents: DumpContents | None = None
    # Why the file cannot be used. One bad file must not stop the other profiles.
    problem: str | None = None


class _ConfigFile(Model):
    """The top level of a config file."""

    default_profile: str | None = None
    profiles: dict[str, dict[str, Any]] = Field({})


@dataclass(frozen=True)
class Config:
    """The configured profiles, the default among them, the demo tenant's settings and the workspace."""

    profiles: Mapping[str, Profile]
    default: str | None
    demo: Settings
    path: Path
    workspace: Path

    @property
    def dumps(self) -> Path:
        return self.workspace.absolute() / "dumps"


def user_folder() -> Path:
    return platformdirs.user_config_path("wmsdiag", appauthor=False)


def state_folder() -> Path:
    return platformdirs.user_state_path("wmsdiag", appauthor=False)


def origin_of(url: str) -> str:
    """Returns the scheme, host and port of an address, spelt in one way."""
    parts = urlsplit(url)
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(usual_port)}"


def load_config(workspace: Path, chosen: Path | None = None, environ: Mapping[str, str] = os.environ) -> Config:
    path = chosen or _default_path(workspace)
    document = _read_toml(path) if chosen or path.exists() else {}
    file = _validate(_ConfigFile, document, f"{path}: ")
    tables = dict(file.profiles)
    if "url" in tables.get(DEMO, {}):
        raise InputError(f"{path}: `demo` is the built-in, made-up tenant. Give this profile another name.")
    demo = _validate(Settings, tables.pop(DEMO, {}), f"{path}: profiles.demo: ")
    profiles = {name: _from_table(name, table, path) for name, table in tables.items()}
    default = file.default_profile or None
    if default is None and len(profiles) == 1:
        (default,) = profiles
    if environ.get("WMSDIAG_URL", "").strip():
        # It wins over the file: a server started behind the proxy must not reach a real tenant directly.
        profiles["env"] = _from_environment(environ)
        default = "env"
    if default and default not in (DEMO, *profiles) and not default.startswith(DUMP_PREFIX):
        raise InputError(f"{path}: default_profile is {default!r}, but there is no [profiles.{default}]. Add it.")
    return Config(profiles, default, demo, path, workspace)


def own_profiles() -> list[Profile]:
    """Returns the profiles of the user's config folder and of the variables, whichever file is in use."""
    return list(load_config(user_folder()).profiles.values())


def _default_path(workspace: Path) -> Path:
    if (workspace / FILE_NAME).exists():
        return workspace / FILE_NAME
    return user_folder() / FILE_NAME


def _read_toml(path: Path) -> dict[str, Any]:
    text = files.read_text(path, megabytes=1)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        advice = _BACKSLASH_ADVICE if re.search(r"\\|hex value|Unicode", str(error)) else "Correct that line."
        raise InputError(f"{path}: is not valid TOML: {error}. {advice}") from None
    except RecursionError:
        raise InputError(f"{path}: is nested too deeply to be a configuration.") from None


def _validate(model: type[M], data: Any, where: str) -> M:
    try:
        return validate(model, data, noun="setting")
    except Invalid as invalid:
        raise InputError(f"{where}{invalid}") from None


def _from_table(name: str, table: dict[str, Any], path: Path) -> Profile:
    where = f"{path}: profiles.{name}: "
    if not re.fullmatch(r"[\w.-]{1,64}", name):
        raise InputError(f"{where}a profile's name takes up to 64 letters, digits, dots, dashes and underscores.")
    for secret in ("password", "client_secret"):
        if secret in table:
            raise InputError(f"{where}secrets do not go in this file. Set {secret}_env, or run `wmsdiag login {name}`.")
    profile = _validate(Profile, table, where)
    beside = path.absolute().parent
    settings = dict(profile)
    # Path.expanduser would raise for a `~name` that is no user.
    settings["log_dirs"] = [str(beside / os.path.expanduser(folder)) for folder in profile.log_dirs]  # noqa: PTH111
    if isinstance(profile.verify, str):
        settings["verify"] = str(beside / profile.verify)
    config_path = beside.resolve() / path.name
    if config_path == user_folder().resolve() / FILE_NAME:
        return profile.model_copy(update=settings)
    return WorkspaceProfile.model_construct(name=name, config_path=config_path, **settings)


def _from_environment(environ: Mapping[str, str]) -> Profile:
    table: dict[str, Any] = {"password_env": "WMSDIAG_PASSWORD", "client_secret_env": "WMSDIAG_CLIENT_SECRET"}
    for name in ("url", "tenant", "username", "client_id"):
        if value := environ.get(f"WMSDIAG_{name.upper()}"):
            table[name] = value
    missing = [f"WMSDIAG_{name.upper()}" for name in ("tenant", "username") if name not in table]
    if missing:
        raise InputError(f"WMSDIAG_URL is set, so {' and '.join(missing)} must be set too.")
    table["log_dirs"] = [folder for folder in environ.get("WMSDIAG_LOG_DIRS", "").split(os.pathsep) if folder]
    return _validate(Profile, table, "The WMSDIAG_* variables: ")
