"""Word vectors, from wordllama's wheel or a text file, and the weights that they give to words."""

import codecs
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from rulewsd.c45.table import Floats
from rulewsd.errors import error, install_hint
from rulewsd.files import PathLike, decode, lines, source_name, stream_bytes
from rulewsd.learning.dataset import TrainingSet
from rulewsd.learning.weights import WordWeights
from rulewsd.text import ENGLISH, Analyser, fold

DEFAULT = "default"
MOST_READ = 100_000  # lines; such files put the commonest words first
MOST_BORROWED = 30_000  # words; a rarer one would hardly ever be met
FUNCTION_WORDS = 150  # the commonest words, which tell no topic
SHORTEST = 3  # letters in a word that may be borrowed
ZIPF = 1.0  # a word's frequency falls with this power of its rank
FIELD = re.compile(r"[^ \t\r\n]+")  # other kinds of space occur in fastText's words
CONTROL_BYTE = re.compile(rb"[\x00-\x08]")  # any binary format has some, and no text but UTF-16
FORMAT = "give a text file with a word and its numbers on each line, as word2vec, GloVe and fastText write"

PENALTY, PENALTY_POWER = 6.0, 0.3  # the regression's is the first, times the number of cases to the second
CURVATURE = 0.15  # a typical p (1 - p), which makes the regression's slopes log-odds
VECTOR_WEIGHT = 3.0  # against the data; a strong penalty, scaled up, does better than a weak one
FEW_CASES = 300  # with more, the data know better, and that weight falls with the square root of their number
FOCUS = 11.0  # how much likelier a word is in a sense's contexts, in log-odds, for pointing the same way
PRIOR_WORDS = 800  # a sense's own counts are trusted as much as the vectors once it has this many words


class Vectors:
    """Word vectors. `vocabulary` has the lemmas that may be learned although no example shows them."""

    def __init__(
        self, table: Any, rows_of: Callable[[str], Sequence[int]], ranked: Sequence[str], language: str
    ) -> None:
        """A word's vector is the sum of its rows of the table. `ranked` has the commonest words first."""
        self._table, self._rows_of = table, rows_of
        lemma, frequency = Analyser(language).lemma, defaultdict[str, float](float)
        for rank, word in enumerate(ranked[:MOST_BORROWED], 1):
            if word.isalpha() and len(word) >= SHORTEST:
                frequency[lemma(word) if rows_of(lemma(word)) else word] += rank**-ZIPF
        common = set(map(lemma, ranked[: min(FUNCTION_WORDS, len(ranked) // 100)]))
        self._frequency = {word: share for word, share in frequency.items() if word not in common}
        # A vector made of pieces follows the spelling: it takes "carrot" for a kind of car.
        self.vocabulary: Sequence[str] = [word for word in self._frequency if len(rows_of(word)) == 1]
        raw = self._raw(list(self._frequency) or ranked)
        self._centre, self._usual_length = unit(raw).mean(0), float(np.median(np.linalg.norm(raw, axis=1)))

    def knows(self, word: str) -> bool:
        return bool(self._rows_of(word))

    def _directions(self, words: Sequence[str]) -> tuple[Floats, Floats]:
        """Each word's direction, and a strength up to 1: vague words have short vectors, unknown none."""
        raw = self._raw(words)
        lengths = np.linalg.norm(raw, axis=1)
        directions = unit(unit(raw) - self._centre) * (lengths > 0)[:, None]
        return directions, (lengths / (self._usual_length or 1)).clip(0, 1) ** 2

    def add_to(self, model: WordWeights, data: TrainingSet, labels: Floats) -> WordWeights:
        """The model with the vectors' weights added to those of `NEAR`, and the counts that they expect."""
        cases, present = data.cases, labels.sum(1) > 0
        if present.sum() < 2:
            return model
        words, columns = list(cases.topic_columns), list(cases.topic_columns.values())
        table = csr_array((np.ones(len(cases.rows)), (cases.rows, cases.columns)), (cases.size, cases.width))
        bags, cells = table[:, columns], np.ix_(present, columns)
        directions, strengths = self._directions(words)
        weights, counts = model.weights.copy(), model.counts.copy()
        sums = weights[cells] + strengths * _log_odds(directions, bags, labels[present])
        # Lists and cues only add, and moving a word's weights together changes no decision.
        weights[cells] = (sums - np.median(sums, 0)).clip(0)
        frequencies = np.array([self._frequency.get(word, 0.0) for word in words])  # 0 for a function word
        counts[cells] = _expected_counts(directions, frequencies, counts[cells])
        return WordWeights(weights, model.biases, counts)

    def _raw(self, words: Sequence[str]) -> Floats:
        rows = list(map(self._rows_of, words))
        used, places = np.unique(np.fromiter(chain.from_iterable(rows), np.intp), return_inverse=True)
        starts = np.cumsum([0, *map(len, rows)])
        sums = csr_array((np.ones(len(places)), places, starts), (len(words), len(used)))
        raw: Floats = sums @ self._table[used].astype(float)
        return raw


def _log_odds(directions: Floats, bags: csr_array, labels: Floats) -> Floats:
    """Senses x words, by ridge regression on the sum of each context's vectors. `bags` is cases x words.

    Such a model is a weight for every word, whether or not a case has it.
    """
    balanced, cases = labels / labels.sum(1, keepdims=True).clip(1), labels.sum()
    balanced *= cases / balanced.sum()
    weights, points = balanced.sum(0), bags @ directions
    points -= weights @ points / cases
    spread = CURVATURE * (points.T * weights) @ points
    spread += PENALTY * cases**PENALTY_POWER * np.eye(len(spread))
    slopes = np.linalg.solve(spread, (balanced @ points).T).T
    # The typical word of these contexts speaks for no sense, or else a long context would.
    uses = weights @ bags
    odds: Floats = slopes @ (directions - uses @ directions / max(1, uses.sum())).T
    return odds * VECTOR_WEIGHT * float(min(1, FEW_CASES / cases) ** 0.5)


def _expected_counts(directions: Floats, frequencies: Floats, counts: Floats) -> Floats:
    """Senses x words: the cases that each word should have in another sample of this size."""
    sizes = counts.sum(1, keepdims=True)
    likely = frequencies * np.exp(FOCUS * unit(counts @ directions) @ directions.T)
    likely /= likely.sum(1, keepdims=True).clip(1e-300)
    expected: Floats = (counts + PRIOR_WORDS * likely) * sizes / (sizes + PRIOR_WORDS)
    return expected


def unit(vectors: Floats) -> Floats:
    units: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
    return units


def load_vectors(source: PathLike, language: str) -> Vectors:
    if source != DEFAULT:
        return _from_file(source, language)
    if language != ENGLISH:
        message = f"the default vectors are English, and the language is `{language}`"
        raise error(message, "give a file of vectors for that language, such as fastText's")
    return _from_wordllama()


def _from_wordllama() -> Vectors:
    """wordllama's vectors, read from its two data files, since its own loader may use the network."""
    spec = find_spec("wordllama")
    if not (spec and spec.origin and find_spec("wordfreq")):
        message = "the default vectors need the packages `wordllama` and `wordfreq`"
        raise error(message, install_hint("vectors"))
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer
    from wordfreq import top_n_list

    folder = Path(spec.origin).parent
    table = load_file(folder / "weights" / "l2_supercat_256.safetensors")["embedding.weight"]
    tokenizer = Tokenizer.from_file(folder / "tokenizers" / "l2_supercat_tokenizer_config.json").compile()
    # The tokeniser knows only pieces of words, so the words themselves come from wordfreq.
    return Vectors(table, partial(_pieces, tokenizer), top_n_list(ENGLISH, MOST_BORROWED), ENGLISH)


def _pieces(tokenizer: Any, word: str) -> list[int]:
    return list(tokenizer.encode(word, add_special_tokens=False, encode_special_tokens=True).ids)


def _from_file(path: PathLike, language: str) -> Vectors:
    """The vectors of a text file. Of spellings that differ only in case, the first is kept."""
    name, table, size = source_name(path), dict[str, Floats](), 0
    chunks = stream_bytes(path)
    start = next(chunks, b"")
    if CONTROL_BYTE.search(start) and not start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise error("these vectors are in a binary file or an archive", FORMAT, file=name)
    for number, line in enumerate(islice(lines(decode(chain([start], chunks), name), name), MOST_READ), 1):
        if not (fields := FIELD.findall(line)):
            continue
        if not size and len(fields) == 2 and all(map(str.isdecimal, fields)):
            size = int(fields[1])  # a header gives the numbers of words and dimensions
            continue
        size = size or len(fields) - 1
        vector = _numbers(fields[-size:])
        # A few of GloVe's words hold spaces, but none ends in a number.
        too_long = len(fields) > size + 1 and _numbers([fields[-size - 1]]) is not None
        if not size or len(fields) <= size or too_long or vector is None:
            expected = f"{size} numbers" if table else "its numbers"
            raise error(f"expected a word and {expected}", FORMAT, file=name, line=number)
        table.setdefault(fold(" ".join(fields[:-size])), vector)
    if not table:
        raise error("there are no vectors", FORMAT, file=name)
    rows = {word: [row] for row, word in enumerate(table)}
    return Vectors(np.array(list(table.values())), partial(_row, rows), list(rows), language)


def _numbers(fields: Sequence[str]) -> Floats | None:
    try:
        vector: Any = np.array(fields, np.float32)
    except ValueError:
        return None
    return vector if np.isfinite(vector).all() else None


def _row(rows: dict[str, list[int]], word: str) -> list[int]:
    return rows.get(word, [])
