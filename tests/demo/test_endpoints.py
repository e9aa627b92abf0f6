import pytest

from wmsdiag import demo

API = "/ApplicationService/api"
CLIENT = (demo.CLIENT_ID, demo.CLIENT_SECRET)
FORM = {"grant_type": "password", "username": demo.USERNAME, "password": demo.PASSWORD, "tenant_code": demo.TENANT}
UNLOCK = "Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo"


@pytest.mark.parametrize(
    ("change", "client", "error"),
    [
        ({"username": "other"}, CLIENT, "invalid_grant"),
        ({"password": "wrong"}, CLIENT, "invalid_grant"),
        ({"tenant_code": "OTHER"}, CLIENT, "invalid_grant"),
        ({"grant_type": "implicit"}, CLIENT, "unsupported_grant_type"),
        ({}, (demo.CLIENT_ID, "wrong"), "invalid_client"),
        ({}, None, "invalid_client"),
    ],
)
def test_a_login_with_any_part_wrong_is_refused_and_counted(http, tenant, change, client, error):
    reply = http.post("/EasySts/oauth/token", data=FORM | change, auth=client)
    assert (reply.status_code, reply.json()["error"]) == (400, error)
    assert (tenant.logins, len(tenant.tokens)) == (2, 1)


def test_an_expired_token_gives_401(execute, tenant):
    tenant.tokens.clear()
    assert execute("Context.Containers").status_code == 401


def test_a_missing_token_gives_401(execute, http):
    del http.headers["Authorization"]
    assert execute("Context.Containers").status_code == 401


def test_metadata_maps_232_names_to_unique_table_names(http):
    listed = http.get(f"{API}/Metadata/Entities?applicationName=EasyWMS").json()
    tables = {entity["Name"]: entity["TableName"] for entity in listed}
    assert len(set(tables.values())) == 232
    assert [tables[name] for name in ("Container", "Alias", "Person")] == ["Containers", "Alias", "People"]
    assert [name for name in tables if "Item" in name] == ["ItemGroup", "StockItem"]


def test_fields_are_asked_for_by_name_and_not_by_table_name(http):
    path = f"{API}/Metadata/EntityProperties?applicationName=EasyWMS&entityName=Container"
    key = {"Name": "Id", "DataType": "Guid", "IsPrimaryKey": True, "IsRequiered": True, "Lenght": 0}
    assert http.get(path).json()[0] == key
    assert http.get(path + "s").status_code == 500


def test_skip_and_take_apply_to_the_result_of_the_expression(rows):
    codes = "Context.Containers.Select(x => x.Code).OrderBy(x => x).Take(4)"
    assert rows(codes, Skip=2, Take=5) == [{"Value": "C-00003"}, {"Value": "C-00004"}]


def test_the_scalar_endpoint_counts_and_refuses_a_sequence(http):
    def scalar(expression):
        return http.post(f"{API}/QueryScalarExecute", json={"Application": "EasyWMS", "Expression": expression})

    assert scalar("Context.Containers.Count()").json() == {"Value": 130}
    assert scalar("Context.Containers").status_code == 500


def test_the_select_parameter_never_compiles(execute):
    assert execute("Context.Containers", Select="x => x.Code").json()["Message"].startswith("Compile Error: ")


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b"{}", b'{"Application": "EasyWMS", "Expression": "Context.Alias", "Take": -1}']
)
def test_a_malformed_request_gives_400(http, body):
    assert http.post(f"{API}/QueryExecute", content=body).status_code == 400


def test_search_finds_nothing_until_the_index_is_built(http, tenant):
    def search():
        return http.post(f"{API}/GenericSearch/Search", json={"Query": "so-1042", "Take": 2, "Skip": 0}).json()

    assert search() == {"TotalDocuments": 0, "Documents": []}
    tenant.indexed = True
    assert (search()["TotalDocuments"], len(search()["Documents"])) == (5, 2)


def test_the_4012_workflows_come_in_pages_of_at_most_500(http):
    pages = [
        http.post("/AD/api/Workflow/GetByApplication", json=["EasyWMS", "DEMO", 5000, skip]).json()["entities"]
        for skip in range(0, 5000, 500)
    ]
    assert [len(page) for page in pages] == [500] * 8 + [12, 0]
    assert len({workflow["name"] for page in pages for workflow in page}) == 4012
    assert list(pages[0][0])[:4] == ["id", "name", "version", "applicationName"]


@pytest.mark.parametrize("owner", [["Other", "DEMO"], ["EasyWMS", "OTHER"]])
def test_another_application_or_tenant_has_no_elements(http, owner):
    assert http.post("/AD/api/Entity/GetByApplication", json=[*owner, 10, 0]).json() == {"entities": []}


def test_one_kind_answers_with_an_iis_page(http):
    reply = http.post("/AD/api/WorkstationJob/GetByApplication", json=["EasyWMS", "DEMO", 10, 0])
    assert reply.status_code == 404
    assert "<title>404 - " in reply.text


def test_the_unlock_command_unlocks_a_location(http, rows, tenant):
    command = {"Id": "1", "Name": UNLOCK, "Properties": {"LocationCode": "A-03-02"}}
    assert http.post(f"{API}/CommandExecute", json=[command]).status_code == 200
    assert rows("Context.Locations.Where(x => x.IsLocked).Select(x => x.Code)") == [{"Value": "A-12-05"}]
    assert tenant.commands == [command]


@pytest.mark.parametrize(("name", "thrown"), [("Other, Other", "TypeLoadException"), (UNLOCK, "ArgumentException")])
def test_a_bad_command_is_recorded_and_fails(http, tenant, name, thrown):
    reply = http.post(f"{API}/CommandExecute", json=[{"Id": "1", "Name": name, "Properties": {}}])
    assert (reply.status_code, reply.json()["ClassName"], len(tenant.commands)) == (500, f"System.{thrown}", 1)
