"""The read-only part of C# that `call_query_api` lets through. What is not listed here is refused."""


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


ORDERINGS = _names("OrderBy OrderByDescending ThenBy ThenByDescending")
COMBINERS = _names("Join GroupJoin Concat Union Intersect Except")
SEQUENCE_OPERATORS = ORDERINGS | COMBINERS | _names("Where Select SelectMany GroupBy Distinct Skip Take DefaultIfEmpty")
ELEMENT_OPERATORS = _names("First FirstOrDefault")
AGGREGATES = _names("Count LongCount Sum Min Max Average Any All Contains")
LINQ_OPERATORS = SEQUENCE_OPERATORS | ELEMENT_OPERATORS | AGGREGATES

VALUE_METHODS = _names(
    "Contains StartsWith EndsWith IndexOf Substring Replace ToLower ToUpper Trim TrimStart TrimEnd "
    "Equals CompareTo ToString GetValueOrDefault AddYears AddMonths AddDays AddHours AddMinutes AddSeconds AddTicks"
)
STATIC_METHODS = _names(
    "string.IsNullOrEmpty string.IsNullOrWhiteSpace string.Compare string.Concat Guid.Parse DateTime.Parse "
    "Math.Abs Math.Round Math.Floor Math.Ceiling Math.Min Math.Max"
)
STATIC_VALUES = _names(
    "string.Empty Guid.Empty DateTime.Now DateTime.UtcNow DateTime.Today DateTime.MinValue DateTime.MaxValue"
)
CONSTRUCTORS = _names("Guid DateTime DateTimeOffset TimeSpan")
CAST_TYPES = _names("int long decimal double bool string Guid DateTime")

BINARY_OPERATORS = _names("== != < <= > >= && || + - * / % ??")
UNARY_OPERATORS = _names("! - +")
