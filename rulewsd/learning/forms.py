"""Which spellings a learned block tags: those in its examples, and the inflections that fit them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from rulewsd.corpus import Record
from rulewsd.corpus.targets import covers
from rulewsd.interpreter.finder import COUNTS_AS
from rulewsd.interpreter.lexicon import ALL_WORDS
from rulewsd.interpreter.occurrences import occurrences
from rulewsd.rules.model import Forms, Target
from rulewsd.text import Analyser

ODD_SHARE = 0.05  # a spelling unlike its word, and rarer than this, is a slip or comes of wrong offsets
FEW_EXAMPLES = 20  # among fewer, an inflection may well be missing by chance


def learned_forms(records: Mapping[Target, Sequence[Record]], analyser: Analyser) -> dict[Target, Forms]:
    """The `FORMS` or `ONLY FORMS` statement for each word.

    An all-words file limits no word's forms, since there the tagger chooses between a noun and a verb.
    """
    seen, all_words = _spellings(records, analyser), len(records) >= ALL_WORDS
    forms = {}
    for target, own in records.items():
        if not all_words and (fitting := _inflections(target, seen[target], own, analyser)):
            forms[target] = Forms(frozenset(seen[target] | fitting), only=True)
        else:
            forms[target] = Forms(frozenset(seen[target] if seen[target] != {target.word} else ()))
    return forms


def _spellings(records: Mapping[Target, Sequence[Record]], analyser: Analyser) -> dict[Target, set[str]]:
    """The spellings in each word's examples.

    One that two words share, as "year" and "years" do in WordNet, goes to the word that has it more often.
    """
    owners: dict[tuple[str, str | None], dict[Target, int]] = defaultdict(dict)
    for target, own in records.items():
        word, by_case = target.word, target.word != target.word.lower()
        for form, count in Counter([record.form for record in own]).items():
            is_common = form == word or count > max(1, ODD_SHARE * len(own))
            if is_common or _is_plausible(form, word, analyser.language):
                spelling = " ".join((form if by_case else analyser.fold(form)).split())
                counts = owners[spelling, target.pos]
                counts[target] = counts.get(target, 0) + count
    seen = defaultdict(set)
    for (spelling, _), counts in owners.items():
        seen[max(sorted(counts), key=counts.__getitem__)].add(spelling)
    return seen


def _is_plausible(form: str, word: str, language: str) -> bool:
    """Whether a rare spelling is a form of the word. One "map" among many `MAP` is not."""
    keeps_capitals = sum(map(str.isupper, form)) >= sum(map(str.isupper, word))
    return keeps_capitals and covers(form, 0, len(form), word, language)


def _inflections(target: Target, seen: set[str], records: Sequence[Record], analyser: Analyser) -> set[str]:
    """The word and those of its inflections that fit the examples; nothing where that cannot be told.

    The word gets the inflections of a part of speech if its examples have any of them. Otherwise the examples
    may have been chosen by spelling, as those of "lead" are for its readings, and the rules would not hold
    for "leads". It then gets them only if the examples are few, and all senses have that part of speech.
    """
    word = target.word
    if analyser.version == 1 or not (word.isalpha() and word.islower()):
        return set()
    if analyser.inflections(word, "NOUN") is None:
        return set()

    def inflected(pos: str) -> set[str]:
        return {word, *(analyser.inflections(word, pos) or ())}

    is_few = len(records) < FEW_EXAMPLES
    if target.pos:
        return inflected(target.pos) if is_few or seen - {word} else {word}
    shared = _shared_part_of_speech(records, analyser) if is_few else None
    fitting = inflected(shared) if shared else {word}
    for pos in ("VERB", "ADJ"):
        if not seen.isdisjoint(inflected(pos) - inflected("NOUN")):
            fitting |= inflected(pos)
    return fitting


def _shared_part_of_speech(records: Sequence[Record], analyser: Analyser) -> str | None:
    """The commonest part of speech in each sense's examples, if that is the same for all senses."""
    tags: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for record, one in zip(records, occurrences(records, analyser), strict=True):
        tag = one.passage.tag(one.first)
        tags[record.senses[:1]][COUNTS_AS.get(tag, tag)] += 1
    commonest = {counts.most_common(1)[0][0] for counts in tags.values()}
    return commonest.pop() if len(commonest) == 1 else None
