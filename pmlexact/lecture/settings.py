"""The ranges and parameters of a run, which a user may change."""

from dataclasses import dataclass
from typing import Any

from pmlexact.estimation.experiment import Experiment
from pmlexact.numbers import chance, non_negative, to_rational, whole_number
from pmlexact.support.limits import check_limit
from pmlexact.support.progress import Progress

# Each whole-number setting, with its least and its largest value.
RANGES = {
    "alphabet": (2, 10),
    "up_to": (1, 20),
    "sequences_to": (1, 12),
    "enumerate_to": (1, 120),
    "bounds_to": (2, 100_000),
    "code_to": (1, 50),
    "blocks_to": (1, 2_000),
}
MAX_SEQUENCES = 5 * 10**6


def _quiet(label: str, done: int, total: int | None) -> None:
    """Reports no progress."""


@dataclass(frozen=True)
class Settings:
    alphabet: int = 6
    """The number of symbols in the checks on profiles."""
    up_to: int = 14
    """The largest n at which PML plug-ins are computed."""
    sequences_to: int = 6
    """The largest n at which every sequence is listed."""
    enumerate_to: int = 70
    """The largest n at which every profile is visited."""
    bounds_to: int = 10_000
    """The largest n at which p(n) is compared with its bounds, besides 10^9."""
    code_to: int = 30
    """The largest n at which every profile is encoded and decoded."""
    blocks_to: int = 200
    """The most blocks in the median trick."""
    eps: Any = "1/2"
    """The accuracy: in bits for entropy, and in its own unit for `experiment`."""
    delta: Any = None
    """The failure probability for `experiment` (its own by default) and Theorem 4 (1/10)."""
    beta: Any = "1/2"
    """The share of the maximum likelihood that approximate ML must reach."""
    experiment: Experiment | None = None
    progress: Progress = _quiet

    def __post_init__(self) -> None:
        eps = non_negative(to_rational(self.eps), "eps")
        values: dict[str, Any] = {"eps": eps, "beta": chance(self.beta, "beta")}
        if self.delta is not None:
            values["delta"] = chance(self.delta, "delta")
        for name, (least, most) in RANGES.items():
            label = name.replace("_", "-")
            values[name] = whole_number(getattr(self, name), label, least)
            check_limit(label, values[name], most)
        sequences = values["alphabet"] ** values["sequences_to"]
        advice = "Lower alphabet or sequences-to"
        check_limit("the number of sequences", sequences, MAX_SEQUENCES, advice)
        vars(self).update(values)
