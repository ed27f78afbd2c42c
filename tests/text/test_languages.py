import json

import pytest

from rulewsd.errors import RulewsdError
from rulewsd.text import guess_language, load_analyser

TEXTS = {
    "en": "The bank on the corner was closed for a week, and it is not clear to the people in the town that "
    "they will be paid by the end of this month.",
    "de": "Die Bank an der Ecke ist seit einer Woche geschlossen, und es ist den Leuten in der Stadt nicht "
    "klar, ob sie das Geld bis zum Ende des Monats von ihr bekommen.",
    "fr": "La banque du coin est fermée depuis une semaine, et les gens qui vivent dans la ville ne savent "
    "pas que le salaire de ce mois sera payé pour tous en retard.",
    "es": "El banco de la esquina lleva una semana cerrado, y los vecinos del pueblo no saben que el sueldo "
    "de este mes se pagará con retraso por un error en las cuentas.",
    "ru": "Банк на углу закрыт уже неделю, и люди в городе не знают, что будет с их деньгами, но это "
    "никого из начальства не волнует, как и всегда по осени.",
    "ko": "모퉁이에 있는 은행은 일주일 동안 문을 닫았고 마을 사람들은 이번 달 월급을 언제 받을지 모른다. "
    * 2,
}


@pytest.mark.parametrize("name", ["en", "EN", "en-GB", "en_US", " English "])
def test_a_language_is_named_as_people_name_it(name):
    assert load_analyser(name) is load_analyser()


@pytest.mark.parametrize(
    ("name", "remedy"), [("germn", "`german`"), ("ko", "spaCy model"), ("", "de, el, en")]
)
def test_an_unknown_language_gets_a_suggestion(name, remedy):
    with pytest.raises(RulewsdError, match=remedy):
        load_analyser(name)


def test_a_language_with_no_tagger_says_so():
    analyser = load_analyser("de")
    passage = analyser.analyse("Die Bank")
    passage.all_tags()
    assert (analyser.has_tags, analyser.has_parse, passage.tags) == (False, False, ["", ""])


@pytest.mark.parametrize("assumed", TEXTS)
@pytest.mark.parametrize("actual", TEXTS)
def test_another_language_is_noticed(actual, assumed):
    assert guess_language([TEXTS[actual]], assumed) == (None if actual == assumed else actual)


@pytest.mark.parametrize(
    ("text", "assumed", "guess"),
    [
        ("他在银行工作。", "en", "zh"),
        ("銀行で働く。", "en", "ja"),
        ("銀行で働く。", "zh", "ja"),
        ("他在银行工作。", "zh", None),
        ("日本銀行本店", "ja", None),
        ("The word 银行 means bank, and 行人 is a walker.", "en", None),
    ],
)
def test_chinese_and_japanese_are_noticed_in_a_few_characters(text, assumed, guess):
    assert guess_language([text], assumed) == guess


def test_a_language_with_no_listed_words_is_judged_by_its_dictionary():
    galician = (
        "O banco da esquina está pechado, e os veciños do pobo non saben que o soldo de este mes se vai "
        "pagar con atraso por un erro que hai na conta para todos."
    )
    assert guess_language([galician], "en") is not None
    assert guess_language([galician], "gl") is None
    assert guess_language([TEXTS["ru"]], "gl") == "ru"


@pytest.mark.parametrize(
    "texts",
    [
        [],
        ["Die Bank ist zu."],
        ["Pt s/p CABG, LA dilated, de novo AF, MS 2 mg q4h prn, EF 35%, SE 0.4, c/o SOB, hx DM2 HTN"] * 30,
        [TEXTS["en"], TEXTS["en"], TEXTS["fr"]],
        ["The noun 배 means pear, boat or belly, as in 배가 고프다, 배를 타다 and 배를 먹다."] * 5,
    ],
)
def test_short_text_jargon_and_quotations_raise_no_alarm(texts):
    assert guess_language(texts, "en") is None


@pytest.mark.parametrize("suite", ["classic", "coarse", "homographs", "senseval", "acronyms", "russian"])
def test_published_text_is_known_for_its_language(data, suite):
    lines = (data / suite / "train.jsonl").read_text(encoding="utf-8").splitlines()[:200]
    texts, language = [json.loads(line)["text"] for line in lines], "ru" if suite == "russian" else "en"
    assert guess_language(texts, "de") == language
    assert not any(guess_language([text], language) for text in texts)
