import base64
import gzip
import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

COUNT = "steps: [{call: count_wms_entities, args: {entity_type: Alias}, expect: {error: http_error}}]"
SPELLINGS = [
    str,
    quote,
    quote_plus,
    lambda secret: quote(quote(secret, safe=""), safe=""),
    html.escape,
    lambda secret: secret.encode("ascii", "xmlcharrefreplace").decode(),
    lambda secret: json.dumps(secret)[1:-1],
    lambda secret: json.dumps(json.dumps(secret).replace("/", "\\/"))[3:-3],
    lambda secret: "".join(f"\\u{ord(char):04X}" for char in secret),
]
WRAPPINGS = [
    lambda text: (text.encode(), {}),
    lambda text: (text.encode("utf-16"), {}),
    lambda text: (text.encode("cp1252"), {}),
    lambda text: (gzip.compress(text.encode()), {"Content-Encoding": "gzip"}),
]


@given(
    secret=st.text("abXY09 \"\\/+=&%<>'é€", min_size=6, max_size=14),
    spell=st.sampled_from(SPELLINGS),
    wrap=st.sampled_from(WRAPPINGS),
    whose=st.sampled_from([("password", "TEST_PASSWORD"), ("client_secret", "TEST_SECRET")]),
)
def test_no_secret_survives_redaction(tenant, cli, write, replayed, monkeypatch, secret, spell, wrap, whose):
    setattr(tenant.data, whose[0], secret)
    monkeypatch.setenv(whose[1], secret)
    tenant.rules.clear()
    tenant.answer("QueryScalar", 500, *wrap(f"Got [{spell(secret)}]"))
    write("scenarios/one.yaml", COUNT)
    cli("record", "--update")
    assert replayed("one")[0]["error"]["http"]["body"] == "Got [REDACTED]"


def test_tokens_cookies_and_the_basic_header_reach_no_file(tenant, cli, write, stored):
    def login(connection):
        extra = {"refresh_token": "refresh-me-later", "userName": "admin", ".issued": "Mon, 24 Aug 2026"}
        connection.reply(200, connection.ask_tenant().json() | extra, {"Set-Cookie": "sid=cookie-value-1; Path=/"})

    def echo(connection):
        secrets = [seen.headers["authorization"] for seen in tenant.seen] + ["refresh-me-later", "cookie-value-1"]
        encoded = [base64.b64encode(f"{prefix}{tenant.data.password}".encode()).decode() for prefix in ("", "a", "ab")]
        connection.reply(500, {"Message": " ".join(secrets + encoded)})

    tenant.on("oauth", login)
    tenant.on("QueryScalar", echo)
    write("scenarios/one.yaml", COUNT)
    cli("record")

    basic = tenant.seen[0].headers["authorization"].split()[1]
    password = [
        base64.b64encode(f"{prefix}{tenant.data.password}".encode()).decode()[4:-4] for prefix in ("", "a", "ab")
    ]
    secrets = [*tenant.data.tokens, basic, *password, "refresh-me", "cookie-value", "admin", "Mon, 24", "127.0.0.1"]
    assert [secret for secret in secrets if secret in stored()] == []


def test_names_are_replaced_by_position_and_data_with_the_same_letters_is_not(tenant, cli, write, replayed, workspace):
    tenant.data.entities["Container"].rows[0] |= {"Code": "ACME-BOLT", "CreatedBy": "admin", "Comment": "ACME"}
    tenant.answer(
        "QueryScalar", 500, {"Message": f"User\nadmin of ACME at {tenant.url} lost ACME-BOLT, says administrator"}
    )
    write(
        "scenarios/one.yaml",
        """
        steps:
          - call: query_wms_entities
            args: {entity_type: Container, filters: [{field: CreatedBy, value: admin}, {field: Comment, value: ACME}]}
            expect:
              sent: x.CreatedBy == "admin"
              result: {items: [{Code: ACME-BOLT, CreatedBy: admin, Comment: ACME}]}
          - call: get_ad_elements
            args: {element_type: Event}
            expect: {sent: '["EasyWMS", "TENANT", 500, 0]'}
          - call: count_wms_entities
            args: {entity_type: Alias}
            expect: {error: http_error}
        """,
    )
    cli("record")
    message = replayed("one")[2]["error"]["message"]
    assert message.startswith("User USER of TENANT at http://wms.example lost ACME-BOLT, says administrator")
    login = json.loads((workspace / "cassettes/one.json").read_bytes())["interactions"][0]["request"]
    assert login["uri"] == "https://wms.example/EasySts/oauth/token"
    assert login["body"] == "grant_type=password&username=USER&password=REDACTED&tenant_code=TENANT"


def test_a_secret_in_a_log_or_an_argument_reaches_no_file(tenant, cli, write, stored, monkeypatch):
    monkeypatch.setenv("TEST_PASSWORD", "hunter-the-2nd")
    write("logs/app.log", "password=hunter-the-2nd Authorization: Bearer an-earlier-session-token\n")
    write("wmsdiag.toml", tenant.profile(extra="log_dirs = ['logs']"))
    write("scenarios/one.yaml", "steps: [{call: search_logs, args: {query: hunter-the-2nd}}]")
    cli("record")
    assert [secret for secret in ("hunter", "an-earlier") if secret in stored()] == []


def test_a_cassette_that_redaction_broke_is_not_written(tenant, cli, write, workspace, monkeypatch):
    monkeypatch.setenv("TEST_PASSWORD", "Context.Alias")
    tenant.data.password = "Context.Alias"
    write("scenarios/one.yaml", "steps: [{call: count_wms_entities, args: {entity_type: Alias}}]")
    assert "Nothing was written" in cli("record", status=1).out
    assert not (workspace / "cassettes").exists()


@pytest.mark.parametrize("secret", ["s", "pw", "password"])
def test_a_weak_secret_does_not_spoil_the_words_it_is_part_of(tenant, cli, write, monkeypatch, secret):
    monkeypatch.setenv("TEST_PASSWORD", secret)
    tenant.data.password = secret
    write(
        "scenarios/one.yaml",
        "steps: [{call: count_wms_entities, args: {entity_type: Product}, expect: {contains: Products}}]",
    )
    assert "1 passed" in cli("record").out


def test_data_that_only_looks_like_a_cookie_or_a_token_is_kept(tenant, cli, write, replayed):
    row = {"Warehouse": "HAMBURG01", "Description": "Bearer Standard-Aluminium-200"}
    tenant.answer("GenericSearch", 200, [row], {"Set-Cookie": "warehouse=HAMBURG01"})
    write("scenarios/one.yaml", "steps: [{call: generic_search, args: {query: a}}]")
    cli("record")
    assert replayed("one")[0]["items"] == [row]
