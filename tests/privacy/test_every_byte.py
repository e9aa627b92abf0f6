"""Every command that writes runs on a tenant full of planted values, and every byte that it wrote is searched."""

import asyncio
import gzip
import json
import random
import re
import string
from contextlib import suppress
from urllib.parse import quote

import httpx
import pytest

from tests.support import private_samples as samples
from tests.support.processes import call, listening, served
from tests.support.tenant import CLIENT_SECRET, PASSWORD
from tests.support.tracing import stored_table

ENTRY = "2026-08-24 09:15:02,123 [14] ERROR Orders - SO-1 {}\n"
COMMAND = "Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo"


class Planter:
    """Makes values that occur nowhere by chance, and remembers where each went."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.places = {}

    def secret(self, place):
        secret = f"z{self.letters(5)}{self.random.randrange(10, 99)}{self.letters(self.random.randrange(3, 20))}"
        self.places[secret] = place
        return secret

    def personal(self, kind, place):
        digits = str(self.random.randrange(10**8, 10**9))
        word = f"Q{self.letters(9).lower()}"
        value, mark = {
            "e-mail": (f"{word.lower()}@customer.example", word),
            "phone": (self.random.choice(["+34 ", "0", ""]) + digits, digits),
            "street": (f"{self.random.randrange(1, 99)} Rue {word}", word),
            "number": (self.random.choice(["ES91", "X", ""]) + digits, digits),
        }[kind]
        self.places[mark] = place
        return value

    def texts(self, place):
        """A text for each form that a secret or a personal value can take."""
        texts = [form.replace("§", self.secret(f"{place}: {form}")) for form in samples.SECRET_FORMS]
        for kind, names in samples.PERSONAL_FIELDS.items():
            for form in samples.PERSONAL_FORMS:
                form = form.replace("%s", self.random.choice(names))  # noqa: PLW2901
                texts.append(form.replace("§", self.personal(kind, f"{place}: {form}")))
        self.random.shuffle(texts)
        return texts

    def fields(self, place):
        fields = {name: self.secret(f"{place}: {name}") for name in samples.SECRET_NAMES}
        for kind, names in samples.PERSONAL_FIELDS.items():
            fields |= {name: self.personal(kind, f"{place}: {name}") for name in names}
        return fields

    def letters(self, count):
        return "".join(self.random.choices(string.ascii_letters, k=count))


def fill(tenant, plant, others_password):
    """Returns the first contact, and the values that other places quote with no name beside them."""
    contacts = [{name: each for name, each in plant.fields("a row").items() if name.isidentifier()} for _ in range(2)]
    parameters = [(name, plant.secret(f"the parameter {name}")) for name in samples.SECRET_NAMES]
    overrides = [plant.secret(f"an override of {name}") for name, _ in parameters]
    parameters += [(f"SETTING_{chr(65 + n % 26)}{n}", text) for n, text in enumerate(plant.texts("a parameter"))]
    quoted = [
        PASSWORD,
        CLIENT_SECRET,
        others_password,
        parameters[0][1],
        overrides[1],
        *list(contacts[1].values())[::4],
    ]
    notes = [*(f"Held for {each} today" for each in quoted), *plant.texts("a note"), json.dumps(plant.fields("a cell"))]
    tenant.data.entities = {
        "Order": stored_table(
            "Orders", "Id:Int32 Code:String Note:String", [(n, f"SO-{n}", t) for n, t in enumerate(notes)]
        ),
        "Contact": stored_table(
            "Contacts",
            "Id:Int32 OrderId:Int32 " + " ".join(f"{name}:String" for name in contacts[0]),
            [(n, 1, *each.values()) for n, each in enumerate(contacts)],
        ),
        "Parameter": stored_table(
            "Parameters", "Id:Int32 Code:String DefaultValue:String", [(n, *each) for n, each in enumerate(parameters)]
        ),
        "ParamValue": stored_table(
            "ParamValues",
            "Id:Int32 ParameterId:Int32 WarehouseCode:String Value:String",
            [(n, n, "MAD1", each) for n, each in enumerate(overrides)],
        ),
    }
    workflow = {"id": "1", "name": "Send", "version": 1, "script": "\n".join(plant.texts("a script"))}
    workflow["settings"] = plant.fields("an element")
    workflow["inputs"] = [
        {"value": plant.secret("a pair"), "name": "Password"},
        {"api": {"key": plant.secret("a key")}},
    ]
    tenant.data.dictionary = {"Workflow": [workflow]}
    return contacts[0], quoted


def steps_for(contact, plant):
    def query(entity, **more):
        return {"call": "query_wms_entities", "args": {"entity_type": entity, "limit": 200, **more}}

    def expression(text):
        return {"call": "call_query_api", "args": {"expression": text}}

    return [
        query("Contact", filters=[{"field": "Phone", "value": contact["Phone"]}]),
        query("Contact"),
        {"call": "get_system_parameters", "args": {"limit": 200}},
        query("Order"),
        expression("Context.Contacts.OrderBy(c => c.Id).Select(c => new { Who = c.Address, How = c.PinHash })"),
        expression(f'Context.Contacts.Count(c => c.IBAN == "{plant.personal("number", "an expression")}")'),
        {"call": "search_wms_data", "args": {"entity_type": "Contact", "query": contact["Email"]}},
        {"call": "get_workflow_details", "args": {"name": "Send"}},
        {"call": "search_logs", "args": {"query": "SO-1"}},
        {"call": "summarize_logs"},
        {"call": "generic_search", "args": {"query": "a"}, "expect": {"error": "http_error"}},
    ]


def written_below(*folders):
    """The names and the bytes of all the files, with what is compressed expanded."""
    for folder in folders:
        for path in folder.rglob("*"):
            data = path.read_bytes() if path.is_file() else b""
            with suppress(OSError, EOFError):
                data = gzip.decompress(data)
            yield str(path), str(path).encode() + b"\n" + data


def leaks(places, *folders):
    found = []
    for name, data in written_below(*folders):
        lowered = data.lower()
        for value, place in places.items():
            spellings = {value, json.dumps(value)[1:-1], quote(value)}
            if any(spelling.lower().encode() in lowered for spelling in spellings):
                found.append((name, place))
    return found


@pytest.fixture
def two_tenants(start_tenant, write, tmp_path, monkeypatch):
    """`acme` and `beta`, with their log folder outside the workspace and a password each."""
    acme, beta = start_tenant("ACME"), start_tenant("BETA")
    beta.data.password = "betas-0wn-password"
    monkeypatch.setenv("BETAS_PASSWORD", beta.data.password)
    (logs := tmp_path / "logs").mkdir()
    profiles = acme.profile(extra=f"log_dirs = ['{logs}']\nwrites = 'confirm'\nmax_result_chars = 200000")
    profiles += beta.profile("beta").replace("TEST_PASSWORD", "BETAS_PASSWORD")
    write("wmsdiag.toml", f'default_profile = "acme"\n{profiles}')
    return acme, beta, logs


@pytest.mark.parametrize("seed", [1, 2])
def test_no_planted_value_reaches_a_file(seed, two_tenants, cli, write, workspace, isolated, tmp_path):
    acme, beta, logs = two_tenants
    plant = Planter(seed)
    plant.places |= {PASSWORD: "our password", CLIENT_SECRET: "our client secret", beta.data.password: "beta's"}
    contact, quoted = fill(acme, plant, beta.data.password)
    fill(beta, plant, PASSWORD)
    key = "\n".join(
        ["-----BEGIN PRIVATE KEY-----", *(plant.secret("a key") * 4 for _ in range(3)), "-----END PRIVATE KEY-----"]
    )
    log = "".join(ENTRY.format(text) for text in [*plant.texts("a log"), *quoted, f"loaded\n{key}"])
    (logs / "wms.log").write_text(log, encoding=plant.random.choice(["utf-8", "utf-16"]))
    (logs / "wms.1.log.gz").write_bytes(gzip.compress("".join(map(ENTRY.format, plant.texts("an old log"))).encode()))
    (logs / "payroll.csv").write_text(f"employee;salary\n{plant.secret('an unrelated file')};31000\n")
    acme.answer("GenericSearch", 500, {"Message": "\n".join([*plant.texts("an error"), *quoted])})
    acme.answer("CommandExecute", 200, plant.fields("a command's reply"))
    command = {"command_name": COMMAND, "properties": plant.fields("a command")}
    steps = steps_for(contact, plant)

    def assert_clean(after):
        assert leaks(plant.places, workspace, isolated) == [], after

    title = f"About {contact['Email']} and {contact['Phone']}"
    write(
        "scenarios/all.yaml",
        json.dumps({"title": title, "steps": [*steps, {"call": "execute_command", "args": command}]}),
    )
    write("scenarios/overrides.yaml", "steps: [{call: query_wms_entities, args: {entity_type: ParamValue}}]")
    write(
        "scenarios/values.yaml",
        "steps: [{call: call_query_api, args: {expression: 'Context.Parameters.Take(9).Select(p => p.DefaultValue)'}}]",
    )
    assert "3 passed" in cli("record", "--yes").out
    cli("run", "--strict")
    assert_clean("record")

    dump = ("dump", "d", "--entity", "Order", "--entity", "Contact", "--logs")

    def break_contacts(connection):
        if "Context.Contacts" in connection.seen.json["Expression"]:
            return connection.reply(200, b"x", {"Content-Encoding": "gzip"})
        return connection.pass_on()

    acme.on("QueryExecute", break_contacts)
    cli(*dump, status=3)
    assert list(workspace.glob("dumps/*.partial"))
    assert_clean("an interrupted dump")
    acme.rules.pop()
    cli(*dump)
    cli("call", "capture_incident", "name=so-1", 'codes=["SO-1"]')
    assert_clean("dump")

    ran = cli("diff", "acme", "beta", "--what", "parameters", "--what", "dictionary", "--entity", "Contact", status=1)
    (workspace / "printed.txt").write_text(ran.text, encoding="utf-8")
    flow = {"entity_type": "Contact", "from_field": "Email", "to_field": "PinHash"}
    for format in ("html", "csv"):
        cli("call", "export_graph", "--json", json.dumps({"format": format, "flow": flow, "around": contact["Email"]}))
    cli("call", "execute_command", "--json", json.dumps(command), "--yes")
    override = {"ParameterId": 1, "Value": plant.secret("a command's override")}
    cli("call", "execute_command", "--json", json.dumps(command | {"properties": override}), "--yes")
    assert_clean("diff, export_graph and execute_command")

    # It reads no parameter and no contact, so nothing tells it what their values are where a note quotes them bare.
    cli("doctor", "--save", "doctor.json", status=1)
    knowable = {value: place for value, place in plant.places.items() if value.lower() not in str(quoted[3:]).lower()}
    assert leaks(knowable, workspace, isolated) == []
    (workspace / "doctor.json").unlink()

    blocks = [
        {"type": "tool_use", "id": str(n), "name": f"mcp__wms__{step['call']}", "input": step.get("args", {})}
        for n, step in enumerate([*steps, {"call": "execute_command", "args": command}])
    ]
    (transcript := tmp_path / f"{contact['Email']}.jsonl").write_text(
        json.dumps({"type": "assistant", "message": {"content": blocks}})
    )
    cli("import", transcript)
    assert_clean("import")

    async def converse():
        async with served("--record") as client:
            results = [await call(client, step["call"], **step.get("args", {})) for step in steps]
            for result in (results[3], results[8]):
                assert "scenario" in await call(client, "report_anomaly", call_id=result["call_id"], summary=title)
            assert_clean("a journal")

    asyncio.run(converse())
    assert_clean("a conversation")

    with listening("proxy", "--record", "seen.json") as (url, _), httpx.Client(base_url=url) as client:
        form = {"grant_type": "password", "username": "admin", "password": PASSWORD, "tenant_code": "ACME"}
        token = client.post("/EasySts/oauth/token", data=form, auth=("support-client", CLIENT_SECRET)).json()
        plant.places[token["access_token"]] = "a token"
        client.headers["Authorization"] = f"Bearer {token['access_token']}"
        for table in ("ParamValues", "Parameters", "Contacts"):
            query = {"Application": "EasyWMS", "QueryType": 0, "Expression": f"Context.{table}", "Take": 30, "Skip": 0}
            assert client.post("/ApplicationService/api/QueryExecute", json=query).is_success
        client.get("/api/items", params={"api_key": plant.secret("an address"), "phone": contact["Phone"]})
        client.get("/api/items", params={"sig": plant.secret("a signature")})
        client.get("/api/items", params={"$filter": f"Phone eq '{plant.personal('phone', 'OData')}'"})
        client.get("/api/metadata", params={"email": plant.personal("e-mail", "a catalogue's address")})
        cells = ["A", plant.personal("phone", "a cell"), plant.secret("a cell")]
        acme.answer("/api/table", 200, {"Columns": ["Code", "Phone", "Password"], "Rows": [cells]})
        csv = f"Code;Phone;Password\r\nA;{plant.personal('phone', 'CSV')};{plant.secret('CSV')}\r\n"
        acme.on("/api/csv", lambda connection: connection.reply(200, csv.encode(), {"Content-Type": "text/csv"}))
        assert [client.get(path).status_code for path in ("/api/table", "/api/csv")] == [200, 200]
    cli("upgrade")
    assert_clean("the proxy and upgrade")


@pytest.mark.parametrize(("seed", "password"), [(1, "1234"), (2, "12345678"), (3, "Supervisor")])
def test_ordinary_data_is_unchanged(seed, password, two_tenants, cli, write, replayed, open_tools, monkeypatch):
    acme, _, logs = two_tenants
    acme.data.password = password
    monkeypatch.setenv("TEST_PASSWORD", password)
    shuffled = random.Random(seed).sample
    texts = shuffled(samples.ORDINARY_TEXTS, len(samples.ORDINARY_TEXTS))
    fields = dict(shuffled(samples.ORDINARY_FIELDS, len(samples.ORDINARY_FIELDS)))
    columns = "Id:Int32 Code:String Quantity:Int32 Note:String " + " ".join(f"{name}:String" for name in fields)
    acme.data.entities = {
        "Order": stored_table(
            "Orders", columns, [(n, f"SO-{n}", 1234, t, *fields.values()) for n, t in enumerate(texts)]
        ),
        "Parameter": stored_table(
            "Parameters",
            "Id:Int32 Code:String DefaultValue:String",
            [(n, *each) for n, each in enumerate(samples.ORDINARY_PARAMETERS)],
        ),
        "ParamValue": stored_table("ParamValues", "Id:Int32 ParameterId:Int32 Value:String", [(1, 2, "Relaxed")]),
    }
    acme.data.dictionary = {"Workflow": [{"id": "1", "name": "Send", "version": 1, "script": "\n".join(texts)}]}
    (logs / "wms.log").write_text("".join(map(ENTRY.format, texts)), encoding="utf-8")
    calls = [
        ("query_wms_entities", {"entity_type": "Order"}),
        ("query_wms_entities", {"entity_type": "ParamValue"}),
        ("get_system_parameters", {}),
        ("search_wms_data", {"entity_type": "Order", "query": "00312345678901"}),
        ("get_workflow_details", {"name": "Send", "path": "script"}),
        ("read_recent_logs", {}),
    ]

    def answer(result):
        return {key: result.get(key) for key in ("items", "total", "element", "text")}

    live = [answer(open_tools().ok(tool, **args)) for tool, args in calls]
    assert live[0]["items"][0] == {"Id": 0, "Code": "SO-0", "Quantity": 1234, "Note": texts[0], **fields}
    assert not re.search("REDACTED|masked-", json.dumps(live))
    for number, (tool, args) in enumerate(calls):
        write(f"scenarios/{number}.yaml", json.dumps({"steps": [{"call": tool, "args": args}]}))
    cli("record")
    assert [answer(replayed(str(number))[0]) for number in range(len(calls))] == live
    cli("dump", "d", "--entity", "Order", "--logs")
    assert [answer(open_tools("dump:d").ok(tool, **args)) for tool, args in calls] == live
