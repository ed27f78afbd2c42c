"""What the page's editor asks about a draft: its effect on the data, its rules' places, and saving it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from rulewsd.corpus import Record
from rulewsd.editing.advice import Advice, advise
from rulewsd.editing.proposals import apply
from rulewsd.editing.testing import run_tests
from rulewsd.errors import Diagnostic, RulewsdError, error
from rulewsd.evaluation.changes import Changes, compare, redecide
from rulewsd.evaluation.renaming import with_renamed_labels
from rulewsd.explanation.lookup import decisions_on
from rulewsd.files import write_atomically
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.tagger import Tagger
from rulewsd.relearning.differences import counterparts, differences
from rulewsd.relearning.merge import Merged, Side, merge_texts
from rulewsd.reviewing.session import ReviewSession, RuleText
from rulewsd.rules import Block, Otherwise, Rule, RuleFile, Target, check_rules, matches_in
from rulewsd.rules.writer import write_condition, write_word

MOST_UNLABELLED = 1_000  # occurrences that a draft is tried on


class Conflict(Exception):
    """The block in the saved file is no longer the one that a draft started from."""


def rule_name(statement: Rule | Otherwise) -> str:
    """The name by which the page refers to a rule. Unlike its number, it holds while other rules change."""
    return f"{write_condition(statement.condition)} {statement.sense}" if isinstance(statement, Rule) else ""


def sets_in(statement: Rule | Otherwise) -> dict[str, tuple[int, list[str]]]:
    """The sets of words that stand in a rule: by heading, each with its index among the matches."""
    sets: dict[str, tuple[int, list[str]]] = {}
    for index, match in enumerate(matches_in(statement.condition) if isinstance(statement, Rule) else ()):
        if not match.list_name:
            heading = write_condition(replace(match, values=frozenset(), list_name="\N{HORIZONTAL ELLIPSIS}"))
            sets[f"{heading} ({index + 1})" if heading in sets else heading] = index, sorted(match.values)
    return sets


class Draft:
    """A word's block as someone has typed it, and the `base` that they started from."""

    def __init__(self, session: ReviewSession, target: Target, base: str, text: str) -> None:
        self._session, self.target, self.base, self.text = session, target, base, text
        self.is_edited = text.rstrip() != base.rstrip()

    @cached_property
    def saved(self) -> RuleText:
        return self._session.rule_text()

    @cached_property
    def _file(self) -> RuleText:
        """The rule file with the draft in it. Raises its mistakes, or a `Conflict`."""
        is_outdated = self.saved.block(self.target) != self.base
        if is_outdated and not self.is_edited:
            raise Conflict(self)
        target, drafted = self.target, self.saved.with_block(self.target, self.text)
        if drafted.mistakes:
            raise RulewsdError(*drafted.mistakes)
        # A change to anything but the one block would be saved unseen.
        if not drafted.span(target) or _statements(drafted.block(target)) != _statements(self.text):
            remedy = (
                f"start with `{write_word(target)}`; other words are added and deleted in the file itself"
            )
            message = f"only the block of `{target}` is edited here"
            raise error(message, remedy, file=drafted.path, line=self.saved.span(target).start + 1)
        if is_outdated:
            raise Conflict(self)
        return drafted

    def save(self) -> str:
        """Writes the draft, and gives the block as it now stands."""
        drafted = self._file
        if self._session.rule_text() is not self.saved:  # saved elsewhere while this was parsed
            return Draft(self._session, self.target, self.base, self.text).save()
        write_atomically(drafted.path, drafted.text)
        return drafted.block(self.target)

    def effect(self, unlabelled: Sequence[Record] = ()) -> Changes:
        """The draft's effect on the word's labelled records or, if it has none, on the `unlabelled` ones."""
        rules, old = self._file.rules(), []
        if not self.saved.mistakes:  # a draft that mends them has nothing to be compared with
            now = self._session.current()
            old = [one for one in now.decisions(self.target) if one.record.gold]
            old = old or now.decide(unlabelled[:MOST_UNLABELLED])
        return compare(with_renamed_labels(old), with_renamed_labels(redecide(old, [rules])))

    def doubts(self) -> list[Diagnostic]:
        """The checker's doubts about the block, and its failed tests."""
        rules, lines = self._file.rules(), self._file.span(self.target)
        blocks = {self.target: rules.blocks[self.target]}
        alone = RuleFile(rules.header, rules.lists, blocks, path=rules.path, text=rules.text)
        own = (one for one in check_rules(alone) if one.line - 1 in lines)
        # The page measures a stale figure anew.
        found = [one for one in own if not one.source[one.column - 1 :].startswith("# right")]
        return found + run_tests([alone])[1]

    def own_edits(self) -> list[str]:
        """What the draft changes in the saved block."""
        return self._edits(self.saved, self._file)

    def their_edits(self) -> list[str]:
        """What was changed in the file since the draft was started."""
        return self._edits(self.saved.with_block(self.target, self.base), self.saved)

    def merged(self, prefer: Side) -> Merged:
        """Both sides' edits together, and their clashes, in which `prefer` wins."""
        return merge_texts(self.base, self.text, self.saved.block(self.target), self.saved.readable, prefer)

    def _edits(self, old: RuleText, new: RuleText) -> list[str]:
        """Each statement of the block that differs, after its sign. Figures and comments do not count."""
        blocks = (one.readable.blocks.get(self.target, Block(self.target)) for one in (old, new))
        return [line for one in differences(*blocks) for line in str(one).split("\n")]

    def _statement(self, name: str) -> Rule | Otherwise:
        """The draft's rule of which this is the `rule_name`, or the one that it has been changed into."""
        block = self._file.rules().blocks[self.target]
        for statement in block.deciding():
            if rule_name(statement) == name:
                return statement
        saved = self.saved.readable.blocks.get(self.target, block).rules
        for old, new in counterparts(saved, block.rules).items():
            if rule_name(saved[old]) == name:
                return block.rules[new]
        raise error("that rule has been changed or removed", "find it in the editor, or revert")

    def locate(self, name: str) -> range:
        """The lines of the draft that hold a rule, counted from 0."""
        statement, first = self._statement(name), self.saved.span(self.target).start
        return range(statement.line - first - 1, statement.end - first)

    def place_of_set(self, name: str, heading: str) -> tuple[int, int]:
        """Where the set with this heading stands in a rule of the draft, as `text_edits` takes it."""
        statement = self._statement(name)
        if heading not in (sets := sets_in(statement)):
            raise error("the rule no longer has those words", "find it in the editor, or revert")
        return statement.line, sets[heading][0]

    def changed(self, change: Callable[[str], str]) -> str:
        """The draft's text after a change to the text of the whole file."""
        return RuleText(self.saved.path, change(self._file.text)).block(self.target)

    def decide(self, sentence: str | Record) -> list[Decision]:
        """What the draft says of a record, or of the word in a typed sentence."""
        if isinstance(sentence, Record):
            return with_renamed_labels(self._file.engine.tag_records([sentence]))
        return decisions_on(self.target.word, sentence, Tagger(self._file.rules()))

    def advise(self, decision: Decision, sense: str) -> tuple[Advice, list[str]]:
        """Why a decision of the draft's is not this sense, and the draft's text with each proposed fix."""
        if decision.block is None or decision.block.target != self.target:
            other = decision.block.target if decision.block else decision.word
            raise error(f"the block of `{self.target}` is not asked here", f"it is a matter for `{other}`")
        engine, saved = self._file.engine, self._session.current().decisions(self.target)
        advice = advise(decision, sense, engine, with_renamed_labels(redecide(saved, engine.files)))
        texts = [(one, self.changed(partial(apply, one))) for one in advice.proposals]
        # A change to a shared list leaves the block as it is, and cannot be saved here.
        own = [(one, text) for one, text in texts if text.strip() != self.text.strip()]
        return replace(advice, proposals=tuple(one for one, _ in own)), [text for _, text in own]


def _statements(block: str) -> list[str]:
    return [line for line in map(str.strip, block.splitlines()) if line and not line.startswith("#")]
