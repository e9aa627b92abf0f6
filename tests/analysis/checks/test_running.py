"""Which entities run_checks looks at, what that costs a tenant, and what it says of the rest."""

from wmsdiag.demo.tenant import Tenant

OF_ROWS = ["failed", "stuck", "negatives", "orphans", "duplicates"]
NO_SUCH_OBJECT = {"ClassName": "System.Data.SqlClient.SqlException", "Message": "Invalid object name"}


def keep_only(tenant, *names):
    tenant.data.entities = {name: tenant.data.entities[name] for name in names}


def left_out(result, *, failed):
    return {name for each in result["not_checked"] if each["failed"] == failed for name in each["entities"]}


def test_one_call_shows_the_demo_s_bad_morning_and_each_call_lists_its_rows(demo):
    result = demo.ok("run_checks")

    assert [(each["check"], each["entity"], each["field"]) for each in result["items"]] == [
        ("stopped", None, None),
        ("new_errors", None, None),
        ("new_errors", None, None),
        ("failed", "Task", "Status"),
        ("stuck", "ErpMessage", "Status"),
        ("negatives", "Stock", "Quantity"),
        ("orphans", "Stock", "ProductId"),
        ("duplicates", "Alias", "Code"),
        ("slower", None, None),
    ]
    for finding in result["items"]:
        assert demo.ok(finding["call"]["tool"], **finding["call"]["arguments"])["total"] == finding["count"]


def test_a_large_tenant_gets_a_bounded_number_of_queries_and_the_rest_is_named(acme, tenant):
    result = acme.ok("run_checks", checks=OF_ROWS)

    assert len(tenant.expressions()) <= 300
    unchecked = left_out(result, failed=False)
    assert len(unchecked) + result["checked"]["negatives"] == len(Tenant().entities)
    assert unchecked
    assert unchecked.isdisjoint({"Stock", "Task", "Container", "ErpMessage"})
    assert result["truncated"]


def test_nothing_found_is_plain_only_where_everything_was_checked(acme, tenant):
    keep_only(tenant, "Warehouse", "Location")

    whole = acme.ok("run_checks", checks=OF_ROWS)
    without_logs = acme.ok("run_checks")

    assert (whole["hint"], whole["truncated"], whole["not_checked"]) == ("Nothing was found.", False, [])
    assert without_logs["truncated"]
    assert "says nothing of what not_checked lists" in without_logs["hint"]


def test_an_entity_that_cannot_be_read_is_asked_once_and_the_others_are_checked(acme, tenant):
    keep_only(tenant, "Task", "Customer")

    def refuse_customers(connection):
        if "Customers" in connection.seen.json["Expression"]:
            return connection.reply(500, NO_SUCH_OBJECT)
        return connection.pass_on()

    tenant.on("/Query", refuse_customers)
    result = acme.ok("run_checks", checks=OF_ROWS)

    assert [each["entity"] for each in result["items"]] == ["Task"]
    assert left_out(result, failed=True) == {"Customer"}
    assert sum("Customers" in each for each in tenant.expressions()) == 1


def test_a_tenant_that_refuses_every_query_is_soon_left_alone_and_the_call_fails(acme, tenant):
    tenant.answer("/Query", 500, NO_SUCH_OBJECT)

    error = acme.error("run_checks", checks=OF_ROWS)

    assert "Invalid object name" in error["message"]
    assert len(tenant.expressions()) == 12


def test_the_logs_are_checked_although_the_tenant_is_down(tenant, write, open_tools):
    lines = [f"2026-01-{day:02} {hour:02}:00:00.000 +00:00 [INF] Polled" for day in range(1, 6) for hour in range(24)]
    log = write("logs/host.log", "\n".join(lines) + "\n")
    write("wmsdiag.toml", tenant.profile(extra=f"log_dirs = ['{log.parent}']"))
    tenant.answer("/", 500, NO_SUCH_OBJECT)

    result = open_tools().ok("run_checks", since="2026-01-05")

    assert result["checked"]["new_errors"] == 1
    assert left_out(result, failed=True) == {"every entity"}


def test_an_unknown_check_gets_the_right_name(demo):
    error = demo.error("run_checks", checks=["orphan"])

    assert (error["code"], error["suggestions"]) == ("invalid_argument", ["orphans"])
