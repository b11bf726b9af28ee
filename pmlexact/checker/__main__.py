"""`python -m checker FILE...` exits with 1 if any file is false, else 2 if any is unconfirmed."""

import argparse
import sys
from itertools import groupby
from pathlib import Path

from .errors import UnreadableError
from .reading import MAX_FILE_BYTES
from .verdict import Established, check


def _describe(fact: Established) -> str:
    runs = [(a, len(list(run))) for a, run in groupby(fact.profile)]
    profile = ",".join(f"{a}^{times}" if times > 1 else str(a) for a, times in runs)
    among = f"on at most {fact.max_support} symbols" if fact.max_support else "among all"
    levels = "".join(f"{count} x {level}, " for level, count in fact.levels)
    claim = "which is optimal" if fact.optimal else f"and none exceeds {fact.upper_bound}"
    return (
        f"  {levels}continuous mass {fact.continuous_mass}\n"
        f"  gives {profile} the probability {fact.probability}, {claim} {among}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="checker", description="Check pmlexact certificates.")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    statuses = set[str]()
    for path in parser.parse_args().files:
        try:
            with path.open("rb") as file:
                result = check(file.read(MAX_FILE_BYTES + 1))
        except (OSError, UnreadableError) as error:
            print(f"{path}: unreadable: {error}")
            statuses.add("unreadable")
            continue
        print(f"{path}: {result.status}: {result.reason}")
        if result.established:
            print(_describe(result.established))
        statuses.add(result.status)
    return 1 if "false" in statuses else 0 if statuses == {"confirmed"} else 2


if __name__ == "__main__":
    sys.exit(main())
