"""Train the English part-of-speech tagger and write rulewsd/text/english.npz.

    python -m nltk.downloader masc_tagged wordnet semcor
    python scripts/train_tagger.py              # train on everything, and write the weights
    python scripts/train_tagger.py --evaluate   # hold out every tenth document, and write nothing

The text is MASC, the Manually Annotated Sub-Corpus of the American National Corpus (Ide, Baker, Fellbaum,
Fillmore and Passonneau), and SemCor, as NLTK distributes them. MASC's tags alone teach too little about words
that can be noun or verb. WordNet 3.0 says which parts of speech a word can have. Their terms are in
rulewsd/text/NOTICE.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
from nltk.corpus import masc_tagged, semcor, wordnet
from numpy.typing import NDArray

from rulewsd.text import shape, split
from rulewsd.text import tagger as model
from rulewsd.text.tagger import LABELS, Lexicon, Tagger

Sentence = list[tuple[str, str]]  # folded words and their tags
Document = list[Sentence]
Arrays = dict[str, NDArray[Any]]

WEIGHTS = Path(model.__file__).with_name("english.npz")
UNKNOWN = ""  # the tag of a token that is context only
HELD_OUT = 5  # which of every ten documents is scored; the settings were chosen on the first of every ten
FOLDS = 4
EPOCHS = 6
STEP = 128  # tokens between updates
MARGIN = 40  # a right answer that leads by less is still learned from
FEWEST_USES = 3  # of a feature, or of a word in the lexicon
SMALLEST_SHARE = 0.03  # a tag rarer than this for its word is likelier a slip than a use
ROWS = {"first": 15_000, "second": 35_000}  # the features kept
LEVELS = 40  # weights are rounded to whole numbers of at most this size
SECOND_LOOK = 0.25  # the share of tokens that get the second pass

PENN = {
    penn: universal
    for universal, penns in {
        "NOUN": "NN NNS",
        "PROPN": "NNP NNPS",
        "VERB": "VB VBD VBG VBN VBP VBZ",
        "AUX": "MD",
        "ADJ": "JJ JJR JJS",
        "ADV": "RB RBR RBS WRB",
        "ADP": "IN RP TO",
        "DET": "DT PDT",
        "PRON": "PRP PRP$ WP WP$ WDT EX",
        "NUM": "CD",
        "CCONJ": "CC",
        "PART": "POS",
        "INTJ": "UH",
    }.items()
    for penn in penns.split()
}
BE = set(split("be am is are was were been being 's 're 'm ai"))
HAVE_DO = set(split("have has had having 've 'd do does did"))
SUBORDINATORS = set(split("that if because while whether though although unless whereas so"))
SYMBOLS = set("$%+=<>#@^|~€£¥©®°±×§")
OPEN = {"NOUN", "PROPN", "VERB", "ADJ", "ADV"}
WORDNET_TAGS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}


def universal_tag(word: str, penn: str, following: Sequence[str]) -> str:
    """A Penn tag in Universal terms. `following` holds the Penn tags of the next tokens."""
    if shape(word) == "punctuation":  # MASC calls much of it a noun
        return "CCONJ" if word == "&" else "SYM" if word in SYMBOLS else "PUNCT"
    if shape(word) == "number":
        return "NUM"
    if penn not in PENN:  # among MASC's tags are scraps of addresses
        return UNKNOWN
    tag = PENN[penn]
    verb_follows = next((t for t in following if t not in ("RB", "PRP")), "").startswith("VB")
    if tag == "VERB" and (word in BE or (word in HAVE_DO and verb_follows)):
        return "AUX"
    if word in ("not", "n't") or (word == "to" and verb_follows and following[0] != "PRP"):
        return "PART"
    return "SCONJ" if penn == "IN" and word in SUBORDINATORS else tag


def retokenised(tagged: Sequence[tuple[str, str]]) -> Sentence:
    """A Penn-tagged sentence in our tokens. The tag of "long-term" says nothing sure about its parts."""
    sentence, penns = [], [penn or "" for _, penn in tagged]
    for i, (token, _) in enumerate(tagged):
        words = split(token)
        whole = len(words) == 1 or words[1:] == ["."]
        sentence += [(w, universal_tag(w, penns[i] if whole else "", penns[i + 1 : i + 4])) for w in words]
    return sentence


def read_masc() -> list[Document]:
    """MASC, less the sentences where its tokeniser broke "didn’t" in three and the tags went astray."""
    return [
        [retokenised(tagged) for tagged in masc_tagged.tagged_sents(name) if "’" not in dict(tagged)]
        for name in sorted(masc_tagged.fileids())
    ]


def read_semcor(closed: set[str]) -> list[Document]:
    """SemCor, whose annotators confirmed a word's part of speech when they gave it a sense.

    Other words are context only. So are names and `closed` words, which WordNet classes in its own way: it
    calls "two" an adjective.
    """
    documents = []
    for name in sorted(semcor.fileids()):
        if not name.startswith("brownv"):  # there only verbs have senses, which would tilt the tagger
            sentences = semcor.xml(name).iter("s")
            documents.append([retokenised(list(semcor_tokens(s, closed))) for s in sentences])
    return documents


def semcor_tokens(sentence: Element, closed: set[str]) -> Iterator[tuple[str, str]]:
    for token in sentence:
        words = (token.text or "").replace("_", " ").split()
        confirmed = "wnsn" in token.attrib and len(words) == 1
        usable = confirmed and words[0].islower() and words[0] not in closed
        yield from ((word, token.get("pos", UNKNOWN) if usable else UNKNOWN) for word in words)


def closed_words(documents: Iterable[Document]) -> set[str]:
    classes = seen_classes(sentence for document in documents for sentence in document)
    return HAVE_DO | {word for word, tags in classes.items() if tags.split()[0] not in OPEN}


def lexicon(classes: dict[str, str], numbers: dict[str, int]) -> Lexicon:
    """Words and the names of their classes, as arrays. `numbers` grows to hold each new name."""
    coded = {model.code(word): numbers.setdefault(name, len(numbers) + 1) for word, name in classes.items()}
    codes = sorted(coded)
    return Lexicon(np.array(codes, np.uint32), np.array([coded[c] for c in codes], np.uint16))


def seen_classes(sentences: Iterable[Sentence]) -> dict[str, str]:
    """For each word, its commonest tag and then its other tags."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for word, tag in sentence:
            if tag:
                counts[word][tag] += 1
    classes = {model.GAP[0]: "gap"}
    for word, tags in counts.items():
        if tags.total() >= FEWEST_USES:
            first, *others = [tag for tag, n in tags.most_common() if n >= SMALLEST_SHARE * tags.total()]
            classes[word] = " ".join([first, *sorted(others)])
    return classes


def inflections(lemma: str, tag: str) -> Iterator[tuple[str, str]]:
    """A lemma's regular forms, each with the name of its kind."""
    yield lemma, tag
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", lemma)
    if tag in ("NOUN", "VERB"):
        yield stem + ("es" if re.search(r"(s|x|z|ch|sh)$", stem) else "s"), f"{tag}-s"
    if tag == "VERB":
        yield stem.removesuffix("e") + "ed", "VERB-ed"
        yield re.sub(r"(?<=[^e])e$", "", lemma) + "ing", "VERB-ing"


def listed_classes() -> dict[str, str]:
    """For each form that WordNet knows, what it can be."""
    kinds = defaultdict(set)
    for synset in wordnet.all_synsets():
        for name in filter(str.isalpha, synset.lemma_names()):
            tag = WORDNET_TAGS[synset.pos()]
            for form, kind in inflections(name.lower(), tag if name.islower() or tag != "NOUN" else "PROPN"):
                kinds[form].add(kind)
    for line in wordnet.open("verb.exc").read().splitlines():
        form = line.split()[0]
        kinds[form].add("VERB-ing" if form.endswith("ing") else "VERB-s" if form[-1] == "s" else "VERB-ed")
    return {form: " ".join(sorted(kinds[form])) for form in sorted(kinds)}


def fit(slots: NDArray[np.uint32], labels: NDArray[np.intp], rows: int) -> tuple[Any, Any]:
    """An averaged perceptron (Collins 2002) with a margin, cut down to its most useful slots."""
    uses = np.bincount(slots.ravel(), minlength=1 << model.SLOT_BITS)
    used = np.flatnonzero(uses >= FEWEST_USES)
    weights = averaged_perceptron(used, slots, labels, EPOCHS // 2)
    worth = np.ptp(weights, axis=1) * np.log(uses[used])
    used = np.sort(used[np.argsort(-worth, kind="stable")[:rows]])
    weights = averaged_perceptron(used, slots, labels, EPOCHS)
    return used, np.round(weights * LEVELS / np.abs(weights).max()).astype(np.int8)


def averaged_perceptron(used: Any, slots: Any, labels: Any, epochs: int) -> NDArray[np.float64]:
    row_of = np.full(1 << model.SLOT_BITS, len(used), np.int32)  # the last row stays empty
    row_of[used] = np.arange(len(used))
    weights = np.zeros((len(used) + 1, len(LABELS)), np.int32)
    timed = np.zeros(weights.shape, np.int64)  # each update times its step, from which the average follows
    random, step = np.random.default_rng(0), 0
    for _ in range(epochs):
        for batch in np.array_split(random.permutation(len(labels)), len(labels) // STEP):
            step += 1
            rows, right = row_of.take(slots[batch]), labels[batch]
            scores = weights.take(rows.T, axis=0).sum(axis=0)
            scores[np.arange(len(batch)), right] -= MARGIN
            guess = scores.argmax(axis=1)
            wrong = guess != right
            for label, change in ((right, 1), (guess, -1)):
                cells = (rows[wrong] * len(LABELS) + label[wrong, None]).ravel()
                np.add.at(weights.ravel(), cells, np.int32(change))
                np.add.at(timed.ravel(), cells, change * step)
            weights[-1] = 0
    return (weights - timed / step)[:-1]


def train(documents: Sequence[Document], listed: Lexicon) -> Arrays:
    """Each fold is described by a lexicon and a first pass that have not seen it, as new text will be."""
    folds = [[s for document in documents[k::FOLDS] for s in document] for k in range(FOLDS)]
    numbers: dict[str, int] = {}
    seen = lexicon(seen_classes(s for fold in folds for s in fold), numbers)
    described, tags, words = [], [], []
    for fold in folds:
        others = lexicon(seen_classes(s for other in folds if other is not fold for s in other), numbers)
        words.append(model.in_a_row([word for word, _ in s] for s in fold))
        tags += model.in_a_row([tag for _, tag in s] for s in fold)
        described.append(model.describe(words[-1], others, listed))
    columns = {name: np.concatenate([part[name] for part in described]) for name in described[0]}
    fold_of = np.repeat(np.arange(FOLDS), [len(row) for row in words])
    labels = np.array([LABELS.index(tag) if tag else -1 for tag in tags])

    def fitted(features: Sequence[str], chosen: NDArray[np.bool_], rows: int) -> tuple[Any, Any]:
        tokens = np.flatnonzero(chosen & (labels >= 0))
        slots = np.column_stack(list(model.slots(features, columns, tokens)))
        return fit(slots, labels[tokens], rows)

    real = columns["word"] != model.code(model.GAP[0])
    guesses, leads = np.zeros(len(tags), np.uint32), np.zeros(len(tags))
    for k in range(FOLDS):
        blind = model.Perceptron(model.FIRST_PASS, *fitted(model.FIRST_PASS, fold_of != k, ROWS["first"]))
        tokens = np.flatnonzero(real & (fold_of == k))
        guesses[tokens], leads[tokens] = blind.decide(columns, tokens)
    columns["tag"] = model.tag_column(len(tags), np.flatnonzero(real), guesses[real])

    arrays = {"safe_lead": np.array(int(np.quantile(leads[real], SECOND_LOOK)))}
    for name, (codes, values) in {
        "seen": (seen.codes, seen.classes),
        "listed": (listed.codes, listed.classes),
        "first": fitted(model.FIRST_PASS, real, ROWS["first"]),
        "second": fitted(model.SECOND_PASS, real, ROWS["second"]),
    }.items():
        arrays |= {name: values, f"{name}_steps": np.diff(codes, prepend=0).astype(np.uint32)}
    return arrays


def report(name: str, tagger: Tagger, sentences: Sequence[Sentence], kinds: dict[str, str]) -> None:
    guesses = tagger.tag([[word for word, _ in sentence] for sentence in sentences])
    pairs = zip((t for s in sentences for t in s), (g for s in guesses for g in s), strict=True)
    results = [(word, tag, guess) for (word, tag), guess in pairs if tag]
    merged = [(word, *(tag.replace("PROPN", "NOUN") for tag in tags)) for word, *tags in results]
    homographs = [
        (word, tag, guess)
        for word, tag, guess in merged
        if tag in ("NOUN", "VERB", "ADJ") and len(set(re.findall("NOUN|VERB|ADJ", kinds.get(word, "")))) > 1
    ]
    for part, rows in (("all", results), ("names as nouns", merged), ("homographs", homographs)):
        print(f"{name}, {part}: {np.mean([tag == guess for _, tag, guess in rows]):.1%} of {len(rows):,}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the English part-of-speech tagger.")
    parser.add_argument("--evaluate", action="store_true", help="score held-out documents; write nothing")
    evaluate = parser.parse_args().evaluate
    masc, kinds = read_masc(), listed_classes()
    corpora = {"MASC": masc, "SemCor": read_semcor(closed_words(masc))}
    kept = [d for c in corpora.values() for i, d in enumerate(c) if not evaluate or i % 10 != HELD_OUT]
    arrays = train(kept, lexicon(kinds, {}))
    if evaluate:
        tagger = Tagger.from_arrays(arrays)
        for name, documents in corpora.items():
            report(name, tagger, [s for document in documents[HELD_OUT::10] for s in document], kinds)
    else:
        np.savez_compressed(WEIGHTS, allow_pickle=False, **arrays)
        print(f"wrote {WEIGHTS.name}: {WEIGHTS.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
