"""Finds the day on which a report was written."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date

from wmsdiag.incidents.prose.words import fold

_MONTHS = (
    *("jan|ene", "feb|fev", "mar", "apr|avr|abr", "may|mai", "jun|juin"),
    *("jul|juil", "aug|aou|ago", "sep", "oct", "nov", "dec|dic"),
)
_FORMS = (
    re.compile(r"(?<!\d)(?P<year>20\d\d)-(?P<month>\d\d)-(?P<day>\d\d)"),
    re.compile(
        r"\b(?P<day>\d\d?)(?:er|st|nd|rd|th)? (?:de |of )?(?P<month>[a-z]{3,10})\.?,? (?:del? )?(?P<year>20\d\d)"
    ),
    re.compile(r"\b(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>20\d\d)"),
)
_IN_FIGURES = re.compile(r"\b(\d\d?)[/.-](\d\d?)[/.-](20\d\d)\b")
_LABELLED = re.compile(r"\W*(?:date|fecha|report date|redige le|written on)\b")


def date_of(lines: Sequence[str], whole: str) -> date | None:
    """Returns the one date that these lines label as such, or else the only one that they hold."""
    folded = fold(whole)
    is_english = len(re.findall(r"\b(?:the|with|is)\b", folded)) > len(re.findall(r"\b(?:le|la|el|avec|con)\b", folded))
    candidates = [fold(line) for line in lines]
    labelled = [line for line in candidates if _LABELLED.match(line)]
    dates = {each for line in labelled or candidates for each in _dates(line, is_english)}
    return dates.pop() if len(dates) == 1 else None


def _dates(line: str, is_english: bool) -> Iterator[date]:
    """In English, 03/04/2026 is two dates."""
    triples: list[tuple[str, str, str]] = []
    for found in (found for form in _FORMS for found in form.finditer(line)):
        months = [str(number) for number, names in enumerate(_MONTHS, start=1) if re.match(names, found["month"])]
        triples += [(found["year"], month, found["day"]) for month in months or [found["month"]]]
    for first, second, year in _IN_FIGURES.findall(line):
        triples.append((year, second, first))
        if is_english:
            triples.append((year, first, second))
    for triple in triples:
        with suppress(ValueError):
            yield date(*map(int, triple))
