"""Saving an incident as a dump."""

import asyncio
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from wmsdiag.base import windows
from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.dumps.options import Options, checked_name
from wmsdiag.dumps.source import DumpSource
from wmsdiag.privacy.declarations import Holds
from wmsdiag.tools.arguments import TenantArguments
from wmsdiag.tools.declaration import changes, tool
from wmsdiag.tools.session import Session

if TYPE_CHECKING:
    from wmsdiag.dumps.taking import TakenDump

Code = Annotated[str, Field(min_length=1, max_length=200, pattern=r"\S")]


class CaptureArguments(TenantArguments):
    """The arguments of capture_incident."""

    name: Annotated[str, AfterValidator(checked_name), Holds.TEXT] = Field(
        description="For the file. Numbered if taken."
    )
    codes: Annotated[list[Code], Holds.TEXT] = Field(
        min_length=1, max_length=20, description="Codes or GUIDs of its rows."
    )
    since: str | None = Field(None, description="Start of the logs, as in search_logs. Default: the last 20 MB.")
    until: str | None = Field(None, description="Their end.")

    @field_validator("since", "until")
    @classmethod
    def _as_time(cls, text: str | None, info: ValidationInfo) -> str | None:
        return None if text is None else windows.checked(text, is_end=info.field_name == "until")


@changes("this server")
@tool
async def capture_incident(session: Session, args: CaptureArguments) -> Object:
    """Save an incident as one new local file: the configuration, the rows related to some codes, and the logs. Every
    tool then works on it offline, as the result's dump_profile. It holds customer data, and replaces no other file.

    Not for a tool's wrong answer: use report_anomaly.
    Example: {"name": "so-1042", "codes": ["SO-1042"]}
    """
    # Imported here to keep SQLite out of the server's start-up.
    from wmsdiag.dumps import keeping, summary

    if not session.backend.can_be_dumped:
        raise ToolError("invalid_argument", f"{session.name} is a dump already. Pass the profile of its tenant.")
    codes = tuple(dict.fromkeys(code.strip() for code in args.codes))
    options = Options(name=args.name, around=codes, logs=True, since=args.since, until=args.until)
    call = current_call.get()
    config = session.pool.config
    if config is None:
        with TemporaryDirectory(prefix="wmsdiag-") as scratch:
            taken = await _take_in_time(session, replace(options, is_kept=False), Path(scratch))
        call.warn("no_file_kept", "No file was kept: a scenario or a replay writes no dump.")
        return {"path": None, "dump_profile": None, "holds": summary.contents(taken.manifest)}
    # An incident passes, so it is saved under another name rather than refused.
    name = keeping.free_name(config.dumps, args.name)
    taken = await _take_in_time(session, replace(options, name=name, may_rename=True), config.dumps)
    if taken.name != name:
        call.warn(
            "dump_renamed", f"The name holds a value that is masked in the dump, so this one is dump:{taken.name}."
        )
    elif name != args.name:
        call.warn("dump_renamed", f"A dump called {args.name} exists and was kept. This one is dump:{name}.")
    return {
        "path": str(keeping.path_of(config.dumps, taken.name)),
        "dump_profile": f"dump:{taken.name}",
        "holds": summary.contents(taken.manifest),
    }


async def _take_in_time(session: Session, options: Options, folder: Path) -> "TakenDump":
    from wmsdiag.dumps import taking

    async def progress(label: str, done: int, total: int | None) -> None:
        await current_call.get().progress(f"{label}: {done:,} of {total:,}" if total else label)

    command = options.command(session.name, session.pool.config)
    advice = f"No dump was written. This goes on from where it stopped, with no time limit: {command}"
    try:
        async with asyncio.timeout(session.profile.timeout):
            return await taking.take(source_of(session), options, folder, progress)
    except TimeoutError:
        raise ToolError("unreachable", f"The capture takes over {session.profile.timeout:g} s. {advice}") from None
    except RequestError as error:
        message = f"{error.message} {advice}"
        raise RequestError(error.code, message, endpoint=error.endpoint, http=error.http) from None


def source_of(session: Session) -> DumpSource:
    backend = session.backend
    return DumpSource(
        name=session.name,
        profile=session.profile,
        client=session.client,
        catalog=session.catalog,
        dictionary=session.dictionary,
        secrets=backend.secrets,
        logs=backend.logs,
        local_time=backend.local_time,
        now=backend.now,
    )
