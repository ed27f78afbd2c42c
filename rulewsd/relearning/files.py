"""After learning: the new blocks in the earlier file, or in an empty one, and what to tell the user."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from rulewsd.editing.testing import run_tests
from rulewsd.errors import Diagnostic, RulewsdError, counted, some_of
from rulewsd.evaluation.changes import clipped
from rulewsd.files import PathLike
from rulewsd.learning.dataset import WordTask
from rulewsd.learning.tree_file import WordTree, load_trees
from rulewsd.relearning.blocks import Revision, hash_of_tree, settings_hash, without_deleted_words
from rulewsd.relearning.differences import differences, summary
from rulewsd.relearning.earlier import EarlierBlock
from rulewsd.relearning.merge import comments_of, interleaved, orphaned
from rulewsd.relearning.rebuilding import with_needed_lists
from rulewsd.relearning.tasks import MOST_NAMED, note
from rulewsd.rules import RuleSource, format1, parse, write, write_block
from rulewsd.rules.edits import is_learned_list, with_fingerprint
from rulewsd.rules.fingerprints import SETS, Training
from rulewsd.rules.hashing import CueValue, ListWord
from rulewsd.rules.lazy_blocks import LazyBlocks, UnparsedBlock, stored
from rulewsd.rules.model import Block, Header, Lists, Otherwise, Rule, RuleFile, Sense, Target, WordList
from rulewsd.rules.table import FirstSenses, write_row

MOST_NOTES = 20  # of one kind
QUOTED_AROUND = 30  # characters on each side of a target


class Relearned(NamedTuple):
    rules: RuleFile  # as read back from its `text`
    blocks: Sequence[Block]  # of the tasks, as they were written
    trees: dict[Target, WordTree]  # of the whole file
    notes: Sequence[Diagnostic]


def block_text(
    task: WordTask, block: Block, tree: WordTree | None, header: Header, settings: str
) -> UnparsedBlock:
    """A new word's block as text, with its fingerprint. Workers can make these for `assemble_file`."""
    training = Training.of(task.records) if task.records else None
    hashed = settings_hash(task, block, header, settings)
    block = with_fingerprint(block, task.lists, training=training, settings=hashed, tree=hash_of_tree(tree))
    return UnparsedBlock(write_block(block), 0, block.fingerprint)


def assemble_file(
    tasks: Sequence[WordTask],
    blocks: Sequence[Block],
    trees: Mapping[Target, WordTree],
    earlier: RuleFile,
    *,
    settings: str = "",
    first_senses: Mapping[Target, str] | None = None,
    path: PathLike | None = None,
    texts: Mapping[Target, UnparsedBlock] | None = None,
) -> Relearned:
    """The whole file, from the learner's blocks and trees for the tasks that `prepare_tasks` gave.

    `settings` stands for the options: a block that was learned with others is replaced. `texts` are those
    that `block_text` has made already. Blocks that were not learned now stay as they are, and are not parsed.
    """
    old_trees, items, texts = _earlier_trees(earlier), dict(stored(earlier.blocks)), texts or {}
    learned, revisions = {block.target: block for block in blocks}, {}
    staying = [target for target in earlier.blocks if target not in learned]
    chosen = {target: _staying_tree(earlier, target, items[target], old_trees) for target in staying}
    for task, block in zip(tasks, blocks, strict=True):
        target, tree = task.target, trees.get(task.target)
        if target in earlier.blocks:
            revisions[target] = Revision(task, block, tree, earlier, old_trees.get(target), settings)
            items[target] = learned[target] = revisions[target].block
            chosen[target] = revisions[target].tree
        else:
            items[target] = texts.get(target) or block_text(task, block, tree, earlier.header, settings)
            chosen[target] = tree

    order = interleaved(earlier.blocks, learned)
    every = LazyBlocks({target: items[target] for target in order}, lambda target, _: earlier.blocks[target])
    lists = _shared_lists(earlier.lists, (every[target] for target in earlier.blocks))
    table = _table(FirstSenses.of(earlier.first_senses), first_senses or {})
    text = write(replace(earlier, lists=lists, blocks=every, first_senses=table))
    rules = parse(text, str(path or ""))  # this only finds the learned blocks, and parses none of them
    notes = [*_changes(revisions, old_trees, staying), *_disagreements(revisions, rules)]
    return Relearned(rules, list(learned.values()), {t: tree for t in order if (tree := chosen[t])}, notes)


def _staying_tree(
    earlier: RuleFile, target: Target, item: Block | UnparsedBlock, trees: Mapping[Target, WordTree]
) -> WordTree | None:
    """The tree of a block that was not learned now, unless it holds a word that has since been deleted."""
    if (tree := trees.get(target)) and isinstance(item, Block):
        return tree if without_deleted_words(tree, EarlierBlock.of(earlier, target)) == tree else None
    return tree


def _earlier_trees(earlier: RuleFile) -> Mapping[Target, WordTree]:
    if earlier.blocks and earlier.path:
        with suppress(RulewsdError):  # damaged trees are only pictures, and are no reason to stop
            return dict(load_trees(earlier))
    return {}


def _shared_lists(lists: Lists, blocks: Iterable[Block]) -> Lists:
    """The file's lists. A person's own always stay, and one that format 1 learned while a block names it."""

    def is_untouched(one: WordList) -> bool:
        comments = [*one.above, one.beside, *(inner.comment for inner in one.inside)]
        as_learned = [format1.hashed(*comments)] if any(comments) else []
        return is_learned_list(one) and one.fingerprint.split(" ")[2:] == as_learned

    unwanted = {name for name, one in lists.items() if is_untouched(one)}
    for block in blocks if unwanted else ():  # asking a block costs a parse
        unwanted.difference_update(block.list_names())
    return {name: one for name, one in lists.items() if name not in unwanted}


def _table(earlier: FirstSenses, borrowed: Mapping[Target, str]) -> FirstSenses:
    """The first senses. A table with most of the rows was borrowed before, so what it lacks was deleted."""
    if 2 * len(earlier) >= len(borrowed):
        return earlier
    theirs = set(earlier)
    rows = [write_row(target, sense) for target, sense in borrowed.items() if target not in theirs]
    return FirstSenses("\n".join(sorted([*earlier.rows, *rows])), earlier.remarks)


def without_learned(rules: RuleFile, target: Target) -> str:
    """The file's text with only the person's own statements in one block. The rest may be learned again."""
    if target not in rules.blocks:
        return rules.text
    old = EarlierBlock.of(rules, target)
    block, own = old.block, old.own_part
    kept = replace(own, otherwise=block.otherwise) if own.cue_lists else own
    used = {*kept.sense_names(), *(test.sense for test in block.examples)}
    touched = {one for one in block.senses if one in old.edits.own or one.description or comments_of(one)}
    senses = [one for one in block.senses if one in touched or one.name in used]
    lost = [line for one in block.deciding() if one not in kept.deciding() for line in orphaned(one)]
    kept = with_needed_lists(replace(kept, senses=tuple(senses), below=(*lost, *block.below)), old)
    kept = with_fingerprint(kept, rules.lists, old.edits, training=None, settings=0, tree=hash_of_tree(None))
    return write(rules.with_block(kept))


def _changes(
    revisions: Mapping[Target, Revision], old_trees: Mapping[Target, WordTree], staying: Sequence[Target]
) -> Iterator[Diagnostic]:
    """Notes on what was kept and what changed."""
    kept = [f"`{target}`: kept {what}" for target, one in revisions.items() if (what := _own_work(one))]
    changed = [
        f"`{target}`: {what}, because {one.cause}" if one.cause else f"`{target}`: {what}"
        for target, one in revisions.items()
        if one.old.block.learned and (what := summary(differences(one.old.block, one.block)))
    ]
    for messages, more in ((kept, "kept your work in"), (changed, "changed")):
        yield from map(note, messages[:MOST_NOTES])
        if len(messages) > MOST_NOTES:
            yield note(f"{more} {counted(len(messages) - MOST_NOTES, 'more block')}")
    if standing := [target for target, one in revisions.items() if one.prevailed]:
        names = some_of(standing, MOST_NAMED)
        yield note(f"the rules of {names} stand: the data does not clearly favour others")
    if treeless := [target for target in standing if target not in old_trees]:
        names = some_of(treeless, MOST_NAMED)
        remedy = "restore that file, or empty the word's block and learn again"
        yield note(f"the tree of {names} is not in the trees' file, so it cannot be drawn", remedy)
    if staying:
        yield note(f"kept as it was, for lack of examples: {some_of(staying, MOST_NAMED)}")


def _own_work(revision: Revision) -> str:
    """Such as "2 own rules, 1 deletion, your OTHERWISE"."""
    earlier, edits = revision.old.block, revision.edits
    own = Counter(type(item) for item in edits.own if not isinstance(item, Sense) or item.description)
    deletions = sum(len(one.words) if one.kind in SETS else 1 for one in edits.deleted)
    counts = {
        "own rule": own[Rule],
        "moved rule": sum(rule not in edits.own for rule in edits.moved),
        "own list": own[WordList],
        "own word": own[ListWord],
        "own cue": own[CueValue],
        "deletion": deletions if edits.is_learned else 0,
        "description": own[Sense],
        "form": len(earlier.forms.forms & edits.own),
        "test": len(earlier.examples),
        "comment": len(earlier.below) + sum(len(comments_of(one)) for one in earlier.statements()),
    }
    parts = [counted(number, noun) for noun, number in counts.items() if number]
    parts += ["your deletions from format 1"] * bool(edits.fingerprint.format1)
    return ", ".join(parts + ["your OTHERWISE"] * own[Otherwise])


def _disagreements(revisions: Mapping[Target, Revision], rules: RuleFile) -> Iterator[Diagnostic]:
    """Warnings where a test fails or a person's rule is mostly wrong, and notes where one is sometimes."""
    source = RuleSource(rules.text, rules.path)
    for target, revision in revisions.items():
        for rule, records in revision.decided.items():
            if not (rule.sense and (wrong := [one for one in records if rule.sense not in one.senses])):
                continue
            line, first = next(one.line for one in rules.blocks[target].rules if one == rule), wrong[0]
            examples = counted(len(records), "example")
            message = f"the data disagrees with your rule on {len(wrong)} of {examples}"
            excerpt = clipped(first.text, first.start, first.end, QUOTED_AROUND)
            text = "".join(filter(str.isprintable, excerpt))
            place = f" ({first.file}:{first.line})" if first.file and first.line else ""
            found = source.about(line, message, f'"{text}"{place} is `{first.senses[0]}`')
            yield replace(found, severity="warning" if 2 * len(wrong) > len(records) else "note")
    try:
        failures = run_tests([rules])[1]
    except RulewsdError as fault:  # a test is raw text, which the rules may be unable to ask about
        failures = list(fault.diagnostics)
    yield from (replace(failure, severity="warning") for failure in failures)
