"""What the words of a path say about a request, in English, Spanish and French."""

import re

_ACTIONS = frozenset(
    """
    abort accept ack acknowledge activate add adjust allocate apply approve archive assign block book cancel change
    clean cleanup clear clone close command commit complete confirm consolidate copy create deactivate deallocate
    decrease decrement del delete deploy destroy disable discard dispatch drop edit empty enable enqueue finalize finish
    fix flush force generate hold import increase increment insert install invoke issue kill launch lock mark merge
    migrate modify move pack patch pause pick post print process publish purge push put putaway reassign rebuild recalc
    recalculate receive refresh register reindex reject release reload relocate remove rename reopen repair replace
    replenish reprint reprocess reserve reset restart restore resume retry revert revoke rollback save scrap send set
    ship shutdown split start stop submit suspend sync synchronize toggle transfer trigger truncate unassign unblock
    undo unlock unreserve update upload upsert void wipe write
    actualizar ajustar anular asignar bloquear borrar cancelar cerrar confirmar crear desbloquear eliminar enviar
    guardar liberar modificar mover
    ajouter ajuster annuler bloquer confirmer creer debloquer deplacer enregistrer envoyer liberer modifier supprimer
    valider
    """.split()  # noqa: SIM905
)
# These only run what they are given, so they are harmless where that is a read-only query.
_RUNNING = frozenset(("do", "exec", "execute", "run", "ejecutar", "executer"))
_READS = frozenset(("get", "find", "search", "lookup", "metadata", "buscar", "rechercher"))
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
        # `GetLockReasons` reads, but `GetAndDelete` does not.
        if words[0] in _READS and not {"and", "or"} & set(words):
            continue
        # What stands before such a read is a noun, as in `/WorkflowCommand/GetByApplication`.
        if words is not segments[-1] and segments[-1][0] in _READS and len(words) > 1:
            continue
        for word in words:
            if word in verbs or _is_compound(word, verbs):
                return word
    return None


def names_a_read(path: str) -> bool:
    """True if the path ends in a word such as `search` or `GetAll`, or is about metadata."""
    segments = _segments(path)
    if not segments:
        return False
    last = segments[-1]
    return last[0] in _READS or last[-1] in _READS or ["metadata"] in segments


def names_a_login(path: str) -> bool:
    """True if the path ends in a word such as `token` or `SignIn`."""
    segments = _segments(path)
    if not segments:
        return False
    last = segments[-1]
    return bool(_LOGIN.fullmatch(last[-1]) or _LOGIN.fullmatch("".join(last)))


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
