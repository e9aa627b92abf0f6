"""Chooses the dump that can stand in for a tenant once a fix has changed the requests of a reported call."""

from contextlib import suppress

from wmsdiag.base.errors import ToolError
from wmsdiag.base.windows import depends_on_now
from wmsdiag.dumps.options import MAX_NAME_LENGTH, Options
from wmsdiag.harness.results import StepResult
from wmsdiag.logs.capture.recorded import LOG_FILES, question_of
from wmsdiag.logs.questions import Reading
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.contents import call_apart, rows_in
from wmsdiag.recording.interactions import Exchange, SideCall, exchanges
from wmsdiag.recording.queries import tables_of
from wmsdiag.wms.catalog import Entity, find_entity
from wmsdiag.wms.contract import Contract, contract_with


def dump_for(name: str, cassette: Cassette, replayed: StepResult) -> Options | None:
    """Returns None if the call was on a dump, or read nothing of a tenant. `name` is the anomaly's."""
    own = [each for each in cassette.interactions if each.profile == cassette.profile]
    if not own or cassette.profile is None or cassette.profiles[cassette.profile].dump:
        return None
    contract = contract_with(cassette.profiles[cassette.profile].endpoints)
    questions = [question_of(each.question) for each in own if isinstance(each, SideCall) and each.kind == LOG_FILES]
    since = None
    # A time such as `2h` would mean another by the time that the command is run.
    if len(questions) == 1 and isinstance(questions[0], Reading) and not depends_on_now(questions[0]):
        since = questions[0].since
    return Options(
        name=_dump_name(name),
        entities=_entities(exchanges(own), contract, replayed.step.args.get("entity_type")),
        logs=bool(questions),
        since=since,
    )


def _dump_name(anomaly: str) -> str:
    """Shortens a long name in its middle, since a number at its end may be all that tells it from another."""
    if len(anomaly) <= MAX_NAME_LENGTH:
        return anomaly
    ending = anomaly[-8:]
    return f"{anomaly[: MAX_NAME_LENGTH - len(ending) - 1]}.{ending}"


def _entities(recorded: list[Exchange], contract: Contract, asked: object) -> tuple[str, ...]:
    """The entities that the call read or was meant to read. A wrong TableName may be the very bug."""
    known = []
    wanted = [asked] if isinstance(asked, str) else []
    for each in recorded:
        wanted += tables_of(each.request, contract)
        if each.request.endpoint == "entities":
            rows = rows_in(each.response, contract["entities"]) or []
            known = [Entity(row["name"], row["table_name"]) for row in rows if isinstance(row["table_name"], str)]
    names = []
    for name in wanted:
        with call_apart(), suppress(ToolError):
            entity = find_entity(known, name)
            # An entity's name can also be another's TableName.
            names.append(entity.name if find_entity(known, entity.name) == entity else entity.table_name)
    return tuple(dict.fromkeys(names))
