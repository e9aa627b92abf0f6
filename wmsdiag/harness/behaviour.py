"""What a step did, and where that differs from what its `expect` or its `symptom` states."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from wmsdiag.base.errors import ERROR_CODES
from wmsdiag.base.jsontext import Object, clip, compact, loads_or_text, strings
from wmsdiag.harness import item_checks
from wmsdiag.harness.expectations import ANY_ERROR, Expect
from wmsdiag.harness.misfits import misfit
from wmsdiag.harness.subsets import Mismatch, Path, first_lacking, mismatches, opposite
from wmsdiag.harness.unmet import Unmet, shown
from wmsdiag.recording.interactions import Exchange, Request
from wmsdiag.tools.registry import Outcome

# The errors of a step that could not be played.
NOT_PLAYED = ("cassette_miss", "not_callable")
CRASH = "internal_error"
# `contains` does not look in these, which say nothing about the answer or its warnings.
_NOT_SEARCHED = ("call_id", "profile")
_MAX_CAUSE_LENGTH = 200
_EXCERPT_MARGIN = 60


@dataclass(frozen=True)
class Behaviour:
    """A step's answer, its requests without the logins, and the answer's size in characters."""

    outcome: Outcome
    requests: list[Exchange]
    size: int

    def unmet(self, stated: Expect) -> list[Unmet]:
        found = list(self._of_outcome(stated))
        # After the wrong kind of outcome, every other difference is noise.
        if any(not each.is_of_shape for each in found):
            return found
        found += self._of_texts(stated)
        if stated.result is not None:
            found += self._of_result(stated.result)
        if stated.items is not None:
            found += item_checks.unmet(stated.items, self.outcome.value)
        found += self._of_size(stated)
        found += self._of_requests(stated)
        return found

    @property
    def error_as_symptom(self) -> Object:
        """The error's code and its first sentence, which names the cause. The advice after it may be reworded."""
        cause = self.outcome.error_message.partition("\n")[0].partition(". ")[0][:_MAX_CAUSE_LENGTH]
        symptom: Object = {"error": self.outcome.error_code}
        if cause:
            symptom["contains"] = [cause]
        return symptom

    def _of_outcome(self, stated: Expect) -> Iterator[Unmet]:
        code = self.outcome.error_code
        if code == stated.error or (stated.error == ANY_ERROR and code not in (None, CRASH, *NOT_PLAYED)):
            return
        expected = f"error {stated.error}" if stated.error else "success"
        if code is None:
            yield Unmet("The step succeeded.", expected, shown(self.outcome.value), {})
            return
        actual = f"error {code}: {self.outcome.error_message}"
        if stated.error and code not in (*ERROR_CODES, *NOT_PLAYED):
            yield Unmet("The error has another code.", expected, actual, self.error_as_symptom, is_of_shape=True)
        else:
            yield Unmet("The step failed.", expected, actual, self.error_as_symptom)

    def _of_texts(self, stated: Expect) -> Iterator[Unmet]:
        answer = {key: value for key, value in self.outcome.value.items() if key not in _NOT_SEARCHED}
        for text in stated.contains:
            if _excerpt(answer, text) is None:
                yield Unmet("A text is missing from the result.", text, shown(answer), {"not_contains": [text]})
        for text in stated.not_contains:
            if excerpt := _excerpt(self._without_notices(answer), text):
                yield Unmet("A text is in the result.", f"no {text}", excerpt, {"contains": [text]})

    def _of_result(self, subset: Object) -> Iterator[Unmet]:
        actual = self.outcome.value
        if subset.get("warnings") == []:
            actual = {"warnings": []} | self._without_notices(actual)
        return map(_described, mismatches(subset, actual))

    def _without_notices(self, result: Object) -> Object:
        """The result without the notices, which only say where it comes from. Every replay has one."""
        notices = {each.text for each in self.outcome.notices}
        if not notices:
            return result
        return result | {"warnings": [text for text in result["warnings"] if text not in notices]}

    def _of_size(self, stated: Expect) -> Iterator[Unmet]:
        if stated.max_chars is not None and self.size > stated.max_chars:
            expected = f"at most {stated.max_chars:,} characters"
            yield Unmet("The result is too large.", expected, f"{self.size:,}", {"min_chars": stated.max_chars + 1})
        if stated.min_chars is not None and self.size < stated.min_chars:
            expected = f"at least {stated.min_chars:,} characters"
            yield Unmet("The result is too small.", expected, f"{self.size:,}", {"max_chars": stated.min_chars - 1})

    def _of_requests(self, stated: Expect) -> Iterator[Unmet]:
        count = len(self.requests)
        # A request that was reworded since is held to what the tenant saw, too.
        asked = [request for each in self.requests for request in (each.request, *each.inferred_from)]
        for text in stated.sent:
            if _excerpt([(each.key, each.target, each.body, loads_or_text(each.body)) for each in asked], text) is None:
                symptom = {"sent": [each.key for each in self.requests[-1:]], "requests": count}
                yield Unmet("A text is missing from the requests.", text, f"not in the {count} sent", symptom)
        if stated.requests is not None and stated.requests not in self._request_counts():
            what = "The number of requests differs."
            yield Unmet(what, str(stated.requests), str(count), {"requests": count}, is_of_shape=True)

    def _request_counts(self) -> set[int]:
        """Counts the requests sent and, if some were inferred, those that the tenant saw. A step may expect either."""
        if not any(each.inferred_from for each in self.requests):
            return {len(self.requests)}
        recorded: set[Request] = set()
        for each in self.requests:
            recorded.update(each.inferred_from or [each.request])
        return {len(self.requests), len(recorded)}


def _excerpt(value: Any, text: str) -> str | None:
    """The text with what surrounds it, if it is in the value's JSON or in one of its strings before escaping."""
    for each in [compact(value), *strings(value)]:
        if (start := each.find(text)) >= 0:
            return each[max(0, start - _EXCERPT_MARGIN) : start + len(text) + _EXCERPT_MARGIN]
    return None


def _described(mismatch: Mismatch) -> Unmet:
    path = mismatch.path
    place = ".".join(("result", *path))
    stated = mismatch.stated
    actual = mismatch.actual
    if mismatch.is_missing:
        symptom = _at(path[:-1], {"ne": {path[-1]: stated}})
        keys = f"keys: {clip(', '.join(actual), 600)}"
        reason = misfit({path[-1]: stated}, [actual], ".".join(("result", *path[:-1])))
        return Unmet(f"{place} is missing.", compact(stated), keys, symptom, is_of_shape=True, misfit=reason)
    symptom = _at(path, opposite(stated, actual))
    reason = misfit(stated, [actual], place)
    if isinstance(stated, list) and isinstance(actual, list) and (index := first_lacking(stated, actual)) is not None:
        return Unmet(f"{place} lacks an item.", compact(stated[index]), shown(actual), symptom, misfit=reason)
    return Unmet(f"{place} differs.", compact(stated), shown(actual), symptom, misfit=reason)


def _at(path: Path, value: Any) -> Object:
    for key in reversed(path):
        value = {key: value}
    return {"result": value}
