"""Finds a query in UTF-8 text, ignoring case."""

import re
from collections.abc import Iterator

import re2

from wmsdiag.base.errors import ToolError


class Matcher:
    """A compiled query: plain text or an RE2 pattern."""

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
            source = b"(?m)" + re.sub(rb"\\Q.*?(?:\\E|$)|\\.", _anchor_to_lines, source)
            self._pattern = re2.compile(source, options)
            # A set says only whether a text matches, at a third of the cost of a call to search.
            self._set = re2.Set.SearchSet(options)
            self._set.Add(source)
            self._set.Compile()
        except (re2.error, UnicodeError) as error:
            cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
            message = f"The query cannot be used: {cause}."
            if regex:
                message += (
                    " The syntax is RE2, without lookaround or backreferences; regex=false searches for plain text."
                )
            raise ToolError("invalid_argument", message) from None
        self._regex = regex

    def prepare(self, lines: bytes) -> bytes:
        """Turns CRLF into LF for a regex, as RE2's `$` does not know CRLF. Plain text is spared the cost."""
        if self._regex and b"\r" in lines:
            return lines.replace(b"\r\n", b"\n")
        return lines

    def find(self, text: bytes, start: int, end: int) -> int | None:
        """Where the first match within the range starts. Anchors still see the text around the range."""
        match = self._pattern.search(text, start, end)
        return int(match.start()) if match else None

    def lines(self, lines: bytes) -> Iterator[tuple[int, int]]:
        """The start of each matching line, and the place of its newline."""
        start, last = 0, len(lines) - 1
        while start <= last:
            end = lines.index(b"\n", start)
            # Trying the very next line first pays when most lines match.
            if not self._set.Match(lines[start:end]):
                at = self.find(lines, end + 1, last)
                if at is None:
                    return
                start, end = lines.rfind(b"\n", 0, at) + 1, lines.index(b"\n", at)
            yield start, end
            start = end + 1


def _anchor_to_lines(escape: re.Match[bytes]) -> bytes:
    """Turns an anchor for a whole text into one for a line. Left alone, it would match at the borders of blocks."""
    return {rb"\A": b"^", rb"\z": b"$"}.get(escape[0], escape[0])


def _literal(character: str) -> bytes:
    """Spells a character as bytes: under Unicode case folding, a leading `s` or `k` makes RE2 five times slower."""
    if character.isascii():
        return bytes(re2.escape(character.encode()))
    cases = {character, character.lower(), character.upper(), character.upper().lower()}
    return b"(?-i:%s)" % b"|".join(sorted(case.encode() for case in cases if len(case) == 1))
