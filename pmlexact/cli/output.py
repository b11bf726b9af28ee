"""JSON, tables and progress bars."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import click

from pmlexact.core.progress import Progress

if TYPE_CHECKING:
    from pmlexact.core.solution import Solution


def emit_json(document: Any) -> None:
    click.echo(json.dumps(document, indent=2, allow_nan=False))


def table(rows: Iterable[Sequence[object]], header: Sequence[str] = (), indent: int = 0) -> str:
    """Left-aligned columns, two spaces apart."""
    cells = [[str(cell) for cell in row] for row in (header, *rows) if row]
    widths = [max(map(len, column)) for column in zip_longest(*cells, fillvalue="")]
    return "\n".join(
        (" " * indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells
    )


def render_solution(solution: "Solution", digits: int = 17) -> str:
    return str(solution)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A `Progress` that draws on standard error, once the work has lasted a second."""
    import time

    started = time.monotonic()
    bar: Any = None

    def report(label: str, done: int, total: int | None) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - started < 1:
            return
        if bar is None or (bar.desc, bar.total) != (label, total) or done < bar.n:
            from tqdm import tqdm

            if bar is not None:
                bar.close()
            interval = 0.1 if sys.stderr.isatty() else 5
            bar = tqdm(desc=label, total=total, initial=done, leave=False, mininterval=interval)
        bar.update(done - bar.n)

    try:
        yield report
    finally:
        if bar is not None:
            bar.close()
