"""For a profile with few sub-multisets: all the atoms multiplied out in doubles."""

import numpy as np
from flint import arb

from pmlexact.core.profile import Profile
from pmlexact.core.ring import Ring
from pmlexact.likelihood.many_atoms.atoms import LEAST_NORMAL, Atoms
from pmlexact.likelihood.many_atoms.lottery import ROUNDING
from pmlexact.numbers import enclose

MAX_SAMPLE_SIZE = 600  # entries reach exp(n), and doubles end at exp(709)
MAX_ENTRIES = 10**7
MAX_STEPS = 2 * 10**9
_BLOCK_ENTRIES = 2**18  # they fit in the processor's cache
_LEAST_BLOCK = 256


def product_steps(profile: Profile, atoms: Atoms) -> int | None:
    """The number of multiplications, or None if this route is past its limits."""
    ring = Ring(profile)
    steps = atoms.size * (ring.size * len(ring.parts) + 2 * profile.counts[0])
    fits = max(ring.size, atoms.size) <= MAX_ENTRIES and profile.n <= MAX_SAMPLE_SIZE
    return steps if fits and steps <= MAX_STEPS else None


def multiplied_out(profile: Profile, atoms: Atoms) -> arb:
    """A ball around the probability. It is useless, but still right, if the doubles underflow."""
    ring, n = Ring(profile), profile.n
    scale = 2 ** (n.bit_length() - 1)  # so that the entries are of moderate size, at no rounding
    means = np.repeat(atoms.values * scale, atoms.whole_counts)
    element = _by_entry(ring, means) if ring.size < len(means) else _by_atom(ring, means)

    continuous = enclose(atoms.continuous_mass, 64) * scale
    series = ring.continuous(continuous)[: ring.singletons + 1]
    coefficient = ring.top(series, list(map(arb, element[-len(series) :].tolist())))

    roundings = 5 * n + (len(means) + profile.symbols) * (len(ring.parts) + 2)
    relative = arb(1, (arb(roundings) * ROUNDING).expm1().upper())
    operations = 2 * (len(means) + 1) * ring.size * (n + len(ring.parts) + scale)
    growth = (arb(means.sum()) * relative + continuous + 1).exp()
    underflow = arb(0, (growth * operations * LEAST_NORMAL).upper())
    return (coefficient + underflow) * relative * arb.fac_ui(n) / scale**n


def _weights(ring: Ring, means: np.ndarray) -> list[np.ndarray]:
    """mean^part / part!, for each part."""
    weights, weight = [], np.ones_like(means)
    for count in range(1, ring.parts[-1] + 1):
        weight = weight * means / count
        if count in ring.parts:
            weights.append(weight)
    return weights


def _by_entry(ring: Ring, means: np.ndarray) -> np.ndarray:
    """For many atoms. Row S holds its coefficient for each prefix of a block of them."""
    element = np.array(ring.one(), float)
    width = max(_BLOCK_ENTRIES // ring.size, _LEAST_BLOCK)
    for start in range(0, len(means), width):
        weights = _weights(ring, means[start : start + width])
        rows = np.zeros((ring.size, len(weights[0]) + 1))
        rows[:, 0] = element
        for index, copies in enumerate(ring.basis):
            for weight, stride, used in zip(weights, ring.strides, copies, strict=True):
                if used:
                    rows[index, 1:] += rows[index - stride, :-1] * weight
            np.cumsum(rows[index], out=rows[index])
        element = rows[:, -1]
    return element


def _by_atom(ring: Ring, means: np.ndarray) -> np.ndarray:
    """For many sub-multisets. Each atom shifts the whole element along one part at a time."""
    element = np.zeros(ring.size)
    element[0] = 1
    shapes = [(-1, most + 1, s) for most, s in zip(ring.multiplicities, ring.strides, strict=True)]
    for weights in zip(*_weights(ring, means), strict=True):
        before = element.copy()
        for weight, shape in zip(weights, shapes, strict=True):
            element.reshape(shape)[:, 1:] += before.reshape(shape)[:, :-1] * weight
    return element
