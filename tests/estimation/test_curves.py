import csv
from fractions import Fraction

import pytest

from pmlexact import Distribution, InputError, decimal
from pmlexact.estimation import (
    Entropy,
    Risk,
    RiskCurves,
    SupportSize,
    WorstCase,
    miller_madow,
    pml_plugin,
    sml_plugin,
    zipf,
)
from pmlexact.estimation.estimators import PmlPlugin


def test_the_tables_give_the_worst_case_at_each_n():
    family, estimators = (
        [zipf(5), Distribution.uniform(5)],
        [sml_plugin(Entropy()), miller_madow(Entropy())],
    )
    error, bias, failure = RiskCurves(family, [30, 4], estimators, eps="1/4").tables()
    assert error.columns == ("n", "SML", "Miller-Madow")
    for row, n in enumerate([4, 30]):
        for column, estimator in enumerate(estimators, 1):
            worst = WorstCase(family, n, estimator)
            assert decimal(error.rows[row][column] ** 2) == decimal(worst.mean_squared_error.value)
            assert decimal(bias.rows[row][column]) == decimal(worst.absolute_bias.value)
            assert failure.rows[row][column] == worst.failure_probability("1/4").value.upper


def test_what_rests_on_unproved_optima(monkeypatch):
    # On 3 symbols, 3 and 2,1 have probabilities 1/9 and 2/3, and the PML has 1 and 2 atoms.
    monkeypatch.setattr(PmlPlugin, "is_proven", lambda self, profile: profile.counts != (2, 1))
    curves = RiskCurves(Distribution.uniform(3), range(2, 4), pml_plugin(SupportSize(), 3))
    assert curves.tables()[-1].rows == [(2, 0, 0, 0), (3, 1, Fraction(2, 3), Fraction(3, 5))]
    assert "From n = 3" in curves.proof_status and "up to 0.6 of the squared" in curves.proof_status
    assert [axes.get_title() for axes in curves.plot().axes] == [t.title for t in curves.tables()]
    assert list(curves.plot().axes[-1].lines[1].get_ydata()) == [0, 0.6]


def test_a_name_stays_text():
    name = "=<b>$\\x$"
    curves = RiskCurves(zipf(2), [2], {name: lambda profile: 1}, SupportSize())
    assert next(csv.DictReader(curves.to_csv().splitlines()))["estimator"] == f"'{name}"
    assert "<b>$" not in curves._repr_html_() and "&lt;b&gt;" in curves._repr_html_()
    assert curves.plot()._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="needs a sample size"):
        RiskCurves(zipf(2), [], [sml_plugin(Entropy())])


def test_risks_show_as_tables_and_pictures():
    risk = Risk(Distribution.uniform(2), 2, sml_plugin(Entropy()))
    assert ">bias</td>" in risk._repr_html_() and ">-1/2 = -0.5<" in risk._repr_html_()
    assert "median of 3 blocks" in risk.median(3)._repr_html_()
    assert "uniform on 2" in WorstCase([risk.distribution], 2, risk.estimator)._repr_html_()
    (stems,) = risk.plot().axes[0].containers
    assert sorted(zip(*stems.markerline.get_data(), strict=True)) == [(0, 0.5), (1, 0.5)]
    (bars,) = Risk(zipf(8), 20, risk.estimator).plot().axes[0].containers
    assert sum(bar.get_height() for bar in bars) == pytest.approx(1, abs=1e-3)
