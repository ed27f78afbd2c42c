"""Cross-validation folds that keep copies of a text, and the texts of a document, on one side."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import filterfalse, pairwise
from unicodedata import category, name, normalize

import numpy as np
from numpy.typing import NDArray

from rulewsd.corpus import Record

COMPARED_WORDS = 20  # on each side of the target
COMPARED_CHARACTERS = 15 * COMPARED_WORDS
LEAST_OVERLAP = 0.8  # Jaccard's index of two contexts that are copies
LONG_RUN = 10  # words; so many in a row round the target do not recur by chance
LARGEST_DOCUMENT = 0.75  # of a fold; a larger one is shared out text by text

Words = list[str]
Numbers = NDArray[np.intp]


def copies_of(records: Sequence[Record]) -> Numbers:
    """A group number for each record, from 0. Occurrences in near-identical contexts share one.

    Sorting the contexts outward from the target puts copies next to each other, so only neighbours are
    compared: the sorted-neighbourhood method of record linkage. The order of the records plays no part.
    """
    contexts = list(map(_context, records))
    groups = _DisjointSets(len(records))
    for near, far in ((0, 1), (1, 0)):
        alike = defaultdict(list)  # copies have at least the two nearest words of one side in common
        for at, (record, sides) in enumerate(zip(records, contexts, strict=True)):
            alike[record.word, *sides[near][:2]].append((sides[near], sides[far], at))
        for candidates in alike.values():
            if len(candidates) > 1:
                for (near_a, far_a, a), (near_b, far_b, b) in pairwise(sorted(candidates)):
                    if _are_copies(near_a, far_a, near_b, far_b):
                        groups.join(a, b)
    numbers: dict[int, int] = {}
    return np.array([numbers.setdefault(root, len(numbers)) for root in groups.roots], np.intp)


def folds_of(records: Sequence[Record], count: int, seed: int, copies: Numbers | None = None) -> Numbers:
    """Each record's fold. Senses are spread evenly, counting copies once. `copies` is `copies_of(records)`.

    Each text or document goes to the fold that its hash names, or the next with room, so that one more
    example moves few others. The order of the records plays no part.
    """
    copy_of: list[int] = (copies_of(records) if copies is None else copies).tolist()
    keys = [_hash(record.text, seed) for record in records]
    units = _units(records, copy_of, keys, count)
    unit_of = [units.roots[copy] for copy in copy_of]
    by_sense, placed = defaultdict(list), set()
    for key, senses, unit in sorted(zip(keys, (one.senses for one in records), unit_of, strict=True)):
        if unit not in placed:
            placed.add(unit)
            by_sense[senses].append((unit, units.sizes[unit], int.from_bytes(key) % count))
    fold_of = _shared_out([by_sense[senses] for senses in sorted(by_sense)], count)
    return np.array([fold_of[unit] for unit in unit_of], np.intp)


@lru_cache(1 << 16)  # in all-words data, each sentence is an example of many words
def _hash(text: str, seed: int) -> bytes:
    return blake2b(f"{seed} {' '.join(_words(text))}".encode(), digest_size=8).digest()


def _units(records: Sequence[Record], copy_of: list[int], keys: list[bytes], count: int) -> "_DisjointSets":
    """The groups of copies, joined by text and then by document for as long as they fit into a fold."""
    units = _DisjointSets(len(set(copy_of)))
    in_text: dict[bytes, int] = {}
    documents = defaultdict(list)
    for record, copy, key in zip(records, copy_of, keys, strict=True):
        if in_text.setdefault(key, copy) != copy:
            units.join(copy, in_text[key])
        if record.document:
            documents[record.document].append((key, copy))
    largest = LARGEST_DOCUMENT * len(units.sizes) / count
    for document in sorted(documents):
        own = dict.fromkeys(copy for _, copy in sorted(documents[document]))
        if 1 < len(own) <= largest:
            roots = dict.fromkeys(units.roots[copy] for copy in own)
            first, *others = sorted(roots, key=units.sizes.__getitem__)
            for other in others:  # a stock sentence must not chain all the documents together
                if units.sizes[units.roots[first]] + units.sizes[other] <= largest:
                    units.join(first, other)
    return units


def _shared_out(senses: Iterable[Sequence[tuple[int, int, int]]], count: int) -> dict[int, int]:
    """The fold of each unit. A sense is given as its units, each with its size and the fold it prefers."""
    fold_of: dict[int, int] = {}
    totals = [0] * count
    for units in senses:
        room, left_over = [sum(size for _, size, _ in units) // count] * count, []
        for unit, size, preferred in units:
            for step in range(count):
                if room[fold := (preferred + step) % count] >= size:
                    fold_of[unit] = fold
                    room[fold] -= size
                    totals[fold] += size
                    break
            else:
                left_over.append((unit, size))
        for unit, size in left_over:
            fold_of[unit] = fold = min(range(count), key=lambda at: (totals[at] > 0, -room[at], totals[at]))
            room[fold] -= size
            totals[fold] += size
    return fold_of


def _context(record: Record) -> tuple[Words, Words]:
    """The words on the left and on the right, nearest first. A long context loses its numbers."""
    text, start, end = record.text, record.start, record.end
    left = _words(text[max(0, start - COMPARED_CHARACTERS) : start])
    right = _words(text[end : end + COMPARED_CHARACTERS])
    plain_left, plain_right = [*filterfalse(str.isdigit, left)], [*filterfalse(str.isdigit, right)]
    if len(plain_left) + len(plain_right) >= LONG_RUN:
        left, right = plain_left, plain_right
    return left[: -COMPARED_WORDS - 1 : -1], right[:COMPARED_WORDS]


def _are_copies(near: Words, far: Words, other_near: Words, other_far: Words) -> bool:
    """Whether two contexts share a long run of words round the target, or nearly all their words."""
    if _run(near, other_near) + _run(far, other_far) >= LONG_RUN:
        return True
    shared = 1 + len({*near}.intersection(other_near)) + len({*far}.intersection(other_far))
    return shared >= LEAST_OVERLAP * (1 + len({*near, *other_near}) + len({*far, *other_far}))


def _run(words: Words, others: Words) -> int:
    length = 0
    for word, other in zip(words, others, strict=False):
        if word != other:
            break
        length += 1
    return length


class _Spacing(dict[int, str]):
    """A table for `str.translate` that leaves only words and spaces. A Han or kana character is a word."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if name(character, "").startswith(("CJK", "HIRAGANA", "KATAKANA")):
            self[code] = f" {character} "
        elif (kind := category(character))[0] in "LMN":
            self[code] = character
        else:
            self[code] = "" if kind == "Cf" else " "  # a soft hyphen or zero-width space parts nothing
        return self[code]


_SPACING = _Spacing()
_ASCII_SPACING = "".join(_SPACING[code] for code in range(128)).lower().encode().ljust(256)


def _words(text: str) -> Words:
    if text.isascii():  # bytes are translated several times as fast
        return text.encode().translate(_ASCII_SPACING).decode().split()
    return normalize("NFKC", text).casefold().translate(_SPACING).split()


class _DisjointSets:
    """Sets of the numbers from 0. Each is known by one of its members, its root."""

    def __init__(self, count: int) -> None:
        self.roots = list(range(count))
        self.sizes = [1] * count  # by root
        self._members: dict[int, list[int]] = {}

    def join(self, a: int, b: int) -> None:
        if (a := self.roots[a]) != (b := self.roots[b]):
            if self.sizes[a] < self.sizes[b]:
                a, b = b, a
            moved = self._members.pop(b, [b])
            for member in moved:
                self.roots[member] = a
            self._members.setdefault(a, [a]).extend(moved)
            self.sizes[a] += len(moved)
