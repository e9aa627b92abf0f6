"""Turns what a report says that a call gave into a symptom, where that can be done without guessing.

What should have happened, or what the WMS's screen shows, is never the symptom. Nor is a number that the report does
not dispute: "50 rows in the wrong order" is still 50 rows after the fix. Slowness gives no symptom.
"""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from wmsdiag.base.jsontext import Object, compact
from wmsdiag.incidents.prose import errors, words
from wmsdiag.incidents.prose.counts import ROWS, count_in, nothing_start, right_numbers, with_short_quotes
from wmsdiag.incidents.prose.literals import ELIDED, is_elided
from wmsdiag.incidents.prose.passage import without_quotes
from wmsdiag.incidents.prose.results import OUR_KEYS, results_in
from wmsdiag.incidents.prose.rules import broken_rule
from wmsdiag.incidents.prose.sizes import excessive_size
from wmsdiag.incidents.prose.tables import row_in_words
from wmsdiag.incidents.prose.variations import before_any_variation
from wmsdiag.incidents.prose.words import CLOSE, OPEN, fold
from wmsdiag.tools.registry import TOOLS

_HOLLOW = re.compile(
    r"\b(?:objets? (?:\w+ )?vides?|empty (?:json )?objects?|objetos? vacios?)|\{ ?\} ?, ?\{ ?\}"
    rf"|\b(?:each|every|chaque|cada|\d+) (?:\S+ ){{1,3}}{OPEN}\{{\}}"
)
_HEDGE = re.compile(
    r"[~≈<>+]|\b(?:environ|about|around|roughly|unos|unas|aprox|approx|least|most|moins|plus|mas|menos)"
)
_ORDER = re.compile(
    r"\b(?:tri|triee?s?|ordre|sort\w*|order(?:ed|ing)|(?:wrong|of|in) order|orden|ordenad\w+|order_by)\b"
)
_SHOULD_FAIL = re.compile(r"[^:.]{0,30}?\W*\b(?:une erreur|an error|un error|(?:rejet|reject|rechaz|refus)\w*)\b")
_FIELD = rf"{OPEN}(\w[\w.-]*){CLOSE}"
_LINK = r"(?: (?:field|column|est|is|es|esta|vaut|vale|reste|revient|comes back|viene|sale|toujours|always|siempre|a))*"
_NULL = re.compile(rf"{_FIELD}{_LINK} {OPEN}?null\b")
_ABSENT = re.compile(
    rf"{_FIELD}{_LINK} (?:absente?|manquante?|manque|missing|ausente|falta|n'apparait pas|no aparece|does not appear)\b"
    rf"|\b(?:il manque|falta|lacks?|omits?)(?: (?:le|la|el|the|champ|campo|field|colonne|columna))* {_FIELD}"
)
_INSTEAD_OF_A_VALUE = re.compile(rf"{words.INSTEAD.pattern} ?[{OPEN}\"«“\d]")
_A_WARNING = re.compile(r"\b(?:warn|hint|averti|avis[oa]|advert)")
_LACKS = re.compile(
    r"\b(?:manqu|missing|absent|ausente|falta|lack|omit|sans |without |sin |only|seule|que \d|solo|incomplet)"
)
_OF_A_PART = re.compile(r"\b(?:dont|of (?:which|them)|de l[oa]s (?:cuales|que))\b")
# Text that is a value, such as Shipped or A-01-02. "not empty" only describes one.
_A_CODE = re.compile(r"[A-Z\d][\w:-]*")
_COUNTS = ("total", "count", "value", "totalcount", "total_count", "totaldocuments")
_BESIDE_THE_ANSWER = {"success", "ok", "hint", "note", "message", "warnings", "errors", "error", "call_id", "profile"}

Kind = Literal["error", "size", "empty objects", "nothing", "rows", "rule", "values"]


@dataclass(frozen=True)
class Observation:
    """A symptom, and which kind of fault it shows."""

    kind: Kind
    symptom: Object
    # For the kind `rule`, which has no symptom until it is played: what the rows should be, as `expect.items`.
    rule: Object | None = None

    @property
    def is_plainly_wrong(self) -> bool:
        """False for values that are only quoted, which a call that worked has too."""
        return self.kind != "values"


# Every object has `{}` as a subset, so an empty one can only be told by its text.
EMPTY_OBJECTS = Observation("empty objects", {"contains": ["[{}"]})


@dataclass(frozen=True)
class Account:
    """What a report says of one call."""

    tool: str
    args: Object
    observed: str
    expected: str = ""
    heading: str = ""

    @property
    def right_numbers(self) -> set[int]:
        """The numbers in what it should have given."""
        return right_numbers(self.expected)

    @property
    def gave_what_was_expected(self) -> bool:
        count = count_in(self.observed)
        return bool(self.count_key and count and self.right_numbers == {count.number})

    @property
    def count_key(self) -> str | None:
        """The key of the result's number, for a call that gives nothing but a number."""
        if self.tool == "count_wms_entities":
            return "total"
        return "value" if re.search(r"Count\([^.]*(?:\.\w[^.]*)*\)\s*$", str(self.args.get("expression"))) else None


def observation_of(account: Account) -> Observation | None:
    """What is quoted counts before what is told, and what is told first before the rest."""
    text = before_any_variation(account.observed, account.tool, account.args)
    account = replace(account, observed=text)
    if size := excessive_size(text):
        return Observation("size", {"min_chars": size})
    results = list(results_in(text))
    quoted = next(filter(None, (_of_result(result, account) for result in results)), None)
    if quoted and quoted.is_plainly_wrong:
        return quoted
    if _HOLLOW.search(fold(text)):
        return EMPTY_OBJECTS
    starts = {
        "error": errors.error_start(text, account.tool),
        "nothing": nothing_start(text, account.expected, gives_rows=not account.count_key),
    }
    # After "it returns 20 rows", an error or an absence is something in those rows.
    count = count_in(text)
    if count and count.number:
        starts["rows"] = count.position
    first = min(((start, kind) for kind, start in starts.items() if start is not None), default=(0, "rows"))
    if first[1] == "error":
        return _of_error(errors.error_in_text(text, first[0]), account)
    if first[1] == "nothing":
        return _nothing(account)
    return _of_rule(account, results) or _of_fields(account) or quoted or _of_values(account) or _of_count(account)


def expectation_of(account: Account, observation: Observation) -> Object | None:
    """Returns the right behaviour, if the report states it as an error or as the one number that the call gives."""
    text = re.split(r"\.\s", fold(account.expected).strip(f"{OPEN}{CLOSE}\n "))[0]
    if re.search(r"\b(?:or|ou|o|sinon|pas|not|no|sans|sin|without|aucune?|ningun|never)\b|n't", without_quotes(text)):
        return None
    if code := errors.CODE.search(text):
        return {"error": code[0]} if code[0] != observation.symptom.get("error") else None
    if observation.kind != "error" and _SHOULD_FAIL.match(text):
        unknown = account.args.keys() - TOOLS[account.tool].schema["properties"].keys() if account.tool in TOOLS else ()
        named = [name for name in unknown if re.search(rf"\b{re.escape(name)}\b", account.observed + account.expected)]
        return {"error": "any", "contains": named} if named else {"error": "any"}
    if right_row := _right_row(account, observation):
        return {"result": {"items": [right_row]}}
    numbers = right_numbers(text)
    if observation.kind == "values" and account.count_key and len(numbers) == 1 and not _HEDGE.search(text):
        expect = {"result": {account.count_key: numbers.pop()}}
        return expect if expect != observation.symptom else None
    return None


def _right_row(account: Account, observation: Observation) -> Object:
    """The values that the report quotes in place of those of the one wrong row."""
    wrong = observation.symptom.get("result", {}).get("items", [])
    right = _whole_values(_rows_in(next(results_in(account.expected), {})) or [])
    if len(wrong) != 1 or len(right) != 1:
        return {}
    row = {}
    for field, value in right[0].items():
        is_a_value = _A_CODE.fullmatch(value) if isinstance(value, str) else isinstance(value, int | float)
        if is_a_value and field in wrong[0]:
            row[field] = value
    return {} if row.items() <= wrong[0].items() else row


def _nothing(account: Account) -> Observation | None:
    """The answer is still empty after the fix, if all that the report wants is a warning."""
    expected = without_quotes(account.expected)
    if _A_WARNING.search(expected) and not words.OR.search(expected):
        return None
    return Observation("nothing", {"result": {account.count_key: 0} if account.count_key else {"items": []}})


def _of_error(symptom: Object, account: Account) -> Observation | None:
    restated = errors.for_the_complaint(symptom, f"{account.heading}\n{account.observed}", account.expected)
    return Observation("error", restated) if restated else None


def _rows_in(answer: Object) -> list[Any] | None:
    """Another server has its own name for the items."""
    lists = [value for key, value in answer.items() if isinstance(value, list) and key not in _BESIDE_THE_ANSWER]
    return answer["items"] if isinstance(answer.get("items"), list) else next(iter(lists), None)


def _whole_values(rows: list[Any]) -> list[Object]:
    whole = []
    for row in rows:
        if isinstance(row, dict) and (kept := {key: value for key, value in row.items() if not is_elided(value)}):
            whole.append(kept)
    return whole


def _of_rule(account: Account, results: list[Object]) -> Observation | None:
    if account.count_key:
        return None
    rows = _whole_values(next(filter(None, map(_rows_in, results)), []))
    if not rows and (row := row_in_words(account.observed)):
        rows = [row]
    said = f"{account.heading}\n{account.observed}"
    rule = broken_rule(account.tool, account.args, said, account.expected, rows)
    return Observation("rule", {}, rule) if rule else None


def _of_result(result: Object, account: Account) -> Observation | None:
    if error := errors.error_in_result(result):
        return _of_error(error, account)
    answer = {key: value for key, value in result.items() if key not in _BESIDE_THE_ANSWER}
    answer = {key: value for key, value in answer.items() if key not in account.args or key in OUR_KEYS}
    lists = [value for value in answer.values() if isinstance(value, list)]
    rows = _rows_in(answer)
    counts = [value for key, value in answer.items() if key.lower() in _COUNTS and type(value) is int]
    if rows and {} in rows and all(row in ({}, ELIDED) for row in rows):
        return EMPTY_OBJECTS
    if (rows == [] and (len(lists) == 1 or "items" in answer)) or (counts and not any(counts) and not rows):
        return _nothing(account)
    if account.count_key and len(counts) == 1:
        return Observation("values", {"result": {account.count_key: counts[0]}})
    if rows:
        return _of_quoted_rows(rows, account)
    if not answer or answer.keys() - OUR_KEYS or is_elided(answer) or _ORDER.search(fold(account.observed)):
        return None
    is_contradicted = account.right_numbers and account.right_numbers.isdisjoint(counts)
    if not is_contradicted and answer != {"truncated": False}:
        return None
    return Observation("values", {"result": answer})


def _of_quoted_rows(rows: list[Any], account: Account) -> Observation | None:
    """Rows show a wrong value, order or duplicate. They cannot show what is missing from them."""
    whole = _whole_values(rows)
    prose = without_quotes(account.observed)
    should_be_more = re.search(
        rf"\d {ROWS}|\b(?:also|aussi|tambien|more|plus de|mas)\b", without_quotes(account.expected)
    )
    if not whole or should_be_more or _LACKS.search(prose) or (_ORDER.search(prose) and len(whole) < 2):
        return None
    return Observation("values", {"result": {"items": whole}})


def _of_fields(account: Account) -> Observation | None:
    """Reads a field that is told to be null, or missing."""
    text = account.observed
    folded = fold(text)
    if null := _NULL.search(folded):
        name = text[null.start(1) : null.end(1)]
        stated = {"result": {name: None}} if name in OUR_KEYS else {"items": {"every": {name: None}}}
        is_of_all = re.search(
            r"\b(?:toujours|always|siempre|tou(?:te)?s|every|all|tod[oa]s|chaque|cada|partout)\b", folded
        )
        return Observation("rows", stated) if name in OUR_KEYS or is_of_all else None
    if absent := _ABSENT.search(folded):
        name = text[slice(*absent.span(absent.lastindex or 0))]
        # A result may repeat what it was asked for.
        if name not in account.args.values() and not account.count_key:
            return Observation("rows", {"not_contains": [compact(name)]})
    return None


def _of_values(account: Account) -> Observation | None:
    """A field's value in a sentence is the symptom only if the report sets another against it."""
    row = row_in_words(account.observed)
    is_contradicted = row_in_words(account.expected).keys() & row.keys() or _INSTEAD_OF_A_VALUE.search(
        fold(account.expected)
    )
    return _of_quoted_rows([row], account) if is_contradicted and not account.count_key else None


def _of_count(account: Account) -> Observation | None:
    """A number is the symptom only if the report sets another against it. Most are just the size of a page."""
    prose = with_short_quotes(account.observed)
    count = count_in(account.observed)
    if not count or _ORDER.search(prose):
        return None
    right = account.right_numbers
    if "ignor" in prose:
        right = right or {value for value in account.args.values() if type(value) is int}
    if count.number in right:
        return None
    if account.count_key:
        return Observation("values", {"result": {account.count_key: count.number}})
    if not right or not count.is_of_rows or _OF_A_PART.search(prose) or words.WORKS.search(prose):
        return None
    return Observation("values", {"result": {"total" if count.is_a_total else "count": count.number}})
