"""What `report --no-text` hides: every word that could be a name or a number from the data."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import PurePath

from rulewsd.evaluation.scores import Scores
from rulewsd.features import NOTHING, TARGET, Slot
from rulewsd.interpreter.engine import Engine
from rulewsd.rules import Block, Condition, Lists, Match, Rule, RuleFile, Target, WordList, matches_in
from rulewsd.rules.model import with_matches
from rulewsd.text import Analyser, Passage

HIDDEN = "[hidden]"
GRAMMAR_TAGS = frozenset({"DET", "ADP", "PRON", "CCONJ", "SCONJ"})  # no name, even with a capital
WORD = re.compile(r"[^\W_]+")


class TextMask:
    """Gives the form in which a page shows each thing that comes from a rule file.

    With no `ordinary` words, it changes nothing. With them, any other value becomes `[hidden N]`, where N
    only tells values apart. `names` may always be shown: the targets, the senses and the kinds of list.
    """

    def __init__(self, ordinary: Collection[str] | None = None, names: Iterable[str] = ()) -> None:
        self.hides = ordinary is not None
        self._ordinary = ordinary or ()
        self._names = {word.lower() for name in names for word in WORD.findall(name)}
        self._hidden: dict[str, str] = {}

    def shows(self, value: str) -> bool:
        """Whether a value of a set or list may stand on the page."""
        if not self.hides or value == NOTHING:
            return True
        tokens = (token for token in value.split(" ") if token != TARGET)
        return all(token in self._ordinary or not WORD.search(token) for token in tokens)

    def _value(self, value: str) -> str:
        return value if self.shows(value) else self._numbered(value, "[hidden {}]")

    def list_name(self, name: str) -> str:
        """A list's name, if it is made of such names and ordinary words."""
        parts = WORD.findall(name.lower())
        if not self.hides or all(part in self._names or part in self._ordinary for part in parts):
            return name
        return self._numbered(f"LIST {name}", "list_{}")

    def rule(self, rule: Rule) -> Rule:
        return replace(rule, condition=with_matches(rule.condition, self._match)) if self.hides else rule

    def apply(self, condition: Condition, lists: Lists) -> tuple[Condition, Lists]:
        """A condition with the lists that it names, ready to be put into words."""
        if not self.hides:
            return condition, lists
        named = (lists[match.list_name] for match in matches_in(condition) if match.list_name)
        return with_matches(condition, self._match), {one.name: one for one in map(self._list, named)}

    def prose(self, text: str) -> str:
        """A text that a person wrote, with only its words in lower case and those known to be harmless."""

        def shown(found: re.Match[str]) -> str:
            word = found[0]
            is_plain = word.isalpha() and word.islower()
            return word if is_plain or word.lower() in self._names or self.shows(word.lower()) else HIDDEN

        return WORD.sub(shown, text) if self.hides else text

    def file_name(self, path: str) -> str:
        return "" if self.hides else PurePath(path).name

    def _list(self, listed: WordList) -> WordList:
        values = tuple(map(self._value, listed.ordered()))
        return WordList(self.list_name(listed.name), frozenset(values), values)

    def _match(self, match: Match) -> Match:
        feature, name = match.feature, match.list_name and self.list_name(match.list_name)
        is_tag = isinstance(feature, Slot) and feature.attribute in ("pos", "shape")
        if is_tag or feature.name == "relation":  # their values are ours, and not the data's
            return replace(match, list_name=name)
        return Match(feature, frozenset(map(self._value, sorted(match.values))), name)

    def _numbered(self, value: str, pattern: str) -> str:
        return self._hidden.setdefault(value, pattern.format(len(self._hidden) + 1))


NO_MASK = TextMask()


def mask_for(
    engine: Engine, targets: Sequence[Target] | None, old: RuleFile | None, scores: Scores, is_training: bool
) -> TextMask:
    """The mask for a page without text. Only the whole of the training text can clear a word."""
    from rulewsd.learning.lists import KINDS  # no other page needs the learner

    def blocks_of(files: Iterable[RuleFile]) -> list[Block]:
        return [file.blocks[one] for file in files for one in targets or file.blocks if one in file.blocks]

    blocks, older = blocks_of(engine.files), blocks_of([old] if old else [])
    names = [name for block in (*blocks, *older) for name in (block.target.word, *block.sense_names())]
    names += [*KINDS.values(), *(f"key{kind}" for kind in KINDS.values())]
    given = {word.target: word.accuracy.total for word in scores.words if is_training}
    has_other_text = any(one.learned for one in older) or any(
        one.learned and (one.learned.unlabelled or one.learned.examples > given.get(one.target, 0))
        for one in blocks
    )
    passages = dict.fromkeys(one.decision.occurrence.passage for one in scores.outcomes)
    return TextMask(() if has_other_text else _ordinary_words(passages, engine.analyser), names)


def _ordinary_words(passages: Collection[Passage], analyser: Analyser) -> set[str]:
    """The words that these texts prove to be no name or number.

    The dictionary has such a word, and not also as a name. Since any word can be someone's name, the texts
    must also have it in lower case, and never with a capital. A text with no capitals at all proves nothing.
    """
    if not analyser.has_dictionary:
        return set()
    plain: set[str] = set()
    doubtful: set[str] = set()
    for passage in passages:
        starts, has_capitals = set(passage.sentence_starts), passage.text != passage.text.lower()
        spellings = zip(passage.tokens, passage.words, passage.lemmas, strict=True)
        for at, (written, word, lemma) in enumerate(spellings):
            if written.isalpha() and written.islower():
                if has_capitals and word not in plain:
                    (doubtful if passage.tag(at) == "NUM" else plain).update((word, lemma))
            elif word not in doubtful and not (at in starts and passage.tag(at) in GRAMMAR_TAGS):
                doubtful.update((word, lemma))
    return {word for word in plain - doubtful if analyser.is_known(word) and not analyser.may_be_name(word)}
