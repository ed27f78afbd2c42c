"""The lines of rulewsd/text/english.tsv, from LemmInflect's tables, WordNet and counts in tagged text."""

import csv
import gzip
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from nltk.corpus import wordnet
from tagged_text import Sentence

from rulewsd.text import english, fold, pos_tagger
from rulewsd.text.english import BASE_CLASSES, LexiconEntry, regular_forms
from rulewsd.text.languages import stop_words

FEWEST_USES = 3  # of a word, for its usage to be listed
SMALLEST_SHARE = 0.02  # a tag rarer than this for its word is likelier a slip than a use
CERTAIN_USES = 12  # a word seen so often with one tag always gets it
NAME_SHARE = 0.5  # of a word's uses, for it to be often a name
PLURAL_ALONE = 10  # a listed noun that is so many times as frequent as its singular is a lemma, as "data" is
# A word has one lemma, whatever its context. Uses of a participle as a verb count so many times, because
# `WORD "build"` can only find "building" by its lemma, while `WORD "building"` finds it by its form.
VERB_WEIGHTS = {english.GERUND: 20, english.PAST: 2}

POS = {"noun": "NOUN", "verb": "VERB", "adj": "ADJ", "adv": "ADV"}
WORDNET_POS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}
# The Penn tags that show each class of reading.
PENN = {
    "n": "NN", "v": "VB VBP", "a": "JJ NNP", "r": "RB",
    english.PLURAL: "NNS", english.PRESENT: "VBZ", english.PAST: "VBD VBN", english.GERUND: "VBG",
    english.GRADED: "JJR JJS RBR RBS",
}  # fmt: skip
CLOSED_FORMS = {
    "be": "am is are was were been being 'm 're",
    "have": "has had having 've",
    "do": "does did done doing",
    "will": "'ll wo",
    "would": "'d",
    "can": "ca",
    "not": "n't",
    "a": "an",
}
# "Best interest" is not "good interest": a comparative from another root is a word of its own.
SUPPLETIVE = {"better", "best", "worse", "worst", "more", "most", "less", "least", "further", "furthest"}
TITLES = {"Mr", "Mrs", "Ms", "Miss", "Dr"}


class Reading(NamedTuple):
    form: str
    pos: str
    lemma: str

    @property
    def kind(self) -> str:
        """The reading's class in the lexicon."""
        if self.form == self.lemma:
            return BASE_CLASSES[self.pos]
        if self.pos != "VERB":
            return english.PLURAL if self.pos == "NOUN" else english.GRADED
        return (
            english.GERUND
            if self.form.endswith("ing")
            else english.PRESENT
            if self.form[-1] == "s"
            else english.PAST
        )


def _is_word(text: str) -> bool:
    return text.isalpha() and text.isascii()


def listed_readings(uses: Counter[tuple[str, str]]) -> Iterator[Reading]:
    """LemmInflect's readings; and WordNet's words that it lacks, with their irregular and attested forms."""
    table = gzip.decompress(files("lemminflect").joinpath("resources/lemma_lu.csv.gz").read_bytes())
    covered = set()
    for form, pos, lemmas in csv.reader(table.decode().splitlines()):
        for lemma in lemmas.split("/") if pos in POS else ():
            covered.add((POS[pos], lemma))
            yield Reading(form, POS[pos], lemma)
    added = {
        (WORDNET_POS[s.pos()], name) for s in wordnet.all_synsets() for name in s.lemma_names()
    } - covered
    yield from (Reading(lemma, pos, lemma) for pos, lemma in added)
    for pos, lemma in added | covered:
        if pos == "NOUN" and uses[plural := regular_forms(lemma, pos)[0], "NNS"] >= FEWEST_USES:
            yield Reading(plural, pos, lemma)
    for name, pos in POS.items():
        for form, *lemmas in map(str.split, wordnet.open(f"{name}.exc").read().splitlines()):
            yield from (Reading(form, pos, lemma) for lemma in lemmas if (pos, lemma) in added)


def usages(sentences: Iterable[Sentence]) -> dict[str, str]:
    """Each frequent word's tags, as `pos_tagger` reads them."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for token in sentence:
            if token.tag:
                counts[fold(token.text)][token.tag] += 1
    found = {}
    for word, tags in counts.items():
        if (total := tags.total()) >= FEWEST_USES and not word[0].isdigit():
            names = tags.pop("PROPN", 0) / total
            first, *others = [t for t, n in tags.most_common() if n >= SMALLEST_SHARE * tags.total()] or [""]
            usage = "".join(pos_tagger.LETTERS[tag] for tag in (first, *sorted(others)) if tag)
            if names >= NAME_SHARE:
                usage += pos_tagger.OFTEN_NAME
            else:
                usage += pos_tagger.ALWAYS * (not others and tags.total() >= CERTAIN_USES)
                usage += pos_tagger.SOMETIMES_NAME * (names >= SMALLEST_SHARE / 4)
            found[word] = usage
    return found


def _likeliest_lemma(readings: set[Reading], uses: Counter[tuple[str, str]]) -> str:
    """The lemma that most of a form's uses have. With no uses, an inflection's, and then the commoner one."""

    def frequency(word: str) -> int:
        return sum(uses[word, penn] for penns in PENN.values() for penn in penns.split())

    votes: Counter[str] = Counter()
    for reading in readings:
        form, kind = reading.form, reading.kind
        seen = sum(uses[form, penn] for penn in PENN[kind].split())
        votes[reading.lemma] += VERB_WEIGHTS[kind] * (seen + 0.5) if kind in VERB_WEIGHTS else seen
        is_noun_too = Reading(form, "NOUN", form) in readings
        if (
            kind == english.PLURAL
            and is_noun_too
            and frequency(form) > PLURAL_ALONE * max(frequency(reading.lemma), 1)
        ):
            return form
    return max(sorted(votes), key=lambda lemma: (votes[lemma], lemma != form, frequency(lemma)))


def _names(sentences: Iterable[Sentence], usage: dict[str, str]) -> Iterator[tuple[str, str]]:
    """The words that follow a title, or that are never anything but names; each with its class."""
    for sentence in sentences:
        for before, token in pairwise(t for t in sentence if t.text != "."):
            word, is_upper = fold(token.text), token.text.isupper()
            if usage.get(word) == pos_tagger.OFTEN_NAME and not token.text.islower():
                yield word, english.ACRONYM if is_upper else english.NAME
            elif before.text in TITLES and token.tag == "PROPN" and not is_upper:
                yield word, english.NAME


def _spelt_as_names(sentences: Iterable[Sentence]) -> Iterator[tuple[str, str, str]]:
    """The words that are nearly always names in one spelling, with the class of that name, and its mark."""
    uses = Counter((token.text, token.tag == "PROPN") for sentence in sentences for token in sentence)
    for spelling in {spelling for spelling, _ in uses}:
        if uses[spelling, True] >= max(FEWEST_USES, 4 * uses[spelling, False]):
            if spelling.isupper():
                yield fold(spelling), english.ACRONYM, english.OWN_IF_UPPER
            elif spelling.istitle() and not spelling.endswith("s"):  # "Banks" is a plural even in a name
                yield fold(spelling), english.NAME, english.OWN_IF_CAPITALISED


def _irregular(lemma: str, readings: Iterable[Reading], others: Iterable[str]) -> str:
    """The entry's `irregular`. `others` are the words that get this lemma, and have to be among its forms."""
    forms: dict[str, set[str]] = defaultdict(set)
    for reading in readings:
        forms[reading.pos] |= {reading.form} - {lemma}
    groups = {
        BASE_CLASSES[pos]: found
        for pos, found in forms.items()
        if found and found != set(regular_forms(lemma, pos))
    }
    groups[english.FUNCTION_WORD] = set(others).difference(
        *forms.values(), regular_forms(lemma, "VERB"), [lemma + "s"]
    )
    return " ".join(f"{key}:{','.join(sorted(groups[key]))}" for key in sorted(groups) if groups[key])


def lexicon(sentences: list[Sentence]) -> dict[str, LexiconEntry]:
    """The entry of each word, in the order of the file."""
    usage = usages(sentences)
    uses = Counter((fold(token.text), token.penn) for sentence in sentences for token in sentence)
    classes: dict[str, set[str]] = defaultdict(set)
    by_form: dict[str, set[Reading]] = defaultdict(set)
    by_lemma: dict[str, set[Reading]] = defaultdict(set)
    lemmas = {}
    for reading in sorted(r for r in listed_readings(uses) if _is_word(r.form) and _is_word(r.lemma)):
        if reading.form.islower() or reading.pos != "NOUN":
            reading = Reading(reading.form.lower(), reading.pos, reading.lemma.lower())
            classes[reading.form].add(reading.kind)
            by_form[reading.form].add(reading)
            by_lemma[reading.lemma].add(reading)
        elif reading.form == reading.lemma:
            classes[reading.form.lower()].add(english.NAME if reading.form.istitle() else english.ACRONYM)
        elif "n" in usage.get(word := reading.form.lower(), "") or uses[word, "NNPS"] > uses[word, "NNP"]:
            classes[word].add(english.PLURAL)  # "Americans", but not "Adams"
            lemmas[word] = reading.lemma.lower()
    lemmas |= {form: _likeliest_lemma(readings, uses) for form, readings in by_form.items()}
    closed = {form: lemma for lemma, forms in CLOSED_FORMS.items() for form in forms.split()}
    lemmas |= {word: word for word in (*SUPPLETIVE, *stop_words("en"))} | closed
    for word in (*stop_words("en"), *closed):
        classes[word].add(english.FUNCTION_WORD)
    for word, kind in _names(sentences, usage):
        if word.isalpha() and english.FUNCTION_WORD not in classes[word]:
            classes[word].add(kind)
    for word, kind, mark in _spelt_as_names(sentences):
        if kind in classes[word] and lemmas.get(word, word) != word:
            classes[word].add(mark)
    forms_of = defaultdict(list)
    for form, lemma in lemmas.items():
        forms_of[lemma] += {form} - {lemma}
    words = {*usage, *lemmas.values(), *filter(classes.get, classes)}
    return {
        word: LexiconEntry(
            "".join(sorted(classes[word])),
            usage.get(word, ""),
            "" if lemmas.get(word) == word else lemmas.get(word, ""),
            _irregular(word, by_lemma[word], forms_of[word]),
        )
        for word in sorted(words, key=str.encode)
    }
