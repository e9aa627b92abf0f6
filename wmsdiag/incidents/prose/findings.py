"""Reads one anomaly: which calls it tells of, and which of them went wrong in which way."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from wmsdiag.base.jsontext import Object
from wmsdiag.incidents.prose import words
from wmsdiag.incidents.prose.calls import WrittenCall, calls_in, needs_no_arguments, required_by
from wmsdiag.incidents.prose.lines import Line
from wmsdiag.incidents.prose.observations import Account, Observation, expectation_of, observation_of
from wmsdiag.incidents.prose.passage import Passage, without_quotes
from wmsdiag.incidents.prose.tables import with_quoted_tables
from wmsdiag.incidents.prose.words import Role
from wmsdiag.tools.registry import TOOLS

_TOLD: tuple[Role, ...] = ("plain", "call", "observed")
# A tool that is named after one of these is where something comes from, and not what the sentence is about.
_IN_PASSING = re.compile(r"\b(?:par|by|from|as|comme|como|por|selon|segun|via|to|vers|use|utiliser|usar|que|that)\W*$")


@dataclass
class ReportedCall:
    """A call that a report tells of."""

    tool: str
    line: int
    # None if the report does not give them all.
    args: Object | None
    # What keeps them from being read, and those that could be.
    problem: str = ""
    known: Object = field(default_factory=dict)
    # True if the report says that it worked, or makes it to check another.
    is_control: bool = False
    observation: Observation | None = None
    expect: Object | None = None
    # What the report says that it gave, and that it should have given.
    told: str = ""
    expected: str = ""
    heading: str = ""
    has_observed_label: bool = False

    @property
    def account(self) -> Account:
        return Account(self.tool, self.known, self.told, self.expected, self.heading)

    def read_again(self) -> "ReportedCall":
        """Returns the call with the symptom that its text has, now that its arguments are known."""
        return replace(self, observation=observation_of(self.account)) if self.observation else self


def calls_of(lines: list[Line]) -> list[ReportedCall]:
    """Returns the anomaly's calls. A tool that is only named is among them if it may be what went wrong."""
    passage = Passage(with_quoted_tables(lines))
    found = calls_in(passage)
    passage.mark_expectations([call.start for call in found])
    written = _about_the_anomaly(passage, found)
    expected = passage.only(["expected"])
    calls: list[ReportedCall] = []
    for each, following in zip(written, [*written[1:], None], strict=False):
        end = following.start if following else len(passage.text)
        call = _reported(passage, each, end, calls)
        own = passage.only(["expected"], each.end, end)
        call.expected = own if re.search(r"\w", own) else expected
        # A heading cannot say which of several calls it is about.
        if sum(passage.roles[other.start] != "control" for other in written) == 1:
            call.heading = lines[0].title
        same = next((other for other in calls if _is_same(other, call)), None)
        if same is None:
            calls.append(call)
        else:
            same.told += f"\n{call.told}"
            same.is_control &= call.is_control or not call.told.strip()
    for index, call in enumerate(calls):
        call.observation = _observation(call, calls[:index])
    is_disputed = bool(re.search(r"\w", expected) or words.WRONG.search(passage.prose))
    is_disputed &= not words.SLOW.search(passage.prose)
    _keep_the_wrong_answers(calls, is_disputed)
    if written:
        _spread(calls, passage.only(_TOLD, 0, written[0].start))
        _keep_the_wrong_answers(calls, is_disputed)
    wrong = [call for call in calls if call.observation]
    if len(wrong) == 1 and wrong[0].observation:
        wrong[0].expect = expectation_of(wrong[0].account, wrong[0].observation)
    if any(call.args is not None or call.problem for call in wrong):
        return [call for call in calls if call.args is not None or call.problem or call.observation]
    return calls


def what_happened(lines: list[Line]) -> str:
    passage = Passage(lines)
    passage.mark_expectations([])
    return passage.only(_TOLD)


def _about_the_anomaly(passage: Passage, found: list[WrittenCall]) -> list[WrittenCall]:
    """Leaves out the calls that are only proposed, and the mentions that are no call of their own."""
    made = [call for call in found if passage.roles[call.start] not in ("expected", "comment")]
    if all(call.is_mention for call in made):
        made = [call for call in found if call in made or (passage.roles[call.start] == "expected" and call.args)]
    spelt_out = {call.tool for call in made if not call.is_mention}
    kept: list[WrittenCall] = []
    for call in made:
        if call.is_mention:
            line = passage.line_at(call.start)
            before = passage.folded[max(0, call.start - 20) : call.start]
            # An error's message often advises another tool.
            is_in_a_message = line.is_quoted or (passage.prose[call.start - 1] == "¤" and before.endswith(" "))
            if call.tool in spelt_out or (is_in_a_message and kept) or _IN_PASSING.search(before):
                continue
            if call.tool not in TOOLS and not observation_of(Account(call.tool, {}, passage.only(_TOLD, call.end))):
                continue
            if _was_called_bare(passage, call, line):
                call.args = {}
        kept.append(call)
    return kept


def _was_called_bare(passage: Passage, call: WrittenCall, line: Line) -> bool:
    if required_by(call.tool):
        return False
    is_whole_call = line.role == "call" and not re.fullmatch(words.TOOL, words.fold(line.label).strip())
    is_whole_call &= words.unmarked(line.text)[len(line.label) :].strip(" :.").endswith(call.tool)
    # A tool that is not found is not found with any arguments.
    is_said = words.NO_ARGUMENTS.search(passage.prose) or words.UNKNOWN_TOOL.search(passage.folded)
    return needs_no_arguments(call.tool) or is_whole_call or bool(is_said)


def _reported(passage: Passage, written: WrittenCall, end: int, earlier: list[ReportedCall]) -> ReportedCall:
    """Reads a call with the text up to the next."""
    line = passage.line_at(written.start)
    call = ReportedCall(written.tool, line.number, written.args, written.problem, written.known)
    lead = passage.prose[passage.sentence_start(written.start) : written.start]
    sentence_end = min(end, passage.sentence_end(written.end))
    rest = without_quotes(passage.only([*_TOLD, "control"], written.end, sentence_end))
    call.is_control = passage.roles[written.start] == "control"
    call.is_control |= bool(words.CHECKING.search(lead) or words.AS_IT_SHOULD.search(rest))
    call.told = passage.only(_TOLD, written.end, end)
    call.has_observed_label = "observed" in passage.roles[written.end : end]
    account = Account(call.tool, call.known, passage.only(_TOLD, written.end, sentence_end))
    at_once = observation_of(account)
    if not (at_once and at_once.is_plainly_wrong):
        call.is_control |= bool(words.WORKS.search(f"{lead} {rest}") or (earlier and words.WHEREAS.search(lead)))
    waiting = next((each for each in reversed(earlier) if not each.is_control and each.args is not None), None)
    if waiting and (call.is_control or written.is_mention) and line.role != "call":
        # After a word about another tool, the text goes on about the call that went wrong.
        roles: tuple[Role, ...] = ("observed",) if call.is_control else _TOLD
        waiting.told += f"\n{passage.only(roles, sentence_end, end)}"
        call.told = account.observed
    return call


def _is_same(one: ReportedCall, other: ReportedCall) -> bool:
    return (one.tool, one.args, one.problem, one.known) == (other.tool, other.args, other.problem, other.known)


def _observation(call: ReportedCall, earlier: list[ReportedCall]) -> Observation | None:
    if call.is_control:
        return None
    observation = observation_of(call.account)
    prose = without_quotes(call.told)
    if observation and observation.is_plainly_wrong and observation.symptom != {"error": "any"}:
        return observation
    if words.SAME.search(prose[:80]) and earlier and earlier[-1].observation:
        call.told = earlier[-1].told
        return observation_of(call.account)
    if call.account.gave_what_was_expected:
        call.is_control = True
        return None
    is_error = observation is not None and observation.kind == "error"
    if not is_error and words.WORKS.search(prose[:80]) and not words.BUT.search(prose):
        call.is_control = True
        return None
    return observation


def _keep_the_wrong_answers(calls: list[ReportedCall], is_disputed: bool) -> None:
    """Drops each answer that is merely quoted, unless it can only be the one that the report disputes."""
    suspects = [call for call in calls if not call.is_control]
    quoted = [call for call in suspects if call.observation and not call.observation.is_plainly_wrong]
    has_plain_fault = any(call.observation and call.observation.is_plainly_wrong for call in suspects)
    for call in quoted:
        is_the_one = len(suspects) == 1 or (len(quoted) == 1 and call is suspects[-1] and call.has_observed_label)
        if has_plain_fault or not (is_disputed and is_the_one):
            call.observation = None
            call.is_control = has_plain_fault


def _spread(calls: list[ReportedCall], opening: str) -> None:
    """Gives a fault to the calls that are listed together with it, and one that is told first to the calls below."""
    for call, following in reversed(list(pairwise(calls))):
        says_nothing = not re.search(r"\w{4}", re.sub(r"(?m)^[\w ]{0,20}:", "", call.told))
        shared = following.observation if says_nothing and not call.is_control and call.args is not None else None
        if shared and (call.tool == following.tool or shared.kind == "error"):
            call.told = following.told
            call.observation = observation_of(call.account)
    if any(call.observation for call in calls):
        return
    suspects = [call for call in calls if not call.is_control]
    suspects = [call for call in suspects if call.args is not None] or suspects
    is_one_tool = len({call.tool for call in suspects}) == 1
    for call in suspects:
        observation = observation_of(replace(call.account, observed=f"{opening}\n{call.told}"))
        if observation and (is_one_tool or observation.kind == "error"):
            call.told = f"{opening}\n{call.told}"
            call.observation = observation
