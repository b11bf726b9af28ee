"""Exact binomial tails."""

from typing import Any

from flint import fmpq, fmpz


def binomial_tail(trials: int, chance: fmpq, least: int) -> fmpq:
    """The probability of at least `least` successes."""
    return fmpq(tail_weight(trials, chance.p, chance.q - chance.p, least), chance.q**trials)


def tail_weight(trials: int, success: Any, failure: Any, least: int) -> Any:
    """The terms of (success + failure)^trials in which `success` has a power of `least` or more."""
    if least > trials:
        return 0
    # Horner's rule in `success`, from all trials succeeding down to `least` of them.
    tail, ways, failures = fmpz(0), fmpz(1), fmpz(1)
    for successes in range(trials, least - 1, -1):
        tail = tail * success + ways * failures
        ways = ways * successes // (trials - successes + 1)
        failures = failures * failure
    return tail * success**least
