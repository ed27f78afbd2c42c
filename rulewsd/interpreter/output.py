"""Decisions as the writers want them: small enough to send between processes."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from rulewsd.corpus.record import Record
from rulewsd.corpus.stretch import Stretch, Tagged
from rulewsd.corpus.writing import Writer
from rulewsd.interpreter.decider import Verdict
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.engine import Engine, sentence_span
from rulewsd.rules import write_rule
from rulewsd.rules.model import Block, Rule
from rulewsd.text import Piece

LONGEST_RULE = 200  # characters; the line number leads to the rest
NO_BLOCK, NO_MATCH, UNRELIABLE = "no rules for the word", "no rule matched", "not reliable enough"


def decide_stretches(engine: Engine, stretches: Sequence[Stretch]) -> list[list[Decision]]:
    """The decisions in each stretch, at offsets into its text. What came marked is decided as a record."""
    if any(stretch.lines for stretch in stretches):
        passages = [engine.analyser.analyse(stretch.text, stretch.annotation) for stretch in stretches]
        found = engine.tag_passages(passages)
    else:
        found = engine.tag_pieces([Piece(one.text, 0, one.start, one.stop) for one in stretches])
    marked = iter(engine.tag_records([record for stretch in stretches for record in stretch.marked]))
    return [
        _merged([next(marked) for _ in stretch.marked], decisions) if stretch.marked else decisions
        for stretch, decisions in zip(stretches, found, strict=True)
    ]


def _merged(marked: list[Decision], found: list[Decision]) -> list[Decision]:
    ends = [one.end for one in marked]
    following = (bisect_right(ends, one.start) for one in found)
    clear = (
        one
        for one, at in zip(found, following, strict=True)
        if at == len(marked) or marked[at].start >= one.end
    )
    return sorted([*marked, *clear], key=lambda one: one.start)


class Report(NamedTuple):
    """On a batch. Each item has its occurrences or, where a worker could write them, their output."""

    results: list[list[Tagged] | str]
    occurrences: int
    untagged: list[Tagged]


class Reporter:
    """Tags a batch of records or of stretches."""

    def __init__(self, engine: Engine, format: str) -> None:
        self._engine, self._format = engine, format
        self._rules: dict[Rule, str] = {}

    def __call__(self, items: Sequence[Record | Stretch]) -> Report:
        results: list[list[Tagged] | str]
        if records := [item for item in items if isinstance(item, Record)]:
            tagged = [[self._tagged(one, one.record)] for one in self._engine.tag_records(records)]
            results = list(tagged)
        else:
            stretches = [item for item in items if isinstance(item, Stretch)]
            decided = zip(stretches, decide_stretches(self._engine, stretches), strict=True)
            tagged = [[self._in_stretch(one, stretch) for one in own] for stretch, own in decided]
            writer = Writer(self._format, self._engine.analyser.language)
            results = [
                writer.write(own, stretch) if writer.needs_no_past(stretch, before) else own
                for own, stretch, before in zip(tagged, stretches, [None, *stretches], strict=False)
            ]
        untagged = [one for own in tagged for one in own if one.sense is None]
        return Report(results, sum(map(len, tagged)), untagged)

    def _in_stretch(self, decision: Decision, stretch: Stretch) -> Tagged:
        record = decision.record
        if record.file:  # it came marked; any other record was made of its sentence
            return self._tagged(decision, record, sentence_span(decision.occurrence))
        origin = decision.start - record.start
        in_stretch = Record(record.word, stretch.text, decision.start, decision.end, pos=record.pos)
        return self._tagged(decision, in_stretch, (origin, origin + len(record.text)))

    def _tagged(self, decision: Decision, record: Record, sentence: tuple[int, int] | None = None) -> Tagged:
        file, verdict = decision.file if len(self._engine.files) > 1 else None, decision.verdict
        if verdict is None or decision.sense is None:
            reason = UNRELIABLE if verdict else NO_MATCH if decision.block else NO_BLOCK
            return Tagged(record, None, None, None, reason, file, sentence)
        rule = self._rule(verdict, decision.block)
        return Tagged(record, decision.sense, verdict.decided_by, decision.line, rule, file, sentence)

    def _rule(self, verdict: Verdict, block: Block | None) -> str:
        """What decided, in the file's own terms."""
        statement = verdict.statement
        if not isinstance(statement, Rule):
            return "CUES" if verdict.decided_by == "cues" else "OTHERWISE" if block else "first sense"
        if statement not in self._rules:
            written = write_rule(statement)
            self._rules[statement] = written[:LONGEST_RULE] + " ..." * (len(written) > LONGEST_RULE)
        return self._rules[statement]
