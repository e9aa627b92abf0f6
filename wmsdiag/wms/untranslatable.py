"""Explains an error of the LINQ provider: the expression compiled, but it cannot be turned into SQL."""

import re

_PROVIDER_ERROR = re.compile(
    r"LINQ to Entities|(could|can) ?not be translated|cannot translate|no supported translation to SQL"
    r"|only be used as a final query operation|Unable to create a constant value|DbArithmeticExpression",
    re.IGNORECASE,
)
_NOT_SUPPORTED = "System.NotSupportedException"
_DATE_LITERAL = "a date written out, such as new DateTime(2026, 8, 24, 0, 0, 0)"
# By the member that fails: a form that Entity Framework 6 translates.
_FORMS = {
    r"Guid\W+Parse": 'new Guid("…")',
    r"DateTime(?:Offset)?\W+Parse(?:Exact)?": _DATE_LITERAL,
    r"Add(?:Ticks|Milliseconds|Days|Hours|Minutes|Seconds|Months|Years)": _DATE_LITERAL,
    r"From(?:Days|Hours|Minutes|Seconds)": "new TimeSpan(hours, minutes, seconds)",
    r"Date": "a range: x.At >= new DateTime(2026, 8, 24) && x.At < new DateTime(2026, 8, 25)",
    r"IsNullOrWhiteSpace": 'x.A == null || x.A.Trim() == ""',
    r"Equals|StringComparison": 'x.A.ToLower() == "text"',
    r"Last(?:OrDefault)?": "OrderByDescending(…).FirstOrDefault()",
    r"First|Single(?:OrDefault)?": "FirstOrDefault() inside a query",
    r"ToString": "the field itself. For an enumeration, filter by its number",
    r"Skip": "an OrderBy before the Skip",
}
_QUOTED_MEMBER = re.compile(r"""['"«]\s*((?:[\w.`\[\]]+ )?([\w.`]+)(?:\[.*?])?)(?:\(.*?\))?\s*['"»]""")
# What cannot be at fault: text, and a field that happens to be called Date.
_HARMLESS = re.compile(r'"(?:[^"\\]|\\.)*"|(?<![\w.)])\w+\.Date\b')
_OTHERWISE = "Compare plain fields with literals, as query_wms_entities does, and compute the rest from the rows."


def advice(cause: str, body: str, expression: str) -> str | None:
    """Names the construct and a form that works. None if the error is of another kind."""
    is_unsupported = _NOT_SUPPORTED in body and ("(" in cause or re.search(r"NHibernate|\.Linq\.|\.Entity\.", body))
    if not _PROVIDER_ERROR.search(cause) and not is_unsupported:
        return None
    if "DbArithmeticExpression" in cause:
        return f"The tenant's LINQ provider cannot translate arithmetic on dates. Compare with {_DATE_LITERAL}."
    # The provider's own words are the best witness. Only if they name nothing must the expression tell.
    if (named := _QUOTED_MEMBER.search(cause)) and "LINQ expression" not in cause:
        if form := _form(named[0], r"\b"):
            return form
        if "type member" in cause:
            return (
                f"The tenant's LINQ provider cannot translate {named[2]}, which is computed and not stored. "
                "Use the fields that it comes from, or read the rows and look at it there."
            )
        return f"The tenant's LINQ provider cannot translate {named[2]}. {_OTHERWISE}"
    suspects = _HARMLESS.sub("", expression)
    if ".OrderBy" in suspects:
        suspects = suspects.replace(".Skip(", "(")
    return (
        _form(cause.replace(".Skip(", "("), r"\b")
        or _form(suspects, r"(?:\.|\b(?=Guid|DateTime|StringComparison))")
        or f"The tenant's LINQ provider cannot translate a part of this expression. {_OTHERWISE}"
    )


def _form(text: str, before: str) -> str | None:
    for member, form in _FORMS.items():
        if found := re.search(rf"{before}({member})\b", text):
            construct = re.sub(r"\W+", ".", found[1])
            return f"The tenant's LINQ provider cannot translate {construct}. Use {form}."
    return None
