"""Asks the tenant what else bears on its keys: which it takes for equal, which it has elsewhere, and whose they are."""

from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager

from wmsdiag.analysis.reconciliation import spellings
from wmsdiag.analysis.reconciliation.matching import without_accents
from wmsdiag.analysis.reconciliation.wms_side import MAX_GROUPS, Selection
from wmsdiag.base.calls import child_call, current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import clip
from wmsdiag.linq import build
from wmsdiag.linq.build import Filter
from wmsdiag.linq.tables import Field, LinkedField, Table, stored_in
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.client import Client
from wmsdiag.wms.linked_fields import SchemaReader, with_linked_fields
from wmsdiag.wms.relations import Relations, may_hold_code, words
from wmsdiag.wms.relations.joining import JoinPlanner
from wmsdiag.wms.statistics import commonest_values

# What a database may ignore when it compares or groups texts.
_FOLDS: tuple[Callable[[str], str], ...] = (str.upper, without_accents, lambda text: text.rstrip(" "))
_MAX_SCOPES = 4


@contextmanager
def _optional(what: str) -> Iterator[None]:
    """Runs a read that the comparison can do without. Its gaps are not the answer's, and a failure is a warning."""
    failure = None
    with child_call() as child:
        try:
            yield
        except ToolError as error:
            failure = error
        child.gaps.clear()
        child.warnings.clear()
    if failure and failure.code != "not_in_dump":
        current_call.get().warn("not_looked_into", f"It is not known {what}. {clip(failure.message, 200)}")


async def values_elsewhere(reader: SchemaReader, entity: Entity, selection: Selection, field: Field) -> list[str]:
    """Returns the values that a key has beyond the rows compared, such as the codes of products without stock."""
    with _optional(f"which other values of {field.name} the WMS has"):
        table, own = stored_in(selection.table, field)
        if not isinstance(field, LinkedField):
            planner = JoinPlanner(reader, Relations(await reader.catalog.entities(), reader.client.profile.relations))
            link_map = await planner.link_map([entity])
            links = [each for each in link_map.relations_from(entity) if each.field == field and not each.type_field]
            if links:
                table = link_map.tables[links[0].target]
                own = links[0].target_field
            elif not selection.conditions:
                return []
        commonest = await commonest_values(reader.client, table, own, take=MAX_GROUPS)
        return spellings.of_rows(field, [each.value for each in commonest.values])
    return []


async def spellings_taken_as_one(
    client: Client, table: Table, field: Field, lookalikes: Sequence[Sequence[str]], compared: Container[str]
) -> dict[str, str]:
    """Maps values that the tenant's database takes for equal to one of them. `compared` has those of the rows read.

    Such a database shows either of `ab` and `AB` for a group, and both in its rows.
    """
    table, field = stored_in(table, field)
    folds = []
    for fold in _FOLDS:
        if pair := _told_apart_only_by(fold, lookalikes, compared):
            both = [Filter(field=field.name, value=value) for value in pair]
            if await client.scalar(build.count(table, both)):
                folds.append(fold)
    chosen = {}
    for alike in lookalikes:
        first_of_form: dict[str, str] = {}
        for value in sorted(alike):
            form = value
            for fold in folds:
                form = fold(form)
            if first_of_form.setdefault(form, value) != value:
                chosen[value] = first_of_form[form]
    return chosen


def _told_apart_only_by(
    fold: Callable[[str], str], lookalikes: Sequence[Sequence[str]], compared: Container[str]
) -> tuple[str, str] | None:
    """Returns a value that some row has and another that the fold makes equal to it, if the fold matters."""
    for alike in lookalikes:
        for value in filter(compared.__contains__, alike):
            for other in (fold(value), *alike):
                if other != value and fold(other) == fold(value):
                    return value, other
    return None


async def warn_of_mixed_scopes(reader: SchemaReader, entity: Entity, selection: Selection) -> None:
    """Warns if the sums run over several warehouses or owners, since a file is often of only one."""
    mixed = []
    with _optional("whether the rows are of several warehouses or owners"):
        for name in _scopes(selection)[:_MAX_SCOPES]:
            names = [name, *(field.name for field in selection.table.linked)]
            table = (await with_linked_fields(reader, entity, selection.table, names)).table
            field = table.field(name)
            found = await commonest_values(reader.client, table, field, take=3, conditions=selection.conditions)
            if sum(each.value is not None for each in found.values) > 1:
                mixed.append(name)
    for name in mixed:
        current_call.get().warn(
            "mixed_scopes",
            f"The rows have several values of {name}, and a key that they share is summed over all of them. "
            f"If the file is for one, filter by {name}. If the file has a column for it, add that to `keys`.",
        )


def _scopes(selection: Selection) -> list[str]:
    """Names the fields that say warehouse, owner or the like, in the table or where a key leads, and are no key."""
    tables = {"": selection.table}
    seen: set[str] = set()
    for key in selection.keys:
        path = key.name.split(".")
        for part in path:
            seen.update(words.SCOPE.intersection(words.terms_of(part)))
        if isinstance(key, LinkedField):
            for length, step in enumerate(key.steps, start=1):
                tables[".".join(path[:length]) + "."] = step.table
    names = []
    for prefix, table in tables.items():
        # A code is easier to filter by than an id.
        for field in sorted(table.fields, key=lambda field: not may_hold_code(field)):
            subject = set(words.terms_of(field.name)) - words.IDENTIFYING
            if subject and subject <= words.SCOPE and seen.isdisjoint(subject):
                seen |= subject
                names.append(prefix + field.name)
    return names
