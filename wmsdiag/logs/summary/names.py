"""Tells the name of an operation, such as a query, a workflow or a path, from a value that it was run with."""

import re

_KINDS = (
    r"query|workflow|job|procedure|proc|report|command|method|action|operation|op|step|activity|process|handler|view"
    r"|endpoint|route|path|url|uri|service|queue|script|function|rule|export|import|sync|interface|name"
    r"|consulta|flujo|proceso|procedimiento|informe|trabajo|operaci\S{1,2}n|requ\S{1,2}te|flux|traitement|abfrage"
)
_VERBS = r"execut(?:ed|ing)|ran|running|call(?:ed|ing)|finished|completed|GET|POST|PUT|PATCH|DELETE"
_AFTER_A_KIND = re.compile(rf"(?i)(?:{_KINDS}|\b(?:{_VERBS}))[ =:]+$")
_AFTER_SOMEONE = re.compile(
    r"(?i)(?:user|host|machine|server|login|account|operator|customer|client|supplier|owner|usuario|operario|cliente"
    r"|utilisateur|op\S{1,2}rateur|benutzer|\bby|\bpor|\bpar|id|key|token|code)(?:[ _]?name)?[ =:]+$"
)
# The members of a JSON entry that name what was run.
NAMING_KEY = re.compile(rf"(?i)(?!user|host|machine|thread|process|logger|app|env|level)\w*?(?:{_KINDS})")
# Words run together, as programs spell their names, or a path.
_IDENTIFIER = re.compile(r"[a-z][A-Z]|[A-Za-z]{2}[_.][A-Za-z]{2}|^/[A-Za-z]")
# `GetStockV2` and `Report07` are names, where `SO-1042` and `order10421` are not.
_NUMBERED_NAME = re.compile(r"[A-Za-z][A-Za-z_]*\d\d?(?:[A-Za-z_]+\d?)?")
SIGN_OF_LIFE = re.compile(r"(?i)\b(?:heart ?beat|(?:keep-?)?alive|ping|poll\w*|watchdog|tick|latido)\b")
_DEVICES = r"plc|crane|conveyor|station|node|server|host|agv|shuttle|lift|sorter|device|controller|gateway|worker"
# Matched against a word with the text before it: `from STC-02`, `PLC2` or `crane 3`.
_DEVICE = re.compile(rf"(?i)\b(?:(?:from |(?:{_DEVICES})[ =])[a-z]{{2,}}[-_]?|(?:{_DEVICES})[-_ =]?)\d{{1,3}}$")
# Any word that can be one of those two.
WITH_A_NUMBER = re.compile(r"(?<![\w-])(?:[A-Za-z][A-Za-z_]*-?)?\d{1,3}(?:[A-Za-z_]+\d?)?(?![\w-])")
_SQL = re.compile(
    r"(?is)\n\s*(?:SET [^;]*;\s*)*(?:(SELECT|DELETE)\b.*?\bFROM|(INSERT|MERGE)(?: INTO)?|(UPDATE|EXEC(?:UTE)?))"
    r"\s+([\w.\[\]\"]+)"
)


def is_someone(before: str) -> bool:
    """Returns whether the word after this text is a person, a machine or an id."""
    return bool(_AFTER_SOMEONE.search(before[-30:]))


def is_a_name(before: str, word: str) -> bool:
    """Returns whether a word or a quoted text names an operation, going by its spelling and by the text before it."""
    if is_someone(before):
        return False
    if _AFTER_A_KIND.search(before[-30:]) or not before.strip() or before.endswith((" - ", "|")):
        return True
    return " " not in word and bool(_IDENTIFIER.search(word))


def is_a_numbered_name(before: str, word: str, line: str) -> bool:
    """Returns whether a word's digits are part of a name. In a heartbeat, the device that sends it is the name."""
    if _DEVICE.search(before[-20:] + word) and SIGN_OF_LIFE.search(line):
        return True
    if not _NUMBERED_NAME.fullmatch(word) or is_someone(before):
        return False
    # The version of an API.
    if before.endswith("/") and re.fullmatch(r"v\d", word):
        return True
    return bool(_IDENTIFIER.search(word) or _AFTER_A_KIND.search(before[-30:]))


def statement_in(text: str) -> str:
    """Returns the verb and the first table of the SQL below a message's first line, or an empty text."""
    found = _SQL.search(text)
    if found is None:
        return ""
    *verbs, table = found.groups("")
    return "".join(verbs).upper() + " " + re.sub(r'[\[\]"]', "", table)
