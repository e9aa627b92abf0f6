"""The demo tenant's HTTP app: its routes, login and token check."""

import secrets
from base64 import b64encode
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl

import httpx
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from wmsdiag.demo import endpoints
from wmsdiag.demo.csharp.values import to_json
from wmsdiag.demo.faults import NOT_FOUND_PAGE, DotNetError
from wmsdiag.demo.tenant import Tenant

_API = "/ApplicationService/api"


def create_app(tenant: Tenant) -> Starlette:
    routes = [
        Route("/EasySts/oauth/token", _login, methods=["POST"]),
        _guarded("GET", f"{_API}/Metadata/Entities", endpoints.entities),
        _guarded("GET", f"{_API}/Metadata/EntityProperties", endpoints.fields),
        _guarded("POST", f"{_API}/QueryExecute", endpoints.query),
        _guarded("POST", f"{_API}/QueryScalarExecute", endpoints.scalar),
        _guarded("POST", f"{_API}/GenericSearch/Search", endpoints.search),
        _guarded("POST", f"{_API}/CommandExecute", endpoints.command),
        _guarded("POST", "/AD/api/{kind}/GetByApplication", endpoints.dictionary),
    ]
    app = Starlette(routes=routes, exception_handlers={404: _not_found})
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


def _guarded(method: str, path: str, answer: Callable[..., Any]) -> Route:
    """A route that wants a token, and gives `answer` the tenant, the query or JSON body, and the path's parameters."""

    async def endpoint(request: Request) -> Response:
        tenant: Tenant = request.app.state.tenant
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or token not in tenant.tokens:
            denial = {"Message": "L'autorisation a été refusée pour cette demande."}
            return JSONResponse(denial, 401, {"WWW-Authenticate": "Bearer"})
        try:
            sent = await request.json() if method == "POST" else dict(request.query_params)
            if trouble := _trouble(sent):
                return trouble
            return _json(answer(tenant, sent, **request.path_params))
        except DotNetError as error:
            return _json(error.serialized(), 500)
        except ValueError:
            return _json({"Message": "La demande n'est pas valide."}, 400)

    return Route(path, endpoint, methods=[method])


def _trouble(sent: Any) -> Response | None:
    """A search for one of these words, or a command of that name, shows an error that has no other cause here."""
    match sent:
        case {"Query": word} | [{"Name": word}]:
            pass
        case _:
            return None
    match word:
        case "demo:no-connection":
            raise httpx.ConnectError("the demo tenant was asked not to accept the connection")
        case "demo:error-page":
            return HTMLResponse("<html><head><title>500 - Erreur interne au serveur.</title></head></html>", 500)
        case "demo:gateway":
            return _json({"Message": "Le serveur en amont n'a pas répondu."}, 502)
        case "demo:timeout":
            raise httpx.ReadTimeout("the demo tenant was asked not to answer")
        case "demo:forbidden":
            return _json({"Message": "L'accès à cet index est refusé."}, 403)
        case "demo:login-page":
            return HTMLResponse("<html><head><title>Connexion</title></head></html>")
    return None


def _json(content: object, status: int = 200) -> Response:
    # Half a surrogate pair has no UTF-8 form, but its backslash escape is valid JSON.
    body = to_json(content).encode(errors="backslashreplace")
    return Response(body, status, media_type="application/json; charset=utf-8")


def _not_found(request: Request, error: Exception) -> Response:
    return HTMLResponse(NOT_FOUND_PAGE, 404)
