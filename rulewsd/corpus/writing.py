"""What `tag` prints, in each of its formats."""

import json
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from rulewsd.corpus import conllu
from rulewsd.corpus.columns import RECORD_COLUMNS
from rulewsd.corpus.keys import key_field
from rulewsd.corpus.marks import Mark, marked, source_position
from rulewsd.corpus.record import SENSEVAL_ITEM, Record, Segment
from rulewsd.corpus.tables import as_csv
from rulewsd.errors import Diagnostic, some_of

OUTPUT_FORMATS = ("text", "jsonl", "csv", "conllu", "key")
# Where a person later changes `sense`, it differs from `tagged_as`, and that shows it to be a correction.
DECISION = ("sense", "decided_by", "line", "description", "reliability", "tagged_as", "rule", "rule_file")
EMPTY_HEADER = ("id", "word", "text", "start", "end", *DECISION[:-2], "gold")

_PLAIN = (str, int, float, type(None))  # any other cell is written as JSON
_to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode
# Some programs end a line at these, and JSON leaves them as they are.
_LINE_BREAKS = str.maketrans({c: f"\\u{ord(c):04x}" for c in "\x85\u2028\u2029"})


class Tagged(NamedTuple):
    """An occurrence and its decision. In running text, the record's text is its segment's."""

    record: Record
    sense: str | None = None
    decided_by: str | None = None  # rule, cues or default
    line: int | None = None  # in the rule file
    rule: str | None = None
    rule_file: str | None = None
    sentence: tuple[int, int] | None = None  # in running text, the span of the record's text to write
    description: str | None = None  # of the sense
    reliability: float | None = None  # None where no figure shows any


class Writer:
    """Turns decisions into text, a batch of records or a segment at a time, in the order of the input.

    Write the text with its line ends untranslated, and `end()` after the last.
    """

    def __init__(self, format: str = "text", language: str = "en") -> None:
        self._format, self._language = format, language
        self._header: list[str] = []
        self._lost: set[str] = set()  # fields for which the header has no column
        self._overhang = 0  # how far the last mark reached into the next segment

    @property
    def notes(self) -> list[Diagnostic]:
        message = f"left out {some_of(sorted(self._lost))}, which the first records did not have"
        warning = Diagnostic(message, "--format jsonl keeps every field", severity="warning")
        return [warning] if self._lost else []

    def write(self, tagged: Sequence[Tagged], segment: Segment | None = None) -> str:
        """The output for some records, or for a segment with all its decisions, even if there are none."""
        if self._format == "key":
            return "".join(_key_line(one, segment) for one in tagged if one.sense is not None)
        if self._format == "csv":
            return self._csv([_fields_of(one, segment) for one in tagged])
        if self._format == "jsonl":
            lines = "".join(f"{_to_json(_fields_of(one, segment))}\n" for one in tagged)
            return lines if lines.isascii() else lines.translate(_LINE_BREAKS)
        if segment and self._format == "conllu":
            return conllu.write_segment(segment, _marks(tagged), self._language)
        if segment:
            return self.running_text(_marks(tagged), segment)
        if self._format == "conllu":
            return "".join(conllu.write_text(*one, self._language) for one in _by_text(tagged))
        return "".join(f"{marked(*one, self._language)}\n\n" for one in _by_text(tagged))

    def running_text(self, marks: Sequence[Mark], segment: Segment, choices: Container[str] = ()) -> str:
        """A segment with these marks, in order. `choices` are the rules' senses for its own marks."""
        if segment.marked:
            marks = _with_old_marks(marks, segment.marked, choices)
        start = segment.start + self._overhang
        stop = max(start, segment.stop, *map(itemgetter(2), marks))
        self._overhang = stop - segment.stop
        text = marked(segment.text, marks, self._language, start, stop)
        return f"{text}\n\n" if segment.lines and text else text

    def needs_no_past(self, segment: Segment, before: Segment | None) -> bool:
        """Whether any writer would do for this segment, given the one before it if that is known."""
        if self._format == "text":  # a mark may reach from one part of a long paragraph into the next
            return all(one and (one.start, one.stop) == (0, len(one.text)) for one in (before, segment))
        return self._format != "csv"

    def end(self) -> str:
        return as_csv([EMPTY_HEADER]) if self._format == "csv" and not self._header else ""

    def _csv(self, rows: list[dict[str, Any]]) -> str:
        is_first = bool(rows) and not self._header
        names = dict.fromkeys(name for row in rows for name in row)
        if is_first:
            self._header = list(names | {"gold": None})  # which the first records may lack
        self._lost |= names.keys() - self._header
        table = [self._header] * is_first + [[row.get(name) for name in self._header] for row in rows]
        return as_csv([cell if type(cell) in _PLAIN else _to_json(cell) for cell in row] for row in table)


def _in_order(marks: Iterable[Mark]) -> list[Mark]:
    """The marks by their starts, with the longer first."""
    return sorted(marks, key=lambda mark: (mark[1], -mark[2]))


def _marks(tagged: Iterable[Tagged]) -> list[Mark]:
    decided = ((one.record, one.sense) for one in tagged if one.sense is not None)
    return _in_order((record.word, record.start, record.end, sense) for record, sense in decided)


def _with_old_marks(new: Iterable[Mark], came: Iterable[Record], choices: Container[str]) -> list[Mark]:
    """The new marks and those that came in. An old one is replaced only by a decision on the same words.

    Even then a phrase or address that is none of the rules' senses stays: that is the user's text.
    """
    old = [(one.word, one.start, one.end, "".join(one.senses[:1])) for one in came]
    is_label = {(a, b): sense in choices or not re.search(r"[\s@]|://", sense) for _, a, b, sense in old}

    def is_free(start: int, end: int) -> bool:
        return is_label.get((start, end)) or not any(a < end and start < b for a, b in is_label)

    return _in_order([*(mark for mark in new if is_free(*mark[1:3])), *old])


def _by_text(tagged: Sequence[Tagged]) -> Iterator[tuple[str, list[Mark]]]:
    """Each text with its marks. Records that follow one another in the same text share one copy of it."""
    first = 0
    for at, (record, *_) in enumerate(tagged, 1):
        after = tagged[at].record if at < len(tagged) else None
        if not after or after.text != record.text or after.start < record.end:
            yield record.text, _marks(tagged[first:at])
            first = at


def _key_line(tagged: Tagged, segment: Segment | None) -> str:
    """`id sense` or, for an instance of a lexical sample, `item id sense` as Senseval's scorer wants it."""
    fields = tagged.record.fields.get(SENSEVAL_ITEM), _id_of(tagged.record, segment), tagged.sense
    return " ".join(key_field(str(field)) for field in fields if field) + "\n"


def _id_of(record: Record, segment: Segment | None) -> str:
    """The record's id, or else its place: a line, an offset in running text, or a CoNLL-U token."""
    if record.id or not segment:
        return record.id or f"{record.file}:{record.line}"
    if segment.annotation:
        return f"{segment.id}:{sum(start <= record.start for start in segment.annotation.starts)}"
    return f"{segment.source}:{segment.offset + source_position(segment.anchors, record.start)}"


def _fields_of(tagged: Tagged, segment: Segment | None) -> dict[str, Any]:
    """The input's own fields, then the decision. A sense that came in moves to `gold`."""
    record, senses = tagged.record, tagged.record.gold
    fields, columns = dict(record.fields), record.columns or RECORD_COLUMNS.match(record.fields)
    if "id" not in columns and (id := _id_of(record, segment) if segment else record.id):
        fields = {"id": id, **fields}
    if not fields.get(column := columns.get("word", "word")):
        fields[column] = record.word
    first, last = tagged.sentence or (0, len(record.text))
    first, last = min(first, record.start), max(last, record.end)
    place = {"text": record.text[first:last], "start": record.start - first, "end": record.end - first}
    fields |= {columns.get(field, field): value for field, value in place.items()}
    more = {"pos": record.pos, "document": record.document, "section": record.section}
    fields |= {field: value for field, value in more.items() if value and field not in columns}
    if segment:
        fields["source"] = segment.source
        if not segment.lines:  # CoNLL-U has no offsets
            fields["source_start"] = segment.offset + source_position(segment.anchors, record.start)
            fields["source_end"] = segment.offset + source_position(segment.anchors, record.end - 1) + 1
        senses = senses or next((one.senses for one in segment.marked if one.start == record.start), ())
    _make_room(fields, columns.get("sense"), senses)
    fields.update(sense=tagged.sense, decided_by=tagged.decided_by, line=tagged.line)
    fields.update(description=tagged.description, reliability=tagged.reliability, tagged_as=tagged.sense)
    origin = {"rule": tagged.rule, "rule_file": tagged.rule_file}
    return fields | {name: value for name, value in origin.items() if value is not None}


def _make_room(fields: dict[str, Any], column: str | None, senses: tuple[str, ...]) -> None:
    """Clear the fields that a decision takes: an old decision goes, and the user's own are renamed."""
    if "decided_by" in fields:
        is_users = () if "tagged_as" in fields else ("description", "reliability")
        for name in (*DECISION, *["gold"] * bool(senses)):  # senses are then a correction, or the gold itself
            if name not in is_users:
                fields.pop(name, None)
    given = fields.pop(column, None) if column and column != "gold" else None
    fields |= {f"input_{name}": fields.pop(name) for name in DECISION if name in fields}
    if senses and fields.get("gold") in (None, ""):
        fields["gold"] = senses[0] if len(senses) == 1 and not isinstance(given, list) else list(senses)
    elif senses and given is not None and given != fields["gold"]:
        fields[f"input_{column}"] = given
