"""Theorem 2: maximum likelihood competes with every estimator."""

from operator import attrgetter

from flint import fmpq

from pmlexact.lecture.competitions import TERMS, RightSide, compete
from pmlexact.lecture.evidence import Claim, Evidence
from pmlexact.lecture.settings import Settings

THEOREM: RightSide = attrgetter("bound")


def examine(settings: Settings, widening: int = 2, right_side: RightSide = THEOREM) -> Evidence:
    return compete(settings, fmpq(1), widening, right_side)


CLAIM = Claim(
    "theorem-2",
    "Theorem 2: maximum likelihood competes with every estimator",
    "If some estimator errs by more than eps with probability below delta under every law, then "
    "the maximum likelihood (ML) plug-in errs by more than 2 eps with probability below delta "
    "times the number of outcomes.",
    examine,
    terms=TERMS,
    slips=(
        "In case 1 of the proof, the triangle inequality gives 2 eps, misprinted as 2 delta.",
        "Two hypotheses are unstated: the outcomes are finite in number, and the maximum "
        "likelihood is attained. Over discrete distributions of unlimited support it is not "
        "attained for 1,1 or 3,1,1, whose only optima have continuous mass.",
    ),
)
