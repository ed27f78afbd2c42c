"""What the page says, read from its markup."""

import re
from dataclasses import replace
from html import unescape

import pytest
from click.testing import CliRunner

import rulewsd
from rulewsd import Record, RulewsdError
from rulewsd.cli import main
from rulewsd.corpus import read
from rulewsd.reporting.overview import LISTED_FIRST_SENSES
from rulewsd.reporting.pictures import Picture
from rulewsd.rules import parse

RULES = """
WORD "bank"
  IF word[-1] = "river" THEN shore
  IF NEAR "deposit" THEN firm
  IF NEAR "steep" THEN firm
  OTHERWISE shore
"""


def record(marked, sense, word="bank"):
    start, end = marked.index("["), marked.index("]") - 1
    return Record(word, marked.replace("[", "", 1).replace("]", "", 1), start, end, (sense,))


DATA = [
    record("We sat on the river [bank].", "shore"),
    record("She made a deposit at the [bank].", "firm"),
    record("The [bank] took my deposit.", "firm"),
    record("A deposit of silt lay on the [bank].", "shore"),
    record("The [bank] was steep.", "shore"),
    record("The [bank] closed early.", "firm"),
]


def page(data=None, **options):
    return rulewsd.report(data, None, **options).html


def reading(markup):
    bare = re.sub(r"<(style|script)\b.*?</\1>", "", markup, flags=re.DOTALL)
    bare = re.sub(r"</?(b|bdi|mark)\b[^>]*>", "", bare)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", bare)).split())


def step(markup, anchor):
    return reading(re.search(rf'<li class="step[^"]*" id="{anchor}">.*?\n</li>', markup, re.DOTALL)[0])


def overview(markup):
    return reading(re.sub('<div id="sections">.*<section id="words">', "", markup, flags=re.DOTALL))


@pytest.fixture(scope="module")
def corpus(examples):
    return read(examples / "corpus.csv").records


@pytest.fixture(scope="module")
def learned(corpus):
    """From every other example."""
    return rulewsd.learn(corpus[::2], None, jobs=1).rules


def test_a_rule_has_its_coverage_precision_interval_and_cost():
    markup = page(DATA, rules=parse(RULES))
    said = step(markup, "w-bank/rule-2")
    assert "If “deposit” is nearby then firm" in said
    assert "Decides 3 (50.0%)" in said
    assert "66.7% 2 of 3; 20.8 to 93.9" in said
    assert "If removed 1 fewer right, could be chance" in said
    assert "If removed 1 more right" in step(markup, "w-bank/rule-3")


def test_the_weakest_rule_is_marked_and_named_in_the_overview():
    markup = page(DATA, rules=parse(RULES))
    assert ["weakest rule" in step(markup, f"w-bank/rule-{n}") for n in (1, 2, 3)] == [False, False, True]
    assert "Weakest rules bank, rule 3" in overview(markup)


def test_the_chart_scores_the_first_rules_alone():
    label = re.search(r'aria-label="(Accuracy against size[^"]*)', page(DATA, rules=parse(RULES)))[1]
    assert re.findall(r"(\d) IF \d words?, ([\d.]+)%", label) == [
        *[("0", "50.0"), ("1", "50.0"), ("2", "66.7"), ("3", "50.0")]
    ]


@pytest.mark.parametrize(
    ("part", "held_out", "basis"),
    [
        (slice(None, None, 2), None, "training data"),
        (slice(1, None, 2), None, "given data"),
        (slice(1, None, 2), True, "held out"),
        (slice(1, None, 2), False, "training data"),
    ],
)
def test_a_figure_says_what_it_was_measured_on(corpus, learned, part, held_out, basis):
    said = overview(page(corpus[part], rules=learned, held_out=held_out))
    assert re.search(rf"Accuracy on these sentences [\d.]+% {basis}", said)
    assert re.search(r"Accuracy as learned [\d.]+% held out", said)
    assert (said.index("as learned") < said.index("on these sentences")) == (basis == "training data")


def test_data_with_some_training_sentences_is_never_called_held_out(corpus, learned):
    with pytest.warns(match="does not call them held out"):
        said = overview(page(corpus[1::2] + corpus[::8], rules=learned, held_out=True))
    assert re.search(r"Accuracy on these sentences [\d.]+% partly training data", said)


def test_a_file_written_by_hand_needs_no_data(examples):
    said = reading(page(rules=examples / "bank.rules"))
    assert "the rule file has no held-out score" in said
    assert "written by hand" in said
    assert "the ground beside a river" in said
    assert "The rules as a flow" in said
    assert "The tree that" not in said


def test_all_the_words_of_cues_and_lists_can_be_read():
    words = ", ".join(f'"w{n}"' for n in range(20))
    text = f"LIST many = {{{words.replace('w', 'x')}}}\n"
    text += 'WORD "bank"\nIF NEAR many THEN a\nOTHERWISE CUES ELSE a\n'
    said = reading(page(rules=parse(f"{text}CUES b\n+1 NEAR {{{words}}}\n")))
    assert all(f"“w{n}”" in said and f" x{n} " in said for n in range(20))


def test_a_persons_rule_is_marked_and_the_learned_score_is_called_old(learned):
    edited = re.sub(r'(WORD "bank".*\n)', r'\1  IF NEAR "heron" THEN river\n', learned.text)
    markup = page(rules=parse(edited))
    assert "your own" in step(markup, "w-bank/rule-1")
    assert markup.count("your own") == 1
    assert "held out, before edits" in overview(markup)


def test_an_older_file_shows_what_changed():
    newer = parse(RULES.replace('NEAR "steep"', 'NEAR "closed"'))
    said = reading(page(DATA, rules=newer, old=parse(RULES)))
    assert 'removed IF NEAR "steep" THEN firm added IF NEAR "closed" THEN firm' in said
    assert "2 edits, 2 fixed" in said
    assert "The new file is better: 50.0% → 83.3%" in said


def test_changes_to_cues_lists_and_whole_words_show_without_data():
    text = (
        'LIST wet = {"a", "b"}\nWORD "bank"\nIF NEAR wet THEN x\nOTHERWISE CUES ELSE x\nCUES y\n+1 NEAR "c"\n'
    )
    newer = text.replace('"b"', '"z"').replace("+1", "+2")
    said = reading(page(rules=parse(newer), old=parse(text + 'WORD "bond"\nOTHERWISE debt\n')))
    assert 'removed LIST wet: "b" added LIST wet: "z"' in said
    assert 'removed CUES y +1 NEAR: "c" added CUES y +2 NEAR: "c"' in said
    assert "removed OTHERWISE debt" in said


def test_layers_are_shown_in_the_order_in_which_they_are_asked():
    top = parse('WORD "bank"\nIF NEAR "silt" THEN shore\n', "top.rules")
    markup = page(DATA, rules=[top, parse(RULES, "base.rules")])
    assert re.search("top.rules:2 .* If removed 1 fewer right", step(markup, "w-bank/rule-1"))
    assert re.search("base.rules:4 .* Decides 2 ", step(markup, "w-bank/rule-3"))


def test_what_no_rule_decides_counts_as_wrong_and_is_shown():
    rules = parse('WORD "bank"\nIF word[-1] = "river" THEN shore\n')
    with pytest.warns(match="no rules for `bond`"):
        markup = page([*DATA, record("A [bond] fell.", "debt", "bond")], rules=rules)
    assert re.search("Otherwise it gets no sense. .* 5 wrong", step(markup, "w-bank/rest"))
    assert "A bond fell" in step(markup, "w-bond/rest")
    assert "1 of 7 right" in overview(markup)
    assert "Rules for the senses of 1 word," in overview(markup)


def test_tests_are_run_and_a_rules_comment_is_shown():
    text = RULES.replace("THEN shore", "THEN shore  # of water", 1)
    markup = page(rules=parse(f'{text}TEST "A river [bank]." IS shore\nTEST "A steep [bank]." IS slope\n'))
    assert "of water" in step(markup, "w-bank/rule-1")
    assert re.search("1 failed A steep bank. slope , not firm .* 1 passed A river bank", reading(markup))


def test_lists_show_the_support_of_each_word_and_senses_their_descriptions(mole):
    markup = page(**mole)
    assert "sauce_words 6 words sauce 30/31 dish 12/13 chile 5/5 tamale chocolate turkey" in reading(markup)
    assert "then spy an agent inside an organisation" in step(markup, "w-mole/rule-2")
    assert "at least 2 of the sauce words (“sauce”, “dish”, “chile” and 3 others)" in step(
        markup, "w-mole/rule-1"
    )


def test_rules_learned_without_labels_are_marked_and_have_no_accuracy():
    rules = parse(
        'WORD "bank"  # 0 examples; 40 unlabelled\nIF NEAR "river" THEN shore  # unchecked\nOTHERWISE firm\n'
    )
    markup = page(rules=rules)
    said = reading(markup[: markup.index('<section id="guide">')])
    assert "unchecked" in step(markup, "w-bank/rule-1")
    assert "learned from no labels and 40 unlabelled occurrences" in said
    assert "%" not in said
    assert "Precision 100.0%" in step(page(DATA, rules=rules), "w-bank/rule-1")


def test_agreement_with_guessed_labels_is_not_shown_as_accuracy():
    guessed = [replace(one, guess=True) for one in DATA]
    said = overview(page(guessed, rules=parse(RULES), notify=lambda _: None))
    assert "Left out: 6 sentences with a sense that a tagger guessed" in said
    assert "Accuracy on these" not in said
    assert "1 of 1 right" in overview(
        page([DATA[0], *guessed[1:]], rules=parse(RULES), notify=lambda _: None)
    )


def test_sections_definitions_forms_and_untagged_answers_are_shown():
    rules = parse(
        'WORD "MS"\nONLY FORMS {"MS"}\nSENSE sclerosis "multiple sclerosis"\nSENSE stenosis\n'
        'IF section = "heart" THEN stenosis\n'
        'IF word[+1] = "word" THEN UNTAGGED\nOTHERWISE stenosis\nTEST "Open [MS] Word." IS UNTAGGED\n'
    )
    data = [
        replace(record("Mild [MS].", "stenosis", "MS"), section="Heart"),
        record("She has multiple sclerosis (MS). Her [MS] is stable.", "sclerosis", "MS"),
        record("In [MS] Word.", "stenosis", "MS"),
    ]
    markup = page(data, rules=rules)
    assert re.search("section headed “heart” then stenosis .* 1 right", step(markup, "w-MS/rule-1"))
    assert re.search("then leave it untagged .* 1 wrong", step(markup, "w-MS/rule-2"))
    assert re.search("that definition decides.* 1 right", step(markup, "w-MS/definition"))
    assert re.search("only the forms MS.* 1 passed", reading(markup))


def test_a_file_with_cues_shows_them_with_its_tree(corpus, tmp_path):
    rulewsd.learn([one for one in corpus if one.word == "bank"], tmp_path / "a.rules", cues=True, jobs=1)
    said = reading(page(corpus, rules=tmp_path / "a.rules", words=["bank"]))
    assert re.search("The tree .*· the cues decide .* Otherwise the cues decide.* Cues Where no rule", said)
    assert "edited" not in said


def test_a_report_never_takes_the_place_of_its_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "senses.rules").write_text(RULES)
    (tmp_path / "lab.html").write_text(text := "On the river [bank|shore].")
    done = CliRunner().invoke(main, ["report", "lab.html", "-o", "lab.html"])
    assert (done.exit_code, (tmp_path / "lab.html").read_text()) == (2, text)


def test_very_many_sentences_are_cut_short_unless_all_are_asked_for(monkeypatch):
    monkeypatch.setattr("rulewsd.reporting.page.SHOWN_IN_FULL", 20)
    data = [record(f"River [bank] {n}.", "shore") for n in range(25)]
    assert "10 of 25 are shown" in page(data, rules=parse(RULES))
    assert page(data, rules=parse(RULES), in_full=True).count('class="line ') == 25


def test_chosen_words_alone(corpus, learned):
    markup = page(corpus, rules=learned, words=["banks"])
    assert re.findall(r'<section class="word" id="(.*?)"', markup) == ["w-bank"]
    assert "70 labelled sentences" in markup
    with pytest.raises(RulewsdError, match="no examples of `bond`"):
        page(DATA, rules=learned, words=["bond"])


def test_a_dictionarys_words_of_one_sense_are_listed_only_when_they_matter(monkeypatch):
    monkeypatch.setattr("rulewsd.reporting.overview.LARGE_FILE", 2)
    lone = [record(f"A [{word}] fell.", "thing", word) for word in ("cup", "pen", "hat")]
    rules = rulewsd.learn([*DATA, *lone], None, jobs=1).rules

    def words(data=None, **options):
        return set(re.findall(r'data-name="(\w+)"', page(data, rules=parse(rules.text), **options)))

    assert "Another 3 words with only one sense are left out" in overview(page(rules=parse(rules.text)))
    assert (words(), words(lone[:1]), words(words=["pen"])) == ({"bank"}, {"bank", "cup"}, {"pen"})
    assert words(old=parse(rules.text.replace('WORD "hat"', 'WORD "cap"'))) == {"bank", "hat", "cap"}


def test_of_very_many_words_only_the_first_have_trees(monkeypatch, corpus, tmp_path):
    rulewsd.learn(corpus[::2], tmp_path / "a.rules", jobs=1)
    for name, number in {"LARGE_FILE": 5, "DRAWN_WORDS": 2}.items():
        monkeypatch.setattr(f"rulewsd.reporting.overview.{name}", number)
    markup = page(rules=tmp_path / "a.rules")
    assert (markup.count("The tree that the rules"), markup.count("only the first have their trees")) == (
        2,
        4,
    )
    assert "tree nodes" not in overview(markup)


def test_a_file_of_first_senses_alone():
    rows = "".join(f'  "w{n}" s{n}\n' for n in range(LISTED_FIRST_SENSES + 1))
    rules = parse(f"FIRST SENSES\n{rows}")
    assert "the first sense of 51 words" in page(rules=rules)
    assert "falls back on its first sense, s7" in page([record("A [w7].", "s7", "w7")], rules=rules)


def test_of_many_first_senses_only_those_that_changed_are_listed():
    text = "FIRST SENSES\n" + "".join(f'  "w{n}" s{n}\n' for n in range(LISTED_FIRST_SENSES + 2))
    newer = parse(text.replace(" s7\n", " other\n").replace('  "w9" s9\n', ""))
    assert re.findall(r'data-name="(\w+)"', page(rules=newer, old=parse(text))) == ["w7", "w9"]


def test_without_graphviz_the_pictures_are_outlines(monkeypatch):
    def missing(_):
        raise rulewsd.errors.error("there is no Graphviz")

    monkeypatch.setattr(Picture, "svg", missing)
    markup = page(rules=parse(RULES))
    assert "<svg" not in markup
    assert "1. the previous word is “river”? yes shore" in reading(markup)


def test_curves_are_cross_validated_when_asked_for(corpus, learned):
    markup = page(corpus, rules=learned, words=["discharge"], curves=["labels"])
    assert "Accuracy against the number of labels held out" in overview(markup)
    assert re.search(r"5 labels, [\d.]+%; 10 labels", markup)


def test_the_same_input_gives_the_same_page(corpus, learned):
    assert page(corpus, rules=learned) == page(corpus, rules=learned)


@pytest.mark.parametrize("style", ["default", "paper"])
def test_learn_writes_a_report(examples, tmp_path, monkeypatch, style):
    monkeypatch.chdir(tmp_path)
    options = ["--style", "paper"] * (style == "paper")
    done = CliRunner().invoke(main, ["learn", str(examples / "corpus.csv"), "--report", "r.html", *options])
    assert "Wrote senses.rules and r.html." in done.stdout
    said = reading((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert "The rules were learned from these sentences" in said
    assert "The tree that the rules came from" in said


def test_the_command_takes_its_options(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "senses.rules").write_text(RULES)
    (tmp_path / "test.csv").write_text("word,text,sense\nbank,A secret river bank.,shore\n")
    options = ["--held-out", "--no-text", "--old", str(examples / "bank.rules")]
    assert CliRunner().invoke(main, ["report", "test.csv", *options]).output == "Wrote report.html.\n"
    said = reading((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "Since the older file" in said
    assert "100.0% held out" in said
    assert "secret" not in said


@pytest.mark.parametrize("arguments", [["report", "-o"], ["learn", "absent.csv", "--report"]])
def test_a_report_never_takes_the_place_of_the_rules(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "senses.rules").write_text(RULES)
    done = CliRunner().invoke(main, [*arguments, "senses.rules"])
    assert (done.exit_code, (tmp_path / "senses.rules").read_text()) == (2, RULES)


def test_a_report_is_named_as_a_web_page(tmp_path):
    with pytest.raises(RulewsdError, match=r"end the report's name in \.html"):
        rulewsd.report(None, tmp_path / "other.rules", rules=parse(RULES))


def test_options_about_data_need_data():
    with pytest.raises(RulewsdError, match="there is none"):
        page(rules=parse(RULES), curves=["size"])
