import json
import re

import pytest

UNSAFE = [
    'System.IO.File.ReadAllText("web.config")',
    'Context.Containers.Where(x => System.IO.File.Exists("a"))',
    "Context.Containers.Where(x => System.Environment.MachineName == x.Code)",
    "Context.Containers.Select(x => x.GetType().Assembly)",
    "Context.Containers.Select(x => typeof(string))",
    "Context.Containers.Select(x => new System.Net.WebClient())",
    "Context.Containers.Select(x => new DateTime { })",
    'Context.Containers.Where(x => (x.Code = "a") == "a")',
    "Context.Containers.Where(x => x.Height++ > 0)",
    "Context.Containers.Where(x => --x.Height > 0)",
    "Context.Containers.Where(x => { return true; })",
    "Context.Containers.Where(async x => true)",
    "Context.Containers.Where((x, ref n) => true)",
    "Context.Containers.Where((dynamic x) => true)",
    "Context.Containers.Select(x => (dynamic)x)",
    "Context.Containers.Select(Context => Context.Database)",
    'Context.Containers.Where(x => x.Code == $"{x.Id}")',
    'Context.Containers.Where(x => x.Code == """a""")',
    'Context.Containers.Where(x => x.Code == "a"u8)',
    'Context.Containers.Where(x => x.Code == "C:\\logs")',
    "Context.Containers.Where(x => x.Get\\u0054ype == null)",
    "Context.Containers.Where(x => x.Code?.Length > 0)",
    "Context.Containers.Where(x => x->Code == null)",
    "Context.Containers.Select(String => String.Delete < String > (String))",
    "Context.Containers.Select(T => T.Delete<T>(T))",
    "Context.Containers.Where(predicate: x => true)",
    "Context.Containers.Select(x => string.Intern(x.Code))",
    "Context.Containers.Select(x => Context.Alias.Where(a => true)).Select(q => q.Provider)",
    "Context.Containers.Select(x => (Context.Alias).Provider)",
    "Context.Containers.Where(x => true).Provider",
    "Context.Database.Connection.ConnectionString",
    'Context.Database.ExecuteSqlCommand("drop")',
    "Context.SaveChanges()",
    "(Context.Containers.Where(x => true)).Provider",
    "Context.Containers.Select(x => (x.Code)(x.Id))",
    "Context.Containers.Select(x => (System.Environment.TickCount) - 1)",
    "Context.Containers.Select(x => new[] { 999999999 }.Select(x.Code.PadLeft).First())",
    "Context.Containers.Select(x => new List<string>(999999999) { })",
    "Context.Containers.Select(x => new List<string> { Capacity = 999999999 })",
    "Context.Containers.Select(x => new List<System.Net.WebClient> { })",
    "Context.Containers.Select(x => new List<string> { System.Environment.MachineName })",
    "Context.Containers.Select(TimeSpan => TimeSpan.Zero)",
    "Context.Containers.Select(System => System.DateTime.Now)",
    "Context.Containers.Where(x => x.Code == Environment.MachineName)",
    "Context.Containers.Select(x => new { Environment = x.Code }).Where(x => x.Environment == Environment.UserName)",
    "Context.Containers.Select(x => AppState.ConnectionString)",
    'Context.Containers.Where(x => AppState.Password == "guess")',
    "Context.Containers.Where(x => x.Code == AppState.Password.Substring(0, 1))",
    "Context.Containers.Where(x => x.Code == HttpContext.Current.Status.Text)",
    "Context.Containers.Select(x => Convert.ChangeType(x, x))",
    "Context.Containers.Select(x => Context.Alias.AsQueryable().Provider)",
    "Context.Containers.Join(x => x, x => x, x => x, x => x)",
    "Context.Containers.GroupBy(x => 1).Take(1)",
    "Context.Containers.Select(x => Context.Alias.GroupBy(y => 1).First())",
    "Context.Containers.ToString()",
    "Context.Containers.ToList().ForEach(x => x.Delete())",
    "Context.Containers; System.Environment.Exit(0)",
    "Context.Containers // hides the row cap",
    "Context.Containers /* */ .Take(1)",
    "Context.Containers\n#if false\n.Take(1)\n#endif",
    "Context.Containers\n#if false\n.Take(1)\n#endif\n.Take(2)",
    "Context.Containers\n# A note\n.Take(1)",
    "Context.Containers.Where(x => true",
    "Context.Containers.Take({ })",
    "Context.Containers.Select(x => new[,] { { 1 } })",
    "Context.Containers" + ".Skip(1)" * 1200,
    "from x in Context.Containers select x",
    "Context",
    "1 + 1",
    "",
    "Context.Containers.Where(x => " + "(" * 4000 + "true" + ")" * 4000 + ")",
    "Context.Containers.Where(x => true" + " " * 10_000 + ")",
]


@pytest.mark.parametrize("expression", UNSAFE, ids=lambda expression: expression[:70])
def test_what_is_not_listed_is_refused_before_anything_is_sent(tenant, acme, expression):
    assert acme.error("call_query_api", expression=expression)["code"] == "unsafe_expression"
    assert tenant.seen == []


GROUPS = "Context.Containers.GroupBy(x => 1)"
KEPT_GROUP = "Context.Locations.GroupJoin(Context.Containers, l => l.Id, c => c.LocationId, "
ROWS_IN_A_ROW = [
    f"{GROUPS}.Select(g => g)",
    f"{GROUPS}.Select(g => new {{ g.Key, Rows = g }})",
    f"{GROUPS}.Select(g => new {{ A = new {{ g }} }}).Select(t => t.A)",
    f"{GROUPS}.Select(g => g.Select(x => x.Code))",
    f"{GROUPS}.Select(g => new[] {{ g }})",
    f"{GROUPS}.Select(g => g.Key == 1 ? null : g)",
    f"{GROUPS}.Select(g => g ?? g).Single()",
    f"{GROUPS}.Select(g => g).First().Where(x => true)",
    f"{GROUPS}.Select(g => new[] {{ 1 }}.Select(n => g))",
    f"{GROUPS}.SelectMany(g => g, (g, x) => g)",
    f"{GROUPS}.GroupBy(g => g).Select(h => h.Key)",
    f"{GROUPS}.Max(g => g)",
    f"({GROUPS}).Concat({GROUPS})",
    f"Context.Alias.Join({GROUPS}, a => a.Id, g => g.Key, (a, g) => g)",
    "Context.Containers.GroupBy(x => 1, (k, rows) => rows)",
    "Context.Containers.GroupBy(x => 1, x => x.Code, (k, rows) => new { k, rows })",
    "Context.Containers.Select(x => x.Lines.Where(l => true))",
    KEPT_GROUP + "(l, g) => new { l.Code, g })",
]
CROSS_JOINS = [
    "Context.Containers" + ".SelectMany(x => Context.Stocks)" * 3 + ".Count()",
    "Context.Containers.SelectMany(c => Context.Stocks, (c, s) => s.Id)",
    "Context.Containers.SelectMany(c => Context.Stocks.Take(999999999))",
    "Context.Containers.SelectMany(c => Context.Stocks.Where(s => s.ContainerId != c.Id))",
    "Context.Containers.SelectMany(c => Context.Stocks.Where(s => s.ContainerId == c.Id || true))",
    "Context.Containers.SelectMany(c => Context.Stocks.Where(s => s.Id == s.Id && c.Id == c.Id))",
    "Context.Containers.Join(Context.Stocks, c => 1, s => 1, (c, s) => s.Id)",
    "Context.Containers.Join(Context.Stocks, c => c.Height * 0, s => s.Quantity * 0, (c, s) => s.Id)",
    "Context.Containers.Select(c => new { K = 1 }).Join(Context.Stocks, c => c.K, s => s.Id, (c, s) => s.Id)",
    "Context.Containers.GroupJoin(Context.Stocks, c => 1, s => 1, (c, g) => g).SelectMany(g => g)",
    f"{GROUPS}.SelectMany(g => g.SelectMany(x => g))",
    f"{GROUPS}.SelectMany(g => g, (g, x) => g).SelectMany(g => g)",
    GROUPS + ".Select(g => g.Concat(g))" * 30 + ".Select(g => g.Count())",
    "Context.Containers" + ".SelectMany(x => new[] { x, x, x, x })" * 15,
    "Context.Containers" + ".SelectMany(x => x.Code, (x, c) => x)" * 9,
]
NESTED_SCANS = [
    GROUPS + ".Select(g => g.Where(a => g.All(b => true)))" * 9 + ".Select(g => g.Count())",
    GROUPS + ".Select(g => g.Intersect(g))" * 30 + ".Select(g => g.Count())",
    "Context.Containers.Count(a => Context.Stocks.Any(b => Context.Tasks.Any(c => false)))",
    f"{GROUPS}.Select(g => g.Sum(a => g.Sum(b => g.Count())))",
    "Context.Containers.Select(x => " + "".join(f'"0123456789".Sum(c{n} => ' for n in range(9)) + "1" + ")" * 10,
]
LONG_VALUES = [
    'Context.Containers.Select(x => "a"' + '.Replace("a", "aaaaaaaaaa")' * 9 + ")",
    'Context.Containers.Where(x => x.Code.Replace("0", x.Code).Replace("0", x.Code).Length > 0)',
    "Context.Containers.Select(x => x.Code)" + ".Select(s => s + s)" * 30,
    "Context.Containers.Select(x => x.Code)" + ".Select(s => string.Concat(s, s).Trim())" * 30,
    "Context.Containers.Select(x => x.Code)" + ".Select(s => string.Concat(new[] { s, s }))" * 30,
    "Context.Containers" + ".Select(x => new { A = x, B = x })" * 30,
]
FORMATS = [
    'Context.Containers.Select(x => x.Height.Value.ToString("D999999999"))',
    'Context.Containers.Select(x => 1.ToString(@"f0999"))',
    'Context.Containers.Select(x => 1.ToString("D" + 999999999))',
    "Context.Containers.Select(x => 1.ToString(x.Code))",
]
COSTLY = {
    "new { g.Key, N = g.Count() }": ROWS_IN_A_ROW,
    ".SelectMany(g => g.Take(3))": [f"{GROUPS}.Select(g => string.Concat(g.Select(x => x.Code)))"],
    ".Join(Context.B, a => a.BId": CROSS_JOINS,
    "Context.B.Any(b => b.Id == a.BId)": NESTED_SCANS,
    "select the plain fields": LONG_VALUES,
    'ToString("D8")': FORMATS,
}


@pytest.mark.parametrize(("expression", "form"), [(each, form) for form, kind in COSTLY.items() for each in kind])
def test_what_would_blow_up_is_refused_with_the_form_to_use(tenant, acme, expression, form):
    error = acme.error("call_query_api", expression=expression)
    assert (error["code"], tenant.seen) == ("unsafe_expression", [])
    assert form in error["message"]


@pytest.mark.parametrize(
    "expression",
    [
        "Context.Containers.GroupBy(x => x.Status).Select(g => new { g.Key, N = g.Count(), W = g.Sum(x => x.Weight) })",
        "Context.Containers.GroupBy(x => x.Status).Select(g => g.OrderBy(x => x.Code).First())",
        "Context.Containers.GroupBy(x => x.Status).Select(g => new { g.Key, g }).Select(t => t.g.Count())",
        "Context.Containers.GroupBy(x => x.Status).SelectMany(g => g.Take(500))",
        "Context.Containers.GroupBy(x => x.Status).SelectMany(g => g.Where(x => x.Code == g.Max(y => y.Code)))",
        "Context.Containers.GroupBy(x => x.Status, g => g.Code).Select(g => g.Max())"
        ".Join(Context.Containers, code => code, c => c.Code, (code, c) => c.Id)",
        KEPT_GROUP + "(l, g) => new { l.Code, N = g.Count() })",
        KEPT_GROUP + "(l, g) => new { l, g }).SelectMany(t => t.g.DefaultIfEmpty(), (t, c) => new { t.l.Code, c })",
        "Context.Stocks.Join(Context.Containers, s => s.ContainerId, c => c.Id, (s, c) => new { s, c })"
        ".Join(Context.Products, t => t.s.ProductId, p => p.Id, (t, p) => new { t.c, p })"
        ".Join(Context.Locations, t => new { K = t.c.LocationCode }, l => new { K = l.Code }, (t, l) => t.p.Code)",
        "Context.Containers.SelectMany(c => Context.Stocks.Where(s => s.Quantity > 0 && s.ContainerId == c.Id))",
        "Context.Containers.SelectMany(c => Context.Stocks, (c, s) => new { c, s })"
        ".Where(t => t.c.Id == t.s.ContainerId)",
        "Context.Containers.SelectMany(c => Context.Locations.Take(3), (c, l) => l.Code)",
        "Context.Containers.GroupBy(x => x.IsMixed).Select(g => new { g.Key, Top = g.Take(3).Select(x => x.Code) })",
        "Context.Containers.Join(Context.Containers, a => a.Weight * 10, b => b.Weight * 20 / 2, (a, b) => b.Id)",
        "Context.Containers.Select(c => c.Code).Concat(Context.Locations.Select(l => l.Code))"
        ".Join(Context.Locations, code => code, l => l.Code, (code, l) => l.Id)",
        "Context.Locations.Select(l => l.Code).Except(Context.Containers.Select(c => c.Code))",
        "Context.Containers.Where(c => c.Weight > Context.Containers.Average(x => x.Weight))",
        "Context.Locations.Where(l => Context.Containers.Any(c => c.LocationId == l.Id"
        " && Context.Stocks.Any(s => s.ContainerId == c.Id && Context.Products.Any(p => p.Id == s.ProductId))))",
        "Context.Containers.Take(500).Where(c => Context.Stocks.Take(9).Where(s => Context.Products"
        ".Select(p => p.Code).Contains(s.ProductCode)).Select(s => s.ContainerId).Contains(c.Id) || true)",
        'Context.Containers.Select(x => x.Code.Replace("&", "&amp;").Replace("<", "&lt;").Replace("C", "Container"))',
        "Context.Containers.Select(x => new { Codes = new[] { x.Code, x.LocationCode } })",
    ],
)
def test_ordinary_joins_groups_and_text_are_sent_as_written(tenant, acme, expression):
    assert acme.ok("call_query_api", expression=expression, limit=2)["items"]
    assert re.sub(r"\.OrderBy\(x => x.Id\)|\.Take\(3\)$", "", tenant.expressions()[-1]) == expression


@pytest.mark.parametrize(
    ("condition", "codes"),
    [
        ("v.Status == VisitStatus.Docked", "V-3 V-4"),
        ("VisitStatus.Left != v.Status && v.Status > VisitStatus.Expected", "V-3 V-4"),
        ("new[] { VisitStatus.Left, VisitStatus.Expected }.Contains(v.Status)", "V-1 V-2 V-5"),
        ("(int)v.Status == (int)VisitStatus.Left", "V-1 V-2"),
        ("v.Status.HasFlag(VisitStatus.Docked)", "V-3 V-4"),
        ("v.ArrivedAt < DateTimeOffset.Now.AddYears(1)", "V-1 V-2 V-3 V-4"),
        ("v.ArrivedAt > System.DateTimeOffset.UtcNow.AddYears(1)", ""),
        ('v.ArrivedAt < DateTimeOffset.Parse("2026-08-24T01:00:00+02:00")', "V-1 V-2"),
        ("v.ArrivedAt < new System.DateTime(2026, 8, 23, 10, 0, 0, DateTimeKind.Utc)", "V-1"),
        ("v.ArrivedAt != null && v.ArrivedAt.Value.DayOfWeek == DayOfWeek.Sunday", "V-1 V-2"),
        ('System.DateTime.Now.Year > 2000 && v.Code.ToLowerInvariant() == "v-2"', "V-2"),
        ("Convert.ToInt32(v.Code.Substring(2)) > 3", "V-4 V-5"),
        ("int.Parse(v.Code.Substring(2)) == Convert.ToInt32(2.5m)", "V-2"),
        ("Convert.ToInt64(v.Status) == 0", "V-5"),
    ],
)
def test_ordinary_csharp_is_sent_and_runs_offline(tenant, open_tools, write, condition, codes):
    write("wmsdiag.toml", tenant.profile("yard", extra='application = "DemoYard"'))
    expression = f"Context.Visits.AsNoTracking().Where(v => {condition}).OrderBy(v => v.Code)"
    rows = open_tools("yard").ok("call_query_api", expression=expression)["items"]
    assert [row["Code"] for row in rows] == codes.split()


def test_what_a_tenant_may_not_compile_and_changes_no_answer_is_left_out(tenant, acme):
    expression = "Context.Containers.AsNoTracking().Count(x => x.CreatedAt < System.DateTime.Now)"
    acme.ok("call_query_api", expression=expression)
    assert tenant.expressions() == ["Context.Containers.Count(x => x.CreatedAt < DateTime.Now)"]


def test_single_asks_for_a_second_row(tenant, acme):
    result = acme.ok("call_query_api", expression='Context.Containers.Single(x => x.Code == "C-00077")', limit=1)
    assert [row["Code"] for row in result["items"]] == ["C-00077"]
    assert '.Where(x => x.Code == "C-00077").Take(2)' in tenant.expressions()[-1]
    assert acme.ok("call_query_api", expression="Context.Containers.SingleOrDefault(x => false)")["items"] == []


@pytest.mark.parametrize(
    ("call", "offset", "message"),
    [
        ("Single()", 0, "more than one row"),
        ("SingleOrDefault(x => true)", 0, "more than one row"),
        ("Single(x => false)", 0, "no row"),
        ("Single()", 1, "Leave offset out"),
    ],
)
def test_single_is_never_the_first_of_many(acme, call, offset, message):
    error = acme.error("call_query_api", expression=f"Context.Containers.{call}", limit=1, offset=offset)
    assert message in error["message"]


@pytest.mark.parametrize(
    ("expression", "sent"),
    [
        ("(Context.container.Where(c => true))", "Context.Containers.Where(c => true).OrderBy(x => x.Id).Take(3)"),
        ("Context.container", "Context.Containers.OrderBy(x => x.Id).Take(3)"),
        ("Context.Containers.Take(100000).ToList();", "Context.Containers.OrderBy(x => x.Id).Take(100000).Take(3)"),
        (
            'Context.Container.Where(c => c.Comment != "Context.Container\u2028")',
            'Context.Containers.Where(c => c.Comment != "Context.Container\\u2028").OrderBy(x => x.Id).Take(3)',
        ),
        (
            "Context.Containers\n  .OrderBy(c => c.Weight)\n  .Select(c => new { c.Code })",
            "Context.Containers .OrderBy(c => c.Weight).ThenBy(x => x.Id) .Select(c => new { c.Code }).Take(3)",
        ),
        (
            "Context.Stock.Join(Context.product, s => s.ProductId, p => p.Id, (s, p) => p.Code)",
            "Context.Stocks.Join(Context.Products, s => s.ProductId, p => p.Id, (s, p) => p.Code).Take(3)",
        ),
    ],
)
def test_tables_are_resolved_and_rows_are_ordered_and_capped(tenant, acme, expression, sent):
    result = acme.ok("call_query_api", expression=expression, limit=2)
    assert tenant.expressions() == [sent]
    assert (result["count"], result["truncated"]) == (2, True)


def test_a_time_with_an_offset_is_sent(tenant, acme):
    tenant.answer("QueryScalar", 200, 0)
    expression = "Context.Alias.Count(x => x.At > new DateTimeOffset(639054432000000005L, new TimeSpan(0, -90, 0)))"
    acme.ok("call_query_api", expression=expression)
    assert tenant.expressions() == [expression]


def test_the_cap_holds_when_the_server_ignores_it(tenant, acme):
    tenant.answer("QueryExecute", 200, [{"Values": {"N": number}} for number in range(100)])
    assert acme.ok("call_query_api", expression="Context.Alias", limit=2)["items"] == [{"N": 0}, {"N": 1}]
    assert (
        "ignores Take and Skip"
        in acme.error("call_query_api", expression="Context.Alias", offset=2, limit=2)["message"]
    )
    unordered = "Context.Alias.Distinct()"
    assert "ignores Take and Skip" in acme.error("call_query_api", expression=unordered, offset=2)["message"]


def test_an_unknown_table_anywhere_in_it_is_refused(tenant, acme):
    error = acme.error("call_query_api", expression="Context.Stock.Where(s => Context.Aliases.Any())")
    assert (error["code"], error["suggestions"], tenant.expressions()) == ("unknown_entity", ["Alias"], [])


def test_an_aggregate_gives_one_value(demo):
    expression = (
        'Context.Container.Count(x => new[] { "C-00001", "C-00002" }.Contains(x.Code) && !string.IsNullOrEmpty(x.Code))'
    )
    assert demo.ok("call_query_api", expression=expression)["value"] == 2


def test_paging_a_result_that_has_no_order_warns(demo):
    result = demo.ok("call_query_api", expression="Context.Containers.Select(x => x.LocationCode).Distinct()", limit=2)
    assert "Pages may repeat or miss rows" in result["warnings"][0]


@pytest.mark.parametrize(
    ("select", "row"),
    [
        ("x => new { x.code, Mixed = x.Status }", {"Code": "C-00077", "Mixed": "Stored"}),
        ("(c) => c.LocationCode", {"LocationCode": "A-03-02"}),
    ],
)
def test_a_selection_is_applied_to_the_rows_and_never_sent(tenant, acme, select, row):
    next(each for each in tenant.data.entities["Container"].rows if each["Code"] == "C-00077")["Status"] = "Stored"
    expression = 'Context.Containers.Where(x => x.Code == "C-00077")'
    assert acme.ok("call_query_api", expression=expression, select_expression=select)["items"] == [row]
    assert "Select" not in tenant.requests("QueryExecute")[0].json


@pytest.mark.parametrize(
    "select", ["x => x.A.B", "x => y.A", "x => new { }", "x => new { A = 1 }", "Code", "x =>", "(a, b) => a"]
)
def test_other_selections_are_refused_with_the_forms_that_work(tenant, acme, select):
    error = acme.error("call_query_api", expression="Context.Alias", select_expression=select)
    assert "x => new { x.A, B = x.C }" in error["message"]
    assert tenant.seen == []


def test_a_costly_expression_is_refused_even_if_a_cassette_holds_its_answer(tenant, cli, write, workspace, replayed):
    scenario = "steps: [{call: call_query_api, args: {expression: '%s'}}]"
    allowed = "Context.Alias.GroupBy(x => 1).Select(g => g.Key)"
    write("scenarios/one.yaml", scenario % allowed)
    cli("record")
    path = workspace / "cassettes/one.json"
    cassette = json.loads(path.read_text(encoding="utf-8").replace("g => g.Key", "g => g"))
    write("scenarios/one.yaml", scenario % allowed.replace("g => g.Key", "g => g"))
    path.write_text(json.dumps(cassette), encoding="utf-8")
    assert replayed("one")[0]["error"]["code"] == "unsafe_expression"
