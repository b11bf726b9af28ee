"""Telling Ctrl-C from a failure."""


def is_interrupt(error: BaseException | None) -> bool:
    """numba wraps a Ctrl-C that arrives during compiled code in one or more `SystemError`s."""
    while isinstance(error, SystemError):
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)
