import os
import subprocess
import sys

from pmlexact.atlas import verdicts
from pmlexact.atlas.cases import Case
from pmlexact.atlas.journal import Journal, Verdict
from pmlexact.atlas.verdicts import judge
from pmlexact.atlas.workers import Workers, on_cores, process_count


def test_windows_gets_at_most_61_processes(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    assert process_count(100, 500) == 100
    monkeypatch.setattr(sys, "platform", "win32")
    assert [process_count(100, 500), process_count(100, 7), process_count(3, 7)] == [61, 7, 3]


def test_processes_start_without_fork(monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    assert sorted(on_cores(abs, [-1, -2, -3], jobs=2)) == [1, 2, 3]


def test_large_certificates_go_first_and_verdicts_keep_their_order(monkeypatch):
    monkeypatch.setattr(verdicts, "_SMALL_CASE_BYTES", 0)
    seen = []

    def checker(case, _progress):
        seen.append(case.name)
        return Verdict(case.name, "proven", "", {})

    cases = [Case(name, bytes(size)) for name, size in [("a", 2), ("b", 3), ("c", 1)]]
    judged = judge(cases, checker, Workers(jobs=1), lambda *_: None, Journal(None, ""))
    assert (seen, [verdict.name for verdict in judged]) == (list("bac"), list("abc"))


def test_another_checker_can_judge_the_atlas_without_numba():
    script = """
import sys
import pmlexact.cli.commands.verify
from pmlexact.atlas import Atlas, cases, journal, verdicts, workers

atlas = Atlas()
profiles = cases.profiles_between(atlas, 1, 7)
chosen = [case for p in profiles for case in cases.profile_cases(atlas, p)]
checker = lambda case, _: verdicts.Verdict(case.name, "rejected", "", {})
no_journal = journal.Journal(None, "")
assert len(verdicts.judge(chosen, checker, workers.Workers(1), lambda *_: None, no_journal)) > 44
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
