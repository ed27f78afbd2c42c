"""All that a report says of its words together, as plain data."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from rulewsd.evaluation.changes import Change
from rulewsd.evaluation.comparison import Comparison
from rulewsd.evaluation.curves import Curve
from rulewsd.evaluation.scores import WordScore, target_of, total
from rulewsd.reporting.charts import Chart, chart_of
from rulewsd.reporting.history import history_of
from rulewsd.reporting.section import Accuracy, Section, section_of, total_size, with_drawings
from rulewsd.reporting.steps import Step, weakness
from rulewsd.reporting.subject import Measure, Subject
from rulewsd.rules import FirstSenses, RuleFile, Size, Target
from rulewsd.rules.table import read_row

PLAIN_WORDS = 50  # so many stand in the page; the rest are packed, and opened when asked for
DRAWN_WORDS = 200
WEAKEST_RULES = 5
FEW_CASES = 10  # a word that is scored on fewer ranks below the rest, since its figure says little


@dataclass(frozen=True)
class Overview:
    """The sections come worst first. `changes` are those in the data since the `old` file."""

    subject: Subject
    sections: Sequence[Section]
    data_name: str = ""
    old: RuleFile | None = None
    changes: Comparison | None = None
    curves: Sequence[Curve] = ()

    @property
    def name(self) -> str:
        return " + ".join(PurePath(file.path).name for file in self.subject.files) or "Rules"

    @property
    def learned(self) -> Accuracy | None:
        return _pooled(one.learned for one in self.sections)

    @property
    def scored(self) -> Accuracy | None:
        return _pooled(one.scored for one in self.sections)

    @property
    def size(self) -> Size:
        return total_size(one.size for one in self.sections)

    @property
    def words_with_rules(self) -> int:
        """A word that only the data or the older file has gets a section too."""
        subject = self.subject
        return sum(bool(subject.layers(s.target) or subject.first_sense(s.target)) for s in self.sections)

    @property
    def first_senses(self) -> int:
        return sum(len(file.first_senses) for file in self.subject.files)

    @property
    def lists(self) -> dict[str, frozenset[str]]:
        return dict(sorted({name: of for one in self.sections for name, of in one.lists.items()}.items()))

    @property
    def nodes(self) -> int:
        return sum(one.nodes or 0 for one in self.sections)

    @property
    def weakest(self) -> list[tuple[Section, Step]]:
        """The weakest of the words' weakest rules."""
        found = [(one, step) for one in self.sections if (step := one.weakest)]
        return sorted(found, key=lambda pair: weakness(pair[1]), reverse=True)[:WEAKEST_RULES]

    @property
    def columns(self) -> set[str]:
        """What the table of words has to show, beside their sizes."""
        wanted = {
            "accuracy": self.learned or self.scored,
            "wrong": self.scored,
            "training": self.subject.basis == "training",
            "mixed": self.subject.basis == "mixed",
            "text": self.subject.text,
            "nodes": self.nodes,
            "changes": self.old,
        }
        return {name for name, reason in wanted.items() if reason}

    @property
    def charts(self) -> list[tuple[Curve, Chart]]:
        return [(curve, chart_of(curve)) for curve in self.curves]


def sections_of(
    subject: Subject,
    scores: Iterable[WordScore] = (),
    targets: Iterable[Target] | None = None,
    old: RuleFile | None = None,
    changes: Comparison | None = None,
    progress: Callable[[int, int], None] = lambda steps, total: None,
) -> list[Section]:
    """Worst first. Without `targets`, for every word that has a block or a score."""
    scored = {word.target: word for word in scores}
    if targets is None:
        targets = [*_targets(subject.files, old), *scored]
    wanted, changed, sections = dict.fromkeys(targets), _by_target(changes), []
    for target in wanted:
        history = history_of(target, old, changed.get(target, ()), subject) if old else None
        sections.append(section_of(target, subject, scored.get(target), history, draw=False))
        progress(1, len(wanted))
    sections.sort(key=_rank)
    sections[:DRAWN_WORDS] = [with_drawings(one, subject) for one in sections[:DRAWN_WORDS]]
    return sections


def _targets(files: Sequence[RuleFile], old: RuleFile | None) -> Iterator[Target]:
    """A table of first senses can hold a whole dictionary. Of a long one, only what changed is listed."""
    for file in [*files, *filter(None, [old])]:
        yield from file.blocks
        if len(file.first_senses) <= PLAIN_WORDS:
            yield from file.first_senses
    if old:
        rows = {row for file in files for row in FirstSenses.of(file.first_senses).rows}
        yield from (read_row(row)[0] for row in sorted(rows ^ {*FirstSenses.of(old.first_senses).rows}))


def keys_of(section: Section) -> dict[str, object]:
    """What the table of words is sorted and searched by."""
    rules, baseline = section.accuracy or (None, None)
    history = section.history
    return {
        "word": section.target.word,
        "text": "\n".join([str(section.target), *section.senses]).lower(),
        "accuracy": rules and round(rules.share.rate, 4),
        "baseline": baseline and round(baseline.share.rate, 4),
        "cases": rules and rules.share.total,
        "wrong": section.scored and section.scored.rules.share.wrong,
        "senses": len(section.senses),
        "nodes": section.nodes,
        "changes": history and len(history.edits) + len(history.small_edits),
        **section.size._asdict(),
    }


def _by_target(changes: Comparison | None) -> Mapping[Target, list[Change]]:
    found = defaultdict(list)
    for change in changes.changes if changes else ():
        found[target_of(change.decision)].append(change)
    return found


def _rank(section: Section) -> tuple[object, ...]:
    """The worst first: of the words in the data, and of the figures that say most about new text."""
    if section.accuracy is None:
        return True, -section.size.rules, -len(section.senses), str(section.target).lower()
    share, flatters = section.accuracy.rules.share, section.accuracy.rules.flatters
    return (
        False,
        not section.scored,
        flatters,
        share.total < FEW_CASES,
        share.rate,
        -share.total,
        str(section.target),
    )


def _pooled(accuracies: Iterable[Accuracy | None]) -> Accuracy | None:
    known = [one for one in accuracies if one]
    if not known:
        return None
    basis, stale = known[0].rules.basis, any(one.rules.stale for one in known)
    baseline = total(one.baseline.share for one in known if one.baseline)
    rules = Measure(total(one.rules.share for one in known), basis, stale)
    return Accuracy(rules, Measure(baseline, basis) if baseline.total else None)
