"""Translates operators, members and methods. What SQL cannot compute exactly, it calls Python for."""

from dataclasses import replace
from functools import partial
from types import MappingProxyType

from wmsdiag.engine.csharp.code import Code
from wmsdiag.engine.csharp.comparing import SEARCHES, STRING_COMPARE, STRING_EQUALS
from wmsdiag.engine.csharp.times import DAY, HOUR, MINUTE, SECOND
from wmsdiag.engine.csharp.types import DOUBLE, GUID, INT, LONG, STRING, Enumeration, promoted
from wmsdiag.engine.sql import aggregates, texts
from wmsdiag.engine.sql.fragments import FAIL, FALSE, NULL, TRUE, Sql, all_of, equality, is_ascii, joined, sql, when
from wmsdiag.engine.sql.terms import Record, SqlGroup, Term, Untranslatable, Value, scalar
from wmsdiag.engine.sql.translation import Translation

_SECONDS_TO_1970 = 62_135_596_800

# In these templates, {0} and {1} are the operands' keys.
_CONDITIONS = MappingProxyType(
    {
        **{symbol: f"({{0}} {symbol} {{1}})" for symbol in ("<", "<=", ">", ">=")},
        "string.Contains(string)": "(instr({0}, {1}) > 0)",
        # No byte of UTF-8 is as high as F5.
        "string.StartsWith(string)": "({0} >= {1} AND {0} < ({1} || x'F5'))",
        "string.EndsWith(string)": "({0} NOTNULL AND {1} = '' OR "
        "substr(CAST({0} AS BLOB), -length(CAST({1} AS BLOB))) = CAST({1} AS BLOB))",
        "string.IsNullOrEmpty(string?)": "(coalesce({0}, '') = '')",
    }
)
_EXACT = MappingProxyType(
    {
        "!": "(NOT {0})",
        "elapsed": "({0} - {1})",
        STRING_COMPARE: "coalesce(({0} > {1}) - ({0} < {1}), ({0} NOTNULL) - ({1} NOTNULL))",
        "DateTime.Date": f"({{0}} / {DAY} * {DAY})",
        "DateTime.TimeOfDay": f"({{0}} % {DAY})",
        "DateTime.DayOfWeek": f"(({{0}} / {DAY} + 1) % 7)",
        "DateTime.Hour": f"({{0}} / {HOUR} % 24)",
        "DateTime.Minute": f"({{0}} / {MINUTE} % 60)",
        **{
            f"DateTime.{name}": f"CAST(strftime('%{code}', {{0}} / {SECOND} - {_SECONDS_TO_1970}, 'unixepoch') AS INT)"
            for name, code in (("Year", "Y"), ("Month", "m"), ("Day", "d"))
        },
    }
)
# These are right only if the first operand is ASCII.
_ASCII = MappingProxyType(
    {
        "string.Length": "length({0})",
        "string.IndexOf(string)": "(instr({0}, {1}) - 1)",
    }
)
# An int wraps around at 32 bits, while SQLite computes in 64.
_WRAPPED_TO_INT = f"(((({{0}}) + {2**31}) & {2**32 - 1}) - {2**31})"
_COMPARISONS = ("CompareTo", STRING_COMPARE)
_TESTS = frozenset({"&&", "||", "==", "!=", STRING_EQUALS, *_CONDITIONS, *aggregates.TESTS})


def value(at: Translation, code: Code) -> Value:
    """Translates code, or has Python compute it beforehand if it reads no row of the statement."""
    if code.operation == "new":
        names = (name for name, _ in code.type.members)
        return Record(dict(zip(names, map(at.value, code.operands), strict=True)))
    if not at.is_known(code):
        return computed(at, code)
    if code.parameters and code.type.is_scalar:
        return at.parameters.variable(code)
    known = at.constant(code)
    if known is not None and not code.type.is_scalar:
        raise Untranslatable
    return at.parameters.constant(code.type, known)


def computed(at: Translation, code: Code) -> Value:
    """Translates code even if Python could compute it beforehand."""
    result = _computed(at, code)
    if isinstance(result, Term):
        return replace(result, type=code.type)
    return result


def _computed(at: Translation, code: Code) -> Value:
    match code.operation, code.operands:
        case "parameter", []:
            return at.bound[code.names[0]]
        case "member", [owner]:
            return _member(at.value(owner), code.names[0])
        case "retyped", [operand]:
            return at.value(operand)
        case "present", [operand]:
            return _present(at, at.value(operand))
        case "?:", [test, yes, no]:
            return _chosen(at.condition(test), scalar(at.value(yes)), scalar(at.value(no)))
        case "??", [left, right]:
            first = scalar(at.value(left))
            return _chosen(sql("{} IS NOT NULL", first.stored.key), first, scalar(at.value(right)))
        case name, _ if name in _TESTS:
            return Term(code.type, when(_test(at, code), TRUE, FALSE), is_present=True)
        case name, _ if name in aggregates.TOTALS:
            return aggregates.total(at, code)
        case name, _ if name in aggregates.ELEMENTS:
            return aggregates.element(at, code)
    if code.function is None or not code.type.is_scalar:
        raise Untranslatable
    operands = [scalar(at.value(operand)) for operand in code.operands]
    if text := texts.changed(at, code, operands):
        return text
    if code.operation == "ToString" and (enumeration := code.operands[0].type.enumeration) and enumeration.names:
        return Term(STRING, _name_of(at, operands[0].key, enumeration), is_present=True)
    called = at.functions.call(code.type, code.function, operands)
    return replace(called, key=_native(code, operands, _keys(at, code, operands), called.key) or called.key)


def _name_of(at: Translation, key: Sql, enumeration: Enumeration) -> Sql:
    """Writes an enumeration's ToString. A number that has no name gives its digits, and null an empty text."""
    cases = []
    for number, name in dict(enumeration.names).items():
        number_key = at.parameters.constant(LONG, number).key
        cases.append(sql("WHEN {} THEN {}", number_key, at.parameters.constant(STRING, name).key))
    return sql("CASE {0} {1} ELSE coalesce(CAST({0} AS TEXT), '') END", key, joined(" ", cases))


def condition(at: Translation, code: Code) -> Sql:
    if code.operation in _TESTS and not at.is_known(code):
        return _test(at, code)
    return scalar(at.value(code)).key


def _test(at: Translation, code: Code) -> Sql:
    if code.operation in aggregates.TESTS:
        return aggregates.test(at, code)
    if code.operation == "||":
        return sql("({})", joined(" OR ", map(at.condition, code.operands)))
    if code.operation == "&&":
        conditions: list[Sql] = []
        for operand in code.operands:
            conditions.append(replace(at, established=at.established.union(conditions)).condition(operand))
        return all_of(conditions)
    if code.operation == ">" and (following := _follows(at, *code.operands)):
        return following
    operands = [at.value(operand) for operand in code.operands]
    if code.operation == STRING_EQUALS:
        return at.collation.are_equal(*map(scalar, operands))
    if code.operation in _CONDITIONS:
        return sql(_CONDITIONS[code.operation], *_keys(at, code, [scalar(operand) for operand in operands]))
    test = _equality(at, code.operation == "==", *operands)
    if code.operation == "==" and (by_key := _same_key(at, code.operands[0], operands[1])):
        # Texts that are the very same need no key of the collation, which only Python can compute here.
        return all_of([by_key, sql("({} = {} OR {})", *(scalar(each).key for each in operands), test)])
    return test


def _same_key(at: Translation, spelt: Code, text: Value) -> Sql | None:
    """Returns a test that an index can serve, and that must hold if `key.ToString()` equals a text."""
    while spelt.operation in ("present", "string.ToLower()", "string.ToUpper()"):
        spelt = spelt.operands[0]
    if spelt.operation != "ToString" or spelt.operands[0].type not in (GUID, INT, LONG):
        return None
    key = scalar(at.value(spelt.operands[0]))
    written = scalar(text).recased or scalar(text)
    template = "{} = lower(rtrim({}))" if key.type == GUID else "{} = CAST({} AS INTEGER)"
    return sql(template, key.key, written.key)


def _keys(at: Translation, code: Code, operands: list[Term]) -> list[Sql]:
    """Returns what stands for each operand in the template of an operation."""
    if code.operation == STRING_COMPARE:
        return [at.collation.ordered(operand) for operand in operands]
    if code.operation in SEARCHES:
        return [at.collation.searched(SEARCHES[code.operation], operand) for operand in operands]
    return [operand.key for operand in operands]


def _follows(at: Translation, comparison: Code, limit: Code) -> Sql | None:
    """Writes `a.CompareTo(b) > 0` so that an index can serve it. Whole tables are paged by it."""
    if comparison.operation not in _COMPARISONS or limit.parameters or at.constant(limit) != 0:
        return None
    left, right = (scalar(at.value(operand)) for operand in comparison.operands)
    # To C#, but not to SQL, every value follows null.
    if not right.is_present or left.type.plain not in (GUID, STRING):
        return None
    return sql("({} > {})", at.collation.ordered(left), at.collation.ordered(right))


def _equality(at: Translation, is_equal: bool, left: Value, right: Value) -> Sql:
    word = "IS" if is_equal else "IS NOT"
    if isinstance(left, Term) and left.key == NULL:
        return _null_test(right, word)
    if scalar(right).key == NULL:
        return _null_test(left, word)
    one = scalar(left)
    other = scalar(right)
    one_key, other_key = at.collation.matched(one, other)
    if not is_equal:
        return sql("({} IS NOT {})", one_key, other_key)
    # SQLite makes an IN of a chain of `=`, and not of `IS`.
    if one.is_present or other.is_present:
        word = "="
    return sql("({})", equality(one_key, word, other_key))


def _null_test(value: Value, word: str) -> Sql:
    if isinstance(value, Record):
        return sql("(({}) {} 0)", value.exists or TRUE, Sql(word))
    return sql("({} {} NULL)", scalar(value).stored.key, Sql(word))


def _member(owner: Value, name: str) -> Value:
    if isinstance(owner, SqlGroup):
        return owner.key
    if not isinstance(owner, Record):
        raise Untranslatable
    return owner.members[name]


def _present(at: Translation, value: Value) -> Value:
    if isinstance(value, Record) and value.exists:
        return replace(value, exists=None).rewritten(partial(when, value.exists))
    if not isinstance(value, Term) or value.is_present or not value.type.takes_null:
        return value
    # Without the check, an index can serve what follows.
    if _null_test(value, "IS NOT") in at.established:
        return value
    spelling = value.spelling and when(sql("{} IS NOT NULL", value.key), value.spelling)
    return Term(value.type, sql("coalesce({}, {})", value.key, FAIL), spelling, is_present=True)


def _chosen(test: Sql, yes: Term, no: Term) -> Term:
    spelling = None
    if yes.spelling or no.spelling:
        spelling = when(test, yes.spelling or NULL, no.spelling or NULL)
    return Term(yes.type, when(test, yes.key, no.key), spelling)


def _native(code: Code, operands: list[Term], keys: list[Sql], in_python: Sql) -> Sql | None:
    """Returns SQL that gives the same key as calling Python does and is much faster, or None if there is none."""
    if code.operation in _EXACT:
        return sql(_EXACT[code.operation], *keys)
    if code.operation in _ASCII:
        return when(is_ascii(operands[0].key), sql(_ASCII[code.operation], *keys), in_python)
    match code.operation, [operand.type for operand in operands]:
        case "ToString", [source] if source.plain in (GUID, INT, LONG):
            return sql("coalesce(CAST({} AS TEXT), '')", *keys)
        case "+" | "-" | "*", _ if code.type.plain == INT:
            return sql(_WRAPPED_TO_INT, joined(f" {code.operation} ", keys))
        case "widen", [source] if promoted(source).plain in (INT, LONG) and code.type.plain in (INT, LONG):
            return keys[0]
        case "widen", [source] if promoted(source).plain in (INT, LONG) and code.type.plain == DOUBLE:
            return sql("CAST({} AS REAL)", *keys)
        case "cast", [source] if source.enumeration and code.type.plain in (INT, LONG):
            return when(sql("typeof({}) != 'text'", *keys), keys[0])
        case "ToString", [source] if source == STRING or (source.enumeration and not source.enumeration.names):
            return when(sql("typeof({}) != 'integer'", *keys), sql("coalesce({}, '')", *keys))
        case "concatenate", _:
            return sql("({})", joined(" || ", keys))
    return None
