import gzip
from importlib.util import find_spec

import numpy as np
import pytest

import rulewsd
from rulewsd import Record, RulewsdError
from rulewsd.rules import load
from rulewsd.rules.comments import BORROWED

SHOWN = {"firm": ["loan", "money", "credit", "profit"], "shore": ["river", "water", "boat", "fish"]}
UNSEEN = {"firm": ["mortgage", "cash"], "shore": ["canal", "heron"]}
LABELS = [
    {"text": f"The [bank] was near the {one} and the {other}.", "sense": sense}
    for sense, words in SHOWN.items()
    for one in words
    for other in words
    if one != other
]


def vector_lines():
    """Each sense's words point one way."""
    random = np.random.default_rng(0)
    axes = {word: at for at, sense in enumerate(SHOWN) for word in SHOWN[sense] + UNSEEN[sense]}
    axes |= dict.fromkeys(["the", "was", "near", "and", "bank", "table"], 2)
    vectors = {word: np.eye(4)[axis] + random.normal(0, 0.05, 4) for word, axis in axes.items()}
    return [" ".join([word, *(f"{x:.4f}" for x in vector)]) for word, vector in vectors.items()]


LINES = vector_lines()
GLOVE = "\n".join(LINES) + "\n"


def saved(folder, content, name="vectors.txt"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def learn(folder, vectors, **options):
    return rulewsd.learn(LABELS, folder / "senses.rules", vectors=vectors, **options)


def cue_words(rules, *, borrowed):
    """By sense, the words of its lists and cues that are borrowed, or else those that are not."""
    (block,) = rules.blocks.values()
    found = {sense: set() for sense in SHOWN}
    for one in block.lists:
        found[one.name.partition("_")[0]] |= one.borrowed if borrowed else one.values - one.borrowed
    for listed in block.cue_lists:
        cues = (cue for cue in listed.cues if cue.condition and cue.borrowed == borrowed)
        found[listed.sense].update(*(cue.condition.values for cue in cues))
    return found


def sense_near(rules, word):
    (decision,) = rulewsd.Tagger(rules).tag_records([Record("bank", f"The bank was near the {word}.", 4, 8)])
    return decision.sense


@pytest.mark.parametrize("cues", [False, True])
def test_unseen_words_are_marked_and_the_file_tags_without_the_vectors(tmp_path, cues):
    vectors = saved(tmp_path, GLOVE)
    learning = learn(tmp_path, vectors, cues=cues)
    vectors.unlink()
    path = tmp_path / "senses.rules"
    borrowed, own = (cue_words(load(path), borrowed=one) for one in (True, False))
    for sense, words in UNSEEN.items():
        assert {sense_near(path, word) for word in words} == {sense}
        assert borrowed[sense] - {"table"} in (set(words), set())  # the default sense needs no list
        assert own[sense].isdisjoint(words)
    assert any(borrowed.values())
    assert all(
        BORROWED in line for line in path.read_text().splitlines() if "heron" in line or "cash" in line
    )
    assert "that the training data never showed" in learning.notes[-1].message


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("word2vec.txt", f"{len(LINES)} 4\n{GLOVE}"),
        ("fasttext.vec", f"{len(LINES)} 4\n" + GLOVE.replace("\n", " \n")),
        ("fasttext.vec.gz", gzip.compress(f"{len(LINES)} 4\n{GLOVE}".encode(), mtime=0)),
        ("windows.txt", "\ufeff" + GLOVE.replace("\n", "\r\n") + "\r\n"),
        ("w2v.model.txt", GLOVE),
        ("notepad.txt", GLOVE.encode("utf-16")),
        ("tabs.tsv", GLOVE.replace(" ", "\t")),
        ("capitals.txt", GLOVE.upper() + "loan 0 1 0 0\n"),
        ("spaces.txt", GLOVE + ". . . 0 0 0 1\n\u00a0 0 0 0 1\n"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_each_way_of_saving_vectors_gives_the_same_rules(tmp_path, name, content):
    plain, other = (
        rulewsd.learn(LABELS, None, vectors=path).rules
        for path in (saved(tmp_path, GLOVE), saved(tmp_path, content, name))
    )
    assert other.blocks == plain.blocks


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", "", "there are no vectors"),
        ("v.txt", "loan\nriver\n", r"v.txt:1:.*expected a word and its numbers"),
        ("v.txt", "Some plain prose.\n", r"v.txt:1:.*expected a word and its numbers"),
        ("v.txt", "loan 0,5 0,25\n", r"v.txt:1:.*expected a word and its numbers"),
        ("v.txt", "loan 1 0 0\nriver 0 1\n", r"v.txt:2:.*expected a word and 3 numbers"),
        ("v.txt", "loan 1 0\nriver 0 1 0\n", r"v.txt:2:.*expected a word and 2 numbers"),
        ("v.txt", "loan 1 0\nriver nan 1\n", r"v.txt:2:.*expected a word and 2 numbers"),
        ("v.bin", b"1 2\nloan \x00\x00\x80?\x00\x00\x00\x00\n", "binary file or an archive"),
        ("glove.zip", b"PK\x03\x04", "binary file or an archive"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, name, content, message):
    with pytest.raises(RulewsdError, match=message):
        learn(tmp_path, saved(tmp_path, content, name))
    assert not (tmp_path / "senses.rules").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vectors": "missing.vec"}, "missing.vec"),
        ({"vectors": "default", "language": "de"}, "the default vectors are English"),
    ],
)
def test_options_that_cannot_work_are_refused(options, message):
    with pytest.raises(RulewsdError, match=message):
        rulewsd.learn(LABELS, None, **options)


def test_vectors_of_other_words_are_pointed_out_and_the_labels_still_count(tmp_path):
    learning = learn(tmp_path, saved(tmp_path, "loan_NOUN 1 0\nriver_NOUN 0 1\n"))
    assert "know only 0% of the data's words" in learning.notes[0].message
    assert [sense_near(learning.rules, word) for word in ("loan", "river")] == ["firm", "shore"]


def test_borrowed_cues_count_against_the_budget(tmp_path):
    rules = learn(tmp_path, saved(tmp_path, GLOVE), max_cues=3, max_rules=1).rules
    borrowed, own = (cue_words(rules, borrowed=one) for one in (True, False))
    assert all(0 < len(borrowed[sense]) + len(own[sense]) <= 3 for sense in SHOWN)


def test_explain_says_which_cues_are_borrowed(tmp_path):
    learn(tmp_path, saved(tmp_path, GLOVE), cues=True)
    for text in (None, "The bank was near the heron."):
        lines = str(rulewsd.explain("bank", rules=tmp_path / "senses.rules", text=text)).splitlines()
        assert any("heron" in line and "(from word vectors)" in line for line in lines)


def test_the_marks_survive_formatting_and_learning_again(tmp_path):
    vectors, path = saved(tmp_path, GLOVE), tmp_path / "senses.rules"
    learn(tmp_path, vectors)
    first = path.read_text()
    path.write_text(first.replace("  LIST", "LIST"))
    assert rulewsd.format(path)
    assert path.read_text() == first
    learn(tmp_path, vectors)
    assert path.read_text() == first
    learn(tmp_path, None)
    assert BORROWED not in path.read_text() and "heron" not in path.read_text()


def test_a_borrowed_word_that_a_person_deleted_stays_deleted(tmp_path):
    vectors, path = saved(tmp_path, GLOVE), tmp_path / "senses.rules"
    learn(tmp_path, vectors, cues=True)
    path.write_text(path.read_text().replace('"heron"', '"otter"'))
    rules = learn(tmp_path, vectors, cues=True).rules
    assert "heron" not in cue_words(rules, borrowed=True)["shore"]
    assert {"canal", "otter"} <= cue_words(rules, borrowed=True)["shore"]


@pytest.mark.skipif(not find_spec("wordllama"), reason="the `vectors` extra is not installed")
def test_the_default_vectors_lend_words_by_meaning_and_not_by_spelling():
    rules = rulewsd.learn(LABELS, None, vectors="default", cues=True).rules
    borrowed = cue_words(rules, borrowed=True)
    assert {"cash", "payment"} & borrowed["firm"] and {"lake", "sea"} <= borrowed["shore"]
    assert "waterloo" not in borrowed["shore"]
