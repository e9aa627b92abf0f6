"""What `wmsdiag dump` costs for each row, and at its peak, on a small table and a large one.

The cost of a row leaves out a dump of none.
"""

import json
import os
import re
import threading
from contextlib import contextmanager
from hashlib import md5
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import UUID

from benchmarks.measuring import WMSDIAG, Row, shown, usage
from wmsdiag.dumps.dump import Dump

SMALL, LARGE = 100_000, 1_000_000
FIELDS = {
    "Id": "Guid",
    "Code": "String",
    "ProductId": "Guid",
    "LocationCode": "String",
    "OperatorName": "String",
    "Quantity": "Decimal",
    "Priority": "Int32",
    "MovedAt": "DateTime",
    "Note": "String",
}


def movement(number):
    return {
        "Id": str(UUID(int=number + 1)),
        "Code": f"MV-{number * 7919 % 9_999_991:07}",
        "ProductId": str(UUID(bytes=md5(b"%d" % (number % 5000)).digest())),
        "LocationCode": f"A-{number % 40:02}-{number % 97:02}",
        "OperatorName": f"Operator {number % 300}",
        "Quantity": number % 4000 / 4,
        "Priority": number % 9,
        "MovedAt": f"2026-08-{number % 28 + 1:02}T{number % 24:02}:{number % 60:02}:{number % 59:02}.{number:07}",
        "Note": None if number % 10 else f"Counted again by Operator {number % 300}",
    }


class Tenant(BaseHTTPRequestHandler):
    """Has one table, whose rows it makes up as they are asked for."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = json.dumps(self.answer(self.rfile.read(int(self.headers.get("Content-Length", 0))))).encode()
        self.send_response(200)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def answer(self, sent):
        if "/token" in self.path:
            return {"access_token": "bench-token-0123456789abcdef"}
        if "/Entities" in self.path:
            return [{"Name": "Movement", "TableName": "Movements"}]
        if "/EntityProperties" in self.path:
            return [{"Name": name, "DataType": kind, "IsPrimaryKey": name == "Id"} for name, kind in FIELDS.items()]
        if "/QueryScalarExecute" in self.path:
            return {"Value": self.server.rows}
        if "/QueryExecute" not in self.path:
            return {"entities": []}
        query = json.loads(sent)
        after = re.search(r'new Guid\("(.+?)"\)', query["Expression"])
        numbers = range(UUID(after[1]).int if after else 0, self.server.rows)
        if "Descending" in query["Expression"]:
            numbers = numbers[::-1]
        skip = re.search(r"\.Skip\((\d+)\)", query["Expression"])
        numbers = numbers[int(skip[1]) if skip else 0 :][: query["Take"]]
        return {"Table": {"Rows": [{"Values": movement(number)} for number in numbers]}}

    def log_message(self, *_):
        pass


@contextmanager
def serving(rows):
    with ThreadingHTTPServer(("127.0.0.1", 0), Tenant) as server:
        server.rows = rows
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def dump(folder, rows, mask=()):
    """The CPU seconds and the peak megabytes of the whole command."""
    (folder / "dumps/d.wmsdump").unlink(missing_ok=True)
    with serving(rows) as url:
        settings = {"url": url, "tenant": "BENCH", "username": "bench", "password_env": "BENCH_PASSWORD", "mask": mask}
        lines = [f"{name} = {json.dumps(value)}" for name, value in settings.items()]
        (folder / "wmsdiag.toml").write_text("\n".join(["[profiles.bench]", *lines]))
        command = [*WMSDIAG, "dump", "d", "--entity", "Movement", "--max-rows", str(LARGE)]
        # The masking key, and the note of where the password has gone, go into the folder too.
        folders = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"), str(folder))
        environment = os.environ | folders | {"BENCH_PASSWORD": "bench-password"}
        seconds, megabytes, _ = usage(command, folder, environment)
    table = Dump.open(folder / "dumps/d.wmsdump").entities["Movement"]
    assert (table.coverage, table.rows) == ("complete", rows)
    return seconds, megabytes


def measure(folder):
    start, _ = dump(folder, 0)
    for work, mask in (("`dump` of a million rows, in CPU time", []), ("The same with a masked field", ["*Name"])):
        (small, small_peak), (large, peak) = (dump(folder, rows, mask) for rows in (SMALL, LARGE))
        ratio = (large - start) / LARGE / ((small - start) / SMALL)
        yield Row(work, shown(large), f"100,000 rows: {shown(small)}", f"{ratio:.2f}x a row", "flat", ratio <= 1.25)
        yield Row("Its peak memory", f"{peak:.0f} MB", f"{small_peak:.0f} MB", "", "300 MB", peak <= 300)
