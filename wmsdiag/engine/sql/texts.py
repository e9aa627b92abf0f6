"""Translates the methods that make one text of another, so that a chain of them stays short and runs in SQLite.

The chain tests once whether its first text is ASCII. A test at each step would double the SQL each time.
"""

from types import MappingProxyType

from wmsdiag.engine.csharp.code import Code
from wmsdiag.engine.csharp.library import WHITE_SPACE
from wmsdiag.engine.csharp.types import STRING
from wmsdiag.engine.sql.fragments import Sql, sql, when
from wmsdiag.engine.sql.terms import Term, TextForms
from wmsdiag.engine.sql.translation import Translation

_RECASINGS = MappingProxyType({"string.ToLower()": "lower", "string.ToUpper()": "upper"})
_TRIMS = MappingProxyType({"string.Trim()": "trim", "string.TrimStart()": "ltrim", "string.TrimEnd()": "rtrim"})
_REPLACE = "string.Replace(string,string?)"
_SPACES = Sql(f"char({', '.join(str(ord(each)) for each in WHITE_SPACE)})")
_ASCII_SPACES = Sql(f"char({', '.join(str(ord(each)) for each in WHITE_SPACE if each.isascii())})")


def changed(at: Translation, code: Code, operands: list[Term]) -> Term | None:
    """Returns the term for a change of case, a trim or a replacement of literals, and None for any other code."""
    if code.operation not in (*_RECASINGS, *_TRIMS) and not _replaces_ascii(at, code):
        return None
    text, *arguments = operands
    forms = text.text_forms
    recased = None
    if code.operation in _RECASINGS:
        assert code.function
        if_ascii = sql(f"{_RECASINGS[code.operation]}({{}})", forms.if_ascii)
        otherwise = at.functions.call(STRING, code.function, [Term(STRING, forms.otherwise)]).key
        recased = text
    elif code.operation in _TRIMS:
        template = f"{_TRIMS[code.operation]}({{}}, {{}})"
        if_ascii = sql(template, forms.if_ascii, _ASCII_SPACES)
        otherwise = sql(template, forms.otherwise, _SPACES)
    else:
        old, new = arguments
        if_ascii = sql("replace({}, {}, {})", forms.if_ascii, old.key, new.key)
        otherwise = sql("replace({}, {}, {})", forms.otherwise, old.key, new.key)
    key = when(forms.test, if_ascii, otherwise)
    return Term(STRING, key, is_present=True, recased=recased, forms=TextForms(forms.test, if_ascii, otherwise))


def _replaces_ascii(at: Translation, code: Code) -> bool:
    """True for a Replace of one printable ASCII literal by another. C# refuses to replace an empty text."""
    if code.operation != _REPLACE or any(each.parameters for each in code.operands[1:]):
        return False
    old, new = (at.constant(each) for each in code.operands[1:])
    return bool(old) and new is not None and (old + new).isascii() and (old + new).isprintable()
