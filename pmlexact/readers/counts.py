"""Files with one count for each symbol."""

import re

from pmlexact.core.profile import Profile
from pmlexact.numbers import shown
from pmlexact.readers import cells
from pmlexact.readers.grid import LAYOUT_ROWS, Source
from pmlexact.readers.layout import read_table
from pmlexact.readers.table import ALL_ROWS, Flag, Pick, Table, find, offered
from pmlexact.support.errors import InputError


def read_counts(
    source: Source, column: Pick = None, header: Flag = None, row: Pick = None, total: Flag = None
) -> Profile:
    """The profile of a table of how often each symbol occurred. Labels are optional.

    `source` is a path or an open file. `column` or `row` holds the counts: a name, or a position
    from 1. `header` and `total` settle whether the first and the last row are data.
    """
    table = read_table(source, column, header, row)
    if row not in (None, ALL_ROWS) or (column is None and _symbols_are_columns(table)):
        table, index, labels = _read_across(table, row, column), 1, [0]
    else:
        index = _count_column(table) if column is None else find("column", column, table.names)
        labels = _label_columns(table, index)
    counts = table.whole_numbers(index)
    if total and 2 * sum(counts[-1:]) != sum(counts):
        raise InputError("--total was given, but the last count is not the sum of the others")
    if total is None and any(counts):
        _refuse_total(table, labels, counts)
    repeats = [table.first_repeat(i) for i in labels if any(table.columns[i])]
    if repeats and all(repeats):
        advice = "sort before uniq -c" if table.from_uniq else "give each symbol one count"
        raise InputError(f"{repeats[-1]}; {advice}")
    if table.from_uniq and "" in table.columns[1]:
        raise InputError(f"line {table.lines[table.columns[1].index('')]} counts blank lines")
    return Profile(counts[:-1] if total else counts)


def _heads_counts(name: str) -> bool:
    return bool(cells.words(name) & cells.COUNT_WORDS) and cells.words(name) != {"n", "j"}


def _symbols_are_columns(table: Table) -> bool:
    if len(table.lines) > 1 or len(table.numeric) < 2 or any(map(_heads_counts, table.names)):
        return False
    is_a_symbol = cells.names_a_column(table.names[0], cells.SYMBOL_WORDS)
    return not is_a_symbol if any(table.names) else len(table.numeric) == len(table.columns)


def _read_across(table: Table, row: Pick, column: Pick) -> Table:
    """One row of counts. Numbers at its start, such as a year, may only say which row it is."""
    across = table.across(row, column)
    names, values = across.columns
    doubts = [name for name in names[:-1] if cells.heads_labels(name)]
    doubts = doubts or [name for name in names[:-1][:1] if name and cells.YEAR.fullmatch(values[0])]
    if doubts and column is None:
        after, first = table.names.index(doubts[-1]) + 2, table.names.index(names[0]) + 1
        start = f"--row {shown(1 if row is None else row)} --column"
        advice = f"add {start} {after} to count from the next one, or {start} {first} to count it"
        raise InputError(f"the column {shown(doubts[-1])} may hold a label or a count; {advice}")
    return across


def _count_column(table: Table) -> int:
    named = {i for i in table.numeric if _heads_counts(table.names[i])}
    candidates = [i for i in table.numeric if i in named or not _holds_no_counts(table, i, named)]
    if len(candidates) > 1:
        fact = f"several columns hold numbers: {offered(table.names, candidates)}"
        rows = f"--row {ALL_ROWS}, if it is one wrapped list; or " * (not any(table.names))
        rows += f"--row, if each column is a symbol: {offered(table.row_names)}"
        raise InputError(f"{fact}; choose the counts with --column; or with {rows}")
    return [*candidates, *table.numeric, len(table.columns) - 1][0]  # reading it names any fault


def _holds_no_counts(table: Table, index: int, named: set[int]) -> bool:
    """Whether a column of numbers is plainly labels, or shares beside the `named` counts."""
    name, values = table.names[index], table.columns[index][:LAYOUT_ROWS]
    as_text = index == 0 and any(re.fullmatch(r"0\d+|[^\W\d]+", value) for value in values)
    if as_text or cells.heads_labels(name):
        return index == 0 or bool(named)
    only_labels = index == table.has_row_names and len(table.columns) == index + 2
    return bool(named) and (only_labels or any(re.search(r"[.,]0*[1-9]\d*$|%", v) for v in values))


def _label_columns(table: Table, counts: int) -> list[int]:
    """Text after the counts, under a heading such as `notes`, is no label."""
    first = 1 if table.has_row_names and cells.is_number(table.columns[0][0]) else 0
    text = set(range(first, counts if any(table.names) else len(table.names))) - {*table.numeric}
    headed = {i for i, name in enumerate(table.names) if cells.heads_labels(name)}
    return sorted((text | headed) - {counts})


def _refuse_total(table: Table, labels: list[int], counts: list[int]) -> None:
    """A total is the sum of the rows above it, or the largest count if it is named as a total."""
    largest, is_sum = max(counts), 2 * max(counts) == sum(counts)
    columns = [table.columns[i] for i in labels or range(len(table.columns) > 1)]
    names = [(r, c[r]) for c in columns if any(c) for r, n in enumerate(counts) if n == largest]
    named = [row for row, name in names if cells.TOTAL.fullmatch(name)]
    named += [row for row, name in names if is_sum and name.lower() in ("", "all")]
    if not all(cells.is_number(name) for _, name in names):
        by_chance = len(counts) < 3 or table.from_uniq
    else:  # no label tells: 1, 1, 2 is an ordinary list, and a total has a line of its own
        by_chance = len(counts) < 4 or counts == sorted(counts) or len(set(table.lines)) == 1
    if is_sum and counts[-1] == largest and (len(counts) - 1 in named or not by_chance):
        fact = f"line {table.lines[-1]} has {shown(largest)}, which totals the other counts"
        raise InputError(f"{fact}; add --total to leave it out, or --no-total to keep it")
    if named and (is_sum or largest > min(counts)):
        raise InputError(
            f"line {table.lines[named[0]]} may be a total; remove it or add --no-total"
        )
