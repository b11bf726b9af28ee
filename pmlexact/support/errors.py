"""The errors that a caller can fix by changing the input."""


class InputError(ValueError):
    """The input cannot be used; the message names the cause."""


class LimitError(InputError):
    """The input is valid but too large; the message gives the cost and what would work."""


class UndecidedError(LimitError):
    """Enclosures cannot tell two numbers apart: they are equal, or known to too few digits."""
