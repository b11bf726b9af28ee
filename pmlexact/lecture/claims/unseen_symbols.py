"""PML can predict symbols that were not seen."""

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.lecture.evidence import Claim, Evidence, Table
from pmlexact.lecture.optimum import certified
from pmlexact.lecture.settings import Settings
from pmlexact.likelihood.probability import exact_probability

PROFILE = Profile.from_sample("abac")


def examine(settings: Settings, atoms: int = 5) -> Evidence:
    checks = [
        certified(PROFILE, Distribution.uniform(atoms)),
        certified(PROFILE, Distribution.uniform(3), max_support=3),
    ]
    rivals = [Distribution.empirical(PROFILE), *map(Distribution.uniform, range(3, 8))]
    values = [(str(rival), exact_probability(PROFILE, rival)) for rival in rivals]
    rows = [(name, str(value), value) for name, value in values]
    table = Table(f"The probability of {PROFILE}", ("distribution", "exact", "decimal"), rows)
    return Evidence(checks, [table])


CLAIM = Claim(
    "unseen-symbols",
    "The PML of the profile 2,1,1 of abac is uniform on 5 symbols, two more than were seen.",
    examine,
)
