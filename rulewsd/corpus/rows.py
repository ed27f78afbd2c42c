"""Records from named fields: the objects of JSON, the rows of a table, or dicts."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rulewsd.corpus.columns import FieldColumns
from rulewsd.corpus.exports import plain_rows
from rulewsd.corpus.record import SENSE_KEY, SENSEVAL_ITEM, Record, part_of_speech
from rulewsd.corpus.source import UNLABELLED, Find, Source
from rulewsd.corpus.tables import Fields, Sheet, cell_text, cell_texts
from rulewsd.corpus.targets import MEANING, OffsetChecker, is_whole, locate, offsets_of, word_of
from rulewsd.errors import BadRecord, counted, quoted

DECIDERS = ("rule", "cues", "default", "definition")  # what `tag` writes in `decided_by`
NAME_THE_COLUMN = "name the column that holds the {field} with --{field}-column"
_NUMBER = re.compile(r"\s*-?\d{1,12}(?:[.,]0+|(?:[.,]\d+)?[eE]\+?0?\d)?\s*")  # as spreadsheets write them
# 4-8, 4:8 or [4, 8]; of several, the first. A column such as `position` may also hold something else.
_SPAN = re.compile(r"[\s\[(]*(\d{1,9})\s*(?:[-–:,; ]|\.\.)\s*(\d{1,9})\s*(?:[\]),;]|$)")

Located = tuple[str, str, int, int]  # a record's word, text, start and end


def records_of(sheet: Sheet) -> Iterator[Record]:
    """The records of a sheet. Its bad rows go to the findings."""
    source, reader = sheet.source, _RowReader(sheet.source)
    _check_header(sheet)
    for number, (line, row) in enumerate(sheet.rows, 1):
        try:
            answers = plain_rows(row, source)
            yield from [one for plain, left_out in answers for one in reader.records(plain, line, left_out)]
        except BadRecord as fault:
            message, remedy = fault.args
            if sheet.is_array:  # whose lines may not tell its records apart
                id = source.columns.match(row).get("id")
                message = f"record {number:,}{f', with {id} {quoted(row[id])}' if id else ''}: {message}"
            source.bad(line, message, remedy)
    reader.finish()


def _check_header(sheet: Sheet) -> None:
    """Raise if a column that is needed is not there."""
    source, cells = sheet.source, sheet.header[1] if sheet.header else ()
    needed = ["text", *source.columns.named, *["sense"] * (source.labelled and not source.key)]
    remedy = NAME_THE_COLUMN
    if not source.columns.is_header(cells):
        needed.append("word")
        remedy = f"start with a header such as `word,text,sense`, or {NAME_THE_COLUMN}"
        if "text" in source.columns.match(cells) and source.find:
            remedy = f"add a column `id` to tag every target in each text, or {NAME_THE_COLUMN}"
    sheet.require(needed, remedy)


class _RowReader:
    """Reads the rows of one sheet, and reports at the end what they had in common."""

    def __init__(self, source: Source) -> None:
        self._source, self._offsets = source, OffsetChecker(source)
        self._needed = ("text", *source.columns.named)
        self._guesses, self._gold_note = 0, ""

    def records(self, row: Fields, line: int, left_out: str) -> Iterator[Record]:
        """A row's record, if it is wanted; or a record for each target, if the row is only a text."""
        source = self._source
        layout = source.columns.require(self._needed, row, NAME_THE_COLUMN)
        values = {field: row[column] for field, column in layout.items()}
        id, document = _optional(values, "id"), _optional(values, "document")
        section = _optional(values, "section")
        if source.find and (found := self._every_target(values, line, source.find)) is not None:
            own: dict[str, Any] = {"id": id, "document": document, "section": section, "columns": layout}
            yield from (replace(one, fields=row, file=source.name, line=line, **own) for one in found)
            return
        if source.key:
            senses, guess = source.key.senses(id or f"{source.name}:{line}"), False
        else:
            senses, guess = self._senses(row, layout)
        if not source.wants(senses, line, left_out or UNLABELLED):
            return
        if target := self._target(values, line, tagged="decided_by" in row):
            has_pos = "pos" in values and (SENSEVAL_ITEM in row or all(map(SENSE_KEY.fullmatch, senses)))
            pos = part_of_speech(str(values["pos"])) if has_pos else None
            self._guesses += guess
            yield Record(
                *target, senses, id, pos, document, None, row, source.name, line, layout, section, guess
            )

    def _every_target(self, values: Fields, line: int, find: Find) -> list[Record] | None:
        """The targets in a row that is only a text. None if the row says which is meant."""
        text = values["text"]
        if self._source.key or not isinstance(text, str) or _SPAN.match(str(values.get("span"))):
            return None
        if any(values.get(field, []) != [] for field in ("word", "start", "end", "sense")):
            return None
        found = find(text)
        if not found and "[" not in text:
            self._source.findings.skip("with none of the rules' words", self._source.name, line)
        elif not found or any(text[one.start - 1 : one.end + 1] == f"[{one.form}]" for one in found):
            return None
        return found

    def _senses(self, row: Fields, layout: FieldColumns) -> tuple[tuple[str, ...], bool]:
        """A row's senses, and whether they are a guess. Beside a guess, any `gold` counts instead."""
        column = layout.get("sense")
        senses = _labels(row[column]) if column else ()
        is_tagged = "decided_by" in row
        guess = is_tagged and column == "sense" and _is_guess(row, senses)
        if "gold" in row and column != "gold" and "sense" not in self._source.columns.named:
            if is_tagged and (guess or not senses) and (gold := _labels(row["gold"])):
                self._gold_note = "the senses were read from `gold`, where `sense` is only a tagger's guess"
                return gold, False
            if not is_tagged and row["gold"] not in (None, ""):
                self._gold_note = f"the senses were read from {quoted(column)}, not from `gold`"
        return senses, guess and bool(senses)

    def _target(self, values: Fields, line: int, tagged: bool) -> Located | None:
        """The word, text and offsets. None to leave the record out."""
        text, word, language = values["text"], cell_text(values.get("word"), "word"), self._source.language
        if not isinstance(text, str) or not text.strip():
            fault = f"is {quoted(text)}, not a string" if text and not isinstance(text, str) else "is empty"
            raise BadRecord(f"the text {fault}", "give the sentence or paragraph that holds the word")
        if "_" in word and word not in text:
            word = word.replace("_", " ")
        start, end = _offset(values.get("start"), "start"), _offset(values.get("end"), "end")
        if start is None and end is None:
            if not (both := _SPAN.match(str(values.get("span")))):
                text, (start, end) = locate(text, word, language, any_form=False)
                return word or word_of(text[start:end], language), text, start, end
            start, end = int(both[1]), int(both[2])
        if start is None or end is None:
            for span in offsets_of(text, word, language):
                if span[0] == start or span[1] == end:
                    return word, text, *span
            given, absent = ("end", "start") if start is None else ("start", "end")
            raise BadRecord(f"`{absent}` is missing, and `{given}` is not at the word", MEANING)
        if word:
            checked = self._offsets.checked(text, start, end, word, line, tagged)
            return checked and (word, text, *checked)
        if not is_whole(text, start, end):
            raise BadRecord(f"offsets {start} to {end} hold no whole word", MEANING)
        return word_of(text[start:end], language), text, start, end

    def finish(self) -> None:
        self._offsets.finish()
        if self._gold_note and self._source.labelled:
            self._source.note("gold column", self._gold_note, "--sense-column names another column")
        if self._guesses and self._source.labelled:
            guesses = f"{counted(self._guesses, 'record')} whose sense is a tagger's guess"
            remedy = "to make one a label, correct its `sense` or empty its `decided_by`"
            self._source.warn("guess", f"no score counts the {guesses}", remedy)


def _optional(values: Fields, field: str) -> str | None:
    return (cell_text(values[field], field) or None) if field in values else None


def _is_guess(row: Fields, senses: tuple[str, ...]) -> bool:
    """Whether a row of `tag`'s output shows no sign that a person has corrected or confirmed its sense."""
    is_corrected = "tagged_as" in row and _labels(row["tagged_as"]) != senses
    return cell_text(row["decided_by"], "decided_by").lower() in DECIDERS and not is_corrected


def _labels(value: object) -> tuple[str, ...]:
    """The senses in a field: one, or a list, which a table's cell spells as JSON."""
    if not isinstance(value, str):
        return cell_texts(value, "sense")
    sense = cell_text(value, "sense")
    if sense.startswith('["') and sense.endswith('"]'):
        with suppress(ValueError, RecursionError):
            return cell_texts(json.loads(sense), "sense")
    return (sense,) if sense else ()


def _offset(value: object, field: str) -> int | None:
    if type(value) is int:
        return value
    if not (typed := cell_text(value, field)):
        return None
    if _NUMBER.fullmatch(typed) and (number := float(typed.replace(",", "."))).is_integer():
        return int(number)
    raise BadRecord(f"`{field}` is {quoted(value)}, not a whole number", MEANING)
