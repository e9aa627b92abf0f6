import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from wmsdiag.base.text import decode


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
@example("Ã©")
@example("# coding: cp1252\né")
@example('[{"k": "瓬˳䵣"}]')
def test_valid_utf8_is_never_taken_for_anything_else(text):
    assert decode(text.encode()).text == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("text", ["é", "n°5 ±2 ½ µm²", "steps:\n  - {query: Größe à 5 €}\n" * 500])
def test_text_reads_alike_however_windows_saved_it(text, encoding):
    assert decode(text.encode(encoding)) == (text, encoding)


@given(st.binary().filter(lambda data: not data.startswith(b"\xfe\xff")))
def test_any_bytes_can_be_written_back(data):
    text, encoding = decode(data)
    assert text.encode(encoding) == data
