"""What a state or an error text says of its row, in English, Spanish and French."""

import re
from enum import Enum, auto

from wmsdiag.analysis.checks.names import has, pattern, plain_words
from wmsdiag.linq.tables import Field


class Meaning(Enum):
    """What a state's name says of the rows in it."""

    FAILED = auto()
    # Turned down or broken off. It is a failure for a message, and a decision for an order.
    REJECTED = auto()
    FINAL = auto()
    # Final too, but the work was not done.
    GIVEN_UP = auto()
    # The row may stay so for any time, as stock does.
    RESTING = auto()
    # Resting for a product, and passing for a task.
    ACTIVE = auto()
    # A step that was reached, such as Released or Packed. It is passing unless most rows end in it.
    STAGE = auto()
    # The first stage for stock, and perhaps the last for an order.
    RECEIVED = auto()
    WAITING = auto()
    WORKING = auto()
    UNFAMILIAR = auto()

    @property
    def may_pass(self) -> bool:
        return self.is_passing or self in (Meaning.RECEIVED, Meaning.ACTIVE, Meaning.UNFAMILIAR)

    @property
    def is_passing(self) -> bool:
        return self in (Meaning.STAGE, Meaning.WAITING, Meaning.WORKING)

    @property
    def is_never_final(self) -> bool:
        return self in (Meaning.WAITING, Meaning.WORKING)


_FAILURE = pattern(
    r"error erreur errone failed failure failing fallid fallad echec echou faulted exception(?!al|nel) excepcion(?!al) "
    r"timed.?out time.?out dead.?letter poison unsuccess incidencia anomali en.defaut",
    "err fails? fallos? fallas? faults? faulty ko nok crashed",
)
_NONE = r"no|not|non|without|zero|0|sin|cero|ningun[oa]?|sans|aucune?|pas(?: d)?"
_NO_FAILURE = re.compile(
    rf"\b(?:{_NONE}) ?(?:hay |hubo |known )?(?:{_FAILURE.pattern})\w*"
    rf"|(?:{_FAILURE.pattern})\w*(?: code| count)? ?(?:free|none|ninguno|aucune?|false|0(?! x)|no$)\b"
)
MENDED = pattern("(?<!un)resolved resuelt (?<!non.)resolu corregid corrig fixed ignor dismiss acknowledg acquitt")
# What an error text holds while there is no error.
_ALL_WELL = re.compile(
    r"(?:0+|ok|none|null|nil|n a|na|no|non|false|rien|ras|nada|neant|ningun[oa]?|aucune?|empty|vacio|vide)?"
)
_SUCCESS = pattern("(?<!un)succe exito correcto correctamente reussi", "ok done completed completado termine")
_NEGATION = pattern("could.?not cannot unable impossible imposible invalid", "not no non pas sin sans ne")

# The first that matches counts, so that PendingCancellation is passing and ProcessingDone is final.
_MEANINGS = (
    (Meaning.REJECTED, pattern("reject rechaz rejet refus abort denied deneg")),
    (Meaning.RESTING, pattern("back.?order quarant cuarenten inactiv inactif draft borrador brouillon")),
    (
        Meaning.WAITING,
        pattern(
            r"(?<!sus)pending pendiente waiting espera attente queued encolad en.cola en.file retry reintent "
            r"\b(?:un|not.?|no.?|non.?|sin.?)(?:proces|sent|start|assign|ship|finish|envi|asigna|traite|envoye) "
            r"\bto.?(?:be|do|send|process|pick|ship) \bready.(?:to|for) "
            r"\b(?:por|a).(?:proces|envi|prepar|trait|envoy|faire|exped)",
            "pend pdte (?:at|on).dock en.muelle a.quai",
        ),
    ),
    (Meaning.UNFAMILIAR, pattern("partial parcial partiel incomplet")),
    (
        Meaning.GIVEN_UP,
        pattern(
            "cancel anulad annul abandon deleted eliminad borrad supprim expired caducad obsolet discard descartad "
            "skipped omitid ignor discontinu descatalog scrap desechad rebut destroy destruid detruit",
            "void(?:ed)? baja lost",
        ),
    ),
    (
        Meaning.FINAL,
        pattern(
            r"finish finaliz terminad termine complet(?!ing) closed cerrad clotur shipped d[ie]spatched despachad "
            r"expedid expedie delivered entregad processed procesad traitee?s?\b archiv succe exito reussi invoiced "
            r"facturad facturee?\b executed ejecutad executee?\b realizad effectue consumed consumid",
            "done ok ended hech[oa] faite? finie? fermee? close? livree? soldee?",
        ),
    ),
    (
        Meaning.RESTING,
        pattern(
            "availab disponib (?<!re)stored (?<!al)located almacenad ubicad in.?stock en.?stock damaged danad endommag "
            "occupied ocupad occupe enabled disabled habilitad",
            "stockee?s? rangee?s? free libre empty vaci[oa] vide full llen[oa] plein",
        ),
    ),
    (Meaning.ACTIVE, pattern("", "active activ[oa] actif online valid")),
    (
        Meaning.WORKING,
        pattern(
            "in.?progress in.?process processing running working executing started sending picking packing loading "
            "receiving moving transit preparing in.?preparation importing exporting printing releasing allocating "
            "closing procesando enviando ejecutando preparando cargando iniciad demarre "
            "en.?(?:curso|proceso|preparacion|ejecucion|carga|recepcion) "
            "en.?(?:cours|traitement|preparation|execution|chargement|prelevement|reception)"
        ),
    ),
    (Meaning.RECEIVED, pattern("", "received inbound recibid[oa] recue? receptionnee?")),
    (
        Meaning.STAGE,
        pattern(
            "",
            "new open created generated ready released assigned allocated picked packed staged prepared loaded "
            "nuev[oa] (?:abiert|cread|generad|lanzad|liberad|asignad|preparad|embalad|empaquetad|cargad)[oa] "
            "nouveau nouvelle ouverte? (?:cre|gener|lanc|affect|assign|allou|prepar|prelev|emball|charg)ee?",
        ),
    ),
)

# A field with one of these says what to do about errors, or how many there were.
_ABOUT_ERRORS = pattern(
    "ignor allow permit autoris notif retry reintent handl polic strateg templat thresh toleran margin count time.?out "
    "workflow action accion queue location ubicacion emplacement sever level nivel niveau contador nombre enabl",
    "on si max min stop skip log show rate num nb by user url path folder can use e?mail safe over",
)


def says_failure(text: str) -> bool:
    """Returns whether a text tells of a failure. "Sin error" and "0 errors" do not."""
    return bool(_FAILURE.search(_NO_FAILURE.sub("", plain_words(text))))


def says_no_failure(text: str) -> bool:
    """Returns whether the text of a field for errors says that there is none."""
    if says_failure(text):
        return False
    spoken = plain_words(text)
    if _ALL_WELL.fullmatch(spoken) or _NO_FAILURE.search(spoken):
        return not re.fullmatch(r"-\d+", text) and not (spoken == "" and any(each.isalnum() for each in text))
    return bool(_SUCCESS.search(spoken)) and not _NEGATION.search(spoken)


def meaning_of(state: str) -> Meaning:
    if says_failure(state):
        return Meaning.FINAL if has(MENDED, state) else Meaning.FAILED
    if _NO_FAILURE.fullmatch(plain_words(state)):
        return Meaning.FINAL
    for meaning, wanted in _MEANINGS:
        if has(wanted, state):
            return meaning
    return Meaning.UNFAMILIAR


def records_errors(field: Field) -> bool:
    """Returns whether a field is named like ErrorMessage or HasError, and not like StopOnError or ErrorCount."""
    return says_failure(field.name) and not has(_ABOUT_ERRORS, field.name) and not has(MENDED, field.name)
