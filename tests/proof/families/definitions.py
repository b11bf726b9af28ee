"""The quantities of docs/proofs/few-atoms.md, straight from their definitions."""

from itertools import accumulate, permutations

import mpmath

mp = mpmath.mp.clone()
mp.dps = 60


def atoms_at(gaps):
    sizes = [mp.exp(-depth) for depth in accumulate(map(mp.mpmathify, gaps), initial=0)]
    return [size / sum(sizes) for size in sizes]


def terms(counts, gaps):
    """Each arrangement's probability."""
    atoms = atoms_at(gaps)
    rows = set(permutations([*counts, *[0] * (len(atoms) - len(counts))]))
    return {row: mp.fprod(p**count for p, count in zip(atoms, row, strict=True)) for row in rows}


def score(counts, gaps):
    return mp.log(sum(terms(counts, gaps).values()))


def variance(counts, gaps, gap):
    """Of the draws beyond the gap."""
    weights = terms(counts, gaps)
    total, first, second = (
        sum(weight * sum(row[gap + 1 :]) ** power for row, weight in weights.items())
        for power in range(3)
    )
    return second / total - (first / total) ** 2


def greatest_bend(counts, gaps, pairs):
    """The Hessian's largest eigenvalue, in the coordinates that the pairs define."""

    def beside(values, gap):
        return sum(values[other] for other in pairs if abs(other - gap) == 1) / 2

    def at(point):
        roots = {gap: mp.sqrt(point[gap]) for gap in pairs}  # imaginary beyond 0, where F is real
        gaps = [
            roots[gap] if gap in pairs else v - beside(roots, gap) for gap, v in enumerate(point)
        ]
        return mp.re(score(counts, gaps))

    point = [g**2 if gap in pairs else g + beside(gaps, gap) for gap, g in enumerate(gaps)]
    size, step = len(gaps), mp.mpf(10) ** -15
    centre, axes = mp.matrix(point), mp.eye(size) * step
    hessian = mp.matrix(size)
    for i in range(size):
        for j in range(i + 1):
            hessian[i, j] = hessian[j, i] = sum(
                a * b * at(centre + a * axes[:, i] + b * axes[:, j])
                for a in (1, -1)
                for b in (1, -1)
            ) / (4 * step**2)
    return max(mp.eigsy(hessian, eigvals_only=True))
