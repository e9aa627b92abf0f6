"""Finds a query in UTF-8 text, ignoring case."""

from collections.abc import Iterator

import re2

from wmsdiag.errors import ToolError


class Matcher:
    def __init__(self, query: str, *, regex: bool) -> None:
        options = re2.Options()
        options.case_sensitive = False
        options.never_nl = True
        options.never_capture = True
        options.log_errors = False
        if not regex:
            options.encoding = re2.Options.Encoding.LATIN1
        try:
            source = query.encode() if regex else b"".join(map(_literal, query))
            # Compiled as given first, so that an error quotes the caller's pattern.
            re2.compile(source, options)
            self._pattern = re2.compile(b"(?m)" + source, options)
        except (re2.error, UnicodeError) as error:
            cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
            advice = " The syntax is RE2, without lookaround or backreferences; regex=false searches for plain text."
            raise ToolError("invalid_argument", f"The query cannot be used: {cause}.{advice * regex}") from None
        self._regex = regex

    def prepare(self, lines: bytes) -> bytes:
        """RE2's `$` does not know CRLF. Plain text is spared the cost of rewriting it."""
        return lines.replace(b"\r\n", b"\n") if self._regex and b"\r" in lines else lines

    def find(self, text: bytes, start: int, end: int) -> int | None:
        """Where the first match within the range starts. Anchors still see the text around the range."""
        match = self._pattern.search(text, start, end)
        return int(match.start()) if match else None

    def lines(self, lines: bytes) -> Iterator[tuple[int, int]]:
        """The start of each matching line, and the place of its newline."""
        start, last = 0, len(lines) - 1
        while start <= last and (at := self.find(lines, start, last)) is not None:
            end = lines.index(b"\n", at)
            yield lines.rfind(b"\n", 0, at) + 1, end
            start = end + 1


def _literal(character: str) -> bytes:
    """Spells a character as bytes: under Unicode case folding, a leading `s` or `k` makes RE2 five times slower."""
    if character.isascii():
        return bytes(re2.escape(character.encode()))
    cases = {character, character.lower(), character.upper(), character.upper().lower()}
    return b"(?-i:%s)" % b"|".join(sorted(case.encode() for case in cases if len(case) == 1))
