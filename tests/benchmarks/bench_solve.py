"""The time that `pml()` takes beyond the atlas, on seeded random profiles with 15 <= n <= 30."""

import random
import statistics
import sys
from functools import partial

from pmlexact import Profile, pml, profiles
from tests.benchmarks.timing import best_time

CASES = 300
BUDGET = 2


def solve(profile, max_support):
    return pml(profile, max_support).to_json()["status"]


def main():
    generator, pools = random.Random(1), [list(profiles(n)) for n in range(15, 31)]
    for text in ("7,4,3,1^4", "9,2,2,1,1", "12,3"):  # compiles
        pml(Profile.parse(text))
    rows = []
    for _ in range(CASES):
        profile = generator.choice(generator.choice(pools))
        limit = generator.choice([None, None, profile.symbols + generator.randrange(4)])
        rows.append((*best_time(partial(solve, profile, limit), 1), str(profile), limit or 0))
    seconds, _, worst, limit = max(rows)
    print(f"{sum(row[1] == 'proven' for row in rows)} of {CASES} proven")
    print(f"median {statistics.median(row[0] for row in rows):.2f} s")
    print(f"worst {seconds:.2f} s: {worst}" + f" on at most {limit}" * bool(limit))
    return int(seconds > BUDGET)


if __name__ == "__main__":
    sys.exit(main())
