import codecs

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from wmsdiag.base.text import decode, decode_lines


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
@example("Ã©")
@example("# coding: cp1252\né")
@example('[{"k": "瓬˳䵣"}]')
def test_valid_utf8_is_never_taken_for_anything_else(text):
    assert decode(text.encode()).text == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["é", "n°5 ±2 ½ µm²", "steps:\n  - {query: Größe à 5 €}\n" * 500])
def test_text_reads_alike_however_windows_saved_it(text, encoding):
    assert decode(text.encode(encoding)) == (text, encoding)


@given(st.binary().filter(lambda data: not data.startswith(b"\xfe\xff")))
def test_any_bytes_can_be_written_back(data):
    text, encoding = decode(data)
    assert text.encode(encoding) == data


def test_utf16_is_read_in_either_byte_order():
    assert decode(codecs.BOM_UTF16_BE + "Größe".encode("utf-16-be")).text == "Größe"


@pytest.mark.parametrize(
    ("text", "charset"), [("Склад", "windows-1251"), ("5 €", "iso-8859-15"), ("倉庫", "shift_jis")]
)
def test_a_declared_charset_is_used_unless_the_text_is_utf8(text, charset):
    assert decode(text.encode(charset), charset).text == text
    assert decode(text.encode(), charset).text == text


def test_each_line_of_a_file_that_several_programs_wrote_has_its_own_encoding():
    data = "Größe\r\n".encode() + "5 €\n".encode("cp1252")
    assert decode_lines(data) == [("Größe\r\n", "utf-8"), ("5 €\n", "cp1252")]
