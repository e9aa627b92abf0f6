"""Reads how large a report says that a result was."""

import re

from wmsdiag.config.profiles import ReplaySettings
from wmsdiag.incidents.prose.literals import integer
from wmsdiag.incidents.prose.passage import without_quotes
from wmsdiag.incidents.prose.words import fold, unmarked

BUDGET = ReplaySettings().max_result_chars
# What a client puts in place of a result that it will not pass on.
CLIENT_REFUSAL = re.compile(r"exceeds (the )?maximum allowed|output too large|<persisted-output>", re.IGNORECASE)

_REACH = 40
_SIZE = re.compile(
    r"(?<![\w.,])(?:(\d{1,3}(?:[ ,.']\d{3}){1,3})|(\d+(?:[.,]\d+)?)) ?(k|m(?=[ob ])|mil|millions?|millones)? ?(?:de )?"
    r"(caracteres?|characters?|chars?|car\.|octets|bytes|tokens|jetons|(?<=[km])i?[ob])(?!\w)"
)
_LIMIT = re.compile(
    r"(?:limit\w*|max\w*|budget|plafond|tope|tronqu\w+|trunca\w+|cut|coupee?|cortad\w)\W+(?:\w+ ){0,2}$"
)
_ANSWER = r"(?:response|result|output|payload|answer|json|reponse|resultat|sortie|respuesta|resultado|salida)s?"
_TOO_LARGE = re.compile(
    rf"""
    \b(?: trop[ ](?:volumineu|gros|grand|lourd|long) | too[ ](?:large|big) | demasiado[ ](?:grande|larg|pesad)
        | oversized | satur
        | (?:huge|enorme)[ ]{_ANSWER} | {_ANSWER}[ ](?:\w+[ ]){{0,2}}(?:huge|enorme)  # A weight can be huge too.
        | (?:depass|exce[de]|supera)\w*[ ](?:\w+[ ]){{0,2}}(?:limit|taille|size|tamano|budget|max) )
    """,
    re.VERBOSE,
)
_A_FILE = re.compile(r"\.log\b|\b(?:file|fichier|archivo|fichero)s?\b")


def excessive_size(text: str) -> int | None:
    """Returns the least size in characters of a result that is told as too large, or None if none is."""
    folded = fold(unmarked(text))
    is_too_large = _TOO_LARGE.search(without_quotes(text)) or CLIENT_REFUSAL.search(folded)
    sizes = []
    for found in _SIZE.finditer(folded):
        number = integer(found[1]) if found[1] else float(found[2][:18].replace(",", "."))
        factor = {None: 1, "k": 1000, "mil": 1000}.get(found[3], 1_000_000)
        before = folded[max(0, found.start() - _REACH) : found.start()]
        is_in_bytes = found[4].endswith(("o", "b", "octets", "bytes"))
        is_of_a_file = is_in_bytes and not is_too_large and _A_FILE.search(before + folded[found.end() :][:_REACH])
        if not (is_of_a_file or _LIMIT.search(before)):
            sizes.append(round(number * factor))
    size = max(sizes, default=0)
    if size > BUDGET or (size and is_too_large):
        return size
    return BUDGET + 1 if is_too_large else None
