"""The steps' conditions (docs/proofs/rules.md), tested on batches of nodes with like blocks.

Each test takes a batch and its nodes' own numbers. It returns an excess for each node, which is
negative only if the condition holds at every maximiser of that node.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, cached_property, reduce
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpq_mpoly_ctx, fmpq_poly

from .boxes import ATOM, COLUMNS, CONTINUUM, LEVEL, MASS, SHARE, TAIL, WINDOW, Z1, Z2, Batch, Layout
from .claim import Claim
from .hulls import Hull, Poisson, Shapes, outer, priced, surpluses
from .interval import Array, Interval, smallest_pivot
from .ring import Ring
from .rules import MisfitError, fits
from .tails import Basis, Tails
from .weight import Weight

MAX_THREE_BLOCK_ALGEBRA = 20
MOST_TIGHTENED = 32  # corners of one node at a time

poisson_table = cache(Poisson)


class Conditions:
    def __init__(self, claim: Claim, target: arb) -> None:
        """`target` is the probability that a bound must stay below."""
        self.claim, self.n = claim, claim.n
        self.ring = Ring(claim.profile)
        self.shapes, self.poisson = Shapes(self.ring), poisson_table(self.n)
        scale = (self.n / arb.const_e()) ** self.n / arb.fac_ui(self.n)
        self.target = float(Interval.around(target * scale).lo)
        self.claimed = float(Interval.around(claim.probability * scale).lo)
        self.eliminants = cache(self._eliminants)

    @cached_property
    def basis(self) -> Basis:
        return Basis(self.ring)

    # The one form of docs/proofs/enclosures.md.

    def _factors(
        self, batch: Batch, orders: int = 1, stretched: int = -1, above: bool = False
    ) -> list[list[Hull]]:
        """Each block's hull, by order of derivative. With `above`, only the upper ends."""
        chords, factors = self.poisson.chords(batch.box[..., MASS], orders), []
        for i, kind in enumerate(batch.kinds[0]):
            masses, counts = batch.box[:, i, MASS].ends, batch.counts[:, i]
            hulls = [
                (chord.top if above else chord)[:, i][..., self.ring.sizes] for chord in chords
            ]
            if kind == WINDOW:
                shape = self.shapes.windows(batch.box[:, i], counts, i == stretched)
                hulls = [outer(shape.top if above else shape, hull) for hull in hulls]
                masses = masses[:, [0, 0, 1, 1]]
            elif kind != TAIL:
                hulls = [hull * self.shapes.levels(counts) for hull in hulls]
            factors.append([Hull(hull, masses) for hull in hulls])
        return factors

    def _plain(self, batch: Batch, **options: Any) -> list[Hull]:
        return [factor[0] for factor in self._factors(batch, **options)]

    def _gamma(self, batch: Batch, hulls: list[Hull]) -> Interval:
        """At each corner, the coefficients of the tail's shape; or with no tail, the one value."""
        nodes, tail = len(batch.kinds), batch.kinds[0, -1] == TAIL
        one = Interval(np.broadcast_to(self.ring.sizes == 0, (nodes, 1, self.ring.dimension)))
        corners = [hull.corners for hull in hulls]
        cut = len(hulls) - 1 if tail else len(hulls) // 2
        left = reduce(self.ring.multiply, corners[:cut] or [one])[..., self.ring.complement]
        right = reduce(self.ring.multiply, corners[cut:])
        return outer(left, right) if tail else (right @ left.transposed).reshape(nodes, -1, 1)

    def _highest(self, batch: Batch, gamma: Interval, hulls: list[Hull], goal: float = 0) -> Array:
        """An upper bound on a quantity, less `goal`.

        Several quantities may take turns along the corners of `gamma`; it then bounds them all.
        """
        surplus = surpluses(hulls, self.n)[:, None]
        nodes, _, corners = surplus.shape
        gamma = gamma.reshape(nodes, corners, -1, gamma.shape[-1])
        gamma = Interval(gamma.lo.swapaxes(1, 2), gamma.hi.swapaxes(1, 2))
        if batch.kinds[0, -1] != TAIL:
            return priced(gamma.hi[..., 0], surplus).max((1, 2)) - goal
        tails = Tails(self.basis, batch.box[:, -1])
        # No shape is negative, so the upper ends give an upper bound.
        upper = gamma.hi
        bounds = tails.rough(upper.reshape(nodes, -1, upper.shape[-1])).reshape(upper.shape[:3])
        loose, width = np.ones(bounds.shape, dtype=bool), 4
        while (loose & ((net := priced(bounds, surplus)) >= goal)).any():
            top = np.argsort(np.where(loose, -net, np.inf))[..., :width]
            chosen = (*np.indices(top.shape, sparse=True)[:2], top)
            tight = tails.tight(upper[chosen].reshape(nodes, -1, upper.shape[-1]))
            bounds[chosen], loose[chosen] = np.fmin(bounds[chosen], tight.reshape(top.shape)), False
            width = min(2 * width, MOST_TIGHTENED)
        return net.max((1, 2)) - goal

    def _signed(
        self, batch: Batch, hulls: list[Hull], sign: Array, x: Interval | None = None
    ) -> Array:
        """The excess for a strict sign of the hulls' product, times each constant in `x`."""
        constants = [] if x is None else [Hull(x, Interval(0))]
        gamma = self._gamma(batch, constants + hulls)
        return self._highest(batch, gamma.where(sign[:, None, None] < 0, -gamma), hulls)

    # The tests.

    def bound(self, batch: Batch, _: Array, goal: float | None = None) -> Array:
        hulls = self._plain(batch, above=True)
        goal = self.target if goal is None else goal
        return self._highest(batch, self._gamma(batch, hulls), hulls, goal)

    def below_claim(self, batch: Batch, numbers: Array) -> Array:
        """A node that passes has no maximiser, so that every condition is true of it."""
        return self.bound(batch, numbers, self.claimed)

    def light_tail(self, batch: Batch, ceiling: Array) -> Array:
        return batch.box.hi[:, -1, MASS] - ceiling[:, 0]

    def gradient(self, batch: Batch, direction: Array) -> Array:
        factors, total = self._factors(batch, orders=2), Interval(0)
        for i in np.flatnonzero(direction.any(0)):
            hulls = [factor[int(j == i)] for j, factor in enumerate(factors)]
            hulls[i] = Hull(hulls[i].corners * direction[:, i, None, None], hulls[i].masses)
            total = total - self._gamma(batch, hulls)
        return self._highest(batch, total, hulls)

    def difference(self, batch: Batch, sign: Array, *atoms: int) -> Array:
        sizes = batch.box[:, atoms, ATOM]
        chords = self.poisson.chords(sizes)[0]
        x = self.shapes.difference([chords[:, j] for j in range(len(atoms))])
        named = [Hull(x, sizes[:, j].ends) for j in range(len(atoms))]
        # What remains of the levels that gave up these atoms.
        given = np.bincount(atoms, minlength=batch.counts.shape[1])
        left, box = batch.counts - given, batch.box.copy()
        box[..., MASS] = (
            (box[..., ATOM] * left).meet(Interval(0, self.n)).where(given, box[..., MASS])
        )
        kept = (given == 0) | left.any(0)
        hulls = [Hull(x, surpluses(named, 0))]
        if kept.any():
            hulls += self._plain(Batch(batch.kinds[:, kept], left[:, kept], box[:, kept]))
        return self._signed(batch, hulls, sign[:, 0])

    def stretch(self, batch: Batch, sign: Array, window: int) -> Array:
        return self._signed(batch, self._plain(batch, stretched=window), sign[:, 0])

    def piece(self, batch: Batch, numbers: Array, order: int) -> Array:
        sign, a, b = numbers.T
        return self._signed(batch, self._plain(batch), sign, self.shapes.bernstein(order, a, b))

    def pieces_cover_tail(self, batch: Batch, end: Array) -> Array:
        return batch.box.hi[:, -1, ATOM] - np.nextafter(end[:, 0], np.inf)

    def no_continuous_mass(self, batch: Batch, _: Array) -> Array:
        """Lemma 15.2."""
        rising = np.tile([1.0, 0, 0], (len(batch.kinds), 1))
        return np.fmin(self.piece(batch, -rising, 1), self.piece(batch, rising, 2))

    def level_count(self, batch: Batch, numbers: Array) -> Array:
        """Lemmas 15.3 and 15.4."""
        continuous, least, most = numbers.T
        z1, z2, share = (batch.box[:, -1, column] for column in (Z1, Z2, SHARE))
        fewest = np.fmax((z1 / share.top.square()).lo, (1 / z1.top).where(continuous == 0).lo)
        too_few = np.where(least > 1, np.nextafter(least, 0) - fewest, -1)
        largest = z1.top / (z1.top + z2.bottom) / (z1 + z2)
        too_many = np.where(most < np.inf, largest.hi - (most + 1), -1)
        return np.where(z1.lo > 0, np.maximum(too_few, too_many), np.inf)

    def _hold_claim(self, layout: Layout) -> list[int | None]:
        """The claim's level that fills each block, or None where the block gets mass 0."""
        left, places = list(self.claim.counts), list[int | None]()
        for kind, count in layout:
            fits(kind in (LEVEL, CONTINUUM))
            place = next((j for j, atoms in enumerate(left) if atoms), None)
            if kind == CONTINUUM:
                place = len(left) - 1 if self.claim.continuous else None
            elif place is not None:
                fits(left[place] >= count)
                left[place] -= count
            places.append(place)
        fits(not any(left) and (layout[-1][0] == CONTINUUM or not self.claim.continuous))
        return places

    def _toward_claim(self, masses: Interval, layout: Layout) -> Batch:
        """The least boxes that hold these masses and the claim, which must meet Lemma 16."""
        places, box = self._hold_claim(layout), Interval.zeros(*masses.shape, COLUMNS)
        fits(self.claim.stationary and (None not in places or self.claim.slope_at_zero <= 0))
        for i, (place, (_, count)) in enumerate(zip(places, layout, strict=True)):
            mass = arb(0) if place is None else self.claim.values[place] * (count or 1) * self.n
            box[:, i, MASS] = masses[:, i].hull(Interval.around(mass)).meet(Interval(0, self.n))
        layouts = np.tile(layout, (masses.shape[0], 1, 1))
        return Batch(layouts[..., 0], layouts[..., 1], box)

    def _hessian(self, batch: Batch, in_p: Sequence[Interval] = ()) -> Interval:
        """The Hessian's hull. A further factor comes with its derivatives in a last variable p."""
        factors, blocks = self._factors(batch, orders=3), batch.kinds.shape[1]
        if in_p:
            factors.append([Hull(x, Interval(0)) for x in in_p])
        hessian = Interval.zeros(len(batch.kinds), 2**blocks, len(factors), len(factors))
        for i, j in combinations_with_replacement(range(len(factors)), 2):
            hulls = [factor[(i, j).count(k)] for k, factor in enumerate(factors)]
            hessian[..., i, j] = hessian[..., j, i] = self._gamma(batch, hulls)[..., 0]
        return hessian

    @staticmethod
    def _negative_definite(hessian: Interval) -> Array:
        """Lemma 27."""
        size = hessian.shape[-1]
        radii = Interval((hessian - hessian.middle).magnitude) @ np.ones((size, 1))
        return -smallest_pivot(-(radii.top * np.eye(size) + hessian.middle)).min(1)

    def concave(self, batch: Batch, _: Array, layout: Layout) -> Array:
        """Lemma 16."""
        box = self._toward_claim(batch.box[..., MASS], layout)
        return self._negative_definite(self._hessian(box))

    @cached_property
    def _chi(self) -> list[Fraction]:
        """The coefficients of exp(n) chi at a rational claim, from the highest degree down."""
        ring = self.ring
        element = (ring.sizes == 0).astype(object)
        for level, count in enumerate(self.claim.counts):
            if (atom := self.claim.rational(level)) is None:
                raise MisfitError
            mass = Fraction(int(atom.p), int(atom.q)) * (count or 1) * self.n
            factor = [
                x * mass ** sum(S) for x, S in zip(ring.level(count), ring.parts, strict=True)
            ]
            element = element @ np.array([*factor, 0], dtype=object)[ring.quotient]
        terms = element[ring.complement] * np.array(ring.log)
        return [Fraction(sum(terms[ring.sizes == size])) for size in range(self.n, 1, -1)]

    def small_atoms(self, batch: Batch, _: Array, layout: Layout) -> Array:
        """Lemma 16b, where `layout` has continuous mass in the pool's place."""
        ring, pool, masses = self.ring, len(layout) - 1, batch.box[..., MASS]
        s = masses[:, pool:] @ np.ones((masses.shape[1] - pool, 1))
        s = s.meet(self.n - masses[:, :pool] @ np.ones((pool, 1)))
        near = self._toward_claim(Interval.join([masses[:, :pool], s]), layout)
        t = batch.box.hi[:, pool:, ATOM].max(1)
        p = (s.top * np.minimum(t[:, None], s.hi)).hull(Interval(0))[..., None]
        # Horner's rule, without the partial sums that are negative, bounds chi on [0, t].
        kappa = np.zeros(len(t), dtype=object)
        for coefficient in self._chi:
            kappa = np.maximum(kappa * [Fraction(x) for x in t] + coefficient, 0)
        # Each component of a power of Lambda has terms of one sign, and so lies between the
        # powers of lambda(0) and lambda(t).
        log = Interval.of(ring.log).where(ring.sizes >= 2, 0)
        sizes = Interval(np.stack([0 * t, t])).powers(self.n)[..., np.maximum(ring.sizes - 2, 0)]
        ends = (sizes * log).reshape(2 * len(t), 1, -1)
        powers = [Interval(np.broadcast_to(ring.sizes == 0, ends.shape))]
        for _power in range(self.n // 2 + 2):
            powers.append(ring.multiply(powers[-1], ends))
        ranges = [x[: len(t)].hull(x[len(t) :]) for x in powers]
        in_p = []
        for j in range(3):
            series = ranges[j + self.n // 2]
            for k in range(self.n // 2, 0, -1):
                series = ranges[j + k - 1] + series * p / k
            in_p.append(series)
        hessian = self._hessian(near, in_p)
        extra = 2 * Interval.of(kappa[:, None]) * Interval.around(arb(-self.n).exp())
        hessian[..., pool, pool] = hessian[..., pool, pool] + extra
        allowed = (t <= 1) & ((kappa == 0) | (not self.claim.continuous))
        return np.where(allowed, self._negative_definite(hessian), 1 + t)

    def _eliminants(self, layout: Layout) -> list[list[Interval] | None]:
        """For each free block, its eliminant's real roots but the claim's; None if it is zero."""
        places, free = self._hold_claim(layout), len(layout) - 1
        fits(free == 1 or (free == 2 and self.n <= MAX_THREE_BLOCK_ALGEBRA))
        counts = [count for _, count in layout]
        variables = fmpq_mpoly_ctx.get(("m", free), "lex").gens()
        masses = [*variables, 1 - sum(variables)]
        weight = Weight(self.claim.profile, counts)(
            [mass / (count or 1) for mass, count in zip(masses, counts, strict=True)]
        )
        slopes = [weight.derivative(i) for i in range(free)]
        for i in range(free):
            for mass in masses:
                while slopes[i] != 0 and slopes[i] % mass == 0:
                    slopes[i] /= mass
        result: list[list[Interval] | None] = []
        for i, place in enumerate(places[:free]):
            atom = fmpq(0) if place is None else self.claim.rational(place)
            fits(atom is not None)
            eliminant = slopes[0] if free == 1 else slopes[0].resultant(slopes[1], 1 - i)
            f = sum(
                (fmpq_poly([0] * e[i] + [c]) for e, c in eliminant.to_dict().items()), fmpq_poly()
            )
            own = fmpq_poly([-(atom or fmpq(0)) * counts[i], 1])
            while f != 0 and f % own == 0:
                f //= own
            found: list[Any] = f.complex_roots()
            roots = [root.real for root, _ in found if root.imag.contains(0)]
            result.append([Interval.around(root * self.n) for root in roots] if f != 0 else None)
        return result

    def algebra(self, batch: Batch, _: Array, layout: Layout) -> Array:
        """Lemma 17."""
        mass = batch.box[..., MASS]
        excess = -mass.lo.min(1)
        for i, roots in enumerate(self.eliminants(layout)):
            for root in [Interval(0, self.n)] if roots is None else roots:
                overlap = mass[:, i].meet(root)
                excess = np.maximum(excess, overlap.hi - overlap.lo)
        return excess
