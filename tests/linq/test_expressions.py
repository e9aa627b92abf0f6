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
    "Context.Containers.GroupBy(x => 1).Take(1)",
    "Context.Containers.Select(x => Context.Alias.GroupBy(y => 1).First())",
    "Context.Containers.ToString()",
    "Context.Containers.ToList().ForEach(x => x.Delete())",
    "Context.Containers; System.Environment.Exit(0)",
    "Context.Containers // hides the row cap",
    "Context.Containers /* */ .Take(1)",
    "Context.Containers\n#if false\n.Take(1)\n#endif",
    "Context.Containers.Where(x => true",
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


@pytest.mark.parametrize(
    ("expression", "sent"),
    [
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
    assert "ignores Take and Skip" in acme.error("call_query_api", expression="Context.Alias", offset=2)["message"]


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
