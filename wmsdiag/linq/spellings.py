"""Writes the tests of how a code is spelt, and finds their literals again.

Those literals are the same for every tenant. They are no one's data, so a recording does not mask them.
"""

from wmsdiag.linq import literals, tree
from wmsdiag.linq.tree import Expression

# What people and programs write where they have no code.
_NO_CODE = (
    *("-1", "?", ".", "*", "n/a", "na", "n/d", "s/n"),
    *("none", "null", "tbd", "unknown", "ninguno", "aucun", "inconnu"),
)
_DIGITS = tuple("1234567890")
_NINES = "99999999"
_REPLACED = frozenset(("", " ", "0", "-", "{", "}", _NINES))


def loose(text: str) -> str:
    """Writes a text in lower case, without its spaces and leading zeros."""
    # No provider trims zeros, but all trim spaces. So the zeros become spaces for that moment.
    return f'{text}.Replace(" ", "").Replace("0", " ").TrimStart().Replace(" ", "0").ToLower()'


def skeleton(text: str) -> str:
    """Writes a text in lower case, without any space, hyphen or zero, so that M-900 and m00900 are the same."""
    return f'{text}.Replace(" ", "").Replace("-", "").Replace("0", "").ToLower()'


def guid_digits(text: str) -> str:
    """Writes the text of a GUID in the same way, whichever of its usual forms it has."""
    return f'{text}.ToLower().Replace("-", "").Replace("{{", "").Replace("}}", "")'


def is_code(text: str) -> str:
    """Writes the test that a text which is not null is more than zeros and hyphens, and no word such as N/A."""
    is_not_zeros = f'{text}.Replace("0", "").Replace("-", "").Trim() != ""'
    words = ", ".join(map(literals.string, _NO_CODE))
    return f"{is_not_zeros} && !new[] {{ {words} }}.Contains({text}.Trim().ToLower())"


def is_not_nines(text: str) -> str:
    """Writes the test that a text has no long row of nines, as a made-up barcode does."""
    return f'{text}.Replace("{_NINES}", "").Length == {text}.Length'


def has_digit(text: str) -> str:
    return "(" + " || ".join(f'{text}.Contains("{digit}")' for digit in _DIGITS) + ")"


def fixed_texts(root: Expression) -> set[Expression]:
    """Returns the literals of an expression that are a part of one of these forms."""
    found: set[Expression] = set()
    for node in root.walk():
        match node:
            case tree.MethodCall(_, "Replace", arguments):
                found.update(each for each in arguments if isinstance(each, tree.Text) and each.value in _REPLACED)
            case tree.NewArray() | tree.Brackets(tree.Binary(_, "||")):
                texts = [each for each in node.walk() if isinstance(each, tree.Text)]
                if tuple(each.value for each in texts) in (_NO_CODE, _DIGITS):
                    found.update(texts)
    return found
