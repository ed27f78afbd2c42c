"""After learning: the new blocks in the earlier file, or in an empty one, and what to tell the user."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from rulewsd.corpus import Record
from rulewsd.editing.testing import run_tests
from rulewsd.errors import Diagnostic, RulewsdError, counted, some_of
from rulewsd.files import PathLike
from rulewsd.learning.dataset import WordTask
from rulewsd.learning.tree_file import WordTree, load_trees
from rulewsd.relearning.blocks import Revised, revised, settings_hash, without_deleted_words
from rulewsd.relearning.differences import differences, summary
from rulewsd.relearning.merge import comments_of, interleaved, orphaned, with_comments
from rulewsd.relearning.rebuilding import with_needed_lists
from rulewsd.relearning.tasks import MOST_NAMED, EarlierBlock
from rulewsd.rules import (
    Block,
    FirstSenses,
    Header,
    Lists,
    Otherwise,
    Rule,
    RuleFile,
    RuleSource,
    Sense,
    Target,
    WordList,
    parse,
    write,
    write_block,
)
from rulewsd.rules.edits import Edits, is_learned_list, list_fingerprint, with_fingerprint
from rulewsd.rules.fingerprints import UNSEALED, Kind, Training
from rulewsd.rules.hashing import CueValue, ListWord
from rulewsd.rules.lazy_blocks import LazyBlocks, UnparsedBlock, stored
from rulewsd.rules.table import write_row

MOST_NOTES = 20  # of one kind
QUOTED_AROUND = 30  # characters on each side of a target


@dataclass(frozen=True)
class Relearned:
    rules: RuleFile  # as read back from its `text`
    blocks: Sequence[Block]  # of the tasks, as they were written
    trees: dict[Target, WordTree]  # of the whole file
    notes: Sequence[Diagnostic]


def block_text(
    task: WordTask, block: Block, tree: WordTree | None, header: Header, settings: str
) -> UnparsedBlock:
    """A new word's block as text, with its fingerprint. Worker processes can make these for `after`."""
    recorded = with_fingerprint(
        block,
        task.lists,
        training=Training.of(task.records) if task.records else None,
        settings=settings_hash(task, block, header, settings),
        tree=(tree.rules, tree.lists) if tree else ((), {}),
    )
    return UnparsedBlock(write_block(block), 0, recorded.fingerprint)


def after(
    tasks: Sequence[WordTask],
    blocks: Sequence[Block],
    trees: Mapping[Target, WordTree],
    earlier: RuleFile,
    *,
    settings: str = "",
    lists: Lists | None = None,
    first_senses: Mapping[Target, str] | None = None,
    path: PathLike | None = None,
    texts: Mapping[Target, UnparsedBlock] | None = None,
) -> Relearned:
    """The whole file, from the learner's blocks and trees for the tasks that `before` gave.

    `settings` stands for the options: a block that was learned with others is replaced. `lists` are shared
    ones that the learner made. Blocks that were not learned now stay as they are, and are not parsed.
    """
    old_trees = _earlier_trees(earlier)
    pairs = zip(tasks, blocks, strict=True)
    words = {
        task.target: revised(task, block, trees.get(task.target), earlier, old_trees, settings)
        for task, block in pairs
        if task.target in earlier.blocks
    }
    new = {
        task.target: (texts or {}).get(task.target)
        or block_text(task, block, trees.get(task.target), earlier.header, settings)
        for task, block in zip(tasks, blocks, strict=True)
        if task.target not in words
    }
    order = interleaved(earlier.blocks, (task.target for task in tasks))
    shared = _shared_lists(
        earlier.lists,
        lists or {},
        (words[t].block if t in words else earlier.blocks[t] for t in earlier.blocks),
    )
    written = {
        target: with_fingerprint(
            one.block,
            shared,
            one.edits,
            training=one.training,
            settings=one.settings,
            tree=(one.tree.rules, one.tree.lists) if one.tree else None if one.stands else ((), {}),
        )
        for target, one in words.items()
    }
    items = dict(stored(earlier.blocks)) | written | new
    every = LazyBlocks({target: items[target] for target in order}, lambda target, _: earlier.blocks[target])
    table = _table(FirstSenses.of(earlier.first_senses), first_senses or {})
    rules = parse(write(replace(earlier, lists=shared, blocks=every, first_senses=table)), str(path or ""))
    found = (
        (
            t,
            trees.get(t)
            if t in new
            else words[t].tree
            if t in words
            else _staying_tree(earlier, t, items[t], old_trees),
        )
        for t in order
    )
    return Relearned(
        rules,
        [written.get(block.target, block) for block in blocks],
        {t: tree for t, tree in found if tree},
        list(_notes(words, new, rules, old_trees)),
    )


def _earlier_trees(earlier: RuleFile) -> Mapping[Target, WordTree]:
    if earlier.blocks and earlier.path:
        with suppress(RulewsdError):  # damaged trees are only pictures, and are no reason to stop
            return dict(load_trees(earlier))
    return {}


def _staying_tree(
    earlier: RuleFile, target: Target, block: Block | UnparsedBlock, trees: Mapping[Target, WordTree]
) -> WordTree | None:
    """The tree of a block that was not learned now, unless it holds a word that has since been deleted."""
    tree = trees.get(target)
    if tree and isinstance(block, Block) and (old := EarlierBlock.of(earlier, target)):
        return tree if without_deleted_words(tree, old) == tree else None
    return tree


def _shared_lists(earlier: Lists, learned: Lists, blocks: Iterable[Block]) -> dict[str, WordList]:
    """The file's lists. A person's own always stay, and a learned one stays while a block names it."""
    lists = {
        name: replace(one, fingerprint=f"{UNSEALED} {list_fingerprint(one)}") for name, one in learned.items()
    }
    touched = {
        name for name, one in earlier.items() if list_fingerprint(one) != one.fingerprint.partition(" ")[2]
    }
    for name, one in earlier.items():
        if name not in lists or not is_learned_list(one):
            lists[name] = one
        elif name in touched:
            lists[name] = with_comments(lists[name], one)
    asked = blocks if lists.keys() - touched else ()  # asking a block costs a parse
    wanted = touched | {name for block in asked for name in block.list_names()}
    return {name: lists[name] for name in interleaved(earlier, learned) if name in wanted}


def _table(earlier: FirstSenses, borrowed: Mapping[Target, str]) -> FirstSenses:
    """The first senses. A table with most of the rows was borrowed before, so what it lacks was deleted."""
    if 2 * len(earlier) >= len(borrowed):
        return earlier
    theirs = set(earlier)
    rows = [write_row(target, sense) for target, sense in borrowed.items() if target not in theirs]
    return FirstSenses("\n".join(sorted([*earlier.rows, *rows])), earlier.remarks)


def without_learned(rules: RuleFile, target: Target) -> str:
    """The file's text with only the person's own statements in one block. The rest may be learned again."""
    if (old := EarlierBlock.of(rules, target)) is None:
        return rules.text
    block, own = old.block, old.edits.owned
    kept = replace(
        block,
        senses=(),
        rules=tuple(rule for rule in block.rules if rule in own),
        cue_lists=tuple(its for listed in block.cue_lists if (its := old.own_cues(listed)).cues),
        learned=None,
    )
    kept = replace(kept, otherwise=block.otherwise if block.otherwise in own or kept.cue_lists else None)
    used = {*kept.sense_names(), *(test.sense for test in block.examples)}
    senses = tuple(
        one for one in block.senses if one in own or one.name in used or one.description or comments_of(one)
    )
    staying = {id(one) for one in kept.statements()}
    lost = [
        line
        for one in (*block.rules, block.otherwise)
        if one and id(one) not in staying
        for line in orphaned(one)
    ]
    kept = with_needed_lists(replace(kept, senses=senses, below=(*lost, *block.below)), block.lists, old)
    return write(rules.with_block(with_fingerprint(kept, rules.lists, old.edits, tree=((), {}))))


def _notes(
    words: Mapping[Target, Revised],
    new: Container[Target],
    rules: RuleFile,
    old_trees: Mapping[Target, WordTree],
) -> Iterator[Diagnostic]:
    """What was kept and what changed, and where the data or a test disagrees with the new file."""
    again = [(one, one.earlier, one.edits) for one in words.values() if one.earlier and one.edits]
    kept = [f"`{old.target}`: kept {what}" for _, old, edits in again if (what := _kept(old, edits))]
    changed = [
        f"`{old.target}`: {what}{f', because {one.cause}' * bool(one.cause)}"
        for one, old, _ in again
        if old.learned and (what := summary(differences(old, one.block)))
    ]
    for messages, more in ((kept, "kept your work in"), (changed, "changed")):
        if len(messages) > MOST_NOTES:
            messages[MOST_NOTES:] = [f"{more} {counted(len(messages) - MOST_NOTES, 'more block')}"]
        yield from (Diagnostic(message, severity="note") for message in messages)
    if standing := [target for target, one in words.items() if one.stands]:
        message = (
            f"the rules of {some_of(standing, MOST_NAMED)} stand: the data does not clearly favour others"
        )
        yield Diagnostic(message, severity="note")
    if treeless := [target for target in standing if target not in old_trees]:
        message = (
            f"the tree of {some_of(treeless, MOST_NAMED)} is not in the trees' file, so it cannot be drawn"
        )
        yield Diagnostic(
            message, "restore that file, or empty the word's block and learn again", severity="note"
        )
    if staying := [target for target in rules.blocks if target not in words and target not in new]:
        yield Diagnostic(
            f"kept as it was, for lack of examples: {some_of(staying, MOST_NAMED)}", severity="note"
        )
    for target, one in words.items():
        yield from _disagreements(one.decided, rules, target)
    try:
        failures = run_tests([rules])[1]
    except RulewsdError as fault:  # a test is raw text, which the rules may be unable to ask about
        failures = list(fault.diagnostics)
    yield from (replace(failure, severity="warning") for failure in failures)


def _kept(earlier: Block, edits: Edits) -> str:
    own = Counter(type(item) for item in set(edits.own) if not isinstance(item, Sense) or item.description)
    deletions = (
        len(one.words) if one.kind in (Kind.LIST, Kind.CUES, Kind.FORMS) else 1 for one in edits.deleted
    )
    counts = {
        "own rule": own[Rule],
        "moved rule": sum(rule not in edits.owned for rule in edits.moved),
        "own list": own[WordList],
        "own word": own[ListWord],
        "own cue": own[CueValue],
        "deletion": sum(deletions) if edits.fingerprint else 0,
        "description": own[Sense],
        "form": len(earlier.forms.forms & edits.owned),
        "test": len(earlier.examples),
        "comment": len(earlier.below) + sum(len(comments_of(one)) for one in earlier.statements()),
    }
    parts = [counted(number, noun) for noun, number in counts.items() if number]
    parts += ["your deletions from format 1"] * bool(edits.format1.hashes)
    return ", ".join(parts + ["your OTHERWISE"] * own[Otherwise])


def _disagreements(
    decided: Mapping[Rule, Sequence[Record]], rules: RuleFile, target: Target
) -> Iterator[Diagnostic]:
    """A warning where a person's rule is mostly wrong, and a note where it is sometimes."""
    for rule, records in decided.items():
        if rule.sense and (wrong := [record for record in records if rule.sense not in record.senses]):
            line = next(one.line for one in rules.blocks[target].rules if one == rule)
            message = (
                f"the data disagrees with your rule on {len(wrong)} of {counted(len(records), 'example')}"
            )
            about = RuleSource(rules.text, rules.path).about(
                line, message, f"{_quoted(wrong[0])} is `{wrong[0].senses[0]}`"
            )
            yield replace(about, severity="warning" if 2 * len(wrong) > len(records) else "note")


def _quoted(record: Record) -> str:
    """The words around a record's target, and its place in its file."""
    left, right = record.text[: record.start], record.text[record.end :]
    if len(left) > QUOTED_AROUND:
        left = "... " + left[-QUOTED_AROUND:].split(" ", 1)[-1]
    if len(right) > QUOTED_AROUND:
        right = right[:QUOTED_AROUND].rsplit(" ", 1)[0] + " ..."
    text = "".join(filter(str.isprintable, " ".join(f"{left}[{record.form}]{right}".split())))
    return f'"{text}"' + f" ({record.file}:{record.line})" * bool(record.file and record.line)
