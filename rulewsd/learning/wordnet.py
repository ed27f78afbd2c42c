"""What learning takes from WordNet: first senses, descriptions, and the words that go with each sense.

The database's files are read as its manual pages `senseidx` and `wndb` describe them. NLTK's reader takes
longer to list every sense than we take to learn.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import chain
from math import log
from typing import NamedTuple

from rulewsd.corpus.record import part_of_speech_of
from rulewsd.errors import error
from rulewsd.learning.dataset import WordTask
from rulewsd.rules.model import Sense, Target
from rulewsd.text import ENGLISH, Analyser, load_analyser

IS_A = ("@", "@i")
PARTS_OF_SPEECH = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}
LETTERS = re.compile(r"[a-z]{2,}")

# The log-odds of a fairly rare word, by where WordNet has it. Their ratios were fitted on held-out SemCor.
GLOSS_ODDS, SYNONYM_ODDS, RELATED_WORD_ODDS, RELATED_GLOSS_ODDS = 1.0, 0.5, 0.4, 0.2
FAIRLY_RARE = 400  # one gloss in so many has such a word
FEWEST_USES = 5  # glosses; a rarer word would hardly ever be met in a text
MOST_HINTS = 15  # words for a sense
FIRST_SENSE_PRIOR = 2.0  # examples; the nth sense counts for this over n squared


class WordSense(NamedTuple):
    """A sense of a word. Its synset is given by its place in the data file of its part of speech."""

    key: str
    offset: int
    uses: int  # in WordNet's tagged texts


class Synset(NamedTuple):
    words: list[str]
    parents: list[int]
    definition: str
    examples: str
    related: list[tuple[str, int]]  # every synset that it points to: its part of speech and offset


class WordNet:
    """WordNet's senses and synsets, read from its files as they are needed."""

    def __init__(self) -> None:
        from rulewsd.corpus.published import find_corpus  # slow to import, and seldom needed

        self._folder = find_corpus("wordnet")
        self._data = cache(lambda pos: self._folder.joinpath(f"data.{pos.lower()}").read_bytes())
        self.synset, self._lemma = cache(self._synset), cache(partial(_topic_lemma, load_analyser()))

    @cached_property
    def senses(self) -> dict[Target, list[WordSense]]:
        """Each word's senses, the commonest first."""
        ranked = defaultdict(list)
        for line in self._folder.joinpath("index.sense").read_text(encoding="utf-8").splitlines():
            key, offset, rank, uses = line.split()
            ranked[target_of_key(key)].append((int(rank), WordSense(key, int(offset), int(uses))))
        return {target: [entry for _, entry in sorted(entries)] for target, entries in ranked.items()}

    def _synset(self, pos: str, offset: int) -> Synset:
        data = self._data(pos)
        fields, _, gloss = data[offset : data.index(b"\n", offset)].decode().partition("|")
        parts = fields.split()
        words = [
            word.partition("(")[0].replace("_", " ") for word in parts[4 : 4 + 2 * int(parts[3], 16) : 2]
        ]
        first = 5 + 2 * len(words)
        pointers = [parts[at : at + 3] for at in range(first, first + 4 * int(parts[first - 1]), 4)]
        parents = [int(place) for symbol, place, _ in pointers if symbol in IS_A]
        related = [(PARTS_OF_SPEECH[kind], int(place)) for _, place, kind in pointers]
        definition, _, examples = gloss.partition('"')
        return Synset(words, parents, definition.strip(" ;:"), examples, related)

    def ancestors(self, pos: str, offset: int) -> dict[int, int]:
        """A synset and all that it is a kind of, each with the fewest is-a links that lead there."""
        links, pending = {offset: 0}, [offset]
        for child in pending:
            for parent in self.synset(pos, child).parents:
                if parent not in links:
                    links[parent] = links[child] + 1
                    pending.append(parent)
        return links

    def described(self, target: Target) -> list[Sense]:
        """A word's senses in WordNet's order, each with its synonyms and definition."""
        senses = []
        for entry in self.senses.get(target, ()):
            assert target.pos
            synset = self.synset(target.pos, entry.offset)
            synonyms = ", ".join(word for word in synset.words if word.lower() != target.word)
            description = f"{synonyms}: {synset.definition}" if synonyms else synset.definition
            senses.append(Sense(entry.key, description))
        return senses

    def hints(self, target: Target) -> dict[str, dict[str, float]]:
        """For each sense of a word, the lemmas that go with it and their log-odds, the most telling first.

        They come from its gloss and examples, and from the synsets that it points to (Banerjee and Pedersen
        2003). A word counts only as far as it goes with this sense more than with any other.
        """
        assert target.pos
        found = {one.key: self._odds(target.pos, one.offset) for one in self.senses[target]}
        own, hints = self._lemmas(target.word), {}
        for key, odds in found.items():
            others = [other for other in found.values() if other is not odds]
            leads = {
                word: weight - max((other.get(word, 0) for other in others), default=weight)
                for word, weight in odds.items()
                if word not in own
            }
            best = sorted(leads, key=lambda word: (-leads[word], word))[:MOST_HINTS]
            hints[key] = {word: round(leads[word], 2) for word in best if leads[word] > 0}
        return hints

    def _odds(self, pos: str, offset: int) -> dict[str, float]:
        synset = self.synset(pos, offset)
        related = [self.synset(*place) for place in synset.related]
        texts = {
            f"{synset.definition} {synset.examples}": GLOSS_ODDS,
            " ".join(synset.words): SYNONYM_ODDS,
            " ".join(word for one in related for word in one.words): RELATED_WORD_ODDS,
            " ".join(one.definition for one in related): RELATED_GLOSS_ODDS,
        }
        odds = defaultdict[str, float](float)
        for text, weight in texts.items():
            for word in self._lemmas(text) & self._rarities.keys():
                odds[word] += weight * self._rarities[word]
        return odds

    @cached_property
    def _rarities(self) -> dict[str, float]:
        """The inverse frequency of each word of the glosses, up to 1. One that is hardly used is left out."""
        lines = chain.from_iterable(
            self._data(pos).decode().splitlines() for pos in ("NOUN", "VERB", "ADJ", "ADV")
        )
        glosses = [line.partition("|")[2] for line in lines]
        times = Counter(chain.from_iterable(map(self._lemmas, glosses)))
        return {
            word: min(1, log(len(glosses) / n, FAIRLY_RARE)) for word, n in times.items() if n >= FEWEST_USES
        }

    def _lemmas(self, text: str) -> set[str]:
        return set(map(self._lemma, LETTERS.findall(text.lower()))) - {""}


def _topic_lemma(analyser: Analyser, word: str) -> str:
    return "" if analyser.is_stop_word(word) else analyser.lemma(word)


def target_of_key(key: str) -> Target:
    return Target(key.partition("%")[0].replace("_", " "), part_of_speech_of(key))


def check_english(language: str, remedy: str) -> None:
    if language != ENGLISH:
        raise error(f"WordNet is English, and the language is `{language}`", remedy)


def with_wordnet(tasks: Sequence[WordTask], language: str) -> tuple[list[WordTask], dict[Target, str]]:
    """The tasks with what WordNet knows of their senses, and the first senses of all other words."""
    check_english(language, "leave out --wordnet")
    wordnet = WordNet()
    informed = [_informed(task, wordnet) for task in tasks]
    if not any(task.priors for task in informed):
        remedy = (
            "label with keys such as `bank%1:14:00::`, or leave out --wordnet and describe them with --senses"
        )
        raise error("none of the senses is a sense key of WordNet", remedy)
    learned = {task.target for task in tasks}
    return informed, {t: entries[0].key for t, entries in wordnet.senses.items() if t not in learned}


def _informed(task: WordTask, wordnet: WordNet) -> WordTask:
    """The task with all WordNet's senses of the word, labelled or not, and their hints and priors."""
    named = [*task.senses(), *task.given.sense_names()]
    senses, hints, priors = dict[str, Sense](), dict[str, dict[str, float]](), dict[str, float]()
    for target in dict.fromkeys(map(target_of_key, named)):
        if any(entry.key in named for entry in wordnet.senses.get(target, ())):
            described = wordnet.described(target)
            senses |= {sense.name: sense for sense in described}
            hints |= wordnet.hints(target)
            priors |= {one.name: FIRST_SENSE_PRIOR / rank**2 for rank, one in enumerate(described, 1)}
    senses |= {one.name: one for one in task.given.senses if one.description or one.name not in senses}
    return replace(task, given=replace(task.given, senses=tuple(senses.values())), hints=hints, priors=priors)
