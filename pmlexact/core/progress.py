"""How long computations report their progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with a label, the steps done, and the total number of steps if it is known."""
