"""Tries the contract on a tenant, reading only."""

import re
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path

from wmsdiag.config import DEMO
from wmsdiag.errors import RequestError, ToolError
from wmsdiag.harness.doctor import dictionary, tables
from wmsdiag.harness.doctor.findings import Finding, confirmed, contradicted, not_tried
from wmsdiag.harness.doctor.fitting import Fit, fit
from wmsdiag.harness.doctor.paging import TAKE, paging
from wmsdiag.harness.doctor.patient import Contradiction, Patient
from wmsdiag.logs.folders import LogFolders
from wmsdiag.logs.questions import ListFiles, LogSource
from wmsdiag.wms.network import UNTRUSTED

_NO_LOGIN = 3
# Likely to be in some code of any warehouse.
_SEARCHED = "1"


async def examine(patient: Patient) -> AsyncIterator[Finding]:
    access = await _access(patient)
    for finding in access:
        yield finding
    if any(finding.status == _NO_LOGIN for finding in access):
        for name in patient.client.contract:
            if name not in ("token", "command"):
                yield not_tried(name, "It needs a login.")
    else:
        for part in (tables.examine, _search, dictionary.examine):
            async for finding in part(patient):
                yield finding
    yield not_tried("command", "It would change data, and the doctor only reads.")
    async for finding in _logs(patient):
        yield finding


async def _access(patient: Patient) -> list[Finding]:
    """One request, the login, tells about the connection and TLS too."""
    patient.begin()
    try:
        await patient.client.log_in()
    except RequestError as error:
        if error.http["status"] is None:
            return [*_no_answer(patient, error), not_tried("login", "It needs a connection.")]
        return [*_reached(patient), _refused(patient, error)]
    except ToolError as error:
        unsent = [not_tried(subject, "Nothing was sent without the secrets.") for subject in ("connection", "TLS")]
        return [*unsent, not_tried("login", error.message, _NO_LOGIN)]
    return [*_reached(patient), replace(patient.judge(_login_reply(patient), "it gives a token"), subject="login")]


def _reached(patient: Patient) -> list[Finding]:
    profile = patient.profile
    if patient.name == DEMO:
        return [not_tried(subject, "The demo tenant runs inside this process.") for subject in ("connection", "TLS")]
    if not profile.url.startswith("https"):
        tls = not_tried("TLS", "The url is http, so the password travels unencrypted.")
    elif profile.verify is False:
        tls = not_tried("TLS", "`verify` is false, so any certificate is accepted.")
    else:
        tls = confirmed("TLS", "The certificate is trusted.")
    return [confirmed("connection", f"{profile.url} answers."), tls]


def _no_answer(patient: Patient, error: RequestError) -> list[Finding]:
    url, cause = patient.profile.url, patient.last.response.text
    if cause.startswith(UNTRUSTED):
        tls = contradicted("TLS", error.message, settings={"verify": "the-tenants-ca.pem"}, status=_NO_LOGIN)
    elif re.search(r"\b(SSL|TLS)", cause):
        tls = contradicted(
            "TLS", f"The handshake failed: {cause}", "Check the scheme and port of `url`.", status=_NO_LOGIN
        )
    else:
        problem = f"No answer came from {url}: {cause or patient.last.response.failure}"
        advice = "Check `url`, `timeout`, the VPN and that the WMS is up."
        return [
            contradicted("connection", problem, advice, status=_NO_LOGIN),
            not_tried("TLS", "It needs a connection."),
        ]
    return [confirmed("connection", f"{url} accepts connections."), tls]


def _refused(patient: Patient, error: RequestError) -> Finding:
    response, path = patient.last.response, patient.last.request.target
    if response.is_success and "<title" not in response.text.lower():
        # Unless it is a web page, it may hold the token in some other form, so only its shape is shown.
        found = _login_reply(patient)
        problem = f"The reply has no token at {patient.client.contract['token'].reply['at']!r}."
        return contradicted("login", problem, *found.lines, settings=found.settings, status=_NO_LOGIN)
    location = response.headers.get("location", "")
    moved = {"url": location.removesuffix(path)} if location.startswith("http") and location.endswith(path) else {}
    return contradicted("login", *patient.explain(error), settings=moved, status=_NO_LOGIN)


def _login_reply(patient: Patient) -> Fit:
    return fit(patient.client.contract["token"], patient.last.response.text)


async def _search(patient: Patient) -> AsyncIterator[Finding]:
    async def page(skip: int) -> Fit:
        return await patient.ask("search", query=_SEARCHED, take=TAKE, skip=skip)

    try:
        first = await page(0)
    except Contradiction as contradiction:
        yield contradiction.finding
        yield not_tried("search paging", "It needs a search that works.")
        return
    yield patient.judge(first, "it finds documents" if first.items else "it finds nothing, so its index may be empty")
    yield await paging(first, page)


async def _logs(patient: Patient) -> AsyncIterator[Finding]:
    patient.begin()
    if patient.name == DEMO:
        yield await _folder("The demo's folder", patient.link.logs)
    elif not patient.profile.log_dirs:
        yield not_tried("logs", "The profile has no `log_dirs`.")
    for folder in patient.profile.log_dirs:
        yield await _folder(folder, LogFolders([Path(folder)], timeout=patient.profile.timeout))


async def _folder(name: str, source: LogSource) -> Finding:
    try:
        answer = await source(ListFiles(offset=0, limit=1))
    except ToolError as error:
        return contradicted("logs", f"{name}: {error.message}")
    if not answer.items:
        return contradicted("logs", f"{name} holds no log file. Check log_dirs.", *answer.warnings)
    summary = f"{name} holds {answer.total or 'some'} log files, last written {answer.items[0]['modified']}."
    return confirmed("logs", summary, *answer.warnings)
