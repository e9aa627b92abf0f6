"""The settings of a profile, the kinds of profile, and the user's own folders."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, Field, JsonValue, StrictBool, model_validator

from wmsdiag.base.validation import Model
from wmsdiag.base.zones import Zones, checked_zone_name, zone_named

DEMO = "demo"
DUMP_PREFIX = "dump:"
DUMP_SUFFIX = ".wmsdump"
# No profile is `simulated`. A cassette says so of a server that stood in for a tenant, and replays it as a live one.
Kind = Literal["demo", "live", "dump", "simulated"]
Level = Literal["trace", "debug", "info", "warning", "error", "fatal"]
BACKSLASH_ADVICE = r"""In double quotes a backslash starts an escape: put Windows paths in single quotes, 'C:\logs'."""


def _as_typed(text: str) -> str:
    # "C:\temp\new" is valid TOML, with a tab and a line break in it.
    if re.search(r"[\x00-\x1f]", text):
        raise ValueError(f"{text!r} holds a control character. {BACKSLASH_ADVICE}")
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
ZoneName = Annotated[str, AfterValidator(checked_zone_name)]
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
    year_first: StrictBool | None = Field(None, description="Whether `26-08-24` is in 2026, where a file cannot tell.")
    timezone: ZoneName | None = Field(None, description="The zone of its times, if it is not `log_timezone`.")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        adjusts = any(each is not None for each in (self.day_first, self.year_first, self.timezone))
        if self.pattern is None and (not adjusts or self.time_format or self.levels):
            raise ValueError("needs a pattern, unless it only sets day_first, year_first or timezone")
        return self

    def __hash__(self) -> int:
        return hash((self.files, self.pattern))


class ReplaySettings(Model):
    """The settings that shape requests and results. They are not secret, and a cassette keeps them."""

    application: Text = Field("EasyWMS", description="The application whose metadata and dictionary are read.")
    endpoints: dict[str, EndpointOverride] = Field({}, description="Corrections to the wire contract, by endpoint.")
    max_result_chars: int = Field(25_000, ge=2_000, description="The size budget of one result, in characters.")
    writes: Literal["never", "confirm"] = Field("never", description="`confirm` allows commands a person agrees to.")
    log_layouts: list[LogLayout] | None = Field(None, description="How to read [unusual log files](logs.md).")
    relations: dict[str, Text | Literal[False]] | None = Field(
        None, description='Adds or removes relations: `{ "Task.Pallet" = "Container.Code", "Stock.LotId" = false }`.'
    )
    timezone: ZoneName | None = Field(None, description="The IANA zone of rows' times that have no offset.")
    log_timezone: ZoneName | None = Field(None, description="The same for [logs](connecting.md#time-zones).")

    @property
    def has_made_up_data(self) -> bool:
        """True for the built-in tenant, and for a dump of it."""
        return False

    @property
    def zones(self) -> Zones:
        rows = zone_named(self.timezone)
        logs = zone_named(self.log_timezone)
        return Zones(rows, logs, is_one_clock=self.has_made_up_data and not (rows or logs))


class Settings(ReplaySettings):
    """What any profile can set, the built-in one included."""

    # Some MCP clients give up at 60 seconds.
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
    def has_made_up_data(self) -> bool:
        return self.is_made_up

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

    @property
    def has_made_up_data(self) -> bool:
        return self.contents is not None and self.contents.origin == "demo"


def user_folder() -> Path:
    return platformdirs.user_config_path("wmsdiag", appauthor=False)


def state_folder() -> Path:
    return platformdirs.user_state_path("wmsdiag", appauthor=False)


def origin_of(url: str) -> str:
    """Returns the scheme, host and port of an address, spelt in one way."""
    parts = urlsplit(url)
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(usual_port)}"
