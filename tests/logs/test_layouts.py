import pytest

from wmsdiag.base.validation import Invalid, validate
from wmsdiag.config.profiles import LogLayout
from wmsdiag.logs.questions import Search, Summary, Tail

LAYOUTS = {
    "log4net": [
        "2026-08-24 09:00:01,123 [Error worker] INFO  Picking - no ERROR here",
        "2026-08-24 09:00:02,123 [14] WARN  Picking - slow",
        "2026-08-24 09:00:03,123 [14] ERROR Picking - failed",
    ],
    "nlog": [
        "2026-08-24 09:00:01.1234|INFO|Picking|no ERROR here",
        "2026-08-24 09:00:02.1234|Warn|Picking|slow",
        "2026-08-24 09:00:03.1234|ERROR|Picking|failed",
    ],
    "serilog": [
        "2026-08-24 09:00:01.123 +02:00 [INF] Error count is 0",
        "2026-08-24 09:00:02.123 +02:00 [WRN] slow",
        "2026-08-24 09:00:03.123 +02:00 [ERR] failed",
    ],
    "level first": [
        " INFO 2026-08-24 09:00:01 no ERROR here",
        " WARN 2026-08-24 09:00:02 a",
        "ERROR 2026-08-24 09:00:03 b",
    ],
    "console": ["2026-08-24 09:00:01 info: A[0]", "2026-08-24 09:00:02 warn: A[0]", "2026-08-24 09:00:03 fail: A[0]"],
    "serilog json": [
        '{"@t":"2026-08-24T09:00:01Z","@m":"no ERROR here"}',
        '{"@t":"2026-08-24T09:00:02Z","@m":"slow","@l":"Warning"}',
        '{"@t":"2026-08-24T09:00:03Z","@m":"failed","@l":"Error"}',
    ],
    "nlog json": [
        '{ "level": "INFO", "message": "at 2020-01-01 00:00:00 ERROR", "time": "2026-08-24 09:00:01.1234" }',
        '{ "time": "2026-08-24 09:00:02.1234", "level": "WARN", "message": "slow" }',
        '{ "time": "2026-08-24 09:00:03.1234", "level": "ERROR", "message": "failed" }',
    ],
    "csv": [
        "time,message,level",
        '2026-08-24 09:00:01.1234,"none, Error, here",Info',
        "2026-08-24 09:00:02.1234,slow,Warn",
        "2026-08-24 09:00:03.1234,failed,Error",
    ],
    "quoted csv": [
        '"Level";"Logger";"Time";"Message"',
        '"Info";"App";"24/08/2026 09:00:01";"fine"',
        '"Warn";"App";"24/08/2026 09:00:02";"slow"',
        '"Error";"App";"24/08/2026 09:00:03";"failed"',
    ],
    "sql server": [
        "2026-08-24 09:00:01.12 Server      The error log has been reinitialized.",
        "2026-08-24 09:00:02.12 spid9s      Warning: the log is nearly full.",
        "2026-08-24 09:00:03.12 spid51      Error: 1205, Severity: 13, State: 51.",
    ],
    "httperr": [
        "#Fields: date time cs-method cs-uri sc-status s-siteid s-reason",
        "2026-08-24 09:00:01 - - - - Timer_ConnectionIdle",
        "2026-08-24 09:00:02 GET /api - 1 Connection_Dropped",
        "2026-08-24 09:00:03 GET /api 503 1 AppOffline",
    ],
    "iis": [
        "#Software: Microsoft Internet Information Services 10.0",
        "#Fields: date time cs-method cs-uri-stem sc-status time-taken",
        "2026-08-24 09:00:01 GET /api 200 500",
        "2026-08-24 09:00:02 GET /api 404 15",
        "2026-08-24 09:00:03 GET /api 503 15",
    ],
}


def texts(answer):
    return [item["text"] for item in answer.items]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        ({"level": "error"}, [-1]),
        ({"level": "warning"}, [-1, -2]),
        ({"level": "fatal"}, []),
        ({"since": "2026-08-24T09:00:03"}, [-1]),
        ({"since": "2026-08-24T09:00:01.5", "until": "2026-08-24T09:00:02"}, [-2]),
    ],
)
def test_filters_work_on_every_layout_and_every_question(write, ask, layout, filters, kept):
    write("app.log", "\r\n".join(LAYOUTS[layout]))
    expected = [LAYOUTS[layout][index] for index in kept]
    zone = "Europe/Madrid" if layout == "serilog" else "UTC"

    tail = ask(Tail, zone=zone, **filters)
    found = ask(Search, query="2026", zone=zone, **filters)
    groups = ask(Summary, zone=zone, **filters)

    assert texts(tail) == texts(found) == [group["example"] for group in groups.items] == expected
    assert tail.warnings == found.warnings == groups.warnings == []


def test_iis_rows_follow_the_latest_fields_header(write, ask):
    rows = "2026-08-24 09:00:00 200 500\n" * 20_000
    restart = "#Date: 2026-08-25 00:00:00\n#Fields: time time-taken sc-status\n"
    write("u_ex.log", f"#Fields: date time sc-status time-taken\n{rows}{restart}09:00:01 200 500\n09:00:02 500 200\n")

    filters = {"level": "error", "since": "2026-08-25T00:00:00"}

    assert texts(ask(Tail, **filters)) == texts(ask(Search, query="09:00:01", **filters)) == ["09:00:01 200 500"]


@pytest.mark.parametrize("content", ["at some point it failed\n", "2026-08-24 09:00:00 failed\n"])
def test_a_filter_warns_of_a_file_that_it_cannot_judge(write, ask, content):
    write("odd.log", content)

    for answer in (ask(Tail, level="error"), ask(Search, query="absent", level="error"), ask(Summary)):
        (warning,) = answer.warnings
        assert "no known layout" in warning
        assert "odd.log" in warning
    assert ask(Tail).warnings == []


@pytest.mark.parametrize(
    ("line", "time", "level"),
    [
        ("2025-05-04 15:30:28.9876|13|ERROR|App|boom", "2025-05-04T15:30:28.987600", "error"),
        ("2025-05-04 15:30:28.9876||ERROR|App|boom", "2025-05-04T15:30:28.987600", "error"),
        ("2025-05-04 15:30:28.9876|Worker A|App|Warn|boom", "2025-05-04T15:30:28.987600", "warning"),
        ("[2018-03-27 16:23:40,343] [7] ERROR boom", "2018-03-27T16:23:40.343000", "error"),
        ("[7] [ERROR] 2018-03-27 16:23:40 boom", "2018-03-27T16:23:40.000000", "error"),
        ("2018-03-27 16:23:40,343 - App - WARN - ERROR count is 0", "2018-03-27T16:23:40.343000", "warning"),
        ("2018-03-27 16:23:40,343 The belt is slow again today - WARN", "2018-03-27T16:23:40.343000", "warning"),
        ("15.03.2018-09:23:41.430 [EROR] boom", "2018-03-15T09:23:41.430000", "error"),
        ("01.03.2018 09:23:41 [FATL] boom", "2018-03-01T09:23:41.000000", "fatal"),
        ("24/08/2026 9:15:02 crit: App[1]", "2026-08-24T09:15:02.000000", "fatal"),
        ("8/24/2026 12:15:02 AM INFO up", "2026-08-24T00:15:02.000000", "info"),
        ("24/08/2026 1:15:02 p.\xa0m. DEBUG up", "2026-08-24T13:15:02.000000", "debug"),
        ("2023/05/12 10:00:00.123 [Warning] slow", "2023-05-12T10:00:00.123000", "warning"),
        ("2026-08-24T09:15:02.1234567+02:00  0HM:01 [ERR] boom", "2026-08-24T09:15:02.123456+02:00", "error"),
        ("24 Aug 2026 09:15:02,123 [1] FATAL boom", "2026-08-24T09:15:02.123000", "fatal"),
        ("3. 8. 2026 9:15:02 ERROR boom", "2026-08-03T09:15:02.000000", "error"),
        ("2026. 08. 03. 9:15:02 ERROR boom", "2026-08-03T09:15:02.000000", "error"),
        ("24.8.2026. 9:15:02 ERROR boom", "2026-08-24T09:15:02.000000", "error"),
        ("24 août 2026 09:15:02 ERROR boom", "2026-08-24T09:15:02.000000", "error"),
        ("24 juil. 2026 09:15:02 ERROR boom", "2026-07-24T09:15:02.000000", "error"),
        ("24. März 2026 09:15:02 ERROR boom", "2026-03-24T09:15:02.000000", "error"),
        ("24-GIU-26 09:15:02 ERROR boom", "2026-06-24T09:15:02.000000", "error"),
        ("24/8/2026 9:15:02 μμ ERROR boom", "2026-08-24T21:15:02.000000", "error"),
        ("24/8/2026 12:15:02 πμ ERROR boom", "2026-08-24T00:15:02.000000", "error"),
        ("2026-08-24 09:15:02 (UTC) ERROR boom", "2026-08-24T09:15:02.000000+00:00", "error"),
        ("2026-08-24 09:15:02UTC ERROR boom", "2026-08-24T09:15:02.000000+00:00", "error"),
        ("2026-08-24 09:15:02 (UTC-03:00) ERROR boom", "2026-08-24T09:15:02.000000-03:00", "error"),
        ("2026-08-24 09:15:02 GMT+5:30 ERROR boom", "2026-08-24T09:15:02.000000+05:30", "error"),
        ("2026-08-24 09:15:02 UTC+10 ERROR boom", "2026-08-24T09:15:02.000000+10:00", "error"),
        ("2026-08-24 09:15:02.123 -03 [4120] ERROR:  boom", "2026-08-24T09:15:02.123000-03:00", "error"),
        ("host-1 App 2026-08-24 09:15:02 ERROR boom", "2026-08-24T09:15:02.000000", "error"),
        ("2026-08-24 09:15:02.123|Trace|ERROR|boom", "2026-08-24T09:15:02.123000", "error"),
        ("2026-08-24 09:15:02 [E] INFO  App - fine", "2026-08-24T09:15:02.000000", "info"),
        ("2026-08-24 09:15:02fail: App[0]", "2026-08-24T09:15:02.000000", "error"),
        ("[09:15:02 ERR] boom", None, "error"),
        ("Aug 24 09:15:02 ERROR boom", None, "error"),
        ("24/08/26 09:15:02 ERROR boom", "2026-08-24T09:15:02.000000", "error"),
        ("fail: App[13]", None, "error"),
        ("2026-08-24 09:15:02 All the belts have run with no error today", "2026-08-24T09:15:02.000000", None),
    ],
)
def test_a_line_and_its_stack_trace_carry_its_time_and_level(write, ask, line, time, level):
    write("app.log", f"{line}\r\n   at Boom()\r\n")

    for answer in (ask(Tail), ask(Search, query=".", regex=True)):
        assert [(item["time"], item["level"]) for item in answer.items] == [(time, level)] * 2
    assert ask(Summary).total == (level in ("warning", "error", "fatal"))


@pytest.mark.parametrize(
    ("name", "lines", "layouts", "day", "is_ambiguous"),
    [
        ("a.log", ["03/04/2026"], [], "2026-04-03", True),
        ("a.log", ["03/04/2026", "13/04/2026"], [], "2026-04-03", False),
        ("a.log", ["03/04/2026"] * 500 + ["03/14/2026"] * 500 + ["04/01/2026"] * 500, [], "2026-03-04", False),
        ("a-2026-03-04.log", ["03/04/2026"], [], "2026-03-04", False),
        ("a.log", ["04/04/2026"], [], "2026-04-04", False),
        ("sub/a.log", ["03/04/2026"], [{"files": "A.*", "day_first": False}], "2026-03-04", False),
    ],
)
def test_day_or_month_first_is_settled_or_else_named(write, ask, name, lines, layouts, day, is_ambiguous):
    write(name, "".join(f"{date} 09:00:00 INFO line {number}\n" for number, date in enumerate(lines)))

    answer = ask(Search, query="line 0", layouts=layouts)

    assert answer.items[0]["time"].startswith(day)
    assert ["ambiguous" in warning for warning in answer.warnings] == ([True] if is_ambiguous else [])


def test_the_day_on_which_a_file_was_last_written_settles_its_dates(write, ask):
    write("app.log", "08/12/2026 09:00:00 INFO up\n", age=12 * 86_400)

    answer = ask(Tail)

    assert (answer.items[0]["time"][:10], answer.warnings) == ("2026-08-12", [])


@pytest.mark.parametrize(
    "foreign",
    [
        "@1787216400 ERROR boom\n",
        "Aug 24 09:00:00 wms kernel: boom\n",
        'x {"level":"Error"}\n',
        "event|boom\n" * 30,
        "Aug 24 10:01 wms ERROR boom\n",
    ],
)
@pytest.mark.parametrize("level", ["INFO", "ERROR"])
@pytest.mark.parametrize("around", [1, 20_000])
def test_lines_in_another_layout_are_never_left_out_in_silence(write, ask, foreign, around, level):
    known = f"2026-08-24 09:00:00,000 [1] {level} Picking - fine\n" * around
    write("app.log", known + foreign + known)

    assert "no known layout" in ask(Summary).warnings[0]


@pytest.mark.parametrize(
    "rest",
    ["\nUnhandled exception. A.BException: x", "\nWms Error: 0 : boom", "2026-08-24 09:00:01,000 [1] ERROR boom"],
)
def test_trouble_within_an_entry_of_a_lower_level_is_not_lost_in_silence(write, ask, rest):
    write("app.log", f"2026-08-24 09:00:00,000 [1] INFO half{rest}\n")

    assert "no known layout" in ask(Tail, level="error").warnings[0]
    assert "no known layout" in ask(Search, query="BException|boom", regex=True, level="error").warnings[0]


@pytest.mark.parametrize("heading", ["time;level;message", "Nivel,Fecha y hora,Origen,Id. del evento,Categoría"])
def test_a_file_that_holds_only_its_heading_raises_no_doubt(write, ask, heading):
    write("app.csv", f"{heading}\r\n")

    answer = ask(Summary, since="2026-08-24T09:00:00")

    assert (answer.total, answer.warnings) == (0, [])


def test_the_last_line_of_a_message_keeps_its_accents_in_cp1252(write, ask):
    write("app.csv", "2026-08-24 09:00:00,Error,Accès refusé\n".encode("cp1252"))

    assert ask(Summary).items[0]["pattern"] == "Accès refusé"


def test_a_blank_first_line_raises_no_doubt(write, ask):
    write("app.log", "\r\n2026-08-24 09:00:00 INFO up\r\n")

    answer = ask(Tail, since="2026-08-24T09:00:00")

    assert (answer.total, answer.warnings) == (1, [])


def test_json_entries_with_unknown_keys_are_told_apart_by_their_texts(write, ask):
    lines = (
        f'{{"ts": "2026-08-24 09:00:00", "level": "error", "event": "{text}"}}\n' for text in ("Disk full", "No air")
    )
    write("app.log", "".join(lines))

    assert [group["pattern"] for group in ask(Summary).items] == ["Disk full", "No air"]


def test_a_date_in_a_message_does_not_decide_the_order_of_day_and_month(write, ask):
    write("a-2026-04-03.log", "03/04/2026 10:00:00 ERROR Bad row\n  12/31/2025 08:00;SO-1\n")

    assert ask(Tail).items[0]["time"].startswith("2026-04-03")


def test_a_payload_under_an_entry_raises_no_doubt(write, ask):
    payload = "<Order>\n" + "<Line At='2020-01-01 10:00:00' />\n" * 50 + "</Order>\nDate: 2020-01-01 10:00:00\n"
    payload += "<Status>ERROR</Status>\n09:58:01 picked\n"
    write(
        "app.log",
        f"[Header]\n2026-08-24 09:00:00 INFO Due 03/04/2026 10:00\n{payload}"
        f"\ufeff2026-08-24 09:00:01 ERROR Refused\n{payload}",
    )

    answer = ask(Summary, since="2026-08-24T00:00:00")

    assert ([group["count"] for group in answer.items], answer.warnings) == ([1], [])


def test_a_sql_server_error_is_one_entry_with_its_message(write, ask):
    lines = [
        "Logon       Error: 18456, Severity: 14, State: 8.",
        "Logon       Login failed for user 'sa'.",
        "spid7s Ready.",
    ]
    write("ERRORLOG", "".join(f"2026-08-24 09:00:00.12 {line}\r\n" for line in lines * 2000).encode("utf-16"))

    (group,) = ask(Summary).items

    assert (group["count"], group["codes"]) == (2000, ["Error: 18456"])
    assert ask(Search, query="login failed", level="error").total == 2000


@pytest.mark.parametrize("stamp", ["2026-08-24T09:00:0{}.123456+02:00", "Mon Aug 24 09:00:0{} 2026"])
def test_an_entry_of_oracles_alert_log_takes_its_level_from_its_text(write, ask, stamp):
    texts_ = ["Thread 1 advanced to log sequence 7", "Errors in file /u01/a.trc:\nORA-00060: deadlock detected"]
    write("alert_wms.log", "".join(f"{stamp.format(second)}\n{text}\n" for second, text in enumerate(texts_)))

    (group,) = ask(Summary).items

    assert (group["pattern"], group["last"][:19]) == ("ORA-00060: deadlock detected", "2026-08-24T09:00:01")
    assert [item["level"] for item in ask(Tail).items] == ["error"] * 3 + ["info"] * 2


def test_a_profile_adds_a_layout_for_the_files_that_it_names(write, ask):
    write("plc/belt.log", "260824 090000 <AVISO> Cinta 2 parada\n  detalle\n260824 090001 <Info> En marcha\n")
    write("app.log", "2026-08-24 09:00:00 ERROR boom\n")
    pattern = r"(?<time>\d+ \d+) <(?<level>\w+)> "
    layout = {"files": "plc/*", "pattern": pattern, "time_format": "%y%m%d %H%M%S", "levels": {"aviso": "warning"}}

    answer = ask(Summary, since="2026-08-24T09:00:00", layouts=[layout])

    assert [(group["level"], group["pattern"]) for group in answer.items] == [
        ("error", "boom"),
        ("warning", "Cinta <*> parada"),
    ]
    assert answer.warnings == []


def test_a_layout_may_say_where_the_message_starts(write, ask):
    write("belt.log", "PLC é 2026-08-24 09:00:00 ERROR Cinta parada\n")

    answer = ask(Summary, layouts=[{"pattern": r"PLC . (?<time>\S+ \S+) (?<level>\w+) (?<message>.*)"}])

    assert [group["pattern"] for group in answer.items] == ["Cinta parada"]


@pytest.mark.parametrize(
    ("layout", "problem"),
    [
        ({"pattern": "(?P<time>"}, "not an RE2 pattern: missing"),
        ({"pattern": "(?P<date>.*)"}, "should have the groups"),
        ({"pattern": "(?P<time>.*)", "time_format": "yyyy-MM-dd"}, "strptime's codes"),
        ({"files": "*.log"}, "needs a pattern"),
    ],
)
def test_a_layout_that_cannot_work_is_refused_with_its_cause(layout, problem):
    with pytest.raises(Invalid, match=problem):
        validate(LogLayout, layout, noun="setting")


@pytest.mark.parametrize("row", ['Error,"Failed, twice\n{}"', "Error,Failed twice\n{}"])
def test_an_exception_in_csv_is_found_within_quotes_or_after_the_row(write, ask, row):
    write("app.csv", "2026-08-24 09:00:00," + row.format("A.BException: no\n   at A.B()") + "\n")

    (group,) = ask(Summary).items

    assert (group["exception"], group["frame"]) == ("A.BException", "A.B")


def test_one_date_anywhere_in_a_small_log_settles_the_order(write, ask):
    days = ["08/11"] * 333 + ["08/13"] + ["09/02"] * 1000
    write("app.log", "".join(f"{day}/2026 10:00:00 ERROR Jam\n" for day in days))

    answer = ask(Search, query="Jam", limit=1)

    assert (answer.items[0]["time"][:10], answer.warnings) == ("2026-09-02", [])
