"""Translates the LINQ operators that give a sequence."""

from dataclasses import replace
from functools import partial

from wmsdiag.engine.csharp.code import Code
from wmsdiag.engine.csharp.types import INT, LONG, promoted
from wmsdiag.engine.sql.fragments import TRUE, Sql, all_of, equality, sql
from wmsdiag.engine.sql.terms import (
    Matches,
    Record,
    Select,
    SortKey,
    SqlGroup,
    Term,
    Untranslatable,
    Value,
    flat,
    order_by,
    scalar,
)
from wmsdiag.engine.sql.translation import Translation


def sequence(at: Translation, code: Code) -> Select | SqlGroup:
    match code.operation, code.operands:
        case "table", []:
            return _table(at, code.names[0])
        case "parameter" | "member", _:
            value = at.value(code)
            if isinstance(value, Matches):
                return value.select()
            if isinstance(value, SqlGroup):
                return value
        case "ToList" | "ToArray", [source]:
            return sequence(at, source)
        case "Select", [source, function]:
            rows = sequence(at, source)
            if isinstance(rows, SqlGroup) and rows.is_distinct:
                raise Untranslatable
            return replace(rows, element=at.result_of(function, rows.element))
        case "Where", [source, function]:
            rows = unpaged(at, sequence(at, source))
            return filtered(rows, at.test_of(function, rows.element))
        case "Distinct", [source]:
            rows = sequence(at, source)
            if isinstance(rows, SqlGroup):
                return replace(rows, is_distinct=True)
            rows = _plain(at, rows)
            groups, group = _grouped(at, rows, rows.element, rows.element)
            return replace(groups, element=group.key)
        case _, [source, *_] if source.type.element:
            return _reshaped(at, code, statement(at, source))
    raise Untranslatable


def statement(at: Translation, code: Code) -> Select:
    rows = sequence(at, code)
    if isinstance(rows, SqlGroup):
        raise Untranslatable
    return rows


def filtered(rows: Select | SqlGroup, condition: Sql) -> Select | SqlGroup:
    if isinstance(rows, SqlGroup):
        return replace(rows, where=(*rows.where, condition))
    return rows.filtered(condition)


def unpaged(at: Translation, rows: Select | SqlGroup) -> Select | SqlGroup:
    """Returns the same rows in a form that can still be filtered."""
    return _derived(at, rows) if isinstance(rows, Select) and rows.is_paged else rows


def _reshaped(at: Translation, code: Code, rows: Select) -> Select:
    match code.operation, code.operands[1:]:
        case "Skip", [count]:
            skip = max(at.constant(count), 0)
            return replace(rows, skip=rows.skip + skip, take=rows.take and max(rows.take - skip, 0))
        case "Take", [count]:
            take = max(at.constant(count), 0)
            return replace(rows, take=take if rows.take is None else min(take, rows.take))
        case "OrderBy", functions:
            if rows.is_paged:
                rows = _derived(at, rows)
            order = []
            for function, method in zip(functions, code.names, strict=True):
                key = scalar(at.result_of(function, rows.element))
                order.append(at.collation.sort_key(key, is_descending=method.endswith("Descending")))
            return replace(rows, order=(*order, *rows.order))
        case "GroupBy", [key_of, *element_of]:
            rows = _plain(at, rows)
            element = at.result_of(element_of[0], rows.element) if element_of else rows.element
            return _grouped(at, rows, at.result_of(key_of, rows.element), element)[0]
        case "SelectGroups", [function] if isinstance(rows.element, SqlGroup):
            return replace(rows, element=at.result_of(function, rows.element.key, rows.element))
        case "Join", [others, key_of, other_key_of, function]:
            rows = _plain(at, rows)
            matches = _matches(at, others, other_key_of, at.result_of(key_of, rows.element))
            return replace(_joined(rows, matches), element=at.result_of(function, rows.element, matches.element))
        case "GroupJoin", [others, key_of, other_key_of, function]:
            rows = _plain(at, rows)
            group = Matches(partial(_matches, at, others, other_key_of, at.result_of(key_of, rows.element)))
            return replace(rows, element=at.result_of(function, rows.element, group))
        case "SelectMany", [expand, *functions]:
            rows = _plain(at, rows)
            pairs = _expanded(at.inside(expand, rows.element), rows, expand.operands[0])
            if functions:
                return replace(pairs, element=at.result_of(functions[0], rows.element, pairs.element))
            return pairs
    raise Untranslatable


def _table(at: Translation, table_name: str) -> Select:
    source = at.sources[table_name]
    alias = next(at.aliases)
    row = source.record([alias.column(name) for name in source.cells])
    return Select(alias, sql("{} AS {}", Sql(source.sql_name), alias.name), row, (SortKey(alias.rowid),), source)


def _plain(at: Translation, rows: Select) -> Select:
    """Returns the same rows in a form that can be joined and grouped."""
    return _derived(at, rows) if rows.is_paged or rows.groups else rows


def _derived(at: Translation, rows: Select) -> Select:
    """Starts a new statement, which reads this one."""
    alias = next(at.aliases)
    names: dict[Sql, str] = {}

    def column(selected: Sql) -> Sql:
        return alias.column(names.setdefault(selected, f"v{len(names)}"))

    element = flat(rows.element).rewritten(column)
    order = tuple(each._replace(key=column(each.key)) for each in rows.order)
    # A subquery has no rowid of its own, and `SqlGroup.aggregate` may need one to read.
    columns = [Sql("0 AS rowid")]
    for selected, name in names.items():
        columns.append(sql("{} AS {}", selected, Sql(name)))
    return Select(alias, sql("{} AS {}", rows.nested(*columns), alias.name), element, order)


def _grouped(at: Translation, rows: Select, key: Value, element: Value) -> tuple[Select, SqlGroup]:
    """Returns the statement of the groups, and its element. Groups come in the order of their first rows."""
    own_rows = replace(rows, element=element)
    number = rows.alias.rowid
    rank = _rank(rows.order)
    if rank is None:
        numbered = sql("row_number() OVER ({})", order_by(rows.order))
        carried = Record({"key": key, "element": element, "number": Term(LONG, number), "rank": Term(LONG, numbered)})
        rows = _derived(at, replace(rows, element=carried))
        assert isinstance(rows.element, Record)
        members = rows.element.members
        key = members["key"]
        element = members["element"]
        number = scalar(members["number"]).key
        rank = scalar(members["rank"]).key
    group = SqlGroup(key, element, rows.alias, (own_rows, number) if own_rows.table else None)
    order = (SortKey(group.aggregate(sql("min({})", rank))),)
    return replace(rows, element=group, groups=tuple(at.collation.group_keys(key)), order=order), group


def _rank(order: tuple[SortKey, ...]) -> Sql | None:
    """Returns one value that rises as the rows do in this order, or None if the rows must be numbered for that."""
    match order:
        case [only] if not only.is_descending and not only.is_null_greatest:
            return only.key
        case [first, second] if first.is_row_order and second.is_row_order:
            return sql("({} << 32) + coalesce({}, 0)", first.key, second.key)
    return None


def _matches(at: Translation, others: Code, key_of: Code, wanted: Value) -> Select:
    """Returns the rows of `others` whose key equals the wanted one."""
    rows = statement(at, others)
    if rows.groups and isinstance(wanted, Record):
        return _matching_groups(at, rows, at.result_of(key_of, rows.element), wanted)
    rows = _plain(at, rows)
    key = at.result_of(key_of, rows.element)
    if not at.collation.can_look_up(key):
        # SQLite would compare every pair of rows, while Python hashes them.
        raise Untranslatable
    if not isinstance(key, Term):
        return rows.filtered(at.collation.are_equal(key, wanted))
    both = {promoted(key.type).plain, promoted(scalar(wanted).type).plain}
    if len(both) > 1 and both != {INT, LONG}:
        raise Untranslatable
    # A null key joins nothing, not even another null.
    own_key, wanted_key = at.collation.matched(key, scalar(wanted))
    return rows.filtered(equality(own_key, "=", wanted_key))


def _matching_groups(at: Translation, groups: Select, key: Value, wanted: Record) -> Select:
    """Gives the groups a column for each key by which they are matched, which SQLite can index under any collation."""
    pairs = at.collation.paired_keys(key, wanted)
    carried: dict[str, Value] = {f"key{index}": Term(LONG, own) for index, (own, _) in enumerate(pairs)}
    rows = _derived(at, replace(groups, element=Record({**carried, "element": groups.element})))
    assert isinstance(rows.element, Record)
    members = rows.element.members
    tests = []
    for name, (_, other) in zip(carried, pairs, strict=True):
        tests.append(equality(scalar(members[name]).key, "IS", other))
    return replace(rows, element=members["element"]).filtered(all_of(tests))


def _joined(rows: Select, others: Select) -> Select:
    sources = sql("{} JOIN {}", rows.sources, others.sources)
    return Select(rows.alias, sources, others.element, rows.order + others.order, where=rows.where + others.where)


def _expanded(at: Translation, rows: Select, inner: Code) -> Select:
    """Translates the sequence of a SelectMany into a join, which for DefaultIfEmpty is an outer one."""
    if inner.operation != "DefaultIfEmpty":
        return _joined(rows, _plain(at, statement(at, inner)))
    others = statement(at, inner.operands[0])
    row = others.element
    if not isinstance(row, Record) or others.alias.rowid not in row.cells or not others.table:
        raise Untranslatable
    if others.is_paged or others.groups or at.constant(inner.operands[1]) is not None:
        raise Untranslatable
    sources = sql("{} LEFT JOIN {} ON {}", rows.sources, others.sources, all_of(others.where or [TRUE]))
    optional = replace(row, exists=sql("{} IS NOT NULL", others.alias.rowid))
    return Select(rows.alias, sources, optional, rows.order + others.order, where=rows.where)
