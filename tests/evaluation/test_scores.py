from math import comb

import pytest

from rulewsd import Record
from rulewsd.evaluation.changes import compare
from rulewsd.evaluation.renaming import with_renamed_labels
from rulewsd.evaluation.result import Evaluation
from rulewsd.evaluation.scores import Share, mcnemar, mean, outcomes_of, rule_scores, score
from rulewsd.interpreter.engine import Engine
from rulewsd.rules import Target, parse

RIVER, BLOOD = 'IF word[-1] = "river" THEN shore', 'IF word[-1] = "blood" THEN store'
BANK = Target("bank")


def rules(*lines, opening=""):
    return parse("\n".join([f'WORD "bank" {opening}', *lines]))


def sample(*pairs, word="bank"):
    return [Record(word, f"{a} {word}", len(a) + 1, len(a) + 5, tuple(b.split())) for a, b in pairs]


def decide(records, files, min_precision=None):
    return with_renamed_labels(Engine(files, min_precision).tag_records(records))


DATA = sample(("river", "shore"), ("river", "firm"), ("blood", "store"), ("big", "firm"), ("a", "shore firm"))


def test_wilsons_interval_is_the_published_one():
    assert Share(81, 263).interval == pytest.approx((0.2553, 0.3662), abs=1e-4)  # Newcombe 1998, table I
    assert Share(0, 20).interval == pytest.approx((0, 0.1611), abs=1e-4)


def test_the_mean_weighs_words_alike_and_a_small_word_widens_its_interval():
    assert mean([Share(9, 10)]).interval == pytest.approx(Share(9, 10).interval)
    even, uneven = mean([Share(450, 500), Share(250, 500)]), mean([Share(891, 990), Share(5, 10)])
    assert even.rate == uneven.rate == pytest.approx(0.7)
    assert uneven.interval[0] < even.interval[0] - 0.1


@pytest.mark.parametrize(("fixed", "broken"), [(0, 0), (1, 0), (6, 0), (3, 12), (40, 40), (700, 800)])
def test_mcnemars_test_is_the_two_sided_binomial(fixed, broken):
    tail = sum(comb(fixed + broken, k) for k in range(min(fixed, broken) + 1)) / 2 ** (fixed + broken)
    assert mcnemar(fixed, broken) == pytest.approx(min(1, 2 * tail))


def test_any_of_a_records_senses_is_right():
    (word,) = score(decide(DATA, [rules(RIVER, "OTHERWISE firm")])).words
    assert word.accuracy == (3, 5)
    assert [(one.sense, one.precision, one.recall) for one in word.senses] == [
        ("firm", (2, 3), (2, 3)),
        ("shore", (1, 2), (1, 1)),
        ("store", (0, 0), (0, 1)),
    ]
    assert word.confusions == [("firm", "shore", 1), ("store", "firm", 1)]


def test_what_is_untagged_counts_as_wrong():
    data = [*DATA, *sample(("a", "tie"), word="bond")]
    scores = score(decide(data, [rules(RIVER)]))
    assert (scores.accuracy, scores.decided_by["untagged"]) == ((1, 6), (0, 4))
    assert scores.words[1].baseline == (0, 1)


def test_the_baseline_is_the_commonest_sense_in_training_where_a_file_knows_it():
    learned = rules("SENSE store", "SENSE firm", "OTHERWISE firm", opening="# learned from 9 examples")
    for files, expected in [
        ([learned], ("store", (1, 5), False)),
        ([rules(RIVER, "OTHERWISE firm"), learned], ("store", (1, 5), False)),
        ([rules(RIVER, "OTHERWISE store")], ("firm", (3, 5), True)),
    ]:
        (word,) = score(decide(DATA, files), files).words
        assert (word.commonest, word.baseline, word.baseline_from_data) == expected


@pytest.mark.parametrize("layered", [False, True])
def test_a_rules_cost_is_what_removing_it_really_loses(layered):
    lines = ['IF word[-1] = "big" THEN shore', RIVER, BLOOD, 'IF NEAR "moon" THEN shore']
    below = [rules("OTHERWISE firm")] * layered
    last = ["OTHERWISE firm"] * (not layered)

    def right(kept):
        return score(decide(DATA, [rules(*kept, *last), *below])).accuracy.right

    file = rules(*lines, *last)
    outcomes = outcomes_of(decide(DATA, [file, *below]))
    found = rule_scores(file.blocks[BANK], {}, outcomes, Engine(below) if below else None)[:4]
    assert [one.share for one in found] == [(0, 1), (1, 2), (1, 1), (0, 0)]
    assert [one.cost for one in found] == [right(lines) - right([x for x in lines if x != y]) for y in lines]
    assert [one.cost for one in found] == [-1, 0, 1, 0]


WIDE = 'IF NEAR {"river", "blood"} THEN firm'


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([], [BLOOD], [("decides", 2, 1, 0)]),
        ([BLOOD], [], [("gone", 2, 0, 1)]),
        ([BLOOD, WIDE], [WIDE], [("gone", 2, 0, 1)]),
        ([BLOOD, WIDE], [WIDE, BLOOD], [("decides", 2, 0, 1)]),
        ([BLOOD], [RIVER], [("decides", 2, 1, 1), ("gone", 2, 0, 1)]),
    ],
)
def test_a_change_is_put_down_to_the_rule_that_was_edited(old, new, expected):
    changes = compare(*(decide(DATA, [rules(*lines, "OTHERWISE firm")]) for lines in (old, new)))
    found = [
        (one.how, one.statement.line, its.count("fixed"), its.count("broken"))
        for one, its in changes.by_cause()
    ]
    assert found == expected


def test_coverage_keeps_what_the_tagger_would(as_learned):
    file = as_learned(rules(f"{RIVER} # right 17 of 18", f"{BLOOD} # right 99 of 99", "OTHERWISE firm"))
    curve = Evaluation(score(decide(DATA, [file])), min_precision=0.85).coverage
    points = [point for point in curve if point.min_precision in (0.85, 0.98)]
    assert [(point.tagged, point.precision) for point in points] == [((3, 5), (2, 3)), ((1, 5), (1, 1))]
    for point in points:
        assert sum(bool(one.sense) for one in decide(DATA, [file], point.min_precision)) == point.tagged.right
