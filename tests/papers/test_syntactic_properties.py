"""The eight properties of Park, Zhang and Kim, on real parses and on those that come with the data."""

import pytest
from click.testing import CliRunner

import rulewsd
from rulewsd import RulewsdError
from rulewsd.cli import main
from rulewsd.corpus import read
from rulewsd.features import NAMED, NOTHING
from rulewsd.interpreter.occurrences import occurrences
from rulewsd.rules import matches_in
from rulewsd.text import load_analyser

ENGLISH, KOREAN = "en_core_web_sm", "ko_core_news_md"
EIGHT = "relation head head_subject head_object noun_modifier clause clause_subject clause_object"


def installed(model):
    pytest.importorskip(model, reason=f"the spaCy model {model} is not installed; see .ci/spacy-models")
    return model


def needs(rules):
    return {m.feature.needs for b in rules.blocks.values() for c in b.conditions() for m in matches_in(c)}


@pytest.mark.parametrize(
    ("model", "text", "expected"),
    [
        (ENGLISH, "The [ship] that carried a sail appeared.", "nsubj appear ship - - carry that sail"),
        (ENGLISH, "She works at the [plant] of the firm.", "pobj work she - firm - - -"),
        (ENGLISH, "The company closed the car [plant].", "dobj close company plant car - - -"),
        (KOREAN, "질문이 있으신 [분]은 손을 들어 주세요.", "dislocated 들 - 손 - 있 질문 -"),
        (KOREAN, "[전자]의 질량은 양성자보다 훨씬 작다.", "nmod 질량 - - - - - -"),
        (KOREAN, "파도가 높아 [배]가 심하게 흔들렸다.", "nsubj 흔들리 배 - - - - -"),
    ],
)
def test_the_properties_are_read_from_a_real_parse(model, text, expected):
    analyser = load_analyser(model=installed(model))
    (found,) = occurrences(read({"text": text}, language=analyser.language, labelled=False).records, analyser)
    values = ["+".join(sorted(set(NAMED[name].values(found)) - {NOTHING})) for name in EIGHT.split()]
    assert " ".join(value or "-" for value in values) == expected


def conllu(path, count):
    """Only the parse tells the senses apart: which of two verbs the target hangs from."""
    sentences = []
    for number in range(count):
        head, sense = [(1, "firm"), (2, "seat")][number % 2]
        sentences.append(
            "1\tgründen\tgründen\tVERB\t_\t_\t0\troot\t_\t_\n"
            "2\tstreichen\tstreichen\tVERB\t_\t_\t1\tconj\t_\t_\n"
            f"3\tBank\tBank\tNOUN\t_\t_\t{head}\tobj\t_\tSense={sense}\n"
            f"4\t{number}\t{number}\tNUM\t_\t_\t1\tdep\t_\t_\n\n"
        )
    path.write_text("".join(sentences), encoding="utf-8")
    return path


def test_a_parse_that_comes_with_every_record_is_learned_from(tmp_path):
    data = conllu(tmp_path / "bank.conllu", 40)
    learning = rulewsd.learn(data, None, language="de")
    tagger = rulewsd.Tagger(learning.rules)
    assert all(
        one.sense in one.record.senses for one in tagger.tag_records(read(data, language="de").records)
    )
    assert any("--for-raw-text" in note.help for note in learning.notes)
    with pytest.raises(RulewsdError, match="needs a parse"):
        tagger.tag("Wir streichen die Bank.")


def test_a_parse_is_left_alone_on_request_or_if_a_record_lacks_it(tmp_path):
    data, raw = conllu(tmp_path / "bank.conllu", 40), {"text": "Wir streichen die [Bank].", "sense": "seat"}
    assert needs(rulewsd.learn(data, None, language="de", for_raw_text=True).rules) <= {None}
    assert needs(rulewsd.learn([data, raw], None, language="de").rules) <= {None}


def test_korean_runs_from_raw_text_to_report(examples, tmp_path):
    labelled, raw, rules = examples / "korean.csv", examples / "korean.txt", tmp_path / "korean.rules"
    page, teaching = tmp_path / "korean.html", {"unlabelled": raw, "teacher": "committee"}
    learning = rulewsd.learn(labelled, rules, spacy=installed(KOREAN), report=page, **teaching)
    assert "parse" in needs(learning.rules)
    assert all(word.teacher_agreement or word.teacher_set_aside for word in learning.words)
    decisions = rulewsd.Tagger(rules).tag(raw.read_text(encoding="utf-8"))
    assert {one.word for one in decisions} == {"배", "분", "전자", "다리"}
    assert all(one.sense in one.block.sense_names() for one in decisions)
    assert "[배가|배|" in CliRunner().invoke(main, ["tag", "-r", str(rules), str(raw)]).stdout
    assert len(rulewsd.suggest(raw, n=4, labelled=labelled, rules=rules)) == 4
    shown = page.read_text(encoding="utf-8")
    assert all(text in shown for text in ("다리", "indignation", "제주도로", "<svg"))
