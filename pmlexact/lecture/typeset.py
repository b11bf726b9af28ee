"""Typesets the formulas in the claims, which are written once, in the plain text of a terminal.

A formula is a run of words made only of the symbols below, numbers and operators.
"""

import re
from collections.abc import Callable
from html import escape

_SYMBOLS = {
    "eps": r"\varepsilon",
    **{name: f"\\{name}" for name in ("alpha", "beta", "delta", "pi", "exp")},
    "ln": r"\,\ln\,",
    "log": r"\,\log\,",
    "log2": r"\log_2",
    "log10": r"\log_{10}",
    "sqrt": r"\sqrt",
    "<=": r"\leq",
    ">=": r"\geq",
}
_NAME = (
    r"log10|log2|log|sqrt|eps|alpha|beta|delta|exp|pi|ln"
    r"|nm|cm|p\([ab]\)|p\(1-a\)|e(?=\^)|[cfkmnpxO]"
)
_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_WORD = rf"(?:{_NAME}|{_NUMBER}|[-+/^()=<>|])++"
_RUN = re.compile(rf"(?<![^ ]){_WORD}(?: {_WORD})*(?=[.,;:]?(?: |$))")
_TOKEN = re.compile(rf"{_NAME}|{_NUMBER}|[<>]=|\S")
_NEEDLESS_SPACE = re.compile("(?<![a-z]) | (?![a-z])")  # matplotlib drops an exponent after one
_LETTERS_IN_A_ROW = re.compile("[A-Za-z]+")


def latex(formula: str) -> str:
    """The LaTeX for one formula. The brackets of an exponent or a square root become a group.

    >>> latex("e^(3 sqrt(n))")
    'e^{3\\\\sqrt{n}}'
    """
    written: list[str] = []
    closing = []
    for token in _TOKEN.findall(formula):
        follows = written[-1] if written else ""
        if token == "(":
            opens_group = follows in ("^", r"\sqrt")
            written.append("{" if opens_group else "(")
            closing.append("}" if opens_group else ")")
        elif token == ")":
            written.append(closing.pop())
        else:
            symbol = _SYMBOLS.get(token, rf"\text{{{token}}}" if "," in token else token)
            written.append(f"{{{symbol}}}" if follows == "^" else symbol)
    return _NEEDLESS_SPACE.sub("", " ".join(written))


def _is_formula(run: str) -> bool:
    """Plain numbers and a word that is merely spelt with our symbols, as "pin" is, stay text."""
    words = _LETTERS_IN_A_ROW.findall(run)
    are_names = all(re.fullmatch(f"{_NAME}|[abe]", word) for word in words)
    depths = [run[:end].count("(") - run[:end].count(")") for end in range(1, len(run) + 1)]
    return bool(words or "^" in run) and are_names and min(depths) == depths[-1] == 0


def _typeset(text: str, as_formula: Callable[[str], str], as_text: Callable[[str], str]) -> str:
    pieces, done = [], 0
    for run in _RUN.finditer(text):
        if _is_formula(run[0]):
            pieces += [as_text(text[done : run.start()]), as_formula(latex(run[0]))]
            done = run.end()
    return "".join([*pieces, as_text(text[done:])])


def as_html(text: str) -> str:
    """With formulas in MathML, which browsers set with no script and no network."""
    from latex2mathml.converter import convert

    return _typeset(text, convert, escape)


def as_label(text: str) -> str:
    """For matplotlib."""
    return _typeset(text, "${}$".format, str)
