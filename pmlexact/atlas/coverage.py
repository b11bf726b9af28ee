"""Which cases an atlas holds. The size of the shipped one is stated here alone."""

from typing import NamedTuple

from pmlexact.core.profile import Profile

SHIPPED_UP_TO = 20
BOUNDED_UP_TO = 14  # the largest n with certificates for limits on the support
LARGEST_MAX_SUPPORT = 6


class Coverage(NamedTuple):
    up_to: int
    bounded_up_to: int

    @classmethod
    def of_build(cls, up_to: int) -> "Coverage":
        return cls(up_to, min(up_to, BOUNDED_UP_TO))

    def max_supports(self, profile: Profile) -> range:
        """The limits on the support that are covered, whatever the optimum."""
        is_bounded = profile.n <= self.bounded_up_to
        return range(profile.symbols, LARGEST_MAX_SUPPORT + 1 if is_bounded else 0)

    def __str__(self) -> str:
        return (
            f"n <= {self.up_to}, with any limit on the support that the optimum fits, and limits "
            f"up to {LARGEST_MAX_SUPPORT} for n <= {self.bounded_up_to}"
        )


def case_name(profile: Profile, max_support: int | None) -> str:
    return str(profile) if max_support is None else f"{profile} on at most {max_support}"
