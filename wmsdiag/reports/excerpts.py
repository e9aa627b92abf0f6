"""Text of any size and content, made fit to show."""

from typing import Any

from wmsdiag.base.jsontext import Object, compact, printable


def legible(text: str) -> str:
    """Spells out what XML forbids, UTF-8 cannot carry or a reader cannot see."""
    return printable(text.replace("\r\n", "\n"))


def clipped(text: str, room: int) -> str:
    return text if len(text) <= room else f"{text[:room]} [… {len(text) - room:,} characters clipped]"


def outline(result: Object, room: int) -> str:
    """Writes JSON with a line for each row. Members are clipped one by one, so rows never hide the warnings."""
    members = ",\n".join(f"  {compact(key)}: {_member(value, room)}" for key, value in result.items())
    return clipped(f"{{\n{members}\n}}", 2 * room)


def _member(value: Any, room: int) -> str:
    if not value or not isinstance(value, list | dict):
        return clipped(compact(value), room)
    if isinstance(value, list):
        brackets = "[]"
        parts = (compact(row) for row in value)
    else:
        brackets = "{}"
        parts = (f"{compact(key)}: {compact(each)}" for key, each in value.items())
    lines: list[str] = []
    for part in parts:
        if lines and len(part) > room:
            lines.append(f"[… {len(value) - len(lines):,} more clipped]")
            break
        lines.append(clipped(part, room))
        room -= len(part)
    return f"{brackets[0]}\n    " + ",\n    ".join(lines) + f"\n  {brackets[1]}"
