"""Checks a claimed PML distribution against a replayed certificate."""

from collections.abc import Iterator

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.lecture.evidence import Check, check
from pmlexact.likelihood.probability import exact_probability
from pmlexact.numbers import readable

CERTIFICATE_TERMS = (
    ("continuous mass", "Probability spread so thinly that each draw from it is a new symbol."),
    (
        "certificate",
        "A stored proof that no other distribution does better. Replaying it checks each step.",
    ),
)


def certified(profile: Profile, claimed: Distribution, max_support: int | None = None) -> Check:
    value = exact_probability(profile, claimed)

    def objections() -> Iterator[str]:
        from pmlexact.atlas import verify_shipped
        from pmlexact.proof.certificate import FalseCertificateError

        try:
            solution = verify_shipped(profile, max_support)
        except FalseCertificateError as error:
            yield f"the shipped certificate is rejected: {error}"
            return
        if solution.status != "proven":
            yield "the certificate proves no optimum"
        if max_support is not None and claimed.support_size() > max_support:
            yield f"{claimed} has more than {max_support} symbols"
        if solution.value != value:
            yield f"{solution.distribution} gives {readable(solution.value)}"

    rivals = "all distributions, continuous mass included"
    if max_support is not None:
        rivals = f"all distributions on at most {max_support} symbols"
    return check(
        f"The PML of {profile} is {claimed}, with probability {readable(value)}",
        f"{rivals}, by replaying a certificate",
        objections(),
    )
