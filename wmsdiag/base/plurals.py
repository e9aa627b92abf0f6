"""Puts a count before a noun."""


def counted(count: int, noun: str, plural: str = "") -> str:
    """Returns "1 row" or "1,200 rows". `plural` is for a noun that does not just add an s."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"
