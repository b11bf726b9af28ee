"""Best-first search over shapes: how many levels, how many atoms in each, and whether dust."""

import math
from collections.abc import Callable

from pmlexact.core.profile import Profile
from pmlexact.core.progress import Progress
from pmlexact.optimize.candidate import Candidate
from pmlexact.optimize.fit import Block, Fit, OutOfTime, Problem, Start
from pmlexact.optimize.limits import affordable, walk_size
from pmlexact.optimize.moves import Proposal, groupings, neighbours

BEAM = 4
CHEAP_WALK = 5_000


def search(
    profile: Profile,
    max_support: int | None = None,
    deadline: float | None = None,
    progress: Progress | None = None,
) -> Candidate:
    """The likeliest distribution that can be found by `deadline`, a `time.monotonic()` reading."""
    if profile.symbols == 1 or (profile.counts[0] == 1 and max_support is None):
        return Candidate([(1.0, 1)], 0.0, 0.0) if profile.symbols == 1 else Candidate([], 1.0, 0.0)
    return _Search(profile, max_support, progress).run(groupings(profile.counts), deadline)


def improve(profile: Profile, start: Candidate, max_support: int | None = None) -> Candidate:
    """Search from `start`, which need not be sorted, normalised or stationary."""
    state = _Search(profile, max_support, None)
    blocks = [Block(value * profile.n, count) for value, count in start.levels]
    admitted = state.problem.admit(blocks, start.continuous_mass * profile.n)
    if admitted is None or profile.symbols == 1 or profile.counts[0] == 1:
        return search(profile, max_support)
    state.record(state.problem.fit(admitted))
    state.explore()
    return state.candidate()


class _Search:
    def __init__(
        self, profile: Profile, max_support: int | None, progress: Progress | None
    ) -> None:
        self.profile, self.progress = profile, progress
        self.problem = Problem(profile.counts, max_support, None)
        self.champions: dict[object, Fit] = {}  # the best of each family
        self.tried: set[object] = set()
        self.fits = 0
        self.stopped: str | None = None
        self.best: Fit

    def run(self, seeds: list[list[Block]], deadline: float | None) -> Candidate:
        self.record(self.problem.fit(Start(tuple(seeds[0]), 0.0)))
        self.problem.deadline = deadline
        try:
            self.seed(seeds)
            self.explore()
        except OutOfTime:
            self.stopped = "time_limit"
        return self.candidate()

    def seed(self, seeds: list[list[Block]]) -> None:
        """Try ever finer groupings of the counts, while they are cheap or still help."""
        parts, singletons = self.problem.parts, self.problem.singletons
        failures = 0
        for groups in seeds:
            if failures >= 2 and walk_size(parts, [group.atoms for group in groups]) > CHEAP_WALK:
                return
            before = self.best
            self.attempt((groups, 0.0))
            if singletons > 1:
                *head, last = groups
                if (rest := last.atoms - singletons) > 0:
                    head.append(Block((last.mass - singletons) / rest, rest))
                self.attempt((head, singletons))
            failures = failures + 1 if self.best is before else 0

    def explore(self) -> None:
        """Expand the best few families until none of them has an untried neighbour."""
        expanded: set[object] = set()
        while True:
            size = walk_size(self.problem.parts, self.best.point.shape[0])
            ranked = sorted(self.champions.values(), key=lambda fit: -fit.value)
            leaders = [self.best, *ranked[: BEAM if size <= CHEAP_WALK else 2]]
            fit = next((fit for fit in leaders if fit.point.shape not in expanded), None)
            if fit is None:
                return
            expanded.add(fit.point.shape)
            self.attempt((list(fit.point.blocks), fit.point.dust), again=True)
            for proposal in neighbours(fit.point, self.profile.symbols):
                self.attempt(proposal, again=fit is self.best and size <= CHEAP_WALK)

    def attempt(self, proposal: Proposal, again: bool = False) -> None:
        """Fit a proposal, and then find the best number of atoms for its last level."""
        start = self.problem.admit(*proposal)
        if start is None or (start.family in self.tried and not again):
            return
        if not affordable(self.problem.parts, start.shape[0]):
            self.stopped = "size_limit"
            return
        self.tried.add(start.family)
        fits = {start.blocks[-1].atoms: self.record(self.problem.fit(start))}
        first = fits[start.blocks[-1].atoms].point
        templates = {start.blocks[-1].atoms: first if first.shape == start.shape else start}

        def fit_with(atoms: int) -> Fit | None:
            if atoms not in fits:
                nearest = templates[min(templates, key=lambda known: abs(known - atoms))]
                *head, last = nearest.blocks
                resized = self.problem.admit([*head, Block(last.mass / atoms, atoms)], nearest.dust)
                if resized is None or resized.family != start.family:
                    return None
                if not affordable(self.problem.parts, resized.shape[0]):
                    return None
                fits[atoms] = self.record(self.problem.fit(resized))
                if fits[atoms].point.shape == resized.shape:
                    templates[atoms] = fits[atoms].point
            return fits[atoms]

        _peak(fit_with, start.blocks[-1].atoms)

    def record(self, fit: Fit) -> Fit:
        champion = self.champions.get(fit.point.family)
        if champion is None or fit.beats(champion):
            self.champions[fit.point.family] = fit
        if not self.fits or fit.beats(self.best):
            self.best = fit
        self.fits += 1
        if self.progress:
            self.progress("shapes tried", self.fits, None)
        return fit

    def candidate(self) -> Candidate:
        n, point = self.problem.n, self.best.point
        total = sum(block.mass for block in point.blocks) + point.dust
        return Candidate(
            [(block.mean / total, block.atoms) for block in point.blocks],
            point.dust / total,
            self.best.value + total - n * math.log(total) + math.log(self.profile.pattern_count),
            self.stopped,
        )


def _peak(fit_with: Callable[[int], Fit | None], atoms: int) -> None:
    """Visit whole numbers from `atoms` to a local peak, in strides that grow and then shrink."""
    best, stride, direction, growing = fit_with(atoms), 1, 1, True
    while stride and best:
        for sign in (direction, -direction):
            trial = fit_with(atoms + sign * stride) if atoms + sign * stride > 0 else None
            if trial and trial.beats(best):
                best, atoms, direction = trial, atoms + sign * stride, sign
                stride *= 2 if growing else 1
                break
            if growing and stride > 1:
                growing, stride = False, stride // 2
                break
        else:
            stride //= 2
