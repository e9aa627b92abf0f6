"""Reduces an entry to what tells its cause: its message without the values, its exception, and its error codes."""

import re
from collections.abc import Callable
from typing import NamedTuple

from wmsdiag.config.profiles import Level
from wmsdiag.logs.blocks import Block, Span
from wmsdiag.logs.encoding import without_cp1252
from wmsdiag.logs.formats import CODE_MARK

VALUE = "<*>"
_MAX_PATTERN_LENGTH = 300
_MAX_CACHED = 50_000
_MAX_EXCEPTIONS = 3
_MARK = CODE_MARK.decode()
_ZEROS = bytes.maketrans(b"123456789", b"000000000")
# A code's digits say what went wrong, where those of any other number say to what.
_CODE = rf"""(?:{_MARK})\S+
    | \b (?:ORA|TNS|PLS) -\d{{4,5}} \b
    | \b (?i: 0x80[0-3][0-9a-f]{{5}} | 0xc000[0-9a-f]{{4}} ) \b
    | \b (?i: hresult | hr | errno | sqlstate | winerror | http (?:[ ]status)? | status | error
            | (?:error|status|exit|result|return|reason) [ _]? (?:code|number) )
        [ ]? [:=#]? [ ]? \(? (?:0x[0-9a-fA-F]+|-?\d{{1,10}}) (?![\w/-]|[.:,]\d) \)?"""
_CODES = re.compile(_CODE, re.VERBOSE)
# Where a code may be in a text whose digits are all zeros.
_ZEROED_CODES = re.compile(_CODE.replace("0x80", "0x00").encode(), re.VERBOSE)
_DAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_VALUES = re.compile(
    rf"""(?P<code> {_CODE} )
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
_FRAMEWORK = ("System.", "Microsoft.")


class Cause(NamedTuple):
    """What must be equal in all the entries of a group."""

    level: Level | None
    # Their types, the outermost first.
    exceptions: tuple[str, ...]
    # The first frame, and the first that is not .NET's own.
    frames: tuple[str, ...]
    codes: tuple[str, ...]


class Signature(NamedTuple):
    """An entry's cause, and its pattern: its first line and, on a second, what its exception says."""

    cause: Cause
    pattern: str


class Signatures:
    """Takes the signatures of entries. Those that differ only in their digits share the work."""

    def __init__(self, redact: Callable[[str], str]) -> None:
        self._redact = redact
        self._code_spans: dict[int, list[tuple[int, int]]] = {}
        self._by_shape: dict[tuple[object, ...], Signature] = {}
        self._redacted: dict[Signature, Signature] = {}

    def of(self, block: Block, span: Span) -> Signature:
        message = block.message(span)
        zeroed = message.translate(_ZEROS)
        shape = hash(zeroed)
        spans = self._code_spans.get(shape)
        if spans is None:
            if len(self._by_shape) > _MAX_CACHED:
                self._code_spans, self._by_shape, self._redacted = {}, {}, {}
            spans = self._code_spans[shape] = [code.span() for code in _ZEROED_CODES.finditer(zeroed)]
        key = (shape, span.entry.level, *[message[start:end] for start, end in spans])
        signature = self._by_shape.get(key)
        if signature is None:
            signature = self._by_shape[key] = self._without_secrets(_decoded(message), span.entry.level)
        return signature

    def _without_secrets(self, text: str, level: Level | None) -> Signature:
        """A pattern has lost the digits of a secret, and would show the rest. So the secret goes first."""
        signature = _signature(text, level)
        if signature not in self._redacted:
            redacted = self._redact(text)
            self._redacted[signature] = signature if redacted == text else _signature(redacted, level)
        return self._redacted[signature]


def pattern_of(message: bytes) -> str:
    return _generalised(_first_line(_decoded(message)))


def _signature(text: str, level: Level | None) -> Signature:
    first = _first_line(text)
    pattern = _generalised(first)
    exceptions = list(_EXCEPTION.finditer(text)) if "Exception" in text else []
    if exceptions and exceptions[0].start() > len(first):
        said = text[exceptions[0].end() :].partition("\n")[0]
        pattern += "\n" + _generalised(said.partition("   at ")[0].lstrip(": "))
    frames = [re.sub(r"\d+", "", frame) if "<" in frame else frame for frame in _FRAME.findall(text)]
    own = [frame for frame in frames if not frame.startswith(_FRAMEWORK)]
    unframed = "\n".join(line for line in text.split("\n") if not _FRAME.match(line)) if frames else text
    cause = Cause(
        level,
        _distinct([each[1] for each in exceptions])[:_MAX_EXCEPTIONS],
        _distinct([*frames[:1], *own[:1]]),
        _distinct([code.removeprefix(_MARK).strip("()") for code in _CODES.findall(unframed)]),
    )
    return Signature(cause, pattern)


def _decoded(message: bytes) -> str:
    # It may have been cut inside a character.
    whole, newline, last = message.rpartition(b"\n")
    return (without_cp1252(whole) + newline).decode().replace("\r", "") + last.decode(errors="ignore")


def _first_line(text: str) -> str:
    """Microsoft's console logger has only a category and an event there, and the message on the next line."""
    first, _, rest = text.lstrip().removeprefix("- ").partition("\n")
    if re.fullmatch(r"[\w.+`]+\[\d+\]", first):
        return f"{first} " + rest.partition("\n")[0].strip()
    return first


def _generalised(line: str) -> str:
    general = _VALUES.sub(lambda found: found["code"] or VALUE, line[: 4 * _MAX_PATTERN_LENGTH])
    return _VALUE_RUN.sub(VALUE, " ".join(general.replace(_MARK, "").split()))[:_MAX_PATTERN_LENGTH]


def _distinct(texts: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
