import codecs
import gzip
import io
import random
import zipfile

import pytest

from wmsdiag.base.errors import ToolError
from wmsdiag.logs import source
from wmsdiag.logs.disk import labelled
from wmsdiag.logs.questions import ListFiles, Search, Summary, Tail


def names(answer):
    return [item["file"] for item in answer.items]


def test_files_are_listed_newest_first_and_then_by_name(write, ask):
    write("app.log.1", "a\n", age=60)
    write("web/b.log", "bb\n")
    write("app20260823.txt", "")
    write("old/app.log.2026-08-23.gz", gzip.compress(b"a\n"), age=90)

    answer = ask(ListFiles)

    assert names(answer) == ["app20260823.txt", "web/b.log", "app.log.1", "old/app.log.2026-08-23.gz"]
    assert answer.items[1] == {"file": "web/b.log", "size": 3, "modified": "2026-08-24T12:00:00Z"}
    page = ask(ListFiles, offset=1, limit=2)
    assert (page.items, page.total, page.more) == (answer.items[1:3], 4, True)


@pytest.mark.parametrize(
    "content", [random.Random(0).randbytes(5000), b"MZ\x90\0\3\0\0\0\4\0" * 50, bytes(100)], ids=len
)
def test_a_binary_file_is_not_a_log(write, ask, content):
    write("app.log", "text\n", age=60)
    write("core.log", content)

    assert names(ask(ListFiles)) == names(ask(Tail)) == names(ask(Search, query="")) == ["app.log"]
    assert ask(Search, query="text").warnings == ["Not read, as they are not text: core.log."]
    with pytest.raises(ToolError, match="is binary"):
        ask(Tail, file="core.log")


def test_nuls_left_by_a_crash_or_by_reserved_space_do_not_make_a_log_binary(write, ask):
    write("crashed.log", b"2026-08-24 09:00:00 one\n" + bytes(500) + b"\ntwo\n")
    write("reserved.log", b"one\ntwo\n" + bytes(65_536))

    assert [ask(Tail, file=name).items[0]["text"] for name in ("crashed.log", "reserved.log")] == ["two", "two"]


@pytest.mark.parametrize(
    ("mark", "codec"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (b"", "cp1252"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_a_late_accent_is_read_and_matched_in_either_case_in_every_encoding(write, ask, mark, codec):
    plain = "plain" * 140
    write("app.log", mark + (f"{plain}\r\n" * 1000 + "ÉCHEC à 5 €\r\ncafé").encode(codec))

    assert [item["text"] for item in ask(Tail, limit=3).items] == ["café", "ÉCHEC à 5 €", plain]
    for regex in (False, True):
        assert [hit["line"] for hit in ask(Search, query="échec À", regex=regex).items] == [1001]


ENTRIES = [
    "2026-08-24 09:00:00 INFO Größe",
    "2026-08-24 09:00:01 ERROR failed",
    "   at A.B()",
    "2026-08-24 09:00:02 WARN b",
]


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("codec", ["utf-8", "cp1252", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    "saved",
    [
        "\0" * 700_001 + "\r\n".join(ENTRIES),
        f"\r\n{chr(0) * 70_001}".join(ENTRIES) + "\0" * 9,
        "\r".join(ENTRIES) + "\r",
        "\n".join(ENTRIES).replace("ERROR", "\x1b[1;31mERROR\x1b[0m").replace("2026", "\x1b[90m2026"),
    ],
    ids=["NULs first", "NULs between", "CR", "colours"],
)
def test_a_log_reads_as_the_clean_one_does(write, ask, saved, codec):
    write("app.log", "\n".join(ENTRIES))
    clean = [ask(Tail), ask(Search, query="error failed", context_lines=2), ask(Summary)]
    text = saved.lstrip("\0")
    mark = "\ufeff" if codec.startswith("utf-16") else ""
    write("app.log", (saved.removesuffix(text) + mark + text).encode(codec))

    assert [ask(Tail), ask(Search, query="error failed", context_lines=2), ask(Summary)] == clean


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["\n".join(ENTRIES), "2026-08-24 09:00:01 ERROR failed Склад переполнен"])
def test_utf16_without_a_byte_order_mark_is_refused_with_the_reason(write, ask, text, codec):
    write("app.log", text.encode(codec))

    answer = ask(Search, query="failed")

    assert (answer.items, answer.partial) == ([], True)
    assert "UTF-16 without a byte order mark, so save it as UTF-8): app.log" in str(answer.warnings)


@pytest.mark.parametrize(
    ("name", "content"),
    [("app.log", b"one\n"), ("app.log.gz", gzip.compress(b"one\n", mtime=0))],
)
def test_a_log_can_be_rolled_while_it_is_being_read(write, tmp_path, name, content):
    path = write(name, content)
    [folder] = labelled([tmp_path])
    [file] = folder.walk()
    reading = source.chunks(file, 2)
    assert next(reading) == b"on"

    path.rename(tmp_path / "rolled")
    write(name, "the next file")

    assert b"".join(reading) == b"e\n"


@pytest.mark.parametrize("count", [4, 2_000_000])
def test_an_entry_after_a_line_that_a_crash_cut_short_keeps_that_lines_number(write, ask, count):
    write("app.log", "2026-08-24 09:00:00 INFO cut sh" + "\0" * count + "\n".join(ENTRIES[1:]))

    assert [(group["level"], group["line"]) for group in ask(Summary).items] == [("error", 1), ("warning", 3)]


def test_the_files_in_a_zip_archive_are_logs(write, ask):
    text = "\n".join(ENTRIES)
    write(
        "old/day.zip", zipped({"a/app.log": text.encode("utf-16"), "b.log.gz": gzip.compress(text.encode()), "c/": ""})
    )
    write("app.log", "other\n")

    assert names(ask(ListFiles)) == ["app.log", "old/day.zip/a/app.log", "old/day.zip/b.log.gz"]
    hits = ask(Search, query="failed", file="day.zip", context_lines=1).items
    assert [(hit["line"], hit["after"]) for hit in hits] == [(2, ENTRIES[2:3])] * 2


def test_an_archive_that_is_damaged_or_expands_too_far_is_named(write, ask, monkeypatch):
    monkeypatch.setattr(source, "MAX_EXPANDED_BYTES", 5000)
    write("cut.zip", zipped({"a.log": "x\n"})[:-30])
    write("large.zip", zipped({"a.log": "x\n" * 2000, "b.log": "x\n" * 2000}))
    write("large.gz", gzip.compress(b"x\n" * 4000))

    answer = ask(Search, query="x")

    assert (answer.total, answer.partial) == (0, True)
    assert answer.warnings == [
        "Could not be read (the zip data is damaged): cut.zip.",
        "Could not be read (it expands to over 4 GB, so unpack it): large.zip, large.gz.",
    ]


def test_utf8_and_cp1252_lines_can_share_a_file(write, ask):
    write("app.log", "Größe\n".encode() + "Größe\n".encode("cp1252"))

    assert ask(Search, query="GRÖßE").total == 2


def test_only_several_folders_get_labels_and_those_are_distinct(write, ask):
    for name in ("a/logs/app.log", "b/Logs/app.log", "iis/app.log"):
        write(name, "x\n")

    assert names(ask(ListFiles, folders=("iis", "iis"))) == ["app.log"]
    listed = names(ask(ListFiles, folders=("a/logs", "b/Logs", "iis")))
    assert listed == ["Logs-2/app.log", "iis/app.log", "logs/app.log"]


def test_a_file_under_two_folders_is_read_once(write, ask):
    write("logs/iis/app.log", "x\n")

    assert ask(Search, query="x", folders=("logs", "logs/iis")).total == 1


@pytest.mark.parametrize("name", ["web/Site.log", "WEB\\site.LOG", "site.log", "./web/site.log"])
def test_a_file_is_named_in_any_case_with_either_slash_or_by_its_base_name(write, ask, name):
    write("app.log", "x\n")
    write("web/Site.log", "y\n", age=60)

    assert names(ask(Tail, file=name)) == ["web/Site.log"]


@pytest.mark.parametrize(
    ("name", "suggestions"), [("app.log", ["a/app.log", "b/app.log"]), ("pikcing.log", ["picking.log"])]
)
def test_an_ambiguous_or_unknown_file_is_refused_with_suggestions(write, ask, name, suggestions):
    for listed in ("a/app.log", "b/app.log", "picking.log"):
        write(listed, "x\n")

    with pytest.raises(ToolError) as refusal:
        ask(Tail, file=name)

    assert (refusal.value.code, refusal.value.suggestions) == ("unknown_file", suggestions)


def test_no_name_leads_outside_the_folders(write, ask, tmp_path):
    write("logs/app.log", "x\n")
    outside = write("outside.txt", "private\n")

    for name in ("../outside.txt", "..\\outside.txt", str(outside)):
        with pytest.raises(ToolError, match="Unknown log file") as refusal:
            ask(Tail, file=name, folders=("logs",))
        assert tmp_path.name not in refusal.value.message


def test_no_link_leads_outside_the_folders(write, ask, tmp_path):
    write("logs/app.log", "x\n")
    outside = write("outside/notes.txt", "private\n")
    try:
        (tmp_path / "logs/file.log").symlink_to(outside)
        (tmp_path / "logs/folder").symlink_to(outside.parent, target_is_directory=True)
        # Wine reports success and makes nothing.
        (tmp_path / "logs/file.log").lstat()
    except OSError:
        pytest.skip("this account may not make links")

    answer = ask(Search, query="private", folders=("logs",))

    assert (answer.total, answer.warnings) == (0, ["Links are not followed: file.log, folder."])
