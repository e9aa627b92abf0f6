"""What a cassette infers is what the tenant would have said."""

import asyncio
import json

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.processes import listening
from wmsdiag.base.calls import Call, current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.demo.tenant import StoredTable, Tenant
from wmsdiag.demo.warehouse import DemoWarehouse
from wmsdiag.engine import endpoints
from wmsdiag.engine.csharp.limits import QueryDeadline
from wmsdiag.engine.wire import to_json
from wmsdiag.linq.tables import Field
from wmsdiag.recording.cassette import Cassette, RecordedSettings
from wmsdiag.recording.interactions import Exchange, Request, Response
from wmsdiag.recording.player import Player

CONDITIONS = [
    ["{x}.N > 3", "({x}.N)>0x3"],
    ["{x}.N >= 3"],
    ["{x}.N > 3 && {x}.N < 20 || {x}.N == 1", "(({x}.N > 3) && ({x}.N < 20)) || {x}.N == 1"],
    ["{x}.N > 3 && ({x}.N < 20 || {x}.N == 1)"],
]


@pytest.fixture(scope="module")
def ask():
    """The tenant's exchange for a request, from a server that cuts pages at `cap`."""
    tenant = Tenant()
    tenant.entities["Bin"] = StoredTable("Bins", [Field("N", "Int32", True, True)], [{"N": n} for n in range(27)])
    tenant.dictionary = {"Event": [{"name": f"E{n}"} for n in range(23)]}

    def ask(request, cap=None):
        if request.endpoint == "query":
            reply = endpoints.query(DemoWarehouse(tenant), json.loads(request.body), QueryDeadline())
            reply["Table"]["Rows"] = reply["Table"]["Rows"][:cap]
        else:
            reply = endpoints.dictionary(
                DemoWarehouse(tenant), json.loads(request.body.replace("TENANT", "DEMO")), "Event"
            )
            reply["entities"] = reply["entities"][:cap]
        return Exchange(request, Response(200, to_json(reply)), step=1, profile="p")

    return ask


def query(rows, skip, take, place="parameters"):
    body = {"Application": "EasyWMS", "QueryType": 0, "Expression": rows, "Take": take, "Skip": skip}
    if place == "both":
        body["Expression"] += f".Take({skip + take})"
    elif place == "expression":
        body = {"Application": "EasyWMS", "QueryType": 0, "Expression": f"{rows}.Skip({skip}).Take({take})"}
    return Request("POST", "/ApplicationService/api/QueryExecute", json.dumps(body), "application/json", "query")


def elements(skip, take):
    body = json.dumps(["EasyWMS", "TENANT", take, skip])
    return Request("POST", "/AD/api/Event/GetByApplication", body, "application/json", "dictionary")


def inferred(recorded, request):
    """The reply, or None for a miss."""

    async def respond():
        current_call.set(Call(1))
        return Player(Cassette("p", {"p": RecordedSettings()}, recorded), "", by_step=True).respond("p", request)

    try:
        return json.loads(asyncio.run(respond()).response.text)
    except ToolError:
        return None


@st.composite
def queries(draw, conditions):
    name = draw(st.sampled_from(["x", "row"]))
    condition = draw(st.sampled_from(draw(st.sampled_from(conditions)))).format(x=name)
    rows = f"Context.Bins.Where({name} => {condition}).OrderBy({name} => {name}.N)"
    place = draw(st.sampled_from(["parameters", "both", "expression"]))
    return query(rows, draw(st.integers(0, 25)), draw(st.integers(1, 30)), place)


@given(data=st.data(), first=st.integers(0, 2))
def test_an_inferred_answer_is_the_tenants(ask, data, first):
    requests = queries(CONDITIONS[first : first + 2])
    recorded = [ask(each) for each in data.draw(st.lists(requests, min_size=1, max_size=6))]
    for request in data.draw(st.lists(requests, min_size=10, max_size=10)):
        assert inferred(recorded, request) in (None, json.loads(ask(request).response.text))


@given(size=st.integers(1, 30), cap=st.sampled_from([None, 7, 10]), skip=st.integers(0, 30), take=st.integers(1, 40))
def test_a_dictionary_read_whole_answers_any_page(ask, size, cap, skip, take):
    recorded, loaded = [], 0
    while not recorded or json.loads(recorded[-1].response.text)["entities"]:
        recorded.append(ask(elements(loaded, size), cap))
        loaded += len(json.loads(recorded[-1].response.text)["entities"])
    # Pages no larger than the cap cannot have shown it, so the tenant may give no more than it was seen to.
    longest = min(size, cap or size)
    assert inferred(recorded, elements(skip, take)) == json.loads(ask(elements(skip, take), longest).response.text)


def test_full_dictionary_pages_are_not_joined_past_a_cap_that_they_hide(ask):
    recorded = [ask(elements(skip, 10), cap=10) for skip in (0, 10, 20, 23)]
    assert inferred(recorded, elements(0, 20)) == json.loads(ask(elements(0, 20), cap=10).response.text)


@pytest.mark.parametrize(
    ("recorded", "asked", "is_answered"),
    [
        ("x.N > 3m", "x.N > 3", True),
        ("x.N > 3", "x.N > 3L", True),
        # It would not compile if N were a Double.
        ("x.N > 3", "x.N > 3m", False),
        ("x.N > 3.5m", "x.N > 3", False),
        ("x.N / 2m > 3", "x.N / 2 > 3", False),
    ],
)
def test_a_suffix_is_ignored_only_where_it_cannot_matter(ask, recorded, asked, is_answered):
    recorded, asked = (query(f"Context.Bins.Where(x => {each})", 0, 50) for each in (recorded, asked))
    expected = json.loads(ask(asked).response.text) if is_answered else None
    assert inferred([ask(recorded)], asked) == expected


ORDERED = "Context.Bins.OrderBy(x => x.N)"


@pytest.mark.parametrize(
    ("recorded", "cap", "asked", "is_answered"),
    [
        (query(ORDERED, 2, 5, "both"), None, query(ORDERED.replace("x =>", "(x)=>"), 2, 5, "expression"), True),
        (query(ORDERED, 2, 10), None, query(ORDERED, 4, 3), True),
        (query(ORDERED, 20, 50), None, query(ORDERED, 25, 100), True),
        (query(ORDERED, 2, 10), None, query(ORDERED, 10, 3), False),
        (query(ORDERED, 2, 10), None, query(ORDERED, 1, 3), False),
        (query(ORDERED, 0, 50), 16, query(ORDERED, 10, 20), False),
        (query(ORDERED, 0, 50), 13, query(ORDERED, 10, 20), False),
        (query("Context.Bins", 0, 10), None, query("Context.Bins", 0, 10, "expression"), True),
        (query("Context.Bins", 0, 10), None, query("Context.Bins", 2, 3), False),
    ],
    ids=["moved", "inside", "past the end", "past the page", "before it", "cap", "odd cap", "same page", "unordered"],
)
def test_only_what_the_recording_proves_is_answered(ask, recorded, cap, asked, is_answered):
    expected = json.loads(ask(asked).response.text) if is_answered else None
    assert inferred([ask(recorded, cap)], asked) == expected


def test_an_envelope_that_describes_its_page_is_not_cut():
    reply = Response(200, '{"Table": {"Rows": [1, 2, 3], "RowCount": 3}}')
    assert inferred([Exchange(query(ORDERED, 0, 3), reply, step=1, profile="p")], query(ORDERED, 1, 1)) is None


def test_an_inferred_step_says_so_everywhere(tenant, cli, write, workspace, replayed):
    step = "steps: [{call: query_wms_entities, args: {entity_type: Alias, limit: %d, offset: %d}}]"
    write("scenarios/one.yaml", step % (10, 0))
    cli("record")
    rows = replayed("one")[0]["items"]
    write("scenarios/one.yaml", step % (3, 2))
    assert "inferred: step 1" in cli("run", "--update").out
    result = replayed("one")[0]
    assert (result["items"], "Inferred" in result["warnings"][-1]) == (rows[2:5], True)
    for report in ("index.html", "summary.md", "junit.xml"):
        assert "no tenant saw" in (workspace / "reports/latest" / report).read_text(encoding="utf-8")
    assert json.loads((workspace / "reports/latest/results.json").read_bytes())["scenarios"][0]["steps"][0]["inferred"]


def test_the_proxy_can_ignore_keys(tenant):
    def send(url, request_id, code="A"):
        return httpx.post(f"{url}/v2/do?_={request_id}", json={"meta": {"RequestId": request_id}, "code": code})

    tenant.answer("/v2/do", 200, "found")
    with listening("proxy", "--record", "seen.json", "--allow-commands") as (url, _):
        send(url, 1)
    with listening("proxy", "--replay", "seen.json", "--ignore", "requestId", "--ignore", "_") as (url, _):
        assert (send(url, 2).text, send(url, 2, "B").status_code) == ("found", 501)
