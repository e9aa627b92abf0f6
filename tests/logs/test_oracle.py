"""With blocks of a few bytes, every border falls somewhere awkward; the answers must be those of a plain loop."""

import gzip
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from wmsdiag.logs import blocks
from wmsdiag.logs.questions import Search, Tail

ERROR, INFO = "2026-08-24 09:00:00,000 [1] ERROR - ", "2026-08-24 09:00:01.0000|INFO|"
# In UTF-16, Ā next to ਊ holds the two bytes of a newline, out of step.
WORDS = st.lists(st.sampled_from(["ab", "AB", "É", "é", " ", ".", "#", "20", "\rx", "ĀਊĀ", "📦"]), max_size=8).map(
    "".join
)
LINES = st.lists(st.tuples(st.sampled_from(["", "", ERROR, INFO]), WORDS).map("".join), max_size=25)
QUERIES = [
    ("ab", False),
    ("é.", False),
    ("📦", False),
    ("^ab|É$", True),
    ("^$", True),
    (r"b[^.]+a", True),
    ("x*", True),
]


def numbers_at_level(lines, level):
    header = ""
    for number, line in enumerate(lines, 1):
        header = line if line.startswith((ERROR, INFO)) else header
        if level is None or header.startswith(ERROR):
            yield number


@settings(
    max_examples=200,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(
    lines=LINES,
    codec=st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    final_newline=st.booleans(),
    compressed=st.booleans(),
    block_bytes=st.sampled_from([8, 22, 64, 150, 4096]),
    search=st.sampled_from(QUERIES),
    level=st.sampled_from([None, "error"]),
    offset=st.integers(0, 3),
    limit=st.integers(1, 30),
    context=st.integers(0, 4),
)
def test_search_and_tail_agree_with_a_line_by_line_reading(
    write, ask, lines, codec, newline, final_newline, compressed, block_bytes, search, level, offset, limit, context
):
    lines = [line.encode(codec, "replace").decode(codec) for line in ["Log opened for the day shift", *lines]]
    content = (newline.join(lines) + newline * (final_newline or not lines[-1])).encode(codec)
    write("app.log", gzip.compress(content) if compressed else content)
    query, regex = search
    page = {"offset": offset, "limit": limit, "level": level}

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", block_bytes)
        tail, found = ask(Tail, **page), ask(Search, query=query, regex=regex, context_lines=context, **page)

    numbers = list(numbers_at_level(lines, level))[::-1]
    hits = [
        {
            "file": "app.log",
            "line": number,
            "text": lines[number - 1],
            "before": lines[max(number - 1 - context, 0) : number - 1],
            "after": lines[number : number + context],
        }
        for number in numbers
        if re.search(query if regex else re.escape(query), lines[number - 1], re.IGNORECASE)
    ]
    assert [item["text"] for item in tail.items] == [lines[number - 1] for number in numbers][offset : offset + limit]
    assert tail.more == (len(numbers) > offset + limit)
    assert (found.items, found.total) == (hits[offset : offset + limit], len(hits))
    assert found.more == (len(hits) > offset + limit)
