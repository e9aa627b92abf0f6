"""Reads the error that a report says a call gave."""

import re
from typing import Any

from wmsdiag.base.errors import ERROR_CODES
from wmsdiag.base.jsontext import Object
from wmsdiag.harness.expectations import ANY_ERROR
from wmsdiag.incidents.prose.passage import QUOTE, without_quotes
from wmsdiag.incidents.prose.words import CLOSE, OPEN, UNKNOWN_TOOL, fold, unmarked

CODE = re.compile(rf"\b(?:{'|'.join(ERROR_CODES)})\b")
_STATUS = re.compile(
    r"\b(?:http(?:/[\d.]+)?|status(?: code)?|statut|erreur|error|codigo|code|estado)\W{1,4}(4[02]\d|50\d)\b(?![-\d])"
    r"|\b(4[02]\d|50\d) (?:internal|bad |not found|unauthorized|forbidden|service|gateway|error\b)"
    r"|(?:(?<=→ )|(?<=-> )|\b(?:an?|une?) )([45]0[0-4])(?= ?(?:[^\w\s]|$))",
    re.M,
)
_DENIED = re.compile(
    r"\b(?:sans|aucune?|pas d[e']|plus d[e']|ni|no|not an?|without(?: an[y]?)?|sin|ningun|ne (?:\w+ )?pas|not|never"
    r"|jamais|nunca)"
    r" ?(?:(?:message|mensaje|code|lever|raise|throw|return|give|da|devuelve|hay|an?|any|de|d'|un)\b ?)*"
    r"(?:erreurs?|errors?|errores|exceptions?|excepcion|fail\w*|falla\w*|crash\w*)\b(?: http)?(?: \d{3})?"
    r"|\b(?:erreur|error) ?: ?(?:aucune|none|ninguno|null|non?)\b|\bn(?:e |')(?:echoue|plante) pas"
    r"|n't (?:\w+ ){0,2}(?:error|fail|crash)"
)
_FAILS = (
    r"(?:echou(?:e|ent|ait)|plant(?:e|ent)|echec|fail(?:s|ed|ure)?|crash(?:es|ed|e)?|throws?|threw|errors out|errored"
    r"|fall(?:an?|o|aba)|time[sd]? ?out|expire|(?:rejete|refuse|reject|rechazad)\w*)\b"
    r"(?! (?:to|a|silent\w*|silenci\w*|en silencio|al \w+r|tasks?|jobs?)\b)"
)
# Tasks and workflows fail too, and logs are full of errors. So the call has to be the subject of the clause.
_CALL = (
    r"it|this|that|they|the|every|each|all|both|call|calls|request|query|tool|server|search|count|is|was|has|always"
    r"|just|simply|also|still|il|elle|ils|ca|cela|l|le|la|les|cet|cette|chaque|tous|deux|appels?|requete|outil|serveur"
    r"|recherche|comptage|a|est|en|toujours|aussi|el|esta|este|esto|las|cada|ambas|llamadas?|consulta|peticion"
    r"|herramienta|servidor|busqueda|recuento|ha|es|fue|siempre|tambien|\w+ment|\w+mente|\w+ly"
)
_CLAUSE = r"(?:^|[,.:;(→>\u2013\u2014]|\b(?:and|but|which|then|et|mais|qui|puis|y|pero)\b)"
_GIVES = (
    r"(?:\b(?:renvo\w+|retourn\w+|donn\w+|leve|provoqu\w+|produi\w+|obt\w+|recoi\w+|recu|repond\w*|tombe|return\w*"
    r"|g[ai]ves?|g[eo]ts?|rais\w+|answer\w*|yield\w*|respond\w*|causes?|caused|devuelve|devolvio|da|dio|lanza|produce"
    r"|provoca|acaba|finit|contest\w+|arroja|genera|genere|declenche|triggers?|hits?|salta|says|said|dit|dice"
    r"|produced|blew up|shows|affiche|muestra"
    rf"|recib\w+|receiv\w+|termin\w+|ends?|solde|results? in|{_FAILS})\b|→|->|=>|:|^)"
    r"(?:[^\w¤]|(?:une?|an?|the|el|la|le|l|this|cette|ce|este|esta|me|with|con|avec|par|en|in|sur|toujours|always"
    r"|siempre|systematiquement|following|suivante?|siguiente|message|mensaje|meme|same|mismo|generic|code|codigo)\b)*"
)
_SAYS_SO = re.compile(
    rf"{_CLAUSE}(?:[^\w\n,.:;]|(?:{_CALL})\b){{0,40}}(?P<here>{_FAILS})"
    r"|^\W*(?:message d'|mensaje de )?(?:erreur|error)(?: \w+){0,2} ?:",
    re.M,
)
_AN_ERROR = re.compile(r"(?:\b(?:compil\w+|server|internal) )?\b(?:erreur|error|exception|excepcion)\b")
_SURELY_AN_ERROR = re.compile(f"{_STATUS.pattern}|{CODE.pattern}|{UNKNOWN_TOOL.pattern}", re.M)
# An error that is told of these tools, or of an unknown one, may be a line of a log.
_GIVES_LOG_TEXT = re.compile("_log|trace_code|^$")
_IS_GIVEN = re.compile(rf"{_GIVES}\Z", re.M)
_STARTS_AS_ERROR = re.compile(
    r"\W*(?:(?:mcp |compile |tool )?(?:error|erreur)\b.{3}|[\w.]*\w(?:error|exception)\b|unknown \w+|request failed"
    r"|outil inconnu|herramienta desconocida|(?:http )?[45]\d\d\b(?: ?[-:\u2013\u2014]| internal| bad| not)"
    r"|[45]\d\d (?:forbidden|unauthorized|service|gateway)"
    rf"|{CODE.pattern})|(?!\W*\d\d).*\b(?:status code|http) [45]\d\d",
)
_READS_AS_ERROR = re.compile(
    r"(?![{\[]|\W*\d\d).*\b(?:not found|introuvable|no encontrad|invalid|cannot|could not|unable to|impossible de"
    r"|no se pu[ed]|server error|traceback|is not (?:in|a)|is named|does not (?:contain|exist)|ne contient pas"
    r"|no contiene|no existe|n'existe pas|timeout|timed out)"
)
# What a server or a client puts around the tenant's own words.
_WRAPPING = re.compile(
    r"^(?:[\s:>\u2013\u2014→❌-]+|(?:mcp |tool )?(?:error|erreur)(?: [\w' -]{1,50})? ?:"
    r"|[\w.]+(?:error|exception):|internal server error|service unavailable|an error has occurred"
    r"|\(?(?:erreur |error )?(?:http(?:/[\d.]+)? )?[45]\d\d\b(?: internal server error| bad request| not found"
    r"| forbidden| unauthorized)?\)?"
    rf"|[\w ]{{0,30}}\bfailed ?:|\[?{CODE.pattern}\]?)+"
)
_SAYS_ONLY_THE_STATUS = re.compile(r"(?:request failed with )?status code (\d+)\W*")
_HIDES_ITS_CAUSE = re.compile(
    r"\b(?:(?:only|just) (?:says|said|reads|shows)|says only|ne (?:dit|donne|montre) que|(?:dit|indique) seulement"
    r"|solo (?:dice|indica|muestra)|hid(?:e|es|den)|swallow|masqu|ocult|opa[cq]|cr[yi]pti|misleading|trompeu|enganos"
    r"|unhelpful|inexploitable|(?:peu|pas) (?:explicite|clair|parlant)|poco (?:clar|util|descriptiv))"
)
_A_BETTER_MESSAGE = re.compile(r"messag|mensaj|caus[ea]|expl[ai]|reason|raison|motivo|detail|detalle")
_CUT = re.compile(r"\[?(?:…|\.\.\.)\]?|\bhttps?://\S+|<[\w -]+>|\((?:HTTP|status) [^)]*\)?")
# What a C# compiler says after it has named the member differs between its versions.
_AFTER_THE_MEMBER = r"(?<=') (?:et aucune|and no|ni se|y no se) "
_COMPILE_ERROR = re.compile(r"(?:erreur|error) de compil|compil\w+ error")
_MIN_LENGTH = 8
_REACH = 100


def error_start(text: str, tool: str) -> int | None:
    """Returns where the text first says that the call failed, if it does."""
    prose = _DENIED.sub(lambda denial: " " * len(denial[0]), without_quotes(text))
    errors = [found.start() for found in _SURELY_AN_ERROR.finditer(prose)]
    # These count only as what the call gave, as in "it returns an error" and unlike "that is an error".
    doubtful = [found.start() for found in _AN_ERROR.finditer(prose)]
    for quote in QUOTE.finditer(text):
        said = fold(quote[quote.lastindex or 0]).strip()
        if _STARTS_AS_ERROR.match(said):
            errors.append(quote.start())
        elif _READS_AS_ERROR.match(said):
            doubtful.append(quote.start())
    if _GIVES_LOG_TEXT.search(tool):
        doubtful += errors
        errors = []
    errors += [start for start in doubtful if _IS_GIVEN.search(prose, max(0, start - _REACH), start)]
    if found := _SAYS_SO.search(prose):
        errors.append(found.start("here" if found["here"] else 0))
    return min(errors, default=None)


def error_in_text(text: str, start: int) -> Object:
    """Returns the symptom of an error that the text tells of from `start` on."""
    start = text.rfind("\n", 0, start) + 1 if text[start] != OPEN else start
    quotes = [quote[quote.lastindex or 0] for quote in QUOTE.finditer(text, start)]
    # Plain text quotes a message after a colon, and a block has it on the line below the call.
    unquoted = re.search(
        rf"(?:Error|Erreur|ERROR|Exception)[^:\n{OPEN}]{{0,12}}:\s*([^\s{OPEN}{CLOSE}«“\"].*)", text[start:]
    )
    if unquoted and "¤" not in without_quotes(text[start:])[unquoted.start()]:
        quotes.insert(0, unquoted[1])
    messages = [line for quote in quotes for line in unmarked(quote).strip().split("\n")[:3]]
    code = CODE.search(text)
    status = _STATUS.search(fold(text))
    named = code[0] if code else None
    if not named and _COMPILE_ERROR.search(without_quotes(text)):
        named = "compile_error"
    return _symptom(named, messages, status and next(filter(None, status.groups())))


def error_in_result(result: Object) -> Object | None:
    """Returns the symptom of a quoted result that is an error, or None if it is none."""
    error = result.get("error")
    has_failed = result.get("success") is False or result.get("isError") is True or result.get("code") in ERROR_CODES
    if not (error or has_failed or result.keys() & {"ClassName", "ExceptionMessage", "ExceptionType"}):
        return None
    details = error if isinstance(error, dict) else result
    texts: list[Any] = [error, *(details.get(key) for key in ("ExceptionMessage", "message", "Message"))]
    code = next((each for each in (details.get("code"), error) if each in ERROR_CODES), None)
    return _symptom(code, [text for text in texts if isinstance(text, str)], None)


def for_the_complaint(symptom: Object, said: str, expected: str) -> Object | None:
    """Fits an error that is known only by its status to what the report minds: that it comes, or how it is worded.

    Returns None if the wording is at fault and is not quoted, since the status stays once the message is mended.
    """
    hides_its_cause = _HIDES_ITS_CAUSE.search(without_quotes(said))
    wants_a_message = _A_BETTER_MESSAGE.search(fold(expected))
    if "result" in symptom and not CODE.search(expected):
        if hides_its_cause:
            return None
        # Any other code means that the error now has a cause.
        return symptom | {"error": "http_error"} if wants_a_message else symptom
    status = _SAYS_ONLY_THE_STATUS.fullmatch(fold(" ".join(symptom.get("contains", ()))))
    if status and not (hides_its_cause or wants_a_message):
        return _symptom(None, [], status[1])
    return symptom


def _symptom(code: str | None, messages: list[str], status: str | None) -> Object:
    """Another server words an error otherwise, so its most telling words are kept, or failing those its status."""
    symptom: Object = {"error": code or ANY_ERROR}
    causes = [cause for message in messages if (cause := _cause(message))]
    causes.sort(key=lambda cause: bool(_SAYS_ONLY_THE_STATUS.fullmatch(fold(cause[0]))))
    if causes:
        symptom["contains"] = causes[0]
    elif status and not code:
        symptom["result"] = {"error": {"http": {"status": int(status)}}}
    return symptom


def _cause(message: str) -> list[str]:
    """The pieces of a message's first sentence that were quoted word for word."""
    wrapping = _WRAPPING.match(fold(message))
    message = message[wrapping.end() if wrapping else 0 :]
    if " " not in message.strip() or re.match(r"[{\[]|at |à |Context\.|\w+ ?(?:=|: [\"\d\[])", message):
        return []
    sentence = re.split(rf"(?<![.\s])\. |{_AFTER_THE_MEMBER}", message.translate(str.maketrans("\u2018\u2019", "''")))[
        0
    ]
    pieces = [piece.strip(" .,:;") for piece in _CUT.split(sentence)]
    return [piece for piece in pieces if len(piece) >= _MIN_LENGTH]
