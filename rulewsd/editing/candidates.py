"""Conditions that are true of an occurrence and could serve as a rule for it, the narrowest first."""

from itertools import chain

from rulewsd.features import NOTHING, TARGET, Feature, Near, Occurrence, Phrase, Slot
from rulewsd.interpreter.finder import FUNCTION_WORDS
from rulewsd.rules.model import And, Condition, Match
from rulewsd.text.lemmas import ENGLISH

NEAREST_WORDS = 8  # content words that are tried as evidence
CLOSE = 3  # tokens
LONGEST_SIDE = 5  # tokens of a phrase on one side of the target
SHORTEST_CONTENT_WORD = 3  # letters, in a language whose function words are not listed
LIGHT_VERBS = frozenset({"be", "have", "do"})


def candidates(occurrence: Occurrence, language: str) -> list[Condition]:
    """Each names a word with a meaning of its own, where there is one: "the _ of" is no evidence.

    The last are ever longer phrases, for when nothing sensible leaves the other examples alone.
    """
    passage, first, stop = occurrence.passage, occurrence.first, occurrence.stop

    def distance(token: int) -> int:
        return token - first if token < first else token - stop + 1

    around = sorted(Near().tokens(occurrence), key=lambda t: (t not in occurrence.sentence, abs(distance(t))))
    content = [t for t in around if _is_content(passage.words[t], passage.lemmas[t], language)]
    content = content[:NEAREST_WORDS]
    held = {distance(token) for token in content}
    short = sorted([(1, 1), (2, 0), (0, 2)], key=lambda s: -len(held.intersection(range(-s[0], s[1] + 1))))
    phrases = [_phrase(occurrence, *s) for s in short if held.intersection(range(-s[0], s[1] + 1))]
    slots = {at: _slot(occurrence, at) for at in (-1, +1)}
    neighbours = [slot for at, slot in slots.items() if at in held]
    apart = [token for token in content if abs(distance(token)) > 1]
    near = [_match(Near(), passage.lemmas[token]) for token in apart]
    close = [_match(Near(CLOSE), passage.lemmas[t]) for t in apart if abs(distance(t)) <= CLOSE]
    word_pairs = [And((a, b)) for at, a in enumerate(near) for b in near[at + 1 :] if a != b]
    slot_pairs = [And((slot, word)) for word in near for slot in slots.values() if NOTHING not in slot.values]
    longer = (_phrase(occurrence, side, side) for side in range(1, LONGEST_SIDE + 1))
    found = chain(
        phrases, slot_pairs, word_pairs, neighbours, close, near, longer, [And(tuple(slots.values()))]
    )
    return list(dict.fromkeys(filter(None, found)))


def _is_content(word: str, lemma: str, language: str) -> bool:
    if not any(map(str.isalpha, word)):
        return False
    if language == ENGLISH:
        return word not in FUNCTION_WORDS and lemma not in LIGHT_VERBS and len(word) > 1
    return len(word) >= SHORTEST_CONTENT_WORD or word.lower() == word.upper()


def _match(feature: Feature, value: str) -> Match:
    return Match(feature, frozenset({value}))


def _slot(occurrence: Occurrence, offset: int) -> Match:
    feature = Slot("word", offset)
    (word,) = occurrence.values(feature)
    return _match(feature, word)


def _phrase(occurrence: Occurrence, left: int, right: int) -> Match | None:
    """So many words on each side, or as many as the sentence has."""
    words, sentence = occurrence.passage.words, occurrence.sentence
    before = words[max(sentence.start, occurrence.first - left) : occurrence.first]
    after = words[occurrence.stop : min(sentence.stop, occurrence.stop + right)]
    return _match(Phrase(), " ".join([*before, TARGET, *after])) if before or after else None
