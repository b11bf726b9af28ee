"""Rigorous bounds on a profile's log-probability under thousands of different atoms.

docs/many-atoms.md proves them, and its sections follow these modules.
"""

from pmlexact.likelihood.many_atoms.atoms import Atoms
from pmlexact.likelihood.many_atoms.bounds import LogBounds, narrowing_bounds

__all__ = ["Atoms", "LogBounds", "narrowing_bounds"]
