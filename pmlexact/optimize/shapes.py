"""Best-first search over the shapes of a small sample, with exact likelihoods."""

import math
from collections.abc import Sequence

from pmlexact.core.profile import Profile
from pmlexact.optimize.blocks import Block, Start
from pmlexact.optimize.fit import Fit, SmallProblem
from pmlexact.optimize.limits import MAX_WALK, walk_size
from pmlexact.optimize.line import scan_last_level
from pmlexact.optimize.moves import Proposal, groupings, neighbours, with_unseen
from pmlexact.support.progress import Progress
from pmlexact.support.stopping import Stopped

BEAM, NARROW_BEAM = 4, 2
CHEAP_WALK = 5_000


class SmallSearch:
    """`best` is the likeliest fit so far; `run` improves it."""

    def __init__(
        self, profile: Profile, max_support: int | None, progress: Progress | None
    ) -> None:
        self.profile, self.progress = profile, progress
        self.problem = SmallProblem(profile.counts, max_support)
        self.champions: dict[object, Fit] = {}  # the best of each outline
        self.tried: set[object] = set()
        self.fits = 0
        self.best: Fit
        self.cramped: Fit | None = None  # a leader that had a neighbour too large to try

    def run(self, given: list[Start], deadline: float) -> Stopped | None:
        """Search from the usual starts and the given ones. Raises `OutOfTime` at the deadline."""
        symbols = self.profile.symbols
        self.fit(Start((Block(self.profile.n / symbols, symbols),), 0.0))
        for start in given:
            self.fit(start)
        self.problem.deadline = deadline
        self.seed()
        self.explore()
        return Stopped.SIZE_LIMIT if self.cramped is self.best else None

    def count_last_level(self, start: Start, deadline: float) -> None:
        """Search only over the masses and the number of atoms in the last level."""
        self.fit(start)
        self.problem.deadline = deadline
        scan_last_level(self.problem, start, self.fit, shortfall=lambda _: 0.0, thorough=False)

    def seed(self) -> None:
        """Try ever finer groupings of the counts, while they are cheap or still help."""
        singletons, failures = self.problem.singletons, 0
        for groups in groupings(self.problem.parts):
            if failures >= 2 and self.size(groups) > CHEAP_WALK:
                return
            before = self.best
            self.attempt(([*groups[:-1], with_unseen(groups[-1])], 0.0))
            if singletons > 1:
                *head, last = groups
                if (rest := last.atoms - singletons) > 0:
                    head.append(Block((last.mass - singletons) / rest, rest))
                self.attempt((head, singletons))
            failures = failures + 1 if self.best is before else 0

    def explore(self) -> None:
        """Expand the best few outlines until none of them has an untried neighbour."""
        expanded: set[object] = set()
        while True:
            size = self.size(self.best.point.blocks)
            cheap = size <= CHEAP_WALK
            ranked = sorted(self.champions.values(), key=lambda fit: -fit.value)
            ranked = [f for f in ranked if self.size(f.point.blocks) <= max(4 * size, CHEAP_WALK)]
            leaders = [self.best, *ranked[: BEAM if cheap else NARROW_BEAM]]
            fit = next((fit for fit in leaders if fit.point.shape not in expanded), None)
            if fit is None:
                return
            expanded.add(fit.point.shape)
            self.attempt((list(fit.point.blocks), fit.point.continuous), again=True)
            for proposal in neighbours(fit.point, self.profile.symbols, cheap):
                if fit is self.best and self.size(proposal[0]) > MAX_WALK:
                    self.cramped = fit
                self.attempt(proposal, again=cheap and fit is self.best)
                if not cheap and self.best.point.shape not in expanded:
                    break

    def attempt(self, proposal: Proposal, again: bool = False) -> None:
        """Fit a proposal's family, unless that has been done."""
        start = self.problem.admit(*proposal)
        if start is not None and (again or start.family not in self.tried):
            self.tried.add(start.family)
            scan_last_level(
                self.problem, start, self.fit, self.shortfall, self.size(start.blocks) <= CHEAP_WALK
            )

    def fit(self, start: Start) -> Fit:
        fit = self.problem.fit(start, self.best.value if self.fits else -math.inf)
        champion = self.champions.get(fit.point.outline)
        if champion is None or fit.beats(champion):
            self.champions[fit.point.outline] = fit
        if not self.fits or fit.beats(self.best):
            self.best = fit
        self.fits += 1
        if self.progress:
            self.progress("shapes tried", self.fits, None)
        return fit

    def shortfall(self, fit: Fit) -> float:
        return self.best.value - fit.value

    def size(self, blocks: Sequence[Block]) -> int:
        return walk_size(self.problem.parts, [block.atoms for block in blocks])
