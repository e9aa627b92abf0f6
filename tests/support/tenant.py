"""The demo tenant on a real loopback socket, behind a front that can misbehave."""

import asyncio
import json
import socket
import struct
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from wmsdiag.demo.app import create_app
from wmsdiag.demo.tenant import Tenant

PASSWORD = 'p@ss "w\\örd+/=&42'
CLIENT_SECRET = "client-s3cret/+=="


@dataclass
class Seen:
    """A request. A rule may change `path` and `body` before the tenant gets it."""

    method: str
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Connection(BaseHTTPRequestHandler):
    """What a rule is handed."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.seen = Seen(self.command, self.path, {key.lower(): value for key, value in self.headers.items()}, body)
        with suppress(OSError):
            self.server.front.handle(self)

    do_POST = do_PUT = do_DELETE = do_GET

    def reply(self, status, body=b"", headers=None):
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), "Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def ask_tenant(self):
        async def ask(seen):
            headers = {name: seen.headers[name] for name in ("authorization", "content-type") if name in seen.headers}
            request = httpx.Request(seen.method, f"http://wms.example{seen.path}", headers=headers, content=seen.body)
            response = await httpx.ASGITransport(self.server.front.app).handle_async_request(request)
            await response.aread()
            return response

        with self.server.front.lock:
            return asyncio.run(ask(self.seen))

    def pass_on(self, headers=None):
        answer = self.ask_tenant()
        self.reply(
            answer.status_code, answer.content, {"Content-Type": answer.headers["content-type"], **(headers or {})}
        )

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close_connection = True
        self.rfile.close()
        self.connection.close()

    def stall(self):
        self.server.front.stopping.wait()
        self.close_connection = True

    def log_message(self, *_):
        pass


class LiveTenant:
    """`data` is the Tenant, `seen` the requests, and `on` sets a rule."""

    def __init__(self, name="ACME", tls=None):
        self.data = Tenant()
        self.data.name, self.data.username, self.data.client_id = name, "admin", "support-client"
        self.data.password, self.data.client_secret = PASSWORD, CLIENT_SECRET
        self.app = create_app(self.data)
        self.seen, self.rules = [], []
        self.lock, self.stopping = threading.Lock(), threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Connection)
        self._server.front, self._server.block_on_close = self, False
        self._server.handle_error = lambda *_: None
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def on(self, path, rule, times=None):
        """Hands requests whose path holds `path` to `rule(connection)`. The first rule set goes first."""
        self.rules.append([path, rule, times])

    def answer(self, path, status, body=b"", headers=None, times=None):
        self.on(path, lambda connection: connection.reply(status, body, headers), times)

    def requests(self, path):
        return [seen for seen in self.seen if path in seen.path]

    def expressions(self):
        return [seen.json["Expression"] for seen in self.requests("/Query")]

    def handle(self, connection):
        if self.stopping.is_set():
            return connection.reset()
        with self.lock:
            self.seen.append(connection.seen)
            rule = next((rule for rule in self.rules if rule[0] in connection.seen.path and rule[2] != 0), None)
            if rule and rule[2]:
                rule[2] -= 1
        return rule[1](connection) if rule else connection.pass_on()

    def stop(self):
        if not self.stopping.is_set():
            self.stopping.set()
            self._server.shutdown()
            self._server.server_close()

    def profile(self, name="acme", extra=""):
        """Its table in a config file. The `isolated` fixture sets the two variables."""
        return (
            f'[profiles.{name}]\nurl = "{self.url}"\ntenant = "{self.data.name}"\nusername = "admin"\n'
            f'client_id = "support-client"\npassword_env = "TEST_PASSWORD"\n'
            f'client_secret_env = "TEST_SECRET"\n{extra}\n'
        )
