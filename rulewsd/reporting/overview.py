"""Which words a report has, in which order, and what it says of them together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rulewsd.corpus import Record
from rulewsd.evaluation.changes import Change
from rulewsd.evaluation.scores import WordScore, target_of, total
from rulewsd.relearning.differences import file_differences
from rulewsd.reporting.history import History
from rulewsd.reporting.section import Section, total_size
from rulewsd.reporting.subject import Measure, Subject
from rulewsd.rules import RuleFile, Target
from rulewsd.rules.lazy_blocks import UnparsedBlock, stored

DRAWN_WORDS = 200  # have pictures by Graphviz, and the rest have outlines
LARGE_FILE = 2_000  # words; of more, those with one sense are left out, and the rest have no outlines
LISTED_FIRST_SENSES = 50
WEAKEST_RULES = 5
FEW_CASES = 10  # a word that is scored on fewer ranks below the rest, since its figure says little


class Overview:
    """The figures of all a report's words together."""

    def __init__(self, subject: Subject, sections: Sequence[Section], records: Iterable[Record]) -> None:
        self.subject, self.sections = subject, sections
        name_of, data_files = subject.mask.file_name, dict.fromkeys(one.file for one in records)
        self.name = " + ".join(filter(None, (name_of(file.path) for file in subject.files))) or "Rules"
        self.data_name = ", ".join(dict.fromkeys(filter(None, map(name_of, data_files))))
        self.learned = _pooled(one.learned for one in sections)
        self.scored = _pooled(one.scored for one in sections)
        self.size = total_size(one.size for one in sections)
        self.words_with_rules = sum(one.has_rules for one in sections)
        self.first_senses = sum(len(file.first_senses) for file in subject.files)
        has_all_trees = all(one.drawn_as != "nothing" for one in sections)
        self.nodes = sum(one.nodes or 0 for one in sections) if has_all_trees else 0
        # The weakest of the words' weakest rules. With data, only of the words that it has.
        words = [one for one in sections if one.score] or sections
        found = [(one, step) for one in words if (step := one.weakest)]
        self.weakest = sorted(found, key=lambda pair: pair[1].weakness, reverse=True)[:WEAKEST_RULES]


def _pooled(measures: Iterable[Measure | None]) -> Measure | None:
    if not (known := [one for one in measures if one]):
        return None
    share, baseline = total(one.share for one in known), total(one.baseline for one in known)
    stale = any(one.stale for one in known)
    return Measure(share, known[0].basis, stale, baseline if baseline.total else None)


def sections_of(
    subject: Subject,
    scores: Iterable[WordScore],
    targets: Iterable[Target] | None = None,
    changes: Iterable[Change] = (),
) -> list[Section]:
    """The sections, worst first. Without `targets`, for every word that has a block or a score.

    `changes` are the sentences that got another sense from the old file.
    """
    scored, changed = {word.target: word for word in scores}, defaultdict(list)
    for change in changes:
        changed[target_of(change.decision)].append(change)
    earlier = Subject([subject.old], mask=subject.mask) if subject.old else None
    sections = []
    for target in dict.fromkeys(targets or [*_targets(subject.files, subject.old), *scored]):
        history = History(target, earlier, subject, changed[target]) if earlier else None
        sections.append(Section(target, subject, scored.get(target), history or None))
    sections.sort(key=_rank)
    for section in sections[DRAWN_WORDS:]:
        section.drawn_as = "nothing" if len(sections) > LARGE_FILE else "outline"
    return sections


def _targets(files: Sequence[RuleFile], old: RuleFile | None) -> Iterator[Target]:
    """The words to report on. Of a dictionary's worth, those with one sense only if they changed."""
    for file in [*files, *filter(None, [old])]:
        is_large = len(file.blocks) > LARGE_FILE
        for target, block in stored(file.blocks):
            if not (is_large and isinstance(block, UnparsedBlock) and block.text.count("\n  SENSE ") <= 1):
                yield target
        if len(file.first_senses) <= LISTED_FIRST_SENSES:
            yield from file.first_senses
    if old:
        yield from filter(None, file_differences(old, files[0]))
        rows = {row for file in files for row in file.first_senses.items()}
        yield from sorted((target for target, _ in rows ^ old.first_senses.items()), key=str)


def _rank(section: Section) -> tuple[object, ...]:
    """A key that puts the worst first, among the words in the data and by the best figure of each."""
    name = str(section.target)
    if (accuracy := section.accuracy) is None:
        return True, -section.size.rules, -len(section.senses), name.lower()
    rate, cases = accuracy.share.rate, accuracy.share.total
    return False, not section.score, accuracy.flatters, cases < FEW_CASES, rate, -cases, name


def keys_of(section: Section) -> dict[str, object]:
    """What the table of words is sorted and searched by."""
    accuracy = section.accuracy
    return {
        "word": section.target.word,
        "text": "\n".join([str(section.target), *section.senses]).lower(),
        "accuracy": accuracy and round(accuracy.share.rate, 4),
        "baseline": accuracy and accuracy.baseline and round(accuracy.baseline.rate, 4),
        "cases": accuracy and accuracy.share.total,
        "wrong": section.scored and section.scored.share.wrong,
        "senses": len(section.senses),
        "nodes": section.nodes,
        "changes": section.history and section.history.edit_count,
        **section.size._asdict(),
    }
