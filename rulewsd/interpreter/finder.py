"""Which tokens of a text are targets, and which blocks get to decide them, in what order."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rulewsd.corpus.record import Record
from rulewsd.features import Occurrence
from rulewsd.interpreter.lexicon import Claim, Lexicon, is_all_words
from rulewsd.rules.model import RuleFile
from rulewsd.text import Analyser, Passage, split
from rulewsd.text.lemmas import ENGLISH
from rulewsd.text.tokens import REMEMBERED_WORDS

COUNTS_AS = {"AUX": "VERB", "PROPN": "NOUN"}
FALLBACK_ORDER = {"NOUN": 0, "VERB": 1, "ADJ": 2, "ADV": 3}  # the commonest first
FUNCTION_TAGS = frozenset({"ADP", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ", "SYM"})
# A dictionary has rare senses for many of these: "a" is an angstrom, "in" an inch, and "can" to preserve.
# fmt: off
FUNCTION_WORDS = frozenset({
    "can", "could", "may", "might", "must", "shall", "should", "will", "would", "a", "an", "the", "this",
    "that", "these", "those", "all", "any", "some", "no", "each", "every", "both", "either", "neither",
    "another", "such", "i", "me", "you", "he", "him", "she", "her", "it", "we", "us", "they", "them", "my",
    "your", "his", "its", "our", "their", "who", "whom", "whose", "which", "what", "there", "when", "where",
    "why", "how", "and", "or", "but", "nor", "if", "as", "than", "so", "while", "though", "because", "not",
    "n't", "'s", "about", "above", "across", "after", "against", "along", "around", "at", "before", "behind",
    "below", "between", "by", "despite", "down", "during", "for", "from", "in", "inside", "into", "like",
    "near", "of", "off", "on", "out", "outside", "over", "past", "per", "plus", "since", "through",
    "throughout", "to", "under", "until", "up", "with", "within", "without", "ca", "wo",
})
# fmt: on

Chain = tuple[Claim, ...]  # each is asked in turn, until one decides


class Found(NamedTuple):
    """A target: the tokens from `first` up to `stop`."""

    first: int
    stop: int
    chain: Chain


class Finder:
    """Finds the targets of layered rule files."""

    def __init__(self, files: Sequence[RuleFile], analyser: Analyser) -> None:
        self.lexicon = Lexicon(files)
        self._analyser = analyser
        self._all_words = list(map(is_all_words, files))
        self.all_words = any(self._all_words)
        self._named = lru_cache(REMEMBERED_WORDS)(self.lexicon.named)
        self._chain = lru_cache(REMEMBERED_WORDS)(self._chain_in_text)

    def find(self, passages: Sequence[Passage]) -> list[list[Found]]:
        """Each passage's targets, from left to right."""
        claimed = [list(self.lexicon.spans(passage)) for passage in passages]
        self._analyser.tag(
            (passage, first)
            for passage, spans in zip(passages, claimed, strict=True)
            for first, _, claims in spans
            if self.all_words or in_doubt(claims)
        )
        return [
            _apart(
                Found(first, stop, chain)
                for first, stop, claims in spans
                if (chain := self._chain(claims, passage.words[first], *passage.tags[first:stop]))
            )
            for passage, spans in zip(passages, claimed, strict=True)
        ]

    def claims_on(self, record: Record, occurrence: Occurrence) -> Chain:
        """The claims on a record's target: those of the word that it names.

        A record may name its word only by marking it. Then the word is found as in running text.
        """
        claims = self._named(record.word)
        if record.pos:
            return tuple(claim for claim in claims if claim.target.pos in (record.pos, None))
        if claims or not _is_marked(record.word, occurrence):
            return tuple(claims)
        place = occurrence.first, occurrence.stop
        return next((span[2] for span in self.lexicon.spans(occurrence.passage) if span[:2] == place), ())

    def _chain_in_text(self, claims: Chain, word: str, *tags: str) -> Chain:
        """For a run of tokens with this first word and these tags."""
        if self.all_words:
            is_function = (
                word in FUNCTION_WORDS if self._analyser.language == ENGLISH else tags[0] in FUNCTION_TAGS
            )
            if is_function or len(tags) > 1:
                claims = tuple(
                    claim
                    for claim in claims
                    if not self._all_words[claim.layer]
                    or _is_meant(claim.target.pos, word, tags, is_function)
                )
        return chain(claims, tags)


def in_doubt(claims: Iterable[Claim]) -> bool:
    """Whether the part of speech has a say in which of these claims comes first."""
    return len({claim.target.pos for claim in claims}) > 1


@lru_cache(REMEMBERED_WORDS)
def chain(claims: Chain, tags: tuple[str, ...]) -> Chain:
    """The claims that suit the tokens' part of speech, in order, and each word once.

    Where none suits, the tagger is taken to be wrong, and the strongest claim's part of speech to be right.
    """
    ranked = sorted(claims, key=_rank)
    suited = [claim for claim in ranked if claim.target.pos in (None, _part_of_speech(tags))]
    once: dict[object, Claim] = {}
    for claim in suited or [claim for claim in ranked if claim.target.pos == ranked[0].target.pos]:
        once.setdefault((claim.target, claim.layer, claim.in_table), claim)
    return tuple(once.values())


def _rank(claim: Claim) -> tuple[object, ...]:
    word, pos = claim.target
    by_pos = FALLBACK_ORDER.get(pos or "", len(FALLBACK_ORDER))
    return claim.in_table, claim.layer, not claim.capitals, pos is None, claim.way, by_pos, word, pos


def _part_of_speech(tags: Sequence[str]) -> str:
    """A phrase is a verb if it starts with one ("give up"), and else what its last word is ("blue chip")."""
    first, last = (COUNTS_AS.get(tag, tag) for tag in (tags[0], tags[-1]))
    return first if first == "VERB" else last


def _is_meant(pos: str | None, word: str, tags: Sequence[str], is_function: bool) -> bool:
    """Whether a dictionary's entry is meant, where it is spelt like a function word or a run of words."""
    if pos is None or not tags[0]:
        return True
    if len(tags) == 1:  # a modal is not the verb of the same spelling, and "class A" holds no angstrom
        is_modal = tags[0] == "AUX" and word != "'s"
        return pos == _part_of_speech(tags) and not is_modal and len(word) > 1
    if pos == "NOUN":  # "the city" is seldom London's
        return not is_function and not {"NOUN", "PROPN"}.isdisjoint(tags)
    return pos != "VERB" or tags[0] == "VERB"


def _is_marked(word: str, occurrence: Occurrence) -> bool:
    passage, target = occurrence.passage, slice(occurrence.first, occurrence.stop)
    return "".join(split(word)) in ("".join(passage.words[target]), "".join(passage.lemmas[target]))


def _apart(candidates: Iterable[Found]) -> list[Found]:
    """Of targets that overlap, keep the earlier file's, then the longest, then the leftmost."""
    kept, taken = [], set[int]()
    for found in sorted(candidates, key=lambda one: (one.chain[0].layer, one.first - one.stop)):
        if taken.isdisjoint(tokens := range(found.first, found.stop)):
            taken.update(tokens)
            kept.append(found)
    return sorted(kept)
