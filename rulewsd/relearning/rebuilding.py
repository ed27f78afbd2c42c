"""A newly learned block with the person's work put back in: their rules, words and comments."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from rulewsd.corpus import Record
from rulewsd.editing.testing import records_of_tests
from rulewsd.features import Occurrence, lacking
from rulewsd.interpreter.decider import Decider
from rulewsd.interpreter.occurrences import occurrences
from rulewsd.learning.dataset import WordTask
from rulewsd.relearning.differences import counterparts, paired
from rulewsd.relearning.earlier import EarlierBlock, cues_with, parts_of
from rulewsd.relearning.merge import carry_comments, interleaved, orphaned, with_comments
from rulewsd.rules import And, Block, Condition, Count, CueList, Match, Rule, RuleFile, Sense, WordList
from rulewsd.rules.checks import implies
from rulewsd.rules.fingerprints import Kind
from rulewsd.rules.hashing import BlockItem, CueValue, ListWord, cue_values, word_hash
from rulewsd.rules.model import asked_for, with_matches

Named = TypeVar("Named", Sense, WordList)


class DecidedCases(NamedTuple):
    """How a block decides the examples, which are given by their places."""

    cases: list[set[int]]  # those that each rule decides, and last those that are left to the OTHERWISE
    right: set[int]


@dataclass(frozen=True)
class TrainingRecords:
    """A word's labelled records. They are analysed only if a block has to be tried on them."""

    records: Sequence[Record]
    rules: RuleFile  # the earlier file, for its header and its shared lists

    @cached_property
    def occurrences(self) -> list[Occurrence]:
        return occurrences(self.records, self.rules.header.analyser(), self.rules.header.reach)

    def can_answer(self, block: Block) -> bool:
        """Whether they have the tags or the parse that a block asks about."""
        needs = block.needs() & lacking(self.rules.header.analyser())
        return not needs or all(
            one.passage.parse if "parse" in needs else one.passage.tags[one.first] for one in self.occurrences
        )

    def outcomes(self, block: Block) -> DecidedCases:
        places = {id(rule): at for at, rule in reversed(list(enumerate(block.rules)))}
        found = DecidedCases([set() for _ in range(len(block.rules) + 1)], set())
        for case, verdict in enumerate(map(Decider(block, self.rules.lists).decide, self.occurrences)):
            found.cases[places.get(id(verdict and verdict.statement), -1)].add(case)
            if verdict and verdict.sense in self.records[case].gold:
                found.right.add(case)
        return found


class Rebuilder:
    """Makes `block` from the learner's block and the earlier one. `own` is all in it that is the person's."""

    def __init__(self, old: EarlierBlock, task: WordTask, fresh: Block, examples: TrainingRecords) -> None:
        self._old, self._task, self._fresh, self._examples = old, task, fresh, examples
        self._fixed = {*old.edits.own, *old.edits.moved}
        self.own = set(old.edits.own)
        learned = list(old.learned_lists.values())
        # The name under which each list was learned again. It changes where its sense was renamed.
        places = paired(learned, fresh.lists, lambda one: old.edits.hasher.list_key(one.name))
        self._new_names = {learned[at].name: fresh.lists[place].name for at, place in places.items()}
        # Every list that a rule may name.
        self._lists = {one.name: one for one in old.block.lists}
        own_lists = self._lists.keys() - old.learned_lists.keys()
        self._lists |= {one.name: self._merged_list(one) for one in fresh.lists if one.name not in own_lists}
        self._rules = self._ordered_rules()
        self._restore_irreplaceable_rules()
        for one in learned:
            self._restore_rules_for(one.name, old.own_words(one))
        self.block = self._assembled()

    def _merged_list(self, new: WordList) -> WordList:
        """A new list with the person's words, and without those that they deleted from it.

        The learner may offer a deleted word where a cue still has it.
        """
        old = self._old
        earlier = next((one for one in old.block.lists if self._new_names.get(one.name) == new.name), None)
        head = old.edits.hasher.list_heads(old.block if earlier else self._fresh)[(earlier or new).name]
        deleted, earlier = old.deleted_words(Kind.LIST, head=head), earlier or WordList(new.name, frozenset())
        allowed = [one for one in new.ordered() if one in earlier.values or word_hash(one) not in deleted]
        self.own.update(ListWord(new.name, word) for word in old.own_words(earlier))
        values = old.own_words(earlier).union(allowed) or earlier.values
        order = tuple(one for one in interleaved(allowed, earlier.ordered()) if one in values)
        staying = [one for one in earlier.ordered() if one in values]
        breaks = earlier.breaks if staying == [one for one in order if one in earlier.values] else ()
        return replace(new, values=values, order=order, borrowed=new.borrowed & values, breaks=breaks)

    def _ordered_rules(self) -> list[Rule]:
        """Down to the person's last rule the earlier order holds, and new rules go below it.

        A learned rule up there stays, learned again or not, if it decides a case that theirs would take.
        """
        earlier, learned = self._old.block, self._fresh.rules[len(self._task.given.rules) :]
        last = max((at for at, rule in enumerate(earlier.rules) if rule in self._fixed), default=-1)
        head = replace(earlier, rules=earlier.rules[: last + 1], otherwise=None, cue_lists=())
        staying = {at for at, rule in enumerate(head.rules) if rule in self._fixed or rule in learned}
        if len(staying) < len(head.rules) and self._examples.can_answer(head):
            theirs = replace(head, rules=tuple(rule for rule in head.rules if rule in self._fixed))
            for examples in (self._examples, self._tests()):
                missed, (*decided, _) = examples.outcomes(theirs).cases[-1], examples.outcomes(head).cases
                staying.update(at for at, cases in enumerate(decided) if cases - missed)
        kept = [head.rules[at] for at in sorted(staying)]
        return kept + [rule for rule in learned if rule not in kept]

    def _tests(self) -> TrainingRecords:
        """The block's tests, unless it asks what raw text cannot answer."""
        block, rules = self._old.block, self._examples.rules
        is_lacking = block.needs() & lacking(rules.header.analyser())
        return TrainingRecords([] if is_lacking else records_of_tests([block], rules)[0], rules)

    def _restore_irreplaceable_rules(self) -> None:
        """Puts back the earlier rules of any sense for which a deletion left the learner none to give."""
        given = {rule.sense for rule in self._fresh.deciding()}
        ruleless = set(self._fresh.sense_names()) - given
        for at, rule in enumerate(self._old.block.rules):
            if rule.sense in ruleless and rule not in self._rules and self._old.echoes_deleted_rule(rule):
                self._rules.insert(self._best_place(rule, self._first_place(at)), rule)

    def _restore_rules_for(self, name: str, words: frozenset[str]) -> None:
        """Puts back any earlier rule without which the person's words in this list would count less.

        Where one such word was enough, the rule comes back for those words alone, as the person's own.
        """

        def renamed(match: Match) -> Match:
            new_name = self._new_names.get(match.list_name or "", match.list_name)
            return replace(match, list_name=new_name)

        for at, rule in enumerate(self._old.block.rules if words else ()):
            match = next((one for one in asked_for(rule.condition) if one.list_name == name), None)
            again = Rule(with_matches(rule.condition, renamed), rule.sense)
            if not match or rule in self._rules or again in self._rules:
                continue
            least, first = min(_counts(rule.condition, match), default=2), self._first_place(at)
            others = (one.condition for one in self._rules if one.sense == rule.sense)
            counts = (_counts(one, renamed(match)) for one in others if not isinstance(one, And))
            if any(count <= least for its in counts for count in its):
                continue
            if least > 1:
                self._rules.insert(self._best_place(rule, first), rule)
            elif (own := Rule(_for_words(rule.condition, match, words), rule.sense)) not in self._rules:
                self._rules.insert(min(self._best_place(own, first), max(first, at)), own)
                self.own.add(own)

    def _first_place(self, at: int) -> int:
        """The first place below the person's rules that stood above this place of the earlier block."""
        above = self._fixed.intersection(self._old.block.rules[:at])
        return max((place for place, one in enumerate(self._rules, 1) if one in above), default=0)

    def _best_place(self, rule: Rule, first: int) -> int:
        """The highest place from `first` on at which a further rule does least harm on the examples."""
        block = replace(self._fresh, rules=tuple(self._rules), lists=tuple(self._lists.values()))
        now, alone = self._examples.outcomes(block), self._examples.outcomes(replace(block, rules=(rule,)))
        taken = [cases & alone.cases[0] for cases in now.cases]
        gains = [len(cases & alone.right) - len(cases & now.right) for cases in taken]
        return max(range(first, len(gains)), key=lambda at: sum(gains[at:]))

    def _assembled(self) -> Block:
        """The block, with the earlier comments, and without any learned rule that is never reached."""
        earlier, fresh = self._old.block, self._fresh
        scope = {**self._task.lists, **self._lists}
        rules = [
            rule
            for at, rule in enumerate(self._rules)
            if rule in self._fixed
            or rule in self.own
            or not any(implies(rule.condition, above.condition, scope) for above in self._rules[:at])
        ]
        places = paired(earlier.rules, rules, self._old.edits.hasher.rule)
        commented, waiting = carry_comments(earlier.rules, rules, places)
        cue_lists, after_cues = self._cue_lists()
        if otherwise := None if self._old.has_deleted_otherwise else fresh.otherwise:
            if cue_lists and otherwise not in self._fixed:
                otherwise = replace(otherwise, cues=True)
            otherwise, waiting = with_comments(otherwise, earlier.otherwise, waiting), []
        senses = in_earlier_order(earlier.senses, fresh.senses, fresh.senses)
        lists = in_earlier_order(earlier.lists, fresh.lists, self._lists.values())
        block = replace(fresh, senses=senses, rules=commented, otherwise=otherwise, cue_lists=cue_lists)
        block = with_needed_lists(replace(block, lists=lists), self._old, self.own - self._old.edits.own)
        return replace(block, below=(*waiting, *after_cues, *block.below))

    def _cue_lists(self) -> tuple[tuple[CueList, ...], list[str]]:
        """The learner's cues and the person's, in the earlier order, and any comments left over."""
        standing = {(one.sense, one.condition) for one in cue_values(self._old.block)}

        def is_allowed(cue: CueValue) -> bool:
            """False for a deleted cue, which the learner may offer where a list still has its word."""
            statement, hashes = self._old.edits.hasher.cue(cue)
            deleted = self._old.deleted_words(Kind.CUES, sense=statement.sense)
            return (cue.sense, cue.condition) in standing or hashes[0] not in deleted

        earlier = {one.sense: one for one in self._old.block.cue_lists}
        new = {one.sense: one for one in (*self._task.given.cue_lists, *self._fresh.cue_lists)}
        lists, waiting = [], list[str]()
        for sense in interleaved(earlier, new):
            old, offered = (one.get(sense, CueList(sense)) for one in (earlier, new))
            allowed = cues_with(offered, is_allowed).cues
            cues = [replace(one, above=(), beside="", inside=()) for one in allowed]
            places = counterparts(old.cues, cues)
            commented, left = carry_comments(old.cues, cues, places)
            order = interleaved((places[at] for at in sorted(places)), range(len(cues)))
            if cues:
                ordered = tuple(commented[at] for at in order)
                lists.append(with_comments(replace(old, cues=ordered), old, waiting))
            waiting = left if cues else [*waiting, *orphaned(old), *left]
        return tuple(lists), waiting


def in_earlier_order(old: Iterable[Named], new: Iterable[Named], kept: Iterable[Named]) -> tuple[Named, ...]:
    """The kept senses or lists, in the order that their names have among the old, or else among the new."""
    by_name = {one.name: one for one in kept}
    names = interleaved((one.name for one in old), (one.name for one in new))
    return tuple(by_name[name] for name in names if name in by_name)


def with_needed_lists(block: Block, old: EarlierBlock, gained: Collection[BlockItem] = ()) -> Block:
    """The block with only the lists that it names, but with all of the person's words and comments.

    `gained` are the list words and rules that have just taken over words of theirs from another list.
    """
    named, earlier = block.list_names(), old.block.lists
    elsewhere = {one.value for one in gained if isinstance(one, ListWord) and one.name in named}
    for rule in (one for one in gained if isinstance(one, Rule)):
        elsewhere.update(*(match.values for match in asked_for(rule.condition)))
    kept = []
    for one in block.lists:
        if one.name in named or one in old.edits.own:
            kept.append(one)
        elif old.own_words(one) - elsewhere:
            kept.append(replace(one, values=old.own_words(one)))
    places = paired(earlier, kept, lambda one: old.edits.hasher.list_key(one.name))
    commented, waiting = carry_comments(earlier, kept, places)
    return replace(block, lists=commented, below=(*waiting, *block.below))


def _counts(condition: Condition, match: Match) -> list[int]:
    """How many values are wanted by each part of a condition that holds this match."""
    return [part.least for part in parts_of(condition) if isinstance(part, Count) and match in part.parts]


def _for_words(condition: Condition, match: Match, words: frozenset[str]) -> Condition:
    """The condition with these words in place of the count that holds this match."""
    if isinstance(condition, And):
        return And(tuple(_for_words(part, match, words) for part in condition.parts))
    return Match(match.feature, words) if _counts(condition, match) else condition
