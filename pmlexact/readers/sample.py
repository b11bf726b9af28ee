"""Files of observations: one a line, a list, or one column of a table."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice, takewhile
from statistics import multimode

from pmlexact.core.profile import Profile
from pmlexact.numbers import shown
from pmlexact.readers import grid, headers
from pmlexact.readers.cells import is_number, is_number_like, label, names_a_column
from pmlexact.readers.grid import DELIMITERS, MAX_ROWS, SPACES, TOO_LARGE, Lines, Rows, Source
from pmlexact.readers.lists import listed_rows
from pmlexact.readers.table import ALL_ROWS, Flag, Pick, Table, find, offered
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit

WHOLE_LINE = "0"
_PROSE_WORDS = 4  # lines this long that never repeat are hardly labels
_BLOCK = re.compile(r"(?s:.{1,65536}).*")  # of whole lines; splitting it stays in the CPU's cache
_CSV_NAME = re.compile(r"\.[ct]sv(\.gz)?$", re.IGNORECASE)


def read_sample(
    source: Source, column: Pick = None, header: Flag = None, row: Pick = None
) -> Profile:
    """The profile of the observations in a list, in lines, or in one column of a table.

    `column=0` takes whole lines, whatever they hold, and `row="all"` takes every cell.
    """
    if row not in (None, ALL_ROWS):
        raise InputError(f"a sample takes only --row {ALL_ROWS}, which reads every cell")
    text = grid.read_text(source)
    is_csv = bool(_CSV_NAME.search(str(getattr(source, "name", source))))
    head = list(grid.first_lines(text).values())
    if not head or (str(column) == WHOLE_LINE and not head[0].endswith(",0")):  # pandas' heading
        return Profile(_tally_lines(text, None, header, is_csv))
    if (listed := listed_rows(text)) is not None:
        rows, header = listed, False
    elif (delimiter := _delimiter(head, column)) or row:
        rows = grid.split_rows(text, delimiter or SPACES)
    else:
        return Profile(_tally_lines(text, column, header, is_csv))
    if row or not rows or (len(rows) == 1 and column is None and not header):
        return Profile(_tally(chain.from_iterable(islice(rows.values(), bool(header), None))))
    return Profile(_tally(_column_of_table(rows, column, header)))


def _delimiter(head: list[str], column: Pick) -> str | None:
    """What separates the columns, or None if each line is one observation."""
    lines_split = {d: sum(len(grid.split_line(line, d)) > 1 for line in head) for d in DELIMITERS}
    if 2 * max(lines_split.values()) > len(head):
        return max(lines_split, key=lines_split.__getitem__)
    # Labels may hold spaces, so spaces separate columns only on further evidence.
    rows = [row for line in head if len(row := grid.split_line(line, SPACES)) > 1]
    if 2 * len(rows) < len(head):
        return None
    distinct, last = len(set(head)) == len(head), rows[1:][-3:]
    numbered = distinct and all(is_number(row[0]) for row in last)
    counted = len({row[:-1] for row in rows}) == len(rows) and all(is_number(r[-1]) for r in last)
    prose = distinct and min(multimode(map(len, rows))) >= _PROSE_WORDS
    only_numbers = all(map(is_number, chain.from_iterable(last)))
    if numbered or counted or prose or only_numbers or all('" "' in line for line in head[-3:]):
        return SPACES
    heads_lines = headers.holds_name(tuple(map(_observation, head[: headers.TITLE_ROWS])), column)
    return None if column is None or heads_lines else SPACES


def _observation(line: str) -> str:
    quoted = re.fullmatch(r'(?s)\s*"(.*)"\s*', line) if '"' in line else None
    return label(quoted[1].replace('""', '"') if quoted else line)


def _tally(observations: Iterable[str]) -> Counter[str]:
    tally = Counter(observations)
    check_limit("the number of symbols", len(tally) - ("" in tally), MAX_ROWS, TOO_LARGE)
    untidy = {t: tally.pop(t) for t in list(tally) if not (t.isascii() and t.isalnum())}
    for text, count in untidy.items():
        tally[_observation(text)] += count
    del tally[""]
    return tally


def _tally_lines(text: str, column: Pick, header: Flag, is_csv: bool) -> Counter[str]:
    tally = _tally(chain.from_iterable(lines[0].split("\n") for lines in _BLOCK.finditer(text)))
    top = dict(islice(grid.first_lines(text).items(), headers.TITLE_ROWS))
    values = {n: value for n, line in top.items() if (value := _observation(line))}
    if column is not None and str(column) != "1":
        end = next((n for n, value in values.items() if headers.holds_name((value,), column)), 0)
        if not end:
            raise InputError(f"there is no column {shown(column)}; each line holds one value")
    else:
        end = 0 if header is False else _suspected_header(top, values, tally, is_csv)
        if end and header is None:
            raise headers.unclear_header(end, values[end])
    above = [value for n, value in values.items() if n <= end]
    tally.subtract(above or islice(values.values(), 1 if header else 0))
    return tally


def _suspected_header(top: Lines, values: Lines, tally: Counter[str], is_csv: bool) -> int:
    """The number of a line that occurs once and may be a heading, perhaps below titles; or 0."""
    once = list(takewhile(lambda n: tally[values[n]] == 1, list(values)[:-1]))
    for line in once:
        value, numbers = values[line], [is_number(values[n]) for n in values if n > line]
        heads_numbers = len(numbers) > 1 and all(numbers) and not is_number_like(value)
        written_by_r = top[line].startswith('"') and top[line].rstrip().endswith('"')
        pandas_default = value == "0" and not any(numbers)
        usual_name = value == "#" or (names_a_column(value) and len(value) > 1)
        if usual_name or heads_numbers or written_by_r or pandas_default:
            return line
        if " " not in value and line + 1 in top:  # no title, so the data have begun
            break
    # Most programs give a .csv file a header, whatever its words.
    if is_csv and once and not is_number(values[once[0]]):
        return next((line for line in once if line + 1 in top), once[0])
    return 0


def _column_of_table(rows: Rows, column: Pick, header: Flag) -> Iterable[str]:
    width = max(multimode(map(len, islice(rows.values(), grid.LAYOUT_ROWS))))
    start = 0 if header is False else headers.start_of_text(rows, width, column, header)
    names, rows = headers.cut_header(rows, start)
    beside_row_names = width == 2 and len(names) > 0 and (len(names) == 1 or not names[0])
    if column is None and width > 1 and not beside_row_names:
        fact = f"the file is a table with the columns {offered(names or [''] * width)}"
        others = f"take whole lines with --column {WHOLE_LINE}, or every cell with --row {ALL_ROWS}"
        raise InputError(f"{fact}; choose one with --column, {others}")
    table = Table.from_rows(names, rows)
    values = table.columns[-1 if column is None else find("column", column, table.names)]
    if "" in values:
        raise InputError(f"line {table.lines[values.index('')]} has no observation in that column")
    if header is None and not names and not is_number(values[0]) and values.count(values[0]) == 1:
        raise headers.unclear_header(table.lines[0], " ".join(rows[table.lines[0]]))
    return values
