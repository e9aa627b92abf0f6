"""Holds one finding of run_checks against the planted troubles, by what its call really lists."""

from dataclasses import dataclass

from tests.simulator.judges.answers import brief, items_of, mentions, read_pages
from tests.simulator.tenant.tables import fingerprint
from tests.simulator.troubles.model import LOG_CHECKS
from tests.simulator.troubles.shifts import DAY
from tests.simulator.troubles.states import LIFECYCLES
from tests.simulator.verdicts import warned, wrong

COUNT = "a finding's count is what its call lists"
CALL = "a finding's call lists its trouble and nothing else"
FIELD = "a finding names the entity and the field of its trouble"


@dataclass(frozen=True)
class Finding:
    """An item of the result, with the true records or log entries that its call lists."""

    item: dict
    listed: list
    # The error of its call, if that failed.
    error: str = ""
    # What its call said, if that admitted to lacking something.
    caveat: str = ""

    @property
    def check(self):
        return self.item["check"]

    def __str__(self):
        return f"{self.check} on {self.item['entity']}.{self.item['field']}: {self.item['what']}"


def follow(workspace, operation, item, profile):
    """Makes a finding's call, and tells which records or entries it gives."""
    call = item["call"]
    paging = {"max_results": 1000, "context_lines": 0} if call["tool"] == "search_logs" else {"limit": 1000}
    pages = read_pages(workspace, call["tool"], **call["arguments"] | paging | {"profile": profile})
    if pages[-1].error:
        return Finding(item, [], f"{pages[-1]} gave {pages[-1].error}: {pages[-1].said}")
    if item["check"] in LOG_CHECKS:
        listed = [operation.entries_by_place[hit["file"], hit["line"]] for hit in items_of(pages)]
    else:
        listed = _things(operation.warehouse, item["entity"], items_of(pages))
    return Finding(item, listed, caveat=pages[-1].said if pages[-1]["truncated"] else "")


def _things(warehouse, entity_name, rows):
    """Returns the record of each row, or None for one that is not the entity's. Rows may lack some fields."""
    names = {name for row in rows for name in row}
    by_row = {}
    for concept, entity in warehouse.entities.items():
        for thing in warehouse.records(concept) if entity.name == entity_name else []:
            cells = {name: value for name, value in warehouse.row_json(thing).items() if name in names}
            by_row.setdefault(fingerprint(cells), []).append(thing)
    things = []
    for row in rows:
        alike = by_row.get(fingerprint(row))
        things.append(alike.pop() if alike else None)
    return things


def shows(finding, trouble):
    """Returns whether a finding lists anything of a trouble."""
    if finding.check != trouble.check:
        return False
    if trouble.check in LOG_CHECKS:
        return any(entry.message in trouble.messages for entry in finding.listed)
    return any(thing in trouble.things for thing in finding.listed)


def is_true_all_the_same(finding, operation):
    """Returns whether a finding that shows no trouble of its own check still cannot be called false."""
    if not finding.listed:
        return False
    if finding.check in LOG_CHECKS:
        # By chance, a rare error may really come for the first time.
        messages = {entry.message for entry in finding.listed}
        since = operation.warehouse.clocks.now - DAY
        is_new = not any(entry.message in messages and entry.instant < since for entry in operation.entries)
        return finding.check == "new_errors" and is_new
    # Rows that failed days ago are stuck too.
    failed = [thing for trouble in operation.troubles if trouble.check == "failed" for thing in trouble.things]
    return finding.check == "stuck" and all(thing in failed for thing in finding.listed)


def mistakes_in(finding, operation):
    """Yields a verdict for each way in which a finding misleads, whether or not it is a false one."""
    call = brief(finding.item["call"], 600)
    if finding.error:
        yield wrong(CALL, f"{finding}, but {finding.error}")
        return
    if finding.item["count"] != len(finding.listed):
        detail = f"{finding} has the count {finding.item['count']}, and lists {len(finding.listed)} with {call}"
        is_admitted = finding.caveat and len(finding.listed) < finding.item["count"]
        yield warned(COUNT, f"{detail}: {finding.caveat}", knowable=True) if is_admitted else wrong(COUNT, detail)
    if None in finding.listed:
        yield wrong(CALL, f"{finding}, and {call} lists something else than rows of that entity")
        return
    for trouble in operation.troubles:
        if not shows(finding, trouble):
            continue
        if others := [each for each in finding.listed if not _belongs(each, trouble)]:
            yield wrong(CALL, f"{finding} also lists {len(others)} such as {others[0]}, with {call}")
        if trouble.check in LOG_CHECKS or trouble.check == "stuck":
            continue
        if not any(mentions(finding.item["field"] or "", name) for name in trouble.fields):
            yield wrong(FIELD, f"{finding}, and the trouble is in {trouble.fields}")


def _belongs(listed, trouble):
    if trouble.check in LOG_CHECKS:
        return listed.message in trouble.messages
    if trouble.check == "stuck" and listed.concept == trouble.concept:
        # Where lateness begins is a matter of judgement, but a thing that has arrived is not stuck.
        return listed.state in [*LIFECYCLES[listed.concept].passing, "failed"]
    return listed in trouble.things


def left_out(findings, trouble, operation):
    """Returns the records or entries of a trouble that none of its findings lists."""
    listed = {id(each) for finding in findings for each in finding.listed}
    if trouble.check == "new_errors":
        since = operation.warehouse.clocks.now - DAY
        whole = [entry for entry in operation.entries if entry.message in trouble.messages and entry.instant > since]
    elif trouble.check in LOG_CHECKS:
        # Which of a line's entries best show that it stopped or slowed is left to the check.
        whole = []
    else:
        whole = trouble.things
    return [each for each in whole if id(each) not in listed]
