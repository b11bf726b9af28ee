"""PML can predict symbols that were not seen."""

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.lecture.evidence import Claim, Evidence
from pmlexact.lecture.optimum import CERTIFICATE_TERMS, certified
from pmlexact.lecture.settings import Settings
from pmlexact.likelihood.probability import exact_probability
from pmlexact.results.table import Table

PROFILE = Profile.from_sample("abac")


def examine(settings: Settings, atoms: int = 5) -> Evidence:
    checks = [
        certified(PROFILE, Distribution.uniform(atoms)),
        certified(PROFILE, Distribution.uniform(3), max_support=3),
    ]
    rivals = [Distribution.empirical(PROFILE), *map(Distribution.uniform, range(3, 8))]
    values = [(str(rival), exact_probability(PROFILE, rival)) for rival in rivals]
    rows = [(name, str(value), value) for name, value in values]
    table = Table(
        f"The probability of {PROFILE}",
        ("distribution", "exact", "decimal"),
        rows,
        note="The first row is the empirical distribution. Every uniform law listed beats it, "
        "and the probability peaks at 5 symbols.",
    )
    return Evidence(checks, [table])


CLAIM = Claim(
    "unseen-symbols",
    "PML predicts unseen symbols",
    "The PML of the profile 2,1,1 of abac is uniform on 5 symbols, two more than were seen.",
    examine,
    terms=CERTIFICATE_TERMS,
)
