"""Works out which of an entity's rows say that they have failed. `failed` reports them, and `stuck` leaves them out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from wmsdiag.analysis.checks import names
from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.analysis.checks.states import meanings
from wmsdiag.analysis.checks.states.fields import State, StateField, read_states
from wmsdiag.analysis.checks.states.meanings import Meaning
from wmsdiag.analysis.checks.summarizing import (
    BY_MASKED,
    MASKED,
    NOT_QUERYABLE,
    plain_fields,
    refused_fields,
    summarize,
)
from wmsdiag.base.errors import RequestError
from wmsdiag.linq.build import AnyOf, Condition, Filter, Not
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.summaries import CountIf
from wmsdiag.linq.tables import Field
from wmsdiag.privacy.pseudonyms import is_pseudonym
from wmsdiag.wms.event_fields import real_time
from wmsdiag.wms.statistics import Commonest, commonest_values

_MAX_TEXTS = 30
# A database may tell case apart, so each is also sought with a capital and in capitals.
_STEMS = ("error", "erreur", "fail", "fallo", "fallid", "échec", "echec", "échou", "exception", "excepci")
_LAST = names.pattern("", "last ultim[oa] dernier derniere")
_RECENT = timedelta(days=10)
_TOO_VARIED = "It has too many different texts to tell which are of failures."


@dataclass(frozen=True)
class Failure:
    """One sign of failure, and the rows that have it and no earlier one."""

    field: Field
    # Completes "3 rows have".
    sign: str
    conditions: Sequence[Condition]
    # The state, if that is the sign.
    state: State | None = None


@dataclass
class Failures:
    """The signs of failure that an entity's rows have. Some may prove to have no rows."""

    signs: list[Failure] = field(default_factory=list)
    # The fields for errors that could not be read, each with the reason.
    unread: dict[Field, str] = field(default_factory=dict)

    @property
    def absent(self) -> list[Condition]:
        """The conditions that a row has none of the signs."""
        conditions: list[Condition] = []
        for each in self.signs:
            if each.state:
                conditions.append(Filter(field=each.field.name, op="ne", value=each.state.filter.value))
            else:
                conditions.append(Not([one for one in each.conditions if one not in conditions]))
        return conditions


async def read_failures(inspection: Inspection) -> Failures:
    """Reads an entity's signs of failure. Pass it to `Inspection.shared`."""
    found = Failures()
    if names.has(names.CATALOGUES, inspection.entity.name):
        return found
    states = await inspection.shared(read_states)
    fields = plain_fields(inspection)
    unmended = [_is_not_set(each) for each in fields if _is_flag(each) and names.has(meanings.MENDED, each.name)]
    for state_field in states.fields:
        earlier = found.absent
        for state in _failed_states(inspection, state_field):
            sign = f"{state_field.field.name} {state.name}"
            found.signs.append(Failure(state_field.field, sign, [state.filter, *earlier, *unmended], state))

    listed = [each.field for each in states.fields]
    of_errors = [each for each in fields if meanings.records_errors(each) and each not in listed]
    flags = [each for each in of_errors if _is_flag(each)]
    # A flag says whether the text beside it still holds.
    others = flags or _error_fields(of_errors) + _outcome_texts(fields, listed + of_errors, states.texts)
    main = next((each for each in states.fields if each.is_certain), None)
    for each in others:
        # In a replay, the queries that follow would not be the recorded ones.
        if MASKED in (*states.unread.values(), *found.unread.values()):
            found.unread[each] = BY_MASKED
            continue
        try:
            await _add_sign(inspection, found, each, main, unmended)
        except RequestError as error:
            found.unread |= dict.fromkeys(refused_fields(error, [each]), NOT_QUERYABLE)
    return found


def _is_flag(candidate: Field) -> bool:
    return kind_of(candidate.data_type) is Kind.BOOLEAN


def _is_not_set(flag: Field) -> Filter:
    return Filter(field=flag.name, op="ne", value=True)


def _failed_states(inspection: Inspection, state_field: StateField) -> list[State]:
    states = state_field.states
    if len(states) > 2 and not state_field.dates and all(state.rows == 1 for state in states):
        # It is the list of the states.
        return []
    failed = [state for state in states if state.meaning is Meaning.FAILED]
    is_queue = names.has(names.QUEUES, inspection.entity.name)
    return failed + [
        each for each in states if each.meaning is Meaning.REJECTED and (is_queue or _is_new(each, states))
    ]


def _is_new(state: State, states: Sequence[State]) -> bool:
    """Returns whether a state's rows are all from the last part of the history. Routine refusals come all along."""
    for date, span in state.spans.items():
        ends = [time.clock for each in states for time in map(real_time, each.spans[date][:2]) if time]
        first = real_time(span.first)
        if first and span.filled == state.rows:
            return max(ends) - first.clock <= min(_RECENT, (max(ends) - min(ends)) / 4)
    return False


def _error_fields(fields: Sequence[Field]) -> list[Field]:
    """Returns the texts and the codes of errors, the messages first. A number must be called a code: Errors counts."""
    texts = [each for each in fields if kind_of(each.data_type) is Kind.TEXT]
    codes = []
    for each in fields:
        if kind_of(each.data_type) is Kind.INTEGER and names.has(names.pattern("cod"), each.name):
            codes.append(each)
    return sorted(texts, key=lambda each: not names.has(names.TEXT, each.name)) + codes


def _outcome_texts(fields: Sequence[Field], taken: Sequence[Field], varied: Sequence[Field]) -> list[Field]:
    """Returns the texts such as ResultMessage, which tell of success too."""
    texts = []
    for each in fields:
        is_about_outcome = any(names.has(wanted, each.name) for wanted in (names.STATE, names.OUTCOME))
        tells = (is_about_outcome and names.has(names.TEXT, each.name)) or names.has(names.RESPONSE, each.name)
        if kind_of(each.data_type) is Kind.TEXT and each not in taken and (tells or each in varied):
            texts.append(each)
    return texts


async def _add_sign(
    inspection: Inspection, found: Failures, source: Field, main: StateField | None, unmended: Sequence[Condition]
) -> None:
    others = [*found.absent, *unmended]
    if _is_flag(source):
        found.signs.append(Failure(source, f"{source.name} set", [Filter(field=source.name, value=True), *others]))
        return
    filled = [Filter(field=source.name, op="ne", value=None)]
    values = await _commonest(inspection, source, [*filled, *others])
    masked_rows = sum(each.rows for each in values.values if is_pseudonym(each.value))
    # A masked text may be "OK". That is unlikely in a field for errors which most rows leave empty.
    if masked_rows and (not meanings.records_errors(source) or 4 * masked_rows > await inspection.row_count()):
        found.unread[source] = MASKED
        return
    if meanings.records_errors(source):
        conditions = _of_errors(source, values)
    else:
        conditions = await _of_outcomes(inspection, source, values, others)
    if conditions is None:
        found.unread[source] = _TOO_VARIED
    if not conditions:
        return
    if main:
        unfinished = await _unfinished(inspection, main, source, conditions, others)
        if not unfinished:
            return
        conditions.append(Filter(field=main.field.name, op="in", value=[each.filter.value for each in unfinished]))
    found.signs.append(Failure(source, f"an error in {source.name}", [*conditions, *others]))


async def _commonest(inspection: Inspection, source: Field, conditions: Sequence[Condition]) -> Commonest:
    inspection.count_query()
    return await commonest_values(inspection.client, inspection.table, source, take=_MAX_TEXTS, conditions=conditions)


def _of_errors(source: Field, values: Commonest) -> list[Condition] | None:
    """Returns the conditions that a field for errors holds one: none if it never does, and None if in doubt."""
    harmless = [each for each in values.values if meanings.says_no_failure(str(each.value))]
    if len(values.values) == _MAX_TEXTS and not values.is_all and any(each.rows == 1 for each in harmless):
        # More such texts may follow, as "0 errors in 15 lines" does "0 errors in 14 lines".
        return None
    if len(harmless) == len(values.values):
        return [] if len(harmless) < _MAX_TEXTS else None
    return _none_of(source, [None, *(each.value for each in harmless)])


async def _of_outcomes(
    inspection: Inspection, source: Field, values: Commonest, others: Sequence[Condition]
) -> list[Condition] | None:
    """Returns the conditions that a text tells of a failure: none if it never does, and None if in doubt."""
    if len(values.values) < _MAX_TEXTS:
        failing = [each.value for each in values.values if meanings.says_failure(each.value)]
        return [Filter(field=source.name, op="in", value=failing)] if failing else []
    spellings = [spelling for stem in _STEMS for spelling in (stem, stem.capitalize(), stem.upper())]
    mentions = AnyOf([[Filter(field=source.name, op="contains", value=each)] for each in spellings])
    values = await _commonest(inspection, source, [mentions, *others])
    harmless = [each for each in values.values if not meanings.says_failure(each.value)]
    if len(values.values) == _MAX_TEXTS and (len(harmless) == _MAX_TEXTS or any(each.rows == 1 for each in harmless)):
        return None
    if len(harmless) == len(values.values):
        return []
    return [mentions, *_none_of(source, [each.value for each in harmless])]


def _none_of(source: Field, values: Sequence[Any]) -> list[Condition]:
    return [Filter(field=source.name, op="ne", value=value) for value in values]


async def _unfinished(
    inspection: Inspection,
    main: StateField,
    source: Field,
    has_error: Sequence[Condition],
    others: Sequence[Condition],
) -> list[State]:
    """Returns the states in which an error still holds. In the others, a row has since succeeded."""
    columns = {"Failed": CountIf(has_error)}
    groups = await summarize(inspection, columns, others, by=main.field, take=len(main.states))
    errors = {main.state_of(group.value): group.cells["Failed"] for group in groups}
    commonest = max(main.states, key=lambda state: state.rows)
    are_kept = any(errors.get(state) for state in main.states if state is commonest or state.meaning is Meaning.FINAL)
    unfinished = []
    for state in main.states:
        if not errors.get(state) or state.meaning is Meaning.FINAL:
            continue
        if state.meaning in (Meaning.RESTING, Meaning.ACTIVE):
            holds = not names.has(_LAST, source.name)
        elif state.meaning not in (Meaning.UNFAMILIAR, Meaning.STAGE, Meaning.RECEIVED) or len(main.states) == 1:
            holds = True
        else:
            # Where rows keep an old error, a bare code stands for failure only if its rows have one as a rule.
            holds = state is not commonest and (not are_kept or 2 * errors[state] > state.rows)
        if holds:
            unfinished.append(state)
    return unfinished
