"""Judges fields that follow links, in columns, filters, orders and groups, by the true parents."""

from collections import Counter
from dataclasses import dataclass, replace

from tests.simulator.judges.answers import brief, items_of, judge_error, judge_failed_command, mentions, read_pages
from tests.simulator.judges.questions import Question, draw_condition
from tests.simulator.tenant.tables import Column, Table, fingerprint
from tests.simulator.verdicts import Judge, right, warned, wrong
from tests.simulator.warehouse.model import draw_warehouse

STARTS = ("stock", "stock", "movement", "movement", "pick", "line", "pallet", "hold")
ROWS = "a linked field has the values of the true parents"
ORDER = "rows are in the order of a linked field"
GROUPS = "groups by a linked field have the true counts"


@dataclass(frozen=True)
class Path:
    """A field of a parent, and the table that an entity would be if that field were its own."""

    column: Column
    table: Table
    # True if a link on the way fits several parents.
    is_ambiguous: bool


def run(case, workspace):
    warehouse = draw_warehouse(case)
    warehouse.connect(workspace)
    profile = "live"
    if case.has("dumped", 0.3):
        profile = "dump:copy"
        line = ["dump", "copy", *(f"--entity={entity.name}" for entity in warehouse.entities.values())]
        printed = workspace.command(*line)
        if printed.status:
            yield judge_failed_command("a dump is taken", line, printed, knowable=True)
            return
    for number in range(3):
        random = case.random(f"path {number}")
        path = _draw_path(random, warehouse)
        conditions = [draw_condition(random, path.table, path.column)] if random.random() < 0.6 else []
        is_ordered = not path.column.members and random.random() < 0.5
        question = Question(conditions, path.column if is_ordered else None, is_descending=random.random() < 0.5)
        arguments = question.arguments(path.table, warehouse.habits) | {"profile": profile}
        fields = [column.name for column in path.table.columns]
        pages = read_pages(workspace, "query_wms_entities", **arguments, fields=fields, order_by=question.order_by)
        yield _judge_rows(pages, path, question, warehouse.habits)
        pages = read_pages(workspace, "count_wms_entities", **arguments, group_by=[path.column.name])
        yield _judge_groups(pages, path, question, warehouse.habits)


def _draw_path(random, warehouse):
    start = warehouse.entities[random.choice(STARTS)]
    entity = start
    links = []
    for _ in range(random.randint(1, 3)):
        targets = warehouse.story.concepts[entity.concept].links
        if not targets:
            break
        role = random.choice([role for role in targets if role in entity.links])
        links.append(entity.links[role])
        entity = warehouse.entities[targets[role]]
    last = random.choice(_mapped([entity.code, entity.code, *entity.facts.values()]))
    column = replace(last, name=".".join([*(link.columns[0].name for link in links), last.name]), is_key=False)
    rows = []
    for record in warehouse.records(start.concept):
        parent = record
        for link in links:
            parent = parent and link.parent_of(parent)
        rows.append(warehouse.row(record) | {column.name: warehouse.row(parent)[last.name] if parent else None})
    table = Table(start.name, start.table_name, [*_mapped(start.columns), column], rows)
    return Path(column, table, any(link.is_ambiguous for link in links))


def _mapped(columns):
    return [column for column in columns if column and column.storage not in ("computed", "jsonb")]


def _judge_rows(pages, path, question, habits):
    if pages[-1].error:
        return judge_error(ROWS, pages[-1], knowable=not path.is_ambiguous)
    columns = {column.name: column for column in path.table.columns}
    rows = question.rows(path.table, habits.database)
    true = [fingerprint(habits.row_json(columns, row)) for row in rows]
    given = [fingerprint(item) for item in items_of(pages)]
    if odd := (Counter(given) - Counter(true)) + (Counter(true) - Counter(given)):
        difference = f"{len(given)} rows for {len(true)}. One that differs: {brief(dict(sorted(next(iter(odd)))))}"
        return _verdict(ROWS, pages, path, difference)
    ranks = {sent: question.rank(habits.database, row) for sent, row in zip(true, rows, strict=True)}
    if [ranks[sent] for sent in given] != [ranks[sent] for sent in true]:
        return _verdict(ORDER, pages, path, brief([item.get(path.column.name) for item in items_of(pages)]))
    return _verdict(ROWS, pages, path)


def _judge_groups(pages, path, question, habits):
    if pages[-1].error:
        return judge_error(GROUPS, pages[-1], knowable=not path.is_ambiguous)
    name = path.column.name
    # A group may show any of the spellings that the database holds equal.
    keys = {}
    for row in path.table.rows:
        keys[fingerprint(habits.row_json({name: path.column}, row))] = habits.database.key(row[name])
    true = Counter(habits.database.key(row[name]) for row in question.rows(path.table, habits.database))
    given = [(keys.get(fingerprint({name: item.get(name)}), item), item["count"]) for item in items_of(pages)]
    if len(given) != len(true) or not all(group in given for group in true.items()):
        return _verdict(GROUPS, pages, path, f"{brief(items_of(pages))}, not {brief(list(true.items()))}")
    if pages[-1]["rows"] not in (None, true.total()):
        return _verdict(GROUPS, pages, path, f"{pages[-1]['rows']} rows, not {true.total()}")
    return _verdict(GROUPS, pages, path)


def _verdict(rule, pages, path, difference=None):
    """An answer may differ from the truth only if it is flagged, or has a warning about the field."""
    last = pages[-1]
    detail = f"{pages[0]} gave {difference or 'the truth'}. {last.said}"
    if last["truncated"] or (difference and mentions(last.said, path.column.name.rpartition(".")[2])):
        return warned(rule, detail, knowable=not path.is_ambiguous)
    return wrong(rule, detail) if difference else right(rule)


JUDGE = Judge("linked-fields", run, share=0.3)
