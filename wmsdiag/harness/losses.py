"""Finds the ways in which a new recording of a scenario is worse than the old one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus

from wmsdiag.backends.passing_faults import is_about_the_query, is_same_error
from wmsdiag.base.jsontext import loads_or_text
from wmsdiag.harness import drift
from wmsdiag.harness.results import StepResult
from wmsdiag.harness.selections import Selection, selection_of
from wmsdiag.logs.capture.recorded import LOG_FILES
from wmsdiag.recording.cassette import Cassette
from wmsdiag.recording.interactions import Exchange, Response, SideCall, exchanges
from wmsdiag.wms.contract import Endpoint, contract_with

_TABLE = re.compile(r"Context\.(\w+)")


@dataclass(frozen=True)
class Replayed:
    """A cassette, and what today's scenario and code make of it."""

    cassette: Cassette
    steps: list[StepResult]


def between(old: Replayed, new: Replayed) -> list[str]:
    """A clause for each new error, emptied table and lost log. Other rows and other values are no loss."""
    before = {each.step.number: each for each in old.steps}
    # Where only the new recording gives what a step expects, its author has asked for the change.
    steps = {}
    for after in new.steps:
        number = after.step.number
        if number in before and not _is_mended(before[number], after):
            steps[number] = after
    losses = [*failed_steps(old, new), *_failed_requests(old.cassette, new.cassette, steps)]
    emptied = _emptied_sources(old, new.cassette)
    for number, after in steps.items():
        if number in emptied:
            losses += [f"in step {number}, {name} had rows, and now has none" for name in emptied[number]]
        elif _has_found_something(before[number]) and _has_found_nothing(after):
            losses.append(f"step {number} had rows, and now has none")
    losses += _lost_logs(old.cassette, new.cassette)
    return list(dict.fromkeys(losses))


def of_additions(old: Replayed, new: Replayed) -> list[str]:
    """A clause for each error that was added to a cassette, unless the request or the step accounts for it."""
    known = [each.response for each in exchanges(old.cassette.interactions) if _is_server_error(each.response)]
    losses = failed_steps(old, new)
    for result in new.steps:
        code = result.outcome.error_code
        if code and result.step.awaits(code):
            continue
        for each in result.requests:
            is_unexplained = _is_server_error(each.response) and not is_about_the_query(each.response)
            if is_unexplained and not any(is_same_error(error, each.response) for error in known):
                losses.append(f"in step {result.step.number}, {each.request.path} gives {_described(each.response)}")
    return list(dict.fromkeys(losses))


def failed_steps(old: Replayed, new: Replayed) -> list[str]:
    """A clause for each step that ends in an error which it neither expects nor had before."""
    errors = {each.step.number: each.outcome.error_code for each in old.steps}
    losses = []
    for after in new.steps:
        step = after.step
        code = after.outcome.error_code
        if code not in (None, errors.get(step.number), step.expected_error) and not step.known_failure:
            losses.append(f"step {step.number} now fails with {code}")
    return losses


def _is_mended(before: StepResult, after: StepResult) -> bool:
    if before.outcome.error_code == "cassette_miss":
        return after.status == "passed" and _expects_nothing(after)
    return before.status == "failed" and after.status == "passed"


def _expects_nothing(step: StepResult) -> bool:
    expected = step.step.expect and step.step.expect.result
    if not expected or not _has_found_nothing(step):
        return False
    return any(key in expected for key in ("items", "count", "total"))


def _has_found_something(step: StepResult) -> bool:
    return any(step.outcome.value.get(key) for key in ("items", "total"))


def _has_found_nothing(step: StepResult) -> bool:
    return not step.outcome.failed and not _has_found_something(step)


def _failed_requests(old: Cassette, new: Cassette, steps: dict[int, StepResult]) -> Iterator[str]:
    """Looks at the requests themselves, since a tool may go on without the answer to one."""
    for before, after in drift.pairs(old, new):
        if after.step not in steps:
            continue
        if before is None:
            step = steps[after.step]
            is_expected = step.step.expected_error is not None and step.status == "passed"
            has_failed = _is_server_error(after.response) and not is_expected
        elif before.response.is_success:
            has_failed = not after.response.is_success or (_is_json(before.response) and not _is_json(after.response))
        else:
            has_failed = _is_server_error(after.response) and not is_same_error(before.response, after.response)
        if has_failed:
            yield f"in step {after.step}, {after.request.path} now gives {_described(after.response)}"


def _is_server_error(response: Response) -> bool:
    return response.status >= HTTPStatus.INTERNAL_SERVER_ERROR


def _is_json(response: Response) -> bool:
    return bool(loads_or_text(response.text) != response.text)


def _described(response: Response) -> str:
    if response.is_success:
        return "a reply that is not JSON"
    return response.failure or f"HTTP {response.status}"


@dataclass(frozen=True)
class _Reading:
    """A request for rows that was answered."""

    exchange: Exchange
    # None if the cassette has one tenant, which another may call by another name.
    profile: str | None
    source: str
    selection: Selection
    has_rows: bool

    def includes(self, other: "_Reading") -> bool:
        return self.profile == other.profile and self.selection.includes(other.selection)


def _emptied_sources(old: Replayed, new: Cassette) -> dict[int | None, list[str]]:
    """Returns, for each step, the tables and lists that gave it rows before and give it none now.

    A step's requests to one table are taken together, since a last page can empty while the table only shrinks.
    """
    has_several = len(old.cassette.profiles) > 1 and len(new.profiles) > 1
    earlier = _readings(old.cassette, by_profile=has_several)
    later = _readings(new, by_profile=has_several)
    outdated = {each.step.number for each in old.steps if each.status == "outdated"}
    filled = {(each.exchange.step, each.profile, each.source) for each in later if each.has_rows}
    emptied = defaultdict(list)
    for reading in later:
        step = reading.exchange.step
        if (step, reading.profile, reading.source) in filled:
            continue
        if _had_rows(reading, earlier, later, is_outdated=step in outdated):
            emptied[step].append(reading.source)
    return emptied


def _had_rows(reading: _Reading, earlier: list[_Reading], later: list[_Reading], *, is_outdated: bool) -> bool:
    """True if the old recording shows that a request which now finds nothing would have found rows."""
    step = reading.exchange.step
    on_source = [each for each in earlier if (each.profile, each.source) == (reading.profile, reading.source)]
    same = [each for each in on_source if each.exchange.key == reading.exchange.key]
    if same:
        in_step = [each for each in same if each.exchange.step == step]
        return (in_step or same)[-1].has_rows
    # The rows are still there, so this page lies past their end.
    if any(each.has_rows and reading.includes(each) for each in later):
        return False
    # An earlier release asked the step's question in other words.
    if is_outdated and any(each.has_rows and each.exchange.step == step for each in on_source):
        return True
    return any(each.has_rows and reading.includes(each) for each in earlier)


def _readings(cassette: Cassette, *, by_profile: bool) -> list[_Reading]:
    contracts = {name: contract_with(settings.endpoints) for name, settings in cassette.profiles.items()}
    readings = []
    for each in exchanges(cassette.interactions, logins=False):
        contract = contracts[str(each.profile)]
        endpoint = contract.get(each.request.endpoint or "")
        if endpoint and each.response.is_success:
            profile = each.profile if by_profile else None
            selection = selection_of(each.request, contract)
            readings.append(_Reading(each, profile, _source_name(each), selection, _holds_rows(each, endpoint)))
    return readings


def _source_name(exchange: Exchange) -> str:
    """The table that a query reads. Any other list is named by its address."""
    table = _TABLE.search(exchange.request.body)
    if table:
        return table[1]
    return exchange.request.target


def _holds_rows(exchange: Exchange, endpoint: Endpoint) -> bool:
    reply = loads_or_text(exchange.response.text)
    if endpoint.name == "command":
        return False
    if endpoint.name != "scalar":
        return bool(endpoint.items(reply))
    if isinstance(reply, dict):
        reply = endpoint.find(reply, default=None)
    # False is an answer like any other, though it equals 0.
    return reply is False or bool(reply)


def _lost_logs(old: Cassette, new: Cassette) -> Iterator[str]:
    """Files come and go as logs roll. A whole folder does not, and neither does the right to read a file."""
    before = _LogListing.of(old)
    after = _LogListing.of(new)
    if before is None or after is None:
        return
    if len(after.filled_folders) < len(before.filled_folders):
        for label in sorted(before.filled_folders - after.filled_folders):
            # A profile's only folder has no label.
            folder = f"the log folder {label}".rstrip()
            yield f"{folder} had files, and now gives none"
    for name in sorted(after.unreadable - before.unreadable):
        yield f"the log {name} cannot be read now"


@dataclass(frozen=True)
class _LogListing:
    """What a recording saw of the log folders."""

    # The labels of the folders that had files.
    filled_folders: set[str]
    # The files and subfolders that could not be read.
    unreadable: set[str]

    @classmethod
    def of(cls, cassette: Cassette) -> "_LogListing | None":
        """Returns None if no step looked at the logs."""
        folders = []
        for each in cassette.interactions:
            if isinstance(each, SideCall) and each.kind == LOG_FILES and each.answer:
                folders += each.answer["folders"]
        if not folders:
            return None
        listing = cls(set(), set())
        for folder in folders:
            if folder["files"]:
                listing.filled_folders.add(folder["label"])
            listing.unreadable.update(file["name"] for file in folder["files"] if file["failure"])
            listing.unreadable.update(path["name"] for path in folder["skipped"] if path["cause"])
        return listing
