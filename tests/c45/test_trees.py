import pickle
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as settings_of_run
from hypothesis import strategies as st

from rulewsd import c45

seeds = st.integers(0, 2**32).map(np.random.default_rng)


@settings_of_run(max_examples=25)
@given(seeds)
def test_flags_give_the_tree_of_the_same_columns_stored_densely(flag_table, random):
    matrix = random.random((80, 10)) < 0.3
    labels, weights = (matrix[:, :3].sum(1) + (random.random(80) < 0.2)) % 3, random.integers(4, size=80) / 2
    sparse = c45.Sample.of(flag_table(matrix), labels, weights)
    dense = c45.Sample.of(c45.Table(1.0 - matrix, (2,) * 10), labels, weights)
    one, other = (c45.prune(c45.grow(sample), sample) for sample in (sparse, dense))
    assert [(n.counts, n.test and n.test.columns[0]) for n in one.nodes] == [
        (n.counts, n.test and n.test.column) for n in other.nodes
    ]


@settings_of_run(max_examples=25)
@given(seeds)
def test_weights_stand_for_repeated_and_absent_rows(flag_table, random):
    matrix, labels = random.random((60, 8)) < 0.3, random.integers(3, size=60)
    drawn = random.integers(60, size=60)
    weighted = c45.Sample.of(flag_table(matrix), labels, np.bincount(drawn, minlength=60), classes=3)
    repeated = c45.Sample.of(flag_table(matrix[drawn]), labels[drawn], classes=3)
    assert c45.prune(c45.grow(weighted), weighted) == c45.prune(c45.grow(repeated), repeated)


@settings_of_run(max_examples=25)
@given(seeds)
def test_raising_by_the_new_cases_alone_prunes_as_recounting_all_does(mixed_table, random):
    table, labels = mixed_table(random, 151)
    holed = c45.Table(table.dense.copy(), table.arities, table.flags)
    holed.dense[0] = np.nan  # in a row that is left out: it only switches the short cut off
    plain, slow = (c45.Sample.of(t, labels, np.arange(151) > 0) for t in (table, holed))
    tree = c45.grow(plain)
    assert c45.prune(tree, plain) == c45.prune(tree, slow)


@pytest.mark.parametrize("settings", [c45.REFERENCE, c45.TEXT])
def test_of_equally_good_flags_the_lowest_wins(flag_table, settings):
    table = flag_table([[0, 1, 1]] * 8 + [[0, 0, 0]] * 9, groups=[0, 1, 2])
    assert c45.grow(c45.Sample.of(table, [1] * 8 + [0] * 9), settings).nodes[0].test == c45.AnyFlag(1, (1,))


def test_a_many_valued_column_in_a_small_sample_is_tested_only_if_averaged():
    words = np.arange(20) // 2
    sample = c45.Sample.of(c45.Table(np.column_stack([words, np.zeros(20)]), (10, 2)), words % 2)
    assert c45.grow(sample).size == 1
    assert c45.grow(sample, c45.Settings(average_many_valued=True)).size == 11


def test_empty_branches_are_counted_but_not_stored_and_give_the_class_of_their_node():
    table = c45.Table(np.array([[7.0]] * 2 + [[4000.0]] * 3), (5000,))
    tree = c45.grow(c45.Sample.of(table, [0, 0, 1, 1, 1]))
    assert (len(tree.nodes), tree.size, tree.leaves) == (3, 5001, 5000)
    assert c45.predict(tree, c45.Table(np.array([[7.0], [8.0], [6000.0]]), (5000,))).tolist() == [0, 1, 1]


def test_a_missing_value_is_shared_among_the_branches():
    table = c45.Table(np.array([[1.0]] * 6 + [[2.0]] * 2), (c45.NUMERIC,))
    tree = c45.grow(c45.Sample.of(table, [0] * 6 + [1] * 2))
    assert c45.probabilities(tree, c45.Table(np.array([[np.nan]]), (c45.NUMERIC,))).tolist() == [[0.75, 0.25]]


def test_a_chain_deeper_than_the_recursion_limit_goes_through_every_step():
    depth = sys.getrecursionlimit() + 100
    table = c45.Table.of_flags([*range(depth + 1), depth], range(depth), range(depth))
    sample = c45.Sample.of(table, [1] * depth + [0], [5] * depth + [10 * depth])
    tree = c45.prune(c45.grow(sample), sample, c45.Settings(raising=False))
    assert tree.leaves == depth + 1
    assert pickle.loads(pickle.dumps(tree)) == tree
    assert (c45.predict(tree, table) == sample.labels).all()
    assert (c45.decide(c45.simplify(c45.exact_rules(tree), sample), table) == sample.labels).all()


@pytest.mark.parametrize("settings", [c45.REFERENCE, c45.TEXT])
def test_a_table_with_nothing_to_ask_gives_a_leaf(flag_table, settings):
    sample = c45.Sample.of(flag_table(np.zeros((6, 0))), [0, 1, 1, 1, 0, 1])
    tree = c45.prune(c45.grow(sample, settings), sample)
    assert c45.simplify(c45.exact_rules(tree), sample) == [c45.Rule((), 1, (2, 4))]


@pytest.mark.parametrize("weights", [[0, 0], [1, -1], [1, np.nan], [1]])
def test_impossible_weights_are_refused(flag_table, weights):
    with pytest.raises(ValueError, match="weight"):
        c45.Sample.of(flag_table([[1], [0]]), [0, 1], weights)


@settings_of_run(max_examples=25)
@given(
    seeds, st.sampled_from([c45.REFERENCE, c45.TEXT, c45.Settings(average_many_valued=True)]), st.booleans()
)
def test_regrowing_around_new_cases_equals_growing_afresh(mixed_table, random, settings, numeric):
    table, labels = mixed_table(random, 80)
    table = table if numeric else c45.Table(table.dense[:, :3], table.arities[:3], table.flags)
    weights = np.bincount(random.integers(80, size=80), minlength=80)
    tree = c45.grow(c45.Sample.of(table, labels, weights, 3), settings)
    for row in random.integers(80, size=3):
        weights[row] += 1
        sample = c45.Sample.of(table, labels, weights, 3)
        tree = c45.regrow(tree, sample, row, settings)
        assert tree == c45.grow(sample, settings)


def test_regrowing_keeps_the_subtrees_that_the_new_case_does_not_reach(flag_table):
    table = flag_table([[1, 1]] * 4 + [[1, 0]] * 4 + [[0, 1]] * 15 + [[0, 0]] * 15)
    labels = [1] * 4 + [2] * 4 + [0] * 30
    old = c45.grow(c45.Sample.of(table, labels, np.arange(38) < 37))
    new = c45.regrow(old, c45.Sample.of(table, labels), 37)
    assert [any(node is before for before in old.nodes) for node in new.nodes if not node.test] == [
        True,
        True,
        False,
    ]


def test_a_set_takes_the_flags_that_point_to_a_class_and_no_chance_ones(flag_table):
    labels = np.arange(200) % 2
    matrix = np.zeros((200, 210), bool)
    matrix[labels == 1, np.arange(100) % 10] = True
    matrix[np.arange(200), 10 + np.random.default_rng(0).integers(200, size=200)] = True
    tree = c45.grow(c45.Sample.of(flag_table(matrix), labels), c45.TEXT)
    assert [node.test for node in tree.nodes] == [c45.AnyFlag(0, tuple(range(10))), None, None]


def test_no_set_is_larger_than_asked_or_mixes_groups(flag_table):
    labels = np.arange(400) % 2
    matrix = np.zeros((400, 20), bool)
    matrix[labels == 1, np.arange(200) % 20] = True
    tree = c45.grow(c45.Sample.of(flag_table(matrix, np.arange(20) // 10), labels), c45.Settings(max_set=5))
    assert sorted(node.test.columns for node in tree.nodes if node.test) == [
        tuple(range(start, start + 5)) for start in range(0, 20, 5)
    ]
