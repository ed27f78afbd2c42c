"""Before learning: which words are learned, what the learner must keep, and what it may not write."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rulewsd.errors import Diagnostic, Notify, RulewsdError, counted, some_of
from rulewsd.features import TARGET, lacking
from rulewsd.interpreter.engine import Engine
from rulewsd.learning.dataset import WordTask
from rulewsd.relearning.merge import comments_of
from rulewsd.rules import (
    UNTAGGED,
    And,
    Block,
    Condition,
    Count,
    Cue,
    CueList,
    Forms,
    Header,
    Lists,
    Match,
    Otherwise,
    Rule,
    RuleFile,
    Sense,
    Target,
    WordList,
    matches_in,
    write_sense,
    write_word,
)
from rulewsd.rules.checks import lost_entry
from rulewsd.rules.edits import Edits, edits, renaming, was_deleted
from rulewsd.rules.fingerprints import Kind, meaning, training_of
from rulewsd.rules.hashing import (
    ONLY,
    CueValue,
    asked_for,
    condition_hashes,
    hashes_with,
    is_about_words,
    match_hashes,
    values_in,
    word_hash,
)

MOST_NAMED = 5  # words in a message
# New data is a mere handful if it has under this share of a block's examples, and this many fewer.
SMALLEST_SHARE, FEWER = 0.5, 10


@dataclass(frozen=True)
class EarlierBlock:
    """A word's block in the earlier file, and the person's edits to it. Workers are sent its methods."""

    block: Block
    edits: Edits
    header: Header

    @classmethod
    def of(cls, rules: RuleFile, target: Target) -> "EarlierBlock | None":
        if (block := rules.blocks.get(target)) is None:
            return None
        if not block.sense_names():  # emptying a block is how a person asks for one word to be learned anew
            block = replace(block, fingerprint="", learned=None)
        return cls(block, edits(block, rules.lists), rules.header)

    @cached_property
    def learned_lists(self) -> dict[str, WordList]:
        return {one.name: one for one in self.block.lists if one not in self.edits.owned}

    def stems_from_learning(self, rule: Rule) -> bool:
        """Whether a rule of the person's was made from learned material, which has seen the training data."""
        figure, is_new = rule.figure, rule in self.edits.stale
        names = (match.list_name for match in matches_in(rule.condition))
        return (
            bool(figure and (is_new or not figure.held_out))
            or self.block.rules.count(rule) > 1
            or any(name in self.learned_lists for name in names)
            or self.echoes_deleted_rule(rule.sense, rule.condition)
        )

    def own_cues(self, listed: CueList) -> CueList:
        """The list with only the values that the person added or gave other points."""
        return replace(listed, cues=cues_with(listed.sense, listed.cues, self.edits.owned.__contains__))

    def bars_rule(self, sense: str, condition: Condition) -> bool:
        """Whether a rule is one that the person deleted, in any disguise. One that stands may be narrowed."""
        if (rule := Rule(condition, sense)) in self.block.rules:
            return False
        singles = (replace(one, values=frozenset({v})) for one in asked_for(condition) for v in one.values)
        if self.edits.is_deleted(rule) or any(self._was_deleted(sense, one) for one in singles):
            return True
        standing = (one.condition for one in self.block.rules if one.sense == sense)
        return self.echoes_deleted_rule(sense, condition) and not any(
            _narrows(condition, one) for one in standing
        )

    def bars_word(self, sense: str, match: Match | None) -> bool:
        """Whether a single value, or ALWAYS, was deleted, or has the person's own points already."""
        return (sense, match) in self._own_cues or self._was_deleted(sense, match)

    def is_deleted_everywhere(self, value: str) -> bool:
        """Whether the person deleted this value, or a word of it, and left it nowhere in the block."""
        words = [word for word in self._spellings(value) if word not in self._standing_words]
        return value not in self._standing_words and any(
            hashes_with(word) & self._deleted_words[None] or self.edits.format1.has_word(word, "NEAR", None)
            for word in words
        )

    def _was_deleted(self, sense: str, match: Match | None) -> bool:
        if (sense, match) in self._standing or not (self.edits.deleted or self.edits.format1.hashes):
            return False
        key, old = self.edits.hasher.sense(sense), self.edits.format1
        deleted = self._deleted_words.get(key, set())
        if match is None or match.list_name:
            return word_hash(meaning(match)) in deleted or old.has_cue(match, key)
        (value,), is_word = match.values, is_about_words(match)
        words = self._spellings(value) if is_word else [value]
        return (
            not deleted.isdisjoint(set(match_hashes(match)[0]).union(*map(hashes_with, words)))
            or any(old.has_word(word, match.feature.name, key) for word in words)
            or (is_word and self.is_deleted_everywhere(value))
        )

    def _spellings(self, value: str) -> set[str]:
        """A value, its words, and their lemmas."""
        words = set(value.split(" ")) - {TARGET}
        return {value, *words, *map(self.header.analyser().lemma, words)}

    def echoes_deleted_rule(self, sense: str, condition: Condition) -> bool:
        key, hashes = self.edits.hasher.sense(sense), set(condition_hashes(condition))
        deleted = (one for one in self.edits.deleted if one[:2] == (Kind.RULE, key))
        values = ((one.feature.name, value) for one in asked_for(condition) for value in one.values)
        return any(hashes.intersection(one.words) for one in deleted) or any(
            self.edits.format1.has_word(value, feature, key) for feature, value in values
        )

    @cached_property
    def _deleted_words(self) -> dict[int | None, set[int]]:
        """By sense, and under None those of all senses."""
        found: dict[int | None, set[int]] = {None: set()}
        for entry in self.edits.deleted:
            for key in (entry.sense, None) if entry.kind != Kind.FORMS else ():
                found.setdefault(key, set()).update(entry.words)
        return found

    @cached_property
    def _standing(self) -> set[tuple[str, Match | None]]:
        """Each single value that the block asks for, with its sense and feature."""
        lists, found = {one.name: one.values for one in self.block.lists}, set[tuple[str, Match | None]]()
        for sense, statement in self.block.conditional():
            if statement.condition is None:
                found.add((sense, None))
            for match in asked_for(statement.condition) if statement.condition else ():
                values = lists.get(match.list_name or "", match.values)
                found.update((sense, Match(match.feature, frozenset({value}))) for value in values)
                found.add((sense, match))
        return found

    @cached_property
    def _standing_words(self) -> set[str]:
        named = set(self.block.list_names())
        lists = (one for one in self.block.lists if one.name in named or one in self.edits.owned)
        values = set[str]().union(
            *(one.values for one in self.block.matches()), *(one.values for one in lists)
        )
        return values.union(*(value.split(" ") for value in values))

    @cached_property
    def _own_cues(self) -> set[tuple[str, Condition | None]]:
        return {(one.sense, one.condition) for one in self.edits.own if isinstance(one, CueValue)}


def cues_with(sense: str, cues: Sequence[Cue], is_wanted: Callable[[CueValue], bool]) -> tuple[Cue, ...]:
    """A sense's cues with only the wanted values, and without the lines that have none."""
    kept = []
    for cue in cues:
        wanted = [one.condition for one in values_in(sense, cue) if is_wanted(one)]
        if wanted and isinstance(cue.condition, Match):
            values = frozenset(value for one in wanted if isinstance(one, Match) for value in one.values)
            kept.append(replace(cue, condition=replace(cue.condition, values=values)))
        elif wanted:
            kept.append(cue)
    return tuple(kept)


def as_count(condition: Condition) -> Count | None:
    """A single condition as a count of at least one."""
    if isinstance(condition, Match):
        return Count(1, (condition,))
    return condition if isinstance(condition, Count) else None


def _narrows(condition: Condition, other: Condition) -> bool:
    """Whether a condition has every part of another, with counts that are no lower."""

    def implies(narrow: Condition, wide: Condition) -> bool:
        high, low = as_count(narrow), as_count(wide)
        if not (high and low):
            return narrow == wide
        return high.least >= low.least and lists(high) <= lists(low)

    def lists(count: Count) -> set[Match]:
        """Where a count has lists, its short sets may come and go."""
        return {one for one in count.parts if one.list_name} or set(count.parts)

    parts, others = (one.parts if isinstance(one, And) else (one,) for one in (condition, other))
    return all(any(implies(part, one) for part in parts) for one in others)


def prepare_tasks(
    tasks: Sequence[WordTask], earlier: RuleFile, notify: Notify, *, allow_fewer: bool = False
) -> list[WordTask]:
    """The tasks, with all that the earlier file settles."""
    return before(tasks, earlier, {}, notify, allow_fewer=allow_fewer)


def before(
    tasks: Sequence[WordTask], earlier: RuleFile, lists: Lists, notify: Notify, *, allow_fewer: bool = False
) -> list[WordTask]:
    """The tasks, with all that the earlier file settles. `lists` are shared ones that the learner offers.

    Words whose blocks were deleted are left out. Far fewer examples than before are refused.
    """
    if not allow_fewer:
        _refuse_handfuls(tasks, earlier)
    gone = [task.target for task in tasks if earlier.deleted and was_deleted(earlier, task.target)]
    if gone:
        remedy = f"to learn one again, add its WORD line alone, such as {write_word(gone[0])}"
        notify(
            [
                Diagnostic(
                    f"left out {some_of(gone, MOST_NAMED)}, whose block you deleted", remedy, severity="note"
                )
            ]
        )
    shared = {name: one for name, one in lists.items() if not was_deleted(earlier, name)} | dict(
        earlier.lists
    )
    prepared, replaced = [], []
    for task in (task for task in tasks if task.target not in gone):
        new = replace(task, lists=shared) if shared else task
        if old := EarlierBlock.of(earlier, task.target):
            if (
                task.records
                and (training := training_of(old.block))
                and not training.share_among(task.records)
            ):
                replaced.append(task.target)
            new = _around_edits(_relabelled(new, old, notify), old, earlier, notify)
        if new.records or not task.records:
            prepared.append(new)
    if replaced:
        names = some_of(replaced, MOST_NAMED)
        message = f"this data has few or none of the examples that {names} had been learned from"
        notify([Diagnostic(message, "to learn from both, name the earlier data too", severity="note")])
    return prepared


def _around_edits(task: WordTask, old: EarlierBlock, earlier: RuleFile, notify: Notify) -> WordTask:
    """The task with the person's work, but no rule that was fitted to the data: that would flatter it."""
    block, found = old.block, old.edits
    if found.is_lost:
        notify([Diagnostic(*lost_entry(block.target), earlier.path, block.line, severity="warning")])
    leading = []
    for rule in block.rules:
        if rule not in found.owned or old.stems_from_learning(rule):
            break
        leading.append(rule)
    cue_lists = tuple(its for listed in block.cue_lists if (its := old.own_cues(listed)).cues)
    otherwise = block.otherwise if block.otherwise in found.owned else None
    own = replace(
        block,
        senses=(),
        rules=tuple(one for one in block.rules if one in found.owned),
        otherwise=otherwise,
        cue_lists=cue_lists,
    )
    if task.records and (own.needs() & lacking(earlier.header.analyser())):
        Engine([earlier.with_block(own)]).tag_records(task.records)  # refuses records that cannot answer
    named = replace(own, rules=()).list_names()
    given = replace(
        own,
        forms=_forms(task.given.forms, old),
        senses=tuple(_senses(task, old, own)),
        rules=tuple(leading),
        otherwise=Otherwise(UNTAGGED) if found.is_deleted(Otherwise(UNTAGGED)) else otherwise,
        lists=tuple(one for one in block.lists if one in found.owned or one.name in named),
        learned=None,
        fingerprint="",
    )
    has_deletions = bool(found.deleted or found.format1.hashes)
    return replace(
        task,
        given=given,
        barred_rule=old.bars_rule if has_deletions else None,
        barred_word=old.bars_word if has_deletions or cue_lists else None,
    )


def _forms(new: Forms, old: EarlierBlock) -> Forms:
    earlier, found, word = old.block.forms, old.edits, old.block.target.word
    forms = {form for form in new.forms if not found.is_deleted_form(form, word)} | (
        earlier.forms & found.owned
    )
    if ONLY in found.owned:  # the person has settled the list
        return earlier
    return replace(earlier, forms=frozenset(forms), only=new.only and not found.is_deleted_form(ONLY, word))


def _senses(task: WordTask, old: EarlierBlock, own: Block) -> Iterator[Sense]:
    """The senses to declare. One that the data lacks stays only if the person has a use for it."""
    declared = {sense.name: sense for sense in old.block.senses}
    offered = {sense.name: sense.description for sense in task.given.senses}
    used = replace(own, rules=(*own.rules, *old.edits.moved)).sense_names()
    used += [test.sense for test in own.examples if test.sense != UNTAGGED]
    needed = {*used, *task.senses(), *offered}
    # The order breaks ties. That of a learned block comes from its earlier data, and should have no say.
    order = [*offered, *sorted(declared), *used] if old.block.learned else [*declared, *used, *offered]
    for name in dict.fromkeys(order):
        sense = declared.get(name, Sense(name))
        if name in declared and sense in old.edits.owned:
            yield (
                sense
                if sense.description or old.edits.fingerprint
                else replace(sense, description=offered.get(name, ""))
            )
        elif name in needed or comments_of(sense):
            yield replace(sense, description=offered.get(name) or sense.description)


def _relabelled(task: WordTask, old: EarlierBlock, notify: Notify) -> WordTask:
    """The task with renamed senses under their new names, and without the senses that were deleted."""
    present, counts = old.block.sense_names(), Counter(label for one in task.records for label in one.senses)
    labels = [
        label
        for label in dict.fromkeys([*counts, *(s.name for s in task.given.senses)])
        if label not in present
    ]
    if not labels:
        return task
    renamed = renaming(old.block)
    names = {label: None if old.edits.is_deleted(Sense(label)) else renamed(label) for label in labels}
    for label, name in names.items():
        if name is None:
            examples = counted(counts[label], "example")
            message = f"`{task.target}`: left out {examples} of `{label}`, a sense that you deleted"
            remedy = f"to learn it again, add `SENSE {write_sense(label)}` to the block"
            notify([Diagnostic(message, remedy, severity="warning")] * (label in counts))
        elif name != label:
            notify(
                [
                    Diagnostic(
                        f"`{task.target}`: read the label `{label}` as `{name}`, as you named it",
                        severity="note",
                    )
                ]
            )
    records = [
        replace(record, senses=tuple(dict.fromkeys(senses)))
        for record in task.records
        if (senses := [name for label in record.senses if (name := names.get(label, label))])
    ]
    senses_given = {
        name: replace(one, name=name) for one in task.given.senses if (name := names.get(one.name, one.name))
    }
    return replace(
        task,
        records=records,
        given=replace(task.given, senses=tuple(senses_given.values())),
        first_names={name: label for label, name in names.items() if name and name not in counts},
        hints={name: one for label, one in task.hints.items() if (name := names.get(label, label))},
        priors={name: one for label, one in task.priors.items() if (name := names.get(label, label))},
    )


def _refuse_handfuls(tasks: Sequence[WordTask], earlier: RuleFile) -> None:
    faults = []
    for task in tasks:
        block, now = earlier.blocks.get(task.target), len(task.records)
        if block and block.sense_names():
            # The figure on the WORD line looks like a comment, and so may have been deleted.
            then = known.examples if (known := training_of(block) or block.learned) else 0
            if now < SMALLEST_SHARE * then and now + FEWER <= then:
                message = f"`{task.target}` was learned from {then:,} examples, and this data has {now:,}"
                faults.append(Diagnostic(message, file=earlier.path, line=block.line))
    if faults:
        message = f"too few examples to replace {counted(len(faults), 'block')}; the file is left as it is"
        remedy = (
            "name the earlier data too, as in `rulewsd learn EARLIER.csv NEW.csv`; "
            "to learn from these alone, use --afresh or another -o"
        )
        raise RulewsdError(*faults[:MOST_NAMED], Diagnostic(message, remedy))
