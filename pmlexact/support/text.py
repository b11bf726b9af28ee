"""Small pieces of text and HTML for people to read."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import zip_longest

from pmlexact.support.limits import about

_WRITTEN_IN_FULL_BELOW = 10**30
_KEPT_AT_EACH_END = 30  # characters


def counted(count: int, noun: str) -> str:
    """As in "1 atom" or "2,000 atoms"."""
    amount = f"{count:,}" if count < _WRITTEN_IN_FULL_BELOW else f"about {about(count)}"
    return f"{amount} {noun}{'s' * (count != 1)}"


def shortened(listing: object) -> str:
    """A list written with commas, such as a profile, without its middle if it is long."""
    text = str(listing)
    if len(text) <= 2 * _KEPT_AT_EACH_END:
        return text
    start, end = (
        text[:_KEPT_AT_EACH_END].rpartition(",")[0],
        text[-_KEPT_AT_EACH_END:].partition(",")[2],
    )
    return f"{start},...,{end}"


def text_table(
    rows: Iterable[Sequence[object]], header: Sequence[str] = (), indent: int = 0
) -> str:
    """Left-aligned columns, two spaces apart."""
    cells = [[str(cell) for cell in row] for row in (header, *rows) if row]
    widths = [max(map(len, column)) for column in zip_longest(*cells, fillvalue="")]
    return "\n".join(
        (" " * indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells
    )


def html_table(
    rows: Iterable[Sequence[object]], header: Sequence[str] = (), caption: str = ""
) -> str:
    """A table for Jupyter. Every cell is escaped, so a user's text stays text."""

    def line(tag: str, cells: Sequence[object]) -> str:
        start = f'<{tag} style="text-align: left">'
        return f"<tr>{''.join(f'{start}{escape(str(cell))}</{tag}>' for cell in cells)}</tr>"

    title = f"<caption>{escape(caption)}</caption>" if caption else ""
    head = f"<thead>{line('th', header)}</thead>" if header else ""
    return f"<table>{title}{head}<tbody>{''.join(line('td', row) for row in rows)}</tbody></table>"
