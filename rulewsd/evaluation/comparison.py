"""What `diff` found: as objects, as plain data, and as lines of text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from textwrap import shorten
from typing import Any

from rulewsd.errors import counted
from rulewsd.evaluation.changes import KINDS, SIGNIFICANT, Cause, Change, Changes
from rulewsd.evaluation.result import plain
from rulewsd.evaluation.scores import UNTAGGED, Share
from rulewsd.evaluation.tables import SEE_ALL, more, percent
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.engine import sentence_span
from rulewsd.rules import write_rule
from rulewsd.rules.model import Rule, Sense

MOST_CAUSES = 20
MOST_SENTENCES = 5  # of each kind, for a cause
AROUND = 60  # characters shown on each side of a target
LONGEST_RULE = 160  # characters; the line number leads to the rest
SMALLEST_P = 0.001


@dataclass(frozen=True)
class Comparison(Changes):
    """What `diff` finds on data. `old` is the old file's score on the labelled occurrences, if any."""

    old: Share

    @property
    def new(self) -> Share:
        return Share(self.old.right + self.gain, self.old.total)

    @property
    def worse(self) -> bool:
        return self.gain < 0

    def as_dict(self) -> dict[str, Any]:
        return {
            "compared": self.compared,
            "old": plain(self.old),
            "new": plain(self.new),
            **{kind: self.count(kind) for kind in KINDS},
            "p_value": self.p_value,
            "changes": [_plain(change, cause) for cause in self.causes for change in cause.changes],
        }

    def lines(self, in_full: bool = False) -> Iterator[str]:
        causes, most = self.causes, None if in_full else MOST_CAUSES
        for cause in causes[:most]:
            yield from (_heading(cause), f"  {outcome(cause)}")
            yield from sentences(cause.changes, None if in_full else MOST_SENTENCES)
            yield ""
        yield from more(len(causes), most, "cause")
        yield from self.verdict()

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def verdict(self) -> Iterator[str]:
        yield f"{counted(self.compared, 'occurrence')}: {outcome(self)}."
        if not self.old.total:
            if self.changes:
                yield "The data has no labels, so it cannot tell which file is better."
        elif not self.gain:
            yield f"Accuracy stays at {percent(self.old)}."
        else:
            p = f"p < {SMALLEST_P}" if self.p_value < SMALLEST_P else f"p = {self.p_value:.3f}"
            chance = "That is unlikely to be chance" if self.p_value < SIGNIFICANT else "That could be chance"
            verdict = "worse" if self.worse else "better"
            yield f"The new file is {verdict}: {percent(self.old)} -> {percent(self.new)}."
            yield f"{chance} ({p}, McNemar's exact test)."


def outcome(changes: Changes | Cause) -> str:
    """Such as "3 fixed, 1 broken"."""
    counts = (f"{count:,} {kind}" for kind in KINDS if (count := changes.count(kind)))
    return ", ".join(counts) or "none changed"


def sentences(changes: Iterable[Change], most: int | None, remedy: str = SEE_ALL) -> Iterator[str]:
    """A line for each change, up to `most` of each kind, the broken first."""
    listed = list(changes)
    for kind in ("broken", "fixed", "changed"):
        own = [change for change in listed if change.kind == kind]
        for change in own[:most]:
            was, now = (sense or f"({UNTAGGED})" for sense in change.senses)
            yield f"  {kind:7}  {was} -> {now}: {excerpt(change.decision)}"
        yield from (f"  {line}" for line in more(len(own), most, f"{kind} sentence", remedy))


def excerpt(decision: Decision) -> str:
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


def _heading(cause: Cause) -> str:
    statement = cause.statement
    place = ":".join(str(part) for part in (cause.file, statement and statement.line) if part)
    if isinstance(statement, Rule):
        what = shorten(
            write_rule(Rule(statement.condition, statement.sense)), LONGEST_RULE, placeholder=" ..."
        )
        what = f"no longer {what}" if cause.how == "gone" else what
    elif isinstance(statement, Sense):
        what = f"the text defines it as {statement.name}"
    elif statement is None:
        what = "nothing decides these now"
    else:
        what = "the cues" if cause.how == "cues" else f"the default, {statement.sense or UNTAGGED}"
    return f"{place}: {cause.target}: {what}" if place else f"{cause.target}: {what}"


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
