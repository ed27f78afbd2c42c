"""The table of senses that `--senses` names: what each sense of a word means, with any examples."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, cast
from unicodedata import normalize

from rulewsd.corpus.columns import RECORD_FIELDS, Columns
from rulewsd.corpus.formats import open_file
from rulewsd.corpus.reading import Sources, listed
from rulewsd.corpus.record import Record
from rulewsd.corpus.source import Source
from rulewsd.corpus.tables import Fields, Sheet, cell_text, cell_texts, read_sheets
from rulewsd.corpus.targets import locate, offsets_of
from rulewsd.errors import BadRecord, Notify, error, quoted, warn
from rulewsd.files import is_path
from rulewsd.text import fold

FIELDS = {
    "word": f"{RECORD_FIELDS['word']} abbr",
    "sense": "sense senses label senseid sensekey senselabel sensename name wordsense "
    "expansion longform lf fullform meaning",
    "description": "description definition gloss explanation meaning expansion longform",
    "example": "example examples examplesentence sentence usage text context",
}
HOW = "start with a header such as `word,sense,description,example`; the last two may be left out"
WITH_INTEREST = ("nltk:senseval", "nltk:senseval/interest", "nltk:senseval/interest.pos")


@dataclass(frozen=True)
class SenseEntry:
    """One sense of a word. `records` are its `examples`, where the word can be found in them."""

    word: str
    sense: str
    description: str = ""
    examples: tuple[str, ...] = ()
    records: tuple[Record, ...] = field(default=(), compare=False)
    file: str = field(default="", compare=False)
    line: int = field(default=0, compare=False)  # of its first row


def read_senses(
    table: Sources | Iterable[SenseEntry],
    encoding: str | None = None,
    notify: Notify = warn,
    *,
    language: str = "en",
) -> list[SenseEntry]:
    """The senses of a table in any format, or of dicts or a DataFrame, in order.

    A sense may have several rows, for more examples. A row with no word is of the word above it, as where
    cells are merged. All the faults are raised together, each with its row.
    """
    given: list[Any] = listed(cast(Sources, table))
    if given and all(isinstance(one, SenseEntry) for one in given):
        return given
    source = Source(language, columns=Columns(FIELDS, "word"), encoding=encoding)
    entries: dict[tuple[str, str], SenseEntry] = {}
    spellings: dict[str, str] = {}
    for sheet in _sheets(given, source):
        sheet.require(("word", "sense"), HOW)
        source, word = sheet.source, ""
        for line, row in sheet.rows:
            try:
                word, sense, description, examples = _cells(row, word, source.columns)
                word = spellings.setdefault(_word_key(word), word)
                entry = entries.get((word, fold(sense)), SenseEntry(word, sense, file=source.name, line=line))
                entries[word, fold(sense)] = _extended(entry, description, examples, source, line)
            except BadRecord as fault:
                source.bad(line, *fault.args)
    source.findings.raise_errors()
    if not entries:
        raise source.error("the table has no senses", "give a row for each sense of each word")
    notify(source.findings.notes)
    return list(entries.values())


def senses_shipped_for(data: Sources) -> list[SenseEntry]:
    """Our own descriptions of the senses of Senseval's "interest", if the data names that corpus."""
    named = data if isinstance(data, list | tuple) else [data]
    if any(isinstance(one, str) and one.lower() in WITH_INTEREST for one in named):
        return read_senses(Path(__file__).with_name("senseval-interest.csv"))
    return []


def _sheets(given: list[Any], options: Source) -> Iterator[Sheet]:
    for one in given:
        if is_path(one):
            source = open_file(one, options, whole=True)
            yield from [Sheet(source, ())] if source.is_empty else read_sheets(source)
        elif not isinstance(one, Mapping):
            raise error(f"{quoted(one)} is not a row of senses", "give a path, dicts or a DataFrame")
    if rows := [(number, one) for number, one in enumerate(given, 1) if not is_path(one)]:
        yield Sheet(options, rows)


def _cells(row: Fields, word_above: str, columns: Columns) -> tuple[str, str, str, tuple[str, ...]]:
    """A row's word, sense, description and examples."""
    layout = columns.require(("word", "sense"), row, "give each row a `word` and a `sense`")
    values = {field: row[column] for field, column in layout.items()}
    word, sense, description = (
        " ".join(cell_text(values.get(field), field).split()) for field in ("word", "sense", "description")
    )
    if not (word := word or word_above):
        raise BadRecord("the row has no word", "fill in its `word`")
    if not sense:
        raise BadRecord(f"the row has no sense for {quoted(word)}", "give the sense a short name")
    return word.replace("_", " "), sense, description, cell_texts(values.get("example"), "example")


def _word_key(word: str) -> str:
    """What a word's spellings share. A spreadsheet turns bank into Bank, but MS and ms are two words."""
    word = normalize("NFKC", word).rstrip(".")
    return fold(word) if word.istitle() else word


def _extended(
    entry: SenseEntry, description: str, examples: Iterable[str], source: Source, line: int
) -> SenseEntry:
    """The entry with what one more row says of it."""
    if entry.description and description not in ("", entry.description):
        sense = f"{quoted(entry.sense)} of {quoted(entry.word)}"
        message = f"{sense} has another description on line {entry.line}"
        raise BadRecord(message, "join the two descriptions, or give the senses different names")
    new = [example for example in examples if example not in entry.examples]
    records = tuple(dict.fromkeys([*entry.records, *_located(entry, new, source, line)]))
    description = entry.description or description
    return replace(entry, description=description, examples=(*entry.examples, *new), records=records)


def _located(entry: SenseEntry, examples: Iterable[str], source: Source, line: int) -> Iterator[Record]:
    """The examples as records. Where the word stands twice and is not [marked], the first counts."""
    for example in examples:
        try:
            text, span = locate(example, entry.word, source.language, any_form=False)
        except BadRecord as fault:
            if not (spans := offsets_of(example, entry.word, source.language)):
                source.warn("example", f"{fault.args[0]} of the example", "mark it [like this]", line)
                continue
            text, span = example, spans[0]
        yield Record(entry.word, text, *span, (entry.sense,), file=source.name, line=line)
