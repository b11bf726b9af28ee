"""How well the profile of a sample tells two distributions apart."""

import math
from typing import Any

from flint import arb

from pmlexact.core.distribution import Distribution
from pmlexact.core.properties import logarithm_base
from pmlexact.estimation.weights import profile_law
from pmlexact.numbers import Computed, combine, from_nats, logarithm, rough, to_sympy

MAX_CLOSED_FORM_TERMS = 30  # each logarithm more makes the formula unreadable, and slower


def profile_divergence(first: Distribution, second: Distribution, n: int, base: Any = 2) -> Any:
    """The Kullback-Leibler divergence D(first || second) between the laws of the profile of n.

    It is a sympy number: in bits, or in nats with `base="e"`.

    >>> profile_divergence(["1"], Distribution.uniform(2), 3)
    2
    """
    base = logarithm_base(base)
    ours, theirs = profile_law(first, n), profile_law(second, n)
    if not ours.keys() <= theirs.keys():
        return to_sympy(math.inf)
    pairs = [(p, theirs[profile]) for profile, p in ours.items() if p != theirs[profile]]
    if len(pairs) <= MAX_CLOSED_FORM_TERMS:
        return to_sympy(combine((p, logarithm(p / q, base)) for p, q in pairs))

    def in_nats(bits: int) -> arb:
        balls = ((rough(p, bits), rough(q, bits)) for p, q in pairs)
        return sum((p * (p / q).log() for p, q in balls), arb(0))

    return to_sympy(from_nats(Computed(in_nats), base))
