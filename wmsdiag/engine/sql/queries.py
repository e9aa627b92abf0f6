"""Translates the LINQ operators that give a sequence."""

from dataclasses import replace
from functools import partial

from wmsdiag.engine.csharp.code import Code
from wmsdiag.engine.csharp.types import INT, LONG, promoted
from wmsdiag.engine.sql.terms import (
    Group,
    Matches,
    Record,
    Select,
    SortKey,
    Term,
    Untranslatable,
    Value,
    all_of,
    flat,
    keys,
    scalar,
)
from wmsdiag.engine.sql.translation import Translation


def sequence(at: Translation, code: Code) -> Select | Group:
    match code.operation, code.operands:
        case "table", []:
            return _table(at, code.names[0])
        case "parameter" | "member", _:
            value = at.value(code)
            if isinstance(value, Matches):
                return value.select()
            if isinstance(value, Group):
                return value
        case "ToList" | "ToArray", [source]:
            return sequence(at, source)
        case "Select", [source, function]:
            rows = sequence(at, source)
            if isinstance(rows, Group) and rows.is_distinct:
                raise Untranslatable
            return replace(rows, element=at.result_of(function, rows.element))
        case "Where", [source, function]:
            rows = unpaged(at, sequence(at, source))
            return filtered(rows, at.test_of(function, rows.element))
        case "Distinct", [source]:
            rows = sequence(at, source)
            if isinstance(rows, Group):
                return replace(rows, is_distinct=True)
            rows = _plain(at, rows)
            groups, group = _grouped(at, rows, rows.element, rows.element)
            return replace(groups, element=group.key)
        case _, [source, *_] if source.type.element:
            return _reshaped(at, code, statement(at, source))
    raise Untranslatable


def statement(at: Translation, code: Code) -> Select:
    rows = sequence(at, code)
    if isinstance(rows, Group):
        raise Untranslatable
    return rows


def filtered(rows: Select | Group, condition: str) -> Select | Group:
    if isinstance(rows, Group):
        return replace(rows, where=(*rows.where, condition))
    return rows.filtered(condition)


def unpaged(at: Translation, rows: Select | Group) -> Select | Group:
    """The same rows, in a form that can still be filtered."""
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
            order = [
                SortKey(scalar(at.result_of(function, rows.element)).stored.key, name.endswith("Descending"))
                for function, name in zip(functions, code.names, strict=True)
            ]
            return replace(rows, order=(*order, *rows.order))
        case "GroupBy", [key_of, *element_of]:
            rows = _plain(at, rows)
            element = at.result_of(element_of[0], rows.element) if element_of else rows.element
            return _grouped(at, rows, at.result_of(key_of, rows.element), element)[0]
        case "SelectGroups", [function] if isinstance(rows.element, Group):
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
            joined = _expanded(at.inside(expand, rows.element), rows, expand.operands[0])
            if functions:
                return replace(joined, element=at.result_of(functions[0], rows.element, joined.element))
            return joined
    raise Untranslatable


def _table(at: Translation, table_name: str) -> Select:
    source, alias = at.sources[table_name], next(at.aliases)
    row = source.record([f"{alias}.{name}" for name in source.cells])
    return Select(alias, f"{source.sql_name} AS {alias}", row, (SortKey(f"{alias}.rowid"),), source)


def _plain(at: Translation, rows: Select) -> Select:
    """The same rows, in a form that can be joined and grouped."""
    return _derived(at, rows) if rows.is_paged or rows.groups else rows


def _derived(at: Translation, rows: Select) -> Select:
    """Starts a new statement, which reads this one."""
    alias = next(at.aliases)
    names: dict[str, str] = {}

    def column(sql: str) -> str:
        return f"{alias}.{names.setdefault(sql, f'v{len(names)}')}"

    element = flat(rows.element).rewritten(column)
    order = tuple(SortKey(column(key.sql), key.is_descending) for key in rows.order)
    columns = ["0 AS rowid", *(f"{sql} AS {name}" for sql, name in names.items())]
    return Select(alias, f"{rows.nested(*columns)} AS {alias}", element, order)


def _grouped(at: Translation, rows: Select, key: Value, element: Value) -> tuple[Select, Group]:
    """Groups come in the order of their first rows."""
    own_rows, number = replace(rows, element=element), f"{rows.alias}.rowid"
    first, *others = rows.order
    if not others and not first.is_descending:
        rank = first.sql
    elif len(others) == 1 and all(str(each).endswith(".rowid") for each in rows.order):
        rank = f"({first.sql} << 32) + coalesce({others[0].sql}, 0)"
    else:
        numbered = f"row_number() OVER (ORDER BY {', '.join(map(str, rows.order))})"
        carried = Record({"key": key, "element": element, "number": Term(LONG, number), "rank": Term(LONG, numbered)})
        rows = _derived(at, replace(rows, element=carried))
        assert isinstance(rows.element, Record)
        key, element, *terms = rows.element.members.values()
        number, rank = (scalar(term).key for term in terms)
    group = Group(key, element, rows.alias, (own_rows, number) if own_rows.table else None)
    order = (SortKey(group.aggregate(f"min({rank})")),)
    return replace(rows, element=group, groups=tuple(keys(key)), order=order), group


def _matches(at: Translation, others: Code, key_of: Code, wanted: Value) -> Select:
    rows = _plain(at, statement(at, others))
    key = at.result_of(key_of, rows.element)
    if not isinstance(key, Term):
        pairs = zip(keys(key), keys(wanted), strict=True)
        return rows.filtered(all_of([f"{one} IS {other}" for one, other in pairs]))
    both = {promoted(key.type).plain, promoted(scalar(wanted).type).plain}
    if len(both) > 1 and both != {INT, LONG}:
        raise Untranslatable
    # A null key joins nothing, not even another null.
    return rows.filtered(f"{key.key} = {scalar(wanted).key}")


def _joined(rows: Select, others: Select) -> Select:
    sources, order = f"{rows.sources} JOIN {others.sources}", rows.order + others.order
    return Select(rows.alias, sources, others.element, order, where=rows.where + others.where)


def _expanded(at: Translation, rows: Select, inner: Code) -> Select:
    if inner.operation != "DefaultIfEmpty":
        return _joined(rows, _plain(at, statement(at, inner)))
    others = statement(at, inner.operands[0])
    row = others.element
    if not isinstance(row, Record) or f"{others.alias}.rowid" not in row.cells or not others.table:
        raise Untranslatable
    if others.is_paged or others.groups or at.constant(inner.operands[1]) is not None:
        raise Untranslatable
    sources = f"{rows.sources} LEFT JOIN {others.sources} ON {all_of(others.where or ['1'])}"
    optional = replace(row, exists=f"{others.alias}.rowid IS NOT NULL")
    return Select(rows.alias, sources, optional, rows.order + others.order, where=rows.where)
