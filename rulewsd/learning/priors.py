"""What is believed of each value before any label is seen. The constants were chosen by cross-validation."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np

from rulewsd.c45.table import Floats
from rulewsd.features import DEPENDENCIES, NEAREST, SECTION, Feature, Occurrence, Slot
from rulewsd.learning.encoding import CLOSE, GRAMMAR, PHRASE, PUNCTUATION, TOPIC, Cases
from rulewsd.rules.model import Sense, Target
from rulewsd.text import Analyser
from rulewsd.text.tokens import Memo

OWN_FORM, OWN_TAG = Slot("word", 0), Slot("pos", 0)
LONG_PHRASE = 0.4  # of the trust in a phrase of one more word
COMMON, RARE = 300, 500  # frequencies, in centibels below 1: one word in a thousand, and in 100,000
SHORTEST_HINT = 3  # letters
STEM, SAME_STEM = 5, 0.7  # a word that starts with so many letters of a hint gets this share of it
# Bits of evidence. Function words, tags and marks are everywhere, so some follow a sense by chance.
GRAMMAR_BITS, NOUN_GRAMMAR_BITS, PUNCTUATION_BITS = 2, 8, 12
EXAMPLES_A_BIT = 13  # a small sample cannot show many bits, so a noun's bar rises with its examples
NOUN_SHARE = 0.75  # of its occurrences, for a word to count as a noun


def features_for(occurrences: Sequence[Occurrence], analyser: Analyser, cues: bool) -> dict[Feature, float]:
    """What the learner may ask, each with how far it is trusted. Cues may ask a little more than lists."""
    # Where a token is one character, its neighbours spell the word, and the topic says little.
    features: dict[Feature, float] = (
        {TOPIC: 0.4, CLOSE: 0.8, PHRASE: 2.5}
        if analyser.character_based
        else {TOPIC: 1.2, CLOSE: 1, PHRASE: 1.5}
    )
    if occurrences[0].reach < (CLOSE.within or 0):  # a person has narrowed the context
        del features[CLOSE]
    features |= {SECTION: 1.5, OWN_FORM: 2, Slot("shape", 0): 1.3}
    if all(one.passage.parse for one in occurrences):
        features |= dict.fromkeys(DEPENDENCIES, 1)
    if analyser.has_tags or all(one.passage.tags[one.first] for one in occurrences):
        features |= {OWN_TAG: 8, Slot("pos", -1): 1.3, Slot("pos", +1): 1.3}
        features |= dict.fromkeys(NEAREST * cues, 1)
    return features | dict.fromkeys((Slot("shape", -1), Slot("shape", +1)) * cues, 1.3)


def trust_of(cases: Cases, features: Mapping[Feature, float]) -> Floats:
    """How freely each column's weight may grow. A long phrase mostly repeats a short one."""
    trust: Floats = np.array(list(features.values()), float)[cases.groups]
    phrases = cases.columns_of(PHRASE)
    trust[phrases] *= [LONG_PHRASE if value.count(" ") > 1 else 1 for value in cases.values[phrases]]
    return trust


def commonness_of(cases: Cases, analyser: Analyser) -> Floats:
    """For each column of `NEAR`, from 0 to 1, how likely its word is there by chance.

    That holds for the language's frequent words, and for names, which come in bursts.
    """
    commonness = np.zeros(cases.width)
    for columns in () if analyser.character_based else map(cases.columns_of, (TOPIC, CLOSE)):
        commonness[columns] = list(map(_commonness_finder(analyser), cases.values[columns]))
    return commonness


@cache
def _commonness_finder(analyser: Analyser) -> Callable[[str], float]:
    common = _common_words(analyser.language)

    def commonness(word: str) -> float:
        return 1.0 if analyser.is_name(word) else common.get(word, 0.0)

    return Memo(commonness).__getitem__


def _common_words(language: str) -> dict[str, float]:
    """The commonness of a language's frequent words; none for a language that wordfreq lacks."""
    import wordfreq

    if language not in wordfreq.available_languages("small"):
        return {}
    # List i holds the words whose frequency is 10 ** (-i / 100).
    bands = wordfreq.get_frequency_list(language, "small")[:RARE]
    return {word: min(1, (RARE - at) / (RARE - COMMON)) for at, words in enumerate(bands) for word in words}


def describing_words(sense: Sense, target: Target, analyser: Analyser, odds: float) -> dict[str, float]:
    """The words of a sense's name and description. A name like `bank%1:14:00::` is a code."""
    named, own = re.findall(r"[^\W\d_]+", analyser.fold(sense.name)), analyser.split(target.word)
    is_code = any(map(str.isdigit, sense.name))
    if not set(own).isdisjoint(named):  # as in `bow_(ship)` or `lead_nou`
        named = [word for word in named if len(word) > SHORTEST_HINT and analyser.is_known(word)]
    words = [*analyser.split(sense.description), *([] if is_code else named)]
    lemmas = (analyser.lemma(word) for word in words if word.isalpha() and len(word) >= SHORTEST_HINT)
    return {lemma: odds for lemma in lemmas if lemma not in own and not analyser.is_stop_word(lemma)}


def hints_of(cases: Cases, words: Sequence[Mapping[str, float]], *, by_stem: bool) -> Floats:
    """Senses x columns: the log-odds of each sense's describing words, and perhaps of their relatives."""
    hints = np.zeros((len(words), cases.width))
    if not any(words):
        return hints
    columns, stems = cases.topic_columns, defaultdict(list)
    for word, column in columns.items() if by_stem else ():
        stems[word[:STEM]].append(column)
    for row, own in zip(hints, words, strict=True):
        for word, odds in own.items():
            row[stems.get(word[:STEM], [])] = SAME_STEM * odds
        row[[columns[word] for word in own]] = list(own.values())
    return hints


def least_evidence_of(cases: Cases, examples: float) -> Floats:
    """The bits by which each column must speak for a sense. Content words need none.

    The senses of a verb differ in what follows it, but those of a noun mostly in their topic. So a noun's
    neighbouring tags and function words must prove more.
    """
    tags, is_noun = cases.columns_of(OWN_TAG), True
    if OWN_TAG in cases.features:
        uses = dict(zip(cases.values[tags], np.bincount(cases.columns)[tags].tolist(), strict=True))
        is_noun = uses.get("NOUN", 0) + uses.get("PROPN", 0) > NOUN_SHARE * sum(uses.values())
    bits = np.full(cases.width, float(GRAMMAR_BITS))
    if is_noun:
        bits[:] = min(max(examples / EXAMPLES_A_BIT, GRAMMAR_BITS), NOUN_GRAMMAR_BITS)
        bits[tags] = bits[cases.columns_of(OWN_FORM)] = GRAMMAR_BITS
    return np.where(cases.kinds == GRAMMAR, bits, PUNCTUATION_BITS * (cases.kinds == PUNCTUATION))
