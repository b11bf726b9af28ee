"""The claims, in the order of the lecture."""

from collections.abc import Iterable
from importlib import import_module

from pmlexact.lecture.finding import Finding, Findings
from pmlexact.lecture.settings import Settings
from pmlexact.numbers import shown
from pmlexact.support.errors import InputError

CLAIM_IDS = (
    "sml",
    "profile-probability",
    "example-1",
    "unseen-symbols",
    "theorem-2",
    "approximate-ml",
    "lemma-3",
    "hardy-ramanujan",
    "median-trick",
    "theorem-4",
    "lemma-5",
    "pml-optimality",
    "sml-suboptimal",
)


def check_claims(ids: Iterable[str] = CLAIM_IDS, settings: Settings | None = None) -> Findings:
    """Compute the evidence for the claims with these ids."""
    wanted = list(dict.fromkeys([ids] if isinstance(ids, str) else ids))
    for name in wanted:
        if name not in CLAIM_IDS:
            raise InputError(
                f"no claim is called {shown(name)}; choose from {', '.join(CLAIM_IDS)}"
            )
    settings = settings or Settings()
    findings = Findings()
    for done, name in enumerate(wanted):
        settings.progress("claims", done, len(wanted))
        claim = import_module(f"pmlexact.lecture.claims.{name.replace('-', '_')}").CLAIM
        findings.append(Finding(claim, claim.examine(settings)))
    return findings
