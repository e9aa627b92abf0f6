"""Backends that answer from a cassette."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial

from wmsdiag.backends.dumps import within_dump
from wmsdiag.backends.notices import REPLAY_NOTICE, notice_of
from wmsdiag.backends.recording import consent_question, recording
from wmsdiag.base.calls import Proposal, current_call
from wmsdiag.base.data_files import DataFile, FileQuestion
from wmsdiag.base.jsontext import Object
from wmsdiag.config.credentials import Credentials
from wmsdiag.config.profiles import DemoProfile, DumpProfile, Profile, ReplaySettings
from wmsdiag.logs.answering import Logs
from wmsdiag.logs.capture.recorded import LOG_FILES, can_answer, logs_of, question_of, stored_question
from wmsdiag.logs.questions import Question, Summary
from wmsdiag.privacy.identities import REPLACEMENTS, URL
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.recording.cassette import Cassette, RecordedSettings
from wmsdiag.recording.data_files import side_calls as data_files
from wmsdiag.recording.interactions import DATA_FILE, SAVED_QUERY, SideCall, exchanges
from wmsdiag.recording.player import Player, ReplayTransport, note_inference
from wmsdiag.tools.session import Backend, SessionPool
from wmsdiag.wms.contract import REDACTED


def replay_pool(player: Player, *, is_fresh: bool = False) -> SessionPool:
    """Sessions that replay a cassette. If it `is_fresh` from the tenant, its results are not called replays."""
    profiles = {name: replay_profile(settings) for name, settings in player.cassette.profiles.items()}
    secrets = Secrets()

    def connect(name: str) -> Backend:
        backend = replay_backend(player, name, URL, secrets)
        # A replay's requests are checked and shown. Its log files need no second copy.
        return replace(recording(backend, name, profiles[name]), logs=backend.logs)

    notices = {name: _notice(profile, is_fresh=is_fresh) for name, profile in profiles.items()}
    return SessionPool(profiles, player.cassette.profile, connect, secrets, notices)


def exploring_pool(cassette: Cassette, advice: str) -> SessionPool:
    """Replays in any order, and also answers new queries on the tables that the cassette holds whole."""
    from wmsdiag.backends.recorded_tables import RecordedTablesTransport  # Slow to import.

    player = Player(cassette, advice, by_step=False)
    # A table may have been read over several steps. Pages that disagree are still not put together.
    stepless = replace(cassette, interactions=[replace(each, step=None) for each in cassette.interactions])
    readers = replay_pool(Player(stepless, advice, by_step=False))

    def connect(name: str) -> Backend:
        backend = replay_backend(player, name, URL, readers.secrets)
        recorded = [each for each in exchanges(cassette.interactions) if each.profile == name]
        transport = RecordedTablesTransport(backend.transport, recorded, readers.session(name))
        return replace(
            recording(replace(backend, transport=transport), name, readers.profiles[name]), logs=backend.logs
        )

    return SessionPool(readers.profiles, cassette.profile, connect, readers.secrets, readers.notices)


def replay_profile(settings: RecordedSettings) -> Profile:
    """The recorded profile, with the replacements of its identities."""
    identity = {key: REPLACEMENTS[key] for key in ("tenant", "username", "client_id")}
    kept = {key: getattr(settings, key) for key in ReplaySettings.model_fields}
    if settings.origin == "dump":
        return DumpProfile.model_validate({"url": URL, **identity, **kept, "contents": settings.dump})
    model = DemoProfile if settings.origin == "demo" else Profile
    return model.model_validate({"url": URL, **identity, **kept})


def _notice(profile: Profile, *, is_fresh: bool) -> str:
    if is_fresh:
        return notice_of(profile)
    return f"{REPLAY_NOTICE} {notice_of(profile)}".strip()


def _recorded_logs(player: Player, name: str, question: Question, *, exactly: bool) -> Logs:
    """The files that were recorded in this step or for this question, or else any that can answer it."""
    step = current_call.get().number
    candidates = []
    for recorded in player.nearest(name, LOG_FILES):
        is_own_question = _is_same_question(question_of(recorded.question), question)
        if recorded.answer and is_own_question and recorded.step == step:
            return _logs_in(recorded, is_own_question=True)
        if recorded.answer and (is_own_question or can_answer(recorded.answer, question, exactly=exactly)):
            candidates.append((recorded.step == step, is_own_question, recorded))
    if not candidates:
        raise player.miss(name, SideCall(LOG_FILES, stored_question(question)).key)
    _, is_own_question, chosen = max(candidates, key=lambda candidate: candidate[:2])
    return _logs_in(chosen, is_own_question=is_own_question)


def _logs_in(recorded: SideCall, *, is_own_question: bool) -> Logs:
    if recorded.from_dump:
        note_inference(recorded.from_dump)
    return logs_of(recorded.answer or {}, is_own_question=is_own_question)


def _is_same_question(recorded: Question | None, asked: Question) -> bool:
    """A trace escapes the hyphen of a pseudonym in its pattern, which masking the recorded pattern did not."""
    if isinstance(asked, Summary) and asked.regex and asked.query:
        return recorded in (asked, replace(asked, query=asked.query.replace("masked\\-", "masked-")))
    return recorded == asked


async def _recorded_file(player: Player, name: str, question: FileQuestion) -> DataFile:
    """Returns the copy that was recorded for this question. The file on the disk is never read."""
    asked = data_files.asked(question)
    answer = player.answer(name, DATA_FILE, asked)
    if answer.get("masked_keys") and player.by_step and not player.has_own(name, DATA_FILE, asked):
        raise player.miss(name, SideCall(DATA_FILE, asked).key)
    return data_files.file_in(answer)


def replay_backend(player: Player, name: str, url: str, secrets: Secrets, *, exact_logs: bool = False) -> Backend:
    """Returns a backend that answers from a cassette.

    With `exact_logs`, a question that the recorded files could answer only with a gap is a cassette miss.
    """

    async def consent(proposal: Proposal) -> None:
        player.answer(name, "consent", consent_question(proposal))

    async def credentials() -> Credentials:
        if player.has_own(name, "credentials", {}):
            player.answer(name, "credentials", {})
        return Credentials(REDACTED, REDACTED)

    def local_time() -> datetime:
        if recorded := player.nearest(name, "local_time"):
            return datetime.fromisoformat((recorded[0].answer or {})["now"])
        return datetime.now()

    def saved_expression(question: Object, expression: str) -> str:
        for recorded in player.nearest(name, SAVED_QUERY):
            if recorded.question == question and recorded.answer:
                return str(recorded.answer["expression"]) if recorded.answer.get("masked") else expression
        return expression

    logs: Callable[[Question], Logs] = partial(_recorded_logs, player, name, exactly=exact_logs)
    settings = player.cassette.profiles[name]
    if settings.dump:
        logs = partial(within_dump, settings.dump, settings.zones, logs)
    return Backend(
        transport=ReplayTransport(player, name, url),
        logs=logs,
        credentials=credentials,
        secrets=secrets,
        consent=consent,
        audit=lambda *_: None,
        now=partial(player.now, name),
        new_id=lambda: REPLACEMENTS["id"],
        local_time=local_time,
        saved_expression=saved_expression,
        read_file=partial(_recorded_file, player, name),
        is_copy=settings.origin == "dump",
    )
