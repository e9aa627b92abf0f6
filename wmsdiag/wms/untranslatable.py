"""Recognises and explains the errors of a LINQ provider: the expression is C#, but it makes no SQL that runs."""

import re
from collections.abc import Sequence
from http import HTTPStatus

from wmsdiag.base.errors import RequestError
from wmsdiag.wms import causes

_PROVIDER_ERROR = re.compile(
    r"LINQ to Entities|(could|can) ?not be translated|cannot translate|no supported translation to SQL"
    r"|only be used as a final query operation|Unable to create a constant value|DbArithmeticExpression",
    re.IGNORECASE,
)
# How EF Core, Entity Framework 6, NHibernate and LINQ to SQL name a property that has no column, in any language.
_COMPUTED_MEMBER = re.compile(
    r"""(?:member|miembro|membre)(?: [\w ]{1,30}?)? ['"«]\s*(?:[\w.]+\.)?(\w+)\s*['"»]|resolve property: (\w+)""",
    re.IGNORECASE,
)
# What databases say, in English, Spanish or French, of a column whose type does not suit a function or a comparison.
_WRONG_TYPE = re.compile(
    r"\b(jsonb?|xml|ntext|bytea|n?clob|data ?types?|tipos? de datos?|types? de données"
    r"|collation|intercalación|classement|42883|42804|42703|22P02|ORA-00932|ORA-01722)\b"
    r"|\b(function|función|fonction) \w+\(|operator does not exist"
    r"|ordering operator|invalid input (syntax|value)|conversion failed|error de conversión|échec de la conversion"
    r"|invalid column name",
    re.IGNORECASE,
)
_TIME_KIND = re.compile(r"UTC DateTime|Kind ?= ?(UTC|Unspecified)|timestamp with(out)? time zone", re.IGNORECASE)
_NOT_SUPPORTED = "System.NotSupportedException"
_DATE_LITERAL = "a date written out, such as new DateTime(2026, 8, 24, 0, 0, 0)"
# By the member that fails: a form that Entity Framework 6 translates.
_FORMS = {
    r"Guid\W+Parse": 'new Guid("…")',
    r"DateTime(?:Offset)?\W+Parse(?:Exact)?|ToDateTime": _DATE_LITERAL,
    r"Subtract|Add(?:Ticks|Milliseconds|Days|Hours|Minutes|Seconds|Months|Years)": _DATE_LITERAL,
    r"From(?:Days|Hours|Minutes|Seconds)": "new TimeSpan(hours, minutes, seconds)",
    r"To(?:Lower|Upper)Invariant": "ToLower() or ToUpper()",
    r"To(?:Int16|Int32|Int64|Decimal|Double)": "a cast, such as (int)x.A, or compare a text with a text",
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
_WRONG_TYPE_ADVICE = (
    "The database stores a field in another type than its metadata gives, such as JSON, or an enumeration as text. "
    'Compare an enumeration by name, as in x.Status.ToString() == "Open", and leave any other such field out.'
)
_OTHERWISE = "Compare plain fields with literals, as query_wms_entities does, and compute the rest from the rows."


def is_about_a_field(error: RequestError) -> bool:
    """Returns True if the tenant would probably run the same query without one of its fields."""
    if not _is_from_provider(error) or is_about_time_kind(error):
        return False
    patterns = (_PROVIDER_ERROR, _COMPUTED_MEMBER, _WRONG_TYPE)
    return error.code == "compile_error" or any(pattern.search(error.cause) for pattern in patterns)


def is_unsupported(error: RequestError) -> bool:
    """Returns True if the provider has no translation for a form of query, whatever its fields."""
    return _is_from_provider(error) and _NOT_SUPPORTED in str(error.http["body"])


def is_about_time_kind(error: RequestError) -> bool:
    """Returns True if Npgsql refused a DateTime for being in UTC, or for not being so."""
    return _is_from_provider(error) and bool(_TIME_KIND.search(error.cause))


def fields_named(error: RequestError, fields: Sequence[str]) -> list[str]:
    """Returns those of the fields that the error blames by name."""
    blamed = {found[1] or found[2] for found in _COMPUTED_MEMBER.finditer(error.cause)}
    if missing := causes.missing_member(error.cause):
        blamed.add(missing[1])
    return [field for field in dict.fromkeys(fields) if field in blamed]


def _is_from_provider(error: RequestError) -> bool:
    statuses = (HTTPStatus.BAD_REQUEST, HTTPStatus.INTERNAL_SERVER_ERROR)
    return error.endpoint in ("query", "scalar") and error.http["status"] in statuses


def advice(cause: str, body: str, expression: str) -> str | None:
    """Names the construct and a form that works. None if the error is of another kind."""
    if _TIME_KIND.search(cause):
        return (
            "PostgreSQL takes a time with DateTimeKind.Utc for a field whose rows end in Z, and one without for any "
            "other: write new DateTime(2026, 8, 24, 0, 0, 0, DateTimeKind.Utc), or use DateTime.UtcNow."
        )
    is_unsupported = _NOT_SUPPORTED in body and ("(" in cause or re.search(r"NHibernate|\.Linq\.|\.Entity\.", body))
    computed = _COMPUTED_MEMBER.search(cause)
    if not _PROVIDER_ERROR.search(cause) and not is_unsupported and not computed:
        return _WRONG_TYPE_ADVICE if _WRONG_TYPE.search(cause) else None
    if "DbArithmeticExpression" in cause:
        return f"The tenant's LINQ provider cannot translate arithmetic on dates. Compare with {_DATE_LITERAL}."
    # The provider's own words are the best witness. Only if they name nothing must the expression tell.
    if computed:
        name = computed[1] or computed[2]
        return _form(name, r"\b") or (
            f"The tenant's LINQ provider cannot translate {name}, which is computed and not stored. "
            "Use the fields that it comes from, or read the rows and look at it there."
        )
    if (named := _QUOTED_MEMBER.search(cause)) and "LINQ expression" not in cause:
        return _form(named[0], r"\b") or f"The tenant's LINQ provider cannot translate {named[2]}. {_OTHERWISE}"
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
