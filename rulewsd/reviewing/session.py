"""A rule file and its labelled data under review. The files on disk are the truth, and are read again."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from rulewsd.corpus import Record
from rulewsd.corpus.labels import RENAMES, new_labels, overridden, place_of, unify_spellings
from rulewsd.corpus.senses import SenseEntry
from rulewsd.corpus.source import Findings
from rulewsd.errors import RulewsdError
from rulewsd.evaluation.changes import redecide
from rulewsd.evaluation.renaming import with_renamed_labels
from rulewsd.evaluation.scores import target_of
from rulewsd.files import PathLike, decode, read_bytes, refuse_doubt, source_name
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.engine import Engine
from rulewsd.reviewing.storage import LabelsFile, SavedState
from rulewsd.rules import RuleFile, Target, block_span, line_end_of, lines_of, parse_leniently
from rulewsd.rules.edits import renaming
from rulewsd.rules.writer import INDENT, write_word
from rulewsd.text import fold


def record_key(record: Record) -> str:
    """The name by which the page refers to an occurrence."""
    return str(hash(place_of(record)))


class RuleText:
    """One version of the rule file. `readable` is what can be read of it, despite any `mistakes`."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text, self._lines = path, text, lines_of(text)
        self.readable, self.mistakes = parse_leniently(text, path)

    def rules(self) -> RuleFile:
        """The rules. Raises the mistakes, if there are any."""
        if self.mistakes:
            raise RulewsdError(*self.mistakes)
        return self.readable

    @cached_property
    def engine(self) -> Engine:
        return Engine([self.rules()])

    def span(self, target: Target) -> range:
        """The block's lines, counted from 0. A new block will stand last, after a blank line."""
        return block_span(self.readable, target) or range(len(self._lines) + 1, len(self._lines) + 1)

    def block(self, target: Target) -> str:
        """The block as it is typed, or the start of one."""
        if not (span := self.span(target)):
            return f"{write_word(target)}\n{INDENT}"
        return "".join(line.rstrip("\r\n") + "\n" for line in self._lines[span.start : span.stop])

    def with_block(self, target: Target, block: str) -> "RuleText":
        """The text with this block in place of the target's. The new lines get the file's own line ends."""
        span, end = self.span(target), line_end_of(self._lines)
        above = "".join(self._lines[: span.start])
        if not span:
            above += end * (1 if above.endswith(("\n", "\r")) else 2)
        typed = "".join(line.rstrip("\r\n") + end for line in lines_of(block.rstrip()))
        return RuleText(self.path, above + typed + "".join(self._lines[span.stop :]))


class Snapshot:
    """One version of the rules, and of the `labelled` data.

    `analysed` has a decision on each occurrence from any version, so that no text is analysed twice.
    """

    def __init__(self, source: RuleText, labelled: list[Record], analysed: dict[object, Decision]) -> None:
        self.source, self.rules, self.engine = source, source.rules(), source.engine
        self.labelled, self._analysed = labelled, analysed
        self._decisions: dict[str, list[Decision]] = {}
        by_spelling, self._by_word = defaultdict(list), defaultdict[str, list[Record]](list)
        for record in labelled:
            by_spelling[record.word].append(record)
        for spelling in sorted(by_spelling):
            for word in {spelling, *(one.target.word for one in self.engine.finder.named(spelling))}:
                self._by_word[word] += by_spelling[spelling]

    def records(self, target: Target) -> list[Record]:
        """The labelled records that the blocks of the target's word may decide."""
        return self._by_word[target.word]

    def decisions(self, target: Target) -> list[Decision]:
        """The decisions on the target's `records`. They are kept: the editor needs them at every key."""
        if target.word not in self._decisions:
            self._decisions[target.word] = self.decide(self.records(target))
        return self._decisions[target.word]

    def decide(self, records: Sequence[Record]) -> list[Decision]:
        """What the rules say of any records."""
        keys = [(one.text, one.start, one.end, one.section) for one in records]
        new = {key: one for key, one in zip(keys, records, strict=True) if key not in self._analysed}
        self._analysed.update(zip(new, self.engine.tag_records(list(new.values())), strict=True))
        old = [replace(self._analysed[key], record=one) for key, one in zip(keys, records, strict=True)]
        return redecide(old, [self.rules])

    def examples(self, target: Target) -> list[Record]:
        """The records that the target's block decides, with its word and its names for the senses."""
        own = with_renamed_labels(one for one in self.decisions(target) if target_of(one) == target)
        return [replace(one.record, word=target.word, pos=target.pos) for one in own]


class ReviewSession:
    """The rule file, the data, and the labels file that corrects it. It serves one thread at a time.

    `sample` holds the labels of a random sample, which are scored but never shown or learned from.
    The labels file's new labels count as data only `with_new_labels`.
    """

    def __init__(
        self,
        path: PathLike,
        data: Iterable[Record],
        labels: LabelsFile,
        table: Sequence[SenseEntry] = (),
        with_new_labels: bool = True,
    ) -> None:
        self.path, self.data, self.state = source_name(path), list(data), SavedState(path)
        self.labels, self.sample, self._table = labels, labels.sample(), table
        self._with_new_labels = with_new_labels
        self._rule_bytes, self._rule_text = b"", RuleText(self.path, "")
        self._label_lines: list[Record] | None = None
        self._labelled: list[Record] = []
        self._snapshot: Snapshot | None = None
        self._analysed: dict[object, Decision] = {}

    def rule_text(self) -> RuleText:
        """The rule file as it is now. It is the same object until the file changes."""
        if (content := read_bytes(self.path)) != self._rule_bytes:
            text = "".join(decode([content], self.path, notify=refuse_doubt))
            self._rule_bytes, self._rule_text = content, RuleText(self.path, text)
        return self._rule_text

    def current(self) -> Snapshot:
        """The rules and labels as they are now. Raises the mistakes of either file."""
        if (lines := self.labels.records()) is not self._label_lines:
            added = new_labels(self.data, lines) if self._with_new_labels else []
            self._labelled = unify_spellings([*overridden(self.data, lines), *added], Findings())
            self._label_lines, self._snapshot = lines, None
        text = self.rule_text()
        if self._snapshot is None or self._snapshot.source is not text:
            self._snapshot = Snapshot(text, self._labelled, self._analysed)
        return self._snapshot

    def version(self) -> str:
        """A text that changes whenever the rules or the labels do."""
        return str(hash((self.current().source.text, *self.labels.records(), *self.sample.records())))

    def word_version(self, now: Snapshot, target: Target) -> str:
        """A text that changes with all that the word's figures depend on."""
        rules, block = now.rules, now.rules.blocks.get(target)
        lists = [rules.lists.get(name) for name in (block.list_names() if block else ())]
        own = now.source.block(target), rules.first_senses.get(target), rules.header, *lists
        return str(hash((*own, *now.records(target), *self.sample.of(target))))

    def table_senses(self, target: Target) -> list[SenseEntry]:
        """The word's senses in the table of senses, but for those that have been renamed or merged."""
        renamed = {one.fields.get(RENAMES) for one in self.labels.records() if one.word == target.word}
        own = (one for one in self._table if fold(one.word) == fold(target.word))
        return [one for one in own if one.sense not in renamed]

    def senses(self, target: Target) -> dict[str, str]:
        """The description of each sense: the block's, the table's, and then any that only labels have."""
        now = self.current()
        labelled = (*now.records(target), *self.sample.of(target))
        labels = sorted({sense for one in labelled for sense in one.senses})
        if (block := now.rules.blocks.get(target)) is None:
            return dict.fromkeys(labels, "")
        table = {one.sense: one.description for one in self.table_senses(target)}
        described = table | {sense.name: sense.description for sense in block.senses if sense.description}
        names = [*block.sense_names(), *map(renaming(block), [*table, *labels])]
        return {name: described.get(name, "") for name in names}
