"""One self-contained HTML page with every finding, its tables and its plots."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from io import BytesIO

from pmlexact.lecture.evidence import Check, Finding, Plot, Table

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 68rem; margin: 2rem auto;
  padding: 0 1rem; background: #fff; }
section { border-top: 1px solid #ccd3dc; margin-top: 2rem; }
table { border-collapse: collapse; font-size: .88rem; font-variant-numeric: tabular-nums; }
th, td { padding: .15rem .6rem; border-bottom: 1px solid #e3e7ec; text-align: left;
  vertical-align: top; }
h3 { font-size: 1rem; margin: 1.4rem 0 .4rem; }
figure { display: flex; flex-wrap: wrap; gap: .5rem 2rem; align-items: start; margin: 0;
  overflow-x: auto; }
figure td, .verdict, td a { white-space: nowrap; }
img { width: 28rem; max-width: 100%; }
small { color: #566172; }
.verdict { font-size: .85rem; font-weight: 600; padding: .1rem .5rem; border-radius: .3rem; }
.holds { background: #d7f0dc; } .holds_with_correction { background: #fdeec2; }
.illustrated { background: #dde8fa; } .fails { background: #f9d2d2; }
"""
INTRODUCTION = (
    "The claims of Lecture 12 of Cornell's ECE 6980 (J. Acharya, 2017), computed by pmlexact in "
    "exact or rigorous arithmetic. A verdict covers the ranges stated with its checks. An "
    "asymptotic claim can only be illustrated. Numbers in tables are cut to five digits."
)


def render_report(findings: Sequence[Finding]) -> str:
    title = "Profile maximum likelihood: the lecture, checked"
    summary = "".join(
        f'<tr><td><a href="#{each.claim.id}">{each.claim.id}</a></td><td>{_badge(each)}</td>'
        f"<td>{escape(each.claim.statement)}</td></tr>"
        for each in findings
    )
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title><style>{STYLE}</style></head>\n<body><h1>{title}</h1>"
        f"<p>{INTRODUCTION}</p><table>{summary}</table>\n"
        f"{''.join(map(_section, findings))}</body></html>\n"
    )


def _badge(finding: Finding) -> str:
    return f'<span class="verdict {finding.verdict}">{finding.verdict.replace("_", " ")}</span>'


def _section(finding: Finding) -> str:
    claim, evidence = finding.claim, finding.evidence
    parts = [
        f'<section id="{claim.id}"><h2>{claim.id} {_badge(finding)}</h2>',
        f"<p>{escape(claim.statement)}</p>",
    ]
    if finding.correction:
        parts.append(f"<p><b>Correction.</b> {escape(finding.correction)}</p>")
    parts.append(f"<h3>Checks</h3><table>{''.join(map(_check, evidence.checks))}</table>")
    parts += map(_figure, evidence.tables)
    for heading, texts in (("Observed", evidence.observations), ("Slips in the text", claim.slips)):
        if texts:
            parts.append(f"<h3>{heading}</h3><ul>{_each('li', texts)}</ul>")
    return "\n".join([*parts, "</section>\n"])


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)


def _check(check: Check) -> str:
    witness = f"<br><b>Counterexample:</b> {escape(check.counterexample or '')}" * (
        not check.passed
    )
    return (
        f'<tr><td><span class="verdict {"holds" if check.passed else "fails"}">{check.outcome}'
        f"</span></td><td>{escape(check.statement)}<br><small>{escape(check.range)}</small>"
        f"{witness}</td></tr>"
    )


def _figure(table: Table) -> str:
    rows = "".join(f"<tr>{_each('td', row)}</tr>" for row in table.cells)
    image = ""
    if table.plot:
        encoded = b64encode(_draw(table, table.plot)).decode()
        image = f'<img alt="Plot: {escape(table.title)}" src="data:image/svg+xml;base64,{encoded}">'
    return (
        f"<h3>{escape(table.title)}</h3>"
        f"<figure><table><tr>{_each('th', table.columns)}</tr>{rows}</table>{image}</figure>"
    )


def _draw(table: Table, plot: Plot) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"svg.hashsalt": "pmlexact"}):  # the same bytes on every run
        figure = Figure(figsize=(5.2, 3.9), layout="constrained")
        axes = figure.add_subplot(xlabel=table.columns[0], ylabel=plot.y_label)
        axes.set(xscale="log" if plot.log_x else "linear", yscale="log" if plot.log_y else "linear")
        for name, marker in zip(plot.columns, "os^D", strict=False):
            place = table.columns.index(name)
            points = [(float(row[0]), float(row[place])) for row in table.rows]
            drawn = [point for point in points if point[1] > 0 or not plot.log_y]
            label = name if drawn else f"{name}: always 0"
            axes.plot(
                [x for x, _ in drawn], [y for _, y in drawn], marker=marker, ms=4, label=label
            )
        if not plot.log_y:
            axes.set_ylim(bottom=0)
        axes.grid(alpha=0.3)
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
        image = BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None})
    return image.getvalue()
