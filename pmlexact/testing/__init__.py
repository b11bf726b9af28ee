"""Ground truth for other implementations: vectors, a grader, and helpers for test suites.

The hypothesis strategies are in `pmlexact.testing.strategies`.
"""

from pmlexact.testing.assertions import (
    assert_pml,
    assert_probability,
    pml_params,
    probability_params,
)
from pmlexact.testing.grader.grading import grade
from pmlexact.testing.grader.grading_evaluators import grade_evaluator
from pmlexact.testing.grader.programs import Command, Function
from pmlexact.testing.grader.report import Report
from pmlexact.testing.vectors.files import vectors, vectors_csv, vectors_schema

__all__ = [
    "Command",
    "Function",
    "Report",
    "assert_pml",
    "assert_probability",
    "grade",
    "grade_evaluator",
    "pml_params",
    "probability_params",
    "vectors",
    "vectors_csv",
    "vectors_schema",
]
