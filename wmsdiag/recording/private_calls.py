"""Applies the policy to one call, so that its new arguments lead to its new requests and it still replays."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from wmsdiag.base import jsontext
from wmsdiag.base.jsontext import Object, loads_or_text, map_strings
from wmsdiag.linq.syntax import EXPRESSION
from wmsdiag.linq.tables import Field, Table
from wmsdiag.logs.capture.recorded import LOG_FILES, with_texts
from wmsdiag.privacy import replies
from wmsdiag.privacy.arguments import PrivateArguments
from wmsdiag.privacy.declarations import CustomerData, Holds
from wmsdiag.privacy.parameters import UNNAMED
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.queries import tables_in
from wmsdiag.privacy.secrets import Secrets
from wmsdiag.privacy.stated_rows import StatedRows
from wmsdiag.recording import requests
from wmsdiag.recording.calls import PrivateCall
from wmsdiag.recording.contents import rows_in
from wmsdiag.recording.data_files.side_calls import readings
from wmsdiag.recording.interactions import DATA_FILE, SAVED_QUERY, Exchange, Interaction, Request, SideCall, exchanges
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.contract import CATALOGUES, Contract, Endpoint
from wmsdiag.wms.parameters import OVERRIDES, PARAMETERS


def private_call(
    policy: Policy, call: PrivateCall, tool: CustomerData | None, contracts: Mapping[str, Contract]
) -> PrivateCall:
    """Returns a call as it may be stored.

    `tool` is None for another client's request, and for a tool of another server. `contracts` is by profile.
    """
    # Replies go first: what they hold decides what else is hidden.
    interactions = private_replies(policy, call.interactions, contracts)
    if readings(interactions):
        interactions = _with_private_files(policy, call.interactions, interactions, contracts)
    sent = [each for each in exchanges(interactions) if _carries_data(each.request)]
    answers = replies.Replies(_data_replies(call.interactions), _data_replies(interactions))
    failed = call.error is not None
    tool = _as_it_was_called(tool, interactions)
    arguments = PrivateArguments(policy, tool, call.args, answers, refused=failed and not sent, failed=failed)
    for exchange in sent:
        is_rejected = not exchange.response.is_success and not exchange.response.failure
        for expression in expressions_of(exchange.request):
            arguments.expressions.add(expression, failed=is_rejected)
    for each in interactions:
        if isinstance(each, SideCall) and each.kind == SAVED_QUERY and each.answer:
            arguments.expressions.add(each.answer["expression"], failed=failed and not sent, is_written=True)
    args = arguments.arguments()
    interactions = [_with_private_request(policy, each, arguments, is_ours=tool is not None) for each in interactions]
    rows = StatedRows(policy, [expression for each in sent for expression in expressions_of(each.request)])
    behaviours = {key: _behaviour(policy, stated, tool, rows) for key, stated in call.behaviours.items()}
    return replace(call, args=args, interactions=interactions, behaviours=behaviours)


def private_replies(
    policy: Policy, interactions: list[Interaction], contracts: Mapping[str, Contract]
) -> list[Interaction]:
    """Returns the interactions with their replies and log files as they may be stored."""
    _learn_catalogues(policy, interactions, contracts)
    private = list(interactions)
    # The parameters go first, because only they tell which of their overrides are secrets.
    for index in sorted(
        range(len(private)), key=lambda index: PARAMETERS not in _entities_read(policy, private[index])
    ):
        each = private[index]
        if isinstance(each, Exchange):
            private[index] = _with_private_reply(policy, each, contracts[str(each.profile)])
        else:
            private[index] = _with_private_answer(policy, each)
    return private


def has_unnamed_parameters(interactions: list[Interaction], contracts: Mapping[str, Contract]) -> bool:
    """Returns whether a reply has the value of a parameter that none names, so that it might be a secret."""
    trial = Policy([], Secrets())
    _learn_catalogues(trial, interactions, contracts)
    queries = [each for each in interactions if _entities_read(trial, each) & {PARAMETERS, OVERRIDES}]
    private_replies(trial, queries, contracts)
    return UNNAMED in trial.account.redacted


def expressions_of(request: Request) -> list[str]:
    return [text for text in _texts_of(request) if EXPRESSION.search(text)]


def _as_it_was_called(tool: CustomerData | None, interactions: list[Interaction]) -> CustomerData | None:
    """Adds the parameters that a saved query had at the time, since its file may have changed or gone."""
    for each in interactions:
        if isinstance(each, SideCall) and each.kind == SAVED_QUERY:
            tool = tool or CustomerData({})
            given = dict.fromkeys(each.question["arguments"], Holds.VALUE)
            tool = replace(tool, arguments={**tool.arguments, **given})
    return tool


def _learn_catalogues(policy: Policy, interactions: list[Interaction], contracts: Mapping[str, Contract]) -> None:
    for exchange in sorted(exchanges(interactions), key=lambda each: each.request.endpoint != "entities"):
        if exchange.request.endpoint in CATALOGUES and exchange.response.is_success:
            _learn_schema(policy, exchange, contracts[str(exchange.profile)][exchange.request.endpoint])


def _learn_schema(policy: Policy, exchange: Exchange, endpoint: Endpoint) -> None:
    items = []
    for item in endpoint.items(loads_or_text(exchange.response.text)) or ():
        parts = {part: endpoint.find(item, part, None) for part in endpoint.reply if part != "at"}
        policy.add_schema_names(each for each in parts.values() if isinstance(each, str))
        if isinstance(parts["name"], str):
            items.append(parts)
    if endpoint.name == "entities":
        policy.schema.add_entities(Entity(item["name"], str(item["table_name"])) for item in items)
    elif endpoint.name == "fields":
        asked = {*_texts_of(exchange.request), *exchange.request.path.split("/")}
        fields = tuple(Field(item["name"], str(item["type"]), item["key"] is True) for item in items)
        for entity in list(policy.schema.entities.values()):
            if entity.name in asked:
                policy.add_table(entity, Table(entity.table_name, fields))


def _entities_read(policy: Policy, interaction: Interaction) -> set[str]:
    if not isinstance(interaction, Exchange):
        return set()
    return {policy.schema.entity(table).name for table in tables_in(expressions_of(interaction.request))}


def _with_private_reply(policy: Policy, exchange: Exchange, contract: Contract) -> Exchange:
    request = exchange.request
    response = exchange.response
    if not response.is_success:
        text = replies.error_body(policy, response.text)
    elif request.endpoint in ("token", "entities", "fields"):
        return exchange
    elif _carries_data(request):
        text = replies.data_reply(policy, response.text, contract.get(request.endpoint or ""), expressions_of(request))
    else:
        text = replies.dictionary_reply(policy, response.text)
    headers = dict(response.headers)
    if "location" in headers:
        headers["location"] = policy.text(headers["location"])
    return replace(exchange, response=replace(response, text=text, headers=headers))


def _with_private_answer(policy: Policy, call: SideCall) -> SideCall:
    answer = call.answer
    if answer and call.kind == LOG_FILES:
        answer = with_texts(answer, policy.log_text)
    return replace(call, answer=answer, error=_private_error(policy, call))


def _private_error(policy: Policy, call: SideCall) -> Object | None:
    if not call.error:
        return None
    error: Object = map_strings(call.error, policy.text)
    return error | {"code": call.error["code"]}


def _with_private_files(
    policy: Policy, raw: list[Interaction], private: list[Interaction], contracts: Mapping[str, Contract]
) -> list[Interaction]:
    """Applies the policy to the data files among `private`, in which the replies have been through it."""
    # Here, so that only a call that has read a file waits for them.
    from wmsdiag.recording.data_files.keys import ReadRows
    from wmsdiag.recording.data_files.private_copy import with_private_copy

    read = []
    for before, after in zip(exchanges(raw), exchanges(private), strict=True):
        if before.request.endpoint == "query":
            endpoint = contracts[str(before.profile)]["query"]
            rows = rows_in(before.response, endpoint) or []
            hidden = rows if after.response == before.response else rows_in(after.response, endpoint) or []
            if len(rows) == len(hidden):
                read.append(ReadRows(expressions_of(before.request), rows, hidden))
    interactions = list(private)
    for index, each in enumerate(interactions):
        if isinstance(each, SideCall) and each.kind == DATA_FILE:
            copy = with_private_copy(policy, each, read)
            interactions[index] = replace(copy, error=_private_error(policy, copy))
    return interactions


def _with_private_request(
    policy: Policy, interaction: Interaction, arguments: PrivateArguments, *, is_ours: bool
) -> Interaction:
    if isinstance(interaction, SideCall) and interaction.kind == SAVED_QUERY:
        return _with_private_expression(interaction, arguments)
    if isinstance(interaction, SideCall) and interaction.kind == DATA_FILE:
        # The rest are names, of columns and of the schema.
        texts = {key: arguments.sent(text) for key, text in interaction.question.items() if key in ("file", "sheet")}
        return replace(interaction, question=interaction.question | texts)
    if isinstance(interaction, SideCall):
        question = arguments.sent(interaction.question)
        if interaction.kind == LOG_FILES and question.get("query"):
            # A trace asks the logs for codes that it has found in rows.
            question["query"] = policy.text(question["query"])
        return replace(interaction, question=policy.secrets.redact_json(question))
    request = interaction.request
    if request.is_login:
        return interaction

    def edit(sent: Any) -> Any:
        if _carries_data(request):
            sent = arguments.sent(sent)
        # Another client may name fields in its requests, in ways that no declaration tells.
        if _carries_data(request) and not is_ours:
            sent = policy.field("", sent)
        elif request.endpoint is None:
            sent = policy.element(sent)
        return sent

    edited = requests.edited(request, query=edit, body=edit)
    target, body = policy.secrets.redact_json([edited.target, edited.body])
    if request.endpoint is None:
        path, mark, query = target.partition("?")
        target = policy.text(path) + mark + query
    return replace(interaction, request=replace(edited, target=target, body=body))


def _with_private_expression(call: SideCall, arguments: PrivateArguments) -> SideCall:
    """Marks an expression that has changed. Its file may hold the real value, so a replay cannot write it again."""
    given = {}
    for name, value in call.question["arguments"].items():
        hidden = arguments.value(name, value)
        given[name] = hidden if isinstance(hidden, bool) else str(hidden)
    answer = dict(call.answer or {})
    if (expression := arguments.sent(answer["expression"])) != answer["expression"]:
        answer = {"expression": expression, "masked": True}
    return replace(call, question=call.question | {"arguments": given}, answer=answer)


def _behaviour(policy: Policy, stated: Object, tool: CustomerData | None, rows: StatedRows) -> Object:
    """Returns an `expect` or a `symptom` as it may be stored."""
    private = dict(stated)
    # A stated row may be one that never came, so its values have not been seen.
    row_keys = set(tool.rows if tool else ())
    if "result" in stated:
        private["result"] = _with_private_rows(stated["result"], row_keys, rows)
    if "items" in stated:
        private["items"] = dict(stated["items"])
        for key in stated["items"].keys() & {"every", "none", "first"}:
            row = stated["items"][key]
            private["items"][key] = rows.hidden([row])[0] if "items" in row_keys else row
            private["items"][key] = map_strings(private["items"][key], policy.text)
    for key in private.keys() - {"error", "items"}:
        private[key] = map_strings(private[key], policy.text)
    return private


def _with_private_rows(result: Object, row_keys: set[str], rows: StatedRows) -> Object:
    private = dict(result)
    for key in result.keys() & row_keys:
        private[key] = rows.hidden(result[key])
    if isinstance(result.get("ne"), dict):
        private["ne"] = _with_private_rows(result["ne"], row_keys, rows)
    return private


def _data_replies(interactions: list[Interaction]) -> list[str]:
    answered = [each for each in exchanges(interactions) if each.response.is_success]
    return [each.response.text for each in answered if _carries_data(each.request)]


def _carries_data(request: Request) -> bool:
    """True if the reply may hold customer data. Outside the contract, all but a catalogue is taken to."""
    if request.endpoint:
        return request.endpoint not in ("token", *CATALOGUES)
    return "Context." in request.key or not re.search(r"metadata|/ad/|dictionary", request.path, re.IGNORECASE)


def _texts_of(request: Request) -> list[str]:
    """Returns every text in the query and the body."""
    found: list[str] = []

    def collect(sent: Any) -> Any:
        found.extend(jsontext.strings(sent))
        return sent

    requests.edited(request, query=collect, body=collect)
    return found
