"""`pmlexact claims`: computes and judges each claim of the lecture."""

import sys
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Any

import click

from pmlexact.cli import options
from pmlexact.cli.output import emit_json, progress_bar, table
from pmlexact.support.errors import InputError
from pmlexact.support.files import atomic_write, check_writable

if TYPE_CHECKING:
    from pmlexact.lecture.finding import Finding


@click.command("claims")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--max-support",
    "--alphabet",
    "alphabet",
    metavar="K",
    help="Symbols in the checks on profiles.  [default: 6]",
)
@click.option("--up-to", metavar="N", help="The largest n in those checks.  [default: 14]")
@click.option("--sequences-to", metavar="N", help="List every sequence up to N.  [default: 6]")
@click.option("--enumerate-to", metavar="N", help="Visit every profile up to N.  [default: 70]")
@click.option("--bounds-to", metavar="N", help="Compare p(n) with its bounds.  [default: 10000]")
@click.option("--code-to", metavar="N", help="Encode every profile up to N.  [default: 30]")
@click.option("--blocks-to", metavar="M", help="The most blocks in a median.  [default: 200]")
@click.option("--eps", metavar="E", help="The accuracy, in bits for entropy.  [default: 1/2]")
@click.option(
    "--delta", metavar="D", help="The failure probability, for --experiment and theorem-4."
)
@click.option("--beta", metavar="B", help="The likelihood ratio of approximate ML.  [default: 1/2]")
@click.option(
    "--experiment",
    type=click.Path(dir_okay=False),
    metavar="FILE",
    help="Check Theorem 2 on your own JSON laws, values and estimates.",
)
@click.option(
    "--report",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Also write DIR/index.html, with plots.",
)
@options.json_option
def command(
    ids: tuple[str, ...], experiment: str | None, report: Path | None, as_json: bool, **given: Any
) -> None:
    """Check the claims of the lecture on PML: all 13, or those named.

    \b
    sml, profile-probability, example-1, unseen-symbols, theorem-2,
    approximate-ml, lemma-3, hardy-ramanujan, median-trick, theorem-4,
    lemma-5, pml-optimality, sml-suboptimal
    """
    from pmlexact.estimation import Experiment
    from pmlexact.lecture import CLAIM_IDS, Settings, check_claims
    from pmlexact.lecture.report import render_report

    chosen = {name: value for name, value in given.items() if value is not None}
    if experiment is not None:
        if "eps" not in chosen:
            raise InputError("--experiment needs --eps, the accuracy of its estimates")
        ids = ids or ("approximate-ml" if "beta" in chosen else "theorem-2",)
        if not {"theorem-2", "approximate-ml"} & set(ids):
            raise InputError("--experiment is for the claims theorem-2 and approximate-ml")
        chosen["experiment"] = Experiment.read(experiment)
    with progress_bar() as progress:
        settings = Settings(**chosen, progress=progress)
        if report is not None:
            report.mkdir(parents=True, exist_ok=True)
            check_writable(report / "index.html")
        findings = check_claims(ids or CLAIM_IDS, settings)
    if report is not None:
        atomic_write(report / "index.html", render_report(findings))
        click.echo(f"Wrote {report / 'index.html'}", err=True)
    if as_json:
        emit_json({"claims": [finding.to_json() for finding in findings]})
    else:
        blocks = list(map(_text, findings))
        if len(findings) > 1:
            verdicts = (
                (finding.claim.id, finding.verdict, finding.claim.title) for finding in findings
            )
            blocks.append(table(verdicts, ("Claim", "Verdict", "Title")))
        click.echo("\n\n".join(blocks))
    if any(finding.verdict == "fails" for finding in findings):
        sys.exit(1)


def _wrapped(text: str, lead: str = "") -> str:
    first = f"  {lead}"
    return fill(
        text, 100, initial_indent=first, subsequent_indent=" " * len(first), break_on_hyphens=False
    )


def _text(finding: "Finding") -> str:
    claim, evidence = finding.claim, finding.evidence
    lines = [f"{claim.id}: {finding.verdict}", _wrapped(claim.statement)]
    if finding.correction:
        lines.append(_wrapped(finding.correction, "Correction: "))
    lines += (_wrapped(meaning, f"{term}: ") for term, meaning in claim.terms)
    for check in evidence.checks:
        witness = "" if check.passed else f" Counterexample: {check.counterexample}."
        lines.append(
            _wrapped(f"{check.statement} ({check.range}).{witness}", f"[{check.outcome}] ")
        )
    for each in evidence.tables:
        lines += [_wrapped(f"{each.title}. {each.note}"), table(each.cells, each.columns, indent=4)]
    lines += map(_wrapped, evidence.observations)
    lines += (_wrapped(slip, "Slip: ") for slip in claim.slips)
    return "\n".join(lines)
