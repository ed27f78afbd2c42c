import gzip
import random
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

import rulewsd
from rulewsd import Record, RulewsdError
from rulewsd.cli import main
from rulewsd.corpus import read
from rulewsd.learning.fit import Guesses
from rulewsd.learning.teachers import self_training, unlabelled
from rulewsd.rules import write

TOPICS = {
    sense: [f"{stem}{one}{other}t" for one in "aeiou" for other in "bdfgklmnprvz"]
    for sense, stem in (("1", "gr"), ("2", "pl"))
}


def sample(seed, shares):
    """Each context has four of its sense's sixty words, so a few labels show few of them."""
    chance, records = random.Random(seed), []
    for sense, size in zip(TOPICS, shares, strict=True):
        for _ in range(size):
            text = "Bank: " + ", ".join(f"the {word}" for word in chance.sample(TOPICS[sense], 4)) + "."
            records.append(Record("bank", text, 0, 4, senses=(sense,)))
    return records


def blank(records):
    return [replace(record, senses=()) for record in records]


def accuracy(rules, records):
    return np.mean([one.sense in one.record.senses for one in rulewsd.Tagger(rules).tag_records(records)])


LABELS, TEXT, TEST = sample(0, (8, 8)), blank(sample(1, (150, 150))), sample(2, (100, 100))


@pytest.fixture(scope="module")
def taught():
    return rulewsd.learn(LABELS, None, unlabelled=TEXT)


def test_self_training_learns_words_that_no_label_shows(taught):
    assert accuracy(rulewsd.learn(LABELS, None).rules, TEST) + 0.03 < accuracy(taught.rules, TEST)
    assert "of 300 occurrences of `bank`" in taught.notes[0].message


def test_the_senses_may_have_other_shares_in_the_text_than_in_the_labels():
    learning = rulewsd.learn(LABELS, None, unlabelled=blank(sample(1, (500, 100))))
    assert accuracy(learning.rules, TEST) > 0.97


def test_running_text_in_any_order_and_twice_over_teaches_what_records_do(tmp_path, taught):
    paragraphs = [record.text for record in [*TEXT[::-1], *TEXT, *LABELS]]
    (tmp_path / "text.txt.gz").write_bytes(gzip.compress("\n\n".join(paragraphs).encode()))
    assert write(rulewsd.learn(LABELS, None, unlabelled=tmp_path / "text.txt.gz").rules) == write(
        taught.rules
    )


def test_senses_in_the_unlabelled_records_are_ignored(taught):
    mislabelled = [replace(record, senses=("1",)) for record in TEXT]
    assert write(rulewsd.learn(LABELS, None, unlabelled=mislabelled).rules) == write(taught.rules)


def test_a_long_text_is_sampled(monkeypatch):
    monkeypatch.setattr(unlabelled, "MOST_UNLABELLED", 40)
    assert rulewsd.learn(LABELS, None, unlabelled=TEXT).words[0].block.learned.unlabelled == 40


def test_a_teacher_that_harms_is_set_aside_and_never_sees_the_labels_that_try_it(monkeypatch):
    labels, shown = sample(3, (25, 25)), []

    def contrary(task, data, tables):
        wrong = np.array(
            [[" pl" in one.text, " gr" in one.text] for one in (*task.records, *task.unlabelled)]
        )
        shown.extend(int(labels.any(0).sum()) for labels in tables)
        return Guesses([wrong.T * 1.0] * len(tables))

    monkeypatch.setattr(self_training, "SelfTraining", lambda _: contrary)
    learning = rulewsd.learn(labels, None, unlabelled=TEXT)
    assert accuracy(learning.rules, TEST) > 0.9
    assert "the teacher was set aside for `bank`" in learning.notes[0].message
    assert shown == [50] + [40] * 5


def test_a_name_from_one_document_stays_out_of_the_rules(tmp_path):
    for number, record in enumerate(TEXT[::5]):
        (tmp_path / f"{number}.txt").write_text(record.text)
    (tmp_path / "note.txt").write_text("\n\n".join(f"{one.text[:-1]}, zyxwell." for one in TEXT[1:150:5]))
    assert "zyxwell" not in rulewsd.learn(LABELS, None, unlabelled=tmp_path, cues=True).rules.text
    (tmp_path / "copy.txt").write_text(f"{TEXT[2].text[:-1]}, zyxwell.")
    assert "zyxwell" in rulewsd.learn(LABELS, None, unlabelled=tmp_path, cues=True).rules.text


def test_a_text_without_the_word_is_pointed_out(tmp_path):
    (tmp_path / "text.txt").write_text("Nothing to see here.")
    learning = rulewsd.learn(LABELS, None, unlabelled=tmp_path / "text.txt")
    assert "the unlabelled text has no new occurrence" in learning.notes[0].message
    assert learning.rules.blocks == rulewsd.learn(LABELS, None).rules.blocks


@pytest.mark.parametrize("shares", [(1, 0), (1, 1), (2, 1), (20, 1)])
def test_the_fewest_labels_still_give_rules_that_fit_them(shares):
    labels = sample(4, shares)
    assert accuracy(rulewsd.learn(labels, None, unlabelled=TEXT[::10]).rules, labels) > 0.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"teacher": "self"}, "the teacher has no text to label"),
        ({"teacher": "encodr", "unlabelled": TEXT}, "(?s)no teacher `encodr`.*`encoder`"),
        ({"teacher": "self", "encoder": "bert", "unlabelled": TEXT}, "uses no encoder"),
        ({"unlabelled": "missing.txt"}, "missing.txt"),
    ],
)
def test_options_that_cannot_work_are_refused(options, message):
    with pytest.raises(RulewsdError, match=message):
        rulewsd.learn(LABELS, None, **options)


def test_the_command_says_what_the_teacher_did(tmp_path, examples, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = ["learn", str(examples / "corpus.csv"), "--unlabelled", str(examples / "news.txt")]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0 and "agree with the teacher" in result.output


def test_a_hundred_real_labels_gain_from_the_rest(data):
    records = [record for record in read(data / "classic" / "train.jsonl").records if record.word == "line"]
    random.Random(0).shuffle(records)
    labels, held, text = records[:100], records[100:700], blank(records[700:])
    alone, taught = (rulewsd.learn(labels, None, unlabelled=some).rules for some in ((), text))
    assert accuracy(taught, held) > accuracy(alone, held) + 0.04
