"""A quick estimate of the log-likelihood and its slopes, which steers the search on large samples.

After scaling, all that is unknown is the chance that every quota is met. That is the chance that
the right number of picks falls above each *boundary*, the lower edge of a level. Each boundary's
own chance is a short Fourier integral, and their dependence is taken to be Gaussian. The error is
about 0.01 beside levels of a few atoms, and far less between large ones. Nothing here is rigorous.

The counts of atoms may be any positive reals, so that the search can move them smoothly.
"""

import math

import numpy as np

from pmlexact.likelihood.typical.scaling import Floats, invert, scale
from pmlexact.support.compiling import compiled, inner

NODES = 8  # of the midpoint rule, which then aliases only past 7 standard deviations
REACH = 7.0  # over the standard deviation, the angle past which the integrand is negligible
SETTLED_CHANCE = 1e-13  # a symbol this sure of its side of a boundary is left out
# Added to each boundary's variance in their dependence. 1/12 is Sheppard's correction for whole
# numbers; with a little more, splitting a level into two equal ones never seems to gain.
LATTICE_VARIANCE = 0.09
ENDLESS = 1e250  # spare atoms, of which the number that pick a level is Poisson
STIRLING_FROM = 100.0


@inner
def _boundary(
    above: Floats, symbols: Floats, spare: float, variance: float, slopes: Floats
) -> float:
    """The log of the chance that the picks above a boundary equal their mean.

    `above` has each row's chance of picking above it, and last the mean number of the `spare` atoms
    that do. Adds to `slopes` those in each of these, and then in `spare`.
    """
    rows, total = len(symbols), 0.0
    unseen, spacing = above[rows], min(math.pi, REACH / math.sqrt(variance)) / NODES
    for node in range(NODES):
        angle = (node + 0.5) * spacing
        turn = complex(-2 * math.sin(angle / 2) ** 2, math.sin(angle))  # exp(i angle) - 1
        share = turn * (unseen / spare)
        square = 2 * share.real + share.real**2 + share.imag**2  # of |1 + share|, less 1
        log_factor = complex(math.log1p(square) / 2, math.atan2(share.imag, 1 + share.real))
        wave = complex(math.exp(spare * log_factor.real))
        phase = spare * log_factor.imag - unseen * angle
        for row in range(rows):
            if SETTLED_CHANCE < above[row] < 1 - SETTLED_CHANCE:
                phase -= angle * symbols[row] * above[row]
                factor, power = 1 + above[row] * turn, int(symbols[row])
                while power:
                    if power & 1:
                        wave *= factor
                    factor, power = factor * factor, power >> 1
        wave *= complex(math.cos(phase), math.sin(phase))
        total += wave.real
        turned = wave * turn
        quotient = (turned.real * (1 + share.real) + turned.imag * share.imag) / (1 + square)
        slopes[rows] += quotient + angle * wave.imag
        slopes[rows + 1] += (wave * log_factor).real - quotient * unseen / spare
        for row in range(rows):
            if SETTLED_CHANCE < above[row] < 1 - SETTLED_CHANCE:
                real, imaginary = 1 + above[row] * turn.real, above[row] * turn.imag
                quotient = turned.real * real + turned.imag * imaginary
                quotient /= real * real + imaginary * imaginary
                slopes[row] += symbols[row] * (quotient + angle * wave.imag)
    for row in range(rows + 2):
        slopes[row] /= total
    return math.log(total * spacing / math.pi)


@inner
def _log_chance(
    symbols: Floats,
    above: Floats,
    spare: float,
    variances: Floats,
    coupling: Floats,
    slopes: Floats,
) -> float:
    """The log of the chance that every boundary is met. Each row is as in `_boundary`."""
    levels, rows, value = len(above), len(symbols), 0.0
    for upper in range(levels):
        for lower in range(upper, levels):
            covariance = above[upper, rows] * (1 - above[lower, rows] / spare)
            for row in range(rows):
                covariance += symbols[row] * above[upper, row] * (1 - above[lower, row])
            coupling[upper, lower] = coupling[lower, upper] = covariance
        variances[upper] = coupling[upper, upper] = coupling[upper, upper] + LATTICE_VARIANCE
        value += math.log(variances[upper]) / 2
        for row in range(rows + 2):
            slopes[upper, row] = 0.0
        if upper < levels - 1 or spare == ENDLESS:  # otherwise everything is above it
            value += _boundary(above[upper], symbols, spare, variances[upper], slopes[upper])
    value -= invert(coupling) / 2
    for upper in range(levels):
        coupling[upper, upper] = (coupling[upper, upper] - 1 / variances[upper]) / 2
        for lower in range(upper, levels):
            weight = coupling[upper, lower]  # minus the slope in this covariance
            high, low = above[upper, rows] / spare, above[lower, rows] / spare
            slopes[upper, rows] -= weight * (1 - low)
            slopes[lower, rows] += weight * high
            slopes[upper, rows + 1] -= weight * high * low
            for row in range(rows):
                slopes[upper, row] -= weight * symbols[row] * (1 - above[lower, row])
                slopes[lower, row] += weight * symbols[row] * above[upper, row]
    return value


@inner
def _stirling(count: float) -> float:
    """log(K!) - K log K + K."""
    if count < STIRLING_FROM:
        return math.lgamma(count + 1) - count * math.log(count) + count
    return math.log(2 * math.pi * count) / 2 + (1 / 12 - 1 / (360 * count * count)) / count


@inner
def _stirling_slope(count: float) -> float:
    return (1 / 2 - 1 / (12 * count)) / count


@compiled
def estimate(
    parts: Floats,
    symbols: Floats,
    counts: Floats,
    masses: Floats,
    shifts: Floats,
    chances: Floats,
    precision: Floats,
    variances: Floats,
    slopes: Floats,
) -> float:
    """About the log of the pattern weight less the total mass, with masses on the Poisson scale.

    `symbols[row]` symbols were seen `parts[row]` times, in descending order. `masses` has each
    level's, and then the continuous mass. `shifts`, `chances` and `precision` are those of `scale`.
    Fills in the variance at each boundary, and the slopes: in the log of each mass, and then in the
    log of each count with the masses held.
    """
    levels, rows, value = len(counts), len(parts), 0.0
    logits, adjoint = np.empty((rows, levels + 1)), np.empty((2, levels + 1))
    above, pulls = np.empty((levels, rows + 1)), np.empty((levels, rows + 2))
    for level in range(levels):
        log_count, log_mean = math.log(counts[level]), math.log(masses[level] / counts[level])
        value += _stirling(counts[level]) - masses[level]
        for row in range(rows):
            logits[row, level] = log_count + parts[row] * log_mean
    for row in range(rows):
        logits[row, levels] = math.log(masses[levels]) if parts[row] == 1 else -np.inf
    value += scale(logits, symbols, counts, shifts, chances, precision) - masses[levels]
    for level in range(levels):
        for row in range(rows):
            above[level, row] = chances[row, level] + (above[level - 1, row] if level else 0.0)
        unseen = counts[level] * math.exp(shifts[level])
        above[level, rows] = unseen + (above[level - 1, rows] if level else 0.0)
    # Without continuous mass the number of unseen atoms is known, and they pick like one more row.
    spare, in_spare = ENDLESS, 0.0
    if masses[levels] == 0:
        spare = max(above[levels - 1, rows], 1 / ENDLESS)
        value -= _stirling(spare)
        in_spare = -_stirling_slope(max(spare, 1.0))
    value += _log_chance(symbols, above, spare, variances, np.empty((levels, levels)), pulls)

    # The chain rule: from boundaries to chances, to the logs of the weights, and through scaling.
    in_weights, in_counts = adjoint[0], adjoint[1]
    for level in range(levels - 1, -1, -1):
        if level < levels - 1:
            for row in range(rows + 2):
                pulls[level, row] += pulls[level + 1, row]
        in_weights[level] = pulls[level, rows] * counts[level] * math.exp(shifts[level])
    if spare < ENDLESS:
        in_spare += pulls[0, rows + 1]
    for column in range(levels + 1):
        slopes[column] = -masses[column]
    for row in range(rows):
        mean = 0.0
        for level in range(levels):
            mean += chances[row, level] * pulls[level, row]
        for level in range(levels):
            in_weights[level] += chances[row, level] * (pulls[level, row] - mean)
    for level in range(levels):
        in_counts[level] = 0.0
        for other in range(levels):
            in_counts[level] += precision[level, other] * in_weights[other]
    for row in range(rows):
        mean = 0.0
        for level in range(levels):
            pulls[level, row] -= symbols[row] * in_counts[level]
            mean += chances[row, level] * pulls[level, row]
        for column in range(levels + 1):
            pull = pulls[column, row] if column < levels else 0.0
            slopes[column] += parts[row] * chances[row, column] * (symbols[row] + pull - mean)
    for level in range(levels):
        count = counts[level]
        at_fixed_mean = in_counts[level] - shifts[level] + _stirling_slope(count) + in_spare
        slopes[levels + 1 + level] = count * at_fixed_mean - masses[level] - slopes[level]
    return value
