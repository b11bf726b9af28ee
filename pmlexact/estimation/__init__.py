"""Estimators of symmetric properties, and their exact risks."""

from pmlexact.estimation.curves import RiskCurves
from pmlexact.estimation.differences import bounded_difference, mcdiarmid_bound
from pmlexact.estimation.estimators import (
    LinearEstimator,
    Rule,
    good_toulmin,
    miller_madow,
    pml_plugin,
    sml_plugin,
)
from pmlexact.estimation.experiment import Experiment
from pmlexact.estimation.failure import Bounds
from pmlexact.estimation.polynomials import best_polynomial
from pmlexact.estimation.risk import Risk
from pmlexact.estimation.targets import DistanceToUniformity, Entropy, SupportCoverage, SupportSize
from pmlexact.estimation.weights import profile_law
from pmlexact.estimation.worst_case import WorstCase, grid, sample_complexity, zipf

__all__ = [
    "Bounds",
    "DistanceToUniformity",
    "Entropy",
    "Experiment",
    "LinearEstimator",
    "Risk",
    "RiskCurves",
    "Rule",
    "SupportCoverage",
    "SupportSize",
    "WorstCase",
    "best_polynomial",
    "bounded_difference",
    "good_toulmin",
    "grid",
    "mcdiarmid_bound",
    "miller_madow",
    "pml_plugin",
    "profile_law",
    "sample_complexity",
    "sml_plugin",
    "zipf",
]
