"""From a file to its lines, and from lines to rows of cells."""

import csv
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import IO

from pmlexact.numbers import shown
from pmlexact.readers.cells import is_number, names_a_column
from pmlexact.support.errors import InputError, LimitError

MAX_FILE_BYTES = 32 * 2**20
MAX_TABLE_LINES = 250_000
# The layout of a file is judged from this many rows, and its header is among the first few.
LAYOUT_ROWS = 200
TITLE_ROWS = 12

DELIMITERS = ("\t", ";", ",", "|")
SPACES = " "

Source = str | os.PathLike[str] | IO[bytes] | IO[str]
Row = tuple[str, ...]

_COMMENT = re.compile(r"#+(\s+\D.*|)(?<![,;\t]\d)(?<![,;\t]\d\d)")
TOO_LARGE = "such a sample is far past what can be solved exactly; use a random part of it"


def read_lines(source: Source) -> list[str]:
    """The lines of a path or an open file. Comments above the data become blank lines."""
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as stream:
            return read_lines(stream)
    try:
        content = source.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise LimitError(f"the file is larger than {MAX_FILE_BYTES // 2**20} MB: {TOO_LARGE}")
        text = content.lstrip("\ufeff") if isinstance(content, str) else content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError("the file is not UTF-8 text; save it as 'CSV UTF-8' or plain UTF-8 text")
    lines = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a").split("\n")
    for index, line in enumerate(lines):
        if _COMMENT.fullmatch(line):
            remark = line.lstrip("# ")  # numpy writes its header as a comment
            lines[index] = remark if names_a_column(remark) else ""
        elif line.strip():
            break
    return lines


def first_lines(lines: Iterable[str]) -> list[str]:
    return list(islice(filter(str.strip, lines), LAYOUT_ROWS))


def split_line(line: str, delimiter: str) -> Row:
    """One line alone, for judging a layout: bad quoting is no error yet."""
    return split_rows([line[:10_000]], delimiter, strict=False)[0]


def split_rows(lines: Sequence[str], delimiter: str, strict: bool = True) -> list[Row]:
    """One row for each line, so that row i is line i + 1. Blank rows and columns are emptied."""
    if len(lines) > MAX_TABLE_LINES + 1:
        raise LimitError(f"the table has more than {MAX_TABLE_LINES:,} lines: {TOO_LARGE}")
    if delimiter == SPACES:
        return [_split_at_spaces(line) for line in lines]
    try:
        rows = _parse(lines, delimiter, csv.QUOTE_MINIMAL)
    except InputError:
        if strict and delimiter != "\t":
            raise
        rows = _parse(lines, delimiter, csv.QUOTE_NONE)
    return _without_blank_columns(rows) if strict else rows


def _split_at_spaces(line: str) -> Row:
    if '"' not in line:
        return tuple(line.split())
    cells = re.findall(r'"((?:[^"\\]|\\.)*)"(?!\S)|(\S+)', line)
    return tuple(inside or bare for inside, bare in cells)


def _parse(lines: Sequence[str], delimiter: str, quoting: int) -> list[Row]:
    reader = csv.reader(
        map(str.rstrip, lines, [" "] * len(lines)),
        delimiter=delimiter,
        quoting=quoting,  # type: ignore[arg-type]
        skipinitialspace=True,
        strict=True,
    )
    rows: list[Row] = []
    try:
        for cells in reader:
            row = tuple(map(str.strip, cells))
            if len(rows) + 1 < reader.line_num:
                # Two stray quotes would swallow the rows between them.
                if any(cell.count(delimiter) >= reader.line_num - len(rows) - 1 for cell in cells):
                    raise csv.Error("a quote is not closed")
                rows += [row, *[()] * (reader.line_num - len(rows) - 1)]
            else:
                rows.append(row if any(row) else ())
    except csv.Error as error:
        raise InputError(f"line {len(rows) + 1} is not valid CSV: {error}") from None
    return rows


def _without_blank_columns(rows: list[Row]) -> list[Row]:
    width = max(map(len, rows), default=0)
    if width * len(rows) > MAX_FILE_BYTES:
        raise LimitError(f"a row has {width:,} fields; the table is too large to read")
    used = [i for i in range(width) if any(i < len(row) and row[i] for row in rows)]
    if len(used) == width:
        return rows
    return [tuple(row[i] for i in used if i < len(row)) for row in rows]


def commonest(values: Iterable[int]) -> int:
    """The most frequent value; the largest, in a tie."""
    return max(Counter(values).items(), key=lambda item: item[::-1])[0]


def find_column(column: str, names: Sequence[str], width: int) -> int:
    """The index that `--column` means: a name in the header, or else a position from 1."""
    matches = [i for i, name in enumerate(names) if name == column] or [
        i for i, name in enumerate(names) if name.casefold() == column.strip().casefold()
    ]
    if len(matches) > 1:
        raise InputError(f"several columns are named {shown(column)}; give --column a position")
    if matches:
        return matches[0]
    if column in map(str, range(1, width + 1)):
        return int(column) - 1
    raise InputError(
        f"there is no column {shown(column)}; the columns are {list_columns(range(width), names)}"
    )


def holds_name(row: Row, column: str | None) -> bool:
    """Whether `row` has the cell that `--column` names. A small number is a position instead."""
    if column is None or (is_number(column) and column in map(str, range(len(row) + 2))):
        return False
    return column.strip().casefold() in map(str.casefold, row)


def list_columns(indices: Sequence[int], names: Sequence[str]) -> str:
    listed = [shown(names[i]) if names and names[i] else str(i + 1) for i in indices[:12]]
    return ", ".join(listed) + (f" and {len(indices) - 12} more" if len(indices) > 12 else "")


def unclear_header(line: int, text: str) -> InputError:
    return InputError(
        f"line {line} ({shown(text)}) may be a header or data; add --header or --no-header"
    )


def wrong_width(line: int, row: Row, width: int) -> InputError:
    return InputError(
        f"line {line} ({shown(' '.join(row))}) does not fit the table: "
        f"the number of its fields is {len(row)}, not {width}"
    )
