"""Park, Zhang and Kim's similarity: a word that training never showed follows the known word most like it.

How alike two words are comes from WordNet's is-a links, directly or through their English translations.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import count

from rulewsd.errors import error
from rulewsd.features import NAMED, TARGET, Feature, Near, Phrase, Slot
from rulewsd.files import PathLike, read_text, source_name
from rulewsd.interpreter.occurrences import occurrences
from rulewsd.learning.dataset import WordTask
from rulewsd.learning.learner import Learned
from rulewsd.learning.wordnet import WordNet, check_english
from rulewsd.rules import name_list
from rulewsd.rules.model import Condition, Count, Cue, Header, Match, Not, Or, Rule, Target, WordList
from rulewsd.text import fold

LEFT, RIGHT = Slot("lemma", -1), Slot("lemma", +1)
NOUNS = ("left_noun", "right_noun", "noun_modifier", "subject", "object", "head_subject", "head_object")
VERBS = ("left_verb", "right_verb", "clause")
# The features that hold a word which is bound to the target, with its part of speech where that is known.
MATCHED: dict[Feature, str | None] = {
    **{NAMED[name]: "NOUN" for name in NOUNS},
    **{NAMED[name]: "VERB" for name in VERBS},
    **dict.fromkeys((NAMED["head"], NAMED["modifier"], LEFT, RIGHT)),
}
MOST_NAMED = 8  # known words in a list's comment
MOST_LINKS = 4  # between two senses; any further apart are not alike at all
# Words of one kind, such as `cat` and `dog`, are two links apart, which gives 1/3.
THRESHOLD = 0.33
_SEPARATOR = re.compile(r"[\t,;|]")

Translations = Mapping[str, Sequence[str]]
Meaning = tuple[str, int]  # a synset: its part of speech and offset


def read_dictionary(path: PathLike) -> dict[str, list[str]]:
    """Each line holds a word and then its English translations. A word may have several lines."""
    translations: dict[str, dict[str, None]] = defaultdict(dict)
    for number, line in enumerate(read_text(path).splitlines(), 1):
        cells = _SEPARATOR.split(line) if _SEPARATOR.search(line) else line.split(maxsplit=1)
        cells = [fold(bare) for cell in cells if (bare := cell.strip().strip('"').strip())]
        if not cells or line.lstrip().startswith("#"):
            continue
        if len(cells) == 1:
            message, remedy = f"`{cells[0]}` has no translation", "write a word, a tab and an English word"
            raise error(message, remedy, file=source_name(path), line=number)
        translations[cells[0]].update(dict.fromkeys(cell.removeprefix("to ") for cell in cells[1:]))
    return {word: list(english) for word, english in translations.items()}


class Thesaurus:
    """Two English words are 1 / (1 + links) alike, by the shortest is-a path between their first senses.

    The words on offer are the dictionary's, or else those that WordNet's tagged texts use.
    """

    def __init__(self, wordnet: WordNet, dictionary: Translations | None = None) -> None:
        self._wordnet, self._dictionary = wordnet, dictionary
        self._below = cache(self._index)
        self.alike = cache(self._alike)

    def meanings(self, word: str, pos: str | None) -> list[Meaning]:
        """The first sense of each translation, as a noun or verb. With no `pos`, the word's usual one."""
        english = [word] if self._dictionary is None else self._dictionary.get(word, ())
        return [meaning for one in english if (meaning := self._first_sense(one, pos))]

    def _first_sense(self, english: str, wanted: str | None) -> Meaning | None:
        senses = self._wordnet.senses
        kinds = [wanted] if wanted else ["NOUN", "VERB", "ADJ", "ADV"]
        entries = {pos: found for pos in kinds if (found := senses.get(Target(english, pos)))}
        pos = max(entries, key=lambda pos: sum(entry.uses for entry in entries[pos]), default="")
        return (pos, entries[pos][0].offset) if pos in ("NOUN", "VERB") else None

    def _offered(self) -> Iterable[str]:
        if self._dictionary is not None:
            return self._dictionary
        used = (target.word for target, entries in self._wordnet.senses.items() if entries[0].uses)
        return dict.fromkeys(filter(str.isalpha, used))

    def _index(self, pos: str | None) -> dict[tuple[Meaning, int], list[tuple[str, int, int]]]:
        """For a synset and a number of links, the meanings that far below: word, which one, of how many."""
        below = defaultdict(list)
        for word in self._offered():
            meanings = self.meanings(word, pos)
            for at, (kind, offset) in enumerate(meanings):
                for ancestor, links in self._wordnet.ancestors(kind, offset).items():
                    if links <= MOST_LINKS:
                        below[(kind, ancestor), links].append((word, at, len(meanings)))
        return below

    def _alike(self, word: str, pos: str | None) -> dict[str, float]:
        """The words on offer that reach the threshold, each with its mean over all pairs of translations."""
        meanings, below, sums = self.meanings(word, pos), self._below(pos), defaultdict[str, float](float)
        for kind, offset in meanings:
            shortest: dict[tuple[str, int, int], int] = {}
            for ancestor, up in self._wordnet.ancestors(kind, offset).items():
                for down in range(MOST_LINKS - up + 1):
                    for other in below.get(((kind, ancestor), down), ()):
                        shortest[other] = min(up + down, shortest.get(other, MOST_LINKS))
            for (name, _, among), links in shortest.items():
                sums[name] += 1 / (1 + links) / among / len(meanings)
        return {name: similarity for name, similarity in sums.items() if similarity >= THRESHOLD}


def thesaurus_for(language: str, dictionary: PathLike | None) -> Thesaurus:
    if dictionary is None:
        remedy = "give `--dictionary FILE`, with a word and its English translations on each line"
        check_english(language, remedy)
        return Thesaurus(WordNet())
    translations = read_dictionary(dictionary)
    thesaurus = Thesaurus(WordNet(), translations)
    if not any(thesaurus.meanings(word, None) for word in translations):
        remedy = "put each word first on its line, and its English translations after it"
        raise error("the dictionary has no translation that WordNet knows", remedy, file=dictionary)
    return thesaurus


def with_similar_words(
    words: Sequence[Learned], tasks: Sequence[WordTask], header: Header, thesaurus: Thesaurus
) -> list[Learned]:
    """The words with their learned conditions widened by lists of similar words.

    No list holds a word that its feature had in training, so every labelled example is decided as before.
    """
    return [
        _Widener(one, task, header, thesaurus).widened() if any(one.block.conditions()) else one
        for one, task in zip(words, tasks, strict=True)
    ]


class _Widener:
    """Widens one block. A person's own rules and cues stay as they are."""

    def __init__(self, word: Learned, task: WordTask, header: Header, thesaurus: Thesaurus) -> None:
        self._word, self._given, self._thesaurus = word, task.given, thesaurus
        self._analyser, self._scope = header.analyser(), word.block.scope(task.lists)
        self._seen = occurrences([*task.records, *task.unlabelled], self._analyser, header.reach)
        self._leaders = cache(self._find_leaders)
        self._lists: dict[frozenset[str], WordList] = {}  # the new ones, by their words

    def widened(self) -> Learned:
        block, tree = self._word.block, self._word.tree
        rules = tuple(map(self._rule, block.rules))
        cue_lists = tuple(replace(one, cues=tuple(self._cues(one.cues))) for one in block.cue_lists)
        block = replace(block, rules=rules, cue_lists=cue_lists, lists=(*block.lists, *self._lists.values()))
        if tree:
            drawn = [self._rule(rule) if isinstance(rule, Rule) else rule for rule in tree.rules]
            lists = {**tree.lists, **{one.name: one for one in self._lists.values()}}
            tree = replace(tree, rules=drawn, lists=lists)
        return replace(self._word, block=block, tree=tree)

    def _rule(self, rule: Rule) -> Rule:
        return rule if rule in self._given.rules else replace(rule, condition=self._condition(rule.condition))

    def _cues(self, cues: Sequence[Cue]) -> Iterator[Cue]:
        for cue in cues:
            yield cue
            if isinstance(cue.condition, Match) and not any(cue in one.cues for one in self._given.cue_lists):
                yield from (Cue(cue.points, like) for like in self._like(cue.condition))

    def _condition(self, condition: Condition) -> Condition:
        if isinstance(condition, Match):
            return Or((condition, *like)) if (like := list(self._like(condition))) else condition
        if isinstance(condition, Count):
            like = [one for part in condition.parts for one in self._like(part)]
            return replace(condition, parts=tuple(dict.fromkeys([*condition.parts, *like])))
        if isinstance(condition, Not):
            return Not(self._condition(condition.part))
        return replace(condition, parts=tuple(map(self._condition, condition.parts)))

    def _like(self, match: Match) -> Iterator[Match]:
        """The unseen words that follow this condition's words. For `NEAR`, only right beside the target."""
        values = match.values_in(self._scope)
        asked: dict[Feature, frozenset[str]] = {match.feature: values} if match.feature in MATCHED else {}
        if isinstance(match.feature, Near):
            asked = {LEFT: values, RIGHT: values}
        elif isinstance(match.feature, Phrase):
            asked[LEFT] = frozenset(value.removesuffix(f" {TARGET}") for value in values)
            asked[RIGHT] = frozenset(value.removeprefix(f"{TARGET} ") for value in values)
        for feature, known in asked.items():
            if followers := {word: to for word, to in self._leaders(feature).items() if to in known}:
                yield Match(feature, list_name=self._named(followers))

    def _named(self, followers: Mapping[str, str]) -> str:
        """The name of a list of these words, which says what they are like."""
        if (values := frozenset(followers)) not in self._lists:
            known = [word for word, _ in Counter(sorted(followers.values())).most_common()]
            taken = {*self._scope, *(one.name for one in self._lists.values())}
            names = (name_list(f"like_{known[0]}", f"words{n if n > 1 else ''}") for n in count(1))
            name = next(one for one in names if one not in taken)
            about = f"# Not seen in training, but like: {', '.join(known[:MOST_NAMED])}"
            self._lists[values] = WordList(name, values, above=(about + ", ..." * (len(known) > MOST_NAMED),))
        return self._lists[values].name

    def _find_leaders(self, feature: Feature) -> Mapping[str, str]:
        """For each unseen word, the known word most like it; of equals, the commoner, then the first.

        Stop words neither lead nor follow: to WordNet, "a" is an angstrom and "in" an inch.
        """
        known = Counter(sorted(value for one in self._seen for value in feature.values(one)))
        best: dict[str, tuple[float, str]] = {}
        for word in (word for word, _ in known.most_common() if not self._analyser.is_stop_word(word)):
            for other, similarity in self._thesaurus.alike(word, MATCHED[feature]).items():
                if other not in known and similarity > best.get(other, (0.0,))[0]:
                    best[other] = similarity, word
        return {other: word for other, (_, word) in best.items() if not self._analyser.is_stop_word(other)}
