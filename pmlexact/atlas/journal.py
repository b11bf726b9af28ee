"""Verdicts on certificates, and a file of those reached so far, from which a long run resumes."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pmlexact.atlas.cases import Case
from pmlexact.support.errors import InputError
from pmlexact.support.files import check_writable
from pmlexact.support.json_input import entry, parse_json
from pmlexact.support.release import RELEASE

HEADING = b'{"format": "pmlexact-journal"}\n'


class Verdict(NamedTuple):
    name: str
    status: Literal["proven", "best_known", "rejected", "unconfirmed"]
    statement: str
    """What was proved, or why nothing was."""
    claim: dict[str, Any]

    @property
    def is_true(self) -> bool:
        return self.status in ("proven", "best_known")

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "status": self.status, "statement": self.statement} | self.claim


class Journal:
    """One line for each true certificate. With no path, nothing is kept.

    A line counts only for the same certificate, atlas entry, checker and release.
    """

    def __init__(self, path: Path | None, checker: str) -> None:
        self._path, self._checker = path, checker
        self._lines: dict[str, list[Any]] = {}
        if path is None:
            return
        check_writable(path)
        content = path.read_bytes() if path.exists() else b""
        if content and not content.startswith(HEADING):
            raise InputError(f"{path} is not a journal of `verify`; name a new file")
        for line in content.splitlines()[1:]:
            with suppress(InputError):  # as when a run was stopped in the middle of a line
                parsed = parse_json(line, "a line")
                self._lines[entry(parsed, "key", str)] = entry(parsed, "verdict", list)
        if not content.endswith(b"\n"):
            self._append(b"\n" if content else HEADING)

    def verdict_on(self, case: Case) -> Verdict | None:
        match self._lines.get(self._key(case)) if self._lines else None:
            case ["proven" | "best_known" as status, str(statement), dict(claim)]:
                return Verdict(case.name, status, statement, claim)
        return None

    def record(self, case: Case, verdict: Verdict) -> None:
        if self._path is not None and verdict.is_true:
            line = {"key": self._key(case), "verdict": verdict[1:]}
            self._append(json.dumps(line).encode() + b"\n")

    def _key(self, case: Case) -> str:
        stored = case.stored and (case.name, case.stored.record.entry)
        context = json.dumps([RELEASE, self._checker, stored]).encode()
        return hashlib.sha256(context + b"\n" + case.certificate).hexdigest()

    def _append(self, data: bytes) -> None:
        assert self._path is not None
        with self._path.open("ab") as stream:
            stream.write(data)
