"""Masks one call, so that its masked arguments lead to its masked requests and the recording still replays."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from wmsdiag.base import jsontext
from wmsdiag.base.jsontext import Object, loads_or_text, map_strings, with_part
from wmsdiag.linq import strings
from wmsdiag.linq.syntax import EXPRESSION, CSharpSyntaxError
from wmsdiag.privacy.arguments import ArgumentMasker
from wmsdiag.privacy.declarations import CustomerData
from wmsdiag.privacy.masking import REFERENCE_KEYS, Masker
from wmsdiag.recording import requests
from wmsdiag.recording.calls import SanitizedCall
from wmsdiag.recording.interactions import Exchange, Interaction, Request, exchanges
from wmsdiag.recording.log_files import LOG_FILES, with_texts
from wmsdiag.wms.contract import CATALOGUES, Contract, Endpoint, unwrapped
from wmsdiag.wms.rows import column_names


def masked_call(
    call: SanitizedCall, tool: CustomerData | None, masker: Masker, contracts: Mapping[str, Contract]
) -> SanitizedCall:
    """`tool` is None for another client's request, and for a tool of another server. `contracts` is by profile."""
    for exchange in exchanges(call.interactions):
        _add_schema_names(exchange, masker, contracts[str(exchange.profile)])
    # Replies go first: what they hold decides what else is masked.
    interactions = [_with_masked_reply(each, masker, contracts[str(each.profile)]) for each in call.interactions]
    sent = [each for each in exchanges(interactions) if _carries_data(each.request)]
    arguments = ArgumentMasker(masker, tool, refused=call.error is not None and not sent)
    for exchange in sent:
        for expression in _expressions(exchange.request):
            arguments.add_expression(
                expression, failed=not exchange.response.is_success and not exchange.response.failure
            )
    args = arguments.mask(call.args)
    interactions = [_with_masked_request(each, arguments, is_ours=tool is not None) for each in interactions]
    return replace(call, args=args, interactions=interactions, expect=_masked_expect(call.expect, tool, masker))


def _add_schema_names(exchange: Exchange, masker: Masker, contract: Contract) -> None:
    if exchange.request.endpoint in CATALOGUES and exchange.response.is_success:
        endpoint = contract[exchange.request.endpoint]
        items = endpoint.items(loads_or_text(exchange.response.text)) or ()
        names = [endpoint.find(item, part, None) for item in items for part in endpoint.reply if part != "at"]
        masker.pseudonyms.add_schema_names(name for name in names if isinstance(name, str))


def _with_masked_reply(interaction: Interaction, masker: Masker, contract: Contract) -> Interaction:
    if not isinstance(interaction, Exchange):
        if interaction.answer and interaction.kind == LOG_FILES:
            return replace(interaction, answer=with_texts(interaction.answer, masker.pseudonyms.in_text))
        return interaction
    request, response = interaction.request, interaction.response
    if not response.is_success:
        text = _edited(response.text, masker.fields, otherwise=masker.in_text)
    elif not _carries_data(request):
        return interaction
    elif _may_return_masked_field(request, masker):
        text = _edited(response.text, masker.everything, otherwise=masker.unreadable)
    else:
        endpoint = contract.get(request.endpoint or "")
        text = response.text
        if '"$ref"' in text:
            text = _edited(text, masker.behind_references, otherwise=str)
        text = _edited(text, lambda reply: _masked_rows(reply, endpoint, masker), otherwise=masker.unreadable)
    headers = dict(response.headers)
    if "location" in headers:
        headers["location"] = masker.pseudonyms.in_text(headers["location"])
    return replace(interaction, response=replace(response, text=text, headers=headers))


def _masked_rows(reply: Any, endpoint: Endpoint | None, masker: Masker) -> Any:
    """Masks the rows of a reply by their fields, and everything else that it holds."""
    if endpoint is None or endpoint.name == "command":
        return [masker.row(each) for each in reply] if isinstance(reply, list) else masker.row(reply)
    if endpoint.name == "scalar":
        value = endpoint.find(reply, default=reply)
        is_plain = isinstance(value, str) and not value.lstrip().startswith(("{", "[", "<", '"'))
        return _around(reply, value, masker.fields if is_plain else masker.everything, masker)

    def masked_item(item: Any) -> Any:
        row = endpoint.find(item, "row", item) if "row" in endpoint.reply else item
        return _around(item, row, masked_row, masker)

    def masked_row(row: Any) -> Any:
        cells = unwrapped(row)
        if names and isinstance(cells, list) and len(cells) == len(names):
            return with_part(row, cells, list(masker.row(dict(zip(names, cells, strict=True))).values()))
        return masker.row(row)

    if (items := endpoint.items(reply)) is None:
        return masker.everything(reply)
    columns = endpoint.columns(reply)
    names = column_names(columns) if columns else None
    return _around(reply, items, lambda found: [masked_item(item) for item in found], masker, keep=names and columns)


def _around(whole: Any, part: Any, mask_part: Callable[[Any], Any], masker: Masker, keep: Any = None) -> Any:
    """Masks one part of a value in its own way, and all the text of the objects that wrap it, except `keep`."""
    if whole is part:
        return mask_part(part)
    if whole is keep:
        return whole
    if isinstance(whole, dict):
        return {
            key: each if key in REFERENCE_KEYS else _around(each, part, mask_part, masker, keep)
            for key, each in whole.items()
        }
    return masker.everything(whole)


def _with_masked_request(interaction: Interaction, arguments: ArgumentMasker, *, is_ours: bool) -> Interaction:
    if not isinstance(interaction, Exchange):
        question = map_strings(interaction.question, arguments.as_in_arguments)
        if interaction.kind == LOG_FILES and question.get("query"):
            # A trace asks the logs for codes that it has found in rows.
            question["query"] = arguments.masker.pseudonyms.in_text(question["query"])
        return replace(interaction, question=question)
    if not _carries_data(interaction.request):
        return interaction

    def edit(sent: Any) -> Any:
        sent = map_strings(sent, arguments.as_sent)
        # Another client may name fields in its requests, in ways that no declaration tells.
        return sent if is_ours else arguments.masker.fields(sent)

    return replace(interaction, request=requests.edited(interaction.request, query=edit, body=edit))


def _masked_expect(expect: Object, tool: CustomerData | None, masker: Masker) -> Object:
    masked: Object = map_strings(expect, masker.pseudonyms.in_text)
    if "error" in expect:
        masked["error"] = expect["error"]
    # An expected row may be one that never came, so its values have not been seen.
    for key in (expect.get("result") or {}).keys() & set(tool.rows if tool else ()):
        rows = expect["result"][key]
        masked["result"][key] = [masker.row(row) for row in rows] if isinstance(rows, list) else masker.fields(rows)
    return masked


def _carries_data(request: Request) -> bool:
    """Another client may use paths outside the contract. There, all counts that does not look like a catalogue."""
    if request.endpoint:
        return request.endpoint not in ("token", *CATALOGUES)
    return "Context." in request.key or not re.search(r"metadata|/ad/|dictionary", request.path, re.IGNORECASE)


def _expressions(request: Request) -> list[str]:
    found: list[str] = []

    def collect(sent: Any) -> Any:
        found.extend(filter(EXPRESSION.search, jsontext.strings(sent)))
        return sent

    requests.edited(request, query=collect, body=collect)
    return found


def _may_return_masked_field(request: Request, masker: Masker) -> bool:
    """Whether a query picks out a masked field, which may then come back under any name, or none."""
    try:
        returned = [strings.returned_members(text) for text in _expressions(request)]
    except CSharpSyntaxError:
        return True
    return any(masker.covers(name) for names in returned for name in names)


def _edited(text: str, edit: Callable[[Any], Any], otherwise: Callable[[str], str]) -> str:
    with suppress(ValueError):
        return jsontext.edit(text, edit)
    return otherwise(text)
