"""What the solver returns: a distribution, and how much is proved about it."""

from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.likelihood.probability import per_pattern
from pmlexact.numbers import (
    DIGITS,
    Real,
    json_count,
    logarithm,
    number_json,
    number_text,
    readable,
    to_sympy,
)
from pmlexact.results.plot import figure
from pmlexact.support.stopping import Stopped
from pmlexact.support.text import html_table, shortened

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Status = Literal["proven", "best_known"]
_TABLE_DIGITS = 10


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
    def log_value(self) -> Real:
        """The natural logarithm of `value`."""
        return logarithm(self.value)

    @property
    def log_probability(self) -> Any:
        """The natural logarithm of the probability, as a sympy number. It never underflows."""
        return to_sympy(self.log_value)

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
            "log_probability": number_json(self.log_value, digits),
            "pattern_probability": number_json(self.pattern_value, digits),
            "upper_bound": number_json(self.upper_bound, digits),
            **self.distribution.to_json(digits),
            "unique": self.unique,
            "stopped": self.stopped,
        }

    def plot(self) -> "Figure":
        """The distribution beside the empirical one, in a matplotlib figure."""
        return figure(self)

    def _title(self) -> str:
        limit = "" if self.max_support is None else f" on at most {self.max_support} symbols"
        return f"PML of {shortened(self.profile)}{limit} ({self.status})"

    def __repr__(self) -> str:
        return f"<{self._title()}: {self.distribution}; probability {readable(self.value)}>"

    def _repr_html_(self) -> str:
        show = partial(number_text, digits=_TABLE_DIGITS)
        rows = [*self.distribution.rows(show), ("profile probability", show(self.value))]
        if self.status != "proven":
            rows.append(("upper bound", show(self.upper_bound)))
        return html_table(rows, caption=self._title())
