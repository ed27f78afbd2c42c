"""Choosing and ordering a tree's paths, on toy tables."""

from types import SimpleNamespace

import numpy as np

from rulewsd import c45
from rulewsd.learning.rules import TreePath, reliable, select_rules
from rulewsd.learning.tree import table_of

QUESTIONS = "abc"


def cases(*groups):
    """Each group is the questions that get a yes, a sense, and a weight."""
    asked, senses, weights = zip(*groups, strict=True)
    answers = np.array([[question in own for question in QUESTIONS] for own in asked])
    return SimpleNamespace(answers=answers, sample=c45.Sample.of(table_of(answers), senses, weights))


def path(asked, sense):
    """A capital is a question that is denied."""
    return TreePath(tuple((QUESTIONS.index(one.lower()), one.islower()) for one in asked), sense)


def selected(grown, paths, *, examples=1000, most=10, default=None):
    return select_rules(grown, paths, examples, most, default)


def test_an_exception_goes_above_the_general_rule():
    grown = cases(("", 0, 50), ("a", 1, 30), ("ab", 2, 10))
    assert selected(grown, [path("a", 1), path("b", 2)]) == ([path("b", 2), path("a", 1)], 0)


def test_order_does_the_work_of_a_denial():
    grown = cases(("", 0, 50), ("a", 1, 30), ("ab", 2, 10))
    assert selected(grown, [path("a", 1), path("b", 2), path("aB", 1)])[0] == [path("b", 2), path("a", 1)]


def test_a_second_condition_stays_where_it_saves_errors():
    grown = cases(("a", 0, 30), ("b", 0, 30), ("ab", 1, 20))
    assert selected(grown, [path("a", 1), path("b", 1), path("ab", 1)]) == ([path("ab", 1)], 0)


def test_a_rule_that_repeats_the_default_stays_only_to_overrule_another():
    paths = [path("a", 0), path("b", 1)]
    assert selected(cases(("", 0, 50), ("a", 0, 20), ("b", 1, 30)), paths) == (paths[1:], 0)
    assert selected(cases(("", 0, 50), ("ab", 0, 10), ("b", 1, 30)), paths) == (paths, 0)


def test_the_default_is_the_sense_of_what_is_left():
    assert selected(cases(("a", 0, 80), ("", 1, 20)), [path("a", 0)]) == ([path("a", 0)], 1)


def test_a_given_default_stands():
    grown, paths = cases(("a", 0, 80), ("b", 1, 20)), [path("a", 0), path("b", 1)]
    assert selected(grown, paths, default=0) == ([paths[1]], 0)
    assert selected(grown, paths, default=1) == ([paths[0]], 1)


def test_a_budget_keeps_the_rules_that_save_most():
    grown, paths = cases(("", 0, 50), ("a", 1, 10), ("b", 2, 30)), [path("a", 1), path("b", 2)]
    assert selected(grown, paths, most=1) == ([paths[1]], 0)
    assert selected(grown, paths, most=0) == ([], 0)


def test_with_few_examples_a_rule_must_save_more():
    grown, paths = cases(("", 0, 995), ("a", 1, 5)), [path("a", 1)]
    assert selected(grown, paths, examples=1000)[0] == paths
    assert selected(grown, paths, examples=5)[0] == []


def test_no_paths_leave_the_commonest_sense():
    assert selected(cases(("a", 0, 10), ("", 1, 20)), []) == ([], 1)


def test_only_nearly_faultless_rules_go_in_front_of_cues():
    grown = cases(("a", 0, 100), ("ab", 0, 50), ("b", 1, 100), ("c", 2, 80), ("c", 0, 20))
    assert reliable(grown, [path("a", 0), path("c", 2), path("b", 1)]) == [path("a", 0), path("b", 1)]
    assert reliable(grown, [path("b", 1), path("a", 0)]) == [path("a", 0)]
