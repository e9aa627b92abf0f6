"""Judges `dump --around`: that it holds an incident, and that a trace of it gives what the tenant's does."""

from tests.simulator.judges.answers import brief, items_of, judge_error, judge_failed_command, mentions, read_pages
from tests.simulator.tenant.tables import fingerprint
from tests.simulator.verdicts import Judge, right, warned, wrong
from tests.simulator.warehouse.links import reach
from tests.simulator.warehouse.model import draw_warehouse

PROFILE = "dump:incident"
# The limits of `dump --around`: how many links are followed, and the size up to which a table is a hub.
DEPTH = 3
HUB_ROWS = 20


def run(case, workspace):
    warehouse = draw_warehouse(case)
    warehouse.connect(workspace)
    record = warehouse.records(case.pick("subject", ["order", "order", "pallet"]))[0]
    line = ["dump", "incident", "--around", record.code]
    printed = workspace.command(*line)
    if printed.status:
        yield judge_failed_command("a dump is taken", line, printed, knowable=True)
        return
    held = _held_records(workspace, warehouse)
    if None in held:
        yield wrong("a dump holds the tenant's rows", f"The dump around {record.code} has a row that the tenant lacks.")
        return
    starts = [other for other in warehouse.records() if other.code == record.code]
    related = reach(warehouse.records(), warehouse.parents, starts, DEPTH)
    yield _judge_held("a dump around a code has every related row", warehouse, related, held, printed)
    if record.concept == "order" and len(warehouse.records("product")) > HUB_ROWS:
        stock = [each for each in warehouse.records("stock") if each.parents["product"] in related]
        yield _judge_held("a dump around an order has its products' stock", warehouse, stock, held, printed)
    if record.concept == "order":
        others = [each for each in held if each.concept in ("line", "pick") and each not in related]
        rule = "a dump around an order has no other order's rows"
        is_ambiguous = any(link.is_ambiguous for each in related for link, _ in warehouse.parents(each))
        if others and not is_ambiguous:
            yield wrong(rule, f"The dump around {record.code} has {brief(warehouse.row_json(others[0]))}.")
        else:
            yield right(rule)
    yield _judge_same_trace(workspace, record.code)


def _held_records(workspace, warehouse):
    by_row = warehouse.records_by_row()
    held = []
    for entity in warehouse.entities.values():
        pages = read_pages(workspace, "query_wms_entities", entity_type=entity.name, limit=1000, profile=PROFILE)
        if pages[0].error != "not_in_dump":
            held += [by_row.get((entity.name, fingerprint(item))) for item in items_of(pages)]
    return held


def _judge_held(rule, warehouse, expected, held, printed):
    missing = [record for record in expected if record not in held]
    if not missing:
        return right(rule)
    name = warehouse.entities[missing[0].concept].name
    warnings = " ".join(line for line in printed.text.splitlines() if "warning" in line and "Param" not in line)
    detail = f"It lacks {len(missing)} rows, such as {name} {brief(warehouse.row_json(missing[0]))}."
    if mentions(warnings, name):
        return warned(rule, f"{detail} {warnings}", knowable=True)
    return wrong(rule, detail)


def _judge_same_trace(workspace, code):
    rule = "a dump around a code traces it as its tenant does"
    live = workspace.call("trace_code", code=code)
    offline = workspace.call("trace_code", code=code, profile=PROFILE)
    for answer in (live, offline):
        if answer.error:
            return judge_error(rule, answer, knowable=True)
    if offline["coverage"] == "complete":
        return wrong("a dump around a code is partial", f"{offline} has coverage complete.")
    on_tenant = {(item["entity"], fingerprint(item["row"])) for item in live["items"]}
    in_dump = {(item["entity"], fingerprint(item["row"])) for item in offline["items"]}
    # A dump's profile has the default size budget, which the tenant's has not.
    if on_tenant == in_dump or (in_dump < on_tenant and "size_budget" in offline.codes):
        return right(rule)
    entity, row = min(on_tenant ^ in_dump, key=str)
    detail = f"{live} has {len(on_tenant)} rows, and {len(in_dump)} in the dump: {entity} {brief(dict(sorted(row)))}."
    if live["truncated"]:
        return warned(rule, f"{detail} {live.said}", knowable=False)
    return wrong(rule, detail)


JUDGE = Judge("around", run, share=0.07)
