"""Files that say how many symbols have each count."""

import re

from pmlexact.core.fingerprint import named_j, other_reading, place_of_j
from pmlexact.core.profile import Profile
from pmlexact.numbers import shown
from pmlexact.readers.cells import is_number
from pmlexact.readers.grid import Source
from pmlexact.readers.headers import unclear_header
from pmlexact.readers.layout import read_table
from pmlexact.readers.table import ALL_ROWS, Flag, Pick, Table, find, offered
from pmlexact.support.errors import InputError

_POOLED = re.compile(r"(?i)\d\s*\+$|[<>\u2264\u2265]|\d\s*[-\u2013]\s*\d|more|over|above")


def read_fingerprint(
    source: Source, column: Pick = None, header: Flag = None, row: Pick = None
) -> Profile:
    """The profile of rows of j and the number of symbols seen j times, or of those numbers alone.

    `column` or `row` holds the numbers of symbols. The arguments are those of `read_counts`.
    """
    table = read_table(source, column, header, row)
    one_long_row = len(table.lines) == 1 and len(table.numeric) > 2
    if len(table.columns) == 1:
        numbers = table.columns[find("column", column or 1, table.names)]
        table = Table(("", ""), table.lines, [[""] * len(numbers), numbers])
    elif row is not None or (one_long_row and column is None and named_j(table.names) is None):
        if len(table.lines) > 1 and not any(table.names) and header is None:
            raise unclear_header(table.lines[0], " ".join(cells[0] for cells in table.columns))
        table = table.across(row, column)
    else:
        return _of_columns(table, *_choose_columns(table, column))
    # j is the number in a heading such as f2, or else the position.
    times = [re.sub(r"^\D+?[_.(]?(?=\d+\)?\+?$)|\)$", "", name) for name in table.columns[0]]
    if not re.search(r"\d", "".join(times)):
        times = [str(j) for j in range(1, len(times) + 1)]
        if row is None and (doubt := other_reading(table.whole_numbers(1))):
            raise InputError(f"{doubt}. If it is n_1, n_2, ..., add --row {ALL_ROWS}")
    return _of_columns(Table(("", ""), table.lines, [times, table.columns[1]]), 0, 1)


def _of_columns(table: Table, times: int, symbols: int) -> Profile:
    for line, cell in zip(table.lines, table.columns[times], strict=True):
        if _POOLED.search(cell):
            fault = f"pools several counts as {shown(cell)}, so the profile is unknown"
            raise InputError(f"line {line} {fault}; each symbol's exact count is needed")
        if not re.search(r"\d", cell):
            raise InputError(f"line {line} has {shown(cell)} for j; if it is a total, remove it")
    if repeat := table.first_repeat(times):
        advice = f"give each j one row, or add --column {times + 1} if that column is not j"
        raise InputError(f"j = {repeat}; {advice}")
    rows = list(zip(table.whole_numbers(times), table.whole_numbers(symbols), strict=True))
    for line, (j, number) in zip(table.lines, rows, strict=True):
        if j == 0 and number > 0:
            advice = "remove it, and give a known alphabet size with --max-support"
            raise InputError(f"line {line} has {shown(number)} symbols seen 0 times; {advice}")
    return Profile.from_fingerprint(rows)


def _choose_columns(table: Table, column: Pick) -> tuple[int, int]:
    """The indices of j and of the number of symbols."""
    row_names = [0] if table.has_row_names and _row_names_are_j(table) else []
    numeric = [0, 1] if len(table.columns) == 2 else [*row_names, *table.numeric]
    if len(numeric) < 2:
        raise InputError("a fingerprint needs two columns of numbers; for counts, use --counts")
    chosen = None if column is None else find("column", column, table.names)
    free = [index for index in numeric if index != chosen]
    times = named if (named := named_j(table.names)) is not None and named in free else free[0]
    if chosen is not None:
        return times, chosen
    if len(free) > 2:
        others = offered(table.names, [index for index in free if index != times])
        advice = "choose one with --column or, if the first line is j, add --header --row 1"
        raise InputError(f"several columns may hold the numbers of symbols: {others}; {advice}")
    place = place_of_j([table.names[i] for i in free], [_numbers(table, i) for i in free])
    if place is None or table.from_uniq:  # uniq -c puts the number of symbols first
        advice = f"--column {free[1] + 1} if j comes first, or --column {free[0] + 1} if second"
        across = "; or --row 1 if they are n_1 and n_2" if len(table.lines) == 1 else ""
        raise InputError(f"either column may be j; add {advice}{across}")
    return free[place], free[1 - place]


def _numbers(table: Table, index: int) -> list[float]:
    return [float(cell.replace(",", ".")) for cell in table.columns[index] if is_number(cell)]


def _row_names_are_j(table: Table) -> bool:
    """Row names may be j itself, as in a pandas index, or may only number the rows."""
    names, second = _numbers(table, 0), _numbers(table, 1)
    numbered = names in (list(range(len(names))), list(range(1, len(names) + 1)))
    unnamed, alone = named_j(table.names) is None, len(table.numeric) < 2
    if names and numbered and unnamed and not alone and second != sorted(set(second)):
        raise InputError("it is unclear whether the row names are j; give j the heading j")
    return alone or (unnamed and not numbered)
