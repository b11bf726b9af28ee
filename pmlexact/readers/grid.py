"""From a file to its text, and from text to rows of cells."""

import csv
import gzip
import io
import os
import re
import zlib
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes

from pmlexact.readers.cells import names_a_column
from pmlexact.support.errors import InputError, LimitError
from pmlexact.support.limits import check_limit

MAX_FILE_BYTES = 32 * 2**20
MAX_ROWS = 250_000
LAYOUT_ROWS = 200  # the layout of a file is judged from this many rows
TOO_LARGE = "Such a sample is far past what can be solved exactly; use a random part of it"
DELIMITERS, SPACES = ("\t", ";", ",", "|"), " "

Source = str | os.PathLike[str] | IO[bytes] | IO[str]
Row = tuple[str, ...]
Rows = dict[int, Row]  # by line number, without the blank ones
Lines = dict[int, str]

# With no text to judge by its style, the first encoding that fits every byte is taken.
_FIRST_FIT: dict[str, Any] = {"steps": 1, "chunk_size": 0, "preemptive_behaviour": False}
_GZIP_START = b"\x1f\x8b"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
# A comment (but "# 5" and "# b,2" are rows), a code fence, Excel's "sep=;" or Octave's "x =".
_REMARK = r"#+[ \t]++(?!\d+$|.*[,;\t]\d+$)(\S.*)|```\w*|sep=.|\w+ ="
_PREAMBLE = re.compile(rf"(?:[#\s]*?^(?:{_REMARK})$)+(?:\n#+$)*", re.MULTILINE)
_CELL_BETWEEN_SPACES = re.compile(r'"((?:[^"\\]|\\.)*)"(?!\S)|(\S+)')


def read_text(source: Source) -> str:
    """The text, with lines ended by \\n. Remarks above the data become blank lines."""
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as stream:
            return read_text(stream)
    try:
        content = source.read(MAX_FILE_BYTES + 1)
    except UnicodeDecodeError as error:
        raise InputError(f"{error}; give the file's path, or open it in binary mode") from None
    text = decode(content if isinstance(content, bytes) else content.encode(errors="namereplace"))
    return _without_preamble(text.replace("\r\n", "\n").replace("\r", "\n"))


def decode(content: bytes, max_bytes: int = MAX_FILE_BYTES, advice: str = TOO_LARGE) -> str:
    """The text in these bytes, which may be gzipped."""
    if content.startswith(_WORKBOOK_STARTS):
        raise InputError("the file is a workbook or a zip archive; save the sheet as CSV")
    try:
        if content.startswith(_GZIP_START) and len(content) <= max_bytes:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(max_bytes + 1)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"the gzip file is damaged: {error}") from None
    if len(content) > max_bytes:
        raise LimitError(f"the file is larger than {max_bytes >> 20} MB. {advice}")
    found = from_bytes(content, cp_isolation=["ascii", "utf_8", "utf_16", "cp1252"], **_FIRST_FIT)
    if not found or "\0" in (text := str(found.best())) or text.startswith("\xef\xbb\xbf"):
        raise InputError("the file is damaged or not text; save it as CSV or as plain UTF-8 text")
    return text.lstrip("\ufeff").rstrip("\x1a")  # DOS ends a file with \x1a


def _without_preamble(text: str) -> str:
    if (preamble := _PREAMBLE.match(text)) is None:
        return text
    header = preamble[1] if names_a_column(preamble[1] or "") else ""  # as numpy writes it
    if not (rest := text[preamble.end() :].rstrip(" \n").removesuffix("\n```")):
        raise InputError("there are no observations, only comments: lines that start with '# '")
    return "\n" * preamble[0].count("\n") + header + rest


def first_lines(text: str) -> Lines:
    """The top of the text, without splitting all of it."""
    top = next(re.finditer(rf"(?:\s*+\S.*){{0,{LAYOUT_ROWS}}}", text))[0]
    return {number: line for number, line in enumerate(top.split("\n"), 1) if line.strip()}


def split_line(line: str, delimiter: str) -> Row:
    """The start of one line, for judging a layout: bad quoting is no error yet."""
    if delimiter == SPACES:
        return _split_at_spaces(line[:10_000])
    return _split_csv([line[:10_000]], delimiter, forgive_quotes=True).get(1, ())


def split_rows(text: str, delimiter: str) -> Rows:
    check_limit("the number of lines in the table", text.count("\n"), MAX_ROWS, TOO_LARGE)
    lines = text.split("\n")
    if delimiter == SPACES:
        return {line: row for line, row in enumerate(map(_split_at_spaces, lines), 1) if row}
    rows = _split_csv(lines, delimiter, forgive_quotes=delimiter == "\t")
    if rows and all(sorted(rows.values(), key=len)[-1]):  # the longest row has no empty cell
        return rows
    used = sorted({i for row in rows.values() for i, cell in enumerate(row) if cell})
    return {line: tuple(row[i] for i in used if i < len(row)) for line, row in rows.items()}


def _split_at_spaces(line: str) -> Row:
    if '"' not in line:
        return tuple(line.split())
    return tuple(quoted or bare for quoted, bare in _CELL_BETWEEN_SPACES.findall(line))


def _split_csv(lines: list[str], delimiter: str, forgive_quotes: bool) -> Rows:
    trimmed = (line.rstrip(" ") for line in lines)
    reader = csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, line = {}, 1
    try:
        for cells in reader:
            # A cell may span lines, but two stray quotes would swallow the rows between them.
            breaks = reader.line_num - line
            if breaks and any(cell.count(delimiter) >= breaks for cell in cells):
                raise csv.Error("a quote is not closed")
            rows[line], line = tuple(map(str.strip, cells)), reader.line_num + 1
    except csv.Error as error:
        if not forgive_quotes:
            raise InputError(f"line {line} is not valid CSV: {error}") from None
        rows = {n: tuple(map(str.strip, text.split(delimiter))) for n, text in enumerate(lines, 1)}
    return {line: row for line, row in rows.items() if any(row)}
