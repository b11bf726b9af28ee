"""The errors that a caller can fix by changing the input.

Each sets `__module__`, so that tracebacks and pickles use the name that a caller imports.
"""


class InputError(ValueError):
    """The input cannot be used; the message names the cause."""

    __module__ = "pmlexact"


class LimitError(InputError):
    """The input is valid but too large; the message gives the cost and what would work."""

    __module__ = "pmlexact"


class UndecidedError(LimitError):
    """Enclosures cannot tell two numbers apart: they are equal, or known to too few digits."""

    __module__ = "pmlexact"
