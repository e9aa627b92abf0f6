import pytest
from starlette.testclient import TestClient

from wmsdiag import demo
from wmsdiag.demo.app import create_app
from wmsdiag.demo.tenant import Tenant


@pytest.fixture
def tenant() -> Tenant:
    return Tenant()


@pytest.fixture
def http(tenant: Tenant) -> TestClient:
    """A client that has logged in."""
    client = TestClient(create_app(tenant))
    form = {"grant_type": "password", "username": demo.USERNAME, "password": demo.PASSWORD, "tenant_code": demo.TENANT}
    grant = client.post("/EasySts/oauth/token", data=form, auth=(demo.CLIENT_ID, demo.CLIENT_SECRET)).json()
    client.headers["Authorization"] = f"{grant['token_type']} {grant['access_token']}"
    return client


@pytest.fixture
def execute(http):
    def execute(expression, **extra):
        body = {"Application": "EasyWMS", "QueryType": 0, "Expression": expression, **extra}
        return http.post("/ApplicationService/api/QueryExecute", json=body)

    return execute


@pytest.fixture
def rows(execute):
    def rows(expression, **extra):
        reply = execute(expression, **extra)
        assert reply.status_code == 200, reply.json()["Message"]
        return [row["Values"] for row in reply.json()["Table"]["Rows"]]

    return rows
