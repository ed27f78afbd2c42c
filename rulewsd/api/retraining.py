"""How `review` learns a word again after a label, and never from data that was only given to be scored."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from rulewsd.api.learn import learn
from rulewsd.api.suggest import is_described, learn_from_descriptions
from rulewsd.corpus import Record
from rulewsd.corpus.labels import TextPlace, is_correction, place_of
from rulewsd.corpus.senses import SenseEntry
from rulewsd.errors import Diagnostic, RulewsdError, counted, error
from rulewsd.files import write_atomically
from rulewsd.relearning import without_learned
from rulewsd.reviewing.session import ReviewSession
from rulewsd.rules import Block, RuleFile, Target, load
from rulewsd.rules.fingerprints import training_of

MOST_WITHDRAWN = 10  # labels that may have been deleted from the file between two reviews
BLOCKS_FOR_KIND = 20  # that are looked at to tell whether a file has cues


class Retrainer:
    """Learns words again, with the `options` of `learn`. `found` are each word's occurrences in raw text."""

    def __init__(
        self, session: ReviewSession, found: Mapping[Target, Sequence[Record]], options: Mapping[str, Any]
    ) -> None:
        self._session, self._found, self._options = session, found, options
        self._data_files = {place_of(one): one.file for one in session.data}
        self._unused_files: dict[Target, set[str]] = {}  # of the data, that a word was not learned from
        self._ever_labelled: dict[TextPlace, Record] = {}
        self._remember_labels()

    def _remember_labels(self) -> None:
        """Keeps every label so far: one that is taken back still shows what the rules were learned from."""
        own = (one for one in self._session.labels.records() if not is_correction(one))
        self._ever_labelled |= {place_of(one): one for one in own}

    def prepare(self, target: Target) -> tuple[str, Callable[[], list[Diagnostic]]]:
        """What to tell the user, and a job that learns without using the session and gives its warnings."""
        now, table = self._session.current(), self._session.table_senses(target)
        if (block := now.rules.blocks.get(target)) is None:
            raise error(f"the file has no block for `{target}`", "add its WORD line", file=self._session.path)
        self._remember_labels()
        examples = now.examples(target)
        training = self._training_set(block, examples)
        said = f"Learned from {counted(len(training), 'example')}."
        if len(training) < len(examples):
            said += f" The other {len(examples) - len(training):,} given here are only scored."

        def job() -> list[Diagnostic]:
            return [one for one in self._learn(now.rules, block, training, table) if one.severity != "note"]

        return said, job

    def _learn(
        self, rules: RuleFile, block: Block, examples: list[Record], table: list[SenseEntry]
    ) -> Sequence[Diagnostic]:
        """Learns a block as the kind that it is: with or without cues, and with or without raw text."""
        options, (word, pos) = dict(self._options), block.target
        if options.get("cues") is None and _has_cues(block, rules):
            options["cues"] = True
        has_teacher = names_teacher(options) or (block.learned and block.learned.unlabelled)
        if not options.get("unlabelled") and (has_teacher or is_described(table)):
            found = self._found.get(block.target, ())
            options["unlabelled"] = [replace(one, word=word, pos=pos) for one in found]
        if examples:
            return learn(examples, rules.path, senses=table or None, allow_fewer=True, **options).notes
        if block.learned:  # first, since descriptions may give nothing to replace the last label's rules with
            write_atomically(rules.path, without_learned(load(rules.path), block.target))
        table = table or [SenseEntry(word, one.name, one.description) for one in block.senses]
        if options.get("unlabelled") and is_described(table):
            return learn_from_descriptions(table, rules.path, **options)[1]
        return []

    def _training_set(self, block: Block, examples: Sequence[Record]) -> list[Record]:
        """The new labels, and the examples from those files of the data that the block was learned from."""
        by_file = defaultdict(list)
        for record in examples:
            if place_of(record) in self._data_files:
                by_file[record.file].append(record)
        if block.learned or training_of(block):  # else the last answer holds, or any data may be used
            if (used := self._training_files(block, by_file)) is None:
                raise self._other_data(block.target)
            self._unused_files[block.target] = by_file.keys() - used
        unused = self._unused_files.get(block.target, set())
        return [one for one in examples if self._data_files.get(place_of(one)) not in unused]

    def _training_files(self, block: Block, by_file: Mapping[str, Sequence[Record]]) -> set[str] | None:
        """The files that a learned block recognises, or None if it was also learned from other data."""
        training, size = training_of(block), block.learned.examples if block.learned else 0
        if training is None:
            return None if size else set()  # nothing tells what its examples were
        files = {name for name, own in by_file.items() if training.share_among(own)}
        labels = [one for one in self._ever_labelled.values() if one.word == block.target.word]
        known = [*labels, *(one for name in files for one in by_file[name])]
        size = max(size, training.examples)
        for name in sorted(by_file.keys() - files):
            if len(known) + len(by_file[name]) <= size:  # a small file can escape the block's sample
                files.add(name)
                known += by_file[name]
        if size > MOST_WITHDRAWN and (size - len(known) > MOST_WITHDRAWN or not training.is_among(known)):
            return None
        return None if training.share_among([*known, *self._found.get(block.target, ())]) < 1 else files

    def _other_data(self, target: Target) -> RulewsdError:
        labels = self._session.labels.path
        message = f"the rules for `{target}` were learned from other data, so they are left as they are"
        remedy = f"to use your labels, name that data here too, or run `rulewsd learn DATA {labels}`"
        return RulewsdError(Diagnostic(message, remedy, severity="warning"))


def names_teacher(options: Mapping[str, Any]) -> bool:
    return bool(options.get("teacher") or options.get("encoder"))


def _has_cues(block: Block, rules: RuleFile) -> bool:
    """Whether the block uses cues or, if it has no learned rule yet, any of the file's first blocks does."""
    is_telling = block.learned and block.rules
    blocks = [block] if is_telling else [block, *islice(rules.blocks.values(), BLOCKS_FOR_KIND)]
    return any(one.otherwise and one.otherwise.cues for one in blocks)
