"""`explain`: a word's rules in plain words, or why they gave a sentence its sense."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, Unpack

from rulewsd.api.guard import protects_inputs
from rulewsd.corpus import ReadOptions
from rulewsd.errors import Diagnostic, Notify, error, warn
from rulewsd.explanation.decisions import DecisionExplanation, explain_decision
from rulewsd.explanation.lookup import candidates_of, decisions_on
from rulewsd.explanation.summary import Layout, Support, decision_lines, word_lines
from rulewsd.files import DEFAULT_RULES, PathLike
from rulewsd.interpreter.tagger import Rules, Tagger
from rulewsd.rules.model import RuleFile, Target, matches_in

if TYPE_CHECKING:
    from rulewsd.corpus import Sources
    from rulewsd.editing.advice import Advice
    from rulewsd.reporting.pictures import Picture


@dataclass(frozen=True)
class Explanation:
    """The word's blocks in plain words or, for a text, the decision on each occurrence. Print it."""

    places: tuple[tuple[RuleFile, Target], ...] = field(repr=False, compare=False)
    decisions: tuple[DecisionExplanation, ...] = ()
    advice: tuple["Advice", ...] = ()  # for each decision, where another sense was asked about
    support: Mapping[int, Support] = field(default_factory=dict, repr=False)  # by place, if asked for
    most: int | None = None  # values of a set

    def picture(self, *, tree: bool = False) -> "Picture":
        """The word's rules as a flow, or the tree that they were learned from."""
        from rulewsd.reporting.diagrams import word_picture

        return word_picture(self.places, tree=tree)

    def lines(self, layout: Layout) -> Iterator[str]:
        parts: list[Iterable[str]] = []
        for one, advice in zip_longest(self.decisions, self.advice):
            parts.append(chain(decision_lines(one, layout), advice.lines(layout) if advice else ()))
        if not self.decisions:
            for at, (rules, target) in enumerate(self.places):
                parts.append(word_lines(rules, target, layout, self.most, self.support.get(at)))
        for number, part in enumerate(parts):
            yield from ("", "", *part) if number else part

    def __str__(self) -> str:
        return "\n".join(self.lines(Layout()))

    def _repr_html_(self) -> str:
        from rulewsd.reporting.page import notebook_cell

        text = "\n".join(self.lines(Layout(in_full=False)))
        return notebook_cell(text, [] if self.decisions else [self.picture()])


@protects_inputs("draw")
def explain(
    word: str,
    text: str | None = None,
    *,
    rules: Rules | Tagger = DEFAULT_RULES,
    most: int | None = None,
    draw: PathLike | None = None,
    tree: bool = False,
    why_not: str | None = None,
    data: "Sources | None" = None,
    support: bool = False,
    notify: Notify = warn,
    **reading: Unpack[ReadOptions],
) -> Explanation:
    """Explain a word's rules, or how they decide each of its occurrences in `text`, or the one `[marked]`.

    `most` is how many values of a set a summary spells out. `why_not` names a sense: the explanation then
    says what stood in its way, and proposes a rule, which is tried on any `data`. `draw` names a file for
    a picture of the rules, or of the `tree`. With `support`, each listed word shows how many examples it has.
    """
    if why_not is not None and text is None:
        raise error("--why-not needs a sentence", 'add --text "a sentence with the word"')
    if data is not None and why_not is None:
        raise error("--data is only for trying a proposed rule", "add --why-not SENSE, or leave --data out")
    if tree and draw is None:
        raise error("--tree chooses what to draw", "add --draw tree.svg")
    if support and text is not None:
        raise error("--support shows a word's lists, and not a sentence", "leave out --support or --text")
    tagger = rules if isinstance(rules, Tagger) else Tagger(rules)
    named = dict.fromkeys((one.layer, one.target) for one in candidates_of(word, tagger.engine))
    places = tuple((tagger.engine.files[layer], target) for layer, target in named)
    decisions = [] if text is None else decisions_on(word, text, tagger)
    advice = []
    if why_not is not None:
        from rulewsd.api.data import decisions_in
        from rulewsd.editing.advice import advise

        words = {one.word for one in decisions}
        others = None if data is None else decisions_in(data, words, tagger.engine, notify, **reading)
        advice = [advise(one, why_not, tagger.engine, others) for one in decisions]
    counts = {at: _support(*place) for at, place in enumerate(places) if support}
    if support and not any(counts.values()):
        remedy = "`learn` writes it into the trees file beside the rules"
        notify([Diagnostic(f"no support is known for `{word}`", remedy, severity="note")])
    explanation = Explanation(places, tuple(map(explain_decision, decisions)), tuple(advice), counts, most)
    if draw is not None:
        explanation.picture(tree=tree).save(draw)
    return explanation


def _support(rules: RuleFile, target: Target) -> Support:
    """The support in the trees file, if it tells of any word that the rules ask for."""
    from rulewsd.learning.tree_file import load_trees

    if not (target in rules.blocks and (tree := load_trees(rules).get(target))):
        return {}
    block = rules.blocks[target]
    matches = (match for rule in block.rules for match in matches_in(rule.condition))
    asked = {value for match in matches for value in match.values_in(block.scope(rules.lists))}
    return tree.support if any(asked & own.keys() for own in tree.support.values()) else {}
