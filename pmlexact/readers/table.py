"""Finds the delimiter, header and columns of a table of whole numbers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, count, pairwise, takewhile
from operator import itemgetter

from pmlexact.readers import grid
from pmlexact.readers.cells import cell_number, is_number_like, names_a_column
from pmlexact.readers.grid import Row
from pmlexact.support.errors import InputError

# `uniq -c` right-aligns its count in 7 places (GNU) or 4 (BSD).
_UNIQ_LINE = re.compile(r"(?=[ \d]{6}\d(?: |$)|[ \d]{3}\d(?: \S|$)) +(\d+)(?: (.*))?")
_RULE = re.compile(r"(?=.*(---|===))[-=|:+\s]+")
_YEAR = re.compile(r"(19|20)\d\d")


@dataclass(frozen=True)
class Table:
    names: Row  # empty without a header
    lines: Sequence[int]  # the line of the file that each row came from
    columns: Sequence[Sequence[str]]
    comma_groups: bool = False
    from_uniq: bool = False

    def name(self, index: int) -> str:
        return self.names[index] if self.names else ""

    def find(self, column: str) -> int:
        return grid.find_column(column, self.names, len(self.columns))

    def numeric_columns(self) -> list[int]:
        """Columns that mostly hold numbers, so that one bad value does not hide a column."""
        found = []
        for index, column in enumerate(self.columns):
            cells = [cell for cell in column[: grid.LAYOUT_ROWS] if cell]
            numbers = [cell for cell in cells if is_number_like(cell)]
            if 2 * len(numbers) >= len(cells) and re.search(r"\d", "".join(numbers)):
                found.append(index)
        return found

    def has_row_names(self) -> bool:
        """R and pandas leave the heading above their row names empty."""
        return len(self.names) > 1 and self.names[0] in ("", "Unnamed: 0")

    def whole_numbers(self, index: int) -> list[int]:
        column = self.columns[index]
        # 2.000 is 2 only if its neighbours are printed that way too.
        padded = len(column) > 1 and all(cell.endswith((".000", ",000")) for cell in column)
        values = {}
        for cell in dict.fromkeys(column):
            try:
                values[cell] = cell_number(cell[:-4] if padded else cell, self.comma_groups)
            except InputError as error:
                raise type(error)(f"line {self.lines[column.index(cell)]}: {error}") from None
        return list(map(values.__getitem__, column))


def read_table(source: grid.Source, column: str | None, header: bool | None) -> Table:
    lines = grid.read_lines(source)
    lines[: grid.TITLE_ROWS] = [
        "" if _RULE.fullmatch(line) else line for line in lines[: grid.TITLE_ROWS]
    ]
    head = grid.first_lines(lines)
    from_uniq = bool(head) and not header and all(map(_UNIQ_LINE.fullmatch, head))
    delimiter = grid.SPACES if from_uniq else _delimiter(head)
    rows = grid.split_rows(lines, delimiter)
    if from_uniq:
        parts = (line.strip().partition(" ") for line in lines)
        rows = [(number, label) if number else () for number, _, label in parts]
    numbers = list(compress(count(1), rows))
    rows = list(filter(None, rows))

    start = _data_start(rows, numbers, column, False if from_uniq else header)
    above, rows, numbers = rows[:start], rows[start:], numbers[start:]
    if not rows:
        raise InputError("there are no observations: the file has no row of numbers")
    names = above[-1] if above else ()
    if delimiter == grid.SPACES and not from_uniq:
        names, rows = _join_labels(names, rows)
    elif delimiter == "\t" and len(set(map(len, rows))) > 1:
        names, rows = _collapse_tabs(names, rows)

    width = grid.commonest(map(len, rows))
    if len(names) > width and delimiter != grid.SPACES and max(map(len, rows)) == len(names):
        width = len(names)
    for line, row in zip(numbers, rows, strict=True):
        if len(row) != width:
            raise grid.wrong_width(line, row, width)
    if len(names) == width - 1:
        names = ("", *names)
    return Table(
        names if len(names) == width else (),
        numbers,
        [list(map(itemgetter(index), rows)) for index in range(width)],
        delimiter == ",",
        from_uniq,
    )


def _delimiter(head: Sequence[str]) -> str:
    """The one that uncovers a number in the most lines; a tab, if lines are single numbers."""

    def lines_with_number(delimiter: str) -> int:
        rows = (grid.split_line(line, delimiter) for line in head)
        return sum(
            (len(row) > 1 or delimiter == "\t") and any(map(is_number_like, row)) for row in rows
        )

    # Without tabs, splitting at them leaves whole lines; "1,12" must not pass as one number.
    candidates = list(grid.DELIMITERS)
    if not any("\t" in line for line in head):
        candidates.append(candidates.pop(0))
    return max([*candidates, grid.SPACES], key=lines_with_number)


def _data_start(
    rows: Sequence[Row], lines: Sequence[int], column: str | None, header: bool | None
) -> int:
    """The index of the first row of data; the row before it is the header."""
    if header is False:
        return 0
    top = rows[: grid.TITLE_ROWS]
    first = next((i for i, row in enumerate(top) if any(map(is_number_like, row))), None)
    if first is None:
        return len(rows)
    for index, row in enumerate(top):
        if grid.holds_name(row, column):
            return index + 1
    for index, (row, below) in reversed(list(enumerate(pairwise(top)))):
        one_title = index == 1 and lines[1] - lines[0] > 1
        titles_above = one_title or not any(_could_be_data(title, below) for title in top[:index])
        heads_below = any(map(is_number_like, below)) or len(row) == len(below)
        if _is_usual_header(row) and titles_above and heads_below:
            return index + 1
    row = top[first]
    # A row whose count was left blank is not the header, and nor is a padded title.
    named = max((index for index in range(first) if any(top[index][1:])), default=None)
    if named is not None and len(row) - 1 <= len(top[named]) <= len(row) == len(top[named + 1]):
        return named + 1
    if row == ("", *map(str, range(len(row) - 1))) or (header and (first == 0 or len(row) > 1)):
        return first + 1
    if len(rows) > first + 1 and (row[0] == "" or names_a_column(row[0])):
        raise grid.unclear_header(lines[first], " ".join(row))
    return first


def _is_usual_header(row: Row) -> bool:
    names = row[1:] if row[0] == "0" else row  # pandas heads an unnamed column with 0
    complete = len(row) == 1 or any(row[1:])
    return complete and any(map(names_a_column, names)) and not any(map(is_number_like, names))


def _could_be_data(row: Row, data: Row) -> bool:
    """A title may end in a year, but other rows like the data would be lost above a header."""
    alike = list(map(is_number_like, row)) == list(map(is_number_like, data))
    return alike and any(map(is_number_like, row)) and not _YEAR.fullmatch(row[-1])


def _leading_numbers(cells: Iterable[str]) -> int:
    return len(list(takewhile(is_number_like, cells)))


def _join_labels(names: Row, rows: list[Row]) -> tuple[Row, list[Row]]:
    """Between the numbers at the two ends of a row, spaces belong to the label."""
    if all(len(row) == len(names) for row in rows):
        return names, rows
    head = rows[: grid.LAYOUT_ROWS]
    before = grid.commonest(_leading_numbers(row) for row in head)
    after = grid.commonest(_leading_numbers(reversed(row)) for row in head)
    width = grid.commonest(map(len, head))
    if before + after == 0:
        return names, rows
    only_numbers = before + after > width
    if only_numbers:
        before, after = 0, width - 1

    def join(row: Row) -> Row:
        if len(row) <= before + after + 1 or (only_numbers and all(map(is_number_like, row))):
            return row
        end = len(row) - after
        return (*row[:before], " ".join(row[before:end]), *row[end:])

    return names if only_numbers else join(names), list(map(join, rows))


def _collapse_tabs(names: Row, rows: list[Row]) -> tuple[Row, list[Row]]:
    """People line up columns with several tabs."""
    collapsed = [tuple(filter(None, row)) for row in rows]
    if len(set(map(len, collapsed))) > 1:
        return names, rows
    return tuple(filter(None, names)), collapsed
