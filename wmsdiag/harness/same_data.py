"""Lets `record --missing` add an answer to a step only if the step's old questions still have their old answers.

On changed data, a bug could look fixed. The old requests are sent with their real values, and the replies are compared
once masked. This sees only what those requests show: an equal count can be of other rows.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from wmsdiag.backends.passing_faults import is_about_the_query, is_same_error
from wmsdiag.backends.topping_up import NotProven, asking_again
from wmsdiag.base.calls import current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import Object, compact, loads_or_text
from wmsdiag.harness.old_requests import Difference, OldRequests, difference_between
from wmsdiag.linq import guard
from wmsdiag.logs import answering
from wmsdiag.logs.capture.recorded import logs_of, question_of, stored_question
from wmsdiag.logs.questions import Question
from wmsdiag.privacy import vault
from wmsdiag.privacy.pseudonyms import UNMISTAKABLE_PSEUDONYM
from wmsdiag.recording import requests
from wmsdiag.recording.calls import RawCall
from wmsdiag.recording.contents import rows_in
from wmsdiag.recording.interactions import Exchange, Interaction, Request, Response, SideCall, exchanges
from wmsdiag.recording.meaning import frame_of, meaning_of, values_of
from wmsdiag.recording.policy import RecordingPolicy
from wmsdiag.recording.queries import QUERIES, tables_of
from wmsdiag.tools.logs import read_logs
from wmsdiag.tools.session import Session
from wmsdiag.wms import causes
from wmsdiag.wms.contract import REDACTED, Endpoint

if TYPE_CHECKING:
    from wmsdiag.backends.dump_proofs import DumpProofs

T = TypeVar("T", bound=Interaction)

# The client fills these placeholders in from its profile.
_WHO_ASKS = ("application", "tenant", "username")
_WAY_OUT = (
    "Use a dump from the time of the recording: `--missing --profile dump:NAME`. Or record the scenario anew with the "
    "code from before the fix, check that the fault still shows, and then run --missing at once."
)
_WHERE_MASKED = "Run this on the machine that recorded the cassette."


class OtherData(NotProven):
    """The source does not show what the cassette shows, so none of its answers may be added."""


@dataclass(kw_only=True)
class SameDataGate:
    """Asks a step's old questions again before it lets a new one through."""

    # The profile that is asked.
    source: str
    old: OldRequests
    # It has seen the cassette. With None, the source's answers are compared as they come.
    policy: RecordingPolicy | None
    # By serial: each recorded interaction as that policy would store it.
    private: dict[int, Interaction]
    # Set if a dump stands in for the cassette's tenant.
    proofs: "DumpProofs | None"
    now: Callable[[], float]
    # By step: why it went without an answer.
    declined: dict[int, NotProven] = field(default_factory=dict)
    # The steps of which an old request has given its old data.
    confirmed: set[int] = field(default_factory=set)
    # By serial: why an old request cannot vouch for the source, or None if it does.
    _doubts: dict[int, NotProven | None] = field(default_factory=dict)
    # The tables in which the dump has shown no other pseudonyms than the cassette.
    _masked_alike: set[str] = field(default_factory=set)
    _one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)

    def decline(self, reason: NotProven) -> None:
        step = current_call.get().number
        if step not in self.declined or isinstance(reason, OtherData):
            self.declined[step] = reason

    async def admit(self, request: Request, session: Session) -> Request:
        step = current_call.get().number
        if step in self.declined:
            raise self.declined[step]
        behind = self.old.behind(step, request)
        async with self._one_at_a_time:
            for old in behind:
                if old.serial not in self._doubts:
                    self._doubts[old.serial] = await self._doubt_about(old, session)
            if self.proofs:
                await self._require_same_masks(request, session)
        confirmed = [old for old in behind if self._doubts[old.serial] is None]
        for old in behind:
            doubt = self._doubts[old.serial]
            # A dump need not hold the other tables that the step has read.
            if doubt and (not confirmed or self.old.share_a_table(old.request, request)):
                raise doubt
        if any(old.response.is_success for old in confirmed):
            self.confirmed.add(step)
        if self.proofs:
            self.proofs.held_whole[step] = self.old.read_whole(confirmed)
        # A tool may ask about a value that it has found, masked, in a replayed row.
        real = partial(self._with_real_values, session=session)
        return requests.edited(request, query=real, body=real)

    def admit_logs(self, question: Question, session: Session) -> None:
        asked = compact(stored_question(question)).replace("masked\\\\-", "masked-")
        if not session.profile.is_copy and not self.proofs and UNMISTAKABLE_PSEUDONYM.search(asked):
            raise NotProven("it would search the logs for a pseudonym. Record it without --missing.")

    async def check_logs(self, old: SideCall, session: Session) -> None:
        """Raises NotProven unless a recorded question about the logs still has its answer."""
        recorded = question_of(old.question)
        question = question_of(self._with_real_values(old.question, session))
        if recorded is None or question is None:
            return
        with asking_again(self.now()) as call:
            try:
                await read_logs(session, question, session.profile.timeout, is_known_text=True)
            except NotProven:
                raise
            except ToolError:
                # The files are kept after an error too, and give it again below.
                pass
            await call.complete_interactions()
        kept = [each for each in call.interactions if isinstance(each, SideCall) and each.kind == old.kind]
        if not kept:
            raise NotProven("the logs cannot be read. Check the profile's log_dirs.")
        before = await _log_rows(self._as_stored(old), recorded, session)
        after = await _log_rows(self._private(kept[0]), recorded, session)
        if difference := difference_between(before, after, is_ordered=True):
            raise self._other_data("question about the logs", difference)
        self.confirmed.add(old.step or 0)

    async def _doubt_about(self, old: Exchange, session: Session) -> NotProven | None:
        """Returns why an old request cannot vouch for the source. Raises OtherData if it speaks against it."""
        if not old.response.is_success:
            return await self._doubt_about_refusal(old, session)
        try:
            new = await self._asked_again(old, session)
        except NotProven as reason:
            return reason
        if self.proofs and not new.response.is_success:
            return NotProven("its old request fails on the dump, so nothing shows that the data is the same.")
        difference = self._difference(old, new, session)
        if difference is None:
            return None
        tables = tables_of(old.request, self.old.contract)
        if self.proofs and not difference.is_hidden and (in_part := self.proofs.partial_among(tables)):
            return NotProven(
                f"the dump has only some rows of {', '.join(in_part)}, and they do not give the old request's answer "
                f"({difference.what}). {self.proofs.advice(tables)}"
            )
        subject = f"request to {', '.join(tables)}" if tables else f"{old.request.endpoint} request"
        raise self._other_data(subject, difference)

    async def _doubt_about_refusal(self, old: Exchange, session: Session) -> NotProven | None:
        """A source that takes the old request would also take the new one, whether or not the bug is fixed."""
        try:
            new = await self._asked_again(old, session)
        except NotProven as reason:
            # What the tenant could not compile may be too broken to send, and would fail again.
            return None if is_about_the_query(old.response) and not self.proofs else reason
        if self.proofs:
            if _is_same_compile_error(old.response, new.response):
                return None
            return NotProven(
                "the tenant refused its old request and the dump does not, so the dump cannot show that the tenant "
                "takes the new one. Only the tenant can answer that."
            )
        name = str(old.request.endpoint)
        # The request itself was at fault if the contract has been corrected since.
        if frame_of(old.request, self.old.contract[name]) != frame_of(new.request, session.client.contract[name]):
            return None
        if is_same_error(self._as_stored(old).response, new.response):
            return None
        raise OtherData(
            f"its old request gave {_status(old.response)} then, and {self.source} no longer gives that error, so a "
            f"new answer would not show a fix. {_WAY_OUT}"
        )

    async def _require_same_masks(self, request: Request, session: Session) -> None:
        """Any step's rows of these tables can show that the dump has other pseudonyms."""
        tables = set(tables_of(request, self.old.contract)) - self._masked_alike
        if not tables:
            return
        for old in self.old.recorded:
            is_witness = old.request.endpoint == "query" and old.response.is_success and old.serial not in self._doubts
            if is_witness and not tables.isdisjoint(tables_of(old.request, self.old.contract)):
                try:
                    new = await self._asked_again(old, session)
                except NotProven:
                    continue
                difference = self._difference(old, new, session)
                if difference and difference.is_hidden:
                    raise self._other_data("query", difference)
        self._masked_alike |= tables

    async def _asked_again(self, old: Exchange, session: Session) -> Exchange:
        """Sends the values of an old request through today's contract, so that a cassette cannot choose an address."""
        name = str(old.request.endpoint)
        values = self._with_real_values(values_of(old.request, self.old.contract[name]), session)
        # Another server may have left its paging out.
        values = {"take": None, "skip": 0} | values
        if REDACTED in compact(values) or session.client.contract[name].placeholders - {*values, *_WHO_ASKS}:
            raise NotProven("its old request cannot be sent again. Record it without --missing.")
        if name in QUERIES and not self.proofs:
            try:
                guard.check_read_only(str(values.get("expression")))
            except ToolError as error:
                raise NotProven(f"its old request is not sent again. {error.message}") from None
        # The call keeps the exchange, however that ends.
        with asking_again(self.now()) as call, suppress(RequestError):
            await session.client.read(name, **values)
        sent = exchanges(call.interactions, logins=False)
        if not sent:
            raise NotProven("its old request could not be sent. Try again.")
        return self._private(sent[-1])

    def _difference(self, old: Exchange, new: Exchange, session: Session) -> Difference | None:
        if not new.response.is_success:
            return Difference(f"it now gives {_status(new.response)}")
        name = str(old.request.endpoint)
        old_response = self._as_stored(old).response
        before = _rows(old_response, self.old.contract[name])
        after = _rows(new.response, session.client.contract[name])
        if self.proofs:
            after = after[: self.old.rows_before_cap(old)]
        if _total(old_response, self.old.contract[name]) != _total(new.response, session.client.contract[name]):
            return Difference("another total")
        meaning = meaning_of(old.request, self.old.contract)
        return difference_between(before, after, is_ordered=bool(meaning and meaning.is_ordered))

    def _other_data(self, subject: str, difference: Difference) -> OtherData:
        if difference.is_hidden:
            advice = f"{_WHERE_MASKED} Use the same `mask` and `mask_personal`."
            if self.proofs:
                advice = "Ask for a dump that is taken on the machine that recorded the cassette, with the same masks."
            return OtherData(
                f"its old {subject} differs on {self.source} only in what is masked ({difference.what}). Either those "
                f"values have changed, or the masks or the masking key are not the cassette's. {advice}"
            )
        return OtherData(
            f"the data has changed: on {self.source}, its old {subject} no longer gives the recorded answer "
            f"({difference.what}). {_WAY_OUT}"
        )

    def _with_real_values(self, sent: Any, session: Session) -> Any:
        """A dump is asked with pseudonyms, and a tenant with the values behind them."""
        if self.policy is None or session.profile.is_copy:
            return sent
        real = vault.restored(sent, self.policy.recall(vault.pseudonyms_of(sent)))
        if UNMISTAKABLE_PSEUDONYM.search(vault.pseudonyms_of(real)):
            raise NotProven(f"a request of it holds a pseudonym which this machine did not make. {_WHERE_MASKED}")
        return real

    def _as_stored(self, old: T) -> T:
        private = self.private.get(old.serial, old)
        assert isinstance(private, type(old))
        return private

    def _private(self, new: T) -> T:
        if self.policy is None:
            return new
        (private,) = self.policy.apply(RawCall(profile=new.profile, interactions=[new])).interactions
        assert isinstance(private, type(new))
        return private


def _rows(response: Response, endpoint: Endpoint) -> list[Object]:
    rows = rows_in(response, endpoint)
    return [{"Value": response.text}] if rows is None else rows


def _total(response: Response, endpoint: Endpoint) -> Any:
    if "total" not in endpoint.reply:
        return None
    return endpoint.find(loads_or_text(response.text), "total", None)


def _status(response: Response) -> str:
    return response.failure or f"HTTP {response.status}"


def _is_same_compile_error(tenants: Response, dumps: Response) -> bool:
    """True if both miss the same member, or both cannot compile for another reason. Each has its own words."""
    members = []
    for response in (tenants, dumps):
        cause = causes.cause_of(response.text)
        if response.is_success or not causes.is_compile_error(cause):
            return False
        missing = causes.missing_member(cause)
        members.append(missing and missing[1])
    return members[0] == members[1]


async def _log_rows(recorded: SideCall, question: Question, session: Session) -> list[Object]:
    """Answers a question from recorded files. The total, or the error, is a last row."""
    profile = session.profile
    logs = logs_of(recorded.answer or {}, is_own_question=True)
    try:
        answer = await answering.read(
            logs, question, timeout=profile.timeout, layouts=profile.log_layouts or (), zones=profile.zones
        )
    except ToolError as error:
        return [{"error": error.code}]
    return [*answer.items, *answer.messages, {"total": answer.total}]
