"""McDiarmid's inequality and Theorem 2 together: PML fails with probability e^(-sqrt(n)).

The estimator in the chain is the SML plug-in for entropy, whose constants are known for every
distribution on k symbols: its bias is at most log(1 + (k - 1) / n), and one draw moves it by at
most the entropy of (1/n, 1 - 1/n).
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import Any

from flint import arb, fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.estimation import Entropy, WorstCase, mcdiarmid_bound, pml_plugin, sml_plugin
from pmlexact.estimation.failure import farther_than
from pmlexact.lecture.bounds import FAR, count, root_exponential
from pmlexact.lecture.evidence import Claim, Evidence, check
from pmlexact.lecture.experiments import entropy_experiment, small_class
from pmlexact.lecture.settings import Settings
from pmlexact.numbers import Computed, Real, compare, logarithm, rough
from pmlexact.results.table import Plot, Table

CHECKED = (2, 10, 40, 160)


def bias_bound(n: int, size: int) -> Real:
    return logarithm(1 + fmpq(size - 1, n), 2)


def constant(n: int) -> Real:
    return Entropy()(Distribution([fmpq(1, n), 1 - fmpq(1, n)]))


def chain(n: int, size: int, eps: fmpq, approximate: bool) -> Any:
    """The bound on Pr(PML errs by more than 2 eps), for beta = 1 or e^(-sqrt(n))."""
    delta = mcdiarmid_bound(n, constant(n), bias_bound(n, size), eps)
    return delta * count(n) * (root_exponential(n, 1) if approximate else 1)


def accuracy(n: int, size: int, approximate: bool) -> Real:
    """The least 2 eps at which the chain gives e^(-sqrt(n))."""

    def enclosure(bits: int) -> arb:
        exponent = (2 * arb(count(n))).log() + (1 + approximate) * arb(n).sqrt()
        deviation = rough(constant(n), bits) * (n * exponent / 2).sqrt()
        return 2 * (rough(bias_bound(n, size), bits) + deviation)

    return Computed(enclosure)


def examine(settings: Settings) -> Evidence:
    size, eps, estimator = settings.alphabet, settings.eps, pml_plugin(Entropy(), settings.alphabet)
    rows, unproved = [], set[Any]()
    for n in range(2, max(settings.up_to, 2) + 1):
        settings.progress("PML risks", n - 1, settings.up_to)
        worst = WorstCase(small_class(size), n, estimator, progress=settings.progress)
        beta = rough(root_exponential(n, -1), 64).lower().fmpq()
        loose = entropy_experiment(size, n).check(eps, beta=beta).ml_failure.upper
        exact = worst.failure_probability(2 * eps).value.upper
        rows.append((n, exact, chain(n, size, eps, False), loose, chain(n, size, eps, True)))
        unproved.update(*(risk.best_known for risk in worst.risks))
    checks = [
        check(
            "The bias bound, the bounded difference and McDiarmid's bound agree with exact risks",
            f"the SML entropy on 3 symbols at n = {', '.join(map(str, CHECKED))}",
            _faulty_links(eps),
        ),
        check(
            "The exact failure probabilities are within the chain's bounds",
            f"n <= {rows[-1][0]}, over {len(worst.risks)} distributions on {size} symbols",
            (
                f"n = {n}"
                for n, exact, bound, loose, loose_bound in rows
                if compare(exact, bound) == 1 or compare(loose, loose_bound) == 1
            ),
        ),
    ]
    exactly = Table(
        f"The worst probability of an entropy error above 2 eps, at eps = {eps} bits",
        ("n", "PML", "chain", "approximate PML", "its chain"),
        rows,
        note="Each exact probability stands beside its bound. A bound above 1 says nothing, "
        "however rarely PML really fails.",
    )
    whole_range = logarithm(fmpq(size), 2)
    columns = ("n", "PML", "approximate PML", "log2(k)")
    reach = Table(
        f"The accuracy that the chain assures with failure e^(-sqrt(n)), on k = {size} symbols",
        columns,
        [
            (10**i, accuracy(10**i, size, False), accuracy(10**i, size, True), whole_range)
            for i in range(1, 10)
        ],
        Plot(columns[1:], "2 eps, bits", log_x=True),
        note="Any guess is right within log2(k) bits, so the chain is of use only below that "
        "line. Approximating PML costs little.",
    )
    informative = sum(compare(bound, fmpq(1)) == -1 for _, _, bound, *_ in rows)
    observations = [
        f"The chain is below 1 in {informative} of the rows of the first table. In the others, "
        "comparing it with an exact probability tests nothing.",
        "The chain's accuracy beats the trivial log2(k) "
        + _crossing(lambda n: compare(accuracy(n, size, False), whole_range)),
        f"At eps = {eps} bits its bound falls below 1 "
        + _crossing(lambda n: compare(chain(n, size, eps, False), fmpq(1))),
        "It falls below e^(-sqrt(n)) "
        + _crossing(lambda n: compare(accuracy(n, size, False), 2 * eps)),
        "For approximate PML it does so "
        + _crossing(lambda n: compare(accuracy(n, size, True), 2 * eps)),
    ]
    if unproved:
        observations.append(f"The PML is only best known for {len(unproved)} of these profiles.")
    return Evidence(checks, [exactly, reach], observations)


def _faulty_links(eps: fmpq) -> Iterator[str]:
    for n in CHECKED:
        bound = mcdiarmid_bound(n, constant(n), bias_bound(n, 3), eps)
        risks = WorstCase(small_class(3), n, sml_plugin(Entropy())).risks
        if compare(risks[-1].bounded_difference, constant(n)) != 0:
            yield f"n = {n}: the bounded difference is {risks[-1].bounded_difference}"
        for risk in risks:
            if farther_than(bias_bound(n, 3), fmpq(0))(risk.bias) is not False:
                yield f"n = {n}, {risk.distribution}: the bias is {risk.bias}"
            if compare(risk.failure_probability(eps).upper, bound) == 1:
                yield f"n = {n}, {risk.distribution}: McDiarmid's bound is exceeded"


def _crossing(order: Callable[[int], int | None]) -> str:
    """Where a comparison turns to "below", by doubling and then bisection."""
    high = 2
    while order(high) != -1:
        if high == FAR:
            return "at no n tried, up to 10^9."
        high = min(2 * high, FAR)
    n = bisect_left(range(high), True, lo=high // 2 + 1, key=lambda n: order(n) == -1)
    return f"at n = {n:,}."


CLAIM = Claim(
    "pml-optimality",
    "The PML plug-in is sample-optimal",
    "By McDiarmid's inequality and Theorem 2, the PML plug-in estimates entropy within 4 eps "
    "except with probability e^(-sqrt(n)), even if PML is only approximated within e^(-sqrt(n)).",
    examine,
    terms=(
        (
            "chain",
            "The bound that the lecture's argument gives, step by step. McDiarmid's "
            "inequality limits how often one estimator errs by more than eps, and Theorem 2 "
            "multiplies that by p(n). We start from the SML plug-in, whose bias and bounded "
            "difference are known for every distribution.",
        ),
        (
            "approximate PML",
            "The worst law of a finite class whose likelihood is at least beta = e^(-sqrt(n))"
            " times the largest. Its bound is the chain divided by beta.",
        ),
        (
            "2 eps",
            "Here eps covers bias and deviation together, so 2 eps is what the lecture calls "
            "4 eps.",
        ),
    ),
    asymptotic=True,
    slips=(
        "The lecture asks for a lower bound on the bias of PML. What McDiarmid's inequality must "
        "be given is a ceiling on the bias of Lemma 5's estimator.",
        "It sets no condition on eps. The tail exp(-2 eps^2 n^(1 - 2 alpha) / c^2) outweighs the "
        "e^(3 sqrt(n)) profiles only if eps is at least of the order n^(alpha - 1/4).",
    ),
)
