"""What `import` reads from a report, without a tenant."""

import json
from pathlib import Path

import pytest

from wmsdiag.base import yamltext

SAMPLES = Path(__file__).parent / "reports"
ERROR = {"error": "any"}
HTTP_500 = {"error": "any", "result": {"error": {"http": {"status": 500}}}}
NO_ITEM = {"result": {"items": []}}
EMPTY_OBJECTS = {"contains": ["[{}"]}
COUNT = '`count_wms_entities(entity_type: "Stock")`'
QUERY = '`query_wms_entities(entity_type: "Stock")`'
SEARCH = '`search_logs(query: "x")`'


def saying(*words):
    return {"error": "any", "contains": list(words)}


def rows(*items):
    return {"result": {"items": list(items)}}


def total(number):
    return {"result": {"total": number}}


def in_json_rpc(text, **more):
    result = {"content": [{"type": "text", "text": text}], **more}
    return f"`{json.dumps({'jsonrpc': '2.0', 'id': 1, 'result': result})}`"


@pytest.fixture
def scenarios(cli, workspace):
    """Imports a report, and returns its scenarios in the report's order."""

    def scenarios(path):
        out = cli("import", path).out
        titles = [line.split("  ", 1)[1].strip() for line in out.splitlines() if line.startswith(("ready", "draft"))]
        found = [yamltext.load(each.read_text(encoding="utf-8")).value for each in workspace.glob("scenarios/*/*.yaml")]
        assert len(found) == len(titles)
        return sorted(found, key=lambda each: titles.index(each["title"]))

    return scenarios


@pytest.fixture
def read(scenarios, workspace):
    """Returns the scenario of an anomaly with this text."""

    def read(text, heading="Anomaly 1", above=""):
        (workspace / "r.md").write_text(f"# Report\n\n{above}\n\n## {heading}\n\n{text}\n", encoding="utf-8")
        (only,) = scenarios("r.md")
        return only

    return read


# For each anomaly: whether it is a draft, and each step's tool and bug.
EXPECTED = {
    "fr-headings.md": [
        [False, ("query_wms_entities", HTTP_500), ("call_query_api", None)],
        [False, ("call_query_api", saying("Compile Error: 'Container' ne contient pas de définition pour 'Poids'"))],
        [False, ("generic_search", NO_ITEM), ("search_wms_data", None)],
        [False, ("search_logs", {"min_chars": 240_000})],
        [False, ("search_workflows", EMPTY_OBJECTS)],
        [True],
        [True, ("query_wms_entities", ERROR)],
        [True, ("get_shipment_template_history", NO_ITEM)],
    ],
    "fr-plain.txt": [
        [False, ("count_wms_entities", total(128))],
        [False, ("get_entity_metadata", saying("Unknown tool"))],
        [True, ("search_ad_elements", None)],
        [False, ("search_logs", NO_ITEM)],
    ],
    "es-numbered.md": [
        [False, ("count_wms_entities", total(0))],
        [
            False,
            (
                "call_query_api",
                saying("Compile Error: 'Product' ne contient pas de définition pour 'Nombre'")
                | {"error": "compile_error"},
            ),
        ],
        [False, ("get_system_parameters", {"min_chars": 70_000})],
        [False, ("query_wms_entities", {"every": {"Status": "Stored"}})],
        [False, ("generic_search", NO_ITEM), ("generic_search", NO_ITEM), ("trace_code", None)],
        [True],
        [True, ("get_workflow_details", ERROR)],
        [True, ("execute_command", HTTP_500)],
    ],
    "es-table.md": [
        [False, ("query_wms_entities", HTTP_500)],
        [False, ("generic_search", NO_ITEM)],
        [False, ("search_workflows", EMPTY_OBJECTS)],
        [True, ("search_wms_data", NO_ITEM)],
        [True],
        [False, ("query_wms_entities", HTTP_500)],
    ],
    "en-bold.md": [
        [
            False,
            ("get_entity_schema", None),
            ("query_wms_entities", {"sorted_by": ["Code desc"]}),
        ],
        [False, ("search_logs", {"min_chars": 91_204})],
        [True, ("search_logs", None)],
        [True, ("query_wms_entities", ERROR)],
        [False, ("call_query_api", NO_ITEM)],
    ],
    "en-groups.md": [
        [False, ("count_wms_entities", HTTP_500), ("count_wms_entities", HTTP_500), ("count_wms_entities", None)],
        [True, ("search_wms_data", NO_ITEM), ("query_wms_entities", None)],
        [False, ("query_wms_entities", {"items": {"every": {"Weight": None}}})],
        [False, ("list_workflow_categories", NO_ITEM)],
        [True],
        [False, ("read_recent_logs", saying("Cannot read properties of undefined (reading 'map')"))],
    ],
}


def bug(step):
    """Its symptom, or the rule that its rows break."""
    return step.get("symptom") or step.get("expect", {}).get("items")


def outline(found):
    return [["draft" in each, *((step["call"], bug(step)) for step in each.get("steps", ()))] for each in found]


@pytest.mark.parametrize("name", EXPECTED)
def test_each_anomaly_of_a_report_becomes_a_scenario(scenarios, name):
    assert outline(scenarios(SAMPLES / name)) == EXPECTED[name]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_report_saved_on_windows_reads_alike(scenarios, workspace, encoding):
    text = (SAMPLES / "fr-plain.txt").read_text(encoding="utf-8").replace(" ", "\u00a0")
    (workspace / "r.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert outline(scenarios("r.txt")) == EXPECTED["fr-plain.txt"]


@pytest.mark.parametrize(
    "written",
    [
        '`query_wms_entities(entity_type: "Stock", limit: 5)`',
        "query_wms_entities(entity_type='Stock', limit=5)",
        "`mcp__easy-wms__query_wms_entities({ entity_type: “Stock”, limit: 5, })`",
        "`query_wms_entities(entity_type :\u00a0«\u00a0Stock\u00a0», limit : 5)`",
        '`query_wms_entities("Stock", limit=5)`',
        r"query\_wms\_entities(entity\_type: Stock, limit: 5)",
        '`query_wms_entities` con `entity_type: "Stock"` y `limit: 5`',
        "query_wms_entities avec entity_type=Stock et limit=5",
        '`{"tool": "query_wms_entities", "input": {"entity_type": "Stock", "limit": 5}}`',
        '`{"params": {"name": "query_wms_entities", "arguments": {"entity_type": "Stock", "limit": 5}}}`',
        '**query_wms_entities** with:\n\n```json\n{"entity_type": "Stock",\n "limit": 5}\n```',
        "Tool: `query_wms_entities`\n\n| Parameter | Value |\n|-|-|\n| entity_type | Stock |\n| limit | 5 |",
        "```sh\nwmsdiag call query_wms_entities entity_type=Stock \\\n  --json '{\"limit\": 5}' --profile acme\n```",
        '`query_wms_entities(entity_type: "Stock", limit: 5, profile: "prod")`',
    ],
)
def test_a_call_is_read_in_any_form(read, written):
    scenario = read(f"{written}\n\nResult: HTTP 500")
    step = {"call": "query_wms_entities", "args": {"entity_type": "Stock", "limit": 5}}
    assert (scenario["steps"], scenario.get("draft")) == ([step | {"symptom": HTTP_500, "known_failure": True}], None)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("003761234567", "003761234567"),
        (r'"\bSO-\d+"', r"\bSO-\d+"),
        (r'"say \"no\" (twice"', 'say "no" (twice'),
        ("« l'entrée »", "l'entrée"),
        ('"Error: 0 results"', "Error: 0 results"),
    ],
)
def test_a_value_arrives_as_it_was_written(read, written, value):
    (step,) = read(f"`search_logs(query: {written})` is slow.")["steps"]
    assert step == {"call": "search_logs", "args": {"query": value}}


@pytest.mark.parametrize(
    "written",
    [
        '`search_wms_data(entity_type: "Stock", query: "...")`',
        '`search_wms_data(entity_type: "Stock", query: <code>)`',
        '`search_wms_data(entity_type: "Stock", query: "SO-XXXX")`',
        '`search_wms_data(entity_type: "Stock", query: "a long te…")`',
        '`search_wms_data(entity_type: "Stock", query: the code of the order)`',
        '`search_wms_data(entity_type: "Stock", query=query)`',
        '`search_wms_data(entity_type: "Stock", …)`',
        '`search_wms_data` with `entity_type: "Stock"` and a filter on the lot',
    ],
)
def test_a_placeholder_is_no_value_and_is_named_with_its_line(read, written):
    scenario = read(f"{written} fails.")
    assert scenario["steps"][0]["args"] == {"entity_type": "Stock"}
    assert scenario["draft"][0].startswith("Line 7: search_wms_data cannot be read")


@pytest.mark.parametrize(
    ("text", "symptom"),
    [
        (f"{QUERY} devrait renvoyer une erreur, mais ne renvoie rien.", NO_ITEM),
        (f"{QUERY}\n\n**Esperado:** 0 filas.\n\n**Obtenido:** error 500", HTTP_500),
        (f"{QUERY}\n\n**Observé** HTTP 500\n\n**Attendu** 0 ligne", HTTP_500),
        (f"{QUERY} gives no error, and returns no rows.", NO_ITEM),
        (f"Instead of an error, {QUERY} returns `[]`.", NO_ITEM),
        (f"{QUERY} renvoie 1,2 Mo.", {"min_chars": 1_200_000}),
        (f"{QUERY} devolvió unos 88 mil caracteres.", {"min_chars": 88_000}),
        (f"{QUERY} does not crash, but each item is `{{}}`.", EMPTY_OBJECTS),
        (f"{QUERY} returns rows, but `Weight` is missing.", {"not_contains": ['"Weight"']}),
        (
            f"{QUERY} → `Error: No such table at https://wms.example/api … giving up`",
            saying("No such table at", "giving up"),
        ),
        (f"{QUERY} → `Error: No such field, see list_ad_types`", saying("No such field, see list_ad_types")),
        (f"{QUERY} devuelve un error de compilación.", {"error": "compile_error"}),
        (f"Con {QUERY} me topo con un HTTP 500.", HTTP_500),
        (f"{QUERY} a répondu : « Table introuvable ».", saying("Table introuvable")),
        (f"{SEARCH} didn't return any results.", NO_ITEM),
        (f"{QUERY} da «Error 500: Internal Server Error».", HTTP_500),
        (f"{COUNT} returned 12 instead of 130.", total(12)),
        (f"{COUNT} renvoie 0, alors qu'il y a 1 200 lignes.", total(0)),
        (f"{QUERY}\n\nStatus: 500", HTTP_500),
        (f"{QUERY}\n\nResult: `403 Forbidden: no such permission`", saying("no such permission")),
        (f"{SEARCH} ne trouve pas la commande.", NO_ITEM),
        (f'{QUERY} fails: "Request failed with status code 500".', HTTP_500),
        (f'{QUERY} only says "Request failed with status code 500".', saying("Request failed with status code 500")),
        (f"{QUERY} gives HTTP 500.\n\nExpected: a clear message.", HTTP_500 | {"error": "http_error"}),
        (f"{QUERY} is wrong. The screen shows `Weight: 21.4`, the tool `Weight: 0`.", rows({"Weight": 0})),
        (f'{QUERY} da `Code: "A"` con Weight = 0 en lugar de 21.', rows({"Code": "A", "Weight": 0})),
        (f"{QUERY} est faux :\n\n|#|Code|Weight|\n|-|-|-|\n|1|A|0|\n|2|…|…|", rows({"Code": "A", "Weight": 0})),
        (f"{QUERY}\n\nSee that 50 rows come back instead of 5.", {"result": {"count": 50}}),
        (f"{QUERY} renvoie 7 conteneurs au lieu de 9.", {"result": {"count": 7}}),
        (f"{QUERY} renvoie 0 conteneur au lieu de 9 conteneurs.", NO_ITEM),
        (f"{COUNT} devuelve 48, pero solo hay 1 pedido.", total(48)),
        (f'{QUERY} acaba en "timeout of 30000ms exceeded".', saying("timeout of 30000ms exceeded")),
        (f"{COUNT} is wrong: {in_json_rpc(json.dumps({'total': 130}))}", total(130)),
        (f"{QUERY} gives {in_json_rpc('No such table', isError=True)}", saying("No such table")),
        # These numbers are a field's, or may be.
        (f"{QUERY} returns 12 units instead of 15.", None),
        (f"{QUERY}\n\nActual: 12\nExpected: 15", None),
        (f"{QUERY}\n\nActual: 0\nExpected: 21.4", None),
        (f"{QUERY} renvoie 0 kg.", None),
        (f"{QUERY} returns 0 for the weight.", None),
        (f"{QUERY} is wrong:\n\n- Weight: 0\n- Comment: empty", None),
        # These are about a part of the answer, or about something in it.
        (f"{QUERY} returns empty comments.", None),
        (f"{QUERY} renvoie vide pour le champ `Comment`.", None),
        (f"{SEARCH} gives no results from yesterday, only today's.", None),
        (f"{QUERY} returns a huge weight.", None),
        ("`list_log_files()` shows 5 MB for application.log, which is wrong.", None),
        # These are about another call, which is only described.
        (f'{SEARCH} finds it, but the same call with "y" returns nothing.', None),
        (f"{QUERY}\n\nResult: with limit 1000 → HTTP 500", None),
        (f"{QUERY} : dès qu'on ajoute un filtre, HTTP 500.", None),
        (f'{QUERY} with entity_type "Stock" gives HTTP 500.', HTTP_500),
        # None of these says what a check could find wrong.
        (f"{QUERY}\n\nExpected: 0 rows, or HTTP 500.", None),
        (f"{QUERY} returns 50 rows, in the wrong order.", None),
        (f'{QUERY} returns `{{"count": 50, "items": [...]}}`, which is wrong.', None),
        (f'{QUERY} returns `{{"rowCount": 50}}`, which is wrong.', None),
        (f"{QUERY} renvoie 50 lignes : aucune ligne ne convient.", None),
        (f"{QUERY} returns `count: 50`, with the wrong rows. It should return open ones.", None),
        (f'{QUERY} returns `[{{"Code": "A"}}]`. It should return 5 rows.', None),
        (f"{QUERY} only says HTTP 500, and hides the cause.", None),
        (f"{QUERY} returns an empty list.\n\nExpected: a warning.", None),
        (f'{QUERY} returns the row with `Status: "Stored"`, but its weight is wrong.', None),
        (f"{QUERY} is wrong. The screen shows:\n\n|Code|Weight|\n|-|-|\n|A|21.4|", None),
        (f"{QUERY} est tronqué à 2 000 caractères.", None),
        (f"{COUNT} returns 130, but takes 40 seconds. It should be quick.", None),
        (f"{SEARCH} does not group the HTTP 500 errors, nor `NullReferenceException`.", None),
        (f"{SEARCH} hides that the task failed.", None),
        (f"{SEARCH} shows this twice:\n\n```\n2026-08-24 11:50:35 ERROR Failed: HTTP 500\n```", None),
    ],
)
def test_the_symptom_is_what_was_observed_and_never_what_was_expected(read, text, symptom):
    scenario = read(text)
    assert (scenario["steps"][0].get("symptom"), "draft" in scenario) == (symptom, symptom is None)


@pytest.mark.parametrize(
    ("table", "symptom", "expect"),
    [
        ("|Field|Returned|Expected|\n|-|-|-|\n|`Weight`|0|2.5|\n|Height|9|9|", {"Weight": 0}, {"Weight": 2.5}),
        ("|Campo|MCP|Pantalla|\n|-|-|-|\n|Status|Open|Shipped|", {"Status": "Open"}, {"Status": "Shipped"}),
        ("|Champ|Valeur obtenue|Valeur attendue|\n|-|-|-|\n|Lot|null|non vide|", {"Lot": None}, None),
        ("|Campo|Devuelto|Real|\n|-|-|-|\n|Weight|0|214|", {"Weight": 0}, {"Weight": 214}),
        ("||Code|N|\n|-|-|-|\n|Got|A|1|\n|Expected|A|2|", {"Code": "A", "N": 1}, {"Code": "A", "N": 2}),
    ],
)
def test_a_table_may_set_the_wrong_values_against_the_right_ones(read, table, symptom, expect):
    (step,) = read(f"{QUERY}\n\n{table}")["steps"]
    assert (step["symptom"], step.get("expect")) == (rows(symptom), expect and rows(expect))


LIST = f"1. {QUERY} fails.\n2. {COUNT} looks odd."


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        (f"{LIST}\nRecommendations:\n1. Mend it.\n2. Try {SEARCH}.", [1, 1]),
        (f"{LIST}\n\nOnce the server gave HTTP 500, which passed.", [1, 1]),
        (f"{LIST}\n\nAlso, the help is short.\n\nI then saw that {SEARCH} fails.", [1, 1, 0, 1]),
        (f"{LIST}\nSuggestions:\n- Mend it.\n\n3. {SEARCH} fails.", [1, 1, 1]),
        (f"{QUERY} fails.\n\n{COUNT} looks odd.\n\nEnfin, le portail donne HTTP 500.\n\nMerci !", [1, 1, 0]),
        (f"**Bug 1**\n{QUERY} fails.\n\n**Bug 2**\n{COUNT} looks odd.\n\n**✅ Working fine**\n{SEARCH}", [1, 1]),
        (f"|#|What went wrong|\n|-|-|\n|A1|{QUERY} fails.|\n|A2|{COUNT} is odd.|\n\nRejected:\n\n- An alias.", [1, 1]),
    ],
)
def test_what_follows_the_last_anomaly_is_no_part_of_it(scenarios, write, text, steps):
    found = scenarios(write("r.md", text))
    assert [len(each.get("steps", ())) for each in found] == steps
    assert found[1]["steps"] == [{"call": "count_wms_entities", "args": {"entity_type": "Stock"}}]


def test_a_table_of_anomalies_is_not_lost_to_a_list_beside_it(scenarios, write):
    text = f"|#|What went wrong|\n|-|-|\n|A1|{QUERY} fails.|\n|A2|A typo|\n\nMy view:\n\n- `trace_code` is odd."
    assert [each["title"][:3] for each in scenarios(write("r.md", text))] == ["A1.", "A2.", "tra"]


def query(arguments):
    return f'`query_wms_entities(entity_type: "Stock", {arguments})`'


SORTED = query('order_by: "Weight desc"')
FILTERED = query('filters: [{field: "Status", value: "Open"}, {field: "Weight", op: "gt", value: 5}]')
CODES = query('fields: ["Code", "Lot"]')
BY_WEIGHT = {"sorted_by": ["Weight desc"]}
OPEN_AND_HEAVY = {"every": {"Status": "Open", "Weight": {"gt": 5}}}


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (f"{SORTED} renvoie 50 lignes dans le désordre.", BY_WEIGHT),
        (f"{SORTED}: `order_by` no hace nada.", BY_WEIGHT),
        (f"{SORTED} gives the rows in ascending order.", BY_WEIGHT),
        (f"{SORTED} renvoie les lignes par poids croissant.", BY_WEIGHT),
        (f"{SORTED} gives the rows in descending order, slowly.", None),
        (f"{SORTED} gives:\n\n|Code|Weight|\n|-|-|\n|A|1|\n|B|2|", BY_WEIGHT),
        (f"{QUERY} is not sorted. It should be sorted by `Weight`, descending.", BY_WEIGHT),
        ('`call_query_api(expression: "Context.S.OrderByDescending(s => s.Weight)")` is out of order.', BY_WEIGHT),
        (f"{FILTERED} ignore le filtre.", OPEN_AND_HEAVY),
        (f"{FILTERED} gives all sorts.\n\nExpected: only Open rows.", OPEN_AND_HEAVY),
        (f"{CODES} lists P-1 twice.", {"unique": ["Code", "Lot"]}),
        (f"{CODES} devuelve el mismo Lot repetido.", {"unique": ["Lot"]}),
        # None of these breaks a rule that can be told.
        (f"{SORTED} is in the wrong order: it is sorted as text.", None),
        (f"{QUERY} is not sorted. It should be sorted by `Date`, newest first.", None),
        (f"{CODES} has duplicates from one page to the next page.", None),
        (f"{QUERY} has duplicates.", None),
        (query('filters: [{field: "Code", op: "contains", value: "A"}]') + " ignores the filter.", None),
    ],
)
def test_a_wrong_order_an_ignored_filter_and_a_duplicate_are_rules_that_the_rows_break(read, text, rule):
    scenario = read(text)
    assert (bug(scenario["steps"][0]), "draft" in scenario) == (rule, rule is None)


@pytest.mark.parametrize("above", ["COMPTE RENDU DE SESSION", "**Compte rendu**", "# Rapport\n\n## Outils de données"])
def test_numbered_items_that_each_tell_of_a_fault_are_not_merged(scenarios, write, above):
    found = scenarios(write("r.txt", f"{above}\n\n1) Un\n   {QUERY} échoue.\n\n2) Deux\n   {COUNT} renvoie 0."))
    assert [each["title"] for each in found] == ["1. Un", "2. Deux"]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        (f"# Notes\n\n## 1. Data\n\n- {QUERY} fails.\n- {COUNT} returns 0.\n\n## 2. Logs\n\n{SEARCH} fails.", 3),
        (f"# Notes\n\n## 1. Data\n\n- {QUERY} fails.\n- {COUNT} fails.\n\n## 2. Logs\n\n{SEARCH} fails.", 2),
        (f"MY REPORT\n\nTHE DATA\n\n{QUERY} fails.\n\nTHE LOGS\n\n{SEARCH} fails.", 2),
        (f"> **Bug 1: Data**\n> {QUERY} fails.\n\n> **Bug 2: Logs**\n> {SEARCH} fails.", 2),
    ],
)
def test_each_kind_of_fault_under_a_heading_is_an_anomaly(scenarios, write, text, number):
    assert ["draft" in each for each in scenarios(write("r.md", text))] == [False] * number


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("https://svc:Hunter2!x@wms.quill.example:8443/api", "https://wms.example/api"),
        ("on wms01.quill.example, or 10.20.30.40.", "on wms.example, or wms.example."),
        (r"`\\quill01\logs` and `C:\Users\jo\a.js`", r"`\\wms.example\logs` and `C:\Users\USER\a.js`"),
        ("06 12 34 56 78 or +34 612 345 678", "PHONE or PHONE"),
        ("application.log, version 24.1.0.3, 01.02.2026, 003761234567, x.Code", None),
    ],
)
def test_a_note_names_no_machine_account_or_phone(read, written, stored):
    assert read(written)["note"] == f"## Anomaly 1\n\n{stored or written}"


@pytest.mark.parametrize(
    ("text", "symptoms"),
    [
        (f"{COUNT} donne 60, mais {SEARCH} n'en trouve aucun.", [None, NO_ITEM]),
        (f"{COUNT} gives 60, which is wrong, or else {SEARCH} is.", [None, None]),
        (f"{COUNT} works, whereas {QUERY} fails.", [None, ERROR]),
        (f"- Call: {QUERY}\n- Control: {COUNT}\n- Observed: 0 rows", [NO_ITEM, None]),
        (f"{QUERY} fails.\n\nWorkaround: {COUNT} returns 0.\n\nFix: try {SEARCH}.", [ERROR, None]),
        (
            f"|Call|Expected|Actual|\n|-|-|-|\n|{COUNT.replace('Stock', 'Task')}|9|130|\n|{COUNT}|5|5|",
            [total(130), None],
        ),
        (f"{QUERY} échoue.\n\n**En conclusion**, {COUNT} m'a aidé.", [ERROR]),
        (f"Both fail:\n\n- {QUERY}\n- {COUNT}", [ERROR, ERROR]),
    ],
)
def test_a_symptom_goes_to_the_call_that_showed_it(read, text, symptoms):
    assert [step.get("symptom") for step in read(text)["steps"]] == symptoms


@pytest.mark.parametrize(
    ("expected", "expect"),
    [
        ("130.", total(130)),
        ("about 130.", None),
        ("an error.", ERROR),
        ("rows, or an error.", None),
        ("rows. Even an error would be better.", None),
        ("`unknown_entity`", {"error": "unknown_entity"}),
    ],
)
def test_an_expectation_is_kept_only_if_it_is_stated_outright(read, expected, expect):
    assert read(f"{COUNT} returns 128.\n\nExpected: {expected}")["steps"][0].get("expect") == expect


@pytest.mark.parametrize(
    ("above", "since"),
    [
        ("Date : 3 mars 2026", "2026-03-02T00:00:00"),
        ("Escrito el 03/04/2026, con la versión nueva.", "2026-04-02T00:00:00"),
        ("Written on March 3rd, 2026", "2026-03-02T00:00:00"),
        ("This is the report of 03/04/2026.", "yesterday"),
        ("", "yesterday"),
    ],
)
def test_yesterday_is_the_day_before_the_report_if_its_date_is_certain(read, cli, above, since):
    assert (
        read('`search_logs(query: "x", since: "yesterday")` fails.', above=above)["steps"][0]["args"]["since"] == since
    )
    assert ("counts from when it is recorded" in cli("import", "r.md").out) == (since == "yesterday")


def test_the_note_is_the_anomaly_as_it_was_written(read):
    text = f"{QUERY} **fails**:\n\n```\nError: it broke\n```"
    scenario = read(text, heading="2. Broken")
    assert (scenario["title"], scenario["report"], scenario["note"]) == ("2. Broken", "r.md", f"## 2. Broken\n\n{text}")


def test_a_table_that_announces_the_anomalies_adds_only_those_without_a_section(scenarios, write):
    table = "| ID | Title |\n|-|-|\n| AN-1 | Stock fails |\n| AN-2 | A typo |"
    found = scenarios(write("r.md", f"## Anomalies found\n\n{table}\n\n## AN-1: Stock fails\n\n{QUERY} fails."))
    assert [each["title"] for each in found] == ["AN-2. A typo", "AN-1: Stock fails"]


def test_the_sections_that_are_no_anomaly_are_named(cli):
    out = cli("import", SAMPLES / "fr-headings.md").out
    assert "Not taken as anomalies: 1. Contexte (line 6), 2. Synthèse (line 10), 4. Recommandations (line 95)." in out


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [("r.md", "", "no anomaly was found"), ("r.md", "All went well.", "no anomaly"), ("r.pdf", "%PDF", "Save it as")],
)
def test_a_file_that_is_no_report_writes_nothing(cli, write, workspace, name, text, message):
    assert message in cli("import", write(name, text), status=2).err
    assert not (workspace / "scenarios").exists()


@pytest.mark.parametrize(
    "odd", ["{" * 500, '("' * 500, '(filters: [{"gte": ', "(limit: 1, limit: 2)", '{"items": [{"gte": 1}]}']
)
def test_odd_text_makes_a_draft(read, odd):
    assert read(f"`query_wms_entities{odd}` is wrong.")["draft"]
