"""A table of text cells, and the choice of its columns and rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import multimode

from pmlexact.numbers import shown
from pmlexact.readers.cells import cell_number, heads_labels, is_number, is_number_like, label
from pmlexact.readers.grid import LAYOUT_ROWS, MAX_ROWS, TOO_LARGE, Row, Rows
from pmlexact.support.caching import cached_property
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit

Pick = str | int | None  # a column or a row, by its name or its position from 1
Flag = bool | None  # None leaves it to the file
ALL_ROWS = "all"
_MOST_OFFERED = 12


@dataclass(frozen=True)
class Table:
    names: Row  # one for each column; all are empty without a header
    lines: Sequence[int]  # the line of the file that each row came from
    columns: Sequence[Sequence[str]]
    comma_groups: bool = False
    from_uniq: bool = False

    @classmethod
    def from_rows(cls, names: Row, rows: Rows, as_list: bool = False, **facts: bool) -> "Table":
        """A header that is one cell short, as R writes it, leaves the row names unnamed."""
        if not rows:
            raise InputError("there are no observations: the file has no row of data")
        widths = list(map(len, rows.values()))
        width = max(widths) if max(widths) == len(names) else max(multimode(widths))
        check_limit("the length of a row", sum(widths) if as_list else width, MAX_ROWS, TOO_LARGE)
        if as_list:  # one column, as if from one line
            return cls(
                ("",), [min(rows)] * sum(widths), [[c for row in rows.values() for c in row]]
            )
        for line, row in rows.items():
            if len(row) != width:
                fault = f"the number of its fields is {len(row)}, not {width}"
                raise InputError(f"line {line} ({shown(' '.join(row))}) does not fit: {fault}")
        corner = rows[min(rows)][0]  # above a lone row of numbers, a short line is only a title
        if len(names) == width - 1 and (len(rows) > 1 or corner == "1" or not is_number(corner)):
            names = ("", *names)
        names = names if len(names) == width else ("",) * width
        return cls(names, list(rows), list(zip(*rows.values(), strict=True)), **facts)

    @property
    def has_row_names(self) -> bool:
        """R and pandas leave the heading above their row names empty."""
        return self.names[0] in ("", "Unnamed: 0") and any(self.names[1:])

    @cached_property
    def numeric(self) -> list[int]:
        """The columns, but for row names, that mostly hold numbers: one bad value hides none."""
        found, depth = [], min(LAYOUT_ROWS, 1 + MAX_ROWS // len(self.columns))
        for index in range(int(self.has_row_names), len(self.columns)):
            cells = list(filter(None, self.columns[index][:depth]))
            numbers = list(filter(is_number_like, cells))
            if 2 * len(numbers) >= len(cells) and any(map(str.isdecimal, "".join(numbers))):
                found.append(index)
        return found

    @property
    def row_names(self) -> Sequence[str]:
        """The first column, if it plainly holds labels; otherwise rows have only positions."""
        holds_labels = 0 not in self.numeric or heads_labels(self.names[0])
        return self.columns[0] if holds_labels else [""] * len(self.lines)

    def across(self, row: Pick, column: Pick) -> "Table":
        """A row's numbers, from `column` on, as a table of two columns: headings and cells."""
        index = 0 if row is None else find("row", row, self.row_names)
        cells = [cells[index] for cells in self.columns]
        labelled = self.has_row_names or str(row) == self.row_names[index]
        numbers = [i for i in range(labelled, len(cells)) if is_number_like(cells[i])] or [0]
        start = numbers[0] if column is None else find("column", column, self.names)
        columns = [texts[start : numbers[-1] + 1] for texts in (self.names, cells)]
        return Table(("", ""), [self.lines[index]] * len(columns[0]), columns, self.comma_groups)

    def first_repeat(self, index: int) -> str | None:
        """For a message: the first label that the column holds twice, and where."""
        seen: dict[str, int] = {}
        for row, name in enumerate(map(label, self.columns[index])):
            if name and seen.setdefault(name, row) != row:
                return f"{shown(name)} is on lines {self.lines[seen[name]]} and {self.lines[row]}"
        return None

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


def find(what: str, choice: Pick, names: Sequence[str]) -> int:
    """The index of the column or row that has this name or, failing that, this position."""
    wanted = str(choice).strip()
    matches = [i for i, name in enumerate(names) if name and name.casefold() == wanted.casefold()]
    matches = [i for i in matches if names[i] == wanted] or matches
    matches = matches or [i for i in range(len(names)) if str(i + 1) == wanted]
    if len(matches) > 1:
        raise InputError(f"several {what}s are named {shown(wanted)}; give --{what} a position")
    if not matches:
        raise InputError(f"there is no {what} {shown(wanted)}; the {what}s are {offered(names)}")
    return matches[0]


def offered(names: Sequence[str], indices: Sequence[int] = ()) -> str:
    """Columns or rows as a message lists them: by name, or else by position."""
    indices = indices or range(len(names))
    listed = [shown(names[i]) if names[i] else str(i + 1) for i in indices[:_MOST_OFFERED]]
    return ", ".join(listed) + ", ..." * (len(indices) > _MOST_OFFERED)
