"""`review`: the report on loopback, with editing and labelling."""

from collections.abc import Iterable, Mapping
from inspect import signature
from pathlib import Path
from typing import Any

from rulewsd.api.data import mapped_for
from rulewsd.api.guard import protecting
from rulewsd.api.learn import learn
from rulewsd.api.retraining import Retrainer, names_teacher
from rulewsd.api.suggest import find_occurrences, names_of
from rulewsd.corpus import Record, Sources, read, take_reading
from rulewsd.corpus.labels import DEFAULT_LABELS, is_correction, overridden
from rulewsd.corpus.reading import listed
from rulewsd.corpus.sense_map import load_sense_map
from rulewsd.corpus.senses import read_senses
from rulewsd.errors import Notify, Progress, error, warn
from rulewsd.files import DEFAULT_RULES, STDIN, PathLike, identity, is_path, trees_path, write_atomically
from rulewsd.learning.options import Options
from rulewsd.reviewing.app import Views
from rulewsd.reviewing.labelling import Labelling
from rulewsd.reviewing.pages import Pages
from rulewsd.reviewing.server import Review
from rulewsd.reviewing.session import ReviewSession, RuleText
from rulewsd.reviewing.storage import LabelsFile
from rulewsd.rules import Block, Header, RuleFile, Sense, Target, load, write, write_block


def review(
    data: Sources = (),
    *,
    rules: PathLike = DEFAULT_RULES,
    suggest: Sources = (),
    words: str | Iterable[str] = (),
    senses: Sources | None = None,
    labels: PathLike | None = None,
    port: int = 0,
    sense_map: PathLike | None = None,
    notify: Notify = warn,
    progress: Progress = lambda steps, total: None,
    **learning: Any,
) -> Review:
    """Start serving, in the background, a page in which to edit the rules against the labelled `data`.

    Corrections to the data's labels are kept in `labels`. With `suggest`, so are new labels for that text,
    and after each the word is learned again, with the `learning` options that `learn` takes.
    `words` and a table of `senses` add words to the rule file, which then need not exist.
    """
    reading, data, suggest, words = take_reading(learning), listed(data), listed(suggest), names_of(words)
    seed = _checked(learning, suggest).seed
    if not suggest and (words or senses is not None):
        raise error("there is no text to label", "add --suggest TEXT")
    file = _rule_file(rules, bool(suggest), learning)
    kept = LabelsFile(labels or DEFAULT_LABELS, file.header.language)
    others = [one for one in data if not _is_same_file(one, kept.path)]
    if len(others) < len(data) and any(reading.values()):
        raise error("this data is also the labels file", "name another with --labels", file=kept.path)
    inputs = [others, suggest, senses, sense_map, reading.get("key"), learning.get("unlabelled")]
    with protecting([rules, trees_path(rules), kept.path, kept.sample().path], inputs):
        records = _data(others, file, sense_map, notify, reading)
        table = [] if senses is None else read_senses(senses, notify=notify, language=file.header.language)
        session = ReviewSession(rules, records, kept, table, bool(suggest) or len(others) < len(data))
        found = {}
        if suggest:
            known = [] if file.blocks else [*records, *kept.records()]
            wanted = [*(target.word for target in file.blocks), *words, *(one.word for one in table)]
            found = find_occurrences(suggest, wanted, known, [file], file.header, seed, notify, reading)
        labelling, retrainer = Labelling(session, found, seed), Retrainer(session, found, learning)
        if new := [target for target in found if target not in file.blocks]:
            _add_blocks(session, file, new)
        for target in new:
            _, job = retrainer.prepare(target)
            notify(job())
        pages = Pages(session, labelling, can_rename=sense_map is None)
        pages.page(progress)
        return Review(Views(session, labelling, pages, retrainer.prepare).app(), port)


def _checked(learning: Mapping[str, Any], text: Sources) -> Options:
    """The options of learning, so that a bad one fails now and not after the first label."""
    options = {name: learning[name] for name in learning.keys() - signature(learn).parameters}
    if names_teacher(options):
        options["unlabelled"] = options.get("unlabelled") or text
    return Options.of(options)


def _rule_file(path: PathLike, may_be_new: bool, learning: Mapping[str, Any]) -> RuleFile:
    if is_path(path) and Path(path).is_file():
        return load(path)
    if is_path(path) and may_be_new and path != STDIN and not Path(path).exists():
        return RuleFile(Header.of(learning.get("language"), learning.get("spacy")))
    remedy = "name one with -r, make it with `learn`, or start labelling with `--suggest TEXT --word WORD`"
    raise error("there is no such rule file", remedy, file=path)


def _is_same_file(source: object, path: Path) -> bool:
    return is_path(source) and path.is_file() and identity(source) == identity(path)


def _data(
    data: Sources, file: RuleFile, sense_map: PathLike | None, notify: Notify, reading: Mapping[str, Any]
) -> list[Record]:
    """The records as they stand without the labels file, whose corrections may yet be taken back."""
    if not data:
        return []
    corpus = read(data, language=file.header.language, corrected=False, **reading)
    notify(corpus.notes)
    corrections = list(filter(is_correction, corpus.records))  # of another labels file
    records = overridden([one for one in corpus.records if not is_correction(one)], corrections)
    return records if sense_map is None else mapped_for([file], records, load_sense_map(sense_map), notify)


def _add_blocks(session: ReviewSession, file: RuleFile, targets: Iterable[Target]) -> None:
    """Starts a block for each target, with its senses from the table. The rule file is made if need be."""
    text = session.rule_text() if Path(session.path).exists() else RuleText(session.path, write(file))
    for target in targets:
        senses = tuple(Sense(one.sense, one.description) for one in session.table_senses(target))
        text = text.with_block(target, write_block(Block(target, senses=senses)))
    write_atomically(session.path, text.text)
