"""No rule loses the optimum, even when the claim is another distribution."""

from collections import Counter

import pytest

from pmlexact import Distribution, Profile
from pmlexact.proof.kernel import replay, rules
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.rule import MalformedStepError
from pmlexact.proof.limits import MAX_BLOCKS
from pmlexact.proof.search.strategy import Strategy
from pmlexact.proof.steps import Step
from tests.proof import model
from tests.proof.random_steps import conditions, divisions
from tests.proof.sampling import draws, node_with_optimum, optimal_point

# Each with a rival that is stationary, or nearly optimal, or both.
RIVALS = {
    ("4,2,1", None): Distribution.uniform(3),
    ("2,1^12", None): Distribution.uniform(87),
    ("13,1", None): Distribution(["13/14"], continuous_mass="1/14"),
    ("3,3,2,1^4", None): Distribution.uniform(8),
    ("3,2,1^4", None): Distribution.uniform(8),
    ("3,2,1^3", None): Distribution.uniform(7),
    ("3,3,1,1", None): Distribution.from_levels([("0.2499", 4)], continuous_mass="0.0004"),
    ("3,1,1", None): Distribution(["0.601"], continuous_mass="0.399"),
    ("6,3,1,1", None): Distribution(["0.41", "0.408"], continuous_mass="0.182"),
    ("5,3,2,1^3", None): Distribution.from_levels([("1/4", 3)], continuous_mass="1/4"),
    ("4,2,2,1,1", None): Distribution.uniform(6),
    ("7,3,2,1", None): Distribution.uniform(4),
    ("3,1,1", 4): Distribution.uniform(4),
    ("4,4,2,1^3", 6): Distribution.uniform(6),
    ("5,2", 3): Distribution.uniform(2),
    ("2,1,1", 20): Distribution.uniform(6),
    # Here psi'(0) > 0: the optimum would take another atom if the class had room.
    ("3,1^4", 12): Distribution.from_levels([("0.34", 1), ("0.06", 11)]),
    ("3,1^4", 30): Distribution.from_levels([("0.42", 1), ("0.02", 29)]),
    ("2,1^5", 9): Distribution.uniform(8),
}
LEAVES = [Step.parse(word) for word in ("B", "C", "A", "D0", "D1", "D2")]
NARROW = [0, 1e-9, 1e-4, 1e-3, 1e-2, 0.1]


def claim_and_optimum(text, limit):
    profile = Profile.parse(text)
    return Claim(profile, limit, RIVALS[text, limit]), optimal_point(profile, limit)


def children_of(claim, node, step, in_parts=False):
    """None if the step is not valid. `in_parts` lets the kernel divide the node, as in a replay."""
    try:
        rule = rules.rule_of(step)
    except MalformedStepError:
        return None
    if not (in_parts or (rule.fits(claim, node) and rule.holds(claim, node))):
        return None
    children = replay.checked_children(claim, node, rule)
    assert children is None or len(children) == rule.branches
    return children


def followed(rng, claim, node, point, steps):
    """For each valid step, its letter and a child that holds the point."""
    found = []
    for step in steps:
        children = children_of(claim, node, step, in_parts=rng.random() < 0.02)
        if children is not None:
            holding = [child for child in children if child and model.has_point(child, point)]
            assert holding, f"{step} loses the optimum from {node}"
            found.append((step.letter, rng.choice(holding)))
    return found


def searched_steps(strategy, node, lowest_tail):
    """What the prover would do, which leads to the narrow nodes where conditions hold."""
    if node.has_tail and node.largest_tail_atom > lowest_tail:
        return [strategy.lowering(node)]
    case = strategy.meter.open_case(node, None)
    assert case is not None, f"the bound loses the optimum from {node}"
    return [step] if (step := strategy.step(case)) else []


@pytest.mark.parametrize(("text", "limit"), RIVALS)
def test_some_child_always_holds_the_optimum(text, limit):
    claim, point = claim_and_optimum(text, limit)
    strategy = Strategy(claim)
    for rng in draws(12):
        node, lowest_tail = claim.shrunk(rules.root(claim)), rng.uniform(0.9, 2.5)
        assert model.has_point(node, point)
        detours = rng.sample(range(40), rng.randint(0, 8))
        for depth in range(90):
            steps = []
            if depth in detours:
                steps = rng.sample(each := divisions(rng, claim, node), min(len(each), 2))
                steps = rng.sample(each := conditions(rng, claim, node), min(len(each), 9)) + steps
            steps += LEAVES + searched_steps(strategy, node, lowest_tail)
            children = [child for _, child in followed(rng, claim, node, point, steps)]
            node = next((child for child in children if child.size < MAX_BLOCKS - 3), node)


def valid_steps_near_the_optimum(text, limit, nodes):
    """Tries every rule on nodes of every layout, and counts the valid steps by their letter."""
    (claim, point), valid = claim_and_optimum(text, limit), Counter()
    for rng in draws(nodes):
        node = claim.shrunk(node_with_optimum(rng, claim.profile, limit, NARROW))
        assert node is not None
        steps = LEAVES + divisions(rng, claim, node) + conditions(rng, claim, node)
        valid.update(letter for letter, _ in followed(rng, claim, node, point, steps))
    return valid


def test_every_rule_keeps_the_optimum_in_every_layout():
    unrestricted, bounded = Counter(), Counter()
    for text, limit in RIVALS:
        (bounded if limit else unrestricted).update(valid_steps_near_the_optimum(text, limit, 30))
    for valid in (unrestricted, bounded):
        assert {letter for letter, count in valid.items() if count >= 5} == set("SZVPNULGMTF")
