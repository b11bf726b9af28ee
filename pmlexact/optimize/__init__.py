"""Finds a candidate in floats, refines it, and makes it exact."""

from pmlexact.optimize.candidate import Candidate
from pmlexact.optimize.refinement import refine
from pmlexact.optimize.shapes import improve, search

__all__ = ["Candidate", "improve", "refine", "search"]
