"""Wraps a backend, so that each call keeps the interactions that it has with it."""

import asyncio
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

from wmsdiag.backends.workspace_files import NotInWorkspace
from wmsdiag.base.calls import Call, Proposal, current_call
from wmsdiag.base.data_files import DataFile, FileQuestion
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.config.credentials import Credentials
from wmsdiag.config.profiles import Profile
from wmsdiag.logs.answering import Logs
from wmsdiag.logs.capture.for_question import QuestionCapture
from wmsdiag.logs.capture.recorded import LOG_FILES, stored_question
from wmsdiag.logs.questions import Answer, Question
from wmsdiag.logs.scan import LogScan
from wmsdiag.recording.calls import RawCall
from wmsdiag.recording.data_files import side_calls as data_files
from wmsdiag.recording.interactions import DATA_FILE, SAVED_QUERY, SideCall
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.recording.transport import RecordingTransport
from wmsdiag.tools.session import Backend, SessionPool
from wmsdiag.wms.catalog import Catalog
from wmsdiag.wms.parameters import read_parameters


def recording(backend: Backend, name: str, profile: Profile) -> Backend:
    def logs(question: Question) -> Logs:
        found = backend.logs(question)
        # The client is waiting, and has already waited for the answer.
        return replace(found, after_reading=partial(_keep_log_files, name, question, found.now, profile.timeout / 5))

    async def consent(proposal: Proposal) -> None:
        with _side_call(name, "consent", consent_question(proposal)) as keep:
            await backend.consent(proposal)
            keep({"confirmed": True})

    async def credentials() -> Credentials:
        # Only their absence is kept.
        with _side_call(name, "credentials", {}):
            return await backend.credentials()

    def local_time() -> datetime:
        now = backend.local_time()
        with _side_call(name, "local_time", {}) as keep:
            keep({"now": now.isoformat(timespec="seconds")})
        return now

    def saved_expression(question: Object, expression: str) -> str:
        to_send = backend.saved_expression(question, expression)
        with _side_call(name, SAVED_QUERY, question) as keep:
            keep({"expression": to_send} if to_send == expression else {"expression": to_send, "masked": True})
        return to_send

    return replace(
        backend,
        transport=RecordingTransport(backend.transport, name, profile.url),
        logs=logs,
        consent=consent,
        credentials=credentials,
        local_time=local_time,
        saved_expression=saved_expression,
        read_file=partial(_read_and_keep, backend, name),
    )


async def with_background(call: RawCall, pool: SessionPool, policy: RecordingPolicy) -> RawCall:
    """Reads the system parameters, if only they can tell which of the call's values are secrets."""
    if not policy.needs_parameters(call):
        return call
    reading = Call(0)
    token = current_call.set(reading)
    try:
        for name in call.profiles:
            # Without them, every value that could be a secret is redacted.
            with suppress(ToolError):
                session = pool.session(name)
                reading.started = session.backend.now()
                # A catalogue of its own, so that no later call comes to depend on this read.
                await read_parameters(session.client, Catalog(session.client, session.backend.now, math.inf))
    finally:
        current_call.reset(token)
    return replace(call, background=reading.interactions)


def consent_question(proposal: Proposal) -> Object:
    return {"command": proposal.command, "properties": proposal.properties}


async def _read_and_keep(backend: Backend, profile: str, question: FileQuestion) -> DataFile:
    call = current_call.get()
    reading = SideCall(DATA_FILE, data_files.asked(question), step=call.number or None, profile=profile)
    try:
        file = await backend.read_file(question)
    except ToolError as error:
        if error.code != "cassette_miss":
            kept = error.portable if isinstance(error, NotInWorkspace) else error
            call.interactions.append(replace(reading, error=kept.to_json()))
        raise
    call.interactions.append(data_files.answered(reading, file))
    return file


async def _keep_log_files(
    profile: str, question: Question, now: datetime, timeout: float, scan: LogScan, answer: Answer | None
) -> None:
    call = current_call.get()
    capture = QuestionCapture(scan, question, answer, now, timeout)

    def keep(files: Object) -> None:
        asked = stored_question(question, files)
        call.interactions.append(SideCall(LOG_FILES, asked, files, step=call.number or None, profile=profile))

    async def keep_later() -> None:
        keep(await asyncio.to_thread(capture.in_full))

    files = await asyncio.to_thread(capture.at_once)
    if files is None:
        # An excerpt takes a pass over every file, which is worth it only if the call is recorded.
        call.deferred.append(keep_later)
    else:
        keep(files)


@contextmanager
def _side_call(profile: str, kind: str, question: Object) -> Iterator[Callable[[Object], None]]:
    """Keeps the error that the block raises, or the answer that it hands to the yielded function."""
    call = current_call.get()
    asked = SideCall(kind, question, step=call.number or None, profile=profile)
    try:
        yield lambda answer: call.interactions.append(replace(asked, answer=answer))
    except ToolError as error:
        if error.code != "cassette_miss":
            call.interactions.append(replace(asked, error=error.to_json()))
        raise
