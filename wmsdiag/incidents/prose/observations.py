"""Turns what a report says that a call gave into a symptom, where that can be done without guessing."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from wmsdiag.base.jsontext import Object, compact
from wmsdiag.incidents.prose import errors, words
from wmsdiag.incidents.prose.literals import ELIDED, Scanner, Unreadable, integer, is_elided
from wmsdiag.incidents.prose.passage import QUOTE, without_quotes
from wmsdiag.incidents.prose.rules import broken_rule
from wmsdiag.incidents.prose.sizes import excessive_size
from wmsdiag.incidents.prose.tables import row_in_words
from wmsdiag.incidents.prose.words import CLOSE, OPEN, fold, unmarked
from wmsdiag.tools.registry import TOOLS

_NUMBER = r"(?<![\w.,:/-])(\d{1,3}(?:[ ,.']\d{3}){1,3}|\d+)(?![\d:/-]|[.,]\d)"
_HOLLOW = re.compile(
    r"\b(?:objets? (?:\w+ )?vides?|empty (?:json )?objects?|objetos? vacios?)|\{ ?\} ?, ?\{ ?\}"
    rf"|\b(?:each|every|chaque|cada|\d+) (?:\S+ ){{1,3}}{OPEN}\{{\}}"
)
_ROWS = (
    r"(?:resultat|result|resultado|ligne|row|line|linea|fila|enregistrement|record|registro|element|elemento|item"
    r"|entree|entry|entrie|entrada|hit|match|matche|correspondance|coincidencia|occurrence|document|documento|donnee"
    r"|data|dato|workflow|fichier|file|archivo|fichero|entite|entitie|entidade|categorie|categoria|parametre|parameter)s?\b"
)
_GIVES = (
    r"(?:\b(?:renvo\w+|retourn\w+|remont\w+|ramen\w+|donn\w+|trouv\w+|compte|annonce|indique|return\w*|g[ai]ves?|got|f(?:i|ou)nds?|counts"
    r"|says|reports|lists?|devuelve|devolvio|da|dio|encuentra|cuenta|indica|responde|repond|answers|obt\w+)|→|->|=>|:)"
    r" *(?:(?:que|only|just|seulement|solo|toujours|always|siempre|un total de|a total of) )*"
)
_NOTHING = re.compile(
    rf"(?:\b(?:aucune?|zero|cero|no|ninguna?|sin|pas de)|(?<![\w.,:/=-])0) {_ROWS}(?! (?:n'a|has|tiene|is|est)\b)"
    rf"|{_GIVES}(?:0(?![\w:/-]|[.,]\d)(?! (?:erreur|error|warn|ms|s\b))"
    r"|zero|cero|rien|nothing|nada|\[ ?\]|vide|empty|vaci[oa])"
    r"|\b(?:liste|tableau|resultat|reponse|lista|resultado|respuesta|array) (?:\w+ )?(?:vide|vaci[oa])\b"
    r"|\bempty (?:¤+ )?(?:list|array|result|response)|\b(?:comes?|came) back empty"
    r"|\btotal (?:de |of |a |is |est |es |= ?)?0(?![.,]?\d)"
    r"|\b(?:trouve aucune?|(?:encuentra|devuelve) ningun[oa]|(?:finds|found|returns|returned) none)(?= ?(?:[^\w\s]|$))"
    rf"|(?:n't|\bnot) (?:find|return|give) (?:anything|any {_ROWS})|\bno (?:devolvio|encontro|devuelve|da) {_ROWS}"
    r"|(?:(?:n't|\bnot) find the|\bne (?:re)?trouve pas l[ae']|\bno (?:encuentra|encontro) (?:el|la)) ?\w+(?<!s)"
    r"(?: ¤+| \w+-\d+)?(?= *(?:[.,;(]|$))"
)
_COUNT = re.compile(rf"(?:{_GIVES}|\btotal (?:de |of |is |est |es )?){_NUMBER}(?! ?(?:ms|s|sec\w*|min\w*|%)(?!\w))")
_RIGHT_COUNT = re.compile(rf"{_NUMBER}(?= *(?:[^\w\s%]|$|[a-z]{{3,}}s\b))", re.M)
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
_COUNTS = ("total", "count", "value", "totalcount", "total_count", "totaldocuments")
_OUR_KEYS = {"items", "total", "count", "value", "truncated", "next_offset", "table_name"}
_RESULT_START = re.compile(rf"\{{|\[\s*\{{|(?:{OPEN}\"?|\")(?:{'|'.join(sorted(_OUR_KEYS))}|TotalDocuments)\"? ?[:=]")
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
        return {integer(found[1]) for found in _RIGHT_COUNT.finditer(fold(unmarked(self.expected)))}

    @property
    def gave_what_was_expected(self) -> bool:
        count = _COUNT.search(_with_short_quotes(self.observed))
        return bool(self.count_key and count and self.right_numbers == {integer(count[1])})

    @property
    def count_key(self) -> str | None:
        """The key of the result's number, for a call that gives nothing but a number."""
        if self.tool == "count_wms_entities":
            return "total"
        return "value" if re.search(r"Count\([^.]*(?:\.\w[^.]*)*\)\s*$", str(self.args.get("expression"))) else None


def observation_of(account: Account) -> Observation | None:
    """What is quoted counts before what is told, and what is told first before the rest."""
    text = account.observed
    if size := excessive_size(text):
        return Observation("size", {"min_chars": size})
    results = list(results_in(text))
    quoted = next(filter(None, (_of_result(result, account) for result in results)), None)
    if quoted and quoted.is_plainly_wrong:
        return quoted
    if _HOLLOW.search(fold(text)):
        return EMPTY_OBJECTS
    prose = _with_short_quotes(text)
    starts = {"error": errors.error_start(text, account.tool)}
    if nothing := _NOTHING.search(prose):
        starts["nothing"] = nothing.start()
    # After "it returns 20 rows", an error or an absence is something in those rows.
    if (
        (count := _COUNT.search(prose))
        and integer(count[1])
        and not re.match(" ?(?:internal|bad|err)", prose[count.end() :])
    ):
        starts["rows"] = count.end() - 1
    first = min(((start, kind) for kind, start in starts.items() if start is not None), default=(0, "rows"))
    if first[1] == "error":
        return _of_error(errors.error_in_text(text, first[0]), account)
    if first[1] == "nothing":
        return _nothing(account)
    return (
        _of_rule(account, results) or _of_fields(account) or quoted or _of_values(account) or _of_count(account, prose)
    )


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
    numbers = {integer(found[1]) for found in _RIGHT_COUNT.finditer(unmarked(text))}
    if observation.kind == "values" and account.count_key and len(numbers) == 1 and not _HEDGE.search(text):
        expect = {"result": {account.count_key: numbers.pop()}}
        return expect if expect != observation.symptom else None
    return None


def results_in(text: str) -> Iterator[Object]:
    """Yields each quoted result. A bare list is taken as items, and `total: 0` as an object."""
    position = 0
    while start := _RESULT_START.search(text, position):
        position = start.end()
        is_bracketed = start[0][0] in "{["
        if is_bracketed:
            scanner = Scanner(text, start.start())
        else:
            pairs = re.split(f"[\n{CLOSE}]", text[start.start() : start.start() + 220])[0]
            scanner = Scanner(f"{{{pairs}}}", 0)
        with suppress(Unreadable):
            result = scanner.value()
            yield result if isinstance(result, dict) else {"items": result}
        if is_bracketed:
            position = max(position, scanner.position)


def _with_short_quotes(text: str) -> str:
    """The writer's words, and the quotes that are too short to be a message, such as `0 rows` and `[]`."""

    def kept(quote: re.Match[str]) -> str:
        inside = quote[quote.lastindex or 0]
        is_short = re.fullmatch(r"\s*(?:\[ ?\]|\d+|(?:\d+|no|aucun|sin) [\w ]{1,25}\.?)\s*", inside)
        return f" {inside} ".replace("\n", " ") if is_short else "¤" * len(quote[0])

    return QUOTE.sub(kept, fold(text)).replace(":\n", ": ")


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
    answer = {key: value for key, value in answer.items() if key not in account.args or key in _OUR_KEYS}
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
    if not answer or answer.keys() - _OUR_KEYS or is_elided(answer) or _ORDER.search(fold(account.observed)):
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
        rf"\d {_ROWS}|\b(?:also|aussi|tambien|more|plus de|mas)\b", without_quotes(account.expected)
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
        stated = {"result": {name: None}} if name in _OUR_KEYS else {"items": {"every": {name: None}}}
        is_of_all = re.search(
            r"\b(?:toujours|always|siempre|tou(?:te)?s|every|all|tod[oa]s|chaque|cada|partout)\b", folded
        )
        return Observation("rows", stated) if name in _OUR_KEYS or is_of_all else None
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


def _of_count(account: Account, prose: str) -> Observation | None:
    """A number is the symptom only if the report sets another against it. Most are just the size of a page."""
    found = _COUNT.search(prose)
    if not found or _ORDER.search(prose) or _HEDGE.search(found[0].lstrip("-=>")):
        return None
    count = integer(found[1])
    right = account.right_numbers
    if "ignor" in prose:
        right = right or {value for value in account.args.values() if type(value) is int}
    if account.count_key:
        return Observation("values", {"result": {account.count_key: count}}) if count not in right else None
    is_of_a_part = re.search(r"\b(?:dont|of (?:which|them)|de l[oa]s (?:cuales|que))\b", prose)
    if not right or count in right or is_of_a_part or words.WORKS.search(prose):
        return None
    return Observation("values", {"result": {"total" if "total" in found[0] else "count": count}})
