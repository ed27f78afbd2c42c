"""`tag`: text or records in, senses out."""

import os
import warnings
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from rulewsd.corpus import Corpus, Record, expand, open_input, read
from rulewsd.corpus.reading import listed
from rulewsd.errors import Diagnostic, error
from rulewsd.files import DEFAULT_RULES, PathLike
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.output import decide_stretches
from rulewsd.interpreter.tagger import Rules, Tagger

Records = Corpus | Record | Mapping[str, Any] | Iterable[Record | Mapping[str, Any]]


def tag(
    data: str | os.PathLike[str] | Records,
    *,
    rules: Rules = DEFAULT_RULES,
    lines: bool = False,
    min_precision: float | None = None,
    input_format: str | None = None,
    key: PathLike | None = None,
    columns: Mapping[str, str] | None = None,
) -> list[Decision]:
    """Tag a string of running text, the file or folder at a `Path`, or records: also dicts or a DataFrame.

    To tag many times by the same rules, keep a `Tagger`.
    """
    tagger = Tagger(rules, min_precision=min_precision)
    language, find = tagger.engine.analyser.language, tagger.engine.targets
    if isinstance(data, str):
        return list(tagger.tag_stream([data], lines=lines))
    if not isinstance(data, os.PathLike):
        given = listed(data)
        if any(isinstance(one, str) for one in given):
            remedy = "for many texts use `Tagger.tag_texts`, and for an open file `Tagger.tag_stream`"
            raise error("a string is not a record", remedy)
        corpus = read(given, key=key, columns=columns, language=language, labelled=False, find=find)
        _warn(corpus.notes)
        return list(tagger.tag_records(corpus.records))
    decisions: list[Decision] = []
    for path in expand([data]):
        source = open_input(path, format=input_format, key=key, columns=columns, language=language, find=find)
        if source.kind == "conllu":
            decisions += chain.from_iterable(decide_stretches(tagger.engine, list(source.stretches())))
        elif source.kind == "text":
            decisions += tagger.tag_stream(source.chunks, lines=lines)
        else:
            decisions += tagger.tag_records(source.records())
        _warn(source.notes)
    return decisions


def _warn(notes: Iterable[Diagnostic]) -> None:
    for note in notes:
        warnings.warn(str(note), stacklevel=3)
