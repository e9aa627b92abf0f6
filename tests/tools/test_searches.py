import json
import threading

import pytest


def test_the_index_is_paged_by_its_total(tenant, acme):
    tenant.data.indexed = True
    pages = acme.pages("generic_search", query="SO-104", limit=4)
    assert len(pages) > 1
    assert sum(page["count"] for page in pages) == pages[0]["total"]


def test_an_empty_index_may_send_no_list_at_all(tenant, acme):
    tenant.answer("GenericSearch", 200, {"TotalDocuments": 0, "Documents": None})
    result = acme.ok("generic_search", query="SO-1042")
    assert (result["total"], result["truncated"], "search_wms_data" in result["hint"]) == (0, False, True)


def test_parameters_come_with_their_overrides(demo):
    (parameter,) = demo.ok("get_system_parameters", query="locked picking allow")["items"]
    assert {"WarehouseCode": "LYO1", "Value": "true"} in parameter["overrides"]


def test_parameters_whose_overrides_cannot_be_read_say_so(tenant, acme):
    del tenant.data.entities["ParamValue"]
    result = acme.ok("get_system_parameters", query="from_locked_location")
    assert (result["items"][0]["overrides"], result["truncated"]) == (None, True)
    assert "only defaults show" in result["warnings"][0]


def test_one_kind_that_fails_does_not_sink_the_others(demo):
    result = demo.ok("search_ad_elements", query="container")
    assert (result["items"][0]["element_type"], result["items"][0]["name"]) == ("Entity", "Container")
    assert result["warnings"][0].startswith("WorkstationJob elements are left out")
    counts = {item["element_type"]: item["elements"] for item in demo.ok("get_application_summary")["items"]}
    assert (counts["Workflow"], counts["WorkstationJob"]) == (4012, None)


def test_a_dictionary_that_fails_entirely_is_an_error(tenant, acme):
    tenant.answer("/AD/", 404)
    assert "endpoints.dictionary.path" in acme.error("search_ad_elements", query="a")["message"]


def test_workflows_load_four_pages_at_once_and_are_then_searched_in_memory(tenant, acme):
    four = threading.Barrier(4, timeout=30)

    def meet(connection):
        four.wait()
        connection.pass_on()

    tenant.on("/AD/", lambda connection: connection.pass_on(), times=1)
    tenant.on("/AD/", meet, times=4)
    assert acme.ok("search_workflows")["total"] == 4012
    tenant.seen.clear()
    assert acme.ok("search_workflows", query="stock ASSIGN outbound")["items"][0]["name"].startswith("Outbound_Assign")
    assert tenant.seen == []


def test_of_two_elements_with_one_name_the_other_is_pointed_out(tenant, acme):
    tenant.data.dictionary = {"Event": [{"id": f"id-{n}", "name": "Twin", "version": n} for n in (1, 2)]}
    result = acme.ok("get_ad_element_details", element_type="event", name="Twin")
    assert (result["element"]["version"], "id id-1 (version 1)" in result["warnings"][0]) == (2, True)
    assert acme.ok("get_ad_element_details", element_type="Event", name="id-1")["element"]["version"] == 1


@pytest.mark.parametrize(("until", "found"), [("2026-08-24", 3), ("2026-08-24T09:15", 2), ("2026-08-24 09:15:02", 1)])
def test_until_takes_in_all_of_what_it_names(tenant, write, open_tools, until, found):
    times = ["24 09:15:02,900", "24 09:15:59,000", "24 23:59:59,999", "25 00:00:00,000"]
    write("logs/app.log", "".join(f"2026-08-{time} [1] ERROR App - boom\n" for time in times))
    write("wmsdiag.toml", tenant.profile(extra="log_dirs = ['logs']"))
    assert open_tools().ok("search_logs", query="boom", until=until)["total"] == found


def test_a_secret_in_a_log_is_not_revealed(tenant, write, open_tools):
    write("logs/app.log", f"login with {tenant.data.password} failed\n")
    write("wmsdiag.toml", tenant.profile(extra="log_dirs = ['logs']"))
    assert open_tools().ok("read_recent_logs")["items"][0]["text"] == "login with REDACTED failed"


def test_a_filter_that_matches_nothing_points_to_a_looser_search(demo):
    result = demo.ok("query_wms_entities", entity_type="OutboundOrder", filters={"field": "Code", "value": "so-1042"})
    assert (result["total"], "search_wms_data" in result["hint"]) == (0, True)
    assert demo.ok("search_wms_data", entity_type="OutboundOrder", query="so-1042")["total"] == 1


def test_a_server_that_caps_its_pages_does_not_pass_one_off_as_the_whole_table(tenant, acme):
    def cap(connection):
        connection.seen.body = json.dumps(
            connection.seen.json | {"Take": min(connection.seen.json["Take"], 50)}
        ).encode()
        connection.pass_on()

    tenant.on("QueryExecute", cap)
    assert acme.ok("query_wms_entities", entity_type="Container", fields="Code", limit=200)["total"] == 130
    assert acme.ok("get_system_parameters")["total"] == len(tenant.data.entities["Parameter"].rows)


@pytest.mark.parametrize("value", ["null", '["C-00001"]'])
def test_a_text_that_was_probably_meant_as_json_stays_text_with_a_warning(demo, value):
    result = demo.ok("count_wms_entities", entity_type="Container", filters={"field": "Comment", "value": value})
    assert (result["total"], "was compared with the text" in result["warnings"][0]) == (0, True)


def test_a_summary_does_not_reveal_a_secret_in_its_pattern(tenant, write, open_tools):
    write("logs/app.log", f"2026-08-24 09:15:02,123 [14] ERROR App - bad password {tenant.data.password}\n")
    write("wmsdiag.toml", tenant.profile(extra="log_dirs = ['logs']"))
    assert open_tools().ok("summarize_logs")["items"][0]["pattern"].endswith("bad password REDACTED")
