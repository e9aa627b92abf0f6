import http.client
import json
import re
import ssl

import httpx
import pytest

from tests.support.processes import listening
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
