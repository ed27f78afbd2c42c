"""`report`: one self-contained page about a rule file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from html import escape
from typing import Unpack

from rulewsd.api.data import mapped_for, read_labelled
from rulewsd.api.eval import curve
from rulewsd.api.guard import protects_inputs
from rulewsd.corpus import ReadOptions, Record, Sources
from rulewsd.corpus.labels import for_scoring
from rulewsd.corpus.sense_map import load_sense_map
from rulewsd.errors import Notify, Progress, error, warn
from rulewsd.evaluation.crossvalidation import Curve, CurveKind
from rulewsd.explanation.lookup import candidates_of
from rulewsd.files import DEFAULT_RULES, PathLike, write_atomically
from rulewsd.interpreter.engine import Engine
from rulewsd.interpreter.tagger import Rules, Tagger
from rulewsd.learning.tree_file import WordTree
from rulewsd.reporting.page import render_report
from rulewsd.reporting.subject import check_page_name
from rulewsd.rules import RuleFile, Target


@dataclass(frozen=True, repr=False)
class Report:
    """The page. In a notebook it shows itself."""

    html: str

    def _repr_html_(self) -> str:
        return f'<iframe srcdoc="{escape(self.html)}" width="100%" height="720" style="border:0"></iframe>'


@protects_inputs("output")
def report(
    data: Sources | None = None,
    output: PathLike | None = "report.html",
    *,
    rules: Rules = DEFAULT_RULES,
    old: PathLike | RuleFile | None = None,
    words: Iterable[str] = (),
    held_out: bool | None = None,
    text: bool = True,
    in_full: bool = False,
    curves: Sequence[CurveKind | Curve] = (),
    trees: Mapping[Target, WordTree] | None = None,
    sense_map: PathLike | None = None,
    notify: Notify = warn,
    progress: Progress = lambda steps, total: None,
    **reading: Unpack[ReadOptions],
) -> Report:
    """Make the page, with scores and sentences if there is labelled `data`, and write it to any `output`.

    `held_out` says whether the rules were made without the data; left out, the page says what can be told.
    `curves` are "size" or "labels", or else results of `rulewsd.curve`. `trees` replace those on disk.
    `text=False` leaves out the sentences, and hides every word that could be a name or a number.
    """
    check_page_name(output)
    if data is None and (held_out is not None or any(isinstance(one, str) for one in curves)):
        raise error("--held-out, --training and --curve are about data, and there is none", "name the data")
    engine = Tagger(rules).engine
    earlier = None if old is None else Tagger(old).engine.files[0]
    names = [words] if isinstance(words, str) else words
    targets = [found.target for word in names for found in candidates_of(word, engine)] or None
    records = [] if data is None else read_labelled(data, engine.analyser.language, notify, **reading)
    if sense_map is not None:
        records = mapped_for(engine.files, records, load_sense_map(sense_map), notify)
    if targets:
        records = _of_words(records, targets, engine)
    header = engine.files[0].header
    measure = partial(curve, records, language=header.language, spacy=header.model, progress=progress)
    page = render_report(
        engine,
        records if held_out is False else for_scoring(records, notify),
        held_out=held_out,
        trees=trees,
        targets=targets,
        old=earlier,
        text=text,
        in_full=in_full,
        curves=[one if isinstance(one, Curve) else measure(one) for one in curves],
        notify=notify,
        progress=progress,
    )
    if output is not None:
        write_atomically(output, page)
    return Report(page)


def _of_words(records: list[Record], targets: Sequence[Target], engine: Engine) -> list[Record]:
    chosen = [one for one in records if any(own.target in targets for own in engine.finder.named(one.word))]
    if records and not chosen:
        raise error(f"the data has no examples of `{targets[0].word}`", "leave out the data, or --word")
    return chosen
