"""What the offline tenant makes of rows as they come off the wire."""

import asyncio
import threading
from contextlib import closing, nullcontext
from dataclasses import replace
from datetime import datetime

import httpx
import pytest

from wmsdiag.base.jsontext import loads
from wmsdiag.engine import evaluate, tables
from wmsdiag.engine.app import API, create_app
from wmsdiag.engine.csharp import limits
from wmsdiag.engine.csharp.limits import QueryDeadline
from wmsdiag.engine.faults import Fault, QueryError
from wmsdiag.engine.tables import SqlTable
from wmsdiag.engine.wire import to_json
from wmsdiag.linq import subset
from wmsdiag.linq.tables import Field

NOW = datetime.fromisoformat("2026-08-24T12:00:00+02:00")
MAX = "79228162514264337593543950335"
ENDLESS = "Context.T.Count(a => Context.T.Count(b => Context.T.Count(c => a.A + b.A == c.A) > 1) > 1)"


@pytest.fixture
def connection():
    with closing(tables.connect(None, read_only=False)) as connection:
        yield connection


@pytest.fixture
def column(connection):
    """Stores JSON values as the field A of the table T."""

    def store(data_type, values, required=False):
        table = SqlTable("T", "t1", (Field("A", data_type, required=required),))
        tables.create(connection, table)
        tables.insert(connection, table, [{"A": value} for value in loads(f"[{values}]")])
        return {"Row": table, "Other": SqlTable("Others", "t2", (Field("B", "NullableGuid"),))}

    return store


# Concat has no translation, so Python runs what follows it.
@pytest.fixture(params=["Context.T", "Context.T.Concat(Context.T.Take(0))"], ids=["sql", "python"])
def ask(request, connection):
    return lambda entities, rest: to_json(evaluate.rows(connection, entities, request.param + rest, slice(None), NOW))


@pytest.mark.parametrize(
    ("data_type", "values", "query", "expected"),
    [
        ("Decimal", f"{MAX}, 9, -{MAX}, 10.0", ".Select(x => x.A).OrderBy(a => a)", f"-{MAX},9,10.0,{MAX}"),
        ("Decimal", f"{MAX}, {MAX[:-1]}4", ".Count(x => x.A == decimal.MaxValue)", "1"),
        ("Decimal", "0.1, 0.20, null, 0.0000000000000000000000000001", ".Sum(x => x.A)", "0.3" + "0" * 26 + "1"),
        ("Decimal", '"1.50", "10", "9"', ".Select(x => x.A).Where(a => a < 10)", '"1.50","9"'),
        ("Decimal", "1.50, 1.5, 1.500", ".GroupBy(x => x.A).Select(g => g.Count())", "3"),
        ("Decimal", "2.50, 10.10", ".Max(x => x.A)", "10.10"),
        ("Int64", '9007199254740993, "9007199254740992"', ".Sum(x => x.A)", "18014398509481985"),
        ("UInt64", "18446744073709551615, 1", ".Max(x => x.A)", "18446744073709551615"),
        ("Single", "0.1, 0.25", ".Where(x => x.A == 0.1f).Select(x => x.A)", "0.1"),
        ("Double", "0, 1", ".Select(x => x.A / 0).Count(a => a != a)", "1"),
        (
            "NullableGuid",
            '"3F2504E0-4F89-41D3-9A0C-0305E82C3301", null',
            '.Where(x => x.A == new Guid("3f2504e0-4f89-41d3-9a0c-0305e82c3301"))',
            '{"A":"3F2504E0-4F89-41D3-9A0C-0305E82C3301"}',
        ),
        (
            "DateTime",
            '"2026-08-24T09:15:00.1234567Z", "2026-08-24T09:15:00.1234566Z"',
            ".Max(x => x.A)",
            '"2026-08-24T09:15:00.1234567Z"',
        ),
        ("DateTime", '"2026-08-24T09:15:00+02:00"', ".Select(x => x.A.Value.Date)", '"2026-08-24T00:00:00+02:00"'),
        ("DateTime", '"2026-08-24T11:00:00"', ".Count(x => x.A > DateTime.UtcNow && x.A < DateTime.Now)", "1"),
        ("DateTime", '"2026-08-24T11:00:00"', ".Select(x => x.A.Year)", "2026"),
        (
            "DateTimeOffset",
            '"2026-08-24T09:30:00+00:00", "2026-08-24T09:30:00-01:00"',
            ".Where(x => x.A > DateTime.Now).Select(x => x.A.Value.AddHours(1))",
            '"2026-08-24T10:30:00-01:00"',
        ),
        ("TimeSpan", '"PT1H", "00:30:00"', ".Where(x => x.A > TimeSpan.FromMinutes(45))", '{"A":"PT1H"}'),
        ("Colour", '"Red", "Blue", null', '.Count(x => x.A.ToString() == "Red")', "1"),
        ("Colour", "1, 2, null", ".Count(x => (long?)x.A == 2)", "1"),
        ("Colour", '"Red", 7, null', ".OrderBy(x => x.A).Select(x => x.A.ToString())", '"","7","Red"'),
        ("Colour", "0, 2, null", ".Count(x => x.A == 0)", "1"),
        (None, '1, "a"', '.Count(x => x.A.ToString().StartsWith("1"))', "1"),
        (None, '"a", null', '.Count(x => x.A == "a")', "1"),
        ("String", '"ÉCOLE", "ΟΔΟΣ", "x"', '.Count(x => x.A.ToLower() == "école" || x.A.ToLower() == "οδοσ")', "2"),
        ("String", '"a%", "A_", "a\\u0000b"', '.Count(x => x.A.Contains("%") || x.A.EndsWith("b"))', "2"),
        ("String", '"😀b", "a\\u0000b"', ".Select(x => x.A.Length + x.A.IndexOf('b'))", "5,5"),
        ("String", '"\\ud800", "a"', '.Where(x => x.A == "\\ud800")', '{"A":"\\ud800"}'),
        ("String", '"b", null, "a"', ".OrderByDescending(x => x.A).Select(x => x.A.Length).Take(2)", "1,1"),
        ("Int32", '1, "many"', "", '{"A":1},{"A":"many"}'),
    ],
)
def test_values_stay_exact(column, ask, data_type, values, query, expected):
    assert ask(column(data_type, values), query) == f"[{expected}]"


@pytest.mark.parametrize(
    ("data_type", "values", "query", "fault"),
    [
        ("Colour", "1, 2", '.Where(x => x.A.ToString() == "Red")', Fault.NO_NAMES),
        ("Colour", '"Red"', ".Where(x => (long?)x.A == 1)", Fault.NO_NUMBERS),
        ("Colour", '"Red", "Blue"', ".Max(x => x.A)", Fault.NO_NUMBERS),
        ("Colour", '"Red"', '.Count(x => x.A.Equals("Red"))', Fault.ENUMERATION_OPERAND),
        ("Colour", '"Red"', ".Count(x => x.A == 0)", Fault.ENUMERATION_OPERAND),
        ("Colour", "1", ".Count(x => x.A == 1)", Fault.ENUMERATION_OPERAND),
        ("Product", "null", '.Count(x => x.A.Code == "P")', Fault.NOT_BUILT_IN),
        ("Int64", "-9223372036854775808", ".Select(x => Math.Abs(x.A.Value))", Fault.OVERFLOW),
        ("Double", "1e30", ".Select(x => TimeSpan.FromDays(x.A.Value))", Fault.OVERFLOW),
        ("Int32", '1, "many"', ".Where(x => x.A > 5)", Fault.MISFIT),
        ("Decimal", '1, "many"', ".Sum(x => x.A)", Fault.MISFIT),
        ("DateTime", '"24/08/2026"', ".Count(x => x.A == DateTime.Today)", Fault.MISFIT),
        ("DateTime", '"2026-08-24T09:15:00"', '.Select(x => x.A.Value.ToString("MMM"))', Fault.UNSUPPORTED),
        ("Decimal", f"{MAX}, 1", ".Sum(x => x.A)", Fault.OVERFLOW),
        ("Int64", "9223372036854775807, 1", ".Sum(x => x.A)", Fault.OVERFLOW),
        ("String", '"a", null', '.Count(x => x.A.Contains("a"))', Fault.NULL_REFERENCE),
    ],
)
def test_what_cannot_be_known_is_an_error(column, ask, data_type, values, query, fault):
    with pytest.raises(QueryError) as caught:
        ask(column(data_type, values), query)
    assert caught.value.fault is fault


@pytest.mark.parametrize(
    ("constant", "fault"),
    [
        ("30000 * 1000000", Fault.CONSTANT_OVERFLOW),
        ("(24 * 60) * (60 * 1000) * 30L + 24 * 60 * 60 * 1000 * 30", Fault.CONSTANT_OVERFLOW),
        ("int.MaxValue + 1", Fault.CONSTANT_OVERFLOW),
        ("-int.MinValue", Fault.CONSTANT_OVERFLOW),
        ("int.MinValue / -1", Fault.CONSTANT_OVERFLOW),
        ("(long)2 * long.MaxValue", Fault.CONSTANT_OVERFLOW),
        ("decimal.MaxValue * 2", Fault.CONSTANT_OVERFLOW),
        ("(true ? 30000 : 1) * 1000000", Fault.CONSTANT_OVERFLOW),
        ("(int)30000000000", Fault.CONSTANT_OVERFLOW),
        ("(int)3e10", Fault.CONSTANT_OVERFLOW),
        ("1 / (2 - 2)", Fault.CONSTANT_DIVISION),
        ("1m % 0", Fault.CONSTANT_DIVISION),
    ],
)
def test_a_constant_that_its_type_cannot_hold_does_not_compile(column, ask, constant, fault):
    with pytest.raises(QueryError) as caught:
        ask(column("Int64", ""), f".Where(x => x.A > {constant})")
    assert (caught.value.fault, caught.value.is_compile_error) == (fault, True)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("30000L * 1000000", "30000000000"),
        ("(int)-2.9 + -7 / 2 + -7 % 2", "-6"),
        ("x.A * 1000000", "-64771072"),
        ("(int?)30000 * 1000000", "-64771072"),
        ("1.0 / 0 > 1", "true"),
    ],
)
def test_a_constant_that_fits_is_exact_and_any_other_integer_wraps_around(column, ask, value, expected):
    assert ask(column("Int32", "30000"), f".Select(x => {value})") == f"[{expected}]"


def test_a_misfit_can_be_shown_and_is_not_null(connection, column):
    query = "Context.T.Where(x => x.A != null).Select(x => new { B = x.A })"
    assert evaluate.rows(connection, column("Int32", "[1], null"), query, slice(None), NOW) == [{"B": [1]}]


def test_a_required_field_that_rows_leave_out_is_not_taken_for_null(connection, column, ask):
    entities = column("Int32", "1", required=True)
    tables.insert(connection, entities["Row"], [{}])
    assert ask(entities, "") == '[{"A":1},{}]'
    with pytest.raises(QueryError, match="A holds null"):
        ask(entities, ".Count(x => x.A == 0)")


@pytest.mark.parametrize("name", sorted(subset.STATIC_VALUES))
def test_every_constant_that_the_guard_allows_has_a_value(connection, name):
    assert evaluate.scalar(connection, {}, f"{name} == {name}", NOW) is True


@pytest.mark.parametrize(
    "query",
    [
        'Context.T.Where(x => x.A > 5 && x.A.ToString().EndsWith("7")).OrderByDescending(x => x.A).Skip(2).Take(3)',
        "Context.T.GroupBy(x => x.A % 3).Select(g => new { g.Key, S = g.Sum(x => x.A), N = g.Count(x => x.A > 9) })",
        "Context.T.Join(Context.T, a => a.A, b => b.A, (a, b) => a.A + b.A).Max()",
        "Context.T.Count(a => !Context.T.Any(b => b.A == a.A + 1) || Context.T.Select(b => b.A * 9).Contains(a.A))",
        "Context.T.GroupJoin(Context.T, a => a.A, b => b.A, (a, g) => new { a, g })"
        ".SelectMany(t => t.g.DefaultIfEmpty(), (t, b) => b.A).Distinct().Count()",
    ],
)
def test_the_usual_queries_are_one_statement(connection, column, query):
    entities, statements = column("Decimal", str(list(range(100)))[1:-1]), []
    connection.set_trace_callback(statements.append)
    assert evaluate.rows(connection, entities, query, slice(0, 10), NOW)
    assert len([each for each in statements if "FROM t1" in each]) == 1


def test_an_enumeration_gives_its_names_and_else_its_digits(column, ask):
    entities = column("Colour", "2, 1, 7, null")
    entities["Row"] = replace(entities["Row"], enumerations={"Colour": ((1, "Red"), (2, "Blue"))})
    assert ask(entities, ".Select(x => x.A.ToString())") == '["Blue","Red","7",""]'


@pytest.mark.parametrize("divisor", [2, 400])
def test_a_page_in_the_order_of_an_index_is_the_same_for_many_matches_and_for_few(connection, column, divisor):
    entities = column("Int32", str(list(range(2000)))[1:-1])
    tables.index(connection, entities["Row"])
    query = f"Context.T.Where(x => x.A % {divisor} == 0).OrderByDescending(x => x.A).Select(x => x.A)"
    assert evaluate.rows(connection, entities, query, slice(1, 4), NOW) == [2000 - n * divisor for n in (2, 3, 4)]


def test_a_slow_query_is_stopped(connection, column):
    entities = column("Int32", str(list(range(2000)))[1:-1])
    for query in (ENDLESS, ENDLESS.replace("T.Count", "T.Concat(Context.T).Count")):
        with pytest.raises(QueryError, match="stopped after"):
            evaluate.scalar(connection, entities, query, NOW, QueryDeadline(0.05))


def test_python_holds_only_so_many_rows(column, connection, monkeypatch):
    monkeypatch.setattr(limits, "_MAX_HELD_BYTES", 10_000)
    entities = column("Int32", str(list(range(200)))[1:-1])
    with pytest.raises(QueryError, match="too many rows"):
        evaluate.scalar(connection, entities, "Context.T.Concat(Context.T).GroupBy(x => x.A).Count()", NOW)


def test_a_query_leaves_the_event_loop_free_and_ends_with_its_caller(connection, column):
    entities, started = column("Int32", str(list(range(2000)))[1:-1]), threading.Event()

    class Warehouse:
        now = NOW

        def tables(self, application):
            return entities

        def reading(self, application, read):
            started.set()
            return nullcontext(connection)

    async def converse():
        client = httpx.AsyncClient(transport=httpx.ASGITransport(create_app(Warehouse())), base_url="http://a.example")

        def post(expression):
            return client.post(f"{API}/QueryScalarExecute", json={"Application": "A", "Expression": expression})

        endless = asyncio.create_task(post(ENDLESS))
        await asyncio.to_thread(started.wait)
        endless.cancel()
        return [(await post(each)).json() for each in ("Context.T.Count()", "Context.T.Count(x => x.B == 1)")]

    counted, mistaken = asyncio.run(converse())
    assert counted == {"Value": 2000}
    assert mistaken["Message"] == "Compile Error: 'Row' does not contain a definition for 'B'"


def test_a_row_is_not_looked_up_by_an_index_whose_few_values_each_have_many_rows(connection):
    table = SqlTable("T", "t1", (Field("SiteId", "Int32"), Field("Spot", "Int32")))
    tables.create(connection, table)
    tables.insert(connection, table, [{"SiteId": number % 4, "Spot": number // 4} for number in range(1000)])
    tables.index(connection, table)
    statements = []
    connection.set_trace_callback(statements.append)
    expression = "Context.T.Count(x => Context.T.Any(y => y.Spot == x.Spot && y.SiteId == x.SiteId))"
    assert evaluate.scalar(connection, {"Row": table}, expression, NOW) == 1000
    assert "AUTOMATIC" in str(connection.execute(f"EXPLAIN QUERY PLAN {statements[-1]}").fetchall())


@pytest.mark.parametrize(
    ("data_type", "follows"),
    [("Guid", 'x.A.CompareTo(new Guid("{}")) > 0'), ("String", 'string.Compare(x.A, "{}") > 0')],
)
def test_a_page_after_a_key_starts_in_the_index(connection, data_type, follows):
    keys = [f"{number:08x}-0000-0000-0000-000000000000" for number in range(3000)]
    table = SqlTable("T", "t1", (Field("A", data_type, is_key=True),))
    tables.create(connection, table)
    tables.insert(connection, table, [{"A": key} for key in keys])
    tables.index(connection, table)
    statements = []
    connection.set_trace_callback(statements.append)
    expression = f"Context.T.Where(x => {follows.format(keys[-3])}).OrderBy(x => x.A)"
    found = evaluate.rows(connection, {"Row": table}, expression, slice(0, 10), NOW)
    assert loads(to_json(found)) == [{"A": key} for key in keys[-2:]]
    assert connection.execute(f"EXPLAIN QUERY PLAN {statements[-1]}").fetchone()[3].startswith("SEARCH")


@pytest.mark.parametrize(("code", "count"), [(7, 3), (0, 3), (-1, 0)])
def test_rows_that_point_to_a_code_are_looked_up_by_it_and_null_still_equals_null(connection, code, count):
    table = SqlTable("T", "t1", (Field("Code", "Int32"), Field("OwnId", "Int32"), Field("ParentId", "Int32")))
    tables.create(connection, table)
    tables.insert(connection, table, [{"Code": n, "OwnId": n or None, "ParentId": n // 3 or None} for n in range(3000)])
    tables.index(connection, table)
    statements = []
    connection.set_trace_callback(statements.append)
    expression = f"Context.T.Count(x => Context.T.Any(y => y.OwnId == x.ParentId && y.Code == {code}))"
    assert evaluate.scalar(connection, {"Row": table}, expression, NOW) == count
    assert "SCAN q" not in str(connection.execute(f"EXPLAIN QUERY PLAN {statements[-1]}").fetchall())
