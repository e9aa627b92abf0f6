"""No secret is in a dump or its partial file, and masked values are masked alike everywhere."""

import base64
import json

import pytest

from tests.support.tenant import CLIENT_SECRET, PASSWORD

COOKIE = "s3ssion0123456789abcdef"
BOTH = ("dump", "d", "--entity", "Order", "--entity", "Customer", "--logs")


@pytest.fixture
def configure(small, write):
    def configure(log, extra=""):
        write("wmsdiag.toml", small.live.profile(extra=f'log_dirs = ["logs"]\n{extra}'))
        return write("logs/app.log", f"2026-08-24 09:00:00,000 [7] INFO  Orders - {log}\n")

    return configure


def test_no_secret_or_identity_is_in_the_file_or_in_the_partial_one(small, configure, cli, written, dumped):
    live, encoded = small.live, base64.b64encode(CLIENT_SECRET.encode()).decode()
    log = configure(f"Login with {PASSWORD}, cookie {COOKIE}, Bearer abcdefghijklmnopqrstuvwxyz")
    log.with_name("wide.log").write_bytes(log.read_text(encoding="utf-8").encode("utf-16"))
    small.add("Order", "*Code Note", [(f"{PASSWORD}{n:02}", json.dumps({"x": [encoded]})) for n in range(30)])
    small.add("Customer", "*Id:Int32 PasswordHash", [(1, "5f4dcc3b5aa765d6")])
    live.data.dictionary["Workflow"][0] |= {"tenantCode": "ACME", "script": f"connect({CLIENT_SECRET})"}
    live.answer("/Event/", 500, {"Message": f"admin of ACME failed at {live.url} with {PASSWORD}"})
    live.on("/token", lambda connection: connection.pass_on({"Set-Cookie": f"session={COOKIE}; Path=/"}))
    small.cap = 10

    def leaks():
        texts = ["p@ss", CLIENT_SECRET, encoded[:16], COOKIE, "abcdefghijklmnop", "5f4dcc", *live.data.tokens]
        texts += ["ACME", "admin", "127.0.0.1"]
        return [text for text in texts for codec in ("utf-8", "utf-16-le") if text.encode(codec) in written()]

    small.fail_at("Orders", 3)
    cli(*BOTH, status=3)
    assert (b"REDACTED19" in written(), leaks()) == (True, [])
    small.recover()
    assert "PasswordHash in Customer is redacted" in cli(*BOTH).err
    assert (b"Login with REDACTED" in written(), leaks()) == (True, [])
    assert len(dumped("Order")[1]) == 30


@pytest.mark.parametrize("stopped_in", [None, "Orders", "Customers"])
def test_masked_values_are_alike_in_every_table_and_in_the_logs(small, configure, cli, written, dumped, stopped_in):
    names = [f"Zoë Quill{n}" for n in range(30)]
    configure('ZOË QUILL0 called about {"FullName": "Never Dumped"}', 'mask = ["FullName", "CustomerCode"]')
    # The orders come first, and quote names that are not yet known to be masked.
    small.add("Order", "*Id:Int32 CustomerCode Note", [(n, f"{n}", f"Call {names[n]} first") for n in range(30)])
    small.add("Customer", "*Code FullName", [(f"{n}", names[n]) for n in range(30)])
    small.cap = 10
    if stopped_in:
        small.fail_at(stopped_in, 3)
        cli(*BOTH, status=3)
        small.recover()
    cli(*BOTH)

    customers, orders = {row["Code"]: row["FullName"] for row in dumped("Customer")[1]}, dumped("Order")[1]
    assert len(customers) == len(set(customers.values())) == 30
    assert [row["Note"] for row in orders] == [f"Call {customers[row['CustomerCode']]} first" for row in orders]
    assert all(code.startswith("masked-") for code in customers)
    assert f"{customers[orders[0]['CustomerCode']]} called".encode() in written()
    assert b"quill" not in written().lower()
    assert b"Never Dumped" not in written()


def test_a_value_that_starts_with_another_is_masked_whole_where_it_is_quoted(small, configure, cli, dumped):
    configure("Started", 'mask = ["Label"]')
    small.add("Order", "*Id:Int32 Label ShipTo", [(1, "Quill", "Quill and Sons")])
    small.add("Customer", "*Id:Int32 Label", [(1, "Quill and Sons")])
    cli(*BOTH)
    assert dumped("Order")[1][0]["ShipTo"] == dumped("Customer")[1][0]["Label"] != "Quill and Sons"


def test_the_partial_file_holds_no_masked_key(small, configure, cli, written):
    configure("Started", 'mask = ["Email"]')
    small.add("Customer", "*Email", [(f"quill{n}@acme.example",) for n in range(30)])
    small.cap = 10
    small.fail_at("Customers", 3)
    cli("dump", "d", "--entity", "Customer", status=3)
    assert b"masked-" in written()
    assert b"quill" not in written()
