"""An offline tenant's HTTP app: the wire contract's reading routes over a warehouse."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from wmsdiag.engine import endpoints
from wmsdiag.engine.csharp.limits import QueryDeadline
from wmsdiag.engine.endpoints import Warehouse
from wmsdiag.engine.faults import QueryError
from wmsdiag.engine.wire import to_json

__all__ = ["API", "LOGIN", "Warehouse", "create_app", "json_response", "reading_routes", "route"]

API = "/ApplicationService/api"
LOGIN = "/EasySts/oauth/token"


def create_app(warehouse: Warehouse, *more: Route) -> Starlette:
    """Creates a tenant that takes any login, and whose errors are in English. Routes in `more` go before its own."""

    async def login(request: Request) -> Response:
        return json_response({"access_token": "offline-tenant-token", "token_type": "Bearer"})

    routes = [Route(LOGIN, login, methods=["POST"]), *more, *reading_routes(warehouse)]
    return Starlette(routes=routes, exception_handlers={QueryError: _failed, ValueError: _malformed})


def reading_routes(warehouse: Warehouse) -> list[Route]:
    """Returns the routes that read. They raise QueryError and ValueError, which the app must turn into replies."""
    # One thread keeps the event loop free, and the answers in the order of their requests.
    worker = ThreadPoolExecutor(1, "wmsdiag-query")

    async def in_worker(answer: Callable[[Warehouse, Any, QueryDeadline], Any], request: Request) -> Response:
        deadline = QueryDeadline()
        job = partial(copy_context().run, answer, warehouse, await request.json(), deadline)
        try:
            return json_response(await asyncio.get_running_loop().run_in_executor(worker, job))
        finally:
            deadline.cancel()

    def query_route(path: str, answer: Callable[[Warehouse, Any, QueryDeadline], Any]) -> Route:
        return Route(path, partial(in_worker, answer), methods=["POST"])

    return [
        route("GET", f"{API}/Metadata/Entities", partial(endpoints.entities, warehouse)),
        route("GET", f"{API}/Metadata/EntityProperties", partial(endpoints.fields, warehouse)),
        query_route(f"{API}/QueryExecute", endpoints.query),
        query_route(f"{API}/QueryScalarExecute", endpoints.scalar),
        route("POST", "/AD/api/{kind}/GetByApplication", partial(endpoints.dictionary, warehouse)),
    ]


def route(method: str, path: str, answer: Callable[..., Any]) -> Route:
    """Returns a route that gives `answer` the query or the JSON body, and the path's parameters."""

    async def endpoint(request: Request) -> Response:
        sent = await request.json() if method == "POST" else dict(request.query_params)
        return json_response(answer(sent, **request.path_params))

    return Route(path, endpoint, methods=[method])


def json_response(content: object, status: int = 200) -> Response:
    return Response(to_json(content), status, media_type="application/json; charset=utf-8")


async def _failed(request: Request, error: Exception) -> Response:
    assert isinstance(error, QueryError)
    return json_response({"ClassName": f"System.{error.class_name}", "Message": str(error)}, 500)


async def _malformed(request: Request, error: Exception) -> Response:
    return json_response({"Message": "The request is not valid."}, 400)
