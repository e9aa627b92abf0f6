"""Explains an error of the LINQ provider: the expression compiled, but it cannot be turned into SQL."""

import re

_PROVIDER_ERROR = re.compile(
    r"LINQ to Entities|(could|can) ?not be translated|cannot translate|no supported translation to SQL", re.IGNORECASE
)
_NOT_SUPPORTED = "System.NotSupportedException"
_DATE_LITERAL = "a date written out, such as new DateTime(2026, 8, 24, 0, 0, 0)"
# By the member that fails: a form that Entity Framework 6 translates.
_FORMS = {
    r"Guid\W+Parse": 'new Guid("…")',
    r"DateTime\W+Parse": _DATE_LITERAL,
    r"Add(Ticks|Days|Hours|Minutes|Seconds|Months|Years)": _DATE_LITERAL,
    r"From(Days|Hours|Minutes|Seconds)": "new TimeSpan(hours, minutes, seconds)",
    r"Date": "a range: x.At >= new DateTime(2026, 8, 24) && x.At < new DateTime(2026, 8, 25)",
    r"Skip": "an OrderBy before the Skip",
    r"IsNullOrWhiteSpace": 'x.A == null || x.A.Trim() == ""',
    r"ToString": "the field itself. For an enumeration, filter by its number",
    r"Equals|StringComparison": 'x.A.ToLower() == "text"',
}
_QUOTED_MEMBER = re.compile(r"""['"«]\s*(?:[\w.`\[\]]+ )?([\w.]+)(?:\(.*?\))?\s*['"»]""")


def advice(cause: str, body: str, sent: str) -> str | None:
    """Names the construct and a form that works. None if the error is of another kind."""
    if not _PROVIDER_ERROR.search(cause) and not (_NOT_SUPPORTED in body and "(" in cause):
        return None
    # The provider's own words are the best witness. Some name nothing, and then the expression must tell.
    for text, before in ((cause, r"\b"), (sent, r"(?:\.|\b(?=Guid|DateTime))")):
        for member, form in _FORMS.items():
            if found := re.search(rf"{before}({member})\b", text):
                construct = re.sub(r"\W+", ".", found[1])
                return f"The tenant's LINQ provider cannot translate {construct}. Use {form}."
    named = _QUOTED_MEMBER.search(cause)
    return (
        f"The tenant's LINQ provider cannot translate {named[1] if named else 'a part of this expression'}. "
        "Compare plain fields with literals, as query_wms_entities does, and compute the rest from the rows."
    )
