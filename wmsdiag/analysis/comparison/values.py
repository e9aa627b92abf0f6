"""Compares two JSON values of any shape, down to the paths that differ."""

import re
from collections import Counter
from contextlib import suppress
from typing import Any

from wmsdiag.analysis.comparison import texts
from wmsdiag.analysis.comparison.hidden import HiddenValues, shown
from wmsdiag.analysis.comparison.matching import match
from wmsdiag.analysis.comparison.naming import is_bookkeeping, is_guid, name_of, names_a_stamp
from wmsdiag.analysis.comparison.report import Findings
from wmsdiag.base.jsontext import Object, compact
from wmsdiag.linq import dates
from wmsdiag.linq.literals import GUID
from wmsdiag.privacy.pseudonyms import UNMISTAKABLE_PSEUDONYM
from wmsdiag.wms.contract import REDACTED

_SHORT_TEXT = 200
# A date in an attribute or an element of XML, and the name before it.
_DATE_IN_TEXT = re.compile(r"""\b(\w{1,40})(=["']|>)\d{4}-\d\d-\d\d[T ][\d:.]+(?:Z|[+-][\d:]+)?""")


def is_identical(before: Any, after: Any) -> bool:
    """True if two values are surely the same. True is not 1, and redacted secrets may have differed."""
    if before != after:
        return False
    text = compact(before)
    return REDACTED not in text and text == compact(after)


class Differ:
    """Compares the values of one item, and adds to its findings.

    `shares_ids` is for two sides that give the same things the same ids. Between others, two GUIDs that could not be
    turned into names may or may not mean the same, so they are listed as not compared.
    """

    def __init__(self, findings: Findings, hidden: HiddenValues, *, shares_ids: bool) -> None:
        self._findings = findings
        self._hidden = hidden
        self._shares_ids = shares_ids
        # For side 0 and side 1: the GUID that the other side had in the place of each.
        self._counterparts: tuple[dict[str, str], dict[str, str]] = ({}, {})

    def compare(self, before: Any, after: Any, path: str = "", key: str = "") -> None:
        """Notes each difference between two values. `key` is the name of the member that holds them."""
        if is_identical(before, after):
            return
        if isinstance(before, dict) and isinstance(after, dict):
            self._objects(before, after, path)
        elif isinstance(before, list) and isinstance(after, list):
            self._lists(before, after, path, key)
        elif self._hidden.may_stand_for(before, after):
            self._findings.not_compared.add(_unknown(key))
        elif isinstance(before, str) and isinstance(after, str):
            self._texts(before, after, path, key)
        elif REDACTED in (before, after):
            self._findings.not_compared.add(_unknown(key))
        elif before != after or isinstance(before, bool) != isinstance(after, bool):
            self._findings.add("changed", path, before, after)

    def _objects(self, before: Object, after: Object, path: str) -> None:
        for key in before | after:
            old = before.get(key)
            new = after.get(key)
            inner = _joined(path, key)
            # Some serializers leave out what is null.
            if (old is None and new is None) or (isinstance(old, str) and is_identical(old, new)):
                continue
            if is_bookkeeping(key, old) and is_bookkeeping(key, new):
                self._findings.ignored.add(key)
            elif key not in before:
                self._findings.add("added", inner, None, new)
            elif key not in after:
                self._findings.add("removed", inner, old, None)
            else:
                self.compare(old, new, inner, key)

    def _lists(self, before: list[Any], after: list[Any], path: str, key: str) -> None:
        pairs = match(before, after)
        if list(pairs.values()) != sorted(pairs.values()):
            self._findings.ignored.add(f"the order of {key or 'a list'}")
        old_steps = _steps(before)
        new_steps = _steps(after)
        for index, item in enumerate(before):
            if index in pairs:
                self.compare(item, after[pairs[index]], _joined(path, old_steps[index]), key)
            else:
                self._findings.add("removed", _joined(path, old_steps[index]), item, None)
        for index in sorted(set(range(len(after))) - set(pairs.values())):
            self._findings.add("added", _joined(path, new_steps[index]), None, after[index])

    def _texts(self, before: str, after: str, path: str, key: str) -> None:
        if _is_same_time(before, after):
            return
        came_masked = UNMISTAKABLE_PSEUDONYM.search(before + after)
        were_equal = before == after
        # Before any cut, which could leave half a secret.
        before = self._hidden.text(before)
        after = self._hidden.text(after)
        if REDACTED in before and REDACTED in after:
            self._findings.not_compared.add(_unknown(key))
        elif before == after and not came_masked and not were_equal:
            # They quote a masked value in two spellings.
            self._findings.add("changed", path, *texts.excerpts(shown(before), shown(after)))
        if max(len(before), len(after)) <= _SHORT_TEXT and "\n" not in before + after:
            if before != after and self._differ(before, after, key):
                self._findings.add("changed", path, before, after)
            return
        if ("\r\n" in before) != ("\r\n" in after):
            self._findings.ignored.add("line endings")
        for hunk in texts.hunks(before.replace("\r\n", "\n"), after.replace("\r\n", "\n")):
            if self._differ(hunk.before, hunk.after, key):
                place = f"{path} (line {hunk.line})" if "\n" in after else path
                self._findings.add("changed", place, *texts.excerpts(shown(hunk.before), shown(hunk.after)))

    def _differ(self, before: str, after: str, key: str) -> bool:
        """True if two unequal texts are known to mean different things. If not, it notes why."""
        if self._hidden.may_be_equal(before, after):
            self._findings.not_compared.add(_unknown(key))
            return False
        before = _without_stamps(before)
        after = _without_stamps(after)
        if before == after:
            self._findings.ignored.add(f"timestamps in {key}")
            return False
        if self._shares_ids or GUID.split(before) != GUID.split(after):
            return True
        if not all(map(self._may_correspond, GUID.findall(before), GUID.findall(after))):
            return True
        self._findings.not_compared.add(f"{key or 'a value'} holds ids that differ, and lead to nothing known")
        return False

    def _may_correspond(self, before: str, after: str) -> bool:
        """True if two ids can name the same thing. An id that is already paired with another one cannot."""
        if not is_guid(before) or not is_guid(after):
            return before == after
        forward, backward = self._counterparts
        return forward.setdefault(before, after) == after and backward.setdefault(after, before) == before


def _unknown(key: str) -> str:
    return f"{key or 'a value'} is masked or holds a secret"


def _joined(path: str, step: str) -> str:
    return f"{path}/{step}" if path else step


def _steps(items: list[Any]) -> list[str]:
    """Names each item of a list for use in a path, adding its position where its name is not enough."""
    names = [name_of(item) for item in items]
    counts = Counter(names)
    steps = []
    for index, name in enumerate(names):
        if name is None:
            steps.append(str(index))
        else:
            steps.append(name if counts[name] == 1 else f"{name}#{index}")
    return steps


def _is_same_time(before: str, after: str) -> bool:
    with suppress(ValueError):
        return dates.parse(before) == dates.parse(after)
    return False


def _without_stamps(text: str) -> str:
    return _DATE_IN_TEXT.sub(lambda found: found[1] + found[2] if names_a_stamp(found[1]) else found[0], text)
