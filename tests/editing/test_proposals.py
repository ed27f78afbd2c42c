import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewsd import Record, RulewsdError, Tagger, explain
from rulewsd.corpus import read
from rulewsd.editing.advice import advise
from rulewsd.editing.proposals import apply
from rulewsd.editing.testing import run_tests
from rulewsd.evaluation.changes import compare
from rulewsd.explanation.summary import Layout
from rulewsd.rules import parse


def record(marked, word="bank"):
    return Record(word, marked.replace("[", "").replace("]", ""), marked.index("["), marked.index("]") - 1)


def decide(text, records):
    return Tagger(parse(text)).engine.tag_records(records)


def advice(text, marked, sense="shore", data=None):
    engine = Tagger(parse(text)).engine
    (decision,) = engine.tag_records([record(marked)])
    return advise(decision, sense, engine, data and engine.tag_records(data))


def test_failed_conditions_late_rules_and_the_gap_are_named(rules):
    shown = "\n".join(
        advice(rules.read_text(), "A muddy boat, money and a loan by the [bank].").lines(Layout())
    )
    assert "line 7 matches, but comes too late: line 6 decides first" in shown
    assert "line 5 fails: the previous word is not “river”" in shown
    assert "it has 0 points, 3 behind firm" in shown
    assert "just above line 6" in shown


def test_of_a_conjunction_only_the_part_that_failed_is_named(rules):
    (shown,) = (
        line for line in advice(rules.read_text(), "A muddy [bank].").lines(Layout()) if "7 fails" in line
    )
    assert "boat" in shown
    assert "muddy" not in shown


HARD = """\
WORD "hard"
  IF NEAR 2 OF solid_words THEN solid
  IF lemma[+1] IN harsh_next THEN harsh  # right 9 of 10
  IF NEAR {"exam", "gaze"} THEN difficult
  OTHERWISE difficult

  LIST solid_words = {"rock", "steel"}
  LIST harsh_next = {"look", "line"}  # mine
"""


def hard(marked, sense):
    engine = Tagger(parse(HARD)).engine
    return advise(engine.tag_records([record(marked, "hard")])[0], sense, engine).proposals


def test_the_first_proposal_adds_the_neighbour_to_a_list():
    first, second, third = hard("He gave me a [hard] stare.", "harsh")
    assert first.description == 'Add "stare" to the list harsh_next, which line 3 uses'
    assert apply(first, HARD) == HARD.replace('"line"}  # mine', '"line", "stare"}  # mine')
    assert second.text == 'IF lemma[+1] = "stare" THEN harsh'
    assert third.text == 'IF NEAR "give" THEN harsh'


def test_a_word_completes_a_count():
    first = hard("[Hard] granite rock", "solid")[0]
    assert (first.word, first.place) == ("granite", "solid_words")


def test_the_word_that_misled_can_be_removed():
    (removal,) = (one for one in hard("A [hard] line to learn.", "difficult") if one.removes)
    assert apply(removal, HARD) == HARD.replace(', "line"', "")


def test_no_proposal_rests_on_punctuation_or_a_function_word(rules):
    proposals = advice(rules.read_text(), "In Alaska, [bank] after bank of the lake was ice.").proposals
    assert [one.word for one in proposals] == ["lake", "ice", "alaska"]


def test_with_data_it_breaks_nothing_and_its_effect_is_the_real_one(rules):
    text, data = rules.read_text(), read("data.csv").records
    proposals = advice(text, "Up the steep [bank] we charge.", data=data).proposals
    assert apply(proposals[0], text) == text.replace('= "river"', 'IN {"river", "steep"}')
    assert proposals[0].effect.count("fixed") == 2 and "charge" not in [one.word for one in proposals]
    for one in proposals:
        really = compare(decide(text, data), decide(apply(one, text), data))
        assert [change.kind for change in really.changes] == [change.kind for change in one.effect.changes]


def test_it_keeps_the_tests_passing(edit):
    text = edit('WORD "bond"', 'TEST "A big [bank] of Spain." IS firm\nWORD "bond"').read_text()
    proposals = advice(text, "A big [bank] of earth.").proposals
    assert {one.word for one in proposals} == {"earth"}


def test_an_unknown_sense_gets_a_suggestion(rules):
    with pytest.raises(RulewsdError, match="did you mean `shore`"):
        advice(rules.read_text(), "A [bank].", "shoer")


RULE = 'IF lemma[-1] = "steep" THEN shore'


@pytest.mark.parametrize(
    "template",
    [
        'WORD "bank"\r\n\tIF NEAR "x" THEN firm\r\n<\t@\r\n>\t# Mine.\r\n\tIF NEAR "steep" THEN firm\r\n',
        'WORD "bank"\n  IF NEAR "x" THEN firm\n<  @\n>  OTHERWISE firm\n',
        'WORD "bank"\n IF NEAR {"then",  # then\n   "x"} then firm\n< @\n>\nWORD "b"\nOTHERWISE c\n',
        'WORD "bank"\nIF NEAR "x" THEN firm<\n@\n>',
        'FIRST SENSES\n  "bank" NOUN firm\n<\nWORD "bank" NOUN\n  @\n>',
    ],
)
def test_applying_adds_the_rule_and_touches_no_other_line(template):
    """What stands between < and > is added, with the rule for @."""
    head, rest = template.split("<")
    added, tail = rest.split(">")
    edited = apply(advice(head + tail, "Steep [bank]").proposal, head + tail)
    assert edited == head + added.replace("@", RULE) + tail
    assert decide(edited, [record("Steep [bank]")])[0].sense == "shore"


def test_a_proposal_is_refused_once_its_place_is_gone(rules, edit):
    proposal = advice(rules.read_text(), "A loan by the steep [bank].").proposals[1]
    with pytest.raises(RulewsdError, match="have changed"):
        apply(proposal, edit('NEAR "loan"', 'NEAR "debt"').read_text())


TOKENS = st.lists(
    st.sampled_from([*'"_\\`#.{', "the", "Loan", "can't", "강", "İ", "U.S.", "3.5", "THEN", "\n"])
)


@given(TOKENS, TOKENS)
def test_any_sentence_gets_a_rule_that_works(left, right):
    text, marked = (
        'WORD "bank"\nIF NEAR "loan" THEN firm\nOTHERWISE firm\n',
        " ".join([*left, "[bank]", *right]),
    )
    edited = apply(advice(text, marked).proposal, text)
    assert decide(edited, [record(marked)])[0].sense == "shore"


def test_what_falls_through_to_a_lower_layer_is_counted(rules, tmp_path):
    top = tmp_path / "top.rules"
    top.write_text('WORD "bank"\nIF NEAR "went" THEN firm\n')
    (found,) = explain(
        "bank", "Up the steep bank we went.", rules=[top, rules], why_not="shore", data="data.csv"
    ).advice
    assert (found.proposal.file, found.proposal.effect.count("fixed")) == (str(top), 2)


def test_the_command_tries_the_rule_on_running_text(run, tmp_path):
    (tmp_path / "news.txt").write_text("A steep bank of \x1b[2J clay.\n\nThe bank lends.\n")
    shown = run("explain", "bank", "--text", "A steep bank of", "--why-not", "shore", "--data", "news.txt")
    assert "Of 2 other occurrences in the data: 1 changed." in shown
    assert "\x1b" not in shown


def test_why_not_needs_a_sentence(run):
    assert "--text" in run("explain", "bank", "--why-not", "shore", status=2)


def test_a_neighbour_joins_a_list_of_phrases_on_its_own_side():
    text = 'WORD "bank"\nIF PHRASE sides THEN shore\nOTHERWISE firm\nLIST sides = {"river _"}\n'
    assert apply(advice(text, "The [bank] crumbled.").proposal, text) == text.replace('_"', '_", "_ crumble"')


def test_with_no_content_word_there_is_one_proposal_and_it_says_so(rules):
    (only,) = advice(rules.read_text(), "It was the [bank] of it.").proposals
    assert only.description.startswith("No word nearby") and only.text == 'IF PHRASE "the _ of" THEN shore'


def test_a_changed_set_is_shown_as_it_will_read(rules):
    assert (
        advice(rules.read_text(), "A steep [bank].").proposal.text
        == 'IF word[-1] IN {"river", "steep"} THEN shore'
    )


def test_leaving_a_word_untagged_can_be_asked_for_and_tested(rules):
    text = rules.read_text()
    text = apply(advice(text, "A piggy [bank].", "UNTAGGED").proposal, text)
    assert 'IF lemma[-1] = "piggy" THEN UNTAGGED' in text
    tests = 'TEST "Her piggy [bank] broke." IS UNTAGGED\nTEST "A [bank]." IS UNTAGGED\nWORD "bond"'
    passed, (failure,) = run_tests([parse(text := text.replace('WORD "bond"', tests))])
    assert passed == (1, 2) and failure.message == "the test fails: it gets `firm`, not `UNTAGGED`"
    proposals = advice(text, "A muddy piggy [bank].").proposals
    assert [run_tests([parse(apply(one, text))])[0] for one in proposals] == [(1, 2)] * 3


def test_nouns_and_rare_words_come_before_numbers_and_common_words():
    text = 'WORD "bank"\nIF word[0] = "bank" THEN shore\nOTHERWISE firm\n'
    found = advice(text, "Three [banks] stood muddy in the estuary.").proposals
    assert [one.word for one in found[:2]] == ["estuary", "muddy"]


def test_where_a_definition_decides_the_advice_says_so_and_its_remedy_works():
    text = 'WORD "MS"\nIF word[+1] = "contin" THEN morphine\n{}\nOTHERWISE multiple_sclerosis\n'
    note = "She has multiple sclerosis (MS). Give MS Contin."
    shown = str(explain("MS", note, rules=parse(text.format("")), why_not="morphine"))
    assert "line 2 matches, but the definition overrules it" in shown
    assert "decides first" not in shown and "No rule could" not in shown
    (rule,) = {line for line in shown.splitlines() if "IF definition" in line}
    assert [one.sense for one in Tagger(parse(text.format(rule))).tag(note)] == [
        "multiple_sclerosis",
        "morphine",
    ]
