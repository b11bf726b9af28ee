"""Replays a certificate. Nothing here searches, and nothing imports the search or the optimiser."""

import os

from pmlexact.likelihood.probability import probability_value
from pmlexact.proof.certificate import Certificate, FalseCertificateError
from pmlexact.proof.kernel.limits import MAX_DEPTH, check_provable, is_certain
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
    if isinstance(certificate, bytes):
        certificate = Certificate.from_bytes(certificate)
    else:
        certificate = Certificate.read(certificate)
    _check(certificate, progress)
    return claimed_solution(certificate)


def _check(certificate: Certificate, progress: Progress | None = None) -> None:
    """Return only if the certificate proves its claim."""
    profile, distribution = certificate.profile, certificate.distribution
    limit, bound = certificate.max_support, certificate.upper_bound
    if limit is not None and (limit < profile.symbols or distribution.support_size() > limit):
        raise FalseCertificateError(f"the profile or the distribution needs over {limit} symbols")
    if is_certain(profile, distribution) and bound is None and not certificate.steps:
        return
    check_provable(profile, certificate.searched_support)
    if profile.n == 1:
        raise FalseCertificateError("one observation is certain under every distribution")
    if bound is not None and not probability_value(profile, distribution) <= bound:
        raise FalseCertificateError("the distribution exceeds the claimed upper bound")
    if bound != 1 or certificate.steps:
        _replay(certificate, progress)


def _replay(certificate: Certificate, progress: Progress | None) -> None:
    from pmlexact.proof.kernel import rules  # loads numba
    from pmlexact.proof.kernel.claim import Claim

    steps = certificate.steps
    claim = Claim(
        certificate.profile,
        certificate.searched_support,
        certificate.distribution,
        certificate.upper_bound,
    )
    open_nodes = [rules.root(claim)]
    for done, step in enumerate(steps, 1):
        if not open_nodes:
            raise FalseCertificateError(f"the proof is over before step {done:,}")
        children = rules.apply(claim, open_nodes.pop(), step)
        if children is None:
            raise FalseCertificateError(f"step {done:,} (rule {step[0]}) does not hold")
        open_nodes.extend(reversed(children))
        if len(open_nodes) > MAX_DEPTH:
            raise FalseCertificateError(f"step {done:,} leaves over {MAX_DEPTH:,} cases open")
        if progress and done % 1000 == 0:
            progress("replaying steps", done, len(steps))
    if open_nodes:
        raise FalseCertificateError("the steps end with cases still open")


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
