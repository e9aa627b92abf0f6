"""Passes an answer through the privacy policy."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from wmsdiag.base.calls import aside
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, map_strings, member
from wmsdiag.privacy.account import Account
from wmsdiag.privacy.arguments import PrivateArguments
from wmsdiag.privacy.patterns import Tables
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.queries import homes_in, origins_in, tables_in
from wmsdiag.privacy.replies import Replies
from wmsdiag.recording.interactions import Exchange
from wmsdiag.recording.private_calls import expressions_of, private_replies
from wmsdiag.reports.rows.answer import LEFT_OUT, Answer
from wmsdiag.reports.rows.items import Items
from wmsdiag.tools.budget import RowSource
from wmsdiag.tools.declaration import Tool
from wmsdiag.tools.logs import WindowArguments
from wmsdiag.tools.registry import TOOLS
from wmsdiag.tools.session import Session
from wmsdiag.wms.contract import contract_with
from wmsdiag.wms.parameters import OVERRIDES, read_parameters

# Where an item is about one field, these members have its values, whole or in a sentence.
_QUOTING = ("snippet", "values", "examples", "what", "time")
# The members of a result that are wmsdiag's own words.
_OURS = ("items", "warnings", "profile", "call_id", "coverage", "table_name")
# The policy does not look for a short value in free text, where it turns up by chance. These members of an item name a
# row or a node, so there it is no chance.
_NAMING = ("code", "link", "of", "row", "name", "from", "to", "source", "target", "members")
_MAX_SHORT = 8
_WORD = re.compile(r"\w+(?:[-./]\w+)*")


class PrivateAnswer:
    """Learns from a call's replies what is private, and then gives its answer as it may be written."""

    def __init__(self, tool: Tool, session: Session) -> None:
        self._tool = tool
        self._session = session
        profile = session.profile
        # The demo has no identity to replace, and its tenant's code is a word of its logs.
        is_private = not profile.has_made_up_data or profile.mask or profile.mask_personal
        session.pool.secrets.load()
        self._policy = Policy([profile] if is_private else [], session.pool.secrets)
        self._short_pseudonyms: dict[str, str] = {}
        self._policy.on_mask = self._note_if_short
        self._contracts = {name: contract_with(each.endpoints) for name, each in session.pool.profiles.items()}
        self._reads_logs = issubclass(tool.model, WindowArguments)
        self._knows_parameters = False
        # The first that the call sent, which show the field that each value of its arguments is compared with.
        self._expressions: list[str] = []

    async def learn(self, traffic: Sequence[Exchange]) -> None:
        """Takes note of the values that are hidden in the replies, to hide them wherever the answer quotes them."""
        policy = self._policy
        for entity, table in self._session.catalog.described.items():
            policy.add_table(entity, table)
        sent = []
        for exchange in traffic:
            expressions = expressions_of(exchange.request)
            sent += expressions
            tables = tables_in(expressions)
            if policy.are_parameters(tables):
                await self._learn_parameters()
            # Most tables have nothing to hide, and a pass through their replies would double the work.
            if policy.are_parameters(tables) or any(map(self._may_have_private_field, tables)):
                private_replies(policy, [exchange], self._contracts)
        self._expressions = self._expressions or sent

    def of(self, answer: Answer, source: RowSource | None, notices: Sequence[str]) -> Answer:
        """Returns the answer as it may be written, with a warning that names what is hidden in it."""
        learnt = Account()
        learnt.add(self._policy.account)
        self._policy.account.clear()
        items = Items()
        is_changed = False
        for batch in answer.items.batches():
            hidden = self._rows(batch, source) if source else self._items(batch, self._tables_of(answer.result))
            is_changed = is_changed or hidden != batch
            items.add(hidden)
        result = self._result(answer.result, source)
        is_changed = is_changed or result != answer.result
        said = []
        if is_changed:
            account = self._policy.account
            said = _sentences(account) or _sentences(learnt)
        warnings = [text if text in notices else self._policy.error(text) for text in answer.warnings]
        result["warnings"] = [*said, *warnings]
        return replace(answer, arguments=self._arguments(answer.arguments), result=result, items=items)

    def _note_if_short(self, pseudonym: Any, value: Any) -> None:
        if len(str(value)) <= _MAX_SHORT:
            self._short_pseudonyms[str(value)] = str(pseudonym)

    def _without_short_values(self, value: Any) -> Any:
        known = self._short_pseudonyms
        return map_strings(value, lambda text: _WORD.sub(lambda word: known.get(word[0], word[0]), text))

    async def _learn_parameters(self) -> None:
        """Reads the system parameters, since only they tell which of their overrides are secrets."""
        if self._knows_parameters:
            return
        self._knows_parameters = True
        # Without them, every value that could be a secret is redacted.
        with aside(), suppress(ToolError):
            table, parameters = await read_parameters(self._session.client, self._session.catalog)
            self._policy.rows([each.row for each in parameters], (table.name,))

    def _may_have_private_field(self, table_name: str) -> bool:
        schema = self._policy.schema
        table = schema.tables.get(schema.entity(table_name))
        return table is None or any(self._policy.may_hide(name, (table_name,)) for name in table.field_names)

    def _rows(self, rows: list[Object], source: RowSource) -> list[Object]:
        """Hides a tenant's rows. Each column has the masks of the field that it comes from."""
        policy = self._policy
        if source.expression:
            sent = [source.expression]
            return policy.rows(rows, tables_in(sent), origins_in(sent), homes_in(sent))
        if source.nested_columns:
            hidden: list[Object] = policy.element([self._nested(row, source) for row in rows])
            return hidden
        own: Tables = ()
        for name, (table, field) in source.columns.items():
            if name == field.name:
                own = (table.name,)
            elif policy.may_hide(field.name, (table.name,)) or policy.are_parameters((table.name,)):
                rows = [self._with_linked_hidden(row, name, field.name, table.name) for row in rows]
        if policy.are_parameters(own):
            rows = [self._with_overrides_hidden(row, own) for row in rows]
        return policy.rows(rows, own)

    def _nested(self, value: Any, source: RowSource) -> Any:
        """Hides the source's columns wherever an object in a value has them."""
        if isinstance(value, list):
            return [self._nested(each, source) for each in value]
        if not isinstance(value, dict):
            return value
        hidden = {}
        for key, part in value.items():
            if key not in source.columns or isinstance(part, dict | list):
                hidden[key] = self._nested(part, source)
                continue
            table, field = source.columns[key]
            hidden[key] = part
            if self._policy.may_hide(field.name, (table.name,)):
                hidden[key] = self._policy.field(field.name, part, (table.name,))
        return hidden

    def _with_linked_hidden(self, row: Object, column: str, field: str, table: str) -> Object:
        if column not in row:
            return row
        [hidden] = self._policy.fields_of_rows([{field: row[column]}], (table,))
        return row | {column: hidden[field]}

    def _with_overrides_hidden(self, parameter: Object, tables: Tables) -> Object:
        if not parameter.get("overrides"):
            return parameter
        code = {"ParameterCode": member(parameter, "Code")}
        of_overrides = self._tables_of({"entity": OVERRIDES}) or tables
        hidden = self._policy.rows([each | code for each in parameter["overrides"]], of_overrides)
        for each in hidden:
            del each["ParameterCode"]
        return parameter | {"overrides": hidden}

    def _items(self, items: list[Any], tables: Tables) -> list[Any]:
        """Hides items whose keys are a tool's own words, so that only what is nested in them can be a row."""
        items = [self._item(each, tables) if isinstance(each, dict) else each for each in items]
        if self._reads_logs:
            # The rows of a trace are no lines of a log.
            items = [self._in_logs(each) if "file" in each else each for each in items]
        hidden: list[Any] = self._policy.element(items)
        return hidden

    def _item(self, item: Object, tables: Tables) -> Object:
        tables = self._tables_of(item) or tables
        field = item.get("field") or ("values" in item and item.get("name"))
        is_of_masked_field = isinstance(field, str) and self._policy.may_hide(field, tables)
        hidden = dict(item)
        for key, value in item.items():
            if is_of_masked_field and key in _QUOTING:
                hidden[key] = self._policy.field(str(field), value, tables)
            elif key == "call":
                # The filters that list a finding may hold its values.
                hidden[key] = value | {"arguments": self._arguments(value["arguments"], value["tool"])}
            elif key == "also_in":
                hidden[key] = self._items(value, tables)
            elif self._tool.rows and isinstance(value, dict):
                [hidden[key]] = self._policy.rows([value], tables)
            elif self._tool.rows and key in _NAMING:
                hidden[key] = self._without_short_values(value)
            elif key == "examples":
                hidden[key] = self._policy.rows(value, tables)
        return hidden

    def _in_logs(self, value: Any) -> Any:
        return map_strings(value, self._policy.log_text)

    def _result(self, result: Object, source: RowSource | None) -> Object:
        hidden = dict(result)
        tables = self._tables_of(result)
        for key, value in result.items():
            if key in _OURS:
                continue
            if key == "value" and source:
                hidden[key] = self._rows([{"": value}], source)[0][""]
            elif key in self._tool.rows:
                [hidden[key]] = self._rows([value], source or RowSource())
            elif key in ("hint", "path"):
                # The one may list the values that a field has, and the other the nodes of a flow.
                hidden[key] = map_strings(self._without_short_values(value), self._policy.text)
            elif key == "element":
                hidden[key] = self._policy.element(value)
            elif key == "timeline" and isinstance(value, list):
                hidden[key] = self._items(value, tables)
            else:
                # A reason why something was left out may quote the tenant's error.
                hide: Callable[[str], str] = self._error if key.startswith(LEFT_OUT) else self._policy.text
                hidden[key] = map_strings(value, hide)
        return hidden

    def _error(self, text: str) -> str:
        return text if self._policy.is_schema_name(text) else self._policy.error(text)

    def _arguments(self, arguments: Object, tool: str | None = None) -> Object:
        declared = TOOLS.get(tool or "", self._tool).customer_data
        private = PrivateArguments(self._policy, declared, arguments, Replies([], []), refused=False, failed=False)
        for expression in () if tool else self._expressions:
            private.expressions.add(expression, failed=False)
        hidden: Object = map_strings(private.arguments(), self._policy.text)
        return hidden

    def _tables_of(self, about: Object) -> Tables:
        """Returns the table that a result or an item says it is about."""
        entities = self._policy.schema.entities.values()
        return tuple(
            each.table_name
            for each in entities
            if each.name == about.get("entity") or each.table_name == about.get("table_name")
        )


def _sentences(account: Account) -> list[str]:
    said = []
    if account.masked:
        said.append(
            f"Masked: {', '.join(sorted(account.masked))}. A terminal shows the real values. To write them, set "
            "mask_personal = false in the profile, and take them out of its `mask`."
        )
    if account.redacted:
        said.append(f"Redacted as secrets, which no file gets: {', '.join(sorted(account.redacted))}.")
    return said
