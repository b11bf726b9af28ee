"""The soundness tests are sharp: each fails once an unsound edit is planted in the kernel."""

import inspect
from functools import partial

import pytest

from tests.proof import test_enclosures as enclosures
from tests.proof import test_facts as facts
from tests.proof import test_following as following
from tests.proof import test_rules as rules
from tests.proof import test_small_atoms as small_atoms
from tests.proof.planting import plant

WINDOW_SHAPE = partial(enclosures.test_a_window_has_its_shape_and_its_stretch, False)
WINDOW_STRETCH = partial(enclosures.test_a_window_has_its_shape_and_its_stretch, True)
EVERY_RULE = following.test_every_rule_keeps_the_optimum_in_every_layout

# A test, and the edits that it must catch: the module, its text, and what replaces that.
CAUGHT_BY = {
    enclosures.test_chord_holds_the_poisson_derivatives: [
        ("poisson", "(high - low) / 16", "(high - low) / 32"),
        ("poisson", "radius + epsilon * (radius + result[RADIUS, k, end])", "radius"),
    ],
    enclosures.test_the_line_is_above_the_polynomial_between_grid_points: [
        ("tail", "best_height + between_samples", "best_height"),
    ],
    enclosures.test_a_tail_has_its_chances_and_any_signed_sum_of_them: [
        ("tail", "e3_high if k >= NAMED_MOMENTS else 0.0", "0.0"),
        ("tail", "larger(per_q, 0.0) * z[0, 1]", "0.0"),
        ("tail", "rest * smaller(by_z2, by_z3)", "rest * rest * smaller(by_z2, by_z3)"),
    ],
    enclosures.test_each_term_of_a_tail_is_bounded_on_its_own: [
        ("tail", "larger(-a[2], 0.0) * half_width * half_width", "0.0"),
        ("tail", "-by_monomial[m] * sides[1, m]", "0.0"),
    ],
    WINDOW_SHAPE: [
        ("window", "(count - 2) * math.sqrt", "(count - 3) * math.sqrt"),
        ("window", "down(least / below) - below", "down(2 * least / below) - below"),
        ("window", "above - down(least / above)", "above - down(2 * least / above)"),
        ("window", "= down(least), larger(fourth", "= down(2 * least), larger(fourth"),
        ("window", "up(tilt) + up(above * below)", "up(above * below)"),
        ("window", "-under if is_odd_power else 0.0", "0.0"),
        ("window", "spread * radius + abs(square) * sag", "spread * radius"),
    ],
    WINDOW_STRETCH: [
        ("window", "centre + 4 * square * spread", "centre + 2 * square * spread"),
        ("window", "float(monomials[m, WEIGHT]) if stretching", "2.0 if stretching"),
    ],
    enclosures.test_the_likelihood_is_enclosed_from_both_sides: [
        ("corners", "if box[block, LARGEST] > 0:", "if False:"),
        ("corners", "rough[0, v] + rough[1, v]", "rough[0, v]"),
        ("hull", "else abs(centre + radius)", "else abs(centre)"),
    ],
    enclosures.test_the_stretch_of_a_window_is_enclosed_wherever_it_stands: [
        ("bounds", "if box.item(-1, LARGEST):", "if False:"),
        ("bounds", "i == stretched", "stretched >= 0"),
    ],
    enclosures.test_divided_differences_are_enclosed: [
        ("bounds", "block.count - atoms.count(i)) if", "block.count - 1) if"),
    ],
    enclosures.test_a_bound_does_not_depend_on_those_before_it: [
        (
            "bounds",
            "Sum(self._tail_shape(node.box), self._last",
            "Sum(self._tail_shape(0 * node.box), self._last",
        ),
        (
            "bounds",
            "node.box[: len(node.counts)].tobytes()",
            "node.box[: len(node.counts), :2].tobytes()",
        ),
    ],
    enclosures.test_a_sign_of_psi_must_hold_inside_a_piece_too: [
        ("bounds", "range(degree, -1, -1)", "(degree, 0)"),
    ],
    enclosures.test_concavity_allows_for_the_radius_of_each_entry: [
        ("bounds", "slack[list({i, j})] += radius", "pass"),
        ("bounds", "slack[list({i, j})] += radius", "slack[i] += radius * (i == j)"),
    ],
    enclosures.test_rounding_does_not_make_a_singular_matrix_definite: [
        ("bounds", "* HESSIAN_ROUNDING +", "* 0 +"),
    ],
    facts.test_whole_atoms_and_whole_counts_keep_every_real_tail: [
        ("facts", "gap_low * gap_low / high", "gap_high * gap_high / high"),
        ("facts", "(tau - z1) * (tau - z3) / tau", "(tau - z1) * (tau - z3)"),
    ],
    facts.test_the_room_keeps_every_tail_that_fits_it: [
        ("facts", "1.0 / room", "1.1 / room"),
        ("facts", "box[z3, 1] * spare", "box[z3, 0] * spare"),
        ("facts", "up(room * box[z1, 1]) - 1", "up(room * box[z1, 0]) - 1"),
        ("facts", "box[z2, 0] / larger(spare", "box[z2, 1] / larger(spare"),
        ("facts", "larger(box[z3, 1], SAFE_DIVISOR)", "larger(box[z3, 0], SAFE_DIVISOR)"),
        ("facts", "room * box[len(box) - 1, 1]", "(room - 1) * box[len(box) - 1, 1]"),
    ],
    facts.test_the_edges_keep_every_real_window: [
        ("facts", "(4 * row[SMALLEST] * row[LARGEST])", "(4 * row[LARGEST] * row[LARGEST])"),
        ("window", "row[SMALLEST] * count / row[HIGH]", "row[SMALLEST] * count / row[LOW]"),
        ("window", "row[SPREAD_HIGH] * (count - 1) / count", "row[SPREAD_HIGH] / count"),
    ],
    facts.test_the_collisions_keep_every_point_that_has_enough: [
        ("facts", "(1 + box[block, SPREAD_HIGH] / count) / count", "1 / count"),
        ("facts", "return box[block + 1, 1]", "return box[block + 1, 0]"),
    ],
    partial(facts.test_shrinking_keeps_every_true_optimum, 6): [
        ("facts", "collisions * n / (n - 1)", "collisions * (n + 1) / (n - 1)"),
        ("facts", "room -= counts[i]", "room -= counts[i] + 1"),
    ],
    facts.test_a_peeled_box_keeps_the_point: [
        ("peel", "up(share_high * far * far / least_left)", "0.0"),
    ],
    EVERY_RULE: [
        ("window_rules", "window._replace(largest=lower)", "window._replace(smallest=lower)"),
        ("window_rules", "window.count - count, window.smallest, lower", "count, upper, lower"),
        ("window_rules", "down(tail.low - taken.high)", "down(tail.low - taken.low)"),
        ("window_rules", "atoms[-1] = Block(1, window.smallest,", "atoms[-1] = Block(1, mean_low,"),
        ("window_rules", "window.spread_low > 0", "window.spread_high > 0"),
        ("rules", "halves(self.index, SPREAD_LOW, *self.point)", "halves(0, 2, 1, 0)"),
        ("collapse", "count == room or (count < room and atom_free > 0)", "count == room"),
        ("collapse", "math.sqrt(z1[1] / count)", "math.sqrt(z1[1] / (count + 1))"),
    ],
    rules.test_a_gradient_keeps_a_child_for_every_block_that_it_lowers: [
        ("rules", "if move < 0]", "if move == min(self.direction) < 0]"),
    ],
    rules.test_a_claim_fits_only_blocks_that_have_room_for_its_continuous_mass: [
        ("claim", "if levels or continuous_left", "if levels"),
    ],
    rules.test_concavity_needs_the_slope_towards_continuous_mass: [
        ("claim", "(has_empty_block and not shuns_new_atoms)", "False"),
    ],
    rules.test_concavity_must_reach_the_claim: [
        ("rules", "is_concave(with_peak(claim, node))", "is_concave(node)"),
    ],
    rules.test_concavity_and_algebra_do_not_take_a_window_for_a_level: [
        ("rules", "not node.has_window and claim", "claim"),
        ("rules", "return not node.has_window\n", "return True\n"),
        ("rules", "if block.is_level}", "}"),
    ],
    small_atoms.test_the_gain_of_a_small_atom_is_bounded: [
        ("small_atoms", "first + sum(term for term in later if term > 0)", "first + sum(later)"),
        ("small_atoms", " / symmetries(rest)", ""),
    ],
    small_atoms.test_the_factors_enclose_the_derivatives_in_the_squares: [
        ("small_atoms", "arb(0).union(arb(most_squares))", "arb(0)"),
        ("small_atoms", "arb(0).union(arb(most_squares))", "arb(most_squares)"),
        ("small_atoms", "** (sum(s) - 2)", "** (sum(s) - 1)"),
        ("small_atoms", "once, product(once, mean))", "once, once)"),
    ],
    small_atoms.test_the_hessian_has_a_row_for_the_squares_and_is_lifted_at_the_pool: [
        ("bounds", "slack[blocks - 1] += lift", "slack[-1] += lift"),
        ("bounds", "blocks + (len(factors) > 1)", "blocks"),
    ],
    small_atoms.test_it_needs_a_stationary_rational_claim_and_levels_before_the_pool: [
        ("small_atoms", "all(block.is_level for", "all(block.count for"),
        ("small_atoms", "and is_rational(claim)", ""),
    ],
    small_atoms.test_it_asks_for_concavity_on_all_that_the_lemma_needs: [
        ("small_atoms", "lift=2 * gain", "lift=gain"),
        ("small_atoms", "top.largest or up(", "up("),
        ("small_atoms", "is_concave(with_peak(claim, pooled)", "is_concave(pooled"),
        ("small_atoms", "pooled.blocks()[-1].high", "top.high"),
    ],
    small_atoms.test_it_never_keeps_continuous_mass_that_would_gain_as_atoms: [
        ("small_atoms", "gain > 0 and claim.distribution.has_continuous_mass", "False"),
    ],
    rules.test_a_merge_keeps_the_cases_that_its_sign_allows: [
        ("rules", "= is_pair != falls", "= is_pair and not falls"),
        ("rules", "else self.atoms[1:]", "else self.atoms[:2]"),
    ],
    rules.test_a_block_without_mass_leaves_the_continuous_mass: [
        ("rule", "blocks[:block] + continuous", "blocks[:block]"),
    ],
    rules.test_peeling_keeps_the_last_atom_of_a_class: [
        ("rules", "if not room_in(claim, rest):", "if room_in(claim, rest) <= 1:"),
    ],
    rules.test_a_merge_takes_only_atoms_that_are_there: [
        ("rules", "self.atoms.count(i) <= levels.get(i, 0)", "i in levels"),
    ],
    rules.test_a_full_class_does_not_make_psi_start_low: [
        ("collapse", "claim.max_support is None or first == Sign.NEGATIVE", "True"),
        ("collapse", "NO_ZERO) if starts_low(claim, self.signs[0]) else 0", "NO_ZERO)"),
    ],
    rules.test_collapse_must_cover_the_atoms_the_counts_and_the_continuous_mass: [
        ("collapse", "node.largest_tail_atom <= self.ends[-1][0]", "True"),
        ("collapse", "self.fewest <= fewest and ", ""),
        ("collapse", " and most < self.most + 1", ""),
        ("collapse", "(self.continuous or lacks", "(True or lacks"),
    ],
    rules.test_collapse_keeps_a_level_that_fills_the_class: [
        ("collapse", "count == room or (", "("),
    ],
    rules.test_counting_needs_a_case_for_every_number_that_fits: [
        ("window_rules", "(self.most + 1) * self.low", "(self.most + 2) * self.low"),
        ("window_rules", "if count < room_in(claim, node)", "if count + 1 < room_in(claim, node)"),
        ("window_rules", "self.most == node.counts", "self.most <= node.counts"),
    ],
    rules.test_a_new_window_allows_any_spread: [
        ("window_rules", "0.0, count * count,", "0.0, count,"),
    ],
    rules.test_a_threshold_is_exact_although_no_float_equals_it: [
        ("rules", "self.point = around(point)", "self.point = float(point), float(point)"),
    ],
    rules.test_flattening_needs_the_sign_that_it_names: [
        ("window_rules", "self.block), self.sign)", "self.block), -1)"),
    ],
    rules.test_few_atoms_needs_at_most_one_singleton_or_a_small_class: [
        ("rules", "seen + seen // repeated[-1]", "seen"),
        ("rules", "len(repeated) <= 1", "len(repeated) <= 2"),
    ],
    rules.test_a_condition_must_hold_in_every_part_of_a_node: [
        ("replay", "if not failing:", "if len(failing) < 2:"),
    ],
    partial(rules.test_one_weight_that_is_not_finite_spoils_the_bound, float("nan")): [
        ("corners", "if not math.isfinite(bounds[v]):", "if False:"),
    ],
    rules.test_a_nan_neither_empties_a_node_nor_lets_a_bound_lose_its_optimum: [
        ("facts", "if (box[row, 0] > box[row, 1]) |", "if (not box[row, 0] <= box[row, 1]) |"),
    ],
}
EDITS = [(test, *edit) for test, edits in CAUGHT_BY.items() for edit in edits]


@pytest.mark.parametrize(
    ("test", "module", "old", "new"), EDITS, ids=[f"{m}: {old}" for _, m, old, _ in EDITS]
)
def test_the_edit_is_caught(monkeypatch, test, module, old, new):
    plant(monkeypatch, module, old, new, inspect.getmodule(getattr(test, "func", test)))
    fixtures = [monkeypatch] if "monkeypatch" in inspect.signature(test).parameters else []
    with pytest.raises(AssertionError):
        test(*fixtures)


@pytest.mark.parametrize(
    ("test", "module"),
    [
        (enclosures.test_chord_holds_the_poisson_derivatives, "poisson"),
        (enclosures.test_the_bound_at_a_point_is_sharp, "corners"),
        (enclosures.test_a_sign_of_psi_must_hold_inside_a_piece_too, "hull"),
        (rules.test_flattening_needs_the_sign_that_it_names, "window"),
        (rules.test_a_bound_of_the_optimum_itself_closes_no_node_that_has_it, "tail"),
        (rules.test_counting_needs_a_case_for_every_number_that_fits, "facts"),
        (rules.test_counting_needs_a_case_for_every_number_that_fits, "window_rules"),
    ],
)
def test_planting_nothing_fails_no_test(monkeypatch, test, module):
    plant(monkeypatch, module, "", "", inspect.getmodule(test))
    test()
