"""Small edits that give one occurrence the sense it should have, and how to put one into the file's text.

Each edit rests on a content word near the target: it joins a list of the wanted sense, gets a rule of its
own, or leaves the list that misled. Function words and punctuation are accidents of one sentence, so they
are asked about only when no content word will do.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from rulewsd.editing.text_edits import Place, with_changes, with_set, with_word
from rulewsd.errors import RulewsdError, error
from rulewsd.evaluation.changes import Change, Changes, compare, redecide
from rulewsd.evaluation.scores import target_of
from rulewsd.features import TARGET, Feature, Near, Occurrence, Phrase, Slot
from rulewsd.interpreter.decision import Decision
from rulewsd.rules import UNTAGGED, And, Block, Condition, Match, Not, Otherwise, Rule, RuleFile, Target
from rulewsd.rules.loading import parse
from rulewsd.rules.model import matches_in
from rulewsd.rules.spelling import kind_of, quote
from rulewsd.rules.writer import write, write_rule
from rulewsd.text import Analyser

MOST_PROPOSALS = 3
MOST_WORDS = 8  # content words that are tried
CLOSE = 3  # tokens
LONGEST_SIDE = 5  # tokens of a phrase on one side of the target
COMMON = 1e-4  # the share of a language's text from which a word tells little, unless it is a noun
SAFE_ODDS = 3  # fixes for each example broken, at which an edit counts as harmless

_NO_CHANGES = Changes((), 0)


@dataclass(frozen=True)
class Proposal:
    """An edit of the block of `target`, which rests on `word`, or on no content word if that is empty.

    Where `place` is None, `rule` is new and goes just above `before`, or last. Otherwise `rule` stands in the
    block, and the word is added to its list or set at `place`, or removed from it. `effect` is what else the
    edit changes in the data, and `tests` what it changes among the `TEST` lines.
    """

    rule: Rule
    target: Target
    file: str
    word: str
    before: Rule | Otherwise | None = None
    place: Place | None = None
    removes: bool = False
    effect: Changes = _NO_CHANGES
    tests: Changes = _NO_CHANGES

    @property
    def text(self) -> str:
        """The rule that is added or whose words change, as it will read."""
        match = self._set
        return write_rule(with_set(self.rule, match, self.word, self.removes) if match else self.rule)

    @property
    def _set(self) -> Match | None:
        """The condition whose set changes, if the edit is of that kind."""
        return list(matches_in(self.rule.condition))[self.place[1]] if isinstance(self.place, tuple) else None

    @property
    def failed_tests(self) -> list[Change]:
        """The `TEST` lines that the edit would change, and not for the better."""
        unfixed = (one for one in self.tests.changes if one.kind != "fixed")
        return [one for one in unfixed if one.senses[1] or one.decision.record.senses]

    @property
    def description(self) -> str:
        """The edit in plain words."""
        if self.place is None:
            add = "Add" if self.word else "No word nearby tells the sense, so add"
            return f"{add} this rule" + (f" just above line {self.before.line}" if self.before else "")
        edit = f"Remove {quote(self.word)} from" if self.removes else f"Add {quote(self.word)} to"
        if self._set:
            return f"{edit} the {self._set.feature.name.split()[0]} set of the rule at line {self.rule.line}"
        return f"{edit} the list {self.place}, which line {self.rule.line} uses"

    def edited(self, rules: RuleFile) -> RuleFile:
        """The rules with this edit made. They may have been edited since it was proposed."""
        block = rules.blocks.get(self.target) or Block(self.target)
        statements = [*block.rules, block.otherwise]
        anchor = self.before if self.place is None else self.rule
        if anchor not in statements:
            message = f"the rules of `{self.target}` have changed since this edit was proposed"
            raise error(message, "ask for a new proposal", file=self.file, line=block.line)
        at = statements.index(anchor)
        if self.place is None:
            return rules.with_block(replace(block, rules=(*block.rules[:at], self.rule, *block.rules[at:])))
        place = self.place if isinstance(self.place, str) else (block.rules[at].line, self.place[1])
        return with_word(rules, self.target, place, self.word, self.removes)


def gets(decision: Decision, sense: str) -> bool:
    """Whether the decision is for this sense, which may be UNTAGGED."""
    return (decision.sense or UNTAGGED) == sense


def apply(proposal: Proposal, text: str) -> str:
    """The text of the rule file with the edit in it. Every other statement stays as it is."""
    rules = parse(text, proposal.file)
    return with_changes(text, rules, proposal.edited(rules), proposal.target)


def propose(
    decision: Decision,
    sense: str,
    data: Iterable[Decision] = (),
    tests: Iterable[Decision] = (),
    layers: Sequence[RuleFile] = (),
) -> list[Proposal]:
    """Up to three edits, the most meaningful first. A harmful one is offered only if there is no other.

    `data` and `tests` are decided by the same `layers` as `decision`. There is no proposal where the sense is
    right already, or no file knows the word.
    """
    rules = decision.rules
    if rules is None or gets(decision, sense):
        return []
    others, tested = _OtherOccurrences(data, decision), _OtherOccurrences(tests, decision)
    words = _content_words(decision.occurrence, rules.header.analyser(), others, sense)
    edits = _CandidateEdits(decision, sense, rules)

    def tried(one: Proposal) -> Proposal | None:
        """The edit with all its effects, or None if it does not give the sense."""
        edited = one.edited(rules)
        files = [edited if file is rules else file for file in layers or [rules]]
        if not (gets(redecide([decision], files)[0], sense) and _can_be_written(one, edited)):
            return None
        word = _context_word(one)
        return replace(one, effect=others.changes(word, files), tests=tested.changes(word, files))

    harmful: list[Proposal] = []
    for candidates, enough in (
        (edits.meaningful(words), MOST_PROPOSALS),
        (edits.pairs(words), MOST_PROPOSALS),
        (edits.last_resorts(), 1),
    ):
        harmless, rejected = _first_harmless(candidates, tried, enough)
        if harmless:
            return harmless
        harmful += rejected
    return sorted(harmful, key=_harm)[:MOST_PROPOSALS]


def _first_harmless(
    candidates: Iterable[Proposal], tried: Callable[[Proposal], Proposal | None], enough: int
) -> tuple[list[Proposal], list[Proposal]]:
    """The first edits that work and do no harm, and the harmful ones that were met on the way."""
    harmless: dict[tuple[str, bool], Proposal] = {}  # for each word, one new rule and one change of a list
    harmful = []
    for candidate in candidates:
        kind = _context_word(candidate), candidate.place is None
        if kind in harmless or not (proposal := tried(candidate)):
            continue
        if any(_harm(proposal)):
            harmful.append(proposal)
        else:
            harmless[kind] = proposal
        if len(harmless) == enough:
            break
    return list(harmless.values()), harmful


def _context_word(proposal: Proposal) -> str:
    """The word that an edit rests on or, if that is a phrase, its first word but the target."""
    return next((token for token in proposal.word.split() if token != TARGET), "")


def _harm(proposal: Proposal) -> tuple[int, int]:
    """The tests that an edit breaks, and the examples, beyond those that its fixes make up for."""
    effect = proposal.effect
    return len(proposal.failed_tests), max(0, effect.count("broken") - effect.count("fixed") // SAFE_ODDS)


def _can_be_written(proposal: Proposal, rules: RuleFile) -> bool:
    """Whether the edited block passes the checks for values that no text can match."""
    block = rules.blocks[proposal.target]
    lists = {name: rules.lists[name] for name in block.list_names() if name in rules.lists}
    try:
        parse(write(RuleFile(rules.header, lists, {block.target: block})))
    except RulewsdError:
        return False
    return True


class _OtherOccurrences:
    """The word's other occurrences. An edit can change only those that have its word in their context."""

    def __init__(self, decisions: Iterable[Decision], own: Decision) -> None:
        self._count = 0
        self._holding: dict[str, list[Decision]] = defaultdict(list)
        wanted = {*Near().values(own.occurrence), ""}
        for one in decisions:
            is_own = (one.record.text, one.record.start) == (own.record.text, own.record.start)
            if not is_own and target_of(one).word.lower() == target_of(own).word.lower():
                self._count += 1
                for word in wanted.intersection({*Near().values(one.occurrence), ""}):
                    self._holding[word].append(one)

    def favour(self, word: str, sense: str) -> bool:
        """Whether the labelled occurrences with this word speak clearly for the sense."""
        agreeing = [sense in one.record.gold for one in self._holding[word] if one.record.gold]
        return sum(agreeing) > max(1, SAFE_ODDS * agreeing.count(False))

    def changes(self, word: str, files: Sequence[RuleFile]) -> Changes:
        """What edited files change among the occurrences with this word, or among all if it is empty."""
        touched = self._holding[word]
        return Changes(compare(touched, redecide(touched, files)).changes if touched else (), self._count)


def _distance(occurrence: Occurrence, token: int) -> int:
    return token - occurrence.first if token < occurrence.first else token - occurrence.stop + 1


def _frequencies(language: str) -> dict[str, float]:
    """Each frequent word's share of a language's text; none for a language that wordfreq lacks."""
    import wordfreq

    is_listed = language in wordfreq.available_languages("small")
    return wordfreq.get_frequency_dict(language, "small") if is_listed else {}


def _content_words(
    occurrence: Occurrence, analyser: Analyser, data: _OtherOccurrences, sense: str
) -> list[int]:
    """The tokens to try, best first: neighbours, those that the data favours, nouns, and then the rarest.

    Names and words outside the dictionary seldom recur, so they come after the others. Last come numbers and
    common words, which stand near every sense.
    """
    words, lemmas = occurrence.passage.words, occurrence.passage.lemmas
    frequencies = _frequencies(analyser.language)

    def rank(token: int) -> tuple[float, ...]:
        tag, frequency = occurrence.passage.tag(token), frequencies.get(lemmas[token], 0)
        is_vague = tag == "NUM" or (tag != "NOUN" and frequency >= COMMON)
        is_favoured = data.favour(lemmas[token], sense)
        distance, is_outside = abs(_distance(occurrence, token)), token not in occurrence.sentence
        is_rare = analyser.is_name(words[token]) or not analyser.is_known(words[token])
        return (
            is_vague and not is_favoured,
            distance > 1 or is_outside,
            not is_favoured,
            is_outside,
            is_rare,
            tag != "NOUN",
            frequency,
            distance,
        )

    best: dict[str, int] = {}
    for token in sorted(Near().tokens(occurrence), key=rank):
        is_target = lemmas[token] in lemmas[occurrence.first : occurrence.stop]
        if words[token].isalpha() and not analyser.is_stop_word(words[token]) and not is_target:
            best.setdefault(lemmas[token], token)
    return list(best.values())[:MOST_WORDS]


class _CandidateEdits:
    """Edits that may give an occurrence the sense. Whether one does is for the interpreter to say."""

    def __init__(self, decision: Decision, sense: str, rules: RuleFile) -> None:
        self._occurrence, self._sense = decision.occurrence, sense
        self._block = decision.block or Block(_first_sense_target(decision, rules))
        self._lists = self._block.scope(rules.lists)
        self._proposal = partial(Proposal, target=self._block.target, file=rules.path)
        deciding = decision.verdict.statement if decision.verdict else None
        # A new rule stands as low as it can and still decide.
        self._before = deciding if isinstance(deciding, Rule) else self._block.otherwise

    def meaningful(self, tokens: Sequence[int]) -> Iterator[Proposal]:
        """Edits that name content words: the best word's, then any removal, then the other words'."""
        for at, token in enumerate(tokens):
            yield from self._additions(token)
            yield from self._new_rules(token)
            yield from () if at else self._removals()
        yield from () if tokens else self._removals()

    def pairs(self, tokens: Sequence[int]) -> Iterator[Proposal]:
        """Rules that ask for the best word together with another, for where no word will do alone."""
        lemmas = [self._occurrence.passage.lemmas[token] for token in tokens]
        for word in lemmas[1:]:
            yield self._new_rule(And((_match(Near(), lemmas[0]), _match(Near(), word))), word)

    def last_resorts(self) -> Iterator[Proposal]:
        """One ever longer phrase after another, and the two neighbouring tokens, whatever they are."""
        occurrence = self._occurrence
        words, sentence = occurrence.passage.words, occurrence.sentence
        for side in range(1, LONGEST_SIDE + 1):
            before = words[max(sentence.start, occurrence.first - side) : occurrence.first]
            after = words[occurrence.stop : min(sentence.stop, occurrence.stop + side)]
            if side in (len(before), len(after)):
                yield self._new_rule(_match(Phrase(), " ".join([*before, TARGET, *after])), "")
        slots = (Slot("word", offset) for offset in (-1, +1))
        yield self._new_rule(And(tuple(_match(slot, *slot.values(occurrence)) for slot in slots)), "")

    def _new_rule(self, condition: Condition, word: str) -> Proposal:
        return self._proposal(Rule(condition, self._sense), word=word, before=self._before)

    def _new_rules(self, token: int) -> Iterator[Proposal]:
        """From the widest rule that a reader would believe to the narrowest."""
        lemma, distance = self._occurrence.passage.lemmas[token], _distance(self._occurrence, token)
        features: list[Feature] = [] if abs(distance) == 1 else [Near()]
        if abs(distance) <= CLOSE and token in self._occurrence.sentence:
            features.append(Slot("lemma", distance) if abs(distance) == 1 else Near(CLOSE))
        yield from (self._new_rule(_match(feature, lemma), lemma) for feature in features)

    def _additions(self, token: int) -> Iterator[Proposal]:
        """The word in a list of the sense's rules, first in those that look at the fewest tokens."""
        found: dict[Place, tuple[int, Proposal]] = {}
        for rule in (rule for rule in self._block.rules if rule.sense == self._sense):
            for place, match in _wanted_words(rule):
                word, breadth = self._as_value(match.feature, token)
                if word and word not in match.values_in(self._lists):
                    found.setdefault(place, (breadth, self._proposal(rule, word=word, place=place)))
        yield from (proposal for _, proposal in sorted(found.values(), key=lambda pair: pair[0]))

    def _as_value(self, feature: Feature, token: int) -> tuple[str, int]:
        """The value by which a feature would find the token, if any, and how many tokens it looks at."""
        passage = self._occurrence.passage
        is_form = isinstance(feature, Slot) and feature.attribute == "word"
        word = (passage.words if is_form else passage.lemmas)[token]
        if isinstance(feature, Phrase):
            phrases = {-1: f"{word} {TARGET}", +1: f"{TARGET} {word}"}
            return phrases.get(_distance(self._occurrence, token), ""), 1
        looked_at = feature.tokens(self._occurrence) if passage.parse or feature.needs != "parse" else ()
        return word if token in looked_at else "", len(looked_at)

    def _removals(self) -> Iterator[Proposal]:
        """A word that made the wrong rule match, taken from a list that has others."""
        if not isinstance(rule := self._before, Rule):
            return
        for place, match in _wanted_words(rule):
            values = match.values_in(self._lists)
            for word in sorted(values) if len(values) > 1 else ():
                if match.feature.locate(self._occurrence, word):
                    yield self._proposal(rule, word=word, place=place, removes=True)


def _match(feature: Feature, value: str) -> Match:
    return Match(feature, frozenset({value}))


def _wanted_words(rule: Rule) -> Iterator[tuple[Place, Match]]:
    """The lists and sets of context words that speak for a rule, with their places."""
    for index, (match, is_negated) in enumerate(_signed_matches(rule.condition)):
        feature = match.feature
        reads_target = isinstance(feature, Slot) and not feature.offset
        reads_words = isinstance(feature, Near | Phrase) or kind_of(feature) == "token"
        if reads_words and not (reads_target or is_negated) and (match.list_name or rule.line):
            yield match.list_name or (rule.line, index), match


def _signed_matches(condition: Condition, is_negated: bool = False) -> list[tuple[Match, bool]]:
    """The single conditions from left to right, and whether each stands under a NOT."""
    if isinstance(condition, Match):
        return [(condition, is_negated)]
    is_negated = is_negated or isinstance(condition, Not)
    return [pair for part in condition.parts for pair in _signed_matches(part, is_negated)]


def _first_sense_target(decision: Decision, rules: RuleFile) -> Target:
    assert decision.verdict, "a file that knows a word has a block for it, or its first sense"
    word, sense = decision.word.lower(), decision.verdict.sense
    alike = [target for target, first in rules.first_senses.items() if first == sense]
    return min(alike, key=lambda target: (target.word.lower() != word, target.pos != decision.record.pos))
