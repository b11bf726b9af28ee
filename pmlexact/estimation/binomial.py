"""Exact binomial tails."""

from typing import Any

from flint import fmpq, fmpz


def binomial_tail(trials: int, chance: Any, least: int) -> Any:
    """The probability of at least `least` successes, for a rational or algebraic chance."""
    if least > trials:
        return fmpq(0)
    success, scale = (chance.p, chance.q) if isinstance(chance, fmpq) else (chance, fmpz(1))
    failure = scale - success
    # Horner's rule in `success`, from all trials succeeding down to `least` of them.
    tail, ways, failures = fmpz(0), fmpz(1), fmpz(1)
    for successes in range(trials, least - 1, -1):
        tail = tail * success + ways * failures
        ways = ways * successes // (trials - successes + 1)
        failures = failures * failure
    return tail * success**least * fmpq(1, scale**trials)
