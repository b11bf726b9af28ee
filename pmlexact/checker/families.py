"""The three families' rules (docs/proofs/families.md and docs/proofs/few-atoms.md)."""

from collections import Counter, deque
from collections.abc import Sequence
from functools import cache, reduce
from itertools import accumulate, combinations, pairwise, permutations, product
from math import prod
from typing import Any

from flint import arb, arb_mat, ctx, fmpq

from .claim import Claim
from .errors import UnconfirmedError, require, require_positive
from .reading import expect, fraction, pair, typed

MAX_ATOMS = 5
MAX_CHARACTERS = 200_000
MAX_HALVINGS = 40
MAX_EXACT_N = 100
MAX_OWN_PIECES = 2_000
MAX_COMPARISON_BITS = 2**20

Box = tuple[tuple[fmpq, fmpq], ...]


def possible_supports(profile: Sequence[int], max_support: int | None) -> range:
    """Those that Lemma F5 and the class allow, or none if they do not bound the support."""
    m = len(profile)
    if max_support == m:
        return range(m, m + 1)
    if not (2 <= m <= MAX_ATOMS and profile[-2] >= 2 and profile[0] >= 3):
        return range(0)
    most = m + (m - 1) // 2 if 2 in profile else m
    return range(m, min(most, max_support or most) + 1)


def _uniform_rises(k: int, m: int, n: int) -> bool:
    """Inequality (2), whose sides are never equal."""
    bits = ctx.prec
    while bits <= MAX_COMPARISON_BITS:
        with ctx.workprec(bits):
            gain = n * arb(k).log() - arb(k + 1 - m).log() - (n - 1) * arb(k + 1).log()
        if gain > 0 or gain < 0:
            return bool(gain > 0)
        bits *= 2
    raise UnconfirmedError("two uniform distributions could not be told apart")


def nearly_equal(claim: Claim, max_support: int | None, _: dict[str, Any]) -> None:
    a, b, m, k = claim.profile[0], claim.profile[-1], len(claim.profile), claim.atoms
    pinned = len(possible_supports(claim.profile, max_support)) == 1
    require(a > 1 or (claim.n >= 2 and max_support), "singletons have no best uniform distribution")
    require((a - b) ** 2 <= a + b - (0 if pinned else 2), "the counts are not nearly equal")
    require(claim.counts == [k] and k >= m, "the distribution is not uniform on enough atoms")
    require(k == m or _uniform_rises(k - 1, m, claim.n), "one atom fewer is likelier")
    require(k == max_support or not _uniform_rises(k, m, claim.n), "one atom more is likelier")


def one_repeated(claim: Claim, max_support: int | None, _: dict[str, Any]) -> None:
    r, singletons = claim.profile[0], claim.profile.count(1)
    applies = max_support is None and r >= 3 and singletons == claim.n - r >= 2
    require(applies, "the rule for one repeated symbol does not apply")
    right = claim.counts == [1, 0] and (not claim.exact or claim.rational(0) == fmpq(r, claim.n))
    require(right, "the distribution is not one atom of r/n and continuous mass")


def _dot(a: Sequence[Any], b: Sequence[Any]) -> arb:
    return sum((x * y for x, y in zip(a, b, strict=True)), arb(0))


def _halve(box: Box, gap: int) -> list[Box]:
    lo, hi = box[gap]
    return [(*box[:gap], x, *box[gap + 1 :]) for x in ((lo, (lo + hi) / 2), ((lo + hi) / 2, hi))]


class Score:
    """The score F of distributions with a given number of atoms, as a function of their gaps."""

    def __init__(self, profile: Sequence[int], atoms: int) -> None:
        self.n, self.gaps = sum(profile), range(atoms - 1)
        self.arrangements = sorted(set(permutations([*profile] + [0] * (atoms - len(profile)))))
        self.draws = sorted(set(permutations([1] + [0] * (atoms - 1))))
        self.beyond = arb_mat([[sum(x[j + 1 :]) for j in self.gaps] for x in self.arrangements])
        self.at_corner = cache(self.at)

    def _terms(self, gaps: Sequence[Any]) -> list[arb]:
        return [x.exp() for x in (self.beyond * arb_mat([[-g] for g in gaps])).entries()]

    @staticmethod
    def _atoms(gaps: Sequence[Any]) -> list[arb]:
        return [(-total).exp() for total in accumulate(gaps, initial=arb(0))]

    def at(self, gaps: Sequence[Any]) -> arb:
        return arb(sum(self._terms(gaps))).log() - self.n * arb(sum(self._atoms(gaps))).log()

    def _variances(self, box: Box) -> list[arb]:
        """The better V_l of Lemma F7."""
        terms = self._terms([(lo + hi) / 2 for lo, hi in box])
        mean = (arb_mat([terms]) * self.beyond / sum(terms)).entries()
        offsets = [
            [t - mu for t, mu in zip(row, mean, strict=True)] for row in self.beyond.tolist()
        ]
        half_widths = [arb(hi - lo) / 2 for lo, hi in box]
        growth = [_dot([abs(x) for x in row], half_widths).exp() for row in offsets]
        total = _dot(terms, growth)
        shares = [term / grown / total for term, grown in zip(terms, growth, strict=True)]
        return [
            _dot(shares, [x * x for x in column])
            - (first := _dot(shares, column)) * first / sum(shares)
            for column in zip(*offsets, strict=True)
        ]

    def is_below(self, box: Box, score: arb) -> bool:
        """Lemma F7."""
        corners = [self.at_corner(corner) for corner in product(*box)]
        require(not any(x > score for x in corners), "a corner of a box is likelier than the claim")
        low, high = (self._atoms(ends) for ends in zip(*box, strict=True))
        bends = [
            self.n * sum(low[j + 1 :]) / sum(low) * sum(high[: j + 1]) / sum(high)
            for j in self.gaps
        ]
        room, sags = score - reduce(arb.max, corners), [(hi - lo) ** 2 / 8 for lo, hi in box]
        if _dot(bends, sags) < room:
            return True
        bends = [(x - v).max(arb(0)) for x, v in zip(bends, self._variances(box), strict=True)]
        return bool(_dot(bends, sags) < room)

    def _outcomes(self, arrangements: Sequence[Any], box: Box, pairs: list[int]) -> list[Any]:
        """For each arrangement: its least and greatest share, its y, and its l'' over the box."""
        logs, slopes, bends, central = [], [], [], []
        for counts in arrangements:
            rows = []
            for j, (lo, hi) in enumerate(box):
                kappa, t = fmpq((counts[j] - counts[j + 1]) ** 2, 4), arb(-sum(counts[j + 1 :]))
                points = [lo, (lo + hi) / 2, hi]
                rows.append(
                    [_log_cosh(kappa, v) if j in pairs else (t * v, t, arb(0)) for v in points]
                )
            logs.append(sum((row[1][0] for row in rows), arb(0)))
            central.append([row[1][1] for row in rows])
            slopes.append([row[0][1].union(row[2][1]) for row in rows])
            bends.append([row[0][2].union(row[2][2]) for row in rows])
        terms = [x.exp() for x in logs]
        mean = [x.mid() for x in (arb_mat([terms]) * arb_mat(central) / sum(terms)).entries()]
        ys = [[x - mu for x, mu in zip(row, mean, strict=True)] for row in slopes]
        half_widths = [arb(hi - lo) / 2 for lo, hi in box]
        growth = [_dot([x.abs_upper() for x in y], half_widths).exp() for y in ys]
        most, least = _dot(terms, growth), _dot(terms, [1 / x for x in growth])
        return [
            (term / grown / most, term * grown / least, arb_mat([y]), bend)
            for term, grown, y, bend in zip(terms, growth, ys, bends, strict=True)
        ]

    def is_concave(self, box: Box, pairs: list[int]) -> bool:
        """Condition 1 of Lemma F8, on a box in the coordinates v."""
        draws, seen = (self._outcomes(x, box, pairs) for x in (self.draws, self.arrangements))
        matrix = arb_mat(len(box), len(box))
        for (share, _, y, _), (other_share, _, other, _) in combinations(draws, 2):
            matrix += (y - other).transpose() * (y - other) * (self.n * share * other_share)
        for _, share, y, _ in seen:
            matrix -= y.transpose() * y * share
        for j in pairs:
            matrix[j, j] += self.n * sum(share * bend[j] for _, share, _, bend in draws)
            matrix[j, j] -= sum(share * bend[j] for share, _, _, bend in seen)
        for j in self.gaps:
            if not matrix[j, j] > 0:
                return False
            for row, column in product(self.gaps[j + 1 :], repeat=2):
                matrix[row, column] -= matrix[row, j] * matrix[j, column] / matrix[j, j]
        return True


def _log_cosh(kappa: fmpq, v: fmpq) -> tuple[arb, arb, arb]:
    """log cosh sqrt(kappa v), and its first two derivatives in v."""
    if kappa * v == 0:
        return arb(0), arb(kappa / 2), arb(-(kappa**2) / 6)
    s = arb(kappa * v).sqrt()
    ratio = s.tanh() / s
    return s.cosh().log(), ratio * kappa / 2, (s.sech() ** 2 - ratio) * kappa / (4 * v)


def _check_region(claim: Claim, score: Score, region: Box, pairs: list[int]) -> arb:
    """Conditions 3 and 4 of the rule. Returns the claim's score."""
    levels = [j for j, count in enumerate(claim.counts) for _ in range(count)]
    gaps = [
        (claim.values[i] / claim.values[j]).log() if i != j else arb(0) for i, j in pairwise(levels)
    ]
    for gap, (lo, hi) in zip(gaps, region, strict=True):
        require(lo >= 0, "the region has a negative gap")
        require_positive(
            (hi - gap).min(gap - lo) if lo else hi - gap, "the region misses the claim"
        )
    for j in pairs:
        if levels[j] == levels[j + 1]:
            # Like terms are joined first, so that a sum that is identically 0 is seen to be.
            terms = Counter[tuple[int, ...]]()
            for x in score.arrangements:
                powers = [
                    sum(a for a, i in zip(x, levels, strict=True) if i == k)
                    for k in range(levels[-1] + 1)
                ]
                terms[tuple(powers)] += (x[j] - x[j + 1]) ** 2 - x[j] - x[j + 1]
            exact = claim.exact if len(claim.counts) > 1 else None
            slope: Any = sum(c * prod(map(pow, exact or claim.values, e)) for e, c in terms.items())
            slope = claim.field.value(slope, claim.n) if exact else slope
            if not slope.is_zero():
                require_positive(-slope, "two equal atoms would gain by parting")

    def in_squares(g: Sequence[fmpq]) -> list[fmpq]:
        return [
            x**2 if j in pairs else x + sum(g[i] / 2 for i in pairs if abs(i - j) == 1)
            for j, x in enumerate(g)
        ]

    pieces = [(tuple(zip(*map(in_squares, zip(*region, strict=True)), strict=True)), 0)]
    for box, depth in pieces:
        if not score.is_concave(box, pairs):
            pieces += [(half, depth + 1) for half in _halve(box, depth % len(box))]
        if len(pieces) > MAX_OWN_PIECES:
            raise UnconfirmedError("the score could not be shown to be concave in the region")
    return score.at(gaps)


def _check_boxes(claim: Claim, atoms: int, tree: str, region: Box, target: arb) -> None:
    """Condition 5 of the rule, for one support."""
    score = Score(claim.profile, atoms)
    root = [(fmpq(0), fmpq((2 * claim.n).bit_length()))] * (atoms - 1)  # Lemma F6
    if atoms > len(claim.profile):
        root[-1] = (fmpq(0), fmpq(9, 8))
    queue, below = deque([tuple(root)]), list[Box]()
    for character in tree:
        require(queue, "a tree goes on after its last box")
        box = queue.popleft()
        if character == "b":
            below.append(box)
        elif character == "r":
            inside = (a <= lo and hi <= b for (a, b), (lo, hi) in zip(region, box, strict=True))
            require(atoms == claim.atoms and all(inside), "a box is not inside the region")
        else:
            require(character in "0123"[: atoms - 1], f"a tree has the character {character!r}")
            gap = int(character)
            finest = root[gap][1] / 2**MAX_HALVINGS
            require(box[gap][1] - box[gap][0] > finest, "a gap is halved too often")
            queue += _halve(box, gap)
    require(not queue, "a tree ends before its boxes do")
    for box in below:
        if not score.is_below(box, target):
            raise UnconfirmedError("the ceiling of a box could not be shown to be below the claim")


def few_atoms(claim: Claim, max_support: int | None, evidence: dict[str, Any]) -> None:
    ends = map(pair, typed(evidence["region"], list))
    region = tuple((fraction(lo), fraction(hi)) for lo, hi in ends)
    pairs = [typed(j, int) for j in typed(evidence["pairs"], list)]
    trees = [typed(tree, str) for tree in typed(evidence["trees"], list)]
    expect(sum(map(len, trees)) <= MAX_CHARACTERS, "the trees are too large")
    simple = not claim.exact or len(claim.counts) == 1
    expect(simple or claim.n <= MAX_EXACT_N, f"an exact claim is limited to n <= {MAX_EXACT_N}")

    supports = possible_supports(claim.profile, max_support)
    applies = supports and supports[0] >= 2 and supports[-1] <= MAX_ATOMS
    require(applies, "the rule for few atoms does not apply")
    require(not claim.continuous and claim.atoms in supports, "the support is not a possible one")
    require(len(trees) == len(supports), "there is not one tree for each possible support")
    require(len(region) == claim.atoms - 1, "the region has not one interval for each gap")
    apart = all(j >= i + 2 for i, j in pairwise([-2, *pairs, claim.atoms]))
    require(apart, "the pairs are not gaps that ascend by at least 2")
    require(claim.stationary, "the distribution is not stationary (Lemma 2)")
    target = _check_region(claim, Score(claim.profile, claim.atoms), region, pairs)
    for atoms, tree in zip(supports, trees, strict=True):
        _check_boxes(claim, atoms, tree, region, target)


FAMILIES = {"nearly_equal": nearly_equal, "one_repeated": one_repeated, "few_atoms": few_atoms}
