"""LINQ's operators on sequences."""

from dataclasses import replace
from functools import cache
from itertools import groupby

from tests.simulator.tenant import providers, scalars
from tests.simulator.tenant.errors import ServerError, SimulatorGapError
from tests.simulator.tenant.terms import Term


class Group(list):
    """The items of one group, with the `key` that they share."""

    key = None


class SortedItems(list):
    """Sorted items, with `ties`: the runs of them that the order so far does not tell apart."""

    ties = ()


def apply(database, source, name, parameter="item", body=None):
    """Returns the term for an operator with a lambda `parameter => body`, or with no argument."""
    selector = body or replace(source.item, run=lambda scope: scope[parameter])

    def per_item(function):
        """Turns a function of the scope into one of the scope and an item."""
        return lambda scope, item: function({**scope, parameter: item})

    value_of = per_item(selector.run)
    key_of = per_item(scalars.keyed(database, selector))
    match name:
        case "AsNoTracking" | "ToList":
            return source
        case "Where":
            return replace(source, run=lambda scope: [item for item in source.run(scope) if value_of(scope, item)])
        case "Select":
            return replace(
                source, item=selector, run=lambda scope: [value_of(scope, item) for item in source.run(scope)]
            )
        case "OrderBy" | "OrderByDescending" | "ThenBy" | "ThenByDescending":
            return _ordered(database, source, name, key_of)
        case "GroupBy":
            group = Term("sequence", None, item=source.item, members={"Key": selector})
            return Term("sequence", lambda scope: _groups(scope, source, key_of, value_of), item=group)
        case "Distinct":
            groups = apply(database, source, "GroupBy", parameter, selector)
            return replace(source, run=lambda scope: [group[0] for group in groups.run(scope)], is_ordered=False)
        case "Count" | "LongCount" | "Any":
            counted = apply(database, source, "Where", parameter, body) if body else source
            count = scalars.derived("number", len, counted)
            return scalars.derived("bool", bool, count) if name == "Any" else count
        case "FirstOrDefault" if body is None:
            return replace(source.item, run=lambda scope: _first(scope, source), is_constant=False)
        case "Sum":
            return Term("number", lambda scope: sum(value_of(scope, item) or 0 for item in source.run(scope)))
        case "Min" | "Max":
            return replace(selector, run=lambda scope: _extreme(scope, source, name, key_of, value_of))
    raise SimulatorGapError(f"The operator {name}")


def apply_to_value(database, source, name, argument):
    """Returns the term for an operator that takes a value."""
    match name:
        case "Take":
            return replace(source, run=lambda scope: source.run(scope)[: argument.value])
        case "Skip":
            providers.check_skip(database, source.is_ordered)
            return replace(source, run=lambda scope: source.run(scope)[argument.value :])
        case "Contains":
            item = replace(source.item, run=lambda scope: scope["item"], is_constant=False)
            providers.check_comparison(database, argument.column, item.type)
            return apply(database, source, "Any", "item", scalars.operation(database, "==", [item, argument]))
    raise SimulatorGapError(f"The operator {name}")


def looked_up(database, source, parameter, key, wanted):
    """Returns the term for the items whose key, or else which themselves, equal `wanted`. The source is read once."""
    key_of = scalars.keyed(database, key or replace(source.item, run=lambda scope: scope[parameter]))
    wanted_key = scalars.keyed(database, wanted)

    @cache
    def index():
        items = {}
        for item in source.run({}):
            items.setdefault(key_of({parameter: item}), []).append(item)
        return items

    return replace(source, run=lambda scope: index().get(wanted_key(scope), []))


def _ordered(database, source, name, key_of):
    def run(scope):
        def sort_key(item):
            return database.sort_key(key_of(scope, item))

        items = source.run(scope)
        ties = []
        for tied in items.ties if name.startswith("Then") else [items]:
            if len(tied) == 1:
                ties.append(tied)
                continue
            in_order = sorted(tied, key=sort_key, reverse=name.endswith("Descending"))
            ties += [list(alike) for _, alike in groupby(in_order, sort_key)]
        result = SortedItems(item for tied in ties for item in tied)
        result.ties = ties
        return result

    return replace(source, run=run, is_ordered=True)


def _groups(scope, source, key_of, value_of):
    groups = {}
    for item in source.run(scope):
        group = groups.setdefault(key_of(scope, item), Group())
        if not group:
            group.key = value_of(scope, item)
        group.append(item)
    return list(groups.values())


def _first(scope, source):
    """No cast can have made an enumeration nullable, so where a required one has no row, it is its first member."""
    column = source.item.column
    default = column.members[0] if column and column.members and column.is_required else None
    return next(iter(source.run(scope)), default)


def _extreme(scope, source, name, key_of, value_of):
    items = source.run(scope)
    if not items:
        raise ServerError("System.InvalidOperationException", "Sequence contains no elements.")
    with_value = [item for item in items if value_of(scope, item) is not None]
    if not with_value:
        return None
    choose = min if name == "Min" else max
    return value_of(scope, choose(with_value, key=lambda item: key_of(scope, item)))
