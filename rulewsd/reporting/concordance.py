"""Sentences cut at their target, so that they line up, with the words that decided marked."""

from collections.abc import Iterable
from itertools import groupby, islice
from pathlib import PurePath
from unicodedata import bidirectional

from rulewsd.evaluation.scores import Outcome
from rulewsd.explanation.decisions import explain_decision
from rulewsd.reporting.subject import Subject


class ConcordanceLine:
    """One labelled sentence, with the sense that it got and the reason."""

    def __init__(self, outcome: Outcome) -> None:
        self.decision, self.right, self.gold = outcome.decision, outcome.right, outcome.gold
        why, record = explain_decision(self.decision), self.decision.record
        parts = why.segments()
        at = [role for _, role in parts].index("target")
        self.before, self.target, self.after = parts[:at], parts[at][0], parts[at + 1 :]
        self.reason = why.reason
        self.right_to_left = bidirectional(self.target[0]) in ("R", "AL")
        self.place = ":".join(str(part) for part in (PurePath(record.file).name, record.line) if part)


def concordance(outcomes: Iterable[Outcome], subject: Subject) -> list[ConcordanceLine]:
    """The lines that the page shows, in groups with the same label and answer. Each group is cut short."""

    def label_and_answer(one: Outcome) -> tuple[str, str]:
        return one.gold, one.decision.sense or ""

    groups = groupby(sorted(outcomes, key=label_and_answer), label_and_answer) if subject.text else ()
    return [ConcordanceLine(one) for _, group in groups for one in islice(group, subject.most_sentences)]
