import json

import pytest

from rulewsd.text import TAGS, load_analyser


def tags_of(*texts):
    analyser = load_analyser()
    passages = analyser.analyse_all(texts)
    return [passage.all_tags() for passage in passages]


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("They want to record the record.", "PRON VERB PART VERB DET NOUN PUNCT"),
        ("We will close the shop after a close vote.", "PRON AUX VERB DET NOUN ADP DET ADJ NOUN PUNCT"),
        ("She didn’t pay $5 and left.", "PRON AUX PART VERB SYM NUM CCONJ VERB PUNCT"),
        ("The snorfles were glimbing quickly.", "DET NOUN AUX VERB ADV PUNCT"),
    ],
)
def test_context_decides_in_any_case(text, tags, case):
    assert tags_of(case(text)) == [tags.split()]


def test_a_tag_depends_on_its_sentence_alone():
    sentences = ["Banks close.", "Record profits lead the news!", "Object?", "Present it to the"] * 900
    alone = [tags_of(sentence)[0] for sentence in sentences[:4]]
    assert tags_of(*sentences) == alone * 900
    assert tags_of(" ".join(sentences[:4])) == [[tag for tags in alone for tag in tags]]


def test_no_other_sentence_is_tagged_than_the_one_asked_about():
    analyser = load_analyser()
    passage = analyser.analyse("It rose. It fell.")
    assert [passage.tag(token) for token in (3, 4, 5)] == ["PRON", "VERB", "PUNCT"]
    assert passage.tags == ["", "", "", "PRON", "VERB", "PUNCT"]


@pytest.mark.parametrize(
    "text", ["Please record this record", "Record this record.", "Can you record this record?"]
)
def test_a_request_has_a_verb(text):
    [tags] = tags_of(text)
    assert [tag for tag in tags if tag in ("VERB", "NOUN")] == ["VERB", "NOUN"]


@pytest.mark.parametrize("frame", ["Please {} it.", "Can you {} it?", "please {} it"])
def test_a_request_makes_a_verb_of_a_word_that_is_mostly_a_noun(frame):
    words = ["house", "table", "subject", "chair", "water", "insult", "contract", "refund", "graduate"]
    found = [tags[frame.split().index("{}")] for tags in tags_of(*map(frame.format, words))]
    assert found == ["VERB"] * len(words)


def test_a_tag_is_the_same_whichever_is_asked_for_first():
    text = "Record profits lead the news as Light Oil prices close lower. Banks object to that plan"
    [whole] = tags_of(text)
    assert [load_analyser().analyse(text).tag(token) for token in range(len(whole))] == whole
    passage = load_analyser().analyse(text)
    assert [passage.tag(token) for token in reversed(range(len(whole)))] == whole[::-1]


def test_any_token_gets_a_tag():
    [tags] = tags_of("배가 \ud800 🙂 " + "x" * 300)
    assert len(tags) == 5
    assert set(tags) <= set(TAGS)


def test_verbs_are_told_from_their_homographs_in_published_text(data):
    lines = (data / "homographs" / "train.jsonl").read_text(encoding="utf-8").splitlines()
    records = [r for r in map(json.loads, lines) if r["sense"].partition("_")[2] in ("nou", "vrb", "adj")]
    analyser = load_analyser()
    passages = analyser.analyse_all(record["text"] for record in records)
    targets = [(p, p.span(r["start"], r["end"])[0]) for p, r in zip(passages, records, strict=True)]
    verbs = [passage.tag(token) == "VERB" for passage, token in targets]
    right = sum(verb == r["sense"].endswith("vrb") for verb, r in zip(verbs, records, strict=True))
    assert right / len(records) > 0.95


def test_version_1_keeps_its_tags_and_their_mistakes():
    passage = load_analyser(version=1).analyse(
        "Please record this record. We object to the close lead of 6ft, in keeping with known MS."
    )
    released = (
        "VERB NOUN DET NOUN PUNCT PRON VERB ADP DET ADJ NOUN ADP PROPN PUNCT ADP VERB ADP ADJ NOUN PUNCT"
    )
    assert list(map(passage.tag, range(len(passage.words)))) == released.split()
