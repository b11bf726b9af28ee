import pytest

from pmlexact.lecture.typeset import as_html, as_label


@pytest.mark.parametrize(
    ("text", "typeset"),
    [
        ("at most e^(3 sqrt(n)).", r"at most $e^{3\sqrt{n}}$."),
        ("n <= 10,000, and 10^12", r"$n\leq\text{10,000}$, and $10^{12}$"),
        ("(4 p (1 - p))^(m/2) at 2 eps", r"$(4p(1-p))^{m/2}$ at $2\varepsilon$"),
        ("2,1,1 of abac, 1.5e-7 or 3/4", "2,1,1 of abac, 1.5e-7 or 3/4"),
        ("we keep a pie (for n) open", "we keep a pie (for n) open"),
    ],
)
def test_formulas_are_found_and_words_are_left(text, typeset):
    assert as_label(text) == typeset


def test_other_text_is_escaped():
    assert as_html("<b> & n < 2").startswith("&lt;b&gt; &amp; <math")
