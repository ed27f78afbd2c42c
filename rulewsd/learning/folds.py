"""Folds that keep a text, or a document, on one side."""

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from rulewsd.c45.table import Indices
from rulewsd.corpus import Record

DOCUMENTS_PER_FOLD = 2  # with fewer, folds of whole documents would be too uneven


def folds_of(records: Sequence[Record], count: int, seed: int) -> Indices:
    """Each record's fold. Senses are spread evenly, and the order of the records plays no part."""
    by_document = len({record.document for record in records} - {None}) >= DOCUMENTS_PER_FOLD * count
    units = [(by_document and record.document) or record.text for record in records]
    sense_of: dict[str, tuple[str, ...]] = {}
    for unit, record in zip(units, records, strict=True):
        sense_of[unit] = min(record.senses, sense_of.get(unit, record.senses))

    def place(unit: str) -> tuple[tuple[str, ...], bytes]:
        shuffled = blake2b(f"{seed} {unit}".encode(errors="surrogatepass"), digest_size=8).digest()
        return sense_of[unit], shuffled

    sizes, filled, fold_of = Counter(units), [0] * count, {}
    for unit in sorted(sense_of, key=place):
        fold_of[unit] = fold = filled.index(min(filled))
        filled[fold] += sizes[unit]
    return np.array([fold_of[unit] for unit in units], np.intp)
