"""A proof by cases: the walk down its tree, and subdivision where an enclosure is too wide."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

import numpy as np
from flint import arb

from .boxes import MASS, SHARE, SPREAD, TAIL, WINDOW, Z1, Z2, Batch, Facts, Node
from .claim import Claim
from .conditions import Conditions
from .errors import RefutedError, UnconfirmedError
from .interval import Array, Interval
from .reading import read_tree
from .rules import Condition, MisfitError, Rules, halves
from .weight import CONTINUOUS, Weight

Progress = Callable[[int, int], None]

NODES_AT_ONCE = 2_000
WAITING_TASKS = 20_000
BATCH_FLOATS = 2**20  # roughly, in the largest array of a batch
MAX_NODE_FLOATS = 2**24
SUBDIVIDED_AT_ONCE = 64
MAX_OWN_CUTS = 300  # under one step
CUTS_BEFORE_DOUBT = 12
RIVALS, CLIMBS = 3, 40


class Task(NamedTuple):
    position: int  # of its step
    node: Node
    condition: Condition


class Tree:
    def __init__(self, text: str, claim: Claim, max_support: int | None, target: arb) -> None:
        self.steps, self.after = read_tree(text)
        self.claim, self.target, self.own_cuts = claim, target, 0
        self.facts = Facts(claim.profile, max_support)
        self.rules, self.conditions = Rules(self.facts), Conditions(claim, target)

    def check(self, progress: Progress) -> None:
        """Shrink many nodes at a time, and let their conditions wait for others of their kind."""
        waiting, tasks, done = [(0, self.rules.root)], list[Task](), 0
        while waiting:
            taken, waiting = waiting[-NODES_AT_ONCE:], waiting[:-NODES_AT_ONCE]
            shrunk = self.facts.shrink([node for _, node in taken])
            for (position, _), node in zip(taken, shrunk, strict=True):
                if node is None:
                    done += self.after[position] - position
                    continue
                try:
                    conditions, children = self.rules.apply(node, self.steps[position])
                except MisfitError:
                    if position == 0:  # which certainly has a maximiser
                        raise RefutedError("the first step does not fit the root") from None
                    self._give_up(position, [node], "does not fit its node")
                tasks += [Task(position, node, condition) for condition in conditions]
                done, position = done + 1, position + 1
                for child in children:
                    if child is None or (child.box.lo > child.box.hi).any():
                        done += self.after[position] - position
                    else:
                        waiting.append((position, child))
                    position = self.after[position]
            if len(tasks) > WAITING_TASKS or not waiting:
                failed = [
                    x for x, excess in zip(tasks, self._test(tasks), strict=True) if excess >= 0
                ]
                for start in range(0, len(failed), SUBDIVIDED_AT_ONCE):
                    self._subdivide(failed[start : start + SUBDIVIDED_AT_ONCE])
                tasks = []
                progress(done, len(self.steps))

    def _test(self, tasks: Sequence[Task]) -> Array:
        """The excess of each task, which is never NaN."""
        groups, ring = defaultdict(list), self.conditions.ring
        for row, (_, node, condition) in enumerate(tasks):
            groups[condition.test, condition.shared, tuple(x[0] for x in node.layout)].append(row)
        excess = np.full(len(tasks), np.inf)
        for (test, shared, kinds), rows in groups.items():
            corners = 2 ** (len(kinds) + kinds.count(WINDOW) + 3 * (test == "difference"))
            floats = (corners + 8) * ring.dimension * (ring.n if test == "piece" else 1)
            floats += 2 * ring.dimension**2 + 16 * len(ring.monomials)
            if floats > MAX_NODE_FLOATS and kinds[-1] == TAIL:
                self._give_up(tasks[rows[0]].position, [], "needs too much memory")
            size = max(BATCH_FLOATS // floats, 1)
            for part in (rows[start : start + size] for start in range(0, len(rows), size)):
                batch = Batch.of([tasks[row].node for row in part])
                numbers = np.array([tasks[row].condition.numbers for row in part], dtype=float)
                try:
                    excess[part] = getattr(self.conditions, test)(batch, numbers, *shared)
                except MisfitError:
                    position, node, _ = tasks[part[0]]
                    self._give_up(position, [node], "does not fit its node")
        return np.where(np.isnan(excess), np.inf, excess)

    def _subdivide(self, failed: list[Task]) -> None:
        """Try halving each node in each of its numbers, and keep the cut that helps most."""
        cuts = Counter[int]()
        while failed:
            # The steps with the most cuts go first, so that a false one soon runs out of them.
            failed.sort(key=lambda task: (-cuts[task.position], task.position))
            taken = self._may_hold_maximiser(failed[:SUBDIVIDED_AT_ONCE])
            failed = failed[SUBDIVIDED_AT_ONCE:]
            for position, node, _ in taken:
                cuts[position] += 1
                if cuts[position] == CUTS_BEFORE_DOUBT:
                    self._seek_rival([node])
                if cuts[position] > MAX_OWN_CUTS:
                    nodes = [task.node for task in taken if task.position == position]
                    self._give_up(position, nodes, "has a condition that could not be shown")
            self.own_cuts += len(taken)
            trials = [[x._replace(node=half) for half in _all_halves(x.node)] for x in taken]
            flat = [trial for group in trials for trial in group]
            shrunk = self.facts.shrink([trial.node for trial in flat])
            live = {row: flat[row]._replace(node=x) for row, x in enumerate(shrunk) if x}
            excess = np.full(len(flat), -np.inf)
            excess[list(live)] = self._test(list(live.values()))
            start = 0
            for group in trials:
                pairs = excess[start : start + len(group)].reshape(-1, 2)
                cost = np.where(pairs < 0, -1e-300, np.minimum(pairs, 1e100)).sum(1)
                best = start + 2 * int(cost.argmin())
                failed += [live[row] for row in (best, best + 1) if not excess[row] < 0]
                start += len(group)

    def _may_hold_maximiser(self, tasks: list[Task]) -> list[Task]:
        others = [task for task in tasks if task.condition.test != "bound"]
        excess = self._test([task._replace(condition=Condition("below_claim")) for task in others])
        kept = [task for task, x in zip(others, excess, strict=True) if not x < 0]
        return kept + [task for task in tasks if task.condition.test == "bound"]

    def _give_up(self, position: int, nodes: list[Node], complaint: str) -> NoReturn:
        self._seek_rival(nodes[:: len(nodes) // RIVALS + 1])
        raise UnconfirmedError(f"step {position + 1} ({self.steps[position].letter}) {complaint}")

    def _seek_rival(self, nodes: list[Node]) -> None:
        """Climb from each node, and refute the claim if that reaches something likelier."""
        for node in nodes:
            counts, masses = _middle_of(node, self.facts.room(node.layout))
            weight = Weight(self.claim.profile, counts)
            for _ in range(CLIMBS):
                total = sum(masses, arb(0))
                atoms = [mass / total / (k or 1) for mass, k in zip(masses, counts, strict=True)]
                if (probability := weight.probability(atoms)) > self.target:
                    digits = probability.str(12, radius=False)
                    raise RefutedError(f"a distribution in the class has the probability {digits}")
                # Each level moves to its expected number of draws (Lemma 3).
                masses = [abs((atom * weight(atoms, j)).mid()) for j, atom in enumerate(atoms)]


def _all_halves(node: Node) -> list[Node]:
    """Pairs of halves of a node: one for each mass, spread and number of the tail."""
    columns = {WINDOW: [MASS, SPREAD], TAIL: [MASS, *range(Z1, SHARE)]}
    return [
        half
        for i, (kind, _) in enumerate(node.layout)
        for column in columns.get(kind, [MASS])
        for half in halves(node, i, column, Interval(node.box[i, column].middle))
    ]


def _middle_of(node: Node, room: float) -> tuple[list[int], list[arb]]:
    """The counts and masses of a distribution in the class that is much like the node."""
    counts, middle = [count for _, count in node.layout], node.box.middle
    masses = list(middle[:, MASS])
    if node.layout[-1][0] == TAIL:
        z1, mu = middle[-1, Z1], max(middle[-1, Z1] + middle[-1, Z2], 1e-6)
        counts[-1] = int(min(max(round(z1 / mu**2), 1), room))
        if room == np.inf:
            counts.append(CONTINUOUS)
            masses.append(masses[-1] * max(1 - z1 / mu, 0.01))
    return counts, [arb(max(float(mass), 1e-3)) for mass in masses]
