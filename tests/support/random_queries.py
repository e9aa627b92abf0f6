"""Seeded random tables and LINQ queries over them, with the same tables as C# for a real compiler."""

import random
from decimal import Decimal

GUIDS = [f"{start}-0000-4000-8000-00000000000{n}" for n, start in enumerate(["00000001", "7fffffff", "80000000"])]
# By .NET type: its name in C#, and values as JSON has them.
TYPES = {
    "Int32": ("int", [0, 1, 2, 3, -7, 40]),
    "Int64": ("long", [0, 2, -3, 2**53, 2**53 + 1, -(2**58)]),
    "Int16": ("short", [0, 2, -300, 32767]),
    "Byte": ("byte", [0, 1, 255]),
    "UInt64": ("ulong", [0, 7, 2**63, 2**64 - 1]),
    "Decimal": ("decimal", [*map(Decimal, ["0", "1.5", "1.50", "-2.25", "10", "9.999", "1234567890123456.000000001"])]),
    "Double": ("double", [0.0, 0.5, -2.25, 1024.0]),
    "Single": ("float", [0.1, 0.5, -3.0]),
    "Boolean": ("bool", [True, False]),
    "String": ("string", ["", " ", "a", "A", "École", "éCOLE 2", "50%", "a_b", "Straße", "x'y"]),
    "Guid": ("Guid", GUIDS),
    "DateTime": ("DateTime", ["2026-01-31T08:00:00", "2026-01-31T08:00:00.0000001", "1969-12-31T23:59:59.9999999"]),
    "DateTimeOffset": (
        "DateTimeOffset",
        ["2026-01-31T23:30:00-03:30", "2026-02-01T02:00:00+00:00", "2026-02-01T04:00:00.0000001+01:00"],
    ),
    "TimeSpan": ("TimeSpan", ["00:00:00", "01:30:00", "-2.00:00:00.0000001"]),
    "DayOfWeek": ("DayOfWeek", [0, 1, 5]),
}
# Capitals and digits sort alike in every culture.
CODES = ["A1", "A10", "A2", "B", "C7"]
COLUMNS = [
    ("Id", "Int32", True),
    ("Code", "String", False),
    *((name, name, True) for name in TYPES if name != "String"),
    *((f"{name}N", name, False) for name in TYPES),
]

# For each kind of value, the ways to write one. `<int>` is another value, `$` a row, and `#` a new parameter.
_FORMS = {
    "int": (
        "$.Int32; $.Id; $.Int16 + $.Byte; 2; -1; (<int> + <int>); (<int> - $.Id); ($.Int32 * 1000000000); "
        "(<int> / 3); (<int> % 4); (7 / $.Int32); (<int?> ?? 9); $.Int32N.Value; $.Int32N.GetValueOrDefault(); "
        "<text>.Length; <time>.Year; <time>.Month; <time>.Day; <time>.Hour; (int)<time>.DayOfWeek; (int)$.DayOfWeek; "
        "$.DateTimeOffset.Day; $.TimeSpan.Days; Math.Abs($.Int32); (<bool> ? <int> : <int>); <text>.IndexOf('a'); "
        "Context.Bs.Count(# => <bool>); Context.Bs.Where(# => <link>).Sum(# => $.Int32); "
        "Context.Bs.Where(# => <link>).Select(# => $.Id).FirstOrDefault(); Context.Bs.Max(# => $.Int32)"
    ),
    "int?": "$.Int32N; $.Int16N + 1; (<int?> + $.Id); (-$.Int32N); (int?)<int>",
    "long": "$.Int64; 9007199254740993; ($.Int64 + <int>); ($.Int64 / 2); ($.Int64N ?? 0); (long)<int>; <time>.Ticks",
    "decimal": (
        "$.Decimal; 1.5m; 10m; (<decimal> + <decimal>); (<decimal> * $.Int32); (<decimal> - 0.25m); "
        "($.DecimalN ?? 1m); Math.Round(<decimal>, 1); Math.Floor(<decimal>); Math.Abs($.Decimal); (decimal)<long>; "
        "(<bool> ? $.Decimal : 0); Context.Bs.Where(# => <link>).Sum(# => $.Decimal)"
    ),
    "decimal?": (
        "$.DecimalN; ($.DecimalN * $.Int32N); (<decimal?> + $.Decimal); "
        "Context.Bs.Where(# => <link>).Max(# => $.DecimalN)"
    ),
    "double": "$.Double; 0.5; ($.Double * <int>); ($.Double / 4); ($.DoubleN ?? 2); Math.Floor($.Double)",
    "text": (
        '($.StringN ?? "a"); ($.Code ?? ""); $.StringN; "a"; "É"; "%"; ""; <text>.ToLower(); <text>.ToUpper(); '
        '<text>.Trim(); (<text> + $.Int32N); (<text> + <text>); <text>.Replace("a", "bb"); $.Guid.ToString(); '
        '$.Decimal.ToString("0.00"); '
        '$.Int64N.ToString(); <time>.ToString("yy-M-dd HH:mm:ss.fff"); $.DateTime.DayOfWeek.ToString()'
    ),
    "code": (
        '$.Code; ($.Code ?? "B"); "A10"; Context.Bs.Where(# => <link>).Select(# => $.Code).FirstOrDefault(); '
        "Context.Bs.OrderBy(# => <key>).First(# => $.Id > 1).Code"
    ),
    "time": (
        "$.DateTime; ($.DateTimeN ?? $.DateTime); new DateTime(2026, 1, 31, 8, 0, 0); <time>.Date; <time>.AddTicks(1); "
        "<time>.AddDays($.Int32); <time>.AddMonths(1); (<time> + $.TimeSpan); $.DateTimeOffset.DateTime"
    ),
    "key": (
        "<int>; <int?>; <long>; <decimal>; <decimal?>; <double>; <code>; <time>; <bool>; $.GuidN; $.DateTimeN; "
        "$.DateTimeOffsetN; $.TimeSpanN; $.DayOfWeekN; $.UInt64N; $.SingleN; $.BooleanN; $.ByteN"
    ),
    "value": "<key>; <key>; <text>; new { A = <key>, B = <text> }; ($.DateTimeN - $.DateTime); $.UInt64 / 2",
    "link": "$.Int32 == ^.Int32; $.Code == ^.Code; $.GuidN == ^.Guid; $.DecimalN == ^.DecimalN && <bool>",
    "bool": (
        "$.Boolean; ($.BooleanN == true); (!$.BooleanN ?? true); !<bool>; (<bool> && <bool>); (<bool> || <bool>); "
        "(<int> ~ <int>); (<int?> ~ <int?>); (<long> ~ <long>); (<decimal> ~ <decimal>); (<decimal?> ~ <int?>); "
        "(<double> ~ <double>); (<time> ~ <time>); ($.DateTimeN ~ <time>); ($.SingleN ~ 0.1f); ($.Single ~ 0.1); "
        "($.UInt64N ~ 9223372036854775808); ($.UInt64 ~ 7); ($.ByteN ~ $.Int16); ($.TimeSpanN ~ TimeSpan.Zero); "
        "($.DateTimeOffsetN ~ new DateTimeOffset(639055116000000000, new TimeSpan(0, 0, 0))); "
        "($.DateTimeOffset ~ ^.DateTimeOffsetN); ($.DayOfWeek ~ ^.DayOfWeekN); ((long?)$.DayOfWeekN ~ 1); "
        f'($.GuidN == new Guid("{GUIDS[1]}")); ($.Guid != ^.GuidN); $.DecimalN.HasValue; ($.StringN == null); '
        "(<text> == <text>); (<code> != <code>); <text>.Contains(<text>); string.IsNullOrEmpty(<text>); "
        '($.Code != null && $.Code.StartsWith("A1")); ($.StringN != null && $.StringN.EndsWith("e")); '
        "(string.Compare(<code>, <code>) ~ 0); string.IsNullOrWhiteSpace($.StringN); "
        "$.Int32.Equals(<int>); "
        '"école".Equals($.StringN, StringComparison.OrdinalIgnoreCase); new[] { "B", null }.Contains(<code>); '
        "new[] { 1, 2 }.Contains(<int>); new decimal?[] { 1.500m, 10 }.Contains(<decimal?>); "
        "Context.Bs.Any(# => <link>); Context.Bs.Where(# => <link>).All(# => <bool>); "
        "Context.Bs.Where(# => <bool>).Select(# => $.Int32N).Contains(<int?>); "
        "Context.Bs.Take(3).Select(# => $.Code).Contains(<code>); (Context.Bs.FirstOrDefault(# => <link>) == null)"
    ),
    "total": (
        "Count(); LongCount(); Count(# => <bool>); Any(# => <bool>); All(# => <bool>); Sum(# => <int>); "
        "Sum(# => <int?>); Sum(# => $.Int64N); Sum(# => <decimal>); Sum(# => <decimal?>); Sum(# => <double>); "
        "Sum(# => $.Int16); Average(# => <int?>); Average(# => $.Decimal); Min(# => <key>); Max(# => <key>); "
        "Select(# => <key>).Distinct().Count(); Where(# => <bool>).Max(# => <key>); "
        "OrderByDescending(# => <key>).Select(# => $.Id).FirstOrDefault(); Select(# => $.Code).Contains(null)"
    ),
    # Concat has no translation, so Python runs all that follows it.
    "rows": (
        "Context.As; Context.As; Context.As; Context.As.Skip(1); Context.As.Concat(Context.As.Take(2)); "
        "<rows>.Where(# => <bool>); "
        "<rows>.Where(# => <bool>); <rows>.OrderBy(# => <key>); <rows>.Skip(2); <rows>.Take(9); "
        "<rows>.OrderByDescending(# => <key>).ThenBy(# => <key>); <rows>.Distinct(); "
        "<rows>.Join(Context.Bs, a => a.Int32, b => b.Int32, (a, b) => a); "
        "<rows>.Where((r, n) => n != r.Int32); "
        "<rows>.GroupBy(# => <key>).Select(g => g.First()); <rows>.Except(Context.As.Where(# => <bool>))"
    ),
    "pairs": (
        "<rows>.Join(Context.Bs, a => a.Code, b => b.Code, (a, b) => new { a, b }); "
        "<rows>.Join(Context.Bs.Where(# => <bool>), a => a.DecimalN, b => b.Decimal, (a, b) => new { a, b }); "
        "<rows>.Join(Context.Bs.Take(5), a => new { a.Int32N, a.Boolean }, b => new { b.Int32N, b.Boolean }, "
        "(a, b) => new { a, b }); "
        "<rows>.SelectMany(a => Context.Bs.Where(b => b.Guid == a.GuidN), (a, b) => new { a, b }); "
        "<rows>.GroupJoin(Context.Bs, a => a.Int32N, b => b.Int32N, (a, g) => new { a, g })"
        ".SelectMany(t => t.g.DefaultIfEmpty(), (t, b) => new { t.a, b })"
    ),
    "groups": (
        "<rows>.GroupBy(# => <key>); <rows>.GroupBy(# => new { A = <key>, $.Boolean }); "
        "<pairs>.GroupBy(p => p.a.Code, p => p.a); <groups>.Where(g => g.Count() > 1); <groups>.Take(3); "
        "<groups>.OrderByDescending(g => g.Sum(# => <decimal>))"
    ),
    "query": (
        "<rows>.Select(# => $.Id); <rows>.Select(# => <value>); <rows>.Select(# => <key>).Distinct(); <rows>.<total>; "
        "<groups>.Select(g => new { g.Key, A = g.<total>, B = g.<total> }); <groups>.Count(); "
        "<rows>.GroupBy(# => <key>, (key, g) => new { key, N = g.<total> }).Skip(1); "
        "<rows>.GroupBy(# => $.Int32).Select(g => new { g.Key, N = g.Count() })"
        ".Join(Context.Bs, t => t.Key, b => b.Id, (t, b) => t.N * b.Id); "
        "<rows>.GroupBy(# => $.Int32).Select(g => Context.Bs.Count(b => b.Int32 < g.Key + g.Count())); "
        "<pairs>.Select(p => new { A = p.a.Id, B = p.b == null ? 0 : p.b.Id }); "
        "<pairs>.Where(p => p.b != null).OrderBy(p => p.b.Decimal).Take(7).Select(p => p.a.Id + p.b.Code); "
        "<rows>.GroupJoin(Context.Bs, a => a.Code, b => b.Code, (a, g) => new { a.Id, N = g.<total> })"
    ),
}
FORMS = {kind: forms.split("; ") for kind, forms in _FORMS.items()}


def rows(dice: random.Random, count: int):
    def value(name, data_type, required):
        if not required and dice.random() < 0.25:
            return None
        return dice.choice(CODES if name == "Code" else TYPES[data_type][1])

    return [{column[0]: value(*column) for column in COLUMNS} | {"Id": n} for n in dice.sample(range(count), count)]


def query(dice: random.Random, kind="query", depth=4, scope=()):
    """`scope` has the rows in reach. `$` is the innermost, and `^` any of them."""
    forms = FORMS[kind]
    if depth <= 0:
        fewest = min(form.count("<") for form in forms)
        forms = [form for form in forms if form.count("<") == fewest and (kind == "rows" or "Context" not in form)]
        forms = forms or FORMS[kind][:1]
    form, written, nesting, lambdas = dice.choice(forms), "", 0, []
    while form:
        inner = (*scope, *(name for name, _ in lambdas))
        part, is_kind, rest = form[1:].partition(">")
        if form[0] == "<" and is_kind and part in FORMS:
            written, form = written + query(dice, part, depth - 1, inner), rest
            continue
        char, form = form[0], form[1:]
        nesting += (char == "(") - (char == ")")
        lambdas = [(name, level) for name, level in lambdas if level <= nesting]
        if char == "#":
            char = f"r{len(inner)}"
            lambdas.append((char, nesting))
        elif char == "," and lambdas and lambdas[-1][1] == nesting and form.startswith(" (key"):
            lambdas.pop()
        elif char in "$^":
            char = inner[-1] if char == "$" else dice.choice(inner[-2:])
        elif char == "~":
            char = dice.choice(["==", "!=", "<", "<=", ">", ">="])
        written += char
    return f"({written})" if kind in ("int", "int?") and " " in written else written


def as_csharp(tables):
    """Declares Context, and Show, which writes a result as JSON. None of the code under test has a part in it."""

    def value(data_type, cell):
        if cell is None:
            return "null"
        if data_type == "String":
            return f'"{cell}"'
        if data_type == "DayOfWeek":
            return f"(DayOfWeek){cell}"
        return f'{TYPES[data_type][0]}.Parse("{cell}")'

    def row(cells):
        return f"new Row {{ {', '.join(f'{name} = {value(kind, cells[name])}' for name, kind, _ in COLUMNS)} }}"

    fields = [
        f"public {TYPES[kind][0]}{'?' * (not required and kind != 'String')} {name};"
        for name, kind, required in COLUMNS
    ]
    members = [f"public static Row[] {name} = {{ {', '.join(map(row, each))} }};" for name, each in tables.items()]
    return f"public class Row {{ {' '.join(fields)} }} static class Context {{ {' '.join(members)} }} {SHOW}"


SHOW = r"""
static string Show(Func<object> query) {
    try { return Json(query()); } catch (Exception error) { return "!" + error.GetType().Name; }
}
static string Quoted(string text) {
    return "\"" + string.Concat(text.Select(unit => "\\u" + ((int)unit).ToString("x4"))) + "\"";
}
static string Json(object value) {
    const string time = "yyyy-MM-ddTHH:mm:ss.FFFFFFF";
    if (value == null) return "null";
    if (value is DateTime) return Quoted(((DateTime)value).ToString(time));
    if (value is DateTimeOffset) return Quoted(((DateTimeOffset)value).ToString(time + "zzz"));
    if (value is string || value is Guid || value is TimeSpan) return Quoted(value.ToString());
    if (value is Enum) return Convert.ToInt32(value).ToString();
    if (value is double) return ((double)value).ToString("E16");
    if (value is ValueType) return value.ToString().ToLower();
    var items = value as System.Collections.IEnumerable;
    if (items != null) return "[" + string.Join(",", items.Cast<object>().Select(Json)) + "]";
    var members = value.GetType().GetProperties().Select(each => Quoted(each.Name) + ":" + Json(each.GetValue(value)));
    return "{" + string.Join(",", members) + "}";
}
"""
