"""Redacts a profile's secrets, in whichever encoding they were written."""

import base64
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from html.entities import codepoint2name
from typing import Any
from urllib.parse import unquote

from wmsdiag.base import jsontext
from wmsdiag.wms.contract import REDACTED

# After anything but a letter or digit, which may itself be escaped.
WORD_START = r"(?:(?<![^\W_])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2})|(?<=\\u00[0-9A-Fa-f]{2}))"
# In a login, where nearly everything is secret, a key need only hint at one.
LOGIN_SECRET_KEY = re.compile(r"pass|pwd|secret|token(?!_?type)|api_?key", re.IGNORECASE)
# A weak password such as `admin` is also ordinary data, which a result must not alter.
MIN_LENGTH_IN_RESULTS = 8

_SECRET_KEY = re.compile(
    r"(password|passwd|passphrase|pwd|secret|credentials?|authorization|(api|access|private|secret|subscription)key"
    r"|(?<!page)(?<!next)(?<!continuation)(?<!concurrency)token|^pass|^auth|^jwt)(\d*|confirm(ation)?|repeat|hash)$"
)
_SECRET_KEY_PARTS = ("pass", "pwd", "secret", "credential", "auth", "key", "token", "jwt")
# A name and its value in text that cannot be parsed as JSON or as a form.
_NAMED_VALUES = (
    re.compile(r'\bname="(?P<name>[^"]{1,100})"(?:\r?\n[^\r\n]+)*\r?\n\r?\n(?P<value>[^\r\n]+)'),
    re.compile(r"<(?P<name>[\w:.-]{1,100})(?:\s[^<>]*)?>(?:<!\[CDATA\[)?(?P<value>(?:(?!]]>)[^<])+)"),
    re.compile(r"""(?<![\w%.\[\]-])(?P<name>[\w%.\[\]-]{1,100})["']?\s*[:=]\s*(["'])(?P<value>(?:(?!\2)[^\\]|\\.)+)"""),
    re.compile(r"""(?<![\w%.\[\]-])(?P<name>[\w%.\[\]-]{1,100})=(?P<value>[^\s&"'<=]+)"""),
)
_MAX_TOKENS = 64
# Fewer letters than this turn up inside ordinary words by chance.
_MIN_LENGTH_INSIDE_A_WORD = 6
# A shorter cookie, such as warehouse=HAMBURG01, may also be data. It is redacted in errors only.
_MIN_SESSION_COOKIE_LENGTH = 16

Patterns = dict[str, re.Pattern[str]]


class Secrets:
    """All that is known to be secret on one profile. Results, logs, the audit log and recordings share it."""

    def __init__(self, look_up: Callable[[], Iterable[str]] = tuple) -> None:
        self._look_up = look_up
        self._passwords: Patterns = {}
        self._tokens: Patterns = {}
        self._short_cookies: Patterns = {}

    def load(self) -> None:
        """Looks up the profile's own secrets, once, for work that needs no login. The keyring may put up a dialog."""
        self.add_passwords(*self._look_up())
        self._look_up = tuple

    def add_passwords(self, *passwords: str) -> None:
        _add(self._passwords, passwords)

    def add_tokens(self, *tokens: str) -> None:
        """Tokens keep coming, so the one that was seen longest ago makes room."""
        _add(self._tokens, tokens, keep=_MAX_TOKENS)

    def add_cookies(self, *cookies: str) -> None:
        self.add_tokens(*(each for each in cookies if len(each) >= _MIN_SESSION_COOKIE_LENGTH))
        _add(self._short_cookies, [each for each in cookies if len(each) < _MIN_SESSION_COOKIE_LENGTH], _MAX_TOKENS)

    def redact(self, text: str, min_length: int = 1) -> str:
        return _redact(text, self._passwords | self._tokens, min_length)

    def redact_json(self, value: Any) -> Any:
        return jsontext.map_strings(value, self.redact)

    def redact_error(self, text: str) -> str:
        """Redacts an error or a log, which may also show a cookie, or the token of an earlier login."""
        text = _redact(text, self._passwords | self._tokens | self._short_cookies, 1)
        return re.sub(r"(?<=[Bb]earer )[\w.~+/=-]{16,}", REDACTED, text)

    def redact_login(self, text: str) -> str:
        """Redacts whatever could be a token in a login reply that we cannot read. Its keys, tags and words stay."""
        if text.lstrip().startswith("<"):
            return re.sub(r"(?<![<\w.~+/=-])(?=[\w.~+/=-]*[\d_]|[\w.~+/=-]{20})[\w.~+/=-]{8,}", REDACTED, text)
        return re.sub(r'(?<![\w.~+/=-])[\w.~+/=-]{8,}+(?!"\s*:)', REDACTED, text)

    def redact_by_key(self, value: Any) -> Any:
        """Redacts what stands under a key such as `api_key` or `user[password]`, and adds it to the secrets."""
        if isinstance(value, list):
            return [self.redact_by_key(item) for item in value]
        if isinstance(value, dict):
            # As in {"name": "password", "value": …}.
            name = str(jsontext.member(value, "name") or jsontext.member(value, "key"))
            return {key: self._member(name if key.lower() == "value" else key, each) for key, each in value.items()}
        if isinstance(value, str) and may_name_a_secret(value):
            with suppress(ValueError):
                return jsontext.edit(value, self.redact_by_key)
        return value

    def redact_by_name(self, text: str) -> str:
        """Does the same in a text of any syntax: XML, a multipart form, an address, or JSON with a mistake in it."""
        if may_name_a_secret(text):
            for pattern in _NAMED_VALUES:
                text = pattern.sub(self._named_value, text)
        return text

    def _member(self, key: str, value: Any) -> Any:
        searched = self.redact_by_key(value)
        if not is_secret_key(key):
            return searched
        # A short one, such as a PIN, would be found all over the data.
        if isinstance(value, str) and len(value) >= _MIN_LENGTH_INSIDE_A_WORD:
            self.add_tokens(value)
        return jsontext.map_leaves(value, lambda leaf: leaf if leaf is None or isinstance(leaf, bool) else REDACTED)

    def _named_value(self, found: re.Match[str]) -> str:
        return found[0].removesuffix(found["value"]) + str(self._member(unquote(found["name"]), found["value"]))


def is_secret_key(key: str) -> bool:
    """Whether a key, a parameter or a header is named like a secret."""
    last = re.split(r"[.\[:]", key.rstrip("[]"))[-1]
    return bool(_SECRET_KEY.search(re.sub(r"[\W_]", "", last).lower()))


def may_name_a_secret(text: str) -> bool:
    """A quick test that spares most texts from being parsed."""
    lowered = text.lower()
    return any(part in lowered for part in _SECRET_KEY_PARTS)


def _add(patterns: Patterns, secrets: Iterable[str], keep: int | None = None) -> None:
    for secret in secrets:
        if secret and secret != REDACTED:
            known = patterns.pop(secret, None)
            patterns[secret] = known or re.compile(_spellings(secret))
    while keep and len(patterns) > keep:
        del patterns[next(iter(patterns))]


def _redact(text: str, patterns: Patterns, min_length: int) -> str:
    # Longest first, or a secret inside another would leave the rest of that one behind.
    for secret in sorted(patterns, key=len, reverse=True):
        if min_length <= len(secret) <= len(text):
            text = patterns[secret].sub(REDACTED, text)
    return text


def _spellings(secret: str) -> str:
    # Zero bytes between letters are UTF-16 that was taken for something else.
    written = "\0?".join(map(_character, secret))
    if len(secret) < _MIN_LENGTH_INSIDE_A_WORD:
        written = rf"{WORD_START}{written}(?![^\W_])"
    return "|".join([written, *_base64_spellings(secret)])


def _character(char: str) -> str:
    """As itself, percent-encoded, escaped for JSON or HTML (also twice), or as UTF-8 read in a Windows code page."""
    if char.isascii() and char.isalnum():
        return rf"(?:{char}|\\+u00(?i:{ord(char):x})|%(?i:{ord(char):x}))"
    utf8 = char.encode(errors="surrogatepass")
    units = char.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    encoded = [
        "".join(f"%(?:25)?{byte:02x}" for byte in utf8),
        f"%(?:u00)?{ord(char):02x}",
        "".join(rf"\\+u{unit}" for unit in units),
        f"&(?:amp;)?(?:#0*{ord(char)}|#x0*{ord(char):x}|{codepoint2name.get(ord(char), 'apos')});",
    ]
    plain = {char, utf8.decode("latin-1"), utf8.decode("cp1252", "replace"), *(["+"] if char == " " else [])}
    forms = [f"(?i:{'|'.join(encoded)})", *map(re.escape, sorted(plain))]
    if char in "\"\\/'\n\r\t\b\f":
        forms.insert(1, r"\\{1,7}" + re.escape(dict(zip("\n\r\t\b\f", "nrtbf", strict=True)).get(char, char)))
    return f"(?:{'|'.join(forms)})"


def _base64_spellings(secret: str) -> list[str]:
    """The letters that depend on the secret alone, at each of the three positions it can have in a longer text."""
    data, spellings = secret.encode(errors="surrogatepass"), []
    for shift in range(3):
        start, end = (shift * 4 + 2) // 3, (shift + len(data)) * 4 // 3
        letters = base64.b64encode(bytes(shift) + data).decode()[start:end]
        if len(letters) >= 6:
            spellings.append(letters.replace("+", r"[+\-]").replace("/", r"(?:\\?/|_)"))
    return spellings
