"""How long computations report their progress."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")

Progress = Callable[[str, int, int | None], None]
"""Called with a label, the steps done, and the total number of steps if it is known."""


def reported(items: Sequence[Item], label: str, progress: Progress | None) -> Iterator[Item]:
    """The items, with a report after each is dealt with."""
    for done, item in enumerate(items, 1):
        yield item
        if progress is not None:
            progress(label, done, len(items))
