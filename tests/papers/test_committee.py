from dataclasses import replace

import numpy as np
import pytest

from rulewsd import c45
from rulewsd.c45.grow import Splitter
from rulewsd.papers.committee import SETTINGS, Committee, Member

LABELLED, ROWS, FLAGS = 40, 160, 24


def noisy_sample(seed):
    """Three classes, each with flags of its own that turn up in the others too."""
    random = np.random.default_rng(seed)
    labels = random.integers(3, size=ROWS)
    cells = random.random((ROWS, FLAGS)) < np.where(np.arange(FLAGS) % 3 == labels[:, None], 0.3, 0.08)
    table = c45.Table.of_flags([0, *cells.sum(1).cumsum()], cells.nonzero()[1], np.zeros(FLAGS))
    return c45.Sample.of(table, labels, np.arange(ROWS) < LABELLED, 3)


def voting(*labels):
    """A committee of single leaves, which vote so on every case. Rows from 1 on are unlabelled."""
    table = c45.Table.of_flags([0] * 1001, [], [0])
    samples = (c45.Sample.of(table, [label] * 1000, 9 * (np.arange(1000) == 0), 3) for label in labels)
    return Committee(tuple(map(Member.of, samples)), np.zeros(len(labels)))


ONE_CASE = np.array([1])


@pytest.mark.parametrize("seed", range(3))
def test_restructured_trees_are_those_grown_afresh(seed):
    before = Committee.bagged(noisy_sample(seed), 5, seed)
    after = before.after(np.random.default_rng(seed).permutation(np.arange(LABELLED, ROWS)))
    assert len(after.learned) > 5
    for old, new in zip(before.members, after.members, strict=True):
        labels, weights = np.zeros(ROWS), np.zeros(ROWS)
        labels[old.sample.rows], weights[old.sample.rows] = old.sample.labels, old.sample.weights
        for row, label in after.learned:
            labels[row], weights[row] = label, 1
        sample = c45.Sample.of(old.sample.table, labels, weights, 3)
        assert new.grown == c45.grow(sample, SETTINGS)
        assert new.tree == c45.prune(new.grown, sample, SETTINGS)


def test_restructuring_chooses_fewer_tests_than_growing(monkeypatch):
    member, choices, choose = Member.of(noisy_sample(0)), [], Splitter.choose
    monkeypatch.setattr(Splitter, "choose", lambda *given: choices.append(1) or choose(*given))
    changed = [member.learning(row, 0) for row in range(LABELLED, ROWS)]
    restructuring = len(choices)
    for one in changed:
        Member.of(one.sample)
    assert restructuring < len(choices) - restructuring


def test_looking_ahead_changes_nothing():
    rows, committee = np.arange(LABELLED, ROWS), Committee.bagged(noisy_sample(1), 5)
    at_once = committee.after(rows)
    for row in rows:
        committee = committee.after(np.array([row]))
    assert committee.learned == at_once.learned
    assert committee.weights == pytest.approx(at_once.weights)


def test_bootstrap_samples_differ_and_are_as_heavy_as_the_labelled_cases():
    committee = Committee.bagged(noisy_sample(0))
    assert [one.sample.total for one in committee.members] == [LABELLED] * 15
    assert len({tuple(one.sample.rows) for one in committee.members}) == 15
    assert max(one.sample.rows.max() for one in committee.members) < LABELLED


def test_ten_of_fifteen_are_certain_and_double_their_weight():
    after = voting(*[1] * 10, *[0] * 5).after(ONE_CASE)
    assert after.learned == ()
    assert after.weights == pytest.approx([2 / 25] * 10 + [1 / 25] * 5)


def test_nine_of_fifteen_are_uncertain_and_every_tree_learns_their_label():
    after = voting(*[1] * 9, *[0] * 6).after(ONE_CASE)
    assert after.learned == ((1, 1),)
    assert {(one.sample.rows[-1], one.sample.labels[-1]) for one in after.members} == {(1, 1)}
    assert after.weights == pytest.approx([1 / 15] * 15)


def test_a_unanimous_vote_changes_nothing():
    before = voting(2, 2, 2)
    assert before.after(ONE_CASE) is before


def test_a_heavy_minority_wins_the_vote_but_is_not_certain():
    before = replace(voting(1, 0, 0, 0), log_weights=np.log([7.0, 1, 1, 1]))
    after = before.after(ONE_CASE)
    assert after.learned == ((1, 1),)
    assert after.weights == pytest.approx([0.7, 0.1, 0.1, 0.1])


def test_a_tie_goes_to_the_first_class():
    assert c45.likeliest(voting(2, 1, 1, 2).votes(ONE_CASE)) == [1]


def test_weights_do_not_overflow():
    after = voting(*[1] * 14, 0).after(np.arange(1, 1000))
    assert after.weights == pytest.approx([1 / 14] * 14 + [0])


def test_weights_can_be_kept_equal():
    assert voting(1, 1, 0).after(ONE_CASE, reweigh=False).weights == pytest.approx([1 / 3] * 3)
