"""`verify()`: from a certificate to the solution that it establishes."""

import os
from dataclasses import replace

from pmlexact.likelihood.probability import probability_value
from pmlexact.proof.certificate import VERSION, Certificate
from pmlexact.proof.steps import NO_STEPS, unpack
from pmlexact.proof.validity import check
from pmlexact.results.solution import Solution
from pmlexact.support.progress import Progress


def verify(
    certificate: Certificate | bytes | str | os.PathLike[str], progress: Progress | None = None
) -> Solution:
    """The solution that a certificate (an object, its bytes or its path) establishes.

    Raises `FalseCertificateError` if it does not prove its claim, `InputError` if it is unreadable.
    """
    if isinstance(certificate, Certificate):
        certificate = certificate.to_bytes()  # so that what is checked is what a file would hold
    read = Certificate.from_bytes if isinstance(certificate, bytes) else Certificate.read
    current = upgraded(read(certificate), progress)  # type: ignore[arg-type]
    check(current, progress)
    return claimed_solution(current)


def upgraded(certificate: Certificate, progress: Progress | None = None) -> Certificate:
    """The same claim in the present version. Only the steps come from the untrusted converter."""
    if certificate.version == VERSION:
        return certificate
    steps = NO_STEPS
    if unpack(certificate.steps):
        from pmlexact.proof.version1.conversion import converted_steps

        steps = converted_steps(certificate, progress)
    return replace(certificate, steps=steps, version=VERSION)


def claimed_solution(certificate: Certificate) -> Solution:
    """The solution that the certificate stands for, once it is known to hold."""
    profile, limit, bound = certificate.profile, certificate.max_support, certificate.upper_bound
    value = probability_value(profile, certificate.distribution)
    return Solution(
        profile,
        limit,
        certificate.distribution,
        value,
        upper_bound=value if bound is None else bound,
        status="proven" if bound is None else "best_known",
        unique=(profile.n > 1 or limit == 1) if bound is None else None,
        certificate=certificate.to_bytes(),
    )
