"""find_usages on a field, such as Container.IsLocked, which other entities have too."""

import json
from xml.sax.saxutils import escape

import pytest

from tests.support.tracing import warned
from wmsdiag.demo.seed.tables import guid
from wmsdiag.demo.tenant import StoredTable
from wmsdiag.linq.tables import Field
from wmsdiag.wms.dictionary import KINDS

OF_CONTAINER = [
    "Context.Containers.Where(c => c.IsLocked)",
    "Containers.Any(pallet => !pallet.IsLocked)",
    'Context.Containers\n  .Where(x => x.Code != ")")\n  .Count(location => location?.IsLocked == true)',
    "Context.Containers.Where((c, index) => index < 5 && c.IsLocked)",
    "Context.Containers.Where(c => Context.Locations.Any(l => l.Id == c.LocationId && c.IsLocked))",
    'Context.Containers.Where(c => c.Code == "(" && c.IsLocked)',
    "Context.Locations.Where(l => l.Containers.Any(c => c.IsLocked))",
    "Context.Locations.SelectMany(l => l.Containers, (l, c) => c.IsLocked)",
    "Context.Stocks.Select(s => s.Container).Where(x => x.IsLocked)",
    "Context.Stocks.Where(s => s.Container.IsLocked)",
    "Context.Stocks.Join(Context.Containers, s => s.ContainerId, c => c.Id, (a, b) => b.IsLocked)",
    "Context.Stocks.Join(Context.Containers, x => x.Held, x => x.IsLocked, (a, b) => a)",
    "Context.Containers.GroupBy(c => c.LocationId).Where(g => g.All(x => x.IsLocked))",
    "Context.Containers.Find(id).IsLocked = true;",
    "Context.Containers.ToList().ForEach(c => { Log(c, 1); c.IsLocked = false; });",
    "from c in Context.Containers where c.IsLocked select c.Code",
    "from l in Context.Locations join c in Context.Containers on l.Id equals c.LocationId select c.IsLocked",
    "from s in Context.Stocks let x = s.Container where x.IsLocked select s",
    "var q = from s in Context.Stocks select s.Container; return q.Any(x => x.IsLocked);",
    "(from x in Context.Containers select x).First().IsLocked",
    "var all = Context.Containers.ToList(); foreach (var x in all) { if (x.IsLocked) return; }",
    "var x = Context.Locations.First(); x = Context.Containers.First(); if (x.IsLocked) Stop();",
    "void Check(Container x) { if (x.IsLocked) Stop(); }",
    "List<Container> found = Load(); return found[0].IsLocked;",
    "((Container)item).IsLocked",
    "if (item is Container x && x.IsLocked) Stop();",
    "var x = item as Container; return x.IsLocked;",
    "Context.Locations.Include(l => l.Containers).ThenInclude(x => x.IsLocked)",
    "Context.Containers.Include(c => c.Location).ThenInclude(l => l.Zone).Where(x => x.IsLocked)",
    "Context.Locations.GroupBy(l => l.Code, l => l.Container).Where(g => g.Any(x => x.IsLocked))",
    "from l in Context.Locations select l.Container into l where l.IsLocked select l",
    "from c in Context.Containers group c by c.Code into g select g.Count(x => x.IsLocked)",
    "from l in Context.Locations join c in Context.Containers on l.Id equals c.Id into g from x in g select x.IsLocked",
    "var x = Context.Containers.First(); // x = Context.Locations.First();\nreturn x.IsLocked;",
    "Context.Containers /* all */ // 1) the locked\n  .Where(c => c.Code.EndsWith(')') && c.IsLocked)",
    "// Context.Containers.Any(c => c.IsLocked)\nStop();",
    "var x = Context.Containers.First(); Log(new { x = Context.Locations.First() }); return x.IsLocked;",
    json.dumps({"entity": "Location", "field": "Container/IsLocked"}),
    "session.Query<Container>().Where(x => x.IsLocked)",
    "Expression<Func<Container, bool>> test = x => x.IsLocked;",
    "Save(new Container { Code = code, IsLocked = true });",
    'Context.Containers.Where("IsLocked == true")',
    "Context.Containers.Where(Function(c) c.IsLocked)",
    "if (Container.IsLocked) Stop();",
    "SELECT Code FROM Containers WHERE IsLocked = 1",
    "select x.islocked from dbo.Containers as x",
    "SELECT [t].[IsLocked] FROM [dbo].[Locations] [l] INNER JOIN [dbo].[Containers] [t] ON t.LocationId = l.Id",
    'SELECT 1 FROM "Locations" l, "Containers" c WHERE (l.Id = c.LocationId AND c."IsLocked")',
    "SELECT * FROM Locations WHERE Id IN (SELECT LocationId FROM Containers WHERE ISLOCKED = 1)",
    "SELECT * FROM Containers c WHERE EXISTS (SELECT 1 FROM Locations l WHERE c.IsLocked = 1)",
    "SELECT 1 FROM Stocks s JOIN Containers c ON c.Id = s.ContainerId WHERE IsLocked = 1",
    "SELECT Id FROM Locations; UPDATE Containers SET IsLocked = 0",
    "INSERT INTO Containers (Code, IsLocked) VALUES ('A', 1)",
    "[Containers].[IsLocked] = 1",
    "SELECT code FROM containers WHERE is_locked = 1",
    'Context.Containers.OrderBy("isLocked")',
    '<Filter Entity="Container" Field="isLocked"/>',
    json.dumps({"entity": "Container", "field": "isLocked"}),
    'Run("SELECT Code FROM Containers WHERE IsLocked = 1");',
    '<Filter Entity="Container" Field="IsLocked"/>',
    escape('<If Condition="' + escape("Context.Containers.Any(c => c.Size < 2 && c.IsLocked)") + '"/>'),
    json.dumps({"script": 'Log("x");\nContext.Containers.Any(c => c.IsLocked)'}),
    json.dumps({"filters": [{"entity": "Containers", "field": "IsLocked"}]}),
]
OF_OTHERS = [
    "Context.Locations.Where(c => c.IsLocked)",
    "Context.Locations.Where(container => container.IsLocked)",
    "Context.Containers.Where(c => c.Location.IsLocked)",
    "Context.Containers.Select(c => c.Location).Where(c => c.IsLocked)",
    "Context.Containers.Where(c => Context.Locations.Any(l => l.IsLocked && l.Id == c.LocationId))",
    "Context.Locations.Where(c => Context.Containers.Any(c => c.Code == null) && c.IsLocked)",
    "Context.Containers.Any(c => c.Code == code) && Context.Locations.Any(c => c.IsLocked)",
    "Context.Containers.Join(Context.Locations, c => c.LocationId, l => l.Id, (c, l) => l.IsLocked)",
    "from c in Context.Containers join l in Context.Locations on c.LocationId equals l.Id where l.IsLocked select c",
    "Context.StockContainers.Any(c => c.IsLocked) || stockContainer.IsLocked",
    "Context.Containers.Any(c => c.IsLockedByUser || c.WasIsLocked)",
    "var isLocked = Context.Containers.Any();",
    "SELECT c.Code FROM Containers c JOIN Locations l ON l.Id = c.LocationId WHERE l.IsLocked = 1",
    "SELECT * FROM Containers WHERE LocationId IN (SELECT Id FROM Locations WHERE IsLocked = 1)",
    "SELECT Id FROM Containers UNION SELECT Id FROM Locations WHERE IsLocked = 1",
    "UPDATE c SET IsLocked = 1 FROM Locations c",
    '<Filter Entity="Container" Field="Code"/><Filter Field="IsLocked" Entity="Location"/>',
]
UNKNOWN = [
    "if (item.IsLocked) Context.Containers.Remove(other);",
    "Context.Containers.Select(c => new { c.Code }).Where(x => x.IsLocked)",
    "SELECT 1 FROM Containers, Locations WHERE IsLocked = 1",
    "GetContainerByLocation(code).IsLocked",
    "void A(Location x) { } void B() { Load(out var x); x.IsLocked = true; }",
    "Context.Locations.Aggregate(first, (x, l) => x.IsLocked ? x : null)",
    "SELECT IsLocked FROM SomeView",
    "SELECT 1 FROM Containers c WHERE EXISTS (SELECT 1 FROM Stocks s WHERE IsLocked = 1)",
    json.dumps({"entity": "Stock", "columns": [{"field": "IsLocked"}]}),
    json.dumps({"entity": "Location", "join": {"with": "Container", "field": "IsLocked"}}),
]


def element(name, **body):
    return {"id": str(guid("Element", name)), "name": name, "version": 1, "applicationName": "EasyWMS", **body}


@pytest.fixture
def define(tenant):
    """Gives the tenant these elements. Of its entities, only Stock has no IsLocked."""

    def define(**kinds):
        tenant.data.dictionary = {kind: [] for kind in KINDS} | kinds

    tenant.data.entities = {"Stock": StoredTable("Stocks", [Field("Code", "String")], [])}
    for name in ("Container", "Location", "StockContainer"):
        tenant.data.entities[name] = StoredTable(
            f"{name}s", [Field("Code", "String"), Field("IsLocked", "Boolean")], []
        )
    return define


def users(result):
    return {item["name"]: item["evidence"] for item in result["items"]}


def test_a_field_is_found_in_linq_and_sql_and_no_namesake_is_claimed(tenant, define, write, open_tools):
    scripts = OF_CONTAINER + OF_OTHERS + UNKNOWN
    define(Workflow=[element(f"Flow_{number}", script=script) for number, script in enumerate(scripts)])
    write("wmsdiag.toml", tenant.profile(extra="max_result_chars = 200000"))
    result = open_tools("acme").ok("find_usages", name="Container.IsLocked", limit=200)

    found = {scripts[int(name.removeprefix("Flow_"))]: evidence for name, evidence in users(result).items()}
    assert found == dict.fromkeys(OF_CONTAINER, "field")
    for item in result["items"]:
        assert item["path"] == "script"
        assert "islocked" in item["snippet"].lower().replace("_", "")
    unknown = ", ".join(f"Flow_{scripts.index(script)}" for script in UNKNOWN)
    assert result["not_scanned"][0] == f"IsLocked of an entity that cannot be told, in 10 more: {unknown}"
    assert result["truncated"]


def test_a_view_uses_the_fields_of_its_own_entity_by_name_or_by_id(define, acme):
    field_id = str(guid("Property", "IsLocked"))
    define(
        Entity=[
            element("Container", PropertiesInternal=[{"Id": field_id, "Name": "IsLocked"}]),
            element("Location", PropertiesInternal=[{"Id": str(guid("Property", "Other")), "Name": "IsLocked"}]),
        ],
        View=[
            element("ByWhere", EntityId=str(guid("Element", "Container")), Fields=[{"SqlWhere": "IsLocked = 1"}]),
            element("ById", Fields=[{"Property": field_id.upper()}]),
            element("OfLocations", Entity={"$ref": "Entity-Location-{1}"}, SqlWhere="IsLocked = 1"),
        ],
        Report=[element("ByFilter", source="Containers", filter="c => c.IsLocked")],
    )
    result = acme.ok("find_usages", name="containers.islocked")
    assert result["targets"] == [{"name": "Container.IsLocked", "element_type": "Field"}]
    assert users(result) == {"ById": "id", "ByFilter": "field", "ByWhere": "field"}
    assert [item["path"] for item in result["items"]] == ["Fields/0/Property", "filter", "Fields/0/SqlWhere"]
    assert "cannot be told" not in " ".join(result["not_scanned"])


def test_the_snippet_shows_this_entitys_field_and_a_change_reaches_further(define, acme):
    script = f"Context.Locations.Any(l => l.IsLocked);{' Wait();' * 30} Context.Containers.Any(c => c.IsLocked);"
    first = element("Lock_Check", first="location.IsLocked", second=script)
    define(Workflow=[first, element("Caller", script="Lock_Check()"), element("Guess", script="theContainer.IsLocked")])
    result = acme.ok("find_usages", name="Container.IsLocked", depth=2)
    assert users(result) == {"Lock_Check": "field", "Guess": "likely_field", "Caller": "name"}
    assert result["items"][0]["path"] == "second"
    assert result["items"][0]["snippet"].endswith("Context.Containers.Any(c => c.IsLocked);")


def test_a_field_that_the_entity_lacks_gets_a_suggestion(define, acme):
    define(Workflow=[element("User", script="Context.Containers.Any(c => c.IsLocked)")])
    assert "Did you mean IsLocked" in warned(acme.ok("find_usages", name="Container.IsLoked"))


def test_a_command_is_found_by_its_version_id(define, acme):
    version = str(guid("Version", "Lock"))
    define(
        WorkflowCommand=[element("Lock_Pallet", VersionId=version)],
        Workflow=[element("Caller", steps=[{"Command": version.upper()}])],
        MenuItem=[element("Menu", VersionId=version)],
    )
    assert users(acme.ok("find_usages", name="Lock_Pallet")) == {"Caller": "id", "Menu": "id"}


def test_graphs_take_a_table_name_for_an_entity(define, acme):
    define(Workflow=[element("Lock_Check", script="Context.Containers.Any()")])
    for name in ("Containers", "entity:containers"):
        result = acme.ok("analyze_graph", analysis="path", source="Lock_Check", target=name)
        assert result["path"] == ["Lock_Check", "Container"]
    assert acme.ok("export_graph", format="json", around="Containers")["nodes"] == 2


def test_a_field_of_what_a_view_joins_is_not_claimed_for_the_views_own_entity(define, acme):
    doubtful = {
        "Joined": {"Join": {"With": "Location", "Field": "IsLocked"}},
        "JoinedToAView": {"Joins": [{"Table": "SomeView", "Columns": ["IsLocked"]}]},
        "Flat": {"JoinWith": "Location", "JoinField": "IsLocked"},
        "LookedUp": {"Lookup": {"Of": "Location", "Field": "IsLocked"}},
        "InXml": {"Layout": '<Join With="Location" Field="IsLocked"/>'},
    }
    sure = {
        "BesideAJoin": {"Join": {"With": "Location"}, "Columns": [{"Field": "IsLocked"}]},
        "JoinedToItself": {"Join": {"Entity": "Container", "Field": "IsLocked"}},
    }
    define(View=[element(name, Entity="Container", **body) for name, body in (doubtful | sure).items()])
    result = acme.ok("find_usages", name="Container.IsLocked")
    assert users(result) == dict.fromkeys(sure, "field")
    assert all(name in result["not_scanned"][0] for name in doubtful)


def test_a_field_that_is_named_like_an_entity_is_still_its_views(tenant, define, acme):
    tenant.data.entities["Stock"] = StoredTable("Stocks", [Field("Location", "String")], [])
    define(View=[element("Shelved", Entity="Stock", Columns=[{"Field": "Location"}])])
    assert users(acme.ok("find_usages", name="Stock.Location")) == {"Shelved": "field"}
