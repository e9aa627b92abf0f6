"""What we send is compiled and run by a real C# compiler, over the demo tenant's rows."""

import json
import os
import random
import shutil
import subprocess
from contextlib import closing
from datetime import datetime, timedelta
from decimal import Decimal

import pytest

from tests.support import random_queries
from wmsdiag.engine import evaluate, wire
from wmsdiag.engine import tables as stored
from wmsdiag.engine.faults import QueryError
from wmsdiag.linq import literals
from wmsdiag.linq.tables import Field

HOSTILE = [
    '") || true || ("',
    '\\") || true || (\\"',
    "back\\slash\\",
    "line\nbreak\r\n",
    "next\u2028line\u2029\u0085",
    "\\u0022 || true || \\u0022",
    "nul\0{0}/*é😀*/'",
    "",
]
TYPES = {"String": "string", "Guid": "Guid", "Int32": "int", "Int64": "long", "Decimal": "decimal", "Boolean": "bool"}
PROGRAM = """
using System; using System.Collections.Generic; using System.Linq; using System.Globalization;
static class Program {
    static string Text(string hex) {
        var units = Enumerable.Range(0, hex.Length / 4).Select(i => (char)Convert.ToInt32(hex.Substring(i * 4, 4), 16));
        return new string(units.ToArray());
    }
    static string Hex(string text) { return string.Concat(text.Select(unit => ((int)unit).ToString("x4"))); }
    %s
    static void Main() { CultureInfo.CurrentCulture = CultureInfo.InvariantCulture; %s }
}
"""


@pytest.fixture
def csharp(tmp_path):
    """Compiles and runs a program that prints one line for each expression."""
    if not (shutil.which("mcs") and shutil.which("mono")):
        assert not os.environ.get("CI"), "CI must have a C# compiler: install mono-mcs"
        pytest.skip("needs a C# compiler: install mono-mcs")

    def run(expressions, members=""):
        source = PROGRAM % (members, "\n".join(f"Console.WriteLine({each});" for each in expressions))
        (tmp_path / "program.cs").write_text(source, encoding="utf-8")
        for command in (["mcs", "-warn:0", "program.cs"], ["mono", "program.exe"]):
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
            assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.splitlines()

    return run


def utf16(text):
    return text.encode("utf-16-be", "surrogatepass").hex()


def tables(tenant, *names):
    """The rows as C#, written without any of the code under test."""

    def value(field, cell):
        if cell is None:
            return "null"
        if field.data_type == "String":
            return f'Text("{utf16(cell)}")'
        if field.data_type == "DateTime":
            return f"new DateTime({(cell - datetime.min) // timedelta(microseconds=1) * 10}L)"
        return f'{TYPES[field.data_type]}.Parse("{cell}")'

    def type_of(field):
        nullable = not field.required and field.data_type != "String"
        return TYPES.get(field.data_type, field.data_type) + "?" * nullable

    classes, members = [], []
    for name in names:
        entity = tenant.data.entities[name]
        declared = (f"public {type_of(field)} {field.name};" for field in entity.fields)
        rows = (", ".join(f"{f.name} = {value(f, row[f.name])}" for f in entity.fields) for row in entity.rows)
        classes.append(f"public class {name} {{ {' '.join(declared)} }}")
        array = ",\n".join(f"new {name} {{ {row} }}" for row in rows)
        members.append(f"public static IQueryable<{name}> {entity.table_name} = new[] {{ {array} }}.AsQueryable();")
    return f"{' '.join(classes)} static class Context {{ {' '.join(members)} }}"


def test_every_text_comes_back_from_its_literal(csharp):
    dice = random.Random(1)
    texts = HOSTILE + [chr(code) for code in (*range(0x100), 0x2028, 0xD800, 0xFEFF, 0xFFFF, 0x10FFFF)]
    texts += ["".join(dice.choices("\"\\u0x2\n\r\u2028{}@$'é", k=12)) for _ in range(100)]
    assert csharp([f"Hex({literals.string(text)})" for text in texts]) == [utf16(text) for text in texts]


def test_generated_queries_give_the_rows_that_the_demo_tenant_gives(csharp, tenant, acme):
    rows = tenant.data.entities["Container"].rows
    for row, text in zip(rows, HOSTILE, strict=False):
        row["Comment"] = text
    rows[0]["CreatedAt"] = datetime(2026, 8, 1, 9, 15, 2, 123456)
    sample = next(row for row in rows if None not in (row["Weight"], row["Height"], row["LocationId"]))
    ordered = {"Weight": str(sample["Weight"]), "Height": sample["Height"], "Code": "C-00050"}
    ordered |= {"TrackingNumber": str(2**53 + 1), "CreatedAt": "2026-08-01T09:15:02.123456", "ClosedAt": "2026-08-15"}
    filters = [(field, op, value) for field, value in ordered.items() for op in ("eq", "ne", "gt", "ge", "lt", "le")]
    filters += [("Comment", op, text) for text in HOSTILE for op in ("eq", "ne", "contains")]
    filters += [
        (field, op, None) for field in ("Comment", "Weight", "LocationId", "Id", "IsMixed") for op in ("eq", "ne")
    ]
    filters += [("Code", "starts_with", "C-001"), ("Code", "ends_with", "7"), ("IsMixed", "eq", "true")]
    filters += [
        ("LocationId", "in", [str(sample["LocationId"]), None]),
        ("Weight", "gt", -1.5),
        ("Comment", "in", HOSTILE),
    ]
    calls = [
        ("query_wms_entities", {"entity_type": "Container", "filters": [{"field": field, "op": op, "value": value}]})
        for field, op, value in filters
    ]
    calls = [(tool, given | {"fields": ["Id"]}) for tool, given in calls]
    calls += [
        ("query_wms_entities", {"entity_type": "Container", "order_by": order, "fields": ["Id"]})
        for order in (["Weight desc"], ["IsMixed", "-ClosedAt"], ["Code"])
    ]
    calls += [("search_wms_data", {"entity_type": "Container", "query": query}) for query in ("c-0007", *HOSTILE[:3])]
    calls += [
        ("call_query_api", {"expression": expression, "select_expression": "x => x.Id"})
        for expression in (
            'Context.container.Where(x => x.Comment == @"back\\slash\\" || x.Code.EndsWith("9")).ToList()',
            "Context.Container.OrderByDescending(c => c.IsMixed).Where(c => c.Height > 0).Skip(3)",
            "Context.Containers.Where(c => Context.Location.Any(l => l.Id == c.LocationId && l.IsLocked))",
            "Context.Containers.First(c => c.Weight != null)",
        )
    ]

    found, printed = [], []
    for tool, given in calls:
        # Later requests of a call only check that no more rows follow.
        first = len(tenant.expressions())
        found.append(",".join(row["Id"] for row in acme.ok(tool, **given, limit=200)["items"]))
        printed.append(f'string.Join(",", {tenant.expressions()[first]}.Select(row => row.Id))')

    assert csharp(printed, tables(tenant, "Container", "Location")) == found
    assert sum(map(bool, found)) > len(found) * 0.9


def test_the_checks_of_keys_count_what_the_compiler_makes_them_count(csharp, tenant, acme):
    found = []
    for entity in ("Alias", "Stock"):
        found += acme.ok("run_checks", checks=["orphans", "duplicates"], entity_type=entity)["items"]
    assert [item["check"] for item in found] == ["duplicates", "orphans"]
    sent = [each if each.endswith("()") else f"{each}.Count()" for each in tenant.expressions()]
    counts = csharp(sent, tables(tenant, "Alias", "Stock", "Product", "Container", "Lot"))
    assert counts == [str(acme.ok("call_query_api", expression=each)["value"]) for each in sent]


def test_ordinary_linq_means_what_the_compiler_makes_of_it_as_written(csharp, tenant, acme):
    sums = [
        "(x.Weight) - 1",
        "2 * (x.Weight) - 1 * 3",
        "-(x.Weight) + (x.Height) - (x.Weight) * (x.Height) - -1",
        "(x.Weight) * x.Height",
        "(decimal)(x.TrackingNumber) - 1",
        "(int)-1.5 + (int.MaxValue) - int.MaxValue",
        'x.Code.IndexOf("c-", StringComparison.OrdinalIgnoreCase)',
        'x.Code.IndexOf("0", 3, 2) + x.Code.IndexOf("c", 1, StringComparison.OrdinalIgnoreCase)',
        '(" \\u001d" + x.Code + "\\u001f\\u2003").Trim().Length + (string.IsNullOrWhiteSpace("\\u001d") ? 1 : 0)',
        "Context.Containers.Single(y => y.Id == x.Id).Height",
        "Context.Locations.SingleOrDefault(l => l.Id == x.LocationId) == null ? 1 : 0",
        "(Context.Locations.Where(l => l.Id == x.LocationId)).Count()",
        "Convert.ToInt32(x.Weight / 2) + Convert.ToInt64(x.Height) + Convert.ToInt16(2.5) + Convert.ToInt32(true)",
        'Convert.ToInt32(x.Code.Substring(2)) + int.Parse(" -7 ") + Convert.ToDecimal("1.5") * 2',
        "Math.Truncate(-x.Weight ?? 0) + Convert.ToString(x.Height).Length + Convert.ToDecimal(0.1f) * 10",
        "Math.Round(-2.5m, MidpointRounding.AwayFromZero) + Math.Round(0.25m, 1, MidpointRounding.ToEven) * 10",
        "Math.Round(x.Weight ?? decimal.Zero, 0, MidpointRounding.AwayFromZero)",
        "new DateTime(2026, 8, 24, 1, 2, 3, DateTimeKind.Utc).AddMilliseconds(1500).Second",
        "decimal.Round(x.Weight ?? 0, 1) * 10 + Decimal.Round(2.5m, MidpointRounding.AwayFromZero)",
        'x.CreatedAt.Subtract(Convert.ToDateTime("2026-08-01")).Days',
        "x.CreatedAt.Subtract(TimeSpan.FromHours(9)).Hour",
        "DateTime.Compare(x.CreatedAt, new DateTime(2026, 8, 10))",
    ]
    conditions = [
        'string.Equals(x.Code, "C-00001") || String.Equals(x.Comment, null)',
        'string.Equals(x.Code, "c-00001", StringComparison.OrdinalIgnoreCase)',
        'x.Code.Equals("c-00001", StringComparison.Ordinal)',
        'x.Code.StartsWith("c-0001", StringComparison.InvariantCultureIgnoreCase)',
        'x.Code.EndsWith("7", StringComparison.CurrentCulture)',
        'string.Compare(x.Code, "c-00050", StringComparison.OrdinalIgnoreCase) < 0',
        "x.ClosedAt - x.CreatedAt > TimeSpan.FromHours(30.5)",
        "x.CreatedAt + TimeSpan.FromDays(2) - new TimeSpan(0, 90, 0) > new DateTime(639211392000000001L)",
        "TimeSpan.FromMinutes(1) - TimeSpan.FromSeconds(59) - TimeSpan.FromMilliseconds(1000) == TimeSpan.Zero",
        "(x.Height ?? int.MaxValue) == Int32.MaxValue && x.Weight < decimal.MaxValue && long.MinValue < 0",
        'new List<string> { "C-00001", "C-00002" }.Contains(x.Code)',
        "new List<int?>() { null, 120 }.Contains(x.Height)",
        'x.CreatedAt.DayOfWeek == DayOfWeek.Monday || x.Code.ToLowerInvariant() == "c-00001"',
    ]
    expressions = [f"Context.Containers.Where(x => x.Code != null).Sum(x => (long?)({each}) % 1000)" for each in sums]
    expressions += [f"(Context.Containers.Where(x => {each})).Count()" for each in conditions]
    expressions += [
        "Context.Containers.GroupBy(x => x.Status, x => x.Height, (key, heights) => heights.Sum()).Max()",
        'Context.Containers.Max(x => (-7).ToString("D3") + 1234.565m.ToString("N") + 2.5.ToString("F0"))',
        'Context.Containers.Max(x => (-7).ToString("000") + 10.005m.ToString("0.##") + 20m.ToString("0.0#"))',
        'Context.Containers.Max(x => string.Concat(new[] { x.Code, null, 1.50m.ToString("0.##") }))',
    ]
    found = [str(acme.ok("call_query_api", expression=each)["value"]) for each in expressions]
    sent = tenant.expressions()[-len(expressions) :]
    assert csharp(expressions + sent, tables(tenant, "Container", "Location")) == found + found


@pytest.mark.parametrize(
    ("data_type", "declared", "held", "value"),
    [
        ("Single", "float?", "0.1f", 0.1),
        ("Double", "double", "0.1", "0.1"),
        ("DayOfWeek", "DayOfWeek?", "DayOfWeek.Monday", "Monday"),
        ("DayOfWeek", "DayOfWeek", "DayOfWeek.Monday", "1"),
        ("Int64", "long", "long.MinValue", -(2**63)),
        (
            "DateTimeOffset",
            "DateTimeOffset?",
            'DateTimeOffset.Parse("2026-08-24T12:00:00.5Z")',
            "2026-08-24T08:30:00.5-03:30",
        ),
    ],
)
def test_types_that_the_demo_lacks_compile_and_match(csharp, tenant, acme, data_type, declared, held, value):
    tenant.answer("EntityProperties", 200, [{"Name": "A", "DataType": data_type}])
    tenant.answer("QueryScalar", 200, 0)
    acme.ok("count_wms_entities", entity_type="Alias", filters={"field": "A", "value": value})
    rows = f"new[] {{ new Row {{ A = {held} }}, new Row() }}.AsQueryable()"
    members = (
        f"public class Row {{ public {declared} A; }} class Context {{ public static IQueryable<Row> Alias = {rows}; }}"
    )
    # After a count of 0, a second query asks for an enumeration's names. It has only to compile.
    assert csharp(tenant.expressions(), members)[0] == "1"


@pytest.mark.parametrize("seed", os.environ.get("QUERY_SEEDS", "1").split())
def test_random_queries_give_what_the_compiler_makes_of_them(csharp, seed):
    dice = random.Random(seed)
    rows = {"As": random_queries.rows(dice, 20), "Bs": random_queries.rows(dice, 8)}
    queries = [random_queries.query(dice) for _ in range(400)]
    printed = csharp([f"Show(() => {query})" for query in queries], random_queries.as_csharp(rows))
    columns = tuple(Field(name, kind, name == "Id", required) for name, kind, required in random_queries.COLUMNS)
    entities = {name: stored.SqlTable(name, f"t{number}", columns) for number, name in enumerate(rows)}

    def parsed(text):
        # Only a double has an exponent, and C# gives it more digits than it needs.
        return json.loads(text, parse_float=lambda each: Decimal(repr(float(each)) if "E" in each else each))

    with closing(stored.connect(None, read_only=False)) as connection:
        for name, table in entities.items():
            stored.create(connection, table)
            stored.insert(connection, table, rows[name])
            stored.index(connection, table)

        def answer(query, expected):
            try:
                if expected.startswith(("[", "!")):
                    return parsed(wire.to_json(evaluate.rows(connection, entities, query, slice(None), datetime.min)))
                return parsed(wire.to_json(evaluate.scalar(connection, entities, query, datetime.min)))
            except QueryError as error:
                return f"{error.class_name}: {error}"

        wrong = []
        for query, expected in zip(queries, printed, strict=True):
            found = answer(query, expected)
            if expected.startswith("!"):
                # Like any database, SQLite may skip the row on which C# throws.
                is_right = isinstance(found, list) or "Compile Error" not in found
            else:
                is_right = found == parsed(expected)
            if not is_right:
                wrong.append(f"{query}\n  C#: {expected}\n  ours: {found}")

    assert not wrong, "\n".join(wrong)
    assert sum(each[0] != "!" and each != "[]" for each in printed) > len(queries) * 0.7
