"""Encodings, compression, and files that are not text."""

import gzip
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pmlexact.readers import read_counts, read_sample
from pmlexact.readers.grid import MAX_FILE_BYTES, decode, read_text
from pmlexact.support.errors import InputError, LimitError

TREES = "Art;Häufigkeit\r\nchêne;1\u00a0200\r\nchéne;2\r\nchène;1\r\n"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("", "cp1252"), *(("\ufeff", f"utf-{e}") for e in ("8", "16-le", "16-be"))],
)
def test_encodings_keep_labels_headings_and_numbers(mark, encoding, pack):
    content = pack((mark + TREES).encode(encoding))
    assert read_counts(io.BytesIO(content), column="Häufigkeit").counts == (1200, 2, 1)


@pytest.mark.parametrize("text", ["é", "oak\ncafé", "é\nè\né", "1\n2\n€", "Ã\nÂ\n"])
def test_short_files_in_windows_1252(text):
    assert read_text(io.BytesIO(text.encode("cp1252"))) == text


WESTERN = bytes(range(0xA1, 0x100)).decode("cp1252").replace("ï", "") + "€œŠž" + "abc" * 20


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.dictionaries(st.text(WESTERN, min_size=1, max_size=4), st.integers(1, 999), min_size=1),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_no_labels_merge_and_no_digit_changes(tally, encoding):
    text = "".join(f"{name},{count}\n" for name, count in tally.items())
    decoded = read_text(io.BytesIO(text.encode(encoding)))
    rows = dict(line.split(",") for line in decoded.rstrip("\n").split("\n"))
    assert list(map(int, rows.values())) == list(tally.values())
    assert decoded == text or encoding == "cp1252"  # whose bytes can be valid UTF-8 by chance


@pytest.mark.parametrize(
    "text", ["£-a,12", "≥,12\n§,12", "OTTO\nMZ", "\x1b[1moak", "# coding: cp1252\u00e9", "+/v8 a"]
)
def test_valid_utf_8_is_never_taken_for_anything_else(text):
    assert decode(text.encode()) == text


def test_an_accent_far_down_the_file():
    content = b"oak\n" * 100_000 + "é\nè\n".encode("cp1252")
    assert read_sample(io.BytesIO(content)).counts == (100_000, 1, 1)


def workbook():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (workbook(), "save the sheet as CSV"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "save the sheet as CSV"),
        (bytes(range(256)), "not text"),
        ("oak\nash\noak\n".encode("utf-16-le"), "UTF-8"),
        (b"oak\n" * 1000 + b"\0\n", "not text"),
        (gzip.compress(b"oak\n" * 1000)[:-12], "damaged"),
        (gzip.compress(b"oak\n" * 1000)[:12] + b"\xff" * 30, "damaged"),
        ("oak\nash\n".encode("utf-16")[:-1], "damaged"),
        (b"\xef\xbb\xbf3\nch\xeane\n", "damaged"),
    ],
    ids=["xlsx", "xls", "binary", "no mark", "NUL", "cut gzip", "bad gzip", "cut UTF-16", "mixed"],
)
def test_unreadable_files_are_named(content, named):
    with pytest.raises(InputError, match=named):
        read_sample(io.BytesIO(content))


def test_the_limit_holds_after_unpacking():
    with pytest.raises(LimitError, match="32 MB"):
        read_sample(io.BytesIO(gzip.compress(bytes(MAX_FILE_BYTES + 1), 1)))
