"""From below: the capacity bound, for the whole table and for the table cut into blocks."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

import numpy as np
from flint import arb

from pmlexact.likelihood.many_atoms.lottery import NEGLIGIBLE, Lottery, lottery
from pmlexact.likelihood.many_atoms.scaling import balancing_tilts
from pmlexact.likelihood.many_atoms.table import Table

# A cut loses about two nats for each atom expected to cross it, and gains at least log 2.
FEW_CROSSINGS = 0.35


def log_lower_bound(whole: Lottery) -> arb:
    """A ball whose lower end is at most the logarithm of the table's sum."""
    table, in_blocks = whole.table, arb(0)
    if table.continuous_mass is not None:
        for singletons in table.continuous_range:
            if abs(whole.continuous - singletons) < 2 * FEW_CROSSINGS:
                in_blocks, table = table.without_continuous_mass(singletons)
                break
    tilts = dict(zip(whole.table.quotas, whole.tilts, strict=True))
    blocks = list(_blocks(table, whole))
    if table is whole.table and len(blocks) == 1:
        return _capacity_bound(whole)
    for block in blocks:
        start = np.array([tilts[count] for count in block.quotas])
        in_blocks += _capacity_bound(lottery(block, balancing_tilts(block, start)))
    return max(in_blocks.lower(), _capacity_bound(whole).lower())


def _blocks(table: Table, whole: Lottery) -> Iterator[Table]:
    """Cut where the largest counts nearly always go to the largest atoms, and only to them."""
    column = {count: at for at, count in enumerate(whole.table.quotas)}
    levels_holding = {atoms: at for at, atoms in enumerate(accumulate(table.counts), 1)}
    seen = sorted(table.fingerprint.items(), reverse=True)
    shared_singletons = table.continuous_mass is not None
    cuts, symbols = [(0, 0)], 0
    for taken, (count, quota) in enumerate(seen[:-1] if shared_singletons else seen, 1):
        symbols += quota
        levels = levels_holding.get(symbols)
        if levels is not None and symbols < table.atoms:
            crossings = table.sizes[:levels] @ whole.chances[:levels, : column[count]]
            if crossings.sum() < FEW_CROSSINGS:
                cuts.append((taken, levels))
    cuts.append((len(seen), len(table.counts)))
    for (first, top), (last, bottom) in pairwise(cuts):
        mass = table.continuous_mass if bottom == len(table.counts) else None
        yield Table(dict(seen[first:last]), table.logs[top:bottom], table.counts[top:bottom], mass)


def _capacity_bound(lottery: Lottery) -> arb:
    table = lottery.table
    bound = lottery.log_constant - _imbalance(lottery)
    atoms = table.atoms
    for count, quota in reversed(list(table.quotas.items())[1:]):
        bound += _stirling(quota)
        if count > 1 or table.continuous_mass is None:
            bound += _stirling(atoms - quota) - _stirling(atoms)
            atoms -= quota
    return bound


def _stirling(k: int) -> arb:
    """The logarithm of the chance that a Poisson variable with mean k is k."""
    return k * arb(k).log() - k - arb(k + 1).lgamma() if k else arb(0)


def _imbalance(lottery: Lottery) -> arb:
    """What the capacity can lose because the expected picks are not exactly the quotas."""
    table, loss = lottery.table, arb(0)
    quotas = list(map(arb, table.quotas.values()))
    if table.continuous_mass is not None:
        fewest, most = table.continuous_range
        mean = lottery.continuous
        singletons = min(max(mean.mid(), arb(fewest)), arb(most))
        loss += singletons * (singletons / mean).log() - singletons + mean
        quotas[1] -= singletons
    expected = (table.sizes @ lottery.chances).tolist()
    surprises = lottery.surprises.tolist()
    for quota, picks, surprise in zip(quotas[1:], expected[1:], surprises[1:], strict=True):
        error = abs(quota - picks * arb(1, lottery.sum_error)).upper() + NEGLIGIBLE
        loss += error * (arb(surprise) + surprises[0] + 4)
    return loss
