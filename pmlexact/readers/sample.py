"""Files with one observation a line, or in one column of a table."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from pmlexact.core.profile import Profile
from pmlexact.numbers import shown
from pmlexact.readers import grid
from pmlexact.readers.cells import is_number, is_number_like, label, names_a_column
from pmlexact.readers.grid import Row
from pmlexact.support.errors import InputError, LimitError

WHOLE_LINE = "0"


def read_sample(
    source: grid.Source, column: str | int | None = None, header: bool | None = None
) -> Profile:
    """The profile of a file with one observation a line, or of one column of a table.

    `column=0` takes whole lines, whatever they hold. The arguments are those of `read_counts`.
    """
    column = None if column is None else str(column)
    lines = grid.read_lines(source)
    head = grid.first_lines(lines)
    if not head:
        raise InputError("there are no observations: the file is empty")
    if column == WHOLE_LINE and not head[0].endswith(",0"):
        column, delimiter = None, None
    else:
        delimiter = _delimiter(head, column)
    if delimiter is None:
        tally = _tally_lines(lines, column, header)
    else:
        rows = grid.split_rows(lines, delimiter)
        if len(head) == 1 and column is None and not header:
            tally = _tally(chain.from_iterable(rows))
        elif max(map(len, rows)) <= 1:
            tally = _tally_lines(["".join(row) for row in rows], column, header)
        else:
            tally = _tally(_column_of_table(rows, column, header))
    if not tally:
        raise InputError("there are no observations: the file has only a header")
    return Profile.from_fingerprint(Counter(tally.values()))


def _delimiter(head: Sequence[str], column: str | None) -> str | None:
    """What separates the columns, or None if each line is one observation."""
    lines_split = {
        delimiter: sum(len(grid.split_line(line, delimiter)) > 1 for line in head)
        for delimiter in grid.DELIMITERS
    }
    best = max(lines_split, key=lines_split.__getitem__)
    if 2 * lines_split[best] > len(head):
        return best
    # Labels may hold spaces, so spaces separate columns only on further evidence.
    rows = [row for line in head if len(row := grid.split_line(line, grid.SPACES)) > 1]
    if 2 * len(rows) < len(head):
        return None
    numbered = all(is_number(row[0]) for row in rows[1:][-3:]) and len(set(head)) == len(head)
    counted = all(is_number(row[-1]) for row in rows[-3:]) and (
        len({row[:-1] for row in rows}) == len(rows)
    )
    one_row = len(head) == 1 and len(rows[0]) > 2
    if numbered or counted or one_row or all('" "' in line for line in head[-3:]):
        return grid.SPACES
    if any(grid.holds_name((_observation(line),), column) for line in head[: grid.TITLE_ROWS]):
        return None
    return None if column is None else grid.SPACES


def _observation(line: str) -> str:
    text = line.strip()
    if len(text) > 1 and text[0] == text[-1] == '"':
        text = text[1:-1].replace('""', '"')
    return label(text)


def _tally(observations: Iterable[str]) -> Counter[str]:
    spellings = Counter(observations)
    if len(spellings) > grid.MAX_TABLE_LINES:
        raise LimitError(f"there are over {grid.MAX_TABLE_LINES:,} symbols: {grid.TOO_LARGE}")
    tally: Counter[str] = Counter()
    for text, count in spellings.items():
        tally[_observation(text)] += count
    del tally[""]
    return tally


def _tally_lines(lines: Sequence[str], column: str | None, header: bool | None) -> Counter[str]:
    filled = ((index, text) for index, line in enumerate(lines) if (text := _observation(line)))
    top = list(islice(filled, grid.TITLE_ROWS))
    if column not in (None, "1"):
        found = next((i for i, text in top if grid.holds_name((text,), column)), None)
        if found is None:
            raise InputError(f"there is no column {shown(column)}; each line holds one value")
        return _tally(lines[found + 1 :])
    tally = _tally(lines)
    suspect = None if header is False else _suspected_header(lines, top, tally)
    if header and top:
        return _tally(lines[(top[0] if suspect is None else suspect)[0] + 1 :])
    if suspect is not None:
        raise grid.unclear_header(suspect[0] + 1, suspect[1])
    return tally


def _suspected_header(
    lines: Sequence[str], top: Sequence[tuple[int, str]], tally: Counter[str]
) -> tuple[int, str] | None:
    """A first line that occurs once and reads like a column's name, perhaps below a title."""
    for position, (index, text) in enumerate(top[:-1]):
        if tally[text] > 1:
            break
        below = [later for _, later in top[position + 1 :]]
        heads_numbers = len(below) > 1 and all(map(is_number, below)) and not is_number_like(text)
        written_by_r = lines[index].startswith('"') and lines[index].rstrip().endswith('"')
        pandas_default = text == "0" and not any(map(is_number, below))
        usual_name = names_a_column(text) and len(text) > 1
        if usual_name or heads_numbers or written_by_r or pandas_default:
            return index, text
        if " " not in text and lines[index + 1].strip():
            break
    return None


def _column_of_table(all_rows: Sequence[Row], column: str | None, header: bool | None) -> list[str]:
    rows = [(line, row) for line, row in enumerate(all_rows, 1) if row]
    width = grid.commonest(len(row) for _, row in rows[: grid.LAYOUT_ROWS])
    names, start = ((), 0) if header is False else _find_header(rows, width, column, header)
    rows = rows[start:]
    for line, row in rows:
        if len(row) != width:
            raise grid.wrong_width(line, row, width)
    if column is not None:
        index = grid.find_column(column, names, width)
    elif width == 2 and names and not names[0]:
        index = 1
    else:
        raise InputError(
            f"the file is a table with the columns {grid.list_columns(range(width), names)}; "
            f"choose one with --column, or take whole lines with --column {WHOLE_LINE}"
        )
    values = [row[index] for _, row in rows]
    if "" in values:
        raise InputError(f"line {rows[values.index('')][0]} has no observation in that column")
    if header is None and not names and not is_number(values[0]) and values.count(values[0]) == 1:
        raise grid.unclear_header(rows[0][0], " ".join(rows[0][1]))
    return values


def _find_header(
    rows: Sequence[tuple[int, Row]], width: int, column: str | None, header: bool | None
) -> tuple[Row, int]:
    """The column names, if any, and the index of the first row of data."""
    top = [row for _, row in rows[: grid.TITLE_ROWS]]
    for index, row in enumerate(top):
        if grid.holds_name(row, column) and width - 1 <= len(row) <= width:
            return ("",) * (width - len(row)) + row, index + 1
    first = next((i for i, row in enumerate(top) if len(row) == width and any(row[1:])), 0)
    row, below = top[first], [later for later in top[first + 1 :] if len(later) == width]
    heads_numbers = any(
        not is_number_like(cell) and all(is_number(later[i]) for later in below)
        for i, cell in enumerate(row[:width])
    )
    if first > 0 and len(top[first - 1]) == width - 1 and row[0] == "1":
        return ("", *top[first - 1]), first
    repeated = any(cell == later[i] for later in below for i, cell in enumerate(row[:width]))
    if header or (not repeated and (not row[0] or any(map(names_a_column, row)) or heads_numbers)):
        return row[:width] + ("",) * (width - len(row)), first + 1
    return (), 0
