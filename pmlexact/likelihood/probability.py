"""Probabilities of profiles, patterns and sequences."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from operator import mul
from typing import Any, NamedTuple

from flint import acb, arb, fmpq, fmpz, fmpz_poly

from pmlexact.core.distribution import Distribution, as_distribution
from pmlexact.core.profile import Profile, as_profile
from pmlexact.likelihood import routes
from pmlexact.likelihood.enclosure import (
    DEFAULT_BITS,
    FEWER_LEVELS,
    MAX_SECONDS,
    QUICK_SECONDS,
    WALK_BITS,
    Encloser,
    probability_enclosure,
)
from pmlexact.likelihood.routes import block_values, pattern_count_ball, product_nanoseconds
from pmlexact.likelihood.tiny import tiny_probability
from pmlexact.numbers import (
    BITS,
    DIGITS,
    Algebraic,
    Computed,
    Enclosed,
    Exact,
    Formula,
    NumberField,
    Rational,
    Real,
    check_flat,
    in_one_field,
    minimal_polynomial_of_image,
    over_one_denominator,
    scaled,
    shown,
    to_exact,
    to_sympy,
    whole_number,
    working_precision,
)
from pmlexact.support.caching import cached_property
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit, past_limit
from pmlexact.support.progress import Progress

__all__ = [
    "exact_probability",
    "pattern_probability",
    "per_pattern",
    "probability_enclosure",
    "probability_value",
    "profile_probability",
    "quick_value",
    "sequence_probability",
    "short_bound",
]

MAX_EXACT_DIGITS = 2 * 10**6
_SMALL_DEGREE = 6  # of a field in which a minimal polynomial is quickly found in the usual way
_AFFORDABLE_SECONDS = 5
_AFFORDABLE_DIGITS = 10**5
_ROUGH_BITS, _ADVISING_SECONDS = 10, 2  # of a trial enclosure, which decides the advice
# Python's overhead on one step with polynomials, and with elements of a number field.
_POLYNOMIAL_NANOSECONDS, _FIELD_NANOSECONDS = 2000, 20_000
# The bits and the nanoseconds of a typical step with the complex balls of a minimal polynomial.
_IMAGE_SIZES = 10**4, 10**5


class _Plan(NamedTuple):
    run: Callable[[Progress | None], Exact]
    seconds: fmpq
    digits: int

    def within(self, seconds: float, digits: int) -> bool:
        return self.seconds <= fmpq(*float(seconds).as_integer_ratio()) and self.digits <= digits


def profile_probability(profile: Profile, distribution: Distribution) -> Any:
    """The probability that n draws have the profile, as an exact sympy number.

    >>> profile_probability(Profile.from_sample("abac"), Distribution.uniform(5))
    72/125
    """
    return to_sympy(_exact_if_possible(as_profile(profile), as_distribution(distribution)))


def pattern_probability(profile: Profile, distribution: Distribution) -> Any:
    """The probability of any one pattern with the profile, as an exact sympy number."""
    profile = as_profile(profile)
    value = _exact_if_possible(profile, as_distribution(distribution))
    return to_sympy(per_pattern(profile, value))


def per_pattern(profile: Profile, value: Real) -> Real:
    """The share of a profile's probability that each of its patterns has."""
    if isinstance(value, Computed):
        return Formula(partial(_over_patterns, profile), value)
    share = Rational(1, profile.pattern_count)
    return scaled(value, share) if isinstance(value, Algebraic) else value * share


def _over_patterns(profile: Profile, ball: arb) -> arb:
    return ball / pattern_count_ball(profile)


def _exact_if_possible(profile: Profile, distribution: Distribution) -> Real:
    if (tiny := tiny_probability(profile, distribution)) is not None:
        return tiny
    compute = exact_probability if distribution.is_exact else probability_value
    return compute(profile, distribution)


def sequence_probability(
    sequence: Iterable[Hashable], probabilities: Mapping[Any, Any] | Sequence[Any] | Distribution
) -> Any:
    """The probability of these very symbols in this order, as an exact sympy number.

    A mapping gives each symbol's probability. With a list or a `Distribution`, whose atoms are in
    descending order, the symbols are 0, 1, 2, ...

    >>> sequence_probability("abac", {"a": "1/2", "b": "1/3", "c": "1/6"})
    1/72
    """
    if hasattr(probabilities, "to_dict"):  # a pandas series maps its index to its values
        probabilities = probabilities.to_dict()
    if not isinstance(probabilities, Distribution):
        Distribution(probabilities)  # checks the total
    check_flat(sequence)
    tally = Counter(sequence)
    values = in_one_field([_probability_of(symbol, probabilities) for symbol in tally])
    pairs: list[tuple[Any, int]] = list(zip(values, tally.values(), strict=True))
    if not all(isinstance(p, fmpq) for p in values):
        return to_sympy(math.prod(p**times for p, times in pairs))
    digits = _digits(sum(p.q.bit_length() * times for p, times in pairs))
    advice = "Use a shorter sequence, or add logarithms"
    check_limit("the number of digits in this probability", digits, MAX_EXACT_DIGITS, advice)
    return to_sympy(_balanced(mul, [fmpq(1), *(fmpq(p) ** times for p, times in pairs)]))


def _probability_of(symbol: Any, probabilities: Any) -> Any:
    if isinstance(probabilities, Mapping):
        if symbol not in probabilities:
            raise InputError(f"the symbol {shown(symbol)} has no probability in the mapping")
        return to_exact(probabilities[symbol])
    index = whole_number(symbol, "without a mapping from symbols to probabilities, a symbol")
    if isinstance(probabilities, Distribution):
        for probability, count in probabilities.levels:
            if index < count:
                return probability
            index -= count
    elif index < len(probabilities):
        return to_exact(probabilities[index])
    raise InputError(f"there is no atom {shown(symbol)}: atoms are numbered from 0")


def exact_probability(
    profile: Profile, distribution: Distribution, progress: Progress | None = None
) -> Exact:
    """The probability of the profile, as a rational or algebraic number."""
    if (tiny := tiny_probability(profile, distribution)) is not None:
        return tiny
    if not distribution.is_exact:
        raise InputError("this distribution is known only numerically; ask for an enclosure")
    plan = _exact_plan(profile, distribution)
    if plan.within(MAX_SECONDS, MAX_EXACT_DIGITS):
        return plan.run(progress)
    enclosable = Encloser(profile, distribution).within(_ROUGH_BITS, _ADVISING_SECONDS)
    advice = FEWER_LEVELS if enclosable is None else "Ask for a rigorous enclosure instead"
    check_limit("the number of digits in this probability", plan.digits, MAX_EXACT_DIGITS, advice)
    seconds = plan.seconds.ceil()
    raise past_limit(
        "the time for the exact probability, in seconds,", seconds, MAX_SECONDS, advice
    )


def probability_value(
    profile: Profile,
    distribution: Distribution,
    progress: Progress | None = None,
    digits: int = DIGITS,
) -> Real:
    """The probability of the profile: exact where that is cheap, and otherwise computed.

    It is limited to fewer than `digits` only if they would take too long.
    """
    plan = _exact_plan(profile, distribution) if distribution.is_exact else None
    if plan and plan.within(_AFFORDABLE_SECONDS, _AFFORDABLE_DIGITS):
        return plan.run(progress)
    encloser = Encloser(profile, distribution, progress)
    bits = max(math.ceil(digits * math.log2(10)), DEFAULT_BITS)
    summing = encloser.summing_seconds(bits)
    if summing > MAX_SECONDS or (summing > QUICK_SECONDS and bits < WALK_BITS):
        ball = encloser.affordable()
        if ball is not None and (summing > MAX_SECONDS or ball.rel_accuracy_bits() >= bits):
            return Enclosed(ball)
        if summing > MAX_SECONDS:
            raise encloser.refusal(_ROUGH_BITS)
    if plan and plan.within(_AFFORDABLE_SECONDS + 2 * summing, _AFFORDABLE_DIGITS):
        return plan.run(progress)
    return _SummedProbability(profile, distribution, progress)


def quick_value(encloser: Encloser) -> Real | None:
    """As `probability_value`, with no slow sums; None if the walk gives up."""
    profile, distribution = encloser.profile, encloser.distribution
    plan = _exact_plan(profile, distribution) if distribution.is_exact else None
    if plan and plan.within(QUICK_SECONDS, _AFFORDABLE_DIGITS):
        return plan.run(None)
    if encloser.summing_seconds(BITS) <= QUICK_SECONDS:
        return _SummedProbability(profile, distribution)
    ball = encloser.affordable()
    return None if ball is None else Enclosed(ball)


class _SummedProbability(Computed):
    """Unlike most computed numbers it pickles, so any `Solution` can leave a worker process."""

    def __init__(
        self, profile: Profile, distribution: Distribution, progress: Progress | None = None
    ) -> None:
        super().__init__(lambda bits: probability_enclosure(profile, distribution, bits, progress))
        self._source = profile, distribution

    def __reduce__(self) -> tuple[Any, ...]:
        return _SummedProbability, self._source


def short_bound(bound: fmpq, digits: int) -> fmpq:
    """A positive upper bound on a probability, rounded up to so many digits and capped at 1."""
    if bound >= 1:
        return Rational(1)
    with working_precision(DEFAULT_BITS):
        unit = fmpq(10) ** (math.floor(float(arb(bound).log_base(10))) + 1 - digits)
    return Rational((bound / unit).ceil() * unit)


def _exact_plan(profile: Profile, distribution: Distribution) -> _Plan:
    if routes.is_impossible(profile, distribution):
        return _Plan(lambda _: Rational(0), fmpq(0), 1)
    if not distribution.levels:
        return _Plan(lambda _: Rational(1), fmpq(0), 1)
    values = block_values(profile, distribution)
    field = next((value.field for value in values if isinstance(value, Algebraic)), None)
    if field is not None:
        return _algebraic_plan(profile, distribution, values, field)
    scale = _balanced(fmpz.lcm, list({value.q for value in values}))
    bits = profile.n * scale.bit_length()
    # A typical step multiplies a half-finished product by the power for one symbol.
    step = product_nanoseconds(bits // 2, bits // profile.symbols)
    route = routes.cheapest(profile, distribution, bits, step, bits)

    def run(progress: Progress | None) -> Exact:
        integers = [value.p * (scale // value.q) for value in values]
        weight = route.evaluate(profile, distribution, integers, progress)
        return Rational(weight * profile.pattern_count, scale**profile.n)

    return _Plan(run, route.seconds, _digits(bits))


def _digits(bits: int) -> int:
    return bits * 3 // 10


def _balanced(operation: Callable[[Any, Any], Any], items: list[Any]) -> Any:
    """Combine the items in pairs, so that long operands meet only at the end."""
    while len(items) > 1:
        items = [*map(operation, items[::2], items[1::2]), *items[len(items) // 2 * 2 :]]
    return items[0]


def _algebraic_plan(
    profile: Profile, distribution: Distribution, values: list[Any], field: NumberField
) -> _Plan:
    weights, scale = over_one_denominator(values)
    n = profile.n
    height = max(w.numer().height_bits() + w.denom().bit_length() for w in weights)
    # Reducing modulo the field's polynomial lengthens coefficients. In a large field it can wait.
    lazy = field.degree >= n
    length = n * max(w.degree() for w in weights) + 1 if lazy else field.degree
    bits = length * n * (height + (0 if lazy else field.polynomial.height_bits()))
    overhead = _POLYNOMIAL_NANOSECONDS if lazy else _FIELD_NANOSECONDS
    step = overhead + product_nanoseconds(bits // 4, bits // (2 * profile.symbols))
    route = routes.cheapest(profile, distribution, bits // 4, step)

    def run(progress: Progress | None) -> Exact:
        scalars = weights if lazy else [field.element(weight) for weight in weights]
        top = route.evaluate(profile, distribution, scalars, progress)
        pattern = field.element(top, scale**n) if lazy else top / field.element(scale) ** n
        result = pattern * profile.pattern_count
        if isinstance(result, Algebraic) and (lazy or field.degree > _SMALL_DEGREE):
            return _LargeFieldProbability(result, profile, distribution)
        return to_exact(result)

    return _Plan(run, route.seconds, _digits(n * height))


class _LargeFieldProbability(Algebraic):
    """A probability that finds its minimal polynomial from the levels, which are far shorter."""

    def __init__(self, value: Algebraic, profile: Profile, distribution: Distribution) -> None:
        super().__init__(value.field, value.numerator, value.denominator)
        self._source = profile, distribution

    @cached_property
    def polynomial(self) -> fmpz_poly:
        profile, distribution = self._source
        route = routes.cheapest(profile, distribution, *_IMAGE_SIZES)

        def image(values: list[acb]) -> acb:
            return route.evaluate(profile, distribution, values) * profile.pattern_count

        return minimal_polynomial_of_image(
            image, profile.n, block_values(*self._source), self.field
        )
