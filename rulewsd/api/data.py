"""Labelled data for the functions that score rules, and where its warnings go."""

import warnings
from collections.abc import Callable, Iterable, Mapping

from rulewsd.corpus import Corpus, Data, Record, read
from rulewsd.errors import Diagnostic
from rulewsd.files import PathLike

Sources = Data | Corpus | Iterable[Data]
Notify = Callable[[Iterable[Diagnostic]], None]


def warn(notes: Iterable[Diagnostic]) -> None:
    for note in notes:
        warnings.warn(str(note), stacklevel=4)


def labelled(
    data: Sources, language: str, key: PathLike | None, columns: Mapping[str, str] | None, notify: Notify
) -> list[Record]:
    corpus = read(data, key=key, columns=columns, language=language)
    notify(corpus.notes)
    return corpus.records
