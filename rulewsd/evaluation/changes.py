"""Deciding again after an edit: what differs, why, and whether the difference could be chance."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from textwrap import shorten
from typing import Any, Literal, NamedTuple

from rulewsd.errors import counted, location
from rulewsd.evaluation.scores import NOT_TAGGED, SIGNIFICANT, Share, mcnemar, target_of
from rulewsd.evaluation.tables import SEE_ALL, more, percent, plain_figures
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.engine import Engine, sentence_span
from rulewsd.rules import CueList, Otherwise, Rule, RuleFile, Sense, Target, write_rule

KINDS = ("fixed", "broken", "changed")
SMALLEST_P = 0.001  # that is printed
MOST_CAUSES = 20
MOST_SENTENCES = 5  # of each kind, for a cause
AROUND = 60  # characters shown on each side of a target
LONGEST_RULE = 160  # characters; the line number leads to the rest
NO_SCORE = Share(0, 0)


class Change:
    """The old and the new decision on an occurrence. In running text, one file may not find it at all."""

    def __init__(self, old: Decision | None, new: Decision | None) -> None:
        either = new or old
        assert either
        self.old, self.new, self.decision = old, new, either
        self.senses = old.sense if old else None, new.sense if new else None
        # Each is judged by its own record, since a file may rename a sense.
        self.right = was, now = _is_right(old), _is_right(new)
        self.kind = "changed" if was == now else "fixed" if now else "broken"


def _is_right(decision: Decision | None) -> bool:
    return decision is not None and decision.sense in decision.record.gold


class Cause(NamedTuple):
    """The statement that a change is put down to.

    `gone`: a rule of the old file, deleted or altered. `cues`: the cues of a word as a whole, since points
    for any sense can tip the sum. `decides`: a statement of the new file. None stands for no statement.
    """

    target: Target
    how: Literal["decides", "gone", "cues"]
    statement: Rule | CueList | Otherwise | Sense | None
    file: str

    @classmethod
    def of(cls, change: Change) -> "Cause":
        """A new rule, or else a rule that stopped deciding, or what decides now."""
        old, new, target = change.old, change.new, target_of(change.decision)
        was, now = (one.verdict.statement if one and one.verdict else None for one in (old, new))
        block = new.block if new else None
        # What decides now may be a new rule, one that was moved ahead of the old, or one in a layer above.
        has_taken_over = False
        if old and old.block and block and isinstance(now, Rule):
            has_taken_over = now not in old.block.rules or was in block.rules[block.rules.index(now) :]
        if old and isinstance(was, Rule) and not has_taken_over:
            return cls(target, "gone", was, old.file)
        if block and block.otherwise and block.otherwise.cues and not isinstance(now, Rule | Sense):
            return cls(target, "cues", block.otherwise, change.decision.file)
        return cls(target, "decides", now, change.decision.file)

    def __str__(self) -> str:
        statement = self.statement
        place = location(self.file, statement.line if statement else 0)
        if isinstance(statement, Rule):
            what = shorten(write_rule(statement), LONGEST_RULE, placeholder=" ...")
            what = f"no longer {what}" if self.how == "gone" else what
        elif isinstance(statement, Sense):
            what = f"the text defines it as {statement.name}"
        elif statement is None:
            what = "nothing decides these now"
        else:
            what = "the cues" if self.how == "cues" else f"the default, {statement.sense or NOT_TAGGED}"
        return ": ".join(filter(None, [place, str(self.target), what]))


@dataclass(frozen=True)
class Changes:
    """The occurrences that got another sense. This is what `diff` finds on data; print it."""

    changes: tuple[Change, ...]
    compared: int  # occurrences, changed or not
    old: Share = NO_SCORE  # the old decisions' score on those that are labelled

    @classmethod
    def of(cls, pairs: Iterable[Change]) -> "Changes":
        """Keeps only the pairs that differ, so a long text takes no more memory than its changes."""
        changes, compared, labelled, right = [], 0, 0, 0
        for pair in pairs:
            compared += 1
            labelled += bool(pair.decision.record.gold)
            right += pair.right[0]
            if pair.senses[0] != pair.senses[1]:
                changes.append(pair)
        return cls(tuple(changes), compared, Share(right, labelled))

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(change.kind for change in self.changes)

    def count(self, kind: str) -> int:
        return self._counts[kind]

    @property
    def gain(self) -> int:
        return self.count("fixed") - self.count("broken")

    @property
    def worse(self) -> bool:
        return self.gain < 0

    @property
    def new(self) -> Share:
        return Share(self.old.right + self.gain, self.old.total)

    @property
    def p_value(self) -> float:
        return mcnemar(self.count("fixed"), self.count("broken"))

    @property
    def is_significant(self) -> bool:
        return self.p_value < SIGNIFICANT

    def by_cause(self) -> list[tuple[Cause, "Changes"]]:
        """First the causes that broke most, then those that changed most."""
        groups = defaultdict(list)
        for change in self.changes:
            groups[Cause.of(change)].append(change)
        found = [(cause, Changes.of(its)) for cause, its in groups.items()]
        return sorted(found, key=lambda pair: (-pair[1].count("broken"), -pair[1].compared))

    def as_dict(self) -> dict[str, Any]:
        return {
            "compared": self.compared,
            "old": plain_figures(self.old),
            "new": plain_figures(self.new),
            **{kind: self.count(kind) for kind in KINDS},
            "p_value": self.p_value,
            "changes": [_plain(change, cause) for cause, its in self.by_cause() for change in its.changes],
        }

    def lines(self, in_full: bool = False) -> Iterator[str]:
        causes, most = self.by_cause(), None if in_full else MOST_CAUSES
        for cause, its in causes[:most]:
            yield from (str(cause), f"  {say_outcome(its)}")
            yield from change_lines(its.changes, None if in_full else MOST_SENTENCES)
            yield ""
        yield from more(len(causes), most, "cause")
        yield from self.verdict()

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def verdict(self) -> Iterator[str]:
        yield f"{counted(self.compared, 'occurrence')}: {say_outcome(self)}."
        if self.gain:
            p = f"p < {SMALLEST_P}" if self.p_value < SMALLEST_P else f"p = {self.p_value:.3f}"
            chance = "That is unlikely to be chance" if self.is_significant else "That could be chance"
            verdict = "worse" if self.worse else "better"
            yield f"The new file is {verdict}: {percent(self.old)} -> {percent(self.new)}."
            yield f"{chance} ({p}, McNemar's exact test)."
        elif self.old.total:
            yield f"Accuracy stays at {percent(self.old)}."
        elif self.changes:
            yield "The data has no labels, so it cannot tell which file is better."


def redecide(decisions: Sequence[Decision], files: Sequence[RuleFile]) -> list[Decision]:
    """What these layered files decide for the same occurrences, in the same order.

    Analysis takes most of the time of tagging, so it is kept unless the files name another analyser.
    """
    engine = Engine(files)
    analysers = {header.analyser() for header in {one.rules.header for one in decisions if one.rules}}
    analysed = [one.occurrence for one in decisions] if analysers == {engine.analyser} else None
    fresh = engine.tag_records([one.record for one in decisions], analysed)
    return [replace(new, start=old.start, end=old.end) for old, new in zip(decisions, fresh, strict=True)]


def compare(old: Iterable[Decision | None], new: Iterable[Decision | None]) -> Changes:
    """The changes between two lists of decisions on the same occurrences, in the same order."""
    return Changes.of(Change(*pair) for pair in zip(old, new, strict=True))


def say_outcome(changes: Changes) -> str:
    """Such as "3 fixed, 1 broken"."""
    counts = (f"{count:,} {kind}" for kind in KINDS if (count := changes.count(kind)))
    return ", ".join(counts) or "none changed"


def change_lines(changes: Iterable[Change], most: int | None, remedy: str = SEE_ALL) -> Iterator[str]:
    """A line for each change, up to `most` of each kind, the broken first."""
    listed = list(changes)
    for kind in ("broken", "fixed", "changed"):
        own = [change for change in listed if change.kind == kind]
        for change in own[:most]:
            was, now = (sense or f"({NOT_TAGGED})" for sense in change.senses)
            yield f"  {kind:7}  {was} -> {now}: {_excerpt(change.decision)}"
        yield from (f"  {line}" for line in more(len(own), most, f"{kind} sentence", remedy))


def _excerpt(decision: Decision) -> str:
    """The middle of the sentence on one line, with the target in brackets."""
    occurrence = decision.occurrence
    passage, (first, last) = occurrence.passage, sentence_span(occurrence)
    start, end = passage.starts[occurrence.first], passage.ends[occurrence.stop - 1]
    return clipped(passage.text[first:last], start - first, end - first, AROUND)


def clipped(text: str, start: int, end: int, around: int) -> str:
    """A text on one line, with a span in brackets, and whole words up to so many characters on each side."""
    left, right = text[:start], text[end:]
    if len(left) > around:
        left = "... " + left[-around:].split(" ", 1)[-1]
    if len(right) > around:
        right = right[:around].rsplit(" ", 1)[0] + " ..."
    return " ".join(f"{left}[{text[start:end]}]{right}".split())


def _plain(change: Change, cause: Cause) -> dict[str, Any]:
    record = change.decision.record
    return {
        "kind": change.kind,
        **{name: getattr(record, name) for name in ("id", "word", "text", "start", "end")},
        "gold": list(record.gold),
        **dict(zip(("old", "new"), change.senses, strict=True)),
        "file": cause.file,
        "line": (cause.statement and cause.statement.line) or None,
    }
