"""Writes rows and elements into a dump through the privacy policy, from a tenant or from an older dump."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from wmsdiag.base.jsontext import Object, compact, loads
from wmsdiag.dumps.draft import Draft
from wmsdiag.dumps.manifest import CollationEntry, EntityEntry
from wmsdiag.engine import wire
from wmsdiag.engine.collation import Collation
from wmsdiag.linq.tables import Table
from wmsdiag.privacy.identities import without_tenant_members
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.pseudonyms import ANY_PSEUDONYM
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.contract import REDACTED
from wmsdiag.wms.paging.tables import Progress
from wmsdiag.wms.parameters import PARAMETERS

_ELEMENTS_BETWEEN_REPORTS = 50

# Takes an entity's place in the manifest, and gives its rows in batches. It is called several times for each.
Batches = Callable[[int], Iterable[list[Object]]]


async def write_tables(
    draft: Draft,
    entries: Sequence[EntityEntry],
    batches: Batches,
    policy: Policy,
    collation: CollationEntry,
    progress: Progress,
) -> list[EntityEntry]:
    """Writes each table that is not absent, and returns the entries with their rows and their hidden fields.

    The policy must have seen the rows, through `show_rows`.
    """
    spellings = _HiddenSpellings(collation.likeliest)
    written = []
    done = 0
    for number, entry in enumerate(entries):
        if entry.coverage == "absent":
            written.append(entry)
            continue
        table = draft.add_table(number, entry, collation)
        redacted = set(entry.redacted)
        masked = set(entry.masked)
        count = 0
        for rows in batches(number):
            await progress("Writing", done + count, None)
            private = policy.rows(rows, (entry.table_name,))
            draft.add_rows(table, private)
            spellings.add(number, rows, private)
            for name, text in _changed_cells(rows, private).items():
                if REDACTED in text:
                    redacted.add(name)
                if ANY_PSEUDONYM.search(text):
                    masked.add(name)
            count += len(rows)
            # Lets a cancellation through.
            await asyncio.sleep(0)
        draft.index(table)
        done += count
        written.append(entry.model_copy(update={"rows": count, "redacted": sorted(redacted), "masked": sorted(masked)}))
    for number, entry in enumerate(written):
        apart = spellings.apart(number).intersection(entry.masked).union(entry.masked_apart)
        written[number] = entry.model_copy(update={"masked_apart": sorted(apart)})
    return written


async def write_elements(
    draft: Draft, kinds: Iterable[str], elements: Callable[[str], Iterable[str]], policy: Policy, progress: Progress
) -> None:
    """Writes the dictionary's elements, which `elements` gives as JSON for each kind."""
    for kind in kinds:
        for place, text in enumerate(elements(kind)):
            private = wire.to_json(policy.element(loads(text)))
            draft.add_element(kind, place, without_tenant_members(private, policy.tenants))
            if place % _ELEMENTS_BETWEEN_REPORTS == 0:
                await progress(f"Writing {kind}", place, None)
                await asyncio.sleep(0)


async def show_rows(entries: Sequence[EntityEntry], batches: Batches, policy: Policy) -> None:
    """Shows the policy all the rows, because a row may quote a value that only a later one shows to be private."""
    for entry in entries:
        policy.add_table(Entity(entry.name, entry.table_name), Table(entry.table_name, tuple(entry.fields)))
    # The parameters go first, because only they tell which of their overrides are secrets.
    for number, entry in sorted(enumerate(entries), key=lambda pair: pair[1].name != PARAMETERS):
        if entry.coverage != "absent":
            for rows in batches(number):
                policy.rows(rows, (entry.table_name,))
                await asyncio.sleep(0)


class _HiddenSpellings:
    """Notices where the policy hides texts that are spelt differently, but are equal to the tenant."""

    def __init__(self, collation: Collation) -> None:
        self._is_needed = not collation.tells_all_texts_apart
        self._key = collation.equality_key()
        # All three know a text by the hash of its key, so that millions fit in memory.
        self._first_spellings: dict[int, int] = {}
        self._texts: defaultdict[tuple[int, str], set[int]] = defaultdict(set)
        self._spelt_twice: set[int] = set()

    def add(self, number: int, rows: list[Object], private: list[Object]) -> None:
        if not self._is_needed:
            return
        for row, new in zip(rows, private, strict=True):
            for name, value in row.items():
                if isinstance(value, str) and new.get(name) != value:
                    shared = hash(self._key(value))
                    self._texts[number, name].add(shared)
                    if self._first_spellings.setdefault(shared, hash(value)) != hash(value):
                        self._spelt_twice.add(shared)

    def apart(self, number: int) -> set[str]:
        """Returns the fields of an entity that have a text which was also hidden in another spelling."""
        return {name for (owner, name), texts in self._texts.items() if owner == number and texts & self._spelt_twice}


def _changed_cells(rows: list[Object], private: list[Object]) -> dict[str, str]:
    """Returns, for each field in which the policy changed something, the new values as JSON."""
    changed: dict[str, list[object]] = {}
    for row, new in zip(rows, private, strict=True):
        if new != row:
            for name, value in new.items():
                if value != row.get(name):
                    changed.setdefault(name, []).append(value)
    return {name: compact(values) for name, values in changed.items()}
