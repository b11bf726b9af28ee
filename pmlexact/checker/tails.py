"""Upper bounds on linear functions of a tail's shape (docs/proofs/enclosures.md, Lemmas 21-23)."""

import numpy as np
from flint import arb, fmpq

from .boxes import SHARE, Z1
from .interval import Array, Interval
from .ring import Ring

ARCS = 62  # between the points at which a line is compared with r
SLOPE_TRIALS = 9
UNIT = Interval(0, 1)


class Basis:
    """The constants of the expansion. Index j stands for b_(j-1), whose weight is j."""

    def __init__(self, ring: Ring) -> None:
        self.ring, n = ring, ring.n
        self.size = size = max(n, 5) + 1
        # Multiplication by y is `times_y`, plus c on the diagonal for b_1 and b_2.
        times_y = np.eye(size, k=1)
        times_y[4:] = (np.eye(size, k=-1) / 4 + np.eye(size) / 2 + np.eye(size, k=1) / 4)[4:]
        times_y[4, 3:6] = 0, 0.5, 0.5
        rows = [Interval.zeros(n, size), Interval.zeros(n, size)]  # by power of c
        rows[1][0, 1] = 1
        for _ in range(n - 1):
            row = rows[-1] @ times_y
            row[1:, 2:4] = row[1:, 2:4] + rows[-1][:-1, 2:4]
            rows.append(row)
        self.powers_of_y = Interval.join(rows)
        self.log = Interval.of(ring.log)
        by_size = self.log.where(ring.sizes == np.arange(n + 1)[:, None], 0)
        self.power_sums = ring.table(Interval.of(ring.level(0)), by_size)
        cosines = [Interval.around(arb.cos_pi_fmpq(fmpq(i, ARCS)))[None] for i in range(2 * ARCS)]
        orders = np.arange(size - 4)
        self.chebyshev = Interval.join(cosines)[np.outer(orders, range(ARCS + 1)) % (2 * ARCS)]
        self.bending = orders**2
        self.sag = Interval.around((arb.pi() / ARCS) ** 2 / 8)


def _bump(x: Interval) -> Interval:
    """x (1 - x), without the loss from naming x twice."""
    return 0.25 - (x - 0.5).square()


class Tails:
    """The expansions of a batch's tails. Its numbers have a second axis, to pair with corners."""

    def __init__(self, basis: Basis, tail: Interval) -> None:
        self.basis, ring, nodes = basis, basis.ring, tail.shape[0]
        tau = Interval(np.maximum(tail.hi[:, SHARE], 2.0**-40))
        z = (tail[:, Z1:SHARE] / tau[:, None]).meet(UNIT)
        self.z1, self.z2, self.z3, z4 = z1, z2, z3, z4 = [z[:, j, None] for j in range(4)]
        # Lemma 22.
        mu = (z1 + z2).meet(UNIT)
        self.c = mu.middle
        d, h = mu - self.c, (1 - z1).top
        largest = np.fmin((h * _bump(z3)).hi, (h * _bump(z2 / h)).hi)
        self.v = (z2 * z3).meet(Interval(0, largest))
        self.w, self.q = z1 * self.v, z1 * d.square()
        self.kappa_w, self.kappa_q = 2 * ((z3 + z4).meet(UNIT) + 2 * d) - 1, 2 * mu - 1
        e3 = self.w + self.q
        later = Interval(-e3.hi, e3.hi)
        e4 = (self.w * self.kappa_w + self.q * self.kappa_q).meet(later)
        known = [Interval(np.zeros((nodes, 1))), Interval(np.ones((nodes, 1))), z1, z1 * d, e3, e4]
        e = Interval.join(known + [later] * (basis.size - len(known)))
        self.centres, self.radii = e.middle, (e - e.middle).magnitude
        # Lemma 21. Row j of `b` writes (tau y)**(j - 1) in the basis.
        b = Interval(self.c[:, 0]).powers(ring.n) @ basis.powers_of_y
        scale = tau.powers(ring.n)[:, np.maximum(np.arange(ring.n + 1) - 1, 0), None]
        b = b.reshape(nodes, ring.n + 1, basis.size) * scale
        central = ring.evaluate((b @ self.centres[..., None])[..., 0]) @ basis.power_sums
        self.groups = ring.expand(central, b.transposed[..., ring.sizes] * basis.log)
        self.reach = ring.evaluate(Interval(self.radii)).top
        doubt = Interval.zeros(nodes, ring.dimension)
        for weight in range(2, ring.n + 1):
            columns = np.s_[:, ring.first_of_size[weight] :]
            terms = self.reach[:, None, ring.weights == weight] @ self.groups[weight].magnitude
            doubt[columns] = doubt[columns] + terms[:, 0]
        self.shapes = ((central + Interval(-doubt.hi, doubt.hi)) * ring.factorials).meet(UNIT)

    def rough(self, gamma: Array) -> Array:
        """Bounds on the sum of gamma_S shape_S, for each node's rows of `gamma`."""
        return (Interval(gamma) @ self.shapes[..., None]).hi[..., 0]

    def tight(self, gamma: Array) -> Array:
        """The same, after terms of opposite sign have cancelled."""
        ring = self.basis.ring
        scaled = ring.factorials * gamma
        terms = Interval.join(
            [
                scaled[..., ring.first_of_size[weight] :] @ group.transposed
                for weight, group in self.groups.items()
            ]
        )
        sizes = np.where(ring.even, np.maximum(terms.hi, 0), terms.magnitude) * (ring.degrees > 1)
        higher = (Interval(sizes) @ self.reach[..., None])[..., 0]
        g = Interval.zeros(*gamma.shape[:2], self.basis.size)
        g[..., 2 : ring.n + 1] = terms[..., ring.degrees == 1]
        apart = (Interval(g.magnitude) @ self.radii[..., None]).hi[..., 0]
        together = (self._linear(g) - (g @ self.centres[..., None])[..., 0]).hi
        return (terms[..., 0] + higher + np.fmin(apart, together)).hi

    def _linear(self, g: Interval) -> Interval:
        """A point above the sum of g_k e_k (Lemma 23)."""
        basis, g1, g2, later = self.basis, g[..., 2], g[..., 3], g[..., 4:]
        r, bend = later @ basis.chebyshev, Interval(later.magnitude) @ basis.bending
        slope = self._choose_slope(r.middle, later.magnitude[..., 1:].sum(-1))
        height = (r - basis.chebyshev[1] * slope[..., None]).hi.max(-1)
        line = height + basis.sag * (bend + abs(slope))
        p_w, p_q = (line + self.kappa_w * slope).top, (line + self.kappa_q * slope).top
        z1, z2 = self.z1.ends[..., [0, 0, 1, 1]], self.z2.ends[..., [0, 1, 0, 1]]
        base = g1[..., None] + g2[..., None] * (z1 + z2 - self.c[..., None])
        choices = z2 * (p_w * self.z3).top[..., None], (p_w * self.v).top[..., None]
        corner = np.fmin(*((z1 * (base + phi)).hi.max(-1) for phi in choices))
        sag = (-g2).positive_part() * (self.z1.top - self.z1.bottom).square() / 4
        return (corner + sag + p_q.positive_part() * self.q).top

    def _choose_slope(self, r: Array, move: Array) -> Array:
        """Any slope is sound, so floats choose it."""
        points = self.basis.chebyshev.middle[1]
        slope, best, least = np.zeros_like(move), np.zeros_like(move), np.full_like(move, np.inf)
        for _ in range(SLOPE_TRIALS):
            gaps = r - slope[..., None] * points
            height, touch = gaps.max(-1), points[gaps.argmax(-1)]
            end = np.where(slope > 0, self.kappa_w.hi, self.kappa_w.lo)
            p_w = height + slope * end
            p_q = height + slope * np.where(slope > 0, self.kappa_q.hi, self.kappa_q.lo)
            cost = np.maximum(p_w * self.w.lo, p_w * self.w.hi) + np.maximum(p_q, 0) * self.q.hi
            best, least = np.where(cost < least, slope, best), np.minimum(cost, least)
            slope, move = slope + np.where(touch > end, move, -move), move / 2
        return best
