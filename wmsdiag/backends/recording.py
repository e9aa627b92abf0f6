"""Wraps a backend, so that each call keeps the interactions that it has with it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace

from wmsdiag.base.calls import Proposal, current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.config.credentials import Credentials
from wmsdiag.logs.questions import Answer, Question
from wmsdiag.recording.interactions import SideCall
from wmsdiag.recording.transport import RecordingTransport
from wmsdiag.tools.session import Backend


def recording(backend: Backend, profile: str, url: str) -> Backend:
    async def logs(question: Question) -> Answer:
        with _side_call(profile, "logs", log_question(question)) as keep:
            answer = await backend.logs(question)
            keep(asdict(answer))
            return answer

    async def consent(proposal: Proposal) -> None:
        with _side_call(profile, "consent", consent_question(proposal)) as keep:
            await backend.consent(proposal)
            keep({"confirmed": True})

    async def credentials() -> Credentials:
        # Only their absence is kept.
        with _side_call(profile, "credentials", {}):
            return await backend.credentials()

    transport = RecordingTransport(backend.transport, profile, url)
    return replace(backend, transport=transport, logs=logs, consent=consent, credentials=credentials)


def log_question(question: Question) -> Object:
    return {"ask": type(question).__name__.lower(), **asdict(question)}


def consent_question(proposal: Proposal) -> Object:
    return {"command": proposal.command, "properties": proposal.properties}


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
