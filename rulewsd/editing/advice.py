"""The answer to "why not this sense?": what stood in its way, and edits that would give it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rulewsd.editing.proposals import Proposal, gets, propose
from rulewsd.editing.testing import records_of_tests
from rulewsd.errors import counted, did_you_mean, error
from rulewsd.evaluation.changes import MOST_SENTENCES, change_lines, say_outcome
from rulewsd.evaluation.tables import more
from rulewsd.explanation.decisions import ConditionResult, because, examine
from rulewsd.explanation.summary import Layout
from rulewsd.features import DEFINITION
from rulewsd.interpreter.decider import Decider, Verdict
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.engine import Engine
from rulewsd.rules import UNTAGGED, Match, Rule, write_rule, write_word

MOST_RULES = 5
SHOWN_FOR_EACH = 2  # sentences of each kind under a proposal, where there are several proposals


@dataclass(frozen=True)
class Advice:
    """Why a decision is not for the wanted `sense`, and up to three edits that give it, the best first."""

    decision: Decision
    sense: str
    proposals: tuple[Proposal, ...]
    has_data: bool

    @property
    def proposal(self) -> Proposal | None:
        """The best proposal, if there is one."""
        return self.proposals[0] if self.proposals else None

    def lines(self, layout: Layout) -> Iterator[str]:
        """The advice as text. A layout that shows every cue also shows every rule and sentence."""
        decision, sense, in_full = self.decision, self.sense or "UNTAGGED", layout.in_full
        if gets(decision, self.sense):
            yield from ("", *layout.wrapped(f"It does get {sense}, so there is nothing to mend."))
            return
        yield from layout.heading(f"Why not {sense}?")
        for reason in self.reasons(None if in_full else MOST_RULES):
            yield from layout.wrapped(reason, "  - ")
        yield ""
        if not self.proposal and decision.decided_by == "definition":
            yield from _overruling(decision, sense, layout)
            return
        if not self.proposal:
            yield "No rule could be made from the words around it."
            return
        several, file = len(self.proposals) > 1, self.proposal.file or "the rule file"
        lines = [f"To get it, make {'one of these edits' if several else 'this edit'} in {file}."]
        for number, proposal in enumerate(self.proposals, 1):
            most = None if in_full else SHOWN_FOR_EACH if several else MOST_SENTENCES
            first, *rest = self._proposal(proposal, most)
            lines += ["", f"{number}. {first}", *(f"   {line}" for line in rest)]
        if not self.has_data:
            lines += ["", f"--data shows what else {'each' if several else 'it'} would change."]
        yield from (layout.paint(line, "plain") for line in lines)

    def reasons(self, most: int | None = None) -> Iterator[str]:
        """What stood in the sense's way, as sentences, with at most so many failed rules."""
        decision, block, file = self.decision, self.decision.block, self.decision.rules
        why_late = f"comes too late: line {decision.line} decides first"
        if decision.decided_by == "definition":
            yield "The document's definition decides, whatever the rules say."
            why_late = "the definition overrules it"
        if not (block and file) or gets(decision, self.sense):
            yield f"No rule gives {self.sense or 'UNTAGGED'}."
            return
        lists = block.scope(file.lists)
        own = [rule for rule in block.rules if rule.sense == self.sense]
        tried = [(rule.line, examine(rule.condition, decision.occurrence, lists)) for rule in own]
        yield from (f"The rule at line {line} matches, but {why_late}." for line, one in tried if one.holds)
        failed = sorted((pair for pair in tried if not pair[1].holds), key=lambda pair: _distance(pair[1]))
        yield from (f"The rule at line {line} fails: {because(one, lists)}." for line, one in failed[:most])
        yield from more(len(failed), most, "failed rule")
        if not own:
            yield f"No rule gives {self.sense or 'UNTAGGED'}."
        by_cues = Decider(replace(block, rules=()), file.lists).decide(decision.occurrence)
        if by_cues and by_cues.points:
            yield self._standing(by_cues)

    def _standing(self, cues: Verdict) -> str:
        """How the sense stands on the cues, whether or not they were asked."""
        points = cues.points.get(self.sense, 0)
        ours, winner = counted(points, "point"), cues.sense or "leaving it untagged"
        if cues.sense == self.sense:
            unasked = " But a rule decides before they are asked." * (self.decision.decided_by == "rule")
            return f"The cues would choose it, with {ours}.{unasked}"
        if gap := cues.points[cues.sense] - points:
            return f"On the cues it has {ours}, {gap:,} behind {winner}."
        return f"On the cues it ties at {ours} with {winner}, which wins a tie."

    def _proposal(self, proposal: Proposal, most: int | None) -> Iterator[str]:
        if isinstance(proposal.place, str):
            yield f"{proposal.description}."
        elif self.decision.block:
            yield from (f"{proposal.description}:", f"  {proposal.text}")
        else:
            yield from ("Add this block:", f"  {write_word(proposal.target)}", f"    {proposal.text}")
        if failed := proposal.failed_tests:
            yield f"It would make {counted(len(failed), 'test')} fail:"
            yield from change_lines(failed, most)
        if self.has_data:
            others = counted(proposal.effect.compared, "other occurrence")
            yield f"Of {others} in the data: {say_outcome(proposal.effect)}."
            yield from change_lines(proposal.effect.changes, most)


def _overruling(decision: Decision, sense: str, layout: Layout) -> Iterator[str]:
    """How to let rules come before the document's definition."""
    assert decision.verdict
    defined = Match(DEFINITION, frozenset(DEFINITION.values(decision.occurrence)))
    yield from layout.wrapped(
        f"To overrule the definition, add this rule, and put a rule for {sense} above it:"
    )
    yield layout.paint(f"  {write_rule(Rule(defined, decision.verdict.sense))}", "plain")
    yield from layout.wrapped(
        "Definitions then no longer decide by themselves, so add such a rule for each long form."
    )


def advise(decision: Decision, sense: str, engine: Engine, data: Sequence[Decision] | None = None) -> Advice:
    """Advice on how to get a sense. `engine` made the decision, and those on any `data`."""
    block, file = decision.block, decision.rules
    known = block.sense_names() if block else []
    if sense == "UNTAGGED" and sense not in known:
        sense = UNTAGGED
    if block and file and block.senses and sense and sense not in known:
        message = f"`{block.target}` has no sense `{sense}`"
        raise error(message, did_you_mean(sense, known), file=file.path, line=block.line)
    tests = records_of_tests([block], file, untagged=True)[0] if block and file else []
    proposals = propose(decision, sense, data or (), engine.tag_records(tests), engine.files)
    return Advice(decision, sense, tuple(proposals), data is not None)


def _distance(finding: ConditionResult) -> tuple[int, int]:
    """How far a rule is from matching: by the parts that failed, and then by those that held."""
    return sum(1 for _ in finding.reasons()), -sum(part.holds for part in finding.parts)
