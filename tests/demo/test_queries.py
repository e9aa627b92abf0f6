from datetime import datetime
from decimal import Decimal

import pytest

from wmsdiag.demo.tenant import StoredTable
from wmsdiag.linq.tables import Field

VALUES = (
    ("Context.Bins.Where(x => x.Size > 1).Select(x => x.Code)", ["b", "a"]),
    ("Context.Bins.Where(x => !(x.Size <= 2)).Select(x => x.Code)", [None, "a"]),
    ("Context.Bins.Where(x => x.Size != 2).Select(x => x.Code)", [None, "a"]),
    ("Context.Bins.OrderBy(x => x.Code).Select(x => x.Code)", [None, "a", "b"]),
    ("Context.Bins.OrderByDescending(x => x.Weight).Select(x => x.Code)", ["b", "a", None]),
    ("Context.Bins.OrderBy(x => x.Weight).ThenByDescending(x => x.Size).Select(x => x.Code)", [None, "a", "b"]),
    ("Context.Bins.Select(x => x.Size * x.Weight)", [3, None, 10.5]),
    ("Context.Bins.Select(x => -x.Size / 2 ?? 9)", [-1, 9, -3]),
    ("Context.Bins.Select(x => x.Size.HasValue ? x.Size.Value % 4 : -1L)", [2, -1, 3]),
    ("Context.Bins.Select(x => x.Code + '/' + x.Size.ToString() + x.Weight)", ["b/21.50", "/-2", "a/71.50"]),
    ("Context.Bins.Select(x => x.Size.GetValueOrDefault())", [2, 0, 7]),
    ("Context.Bins.Select(x => x.Code.Length).Take(1)", [1]),
    ('Context.Bins.Where(@in => new[] { "a", null }.Contains(@in.Code)).Count()', [2]),
    ("Context.Bins.Count(x => new string[] { }.Contains(x.Code))", [0]),
    ("Context.Bins.GroupBy(x => new { x.Weight }).Select(g => g.Key.Weight * g.Count())", [3, -2]),
    ("Context.Bins.GroupBy(x => x.Weight, x => x.Size).Select(g => g.Sum())", [9, 0]),
    ("Context.Bins.GroupBy(x => x.Weight, (key, g) => g.Max(x => x.Code))", ["b", None]),
    ("Context.Bins.Join(Context.Bins, a => a.Size, b => b.Size, (a, b) => b.Code)", ["b", "a"]),
    ("Context.Bins.GroupJoin(Context.Bins, a => a.Weight, b => b.Weight, (a, g) => g.Count())", [2, 1, 2]),
    ("Context.Bins.SelectMany(x => new int[] { }.DefaultIfEmpty(), (x, n) => n).Distinct()", [0]),
    ("Context.Bins.Average(x => x.Size)", [4.5]),
    ("Context.Bins.ToList().Count", [3]),
    ("Context.Bins.FirstOrDefault(x => x.Size == 5)", []),
    ("Context.Bins.All(x => Context.Bins.Any(y => y.Code == x.Code))", [True]),
    ("Context.Bins.Count(x => x.At < new DateTime(2026, 1, 31, 8, 0, 0).AddTicks(5))", [1]),
    ("new DateTime(639054432000000005L) + new TimeSpan(0, -90, 0)", ["2026-01-31T06:30:00.0000005"]),
    ("Context.Bins.Count(x => x.At == new DateTime(639054432000000000))", [1]),
    ("Context.Bins.Count(x => x.At >= new DateTime(639054432000000001L))", [1]),
    ("Context.Bins.First().At.Value.AddMonths(1).AddHours(1.5)", ["2026-02-28T09:30:00"]),
    ('(Context.Bins.First().At.Value - DateTime.Parse("2026-01-01").Date).TotalHours', [728]),
    ("new[] { 1, 2, 2 }.Union(new[] { 3, 4 }).Except(new[] { 1 }).Intersect(new[] { 4, 2 })", [2, 4]),
    ("new[] { 1, 2 }.Concat(new[] { 2 }).Skip(1)", [2, 2]),
    ('new Guid("80000000-0000-0000-0000-000000000000").CompareTo(Guid.Empty)', [1]),
    ('" Straße ".Trim().ToUpper().Substring(3).Replace("E", "e")', ["Aße"]),
    ('String.IsNullOrWhiteSpace(" ") && string.Compare(null, string.Empty) < 0', [True]),
    ('string.Concat(1m / 3, " ", 20m / 3)', ["0.3333333333333333333333333333 6.6666666666666666666666666667"]),
    ("new[] { Math.Round(2.5m), Math.Floor(-1.5m), Math.Max(1, 1.5m), (int)-1.9d }", [2, -2, 1.5, -1]),
    ("new[] { 2147483647 }.Select(n => n + 1)", [-2147483648]),
    ("-9223372036854775808L", [-(2**63)]),
)
COMPILE_ERRORS = (
    ("Context.Bin", "'ApplicationReadingContext' ne contient pas de définition pour 'Bin'"),
    ("Context.bins", "'ApplicationReadingContext' ne contient pas de définition pour 'bins'"),
    ("Context.Bins.Where(x => x.code == null)", "'Bin' ne contient pas de définition pour 'code'"),
    ("Context.Bins.Select(x => x.At.Year)", "'DateTime?' ne contient pas de définition pour 'Year'"),
    ("Context.Bins.Select(x => x.Weight.Value)", "'decimal' ne contient pas de définition pour 'Value'"),
    ("Context.Bins.ThenBy(x => x.Code)", "pour 'ThenBy'"),
    ("Context.Bins.Where(x => x.Code == 1)", "l'opérateur '==' aux opérandes de type 'string' et 'int'"),
    ("Context.Bins.Where(x => x.Weight > 1.5)", "'decimal' et 'double'"),
    ('Context.Bins.Where(x => x.Code > "a")', "'string' et 'string'"),
    ('Context.Bins.Where(x => x.At > "2026-01-01")', "'DateTime?' et 'string'"),
    ("Context.Bins.Where(x => x.Code.StartsWith(1))", "'StartsWith'"),
    ("Context.Bins.Where(x => x.Size)", "'int?' en 'bool'"),
    ("Context.Bins.Where(x => y.Size > 1)", "Le nom 'y'"),
    ("Context.Bins.Select(x => new { x.Size + 1 })", "anonyme"),
    ("Context.Bins.Select(x => { return x; })", "non valide"),
    ("Context.Bins.Where(x =>", "syntaxe"),
    ("(" * 2000 + "1" + ")" * 2000, "trop longue"),
)
EXCEPTIONS = (
    ('Context.Bins.Where(x => x.Code.Contains("a"))', "NullReferenceException"),
    ("Context.Bins.FirstOrDefault(x => false).Code", "NullReferenceException"),
    ('Context.Bins.Where(x => "a".StartsWith(x.Code))', "ArgumentNullException"),
    ("Context.Bins.Select(x => (int)x.Size)", "InvalidOperationException"),
    ("Context.Bins.Single()", "InvalidOperationException"),
    ("Context.Bins.Single(x => false)", "InvalidOperationException"),
    ("Context.Bins.SingleOrDefault(x => x.Size > 0)", "InvalidOperationException"),
    ('1.5m.ToString("D2")', "FormatException"),
    ("Context.Bins.Take(0).Max(x => x.Weight)", "InvalidOperationException"),
    ("Context.Bins.Select(x => 1 / (x.Size - 2))", "DivideByZeroException"),
    ("new[] { 2147483647, 1 }.Sum()", "OverflowException"),
    ('new Guid("nonsense")', "FormatException"),
    ("DateTime.MaxValue.AddTicks(1)", "ArgumentOutOfRangeException"),
)


@pytest.fixture(autouse=True)
def bins(tenant):
    tenant.entities["Bin"] = StoredTable(
        "Bins",
        [
            Field("Code", "String"),
            Field("Size", "Int32"),
            Field("Weight", "Decimal", required=True),
            Field("At", "DateTime"),
        ],
        [
            {"Code": "b", "Size": 2, "Weight": Decimal("1.50"), "At": datetime(2026, 1, 31, 8)},
            {"Code": None, "Size": None, "Weight": Decimal(-2), "At": None},
            {"Code": "a", "Size": 7, "Weight": Decimal("1.50"), "At": datetime(2026, 8, 1)},
        ],
    )
    return tenant.entities["Bin"]


@pytest.mark.parametrize(("expression", "values"), VALUES)
def test_an_expression_means_what_it_means_in_csharp(rows, expression, values):
    assert [row["Value"] for row in rows(expression)] == values


@pytest.mark.parametrize(("expression", "message"), COMPILE_ERRORS, ids=lambda text: text[:50])
def test_a_mistake_fails_to_compile_even_over_an_empty_table(execute, bins, expression, message):
    bins.rows.clear()
    reply = execute(expression)
    assert (reply.status_code, reply.json()["ClassName"]) == (500, "System.AggregateException")
    assert reply.json()["Message"].startswith("Compile Error: ")
    assert message in reply.json()["Message"]
    assert len(reply.json()["StackTraceString"]) > 2000


@pytest.mark.parametrize(("expression", "thrown"), EXCEPTIONS)
def test_a_query_throws_what_dotnet_throws(execute, expression, thrown):
    reply = execute(expression)
    assert (reply.status_code, reply.json()["ClassName"]) == (500, f"System.{thrown}")


def test_a_chain_of_a_thousand_alternatives_runs(rows):
    alternatives = " || ".join(f"x.Size == {size}" for size in range(3, 1003))
    assert rows(f"Context.Bins.Where(x => {alternatives}).Select(x => new {{ x.Code }})") == [{"Code": "a"}]


def test_strings_sort_by_code_unit(rows):
    assert [row["Value"] for row in rows('new[] { "é", "a", "Z" }.OrderBy(x => x)')] == ["Z", "a", "é"]


def test_the_clock_stands_still(rows):
    assert rows("DateTime.Now") == [{"Value": "2026-08-24T12:00:00"}]


def test_numbers_keep_every_digit(execute):
    reply = execute(
        'Context.Containers.Where(x => x.Code == "C-00001").Select(x => new { x.TrackingNumber, N = 1.50m })'
    )
    assert '{"TrackingNumber":9007199254740993,"N":1.50}' in reply.text
