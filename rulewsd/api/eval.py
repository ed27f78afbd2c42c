"""`eval`: the score of a rule file, or of learning by cross-validation."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rulewsd.api.data import mapped, read_labelled
from rulewsd.corpus import ReadOptions, Record, Sources, for_unlabelled, take_reading
from rulewsd.corpus.labels import for_scoring
from rulewsd.corpus.sense_map import SenseMap, load_sense_map
from rulewsd.corpus.senses import read_senses
from rulewsd.errors import Diagnostic, Notify, Progress, did_you_mean, error, warn
from rulewsd.evaluation.renaming import tag_mapped
from rulewsd.evaluation.result import Evaluation
from rulewsd.evaluation.scores import mismatches, score
from rulewsd.files import DEFAULT_RULES, PathLike
from rulewsd.interpreter.tagger import Rules, Tagger, check_precision
from rulewsd.learning.options import Options
from rulewsd.rules import Header
from rulewsd.text import fold

if TYPE_CHECKING:  # scoring a rule file loads no learner
    from rulewsd.evaluation.crossvalidation import Curve, CurveKind, Folds, Learner


def eval(
    data: Sources,
    *,
    rules: Rules | None = None,
    folds: int | None = None,
    word: str | None = None,
    min_precision: float | None = None,
    sense_map: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    notify: Notify = warn,
    progress: Progress = lambda steps, total: None,
    **keywords: Any,
) -> Evaluation:
    """Score `rules` on labelled data or, given `folds` or any option of `learn`, cross-validate learning.

    Given neither, it scores senses.rules if there is one, and else cross-validates. The other keywords are
    those of `Options`, and those that say how to read the data.
    """
    check_precision(min_precision)
    reading = take_reading(keywords)
    options, learns = Options.of(keywords), folds is not None or bool(keywords)
    if learns and rules is not None:
        raise error(
            "a rule file is scored as it is, so folds and the options of learning do not apply",
            "leave them out to score the file, or leave the file out to cross-validate learning",
        )
    if not learns and (rules is not None or Path(DEFAULT_RULES).exists()):
        tagger = Tagger(DEFAULT_RULES if rules is None else rules, min_precision=min_precision)
        records, mapping = _chosen(data, tagger.engine.analyser.language, word, sense_map, reading, notify)
        tagged = tag_mapped(tagger, records, mapping, notify) if mapping else tagger.tag_records(records)
        scores = score(tagged, tagger.engine.files)
        notify(mismatches(scores, tagger.engine.files[0].path))
        return Evaluation(scores, None, min_precision)
    if not learns:
        notify([Diagnostic(f"there is no {DEFAULT_RULES}, so learning is cross-validated", severity="note")])
    cut, learner = _folds_and_learner(data, folds, word, sense_map, options, reading, notify, jobs, scheduler)
    decisions, _ = cut.run(learner, {}, progress, min_precision)
    return Evaluation(score(decisions), cut.count, min_precision)


def curve(
    data: Sources,
    kind: "CurveKind",
    *,
    folds: int | None = None,
    word: str | None = None,
    sense_map: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    notify: Notify = warn,
    progress: Progress = lambda steps, total: None,
    **keywords: Any,
) -> "Curve":
    """Cross-validated accuracy by `size` or by `labels`. It takes the keywords of `eval`."""
    from rulewsd.evaluation.crossvalidation import curve_of

    if kind not in ("size", "labels"):
        raise error(f"there is no curve `{kind}`", did_you_mean(kind, ("size", "labels")))
    reading = take_reading(keywords)
    options = Options.of(keywords)
    cut, learner = _folds_and_learner(data, folds, word, sense_map, options, reading, notify, jobs, scheduler)
    return curve_of(kind, cut, learner, options, progress)


def _folds_and_learner(
    data: Sources,
    count: int | None,
    word: str | None,
    sense_map: PathLike | None,
    options: Options,
    reading: ReadOptions,
    notify: Notify,
    jobs: int | None,
    scheduler: str | None,
) -> tuple["Folds", "Learner"]:
    """The folds of the data, and a function that gives the file that `learn` would write for some of it."""
    from rulewsd.api.learn import learn
    from rulewsd.evaluation.crossvalidation import DEFAULT_FOLDS, Folds

    language = Header.of(options.language, options.spacy).language
    records, mapping = _chosen(data, language, word, sense_map, reading, notify)
    records = mapping.grouped(records) if mapping else records
    folds = Folds(records, DEFAULT_FOLDS if count is None else count, options.seed)
    keywords = {**vars(options), "jobs": jobs, "scheduler": scheduler, **for_unlabelled(reading)}
    if isinstance(options.unlabelled, Iterator):  # every fold needs it
        keywords["unlabelled"] = list(options.unlabelled)
    if options.senses is not None:  # a word with no labels is not scored, so it need not be learned
        entries = read_senses(options.senses, reading.get("encoding"), notify, language=language)
        words = {fold(one.word) for one in records}
        keywords["senses"] = [entry for entry in entries if fold(entry.word) in words] or None
    return folds, lambda records, limits: learn(records, None, **keywords | limits).rules


def _chosen(
    data: Sources,
    language: str,
    word: str | None,
    sense_map: PathLike | None,
    reading: ReadOptions,
    notify: Notify,
) -> tuple[list[Record], SenseMap | None]:
    """The records to score, in the senses of the map if there is one."""
    records = for_scoring(read_labelled(data, language, notify, **reading), notify)
    mapping = None if sense_map is None else load_sense_map(sense_map)
    records = _of_word(mapped(records, mapping, notify) if mapping else records, word)
    if not any(one.gold for one in records):
        message = "every sense in the data is a tagger's guess, and agreement with guesses is not accuracy"
        raise error(message, "label some records, or compare two rule files with `diff`")
    return records, mapping


def _of_word(records: list[Record], word: str | None) -> list[Record]:
    if word is None:
        return records
    own = [one for one in records if one.word == word]
    own = own or [one for one in records if fold(one.word) == fold(word)]
    if not own:
        raise error(f"the data has no examples of `{word}`", did_you_mean(word, {r.word: 0 for r in records}))
    return own
