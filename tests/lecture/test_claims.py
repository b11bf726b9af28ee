"""Every check that is not a mere illustration must be able to fail."""

from dataclasses import replace
from functools import partial
from math import exp, log2, sqrt

import pytest
from flint import fmpq

from pmlexact import InputError, LimitError, Profile, pml
from pmlexact.core.polynomial import monomial_terms
from pmlexact.lecture import CLAIM_IDS, Settings, bounds, census, check_claims, code
from pmlexact.lecture.claims import (
    approximate_ml,
    example_1,
    hardy_ramanujan,
    lemma_3,
    median_trick,
    pml_optimality,
    profile_probability,
    sml,
    theorem_2,
    theorem_4,
    unseen_symbols,
)
from pmlexact.lecture.evidence import Evidence
from pmlexact.lecture.experiments import TWO_RIVALS
from pmlexact.lecture.finding import Finding
from pmlexact.proof.certificate import FalseCertificateError

SMALL = Settings(alphabet=3, up_to=4, sequences_to=4, enumerate_to=12, bounds_to=200, code_to=8)


def add_one(counts):
    return [(count + 1) / (sum(counts) + len(counts)) for count in counts]


def patterns_only(profile, size):
    return [(powers, c // profile.pattern_count) for powers, c in monomial_terms(profile, size)]


def without_outcomes(result):
    return result.delta / result.beta


def without_beta(result):
    return result.delta * result.outcomes


def forgetful(profile):
    return code.encode(Profile([profile.n]))


FALSE_VARIANTS = [
    (sml, {"maximiser": add_one}, "the partial derivatives differ"),
    (sml, {"maximiser": add_one}, "counts 2,1: 1 atom of 2/3, 1 atom of 1/3 gives 4/27"),
    (profile_probability, {"polynomial": patterns_only}, "2,1: 3 sequences have the counts"),
    (example_1, {"factor": 1}, "the two differ by"),
    (example_1, {"bound": "1/5"}, "differ by -1/20"),
    (example_1, {"atoms": 3}, "uniform on 2 gives 3/4"),
    (unseen_symbols, {"atoms": 4}, "uniform on 5 gives 72/125"),
    (theorem_2, {"widening": 1}, "two coins: ML fails with probability 2/5, against 1/5"),
    (theorem_2, {"widening": 1}, "two coins, law 1: outcome 2"),
    (
        theorem_2,
        {"right_side": without_outcomes},
        "two rivals: ML fails with probability 9/50, against 1/10",
    ),
    (approximate_ml, {"right_side": without_beta}, "rivals: ML fails with probability 1/2"),
    (lemma_3, {"bound": lambda n: fmpq(n**2)}, "n = 17: p(n) = 297"),
    (lemma_3, {"encode": forgetful}, "1,1 comes back as 2"),
    (hardy_ramanujan, {"bound": partial(bounds.root_exponential, rate=2)}, "n = 154:"),
    (median_trick, {"decay": "1/2"}, "m = 6: the tail is 0.01585"),
]


@pytest.mark.parametrize(("module", "variant", "witness"), FALSE_VARIANTS)
def test_a_false_variant_gets_a_counterexample(module, variant, witness):
    finding = Finding(module.CLAIM, module.examine(SMALL, **variant))
    assert finding.verdict == "fails"
    found = [check.counterexample for check in finding.evidence.checks if not check.passed]
    assert any(witness in each for each in found), found


def test_only_asymptotic_claims_lack_a_false_variant():
    attacked = {module.CLAIM.id for module, _, _ in FALSE_VARIANTS}
    for finding in check_claims(set(CLAIM_IDS) - attacked, SMALL):
        assert finding.verdict == "illustrated"


def test_the_verdict_follows_the_evidence():
    doubled = lemma_3.examine(SMALL, bound=lambda n: bounds.compression_bound(n) * 2)
    finding = Finding(lemma_3.CLAIM, doubled)
    assert (finding.verdict, finding.correction) == ("holds", None)
    assert Finding(lemma_3.CLAIM, Evidence([])).verdict == "fails"


def test_a_miscount_is_noticed(monkeypatch):
    true_census = census.census

    def one_too_many(largest_n, progress):
        *others, (visited, largest_total) = true_census(largest_n, progress)
        return [*others, (visited + 1, largest_total)]

    monkeypatch.setattr(census, "census", one_too_many)
    assert check_claims("lemma-3", SMALL)[0].verdict == "fails"


def test_a_rejected_certificate_fails_the_claim(monkeypatch):
    def reject(profile, max_support):
        raise FalseCertificateError("a subtree is missing")

    monkeypatch.setattr("pmlexact.atlas.verify_shipped", reject)
    assert check_claims("unseen-symbols")[0].verdict == "fails"


def test_an_illustration_with_a_broken_check_fails(monkeypatch):
    monkeypatch.setattr(theorem_4, "_repair_faults", lambda _: ["broken"])
    monkeypatch.setattr(theorem_4, "BLOCK_SIZES", (1,))
    assert check_claims("theorem-4", SMALL)[0].verdict == "fails"


def test_theorem_4_finds_the_least_number_of_blocks():
    from scipy.stats import binom
    from sympy import partition

    (table,) = theorem_4.examine(replace(SMALL, delta="1/100")).tables
    for n, least, *_ in table.rows[:4]:
        reached = [
            m
            for m in range(1, least + 1, 2)
            if 2 * binom.sf(m // 2, m, 0.1) * partition(n * m) < 0.01
        ]
        assert reached == [least]


def test_a_check_that_tests_nothing_says_so():
    missed = replace(SMALL, experiment=TWO_RIVALS, eps=1, delta="1/100")
    ranges = {check.range for check in theorem_2.examine(missed).checks}
    assert ranges == {"no case, as the premise is not met"}
    for eps, rows in (("1/2", 0), (100, 3)):
        said = pml_optimality.examine(replace(SMALL, eps=eps)).observations
        assert any(f"below 1 in {rows} of the rows" in each for each in said)


@pytest.mark.parametrize("approximate", [False, True])
def test_the_chain_meets_its_target_at_the_stated_accuracy(approximate):
    n, size = 1000, 6
    eps = float(pml_optimality.accuracy(n, size, approximate)) / 2
    step = -(log2(1 / n) + (n - 1) * log2(1 - 1 / n)) / n
    delta = 2 * exp(-2 * (eps - log2(1 + (size - 1) / n)) ** 2 / (n * step**2))
    bound = delta * 24061467864032622473692149727991 * exp(approximate * sqrt(n))  # p(1000)
    assert log2(bound) == pytest.approx(log2(exp(-sqrt(n))))
    assert float(pml_optimality.chain(n, size, eps, approximate)) / bound == pytest.approx(1)


@pytest.mark.parametrize("counts", [[1, 1], [3, 1, 1]])
def test_the_profiles_said_to_have_no_discrete_maximiser(counts):
    solution = pml(Profile(counts))
    assert solution.unique and solution.distribution.has_continuous_mass


def test_findings_show_in_jupyter():
    findings = check_claims(["median-trick", "sml"], SMALL)
    assert (
        findings._repr_html_().count("<tr>") == 2 and "The median trick" in findings._repr_html_()
    )
    assert "<math" in findings[0]._repr_html_() and "<table>" in findings[0]._repr_html_()
    assert len(findings[0].plot().axes[0].lines) == 3
    with pytest.raises(InputError, match="nothing to plot"):
        findings[1].plot()


def test_unusable_settings_are_named():
    with pytest.raises(InputError, match="choose from sml,"):
        check_claims(["lemma-9"])
    with pytest.raises(InputError, match="beta must be above 0"):
        Settings(beta=2)
    with pytest.raises(LimitError, match="enumerate-to is 1,000, past the limit"):
        Settings(enumerate_to=1000)
    with pytest.raises(LimitError, match=r"sequences is 2\.2e9, past the limit"):
        Settings(sequences_to=12)
