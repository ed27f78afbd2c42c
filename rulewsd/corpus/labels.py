"""Tidying words and senses across all the records, and finding those that contradict each other."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from unicodedata import normalize

from rulewsd.corpus.findings import Findings, quoted
from rulewsd.corpus.record import Record
from rulewsd.corpus.targets import inflects
from rulewsd.text import fold

MOST_SHARING = 5  # a sense of more words than this is a general label, such as `noun`

Label = tuple[str, str]  # a word and one of its senses


def tidy(records: list[Record], findings: Findings) -> list[Record]:
    """Give each word and each of its senses one spelling: the commonest, or among equals the first."""
    if words := _word_spellings(records, findings):
        records = [replace(r, word=words[r.word]) if r.word in words else r for r in records]
    labels = _count(records)
    _report_split_words(labels, findings)
    if senses := _sense_spellings(labels, findings):
        records = [_respelled(record, senses) for record in records]
    return records


def _count(records: list[Record]) -> Counter[Label]:
    return Counter([(record.word, sense) for record in records for sense in record.senses])


def _plain(label: str) -> str:
    return " ".join(
        fold(normalize("NFKC", label) if label.isalpha() else label).replace("\u200b", "").split()
    )


def _word_spellings(records: list[Record], findings: Findings) -> dict[str, str]:
    """`Bank` is `bank` if they share a sense or no text spells it so. `MS` and `ms` stay two words."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    senses = defaultdict(set)
    for (word, sense), count in _count(records).items():
        counts[_plain(word).rstrip(".")][word] += count
        senses[word].add(_plain(sense))
    # A word with a part of speech is WordNet's own spelling, as "no." is beside "no".
    spelled = {one.word for one in records if one.pos or one.text.startswith(one.word, one.start)}
    changes: dict[str, str] = {}
    for spellings in (one for one in counts.values() if len(one) > 1):
        usual, *others = (word for word, _ in spellings.most_common())
        if same := [word for word in others if senses[word] & senses[usual] or word not in spelled]:
            changes |= dict.fromkeys(same, usual)
            findings.note("respelled word", f"read the word {_listed(same)} as {quoted(usual)}")
    return changes


def _report_split_words(labels: Counter[Label], findings: Findings) -> None:
    """The lemmatiser leaves some forms as they are, and `[serving|food]` then makes a word of its own."""
    words = defaultdict(list)
    for word, sense in labels:
        words[sense].append(word)
    pairs: dict[tuple[str, str], str] = {}
    for sense, sharing in words.items():
        if len(sharing) <= MOST_SHARING and not sense.isdigit():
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


def _respelled(record: Record, changes: dict[Label, str]) -> Record:
    senses = tuple(dict.fromkeys(changes.get((record.word, sense), sense) for sense in record.senses))
    return record if senses == record.senses else replace(record, senses=senses)


def report_contradictions(records: list[Record], findings: Findings) -> None:
    """Warn of each occurrence that comes again with none of the senses that it had before."""
    firsts: dict[tuple[str, int, str, str | None], Record] = {}
    for record in records:
        if record.senses:
            first = firsts.setdefault((record.text, record.start, record.word, record.document), record)
            if first is not record and set(first.senses).isdisjoint(record.senses):
                place = f"line {first.line}" if first.file == record.file else f"{first.file}:{first.line}"
                message = (
                    f"{quoted(record.word)} is {_listed(record.senses)} here, "
                    f"but {_listed(first.senses)} in the same text at {place}"
                )
                remedy = "both are kept; correct or remove one"
                findings.warn("contradiction", message, remedy, record.file, record.line)


def _listed(labels: Iterable[str]) -> str:
    return " and ".join(map(quoted, labels))
