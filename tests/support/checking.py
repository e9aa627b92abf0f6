"""Small tables for `wmsdiag check`, and ways to read what it wrote."""

import re
from pathlib import Path
from xml.etree import ElementTree

import yaml

from tests.support.tracing import stored_table

ACCEPTED = Path("accepted-findings.yaml")
PAGE = Path("reports/latest/check.html")
JUNIT = Path("reports/latest/check-junit.xml")


def stock(negatives, table="Stocks", code="S-{}"):
    rows = [(number, code.format(number), -7 if number < negatives else 5 + number % 9) for number in range(400)]
    return stored_table(table, "Id:Int32 Code:String Quantity:Int32", rows)


def messages(error, failed=2):
    rows = [(number, f"M-{number}", "Processed", None) for number in range(200)]
    rows += [(900 + number, f"BAD-{number}", "Error", error) for number in range(failed)]
    return stored_table("Messages", "Id:Int32 Code:String Status:String ErrorMessage:String", rows)


def fail_on(tenant, table, status, body):
    def rule(connection):
        if f"Context.{table}".encode() in connection.seen.body:
            return connection.reply(status, body)
        return connection.pass_on()

    tenant.on("/Query", rule)


def outcomes():
    """Returns each JUnit case as its profile, its name without an id, and its outcome."""
    found = []
    for case in ElementTree.parse(JUNIT).iter("testcase"):
        tags = [each.tag for each in case if each.tag != "system-out"] or ["passed"]
        found.append((case.get("classname"), re.sub(r" \(.*\)$", "", case.get("name")), *tags))
    return found


def commands(text):
    return re.findall(r"wmsdiag (call .*)", text)


def accepted(profile="acme"):
    findings = yaml.safe_load(ACCEPTED.read_text(encoding="utf-8"))["profiles"].get(profile, {}).get("findings", {})
    return {each["about"]: each["count"] for each in findings.values()}


def written():
    return "\n".join(path.read_text(encoding="utf-8") for path in (PAGE, JUNIT, ACCEPTED) if path.exists())
