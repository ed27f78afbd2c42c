"""Which tokens of a text are targets, and which blocks get to decide them, in what order."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter

from rulewsd.corpus import Record
from rulewsd.features import Occurrence
from rulewsd.interpreter.lexicon import Candidate, Candidates, Lexicon, Span, is_all_words
from rulewsd.rules.model import RuleFile
from rulewsd.text import Analyser, Passage
from rulewsd.text.lemmas import ENGLISH
from rulewsd.text.tokens import Memo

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

TITLES = frozenset({"mr", "mrs", "ms", "dr"})
BEFORE_DIAGNOSIS = frozenset({"of", "with", "for", "from"})
LONGEST_INITIALS = 3  # letters; an unknown word this short after "MR." is more likely another abbreviation

_MARKUP = re.compile(r"</?[A-Za-z][\w:.-]*+(?:\s[^<>=]{0,200}+=[^<>]{0,2000}+|\s*/?)>")  # not <Chase Bank>
_WIKI_MARKUP = re.compile(  # [[page|words]], whose caption may hold links, or {{template|words}}
    r"\[\[(?:[^\[\]\n]|\[\[[^\[\]\n]{0,1000}+\]\]){1,1000}+\]\]|\{\{[^{}]{1,2000}+\}\}"
)
_DOMAINS = r"(?:com|org|net|edu|gov|info)\b"
_IN_ADDRESS = r'[^\s<>"\u3000-\u9fff\uff00-\uffef]'  # Chinese and Japanese go on after one without a space
_DOTTED = re.compile(rf"\.(?:{_DOMAINS}|(?<=www\.))")
_ADDRESS = re.compile(
    rf"""
      \]\( [^\s()]++ \)  # where a Markdown link leads
    | (?<![\w.+-]) (?:
          (?: [A-Za-z][\w+.-]*+:// | www\. ) {_IN_ADDRESS}++
        | [\w.+-]++ @ [\w-]++ (?: \.[\w-]++ )++
        | (?: [\w-]++ \. )+ {_DOMAINS} (?: [/.]{_IN_ADDRESS}++ )?
      )
    """,
    re.VERBOSE | re.ASCII,
)


class Finder:
    """Finds the targets of layered rule files."""

    def __init__(self, files: Sequence[RuleFile], analyser: Analyser) -> None:
        self.lexicon = Lexicon(files, analyser)
        self.analyser = analyser
        self._all_words = list(map(is_all_words, files))
        self.all_words = any(self._all_words)
        self.named = Memo(self.lexicon.named).__getitem__
        self._ranked_by_tags = Memo(self._rank_by_tags)

    def find(self, passage: Passage) -> list[Span]:
        """The passage's targets, from left to right, each with the words to ask in turn until one decides."""
        spans = self.lexicon.spans(passage)
        if self.all_words:  # most tags are needed, and a sentence at a time is quickest
            words, tags, rank = passage.words, tuple(passage.all_tags()), self._ranked_by_tags
            found = [
                (first, stop, ranked)
                for first, stop, candidates in spans
                if (ranked := rank[candidates, words[first], tags[first:stop]])
            ]
        else:
            found = [
                (first, stop, _rank_at(candidates, passage, first, stop)) for first, stop, candidates in spans
            ]
        if found and self.analyser.version > 1:
            found = self._in_prose(found, passage)
        return _without_overlaps(found)

    def candidates_for(self, record: Record, occurrence: Occurrence) -> Candidates:
        """The words to ask about a record's target, in order: those that it names.

        A record may name its word only by marking it. Then the word is found as in running text.
        """
        candidates, passage = tuple(self.named(record.word)), occurrence.passage
        place = occurrence.first, occurrence.stop
        if record.pos:  # it overrides the tagger's
            return _rank(tuple(one for one in candidates if one.target.pos in (record.pos, None)), record.pos)
        if not candidates and self._is_marked(record.word, occurrence):
            candidates = next((span[2] for span in self.lexicon.spans(passage) if span[:2] == place), ())
        return _rank_at(candidates, passage, *place)

    def _rank_by_tags(self, span: tuple[Candidates, str, tuple[str, ...]]) -> Candidates:
        """A span's candidates in order, less the entries of all-words files that cannot be meant."""
        candidates, word, tags = span
        is_function = (
            word in FUNCTION_WORDS if self.analyser.language == ENGLISH else tags[0] in FUNCTION_TAGS
        )
        if is_function or len(tags) > 1:
            candidates = tuple(
                one
                for one in candidates
                if not self._all_words[one.layer] or _is_meant(one.target.pos, word, tags, is_function)
            )
        return _rank(candidates, _part_of_speech(tags))

    def _in_prose(self, found: list[Span], passage: Passage) -> list[Span]:
        """The targets that stand in no address, markup tag or wiki link, and are no title before a name."""
        text = passage.text
        may_hold_address = "@" in text or "://" in text or "](" in text or _DOTTED.search(text)
        may_hold_wiki = "[[" in text or "{{" in text
        for pattern in (_MARKUP, *[_ADDRESS] * bool(may_hold_address), *[_WIKI_MARKUP] * may_hold_wiki):
            if edges := [edge for match in pattern.finditer(text) for edge in match.span()]:
                found = [one for one in found if not bisect_right(edges, passage.starts[one[0]]) % 2]
        words = passage.words
        if TITLES.isdisjoint(words):
            return found
        return [one for one in found if not (words[one[0]] in TITLES and self._is_title(passage, *one[:2]))]

    def _is_title(self, passage: Passage, title: int, stop: int) -> bool:
        """Whether it is the "MS" of "MS. JONES", and not that of "She has MS. Treatment began"."""
        name = title + 2
        start, end = passage.sentence(title)
        if stop > title + 1 or name >= end or passage.words[title + 1] != ".":
            return False
        written, following, word = passage.tokens[title], passage.tokens[name], passage.words[name]
        if not following[0].isupper() or written.islower():
            return False
        if written.istitle():
            return True
        analyser = self.analyser
        if following.isupper() or title == start:
            is_name = analyser.may_be_name(word) or not analyser.is_known(word)
            return is_name and (len(word) > LONGEST_INITIALS or following.istitle())
        # A capital may also open a sentence, as in "Mild MR. Lasix was given" or "Signs of MS. Echo is due".
        before = passage.lemmas[title - 1]
        if before == "have" or passage.tag(title - 1) in ("ADJ", "DET") or analyser.is_stop_word(word):
            return False
        return analyser.is_name(word) or (analyser.may_be_name(word) and before not in BEFORE_DIAGNOSIS)

    def _is_marked(self, word: str, occurrence: Occurrence) -> bool:
        passage, target = occurrence.passage, slice(occurrence.first, occurrence.stop)
        spellings = "".join(passage.words[target]), "".join(passage.lemmas[target])
        return "".join(self.analyser.split(word)) in spellings


def _rank_at(candidates: Candidates, passage: Passage, first: int, stop: int) -> Candidates:
    """The candidates in order. The tokens are tagged only where that can make a difference."""
    is_in_doubt = len({one.target.pos for one in candidates}) > 1
    return _rank(
        candidates, _part_of_speech(list(map(passage.tag, range(first, stop)))) if is_in_doubt else None
    )


@lru_cache(1 << 12)
def _rank(candidates: Candidates, pos: str | None) -> Candidates:
    """The candidates that suit the tokens' part of speech, in order, and each word once.

    Where none suits, the tagger is taken to be wrong, and the best candidate's part of speech to be right.
    """
    ranked = sorted(candidates, key=_precedence)
    suited = [one for one in ranked if one.target.pos in (None, pos)]
    once: dict[object, Candidate] = {}
    for one in suited or [one for one in ranked if one.target.pos == ranked[0].target.pos]:
        once.setdefault((one.target, one.layer, one.in_table), one)
    return tuple(once.values())


def _precedence(one: Candidate) -> tuple[object, ...]:
    word, pos = one.target
    by_pos = FALLBACK_ORDER.get(pos or "", len(FALLBACK_ORDER))
    return one.in_table, one.layer, not one.is_cased, pos is None, one.priority, by_pos, word, pos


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


def _without_overlaps(targets: list[Span]) -> list[Span]:
    """Of targets that overlap, keep the earlier file's, then the longest, then the leftmost."""
    longer = {token for first, stop, _ in targets if stop > first + 1 for token in range(first, stop)}
    if not longer:
        return targets
    kept, taken = [one for one in targets if one[0] not in longer], set[int]()
    rivals = (one for one in targets if one[0] in longer)
    for first, stop, candidates in sorted(rivals, key=_layer_and_length):
        if taken.isdisjoint(tokens := range(first, stop)):
            taken.update(tokens)
            kept.append((first, stop, candidates))
    return sorted(kept, key=itemgetter(0))


def _layer_and_length(target: Span) -> tuple[int, int]:
    first, stop, candidates = target
    return candidates[0].layer, first - stop
