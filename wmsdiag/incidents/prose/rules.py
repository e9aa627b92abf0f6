"""Finds the rule that a call's rows are said to break: its own order or filter, or having no duplicate.

A rule holds on any data, while quoted rows are only those of the day. It is written as `expect.items`.
"""

import re
from typing import Any

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.harness import item_checks
from wmsdiag.harness.expectations import Items
from wmsdiag.harness.subsets import BOUNDS
from wmsdiag.incidents.prose.passage import without_quotes
from wmsdiag.incidents.prose.words import CLOSE, OPEN, fold, unmarked
from wmsdiag.linq.build import order_term
from wmsdiag.tools.registry import TOOLS

_NEAR = r"\b[^.;\n]{0,60}?"
_NO_EFFECT = (
    r"(?:\bignor|dropped|no effect|(?:not|n't) (?:applied|respected|hono)|does nothing"
    r"|(?:sans|aucun) effet|pas (?:applique|pris|respecte)|ne fait rien"
    r"|(?:sin|ningun|no tiene|no surte) efecto|no se (?:aplica|respeta)|no hace nada)"
)
_IGNORES = (
    r"\b(?:ignor\w+|no respeta|ne respect\w+ pas|(?:not|n't) (?:match|respect|hono)\w*|no cumplen?) (?:\w+[ ']){0,3}"
)
_SORT = r"(?:tri|ordre|sort|sorting|ordering|sort order|orden|ordenacion|order_?by)"
_WRONG_ORDER = re.compile(
    rf"\b{_SORT}{_NEAR}{_NO_EFFECT}|{_IGNORES}{_SORT}\b|\b(?:desordre|desorden|unsorted|unordered|out of order)"
    r"|(?:\b(?:pas|non|mal|not|no|sin|incorrectly)|n't) (?:\w+ ){0,2}(?:trie|sorted|ordered|ordena|classee?s)"
    r"|(?:\bnot|n't|\bpas|\bno \w+) (?:in|dans|en|par) (?:[\w']+ ){0,2}(?:l')?(?:order|ordre|orden)\b"
    r"|\border is (?:wrong|rev)"
    r"|\b(?:mauvais|wrong|random|arbitrary|reversed?|opposite|cualquier) (?:sort )?(?:ordre|order|orden)\b"
    rf"|\b{_SORT} (?:\w+ )?(?:incorrect|wrong|faux|erron|invers|revers|aleato|arbitra|equivocad)"
)
_UPWARDS = re.compile(r"\b(?:ascend\w+|increasing|croissant\w*|creciente|de menor a mayor)")
_DOWNWARDS = re.compile(r"\b(?:descend\w+|decreasing|decroissant\w*|decreciente|de mayor a menor)")
# These find fault with how values compare, of which `sorted_by` knows nothing.
_COLLATION = re.compile(
    r"alphab|alfab|lexico|numeri|\bnul+|\bcasse?\b|mayusc|majusc|a[c]+ent|stable|\bties?\b|empate|\btext[eo]?\b|string"
)
_SORTED_BY = re.compile(rf"\b(?:sorted by|ordered by|triee?s? (?:par|sur)|ordenad[oa]s? por) {OPEN}([\w.]+){CLOSE}(.*)")
_DESCENDING = re.compile(r"desc|decroiss|decreas|decrec|first|d'abord|en premier|primero|\bplus\b|\bmas\b|mayor")
_ORDERING = re.compile(r"\.(Order|Then)By(Descending)?\(\s*(?:(\w+)\s*=>\s*\3\.(\w+)\s*\))?")

_FILTER = r"(?:filtre|filter|filtro|filtrage|filtering|filtrado)s?"
_NOT_FILTERED = re.compile(
    rf"\b{_FILTER}{_NEAR}{_NO_EFFECT}|{_IGNORES}{_FILTER}\b"
    r"|\bne filtre (?:pas|rien)|\bno filtra\b|(?:\bnot|n't) filter|\bunfiltered|\bnon filtre|\bsin filtrar"
)

_DUPLICATE = re.compile(
    r"\b(?:doublons?|en double|duplica\w+|dupliq\w+|repetid\w+|repeated|se repiten?"
    r"|(?:appears?|listed|shows? up|comes? back|returned|apparai\w+|revien\w+|figure|renvoie|aparecen?|salen?|devuelve"
    r"|lists|returns|shows) (?:[\w¤-]+ ){0,3}(?:twice|deux fois|dos veces))\b"
)
# One page cannot show that a row is on two.
_ACROSS_PAGES = re.compile(
    r"offset|\bpag(?:es|inas|ination|inacion|ing)\b|\bpag(?:e|ina) (?:\d|suivante|siguiente)"
    r"|(?:next|second|previous|deuxieme|seconde|segunda|siguiente) pag"
)


def broken_rule(tool: str, args: Object, said: str, expected: str, rows: list[Object]) -> Object | None:
    """Returns the rule that the quoted `rows` break or, if none are quoted, that the report says is broken."""
    if tool not in ("query_wms_entities", "call_query_api", "search_wms_data"):
        return None
    try:
        asked = TOOLS[tool].parse(args).model_dump()
    except ToolError:
        return None
    prose = without_quotes(re.sub(rf"{OPEN}(order_by|filters){CLOSE}", r"\1", said))
    conditions = _conditions(asked.get("filters") or [])
    is_unfiltered = bool(_NOT_FILTERED.search(prose))
    is_unfiltered |= _wants_only(conditions, expected)
    order = _order(asked, expected)
    is_unsorted = bool(_WRONG_ORDER.search(prose)) or _tells_the_opposite(order, prose)
    is_unsorted &= not _COLLATION.search(prose + without_quotes(expected))
    has_duplicates = bool(_DUPLICATE.search(prose)) and not (asked.get("offset") or _ACROSS_PAGES.search(fold(said)))
    unique = _identifying_fields(asked, f"{said}\n{expected}", rows) if has_duplicates else []
    candidates: list[tuple[Object, bool]] = [
        ({"every": conditions}, is_unfiltered),
        ({"sorted_by": order}, is_unsorted),
        ({"unique": unique}, has_duplicates),
    ]
    for rule, is_told in candidates:
        if not all(rule.values()):
            continue
        unmet = list(item_checks.unmet(Items(**rule), {"items": rows})) if rows else []
        is_shown = any(not each.is_of_shape for each in unmet)
        # If the quoted rows keep the rule, the report means something else.
        is_kept = len(rows) > 1 and not unmet
        if is_shown or (is_told and not is_kept):
            return rule
    return None


def _conditions(filters: list[Object]) -> Object:
    """Returns the filters as a subset of a row, or nothing if any of them cannot be written as one."""
    conditions: Object = {}
    for each in filters:
        operator = each["op"] or "eq"
        value: Any = each["value"]
        is_comparable = operator in ("eq", "ne") or (operator in BOUNDS and type(value) in (int, float))
        if not is_comparable or isinstance(value, list | dict) or each["field"] in conditions:
            return {}
        conditions[each["field"]] = value if operator == "eq" else {operator: value}
    return conditions


def _wants_only(conditions: Object, expected: str) -> bool:
    """True for "only rows with the status Open", where the filter has that value."""
    only = re.search(r"\b(?:only|uniquement|seulement|seule?s|solo|unicamente)\b.*", fold(expected))
    values = [fold(value) for value in conditions.values() if isinstance(value, str) and value]
    return bool(only and set(values) & set(re.findall(r"[\w-]+", only[0])))


def _order(asked: Object, expected: str) -> list[str]:
    """Returns the order that the call asks for, or else the one that the report names."""
    if terms := asked.get("order_by"):
        return list(terms) if all(map(order_term, terms)) else []
    terms = []
    for method, descending, _, field in _ORDERING.findall(asked.get("expression", "")):
        if not field:
            return []
        earlier = terms if method == "Then" else []
        terms = [*earlier, f"{field} desc" if descending else field]
    named = _SORTED_BY.search(fold(expected))
    if terms or not named:
        return terms
    field = expected[named.start(1) : named.end(1)]
    if re.match(r"\W*desc", named[2]):
        return [f"{field} desc"]
    return [] if _DESCENDING.search(named[2]) else [field]


def _tells_the_opposite(order: list[str], prose: str) -> bool:
    """True for "they come in ascending order", where the one field of the order is descending, and the reverse."""
    if len(order) != 1:
        return False
    opposite = _UPWARDS if order[0].lower().endswith(" desc") else _DOWNWARDS
    return bool(opposite.search(prose))


def _identifying_fields(asked: Object, text: str, rows: list[Object]) -> list[str]:
    """Returns the fields that the report says are repeated, or else the columns that it quotes or the call asks for."""
    columns = list(rows[0]) if rows else list(asked.get("fields") or [])
    named = re.findall(rf"{OPEN}([A-Z][a-z]\w*|Id)(?:{CLOSE}| ?[:=])", text)
    named += [column for column in columns if re.search(rf"\b{re.escape(column)}\b", unmarked(text)) and not rows]
    fields = [field for field in dict.fromkeys(named) if field != asked.get("entity_type")]
    # Of two fields, one may be named because it differs between the copies.
    if len(fields) > 1:
        return []
    return fields or columns
