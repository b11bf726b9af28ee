"""Finds the table in a file of whole numbers, with or without labels."""

import re
from itertools import islice, takewhile
from statistics import multimode

from pmlexact.readers import grid
from pmlexact.readers.cells import NAMING_WORDS, is_number_like
from pmlexact.readers.grid import DELIMITERS, SPACES, Row, Rows
from pmlexact.readers.headers import cut_header, start_of_numbers
from pmlexact.readers.lists import listed_rows
from pmlexact.readers.table import ALL_ROWS, Flag, Pick, Table

# `uniq -c` right-aligns its count in 7 places (GNU) or 4 (BSD), and adds one space.
_UNIQ_LINE = re.compile(r"(?=[ \d]{6}\d(?: |$)|[ \d]{3}\d(?: \S|$)) +\d+( .*)?")
_ALIGNED_NUMBERS = re.compile(r" +\d+( *|  +\d+|( +\d+){2,})")
_RULE = re.compile(r"^(?=[-=|:+ \t]++$).*(---|===).*", re.MULTILINE)  # as under a Markdown header


def read_table(source: grid.Source, column: Pick, header: Flag, row: Pick) -> Table:
    text = _RULE.sub("", grid.read_text(source))
    if (listed := listed_rows(text)) is not None:
        is_flat = len(listed) == 1 and not re.search(r":|\[\s*[\[(]|\(\s*\(", text)  # or one pair
        return Table.from_rows((), listed, as_list=is_flat or row == ALL_ROWS)
    head = list(grid.first_lines(text).values())
    if not header and _is_from_uniq(head):
        lines = grid.split_rows(text.replace('"', '\\"'), SPACES)  # so that quotes stay in labels
        rows: Rows = {line: (cells[0], " ".join(cells[1:])) for line, cells in lines.items()}
        return Table.from_rows(("count", "label"), rows, from_uniq=True)
    delimiter = _delimiter(head)
    rows = grid.split_rows(text, delimiter)
    names, rows = cut_header(rows, 0 if header is False else start_of_numbers(rows, column, header))
    widths = set(map(len, rows.values()))
    if delimiter == SPACES and widths - {len(names)}:
        names, rows = _join_labels(names, rows)
    elif delimiter == "\t" and len(widths) > 1:  # people line up columns with several tabs
        names = tuple(filter(None, names))
        rows = {line: tuple(filter(None, cells)) for line, cells in rows.items()}
    return Table.from_rows(names, rows, as_list=row == ALL_ROWS, comma_groups=delimiter == ",")


def _is_from_uniq(head: list[str]) -> bool:
    """Octave pads its numbers too, but by one space, or in every column."""
    padded = any(line.startswith("  ") for line in head)
    only_numbers = all(map(_ALIGNED_NUMBERS.fullmatch, head))
    return padded and not only_numbers and all(map(_UNIQ_LINE.fullmatch, head))


def _delimiter(head: list[str]) -> str:
    """The one that uncovers a number in the most lines; a tab, if lines are single numbers."""

    def lines_with_number(delimiter: str) -> int:
        rows = (grid.split_line(line, delimiter) for line in head)
        return sum(any(map(is_number_like, row)) for row in rows if row[1:] or delimiter == "\t")

    # In a tie the first wins: "1,12" and "1 200" are two numbers, unless under a single heading.
    tab_first = any("\t" in line for line in head) or "".join(head[:1]).lower() in NAMING_WORDS
    order = [*DELIMITERS, SPACES] if tab_first else [*DELIMITERS[1:], SPACES, "\t"]
    return max(order, key=lines_with_number)


def _join_labels(names: Row, rows: Rows) -> tuple[Row, Rows]:
    """Between the numbers at the two ends of a row, spaces belong to the label."""
    head = list(islice(rows.values(), grid.LAYOUT_ROWS))
    before = max(multimode(len([*takewhile(is_number_like, row)]) for row in head))
    after = max(multimode(len([*takewhile(is_number_like, reversed(row))]) for row in head))
    only_numbers = before + after > max(multimode(map(len, head)))
    if only_numbers:  # then only a stray row, such as "3 or more 1", has a label
        before, after = 0, after - 1

    def join(row: Row) -> Row:
        end = len(row) - after
        if end - before <= 1 or (only_numbers and all(map(is_number_like, row))):
            return row
        return (*row[:before], " ".join(row[before:end]), *row[end:])

    return names if only_numbers else join(names), {line: join(row) for line, row in rows.items()}
