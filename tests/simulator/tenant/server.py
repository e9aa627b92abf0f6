"""The endpoints of the wire contract."""

import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

import httpx

from tests.simulator.tenant import syntax
from tests.simulator.tenant.compiler import Compiler
from tests.simulator.tenant.errors import ServerError, SimulatorGapError
from tests.simulator.tenant.habits import Habits


@dataclass
class Tenant:
    """One simulated server."""

    code: str = "NORTE"
    tables: list = field(default_factory=list)
    habits: Habits = field(default_factory=Habits)
    # The elements of each kind, as they are sent. A kind that is not here answers 404.
    dictionary: dict = field(default_factory=dict)
    dictionary_page_cap: int | None = None
    # Each is given every request first. It may change the tenant, and may return a response to send instead.
    interceptors: list[Callable] = field(default_factory=list)
    requests: list = field(default_factory=list)
    # Decides where pages end early, and the order of ties.
    random: Random = field(default_factory=lambda: Random(0))
    # The first exception of the simulator's own, which the workspace raises once wmsdiag has answered.
    crash: Exception | None = None

    def serve(self, request):
        try:
            self.requests.append(request)
            for intercept in self.interceptors:
                if response := intercept(request):
                    return response
            return self._route(request)
        except ServerError as error:
            return httpx.Response(500, json=error.body)
        except httpx.TransportError:
            raise
        except Exception as error:
            error.add_note(f"The request: {request.method} {request.url.path} {request.content.decode()}")
            self.crash = self.crash or error
            raise

    def _route(self, request):
        has_expired = len(self.requests) >= (self.habits.token_expires_at or math.inf)
        token = "second-simulated-token" if has_expired else "first-simulated-token"
        if request.url.path == "/EasySts/oauth/token":
            return httpx.Response(200, json={"access_token": token, "token_type": "Bearer"})
        if request.headers.get("Authorization") != f"Bearer {token}":
            return httpx.Response(401)
        if len(self.requests) == self.habits.busy_at:
            return httpx.Response(503)
        match request.url.path.split("/")[1:]:
            case ["ApplicationService", "api", "Metadata", "Entities"]:
                entities = [{"Name": table.name, "TableName": table.table_name} for table in self.tables]
                return httpx.Response(200, json=entities)
            case ["ApplicationService", "api", "Metadata", "EntityProperties"]:
                return self._fields(request.url.params["entityName"])
            case ["ApplicationService", "api", "QueryExecute"]:
                return self._query(json.loads(request.content))
            case ["ApplicationService", "api", "QueryScalarExecute"]:
                return self._scalar(json.loads(request.content)["Expression"])
            case ["ApplicationService", "api", "GenericSearch", "Search"]:
                self._fail_if_broken("search")
                # The only index that has been seen on a real tenant was empty.
                return httpx.Response(200, json={"TotalDocuments": 0, "Documents": []})
            case ["AD", "api", kind, "GetByApplication"]:
                _, _, take, skip = json.loads(request.content)
                return self._elements(kind, take, skip)
        raise SimulatorGapError("An unknown endpoint")

    def _query(self, body):
        term = self._compile(body["Expression"])
        if term.type != "sequence":
            raise ServerError("System.InvalidCastException", "The expression does not give rows.")
        items = term.run({})
        if not self.habits.ignores_paging_parameters:
            items = items[body["Skip"] :][: body["Take"]]
        items = items[: self.habits.page_cap]
        if items and self.habits.has_short_pages and self.random.random() < 0.3:
            items = items[: self.random.randint(1, len(items))]
        columns = _columns_of(term.item)
        rows = [{"Values": self.habits.row_json(columns, item)} for item in items]
        return httpx.Response(200, json={"Table": {"Rows": rows}})

    def _scalar(self, expression):
        self._fail_if_broken("scalar")
        term = self._compile(expression)
        return httpx.Response(200, json={"Value": self.habits.cell_json(term.column, term.run({}))})

    def _compile(self, expression):
        return Compiler(self.habits.database, self.tables, self._scan).compile(syntax.parse(expression), {})

    def _scan(self, table):
        self._fail_if_broken(f"rows of {table.name}")
        if self.habits.shuffles_ties:
            return self.random.sample(table.rows, len(table.rows))
        return table.rows

    def _fail_if_broken(self, part):
        if part in self.habits.failing:
            raise ServerError("System.NullReferenceException", "Object reference not set to an instance of an object.")

    def _fields(self, entity):
        self._fail_if_broken(f"fields of {entity}")
        for table in self.tables:
            if table.name == entity:
                return httpx.Response(200, json=[_described(column) for column in table.columns])
        return httpx.Response(404)

    def _elements(self, kind, take, skip):
        if kind not in self.dictionary:
            return httpx.Response(404)
        take = min(take, self.dictionary_page_cap or take)
        return httpx.Response(200, json={"entities": self.dictionary[kind][skip : skip + take]})


def reads(request, table):
    """Returns whether a request is a query of this table."""
    return re.search(rf"Context\.{table.table_name}\b", request.content.decode()) is not None


def _columns_of(item):
    if item.table:
        return {column.name: column for column in item.table.columns}
    if item.type == "object":
        return {name: _columns_of(member) if member.table else member.column for name, member in item.members.items()}
    raise SimulatorGapError("The wire contract does not say how rows that are bare values are sent")


def _described(column):
    return {
        "Name": column.name,
        "DataType": column.type,
        "IsPrimaryKey": column.is_key,
        "IsRequiered": column.is_required or column.is_key,
        "Lenght": 0,
    }
