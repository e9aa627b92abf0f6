"""The demo tenant's HTTP app: its routes, login and token check."""

import secrets
from base64 import b64encode
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

import httpx
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from wmsdiag.demo import endpoints
from wmsdiag.demo.faults import NOT_FOUND_PAGE, DotNetError, in_french
from wmsdiag.demo.tenant import Tenant
from wmsdiag.demo.warehouse import DemoWarehouse
from wmsdiag.engine.app import API, LOGIN, json_response, reading_routes, route
from wmsdiag.engine.faults import QueryError


def create_app(tenant: Tenant) -> Starlette:
    routes = [
        *reading_routes(DemoWarehouse(tenant)),
        route("POST", f"{API}/GenericSearch/Search", partial(endpoints.search, tenant)),
        route("POST", f"{API}/CommandExecute", partial(endpoints.command, tenant)),
    ]
    login = Route(LOGIN, _login, methods=["POST"])
    app = Starlette(routes=[login, *map(_guarded, routes)], exception_handlers={404: _not_found})
    app.state.tenant = tenant
    return app


async def _login(request: Request) -> Response:
    tenant: Tenant = request.app.state.tenant
    tenant.logins += 1
    form = dict(parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True))
    client = b64encode(f"{tenant.client_id}:{tenant.client_secret}".encode()).decode()
    if request.headers.get("Authorization") != f"Basic {client}":
        return _refusal("invalid_client", "The client id or secret is incorrect.")
    if form.get("grant_type") != "password":
        return _refusal("unsupported_grant_type", "Only the password grant is supported.")
    given = [form.get(key) for key in ("username", "password", "tenant_code")]
    if given != [tenant.username, tenant.password, tenant.name]:
        return _refusal("invalid_grant", "The user name, password or tenant is incorrect.")
    token = secrets.token_urlsafe(96)
    tenant.tokens.add(token)
    return JSONResponse({"access_token": token, "token_type": "Bearer", "expires_in": 3600})


def _refusal(error: str, description: str) -> Response:
    return JSONResponse({"error": error, "error_description": description}, 400)


def _guarded(inner: Route) -> Route:
    """Wraps a route so that it demands a token, and reports its errors as a French .NET server does."""

    async def endpoint(request: Request) -> Response:
        tenant: Tenant = request.app.state.tenant
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or token not in tenant.tokens:
            denial = {"Message": "L'autorisation a été refusée pour cette demande."}
            return JSONResponse(denial, 401, {"WWW-Authenticate": "Bearer"})
        try:
            if request.method == "POST":
                failure = _failure_on_purpose(await request.json())
                if failure:
                    return failure
            response: Response = await inner.endpoint(request)
            return response
        except QueryError as error:
            return json_response(in_french(error).serialized(), 500)
        except DotNetError as error:
            return json_response(error.serialized(), 500)
        except ValueError:
            return json_response({"Message": "La demande n'est pas valide."}, 400)

    return Route(inner.path, endpoint, methods=inner.methods)


def _failure_on_purpose(sent: Any) -> Response | None:
    """Fails if a search or a command is named after an error, so that users can see each one. See docs/tools.md."""
    match sent:
        case {"Query": word} | [{"Name": word}]:
            return _failure_named(word)
    return None


def _failure_named(word: object) -> Response | None:
    match word:
        case "demo:no-connection":
            raise httpx.ConnectError("the demo tenant was asked not to accept the connection")
        case "demo:error-page":
            return HTMLResponse("<html><head><title>500 - Erreur interne au serveur.</title></head></html>", 500)
        case "demo:gateway":
            return json_response({"Message": "Le serveur en amont n'a pas répondu."}, 502)
        case "demo:timeout":
            raise httpx.ReadTimeout("the demo tenant was asked not to answer")
        case "demo:failed":
            return json_response([{"Succeeded": False, "Message": "La commande n'a pas abouti."}], 200)
        case "demo:forbidden":
            return json_response({"Message": "L'accès à cet index est refusé."}, 403)
        case "demo:login-page":
            return HTMLResponse("<html><head><title>Connexion</title></head></html>")
    return None


def _not_found(request: Request, error: Exception) -> Response:
    return HTMLResponse(NOT_FOUND_PAGE, 404)
