"""The labels of a whole corpus: corrections to them, their spelling, and contradictions among them.

A labels file is the JSON Lines file that `review` writes. Its lines are ordinary records with one more field:

- `chosen`: a new label, of an occurrence that was picked for being in `doubt` or at `random`;
- `corrects`: a correction of the data's label, which the field holds;
- `renames`: the name that the data has for this line's sense, wherever it occurs with this word.

The last two change the data that is read with them, and are no examples themselves. So a correction to a test
set can never be learned from.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from rulewsd.corpus.record import SENSEVAL_ITEM, Record
from rulewsd.corpus.rows import records_of
from rulewsd.corpus.source import Findings, Source
from rulewsd.corpus.tables import read_sheets
from rulewsd.corpus.targets import inflects
from rulewsd.errors import Diagnostic, Notify, counted, error, quoted
from rulewsd.files import PathLike, read_text
from rulewsd.text import fold

MOST_SHARING = 5  # a sense of more words than this is a general label, such as `noun`
MOST_SENSES = 1000  # of a word
MOST_LONE_SENSES = 100  # of a word, where nearly every example has a sense of its own
NEARLY_EVERY = 0.9

DEFAULT_LABELS = "labels.jsonl"
CHOSEN, CORRECTS, RENAMES = "chosen", "corrects", "renames"
DOUBT, RANDOM = "doubt", "random"

Label = tuple[str, str]  # a word and one of its senses
TextPlace = tuple[str, int]  # a text, and where an occurrence starts in it


def place_of(record: Record) -> TextPlace:
    """What tells one occurrence from another, whichever file it is read from."""
    return record.text, record.start


def is_correction(record: Record) -> bool:
    """Whether this line of a labels file corrects a label or renames a sense."""
    return CORRECTS in record.fields or RENAMES in record.fields


def read_labels(text: str, path: PathLike, language: str) -> list[Record]:
    """The lines of a labels file that have a sense, exactly as they are spelled."""
    source = Source(language, name=str(path), format="jsonl", chunks=[text], head=text)
    records = [record for sheet in read_sheets(source) for record in records_of(sheet)]
    source.findings.raise_errors()
    return records


def corrected(records: list[Record], language: str, findings: Findings, with_default: bool) -> list[Record]:
    """The records, as the labels files among them correct the rest.

    `with_default` also applies the corrections of the default labels file, if it is there and was not named.
    """
    marked = {one.file for one in records if one.fields and (CHOSEN in one.fields or is_correction(one))}
    files = {name for name in marked if name.lower().endswith(".jsonl")}
    overriding = kept = [one for one in records if one.file in files]
    default = Path(DEFAULT_LABELS)
    if with_default and default.is_file() and all(default.resolve() != Path(one).resolve() for one in files):
        text = read_text(default)
        if f'"{CORRECTS}"' in text or f'"{RENAMES}"' in text:  # else it may be any data with that name
            overriding = [*read_labels(text, default, language), *kept]
    if not overriding:
        return records
    data = [one for one in records if one.file not in files]
    changed = overridden(data, overriding)
    if count := sum(old is not new for old, new in zip(data, changed, strict=True)):
        names = " and ".join(dict.fromkeys(one.file for one in overriding))
        findings.note("correction", f"corrected {counted(count, 'label')} as {names} says")
    return [*changed, *new_labels(data, kept)]


def overridden(data: Sequence[Record], kept: Sequence[Record]) -> list[Record]:
    """The data with the senses that the lines of a labels file give it. Unchanged records stay themselves."""
    kept = [one for one in kept if one.senses]
    names = {(one.word, str(one.fields[RENAMES])): one.senses[0] for one in kept if RENAMES in one.fields}
    senses = {place_of(one): one.senses for one in kept if RENAMES not in one.fields}

    def override(record: Record) -> Record:
        if (own := senses.get(place_of(record))) is None:
            return _respelled(record, names) if names else record
        return record if own == record.gold else replace(record, senses=own, guess=False)

    return list(map(override, data))


def new_labels(data: Iterable[Record], kept: Iterable[Record]) -> list[Record]:
    """The lines of a labels file that are examples which the data lacks. Of repeated ones, the last holds."""
    given = set(map(place_of, data))
    examples = {place_of(one): one for one in kept if not is_correction(one)}
    return [one for place, one in examples.items() if place not in given]


def for_scoring(records: list[Record], notify: Notify) -> list[Record]:
    """The records without those chosen for being doubtful, if any are of a random sample."""
    others = [one for one in records if one.fields.get(CHOSEN) != DOUBT]
    if len(others) == len(records):
        return records
    chosen = f"{counted(len(records) - len(others), 'label')} chosen for being doubtful"
    if any(one.fields.get(CHOSEN) == RANDOM for one in others):
        notify([Diagnostic(f"left out {chosen}, to score the random sample", severity="note")])
        return others
    remedy = "for a fair score, label a random sample from `suggest --random` or `review`"
    message = f"the data holds {chosen}, so this is not the accuracy on ordinary text"
    notify([Diagnostic(message, remedy, severity="warning")])
    return records


def without_needless_pos(records: list[Record]) -> list[Record]:
    """The records, with no part of speech for a lexical sample's word that the data has in only one."""
    items = {(one.word, one.pos) for one in records if SENSEVAL_ITEM in one.fields}
    kinds = Counter(word for word, _ in items)
    return [replace(r, pos=None) if SENSEVAL_ITEM in r.fields and kinds[r.word] == 1 else r for r in records]


def unify_spellings(records: list[Record], findings: Findings) -> list[Record]:
    """Give each word and each of its senses one spelling: the commonest, or among equals the first."""
    labels = _count(records)
    if words := _word_spellings(records, labels, findings):
        records = [replace(one, word=words[one.word]) if one.word in words else one for one in records]
        labels = _count(records)
    _report_split_words(labels, findings)
    if senses := _sense_spellings(labels, findings):
        records = [_respelled(record, senses) for record in records]
    return records


def _count(records: list[Record]) -> Counter[Label]:
    return Counter((record.word, sense) for record in records for sense in record.senses)


def _plain(label: str) -> str:
    """A label without differences of case, width or spacing."""
    label = normalize("NFKC", label) if label.isalpha() else label
    return " ".join(fold(label).replace("\u200b", "").split())


def _word_spellings(records: list[Record], labels: Counter[Label], findings: Findings) -> dict[str, str]:
    """The usual spelling of each word that has another.

    `Bank` is `bank` if they share a sense or no text spells it so. `MS` and `ms` stay two words.
    """
    senses: dict[str, dict[str, int]] = defaultdict(dict)
    for (word, sense), count in labels.items():
        senses[word][sense] = count
    spellings = defaultdict(list)
    for word in senses:
        spellings[_plain(word).rstrip(".")].append(word)
    # A word with a part of speech is WordNet's own spelling, as "no." is beside "no".
    spelled = {one.word for one in records if one.pos or one.text.startswith(one.word, one.start)}
    changes: dict[str, str] = {}
    for words in (words for words in spellings.values() if len(words) > 1):
        usual, *others = sorted(words, key=lambda word: -sum(senses[word].values()))
        own = set(map(_plain, senses[usual]))
        if same := [word for word in others if word not in spelled or own & set(map(_plain, senses[word]))]:
            changes |= dict.fromkeys(same, usual)
            findings.note("respelled word", f"read the word {_listed(same)} as {quoted(usual)}")
    return changes


def _report_split_words(labels: Counter[Label], findings: Findings) -> None:
    """Warn of a form that was read as a word of its own, as the lemmatiser leaves `[serving|food]`."""
    words = defaultdict(list)
    for word, sense in labels:
        words[sense].append(word)
    pairs: dict[tuple[str, str], str] = {}
    for sense, sharing in words.items():
        if 1 < len(sharing) <= MOST_SHARING and not sense.isdigit():
            pairs |= {(a, b): sense for a in sharing for b in sharing if len(a) < len(b) and inflects(a, b)}
    for (word, form), sense in pairs.items():
        message = f"{quoted(form)} and {quoted(word)} were read as two words, but share {quoted(sense)}"
        remedy = f"if they are one, give the record's `word`, or write {quoted(f'[{form}|{word}|{sense}]')}"
        findings.warn("split word", message, remedy)


def _sense_spellings(labels: Counter[Label], findings: Findings) -> dict[Label, str]:
    groups: dict[Label, list[str]] = defaultdict(list)
    for (word, sense), _ in labels.most_common():
        groups[word, _plain(sense)].append(sense)
    changes: dict[Label, str] = {}
    for (word, _), (usual, *others) in groups.items():
        if others:
            changes |= {(word, sense): usual for sense in others}
            message = f"read the sense {_listed(others)} of {quoted(word)} as {quoted(usual)}"
            findings.note("respelled sense", message)
    return changes


def _respelled(record: Record, changes: Mapping[Label, str]) -> Record:
    senses = tuple(dict.fromkeys(changes.get((record.word, sense), sense) for sense in record.senses))
    return record if senses == record.senses else replace(record, senses=senses)


def refuse_ids_as_senses(records: Sequence[Record]) -> None:
    """Raise if a word has so many senses that they must be ids. Learning would take gigabytes."""
    senses = defaultdict(list)
    for record in records:
        senses[record.word].append(record.senses[0])
    for word, own in senses.items():
        if (count := len(set(own))) > max(MOST_LONE_SENSES, min(MOST_SENSES, NEARLY_EVERY * len(own))):
            first = next(one for one in records if one.word == word)
            message = f"{quoted(word)} has {count:,} senses in {counted(len(own), 'example')}"
            column = quoted((first.columns or {}).get("sense", "sense"))
            remedy = f"{column} seems to hold ids or free text; name the senses with --sense-column"
            raise error(f"{message}, such as {_listed([own[0], own[-1]])}", remedy, file=first.file)


def report_contradictions(records: list[Record], findings: Findings) -> None:
    """Warn of each occurrence that comes again with none of the senses that it had before."""
    firsts: dict[tuple[str, int, str, str | None], Record] = {}
    for one in (record for record in records if record.senses):
        first = firsts.setdefault((one.text, one.start, one.word, one.document), one)
        if first is not one and set(first.senses).isdisjoint(one.senses):
            place = f"line {first.line}" if first.file == one.file else f"{first.file}:{first.line}"
            here = f"{quoted(one.word)} is {_listed(one.senses)} here"
            message = f"{here}, but {_listed(first.senses)} in the same text at {place}"
            remedy = "both are kept; correct or remove one"
            findings.warn("contradiction", message, remedy, one.file, one.line)


def _listed(labels: Iterable[str]) -> str:
    return " and ".join(map(quoted, labels))
