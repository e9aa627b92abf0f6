"""Finds values below zero in fields where nearly none are."""

from collections.abc import AsyncIterator, Sequence
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

from wmsdiag.analysis.checks import names
from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.analysis.checks.model import Finding
from wmsdiag.analysis.checks.summarizing import (
    MASKED,
    NOT_QUERYABLE,
    finding_maker,
    plain_fields,
    refused_fields,
    rows_have,
    skip,
    summarize,
)
from wmsdiag.analysis.checks.tally import is_exception
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.linq import build
from wmsdiag.linq.build import Filter
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.summaries import CountIf, Extreme
from wmsdiag.linq.tables import Field
from wmsdiag.privacy.pseudonyms import is_pseudonym
from wmsdiag.wms.relations import words
from wmsdiag.wms.relations.words import terms_of

_NUMBERS = (Kind.INTEGER, Kind.DECIMAL, Kind.DOUBLE, Kind.SINGLE)
# These measure things that have a sign, or do not measure at all.
_SIGNED = names.pattern(
    "latitud longitude coord offset desplaz decalage delta diff diferen ecart varian variat variac deviat desvia "
    "discrepan descuadre adjust ajust correction correccion regulariz temperat celsius fahrenheit toleran margin "
    "margen discount descuento remise profit hash checksum priori timezone days.?(?:to|left) remaining.?days",
    "signed changed? cambio x y z lat lon lng pos[xyz] temp dif bias angle angulo rotation rssi signal sign signo "
    "signe sens direction colou?r couleur argb utc gmt tz sort rank floor planta etage altitude? delay retraso retard "
    "marge status state estado statut etat result resultado resultat error erreur type tipo version index",
)
# A level may be a basement, unless it is that of stock.
_LEVELS = names.pattern("", "level nivel niveau")
_LIMITS = names.pattern("limit capaci timeout threshold umbral seuil maxim minim", "max min")
_QUANTITIES = names.pattern("quanti cantidad on.?hand availab disponib reserv", "qty qte cant units unidades stock")
_MEASURES = names.pattern("weight volum height width length altura hauteur largeur longueur", "peso poids ancho")
# Entities whose rows add and take away. In the second kind, the sign is as often in a field of its own.
_LEDGERS = names.pattern("adjust ajust ledger regulariz correction discrepan variance", "ecarts? kardex")
_MOVEMENTS = names.pattern("movement movimiento mouvement transac journal histor", "moves?")
# Programs write these for "none" or "no limit".
_PLACEHOLDERS = (-1, -99, -999, -9999, -99999, -(2**15), -(2**31), -(2**63))
_REPEATS_OF_A_PLACEHOLDER = 4

# The greatest share of negatives that is nearly none: in any field, of a movement, and of what is in stock.
_RARE = 0.03
_RARE_IN_MOVEMENTS = 0.01
_RARE_IN_STOCK = 0.2
# In a small table a few movements are a greater share.
_FEW = 6
_SHARE_OF_FEW_MOVEMENTS = 0.06
_NEARLY_ALL = 0.9
_MAX_TYPES = 50
_FIELDS_AT_ONCE = 60


class _Signs(NamedTuple):
    """How many rows have each sort of value in a field."""

    negative: int
    zero: int
    positive: int
    # Those of the negative ones that are a placeholder.
    placeholders: dict[int, int]


async def negatives(inspection: Inspection) -> AsyncIterator[Finding]:
    fields = _amounts(inspection)
    for start in range(0, len(fields), _FIELDS_AT_ONCE):
        for field, least in (await _least_values(inspection, fields[start : start + _FIELDS_AT_ONCE])).items():
            if least < 0 and (finding := await _finding(inspection, field, least)):
                yield finding


def _amounts(inspection: Inspection) -> list[Field]:
    """Returns the numeric fields that are no id, link or code, and whose names do not say that they have a sign."""
    if names.has(_LEDGERS, inspection.entity.name):
        return []
    links = {relation.field for relation in inspection.link_map.relations_from(inspection.entity)}
    fields = []
    for field in plain_fields(inspection):
        if kind_of(field.data_type) not in _NUMBERS or field.is_key or names.has(_SIGNED, field.name):
            continue
        if names.has(_LEVELS, field.name) and not names.has(_QUANTITIES, field.name):
            continue
        terms = terms_of(field.name)
        identifies = field in links or not {*terms[:1], *terms[-1:]}.isdisjoint(words.KEY_WORDS)
        if kind_of(field.data_type) is Kind.INTEGER and (identifies or words.IDENTIFYING.issuperset(terms[-1:])):
            continue
        fields.append(field)
    return fields


async def _least_values(inspection: Inspection, fields: Sequence[Field]) -> dict[Field, Decimal]:
    """Reads the least value of each field that has any.

    A comparison with 0 would tell more, but a recording masks what a masked field is compared with, and then misses it.
    """
    if not fields:
        return {}
    columns = {f"Least{index}": Extreme("Min", field) for index, field in enumerate(fields)}
    try:
        groups = await summarize(inspection, columns)
    except RequestError as error:
        refused = refused_fields(error, fields)
        for field in refused:
            skip(inspection, field, NOT_QUERYABLE)
        return await _least_values(inspection, [field for field in fields if field not in refused])
    least = {}
    for group in groups:
        for name, value in group.cells.items():
            if is_pseudonym(value) and value != -(2**31):
                skip(inspection, columns[name].field, MASKED)
            elif value is not None:
                least[columns[name].field] = _number(value)
    return least


def _number(value: object) -> Decimal:
    """Reads a number, which may have come as text. A NaN hides the least value, so it counts as below any."""
    try:
        number = Decimal(str(value))
    except InvalidOperation:
        raise ToolError(
            "unexpected_response", "The least value of a field is no number. Run `wmsdiag doctor`."
        ) from None
    return Decimal("-Infinity") if number.is_nan() else number


async def _finding(inspection: Inspection, field: Field, least: Decimal) -> Finding | None:
    signs = await _signs(inspection, field, least)
    conditions = [Filter(field=field.name, op="lt", value=0)]
    count = signs.negative
    for value, rows in signs.placeholders.items():
        if _stands_for_none(field, value, rows, signs):
            conditions.append(Filter(field=field.name, op="ne", value=value))
            count -= rows
    others = signs.positive
    if names.has(_QUANTITIES, field.name) or names.has(_MEASURES, field.name):
        # Under another name, a field of zeros and a few values of either sign is a difference.
        others += signs.zero
    if not count or not _is_rare(inspection, field, count, count + others):
        return None
    if await _is_signed_by_type(inspection, conditions, count):
        return None

    examples = await inspection.examples(build.rows(inspection.table, conditions, [field.name]), count, field)
    filled = signs.negative + signs.zero + signs.positive
    finding = finding_maker(inspection, field, conditions, [field.name])
    return finding(
        check="negatives",
        severity="error" if _is_stock(inspection, field) else "warning",
        what=f"{rows_have(count)} {field.name} below zero, of {filled:,} that have a value.",
        count=count,
        examples=examples,
    )


async def _signs(inspection: Inspection, field: Field, least: Decimal) -> _Signs:
    placeholders = {f"Equal{index}": value for index, value in enumerate(_PLACEHOLDERS) if value in (-1, least)}
    columns = {
        "Negative": CountIf([Filter(field=field.name, op="lt", value=0)]),
        "Zero": CountIf([Filter(field=field.name, value=0)]),
        "Positive": CountIf([Filter(field=field.name, op="gt", value=0)]),
    }
    for name, value in placeholders.items():
        columns[name] = CountIf([Filter(field=field.name, value=value)])
    groups = await summarize(inspection, columns)
    cells = groups[0].cells if groups else dict.fromkeys(columns, 0)
    repeats = {value: cells[name] for name, value in placeholders.items() if cells[name]}
    return _Signs(cells["Negative"], cells["Zero"], cells["Positive"], repeats)


def _stands_for_none(field: Field, value: int, rows: int, signs: _Signs) -> bool:
    """Returns whether a value such as -1 is a placeholder in this field, and no amount."""
    if names.has(_LIMITS, field.name):
        return True
    # A real shortage is often of one unit. And where there are many other negatives, this is just one of them.
    if (value == -1 and names.has(_QUANTITIES, field.name)) or 2 * rows <= signs.negative:
        return False
    is_bare_integer = kind_of(field.data_type) is Kind.INTEGER and not names.has(_MEASURES, field.name)
    return rows >= _REPEATS_OF_A_PLACEHOLDER or (is_bare_integer and rows == signs.negative)


def _is_stock(inspection: Inspection, field: Field) -> bool:
    name = inspection.entity.name
    if words.STOCK.isdisjoint(terms_of(name)) or names.has(_MOVEMENTS, name):
        return False
    return names.has(_QUANTITIES, field.name)


def _is_rare(inspection: Inspection, field: Field, count: int, total: int) -> bool:
    share = count / total
    if _is_stock(inspection, field):
        return share <= _RARE_IN_STOCK or count == 1
    if names.has(_MOVEMENTS, inspection.entity.name):
        return share <= _RARE_IN_MOVEMENTS or (count <= _FEW and share <= _SHARE_OF_FEW_MOVEMENTS)
    return is_exception(count, total, _RARE)


async def _is_signed_by_type(inspection: Inspection, conditions: Sequence[Filter], count: int) -> bool:
    """Returns whether the negatives are simply the rows of some types, such as returns or reversals."""
    field = names.type_field(plain_fields(inspection))
    if field is None or count < 2:
        return False
    try:
        groups = await summarize(inspection, {"Negative": CountIf(conditions)}, by=field, take=_MAX_TYPES)
    except RequestError as error:
        refused_fields(error, [field])
        return False
    explained = 0
    for group in groups:
        if group.rows > 1 and group.cells["Negative"] >= _NEARLY_ALL * group.rows:
            explained += group.cells["Negative"]
    return explained >= _NEARLY_ALL * count
