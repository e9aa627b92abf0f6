"""Queries on tables whose tenant compares and sorts otherwise than C#, in SQL and in Python alike."""

import random
from contextlib import closing
from datetime import datetime

import pytest

from wmsdiag.base.calls import Call, current_call
from wmsdiag.engine import evaluate, tables
from wmsdiag.engine.collation import ORDINAL, USUAL_COLLATIONS, Collation
from wmsdiag.engine.tables import SqlTable
from wmsdiag.linq.tables import Field

SQL_SERVER, POSTGRESQL = USUAL_COLLATIONS
CODES = ["PAL-1", "pal-1 ", "Pál-1", "b", None, "Z", "a", "_x", "co-op", "cook", "coop"]
LOW_FIRST = "00000001-0000-0000-0000-00000000000f"
LOW_LAST = "f0000000-0000-0000-0000-000000000001"
SECOND_BYTE = "00000100-0000-0000-0000-000000000002"
FIELDS = (Field("N", "Int32", is_key=True, required=True), Field("Code", "String"), Field("Ref", "NullableGuid"))


@pytest.fixture(params=["Context.T", "Context.T.Concat(Context.T.Take(0))"], ids=["sql", "python"])
def ask(request):
    """Runs a query, in which `T` stands for the table. Returns the answer and the warnings."""

    def ask(collation, query, rivals=()):
        table = SqlTable("T", "t1", FIELDS, collation=collation, rivals=rivals)
        refs = [LOW_FIRST, LOW_LAST, SECOND_BYTE, *[None] * len(CODES)]
        call = Call(1)
        token = current_call.set(call)
        with closing(tables.connect(None, read_only=False)) as connection:
            tables.create(connection, table)
            tables.insert(connection, table, [{"N": n, "Code": code, "Ref": refs[n]} for n, code in enumerate(CODES)])
            tables.index(connection, table)
            answer = evaluate.rows(
                connection, {"Row": table}, query.replace("T.", f"{request.param}."), slice(None), datetime.min
            )
        current_call.reset(token)
        return answer, [warning.text for warning in call.warnings]

    return ask


@pytest.mark.parametrize(
    ("query", "on_sql_server", "on_postgresql"),
    [
        ('T.Count(x => x.Code == "pal-1")', 3, 0),
        ('T.Count(x => x.Code != "pal-1")', 8, 11),
        ('T.Count(x => x.Code != null && x.Code.ToUpper() == "pal-1")', 3, 0),
        ('T.Count(x => string.Equals(x.Code, "B"))', 1, 0),
        ('T.Count(x => string.Equals(x.Code, "B", StringComparison.Ordinal))', 0, 0),
        ('T.Count(x => new[] { "A", "z" }.Contains(x.Code))', 2, 0),
        ('T.Count(x => x.Code != null && x.Code.Contains("AL"))', 3, 1),
        ('T.Count(x => x.Code != null && x.Code.IndexOf("AL") >= 0)', 3, 1),
        ('T.Count(x => x.Code != null && x.Code.StartsWith("CO"))', 3, 0),
        ('T.Count(x => x.Code != null && x.Code.EndsWith("OP"))', 2, 0),
        ('T.Count(x => x.Code != null && string.Compare(x.Code, "p") > 0)', 4, 4),
        ('T.Count(x => x.Code != null && x.Code.CompareTo("B") <= 0)', 3, 3),
        ("T.Select(x => x.Code).Distinct().Count()", 9, 11),
        ("T.GroupBy(x => new { x.Code, A = 1 }).Max(g => g.Count())", 3, 1),
        ("T.GroupBy(x => 1).Select(g => g.Select(x => x.Code).Distinct().Count()).First()", 9, 11),
        ("T.Join(Context.T, a => a.Code, b => b.Code, (a, b) => 1).Count()", 16, 10),
        ("T.Count(a => Context.T.Any(b => b.Code == a.Code && b.N != a.N))", 3, 0),
        ("T.Count(a => Context.T.Where(b => b.N == 0).Select(b => b.Code).Contains(a.Code))", 3, 1),
        ('T.Count(x => x.Code != null && (" \\t" + x.Code).TrimStart().TrimEnd().Replace("-1", null) == "pal")', 3, 1),
        (f'T.Count(x => x.Ref.ToString() == "{LOW_LAST}" && x.N.ToString() == "1" || x.Ref.ToString() == "")', 9, 9),
        (
            "T.Join(Context.T.GroupBy(b => new { b.Code }).Where(g => g.Count() > 1 || g.Key.Code == null)"
            ".Select(g => g.Key), a => new { a.Code }, k => k, (a, k) => a).Count()",
            4,
            1,
        ),
        ("T.Max(x => x.Code)", "Z", "Z"),
        ("T.Min(x => x.Code)", "_x", "_x"),
        ("T.Max(x => x.Ref)", LOW_FIRST, LOW_LAST),
        (f'T.Count(x => x.Ref != null && x.Ref.Value.CompareTo(new Guid("{LOW_LAST}")) > 0)', 2, 0),
    ],
)
def test_a_value_is_what_the_tenant_would_give(ask, query, on_sql_server, on_postgresql):
    query = query.replace("Context.T.", "Context.T .")
    assert ask(SQL_SERVER, query) == ([on_sql_server], [])
    assert ask(POSTGRESQL, query) == ([on_postgresql], [])


@pytest.mark.parametrize(
    ("collation", "order", "expected"),
    [
        (ORDINAL, "OrderBy", [None, "PAL-1", "Pál-1", "Z", "_x", "a", "b", "co-op", "cook", "coop", "pal-1 "]),
        (SQL_SERVER, "OrderBy", [None, "_x", "a", "b", "cook", "coop", "co-op", "PAL-1", "pal-1 ", "Pál-1", "Z"]),
        (POSTGRESQL, "OrderBy", ["_x", "a", "b", "co-op", "cook", "coop", "PAL-1", "Pál-1", "pal-1 ", "Z", None]),
        (
            POSTGRESQL,
            "OrderByDescending",
            [None, "Z", "pal-1 ", "Pál-1", "PAL-1", "coop", "cook", "co-op", "b", "a", "_x"],
        ),
    ],
)
def test_text_and_null_sort_as_on_the_tenant(ask, collation, order, expected):
    assert ask(collation, f"T.{order}(x => x.Code).Select(x => x.Code)")[0] == expected


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("text", [LOW_FIRST, SECOND_BYTE, LOW_LAST]),
        ("sql server", [LOW_LAST, SECOND_BYTE, LOW_FIRST]),
        ("bytes", [LOW_LAST, SECOND_BYTE, LOW_FIRST]),
    ],
)
def test_guids_sort_as_on_the_tenant(ask, order, expected):
    query = "T.Where(x => x.Ref != null).OrderBy(x => x.Ref).Select(x => x.Ref)"
    assert ask(Collation(guid_order=order), query)[0] == expected


@pytest.mark.parametrize(
    ("query", "doubt"),
    [
        ('T.Count(x => x.Code == "B")', "ignores case"),
        ('T.Count(x => x.Code == "b")', None),
        ('T.Count(x => x.Code != null && x.Code.Contains("OO"))', "searches in text"),
        ('T.Count(x => x.Code != null && x.Code.Contains("oo"))', None),
        ('T.Count(x => x.Code != null && string.Compare(x.Code, "c") > 0)', "sorts text"),
        ("T.Where(x => x.N > 2 && x.N < 5).OrderByDescending(x => x.Code)", "sorts null"),
        ("T.Where(x => x.N < 3).OrderByDescending(x => x.Ref)", "sorts GUIDs"),
        ("T.Where(x => x.N < 3).OrderBy(x => x.Ref)", "sorts GUIDs"),
        ("T.OrderBy(x => x.N)", None),
    ],
)
def test_an_unknown_collation_is_named_only_where_the_answer_depends_on_it(ask, query, doubt):
    answer, warnings = ask(ORDINAL, query, USUAL_COLLATIONS)
    assert answer == ask(ORDINAL, query)[0]
    assert [doubt in warning for warning in warnings] == ([True] if doubt else [])


def test_two_texts_tie_in_an_order_exactly_if_they_are_equal():
    pick = random.Random(1)
    texts = {"".join(pick.choices("aAbáÁñnßz-_ 1\x01\u0301", k=pick.randrange(4))) for _ in range(600)}
    for _ in range(60):
        collation = Collation(
            ignores_case=pick.random() < 0.5,
            ignores_accents=pick.random() < 0.5,
            ignores_trailing_spaces=pick.random() < 0.5,
            alphabet=pick.choice(["code points", "unicode", "windows", "symbols first", "lower case", "upper case"]),
            skipped=pick.choice(["nothing", "hyphens", "symbols"]),
            accents_with_letter=pick.random() < 0.5,
            own_letters=pick.choice(["none", "spanish"]),
        )
        pairs = {(collation.equality_key()(text), collation.sort_key()(text)) for text in texts}
        assert len(pairs) == len({equal for equal, _ in pairs}) == len({rank for _, rank in pairs}), collation


def test_a_table_with_more_fields_than_sqlite_has_columns_is_stored_and_queried():
    fields = tuple(Field(f"F{n}", ("String", "Int32", "Decimal")[n % 3], n == 2998, n == 2998) for n in range(3000))
    rows = [{f"F{n}": f"v{row}" if n % 3 == 0 else row + n for n in range(3000)} for row in (2, 0, 1)]
    table = SqlTable("T", "t1", fields, collation=SQL_SERVER)
    with closing(tables.connect(None, read_only=False)) as connection:
        tables.create(connection, table)
        tables.insert(connection, table, rows)
        tables.index(connection, table)

        def ask(query):
            return evaluate.rows(connection, {"Row": table}, query, slice(None), datetime.min)

        assert list(tables.all_rows(connection, table)) == rows
        assert ask('Context.T.Where(x => x.F2700 != "V0").OrderBy(x => x.F2998)') == [rows[2], rows[0]]
        assert ask("Context.T.Sum(x => x.F1502)") == [3 * 1502 + 3]
        assert ask("Context.T.Concat(Context.T).Max(x => x.F2998)") == [3000]
