"""What a block's stamp says of the examples that it was learned from: their number, and a few hashes."""

from collections.abc import Iterable, Sequence
from heapq import nsmallest
from typing import NamedTuple

from rulewsd.corpus.record import Record
from rulewsd.rules.model import Block
from rulewsd.rules.stamps import hash_of, read_stamp

SAMPLED = 12  # examples; if a third of them all are in other data, a sample misses that under once in 100
WINDOW = 60  # characters on each side of the target


class Training(NamedTuple):
    examples: int
    sample: frozenset[str]

    def share_among(self, records: Iterable[Record]) -> float:
        """An estimate of how many of the examples are among the records, from 0 to 1."""
        return len(self.sample.intersection(map(_hash, records))) / len(self.sample)


def training_fields(records: Sequence[Record]) -> list[tuple[str, list[str]]]:
    """The smallest hashes are a random sample that does not depend on the records' order."""
    return [("c", [str(len(records))]), ("x", nsmallest(SAMPLED, set(map(_hash, records))))]


def training_of(block: Block) -> Training | None:
    """None for a block that was written by hand, or has lost its stamp."""
    fields = read_stamp(block)
    return Training(int("".join(fields["c"][0])), frozenset(fields["x"][0])) if "x" in fields else None


def _hash(record: Record) -> str:
    return hash_of(record.text[max(0, record.start - WINDOW) : record.end + WINDOW])
