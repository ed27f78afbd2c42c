"""Reading data of any kind: whole, to learn from or to score on, or as it is needed, to tag."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, Unpack

from rulewsd.corpus import conllu, formats, labels, marks
from rulewsd.corpus.columns import RECORD_FIELDS, Columns
from rulewsd.corpus.exports import brat_rows
from rulewsd.corpus.keys import AnswerKey
from rulewsd.corpus.record import Corpus, Record, Segment
from rulewsd.corpus.rows import records_of
from rulewsd.corpus.source import UNLABELLED, Find, Findings, ReadOptions, Source
from rulewsd.corpus.tables import Sheet, read_sheets
from rulewsd.errors import Diagnostic, Notify, RulewsdError, error, quoted, warn
from rulewsd.files import PathLike, is_path
from rulewsd.text import DEFAULT_REACH

Data = PathLike | Record | Mapping[str, Any]
Sources = Data | Corpus | Iterable[Data]
Given = list[tuple[int, Any]]  # records and dicts, each with its number among the sources

HOW_TO_LABEL = "give a `sense` column, a --key file, or marks in the text such as [banks|shore]"


def read(
    sources: Sources,
    *,
    language: str = "en",
    labelled: bool = True,
    corrected: bool = True,
    **reading: Unpack[ReadOptions],
) -> Corpus:
    """The records of files, folders, "-", `nltk:` names, Records, dicts or a DataFrame, in order.

    If `labelled`, records with no sense are left out with a note. If `corrected`, the corrections in a labels
    file apply. All bad records are reported together in one `RulewsdError`.
    """
    given, options = listed(sources), _options(language, labelled, None, **reading)
    findings, from_files = options.findings, any(map(is_path, given))
    records = _all_records(given, options)
    findings.raise_errors(can_skip=True)
    if options.key:
        findings.add("key", options.key.unused())
    if corrected:
        records = labels.corrected(records, language, findings, with_default=labelled and from_files)
    if not records:
        nothing = Diagnostic(f"there are no {'labelled ' * labelled}records", HOW_TO_LABEL if given else "")
        raise RulewsdError(*findings.notes, nothing)
    records = labels.unify_spellings(
        labels.without_needless_pos(records) if from_files else records, findings
    )
    if labelled:
        labels.refuse_ids_as_senses(records)
    labels.report_contradictions(records, findings)
    return Corpus(records, findings.notes)


class Input:
    """One file, or a run of records or dicts. Its `kind` says whether to ask for `records` or `segments`.

    Bad records do not stop the good ones: they are raised together when the iterator ends.
    """

    def __init__(self, source: Source, given: Given, notify: Notify) -> None:
        self._source, self._given, self._notify = source, given, notify
        self.name, self.chunks = source.name, source.chunks
        self.kind = source.format if source.format in ("text", "conllu") else "records"

    def records(self) -> Iterator[Record]:
        if self._given:
            yield from labels.unify_spellings(
                list(_given_records(self._given, self._source)), self._source.findings
            )
        else:
            yield from _records(self._source)
        self._finish()

    def segments(
        self, knows: Callable[[str], bool] | None = None, *, by_line: bool = False, reach: int = DEFAULT_REACH
    ) -> Iterator[Segment]:
        """Paragraphs without their marks, or CoNLL-U sentences.

        `knows` tells whether the rules have a word. What looks like the mark of any other word is text.
        """
        if self.kind == "conllu":
            yield from conllu.sentences(self._source, knows)
        else:
            yield from marks.segments(self._source, knows, by_line, reach)
        self._finish()

    def _finish(self) -> None:
        self._notify(self._source.findings.notes)
        self._source.findings.raise_errors(can_skip=True)


def open_inputs(
    sources: Sources,
    *,
    format: str | None = None,
    language: str = "en",
    find: Find | None = None,
    notify: Notify = warn,
    **reading: Unpack[ReadOptions],
) -> Iterator[Input]:
    """Each part of data that need not be labelled, in order, to be read as it is needed.

    `format` is one of `INPUT_FORMATS`. With `find`, a row that is only a text gives a record for each target.
    """
    options = _options(language, False, find, **reading)
    for part, _ in _parts(listed(sources), options):
        own = replace(options, findings=Findings())
        if isinstance(part, list):
            yield Input(own, part, notify)
        else:
            yield Input(formats.open_file(part, own, format), [], notify)
    notify(options.findings.notes)


def listed(sources: Sources) -> list[Data]:
    """The sources as a list of paths, records and dicts."""
    if isinstance(sources, Corpus):
        return list(sources.records)
    if isinstance(sources, str | os.PathLike | Record | Mapping):
        return [sources]
    if hasattr(sources, "columns") and hasattr(sources, "to_dict"):  # a DataFrame iterates over its header
        return list(sources.to_dict("records"))
    return list(sources)


def _options(language: str, labelled: bool, find: Find | None, **reading: Unpack[ReadOptions]) -> Source:
    """What all the files of one reading share."""
    if unknown := reading.keys() - ReadOptions.__annotations__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    key = None if (path := reading.get("key")) is None else AnswerKey(path)
    columns, encoding = Columns(RECORD_FIELDS, "text", reading.get("columns")), reading.get("encoding")
    return Source(language, labelled, find, key, columns, encoding, reading.get("skip_bad", False))


def _parts(given: list[Any], options: Source) -> Iterator[tuple[PathLike | Given, bool]]:
    """Each file, and each run of records and dicts, with whether it was named or is only in a folder."""
    annotated = set()
    for are_paths, run in groupby(enumerate(given, 1), lambda one: is_path(one[1])):
        if not are_paths:
            yield list(run), True
            continue
        for _, named in run:
            if not (paths := formats.data_files(named, options.findings)):
                raise error("the folder holds no data", "name a folder of tables, XML or text", file=named)
            for path in paths:
                partner = formats.brat_partner(path)
                if partner and options.labelled:  # the two files of brat are one source
                    if (annotations := Path(path).with_suffix(".ann")) not in annotated:
                        annotated.add(annotations)
                        yield annotations, path is named
                elif path is named or not partner or partner.suffix == ".ann":  # in a folder, tag its text
                    yield path, path is named


def _all_records(given: list[Data], options: Source) -> list[Record]:
    """The records of all the parts. A file that cannot be read does not hide the faults of the next."""
    records: list[Record] = []
    was_collecting = gc.isenabled()
    gc.disable()  # reading makes many objects and no cycles, so the collector would search them in vain
    try:
        for part, is_named in _parts(given, options):
            try:
                if isinstance(part, list):
                    records += _given_records(part, options)
                else:
                    records += _file_records(part, options, is_named)
            except RulewsdError as failure:
                options.findings.add("bad file", failure.diagnostics)
    finally:
        if was_collecting:
            gc.enable()
    return records


def _file_records(path: PathLike, options: Source, is_named: bool) -> list[Record]:
    """A file's records. It is an error to have none, unless the file is only in a folder, as a README is."""
    source = formats.open_file(path, options, whole=True)
    ending = formats.ending_of(source.name)
    is_data = is_named or ending != ".json" or formats.has_record_keys(source.head, source.columns)
    records = list(_records(source)) if is_data else []
    if records or source.findings.errors:
        return records
    fault = "is empty" if source.is_empty else f"holds no {'labelled ' * source.labelled}records"
    if not is_named or (source.is_empty and ending == ".ann"):
        source.note("skipped file", f"skipped, as it {fault}")
        return []
    message, remedy = f"the file {fault}", "" if source.is_empty else HOW_TO_LABEL
    if source.format == "text" and not source.is_empty and ending not in formats.BY_ENDING:
        message = f"{ending} is not a format that is read, and as plain text the file has no marks"
        remedy = f"{formats.SAVE_AS} with marks such as [banks|shore]"
    doubts = (note for note in source.findings.notes if note.file == source.name)
    raise RulewsdError(*doubts, Diagnostic(message, remedy, source.name))


def _records(source: Source) -> Iterator[Record]:
    """A source's records, by the reader of its format."""
    if source.format in ("xml", formats.NLTK):
        from rulewsd.corpus.published import read_published, read_xml  # slow to import, and seldom needed

        return read_xml(source) if source.format == "xml" else read_published(source)
    if source.format == "text":
        return marks.read_marked(source)
    if source.format == "conllu":
        return (record for sentence in conllu.sentences(source) for record in sentence.marked)
    sheets = [Sheet(source, brat_rows(source))] if source.format == "brat" else read_sheets(source)
    return (record for sheet in sheets for record in records_of(sheet))


def _given_records(given: Given, source: Source) -> Iterator[Record]:
    """The records that a caller gave as such or as dicts, checked."""
    for are_dicts, run in groupby(given, lambda one: isinstance(one[1], Mapping)):
        if are_dicts:
            yield from records_of(Sheet(source, run))
            continue
        for number, one in run:
            if not isinstance(one, Record):
                source.bad(number, f"{quoted(one)} is not a record", "give a path, a Record or a dict")
            elif isinstance(one.senses, str):
                source.bad(number, "`senses` is a string", f"give a tuple: ({one.senses!r},)")
            elif not 0 <= one.start < one.end <= len(one.text):
                source.bad(number, f"offsets {one.start} to {one.end} are not within the text", "")
            elif one.senses or not source.labelled:
                yield one
            else:
                source.findings.skip(UNLABELLED, one.file or source.name, one.line or number)
