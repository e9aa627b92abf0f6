"""Finds where a message says how long something took, in English, Spanish, French or German.

A message is bytes in any encoding, so `\\S{1,2}` stands for an accented letter.
"""

import re
from types import MappingProxyType
from typing import NamedTuple

_MAX_BYTES = 1200
_MAX_LINES = 3
# How many words before a quantity can show that it is a setting or a plan.
_NEAR_WORDS = 5
# The ways to write each unit, by its length in milliseconds.
_UNITS = MappingProxyType(
    {
        1e-6: rb"ns|nanos(?:econds)?",
        1e-3: rb"(?:u|\xc2?\xb5|\xce\xbc)s|micros(?:econds)?",
        1: rb"ms(?:ecs?|egs?)?|mill?is(?:e[ckg][a-z]+)?",
        1000: rb"se[ckg](?:s|ond[es]*|undos?|unden?)?|s",
        60_000: rb"min(?:s|ut[eo][sn]?)?|m",
        3_600_000: rb"h(?:rs?|ours?|oras?|eures?)?",
    }
)
_UNIT = b"|".join(_UNITS.values())
_SPACE = rb"(?:[ ]|\xc2?\xa0|\xe2\x80\xaf)"
_NUMBER = rb"\d+(?:[.,]\d+)*"
_PART = re.compile(rb"(%s)%s?(%s)?(?![a-z])" % (_NUMBER, _SPACE, _UNIT), re.IGNORECASE)
_GROUP_SPACE = re.compile(rb"(?<=\d)(?:%s|')(?=\d)" % _SPACE)
_QUANTITY = re.compile(
    rb"""(?<![\w.:/-]) (?<!\d,) (?:
        (?P<span> (?:\d+\.)? \d\d? :\d\d :\d\d (?:[.,]\d+)? | \d\d? :\d\d \.\d+ ) (?![\w:])
      | (?P<thousands> \d{1,3} (?:%(space)s|') (?=\d{3}\D) )?
        (?: %(number)s %(space)s? (?:h|hours?|horas?|heures?|m|mins?|minut[eo][sn]?|s) (?:\(s\))?
            ,?[ ]? (?:(?:and|y|et|und)[ ])? (?=%(number)s [ ]? (?:%(unit)s) (?![a-z])) )*
        %(number)s %(space)s? (?P<unit>%(unit)s) (?![\w/\x80-\xff-])
      | (?P<bare> %(number)s ) (?![\w:/%%-]) )"""
    % {b"number": _NUMBER, b"space": _SPACE, b"unit": _UNIT},
    re.VERBOSE | re.IGNORECASE,
)
_NOUNS = (
    rb"elapsed(?:[ _]?time)?|duration|latenc[ey]|time[ _-]?(?:taken|spent)|took|duraci\S{1,2}n|dur\S{1,2}e|dauer"
    rb"|(?:response|execution|exec|processing|run|total|query|request)[ _]?time|transcurrido|\S{1,2}coul\S{1,2}"
    rb"|(?:tiempo|temps)(?: total| de \S+| d'\S+)"
)
_VERBS = rb"takes|taking|lasted|spent|waited|ran for|tard\S{1,3}|dur\S{1,2}|tom\S{1,2}|pris|dauerte"
# A name such as `ElapsedMs` or `duration (s)` gives the unit of a bare number.
_KEY = rb"(?:%s|time(?=[ _(\[]*(?:%s)\b))(?:[ _]?(?:in)?[ _]?[(\[]?(?P<unit>%s)[)\]]?)?" % (_NOUNS, _UNIT, _UNIT)
_LABEL = re.compile(rb"""%s["']? ?(?P<sign>[=:]|was|of|de|is)? ?["'(\[]?$""" % _KEY, re.IGNORECASE)
_VERB = re.compile(rb"\b(?:%s|took):? (?:about |over |~)?$" % _VERBS, re.IGNORECASE)
_PREPOSITION = re.compile(rb"\b(?:in|en|after|tras|apr\S{1,2}s|nach) $", re.IGNORECASE)
_SET_APART = re.compile(rb"(?:[(\[|=]|[:,|>-] )$")
_NOT_MEASURED = re.compile(
    rb"""(?: time[ _-]?out | interval\w* | delay | threshold | back-?off | ttl | uptime | period | limit ) (?:_?ms)? \b
    | (?<![\w.]) (?: timed[ ]out | retry | retrying | again | next | every | each | within | will | due | scheduled
        | waiting | wait | sleep(?:ing)? | paus(?:e|ing) | re(?:connect|start)(?:ing)? | start(?:s|ing) | shutting
        | expir\w+ | valid | last | than | max(?:imum)? | expected | estimated | eta | remaining | configured | set[ ]to
        | exceed\w+ | allowed | age | idle | offset | drift | skew
        | reintent\S+ | cada | pr\S{1,2}xim[oa] | siguiente | esper\w+ | l\S{1,2}mite | umbral | caduca | \S{1,2}ltim\w+
        | tentative | r\S{1,2}essai\w* | dans | toutes | chaque | prochaine? | attente | d\S{1,2}lai | seuil
        | alle | erneut\w* ) (?![\w.])""",
    re.VERBOSE | re.IGNORECASE,
)
_DONE = re.compile(
    rb"\b(?:finished|completed?|done|ended|executed|succeeded|processed|responded|answered|returned|ran|failed"
    rb"|(?:complet|finaliz|termin|ejecut|proces)ad[oa]s?|(?:termin|ex\S{1,2}cut|trait)[^\sa-z]{1,2}e?s?)(?!\w)",
    re.IGNORECASE,
)
_SETTING = re.compile(
    rb"(?:max(?:imum)?|min|expected|estimated|allowed|default|lock|lease|cache|session|timeout)[ _]?$", re.IGNORECASE
)
_NOT_ELAPSED = re.compile(
    rb" (?:ago|old|left|remaining|late|behind|ahead|timeout|interval|delay|limit|threshold|before retry\w*)\b",
    re.IGNORECASE,
)
# In these languages, a dot sets the thousands apart.
_CONTINENTAL = re.compile(rb"\b(?:en|tras|tard\S+|duraci\S+|dur\S{1,2}e?|tiempo|pris|dauerte?)\W+$", re.IGNORECASE)
_END_OF_STATEMENT = re.compile(rb"\n(?:\s*[<{]|[^\n]*Exception|\s+(?:at|en|\S{1,2}) \S+\()")
# Without a word that says so, only such a short span is told from a time of day.
_SHORT_SPAN = re.compile(rb"00:0\d:\d\d[.,]\d")
# In a text whose digits are all zeros: the digits that decide on that.
ZEROED_SHORT_SPAN = re.compile(r"(?<![\d:])00:0(?=0:00[.,]0)")
DURATION_KEY = re.compile(rb"\w*?(?:%s)" % _KEY, re.IGNORECASE)
# For a LineFinder: it matches a line of every entry that states a duration.
MAY_STATE_ONE = b"|".join(
    [
        rb"[\d}]%s?(?:%s)\b" % (_SPACE, _UNIT),
        _NOUNS,
        rb"time[ _(\[]*(?:in)?_?(?:%s)\b" % _UNIT,
        rb"[a-z\x80-\xff]:? \d[\d.]*:\d\d[:.]\d",
        rb"\D00:0\d:\d\d[.,]",
    ]
)


class Stated(NamedTuple):
    """Where a duration is. It is in the same place in any message that differs only in its digits."""

    start: int
    end: int
    # What stands for it in a pattern, so that `812 ms` and `1.2 s` do not part a group.
    placeholder: bytes
    # The milliseconds in a number that has no unit after it, or None if the message does not say.
    scale: float | None = 1
    # Where the number ends, if it is only digits and a decimal point.
    plain_end: int | None = None
    has_dotted_thousands: bool = False

    def read(self, message: bytes) -> float:
        """Returns the duration in milliseconds, or as it is written if its unit is not known."""
        if self.plain_end:
            return float(message[self.start : self.plain_end]) * (self.scale or 1)
        text = message[self.start : self.end]
        if b":" in text:
            return _of_time_span(text)
        total = 0.0
        for number, unit in _PART.findall(_GROUP_SPACE.sub(b"", text)):
            scale = _scale_of(unit) or self.scale or 1
            total += scale * _number(number, is_small_unit=scale <= 1, has_dotted_thousands=self.has_dotted_thousands)
        return total


def stated_in(message: bytes) -> Stated | None:
    """Finds the duration that a word such as `took` announces, or else the first quantity of time that can be one."""
    text = b"\n".join(message[:_MAX_BYTES].split(b"\n", _MAX_LINES)[:_MAX_LINES])
    if end := _END_OF_STATEMENT.search(text):
        text = text[: end.start()]
    likely = None
    # A colon may lead up to a quantity, though not in a clock time.
    for quantity in _QUANTITY.finditer(re.sub(rb"(?<=\D):(?=\d)", b"=", text)):
        before = text[max(quantity.start() - 100, 0) : quantity.start()].rpartition(b"\n")[2]
        if _NOT_ELAPSED.match(text, quantity.end()):
            continue
        label = _LABEL.search(before[-50:])
        if label and _SETTING.search(before[-50:], 0, label.start()):
            continue
        if quantity["bare"]:
            is_counted = re.match(rb" [a-z]+\b(?![=:])", text[quantity.end() :])
            if label and (label["unit"] or (label["sign"] in (b"=", b":") and not is_counted)):
                return _stated(quantity, before, _scale_of(label["unit"] or b""))
        elif label or _VERB.search(before):
            return _stated(quantity, before, _scale_of(quantity["unit"] or b""))
        elif likely is None and _can_be_one(quantity, before):
            likely = _stated(quantity, before, _scale_of(quantity["unit"] or b""))
    return likely


def _can_be_one(quantity: re.Match[bytes], before: bytes) -> bool:
    near = b" ".join(re.split(rb"[;,] |\. |\): | - |\|", before)[-1].split()[-_NEAR_WORDS:])
    doubts = list(_NOT_MEASURED.finditer(near))
    if doubts and not _DONE.search(near, doubts[-1].end()):
        return False
    unit = (quantity["unit"] or b"").lower()
    # Alone, this is as likely to be metres.
    if unit == b"m":
        return False
    if _PREPOSITION.search(before):
        return not (quantity["span"] and before.lower().endswith(b"after ") and not quantity[0].startswith(b"00"))
    if quantity["span"]:
        return bool(_SHORT_SPAN.match(quantity[0]) and (_SET_APART.search(before) or _DONE.search(near)))
    scale = _scale_of(unit) or 0
    return scale <= 1 or (scale == 1000 and bool(_SET_APART.search(before) or _DONE.search(near)))


def _stated(quantity: re.Match[bytes], before: bytes, scale: float | None) -> Stated:
    start, end = quantity.span()
    if quantity["span"]:
        return Stated(start, end, b"0 ms")
    is_announced = _LABEL.search(before[-50:]) or _VERB.search(before) or _PREPOSITION.search(before)
    # In `200 812 ms`, the first number is a status.
    if quantity["thousands"] and not (is_announced or before.endswith(b"(")):
        start = quantity.end("thousands")
    is_continental = bool(_CONTINENTAL.search(before))
    plain = re.fullmatch(rb"(\d+(\.\d+)?)\D*", quantity.string[start:end])
    plain_end = None
    if plain and not (plain[2] and is_continental):
        plain_end = start + plain.end(1)
    return Stated(start, end, b"0" if quantity["bare"] else b"0 ms", scale, plain_end, is_continental)


def _scale_of(unit: bytes) -> float | None:
    for scale, spellings in _UNITS.items():
        if re.fullmatch(spellings, unit, re.IGNORECASE):
            return scale
    return None


def _number(text: bytes, *, is_small_unit: bool, has_dotted_thousands: bool) -> float:
    """Reads `1,234` as thousands of milliseconds, but as a fraction of seconds."""
    marks = re.findall(rb"[.,]", text)
    *wholes, last = re.split(rb"[.,]", text)
    if not marks:
        return float(text)
    is_grouped = len(marks) > 1 and marks[-1] == marks[0]
    if len(marks) == 1 and is_small_unit and len(last) == 3 and len(wholes[0]) <= 3 and int(wholes[0]):
        is_grouped = (marks[0] == b".") == has_dotted_thousands
    return float(b"".join(wholes) + (b"" if is_grouped else b".") + last)


def _of_time_span(text: bytes) -> float:
    """Reads .NET's `1.02:03:04.5`, or `03:04.5`."""
    *days_and_hours, minutes, seconds = text.split(b":")
    days, _, hours = b"".join(days_and_hours).rpartition(b".")
    whole_minutes = (float(days or 0) * 24 + int(hours or 0)) * 60 + int(minutes)
    return 1000 * (60 * whole_minutes + float(seconds.replace(b",", b".")))
