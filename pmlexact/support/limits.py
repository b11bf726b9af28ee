"""The one wording of a refusal for size. Each limit is a constant beside the code it guards."""

import math
from typing import SupportsInt

from pmlexact.support.errors import LimitError

_WRITTEN_IN_FULL_BELOW = 10**7


def about(size: SupportsInt) -> str:
    """A size for a message: 12,345 if it is small, and otherwise 1.2e9, however large."""
    whole = int(size)
    if whole < _WRITTEN_IN_FULL_BELOW:
        return f"{whole:,}"
    exponent = int(math.log10(whole) - math.log10(0.995))  # 9.96e8 is written 1e9
    return f"{round(whole / 10**exponent, 1):g}e{exponent}"


def past_limit(what: str, size: SupportsInt, most: SupportsInt, advice: str = "") -> LimitError:
    """The error for a quantity, named by `what`, that is larger than `most`.

    >>> str(past_limit("the number of digits", 2 * 10**9, 100_000, "Ask for fewer"))
    'the number of digits is 2e9, past the limit of 100,000. Ask for fewer'
    """
    refusal = f"{what} is {about(size)}, past the limit of {about(most)}"
    return LimitError(f"{refusal}. {advice}" if advice else refusal)


def check_limit(what: str, size: SupportsInt, most: SupportsInt, advice: str = "") -> None:
    """Raise `past_limit` if `size` is larger than `most`."""
    if size > most:  # type: ignore[operator]
        raise past_limit(what, size, most, advice)
