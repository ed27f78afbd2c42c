from dataclasses import replace

import pytest

from rulewsd import RulewsdError, Tagger, explain
from rulewsd.features import Near
from rulewsd.rules import parse, write
from rulewsd.rules.model import Block, Cue, CueList, Figure, Match, Otherwise, Rule, RuleFile, Target

BANK = Target("bank")
PROVEN = Figure(60, 60)


def near(*words):
    return Match(Near(), frozenset(words))


def bank(figure=PROVEN):
    bands = ((0, Figure(50, 100)), (3, Figure(99, 99)))
    block = Block(
        BANK,
        rules=(Rule(near("river"), "shore", figure),),
        otherwise=Otherwise("firm", cues=True, figure=Figure(149, 199), by_lead=bands),
        cue_lists=(CueList("shore", (Cue(2, near("mud", "reed")),)),),
    )
    return RuleFile(blocks={BANK: block})


def senses(rules, text, min_precision=0.98):
    return [decision.sense for decision in Tagger(rules, min_precision=min_precision).tag(text)]


@pytest.mark.parametrize(
    ("figure", "sense"),
    [
        (Figure(48, 48), "shore"),
        (Figure(47, 47), None),
        (Figure(1, 1), None),
        (Figure(900, 1000), None),
        (Figure(500, 500, held_out=False), None),
        (None, None),
    ],
)
def test_a_rule_needs_enough_held_out_cases(figure, sense):
    assert senses(bank(figure), "A river bank.") == [sense]


def test_the_cues_are_trusted_by_their_lead():
    text = "A bank.\n\nA mud bank.\n\nA mud bank with reeds."
    assert senses(bank(), text) == [None, None, "shore"]
    assert senses(bank(), text, 0.5) == ["firm", "shore", "shore"]


def test_a_withheld_verdict_does_not_fall_to_the_next_layer():
    (decision,) = Tagger([bank(None), bank()], min_precision=0.9).tag("A river bank.")
    assert (decision.withheld, decision.sense, decision.decided_by, decision.line) == (True, None, None, None)


def test_a_first_sense_has_no_proof():
    table = replace(bank(), first_senses={Target("river", "NOUN"): "stream"})
    assert (senses(table, "A river.", None), senses(table, "A river.", 0.1)) == (["stream"], [None])


def test_a_percentage_is_refused():
    with pytest.raises(RulewsdError, match="from 0 to 1"):
        Tagger(bank(), min_precision=98)


def test_an_edit_makes_a_figure_stale():
    written = write(RuleFile(blocks={BANK: replace(bank().blocks[BANK], stamp="learned")}))
    assert senses(parse(written), "A river bank.") == ["shore"]
    edited = parse(written.replace('"river"', '"lake"'))
    assert senses(edited, "A lake bank.") == [None]
    assert "right 60 of 60 held-out cases, before an edit" in str(explain("bank", rules=edited))
