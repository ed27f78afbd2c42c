"""Write the English lexicon and the weights of the part-of-speech tagger into rulewsd/text/.

    pip install spacy lemminflect
    python -m spacy download en_core_web_sm
    python -m nltk.downloader masc_tagged wordnet semcor
    python scripts/build_english.py

It takes a few minutes. The sources and their terms are in rulewsd/text/NOTICE. Score the result with
benchmarks/analyser.py, on a treebank that plays no part here.
"""

import gzip
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import count

import numpy as np
from english_lexicon import lexicon, usages
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import softmax
from tagged_text import Document, penn_tagged, recased, requests, universal, with_homographs

from rulewsd.text import fold
from rulewsd.text.english import BASE_CLASSES, LEXICON, PLURAL, PRESENT, LexiconEntry
from rulewsd.text.pos_tagger import (
    EDGE,
    LABELS,
    SCALE,
    WEIGHTS,
    Word,
    context_features,
    describe,
    own_features,
    safe_lead,
)

Rows = NDArray[np.int32]  # for each case, the row of weights of each feature's value
Labels = NDArray[np.intp]
Scores = NDArray[np.float32]  # a column for each label

FOLDS = 4
EPOCHS = 12
STEPS = 60  # updates in an epoch
LEARNING_RATE, DAMPING, L2_PENALTY = 0.3, 1.0, 1.5
FEWEST_USES = 3  # of a feature's value
KEPT_OWN, KEPT_CONTEXT = 8_000, 28_000  # values of the two kinds of feature


def _described(token: str, entries: Mapping[str, LexiconEntry], usage: Mapping[str, str]) -> Word:
    word = fold(token)
    return describe(token, entries.get(word, LexiconEntry())._replace(usage=usage.get(word, "")))


def cases(
    documents: Sequence[Document], entries: Mapping[str, LexiconEntry]
) -> Iterator[tuple[tuple[str, ...], str, int]]:
    """The features, the tag and the safe lead of each token that needs a decision.

    A fold's words are described by their usage in the other folds, so that they look as new text will.
    """
    rng = random.Random(0)

    def can_be(*classes: str) -> list[str]:
        return [
            w
            for w, e in entries.items()
            if set(classes) <= set(e.classes) and e.usage.startswith(tuple("nva"))
        ]

    noun, verb, adjective, _ = BASE_CLASSES.values()
    verbs, pairs, plurals = can_be(verb), can_be(noun, verb), can_be(PLURAL, PRESENT)
    homographs = {
        "NN": pairs,
        "VB": pairs,
        "VBP": pairs,
        "NNS": plurals,
        "VBZ": plurals,
        "JJ": can_be(adjective, verb),
    }
    for fold_number in range(FOLDS):
        usage = usages(
            s for i, document in enumerate(documents) if i % FOLDS != fold_number for s in document
        )
        described = cache(partial(_described, entries=entries, usage=usage))
        for document in documents[fold_number::FOLDS]:
            for sentence in (
                *document,
                *requests(document, verbs, rng),
                *with_homographs(document, homographs, rng),
            ):
                sentence = recased(sentence, rng)
                words = [EDGE, EDGE, *(described(token.text) for token in sentence), EDGE, EDGE]
                tags = [
                    "",
                    "",
                    *(
                        word.certain or token.tag or "NOUN"
                        for word, token in zip(words[2:], sentence, strict=False)
                    ),
                ]
                for at, token in enumerate(sentence):
                    if token.tag and not words[at + 2].certain:
                        context = context_features(words[at : at + 5], tags[at], tags[at + 1])
                        yield (
                            own_features(words[at + 2], tags[at + 1]) + context,
                            token.tag,
                            safe_lead(words[at + 2]),
                        )


def logistic_regression(cases: csr_array, labels: Labels, prior: Scores, epochs: int) -> Scores:
    """A row of weights for each column of `cases`, to add to the `prior` scores, fitted by AdaGrad."""
    weights = np.zeros((cases.shape[1], len(LABELS)), np.float32)
    squares = np.full_like(weights, DAMPING)
    rng = np.random.default_rng(0)
    for _ in range(epochs):
        for batch in np.array_split(rng.permutation(len(labels)), STEPS):
            some = cases[batch]
            errors = softmax(prior[batch] + some @ weights, axis=1)
            errors[np.arange(len(batch)), labels[batch]] -= 1
            gradient = some.T @ errors + L2_PENALTY / STEPS * weights
            squares += gradient**2
            weights -= LEARNING_RATE * gradient / np.sqrt(squares)
    return weights


def fit(rows: Rows, labels: Labels, prior: Scores, most: int) -> tuple[dict[int, Scores], Scores]:
    """The weights of the `most` useful rows, which a first fit picks out; and the scores that they give."""
    starts = np.arange(0, rows.size + 1, rows.shape[1])
    cases = csr_array((np.ones(rows.size, np.float32), rows.ravel(), starts))
    uses = np.bincount(rows.ravel())
    kept = np.flatnonzero(uses >= FEWEST_USES)
    spread = np.ptp(logistic_regression(cases[:, kept], labels, prior, EPOCHS // 3), axis=1)
    kept = np.sort(kept[np.argsort(-spread * np.log(uses[kept]), kind="stable")[:most]])
    weights = logistic_regression(cases[:, kept], labels, prior, EPOCHS)
    return dict(zip(kept.tolist(), weights, strict=True)), prior + cases[:, kept] @ weights


def train(documents: Sequence[Document], entries: Mapping[str, LexiconEntry]) -> bytes:
    """The weights' file, as `pos_tagger` reads it. The context's features are fitted to the close calls."""
    own, context = len(own_features(EDGE, "")), len(context_features([EDGE] * 5, "", ""))
    counter = count()
    numbers = [defaultdict[str, int](counter.__next__) for _ in range(own + context)]
    numbered = (
        (LABELS.index(tag), lead, *map(defaultdict.__getitem__, numbers, values))
        for values, tag, lead in cases(documents, entries)
    )
    table = np.fromiter(numbered, np.dtype((np.int32, 2 + len(numbers))))
    labels, safe_leads, rows = table[:, 0].astype(np.intp), table[:, 1], table[:, 2:]

    weights, scores = fit(rows[:, :own], labels, np.zeros((len(labels), len(LABELS)), np.float32), KEPT_OWN)
    close = np.diff(np.sort(scores)[:, -2:]).ravel() < safe_leads
    weights |= fit(rows[close, own:], labels[close], scores[close], KEPT_CONTEXT)[0]

    tables = [
        {value: weights[n] for value, n in sorted(feature.items()) if n in weights} for feature in numbers
    ]
    assert all(map(any, tables)), "a blank line would end the list of values"
    packed = np.array(
        [np.round(SCALE * (row - row.min())) for values in tables for row in values.values()], "<u2"
    )
    assert int(packed.max()) * len(tables) < 1 << 16, "a sum of weights would spill into the next label's"
    text = "\n".join(map("\t".join, tables))
    return gzip.compress(text.encode() + b"\n\n" + packed.tobytes(), mtime=0)


def build(documents: Sequence[Document]) -> None:
    entries = lexicon([sentence for document in documents for sentence in document])
    lines = (f"{word}\t" + "\t".join(entry).rstrip("\t") + "\n" for word, entry in entries.items())
    LEXICON.write_bytes("".join(lines).encode())
    WEIGHTS.write_bytes(train(documents, entries))
    for path in (LEXICON, WEIGHTS):
        print(f"wrote {path.name}: {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    build(universal(penn_tagged()))
