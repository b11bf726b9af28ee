"""The untrusted optimiser: a search in floats, then rigorous digits or exact numbers."""

from pmlexact.optimize.best import best_known, value_of
from pmlexact.optimize.bound import upper_bound
from pmlexact.optimize.candidate import Candidate
from pmlexact.optimize.limits import check_size
from pmlexact.optimize.refinement import (
    DEFAULT_EFFORT,
    FULL_EFFORT,
    refine,
    refinement_seconds,
    rounded,
)
from pmlexact.optimize.searching import improve, search

__all__ = [
    "DEFAULT_EFFORT",
    "FULL_EFFORT",
    "Candidate",
    "best_known",
    "check_size",
    "improve",
    "refine",
    "refinement_seconds",
    "rounded",
    "search",
    "upper_bound",
    "value_of",
]
