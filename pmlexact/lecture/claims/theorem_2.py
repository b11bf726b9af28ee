"""Theorem 2: maximum likelihood competes with every estimator."""

from operator import attrgetter

from flint import fmpq

from pmlexact.lecture.competitions import RightSide, compete
from pmlexact.lecture.evidence import Claim, Evidence
from pmlexact.lecture.settings import Settings

THEOREM: RightSide = attrgetter("bound")


def examine(settings: Settings, widening: int = 2, right_side: RightSide = THEOREM) -> Evidence:
    return compete(settings, fmpq(1), widening, right_side)


CLAIM = Claim(
    "theorem-2",
    "If some estimator errs by more than eps with probability below delta under every law, then "
    "the maximum likelihood (ML) plug-in errs by more than 2 eps with probability below delta "
    "times the number of outcomes.",
    examine,
    slips=(
        "The proof writes 2 delta for 2 eps.",
        "The theorem needs finitely many outcomes, and a maximiser. The profiles 1,1 and 3,1,1 "
        "have none unless continuous mass is allowed or the alphabet is fixed.",
    ),
)
