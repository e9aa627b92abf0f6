"""What counts as a tool's answer, and whether two answers are the same."""

from typing import Any

from wmsdiag.base.jsontext import Object
from wmsdiag.privacy.pseudonyms import holds_hidden_value
from wmsdiag.tools.registry import Outcome

# These keys of a result are about the call, and not what the tool found.
_ENVELOPE = ("call_id", "profile", "warnings")
# Where the size budget ends a page depends on how long its values are, and these keys depend on that.
_PAGE_END = ("items", "count", "next_offset", "truncated", "hint")


def answer_of(outcome: Outcome) -> Object:
    """The result or the error, without the keys that are about the call."""
    return {key: value for key, value in outcome.value.items() if key not in _ENVELOPE}


def differences(before: Outcome, after: Outcome, *, through_policy: bool = False) -> list[str]:
    """The keys in which two answers differ. An empty list means that they are the same answer.

    Pass `through_policy` if `before` is a live answer and `after` is the replay of its recording. Whatever the privacy
    policy has redacted, replaced or masked then counts as unchanged.
    """
    if before.error_code != after.error_code:
        return ["error"]
    if through_policy and before.failed:
        # An error quotes the host and the tenant's reply.
        return []
    old = answer_of(before)
    new = answer_of(after)
    keys = list(old | new)
    if through_policy and (before.is_cut_by_budget or after.is_cut_by_budget):
        keys = [key for key in keys if key not in _PAGE_END]
    differing = []
    for key in keys:
        if key not in old or key not in new or not _is_same(old[key], new[key], through_policy):
            differing.append(key)
    return differing


def lost_in_replay(live: Outcome, replayed: Outcome) -> str | None:
    """Names what makes a recording unfit to stand for the live answer: its `error`, or one of its counts."""
    differing = differences(live, replayed, through_policy=True)
    if "error" in differing:
        return "error"
    # No warning excuses a reconciliation that comes out otherwise.
    if "totals" in live.value and (lost := [key for key in ("counts", "totals") if key in differing]):
        return lost[0]
    # A replay that adds a warning, as it does over an excerpt of a log, has explained itself.
    if not set(replayed.warnings) <= set(live.warnings):
        return None
    # In a summary of logs, groups that differed only in a hidden value become one. Its timeline counts the entries.
    if "timeline" in live.value and "timeline" not in differing:
        return None
    return next((key for key in ("total", "count") if key in differing), None)


def _is_same(old: Any, new: Any, through_policy: bool) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_is_same(old[key], new[key], through_policy) for key in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(_is_same(*pair, through_policy) for pair in zip(old, new, strict=True))
    if through_policy and not isinstance(new, dict | list) and holds_hidden_value(new):
        return True
    # In Python, true equals 1.
    return bool(old == new) and isinstance(old, bool) == isinstance(new, bool)
