"""Counts the lines in a block of text. On a large block, numpy does it several times as fast as `bytes.count`."""

from wmsdiag.logs.encoding import BREAK

# Less than this is not worth the time that it takes to import numpy.
_MIN_NUMPY_BYTES = 100_000
_NEWLINE = ord("\n")


def count_newlines(data: bytes, start: int = 0, end: int | None = None) -> int:
    part = memoryview(data)[start:end]
    if len(part) < _MIN_NUMPY_BYTES:
        return data.count(b"\n", start, end)
    import numpy as np

    return int(np.count_nonzero(np.frombuffer(part, np.uint8) == _NEWLINE))


def count_lines(data: bytes, start: int = 0, end: int | None = None) -> int:
    """Counts lines as the file numbers them: one that a crash cut short shares its number with the next."""
    lines = count_newlines(data, start, end)
    if data.find(b"\0", start, end) >= 0:
        lines -= data.count(BREAK, start, end)
    return lines


def count_lines_without(data: bytes, prefixes: tuple[bytes, ...]) -> int:
    """Counts the lines that start with none of the prefixes. No prefix may be the start of another."""
    if len(data) < _MIN_NUMPY_BYTES:
        with_one = sum(data.count(b"\n" + prefix) for prefix in prefixes)
        return data.count(b"\n") - with_one - data.startswith(prefixes)
    import numpy as np

    text = np.frombuffer(data, np.uint8)
    newlines = np.flatnonzero(text == _NEWLINE)
    count = len(newlines) - data.startswith(prefixes)
    for prefix in prefixes:
        has_prefix = np.ones(len(newlines), bool)
        for place, byte in enumerate(prefix, 1):
            # Past the end, `clip` gives the last byte, which is a newline and so in no prefix.
            has_prefix &= text[place:].take(newlines, mode="clip") == byte
        count -= int(np.count_nonzero(has_prefix))
    return count
