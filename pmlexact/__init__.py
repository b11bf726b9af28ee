"""Exact profile probabilities and profile maximum likelihood (PML) distributions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pmlexact.core.distribution import Distribution
    from pmlexact.core.partitions import profile_count, profiles
    from pmlexact.core.polynomial import power_sum_polynomial, profile_polynomial
    from pmlexact.core.profile import Profile
    from pmlexact.likelihood.many_atoms import log_probability_bounds
    from pmlexact.likelihood.probability import (
        pattern_probability,
        probability_enclosure,
        profile_probability,
        sequence_probability,
    )
    from pmlexact.numbers.algebraic import Algebraic
    from pmlexact.numbers.real import decimal
    from pmlexact.proof.attempt import prove
    from pmlexact.proof.certificate import Certificate, FalseCertificateError
    from pmlexact.proof.verifier import verify
    from pmlexact.readers import read_counts, read_fingerprint, read_sample
    from pmlexact.results.solution import Solution
    from pmlexact.solve import pml
    from pmlexact.support.errors import InputError, LimitError

__version__ = "0.1.0"
__all__ = [
    "Algebraic",
    "Certificate",
    "Distribution",
    "FalseCertificateError",
    "InputError",
    "LimitError",
    "Profile",
    "Solution",
    "decimal",
    "log_probability_bounds",
    "pattern_probability",
    "pml",
    "power_sum_polynomial",
    "probability_enclosure",
    "profile_count",
    "profile_polynomial",
    "profile_probability",
    "profiles",
    "prove",
    "read_counts",
    "read_fingerprint",
    "read_sample",
    "sequence_probability",
    "verify",
]

# Names load on first use, so that a small command starts without sympy or numba.
_MODULES = {
    "readers": ["read_counts", "read_fingerprint", "read_sample"],
    "numbers.algebraic": ["Algebraic"],
    "core.distribution": ["Distribution"],
    "support.errors": ["InputError", "LimitError"],
    "core.partitions": ["profile_count", "profiles"],
    "core.polynomial": ["power_sum_polynomial", "profile_polynomial"],
    "likelihood.probability": [
        "pattern_probability",
        "probability_enclosure",
        "profile_probability",
        "sequence_probability",
    ],
    "likelihood.many_atoms": ["log_probability_bounds"],
    "core.profile": ["Profile"],
    "numbers.real": ["decimal"],
    "results.solution": ["Solution"],
    "proof.attempt": ["prove"],
    "proof.certificate": ["Certificate", "FalseCertificateError"],
    "proof.verifier": ["verify"],
    "solve": ["pml"],
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
