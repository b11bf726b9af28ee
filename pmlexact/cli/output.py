"""JSON, tables, numbers and progress bars."""

import json
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from pmlexact.core.profile import Profile
from pmlexact.support.progress import Progress
from pmlexact.support.text import counted, shortened, text_table

table = text_table

QUIET_SECONDS = 1
LOG_SECONDS = 5
TICK_SECONDS = 0.25


def emit_json(document: Any) -> None:
    click.echo(json.dumps(document, indent=2, allow_nan=False))


def json_listing(document: dict[str, Any], key: str) -> str:
    """JSON text that ends with the long list `key`, one item a line."""
    header = json.dumps({name: value for name, value in document.items() if name != key}, indent=2)
    encode = json.JSONEncoder(allow_nan=False).encode
    items = ",\n".join(f"    {encode(item)}" for item in document[key])
    return header.removesuffix("\n}") + f',\n  "{key}": [\n{items}\n  ]\n}}\n'


def profile_heading(profile: Profile) -> str:
    return (
        f"Profile {shortened(profile)}: n = {profile.n}, {counted(profile.symbols, 'symbol')} seen"
    )


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Progress on standard error, once work has lasted a second: a bar, or lines in a log."""
    due = time.monotonic() + QUIET_SECONDS
    bar: Any = None

    def log(label: str, done: int, total: int | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + LOG_SECONDS
            amount = f": {done:,} of {total:,}" if total else f": {done:,}" if done else ""
            click.echo(label + amount, err=True)

    def draw(label: str, done: int, total: int | None) -> None:
        nonlocal bar
        if time.monotonic() < due:
            return
        if bar is None or (bar.desc, bar.total) != (label, total) or done < bar.n:
            from tqdm import tqdm

            if bar is not None:
                bar.close()
            layout = None if total else "{desc}: {n} [{elapsed}]"
            bar = tqdm(desc=label, total=total, initial=done, leave=False, bar_format=layout)
        bar.update(done - bar.n)

    try:
        yield draw if sys.stderr.isatty() else log
    finally:
        if bar is not None:
            bar.close()


@contextmanager
def counting_seconds(activity: str) -> Iterator[None]:
    """Progress for work that has no steps to report: a second thread shows the time passing."""
    start, finished = time.monotonic(), threading.Event()

    def count() -> None:
        with suppress(OSError), progress_bar() as progress:  # standard error may be closed
            while not finished.wait(TICK_SECONDS):
                progress(f"seconds spent {activity}", int(time.monotonic() - start), None)

    counter = threading.Thread(target=count, daemon=True)
    counter.start()
    try:
        yield
    finally:
        finished.set()
        counter.join()
