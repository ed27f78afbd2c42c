"""Before learning: which words are learned, what the learner must keep, and what it may not write."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import filterfalse, takewhile

from rulewsd.errors import Diagnostic, Notify, RulewsdError, counted, some_of
from rulewsd.features import lacking
from rulewsd.interpreter.engine import Engine
from rulewsd.learning.dataset import WordTask
from rulewsd.relearning.earlier import EarlierBlock
from rulewsd.relearning.merge import comments_of
from rulewsd.rules import UNTAGGED, write_sense, write_word
from rulewsd.rules.checks import lost_entry
from rulewsd.rules.edits import renaming
from rulewsd.rules.fingerprints import key_of, training_of
from rulewsd.rules.hashing import ONLY
from rulewsd.rules.model import Forms, Otherwise, RuleFile, Sense

MOST_NAMED = 5  # words in a message
# New data is a mere handful if it has under this share of a block's examples, and this many fewer.
SMALLEST_SHARE, FEWER = 0.5, 10

note = partial(Diagnostic, severity="note")


def prepare_tasks(
    tasks: Sequence[WordTask], earlier: RuleFile, notify: Notify, *, allow_fewer: bool = False
) -> list[WordTask]:
    """The tasks, with all that the earlier file settles.

    Words whose blocks were deleted are left out. Far fewer examples than before are refused.
    """
    if not allow_fewer:
        _refuse_far_fewer(tasks, earlier)
    if gone := [task.target for task in tasks if earlier.deleted and key_of(task.target) in earlier.deleted]:
        remedy = f"to learn one again, add its WORD line alone, such as {write_word(gone[0])}"
        notify([note(f"left out {some_of(gone, MOST_NAMED)}, whose block you deleted", remedy)])
    prepared, replaced, shared = [], [], dict(earlier.lists)
    for task in (task for task in tasks if task.target not in gone):
        new = replace(task, lists=shared) if shared else task
        if task.target in earlier.blocks:
            old = EarlierBlock.of(earlier, task.target)
            training = training_of(old.block)
            if training and task.records and not training.share_among(task.records):
                replaced.append(task.target)
            new = _around_edits(_relabelled(new, old, notify), old, earlier)
            if old.edits.is_lost:
                place = earlier.path, old.block.line
                notify([Diagnostic(*lost_entry(task.target), *place, severity="warning")])
        if new.records or not task.records:
            prepared.append(new)
    if replaced:
        names = some_of(replaced, MOST_NAMED)
        message = f"this data has few or none of the examples that {names} had been learned from"
        notify([note(message, "to learn from both, name the earlier data too")])
    return prepared


def _refuse_far_fewer(tasks: Sequence[WordTask], earlier: RuleFile) -> None:
    faults = []
    for task in tasks:
        block, now = earlier.blocks.get(task.target), len(task.records)
        # The figure on the WORD line looks like a comment, and so may have been deleted.
        if block and block.sense_names() and (known := training_of(block) or block.learned):
            then = known.examples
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


def _relabelled(task: WordTask, old: EarlierBlock, notify: Notify) -> WordTask:
    """The task with renamed senses under their new names, and without the senses that were deleted."""
    present, counts = old.block.sense_names(), Counter(label for one in task.records for label in one.senses)
    labels = [one for one in (*counts, *(sense.name for sense in task.given.senses)) if one not in present]
    if not labels:
        return task
    renamed = renaming(old.block)
    names = {label: "" if old.is_deleted_sense(label) else renamed(label) for label in labels}
    for label, name in names.items():
        if name and name != label:
            notify([note(f"`{task.target}`: read the label `{label}` as `{name}`, as you named it")])
        elif not name and label in counts:
            examples = counted(counts[label], "example")
            message = f"`{task.target}`: left out {examples} of `{label}`, a sense that you deleted"
            remedy = f"to learn it again, add `SENSE {write_sense(label)}` to the block"
            notify([Diagnostic(message, remedy, severity="warning")])
    records = [
        replace(record, senses=tuple(dict.fromkeys(senses)))
        for record in task.records
        if (senses := [name for label in record.senses if (name := names.get(label, label))])
    ]
    given = {names.get(one.name, one.name): one for one in task.given.senses}
    return replace(
        task,
        records=records,
        given=replace(task.given, senses=tuple(replace(given[name], name=name) for name in given if name)),
        first_names={name: label for label, name in names.items() if name and name not in counts},
        hints={name: one for label, one in task.hints.items() if (name := names.get(label, label))},
        priors={name: one for label, one in task.priors.items() if (name := names.get(label, label))},
    )


def _around_edits(task: WordTask, old: EarlierBlock, earlier: RuleFile) -> WordTask:
    """The task with the person's work given, but for rules that have seen the data and would overscore."""
    own, is_own = old.own_part, old.edits.own.__contains__
    if task.records and (own.needs() & lacking(earlier.header.analyser())):
        Engine([earlier.with_block(own)]).tag_records(task.records)  # refuses records that cannot answer
    leading = takewhile(lambda rule: is_own(rule) and not old.stems_from_learning(rule), old.block.rules)
    in_cues = replace(own, rules=()).list_names()
    given = replace(
        own,
        forms=_forms(task.given.forms, old),
        senses=tuple(_senses(task, old)),
        rules=tuple(leading),
        otherwise=Otherwise(UNTAGGED) if old.has_deleted_otherwise else own.otherwise,
        lists=tuple(one for one in own.lists if is_own(one) or one.name in in_cues),
        fingerprint="",
    )
    return replace(
        task,
        given=given,
        barred_rule=old.bars_rule if old.has_deletions else None,
        barred_word=old.bars_word if old.has_deletions or own.cue_lists else None,
    )


def _forms(new: Forms, old: EarlierBlock) -> Forms:
    """The new data's forms, with those that the person added, and without those that they deleted."""
    earlier = old.block.forms
    if ONLY in old.edits.own:  # the person has settled the list
        return earlier
    forms = (earlier.forms & old.edits.own).union(filterfalse(old.is_deleted_form, new.forms))
    return replace(earlier, forms=forms, only=new.only and not old.is_deleted_form(ONLY))


def _senses(task: WordTask, old: EarlierBlock) -> Iterator[Sense]:
    """The senses to declare. One that the data lacks stays only if the person has a use for it."""
    declared, own = {sense.name: sense for sense in old.block.senses}, old.own_part
    offered = {sense.name: sense.description for sense in task.given.senses}
    used = replace(own, rules=(*own.rules, *old.edits.moved)).sense_names()
    used += [test.sense for test in own.examples if test.sense != UNTAGGED]
    needed = {*used, *task.senses(), *offered}
    # The order breaks ties. That of a learned block comes from its earlier data, and should have no say.
    order = [*offered, *sorted(declared), *used] if old.block.learned else [*declared, *used, *offered]
    for name in dict.fromkeys(order):
        sense = declared.get(name, Sense(name))
        is_own = name in declared and sense in old.edits.own
        if is_own and (sense.description or old.edits.is_learned):
            yield sense
        elif is_own or name in needed or comments_of(sense):
            yield replace(sense, description=offered.get(name) or sense.description)
