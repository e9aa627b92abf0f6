"""`import` with a tenant, a second time, and beside a transcript."""

import json
from pathlib import Path

import pytest

from wmsdiag.base import yamltext

WORDS = ("reproduced", "not reproduced", "fails differently", "could not run", "no symptom", "no call")
FIXED = '## Counts fail\n\n`count_wms_entities(entity_type: "Container")` fails with HTTP 500.\n\n'
EMPTY = '## The index is empty\n\n`generic_search(query: "SO-1042")` returns nothing.\n\n'
OTHER = '## Items fail\n\n`count_wms_entities(entity_type: "Item")` fails with HTTP 500.\n\n'
VAGUE = '## Odd rows\n\n`query_wms_entities(entity_type: "Container", limit: 1)` looks odd.\n\n'
REMARK = "## The help is short\n\nIt could say more.\n\n"
MISSPELT = '## Tasks fail\n\n`count_wms_entities(entity: "Task")` fails.\n\n'


@pytest.fixture
def imported(cli, write):
    def imported(text, *options, status=0):
        write("r.md", f"# Report\n\n{text}")
        return cli("import", "r.md", *options, status=status).out

    return imported


def verdicts(out):
    return [word for line in out.splitlines() for word in WORDS if line.startswith(f"{word}  ")]


def scenario(name):
    return yamltext.load(Path(f"scenarios/{name}.yaml").read_text(encoding="utf-8")).value


def edit(name, old, new):
    path = Path(f"scenarios/r/{name}.yaml")
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
    return path


def test_each_anomaly_gets_a_verdict_and_the_next_run_holds_it_to_that(tenant, imported, cli, stored):
    report = EMPTY + FIXED + OTHER + MISSPELT + VAGUE + REMARK
    assert verdicts(imported(report, "--profile", "acme")) == list(WORDS)
    files = stored()
    assert verdicts(imported(report, "--profile", "acme")) == list(WORDS)
    assert "6 unchanged" in imported(report)
    assert stored() == files
    tenant.stop()
    assert "1 passed, 0 failed, 1 known to fail, 4 in draft" in cli("run", "--strict").out
    assert "add `expect: {error: unknown_entity}`" in scenario("r/items-fail")["draft"][0]
    assert Path("cassettes/r/odd-rows.json").exists()


def test_the_tenant_s_words_are_found_in_our_error(imported):
    call = '`call_query_api(expression: "Context.Containers.Where(x => x.Poids > 1)")`'
    quote = "> Query failed: HTTP 500: Compile Error: 'Container' ne contient pas de définition pour 'Poids'…"
    assert verdicts(imported(f"## Poids\n\n{call} renvoie :\n\n{quote}", "--profile", "demo")) == ["reproduced"]


@pytest.mark.parametrize(
    ("told", "verdict"),
    [
        ('returns `{"items": [{"code": "C-1"}]}`, which is wrong', "no symptom"),
        ("returns a total of 7 rows instead of 130", "no symptom"),
        ('returns `{"items": [{"Code": "C-1", "Comment": "jo@quill.example"}]}`, which is wrong', "no symptom"),
        ("is too large: 700 characters", "fails differently"),
        ("throws `TypeError: rows.map is not a function`", "not reproduced"),
    ],
)
def test_a_symptom_that_could_never_show_does_not_make_a_bug_look_fixed(imported, told, verdict):
    text = f'## Rows\n\n`query_wms_entities(entity_type: "Container", limit: 1)` {told}.'
    assert verdicts(imported(text, "--profile", "demo")) == [verdict]


def test_an_answer_without_the_rows_that_would_show_the_bug_is_no_verdict(imported, cli):
    cli("dump", "so", "--profile", "demo", "--around", "SO-1042")
    zero = FIXED.replace("fails with HTTP 500", "returns 0")
    hollow = '## Hollow\n\n`search_workflows(query: "nomatch")` returns empty objects.'
    assert verdicts(imported(zero + EMPTY + hollow, "--profile", "dump:so")) == ["could not run"] * 3


def test_a_passing_http_500_is_not_the_reported_one_and_is_not_stored(tenant, imported, cli):
    tenant.on("/Query", lambda connection: connection.reply(500, {"Message": "The pool is exhausted."}))
    assert verdicts(imported(FIXED, "--profile", "acme")) == ["could not run"]
    assert not list(Path().glob("cassettes/**/*.json"))
    tenant.rules.clear()
    assert verdicts(imported(FIXED, "--profile", "acme")) == ["not reproduced"]
    assert "1 passed" in cli("run").out


@pytest.mark.parametrize(("times", "verdict"), [(None, "reproduced"), (1, "could not run")])
def test_an_http_500_with_the_reported_words_is_the_bug_if_it_comes_again(tenant, imported, times, verdict):
    tenant.on("/Query", lambda connection: connection.reply(500, {"Message": "Object reference not set."}), times)
    text = FIXED.replace("HTTP 500", '"Object reference not set"')
    assert verdicts(imported(text, "--profile", "acme")) == [verdict]


@pytest.mark.parametrize(
    ("told", "said", "verdict"),
    [
        ("HTTP 500", "", "reproduced"),
        ('"No such table here"', "Object reference not set.", "fails differently"),
        ("HTTP 500", "Transaction was deadlocked.", "could not run"),
    ],
)
def test_an_http_500_that_lasts_while_another_query_works_is_no_outage(tenant, imported, cli, told, said, verdict):
    def rule(connection):
        is_broken = "Context.Containers" in connection.seen.json["Expression"]
        return connection.reply(500, {"Message": said}) if is_broken else connection.pass_on()

    tenant.on("/Query", rule)
    report = FIXED.replace("with HTTP 500", f"with {told}")
    assert verdicts(imported(report + EMPTY, "--profile", "acme")) == [verdict, "reproduced"]
    assert f"{1 + (verdict == 'reproduced')} known to fail" in cli("run").out


UNSORTED = '## Order\n\n`query_wms_entities(entity_type: "Container", order_by: "Code desc", limit: 5)` is unsorted.'


def sort_upwards(connection):
    connection.seen.body = connection.seen.body.replace(b"OrderByDescending", b"OrderBy")
    connection.pass_on()


def test_rows_that_break_the_rule_become_the_symptom_and_a_second_import_keeps_it(tenant, imported, cli, stored):
    tenant.on("/Query", sort_upwards)
    assert verdicts(imported(UNSORTED, "--profile", "acme")) == ["reproduced"]
    first, second = scenario("r/order")["steps"][0]["symptom"]["result"]["items"]
    assert first["Code"] < second["Code"]
    files = stored()
    assert "1 unchanged" in imported(UNSORTED)
    tenant.rules.clear()
    assert verdicts(imported(UNSORTED, "--profile", "acme")) == ["not reproduced"]
    assert stored() == files
    assert "1 known to fail" in cli("run").out


def test_rows_that_keep_the_rule_are_a_regression_test(imported, cli):
    assert verdicts(imported(UNSORTED, "--profile", "demo")) == ["not reproduced"]
    assert "1 passed" in cli("run", "--strict").out


def test_a_finished_draft_may_state_its_bug_as_a_rule(tenant, imported, write, cli):
    tenant.on("/Query", sort_upwards)
    imported(REMARK)
    args = "{entity_type: Container, order_by: Code desc, limit: 5}"
    step = f"call: query_wms_entities\n    args: {args}\n    expect: {{items: {{sorted_by: Code desc}}}}"
    write("scenarios/r/the-help-is-short.yaml", f"steps:\n  - {step}\n")
    assert verdicts(imported(REMARK, "--profile", "acme")) == ["reproduced"]
    assert "1 known to fail" in cli("run").out


@pytest.mark.parametrize(
    ("arguments", "told", "reason"),
    [
        ('order_by: "Weight", limit: 1', "is not sorted", "too few different items"),
        ('order_by: "Weight", fields: "Code"', "is not sorted", "No item has the field Weight"),
        ('filters: [{field: "TrackingNumber", value: "4646028208"}]', "ignores the filter", "may take for"),
        ("limit: 1", 'returns `[{"Code": "C-9", "Weight": 0}]`, which is wrong', 'no row with {"Code":"C-9"}'),
        ("limit: 1", "is wrong:\n\n|Code|Weight|\n|-|-|\n|C-00083|214,14|", '"214,14"'),
    ],
)
def test_rows_that_cannot_tell_give_no_verdict(imported, arguments, told, reason):
    out = imported(
        f'## Rows\n\n`query_wms_entities(entity_type: "Container", {arguments})` {told}', "--profile", "demo"
    )
    assert verdicts(out) in (["could not run"], ["no symptom"])
    assert reason in out


def test_a_wrong_count_that_has_only_drifted_is_not_fixed(imported):
    out = imported(FIXED.replace("fails with HTTP 500", "returns 128 instead of about 40"), "--profile", "demo")
    assert verdicts(out) == ["fails differently"]
    assert "gave 130, nearly the reported 128" in out


def test_a_refused_login_is_no_verdict_and_is_tried_for_one_anomaly_only(tenant, imported):
    tenant.data.password = "another"
    assert verdicts(imported(FIXED, "--profile", "acme", status=3)) == ["could not run"]
    once = len(tenant.seen)
    assert verdicts(imported(FIXED + EMPTY, "--profile", "acme", status=3)) == ["could not run"] * 2
    assert len(tenant.seen) == 2 * once


@pytest.mark.parametrize(("word", "status"), [("forbidden", 0), ("gateway", 3)])
def test_one_refused_call_does_not_keep_the_next_anomaly_from_its_verdict(imported, word, status):
    refused = f'## Search fails\n\n`generic_search(query: "demo:{word}")` fails.\n\n'
    out = imported(refused + FIXED, "--profile", "demo", status=status)
    assert verdicts(out) == ["could not run", "not reproduced"]


@pytest.mark.parametrize(
    ("weights", "heights", "verdict"),
    [
        ("214.14|1", "1650|1", "reproduced"),
        ("1|214.14", "1|1650", "not reproduced"),
        ("1|214.14", "1650|1", "fails differently"),
    ],
)
def test_wrong_values_are_fixed_only_once_all_are_the_right_ones(imported, weights, heights, verdict):
    call = '`query_wms_entities(entity_type: "Container", filters: [{field: "Code", value: "C-00083"}])`'
    table = f"|Field|Returned|Expected|\n|-|-|-|\n|Weight|{weights}|\n|Height|{heights}|"
    assert verdicts(imported(f"## Sizes\n\n{call}\n\n{table}", "--profile", "demo")) == [verdict]


def test_why_the_tenant_is_out_of_reach_is_told_once(tenant, write, cli):
    tenant.stop()
    ran = cli("import", write("r.md", FIXED + EMPTY), "--profile", "acme", status=3)
    assert (ran.err.count("the VPN"), ran.out.count("the VPN")) == (1, 0)
    assert "This time" not in ran.out


def test_a_report_s_command_is_never_sent(tenant, write, imported, cli):
    write("wmsdiag.toml", tenant.profile(extra='writes = "confirm"'))
    text = '## Unlock\n\n`execute_command(command_name: "A.Unlock, A", properties: {"Code": "A"})` fails.'
    assert verdicts(imported(text, "--profile", "acme")) == ["could not run"]
    write("scenarios/r/unlock.yaml", yamltext.dump({"steps": scenario("r/unlock")["steps"]}))
    assert verdicts(imported(text, "--profile", "acme")) == ["could not run"]
    cli("record", "--yes", status=1)
    assert tenant.requests("CommandExecute") == []


def test_a_second_import_keeps_edits_when_anomalies_come_go_and_move(imported, stored):
    imported(FIXED.replace("## ", "## 1. ") + EMPTY.replace("## ", "## 2. ") + OTHER.replace("## ", "## 3. "))
    edited = edit("the-index-is-empty", "SO-1042\n", "SO-1043  # Mine\n")
    moved = edited.rename(edited.with_name("mine.yaml"))
    mine = moved.read_bytes()
    fixed = FIXED.replace("## ", "## 3. ").replace("Container", "Task")
    out = imported(VAGUE.replace("## ", "## 1. ") + EMPTY.replace("## ", "## 2. Still: ") + fixed)
    assert moved.read_bytes() == mine
    assert "Kept, with your edits: scenarios/r/mine.yaml" in out
    assert "no longer has them as they are: scenarios/r/items-fail.yaml." in out
    assert "1 new, 1 kept with your edits, 1 updated" in out
    assert scenario("r/counts-fail")["steps"][0]["args"] == {"entity_type": "Task"}


def test_anomalies_that_have_only_a_number_are_told_apart_by_their_text(imported):
    first, second = (f'\n\n`count_wms_entities(entity_type: "{name}")` fails.\n\n' for name in ("Task", "Stock"))
    imported(f"## Bug 1{first}## Bug 2{second}")
    edit("count-wms-entities", "steps:", "# Mine\nsteps:")
    out = imported(f"## Bug 1{second}## Bug 2{first.replace('Task', 'Zone')}")
    assert "no longer has them as they are: scenarios/r/count-wms-entities.yaml." in out


def test_a_kept_cassette_is_judged_by_the_report_s_new_symptom(tenant, imported, cli):
    imported(EMPTY, "--profile", "acme")
    recorded = Path("cassettes/r/the-index-is-empty.json").read_bytes()
    assert verdicts(imported(EMPTY.replace("returns nothing", "fails"), "--profile", "acme")) == ["not reproduced"]
    assert Path("cassettes/r/the-index-is-empty.json").read_bytes() == recorded
    assert "1 passed" in cli("run").out


def test_a_recording_stays_with_its_calls_when_the_report_changes_them(imported, cli):
    imported(EMPTY, "--profile", "demo")
    out = imported(EMPTY.replace("SO-1042", "SO-1043"), "--profile", "demo")
    assert "no longer has them as they are: scenarios/r/the-index-is-empty.yaml." in out
    assert "2 known to fail" in cli("run").out


@pytest.mark.parametrize(
    "step",
    [
        "{call: generic_search, args: {query: a}, symptom: {result: {total: 0}}}",
        "call: generic_search\n    args: {query: a}\n    symptom:\n      result: {total: 0}",
    ],
)
def test_a_finished_draft_gets_its_verdict(imported, write, cli, step):
    imported(REMARK)
    path = write("scenarios/r/the-help-is-short.yaml", f"# Mine\nsteps:\n  - {step}\n")
    assert verdicts(imported(REMARK, "--profile", "demo")) == ["reproduced"]
    assert path.read_text(encoding="utf-8").startswith("# Mine\n")
    assert "1 known to fail" in cli("run").out


def test_what_a_report_quotes_passes_the_privacy_policy(tenant, write, imported, stored, cli):
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Customer.Name"]'))
    name = cli("call", "query_wms_entities", "entity_type=Customer", "limit=1").json["items"][0]["Name"]
    private = [name, "wms.quill.example", tenant.url, "ACME", "eyJhbGciOiJIUzI1NiJ9", "Hunter2!x", "jo@quill.example"]
    report = (
        f"## {name} is missing\n\nOn {tenant.url} and https://wms.quill.example:8443/api, tenant ACME, with "
        "`Authorization: Bearer eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl` and password=Hunter2!x\n\n"
        "Ask jo@quill.example.\n\n"
        '## Customers fail\n\n`query_wms_entities(entity_type: "Customer", limit: 1)` fails.'
    )
    for options in (("--profile", "acme"), ()):
        written = imported(report, *options) + stored() + " ".join(map(str, Path().glob("scenarios/**/*")))
        assert [each for each in [*private, name.lower().replace(" ", "-")] if each in written] == []
    assert len(list(Path().glob("scenarios/r/*.yaml"))) == 2


def test_a_masked_value_stays_masked_in_a_call_and_its_symptom_and_still_gets_its_verdict(
    tenant, write, imported, cli, stored
):
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Customer.Name"]'))
    name = cli("call", "query_wms_entities", "entity_type=Customer", "limit=1").json["items"][0]["Name"]
    call = f'query_wms_entities(entity_type: "Customer", filters: [{{field: "Name", value: "{name}"}}])'
    report = f'## Wrong\n\n`{call}` returns `[{{"Name": "{name}"}}]`, which is wrong for {name}.'
    assert name not in imported(report) + stored()
    assert verdicts(imported(report, "--profile", "acme")) == ["reproduced"]
    assert "1 unchanged" in imported(report)
    assert name not in stored()


def transcript(*calls):
    """Each call is a tool, its arguments and its result."""
    records = []
    for number, (tool, arguments, result) in enumerate(calls):
        use = {"type": "tool_use", "id": str(number), "name": f"mcp__wms__{tool}", "input": arguments}
        answer = {"type": "tool_result", "tool_use_id": str(number), "content": json.dumps(result)}
        records.append({"type": "assistant", "timestamp": "2026-08-24T10:30:00Z", "message": {"content": [use]}})
        records.append({"type": "user", "message": {"content": [answer | {"is_error": "error" in result}]}})
    return "".join(f"{json.dumps(each)}\n" for each in records)


def count(entity, result):
    return ("count_wms_entities", {"entity_type": entity}, result)


BROKEN = {"error": "Request failed with status code 500"}


@pytest.mark.parametrize(
    ("text", "calls", "entity"),
    [
        (
            "`count_wms_entities` échoue sur les conteneurs.",
            [count("Task", {"total": 3}), count("Stock", BROKEN)],
            "Stock",
        ),
        ("`count_wms_entities` fails on tasks.", [count("Task", BROKEN), count("Stock", BROKEN)], "Task"),
        ("When I count each Task, the call fails.", [count("Task", BROKEN), count("Stock", BROKEN)], "Task"),
        ("`count_wms_entities` fails.", [count("Task", BROKEN), count("Stock", BROKEN)], None),
        ("`count_wms_entities` fails on tasks.", [count("Task", {"total": 3}), count("Stock", BROKEN)], None),
        ("The help is short.", [count("Task", BROKEN)], None),
    ],
)
def test_a_transcript_supplies_a_described_call_only_if_no_other_could_be_meant(imported, write, text, calls, entity):
    imported(f"## Bug 1: One\n\n{text}", write("chat.jsonl", transcript(*calls)))
    one = scenario("r/one")
    assert (one.get("steps", [{}])[0].get("args", {}).get("entity_type"), "draft" in one) == (entity, entity is None)


def test_a_transcript_keeps_its_wrong_answers_and_its_reports(write, cli):
    answer = {"items": [], "count": 0, "total": 0, "warnings": [], "call_id": "ab12-1"}
    report = {"call_id": "ab12-1", "summary": "It exists", "expect": {"result": {"total": {"gt": 0}}}}
    calls = [
        ("generic_search", {"query": "SO-1042"}, answer),
        ("report_anomaly", report, {}),
        count("Container", BROKEN),
        ("search_workflows", {"limit": 2}, {"workflows": [{}, {}]}),
    ]
    out = cli("import", write("chat.jsonl", transcript(*calls)), "--profile", "demo").out
    assert verdicts(out) == ["reproduced", "not reproduced", "not reproduced"]
    reported, failed, hollow = scenario("chat")["steps"]
    assert (reported["symptom"], reported["expect"]) == ({"result": {"total": 0}}, report["expect"])
    assert reported["note"].endswith("It exists")
    assert (failed["symptom"], hollow["symptom"]) == ({"error": "any"}, {"contains": ["[{}"]})
    assert "1 known to fail" in cli("run").out


def test_a_reported_answer_of_a_transcript_passes_the_privacy_policy(tenant, write, cli, stored):
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Customer.Name"]'))
    answer = {"items": [{"Code": "CU-1", "Name": "Quill Ltd", "Email": "jo@quill.example"}], "call_id": "ab12-1"}
    report = ("report_anomaly", {"call_id": "ab12-1", "summary": "Quill Ltd is closed"}, {})
    write("chat.jsonl", transcript(("query_wms_entities", {"entity_type": "Customer"}, answer), report))
    cli("import", "chat.jsonl")
    assert scenario("chat")["steps"][0]["symptom"]["result"]["items"][0]["Code"] == "CU-1"
    assert "quill" not in stored().lower()


def test_a_transcript_s_relative_times_are_those_of_the_call(write, cli):
    write("chat.jsonl", transcript(("search_logs", {"query": "a", "since": "yesterday", "until": "2h"}, {})))
    cli("import", "chat.jsonl")
    pinned = {"query": "a", "since": "2026-08-23T00:00:00", "until": "2026-08-24T08:30:00+00:00"}
    assert scenario("chat")["steps"][0]["args"] == pinned
