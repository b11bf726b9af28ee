"""Finds a candidate in floats, refines it, and makes it exact."""

from pmlexact.optimize.bound import upper_bound
from pmlexact.optimize.candidate import Candidate
from pmlexact.optimize.limits import check_size
from pmlexact.optimize.refinement import FULL_EFFORT, refine, refinement_seconds, rounded
from pmlexact.optimize.shapes import improve, search

__all__ = [
    "FULL_EFFORT",
    "Candidate",
    "check_size",
    "improve",
    "refine",
    "refinement_seconds",
    "rounded",
    "search",
    "upper_bound",
]
