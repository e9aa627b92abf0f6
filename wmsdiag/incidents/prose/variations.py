"""Finds where a report stops telling of a call, and tells of that call with other arguments."""

import re

from wmsdiag.base.jsontext import Object, compact
from wmsdiag.incidents.prose.calls import parameters_of
from wmsdiag.incidents.prose.passage import without_quotes
from wmsdiag.incidents.prose.words import OPEN, fold

_CHANGE = re.compile(
    r"""
      \b(?: same[ ](?:call|query|search) | meme[ ](?:appel|requete|recherche) | misma[ ](?:llamada|consulta|busqueda) )
      ,?[ ](?:but[ ]|mais[ ]|pero[ ])? (?:with|without|on|avec|sans|sur|con|sin|sobre)\b
    | \b(?: (?:if|when|once|as[ ]soon[ ]as)[ ](?:i|you|we)[ ](?:add|remove|change) | (?:after|by|when)[ ]adding
          | (?:si|quand|des[ ]que?)[ ]?(?:j'|'?on[ ]|je[ ])(?:ajoute|retire|change) | en[ ](?:ajoutant|retirant)
          | al[ ](?:anadir|quitar|cambiar) | si[ ](?:anado|quito|cambio) )\b
    """,
    re.VERBOSE,
)
_WITH_AN_ARGUMENT = re.compile(
    rf"""
    \b(?:with|avec|con)[ ]{OPEN}? (?P<name>\w+)
    (?: [ ]?[:=][ ]? | \W?[ ](?=[\d"]) )  # limit: 5, limit=5 or limit 5.
    \W* (?P<value>[\w-]+)
    """,
    re.VERBOSE,
)


def before_any_variation(text: str, tool: str, args: Object) -> str:
    """Returns the text up to words such as "with limit 1000" or "the same call without a filter"."""
    ends = [len(text)]
    if change := _CHANGE.search(without_quotes(text)):
        ends.append(change.start())
    for found in _WITH_AN_ARGUMENT.finditer(fold(text)):
        is_the_call_s = found["value"] in re.findall(r"[\w-]+", fold(compact(args.get(found["name"]))))
        # "With count: 0" may be about the result.
        if found["name"] in parameters_of(tool) - {"count", "profile"} and args and not is_the_call_s:
            ends.append(found.start())
    return text[: min(ends)]
