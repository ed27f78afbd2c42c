"""Sense maps: from one inventory to another, many to many, with groups that limit the candidates."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rulewsd.corpus.columns import SEPARATORS, TITLE_ROWS, plain_name, split_line
from rulewsd.corpus.record import SENSE_KEY, Corpus, Record
from rulewsd.errors import Diagnostic, counted, did_you_mean, error, quoted
from rulewsd.files import PathLike, read_text, source_name
from rulewsd.text import fold

CLASSES, CLASS_GROUPS = "wordnet:classes", "wordnet:groups"
DROP = "-"  # as a target: the other inventory has no such sense
UNGROUPED = "other"
ANY_WORD = ""

FIELDS = {
    "word": "word lemma",
    "source": "from sense source old oldsense fine",
    "target": "to target new newsense coarse",
    "group": "group homograph",
}
HOW = "start with a header such as `from,to` or `word,from,to,group`"
# A sense, and for each sense above it the number of its subsenses and its name.
SENSEVAL_LINE = r"[^\s,;|]+(?: +\d+ +[^\s,;|]+)*"


class MapRow(NamedTuple):
    """A row with no word is for every word, and one with no target keeps the sense's name."""

    line: int
    source: str = ""
    target: str = ""
    group: str = ""
    word: str = ""


class SenseMap:
    """What each sense becomes. Case is ignored, and a word's own rows override those for every word."""

    def __init__(self, rows: Iterable[MapRow], name: str = "") -> None:
        self.name = name
        self._rows: dict[tuple[str, str], list[MapRow]] = defaultdict(list)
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

    def rows_for(self, word: str, sense: str) -> list[MapRow]:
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
            any(row.target for row in self.rows_for(word, sense))
            and self._targets.isdisjoint((w, fold(sense)) for w in (fold(word), ANY_WORD))
            for sense in senses
        )

    def convert(self, records: Sequence[Record]) -> Corpus:
        """The records with their new senses, without those whose senses were all dropped."""
        labels = dict.fromkeys((record.word, sense) for record in records for sense in record.senses)
        if not labels:
            note = Diagnostic("there are no labels for the map to change", file=self.name, severity="note")
            return Corpus([], [note])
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
            remedy = f"use `{DROP}` only to leave a sense out"
            raise error("the map drops every record", remedy, file=self.name)
        notes = []  # a slip in a sense's name would otherwise pass unseen
        if unnamed:
            kept = counted(len(unnamed), "sense")
            notes.append(f"kept {kept} that the map does not name, such as {_named(unnamed[0])}")
        used = {row for label in labels for row in self.rows_for(*label)}
        if idle := [row for rows in self._rows.values() for row in rows if row.line and row not in used]:
            first = f"{quoted(idle[0].source)} on line {idle[0].line}"
            notes.append(f"the data has no sense for {counted(len(idle), 'row')} of the map, such as {first}")
        if dropped := len(records) - len(mapped):
            notes.append(f"left out {counted(dropped, 'record')} whose senses the map drops")
        return Corpus(mapped, [Diagnostic(note, file=self.name, severity="note") for note in notes])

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
    name = source_name(source)
    if name.lower() in (CLASSES, CLASS_GROUPS):
        return _WordNetClasses(name.lower())
    if name.lower().startswith("wordnet:"):
        raise error(f"unknown sense map {quoted(name)}", did_you_mean(name, (CLASSES, CLASS_GROUPS)))
    if not (rows := list(_read_rows(read_text(source), name))):
        raise error("the sense map is empty", f"{HOW}, and give a row for each sense", file=name)
    return SenseMap(rows, name)


class _WordNetClasses(SenseMap):
    """Maps a sense key to the name of its lexicographer file, which is a class such as `noun.food`."""

    def __init__(self, name: str) -> None:
        from rulewsd.corpus.published import find_corpus  # slow to import, and seldom needed

        super().__init__((), name)
        lines = find_corpus("wordnet").joinpath("lexnames").read_text(encoding="utf-8").splitlines()
        self._classes = dict(line.split()[:2] for line in lines)

    def rows_for(self, word: str, sense: str) -> list[MapRow]:
        name = self.group(word, sense)
        return [MapRow(0, sense, name if self.name == CLASSES else "")] if name else []

    def group(self, word: str, target: str) -> str | None:
        return self._classes.get(target.partition("%")[2][2:4]) if SENSE_KEY.fullmatch(target) else None


def _read_rows(text: str, file: str) -> Iterator[MapRow]:
    """The rows of a table, or of Senseval's list of senses and what subsumes them."""
    numbered = enumerate(text.splitlines(), 1)
    lines = [(at, line) for at, line in numbered if line.strip(f" {SEPARATORS}") and line[0] != "#"]
    by_name = {name: field for field, names in FIELDS.items() for name in names.split()}
    for at, (number, line) in enumerate(lines[:TITLE_ROWS]):
        for separator in f"{SEPARATORS} ":
            fields = [by_name.get(plain_name(cell), "") for cell in _cells(line, separator)]
            # With spaces, a title such as "Map from fine to coarse" must not pass for a header.
            if "source" in fields and {"target", "group"} & {*fields} and (separator != " " or all(fields)):
                if any(fields.count(field) > 1 for field in FIELDS):
                    raise error("two columns mean the same", HOW, file=file, line=number)
                return _table(lines[at + 1 :], fields, separator, file)
    if all(re.fullmatch(SENSEVAL_LINE, line.strip()) for _, line in lines):
        return (MapRow(number, line.split()[0], line.split()[-1]) for number, line in lines)
    for separator in f"{SEPARATORS} ":
        if all(len(_cells(line, separator)) == 2 for _, line in lines):
            return _table(lines, ["source", "target"], separator, file)
    raise error("the sense map has no header, and is not of two columns", HOW, file=file)


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in split_line(line.strip(" "), separator)]


def _table(lines: list[tuple[int, str]], fields: list[str], separator: str, file: str) -> Iterator[MapRow]:
    for number, line in lines:
        cells = _cells(line, separator)
        if any(cells[len(fields) :]):
            message = f"the row has {len(cells)} cells, but the header has {len(fields)}"
            raise error(message, "give a row for each pair of senses", file=file, line=number)
        row = MapRow(number, **{field: cell for field, cell in zip(fields, cells, strict=False) if field})
        if not row.source:
            raise error("the row names no sense to map from", "fill in its cell", file=file, line=number)
        yield row
