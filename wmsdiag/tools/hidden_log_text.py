"""Checks whether a search of logs may have missed its query, because the logs have it masked or redacted."""

import re
from dataclasses import dataclass, replace

from wmsdiag.base.calls import Gap, Remark
from wmsdiag.logs.answering import Logs, read
from wmsdiag.logs.questions import Answer, Search, Summary
from wmsdiag.logs.remarks import HIDDEN_TEXT
from wmsdiag.privacy.pseudonyms import PSEUDONYM, Pseudonyms
from wmsdiag.tools import hidden_texts
from wmsdiag.tools.session import Session
from wmsdiag.wms.contract import REDACTED

# Not every line with a weak password has it redacted, so one line would not tell.
_SAMPLE_LINES = 20
# Whole tokens would make the pattern too large.
_SECRET_CHARACTERS = 32
_ANY_SECRET = Remark("redacted_query", f"{REDACTED} stands for any secret, so these hits may be of several.")
_UNCHECKED = Remark(HIDDEN_TEXT, "Time ran out before the logs were checked for masked or redacted text.")


@dataclass(frozen=True)
class HiddenTextCheck:
    """Reviews the answer to one question, by reading the same logs again."""

    session: Session
    logs: Logs
    question: Search | Summary
    # On the clock of the logs.
    deadline: float

    async def review(self, answer: Answer) -> Answer:
        """Adds what the answer may have missed. In place of no hits, it gives those of the query's pseudonym."""
        query = self.question.query or ""
        if REDACTED in query:
            return answer.with_remarks([_ANY_SECRET])
        has_hits = bool(answer.items or answer.total)
        is_replay = self.logs.recorded_remarks is not None
        if is_replay or not query or not hidden_texts.may_miss(query, has_hits=has_hits):
            return answer

        samples = [await self._lines(self._secrets_pattern)]
        is_stored = self.logs.is_explored or self.session.backend.is_copy
        if is_stored:
            samples.append(await self._lines(PSEUDONYM.pattern))
            if samples[-1].items and not has_hits and (masked := await self._for_pseudonym(query)):
                return masked
        texts = []
        for sample in samples:
            texts += [self.session.backend.secrets.redact_log(item["text"]) for item in sample.items]
        # A cassette does not say which patterns masked it.
        has_patterns = self.logs.is_explored or (is_stored and bool(self.session.profile.mask))
        found = hidden_texts.remarks_on(query, texts, "these logs", has_patterns=has_patterns)
        if not found and answer.total is not None and any(sample.total is None for sample in samples):
            found = [_UNCHECKED]
        return answer.with_remarks(found)

    @property
    def _secrets_pattern(self) -> str:
        """Finds the lines that show REDACTED, or will once they have been redacted."""
        starts = [re.escape(secret[:_SECRET_CHARACTERS]) for secret in self.session.backend.secrets.values]
        return "|".join([REDACTED, "Bearer ", *starts])

    async def _for_pseudonym(self, query: str) -> Answer | None:
        """Returns the hits of the query's pseudonym. There are some only if this machine's key masked the logs."""
        pseudonym = str(Pseudonyms().of(query))
        answer = await self._read(replace(self.question, query=pseudonym, regex=False))
        if not (answer.items or answer.total):
            return None
        text = f"The query is masked in these logs, as {pseudonym}. Other spellings of it cannot be found."
        return answer.with_remarks([Gap(HIDDEN_TEXT, text)])

    async def _lines(self, pattern: str) -> Answer:
        scope = {name: getattr(self.question, name) for name in ("file", "since", "until", "level")}
        return await self._read(Search(offset=0, limit=_SAMPLE_LINES, query=pattern, regex=True, **scope))

    async def _read(self, question: Search | Summary) -> Answer:
        return await read(
            # A recording keeps only what was read for the caller's own question.
            replace(self.logs, after_reading=None),
            question,
            timeout=self.deadline - self.logs.clock(),
            layouts=self.session.profile.log_layouts or (),
            redact=self.session.backend.secrets.redact_log,
        )
