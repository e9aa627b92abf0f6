"""Puts a tap on every part of a link."""

from dataclasses import asdict, replace

from wmsdiag.calls import Proposal
from wmsdiag.config import Profile
from wmsdiag.credentials import Secrets
from wmsdiag.jsontext import Object
from wmsdiag.logs.questions import Answer, Question
from wmsdiag.replay.tap import Tap, Traffic
from wmsdiag.tools.session import Link


def tapped(link: Link, name: str, profile: Profile, traffic: Traffic) -> Link:
    async def logs(question: Question) -> Answer:
        with traffic.noting(name, "logs", log_question(question)) as keep:
            answer = await link.logs(question)
            keep(asdict(answer))
            return answer

    async def consent(proposal: Proposal) -> None:
        with traffic.noting(name, "consent", consent_question(proposal)) as keep:
            await link.consent(proposal)
            keep({"confirmed": True})

    async def secrets() -> Secrets:
        # Only their absence is kept.
        with traffic.noting(name, "credentials", {}):
            return await link.secrets()

    transport = Tap(link.transport, traffic, name, profile.url)
    return replace(link, transport=transport, logs=logs, consent=consent, secrets=secrets)


def log_question(question: Question) -> Object:
    return {"ask": type(question).__name__.lower(), **asdict(question)}


def consent_question(proposal: Proposal) -> Object:
    return {"command": proposal.command, "properties": proposal.properties}
