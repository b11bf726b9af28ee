"""Decides whether a certificate proves its claim. This, and all that it imports, is trusted."""

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.proof.certificate import VERSION, Certificate, FalseCertificateError
from pmlexact.proof.limits import check_provable
from pmlexact.proof.steps import Step, unpack
from pmlexact.support.progress import Progress


def is_certain(profile: Profile, distribution: Distribution) -> bool:
    """Whether the distribution gives the profile probability 1, which needs no proof."""
    one_atom = distribution.atom_count == 1 and not distribution.has_continuous_mass
    return (
        profile.n == 1
        or (profile.symbols == 1 and one_atom)
        or (profile.counts[0] == 1 and distribution.atom_count == 0)
    )


def check(certificate: Certificate, progress: Progress | None = None) -> None:
    """Return only if the certificate, of the present version, proves its claim."""
    assert certificate.version == VERSION
    profile, distribution = certificate.profile, certificate.distribution
    limit, bound = certificate.max_support, certificate.upper_bound
    if limit is not None and (limit < profile.symbols or distribution.support_size() > limit):
        raise FalseCertificateError("the profile or the distribution exceeds the maximum support")
    if certificate.family is not None:
        from pmlexact.proof.families import rules

        if bound is not None:
            raise FalseCertificateError("a family's lemmas prove an optimum, not an upper bound")
        rules.check(profile, certificate.covered_support, distribution, certificate.family)
    elif steps := unpack(certificate.steps):
        _check_cases(certificate, steps, progress)
    elif not (is_certain(profile, distribution) if bound is None else bound >= 1):
        raise FalseCertificateError("the claim needs a proof, and there are no steps")


def _check_cases(certificate: Certificate, steps: list[Step], progress: Progress | None) -> None:
    profile, bound = certificate.profile, certificate.upper_bound
    check_provable(profile, certificate.covered_support)
    if profile.n == 1:
        raise FalseCertificateError("one observation is certain under every distribution")

    from pmlexact.proof.kernel.claim import Claim  # loads numba
    from pmlexact.proof.kernel.replay import first_fault

    claim = Claim(profile, certificate.covered_support, certificate.distribution, bound)
    if bound is not None and not claim.is_at_most(bound):
        raise FalseCertificateError("the distribution exceeds the claimed upper bound")
    if fault := first_fault(claim, steps, progress):
        raise FalseCertificateError(fault)
