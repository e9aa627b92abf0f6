"""Turns a query that was copied from a message's XML into a pattern for the entry that the message is read as."""

import html
import re

from wmsdiag.logs.messages.lines import in_a_line

_NAME = r"(?:[\w-]+:)?([A-Za-z][\w-]*)"
_ELEMENT = re.compile(rf"(?:<?{_NAME}>)?([^<>]+?)(?:</{_NAME}>?|(<)/?)?")
_ATTRIBUTE = re.compile(r"""(?!xmlns|version=|encoding=)([A-Za-z][\w-]*)=["']([^<>"']+)(["'])?""")
_MARKUP = re.compile(r"""<[/?!]?[A-Za-z\[]|[\w"/]>|\w=["']|&#?\w+;|xmlns|urn:wms""")
_NAMED_GROUP = re.compile(r"\(\?P?<\w+>")
# So that the pattern finds nothing in the logs beside the messages.
_ENTRY_START = r"^(?:[\d:+. -]+ )?(?:INFO|WARN) \| [^|]+ \| [A-Z]{3}.*"


def has_markup(query: str) -> bool:
    return bool(_MARKUP.search(_NAMED_GROUP.sub("(", query)))


def pattern_for_markup(query: str) -> str | None:
    """Returns an RE2 pattern for the query and for its form in an entry. None unless it is one value with markup."""
    if not has_markup(query):
        return None
    if found := _ATTRIBUTE.fullmatch(query.strip()):
        opening, value, quote = found.groups()
        closing = None
        is_closed = bool(quote)
    elif found := _ELEMENT.fullmatch(query.strip()):
        opening, value, closing, bracket = found.groups()
        is_closed = bool(closing or bracket)
    else:
        return None
    value = in_a_line(html.unescape(value))
    if not value or has_markup(value):
        return None
    name = opening or closing
    field = rf"[ .]{re.escape(name)}=" if name else "="
    before = "" if opening else "[^|]*"
    after = r"(?: \||$)" if is_closed else ""
    return f"{re.escape(query)}|{_ENTRY_START}{field}{before}{re.escape(value)}{after}"
