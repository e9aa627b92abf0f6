import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wmsdiag.demo.tenant import StoredTable
from wmsdiag.linq.tables import Field


def size(result):
    return len(json.dumps(result, ensure_ascii=False, separators=(",", ":")))


@pytest.fixture
def small(tenant, write, open_tools):
    write("wmsdiag.toml", tenant.profile(extra="max_result_chars = 2000"))
    return open_tools()


def notes(tenant, texts):
    fields = [
        Field("N", "Int32", True, True),
        Field("Tie", "Int32", False, True),
        Field("Text", "String", False, True),
    ]
    rows = [{"N": number, "Tie": number % 2, "Text": text} for number, text in enumerate(texts)]
    tenant.data.entities["Memo"] = StoredTable("Memos", fields, rows[::-1])


@given(lengths=st.lists(st.sampled_from([0, 10, 400, 1200, 9000]), max_size=12), limit=st.integers(1, 15))
def test_paging_loses_and_repeats_nothing(tenant, small, lengths, limit):
    notes(tenant, ['é"\n'[: length % 4] * length or "x" * length for length in lengths])
    pages = small.pages("query_wms_entities", entity_type="Memo", order_by="Tie", limit=limit)

    assert [row["N"] for page in pages for row in page["items"]] == sorted(range(len(lengths)), key=lambda n: n % 2)
    assert all(size(page) <= 2000 and page["count"] == len(page["items"]) <= limit for page in pages)
    assert all(page["truncated"] for page in pages[:-1])
    assert pages[-1]["truncated"] == ("characters cut" in str(pages[-1]["items"]))


ANYTHING = st.recursive(
    st.none()
    | st.integers()
    | st.builds(lambda text, times: text * times, st.text(max_size=3), st.sampled_from([1, 3000])),
    lambda inner: (
        st.builds(lambda items, times: items * times, st.lists(inner, max_size=2), st.sampled_from([1, 20]))
        | st.dictionaries(st.text(max_size=3) | st.just("k" * 3000), inner, max_size=3)
    ),
    max_leaves=4,
)


@given(
    reply=ANYTHING, status=st.sampled_from([200, 500]), query=st.text(min_size=1, max_size=1), times=st.integers(1, 600)
)
def test_no_result_or_error_exceeds_the_budget(tenant, small, reply, status, query, times):
    tenant.rules.clear()
    tenant.answer("GenericSearch", status, {"Documents": [{"A": reply}] * 3, "Message": str(reply)})
    result = small.run(small.call("generic_search", {"query": query * times}))
    assert size(result) <= 2000
    assert result.get("error", {}).get("code") != "internal_error"


def test_a_huge_field_is_cut_around_the_match(tenant, acme):
    notes(tenant, ["a" * 50_000 + "NEEDLE" + "z" * 50_000])
    result = acme.ok("search_wms_data", entity_type="Memo", query="needle")
    text = result["items"][0]["Text"]
    assert (text.startswith("[… "), "aNEEDLEz" in text, text.endswith("characters cut]")) == (True, True, True)
    assert (result["truncated"], result["next_offset"]) == (True, None)


def test_a_row_with_too_many_columns_says_how_many_were_cut(tenant, small):
    tenant.answer("QueryExecute", 200, [{f"Column{number}": number for number in range(500)}])
    result = small.ok("call_query_api", expression="Context.Alias")
    (row,) = result["items"]
    assert row["…"] == f"[… {500 - (len(row) - 1)} more cut]"
    assert result["truncated"]


def test_all_parameters_can_be_paged_through(demo):
    pages = demo.pages("get_system_parameters", limit=1000)
    assert len({item["Code"] for page in pages for item in page["items"]}) == pages[0]["total"]
    assert sum(map(size, pages)) > 70_000
    assert max(map(size, pages)) <= 25_000


def test_the_budget_drops_the_oldest_log_lines_and_the_next_page_has_them(demo):
    pages = [demo.ok("read_recent_logs", count=400)]
    pages.append(demo.ok("read_recent_logs", count=5, offset=pages[0]["next_offset"]))
    assert pages[0]["count"] < 400
    assert pages[0]["items"][-3:] == demo.ok("read_recent_logs", count=3)["items"]
    seam = demo.ok("read_recent_logs", count=2, offset=pages[0]["count"] - 1)["items"]
    assert seam == [pages[1]["items"][-1], pages[0]["items"][0]]


def test_a_large_workflow_can_be_put_together_from_its_parts(tenant, acme):
    def fetch(path):
        first = acme.ok("get_workflow_details", name="outbound_assignstock", path=path)
        if "element" in first:
            return first["element"]
        pages = acme.pages("get_workflow_details", name="outbound_assignstock", path=path)
        assert max(map(size, pages)) <= 25_000
        items = [item for page in pages for item in page["items"]]
        if "text" in items[0]:
            return "".join(item["text"] for item in items)
        parts = {
            item["path"].rpartition("/")[2]: item["value"] if "value" in item else fetch(item["path"]) for item in items
        }
        return list(parts.values()) if "0" in parts else parts

    (workflow,) = (each for each in tenant.data.dictionary["Workflow"] if each["name"] == "Outbound_AssignStock")
    assert fetch("") == workflow
    assert acme.error("get_workflow_details", name=workflow["id"], path="activites")["suggestions"] == ["activities"]


def test_a_hint_that_quotes_a_long_query_fits_the_budget(small):
    result = small.ok("get_system_parameters", query="unheard " * 500)
    assert (size(result) <= 2000, result["hint"].startswith("No parameter holds")) == (True, True)
