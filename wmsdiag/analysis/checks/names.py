"""What the names of entities and fields say of them, in English, Spanish and French."""

import re
from collections.abc import Sequence

from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field
from wmsdiag.wms.relations import words
from wmsdiag.wms.relations.words import terms_of

# The rest of a stack trace or a payload says nothing more, and is slow to split into words.
_CHARACTERS_READ = 300


def pattern(stems: str, whole_words: str = "") -> re.Pattern[str]:
    """Stems match anywhere, as names in capitals may have no word breaks. Short words match only whole."""
    alternatives = stems.split() + [rf"\b{word}\b" for word in whole_words.split()]
    return re.compile("|".join(alternatives))


def has(wanted: re.Pattern[str], text: str) -> bool:
    return bool(wanted.search(plain_words(text)))


def plain_words(text: str) -> str:
    return " ".join(terms_of(text[:_CHARACTERS_READ]))


STATE = pattern("status estado statut situacion", "states? etat stage phase fase sts")
OUTCOME = pattern("outcome", "result resultado resultat")
TEXT = pattern("message mensaje descri detail detalle libelle comment", "msg text texto texte info reason motivo motif")
RESPONSE = pattern("response respuesta reponse")
# A state that the row had before, or that another is to get.
NOT_CURRENT = pattern("previous anterior precedent ancien initial inicial default", "prev old from to next target")
# A flag with one of these says that the row's work is done.
DONE = pattern(
    "processed procesad complet finish finaliz terminad termine exported exportad",
    "done sent enviad[oa] traitee? envoyee?",
)

QUEUES = pattern(
    "messag mensaje queue outbox inbox interfa transmis notif webhook spool",
    "msg colas? jobs? edi idocs?",
)
TASKS = pattern("", "tasks? tareas? taches? missions?")
HISTORIES = pattern("histor archiv audit.?(?:log|trail|entr)")
# Unlike an ErrorLog, these hold work that is still to be done.
DEAD_LETTERS = pattern("failed fallid echou dead.?letter poison reject rechaz rejet")
CATALOGUES = pattern(
    "templat plantilla config setting paramet strateg estrateg categor translat traduc definition catalog transition",
    "types? tipos? rules? reglas? regles? reasons? motivos? motifs? modeles?",
)
_MASTER_NOUNS = (
    "user usuario utilisateur operator operario operateur location ubicacion emplacement zone master "
    "vehicle vehiculo vehicule forklift carretilla chariot equipment equipo equipement device dispositivo "
    "printer impresora imprimante dock muelle quai"
)
_MASTER_DATA = frozenset((*words.PRODUCTS, *words.SCOPE, *words.PARTIES, *_MASTER_NOUNS.split()))


def is_master_data(entity_name: str) -> bool:
    nouns = [term for term in terms_of(entity_name) if term not in words.ENTITY_PREFIXES]
    is_party_or_thing = all(noun in _MASTER_DATA or noun.removesuffix("s") in _MASTER_DATA for noun in nouns)
    return (bool(nouns) and is_party_or_thing) or has(CATALOGUES, entity_name)


def type_field(fields: Sequence[Field]) -> Field | None:
    """Returns the first field that is named like the type of a row."""
    for field in fields:
        is_named_so = not words.TYPE.isdisjoint(terms_of(field.name))
        if is_named_so and kind_of(field.data_type) in (Kind.TEXT, Kind.INTEGER, Kind.GUID, Kind.OTHER):
            return field
    return None
