"""A rule that gives one occurrence the sense it should have, and how to put it into the file's text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile

from rulewsd.editing.candidates import candidates
from rulewsd.errors import RulewsdError, error
from rulewsd.evaluation.changes import Changes, compare
from rulewsd.evaluation.scores import target_of
from rulewsd.interpreter.decider import Decider, predicate
from rulewsd.interpreter.decision import Decision
from rulewsd.rules import parse, write, write_rule
from rulewsd.rules.model import Block, Condition, Otherwise, Rule, RuleFile, Target
from rulewsd.rules.source import line_end_of, lines_of
from rulewsd.rules.writer import INDENT, write_word

_THEN = re.compile(r'(?:"(?:\\.|[^"\\])*"|[^"#])*?\bTHEN\b', re.IGNORECASE)  # outside quotes and comments


@dataclass(frozen=True)
class Proposal:
    """`rule` goes into the block of `target`, just above `before`; or last, where that is None.

    `effect` is what else it changes in the data, and `tests` what it changes among the `TEST` lines.
    """

    rule: Rule
    target: Target
    file: str
    before: Rule | Otherwise | None
    effect: Changes
    tests: Changes

    @property
    def text(self) -> str:
        return write_rule(self.rule)


def propose(
    decision: Decision,
    sense: str,
    data: Iterable[Decision] = (),
    tests: Iterable[Decision] = (),
    layers: Sequence[RuleFile] = (),
) -> Proposal | None:
    """The narrowest sensible rule, unless the data shows that another breaks less, or else fixes more.

    It stands as low as it can and still decide. `data` and `tests` are decided by the same `layers` as
    `decision`. There is no proposal where the sense is right already, or no file knows the word.
    """
    rules = decision.rules
    if rules is None or decision.sense == sense:
        return None
    block = decision.block or Block(_first_sense_target(decision, rules))
    deciding = decision.verdict.statement if decision.verdict else None
    at = next((at for at, rule in enumerate(block.rules) if rule is deciding), len(block.rules))
    below = list(dropwhile(lambda file: file is not rules, layers))[1:]
    data, tests = ([one for one in some if _is_other(one, decision, below)] for some in (data, tests))
    ranked = _ranked(decision, sense, *(_reaching(some, block.rules[:at]) for some in (tests, data)))
    for rule in filter(None, (_as_written(Rule(condition, sense), rules) for condition in ranked)):
        decider = Decider(replace(block, rules=(*block.rules[:at], rule, *block.rules[at:])), rules.lists)
        if _again(decision, decider).sense == sense:
            effects = (compare(some, [_again(one, decider) for one in some]) for some in (data, tests))
            before = block.rules[at] if at < len(block.rules) else block.otherwise
            return Proposal(rule, block.target, rules.path, before, *effects)
    return None


def apply(proposal: Proposal, text: str) -> str:
    """The text of the rule file with the rule in it. Every other line stays as it is."""
    lines = lines_of(text)
    end = line_end_of(lines)
    if lines and not lines[-1].endswith(("\n", "\r")):
        lines[-1] += end
    added = proposal.text.split("\n")
    if block := parse(text, proposal.file).blocks.get(proposal.target):
        at, indent = _place(proposal, block, lines)
        lines[at:at] = [indent + line + end for line in added]
    else:
        lines += [line + end for line in ("", write_word(proposal.target), *(INDENT + one for one in added))]
    return "".join(lines)


def _place(proposal: Proposal, block: Block, lines: Sequence[str]) -> tuple[int, str]:
    """How many lines go before the rule, and its indent. The text may have been edited since the proposal."""
    statements = [*block.rules, block.otherwise]
    if proposal.before not in statements:
        message = f"the rules of `{block.target}` have changed since this one was proposed"
        raise error(message, "ask for a new proposal", file=proposal.file, line=block.line)
    if before := statements[statements.index(proposal.before)]:
        at, model = before.line - 1, lines[before.line - 1]
        while lines[at - 1].lstrip().startswith("#"):  # comments stay with their statement
            at -= 1
    elif block.rules:
        first = block.rules[-1].line - 1
        at, model = next(at for at in range(first, len(lines)) if _THEN.match(lines[at])) + 1, lines[first]
    else:
        at, model = block.line, INDENT
    return at, model[: len(model) - len(model.lstrip())]


def _ranked(
    decision: Decision, sense: str, tests: Sequence[Decision], data: Sequence[Decision]
) -> list[Condition]:
    """Ties keep the order of `candidates`. Any change that is no fix counts as a risk."""

    def harm(condition: Condition) -> tuple[int, ...]:
        holds = predicate(condition, {})
        changed = [one for one in data if one.sense != sense and holds(one.occurrence)]
        fixed = sum(sense in one.record.senses for one in changed)
        broken = sum(one.sense in one.record.senses and sense not in one.record.senses for one in changed)
        failing = sum(sense != one.sense == one.record.senses[0] and holds(one.occurrence) for one in tests)
        return failing, broken, len(changed) - fixed, -fixed

    assert decision.rules
    return sorted(candidates(decision.occurrence, decision.rules.header.language), key=harm)


def _first_sense_target(decision: Decision, rules: RuleFile) -> Target:
    assert decision.verdict, "a file that knows a word has a block for it, or its first sense"
    word, sense = decision.word.lower(), decision.verdict.sense
    alike = [target for target, first in rules.first_senses.items() if first == sense]
    return min(alike, key=lambda target: (target.word.lower() != word, target.pos != decision.record.pos))


def _is_other(one: Decision, decision: Decision, below: Sequence[RuleFile]) -> bool:
    """Whether it is another occurrence that came to the same block or first sense, and perhaps went past."""
    if (one.record.text, one.record.start) == (decision.record.text, decision.record.start):
        return False
    if one.block is decision.block:
        return bool(one.block) or one.verdict == decision.verdict
    if (
        decision.block is None
        or decision.block.otherwise
        or target_of(one).word != decision.block.target.word
    ):
        return False
    went_past = any(one.rules is file for file in below) or (one.rules is decision.rules and not one.block)
    return went_past and decision.block.target.pos in (None, target_of(one).pos)


def _reaching(decisions: Iterable[Decision], above: Sequence[Rule]) -> list[Decision]:
    taken = set(map(id, above))
    return [one for one in decisions if not (one.verdict and id(one.verdict.statement) in taken)]


def _as_written(rule: Rule, rules: RuleFile) -> Rule | None:
    """The rule as it reads back from a file, which is what has to work."""
    target = Target("word")
    try:
        text = write(RuleFile(rules.header, blocks={target: Block(target, rules=(rule,))}))
        return replace(parse(text).blocks[target].rules[0], line=0)
    except RulewsdError:
        return None


def _again(decision: Decision, decider: Decider) -> Decision:
    verdict = decider.decide(decision.occurrence)
    return (
        replace(decision, sense=verdict.sense, verdict=verdict, block=decider.block) if verdict else decision
    )
