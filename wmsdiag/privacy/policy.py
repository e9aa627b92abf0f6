"""The one policy for all that reaches a file or a page."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from typing import Any

from wmsdiag.base import jsontext
from wmsdiag.config.profiles import Profile
from wmsdiag.linq.literals import infer_type
from wmsdiag.linq.origins import Home
from wmsdiag.linq.tables import Table
from wmsdiag.logs.messages.lines import with_values_changed
from wmsdiag.logs.messages.records import UNNAMED, Field
from wmsdiag.privacy import names
from wmsdiag.privacy.account import Account
from wmsdiag.privacy.columns import with_columns_changed
from wmsdiag.privacy.identities import REPLACEMENTS, Identities
from wmsdiag.privacy.masking import Masker
from wmsdiag.privacy.messages import is_personal_in_message
from wmsdiag.privacy.parameters import KnownParameters, may_override_a_secret
from wmsdiag.privacy.patterns import MaskPatterns, Tables
from wmsdiag.privacy.pseudonyms import Pseudonyms, is_like_a_masked_day
from wmsdiag.privacy.quotes import Quotes
from wmsdiag.privacy.schema import KnownSchema
from wmsdiag.privacy.secret_fields import is_value_key, redact_by_name
from wmsdiag.privacy.secret_forms import redact_by_form
from wmsdiag.privacy.secrets import Mark, Secrets, is_weak, plain_mark
from wmsdiag.privacy.unknown_fields import FIELD_NAME, UnknownFields
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.parameters import OVERRIDES, PARAMETERS

# For each column that a query has named: the fields that its values come from.
Origins = Mapping[str, Collection[str]]
# For each such column, in lower case: the tables that they come from.
Homes = Mapping[str, Home]

_OURS = "the profiles' own secrets"
_EMAIL_ADDRESSES = "e-mail addresses in text"
_MIN_QUOTED_SECRET = 8
# A shorter number is in any text by chance.
_MIN_QUOTED_NUMBER = 100_000


class Policy:
    """Redacts secrets, replaces identities and masks customer data, for one recording, dump, comparison or export.

    It learns as it goes: what it has hidden in one place it hides wherever that is quoted afterwards. So a caller
    that has all its data passes it through twice. What has been through the policy can go through it again.
    """

    def __init__(self, profiles: Sequence[Profile], secrets: Secrets, *, mark: Mark = plain_mark) -> None:
        """What any of the profiles masks is masked. `mark` gives what stands in the place of a secret."""
        self.secrets = secrets
        self.account = Account()
        self.schema = KnownSchema()
        # If it is set, it is told each pseudonym and its value.
        self.on_mask: Callable[[Any, Any], None] | None = None
        self._mark = mark
        self._pseudonyms = Pseudonyms()
        self._quotes = Quotes()
        self._parameters = KnownParameters()
        self._parameter_secrets = Secrets()
        self._configure(profiles)

    def for_profiles(self, profiles: Sequence[Profile]) -> "Policy":
        """Returns a policy with the masks of other profiles, which shares with this one all that either learns."""
        policy = copy(self)
        policy._configure(profiles)
        return policy

    def for_data_files(self) -> "Policy":
        """Returns the policy for a user's own file, whose people are real even if those of the demo are not."""
        policy = copy(self)
        policy.masks_personal = self.masks_personal or self._has_made_up_data
        return policy

    def add_table(self, entity: Entity, table: Table) -> None:
        """Takes note of an entity's fields, from which it knows the fields that are related to masked ones."""
        self.schema.add_table(entity, table)
        self.add_schema_names([*entity, *table.field_names])

    def add_schema_names(self, schema_names: Iterable[str]) -> None:
        """Takes note of names that stay even if a masked value is spelt the same, because answers depend on them."""
        self._quotes.add_schema_names(schema_names)

    def is_schema_name(self, name: str) -> bool:
        return self._quotes.is_schema_name(name)

    def add_masked(self, value: Any, pseudonym: str) -> None:
        """Takes note of a value that was masked in an earlier run, to mask it wherever it is quoted."""
        self._add_quote(value, pseudonym)

    def rows(
        self, rows: list[Any], tables: Tables = (), origins: Origins | None = None, homes: Homes | None = None
    ) -> list[Any]:
        """Returns rows as they may be written.

        `origins` is for a query that gives its columns other names. With `homes`, a column has only its own table's
        masks, and one that holds a whole row is treated as that row would be.
        """
        # A parameter's value is configuration, even if it is an e-mail address.
        masks_email = not self.are_parameters(tables)
        if homes and (len(tables) > 1 or any(name and home.is_row for name, home in homes.items())):
            rows = [self._joined_row(row, tables, origins or {}, homes) for row in rows]
        else:
            rows = self.fields_of_rows(rows, tables, origins)
        hidden: list[Any] = self._in_texts(rows, masks_email=masks_email)
        return hidden

    def fields_of_rows(self, rows: list[Any], tables: Tables = (), origins: Origins | None = None) -> list[Any]:
        """Does the part of `rows` that goes by names. Unlike the rest, it does not depend on the order of rows."""
        origins = origins or {}
        if self.are_parameters(tables) or (not tables and any(map(may_override_a_secret, rows))):
            rows = [self._parameter(row, origins) for row in rows]
        if origins or self._may_hide_by_name(rows, tables):
            rows = [self._row(row, tables, origins) for row in rows]
        return rows

    def field(self, name: str, value: Any, tables: Tables = ()) -> Any:
        """Returns a value of one field, redacted or masked if the field's name calls for that."""
        redacted = redact_by_name(value, partial(self._redact, tables=tables), name)
        return self.masker(tables).fields(redacted, name)

    def may_hide(self, name: str, tables: Tables = ()) -> bool:
        """Returns whether `field` could change any value of this field."""
        return names.names_a_secret(name) or self.masker(tables).may_mask(name)

    def data(self, value: Any) -> Any:
        """Returns any JSON value whose keys are names of fields, as it may be written."""
        return self._in_texts(self.field("", value))

    def unknown_data(self, value: Any) -> Any:
        """Returns a JSON value whose keys cannot be trusted to be names of fields, as it may be written."""
        return self._in_texts(self.unknown_fields.in_json(self.field("", value)))

    def element(self, body: Any) -> Any:
        """Returns a dictionary element as it may be written. Its keys are no fields, so `mask` does not apply."""
        return self._without_patterns._in_texts(self.fields_of_element(body))

    def fields_of_element(self, body: Any) -> Any:
        """Does the part of `element` that goes by names."""
        return self._without_patterns.masker().fields(redact_by_name(body, self._redact), trust_names=False)

    def text(self, text: str, *, masks_email: bool = True) -> str:
        """Returns a text of any syntax as it may be written, with as many lines as it had."""
        masker = self.masker()
        text = with_values_changed(text, self._message_value)
        text = masker.in_text(self.without_secrets(text))
        if masks_email:
            text = masker.email_addresses(text)
        return self.quotes(text)

    def log_text(self, text: str) -> str:
        """Returns lines of a log, or the name of one, as they may be written."""
        return self.text(self.in_table(self.secrets.redact_log(text)))

    def in_table(self, text: str) -> str:
        """Hides the private columns of a text that is a table with a header, such as CSV."""
        return with_columns_changed(text, self.may_hide, self.field)

    def error(self, text: str) -> str:
        """Returns an error or a warning as it may be written. It may also name the host, the tenant or the user."""
        text = self.text(self.secrets.redact_error(text))
        for identities in self._identities:
            text = identities.in_text(text)
        return text

    def without_secrets(self, text: str) -> str:
        """Redacts a text and masks nothing. It is for names of the schema, which a mask would make useless."""
        text = self.secrets.redact(text, partial(self._marked, _OURS))
        text = self._parameter_secrets.redact(text, self._mark)
        return redact_by_form(text, self._redact)

    def quotes(self, text: str) -> str:
        """Hides only what has been hidden elsewhere. A GUID or a date has no words, so only a whole GUID counts."""
        if infer_type(text) == "String" or is_like_a_masked_day(text):
            return self._quotes.replace(text)
        replaced = self._quotes.replace(text)
        return replaced if infer_type(replaced) == "Guid" else text

    def masker(self, tables: Tables = ()) -> Masker:
        return Masker(self._patterns, self.masks_personal, tables, partial(self._mask, tables=tables))

    @property
    def patterns(self) -> list[str]:
        """The patterns of `mask` that it applies."""
        return self._patterns.patterns

    @property
    def tenants(self) -> list[str]:
        """The tenants of its profiles."""
        return [tenant for identities in self._identities for tenant in identities.tenants]

    @property
    def unknown_fields(self) -> UnknownFields:
        return UnknownFields(self.masker())

    def describe(self) -> str:
        """Says what it has hidden so far and what it keeps, and which patterns of `mask` have matched nothing."""
        return self.final_account().describe(self.patterns)

    def final_account(self) -> Account:
        """Returns the account, in which a pattern that fits a field of the schema has matched, even without rows."""
        self._patterns.match_known_fields()
        return self.account

    def _message_value(self, kind: str, field: Field) -> str:
        """Returns the value of a field of an ERP message, as it may be written."""
        path, value = field
        hidden = str(self.field(path, value)) if self.may_hide(path) else value
        if hidden != value:
            return hidden
        # In a line of fixed width, a masked code may have a letter stuck to it.
        holds_masked = path == UNNAMED and self.quotes(value[1:]) != value[1:]
        if holds_masked or (self.masks_personal and is_personal_in_message(kind, field)):
            return str(self._mask(path, value, (), is_personal=True))
        return value

    def _configure(self, profiles: Sequence[Profile]) -> None:
        self._patterns = MaskPatterns(profiles, self.schema, self.account.matched)
        self.masks_personal = any(profile.mask_personal for profile in profiles)
        self._has_made_up_data = any(profile.has_made_up_data for profile in profiles)
        self._identities = [Identities(profile) for profile in profiles]
        self.add_schema_names([*REPLACEMENTS.values(), *(profile.application for profile in profiles)])

    @property
    def _without_patterns(self) -> "Policy":
        policy = copy(self)
        policy._patterns = MaskPatterns([], self.schema, self.account.matched)
        return policy

    def are_parameters(self, tables: Tables) -> bool:
        return any(self.schema.entity(table).name in (PARAMETERS, OVERRIDES) for table in tables)

    def _parameter(self, row: Any, origins: Origins) -> Any:
        if not isinstance(row, dict):
            is_value = any(map(is_value_key, origins.get("", ())))
            return self._parameter({"Value": row}, {})["Value"] if is_value else row
        renamed = [key for key in row if any(map(is_value_key, _origins_of(key, origins)))]
        return self._parameters.redact(row, self._redact_parameter, value_columns=renamed)

    def _may_hide_by_name(self, rows: list[Any], tables: Tables) -> bool:
        """A quick test that spares the rows of most tables from being rebuilt."""
        columns: set[str] = set()
        for row in rows:
            if not isinstance(row, dict):
                return True
            columns.update(row)
            for value in row.values():
                if isinstance(value, dict | list) or (isinstance(value, str) and value.startswith(("{", "["))):
                    return True
        return any(is_value_key(name) or self.may_hide(name, tables) for name in columns)

    def _joined_row(self, row: Any, tables: Tables, origins: Origins, homes: Homes) -> Any:
        """Does what `fields_of_rows` does, to a row whose columns come from several tables or hold whole rows."""
        if not isinstance(row, dict):
            return self.fields_of_rows([row], tables, origins)[0]
        hidden = dict(row)
        by_tables: dict[Tables, list[str]] = {}
        for key, value in row.items():
            name, dot, field = key.partition(".")
            own = homes.get(name.casefold())
            found = [home for home in (own, homes.get("")) if home]
            own_tables = tuple(dict.fromkeys(table for home in found for table in home.tables)) or tables
            if own and own.is_row and dot:
                hidden[key] = self.fields_of_rows([{field: value}], own_tables)[0][field]
            elif own and own.is_row and isinstance(value, dict):
                [hidden[key]] = self.fields_of_rows([value], own_tables)
            by_tables.setdefault(own_tables, []).append(key)
        # A secret's name may come from one table, and its value from another.
        [hidden] = self._without_patterns.fields_of_rows([hidden], tables, origins)
        for own_tables, keys in by_tables.items():
            hidden |= self._row({key: hidden[key] for key in keys}, own_tables, origins)
        return hidden

    def _row(self, row: Any, tables: Tables, origins: Origins) -> Any:
        if not isinstance(row, dict):
            for source in origins.get("", ()):
                row = self.field(source, row, tables)
            return self.unknown_fields.in_row(self.field("", row, tables))
        hidden = {}
        for key, value in row.items():
            sources = _origins_of(key, origins)
            for source in sources:
                value = self.field(source, value, tables)  # noqa: PLW2901
            hidden[key] = value
            # A setting's value has come without the name that would say whether it is a secret.
            if any(map(is_value_key, sources)) and names.looks_secret(value) and not self.are_parameters(tables):
                hidden[key] = self._redact(key, value, tables)
        if self.are_parameters(tables):
            # Their codes are no names of fields, and their secrets have been redacted.
            return {key: self.field(key, value, tables) for key, value in hidden.items()}
        return UnknownFields(self.masker(tables)).in_row(self.field("", hidden, tables))

    def _in_texts(self, value: Any, *, masks_email: bool = True) -> Any:
        """Applies `text` to every string of a JSON value, and to each key that is no name."""
        texts = set()
        for part in jsontext.walk(value):
            if isinstance(part, str):
                texts.add(part)
            elif isinstance(part, dict):
                texts.update(part)
        # One search of all the plain texts tells which need a look of their own, many times faster than one of each.
        plain = [text for text in texts if "\n" not in text and not text.startswith(("{", "["))]
        searched = self.text("\n\n".join(plain), masks_email=masks_email).split("\n")[::2]
        unchanged = {old for old, new in zip(plain, searched, strict=False) if old == new}
        changed = {text: self._cell(text, masks_email=masks_email) for text in sorted(texts - unchanged)}
        return _map_texts(value, lambda text: changed.get(text, text)) if changed else value

    def _cell(self, text: str, *, masks_email: bool) -> str:
        text = self.text(text, masks_email=masks_email)
        if text.startswith(("{", "[")):
            with suppress(ValueError):
                return jsontext.edit(text, self.data)
        return text

    def _redact(self, name: str, value: Any, tables: Tables = ()) -> str:
        secret = str(value)
        # A workflow names the parameter that it takes a password from.
        if self._parameters.is_code(secret):
            return secret
        replacement = self._marked(self._label(name, tables), secret)
        if len(secret) >= _MIN_QUOTED_SECRET and not is_weak(secret):
            self._quotes.add(secret, replacement)
        return replacement

    def _redact_parameter(self, name: str, secret: Any) -> str:
        """Redacts a parameter's value. There are few, so each is looked for in every encoding from now on."""
        if self._parameters.is_code(name):
            self._parameter_secrets.add_passwords(str(secret))
        return self._marked(name, str(secret))

    def _marked(self, name: str, secret: str) -> str:
        self.account.redacted.add(name)
        return self._mark(secret)

    def _mask(self, name: str, value: Any, tables: Tables, *, is_personal: bool = False) -> Any:
        pseudonym = self._pseudonyms.of(value)
        # In a field of text, a day's pseudonym could not be told from a code, so none is put there.
        if is_like_a_masked_day(pseudonym) and self.schema.holds_text(name, tables):
            pseudonym = self._pseudonyms.of_text(value)
        if pseudonym == value:
            return value
        self.account.masked.add(self._label(name, tables) if name else _EMAIL_ADDRESSES)
        if self.on_mask:
            self.on_mask(pseudonym, value)
        # An e-mail address is found again by its form, a street's name is any word, and 000000 is no one's phone.
        is_personal = is_personal or names.names_personal_data(name)
        is_any_word = is_personal and (str(value).isalpha() or len(set(str(value))) == 1)
        if name and not is_any_word:
            self._add_quote(value, pseudonym)
        return pseudonym

    def _add_quote(self, value: Any, pseudonym: Any) -> None:
        """A date is not looked for, because the same one in a log is the time of an entry."""
        is_long_number = type(value) is int and value >= _MIN_QUOTED_NUMBER
        is_text = isinstance(value, str) and infer_type(value) in ("String", "Guid")
        if is_long_number or is_text or is_like_a_masked_day(value):
            self._quotes.add(str(value), str(pseudonym))

    def _label(self, name: str, tables: Tables) -> str:
        if len(tables) == 1:
            return f"{self.schema.entity(tables[0]).name}.{name}"
        return name


def _origins_of(column: str, origins: Origins) -> list[str]:
    """Returns the fields that a column may hold under its own name. An unnamed value may come back under any."""
    fields = set(origins.get("", ()))
    # A serializer may change the case of a name.
    steps = column.casefold().split(".")
    for name, behind in origins.items():
        if name.casefold() in steps:
            fields.update(behind)
    return sorted(fields)


def _map_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [_map_texts(item, change) for item in value]
    if not isinstance(value, dict):
        return value
    changed = {}
    for key, member in value.items():
        # A plain name stays even if it was a value once, or a masked `Value` would rename a reply's parts.
        is_name = key.isascii() and "@" not in key[1:] and FIELD_NAME.fullmatch(key)
        changed[key if is_name else change(key)] = _map_texts(member, change)
    return changed
