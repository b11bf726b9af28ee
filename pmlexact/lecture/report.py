"""Findings as HTML: one self-contained page with tables and plots, or its parts for Jupyter.

Each function takes a `Finding` or several, whose own methods call these in turn.
"""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from pmlexact.lecture.evidence import Check
from pmlexact.lecture.typeset import as_html, as_label
from pmlexact.results.table import Table, plot_tables
from pmlexact.support.plots import image

TITLE = "Profile maximum likelihood: the lecture, checked"
INTRODUCTION = (
    "The claims of Lecture 12 of Cornell's ECE 6980 (J. Acharya, 2017), computed by pmlexact in "
    "exact or rigorous arithmetic. A verdict covers the ranges stated with its checks. An "
    "asymptotic claim can only be illustrated. Numbers in tables are cut to five digits."
)
TERMS = (
    ("sample", "A sequence of n independent draws from a distribution, or law, on k symbols."),
    (
        "profile",
        "How often each symbol occurs, without saying which: abac has the profile 2,1,1. "
        "There are p(n) profiles of n draws.",
    ),
    ("ML", "Maximum likelihood: choosing the law under which what was seen is likeliest."),
    ("SML", "Sequence ML, where the whole sequence is seen. It gives the empirical distribution."),
    ("PML", "Profile ML, where only the profile is seen."),
    ("plug-in", "Estimates a property, such as entropy, by its value under the chosen law."),
    (
        "to fail",
        "An estimate fails if it errs by more than the accuracy asked for, usually eps. "
        "The chance of that is to stay below delta.",
    ),
)
PAGE_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 68rem; margin: 2rem auto;
  padding: 0 1rem; background: #fff; }
section { border-top: 1px solid #ccd3dc; margin-top: 2rem; }
p, li, dd { max-width: 50rem; }
"""
STYLE = """
.claims table { border-collapse: collapse; font-size: .88rem; font-variant-numeric: tabular-nums; }
.claims th, .claims td { padding: .15rem .6rem; border-bottom: 1px solid #e3e7ec; text-align: left;
  vertical-align: baseline; }
.claims h3 { font-size: 1rem; margin: 1.4rem 0 .4rem; }
.claims h3 + p { margin: 0 0 .6rem; }
.claims dl { display: grid; grid-template-columns: max-content 1fr; gap: .2rem 1rem; }
.claims dt { font-style: italic; } .claims dd { margin: 0; }
.claims figure { display: flex; flex-wrap: wrap; gap: .5rem 2rem; align-items: start; margin: 0;
  overflow-x: auto; }
.claims figure td, .claims .verdict { white-space: nowrap; }
.claims img { width: 28rem; max-width: 100%; }
.claims small { opacity: .75; font-weight: normal; }
.claims math { font-size: 1.15em; } .claims msqrt > * { padding-top: .12em; }
.claims .verdict { font-size: .85rem; font-weight: 600; padding: .1rem .5rem; border-radius: .3rem;
  color: #1c2430; }
.claims .holds { background: #d7f0dc; } .claims .holds_with_correction { background: #fdeec2; }
.claims .illustrated { background: #dde8fa; } .claims .fails { background: #f9d2d2; }
"""


def render_report(findings: Sequence[Any]) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{TITLE}</title><style>{PAGE_STYLE}{STYLE}</style></head>\n"
        f'<body class="claims"><h1>{TITLE}</h1><p>{INTRODUCTION}</p>\n'
        f"<h2>Terms</h2>{_terms(TERMS)}\n<h2>Verdicts</h2>{summary(findings)}\n"
        f"{''.join(map(section, findings))}</body></html>\n"
    )


def for_notebook(part: str) -> str:
    return f'<style>{STYLE}</style><div class="claims">{part}</div>'


def summary(findings: Sequence[Any]) -> str:
    rows = "".join(
        f'<tr><td><a href="#{each.claim.id}">{escape(each.claim.title)}</a></td>'
        f"<td>{_badge(each)}</td><td>{as_html(each.claim.statement)}</td></tr>"
        for each in findings
    )
    return f"<table>{rows}</table>"


def section(finding: Any, with_plots: bool = True) -> str:
    claim, evidence = finding.claim, finding.evidence
    parts = [
        f'<section id="{claim.id}"><h2>{escape(claim.title)} {_badge(finding)}</h2>',
        f"<p>{as_html(claim.statement)}</p>",
    ]
    if finding.correction:
        parts.append(f"<p><b>Correction.</b> {as_html(finding.correction)}</p>")
    if claim.terms:
        parts.append(_terms(claim.terms))
    parts.append(f"<h3>Checks <small>(<code>pmlexact claims {claim.id}</code>)</small></h3>")
    parts.append(f"<table>{''.join(map(_check, evidence.checks))}</table>")
    parts += (_figure(table, with_plots) for table in evidence.tables)
    for heading, texts in (("Observed", evidence.observations), ("Slips in the text", claim.slips)):
        if texts:
            parts.append(f"<h3>{heading}</h3><ul>{_each('li', texts)}</ul>")
    return "\n".join([*parts, "</section>\n"])


def _badge(finding: Any) -> str:
    return f'<span class="verdict {finding.verdict}">{finding.verdict.replace("_", " ")}</span>'


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{as_html(text)}</{tag}>" for text in texts)


def _terms(terms: Iterable[tuple[str, str]]) -> str:
    entries = (f"<dt>{as_html(term)}</dt><dd>{as_html(meaning)}</dd>" for term, meaning in terms)
    return f"<dl>{''.join(entries)}</dl>"


def _check(check: Check) -> str:
    witness = (
        "" if check.passed else f"<br><b>Counterexample:</b> {as_html(check.counterexample or '')}"
    )
    return (
        f'<tr><td><span class="verdict {"holds" if check.passed else "fails"}">{check.outcome}'
        f"</span></td><td>{as_html(check.statement)}<br><small>{as_html(check.range)}</small>"
        f"{witness}</td></tr>"
    )


def _figure(table: Table, with_plot: bool) -> str:
    rows = "".join(f"<tr>{_each('td', row)}</tr>" for row in table.cells)
    picture = ""
    if table.curves and with_plot:
        source = f"data:image/svg+xml;base64,{b64encode(_drawn(table)).decode()}"
        picture = f'<img alt="Plot: {escape(table.title)}" src="{source}">'
    return (
        f"<h3>{as_html(table.title)}</h3><p>{as_html(table.note)}</p>"
        f"<figure><table><tr>{_each('th', table.columns)}</tr>{rows}</table>{picture}</figure>"
    )


def _drawn(table: Table) -> bytes:
    from matplotlib import rc_context

    with rc_context({"svg.hashsalt": "pmlexact"}):  # the same bytes on every run
        return image(plot_tables([table], as_label, titled=False), "svg", metadata={"Date": None})
