"""Removes known secrets from text, in whichever encoding they were written."""

import base64
import re
from html.entities import codepoint2name

REDACTED = "REDACTED"

# After anything but a letter or digit, which may itself be escaped.
WORD_START = r"(?:(?<![^\W_])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2})|(?<=\\u00[0-9A-Fa-f]{2}))"

_MOST_REMEMBERED = 64
# Fewer letters than this turn up inside ordinary words by chance.
_SHORTEST_INSIDE_A_WORD = 6


class Scrubber:
    def __init__(self) -> None:
        self._patterns: dict[str, re.Pattern[str]] = {}

    def learn(self, *secrets: str) -> None:
        """Tokens and cookies keep coming, so the secret that was seen longest ago makes room."""
        for secret in secrets:
            if secret and secret != REDACTED:
                known = self._patterns.pop(secret, None)
                self._patterns[secret] = known or re.compile(_spellings(secret))
        for secret in list(self._patterns)[:-_MOST_REMEMBERED]:
            del self._patterns[secret]

    def __call__(self, text: str, shortest: int = 1) -> str:
        # Longest first, or a secret inside another would leave the rest of that one behind.
        for secret in sorted(self._patterns, key=len, reverse=True):
            if shortest <= len(secret) <= len(text):
                text = self._patterns[secret].sub(REDACTED, text)
        return text

    def thoroughly(self, text: str) -> str:
        """For logs and errors, which may also show the token of an earlier login."""
        return re.sub(r"(?<=[Bb]earer )[\w.~+/=-]{16,}", REDACTED, self(text))


def without_tokens(text: str) -> str:
    """For a login reply that we cannot read: its keys, tags and words stay, and whatever could be a token goes."""
    if text.lstrip().startswith("<"):
        return re.sub(r"(?<![<\w.~+/=-])(?=[\w.~+/=-]*[\d_]|[\w.~+/=-]{20})[\w.~+/=-]{8,}", REDACTED, text)
    return re.sub(r'(?<![\w.~+/=-])[\w.~+/=-]{8,}+(?!"\s*:)', REDACTED, text)


def _spellings(secret: str) -> str:
    # Zero bytes between letters are UTF-16 that was taken for something else.
    written = "\0?".join(map(_character, secret))
    if len(secret) < _SHORTEST_INSIDE_A_WORD:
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
        letters = base64.b64encode(bytes(shift) + data).decode()[(shift * 4 + 2) // 3 : (shift + len(data)) * 4 // 3]
        if len(letters) >= 6:
            spellings.append(letters.replace("+", r"[+\-]").replace("/", r"(?:\\?/|_)"))
    return spellings
