"""The text that `explain` prints: a word's block in plain words, or why an occurrence got its sense."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from wcwidth import ljust, width, wrap

from rulewsd.errors import counted
from rulewsd.explanation.decisions import SHOWN_VALUES, DecisionExplanation, facts
from rulewsd.explanation.prose import (
    Clause,
    in_quotes,
    ordered_values,
    outline,
    say,
    say_figure,
    say_lead,
    say_line,
    say_sense,
    written,
)
from rulewsd.interpreter.decision import Decision, deciding_statement, figure_behind
from rulewsd.rules import write_rule
from rulewsd.rules.edits import Edits, edits_in
from rulewsd.rules.model import (
    Block,
    Condition,
    CueList,
    Figure,
    Lists,
    Match,
    Otherwise,
    Provenance,
    Rule,
    RuleFile,
    Sense,
    Target,
    matches_in,
)

MOST_WORDS, MOST_CUES = 24, 5  # of a list and of a sense, unless shown in full
MARKS = {"plain": "{}", "target": "[{}]", "evidence": "*{}*"}
BORROWED = " (from word vectors)"
OWN = "your own"

Style = Literal["plain", "heading", "aside", "target", "evidence"]
# By sense and word: the examples of that sense that have the word, and all that have it.
Support = Mapping[str, Mapping[str, tuple[int, int]]]


@dataclass(frozen=True)
class Layout:
    """Writes lines of at most `width` columns.

    `paint` gives a piece of text its style. Colour only repeats what the characters say.
    """

    paint: Callable[[str, Style], str] = lambda text, _: text
    width: int = 100
    in_full: bool = True  # or else long lists of words, cues and sentences are cut short

    def wrapped(self, text: str, lead: str = "", style: Style = "plain") -> list[str]:
        """Lines that start with `lead`, or as much space. Chinese and Japanese break between characters."""
        lines = wrap(
            text,
            self.width,
            initial_indent=lead,
            subsequent_indent=" " * width(lead),
            line_break="unicode" if width(text) > len(text) else "ascii",
            break_long_words=False,
            break_on_hyphens=False,
        )
        return [self.paint(line, style) for line in lines]

    def sentence(self, opening: str, clauses: Sequence[Clause], lead: str) -> Iterator[str]:
        """A sentence with a line for each clause, and below it one for each of its hints."""
        indent = " " * len(lead)
        for number, (clause, hints) in enumerate(clauses, 1):
            ending = ":" if hints else "." if number == len(clauses) else ","
            yield from self.wrapped(f"{opening} {clause}{ending}", lead)
            for hint in hints:
                yield from self.wrapped(hint, f"{indent}  - ")
            opening, lead = "and", indent

    def heading(self, text: str) -> tuple[str, str]:
        return "", self.paint(text, "heading")

    def aside(self, *notes: str) -> str:
        """Notes in brackets, to end a line with."""
        return f"  {self.paint(f'({_listed(notes)})', 'aside')}" if any(notes) else ""

    def notes(self, indent: str, *notes: str) -> list[str]:
        """Notes on a line of their own."""
        return self.wrapped(_listed(notes), indent, "aside")


def _listed(notes: Sequence[str]) -> str:
    return "; ".join(filter(None, notes))


def word_lines(
    rules: RuleFile, target: Target, layout: Layout, most: int | None, support: Support | None
) -> Iterator[str]:
    """What a file says of a word, with at most `most` values of each set.

    Given the `support`, each listed word shows its own, and the rules' sets are listed too.
    """
    block = rules.blocks.get(target)
    yield layout.paint(str(target), "heading") + layout.aside(
        say_line(block.line if block else 0, rules.path)
    )
    if block:
        lists, changes = block.scope(rules.lists), edits_in(rules, target)
        yield from _BlockSummary(block, lists, changes, layout, most, support).lines()
    else:
        said = f"It has no rules, and falls back on its first sense, {rules.first_senses[target]}."
        yield from ("", *layout.wrapped(said))


@dataclass(frozen=True)
class _BlockSummary:
    """Writes a block part by part, in the order of the rule file."""

    block: Block
    lists: Lists  # that the block can name
    edits: Edits
    layout: Layout
    most: int | None
    support: Support | None

    def lines(self) -> Iterator[str]:
        block, layout = self.block, self.layout
        if block.learned:
            yield from layout.wrapped(_origin(block.learned, self.edits.edited))
        lead = "Only these forms: " if block.forms.only else "Forms: "
        yield from layout.wrapped(", ".join(sorted(block.forms.forms)), lead)
        yield from self._senses()
        yield from self._rules()
        yield from ("", *self._otherwise())
        for listed in block.cue_lists:
            yield from self._cues(listed)
        yield from self._word_lists()

    def _senses(self) -> Iterator[str]:
        layout, names = self.layout, self.block.sense_names()
        described = {sense.name: sense.description for sense in self.block.senses}
        yield from layout.heading("Senses") if names else ()
        column = max(map(width, names), default=0)
        for name in names:
            lines = layout.wrapped(described.get(name, ""), f"  {ljust(name, column)}  ")
            yield from lines or layout.wrapped(name, "  ")

    def _rules(self) -> Iterator[str]:
        if self.block.rules:
            yield from self.layout.heading("Rules: the first that matches decides")
        for number, rule in enumerate(self.block.rules, 1):
            lead = f"{number:>4}. "
            clauses = outline(rule.condition, self.lists, self._most_values(rule.condition))
            yield from self.layout.sentence(f"{say_sense(rule.sense)}, if", clauses, lead)
            yield from self._notes(rule, " " * len(lead))

    def _otherwise(self) -> list[str]:
        if not (otherwise := self.block.otherwise):
            return self.layout.wrapped("Otherwise this file gives it no sense.")
        if otherwise.cues:
            said = "the cues decide: each word found scores, and the sense with the most points wins. "
            said += f"The default is {say_sense(otherwise.sense)}."
        else:
            said = f"it falls back on the default, {say_sense(otherwise.sense)}."
        said = f"Otherwise {said}" if self.block.rules else _capitalised(said)
        return self.layout.wrapped(said) + self._notes(otherwise, "")

    def _notes(self, statement: Rule | Otherwise, indent: str) -> list[str]:
        figure, is_own = _figure_note(statement, statement.figure, self.edits), self.edits.is_own(statement)
        return self.layout.notes(indent, say_line(statement.line), figure, OWN * is_own)

    def _cues(self, listed: CueList) -> Iterator[str]:
        """A sense's cues, the strongest first. A person's own are never left out."""
        layout, hidden = self.layout, 0
        yield from layout.heading(f"Cues for {listed.sense}")
        for at, cue in enumerate(sorted(listed.cues, key=lambda cue: -cue.points)):
            is_own = self.edits.is_own(cue, listed.sense)
            if layout.in_full or at < MOST_CUES or is_own:
                clause = say(cue.condition, self.lists, self._most_values(cue.condition))
                source = f" ({OWN})" if is_own else BORROWED * cue.borrowed
                yield from layout.wrapped(clause + source, f"{cue.points:>+5} ")
            else:
                hidden += 1
        if hidden:
            yield from layout.notes(" " * 6, f"and {counted(hidden, 'more line')}")

    def _most_values(self, condition: Condition | None) -> int | None:
        """How many values to spell out: none of a list, since its words follow the rules."""
        return 0 if any(match.list_name for match in matches_in(condition)) else self.most

    def _word_lists(self) -> Iterator[str]:
        """The sets that have support, and then the lists."""
        shown: dict[Match, tuple[str, int, str | None]] = {}  # with a title, a line and a sense
        for number, rule in enumerate(self.block.rules, 1):
            for match in matches_in(rule.condition):
                if sense := self._learned_for(match.values, rule.sense):
                    shown.setdefault(match, (f"rule {number}, {match.feature.name}", rule.line, sense))
        named = {match.list_name: match for match in self.block.matches() if match.list_name}
        for one in sorted((self.lists[name] for name in named), key=lambda one: one.line):
            shown[named[one.name]] = one.name, one.line, self._learned_for(one.values)
        yield from self.layout.heading("Lists") if shown else ()
        if any(sense for *_, sense in shown.values()):
            key = "7/9 means that 9 examples have the word, and 7 of those have the sense."
            yield from self.layout.notes("  ", key)
        for match, (title, line, sense) in shown.items():
            yield from self._word_list(match, title, line, sense)

    def _learned_for(self, values: frozenset[str], likeliest: str = "") -> str | None:
        """The sense that has support for the most of these values."""
        shared = {sense: len(values & own.keys()) for sense, own in (self.support or {}).items()}
        best = max(shared, key=lambda sense: (shared[sense], sense == likeliest), default=None)
        return best if best and shared[best] else None

    def _word_list(self, match: Match, title: str, line: int, sense: str | None) -> Iterator[str]:
        layout, words = self.layout, ordered_values(match, self.lists)
        size = counted(len(words), "word")
        yield f"  {title}{layout.aside(say_line(line), size, f'for {sense}' if sense else '')}"
        borrowed = self.lists[match.list_name].borrowed if match.list_name else ()
        counts = self.support[sense] if self.support and sense else {}
        for is_borrowed in (False, True):
            shown = [_listed_word(one, counts.get(one)) for one in words if (one in borrowed) == is_borrowed]
            if len(shown) > MOST_WORDS and not layout.in_full and self.support is None:
                shown[MOST_WORDS:] = [f"and {len(shown) - MOST_WORDS} more"]
            if shown:
                yield from layout.wrapped(", ".join(shown) + BORROWED * is_borrowed, " " * 6)


def _listed_word(word: str, support: tuple[int, int] | None) -> str:
    shown = written(word) if any(map(str.isalnum, word)) else in_quotes(word)
    return f"{shown} {support[0]}/{support[1]}" if support else shown


def _origin(learned: Provenance, edited: bool) -> str:
    """What a block was learned from, and how well it did."""
    sources = [counted(learned.examples, "example")] if learned.examples or not learned.unlabelled else []
    sources += [counted(learned.unlabelled, "unlabelled occurrence")] * bool(learned.unlabelled)
    said = f"Learned from {' and '.join(sources)}{', and edited since' if edited else ''}."
    if not ((score := learned.score) and score.total):
        return said
    subject, basis = "As learned, it" if edited else "It", "held-out" if score.held_out else "training"
    said += f" {subject} was right on {score.right / score.total:.1%} of {score.total:,} {basis} cases"
    if (baseline := learned.baseline) and baseline.total:
        said += f"; the most frequent sense, on {baseline.right / baseline.total:.1%}"
    return f"{said}."


def decision_lines(explained: DecisionExplanation, layout: Layout) -> Iterator[str]:
    """The sentence with its evidence marked, the sense, the reason, and any cues that scored."""
    decision, verdict = explained.decision, explained.decision.verdict
    marked = (layout.paint(MARKS[role].format(text), role) for text, role in explained.segments())
    yield " ".join("".join(marked).split())
    yield from layout.heading(_outcome(decision))
    if explained.finding and verdict and isinstance(verdict.statement, Rule):
        found = facts(explained.finding, explained.lists)
        has_hints = any(hints for _, hints in found)
        yield from layout.sentence("because", found if has_hints else [(explained.reason, [])], "  ")
        yield from layout.wrapped(write_rule(verdict.statement), "  ")
    elif decision.decided_by == "definition":
        yield from layout.wrapped(f"because {explained.reason}.", "  ")
    elif verdict and verdict.decided_by == "cues":
        yield from layout.wrapped(f"because no rule matched, and on the cues {say_lead(verdict.lead)}.", "  ")
    else:
        yield from layout.wrapped(f"{_capitalised(explained.reason)}.", "  ")
    yield from layout.notes("  ", *_source(decision))
    yield from [""] if explained.totals else ()
    for sense, points, scores in explained.totals:
        yield from layout.wrapped(f"{say_sense(sense)}: {counted(points, 'point')}", "  ", "heading")
        for cue, condition, _ in scores:
            clause = say(condition, explained.lists, SHOWN_VALUES) + BORROWED * cue.borrowed
            *lines, last = layout.wrapped(clause, f"{cue.points:>+7} ")
            yield from (*lines, last + layout.aside(say_line(cue.line)))


def _outcome(decision: Decision) -> str:
    word = decision.block.target if decision.block else decision.word
    if decision.sense is None:
        return f"{word} gets no sense"
    description = decision.description
    return f"{word} means {decision.sense}{f' ({description})' if description else ''}"


def _source(decision: Decision) -> Iterator[str]:
    """Where the deciding statement stands, and how it has fared."""
    rules, block, verdict = decision.rules, decision.block, decision.verdict
    yield say_line(decision.line or (block.line if block else 0), decision.file)
    if rules and block and verdict and not isinstance(statement := deciding_statement(verdict, block), Sense):
        figure, changes = figure_behind(verdict, block), edits_in(rules, block.target)
        lead = "with such a lead, " if figure and figure is not statement.figure else ""
        yield lead + _figure_note(statement, figure, changes)
        if (reliability := decision.reliability) is not None:
            yield f"reliability {reliability:.2f}"
        yield OWN * changes.is_own(statement)


def _figure_note(statement: Rule | Otherwise, figure: Figure | None, changes: Edits) -> str:
    """A figure that rests on the statement, with a warning if it has gone stale."""
    if isinstance(statement, Rule) and statement.unchecked:
        return "unchecked: there were no labels to try it on"
    return say_figure(figure) + ", before an edit" * (bool(figure) and changes.is_stale(statement))


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
