"""Tells which of another client's requests are known to only read, so that the proxy can hold back the rest.

Within the wire contract, every endpoint but that of commands reads, and a query has to pass the read-only guard.
Outside it, a request is judged by its method and by the words of its path and parameters. Those words are a list, so a
GET that changes data under another word passes.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import parse_qsl

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import clip, loads_or_text
from wmsdiag.config.profiles import ReplaySettings
from wmsdiag.linq import guard
from wmsdiag.linq.syntax import EXPRESSION
from wmsdiag.recording import path_words
from wmsdiag.recording.interactions import Request
from wmsdiag.wms.contract import COMMAND_NAME, Contract, Endpoint, default_contract, endpoint_of

# A key of the query or the body, in lower case and without punctuation, and one of its values.
Field = tuple[str, Any]

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_OVERRIDE_HEADER = re.compile(r"x-(http-)?method.*", re.IGNORECASE)
_OVERRIDE_KEYS = ("xhttpmethod", "xhttpmethodoverride", "xmethodoverride")
_OVERRIDE_IN_A_FIELD = re.compile(r"(?i)(^|[&\"])(_|%5f)method(=|\")")
_ACTION_KEYS = ("action", "cmd", "command", "do", "handler", "method", "op", "operation")
_EXPRESSION_KEYS = ("expression", "linq")
# All that a query needs to say. Any other key may be what to do with the rows.
_QUERY_KEYS = frozenset(
    """
    application applicationname expression inlinecount limit linq offset orderby page pagesize query querytype select
    skip take tenant tenantcode top
    """.split()  # noqa: SIM905
)
_READING = ("0", "reading", "none", "")


def doubt_about(request: Request, header_names: Iterable[str], contract: Contract) -> str | None:
    """Returns why the request may change something, or None if it is known to read or to log in."""
    if contract["command"].path_pattern.fullmatch(request.path):
        return "it is a command"
    fields = _fields(request)
    if _overrides_method(request, header_names, fields):
        return "it asks to be taken for another method"
    if re.search(r"[;?#\x00-\x1f]", request.path):
        return "its path could be read in several ways"
    endpoint = endpoint_of(contract, request.method, request.path)
    if endpoint is None:
        return _doubt_about_unknown(request, fields)
    if "expression" in endpoint.placeholders:
        return _doubt_about_query(fields, endpoint)
    return None


def _overrides_method(request: Request, header_names: Iterable[str], fields: list[Field]) -> bool:
    if any(_OVERRIDE_HEADER.fullmatch(name) for name in header_names):
        return True
    if any(key in _OVERRIDE_KEYS for key, _ in fields):
        return True
    return any(_OVERRIDE_IN_A_FIELD.search(text) for text in (request.target.partition("?")[2], request.body))


def _doubt_about_unknown(request: Request, fields: list[Field]) -> str | None:
    """Judges a request that the contract does not list, where the tenant's real reads may well be."""
    if request.method not in (*_SAFE_METHODS, "POST"):
        return f"{clip(request.method, 20)} is not a method that reads"
    texts = [value for _, value in fields if isinstance(value, str)]
    # A login's password can be any text.
    is_login = request.is_login and path_words.names_a_login(request.path)
    if not is_login and any(COMMAND_NAME.search(text) for text in texts):
        return "it names a command"
    actions = [str(value) for key, value in fields if key in _ACTION_KEYS]
    named = "/".join([request.path, *actions])
    is_query = not is_login and bool(_expressions(fields, _EXPRESSION_KEYS))
    if word := path_words.action_in(named, is_query=is_query):
        return f"it names the action `{word}`"
    for key, _ in fields:
        if path_words.is_an_action(key):
            return f"its parameter `{clip(key, 40)}` names an action"
    is_safe = request.method in _SAFE_METHODS
    if is_query:
        if not is_safe and not _is_only_a_query(request, fields):
            return "it holds an expression, but its endpoint is not known to only run it"
        return _doubt_about_query(fields, None)
    if is_login or _asks_for_elements(request) or path_words.names_a_read(request.path):
        return None
    if is_safe and (path_words.names_metadata(request.path) or not _is_below_a_service(request.path)):
        return None
    return "its endpoint is not known to read"


def _is_only_a_query(request: Request, fields: list[Field]) -> bool:
    """False for a request that may store its expression, or change the rows that it selects."""
    if path_words.names_a_query(request.path):
        return True
    for key, value in fields:
        # A null says nothing, and a tenant may have a key of its own for the query's type.
        if key not in _QUERY_KEYS and value not in (None, "Reading"):
            return False
    return not path_words.names_records_of_changes(request.path)


def _is_below_a_service(path: str) -> bool:
    """True for a path of the WMS's own services, which name an action whatever the method."""
    services = {each.path.split("/")[1].lower() for each in default_contract().values()}
    return path.lstrip("/").partition("/")[0].lower() in services


def _asks_for_elements(request: Request) -> bool:
    """True for the body of a dictionary request: the application, the tenant, and two numbers that choose a page."""
    match loads_or_text(request.body):
        case [str(application), str(), int(), int()]:
            return application == ReplaySettings().application
    return False


def _doubt_about_query(fields: list[Field], endpoint: Endpoint | None) -> str | None:
    declared = list(_leaves("", endpoint.body)) if endpoint else []
    for key, value in fields:
        is_declared = (key, value) in declared
        spelling = str(value).strip().lower()
        if spelling == "writing" or (key == "querytype" and spelling not in _READING and not is_declared):
            return "its query type is not Reading"
    keys = [*_EXPRESSION_KEYS, *(key for key, template in declared if "{expression}" in str(template))]
    expressions = _expressions(fields, keys)
    if not expressions:
        return "no expression can be found in it"
    for _, value in fields:
        # A parameter such as `Select` is compiled too.
        if isinstance(value, str) and value not in expressions and re.search(r"\(|=>", value):
            expressions.append(f"Context.Rows.Select({value})")
    if not all(_is_read_only(each) for each in expressions):
        return "its expression is not one that wmsdiag knows to be read-only"
    return None


def _expressions(fields: list[Field], keys: Iterable[str]) -> list[str]:
    return [value for key, value in fields if isinstance(value, str) and (key in keys or EXPRESSION.search(value))]


def _is_read_only(expression: str) -> bool:
    try:
        guard.check_read_only(expression)
    except ToolError:
        return False
    return True


def _fields(request: Request) -> list[Field]:
    """Lists every value that was sent. A key that comes twice is listed twice, since a server may take either."""
    fields = list(_leaves("", tuple(parse_qsl(request.target.partition("?")[2]))))
    try:
        return [*fields, *_leaves("", json.loads(request.body, object_pairs_hook=tuple))]
    except (ValueError, RecursionError):
        if request.is_form or not request.body:
            return [*fields, *_leaves("", tuple(parse_qsl(request.body)))]
        # A lenient server may find anything in a body that we cannot parse, so it has to pass as an expression.
        return [*fields, ("expression", request.body)]


def _leaves(key: str, value: Any) -> Iterator[Field]:
    """Walks JSON in which an object is a dict, or a tuple of its pairs."""
    if isinstance(value, dict):
        value = tuple(value.items())
    if isinstance(value, tuple):
        for name, member in value:
            yield from _leaves(re.sub(r"[^a-z]", "", name.lower()), member)
    elif isinstance(value, list):
        for member in value:
            yield from _leaves(key, member)
    else:
        yield key, value
