"""Reduces an entry to what tells its cause: its message without the values, its exception, and its error codes."""

import re
from collections.abc import Callable
from typing import NamedTuple

from wmsdiag.config.profiles import Level
from wmsdiag.logs.blocks import Block, Span
from wmsdiag.logs.durations import ZEROED_SHORT_SPAN, Stated, stated_in
from wmsdiag.logs.encoding import as_utf8
from wmsdiag.logs.summary import names
from wmsdiag.logs.summary.codes import CODE, MARK, ZEROED_CODES, codes_in

VALUE = "<*>"
_MAX_PATTERN_LENGTH = 300
_MAX_CACHED = 50_000
_MAX_EXCEPTIONS = 3
_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_GUID = re.compile(rb"\b[0a-fA-F]{8}(?:-[0a-fA-F]{4}){3}-[0a-fA-F]{12}\b")
_ZERO_GUID = b"00000000-0000-0000-0000-000000000000"
_DAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_VALUES = re.compile(
    rf"""(?P<code> {CODE} )
    | (?<!\w) (?: "[^"]*" | '[^']*' | «[^»]*» ) (?!\w)                  # quoted, but not between two apostrophes
    | \b (?:{_DAY},?[ ]+)? (?: {_MONTH}[ ]+\d\d?,? | \d\d?[ ]{_MONTH} ) (?![\w:])
    | \b [0-9a-fA-F]{{8}} (?:-[0-9a-fA-F]{{4}}){{3}} -[0-9a-fA-F]{{12}} \b
    | \b (?:[0-9a-fA-F]{{1,4}}::?){{3,}} [0-9a-fA-F]{{1,4}} \b            # a MAC or IPv6 address
    | (?<![\w.+-]) [\w.+-]+ @ [\w-]+ (?:\.[\w-]+)+
    | (?<!\w) (?: [A-Za-z]:\\ | \\\\ ) [^\s"',;]+
    | (?<![\w.-]) (?:[a-z0-9-]+\.)+ [a-z]{{2,}} :\d+ \b                   # a host and its port
    | (?<![\w-]) (?=[\w-]*\d) [\w-]+ (?:[.,:]\d+)*                       # a number, or a code with a digit in it
        (?: [ ](?:[KMGT]i?B|B|bytes)\b )?
    | < \d+ [ ] (?:ms|s|sec)\b
    """,
    re.VERBOSE,
)
# A list of values, or a value and the same in other terms: 2048 (2 KB).
_VALUE_RUN = re.compile(r"<\*>(?:(?:,? |[,/:.])<\*>| \((?:<\*>)?\))+")
_EXCEPTION = re.compile(r"(?<![\w.])((?:\w+\.)+\w*Exception|[A-Z]\w+Exception(?=:|$))(?![\w.(])", re.MULTILINE)
# In the languages of .NET's own messages.
_FRAME = re.compile(r"(?:^| )[ \t]+(?:at|à|en|bei|em|in|w|в) ([^\s(]+\.[^\s(]+) ?\(", re.MULTILINE)
# .NET itself, and the libraries in which an application's failures usually surface.
_LIBRARIES = (
    "System.",
    "Microsoft.",
    "Oracle",
    "NHibernate.",
    "Dapper.",
    "Newtonsoft.",
    "Npgsql.",
    "Castle.",
    "Polly.",
)
_LOGGER = re.compile(r"\A[ |-]*[A-Z]\w*(?:\.[A-Z]\w*)+(?= - |\||: |\[)")
# What Entity Framework writes between a command's duration and its SQL.
_SQL_PARAMETERS = re.compile(r" \[Parameters=\[.*")
# Quotes around the whole message, not around a value in it.
_QUOTED_MESSAGE = re.compile(r"""(^|\|| - |\b(?i:msg|message|error|err)=)"([^"]* [^"]*)"(?=$| \w+=)""")


class Cause(NamedTuple):
    """What must be equal in all the entries of a group."""

    level: Level | None
    # Their types, the outermost first.
    exceptions: tuple[str, ...]
    # The first frame, and the first that is not a library's.
    frames: tuple[str, ...]
    codes: tuple[str, ...]


class Signature(NamedTuple):
    """An entry's cause, and its pattern: its first line and, on further lines, what its exceptions say."""

    cause: Cause
    pattern: str


class Duration(NamedTuple):
    """How long an entry says that something took."""

    # In milliseconds, if the entry gives a unit.
    length: float
    has_unit: bool


class Signatures:
    """Takes the signatures of entries. Those that differ only in their digits share the work.

    The pattern of an entry that states a duration keeps the names of operations. With `keeps_names`, all do.
    """

    def __init__(self, redact: Callable[[str], str], *, keeps_names: bool = False) -> None:
        self.keeps_names = keeps_names
        self._redact = redact
        self._spans: dict[int, list[tuple[int, int]]] = {}
        self._by_shape: dict[tuple[object, ...], tuple[Signature, Stated | None]] = {}
        self._redacted: dict[Signature, Signature] = {}

    def of(self, block: Block, span: Span) -> tuple[Signature, Duration | None]:
        message = block.message(span)
        zeroed = message.translate(_ZEROS)
        shape = hash(zeroed)
        spans = self._spans.get(shape)
        if spans is None and b"-" in zeroed:
            # The letters of a GUID would give each entry a shape of its own.
            zeroed = _GUID.sub(_ZERO_GUID, zeroed)
            shape = hash(zeroed)
            spans = self._spans.get(shape)
        if spans is None:
            if len(self._by_shape) > _MAX_CACHED:
                self._spans = {}
                self._by_shape = {}
                self._redacted = {}
            spans = self._spans[shape] = _telling_spans(zeroed.decode("latin-1"))
        key = (shape, span.entry.level, *[message[start:end] for start, end in spans])
        known = self._by_shape.get(key)
        if known is None:
            known = self._by_shape[key] = self._read(message, span.entry.level)
        signature, stated = known
        if stated is None:
            return signature, None
        return signature, Duration(stated.read(message), stated.scale is not None)

    def _read(self, message: bytes, level: Level | None) -> tuple[Signature, Stated | None]:
        stated = stated_in(message)
        if stated:
            message = message[: stated.start] + stated.placeholder + message[stated.end :]
        return self._without_secrets(_decoded(message), level, self.keeps_names or stated is not None), stated

    def _without_secrets(self, text: str, level: Level | None, keeps_names: bool) -> Signature:
        """Redacts before it takes the signature, since a secret is no longer recognised once its digits are gone."""
        signature = _signature(text, level, keeps_names)
        if signature not in self._redacted:
            redacted = self._redact(text)
            self._redacted[signature] = signature if redacted == text else _signature(redacted, level, keeps_names)
        return self._redacted[signature]


def _telling_spans(zeroed: str) -> list[tuple[int, int]]:
    """Where digits tell causes apart: in codes, and in the names of loggers, exceptions, frames and operations."""
    patterns = (ZEROED_CODES, _LOGGER, _EXCEPTION, _FRAME, ZEROED_SHORT_SPAN)
    found = (each for pattern in patterns for each in pattern.finditer(zeroed))
    spans = [each.span() for each in found if "0" in each[0] or each.re is ZEROED_CODES]
    start = "\n".join(zeroed[: 4 * _MAX_PATTERN_LENGTH].split("\n", 3)[:3])
    for word in names.WITH_A_NUMBER.finditer(start):
        if names.is_a_numbered_name(start[: word.start()].rstrip("\"'"), word[0], start):
            spans.append(word.span())
    return spans


def pattern_of(message: bytes) -> str:
    return _generalised(_first_line(_decoded(message)))


def statements_of(message: bytes) -> list[str]:
    """Returns the lines that an entry's pattern is made from, with their values."""
    return _statements(_decoded(message))


def _signature(text: str, level: Level | None, keeps_names: bool) -> Signature:
    first, *others = _statements(text)
    if keeps_names:
        first = f"{_SQL_PARAMETERS.sub('', first)} {names.statement_in(text)}"
    pattern = "\n".join([_generalised(first, keeps_names=keeps_names), *map(_generalised, others)])
    frames = [re.sub(r"\d+", "", frame) if "<" in frame else frame for frame in _FRAME.findall(text)]
    own = [frame for frame in frames if not frame.startswith(_LIBRARIES)]
    unframed = "\n".join(line for line in text.split("\n") if not _FRAME.match(line)) if frames else text
    cause = Cause(
        level,
        _distinct([each[1] for each in _exceptions(text)])[:_MAX_EXCEPTIONS],
        _distinct([*frames[:1], *own[:1]]),
        _distinct(codes_in(unframed)),
    )
    return Signature(cause, pattern)


def _exceptions(text: str) -> list[re.Match[str]]:
    return list(_EXCEPTION.finditer(text)) if "Exception" in text else []


def _statements(text: str) -> list[str]:
    """Returns a message's first line, and what each exception says on a line of its own."""
    first = _first_line(text)
    starts = [each.end() for each in _exceptions(text) if each.start() > len(first)]
    # An inner exception may share its outer one's line.
    lines = {text.rfind("\n", 0, start): start for start in reversed(starts)}
    statements = [first]
    for start in sorted(lines.values())[:_MAX_EXCEPTIONS]:
        statements.append(text[start:].partition("\n")[0].partition("   at ")[0].lstrip(": "))
    return statements


def _decoded(message: bytes) -> str:
    return as_utf8(message).decode().replace("\r", "")


def _first_line(text: str) -> str:
    """A message's first line, joined with the next if it only leads up to that.

    Microsoft's console logger writes a category on the first line, then any scopes, and only then the message.
    """
    first, *rest = text.lstrip().removeprefix("- ").split("\n", 3)
    if first.rstrip().endswith(":") or re.fullmatch(r"[\w.+`]+\[\d+\]", first):
        following = next((line.strip() for line in rest[:2] if not line.lstrip().startswith("=>")), "")
        if not (_EXCEPTION.match(following) or following.startswith(("<", "{"))):
            return f"{first} {following}"
    return first


def _generalised(line: str, *, keeps_names: bool = False) -> str:
    line = _QUOTED_MESSAGE.sub(r"\1\2", line[: 4 * _MAX_PATTERN_LENGTH])
    logger = found[0] if (found := _LOGGER.match(line)) else ""
    general = logger + _VALUES.sub(_unless_a_name if keeps_names else _unless_a_code, line[len(logger) :])
    return _VALUE_RUN.sub(VALUE, " ".join(general.replace(MARK, "").split()))[:_MAX_PATTERN_LENGTH]


def _unless_a_code(value: re.Match[str]) -> str:
    return value["code"] or VALUE


def _unless_a_name(value: re.Match[str]) -> str:
    text = value[0]
    before = value.string[: value.start()]
    if names.is_a_numbered_name(before, text, value.string):
        return text
    if text[0] in "\"'«" and names.is_a_name(before, text[1:-1]):
        inside = text[1:-1]
        if not names.is_a_numbered_name(before, inside, value.string):
            inside = _VALUES.sub(_unless_a_code, inside.partition("?")[0])
        if re.search(r"[^\W\d]{2}|\d", inside):
            return text[0] + inside + text[-1]
    return _unless_a_code(value)


def _distinct(texts: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
