"""What the solver returns: a distribution, and how much is proved about it."""

from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.likelihood.probability import per_pattern
from pmlexact.numbers import DIGITS, Real, decimal, json_count, number_json, readable, to_sympy
from pmlexact.support.stopping import Stopped

Status = Literal["proven", "best_known"]


@dataclass(frozen=True, repr=False)
class Solution:
    """The PML distribution of a profile, among those on at most `max_support` symbols if given."""

    profile: Profile
    max_support: int | None
    distribution: Distribution
    value: Real
    """The probability of the profile under `distribution`."""
    upper_bound: Real
    """No distribution in the class gives the profile a larger probability."""
    status: Status = "best_known"
    unique: bool | None = None
    """Whether no other distribution ties; None when that is not proved."""
    stopped: Stopped | None = None
    """Why work ended early, such as "time_limit" or "node_budget"."""
    certificate: bytes | None = field(default=None, compare=False)

    @property
    def probability(self) -> Any:
        """The probability of the profile, as a sympy number."""
        return to_sympy(self.value)

    @property
    def pattern_value(self) -> Real:
        """The probability of any one pattern with the profile."""
        return per_pattern(self.profile, self.value)

    def to_json(self, digits: int = DIGITS) -> dict[str, Any]:
        """The public JSON form."""
        return {
            "profile": list(self.profile.counts),
            "n": self.profile.n,
            "max_support": self.max_support and json_count(self.max_support),
            "status": self.status,
            "probability": number_json(self.value, digits),
            "pattern_probability": number_json(self.pattern_value, digits),
            "upper_bound": number_json(self.upper_bound, digits),
            **self.distribution.to_json(digits),
            "unique": self.unique,
            "stopped": self.stopped,
        }

    def _title(self) -> str:
        limit = "" if self.max_support is None else f" on at most {self.max_support} symbols"
        return f"PML of {self.profile}{limit} ({self.status})"

    def __repr__(self) -> str:
        return f"<{self._title()}: {self.distribution}; probability {readable(self.value)}>"

    def _repr_html_(self) -> str:
        distribution = self.distribution
        rows = [(f"{k} atom{'s' * (k > 1)} of", p) for p, k in distribution.levels]
        if distribution.has_continuous_mass:
            rows.append(("continuous mass", distribution.continuous_mass))
        rows.append(("profile probability", self.value))
        if self.status != "proven":
            rows.append(("upper bound", self.upper_bound))
        body = "".join(
            f"<tr><th>{label}</th><td>{escape(readable(value))}</td>"
            f"<td>{decimal(value, 10)}</td></tr>"
            for label, value in rows
        )
        return f"<table><caption>{escape(self._title())}</caption>{body}</table>"
