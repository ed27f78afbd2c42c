"""Sense maps: from one inventory to another, many to many, with groups that limit the candidates."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from rulewsd.corpus.findings import quoted
from rulewsd.corpus.published import find_corpus
from rulewsd.corpus.record import Corpus, Record
from rulewsd.corpus.sense_table import Row, read_rows
from rulewsd.corpus.wordnet import SENSE_KEY
from rulewsd.errors import Diagnostic, counted, did_you_mean, error
from rulewsd.files import PathLike, read_text, source_name
from rulewsd.text import fold

CLASSES, CLASS_GROUPS = "wordnet:classes", "wordnet:groups"
DROP = "-"  # as a target: the other inventory has no such sense
UNGROUPED = "other"
ANY_WORD = ""


class SenseMap:
    """Words and senses match in any case. A word's own rows override those for every word."""

    def __init__(self, rows: Iterable[Row], name: str = "") -> None:
        self.name = name
        self._rows: dict[tuple[str, str], list[Row]] = defaultdict(list)
        self._groups: dict[tuple[str, str], str] = {}  # by word and target
        self._targets: set[tuple[str, str]] = set()
        spellings: dict[str, str] = {}
        for row in rows:
            word, target = fold(row.word), fold(row.target or row.source)
            self._rows[word, fold(row.source)].append(row)
            self._targets.add((word, target))
            if row.group and target != DROP:
                group = spellings.setdefault(fold(row.group), row.group)
                if (earlier := self._groups.setdefault((word, target), group)) != group:
                    message = f"{quoted(target)} is in the groups {quoted(earlier)} and {quoted(group)}"
                    remedy = "give a sense one group; if these are senses of two words, add a `word` column"
                    raise error(message, remedy, file=name, line=row.line)

    def rows_for(self, word: str, sense: str) -> list[Row]:
        return self._rows.get((fold(word), fold(sense))) or self._rows.get((ANY_WORD, fold(sense)), [])

    def targets(self, word: str, sense: str) -> list[str]:
        """What a sense becomes: itself if the map does not name it, and nothing if it is dropped."""
        rows = self.rows_for(word, sense)
        return [row.target or sense for row in rows if row.target != DROP] if rows else [sense]

    def group(self, word: str, target: str) -> str | None:
        return self._groups.get((fold(word), fold(target))) or self._groups.get((ANY_WORD, fold(target)))

    def is_source(self, word: str, senses: Collection[str]) -> bool:
        """Whether these senses are yet to be mapped: one of them is something that the map never gives."""
        return any(
            self.rows_for(word, sense)
            and self._targets.isdisjoint((w, fold(sense)) for w in (fold(word), ANY_WORD))
            for sense in senses
        )

    def convert(self, records: Sequence[Record]) -> Corpus:
        """The records with their new senses, without those whose senses were all dropped."""
        labels = dict.fromkeys((record.word, sense) for record in records for sense in record.senses)
        targets = {label: self.targets(*label) for label in labels}
        unnamed = [label for label in labels if not self.rows_for(*label)]
        if len(unnamed) == len(labels):
            message = f"the map names none of the data's senses, such as {_named(unnamed[0])}"
            raise error(message, "give the map that belongs to this data", file=self.name)
        mapped = [
            replace(one, senses=senses)
            for one in records
            if (senses := tuple(dict.fromkeys(t for sense in one.senses for t in targets[one.word, sense])))
        ]
        if not mapped:
            raise error(
                "the map drops every record", f"use `{DROP}` only to leave a sense out", file=self.name
            )
        notes = self._notes(labels, unnamed, len(records) - len(mapped))
        return Corpus(mapped, [Diagnostic(note, file=self.name, severity="note") for note in notes])

    def _notes(
        self, labels: Iterable[tuple[str, str]], unnamed: Sequence[tuple[str, str]], dropped: int
    ) -> Iterator[str]:
        """A slip in a sense's name would otherwise pass unseen."""
        if unnamed:
            kept = counted(len(unnamed), "sense")
            yield f"kept {kept} that the map does not name, such as {_named(unnamed[0])}"
        used = {row for label in labels for row in self.rows_for(*label)}
        if idle := [row for rows in self._rows.values() for row in rows if row.line and row not in used]:
            first = f"{quoted(idle[0].source)} on line {idle[0].line}"
            yield f"the data has no sense for {counted(len(idle), 'row')} of the map, such as {first}"
        if dropped:
            yield f"left out {counted(dropped, 'record')} whose senses the map drops"

    def grouped(self, records: Sequence[Record]) -> list[Record]:
        """Converted records, each under the name of its word and group: `bank/finance`.

        A record's group is that of its first sense. A word none of whose senses has a group keeps its name.
        """
        split = {(r.word, r.pos) for r in records if any(self.group(r.word, sense) for sense in r.senses)}
        return [self._in_group(one) if (one.word, one.pos) in split else one for one in records]

    def _in_group(self, record: Record) -> Record:
        group = self.group(record.word, record.senses[0])
        senses = tuple(sense for sense in record.senses if self.group(record.word, sense) == group)
        return replace(record, word=f"{record.word}/{group or UNGROUPED}", senses=senses)


def _named(label: tuple[str, str]) -> str:
    return f"{quoted(label[1])} of {quoted(label[0])}"


def load_sense_map(source: PathLike) -> SenseMap:
    """A file, `wordnet:classes` or `wordnet:groups`."""
    name = os.fspath(source)
    if not name.lower().startswith("wordnet:"):
        return SenseMap(read_rows(read_text(source), source_name(source)), source_name(source))
    if name.lower() not in (CLASSES, CLASS_GROUPS):
        raise error(f"unknown sense map {quoted(name)}", did_you_mean(name, (CLASSES, CLASS_GROUPS)))
    return _WordNetClasses(name.lower())


class _WordNetClasses(SenseMap):
    """A sense key holds the number of its lexicographer file, whose name is a class such as `noun.food`."""

    def __init__(self, name: str) -> None:
        super().__init__((), name)
        lines = find_corpus("wordnet").joinpath("lexnames").read_text(encoding="utf-8").splitlines()
        self._classes = dict(line.split()[:2] for line in lines)

    def _class_of(self, sense: str) -> str | None:
        return self._classes.get(sense.partition("%")[2][2:4]) if SENSE_KEY.fullmatch(sense) else None

    def rows_for(self, word: str, sense: str) -> list[Row]:
        name = self._class_of(sense)
        return [Row(0, sense, name if self.name == CLASSES else sense)] if name else []

    def group(self, word: str, target: str) -> str | None:
        return self._class_of(target)

    def is_source(self, word: str, senses: Collection[str]) -> bool:
        return self.name == CLASSES and any(map(self._class_of, senses))
