"""Exact profile probabilities and profile maximum likelihood (PML) distributions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pmlexact.support.release import RELEASE

if TYPE_CHECKING:
    from pmlexact.core.distribution import Distribution
    from pmlexact.core.partitions import profile_count, profiles
    from pmlexact.core.polynomial import power_sum_polynomial, profile_polynomial
    from pmlexact.core.profile import Profile
    from pmlexact.likelihood.enclosure import log_probability_bounds, probability_enclosure
    from pmlexact.likelihood.probability import sequence_probability
    from pmlexact.numbers import Algebraic, decimal
    from pmlexact.proof.certificate import Certificate, FalseCertificateError
    from pmlexact.proof.verifier import verify
    from pmlexact.readers import read_counts, read_fingerprint, read_sample
    from pmlexact.results.solution import Solution
    from pmlexact.solve import pml, prove
    from pmlexact.support.errors import InputError, LimitError, UndecidedError
    from pmlexact.workbench.divergence import profile_divergence
    from pmlexact.workbench.maximum import maximize
    from pmlexact.workbench.optima import atlas_table, shtarkov_bounds, shtarkov_sum
    from pmlexact.workbench.probability import pattern_probability, profile_probability

__version__ = RELEASE
__all__ = [
    "Algebraic",
    "Certificate",
    "Distribution",
    "FalseCertificateError",
    "InputError",
    "LimitError",
    "Profile",
    "Solution",
    "UndecidedError",
    "atlas_table",
    "decimal",
    "log_probability_bounds",
    "maximize",
    "pattern_probability",
    "pml",
    "power_sum_polynomial",
    "probability_enclosure",
    "profile_count",
    "profile_divergence",
    "profile_polynomial",
    "profile_probability",
    "profiles",
    "prove",
    "read_counts",
    "read_fingerprint",
    "read_sample",
    "sequence_probability",
    "shtarkov_bounds",
    "shtarkov_sum",
    "verify",
]

# Names load on first use, so that a small command starts without sympy or numba.
_MODULES = {
    "core.distribution": ["Distribution"],
    "core.partitions": ["profile_count", "profiles"],
    "core.polynomial": ["power_sum_polynomial", "profile_polynomial"],
    "core.profile": ["Profile"],
    "likelihood.enclosure": ["log_probability_bounds", "probability_enclosure"],
    "likelihood.probability": ["sequence_probability"],
    "numbers": ["Algebraic", "decimal"],
    "proof.certificate": ["Certificate", "FalseCertificateError"],
    "proof.verifier": ["verify"],
    "readers": ["read_counts", "read_fingerprint", "read_sample"],
    "results.solution": ["Solution"],
    "solve": ["pml", "prove"],
    "support.errors": ["InputError", "LimitError", "UndecidedError"],
    "workbench.divergence": ["profile_divergence"],
    "workbench.maximum": ["maximize"],
    "workbench.optima": ["atlas_table", "shtarkov_bounds", "shtarkov_sum"],
    "workbench.probability": ["pattern_probability", "profile_probability"],
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
