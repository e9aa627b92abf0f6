"""Finds the fields that hold a row's state, and reads what states an entity has. `stuck` and `failed` share that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from wmsdiag.analysis.checks import names
from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.analysis.checks.states import meanings
from wmsdiag.analysis.checks.states.activity import dates_of
from wmsdiag.analysis.checks.states.meanings import Meaning
from wmsdiag.analysis.checks.summarizing import MASKED, NOT_QUERYABLE, Group, plain_fields, refused_fields, summarize
from wmsdiag.base.calls import aside
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import clip, compact, member
from wmsdiag.linq import build
from wmsdiag.linq.build import Filter
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.summaries import Column, CountIf, Extreme
from wmsdiag.linq.tables import Field
from wmsdiag.privacy.pseudonyms import is_pseudonym
from wmsdiag.wms.enumerations import members_of
from wmsdiag.wms.relations import words
from wmsdiag.wms.relations.words import terms_of

MAX_STATES = 40
_MAX_FIELDS = 3
_SAMPLED_ROWS = 30
_LONGEST_STATE = 40
# Fields with these words are known to be something else than a state.
_FAMILIAR = words.DESCRIPTIVE | words.IDENTIFYING | words.SCOPE | words.PARTIES | words.TYPE | words.QUANTITY
_NO_STATE = names.pattern(
    "sever categor currency country operat operari direction payload attempt retries intento tentativ",
    "level nivel niveau unit uom unidad unite pais pays city zone zona lot lote source origin origen channel canal "
    "mode modo",
)


class Span(NamedTuple):
    """What the rows of one state have in one date."""

    first: Any
    last: Any
    filled: int


@dataclass(frozen=True, eq=False)
class State:
    """One value of a state field."""

    # As rows show it.
    value: Any
    # Its name, if it has one, or else its value.
    name: str
    meaning: Meaning
    rows: int
    filter: Filter
    spans: Mapping[Field, Span]

    @property
    def number(self) -> int | None:
        """Its code, if that is a number. Codes commonly rise from the first state to the last."""
        return int(self.value) if str(self.value).isdecimal() else None


@dataclass(frozen=True)
class StateField:
    """A field that says how far each row has come, and all the values that it has."""

    field: Field
    states: Sequence[State]
    # False if only its few values suggest that it holds a state.
    is_certain: bool

    @property
    def dates(self) -> list[Field]:
        return list(self.states[0].spans)

    def state_of(self, value: Any) -> State | None:
        """Finds a group's state. A database that ignores case and trailing spaces may show any of its spellings."""
        exact = [state for state in self.states if state.value == value]
        alike = [state for state in self.states if _text_of(state.value).casefold() == _text_of(value).casefold()]
        return next(iter(exact + alike), None)


@dataclass
class States:
    """An entity's state fields, the likeliest first."""

    fields: list[StateField] = field(default_factory=list)
    # Those that are named like one, and have too many values to be listed.
    texts: list[Field] = field(default_factory=list)
    # Those that could not be read, each with the reason.
    unread: dict[Field, str] = field(default_factory=dict)


async def read_states(inspection: Inspection) -> States:
    """Reads the states of an entity. Pass it to `Inspection.shared`."""
    found = States()
    named = _named_fields(inspection)
    candidates = named[:_MAX_FIELDS] or await _fields_with_few_values(inspection, found)
    found.unread |= dict.fromkeys(named[_MAX_FIELDS:], f"Only {_MAX_FIELDS} state fields of an entity are checked.")
    for candidate in candidates:
        try:
            states = await _states(inspection, candidate, list(dates_of(inspection)))
        except RequestError as error:
            found.unread |= dict.fromkeys(refused_fields(error, [candidate]), NOT_QUERYABLE)
            continue
        if any(is_pseudonym(state.value) or is_pseudonym(state.name) for state in states):
            found.unread[candidate] = MASKED
        elif len(states) > MAX_STATES:
            if candidate in named:
                found.texts.append(candidate)
        elif states:
            has_known_words = any(state.meaning is not Meaning.UNFAMILIAR for state in states)
            found.fields.append(StateField(candidate, states, is_certain=candidate in named or has_known_words))
    return found


def _named_fields(inspection: Inspection) -> list[Field]:
    """Returns the fields that are named like a state or an outcome, or else the flags such as IsProcessed."""
    named = []
    flags = []
    for each in plain_fields(inspection):
        kind = kind_of(each.data_type)
        if kind is Kind.BOOLEAN and names.has(names.DONE, each.name) and len(terms_of(each.name)) <= 2:
            flags.append(each)
        if kind not in (Kind.TEXT, Kind.INTEGER, Kind.GUID, Kind.OTHER) or [each] == build.key_of(inspection.table):
            continue
        is_named_so = names.has(names.STATE, each.name) or names.has(names.OUTCOME, each.name)
        is_typed_so = kind is Kind.OTHER and names.has(names.STATE, each.data_type or "")
        is_something_else = names.has(names.NOT_CURRENT, each.name) or _is_part_of_address(inspection, each)
        if (is_named_so or is_typed_so) and not is_something_else:
            named.append(each)
    # Beside a plainer name, one such as StatusMessage is of a text. Alone it may be as MessageStatus is.
    named = [each for each in named if not names.has(names.TEXT, each.name)] or named
    # StatusId and StatusCode say the same, and the plainest name is the row's own state.
    named.sort(key=lambda each: (not names.has(names.STATE, each.name), len(_subject(each)), _is_id(each)))
    by_subject: dict[tuple[str, ...], Field] = {}
    for each in named:
        by_subject.setdefault(_subject(each), each)
    return list(by_subject.values()) or flags[:1]


def _subject(state_field: Field) -> tuple[str, ...]:
    return tuple(term for term in terms_of(state_field.name) if term not in words.IDENTIFYING)


def _is_id(state_field: Field) -> bool:
    return not set(terms_of(state_field.name)).isdisjoint(words.KEY_WORDS)


def _is_part_of_address(inspection: Inspection, state_field: Field) -> bool:
    terms = terms_of(state_field.name)
    city = tuple("city" if term == "state" else term for term in terms)
    others = [terms_of(name) for name in inspection.table.field_names]
    return city != terms and city in others


async def _fields_with_few_values(inspection: Inspection, found: States) -> list[Field]:
    """Returns the fields with unfamiliar names in which some rows repeat a few short values."""
    links = {relation.field for relation in inspection.link_map.relations_from(inspection.entity)}
    # Without dates only a word can tell anything, and a bare number cannot.
    kinds = (Kind.TEXT, Kind.OTHER, Kind.INTEGER) if dates_of(inspection) else (Kind.TEXT, Kind.OTHER)
    candidates = []
    for each in plain_fields(inspection):
        if kind_of(each.data_type) in kinds and not _is_familiar(each.name) and not each.is_key and each not in links:
            candidates.append(each)
    if not candidates or names.is_master_data(inspection.entity.name):
        return []
    inspection.count_query()
    rows = await inspection.client.page(build.source(inspection.table.name), take=_SAMPLED_ROWS)
    variety = {}
    for each in candidates:
        filled = [compact(member(row, each.name)) for row in rows if member(row, each.name) is not None]
        if 2 * len(filled) > len(rows) and len(set(filled)) <= max(3, len(rows) // 3):
            variety[each] = len(set(filled))
    likeliest = sorted(variety, key=lambda each: (kind_of(each.data_type) is not Kind.OTHER, variety[each] == 1))
    chosen = []
    # A masked value has another length, so lengths must not decide which fields get a place.
    for each in likeliest[:_MAX_FIELDS]:
        values_shown = [member(row, each.name) for row in rows if member(row, each.name) is not None]
        if any(map(is_pseudonym, values_shown)):
            found.unread[each] = MASKED
        elif all(isinstance(value, str | int) and len(str(value)) <= _LONGEST_STATE for value in values_shown):
            chosen.append(each)
    return chosen


def _is_familiar(name: str) -> bool:
    if not _FAMILIAR.isdisjoint(terms_of(name)) or meanings.says_failure(name):
        return True
    return any(names.has(wanted, name) for wanted in (_NO_STATE, names.STATE, names.TEXT))


async def _states(inspection: Inspection, state_field: Field, dates: Sequence[Field]) -> list[State]:
    """Reads a field's values, with one more than `MAX_STATES` at most. It does without a date that is computed."""
    columns: dict[str, Column] = {}
    for index, date in enumerate(dates):
        columns[f"First{index}"] = Extreme("Min", date)
        columns[f"Last{index}"] = Extreme("Max", date)
        columns[f"Filled{index}"] = CountIf([Filter(field=date.name, op="ne", value=None)])
    try:
        groups = await summarize(inspection, columns, by=state_field, take=MAX_STATES + 1)
    except RequestError as error:
        refused = refused_fields(error, dates)
        return await _states(inspection, state_field, [date for date in dates if date not in refused])

    state_names: dict[str, str] = {}
    stored: dict[str, str] = {}
    if kind_of(state_field.data_type) is Kind.OTHER and state_field.data_type:
        inspection.count_query()
        for each in await members_of(inspection.client, inspection.table, state_field) or ():
            state_names[each.shown] = each.name or each.shown
            stored[each.shown] = each.stored
    else:
        state_names = await _linked_names(inspection, state_field)

    states = []
    for group in groups:
        name = state_names.get(str(group.value), _text_of(group.value))
        wanted = Filter(field=state_field.name, value=stored.get(str(group.value), group.value))
        meaning = _meaning(group.value, name)
        states.append(State(group.value, clip(name, 80), meaning, group.rows, wanted, _spans(group, dates)))
    return states


def _spans(group: Group, dates: Sequence[Field]) -> dict[Field, Span]:
    spans = {}
    for index, date in enumerate(dates):
        spans[date] = Span(group.cells[f"First{index}"], group.cells[f"Last{index}"], group.cells[f"Filled{index}"])
    return spans


def _text_of(value: Any) -> str:
    return value.strip() if isinstance(value, str) and value.strip() else compact(value)


def _meaning(value: Any, name: str) -> Meaning:
    if isinstance(value, bool):
        return Meaning.FINAL if value else Meaning.WAITING
    return meanings.meaning_of(name)


async def _linked_names(inspection: Inspection, state_field: Field) -> dict[str, str]:
    """Reads the name of each state from the entity that lists them, if the field points to one."""
    for relation in inspection.link_map.relations_from(inspection.entity):
        if relation.field != state_field or relation.target == inspection.entity:
            continue
        table = inspection.link_map.tables[relation.target]
        texts = [each.name for each in table.fields if kind_of(each.data_type) is Kind.TEXT]
        inspection.count_query()
        try:
            with aside():
                rows = await inspection.client.rows(build.rows(table, (), ()), take=build.MAX_VALUES)
        except ToolError as error:
            if error.code != "not_in_dump":
                raise
            inspection.skip(state_field, f"The names of its states are in {relation.target.name}, which is not dumped.")
            return {}
        state_names = {}
        for row in rows:
            labels = [str(member(row, text)) for text in texts if member(row, text)]
            telling = [each for each in labels if meanings.meaning_of(each) is not Meaning.UNFAMILIAR]
            masked = [each for each in labels if is_pseudonym(each)]
            if labels:
                state_names[str(member(row, relation.target_field.name))] = (masked or telling or labels)[0]
        return state_names
    return {}
