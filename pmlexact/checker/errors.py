"""The three ways in which a check can end without confirming its certificate."""

from flint import arb


class UnreadableError(ValueError):
    """The file is not a version 2 certificate within the limits."""


class RefutedError(Exception):
    """The certificate is established to be false."""


class UnconfirmedError(Exception):
    """The checker gave up, which says nothing about the claim."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise RefutedError(complaint)


def require_positive(x: arb, complaint: str) -> None:
    if not x > 0:
        raise (RefutedError if x <= 0 else UnconfirmedError)(complaint)
