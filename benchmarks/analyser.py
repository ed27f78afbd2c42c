"""Score the English analyser on a Universal Dependencies treebank, beside a spaCy model.

    python benchmarks/analyser.py en_ewt-ud-dev.conllu [--spacy en_core_web_sm] [--errors]

Each analyser reads the raw text of each sentence. A word that it does not cut out as a token counts as wrong.
The documents are dealt in turn into two halves. Settings may be chosen on the first half, and `--errors`
lists its commonest mistakes. The second half is for reporting only.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rulewsd.text import Analyser, fold, load_analyser

CONTENT = ("NOUN", "VERB", "ADJ")
HALVES = ("tuning", "held out")


class Word(NamedTuple):
    start: int
    form: str
    lemma: str
    tag: str
    features: str


class Sentence(NamedTuple):
    half: int
    text: str
    words: list[Word]


class Result(NamedTuple):
    """A word of the treebank, with the lemma and the tag that the analyser gave it."""

    sentence: Sentence
    word: Word
    lemma: str
    tag: str


def read_treebank(path: Path) -> Iterator[Sentence]:
    documents = 0
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        lines = block.splitlines()
        documents += any(line.startswith("# newdoc") for line in lines)
        text = next(line for line in lines if line.startswith("# text = ")).removeprefix("# text = ")
        words, end = [], 0
        for number, form, lemma, tag, _, features, *_ in (x.split("\t") for x in lines if x[0] != "#"):
            if number.isdigit():
                start = text.index(form, end)
                words.append(Word(start, form, fold(lemma), tag, features))
                end = start + len(form)
        yield Sentence(documents % 2, text, words)


def analyse(sentences: Sequence[Sentence], analyser: Analyser) -> Iterator[Result]:
    passages = analyser.analyse_all(sentence.text for sentence in sentences)
    for sentence, passage in zip(sentences, passages, strict=True):
        spans = zip(passage.starts, passage.ends, strict=True)
        found = dict(zip(spans, zip(passage.lemmas, passage.all_tags(), strict=True), strict=True))
        for word in sentence.words:
            yield Result(sentence, word, *found.get((word.start, word.start + len(word.form)), ("", "")))


def is_ing_verb(word: Word) -> bool:
    return word.tag == "VERB" and word.form.lower().endswith("ing") and "VerbForm=Inf" not in word.features


# What is compared, and on which words.
MEASURES: dict[str, tuple[str, Callable[[Word], bool]]] = {
    "tags of imperatives": ("tag", lambda word: "Mood=Imp" in word.features),
    "tags of nouns, verbs and adjectives": ("tag", lambda word: word.tag in CONTENT),
    "tags of names": ("tag", lambda word: word.tag == "PROPN"),
    "tags of all words": ("tag", lambda word: True),
    "lemmas of -ing verbs": ("lemma", is_ing_verb),
    "lemmas of nouns, verbs and adjectives": ("lemma", lambda word: word.tag in CONTENT),
}


def finding(results: Sequence[Result]) -> tuple[float, float]:
    """The precision and recall of targets, if each noun, verb and adjective of the treebank had a block.

    A block finds a word by its form or by its lemma, and is right if it is the block of the treebank's lemma.
    """
    blocks = {result.word.lemma for result in results if result.word.tag in CONTENT}
    found = [(r.word.lemma, {fold(r.word.form), r.lemma} & blocks if r.lemma else set()) for r in results]
    right = sum(lemma in hits for lemma, hits in found)
    return right / sum(len(hits) for _, hits in found), right / sum(lemma in blocks for lemma, _ in found)


def report(results: Sequence[Result], errors: bool) -> None:
    halves = [[result for result in results if result.sentence.half == half] for half in (0, 1)]
    print(f"{'':40}" + "".join(f"{name:>18}" for name in (*HALVES, "both")))
    for name, (field, counts) in MEASURES.items():
        marks = [
            [getattr(r, field) == getattr(r.word, field) for r in part if counts(r.word)]
            for part in (*halves, results)
        ]
        print(f"{name:40}" + "".join(f"{100 * sum(m) / len(m):9.1f} of {len(m):5}" for m in marks))
        if errors:
            pairs = ((getattr(r.word, field), getattr(r, field)) for r in halves[0] if counts(r.word))
            wrong = Counter(f"{right}>{given}" for right, given in pairs if right != given)
            print("   ", ", ".join(f"{pair} {count}" for pair, count in wrong.most_common(20)))
    scores = map(finding, (*halves, results))
    print(f"{'finding: precision, recall':40}" + "".join(f"{100 * p:12.1f}{100 * r:6.1f}" for p, r in scores))


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the English analyser on a treebank.")
    parser.add_argument("treebank", type=Path)
    parser.add_argument("--spacy", metavar="MODEL", help="score this model in place of the built-in analyser")
    parser.add_argument("--errors", action="store_true", help="list the commonest mistakes of the first half")
    options = parser.parse_args()
    sentences = list(read_treebank(options.treebank))
    report(list(analyse(sentences, load_analyser(model=options.spacy))), options.errors)


if __name__ == "__main__":
    main()
