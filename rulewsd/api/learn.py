"""`learn`: labelled occurrences in, a rule file out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from rulewsd.corpus import Corpus, Data, Record, read
from rulewsd.corpus.sense_map import load_sense_map
from rulewsd.editing.relearning.assembly import assemble, merged, staying_trees
from rulewsd.editing.relearning.earlier import Output
from rulewsd.editing.relearning.notes import notes_on_edits
from rulewsd.editing.relearning.plan import around_edits
from rulewsd.errors import Diagnostic, error
from rulewsd.evaluation.learned import summarise
from rulewsd.features import lacking
from rulewsd.files import PathLike
from rulewsd.interpreter.batches import workers_at
from rulewsd.interpreter.layer import LACKING
from rulewsd.learning import wordnet as borrowed
from rulewsd.learning.groups import mapped_assignments
from rulewsd.learning.options import MAX_CUES, MAX_RULES, STYLES, Options
from rulewsd.learning.paper import check_style, learn_paper
from rulewsd.learning.trees import WordTree, save_trees
from rulewsd.learning.word import Learned
from rulewsd.learning.words import assignments_of, learn_words
from rulewsd.reporting.subject import check_name
from rulewsd.rules import Header, RuleFile, Target, WordList, parse, write
from rulewsd.teaching.matching import match_unseen, thesaurus_for
from rulewsd.teaching.tutor import Tutor
from rulewsd.text import Analyser, guess_language, load_analyser
from rulewsd.text.lemmas import dictionary_languages

LANGUAGE_SAMPLE = 50  # records
DRAWN_WORDS = 10  # in a notebook


@dataclass(frozen=True)
class Learning:
    """What `learn` made. Printed, it is a table of the words with their sizes and held-out scores."""

    rules: RuleFile  # as read back from the text that was written
    words: Sequence[Learned]
    notes: Sequence[Diagnostic]

    @property
    def trees(self) -> dict[Target, WordTree]:
        return {one.block.target: one.tree for one in self.words if one.tree}

    def __repr__(self) -> str:
        return "\n".join(summarise(self.words, self.rules.lists))

    def _repr_html_(self) -> str:
        from rulewsd.reporting.drawing.words import notebook_cell, word_picture

        places = ((self.rules, one.block.target) for one in self.words[:DRAWN_WORDS])
        return notebook_cell(repr(self), (word_picture([place], tree=False) for place in places))


def learn(
    data: Data | Corpus | Iterable[Data],
    output: PathLike | None = "senses.rules",
    *,
    afresh: bool = False,
    report: PathLike | None = None,
    language: str | None = None,
    spacy: str | None = None,
    for_raw_text: bool = False,
    key: PathLike | None = None,
    columns: Mapping[str, str] | None = None,
    style: str = STYLES[0],
    sense_map: PathLike | None = None,
    cues: bool = True,
    max_rules: int = MAX_RULES,
    max_cues: int = MAX_CUES,
    wordnet: bool = False,
    unlabelled: Data | Corpus | Iterable[Data] = (),
    teacher: str | None = None,
    encoder: PathLike | None = None,
    vectors: PathLike | None = None,
    similar: bool = False,
    dictionary: PathLike | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Learning:
    """Learn a block for each word of the data, and write the file unless `output` is None.

    A person's edits to that file are kept, unless `afresh`, which saves it beside the new one instead.
    `report` names a web page to write about it.
    """
    check_name(report)
    options = Options(max_rules=max_rules, max_cues=max_cues if cues else 0, seed=seed)
    check_style(style, options, unlabelled=unlabelled, vectors=vectors, similar=similar or dictionary)
    place = Output.at(output, afresh)
    header = place.header(language, spacy)
    earlier, analyser = place.earlier or RuleFile(header), load_analyser(header.language, header.model)
    tutor = Tutor.of(header, options, unlabelled, teacher, encoder, vectors)
    thesaurus = thesaurus_for(header.language, dictionary) if similar or dictionary else None
    corpus = read(data, key=key, columns=columns, language=header.language)
    if for_raw_text:
        corpus = replace(corpus, records=[replace(record, annotation=None) for record in corpus.records])
    notes = [
        *corpus.notes,
        *_doubts_of_language(corpus.records, header.language, stated=bool(language or header != Header())),
    ]
    if sense_map is None:
        assignments = assignments_of(corpus.records, header.language)
    else:
        assignments = mapped_assignments(corpus.records, load_sense_map(sense_map), header, notes.extend)

    lists: Mapping[str, WordList] = {}
    first_senses: dict[Target, str] = {}
    if wordnet:
        assignments, lists, first_senses = borrowed.borrow(assignments, header.language)
    assignments = around_edits(assignments, earlier, lists, notes.extend)
    assignments = tutor.with_unlabelled(assignments, notes.extend)
    if style == "paper":
        words = learn_paper(assignments, header, seed, progress)
    else:
        with workers_at(scheduler, jobs) as jobs:
            words = learn_words(assignments, header, options, jobs, progress, tutor.learner)
    notes += [*tutor.notes(words), *_needs_of_input(words, analyser)]
    if thesaurus:
        words, matches = match_unseen(words, assignments, header, thesaurus)
        lists = {**lists, **matches}

    words = merged(words, assignments)
    text = write(assemble(earlier, words, assignments, lists, first_senses))
    rules = parse(text, str(output or ""))
    notes += [*notes_on_edits(assignments, rules), *place.save(text)]
    learning = Learning(rules, words, notes)
    if output is not None:
        trees = staying_trees(earlier, words) | learning.trees
        save_trees({target: trees[target] for target in rules.blocks if target in trees}, output)
    if report is not None:
        _report(learning, corpus.records, report, sense_map, has_file=output is not None)
    return learning


def _report(
    learning: Learning, records: Sequence[Record], page: PathLike, sense_map: PathLike | None, has_file: bool
) -> None:
    """Whatever there is to say about the data, learning has said."""
    from rulewsd.api.report import report

    rules, trees = learning.rules, None if has_file else learning.trees
    report(
        records, page, rules=rules, held_out=False, trees=trees, sense_map=sense_map, notify=lambda _: None
    )


def _needs_of_input(words: Sequence[Learned], analyser: Analyser) -> list[Diagnostic]:
    """Rules may ask about tags or a parse that came with the data, and then raw text cannot be tagged."""
    unmet = {need for one in words for need in one.block.needs()} & lacking(analyser)
    if not (needed := [name for need, name in LACKING.items() if need in unmet]):
        return []
    message = f"the rules ask about {' and '.join(needed)}, so text to tag must be CoNLL-U, as the data was"
    return [
        Diagnostic(message, "to tag raw text, learn with --for-raw-text or --spacy MODEL", severity="note")
    ]


def _doubts_of_language(records: Sequence[Record], language: str, *, stated: bool) -> list[Diagnostic]:
    """Rules learned with the wrong lemmas would be quietly worse, so that takes the user's word for it."""
    sample = islice(records, 0, None, max(1, len(records) // LANGUAGE_SAMPLE))
    guess = guess_language([record.text for record in sample], language)
    if guess is None:
        return []
    message = f"the text seems to be in the language `{guess}`, not `{language}`"
    if stated:
        return [Diagnostic(message, file=records[0].file, severity="warning")]
    option = f"--language {guess}" if guess in dictionary_languages() else "--spacy MODEL"
    raise error(message, f"give `{option}`, or `--language {language}` to insist", file=records[0].file)
