"""What the words of a path say about a request, in English, Spanish and French."""

import re

_ACTIONS = frozenset(
    """
    abort accept ack acknowledge activate add adjust allocate apply approve archive assign block book cancel change
    clean cleanup clear clone close command commit complete confirm consolidate copy create deactivate deallocate
    decrease decrement del delete deploy destroy disable discard dispatch drop edit empty enable enqueue finalize finish
    fix flush force generate hold import increase increment insert install invoke issue kill launch lock mark merge
    migrate modify move next pack patch pause pick post print process publish purge push put putaway reassign rebuild
    recalc recalculate receive refresh register reindex reject release reload relocate remove rename reopen repair
    replace replenish reprint reprocess reserve reset restart restore resume retry revert revoke rollback save scrap
    send set ship shutdown split start stop submit suspend sync synchronize toggle transfer trigger truncate unassign
    unblock undo unlock unreserve update upload upsert void wipe write
    actualizar ajustar anular asignar bloquear borrar cancelar cerrar confirmar crear desbloquear eliminar enviar
    guardar liberar modificar mover
    ajouter ajuster annuler bloquer confirmer creer debloquer deplacer enregistrer envoyer liberer modifier supprimer
    valider
    """.split()  # noqa: SIM905
)
# These only run what they are given, so they are harmless where that is a read-only query.
_RUNNING = frozenset(("do", "exec", "execute", "run", "ejecutar", "executer"))
# These also name things that can be read, as in `GetLockReasons` and `/WorkflowCommand/GetById`.
_ALSO_NOUNS = frozenset(
    """
    archive block book change command dispatch empty hold import issue lock move pack pick print process putaway
    release run scrap set ship start stop transfer trigger update
    """.split()  # noqa: SIM905
)
# As the name of a parameter, these choose what is read.
_READING_PARAMETERS = frozenset(("command", "empty", "next", "process", "refresh", "start", "stop"))
_READS = frozenset(("get", "find", "search", "lookup", "buscar", "rechercher"))
_QUERIES = frozenset(("query", "linq", "consulta", "requete"))
# Nothing but a version and a tenant's code stands before it, so it is no record's metadata, which a POST may set.
_METADATA_AS_A_WHOLE = re.compile(r"(/api|/v\d+)*(/[A-Z\d_-]+)?/[Mm]etadata/?")
_LOGIN = re.compile(r"(access|refresh)?token|log[io]n|signin|o?auth|authenticate|authorize|sessions?")
# An ending that makes a noun or an adjective of a verb, as in `transfers`, `adjustment` and `released`.
_ENDING = re.compile(r"(e?s|e?d|e?r|ing|ment|ion|ation|al)s?")
# A shorter verb is too often the start or the end of another word.
_MIN_LENGTH_IN_A_COMPOUND = 6


def action_in(path: str, *, is_query: bool) -> str | None:
    """Returns a word of the path that names a change, as in `/stock/adjust`, `/StockAdjust` or `/adjuststock`."""
    verbs = _ACTIONS if is_query else _ACTIONS | _RUNNING
    segments = _segments(path)
    for words in segments:
        # The other words of such a read name what it reads, and so do those before it. `GetAndLock` does both.
        is_read = words[0] in _READS and not {"and", "or", "then"} & set(words)
        precedes_a_read = words is not segments[-1] and segments[-1][0] in _READS and len(words) > 1
        suspect = verbs
        if is_read or precedes_a_read:
            suspect = verbs - _ALSO_NOUNS
        for word in words:
            if word in suspect or _is_compound(word, suspect):
                return word
    return None


def is_an_action(key: str) -> bool:
    """True if a parameter's name, in lower case, asks for a change, as `delete`, `forcedelete` and `deleteid` do."""
    if key in _ACTIONS:
        return key not in _READING_PARAMETERS
    for verb in _ACTIONS - _ALSO_NOUNS - _READING_PARAMETERS:
        if len(verb) >= _MIN_LENGTH_IN_A_COMPOUND and re.search(f"{verb}(ids?|all)?$", key):
            return True
    return False


def names_a_read(path: str) -> bool:
    """True if the path ends in a word such as `search` or `GetAll`, or asks for a tenant's metadata as a whole."""
    if _METADATA_AS_A_WHOLE.fullmatch(path):
        return True
    segments = _segments(path)
    if not segments:
        return False
    last = segments[-1]
    return last[0] in _READS or (last[-1] in _READS and not _names_something_kept(last))


def names_a_query(path: str) -> bool:
    """True if the path ends in a word such as `query` or `search`, or in one that runs it, as `/Query/Execute` does."""
    for words in reversed(_segments(path)):
        if not _RUNNING.issuperset(words):
            says_so = not _QUERIES.isdisjoint(words) and not _names_something_kept(words)
            return says_so or names_a_read(path)
    return False


def names_metadata(path: str) -> bool:
    return ["metadata"] in _segments(path)


def names_records_of_changes(path: str) -> bool:
    """True for a path such as `/stock/adjustments`, where a POST makes one more."""
    for words in _segments(path):
        for word in words:
            if any(word.startswith(verb) and _ENDING.fullmatch(word, len(verb)) for verb in _ACTIONS):
                return True
    return False


def names_a_login(path: str) -> bool:
    """True if the path ends in a word such as `token` or `SignIn`."""
    segments = _segments(path)
    if not segments:
        return False
    last = segments[-1]
    return bool(_LOGIN.fullmatch(last[-1]) or _LOGIN.fullmatch("".join(last)))


def _names_something_kept(words: list[str]) -> bool:
    """True for a name such as `saved-search` or `ScheduledQuery`, to which a POST adds one."""
    return any(word.endswith("ed") and word not in ("advanced", "paged") for word in words)


def _segments(path: str) -> list[list[str]]:
    """Splits a path into its segments, and each into its words, in lower case."""
    segments = []
    for segment in path.split("/"):
        if words := re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", segment):
            segments.append([word.lower() for word in words])
    return segments


def _is_compound(word: str, verbs: frozenset[str]) -> bool:
    for verb in verbs:
        if len(verb) < _MIN_LENGTH_IN_A_COMPOUND:
            continue
        if word.endswith(verb) or (word.startswith(verb) and not _ENDING.fullmatch(word, len(verb))):
            return True
    return False
