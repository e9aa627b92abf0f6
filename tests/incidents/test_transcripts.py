import json

import pytest

from wmsdiag.base import yamltext


def use(tool, arguments=None, id=None, prefix="mcp__wms__"):
    block = {"type": "tool_use", "id": id or f"{tool} {arguments}", "name": prefix + tool, "input": arguments or {}}
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": "Chat."}, block]}}


def result(id, content, **more):
    block = {"type": "tool_result", "tool_use_id": id, "content": content, **more}
    return {"type": "user", "message": {"content": [block]}}


def jsonl(*records):
    return "".join((each if isinstance(each, str) else json.dumps(each, ensure_ascii=False)) + "\n" for each in records)


COUNT = use("count_wms_entities", {"entity_type": "Container"})
SEARCH = use("search_logs", {"query": "dépôt"})


@pytest.fixture
def imported(cli, workspace):
    def imported(content, status=0):
        (workspace / "chat.jsonl").write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("import", "chat.jsonl", status=status)

    return imported


@pytest.fixture
def steps(workspace):
    return lambda: yamltext.load((workspace / "scenarios/chat.yaml").read_text(encoding="utf-8")).value["steps"]


def test_an_imported_transcript_records_and_replays(imported, cli, steps):
    imported(
        jsonl(
            use("switch_wms_profile", {"profile": "acme"}),
            use("query_wms_entities", {"entity_type": "Container", "limit": "3", "profile": "acme"}),
            use("read_recent_logs", {"lines": 5}),
            use("call_query_api", {"expression": 'System.IO.File.ReadAllText("x")'}),
            use("search_logs", {"query": "(", "regex": True}),
            use("get_ad_elements", {"element_type": "Nonsense"}),
        )
    )
    errors = [step.get("expect", {}).get("error") for step in steps()]
    assert errors == [None, "unknown_parameter", "unsafe_expression", "invalid_argument", "invalid_argument"]
    assert steps()[0]["args"] == {"entity_type": "Container", "limit": "3"}
    assert "Wrote cassettes/chat.json" in cli("record", "--profile", "demo").out
    cli("run")


def test_only_calls_to_our_tools_are_kept_and_each_only_once(imported, steps):
    others = [use("Bash", id=f"b{n}", prefix="") for n in (1, 1, 2)]
    remote = use("list_log_files", prefix="mcp__remote-devices__wms__")
    ran = imported(jsonl(COUNT, COUNT, *others, use("report_anomaly"), {"type": "summary"}, remote))
    assert steps() == [{"call": "count_wms_entities", "args": {"entity_type": "Container"}}, {"call": "list_log_files"}]
    assert "Bash (2), mcp__wms__report_anomaly (1)" in ran.out


def test_failed_and_oversized_calls_are_noted_without_their_text(imported, steps, workspace):
    imported(
        jsonl(
            *(use("list_log_files", id=id) for id in "abcd"),
            result("a", "Private words", is_error=True),
            result("b", [{"type": "text", "text": "Private " * 4000}]),
            result("c", "Error: result (91,000 characters) exceeds maximum allowed tokens.", is_error=True),
            result("d", "x" * 25_000),
        )
    )
    assert [step.get("note", "").split(" ")[-1] for step in steps()] == ["failed.", "oversized.", "oversized.", ""]
    text = (workspace / "scenarios/chat.yaml").read_text(encoding="utf-8")
    assert "Private" not in text
    assert "Chat" not in text


UNLOCK = {"command_name": "Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo", "properties": {"LocationCode": "A-03-02"}}
COMMAND = use("execute_command", UNLOCK, id="c")


def done(**envelope):
    return result("c", [{"type": "text", "text": json.dumps({"command_name": "Unlock", "reply": [], **envelope})}])


def failure(code):
    return json.dumps({"error": {"code": code, "message": "No."}, "profile": "acme"})


@pytest.fixture
def writable(tenant, write):
    write("wmsdiag.toml", tenant.profile(extra='writes = "confirm"'))
    return tenant


@pytest.mark.parametrize(
    "outcome",
    [
        pytest.param([result("c", failure("write_refused"), is_error=True)], id="declined"),
        pytest.param([result("c", failure("write_refused"))], id="declined, and not marked as an error"),
        pytest.param([result("c", "The user stopped this tool.", is_error=True)], id="stopped in the client"),
        pytest.param([result("c", "Interrupted.")], id="cancelled"),
        pytest.param([result("c", failure("unreachable"), is_error=True)], id="outcome unknown"),
        pytest.param([], id="never answered"),
        pytest.param([done()], id="on no known profile"),
        pytest.param([done(profile="env")], id="on whichever tenant the environment named"),
    ],
)
def test_a_command_that_is_not_known_to_have_run_on_a_profile_is_never_sent(writable, imported, cli, outcome):
    assert "never sent" in imported(jsonl(COUNT, COMMAND, *outcome)).out
    assert "1 passed" in cli("record", "--yes").out
    assert writable.requests("CommandExecute") == []


def test_a_command_that_ran_is_sent_again_only_on_its_own_profile(writable, start_tenant, imported, cli, write):
    other = start_tenant("GLOBEX")
    writes = 'writes = "confirm"'
    write("wmsdiag.toml", writable.profile(extra=writes) + other.profile("globex", writes))
    assert "execute_command changes data: step 2" in imported(jsonl(COUNT, COMMAND, done(profile="acme"))).out
    assert "it names the profile acme" in cli("record", "--profile", "globex", "--yes", status=1).out
    cli("record", "--profile", "acme", "--yes")
    assert (len(writable.data.commands), other.seen) == (1, [])


def test_an_imported_command_whose_step_names_no_profile_is_not_sent_unasked(writable, cli, write):
    steps = [{"call": "execute_command", "args": UNLOCK}]
    write("scenarios/chat.yaml", json.dumps({"title": "Imported from chat.jsonl", "steps": steps}))
    assert "its step has no `profile` argument" in cli("record", "--yes", status=1).out
    assert writable.requests("CommandExecute") == []


def test_a_single_profile_is_dropped_even_from_an_envelope_and_after_a_mistyped_switch(imported, steps):
    mistyped = [use("switch_wms_profile", {"profile": "acm"}, id="s"), result("s", "", is_error=True)]
    ran = imported(jsonl(*mistyped, use("list_log_files", {"arguments": {"profile": "acme", "limit": 2}})))
    assert steps() == [{"call": "list_log_files", "args": {"limit": 2}}]
    assert "one profile, acme" in ran.out


def test_several_profiles_are_kept_with_advice(imported, steps):
    ran = imported(jsonl(use("switch_wms_profile", {"profile": "acme"}), use("list_log_files", {"profile": "bolt"})))
    assert [step["args"] for step in steps()] == [{"profile": "acme"}, {"profile": "bolt"}]
    assert "several profiles: acme, bolt. Split it" in ran.out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_encoding_line_end_and_blank_lines_read_alike(imported, steps, encoding):
    ran = imported(("\n" + jsonl(COUNT, "  ", SEARCH)).replace("\n", "\r\n").encode(encoding))
    assert [step["args"] for step in steps()] == [{"entity_type": "Container"}, {"query": "dépôt"}]
    assert "unreadable" not in ran.out


def test_utf_16_without_its_mark_is_refused_with_the_encodings_that_will_do(imported):
    assert "UTF-16 with a byte order mark" in imported(jsonl(COUNT).encode("utf-16-le"), status=2).err


def test_a_last_line_cut_inside_a_character_is_reported_by_number(imported, steps):
    data = jsonl(COUNT, "not JSON", SEARCH).encode()
    assert "unreadable lines: 2, 3." in imported(data[: data.index("é".encode()) + 1]).out
    assert len(steps()) == 1


def test_values_that_yaml_would_misread_survive(imported, steps):
    values = ["003761234567", "NO", "12:30", "1.10", "null", "~", "a\u2028b\r\n", " x ", 7, True, None]
    filtered = use("count_wms_entities", {"entity_type": "Stock", "filters": [{"field": "Lot", "value": values}]})
    imported(jsonl(filtered, json.dumps(use("search_logs", {"query": "LOT"})).replace('"LOT"', "1.10")))
    assert steps()[0]["args"]["filters"][0]["value"] == values
    assert steps()[1]["args"]["query"].spelling == "1.10"


@pytest.mark.parametrize(
    "odd",
    [
        "[1]",
        "null",
        "[" * 100_000,
        '{"type": [], "message": 1}',
        '{"type": "assistant", "message": {"content": [1, null, {"type": {}}, {"type": "tool_use", "name": 1}]}}',
        '{"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": [], "content": {}}]}}',
        json.dumps(result(COUNT["message"]["content"][1]["id"], [{"type": "text", "text": 1}, 2])),
        json.dumps(use("search_logs", ["query"], id=[1])),
        json.dumps(use("search_logs", {"query": "\ud800"})),
        json.dumps(use("\ud800\x1b[2J")),
        *(json.dumps(use("search_logs", {"query": "X"})).replace('"X"', "[" * n + "]" * n) for n in (70, 600)),
    ],
    ids=lambda odd: ascii(odd[:20]),
)
def test_odd_json_costs_only_its_own_line(imported, steps, odd):
    assert "\x1b" not in imported(jsonl(COUNT, odd)).out
    assert len(steps()) == 1


def test_a_transcript_without_our_tools_writes_nothing(imported, workspace):
    assert "no call to a wmsdiag tool" in imported(jsonl(use("Bash", prefix="")), status=2).err
    assert not (workspace / "scenarios").exists()


@pytest.mark.parametrize("name", ["chat.yaml", "chat.yml"])
def test_a_scenario_is_never_overwritten(imported, write, name):
    mine = write(f"scenarios/{name}", "mine")
    assert "exists" in imported(jsonl(COUNT), status=2).err
    assert mine.read_text(encoding="utf-8") == "mine"


def test_a_file_over_the_limit_is_refused(cli, workspace):
    with (workspace / "huge.jsonl").open("wb") as file:
        file.truncate(257 * 1024 * 1024)
    assert "limit of 256 MB" in cli("import", "huge.jsonl", status=2).err


def test_another_servers_tool_of_the_same_name_is_not_ours(imported, steps):
    shell = use("execute_command", {"command": "mysql -pHunter2"}, prefix="mcp__commander__")
    monitoring = [use(tool, {"query": "a"}, prefix="mcp__monitor__") for tool in ("search_logs", "list_alerts")]
    out = imported(jsonl(shell, *monitoring, use("list_log_files", prefix="mcp__warehouse__"))).out
    assert steps() == [{"call": "list_log_files"}]
    assert "mcp__commander__execute_command (1)" in out


def test_calls_on_the_default_profile_are_not_merged_with_those_on_a_named_one(imported, steps):
    out = imported(jsonl(COUNT, use("list_log_files", {"profile": "globex"}))).out
    assert (steps()[1]["args"], "whichever was the default" in out) == ({"profile": "globex"}, True)


def test_the_calls_of_subagents_are_taken_too_in_the_order_of_their_times(imported, steps, write):
    def search(word, time):
        return use("search_logs", {"query": word}) | {"timestamp": f"2026-08-24T{time}"}

    write("chat/subagents/agent-a.jsonl", jsonl(search("four", "11:04:00+02:00"), "not JSON"))
    write("chat/subagents/agent-b.jsonl", jsonl(search("two", "09:02:00Z"), use("search_logs", {"query": "three"})))
    ran = imported(jsonl(search("one", "09:01:00.500Z"), search("two", "09:02:00Z"), search("five", "09:05:00Z")))
    assert [step["args"]["query"] for step in steps()] == ["one", "two", "three", "four", "five"]
    assert "unreadable lines: agent-a.jsonl:2." in ran.out
