"""Files that say how many symbols have each count."""

import re

from pmlexact.core.profile import Profile
from pmlexact.numbers import shown
from pmlexact.readers import grid
from pmlexact.readers.cells import is_number, words
from pmlexact.readers.counts import TOTAL
from pmlexact.readers.table import Table, read_table
from pmlexact.support.errors import InputError

_POOLED = re.compile(
    r"\d\s*\+$|[<>\u2264\u2265]|\d\s*[-\u2013]\s*\d|more|over|above", re.IGNORECASE
)
_TIMES_NAME = re.compile(r"[ijkrx]|var1|index|times( seen)?|abundance|multiplicity")
_SYMBOLS_NAME = re.compile(
    r"(n|f|phi|h) ?[ijkrx]|((number|num|no|n) )?(of )?(species|symbols|types|words)|prevalence"
)


def read_fingerprint(
    source: grid.Source, column: str | int | None = None, header: bool | None = None
) -> Profile:
    """The profile of a table that pairs each count j with how many symbols have it.

    `column` is the one with the numbers of symbols. The arguments are those of `read_counts`.
    """
    column = None if column is None else str(column)
    table = read_table(source, column, header)
    times_index, symbols_index = _choose_columns(table, column)
    for line, cell in zip(table.lines, table.columns[times_index], strict=True):
        if TOTAL.fullmatch(cell) or cell.lower() == "all":
            raise InputError(f"line {line} is a total, not a row of the fingerprint; remove it")
        if not cell:
            raise InputError(f"line {line} has no j; if it is a total, remove it")
        if _POOLED.search(cell):
            raise InputError(
                f"line {line} pools several counts as {shown(cell)}, so the profile is unknown; "
                "each symbol's exact count is needed"
            )

    fingerprint: dict[int, int] = {}
    line_of: dict[int, int] = {}
    for line, times, symbols in zip(
        table.lines,
        table.whole_numbers(times_index),
        table.whole_numbers(symbols_index),
        strict=True,
    ):
        if symbols == 0:
            continue
        if times == 0:
            raise InputError(
                f"line {line} has {shown(symbols)} symbols seen 0 times, but a profile holds only "
                "those seen; remove it, and give a known alphabet size with --max-support"
            )
        if line_of.setdefault(times, line) != line:
            raise InputError(
                f"lines {line_of[times]} and {line} both have j = {shown(times)}; give each j one "
                f"row, or add --column {times_index + 1} if that column counts the symbols"
            )
        fingerprint[times] = symbols
    if not fingerprint:
        raise InputError("there are no observations: every row has 0 symbols")
    return Profile.from_fingerprint(fingerprint)


def _choose_columns(table: Table, column: str | None) -> tuple[int, int]:
    """The indices of j and of the number of symbols."""
    numeric = [0, 1] if len(table.columns) == 2 else table.numeric_columns()
    if len(numeric) < 2:
        raise InputError(
            "a fingerprint needs two columns of numbers: j, and the number of symbols seen "
            "j times; for one count for each symbol, use --counts"
        )
    if table.from_uniq and column is None:
        raise InputError(
            "this looks like the output of uniq -c, which puts the number of symbols before j; "
            "add --column 1 if it is, or --column 2 if j comes first"
        )
    if len(numeric) > 2 and table.has_row_names() and _row_names_are_not_j(table):
        numeric = [index for index in numeric if index > 0]
    chosen = None if column is None else table.find(column)
    # j is the column so named, or else the first that is not named for the symbols.
    times = min(
        (index for index in numeric if index != chosen),
        key=lambda i: (not _is_named(table, i, _TIMES_NAME), _is_named(table, i, _SYMBOLS_NAME)),
    )
    others = [index for index in numeric if index != times] if chosen is None else [chosen]
    if len(others) > 1:
        raise InputError(
            "several columns may hold the numbers of symbols: "
            f"{grid.list_columns(others, table.names)}; choose one with --column"
        )
    return times, others[0]


def _row_names_are_not_j(table: Table) -> bool:
    """Row names may be j itself, as in a pandas index, or may only number the rows."""
    if any(_is_named(table, index, _TIMES_NAME) for index in range(len(table.columns))):
        return True
    names = list(table.columns[0])
    if not any(names == list(map(str, range(first, first + len(names)))) for first in (0, 1)):
        return False
    if all(map(is_number, table.columns[1])):
        second = table.whole_numbers(1)
        if second == sorted(set(second)) or _is_named(table, 2, _SYMBOLS_NAME):
            return True
    raise InputError("it is unclear whether the row names are j; head the column that is with j")


def _is_named(table: Table, index: int, pattern: re.Pattern[str]) -> bool:
    return pattern.fullmatch(" ".join(words(table.name(index)))) is not None
