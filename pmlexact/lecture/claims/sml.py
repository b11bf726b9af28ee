"""The empirical distribution maximises the probability of the sequence."""

from collections.abc import Callable, Iterator, Sequence
from math import prod
from typing import Any

from flint import fmpq

from pmlexact.core.partitions import profiles_up_to
from pmlexact.estimation import grid
from pmlexact.lecture.evidence import Claim, Evidence, check
from pmlexact.lecture.settings import Settings

DENOMINATOR = 12

Maximiser = Callable[[Sequence[Any]], list[Any]]


def empirical(counts: Sequence[Any]) -> list[Any]:
    return [count / sum(counts) for count in counts]


def examine(settings: Settings, maximiser: Maximiser = empirical) -> Evidence:
    size, largest = settings.alphabet, settings.up_to
    checks = [
        check(
            "The log-likelihood is concave, and stationary on the simplex at the claimed point",
            f"symbolic positive counts on 2 to {size} symbols",
            (fault for symbols in range(2, size + 1) for fault in _calculus(symbols, maximiser)),
        ),
        check(
            f"No distribution in multiples of 1/{DENOMINATOR} makes the sequence likelier",
            f"every sequence with n <= {largest} on {size} symbols, exactly",
            _better_points(size, largest, maximiser),
        ),
    ]
    return Evidence(checks)


def _calculus(symbols: int, maximiser: Maximiser) -> Iterator[str]:
    import sympy

    counts = sympy.symbols(f"N1:{symbols + 1}", positive=True)
    atoms = sympy.symbols(f"p1:{symbols + 1}", positive=True)
    likelihood: Any = sum(count * sympy.log(p) for count, p in zip(counts, atoms, strict=True))
    point = dict(zip(atoms, maximiser(counts), strict=True))
    hessian = sympy.hessian(likelihood, atoms)
    if not (hessian.is_diagonal() and all(entry.is_negative for entry in hessian.diagonal())):
        yield f"on {symbols} symbols the Hessian is not negative definite"
    if sympy.cancel(sum(point.values())) != 1:
        yield f"on {symbols} symbols the point does not sum to 1"
    slopes = {sympy.cancel(likelihood.diff(p).subs(point)) for p in atoms}
    if len(slopes) > 1:
        yield f"on {symbols} symbols the partial derivatives differ"


def _better_points(size: int, largest: int, maximiser: Maximiser) -> Iterator[str]:
    # Pairing larger counts with larger atoms is best, so sorted points stand for all orders.
    points: list[Any] = grid(size, DENOMINATOR)
    rivals: list[Any] = [(p, [*map(fmpq, p.probabilities), *[0] * size]) for p in points]
    for profile in profiles_up_to(largest, size):
        counts = profile.counts
        claimed = prod(map(pow, maximiser(list(map(fmpq, counts))), counts))
        for rival, atoms in rivals:
            if (value := prod(map(pow, atoms, counts))) > claimed:
                yield f"counts {profile}: {rival} gives {value}, more than {claimed}"


CLAIM = Claim(
    "sml",
    "The empirical distribution makes the sequence likeliest",
    "The empirical distribution, count over n, maximises the probability of the sequence.",
    examine,
)
