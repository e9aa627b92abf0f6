"""The words that mark total lines, footers and unit columns in English, Spanish, French and German."""

import re
from collections.abc import Iterable
from enum import Enum

import re2

from wmsdiag.sheets.header import plain
from wmsdiag.sheets.tables import Cell

_WORD = r"total|totals|totales|totale|totaux|sum|suma|summe|somme|gesamt|insgesamt|ergebnis|result|resultado|resultat"
_COMPOUND = r"sub-? ?total(?:s|es)?|sous-? ?total|(?:zwischen|gesamt|end)(?:summe|ergebnis)|gesamt(?:bestand|menge)"
# The sum so far, at the foot and the top of a page.
_CARRIED = r"(?:ue?)?bertrag|(?:a )?reporter|report|(?:carried|brought) (?:forward|over)"
# What a total can be of.
_SCOPE = (
    r"grand|gran|general|generale|global|overall|report|page|stock|stocks|inventory|quantity|qty|warehouse|plant|site|"
    r"location|for|of|informe|pagina|almacen|existencias|unidades|cantidad|de|del|du|depot|entrepot|magasin|quantite|"
    r"lager|lagerort|werk|bestand|menge|seite|fur|gesamt|total"
)
_ALONE = re.compile(rf"{_WORD}|(?:{_CARRIED}):?")
_CERTAIN = re.compile(
    rf"\*+|\*+ ?(?:{_WORD})\b.*|(?:{_WORD}) ?:.*|(?:{_COMPOUND})\b.*|.*\b(?:{_COMPOUND}):?"
    rf"|(?:(?:{_SCOPE}) (?:{_WORD})|(?:{_WORD}) (?:{_SCOPE}))[ :.*]*"
)
_PHRASE = re.compile(rf"(?:\*+|{_WORD}):? (?:- )?(?P<after>.+?):?|(?P<before>.+?)(?: -)? (?:{_WORD}):?")
_SCOPED = re.compile(rf"(?:{_SCOPE})\b.*")

_PAGE = r"page|seite|p.gina|p.g"
_MADE = r"printed|generated|exported|created|impreso|generado|imprim.|.dit.|g.n.r.|gedruckt|erstellt"
_ROWS = r"rows?|records?|lines|items|filas|registros|l.neas|lignes|enregistrements|zeilen|datens.tze"
_COUNT = rf"(?:total|number of|no\. of|n\S* de|anzahl) (?:{_ROWS})"
_END = r"end of|fin de|fin del|fin du|ende de[rs]|applied filters"
_FOOTER = re.compile(
    rf"\W*(?:(?:{_PAGE})[.:]* \d.*|(?:{_MADE})(?::| by| on| at| el| por| le| par| am| von| \d).*|(?:{_END})\b.*"
    rf"|\d+ (?:{_ROWS})\b.*|{_COUNT}\b.*"
    rf"|(?:{_ROWS}|{_PAGE}) ?:.*)"
)
_FOOTER_WORD = re.compile(rf"{_PAGE}|{_MADE}|{_ROWS}|count|anzahl")
_ROW_COUNT = re.compile(rf"{_COUNT}:?")

# Each label and footer has one of these. RE2 looks for them all in one pass over many rows.
_HINT = re2.compile(
    rf"(?i)\b(?:{_WORD}|{_COMPOUND}|{_CARRIED}|{_END})\b"
    rf"|\n[\t*(\- ]*(?:\d+ )?(?:{_PAGE}|{_MADE}|{_ROWS}|count|anzahl|n\S* de|"
    rf"number of|no\. of)[^a-z0-9]|[\n\t]\*+[\n\t ]|r.sultat".encode()
)
_UNIT_COLUMN = re.compile(
    r"(?:base )?(?:unit|uom|unit of measure(?: code)?)|u/?m|bun|meins|umb|uqb|b?me|(?:basis)?(?:mengen)?einheit"
    r"|unidad(?: de medida| medida)?(?: base)?|unite(?: de mesure| de stock)?"
)
_OPTIONAL_COLUMN = re.compile(r"\b(?:lot|lote|batch|charge|seri|variant|sscc|ean|gtin|expir|caduc|mhd|dlc|dluo)")
_DESCRIPTION_COLUMN = re.compile(r"\b(?:descr|design|denomin|libell|name|nom|text)|bezeichnung")


class Label(Enum):
    """How surely a cell names a total."""

    CERTAIN = "such as Subtotal, Total: or *"
    WORD = "one word, such as Total, which could be a product"
    PHRASE = "such as Total A100 or Total Quartz"


def label_of(cell: Cell) -> Label | None:
    if not isinstance(cell, str) or not may_hold_label([[cell]]):
        return None
    text = plain(cell)
    if _CERTAIN.fullmatch(text):
        return Label.CERTAIN
    if _ALONE.fullmatch(text):
        return Label.WORD
    return Label.PHRASE if _PHRASE.fullmatch(text) else None


def subject_of(phrase: Cell) -> str:
    """Returns what a label such as `Total A100` is the total of."""
    parts = _PHRASE.fullmatch(plain(phrase))
    return parts["after"] or parts["before"] if parts else ""


def is_scope(subject: str) -> bool:
    """Tells whether a label's subject is a warehouse, a page or the like, and so no product."""
    return bool(_SCOPED.fullmatch(subject))


def is_carried(cell: Cell) -> bool:
    """Tells whether a cell names the sum that a page takes over. In English, the French words are ordinary ones."""
    return bool(re.fullmatch(_CARRIED, plain(cell)))


def is_footer(cell: Cell) -> bool:
    return bool(_FOOTER.fullmatch(plain(cell)))


def is_footer_word(cell: Cell) -> bool:
    """Tells whether a cell is one word, such as Page, that starts a footer but could be a product."""
    return bool(_FOOTER_WORD.fullmatch(plain(cell)))


def is_row_count(cell: Cell) -> bool:
    return bool(_ROW_COUNT.fullmatch(plain(cell)))


def is_unit_column(name: str) -> bool:
    return bool(_UNIT_COLUMN.fullmatch(plain(name).replace(".", "")))


def is_optional_column(name: str) -> bool:
    """Tells whether a column is a lot, a serial number or the like, which an item may well lack."""
    return bool(_OPTIONAL_COLUMN.search(plain(name)))


def is_description_column(name: str) -> bool:
    return bool(_DESCRIPTION_COLUMN.search(plain(name)))


def may_hold_label(rows: Iterable[Iterable[str]]) -> bool:
    """Tells quickly whether any of many rows may be a total line or a footer."""
    text = "\n" + "\n".join(map("\t".join, rows)) + "\n"
    return _HINT.search(text.encode(errors="replace")) is not None
