"""The whole check (docs/certificates.md, "What a checker does")."""

import threading
from dataclasses import dataclass
from typing import Literal

import numpy as np
from flint import arb, ctx, fmpq

from .claim import Claim
from .errors import RefutedError, UnconfirmedError, require, require_positive
from .families import FAMILIES
from .reading import Certificate, expect, read
from .tree import Progress, Tree

BITS = 256
DIGITS = 15
MAX_N = 32
MAX_SUPPORT = 1_000_000

_precision_lock = threading.RLock()  # python-flint has one precision for the whole process


@dataclass(frozen=True)
class Established:
    """What a confirmed file proves. Each decimal is right to within one unit in its last digit."""

    profile: tuple[int, ...]
    max_support: int | None
    upper_bound: str | None  # an exact fraction; None if the distribution is optimal
    levels: tuple[tuple[str, int], ...]  # each probability, descending, and its count of atoms
    continuous_mass: str
    probability: str

    @property
    def optimal(self) -> bool:
        return self.upper_bound is None


@dataclass(frozen=True)
class Result:
    status: Literal["confirmed", "false", "unconfirmed"]
    reason: str
    established: Established | None = None


def _check_proof(certificate: Certificate, claim: Claim, progress: Progress) -> str:
    """Returns what kind of proof was confirmed."""
    profile, limit, bound = certificate.profile, certificate.max_support, certificate.upper_bound
    if limit is not None:
        inside = len(profile) <= limit and claim.atoms <= limit and not claim.continuous
        require(inside, "the claim is outside its class")
    max_support = None if certificate.among_all else limit
    if certificate.steps is None:
        require(bound is None, "a family proves no upper bound")
        FAMILIES[certificate.proof["family"]](claim, max_support, certificate.proof)
        return f"by the family {certificate.proof['family']}"
    if not certificate.steps:
        one_symbol = len(profile) == 1 and claim.counts == [1]
        certain = claim.n == 1 or one_symbol or (profile[0] == 1 and not claim.atoms)
        require(certain if bound is None else bound >= 1, "the claim needs steps, and has none")
        return "as no probability exceeds 1"
    require(claim.n >= 2, "a proof by cases needs two draws")
    expect(claim.n <= MAX_N, f"a proof by cases is limited to n <= {MAX_N}")
    expect((max_support or 0) <= MAX_SUPPORT, f"max_support is limited to {MAX_SUPPORT:,}")
    # A bound is cut off where no probability lies, to keep it in the range of floats.
    target = claim.probability if bound is None else arb(min(max(bound, fmpq(0)), fmpq(2)))
    tree = Tree(certificate.steps, claim, max_support, target)
    if bound is None:
        require(not claim.probability.is_zero(), "the distribution cannot show the profile")
        require(claim.stationary, "the distribution is not stationary (Lemma 2)")
        gains = claim.atoms != max_support and claim.slope_at_zero > 0
        require(not gains, "a new small atom would make the profile likelier (Lemma 2)")
    elif not (excess := claim.excess_over(bound)).is_zero():
        require_positive(-excess, "the distribution is not seen to be within its upper bound")
    tree.check(progress)
    return f"by {len(tree.steps)} steps, and {tree.own_cuts} cuts of the checker's own"


def _establish(certificate: Certificate, claim: Claim) -> Established:
    digits = [x.str(DIGITS, radius=False) for x in (*claim.values, claim.probability)]
    return Established(
        certificate.profile,
        certificate.max_support,
        None if certificate.upper_bound is None else str(certificate.upper_bound),
        tuple((x, count) for x, count in zip(digits, claim.counts, strict=False) if count),
        digits[-2] if claim.continuous else "0",
        digits[-1],
    )


def check(data: bytes, progress: Progress | None = None) -> Result:
    """Check a certificate's bytes, or raise UnreadableError.

    A proof by cases calls `progress(steps_done, steps)` from time to time.
    """
    certificate = read(data)
    bits = BITS + 2 * sum(certificate.profile).bit_length()
    with _precision_lock, ctx.workprec(bits), np.errstate(all="ignore"):
        try:
            claim = Claim(certificate.profile, certificate.distribution)
            how = _check_proof(certificate, claim, progress or (lambda done, total: None))
            return Result("confirmed", how, _establish(certificate, claim))
        except RefutedError as error:
            return Result("false", str(error))
        except UnconfirmedError as error:
            return Result("unconfirmed", str(error))
