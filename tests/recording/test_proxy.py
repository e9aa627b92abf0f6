import http.client
import json
import re
import ssl

import httpx
import pytest

from tests.support.processes import limit_file_size, listening, listening_process
from tests.support.tenant import CLIENT_SECRET

SCALAR = "/ApplicationService/api/QueryScalarExecute"
QUERY = {"Application": "EasyWMS", "QueryType": 0, "Expression": "Context.Alias.Count()"}
COMMAND = [
    {"Id": "1", "Name": "Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo", "Properties": {"LocationCode": "A-03-02"}}
]


def logged_in(client, username="colleague", password="their-own-password"):
    form = {"grant_type": "password", "username": username, "password": password, "tenant_code": "ACME"}
    token = client.post("/EasySts/oauth/token", data=form, auth=("support-client", CLIENT_SECRET)).json()
    client.headers["Authorization"] = f"Bearer {token['access_token']}"


@pytest.fixture
def colleagues(tenant):
    """The client's credentials are not the profile's."""
    tenant.data.username, tenant.data.password = "colleague", "their-own-password"
    return tenant


def test_any_client_is_recorded_without_its_credentials_and_replayed_over_https(colleagues, workspace):
    for total in (1, 2):
        colleagues.answer("QueryScalar", 200, total, times=1)
    colleagues.answer("/other", 500, "colleague sent their-own-password")
    with listening("proxy", "--record", "seen.json") as (url, said), httpx.Client(base_url=url) as client:
        logged_in(client)
        assert [client.post(SCALAR, json=QUERY).json() for _ in range(2)] == [1, 2]
        client.get("/other")
        client.post("/unexpected/signin", json={"login": "colleague", "pwd": "another-password"})
    assert "business data" in said
    stored = (workspace / "seen.json").read_text(encoding="utf-8")
    assert [text for text in ("colleague", "-password", "ACME", *colleagues.data.tokens) if text in stored] == []

    colleagues.stop()
    with listening("proxy", "--replay", "seen.json", "--https") as (url, said):
        trust = ssl.create_default_context(cafile=re.search(r"Trust this CA: (.*)", said)[1])
        with httpx.Client(base_url=url, verify=trust) as client:
            logged_in(client, "anyone", "anything")
            assert [client.post(SCALAR, json=QUERY).json() for _ in range(3)] == [1, 2, 2]
            missed = client.post(SCALAR, json=QUERY | {"QueryType": False})
    assert (missed.status_code, "'0' is now 'false'" in missed.json()["Message"]) == (501, True)


@pytest.mark.parametrize("allowed", [False, True])
def test_commands_are_blocked_unless_allowed(colleagues, isolated, workspace, allowed):
    paths = [
        "/ApplicationService/api/CommandExecute",
        "/applicationservice/api/%43ommandexecute/",
        "/v2/Commands/Run",
        "/v2/do",
    ]
    with (
        listening("proxy", "--record", "seen.json", *["--allow-commands"] * allowed) as (url, _),
        httpx.Client(base_url=url) as client,
    ):
        logged_in(client)
        statuses = [client.post(path, json=COMMAND).status_code for path in paths] + [client.delete("/a/1").status_code]
        statuses.append(client.post("/api/Users/Create", json={"Password": "new-users-password"}).status_code)
        assert client.post("/AD/api/WorkflowCommand/GetByApplication", json=["EasyWMS", "ACME", 1, 0]).is_success
    assert statuses == ([200] + [404] * 5 if allowed else [403] * 6)
    assert len(colleagues.data.commands) == allowed
    assert len(next(isolated.rglob("audit.jsonl")).read_bytes().splitlines()) == 6
    assert b"new-users" not in (workspace / "seen.json").read_bytes()


ROWS = "/ApplicationService/api/QueryExecute"
LOGIN = {"grant_type": "password", "username": "u", "password": "their-own-password"}
READS = [
    ("POST", "/EasySts/oauth/token", {"data": LOGIN}),
    ("POST", "/identity/connect/token", {"data": LOGIN}),
    ("POST", "/api/Account/SignIn", {"json": {"user": "u", "password": "Context.Is(a password)"}}),
    ("POST", ROWS, {"json": {"Expression": "Context.Containers.ToList()", "Select": "Code", "QueryType": "Reading"}}),
    ("POST", ROWS, {"json": {"expression": 'Context.Tasks.Where(t => t.Name == "Writing").GroupBy(t => t.Code)'}}),
    ("POST", "/v2/Query/Execute", {"json": {"linq": "Context.Containers"}}),
    ("POST", "/AD/api/WorkflowCommand/GetById", {"json": ["1"]}),
    ("POST", "/ApplicationService/api/GenericSearch/Search", {"json": {"Query": "A.UnlockCommand, A"}}),
    ("POST", "/declared/read", {"json": []}),
    ("GET", "/ApplicationService/api/Metadata/Relations", {}),
    ("GET", "/api/GetLockReasons", {}),
    ("GET", "/api/transfers/7/adjustments?status=released&paymentMethod=card", {}),
    ("GET", "/api/settings/address", {}),
    ("GET", "/api/stock?start=0&includeDeleted=true&updatedSince=2026&adjustmentId=7", {}),
    ("POST", "/v2/rows", {"json": QUERY | {"Take": 5}}),
    ("POST", "/v2/Query/Execute", {"json": QUERY | {"Culture": "es"}}),
    ("POST", "/api/StockSearch", {"json": {"Code": "A"}}),
]
NOT_READS = [
    ("POST", "/stock/adjust", {"json": {"code": "A", "quantity": 5}}),
    ("POST", "/stock/frobnicate", {"json": {}}),
    ("POST", "/inventory/count", {"json": ["A-01", "SKU", 5, 3]}),
    ("POST", "/stock/adjust", {"json": QUERY}),
    ("POST", "/stock/adjust/search", {}),
    ("POST", "/api/GetAndDelete", {}),
    ("POST", "/stock/adjust", {"data": LOGIN}),
    ("POST", "/stock/frobnicate?grant_type=password", {}),
    ("POST", "/auth/users", {"json": {"user": "new", "password": "their-own-password"}}),
    ("POST", "/auth/users/delete/token", {"data": LOGIN}),
    ("DELETE", "/session", {"params": LOGIN}),
    ("GET", "/stock/adjust?code=A", {}),
    ("GET", "/api/Tasks/CancelTask/7", {}),
    ("GET", "/api/adjuststock", {}),
    ("GET", "/api/stock?action=delete", {}),
    ("GET", "/ApplicationService/api/Frobnicate", {}),
    ("GET", "/ApplicationService/api/CommandExecute", {}),
    ("GET", "/api/stock?_method=DELETE", {}),
    ("POST", SCALAR, {"json": QUERY, "headers": {"X-HTTP-Method-Override": "DELETE"}}),
    ("POST", ROWS, {"json": QUERY | {"QueryType": 1}}),
    ("POST", ROWS, {"json": QUERY | {"querytype": "Writing"}}),
    ("POST", f"{ROWS}?queryType=1", {"json": QUERY}),
    ("POST", "/v2/rows", {"json": {"linq": "Context.Containers", "model": "Writing"}}),
    ("POST", ROWS, {"json": {"Expression": "Context.Containers.ExecuteDelete()"}}),
    ("POST", ROWS, {"json": {"Expression": 'System.IO.File.Delete("a")'}}),
    ("POST", ROWS, {"json": QUERY | {"Select": "x => x.Delete()"}}),
    ("POST", ROWS, {"content": '{"Expression": "Context.SaveChanges()", "Expression": "Context.Alias"}'}),
    ("POST", ROWS, {"content": "{'Expression': 'Context.Containers.ExecuteDelete()'}"}),
    ("POST", f"{ROWS}?Expression=Context.Alias", {"content": "{QueryType: 1}"}),
    ("GET", "/v2/rows?linq=Context.Containers.ExecuteDelete()", {}),
    ("POST", "/api/stock/adjustments", {"json": {"Expression": "Context.Stocks", "Quantity": 0}}),
    ("POST", "/api/stock/adjustments", {"json": {"Expression": "Context.Stocks"}}),
    ("POST", "/api/jobs/run", {"json": {"Name": "Purge", "Filter": "Context.Stocks"}}),
    ("POST", "/api/alerts", {"json": {"Name": "Low", "Expression": "Context.Stocks"}}),
    ("POST", "/api/SavedQuery", {"json": {"Name": "Low", "Expression": "Context.Stocks"}}),
    ("POST", "/api/containers/C1/metadata", {}),
    ("POST", "/AD/api/Metadata/Workflow", {}),
    ("POST", "/api/saved-search", {}),
    ("POST", "/api/SearchReplace", {}),
    ("POST", "/api/GetThenDelete", {}),
    ("POST", "/api/GetThenLock", {}),
    ("POST", "/api/DeleteStock/get", {}),
    ("POST", "/api/tasks/GetNextTask", {}),
    ("GET", "/stock?delete=1", {}),
    ("GET", "/stock?adjust=5&id=3", {}),
    ("GET", "/stock?forceDelete=true", {}),
]


def test_it_forwards_what_is_known_to_read_and_nothing_else(tenant, write):
    write("wmsdiag.toml", tenant.profile(extra='endpoints.dictionary.path = "/declared/read"'))
    tenant.answer("", 200, {})
    with listening("proxy", "--record", "seen.json") as (url, said), httpx.Client(base_url=url) as client:
        for method, path, parts in NOT_READS:
            answer = client.request(method, path, **parts)
            assert (answer.status_code, tenant.seen) == (403, []), (path, parts)
            assert "--allow-commands" in answer.json()["Message"]
        for method, path, parts in READS:
            answer = client.request(method, path, **parts)
            assert answer.status_code == 200, (path, answer.text)
        assert "endpoints.<name>.path" in client.post("/unknown").json()["Message"]
    assert tenant.url in said


def test_what_may_write_is_sent_once_even_if_it_looks_like_a_query_or_a_login(tenant):
    tenant.answer("", 503)
    with listening("proxy", "--record", "seen.json", "--allow-commands") as (url, _):
        httpx.post(url + ROWS, json=QUERY | {"QueryType": 1})
        httpx.post(f"{url}/stock/adjust", data=LOGIN)
    assert [seen.path for seen in tenant.seen] == [ROWS, "/stock/adjust"]


def test_a_web_page_can_reach_neither_a_recording_proxy_nor_a_replaying_one(tenant):
    tenant.answer("/rows", 200, "[]")
    headers = [
        {"Host": "localhost:1", "Origin": "http://localhost:3000"},
        {"Host": "page.example"},
        {"Host": "localhost.page.example"},
        {"Origin": "http://page.example"},
        {"Origin": "null"},
    ]
    for mode in ("--record", "--replay"):
        with listening("proxy", mode, "seen.json") as (url, _):
            assert [httpx.get(f"{url}/rows", headers=each).status_code for each in headers] == [200, 421, 421, 403, 403]
    assert len(tenant.seen) == 1


def test_it_forwards_to_the_profiles_tenant_only(colleagues, start_tenant):
    other, statuses = start_tenant(), []
    with listening("proxy", "--record", "seen.json") as (url, _):
        for target in (f"{other.url}/a", other.url.removeprefix("http:"), "/a/../b"):
            connection = http.client.HTTPConnection(url.removeprefix("http://"))
            connection.request("GET", target, headers={"Host": other.url.removeprefix("http://")})
            statuses.append(connection.getresponse().status)
            connection.close()
    assert statuses[1:] == [404, 400]
    assert other.seen == []


def test_it_never_overwrites_a_cassette(tenant, cli, write):
    path = write("seen.json", "{}")
    assert "exists" in cli("proxy", "--record", "seen.json", status=2).err
    assert json.loads(path.read_bytes()) == {}


def test_a_client_outside_the_contract_is_masked_and_anonymised_too(tenant, write, workspace):
    def converse(url):
        with httpx.Client(base_url=url) as client:
            client.post("/v2/signin", json={"login": "colleague", "pwd": "their-own-password", "company": "GLOBEX"})
            model = client.post("/v2/GLOBEX/metadata", json={"for": "GLOBEX"}).json()
            return model, client.post("/v2/rows", json={"linq": "Context.Customers"}).json()

    tenant.answer("signin", 200, {"jwt": "a-token-of-some-length"})
    tenant.answer("metadata", 200, [{"Name": "Customer"}])
    tenant.answer("rows", 200, {"data": [{"Name": "Secret Ltd"}]})
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Name"]'))
    with listening("proxy", "--record", "seen.json") as (url, _):
        converse(url)
    stored = (workspace / "seen.json").read_text(encoding="utf-8")
    assert [text for text in ("GLOBEX", "colleague", "their-own", "a-token", "Secret Ltd") if text in stored] == []
    with listening("proxy", "--replay", "seen.json") as (url, _):
        model, rows = converse(url)
    assert (model, rows["data"][0]["Name"][:7]) == ([{"Name": "Customer"}], "masked-")


def test_a_secret_is_redacted_by_its_key_at_any_address_and_still_replays(tenant, workspace):
    def converse(url, secret):
        requests = [
            {"url": "/v2/a", "data": {"api_key": secret + "1", "page": "1"}},
            {"url": f"/v2/b?api_key={secret}2&tag=a&tag=b"},
            {"url": "/v2/c", "content": f"user%5Bpassword%5D={secret}3&user%5Bname%5D=ana"},
            {"url": "/v2/d", "json": {"auth": {"apiKey": secret + "4"}, "Bypass": "kept", "nextToken": "kept-too"}},
            {"url": "/v2/e", "content": f"<Login><Password>{secret}5</Password></Login>"},
            {"url": "/v2/g", "content": f'{{"apiKey":"{secret}9",}}'},
            {"url": "/v2/h", "json": [{"name": "password", "value": secret + "a"}, f"/go?api_key={secret}b"]},
            {"url": "/v2/i", "content": f"<a password='{secret}c'><Secret><![CDATA[{secret}d]]></Secret></a>"},
            {"url": "/v2/j", "content": f"q=a b&password_confirm={secret}e"},
            {"url": "/v2/k", "json": {"credentials": {"warehouse": "MAINWH", "pwd": secret + "f"}}},
            {"url": "/v2/l?warehouse=MAINWH"},
            {"url": "/v2/f", "headers": {"X-Api-Key": secret + "6"}},
            {"url": f"{SCALAR}?access_token={secret}7", "json": QUERY | {"ApiKey": secret + "8"}},
        ]
        with httpx.Client(base_url=url) as client:
            return [client.post(**request).status_code for request in requests]

    tenant.on("", lambda c: c.reply(200, {"echo": f"{c.seen.path} {c.seen.body} {c.seen.headers.get('x-api-key')}"}))
    with listening("proxy", "--record", "seen.json", "--allow-commands") as (url, _):
        converse(url, "hush-hush")
    stored = (workspace / "seen.json").read_text(encoding="utf-8")
    assert "hush" not in stored
    assert [text for text in ("kept", "kept-too", "tag=a&tag=b", "=ana") if text not in stored] == []
    with listening("proxy", "--replay", "seen.json") as (url, _):
        assert converse(url, "another-key") == [200] * 13


def test_a_binary_request_matches_itself_and_no_other(tenant):
    tenant.answer("/blob", 200, bytes(range(256)))
    with listening("proxy", "--record", "seen.json", "--allow-commands") as (url, _):
        httpx.post(f"{url}/blob", content=b"\x81\xff\x00\xfe")
    with listening("proxy", "--replay", "seen.json") as (url, _):
        assert httpx.post(f"{url}/blob", content=b"\x81\xff\x00\xfe").content == bytes(range(256))
        assert httpx.post(f"{url}/blob", content=b"\x81\xfd\x00\xfe").status_code == 501


def replies_in(path):
    return [each["response"]["body"]["string"] for each in json.loads(path.read_bytes())["interactions"]]


def test_the_cassette_only_grows_and_a_killed_proxy_loses_nothing(tenant, workspace):
    tenant.on("/n/", lambda connection: connection.reply(200, connection.seen.path))
    path = workspace / "seen.json"
    with listening_process("proxy", "--record", path) as (url, _, process), path.open("rb") as same_file:
        for number in range(3):
            httpx.get(f"{url}/n/{number}")
        process.kill()
        assert same_file.read() == path.read_bytes()
    assert replies_in(path) == ["/n/0", "/n/1", "/n/2"]

    # As if the kill had come in the middle of a fourth.
    path.write_bytes(path.read_bytes().removesuffix(b"\n]}\n") + b',\n{"request": {"meth')
    with listening("proxy", "--replay", path) as (url, _):
        assert httpx.get(f"{url}/n/2").text == "/n/2"


@pytest.mark.parametrize("frees_up", [True, False])
def test_a_full_disk_is_named_and_costs_no_answer(tenant, workspace, frees_up):
    tenant.on("/n/", lambda connection: connection.reply(200, connection.seen.path))
    path = workspace / "seen.json"
    with listening_process("proxy", "--record", path) as (url, _, process):
        httpx.get(f"{url}/n/0")
        limit_file_size(process, path.stat().st_size + 50)
        assert httpx.get(f"{url}/n/1").text == "/n/1"
        assert replies_in(path) == ["/n/0"]
        if frees_up:
            limit_file_size(process, None)
        process.terminate()
        said = process.communicate()[0]
    assert ("could not be recorded" in said, "Free some space" in said, "Traceback" in said) == (True, True, False)
    assert (process.returncode, replies_in(path)) == ((0, ["/n/0", "/n/1"]) if frees_up else (2, ["/n/0"]))
