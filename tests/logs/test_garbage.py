import gzip
import random

import pytest

from wmsdiag.logs.questions import Search, Summary, Tail

LINES = "".join(f"2026-08-24 09:{n // 60:02}:{n % 60:02} ERROR Task {n} failed\r\n" for n in range(1000))
WARNING = "Entries may be lost, as these have a stretch of bytes that are not text: app.log."


def damaged(data, seed=0):
    middle = len(data) // 4 * 2
    return data[:middle] + random.Random(seed).randbytes(1024) + data[middle + 1024 :]


def warnings(answer):
    return [remark.text for remark in answer.remarks]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("seed", range(3))
def test_a_count_that_a_bad_sector_has_lowered_comes_with_a_warning(write, ask, encoding, seed):
    write("app.log", damaged(LINES.encode(encoding), seed))
    write("whole.log", LINES.replace("failed", "ended").encode(encoding))
    answer = ask(Search, query="failed", regex=False, context_lines=0)
    assert 950 < answer.total < 1000
    assert warnings(answer) == [WARNING]


def test_a_tail_and_a_summary_warn_too_and_so_does_an_archive_of_such_a_log(write, ask):
    write("app.log", gzip.compress(damaged(LINES.encode())))
    assert WARNING in warnings(ask(Tail))
    assert WARNING in warnings(ask(Summary))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_control_codes_of_devices_and_text_that_was_garbled_earlier_are_no_garbage(write, ask, encoding):
    telegram = (
        "\x01\x02\x03\x04\x05\x06\x10\x15\x16\x17\x1c\x1d\x1e\x0e\x0f\x1b[31m \ufffd\ufffd\ufffd\ufffd \U0001f4e6"
    )
    write("app.log", f"{LINES}2026-08-24 10:00:00 INFO {telegram}\r\n".encode(encoding))
    assert warnings(ask(Search, query="failed", regex=False, context_lines=0)) == []
