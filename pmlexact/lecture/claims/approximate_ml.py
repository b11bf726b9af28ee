"""Theorem 2 for a law that only comes near the maximum likelihood."""

from pmlexact.lecture.claims.theorem_2 import THEOREM
from pmlexact.lecture.competitions import TERMS, RightSide, compete
from pmlexact.lecture.evidence import Claim, Evidence
from pmlexact.lecture.settings import Settings


def examine(settings: Settings, right_side: RightSide = THEOREM) -> Evidence:
    return compete(settings, settings.beta, 2, right_side)


CLAIM = Claim(
    "approximate-ml",
    "Approximate maximum likelihood is enough",
    "Theorem 2 also holds for any law whose likelihood is at least beta times the maximum, with "
    "the bound divided by beta.",
    examine,
    terms=TERMS,
)
