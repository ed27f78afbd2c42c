"""`learn`: labelled occurrences, or a table of senses and raw text, in; a rule file out."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from rulewsd.api.data import mapped_for, read_labelled
from rulewsd.api.guard import protects_inputs
from rulewsd.corpus import ReadOptions, Record, Sources, for_unlabelled, take_reading
from rulewsd.corpus.sense_map import load_sense_map
from rulewsd.corpus.senses import read_senses, senses_shipped_for
from rulewsd.errors import Diagnostic, Notify, Progress, RulewsdError, error
from rulewsd.evaluation.learned import summarise
from rulewsd.features import Occurrence
from rulewsd.files import DEFAULT_RULES, PathLike, write_atomically
from rulewsd.learning.dataset import WordTask, mapped_tasks, tasks_of
from rulewsd.learning.fit import WordSettings
from rulewsd.learning.learner import Learned, learn_word
from rulewsd.learning.notes import check_language, notes_on_failures, notes_on_learning
from rulewsd.learning.options import Options
from rulewsd.learning.parallel import map_words
from rulewsd.learning.teachers.choice import teacher_for
from rulewsd.learning.teachers.descriptions import described
from rulewsd.learning.teachers.unlabelled import with_unlabelled
from rulewsd.learning.tree_file import WordTree, save_trees
from rulewsd.learning.wordnet import with_wordnet
from rulewsd.papers.committee import NAMES, CommitteeTeacher
from rulewsd.papers.similarity import thesaurus_for, with_similar_words
from rulewsd.relearning import OutputFile, assemble_file, block_text, prepare_tasks
from rulewsd.rules import Block, Header, RuleFile, Target
from rulewsd.rules.lazy_blocks import UnparsedBlock

DRAWN_WORDS = 10  # in a notebook
MANY_WORDS = 1_000  # among more ambiguous words, scoring the small ones would double the time


@dataclass(frozen=True)
class Learning:
    """What `learn` made. Printed, it is a table of the words with their sizes and scores."""

    rules: RuleFile  # as read back from the text that was written
    words: Sequence[Learned]
    notes: Sequence[Diagnostic]

    @property
    def trees(self) -> dict[Target, WordTree]:
        return {one.block.target: one.tree for one in self.words if one.tree}

    def __repr__(self) -> str:
        return "\n".join(summarise(self.words, self.rules.lists))

    def _repr_html_(self) -> str:
        from rulewsd.reporting.diagrams import word_picture
        from rulewsd.reporting.page import notebook_cell

        places = ((self.rules, one.block.target) for one in self.words[:DRAWN_WORDS])
        return notebook_cell(repr(self), (word_picture([place], tree=False) for place in places))


@protects_inputs("report", rules="output")
def learn(
    data: Sources = (),
    output: PathLike | None = DEFAULT_RULES,
    *,
    afresh: bool = False,
    report: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    allow_fewer: bool = False,
    **keywords: Any,
) -> Learning:
    """Learn a block for each word, and write the file unless `output` is None.

    A person's edits to that file are kept, unless `afresh`, which saves it beside the new one instead.
    `allow_fewer` lets a handful of examples replace many. `report` names a web page to write about the rules.
    The other keywords are those of `Options`, and those that say how to read the data.
    """
    reading = take_reading(keywords)
    options, notes = Options.of(keywords), list[Diagnostic]()
    if report is not None:
        from rulewsd.reporting.subject import check_page_name

        check_page_name(report, rules=output)
    file = OutputFile.open(output, afresh)
    header = file.header(options.language, options.spacy)
    earlier, settings = file.earlier or RuleFile(header), _settings(options, header)
    wants_similar = options.similar or options.dictionary
    thesaurus = thesaurus_for(header.language, options.dictionary) if wants_similar else None

    records = _read(data, options, header, reading, notes.extend)
    tasks = _tasks(data, records, options, earlier, reading, notes.extend)
    first_senses: Mapping[Target, str] = {}
    if options.wordnet:
        tasks, first_senses = with_wordnet(tasks, header.language)
    tasks = prepare_tasks(tasks, earlier, notes.extend, allow_fewer=allow_fewer)
    tasks = _with_raw_text(tasks, options, header, reading, notes.extend)

    words, texts = _learn(tasks, earlier, options, settings, jobs, scheduler, progress)
    tasks = _successful(tasks, words, notes)
    if thesaurus:
        words, texts = with_similar_words(words, tasks, header, thesaurus), {}
    notes += notes_on_learning(tasks, words, header.analyser(), settings.vectors)

    result = assemble_file(
        tasks,
        [one.block for one in words],
        {one.block.target: one.tree for one in words if one.tree},
        earlier,
        settings=options.settings,
        first_senses=first_senses,
        path=output,
        texts=texts,
    )
    notes += [*result.notes, *file.save(result.rules.text)]
    if output is not None:
        save_trees(result.trees, output)
    if report is not None:
        _write_report(report, result.rules, result.trees, records, options.sense_map)
    pairs = zip(words, result.blocks, strict=True)
    words = [replace(one, block=block, tree=result.trees.get(block.target)) for one, block in pairs]
    return Learning(result.rules, words, notes)


def _settings(options: Options, header: Header) -> WordSettings:
    """Teacher and vectors are loaded first, so that a mistake in them shows before the data is read."""
    settings = WordSettings(options.max_rules, options.cues_a_sense, options.seed)
    if options.has_unlabelled or options.senses is not None:
        settings = replace(settings, teacher=teacher_for(options.teacher, options.encoder, header))
    if options.teacher in NAMES:
        settings = replace(settings, teacher=CommitteeTeacher(str(options.teacher), options.seed))
    if options.vectors:
        from rulewsd.learning.teachers.vectors import load_vectors  # scipy is slow to import

        settings = replace(settings, vectors=load_vectors(options.vectors, header.language))
    return settings


def _read(
    data: Sources, options: Options, header: Header, reading: ReadOptions, notify: Notify
) -> list[Record]:
    if isinstance(data, list | tuple) and not data:
        return []
    records = read_labelled(data, header.language, notify, **reading)
    notify(check_language(records, header.language, stated=bool(options.language or header != Header())))
    return [replace(one, annotation=None) for one in records] if options.for_raw_text else records


def _tasks(
    data: Sources,
    records: Sequence[Record],
    options: Options,
    earlier: RuleFile,
    reading: ReadOptions,
    notify: Notify,
) -> list[WordTask]:
    """The words of the labels and of the table of senses. With neither, those of the earlier file."""
    analyser = earlier.header.analyser()
    if options.sense_map is None:
        tasks = tasks_of(records, analyser)
    else:
        tasks = mapped_tasks(records, load_sense_map(options.sense_map), analyser, notify)
    if options.senses is not None:
        return described(
            tasks,
            read_senses(options.senses, reading.get("encoding"), notify, language=analyser.language),
            notify,
        )
    if records:
        return described(tasks, () if options.sense_map else senses_shipped_for(data), notify)
    if not (options.has_unlabelled and earlier.blocks):
        remedy = "name labelled data, or give a table of senses and raw text: --senses FILE --unlabelled TEXT"
        raise error("there is nothing to learn from", remedy)
    return [WordTask(Block(one.target, one.forms, one.senses), ()) for one in earlier.blocks.values()]


def _with_raw_text(
    tasks: list[WordTask], options: Options, header: Header, reading: ReadOptions, notify: Notify
) -> list[WordTask]:
    """The tasks with their unlabelled occurrences, and without any that have nothing to learn from."""
    if options.has_unlabelled:
        raw = for_unlabelled(reading)
        tasks = with_unlabelled(tasks, options.unlabelled, header, options.seed, notify, **raw)
    elif not any(task.records for task in tasks) and options.senses is not None:
        raise error("a table of senses needs text to learn from", "give raw text with `--unlabelled TEXT`")
    return [task for task in tasks if task.records or options.has_unlabelled]


def _learn(
    tasks: Sequence[WordTask],
    earlier: RuleFile,
    options: Options,
    settings: WordSettings,
    jobs: int | None,
    scheduler: str | None,
    progress: Progress | None,
) -> tuple[list[Learned], dict[Target, UnparsedBlock]]:
    """The words for which something was learned, and the texts of any blocks that are written already."""
    header = earlier.header
    if options.style == "paper":
        from rulewsd.papers.paliouras import learn_paper

        return learn_paper(tasks, header, options.seed, progress), {}
    if callable(options.teacher):  # a user's function may hold a model that cannot be sent to a process
        jobs = 1
    settings = replace(settings, scores_small_words=sum(task.is_ambiguous for task in tasks) <= MANY_WORDS)
    work = partial(_learn_and_write, header, settings, options.settings, frozenset(earlier.blocks))
    results = list(filter(None, map_words(work, tasks, header, jobs, scheduler, progress)))
    return [one for one, _ in results], {one.block.target: text for one, text in results if text}


def _learn_and_write(
    header: Header,
    settings: WordSettings,
    choices: str,
    known: Container[Target],
    task: WordTask,
    occurrences: Sequence[Occurrence],
) -> tuple[Learned, UnparsedBlock | None] | None:
    """A word's block and its text. The workers write it too, so that little is left for one process.

    A `known` word gets no text, since its block has yet to be merged with the earlier one.
    """
    if (learned := learn_word(task, occurrences, header.analyser(), settings)) is None:
        return None
    if task.target in known:
        return learned, None
    if learned.tree:
        _ = learned.tree.saved  # it is kept with the tree
    return learned, block_text(task, learned.block, learned.tree, header, choices)


def _successful(
    tasks: Sequence[WordTask], words: Sequence[Learned], notes: list[Diagnostic]
) -> list[WordTask]:
    """The tasks for which something was learned. If there is none, the notes say why, as an error."""
    learned = {one.block.target for one in words}
    notes += notes_on_failures([task.target for task in tasks if task.target not in learned])
    if not words and (faults := [one for one in notes if one.severity == "warning"]):
        raise RulewsdError(*faults, Diagnostic("nothing was learned, and no file was written"))
    return [task for task in tasks if task.target in learned]


def _write_report(
    page: PathLike,
    rules: RuleFile,
    trees: Mapping[Target, WordTree],
    records: list[Record],
    sense_map: PathLike | None,
) -> None:
    from rulewsd.interpreter.engine import Engine
    from rulewsd.reporting.page import render_report

    if sense_map is not None:  # learning has said all that there is to say about the map
        records = mapped_for([rules], records, load_sense_map(sense_map), lambda _: None)
    write_atomically(page, render_report(Engine([rules]), records, held_out=False, trees=trees))
