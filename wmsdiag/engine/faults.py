"""The ways in which a query fails, each as the exception that a .NET server would answer with."""

from enum import Enum

_COMPILE = "AggregateException"
_INVALID = "InvalidOperationException"
_UNKNOWN = "Data.DataException"


class Fault(Enum):
    """An exception's class, and its message with a place for each detail."""

    SYNTAX = _COMPILE, "Syntax error, the expression is not valid"
    TOO_COMPLEX = _COMPILE, "The expression is too long or complex to compile"
    UNSUPPORTED = _COMPILE, "'{}' cannot be evaluated offline"
    NO_NAME = _COMPILE, "The name '{}' does not exist in the current context"
    NO_TYPE = _COMPILE, "The type or namespace name '{}' could not be found"
    NO_MEMBER = _COMPILE, "'{}' does not contain a definition for '{}'"
    NO_OVERLOAD = _COMPILE, "No overload of '{}' that is known offline takes these arguments"
    NO_CONVERSION = _COMPILE, "Cannot implicitly convert type '{}' to '{}'"
    NO_OPERATOR = _COMPILE, "Operator '{}' cannot be applied to operands of type '{}' and '{}'"
    NO_UNARY_OPERATOR = _COMPILE, "Operator '{}' cannot be applied to an operand of type '{}'"
    NO_ARRAY_TYPE = _COMPILE, "No best type found for the implicitly typed array"
    LAMBDA_ARITY = _COMPILE, "Delegate 'Func' does not take {} arguments"
    UNNAMED_MEMBER = _COMPILE, "A member of an anonymous type needs a name, as in new {{ Total = x.A + 1 }}"
    REPEATED_MEMBER = _COMPILE, "An anonymous type cannot have two properties with the same name"
    ENUMERATION_OPERAND = (
        _COMPILE,
        "'{}' cannot be compared with '{}'. If rows show names, write x.Field.ToString() == \"Open\". "
        "If they show numbers, write (int?)x.Field == 1",
    )
    NOT_BUILT_IN = (
        _COMPILE,
        "The members of '{}' are not known offline, so '{}' cannot be read. For a related entity, use Join or Any",
    )
    LARGE_INTEGER = _COMPILE, "Integral constant is too large"
    CONSTANT_OVERFLOW = _COMPILE, "A constant overflows '{}'. Compute it in a wider type, as in 30000L * 1000000"
    CONSTANT_DIVISION = _COMPILE, "Division by constant zero"
    SELECT_PARAMETER = _COMPILE, "The Select parameter is not supported. Put .Select(…) in the expression"

    NULL_REFERENCE = (
        "NullReferenceException",
        "A member of null was read. Test for it first: x.A != null && x.A.Contains(…).",
    )
    NULL_ARGUMENT = "ArgumentNullException", 'A method was given null. Test for it first, or write x.A ?? "".'
    OUT_OF_RANGE = "ArgumentOutOfRangeException", "An argument was out of the range of valid values."
    EMPTY_TEXT = "ArgumentException", "The text to replace cannot be empty."
    NO_VALUE = _INVALID, "A nullable value is null. Test for it first, or cast to a nullable type such as decimal?."
    NO_ELEMENTS = _INVALID, "The sequence contains no elements."
    SEVERAL_ELEMENTS = _INVALID, "The sequence contains more than one element."
    DIVISION_BY_ZERO = "DivideByZeroException", "Attempted to divide by zero."
    OVERFLOW = "OverflowException", "The arithmetic overflowed. Cast to a wider type, such as long or decimal."
    FORMAT = (
        "FormatException",
        "A text or a format is not in the form that its method takes. DateTime.Parse takes only ISO dates.",
    )
    NOT_READING = "NotSupportedException", "Only the Reading model can be queried."
    NO_APPLICATION = "ArgumentException", "There is no application '{}'."
    NO_ENTITY = "ArgumentException", "There is no entity '{}'."

    NO_NAMES = (
        _UNKNOWN,
        "{} is stored as numbers, so its names are not known offline. Use a number: (int?)x.Field == 1.",
    )
    NO_NUMBERS = (
        _UNKNOWN,
        "{} is stored as names, so its numbers and their order are not known offline. "
        "Use the name: x.Field.ToString().",
    )
    MISFIT = (
        _UNKNOWN,
        "{0} holds {1}, which is not a plain value of its type, so offline it can only be shown "
        "(x => new {{ x.{0} }}) or compared with null.",
    )
    TOO_SLOW = "TimeoutException", "The query was stopped after {:g} s. Filter first, or compare by a key or a code."
    TOO_LARGE = "OutOfMemoryException", "The query would hold too many rows in memory. Filter first, or select less."


class QueryError(Exception):
    """A request that fails. An offline tenant answers it with HTTP 500."""

    def __init__(self, fault: Fault, *details: object) -> None:
        class_name, template = fault.value
        self.fault = fault
        self.details = details
        self.class_name: str = class_name
        super().__init__(self.worded(template))

    @property
    def is_compile_error(self) -> bool:
        return self.class_name == _COMPILE

    def worded(self, template: str) -> str:
        """Returns the message from another template, such as a translation."""
        message = template.format(*self.details)
        return f"Compile Error: {message}" if self.is_compile_error else message
