"""Where the titles and the header end, and the data begin."""

from itertools import islice, pairwise

from pmlexact.numbers import shown
from pmlexact.readers.cells import YEAR, is_number, is_number_like, names_a_column, words
from pmlexact.readers.grid import Row, Rows
from pmlexact.readers.table import Flag, Pick
from pmlexact.support.errors import InputError

TITLE_ROWS = 12  # a header is among the first few rows


def cut_header(rows: Rows, start: int) -> tuple[Row, Rows]:
    """The last of the first `start` rows, and the rows after them."""
    return [(), *islice(rows.values(), start)][-1], dict(islice(rows.items(), start, None))


def holds_name(row: Row, column: Pick) -> bool:
    """Whether `row` has the cell that `--column` names. A small number is a position instead."""
    is_name = column is not None and str(column) not in map(str, range(len(row) + 2))
    return is_name and str(column).strip().casefold() in map(str.casefold, row)


def unclear_header(line: int, text: str) -> InputError:
    advice = "add --header to leave it out, or --no-header to count it"
    return InputError(f"line {line} ({shown(text)}) may be a header or data; {advice}")


def start_of_numbers(rows: Rows, column: Pick, header: Flag) -> int:
    """How many rows stand above the data, in a table that has a column of numbers."""
    lines, top = list(islice(rows, TITLE_ROWS)), list(islice(rows.values(), TITLE_ROWS))
    first = next((i for i, row in enumerate(top) if any(map(is_number_like, row))), None)
    if first is None:
        return len(rows)
    if picked := [index for index, row in enumerate(top) if holds_name(row, column)]:
        return picked[0] + 1
    # Titles may hold numbers too, if a usual header follows them.
    for index, (row, below) in reversed(list(enumerate(pairwise(top)))):
        title_set_apart = index == 1 and lines[1] - lines[0] > 1
        only_titles = title_set_apart or not any(_is_like(title, below) for title in top[:index])
        heads_below = any(map(is_number_like, below)) or len(row) == len(below)
        if _is_usual_header(row) and only_titles and heads_below:
            return index + 1
    # A row whose count was left blank is not the header, and nor is a padded title.
    row = top[first]
    named = max((index for index in range(first) if any(top[index][1:])), default=None)
    if named is not None and len(row) - 1 <= len(top[named]) <= len(row) == len(top[named + 1]):
        return named + 1
    pandas_default = not row[0] and row[1:] == tuple(map(str, range(len(row) - 1)))
    if pandas_default or (header and (first == 0 or len(row) > 1)):
        return first + 1
    if top[first + 1 :] and _may_be_header(row, top[first + 1 :], has_title=first > 0):
        raise unclear_header(lines[first], " ".join(row))
    return first


def _is_usual_header(row: Row) -> bool:
    names = row[1:] if row[0] == "0" else row  # pandas heads an unnamed column with 0
    complete = len(row) == 1 or any(row[1:])
    return complete and any(map(names_a_column, names)) and not any(map(is_number_like, names))


def _is_like(title: Row, data: Row) -> bool:
    """A title may end in a year, but other rows like the data would be lost above a header."""
    shape, data_shape = ([bool(is_number_like(cell)) for cell in row] for row in (title, data))
    return shape == data_shape and any(shape) and not YEAR.fullmatch(title[-1])


def _may_be_header(row: Row, below: list[Row], has_title: bool) -> bool:
    """Headings may be numbers: years, or anything beside a corner such as "Common name"."""
    if len(row) == 1:
        return not has_title and YEAR.fullmatch(row[0]) is not None
    own_words = words(row[0]).difference(*(words(later[0]) for later in below))
    all_years = all(map(YEAR.fullmatch, filter(is_number_like, row)))
    return all_years or not row[0] or any(map(names_a_column, own_words))


def start_of_text(rows: Rows, width: int, column: Pick, header: Flag) -> int:
    """How many rows stand above the data, in a table of observations."""
    top = list(islice(rows.values(), TITLE_ROWS))
    for index, row in enumerate(top):
        if holds_name(row, column) and width - 1 <= len(row) <= width:
            return index + 1
    first = next((i for i, row in enumerate(top) if len(row) == width and any(row[1:])), 0)
    if first > 0 and len(top[first - 1]) == width - 1 and top[first][0] == "1":  # R's row names
        return first
    columns = list(zip(*(cells for cells in top[first:] if len(cells) == width), strict=True))
    recurs = any(name in cells for name, *cells in columns)
    above_numbers = [name for name, *cells in columns if cells and all(map(is_number, cells))]
    named = any(map(names_a_column, top[first])) or not all(map(is_number_like, above_numbers))
    return first + 1 if header or ((named or not top[first][0]) and not recurs) else 0
