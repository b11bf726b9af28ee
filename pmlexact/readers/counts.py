"""Files with one count for each symbol."""

import re
from collections import Counter
from collections.abc import Sequence

from pmlexact.core.profile import Profile
from pmlexact.numbers import shown
from pmlexact.readers import grid
from pmlexact.readers.cells import (
    COUNT_WORDS,
    LABEL_WORDS,
    is_number,
    label,
    words,
)
from pmlexact.readers.table import Table, read_table
from pmlexact.support.errors import InputError

TOTAL = re.compile(r"\W*((grand |sub-?)?totals?|sum)\b.{0,20}", re.IGNORECASE)


def read_counts(
    source: grid.Source, column: str | int | None = None, header: bool | None = None
) -> Profile:
    """The profile of a table of how often each symbol occurred. Labels are optional.

    `source` is a path or an open file, `column` a name or a position from 1, and `header`
    settles a first row that could be either a header or data.
    """
    column = None if column is None else str(column)
    table = read_table(source, column, header)
    if column is None and _is_one_row_of_counts(table):
        first = 1 if table.has_row_names() else 0
        counts = [table.whole_numbers(i)[0] for i in range(first, len(table.columns))]
        for name, count in zip(table.names[first:], counts, strict=False):
            if TOTAL.fullmatch(name) and 2 * count == sum(counts):
                raise InputError(f"the column {shown(name)} is a total, not a symbol; remove it")
    else:
        index = _count_column(table) if column is None else table.find(column)
        labels = _label_columns(table, index)
        _refuse_total(table, labels, index)
        counts = table.whole_numbers(index)
        _refuse_repeated_labels(table, labels)
    fingerprint = Counter(counts)
    del fingerprint[0]
    if not fingerprint:
        raise InputError("there are no observations: every count is 0")
    return Profile.from_fingerprint(fingerprint)


def _is_one_row_of_counts(table: Table) -> bool:
    return (
        len(table.lines) == 1
        and not table.from_uniq
        and len(table.numeric_columns()) == len(table.columns)
        and not any(_is_count_name(name) or _is_label_name(name) for name in table.names)
    )


def _is_count_name(name: str) -> bool:
    return not COUNT_WORDS.isdisjoint(words(name)) and words(name) != ["n", "j"]


def _is_label_name(name: str) -> bool:
    return bool(words(name)) and LABEL_WORDS.issuperset(words(name))


def _count_column(table: Table) -> int:
    if table.from_uniq:
        return 0
    numeric = table.numeric_columns()
    if not numeric:
        raise InputError(f"line {table.lines[0]}: no column holds counts")
    named = any(_is_count_name(table.name(index)) for index in numeric)
    candidates = [
        index for index in numeric if not _holds_no_counts(table, index, named)
    ] or numeric
    if len(candidates) > 1:
        raise InputError(
            f"several columns hold numbers: {grid.list_columns(candidates, table.names)}; "
            "choose the counts with --column"
        )
    return candidates[0]


def _holds_no_counts(table: Table, index: int, counts_are_named: bool) -> bool:
    """Whether a column of numbers is plainly labels, or shares beside the counts."""
    name, cells = table.name(index), table.columns[index][: grid.LAYOUT_ROWS]
    if _is_count_name(name):
        return False
    if index == 0:
        # Numeric labels; but beside a column of text, the first column may be counts too.
        only_labels = len(table.columns) == 2 and counts_are_named
        spelt_as_text = any(re.fullmatch(r"0\d+", cell) or cell.isalpha() for cell in cells)
        if table.has_row_names() or _is_label_name(name) or only_labels or spelt_as_text:
            return True
    has_fractions = any(re.search(r"[.,]0*[1-9]\d*$|%", cell) for cell in cells)
    return counts_are_named and (has_fractions or _is_label_name(name))


def _label_columns(table: Table, counts: int) -> list[Sequence[str]]:
    """Text after the counts, under a heading such as `notes`, is no label."""
    numeric = [] if table.from_uniq else table.numeric_columns()
    return [
        cells
        for index, cells in enumerate(table.columns)
        if index != counts
        and (
            _is_label_name(table.name(index))
            or (index not in numeric and (index < counts or not table.names))
        )
    ]


def _refuse_total(table: Table, labels: Sequence[Sequence[str]], index: int) -> None:
    """A word list may hold the word "total", so the count must look like a total too."""
    if table.from_uniq or len(table.lines) < 2:
        return
    rows = {0, len(table.lines) - 1}
    for cells in labels or table.columns[:index][:1]:
        rows.update(row for row, cell in enumerate(cells) if TOTAL.fullmatch(cell))
        for row in sorted(rows):
            named_total = TOTAL.fullmatch(cells[row])
            if not named_total and cells[row].lower() not in ("", "all"):
                continue
            if named_total and not is_number(table.columns[index][row]):
                is_total = True
            else:
                counts = table.whole_numbers(index)
                is_total = 2 * counts[row] == sum(counts) or bool(
                    named_total and counts[row] == max(counts) > min(counts)
                )
            if is_total:
                raise InputError(f"line {table.lines[row]} is a total, not a symbol; remove it")


def _refuse_repeated_labels(table: Table, labels: Sequence[Sequence[str]]) -> None:
    if table.from_uniq and "" in table.columns[1]:
        line = table.lines[table.columns[1].index("")]
        raise InputError(f"line {line} counts blank lines, not a symbol; remove it")
    repeats = [_first_repeat(cells) for cells in labels if any(cells)]
    if repeats and all(repeats):
        name, first, second = max(filter(None, repeats), key=lambda repeat: repeat[2])
        advice = "sort before uniq -c" if table.from_uniq else "give each symbol one row"
        raise InputError(
            f"lines {table.lines[first]} and {table.lines[second]} both count {shown(name)}; "
            + advice
        )


def _first_repeat(cells: Sequence[str]) -> tuple[str, int, int] | None:
    seen: dict[str, int] = {}
    for row, name in enumerate(map(label, cells)):
        if name and seen.setdefault(name, row) != row:
            return name, seen[name], row
    return None
