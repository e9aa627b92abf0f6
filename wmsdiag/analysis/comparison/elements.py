"""Compares the elements of the Application Dictionary, whatever the shape of their bodies."""

import asyncio
from collections import defaultdict
from typing import NamedTuple

from wmsdiag.analysis.comparison.hidden import HiddenValues
from wmsdiag.analysis.comparison.identifiers import ElementIds, with_names
from wmsdiag.analysis.comparison.matching import match
from wmsdiag.analysis.comparison.naming import is_bookkeeping, is_guid
from wmsdiag.analysis.comparison.report import Findings, Section
from wmsdiag.analysis.comparison.sides import Side, Sides, Unavailable, is_wanted
from wmsdiag.analysis.comparison.values import Differ, is_identical
from wmsdiag.base.jsontext import Object
from wmsdiag.base.tasks import gathered
from wmsdiag.wms.dictionary import Element

# A shorter text is a property of an element, and not its definition.
_MIN_BODY_TEXT = 200


class _ElementsOfKind(NamedTuple):
    """One side's elements of one kind."""

    elements: list[Element]
    doubt: str | None


async def compare_dictionary(sides: Sides, section: Section, hidden: HiddenValues, query: str) -> None:
    loaded: dict[str, list[_ElementsOfKind]] = {}
    for kind in dict.fromkeys(kind for side in sides for kind in side.dictionary.kinds):
        found = await gathered(_load(side, kind) for side in sides)
        if reasons := [each for each in found if isinstance(each, str)]:
            section.skip(f"every {kind}", ", and ".join(dict.fromkeys(reasons)))
        else:
            loaded[kind] = [each for each in found if isinstance(each, _ElementsOfKind)]
    # Only the kinds that both sides gave, so that a reference has a name on both or on neither.
    before, after = (ElementIds([each for kind in loaded.values() for each in kind[at].elements]) for at in (0, 1))
    comparer = _Comparer(sides, (before, after), hidden)
    for kind, both in loaded.items():
        by_name: defaultdict[str, tuple[list[Element], list[Element]]] = defaultdict(lambda: ([], []))
        for index, each in enumerate(both):
            for element in each.elements:
                by_name[element.name][index].append(element)
        for name in sorted(by_name, key=str.casefold):
            if is_wanted(query, kind, name):
                comparer.add(section, f"{kind} {name}", by_name[name], [each.doubt for each in both])
                # Large bodies take a while, and a server must go on answering.
                await asyncio.sleep(0)


async def _load(side: Side, kind: str) -> _ElementsOfKind | str:
    if kind not in side.dictionary.kinds:
        return f"{side.name} does not know the kind"
    try:
        async with side.reading(f"the {kind} elements"):
            elements = await side.dictionary.elements(kind)
    except Unavailable as reason:
        return str(reason)
    if elements.gaps:
        return _ElementsOfKind(elements, f"{side.name} may not have given every element: see the warnings")
    return _ElementsOfKind(elements, None)


class _Comparer:
    """Compares elements of one name."""

    def __init__(self, sides: Sides, ids: tuple[ElementIds, ElementIds], hidden: HiddenValues) -> None:
        self._sides = sides
        self._ids = ids
        self._hidden = hidden
        # The keys under which each side has an element's id, name, version and application.
        self._summary_keys = [
            {path.lower() for part, path in side.client.contract["dictionary"].reply.items() if part != "at"}
            for side in sides
        ]

    def add(
        self, section: Section, name: str, both: tuple[list[Element], list[Element]], doubts: list[str | None]
    ) -> None:
        """A name may have several elements, such as the versions of a workflow."""
        before, after = both
        pairs = {0: 0}
        if len(before) != 1 or len(after) != 1:
            before, after = (sorted(each, key=_version, reverse=True) for each in both)
            pairs = match(*([{**each.summary, "id": None} for each in side] for side in (before, after)))
        for left, right in pairs.items():
            label = name if len(before) + len(after) == 2 else f"{name} (version {after[right].summary['version']})"
            section.add(self._findings(label, before[left], after[right]))
        for index, (elements, paired) in enumerate(((before, set(pairs)), (after, set(pairs.values())))):
            for position, element in enumerate(elements):
                if position not in paired:
                    section.add_one_sided(index, name, {"version": element.summary["version"]}, doubts[1 - index])

    def _findings(self, name: str, before: Element, after: Element) -> Findings:
        findings = Findings(name)
        ids = before.summary["id"], after.summary["id"]
        differ = Differ(findings, self._hidden, shares_ids=is_guid(ids[0]) and ids[0] == ids[1])
        differ.compare(before.summary["version"], after.summary["version"], "version")
        if ids[0] != ids[1]:
            findings.ignored.add("id")
        applications = [each.summary["applicationName"] for each in (before, after)]
        if applications != [side.client.profile.application for side in self._sides]:
            differ.compare(applications[0], applications[1], "applicationName")
        elif applications[0] != applications[1]:
            findings.ignored.add("applicationName")
        old, new = self._bodies(before, after, findings)
        has_body = [any(value is not None for value in each.values()) for each in (old, new)]
        if not any(has_body):
            findings.not_compared.add("no body on either side, so only names and versions")
        elif not all(has_body) and any(map(_is_definition, (*old.values(), *new.values()))):
            findings.not_compared.add(f"no body on {self._sides[has_body.index(False)].name}")
        # The same number may be another element's on each side. The same GUID may not.
        elif any(each.by_kind for each in self._ids) or not is_identical(old, new):
            self._compare_bodies(old, new, differ, findings)
        return findings

    def _compare_bodies(self, before: Object, after: Object, differ: Differ, findings: Findings) -> None:
        try:
            named = with_names(before, after, self._ids)
            findings.ignored |= named.keys
            differ.compare(*self._hidden.policy.fields_of_element([named.before, named.after]))
        except RecursionError:
            findings.not_compared.add("nested too deeply")

    def _bodies(self, before: Element, after: Element, findings: Findings) -> list[Object]:
        """The elements without their summaries, and without what says where and when they were written."""
        bodies = [
            {key: value for key, value in element.body.items() if key.lower() not in summary}
            for element, summary in zip((before, after), self._summary_keys, strict=True)
        ]
        for key in bodies[0] | bodies[1]:
            if all(is_bookkeeping(key, body.get(key)) for body in bodies):
                old, new = (body.pop(key, None) for body in bodies)
                if old != new:
                    findings.ignored.add(key)
        return bodies


def _version(element: Element) -> tuple[int, str]:
    """Orders whole numbers as numbers."""
    text = str(element.summary["version"])
    return len(text), text


def _is_definition(value: object) -> bool:
    return isinstance(value, dict | list) or (isinstance(value, str) and len(value) >= _MIN_BODY_TEXT)
