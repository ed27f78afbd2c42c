"""Learning, through the names that users call."""

import os
import random
import subprocess
import sys

import pytest
from click.testing import CliRunner

import rulewsd
from rulewsd.cli import main
from rulewsd.corpus import Record, read
from rulewsd.learning.folds import folds_of
from rulewsd.rules import Target, check_rules, size_of, write_rule

FILLER = [
    "report",
    "morning",
    "letter",
    "garden",
    "window",
    "number",
    "table",
    "evening",
    "story",
    "corner",
    "paper",
    "market",
]


def rows(sense, hints, count, word="bank", seed=0):
    draw = random.Random(f"{seed} {sense}")
    return [
        {"word": word, "sense": sense, "text": " ".join([*draw.sample(FILLER, 4), draw.choice(hints)])}
        for _ in range(count)
    ]


def two_senses(count=60):
    return rows("finance", ["the [bank] loan"], count) + rows("shore", ["muddy [bank] today"], count // 2)


def sense_of(learning, text):
    (decision,) = rulewsd.tag(text, rules=learning.rules)
    return decision.sense


@pytest.fixture(scope="module")
def learned(examples):
    return rulewsd.learn(examples / "corpus.csv", None)


def test_a_pure_collocation_becomes_a_rule_with_a_held_out_figure():
    block = rulewsd.learn(two_senses(), None).rules.blocks[Target("bank")]
    assert write_rule(block.rules[0]).startswith('IF lemma[+1] = "loan" THEN finance')
    assert (block.rules[0].figure.right, block.rules[0].figure.total) == (12, 12)
    assert block.rules[0].figure.held_out
    assert (block.learned.score.right, block.learned.baseline.right, block.learned.score.total) == (
        18,
        12,
        18,
    )


def test_figures_do_not_flatter_what_was_learned_from_noise():
    draw = random.Random(1)
    words = [f"w{a}{b}" for a in "abcdefghij" for b in "abcdefghij"]
    noise = [
        {"word": "bank", "sense": draw.choice("ab"), "text": " ".join(["[bank]", *draw.sample(words, 8)])}
        for _ in range(600)
    ]
    learning = rulewsd.learn(noise, None)
    score = learning.rules.blocks[Target("bank")].learned.score
    fitted = [one.sense in one.record.senses for one in rulewsd.tag(noise, rules=learning.rules)]
    assert score.right / score.total < 0.6 < sum(fitted) / len(fitted)


def test_a_sense_with_three_examples_is_learned():
    rare = rows("tilt", ["a steep [bank] by the aircraft"], 3)
    learning = rulewsd.learn(two_senses() + rare, None)
    assert sense_of(learning, "The aircraft made a steep bank.") == "tilt"


def test_the_name_of_a_sense_is_evidence():
    data = [
        *rows("multiple sclerosis", ["has [MS] now"], 5, "MS"),
        *rows("mitral stenosis", ["has [MS] now"], 5, "MS"),
    ]
    learning = rulewsd.learn(data, None)
    assert sense_of(learning, "Mitral valve: has MS now") == "mitral stenosis"
    assert sense_of(learning, "Sclerosis: has MS now") == "multiple sclerosis"


def test_a_word_with_one_sense_gets_a_default():
    learning = rulewsd.learn(rows("finance", ["a [bank]"], 4), None)
    block = learning.rules.blocks[Target("bank")]
    assert (block.rules, block.cue_lists, block.otherwise.sense) == ((), (), "finance")


def test_forms_that_the_lemmatiser_misses_are_listed():
    data = rows("food", ["was [serving] soup"], 3, "serve") + rows(
        "office", ["to [serve] a term"], 3, "serve"
    )
    assert sense_of(rulewsd.learn(data, None), "She was serving soup.") == "food"


@pytest.mark.parametrize(("max_rules", "max_cues"), [(1, 1), (2, 10), (25, 150)])
def test_budgets_hold(examples, max_rules, max_cues):
    learning = rulewsd.learn(examples / "corpus.csv", None, max_rules=max_rules, max_cues=max_cues)
    for block in learning.rules.blocks.values():
        assert size_of(block, {}).rules <= max_rules
        for listed in block.cue_lists:
            assert sum(len(cue.condition.values) for cue in listed.cues if cue.condition) <= max_cues
    assert ("The budget cost" in str(learning)) == (max_rules < 25)


def test_no_cues_gives_rules_alone(examples):
    blocks = rulewsd.learn(examples / "corpus.csv", None, cues=False).rules.blocks.values()
    assert all(block.rules and not block.cue_lists and not block.otherwise.cues for block in blocks)


def test_a_learned_file_draws_no_warning(learned):
    assert check_rules(learned.rules) == []


def test_the_order_of_records_and_the_jobs_change_no_byte(examples, learned):
    records = read(examples / "corpus.csv").records
    assert rulewsd.learn(records[::-1], None, jobs=2).rules.text == learned.rules.text


def test_a_word_learns_the_same_whichever_words_share_its_texts():
    texts = {
        "shore": "The [bank] was wet. It was among the {}.",
        "finance": "The [bank] lent. So did the {}.",
    }
    own = [
        {"word": "bank", "sense": sense, "text": text.format(f"bonds of {noun}")}
        for sense, text in texts.items()
        for noun in FILLER
    ]
    others = [
        {"word": "bond", "sense": row["sense"], "text": row["text"].replace("[bank]", "bank")} for row in own
    ]
    alone, together = (rulewsd.learn(data, None).rules.blocks[Target("bank")] for data in (own, own + others))
    assert alone == together


def test_hash_order_changes_no_byte(examples, learned, tmp_path):
    command = [sys.executable, "-m", "rulewsd", "learn", examples / "corpus.csv"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": "7"}, check=True)
    assert (tmp_path / "senses.rules").read_text(encoding="utf-8") == learned.rules.text


def test_folds_keep_a_document_together_and_spread_the_senses():
    records = [Record("a", f"a {i}", 0, 1, (f"s{i // 50}",), document=f"d{i // 5}") for i in range(100)]
    folds = folds_of(records, 5, 0).tolist()
    assert len({(record.document, fold) for record, fold in zip(records, folds, strict=True)}) == 20
    assert sorted(folds[:50]) == sorted(folds[50:]) == sorted([0, 1, 2, 3, 4] * 10)


def test_text_in_another_language_stops_learning_unless_the_user_insists():
    text = "Die [Bank] in dem Park ist das Erste, was sich von der Straße aus zeigt, und mit Glück zu haben"
    data = [{"word": "Bank", "sense": f"s{i % 2}", "text": f"{text}, auch nicht {i} Mal."} for i in range(20)]
    with pytest.raises(rulewsd.RulewsdError, match="--language de"):
        rulewsd.learn(data, None)
    assert "`de`" in str(rulewsd.learn(data, None, language="en").notes[-1])


def test_the_command_prints_a_row_for_each_word(examples, tmp_path):
    result = CliRunner().invoke(
        main, ["learn", str(examples / "corpus.csv"), "-o", str(tmp_path / "a.rules")]
    )
    assert result.exit_code == 0
    names = [line.split()[0] for line in result.stdout.splitlines()[2:9]]
    assert names == ["bank", "bond", "discharge", "interest", "MS", "RA", "all"]


def test_wordnet_adds_descriptions_classes_and_first_senses(data):
    def eating(sense, nouns):
        return [
            {"word": "take", "pos": "VERB", "sense": sense, "text": f"They {verb} [take] the {noun}."}
            for noun in nouns.split()
            for verb in ("will", "can")
        ]

    consume, lead = "take%2:34:00::", "take%2:38:10::"
    data = eating(consume, "bread soup milk coffee butter cheese meat wine beer")
    data += eating(lead, "soldier lawyer doctor girl boy woman farmer teacher student")
    learning = rulewsd.learn(data, None, wordnet=True)
    senses = learning.rules.blocks[Target("take", "VERB")].senses
    assert "consume regularly" in next(one.description for one in senses if one.name == consume)
    assert any("whiskey" in listed.values for listed in learning.rules.lists.values())
    found = {one.form: one.sense for one in rulewsd.tag("They will take the whiskey.", rules=learning.rules)}
    assert found == {"take": consume, "whiskey": "whiskey%1:13:00::"}


def test_the_report_never_replaces_the_rules(tmp_path):
    with pytest.raises(rulewsd.RulewsdError, match="would replace the rules"):
        rulewsd.learn(two_senses(), tmp_path / "a.html", report=tmp_path / "a.html")
