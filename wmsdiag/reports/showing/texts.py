"""The pieces of text that a cassette's lines and a dump's have in common."""

from collections.abc import Iterable, Iterator

ORIGINS = {
    "live": "a live tenant",
    "demo": "the made-up demo tenant",
    "simulated": "a made-up, simulated tenant",
    "dump": "a dump",
}


def split(text: str) -> list[str]:
    """Returns the lines of a recorded text. Only LF ends one, as for the numbers of a log's lines."""
    if not text:
        return []
    return [line.removesuffix("\r").expandtabs(4) for line in text.removesuffix("\n").split("\n")]


def indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


def numbered(number: int, line: str) -> str:
    return f"{number:>6}| {line}"
