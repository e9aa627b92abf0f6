"""Reads how many rows a report says that a call gave, and tells such a number from the value of a field."""

import re
from dataclasses import dataclass

from wmsdiag.incidents.prose import words
from wmsdiag.incidents.prose.literals import integer
from wmsdiag.incidents.prose.passage import QUOTE
from wmsdiag.incidents.prose.words import fold, unmarked

ROWS = (
    r"(?:resultat|result|resultado|ligne|row|line|linea|fila|enregistrement|record|registro|element|elemento|item"
    r"|entree|entry|entrie|entrada|hit|match|matche|correspondance|coincidencia|occurrence|document|documento|donnee"
    r"|data|dato|workflow|fichier|file|archivo|fichero|entite|entitie|entidade|categorie|categoria|parametre|parameter)s?\b"
)
# A whole number that is no part of a code, a date or a decimal.
_NUMBER = r"(?<![\w.,:/-])(?P<number>\d{1,3}(?:[ ,.']\d{3}){1,3}|\d+)(?![\d:/-]|[.,]\d)"
_GIVES = (
    r"(?:\b(?:renvo\w+|retourn\w+|remont\w+|ramen\w+|donn\w+|trouv\w+|compte|annonce|indique|return\w*|g[ai]ves?|got"
    r"|f(?:i|ou)nds?|counts|says|reports|lists?|devuelve|devolvio|da|dio|encuentra|cuenta|indica|responde|repond"
    r"|answers|obt\w+)|→|->|=>|:)"
    r"[ ]*(?:(?:que|only|just|seulement|solo|toujours|always|siempre|un[ ]total[ ]de|a[ ]total[ ]of)[ ])*"
)
_TOTAL = r"\btotal[ ](?:(?:de|of|a|is|est|es)[ ]|=[ ]?)?"
_COME_BACK = r"(?:c[oa]mes?[ ]back|(?:are|were)[ ]returned|reviennent|sont[ ](?:renvo|retourn)\w+|devuelt[oa]s)"
_COUNT = re.compile(
    rf"""
    (?: {_GIVES} | {_TOTAL} | (?= \d+[ ]{ROWS}[ ]{_COME_BACK} ) )
    {_NUMBER}
    (?! [ ]?(?:ms|s|sec\w*|min\w*|%)(?!\w) )  # A duration or a share.
    """,
    re.VERBOSE,
)
_NOTHING = re.compile(
    rf"""
    # No rows; aucun résultat.
      (?: \b(?:aucune?|zero|cero|no|ninguna?|sin|pas[ ]de) | (?<![\w.,:/=-])0 ) [ ]{ROWS}
      (?! [ ](?:n'a|has|tiene|is|est)\b )
    # Returns 0; returns nothing.
    | {_GIVES} (?P<zero> 0(?![\w:/-]|[.,]\d)(?![ ](?:erreur|error|warn|ms|s\b)) | zero | cero )
    | {_GIVES} (?: rien | nothing | nada | \[[ ]?\] | vide | vaci[oa] )
    | {_GIVES} empty (?! [ ](?!{ROWS})\w+s\b )  # "Empty comments" are in rows.
    | {_TOTAL} 0 (?![.,]?\d)
    # Une liste vide; an empty list.
    | \b(?:liste|tableau|resultat|reponse|lista|resultado|respuesta|array)[ ](?:\w+[ ])?(?:vide|vaci[oa])\b
    | \bempty[ ](?:¤+[ ])?(?:list|array|result|response)
    | \b(?:comes?|came)[ ]back[ ]empty
    # Finds none; does not find anything.
    | \b(?:trouve[ ]aucune?|(?:encuentra|devuelve)[ ]ningun[oa]|(?:finds|found|returns|returned)[ ]none)
      (?= [ ]?(?:[^\w\s]|$) )
    | (?:n't|\bnot)[ ](?:find|return|give)[ ](?:anything|any[ ]{ROWS})
    | \bno[ ](?:devolvio|encontro|devuelve|da)[ ]{ROWS}
    # Does not find the order SO-1, in the singular.
    | (?: (?:n't|\bnot)[ ]find[ ]the | \bne[ ](?:re)?trouve[ ]pas[ ]l[ae'] | \bno[ ]enc(?:uentra|ontro)[ ](?:el|la) )
      [ ]?\w+(?<!s) (?:[ ]¤+|[ ]\w+-\d+)? (?= [ ]*(?:[.,;(]|$) )
    """,
    re.VERBOSE,
)
_RIGHT_COUNT = re.compile(rf"{_NUMBER}(?= *(?:[^\w\s%]|$|[a-z]{{3,}}s\b))", re.M)
_ANY_NUMBER = re.compile(r"(?<![\w-])\d+(?:[ ,.]\d+)*")
_HTTP_REASON = re.compile(" ?(?:internal|bad|err)")
_SHORT_QUOTE = re.compile(r"\s*(?:\[ ?\]|\d+|(?:\d+|no|aucun|sin) [\w ]{1,25}\.?)\s*")

# What follows a number and shows that it is a field's: a unit, or "for the weight".
_OF_A_FIELD = re.compile(
    r" ?(?:kgs?|kilo\w*|g|gram\w*|[mc]?m|metr\w+|meters?|litr\w+|liters?|units?|unites?|unidad(?:es)?|uds?|pcs"
    r"|pieces?|piezas?|box(?:es)?|cartons?|cajas?|days?|jours?|dias?|hours?|heures?|horas?"
    r"|for|pour|para|in|en|dans|as|comme|como)\b"
)
_OF_THINGS = re.compile(rf" +(?:{ROWS}|(?!alors|mais|tandis|mientras|whereas|dans|sans)[a-z]{{3,}}s\b)")
# What narrows an absence to a part of the answer, as in "no data in that column" and "no rows of today, only older".
_OF_A_PART = re.compile(
    r"""
    [^.;\n]{0,30}? \b(?:in|for|dans|pour|en|para) [^.;\n]{0,30}? \b(?:field|column|champ|colonne|campo|columna)\b
    | [^.;\n]{0,40}? ,[ ](?:only|seulement|uniquement|solo)[ ](?!an?[ ]|une?[ ]|una[ ])
    """,
    re.VERBOSE,
)
_FIELD_AND_VALUE = re.compile(r"\b(?P<name>[A-Z][a-z][A-Za-z]*): ?(?:\d[\d.,]*|empty|vide|vac[ií][oa])")
_NAMES_A_COUNT = re.compile(rf"total\w*|count|nombre|recuento|{ROWS}")


@dataclass(frozen=True)
class Count:
    """A number that a call is said to give."""

    number: int
    position: int
    is_a_total: bool
    # False if it could as well be a weight or a quantity.
    is_of_rows: bool


def count_in(text: str) -> Count | None:
    prose = with_short_quotes(text)
    found = _COUNT.search(prose)
    if not found or _HTTP_REASON.match(prose, found.end()):
        return None
    is_a_total = "total" in found[0]
    label = re.search(r"(\w+) ?$", prose[max(0, found.start() - 20) : found.start()])
    is_named = bool(label and found[0].startswith(":") and _NAMES_A_COUNT.fullmatch(label[1]))
    is_of_rows = is_a_total or is_named or _counts_things(prose, found.end())
    return Count(integer(found["number"]), found.end() - 1, is_a_total, is_of_rows)


def nothing_start(text: str, expected: str, *, gives_rows: bool) -> int | None:
    """Returns where the text says that the call gave no row. If it `gives_rows`, a 0 may be a value in one of them."""
    prose = with_short_quotes(_without_field_values(text) if gives_rows else text)
    for found in _NOTHING.finditer(prose):
        is_a_value = found["zero"] and _may_be_a_value(prose, found.end(), expected)
        if not (gives_rows and (is_a_value or _OF_A_PART.match(prose, found.end()))):
            return found.start()
    return None


def right_numbers(expected: str) -> set[int]:
    """Returns the whole numbers in what a call should have given."""
    return {integer(found["number"]) for found in _RIGHT_COUNT.finditer(fold(unmarked(expected)))}


def with_short_quotes(text: str) -> str:
    """The writer's words, and the quotes that are too short to be a message, such as `0 rows` and `[]`."""

    def kept(quote: re.Match[str]) -> str:
        inside = quote[quote.lastindex or 0]
        return f" {inside} ".replace("\n", " ") if _SHORT_QUOTE.fullmatch(inside) else "¤" * len(quote[0])

    return QUOTE.sub(kept, fold(text)).replace(":\n", ": ")


def _counts_things(prose: str, end: int) -> bool:
    return bool(_OF_THINGS.match(prose, end)) and not _OF_A_FIELD.match(prose, end)


def _may_be_a_value(prose: str, end: int, expected: str) -> bool:
    """True for "0 kg", and for a bare 0 that is set against a number which counts nothing, as in "instead of 21.4"."""
    if _counts_things(prose, end):
        return False
    wanted = fold(unmarked(expected))
    right = _ANY_NUMBER.search(wanted)
    is_against_a_value = right is not None and not re.match(r" +[a-z]{3}", wanted[right.end() :])
    is_against_a_measure = right is not None and _OF_A_FIELD.match(wanted, right.end()) is not None
    return is_against_a_value or is_against_a_measure or _OF_A_FIELD.match(prose, end) is not None


def _without_field_values(text: str) -> str:
    """Blanks `Weight: 0`, but neither `Result: 0` nor `Total: 0`."""

    def kept(pair: re.Match[str]) -> str:
        is_field = not words.role_of(pair["name"]) and not _NAMES_A_COUNT.fullmatch(fold(pair["name"]))
        return " " * len(pair[0]) if is_field else pair[0]

    return _FIELD_AND_VALUE.sub(kept, text)
