"""The `#@` lines that close a learned file: short hashes of what was learned, and of the training data.

    #@ KEY CHECKSUM FINGERPRINT   for each learned block and shared list; a long one goes on in indented lines
    #@ KEY                        for each that a person deleted

A KEY is a hash of the block's target or the list's name. A CHECKSUM covers the text as `learn` wrote it, so
that the reader knows what needs no checking. A block's FINGERPRINT is a `Fingerprint`, packed into bits.
No line depends on more than one block, and a line that never changes stands between any two entries, so that
git can merge changes to different words. `edits` compares a block with its fingerprint.
"""

import re
from base64 import b64decode, b64encode
from binascii import crc32
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple

from rulewsd.corpus.record import Record
from rulewsd.rules.model import Block, Condition, Count, Lists, Match, Otherwise, Rule, Target

MARK = "#@"
BANNER = f"{MARK} Fingerprints, by which rulewsd tells your edits from what it learned. Do not change them."
WIDTH = 110
UNSEALED = "?"  # in place of a checksum: the writer is to work it out
NO_CHECKSUM = "-"  # the block holds a person's work, so it is always read and checked in full

KEY_LENGTH, CHECKSUM_LENGTH, CHECK_LENGTH = 8, 5, 3  # characters
# A word's hash is short enough that thousands of words share it, so the word cannot be read from it.
WORD_BITS, HEAD_BITS, SENSE_BITS, RUN_BITS = 13, 14, 16, 10
POINT_BITS = 7  # the last bits of the head of a line of cues; the others are for its feature
FLAGS = 4  # hashes below this take one bit each. They stand for the usual kinds of list, and for ONLY
SMALL_SAMPLE, LARGE_SAMPLE, MANY_EXAMPLES = 4, 8, 200
SAMPLE_BITS = 15  # of an example's hash, beyond those that tell the training examples apart
PARITY_BITS = 15
WINDOW = 60  # characters on each side of an example's target

_LINE = re.compile(rf"\n{MARK}(?: (?:([A-Za-z0-9+/]{{{KEY_LENGTH}}}|file)(?!\S))?(.*))?$", re.MULTILINE)
_FORMAT1_EDITS = re.compile(" (?:o=|m=|!)")
_WORDS = re.compile(r"[!-\u052f]+|\S")  # a character of a script without spaces counts as a word
_HASH_BITS = 96


def _hash(*parts: object) -> bytes:
    text = "\0".join(map(str, parts))
    return blake2b(text.encode(errors="surrogatepass"), digest_size=_HASH_BITS // 8).digest()


def hash_text(length: int, *parts: object) -> str:
    """A hash of so many characters, of six bits each."""
    return b64encode(_hash(*parts))[:length].decode()


def hash_number(bits: int, *parts: object) -> int:
    """The same hash, as a number of so many bits."""
    return int.from_bytes(_hash(*parts)) >> (_HASH_BITS - bits)


def meaning(condition: Condition | None) -> str:
    """A text that is the same for conditions that differ only in the order of their parts."""
    if condition is None:
        return "ALWAYS"
    if isinstance(condition, Match):
        return "\1".join([condition.feature.name, condition.list_name or "", *sorted(condition.values)])
    least = condition.least if isinstance(condition, Count) else ""
    return f"{type(condition).__name__}{least}({chr(2).join(sorted(map(meaning, condition.parts)))})"


def key_of(name: Target | str) -> str:
    """The key of a block's target, or of a shared list's name."""
    statement = f"LIST {name}" if isinstance(name, str) else f"WORD {name.pos or ''} {name.word}"
    return hash_text(KEY_LENGTH, statement)


def checksum(text: str) -> str:
    return f"{crc32(text.encode(errors='surrogatepass')):08x}"


def split_fingerprints(text: str) -> tuple[str, dict[str, str]]:
    """The text with the `#@` lines emptied, and the fingerprints by key. People may have typed below them.

    Where a merge has left a key several fingerprints, they are joined by line ends.
    """
    start = text.find(f"\n{MARK} ")
    if start < 0:
        return text, {}
    pieces, key = _LINE.split(text[start:]), ""
    found: dict[str, str] = {}
    for name, rest in zip(pieces[1::3], pieces[2::3], strict=True):
        if name == "file":  # format 1 ended with this line, whose last field is the checksum of the table
            name, rest = key_of("FIRST SENSES"), rest.rstrip().rpartition(" ")[2]
        if name:
            key = name
            found[key] = (f"{found[key]}\n{rest.strip()}" if key in found else rest).strip()
        elif key and rest and rest[0] == " ":
            found[key] += rest.strip()
        else:
            key = ""
    return text[:start] + "\n".join(pieces[::3]).rstrip() + "\n", found


def is_as_learned(fingerprint: str, text: str) -> bool:
    """Whether this is the very text that `learn` wrote, and none of it is a person's."""
    sealed, _, body = fingerprint.partition(" ")
    is_intact = len(sealed) >= CHECKSUM_LENGTH and checksum(text).startswith(sealed)
    return is_intact and not _FORMAT1_EDITS.search(body)


def write_fingerprints(entries: Iterable[tuple[Target | str, str, str]], deleted: Iterable[str] = ()) -> str:
    """The closing lines, from each block's or list's name, fingerprint and text, and the deleted keys."""
    by_key = dict.fromkeys(deleted, "")
    for name, fingerprint, text in entries:
        if fingerprint.startswith(UNSEALED):
            fingerprint = checksum(text)[:CHECKSUM_LENGTH] + fingerprint.removeprefix(UNSEALED)
        by_key[key_of(name)] = fingerprint
    lines = [BANNER]
    for key, fingerprints in sorted(by_key.items()):
        for fingerprint in fingerprints.split("\n"):
            line = f"{MARK} {key} {fingerprint}".rstrip()
            while len(line) > WIDTH and fingerprint.count(" ") == 1:  # format 1 has spaces, and stays whole
                lines.append(line[:WIDTH])
                line = f"{MARK}  {line[WIDTH:]}"
            lines.append(line)
        lines.append("")
    return "\n".join([*lines[:-1], MARK]) if by_key else ""


class Training(NamedTuple):
    """The examples that a block's rules were fitted to: their number, and a few bits from their hashes."""

    examples: int
    sample: tuple[int, ...]  # the smallest hashes: a random sample that does not depend on their order
    parities: int = 0  # each example flips one bit, which its text and its label choose
    is_format1: bool = False

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Training":
        hashes, parities = list(map(_example_hash, records)), 0
        for record, hashed in zip(records, hashes, strict=True):
            parities ^= 1 << (hashed + _label_hash(record.senses)) % PARITY_BITS
        size = LARGE_SAMPLE if len(records) >= MANY_EXAMPLES else SMALL_SAMPLE
        return cls(len(records), tuple(sorted(_shortened(hashes, len(records)))[:size]), parities)

    def share_among(self, records: Iterable[Record]) -> float:
        """An estimate of the share of the examples that are among the records, by their text alone."""
        if self.is_format1:
            hashes = {hash_number(30, _window(record)) for record in records}
        else:
            hashes = _shortened(map(_example_hash, records), self.examples)
        return len(hashes.intersection(self.sample)) / len(self.sample)

    def is_among(self, records: Iterable[Record]) -> bool:
        """Whether the records are the training data: they hold most of it, and perhaps more."""
        return 2 * self.share_among(records) >= 1

    def fewest_changes(self, other: "Training") -> int:
        """At least so many examples were added or removed. A corrected label counts as both."""
        return max((self.parities ^ other.parities).bit_count(), abs(self.examples - other.examples))


def _window(record: Record) -> str:
    return record.text[max(0, record.start - WINDOW) : record.end + WINDOW]


def _example_hash(record: Record) -> int:
    """A hash of the text round a target. It takes four bits a word, so guessing reveals no name."""
    window = _window(record)
    spaced = window if window.isascii() else " ".join(_WORDS.findall(" ".join(window.split())))
    outline = bytes([one & 15 for one in map(crc32, spaced.encode(errors="surrogatepass").split())])
    return int.from_bytes(blake2b(outline, digest_size=8).digest())


@lru_cache(1 << 10)
def _label_hash(senses: tuple[str, ...]) -> int:
    return hash_number(SENSE_BITS, *senses)


def _shortened(hashes: Iterable[int], examples: int) -> set[int]:
    """The first bits of each hash. A file may have thousands of small blocks, so those get bits to spare."""
    dropped = 64 - SAMPLE_BITS - max(examples, 100).bit_length()
    return {one >> dropped for one in hashes}


class Kind(IntEnum):
    RULE, LIST, CUES, SENSE, OTHERWISE, FORMS, SHARED_LIST = range(7)


class Origin(IntEnum):
    LEARNED, OWN, DELETED, MOVED = range(4)


SETS = (Kind.LIST, Kind.CUES, Kind.FORMS)  # their words are added and deleted one by one
_FLAGGED = (Kind.RULE, Kind.FORMS)
# A block has one FORMS, and a SENSE is known by its sense. An OTHERWISE asks the cues or not.
_HEAD_BITS = dict.fromkeys(Kind, HEAD_BITS) | {Kind.SENSE: 0, Kind.FORMS: 0, Kind.OTHERWISE: 1}


class HashedStatement(NamedTuple):
    """The hashes of a statement: of its sense, of all else that identifies it, and of each of its words.

    A set is recorded once for each origin that its words have, with the same `head`.
    """

    kind: Kind
    sense: int = 0
    head: int = 0
    words: tuple[int, ...] = ()  # sorted
    origin: Origin = Origin.LEARNED

    @property
    def identity(self) -> "HashedStatement":
        """What stays the same while a person edits a set's words, or uses a list for another sense."""
        sense = 0 if self.kind == Kind.LIST else self.sense
        return HashedStatement(self.kind, sense, self.head, () if self.kind in SETS else self.words)


@dataclass(frozen=True)
class Fingerprint:
    """What a block said when it was last learned, and what it was learned from."""

    statements: Sequence[HashedStatement] = ()
    figures: int = 0  # a hash of the WORD line's figures, which tells one run's fingerprint from another's
    settings: int = 0  # a hash of the options and descriptions
    tree: int = 0  # a hash of the tree's rules and lists
    training: Training | None = None
    renamed: dict[int, int] = field(default_factory=dict)  # the hashes of senses' first names, by later ones
    merged: dict[int, int] = field(default_factory=dict)  # the sense that each went into
    format1: str = ""  # what a person had deleted from a file of format 1, in its hashes

    def having(self, *origins: Origin) -> list[HashedStatement]:
        """The statements of these origins."""
        return [one for one in self.statements if one.origin in origins]

    def text(self, target: Target) -> str:
        """The fingerprint in base 64, after a check on it. What changes most often comes first."""
        bits = _BitWriter()
        for value in (self.figures, self.settings, self.tree):
            bits.fixed(value, RUN_BITS)
        examples, sample, parities, _ = self.training or Training(0, ())
        bits.number(examples)
        bits.fixed(width := max(sample, default=0).bit_length(), 6)
        bits.numbers(sample, width)
        bits.fixed(parities, PARITY_BITS)
        senses = list(dict.fromkeys(one.sense for one in self.statements if one.sense))
        renamed, merged = (list(chain(*sorted(one.items()))) for one in (self.renamed, self.merged))
        for hashes in (senses, renamed, merged):
            bits.number(len(hashes))
            for one in hashes:
                bits.fixed(one, SENSE_BITS)
        bits.number(len(self.statements))
        for kind, sense, head, words, origin in self.statements:
            bits.fixed(kind, 3)
            bits.number(origin)
            bits.fixed(senses.index(sense) + 1 if sense else 0, len(senses).bit_length())
            bits.fixed(head, _HEAD_BITS[kind])
            if kind in _FLAGGED:
                bits.fixed(sum(1 << one for one in words if one < FLAGS), FLAGS)
            bits.numbers([one for one in words if one >= FLAGS], WORD_BITS)
        body = f"{bits.text()}.{self.format1}".rstrip(".")
        return hash_text(CHECK_LENGTH, key_of(target), body) + body

    @classmethod
    def read(cls, body: str) -> "Fingerprint":
        """The reverse of `text`, given what follows the check."""
        packed, _, format1 = body.partition(".")
        bits = _BitReader(packed)
        figures, settings, tree = (bits.fixed(RUN_BITS) for _ in range(3))
        training = Training(bits.number(), bits.numbers(bits.fixed(6)), bits.fixed(PARITY_BITS))
        senses, *pairs = ([bits.fixed(SENSE_BITS) for _ in range(bits.number())] for _ in range(3))
        renamed, merged = (dict(zip(one[::2], one[1::2], strict=True)) for one in pairs)
        statements = []
        for _ in range(bits.number()):
            kind, origin = Kind(bits.fixed(3)), Origin(bits.number())
            sense = [0, *senses][bits.fixed(len(senses).bit_length())]
            head, flags = bits.fixed(_HEAD_BITS[kind]), bits.fixed(FLAGS * (kind in _FLAGGED))
            words = (*(one for one in range(FLAGS) if flags >> one & 1), *bits.numbers(WORD_BITS))
            statements.append(HashedStatement(kind, sense, head, words, origin))
        labelled = training if training.sample else None
        return cls(statements, figures, settings, tree, labelled, renamed, merged, format1)


def _sound_bodies(target: Target, text: str) -> Iterator[str]:
    for line in text.split("\n"):
        checked = line.partition(" ")[2]
        if checked[:CHECK_LENGTH] == hash_text(CHECK_LENGTH, key_of(target), checked[CHECK_LENGTH:]):
            yield checked[CHECK_LENGTH:]


def is_sound(target: Target, text: str) -> bool:
    """Whether a block has an undamaged fingerprint of format 2. This is far quicker than reading it."""
    return any(_sound_bodies(target, text))


@lru_cache(64)
def read_fingerprints(target: Target, text: str) -> list[Fingerprint]:
    """A block's sound fingerprints: one, or none where it is damaged, or several after a merge."""
    return list(map(Fingerprint.read, _sound_bodies(target, text)))


def read_format1(block: Block) -> dict[str, list[list[str]]]:
    """The fields of a block's fingerprint of format 1, if it has a sound one: lists of hashes, by letter."""
    check, _, body = block.fingerprint.partition("\n")[0].partition(" !")[0].partition(" ")[2].partition(" ")
    fields: dict[str, list[list[str]]] = {}
    for one in body.split() if body and check == hash_text(5, key_of(block.target), body) else ():
        fields.setdefault(one[0], []).append(re.findall(".{1,5}", one[2:]))
    return fields


def format1_number(hashed: str, bits: int = SENSE_BITS) -> int:
    """The first bits of a hash of format 1."""
    return int.from_bytes(b64decode(f"{hashed}AAA")) >> (48 - bits)


def training_of(block: Block) -> Training | None:
    """What a block was learned from. None if it was written by hand, or has lost its fingerprint."""
    if "x" in (old := read_format1(block)):
        sample = tuple(format1_number(one, 30) for one in old["x"][0])
        return Training(int("".join(old["c"][0])), sample, is_format1=True)
    return next((one.training for one in read_fingerprints(block.target, block.fingerprint)), None)


def tree_hash(rules: Sequence[Rule | Otherwise], lists: Lists) -> int:
    said = (f"{one.sense} {meaning(one.condition) if isinstance(one, Rule) else ''}" for one in rules)
    return hash_number(RUN_BITS, *said, *(sorted(lists[name].values) for name in sorted(lists)))


def was_learned_with(block: Block, rules: Sequence[Rule | Otherwise], lists: Lists) -> bool:
    """Whether the block was last learned with the tree of these rules and lists, edited since or not."""
    return tree_hash(rules, lists) in (one.tree for one in read_fingerprints(block.target, block.fingerprint))


class _BitWriter:
    def __init__(self) -> None:
        self._bits = 1  # the leading one keeps the zeros that follow it

    def fixed(self, value: int, bits: int) -> None:
        self._bits = self._bits << bits | value

    def number(self, value: int) -> None:
        """Elias's gamma code, which is shortest for the smallest numbers."""
        self.fixed(value + 1, 2 * (value + 1).bit_length() - 1)

    def numbers(self, values: Sequence[int], bits: int) -> None:
        """Sorted numbers, by Rice's code for their gaps. Among 50 words a hash takes 9 bits, not 13."""
        self.number(len(values))
        low = max(0, bits - len(values).bit_length())
        for gap in map(int.__sub__, values, [0, *values]):
            self._bits = (self._bits << (gap >> low) + 1 | 1) << low | gap % (1 << low)

    def text(self) -> str:
        length = self._bits.bit_length() - 1
        padded = (self._bits ^ 1 << length) << -length % 24
        return b64encode(padded.to_bytes((length + -length % 24) // 8)).decode().rstrip("A")


class _BitReader:
    def __init__(self, text: str) -> None:
        data = b64decode(text + "A" * (8 - len(text) % 4))
        self._bits, self._at = f"{int.from_bytes(data):0{8 * len(data)}b}", 0

    def fixed(self, bits: int) -> int:
        self._at += bits
        return int(self._bits[self._at - bits : self._at].ljust(bits, "0") or "0", 2)

    def _zeros(self) -> int:
        """The number of zeros before the next one, which is read too."""
        start, self._at = self._at, self._bits.index("1", self._at) + 1
        return self._at - start - 1

    def number(self) -> int:
        zeros = self._zeros()
        return (1 << zeros | self.fixed(zeros)) - 1

    def numbers(self, bits: int) -> tuple[int, ...]:
        count, values = self.number(), [0]
        low = max(0, bits - count.bit_length())
        for _ in range(count):
            values.append(values[-1] + (self._zeros() << low | self.fixed(low)))
        return tuple(values[1:])
