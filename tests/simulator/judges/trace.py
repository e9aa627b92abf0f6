"""Judges the rows of a trace: that they are the related ones, and that whatever is missing shows in its flags."""

from collections import Counter
from dataclasses import dataclass

from tests.simulator.judges.answers import brief, judge_error, mentions
from tests.simulator.tenant.tables import fingerprint
from tests.simulator.verdicts import Judge, right, warned, wrong
from tests.simulator.warehouse.concepts import CONCEPTS
from tests.simulator.warehouse.links import reach
from tests.simulator.warehouse.model import draw_warehouse

TRACED = ("order", "order", "pallet", "pallet", "location", "location", "product", "delivery head")
# The limits of a trace: the rows of one entity, and the entities of a tenant that is read whole.
MAX_ROWS = 25
MAX_ENTITIES = 38
ALL_ROWS = "a trace has every related row"


@dataclass(frozen=True)
class TraceQuestion:
    arguments: dict
    # The records that the arguments mean.
    starts: list


def run(case, workspace):
    warehouse = draw_warehouse(case)
    broken = case.pick("failing_endpoint", [None] * 12 + ["rows", "fields", "search"])
    if broken == "search":
        warehouse.habits.failing.add("search")
    elif broken:
        entity = case.random("failing entity").choice(list(warehouse.entities.values()))
        warehouse.habits.failing.add(f"{broken} of {entity.name}")
    warehouse.connect(workspace)
    for number in range(3):
        question = draw_trace_question(case.random(f"trace {number}"), warehouse)
        yield from judge_trace(warehouse, question, workspace.call("trace_code", **question.arguments))


def draw_trace_question(random, warehouse):
    concept = random.choice(TRACED)
    # A trace ignores the case of its code, so it cannot start from one of two that differ only by that.
    if concept not in warehouse.entities or _has_case_twins(warehouse.records(concept)):
        concept = "order"
    # The first of each kind is the one that a story makes busy or large.
    record = random.choice([warehouse.records(concept)[0], random.choice(warehouse.records(concept))])
    entity = warehouse.entities[concept]
    arguments = {"code": record.code, "depth": random.choice([1, 2, 2, 3])}
    way = random.choice(["code", "code", "code in lower case", "entity", "id", "filters"])
    if way == "id" and entity.id and entity.id.type == "Guid":
        return TraceQuestion(arguments | {"code": str(warehouse.id_of(record))}, [record])
    if way in ("id", "filters") and concept in warehouse.story.reused:
        column = entity.links[CONCEPTS[concept].scope].columns[0]
        filters = [{"field": column.name, "value": warehouse.row_json(record)[column.name]}]
        return TraceQuestion(arguments | {"entity_type": entity.name, "filters": filters}, [record])
    candidates = warehouse.records()
    if way == "entity":
        arguments["entity_type"] = entity.name
        candidates = warehouse.records(concept)
    if way == "code in lower case":
        arguments["code"] = record.code.lower()
    return TraceQuestion(arguments, [other for other in candidates if other.code == record.code])


def _has_case_twins(records):
    codes = {record.code for record in records}
    return len({code.lower() for code in codes}) < len(codes)


def judge_trace(warehouse, question, answer):
    if answer.error:
        yield judge_error(ALL_ROWS, answer, knowable=not _is_failing(warehouse))
        return
    by_row = warehouse.records_by_row()
    shown = [by_row.get((item["entity"], fingerprint(item["row"]))) for item in answer["items"]]
    if None in shown or len(set(shown)) < len(shown):
        yield wrong("a trace shows the tenant's rows, once each", f"{answer} gave {brief(answer['items'], 600)}")
        return
    depth = question.arguments["depth"]
    related = reach(warehouse.records(), warehouse.parents, question.starts, depth)
    possible = reach(warehouse.records(), warehouse.possible_parents, question.starts, depth)
    if _is_failing(warehouse) and not any(start in shown for start in question.starts):
        # The trace then starts from the rows that mention the code, which are one link further out.
        further = (warehouse.parents, warehouse.possible_parents)
        reached = [reach(warehouse.records(), parents, question.starts, depth + 1) for parents in further]
        yield _judge_strangers(warehouse, answer, shown, *reached)
    else:
        yield _judge_strangers(warehouse, answer, shown, related, possible)
    if all(record in shown for record in related):
        yield _judge_flags(warehouse, answer, possible)
    else:
        yield _judge_missing(warehouse, answer, shown, related, possible)


def _judge_strangers(warehouse, answer, shown, related, possible):
    rule = "a trace has no unrelated row"
    strangers = [record for record in shown if record not in related and not _is_like_a_hold(warehouse, record, shown)]
    if not strangers:
        return right(rule)
    for record in strangers:
        if record not in possible or not _warns_of_ambiguity(warehouse, answer, possible):
            item = answer["items"][shown.index(record)]
            return wrong(rule, f"{answer} shows {record}, as '{item['link']}': {brief(item['row'])}. {answer.said}")
    return warned(rule, f"{answer}: {answer.said}", knowable=False)


def _is_like_a_hold(warehouse, record, shown):
    """Under an invented name, nothing tells an attachment of a parent from a hold on it."""
    is_unnamed = record.concept == "attachment" and "unfamiliar_nouns" in warehouse.case.traits
    return is_unnamed and record.parents["object"] in shown


def _warns_of_ambiguity(warehouse, answer, possible):
    """Returns whether a warning names an ambiguous link that the trace had to follow."""
    for record, steps in possible.items():
        for step in steps:
            if step.link and step.link.is_ambiguous:
                child = step.origin if step.is_upward else record
                names = [step.link.code.name, warehouse.entities[child.concept].name]
                if any(mentions(answer.said, name) for name in names):
                    return True
    return False


def _judge_missing(warehouse, answer, shown, related, possible):
    """Rules on a trace that lacks rows. It must be flagged, and must name the entity of each."""
    crowded = _crowded_concepts(possible)
    verdict = warned(ALL_ROWS, f"{answer} gave {_flags(answer)}", knowable=False)
    for record, steps in _first_missing(related, shown):
        is_ambiguous = all(_is_in_doubt(step, related) for step in steps)
        if is_ambiguous and _warns_of_ambiguity(warehouse, answer, possible):
            continue
        name = warehouse.entities[record.concept].name
        row = f"{name} {brief(warehouse.row_json(record))}"
        detail = f"{answer} lacks {row}{_how(warehouse, steps[0])}, with {_flags(answer)}"
        is_named = name in _not_searched(answer) or mentions(answer.said, name) or "query_limit" in answer.codes
        is_named |= "No other entity was searched" in answer.said
        if origin := steps[0].origin:
            # Without its fields, nothing says which of them is the key that others point to.
            is_unknown = f"fields of {warehouse.entities[origin.concept].name}" in warehouse.habits.failing
            is_named |= is_unknown and "Metadata API failed" in answer.said
        # A warning that lists where a code was looked for in mixed case names the other entities by leaving them out.
        if steps[0].origin is None and record.code != answer.arguments["code"] and "in mixed case" in answer.said:
            is_named |= not mentions(answer.said, name)
        if not (_is_flagged(answer) and is_named):
            return wrong(ALL_ROWS, detail)
        if not _is_failing(warehouse) and record.concept not in crowded:
            verdict = warned(ALL_ROWS, detail, knowable=True)
    return verdict


def _is_in_doubt(step, related):
    """Returns whether a step is by an ambiguous link, or goes down from a row that is a descendant only by such."""
    if step.link is None or step.link.is_ambiguous:
        return step.link is not None
    descents = [each for each in related[step.origin] if not each.is_upward]
    return not step.is_upward and all(_is_in_doubt(each, related) for each in descents)


def _first_missing(related, shown):
    """Yields each missing record that the trace has come up to, with its steps. Those beyond need no other excuse."""
    arrived = {None}
    for record, all_steps in related.items():
        steps = [step for step in all_steps if step.origin in arrived]
        if steps and record in shown:
            arrived.add(record)
        elif steps:
            yield record, steps


def _judge_flags(warehouse, answer, possible):
    """Rules on a trace that lacks no row."""
    entities = len(warehouse.tenant.tables)
    if not _is_flagged(answer):
        if entities > MAX_ENTITIES and len(_not_searched(answer)) > entities / 3:
            detail = f"{answer} left {len(_not_searched(answer))} of {entities} entities, with {_flags(answer)}"
            return wrong("a trace's limits show in its flags", detail)
        if answer["total"] != len(answer["items"]):
            return wrong("a trace's total is right", f"{answer} gave {len(answer['items'])} rows, {_flags(answer)}")
    if answer["truncated"]:
        is_limited = _is_failing(warehouse) or _crowded_concepts(possible) or entities > MAX_ENTITIES
        return warned("a whole trace is not truncated", f"{answer} gave {_flags(answer)}", knowable=not is_limited)
    return right(ALL_ROWS)


def _is_failing(warehouse):
    return bool(warehouse.habits.failing - {"search"})


def _crowded_concepts(records):
    return [concept for concept, count in Counter(record.concept for record in records).items() if count > MAX_ROWS]


def _not_searched(answer):
    return [name for each in answer["not_searched"] for name in each["names"] if name != "the logs"]


def _is_flagged(answer):
    return answer["truncated"] and answer["total"] is None


def _flags(answer):
    return f"total {answer['total']}, truncated {answer['truncated']}. {answer.said}"


def _how(warehouse, step):
    if step.origin is None:
        return ", which has the code"
    origin = f"{warehouse.entities[step.origin.concept].name} {brief(warehouse.row_json(step.origin))}"
    columns = "+".join(column.name for column in step.link.columns)
    return f", {'the parent' if step.is_upward else 'a child'} by {columns} of {origin}"


JUDGE = Judge("trace", run, share=0.3)
