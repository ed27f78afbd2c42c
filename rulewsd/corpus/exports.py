"""The exports of labelling tools as ordinary rows: Label Studio, doccano, Prodigy and brat."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rulewsd.corpus.formats import brat_partner
from rulewsd.corpus.source import Source
from rulewsd.corpus.tables import Fields, NamedRow, cell_text
from rulewsd.corpus.targets import MEANING, UNITS, Offsets, converted, covers, is_whole, trimmed
from rulewsd.errors import BadRecord, quoted, some_of
from rulewsd.files import read_text

# A row with none of these fields is a tool's only if its sense is `_is_nested`.
TOOL_FIELDS = {"answer", "spans", "entities", "annotations", "completions", "task", "data", "Comments"}
PRODIGY_FIELDS = {"_view_id", "_task_hash", "_input_hash", "spans", "accept", "label"}
LEFT_OUT = {"reject": "marked as rejected", "ignore": "marked as ignored"}


class Answer(NamedTuple):
    """What a labeller gave a span or, with no span, the whole text."""

    senses: Sequence[object] = ()
    span: Offsets | None = None
    form: str = ""  # the text of the span, where the tool repeats it
    left_out: str = ""  # why it does not count


LabelledItem = tuple[Fields, list[Answer]]  # what was labelled, and its answers


def plain_rows(row: Fields, source: Source) -> list[tuple[Fields, str]]:
    """A row for each answer in a tool's item, with any reason to leave it out. Any other row stays itself."""
    column = source.columns.match(row).get("sense")
    sense = row[column] if column else None
    try:
        if (TOOL_FIELDS.isdisjoint(row) and not _is_nested(sense)) or not (item := _item(row, sense, source)):
            return [(row, "")]
        fields, answers = item
        numbered = enumerate(answers or [Answer()], 1 if len(answers) > 1 else 0)
        return [(_plain(fields, one, number, source), one.left_out) for number, one in numbered]
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as cause:
        remedy = "give spans or choices as Label Studio, doccano or Prodigy exports them"
        raise BadRecord("the record's labels are neither spans nor choices", remedy) from cause


def _is_nested(sense: object) -> bool:
    """Whether a sense field holds a tool's spans or choices, as such or as JSON in a cell."""
    if isinstance(sense, str):
        return sense[:1] in "[{" and bool(re.match(r'\[\s*[\[{]|\{\s*"choices"|\[\]$', sense))
    if isinstance(sense, list | tuple):
        return any(isinstance(one, list | tuple | dict) for one in sense)
    return isinstance(sense, dict) and "choices" in sense


def _item(row: Fields, sense: Any, source: Source) -> LabelledItem | None:
    if isinstance(row.get("task"), dict) and "result" in row:  # Label Studio stores one annotation a file
        row = {**row["task"], "annotations": [row]}
    if isinstance(row.get("data"), dict):
        return _label_studio(row, source)
    if str(row.get("answer")) in ("accept", *LEFT_OUT) and not PRODIGY_FIELDS.isdisjoint(row):
        return _prodigy(row, source)
    layout = source.columns.match(row)
    if is_old := "text" not in layout and isinstance(row.get("data"), str):  # doccano's name for the text
        row = {"text" if name == "data" else name: value for name, value in row.items()}
    if _is_nested(sense):
        return row, _answers(json.loads(sense) if isinstance(sense, str) else sense)
    for name in ("spans", "entities"):
        if not sense and "start" not in layout and isinstance(row.get(name), list) and _is_nested(row[name]):
            return _without(row, name), _answers(row[name])
    if isinstance(sense, str) and "#" in sense and row.keys() >= {"id", "label", "Comments"}:
        return row, [Answer(sense.split("#"))]  # doccano's CSV
    return (row, [Answer(sense if isinstance(sense, list) else [sense])]) if is_old else None


def _without(row: Fields, *names: str) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name not in names}


def _answers(values: Any) -> list[Answer]:
    return [_answer(value) for value in (values if isinstance(values, list | tuple) else [values])]


def _answer(value: Any) -> Answer:
    """From doccano's `[start, end, label]`, or from any tool's object for a span or a choice."""
    if isinstance(value, list | tuple):
        start, end, label = value
        return Answer([label], (int(start), int(end)))
    senses, span = value.get("choices") or value.get("labels") or [value.get("label")], None
    if "choices" not in value or "start" in value:
        start, end = (value[edge if edge in value else f"{edge}_offset"] for edge in ("start", "end"))
        span = int(start), int(end)
    return Answer(senses, span, str(value.get("text") or ""), LEFT_OUT.get(value.get("answer"), ""))


def _at_spans(senses: Sequence[object], spans: Sequence[Answer]) -> list[Answer]:
    """An answer with these senses for each highlighted span or, with no span, for the whole text."""
    return [one._replace(senses=senses) for one in spans or [Answer()]]


def _prodigy(task: Fields, source: Source) -> LabelledItem:
    """The options that were chosen, or the label that was accepted, or else the label of each span."""
    fields = _without(task, "answer", "spans", "tokens")
    layout, answers = source.columns.match(fields), _answers(task.get("spans") or [])
    if "word" not in layout and "word" in (task.get("meta") or ()):
        fields["word"] = task["meta"]["word"]
    is_manual = any(any(one.senses) for one in answers) and "manual" in str(task.get("_view_id"))
    if "accept" in task:
        names = {one["id"]: one.get("text") for one in task.get("options", ()) if isinstance(one["id"], int)}
        answers = _at_spans([names.get(id) or id for id in task["accept"]], answers)
    elif "sense" in layout and not is_manual:
        answers = _at_spans([task[layout["sense"]]], answers)
    reason = LEFT_OUT.get(task["answer"])
    return fields, [one._replace(left_out=reason or one.left_out) for one in answers or [Answer()]]


def _label_studio(task: Fields, source: Source) -> LabelledItem:
    """A task's fields, and the answers of each annotation. A model's predictions do not count."""
    fields = {"id": task.get("id"), **task["data"]}
    texts = [name for name, value in task["data"].items() if isinstance(value, str)]
    if "text" not in source.columns.match(fields) and len(texts) == 1:
        fields["text"] = fields.pop(texts[0])
    answers = []
    for annotation in task.get("annotations") or task.get("completions") or ():
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            answers.append(Answer(left_out="that the labeller skipped"))
            continue
        questions: dict[str, list[Answer]] = {}
        for result in annotation["result"]:
            if result.get("type") in ("labels", "choices"):
                questions.setdefault(result.get("from_name", ""), []).extend(_answers(result["value"]))
        chosen = questions.pop(_sense_question(list(questions), source), [])
        spans = [one for others in questions.values() for one in others if one.span]
        for one in chosen:
            answers += [one] if one.span else _at_spans(one.senses, spans)
    return fields, answers


def _sense_question(names: Sequence[str], source: Source) -> str:
    """Which of an annotation's questions gives the sense. It is told by its name, as a column is."""
    name = source.columns.match(names).get("sense", "")
    if name or "sense" in source.columns.named:
        return name
    if len(names) > 1:
        message = f"the annotation answers several questions: {some_of(names, 5)}"
        raise BadRecord(message, "name the one that gives the sense with --sense-column")
    return "".join(names)


def _plain(fields: Fields, answer: Answer, number: int, source: Source) -> Fields:
    """The item's fields with one answer. `number` tells it from the item's other answers."""
    layout = source.columns.match(fields)
    column = {"sense": "sense", "start": "start", "end": "end", **source.columns.named, **layout}
    senses = [] if answer.left_out else [sense for sense in answer.senses if sense is not None]
    row = {**fields, column["sense"]: senses}
    if number and "id" in layout and row[layout["id"]] is not None:
        row[layout["id"]] = f"{row[layout['id']]}.{number}"
    text = row.get(layout.get("text", ""))
    if answer.span and isinstance(text, str) and not (answer.left_out and source.labelled):
        start, end = row[column["start"]], row[column["end"]] = _span(text, *answer.span, answer.form)
        word = cell_text(row[layout["word"]], "word") if "word" in layout else ""
        if word and is_whole(text, start, end) and not covers(text, start, end, word, source.language):
            row[layout["word"]] = ""  # the labeller marked another word as well
    return row


def _span(text: str, start: int, end: int, form: str) -> Offsets:
    """The span in characters, which a browser does not count, and without spaces at its edges."""
    if form and text[start:end].strip() != form.strip():
        others = (converted(text, start, end, unit) for unit in UNITS)
        if not (same := next((one for one in others if text[slice(*one)] == form), None)):
            raise BadRecord(f"offsets {start} to {end} do not hold {quoted(form)}", MEANING)
        start, end = same
    if start < 0 or not text[start:end].strip():
        raise BadRecord(f"offsets {start} to {end} hold no word", MEANING)
    return trimmed(text, start, end)


def brat_rows(source: Source) -> Iterator[NamedRow]:
    """brat's standoff format: a row for each text-bound annotation of `x.ann`, in the text of `x.txt`."""
    stem, lines = Path(source.name).stem, re.split(r"\r?\n", "".join(source.chunks))
    if not (path := brat_partner(source.name)):
        raise source.error("brat's annotations need their text", f"put {stem}.txt beside them")
    text, senses = read_text(path, source.encoding, source.doubt), _brat_senses(lines, source)
    entities = [re.match(r"(T\S*)\t(\S+) (\d{1,12}) (\d{1,12})((?:;\d+ \d+)*)\t(.*)", line) for line in lines]
    if any(one and not one[5] and text[int(one[3]) : int(one[4])] != one[6] for one in entities):
        text = text.replace("\r\n", "\n")  # as it was before it passed through Windows
    for number, (line, entity) in enumerate(zip(lines, entities, strict=True), 1):
        if entity and entity[5]:
            source.findings.skip("whose span is in several pieces", source.name, number)
        elif entity:
            id, kind, start, end, _, form = entity.groups()
            fields = {"id": f"{stem}.{id}", "text": text, "document": source.name}
            answer = Answer([senses.get(id, kind)], (int(start), int(end)), form)
            try:
                yield number, _plain(fields, answer, 0, source)
            except BadRecord as fault:
                source.bad(number, *fault.args)
        elif line.startswith("T"):
            remedy = "write T1, a tab, shore 4 8, a tab, bank"
            source.bad(number, f"{quoted(line)} is not an annotation", remedy)


def _brat_senses(lines: Sequence[str], source: Source) -> dict[str, str]:
    """By each annotation's id, its attribute that is named like a sense column, or else its normalisation."""
    links = filter(None, (re.match(r"N\S*\t\S+ (\S+) (\S+)", line) for line in lines))
    attributes = filter(None, (re.match(r"[AM]\S*\t(\S+) (\S+) (\S.*)", line) for line in lines))
    named = {found[2]: found[3] for found in attributes if "sense" in source.columns.match([found[1]])}
    return {found[1]: found[2] for found in links} | named
