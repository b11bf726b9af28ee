"""The claimed distribution, in both forms (docs/certificates.md and docs/proofs/families.md)."""

from collections.abc import Sequence
from functools import cached_property, cmp_to_key, reduce
from itertools import pairwise
from typing import Any

from flint import arb, arb_mat, arb_poly, ctx, fmpq, fmpq_poly, fmpz

from .errors import RefutedError, UnconfirmedError
from .reading import entries, expect, fraction, integer, pair, positive_integers, typed
from .weight import CONTINUOUS, Weight

MAX_DEGREE = 400
MAX_LEVELS = 14
MAX_ATOMS = 10**100
RADIUS_BITS = range(8, 131_072 + 1)


def _polynomial(coefficients: Any) -> fmpq_poly:
    return fmpq_poly([integer(c) for c in reversed(typed(coefficients, list))])


def _count_roots(f: fmpq_poly, lo: fmpq, hi: fmpq) -> int:
    """The roots of an irreducible polynomial in an interval, by Descartes' rule and halving."""
    roots, pieces = 0, [(lo, hi)]
    for a, b in pieces:
        on_half_line = fmpq_poly(f(fmpq_poly([a, b - a])).coeffs()[::-1])(fmpq_poly([1, 1]))
        changes = sum(
            x != y for x, y in pairwise(c > 0 for c in on_half_line.numer().coeffs() if c)
        )
        if changes < 2:
            roots += changes
        else:
            pieces += [(a, (a + b) / 2), ((a + b) / 2, b)]
    return roots


class Field:
    """Polynomials in the root of f between `lo` and `hi`. For the rationals, f is x."""

    def __init__(self, entry: Any = None) -> None:
        self.f, self.lo, self.hi = fmpq_poly([0, 1]), fmpq(0), fmpq(0)
        if entry is not None:
            coefficients, interval = entries(entry, "polynomial", "interval")
            f = _polynomial(coefficients)
            expect(2 <= f.degree() <= MAX_DEGREE, f"a field's degree is from 2 to {MAX_DEGREE}")
            self.f = fmpq_poly((f / f[f.degree()]).numer())
            self.lo, self.hi = map(fraction, pair(interval))
            expect([power for _, power in f.factor()[1]] == [1], "the polynomial is reducible")
            isolated = self.lo < self.hi and _count_roots(f, self.lo, self.hi) == 1
            expect(isolated, "the field's interval must hold exactly one root")
        self.unit = self.f.derivative()

    def read(self, number: Any) -> fmpq_poly:
        """A number times `unit`, so that no form of it needs a division in the field."""
        if type(number) is not dict:
            return self.unit * fraction(number)
        form = "plain" if "plain" in number else "scaled"
        coefficients, over = entries(number, form, "over")
        g = _polynomial(coefficients)
        expect(self.f.degree() > max(g.degree(), 1), "a number needs a field of higher degree")
        expect(integer(over) > 0, "a denominator must be positive")
        return (g * self.unit % self.f if form == "plain" else g) / integer(over)

    def _narrow(self, bits: int) -> None:
        """Newton's method guesses a part of the interval, and an exact change of sign decides."""
        gain, rising = 1, self.f(self.hi) > 0
        while (width := self.hi - self.lo) * 2**bits > 1:
            middle, step = (self.lo + self.hi) / 2, width / 2 ** (gain + 1)
            guess = middle - self.f(middle) / (self.unit(middle) or 1)
            cell = self.lo + step * ((guess - self.lo) / step).floor()
            for point in (middle, cell - step, cell + step):
                if self.lo < point < self.hi:
                    above = (self.f(point) > 0) == rising
                    self.lo, self.hi = (self.lo, point) if above else (point, self.hi)
            gain = min(2 * gain, bits) if self.hi - self.lo <= 2 * step else max(gain // 2, 1)

    def ball(self, g: fmpq_poly) -> arb:
        """The value, to the working precision. It is exactly 0, or else its sign is certain."""
        wanted = bits = ctx.prec
        if g.numer() % self.f.numer() == 0:
            return arb(0)
        while True:
            bits *= 2
            self._narrow(bits)
            with ctx.workprec(bits):
                value = arb_poly(g.numer())(arb(self.lo).union(arb(self.hi))) / g.denom()
            if value.rel_accuracy_bits() >= wanted:
                return value

    def value(self, g: fmpq_poly, degree: int = 1) -> arb:
        """A form of this degree in numbers that `read` gave, freed of their units."""
        return self.ball(g) / self.ball(self.unit) ** degree


class Claim:
    """Distinct positive levels in descending order, and then continuous mass if there is any."""

    counts: list[int]
    values: list[arb]  # each level's probability for one atom
    exact: list[fmpq_poly] | None = None  # the same in `field`, unless it is a stationary point

    def __init__(self, profile: Sequence[int], entry: dict[str, Any]) -> None:
        self.profile, self.n = profile, sum(profile)
        if "counts" in entry:
            self._read_stationary_point(entry)
        else:
            self._read_exact(entry)

    def _set_counts(self, counts: list[int]) -> None:
        self.counts, self.atoms, self.continuous = counts, sum(counts), CONTINUOUS in counts
        expect(len(counts) - self.continuous <= MAX_LEVELS, f"more than {MAX_LEVELS} levels")
        expect(self.atoms <= MAX_ATOMS, "more than 10^100 atoms")

    def _read_exact(self, entry: dict[str, Any]) -> None:
        optional = ["field"] if "field" in entry else []
        listed, rest, *described = entries(entry, "levels", "continuous_mass", *optional)
        field = self.field = Field(typed(described[0], dict) if described else None)
        levels = [(field.read(p), integer(k)) for p, k in map(pair, typed(listed, list))]
        q = field.read(rest)
        expect(all(k >= 0 and field.value(p) >= 0 for p, k in [*levels, (q, 1)]), "a negative mass")
        expect(sum((p * k for p, k in levels), q) == field.unit, "the total mass is not 1")
        descending: Any = cmp_to_key(lambda a, b: (a != b) * (1 if field.value(a - b) < 0 else -1))
        self.exact, counts = [], list[int]()
        for p, k in sorted(levels, key=lambda level: descending(level[0])):
            if k and p in self.exact[-1:]:
                counts[-1] += k
            elif k and p != 0:
                self.exact.append(p)
                counts.append(k)
        if q != 0:
            self.exact.append(q)
            counts.append(CONTINUOUS)
        self._set_counts(counts)
        self.values = [field.value(p) for p in self.exact]

    def _read_stationary_point(self, entry: dict[str, Any]) -> None:
        counts, listed, bits = entries(entry, "counts", "centre", "radius_bits")
        counts, centre = positive_integers(counts), [fraction(x) for x in typed(listed, list)]
        expect(typed(bits, int) in RADIUS_BITS, "radius_bits is from 8 to 131,072")
        expect(len(centre) - len(counts) in (0, 1), "the centre does not match the counts")
        expect(centre and min(centre) > 0, "the centre must be positive")
        self._set_counts(counts + [CONTINUOUS] * (len(centre) - len(counts)))
        unknowns = range(len(centre))

        def equations(at: list[arb], *by: int) -> list[arb]:
            whole = self.n * self.weight(at, *by)
            return [self.weight(at, j, *by) / (self.counts[j] or 1) - whole for j in unknowns]

        with ctx.workprec(2 * bits + ctx.prec):
            point, radius = [arb(c) for c in centre], arb(2) ** -bits
            box = [c * arb(1, radius) for c in point]
            # Each unknown is measured in units of its centre.
            columns = [[x * point[j] for x in equations(box, j)] for j in unknowns]
            residual = arb_mat([[x] for x in equations(point)])
            move = arb_mat(columns).transpose().solve(residual, nonstop=True).entries()
            if any(abs(x) > radius for x in move):  # any solution in the box is within this move
                raise RefutedError("the stationary point's box holds no solution")
            if not all(abs(x) < radius for x in move):
                raise UnconfirmedError("a Newton step does not isolate the stationary point")
            self.values = [c * (1 - x) for c, x in zip(point, move, strict=True)]
        for larger, smaller in pairwise(self.values[: len(counts)]):
            if not larger > smaller:
                failure = RefutedError if larger <= smaller else UnconfirmedError
                raise failure("the stationary point's levels are not seen to descend")

    @cached_property
    def weight(self) -> Weight:
        return Weight(self.profile, self.counts)

    @cached_property
    def probability(self) -> arb:
        return self.weight.probability(self.values)

    def rational(self, level: int) -> fmpq | None:
        if len(self.counts) == 1:
            return fmpq(1, self.counts[0] or 1)
        if self.exact is None:
            return None
        quotient, remainder = divmod(self.exact[level], self.field.unit)
        return quotient[0] if remainder == 0 else None

    def excess_over(self, bound: fmpq) -> arb:
        """The probability less a bound, with a certain sign if the claim is exact."""
        excess = self.probability - bound
        if self.exact is None or not excess.contains(0):
            return excess
        weight = self.weight(self.exact)
        scaled = weight * self.weight.patterns(fmpz.fac_ui) - self.field.unit**self.n * bound
        return self.field.value(scaled, self.n)

    def _slope_over_first(self, weight: Weight, level: int) -> arb:
        """psi' at a level less psi' at the first, up to a positive factor (Lemma 16)."""
        first, this = self.counts[0] or 1, weight.counts[level] or 1

        def difference(at: list[Any]) -> Any:
            return weight(at, level) * first - weight(at, 0) * this

        rounded: arb = difference([*self.values, arb(0)])
        if self.exact is None or not rounded.contains(0):
            return rounded
        # The form is homogeneous, and integers multiply faster than fractions.
        common = reduce(fmpz.lcm, [p.denom() for p in self.exact])
        whole = [(p * common).numer() for p in [*self.exact, fmpq_poly()]]
        return self.field.value(fmpq_poly(difference(whole)), self.n - 1)

    @cached_property
    def stationary(self) -> bool:
        """By Euler's identity the slopes have mean 0, so they vanish just if they are equal."""
        others = range(1, len(self.counts)) if self.exact else ()
        return all(self._slope_over_first(self.weight, j).is_zero() for j in others)

    @cached_property
    def slope_at_zero(self) -> arb:
        """psi'(0) up to a positive factor, given that the claim is stationary."""
        if self.continuous:
            return arb(0)
        extended = Weight(self.profile, [*self.counts, CONTINUOUS])
        return self._slope_over_first(extended, len(self.counts))
