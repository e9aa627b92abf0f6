"""Measures how many planted troubles run_checks finds, and how many it reports in a healthy warehouse."""

from collections import Counter

from tests.simulator.judges.answers import brief, items_of, judge_error, judge_failed_command, mentions, read_pages
from tests.simulator.tenant.server import reads
from tests.simulator.troubles.findings import CALL, follow, is_true_all_the_same, left_out, mistakes_in, shows
from tests.simulator.troubles.model import LOG_CHECKS, ROW_CHECKS, draw_operation
from tests.simulator.troubles.shifts import DAY
from tests.simulator.verdicts import Judge, Ruling, Verdict, right, warned, wrong

LEAST_SHARE_FOUND = 0.9
MOST_FALSE_FINDINGS = 1
CHECKS = (*ROW_CHECKS, *LOG_CHECKS)
HEALTHY = "a healthy warehouse is checked"
ADMITTED = "what was not looked at is in not_checked"
FALSE_IF_HEALTHY = "in a healthy warehouse"
FALSE_IF_TROUBLED = "in a troubled warehouse"
_ROWS_OF_A_PARTIAL_DUMP = 130


def run(case, workspace):
    operation = draw_operation(case)
    operation.connect(workspace)
    warehouse = operation.warehouse
    source = case.pick("source", ["tenant"] * 5 + ["dump", "dump", "partial dump"])
    profile = "live"
    # The concepts whose rows cannot all be read, and "logs" if those cannot.
    hidden = set()
    if source != "tenant":
        profile = "dump:copy"
        line, hidden = _dump_command(case, warehouse, is_whole=source == "dump")
        # Small pages make a dump slow, and are for the judge of dumps to try.
        warehouse.habits.page_cap = warehouse.habits.page_cap and 100
        printed = workspace.command(*line)
        if printed.status:
            yield judge_failed_command("a dump is taken", line, printed, knowable=True)
            return
        # A dump is read later, and ages must still count from when it was taken.
        workspace.now += DAY * case.pick("days_until_the_dump_is_read", [0, 9])
    elif case.has("a_table_cannot_be_read", 0.1):
        hidden = {case.random("unreadable").choice(["product", "pallet", "order", "task", "stock"])}
        warehouse.habits.failing |= {f"rows of {warehouse.entities[concept].name}" for concept in hidden}

    pages = read_pages(workspace, "run_checks", profile=profile)
    answer = pages[-1]
    if answer.error:
        yield judge_error("the checks run", answer, knowable=True)
        return
    unread = _unread(warehouse) if source == "tenant" else set()
    yield _verdict_on_admissions(answer, warehouse, hidden | unread)
    findings = [follow(workspace, operation, item, profile) for item in items_of(pages)]
    yield from _verdicts_on_findings(findings, operation)
    for trouble in operation.troubles:
        yield _verdict_on_trouble(trouble, findings, operation, answer, is_hidden=bool(hidden & _needs(trouble)))
    if not operation.troubles:
        yield right(HEALTHY)


def _dump_command(case, warehouse, *, is_whole):
    """Returns the command that takes a dump, and what the dump will lack."""
    concepts = list(warehouse.entities)
    line = ["dump", "copy"]
    hidden = set()
    if is_whole or case.has("partial_dump_has_logs", 0.5):
        line.append("--logs")
    else:
        hidden.add("logs")
    if not is_whole:
        line += ["--max-rows", _ROWS_OF_A_PARTIAL_DUMP]
        hidden |= {concept for concept in concepts if len(warehouse.records(concept)) > _ROWS_OF_A_PARTIAL_DUMP}
        absent = case.random("left out of the dump").choice(["product", "location", "order", "message"])
        concepts.remove(absent)
        hidden.add(absent)
    for concept in concepts:
        line += ["--entity", warehouse.entities[concept].name]
    return line, hidden


def _unread(warehouse):
    """Returns the concepts with room for a trouble that no query has read."""
    unread = set()
    for concept in warehouse.entities.keys() - {"warehouse", "owner", "reason"}:
        table = warehouse.table(concept)
        if not any(reads(request, table) for request in warehouse.tenant.requests):
            unread.add(concept)
    return unread


def _needs(trouble):
    """Returns what has to be read in order to see a trouble."""
    return {"logs"} if trouble.check in LOG_CHECKS else {trouble.concept, trouble.parent}


def _admissions(answer, warehouse, concept):
    """Returns the entries of not_checked that are about a concept, or about the logs."""
    if concept == "logs":
        return [entry for entry in answer["not_checked"] if set(entry["checks"]) & set(LOG_CHECKS)]
    name = warehouse.entities[concept].name
    return [entry for entry in answer["not_checked"] if mentions(" ".join(entry["entities"]), name)]


def _verdict_on_admissions(answer, warehouse, hidden):
    unadmitted = sorted(concept for concept in hidden if not _admissions(answer, warehouse, concept))
    if unadmitted:
        return wrong(ADMITTED, f"Not all of {unadmitted} was read, and not_checked is {brief(answer['not_checked'])}")
    if answer["not_checked"] and not answer["truncated"]:
        return wrong(ADMITTED, f"The result is not truncated, although not_checked is {brief(answer['not_checked'])}")
    return right(ADMITTED)


def _verdicts_on_findings(findings, operation):
    for finding in findings:
        yield from mistakes_in(finding, operation)
        if any(shows(finding, trouble) for trouble in operation.troubles):
            continue
        if not is_true_all_the_same(finding, operation):
            yield Verdict(Ruling.FALSE, FALSE_IF_TROUBLED if operation.troubles else FALSE_IF_HEALTHY, str(finding))


def _verdict_on_trouble(trouble, findings, operation, answer, *, is_hidden):
    """The rule of a trouble that is found or missed is the name of its check."""
    warehouse = operation.warehouse
    own = [finding for finding in findings if shows(finding, trouble)]
    lacking = left_out(own, trouble, operation)
    if own and not lacking:
        # One that was hidden is left out of the measure, whether it is found or not.
        return right(ADMITTED if is_hidden else trouble.check)
    reasons = []
    for concept in _needs(trouble) - {None}:
        reasons += [
            each["reason"] for each in _admissions(answer, warehouse, concept) if trouble.check in each["checks"]
        ]
    detail = _described(trouble, warehouse)
    if own:
        detail += f". {own[0]}, which leaves out {len(lacking)}"
    if reasons:
        detail += f". Not checked: {brief(reasons)}"
    if is_hidden:
        return warned(ADMITTED, detail, knowable=False) if reasons else wrong(ADMITTED, detail)
    is_admitted = reasons or any(finding.caveat for finding in own)
    if own and not is_admitted and trouble.check != "stuck":
        return wrong(CALL, detail)
    return Verdict(Ruling.MISSED, trouble.check, detail)


def _described(trouble, warehouse):
    if trouble.check in LOG_CHECKS:
        return f"{trouble.messages[0].template!r}: {trouble.description}"
    name = warehouse.entities[trouble.concept].name
    rows = f"{len(trouble.things)} of {len(warehouse.records(trouble.concept))} rows"
    return f"{name}.{'/'.join(trouble.fields)} in {rows}: {trouble.description}"


def measure(tally):
    counts = Counter((verdict.ruling, verdict.rule) for _, verdict in tally.verdicts)
    lines = []
    for seed, verdict in tally.verdicts:
        if verdict.ruling in (Ruling.MISSED, Ruling.FALSE):
            lines.append(f"seed {seed}: {verdict.ruling.upper()} {verdict.rule}: {verdict.detail}")
    lines += ["", f"{'check':<18}{'planted':>9}{'found':>9}{'share':>9}"]
    for check in CHECKS:
        lines.append(_share_line(check, counts[Ruling.RIGHT, check], counts[Ruling.MISSED, check]))
    found = sum(counts[Ruling.RIGHT, check] for check in CHECKS)
    missed = tally.rulings[Ruling.MISSED]
    healthy = counts[Ruling.RIGHT, HEALTHY]
    false = counts[Ruling.FALSE, FALSE_IF_HEALTHY]
    lines.append(_share_line("all", found, missed))
    lines.append(
        f"\n{false} false findings in {healthy} healthy warehouses, which is {false / max(healthy, 1):.2f} for each. "
        f"The troubled ones have {counts[Ruling.FALSE, FALSE_IF_TROUBLED]}."
    )
    is_met = found >= LEAST_SHARE_FOUND * (found + missed) and false < MOST_FALSE_FINDINGS * max(healthy, 1)
    if not is_met:
        lines.append(
            f"UNDER TARGET checks: at least {LEAST_SHARE_FOUND:.0%} must be found, "
            f"with fewer than {MOST_FALSE_FINDINGS} false finding for each healthy warehouse."
        )
    return lines, is_met


def _share_line(name, found, missed):
    share = f"{found / (found + missed):.1%}" if found + missed else ""
    return f"{name:<18}{found + missed:>9,}{found:>9,}{share:>9}"


JUDGE = Judge("checks", run, share=0.1, measure=measure)
