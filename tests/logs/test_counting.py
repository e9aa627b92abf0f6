import pytest

from wmsdiag.logs.counting import count_lines, count_lines_without


@pytest.mark.parametrize("repeats", [1, 10_000], ids=["small", "large"])
def test_lines_are_counted_alike_in_a_block_of_any_size(repeats):
    data = b"2026 one\n  at A()\n202 other\n\ncut short\0\n2026 two\n2\n" * repeats

    assert count_lines(data) == 6 * repeats
    assert count_lines(data, 9, len(data) - 2) == 6 * repeats - 2
    assert count_lines_without(data, (b"2026", b"  ")) == 4 * repeats
