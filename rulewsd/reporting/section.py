"""All that a report says of one word."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from rulewsd.evaluation.scores import Outcome, SenseScore, WordScore
from rulewsd.learning.tree_file import WordTree
from rulewsd.reporting.blocks import CueCard, ListCard, ScoredBlock, Step
from rulewsd.reporting.charts import Chart, cut_short
from rulewsd.reporting.diagrams import NO_SENSE, BlockDiagrams, sense_colours
from rulewsd.reporting.history import History
from rulewsd.reporting.pictures import Picture
from rulewsd.reporting.subject import Measure, Subject, anchor_of
from rulewsd.rules import Size, Target, size_of


class SenseRow(NamedTuple):
    number: int  # from 1, for the page's ids and classes
    name: str
    description: str
    colour: str
    score: SenseScore | None


class Section:
    """One word of a report. `score` must come from the subject's own files, whose statements it names.

    What the overview needs is worked out at once. The rest is made by methods while the word's markup is
    written, so that a report on thousands of words does not hold it all.
    """

    def __init__(
        self, target: Target, subject: Subject, score: WordScore | None = None, history: History | None = None
    ) -> None:
        self.target, self.anchor, self.score, self.history = target, anchor_of(target), score, history
        self.drawn_as: Literal["svg", "outline", "nothing"] = "svg"  # a large report draws less
        self._subject, self._outcomes = subject, score.outcomes if score else ()
        self.layers: list[ScoredBlock] = []
        for depth, block in subject.blocks(target).items():
            first = 1 + sum(len(above.block.rules) for above in self.layers)
            self.layers.append(ScoredBlock(subject, depth, block, first, self._outcomes))
        self.has_rules = bool(self.layers or subject.first_sense(target))
        self.size = total_size(size_of(one.block, one.file.lists) for one in self.layers)
        self.provenance = next((one.block.learned for one in self.layers if one.block.learned), None)
        self.edited = any(one.edits.edited for one in self.layers)
        self.tests = [outcome for one in self.layers for outcome in one.tests()]
        self.senses, self.steps = self._senses(), self._steps()
        self.unchecked = any(step.unchecked for step in self.steps)

    @property
    def learned(self) -> Measure | None:
        """The accuracy that the rule file gives."""
        known, stale = self.provenance, self.edited or len(self.layers) > 1
        return Measure.of(known.score, stale, known.baseline) if known else None

    @property
    def scored(self) -> Measure | None:
        """The accuracy on the data."""
        score, basis = self.score, self._subject.basis
        return Measure(score.accuracy, basis, baseline=score.baseline) if score and basis else None

    @property
    def accuracy(self) -> Measure | None:
        """Of those two, the one that says more about new text."""
        return self.scored if self.scored and not self.scored.flatters else self.learned or self.scored

    @property
    def weakest(self) -> Step | None:
        """The weakest rule that has been wrong: on the data if there is any, so that it has sentences."""
        measures = ((step, step.scored if self.score else step.learned) for step in self.steps if step.number)
        faulty = (step for step, measure in measures if measure and measure.share.wrong)
        return max(faulty, key=lambda step: step.weakness, default=None)

    @property
    def nodes(self) -> int | None:
        """The size of the word's tree."""
        return next((len(tree.nodes) for tree in map(self._tree, self.layers) if tree), None)

    def forms(self) -> str:
        """What the word's FORMS statement says."""
        if not (self.layers and self._subject.text and (listed := self.layers[0].block.forms).forms):
            return ""
        return f"{'only the forms' if listed.only else 'forms include'} {', '.join(sorted(listed.forms))}"

    def lists(self) -> list[ListCard]:
        return list({card.name: card for one in self.layers for card in one.lists(self._tree(one))}.values())

    def cues(self) -> list[CueCard]:
        return [card for one in self.layers for card in one.cues()]

    def drawings(self) -> Iterator[tuple[str, Picture]]:
        """A heading and a picture for each block: of its tree or, with none, of its rules."""
        for one in self.layers if self.drawn_as != "nothing" else ():
            diagrams = BlockDiagrams(
                one.block, one.file.lists, one.first, one.link, self.senses, self._subject.mask
            )
            if (tree := one.tree()) and len(tree.nodes) > 1:
                yield "The tree that the rules came from", diagrams.tree(tree)
            elif one.block.rules:
                yield "The rules as a flow", diagrams.rules(last=one is self.layers[-1])

    def confusions(self) -> tuple[list[str], list[str | None], Counter[tuple[str, str | None]]]:
        """The labels that the data met, the answers (None for no answer), and how often each pair occurs."""
        counts = Counter((one.gold, one.decision.sense) for one in self._outcomes)
        met = [name for name, sense in self.senses.items() if sense.score]
        return met, [*met, None] if any(chosen is None for _, chosen in counts) else [*met], counts

    def chart(self) -> Chart | None:
        """Accuracy against size, for a word that one block decides alone."""
        if not self.score or len(self.layers) != 1:
            return None
        block, lists = self.layers[0].block, self.layers[0].file.lists
        if any(one.decision.block is not block for one in self._outcomes):
            return None
        points = cut_short(block, lists, self.score)
        return Chart(points, self.score.baseline) if len(points) > 1 else None

    def _tree(self, layer: ScoredBlock) -> WordTree | None:
        return None if self.drawn_as == "nothing" else layer.tree()

    def _senses(self) -> dict[str, SenseRow]:
        """The senses of the rules, and then any that only the data or the tests have."""
        blocks, subject = [one.block for one in self.layers], self._subject
        described = {s.name: s.description for one in reversed(blocks) for s in one.senses if s.description}
        scores = {one.sense: one for one in self.score.senses} if self.score else {}
        ruled = (name for block in blocks for name in block.sense_names())
        tested = (sense for one in self.tests for sense in (one.gold, one.decision.sense))
        colours = sense_colours(filter(None, [*ruled, subject.first_sense(self.target), *scores, *tested]))
        return {
            name: SenseRow(
                number, name, subject.mask.prose(described.get(name, "")), colour, scores.get(name)
            )
            for number, (name, colour) in enumerate(colours.items(), 1)
        }

    def _steps(self) -> list[Step]:
        """The steps of all layers, and one each for the sentences that were decided before or after them."""

        def plain_step(name: str, text: str, outcomes: Sequence[Outcome]) -> Step:
            return Step(f"{self.anchor}/{name}", [(text, [])], outcomes, self._subject.basis)

        steps = [step for one in self.layers for step in one.steps()]
        ruled = {id(one) for step in steps for one in step.outcomes}
        left = [one for one in self._outcomes if id(one) not in ruled]
        if defined := [one for one in left if one.decision.decided_by == "definition"]:
            text = "Where the document defines it as one of its senses, that definition decides."
            steps.insert(0, plain_step("definition", text, defined))
        left = [one for one in left if one.decision.decided_by != "definition"]
        if left or not (self.layers and self.layers[-1].block.otherwise):
            opening = "Otherwise it" if self.layers else "It has no rules, and"
            sense = self._subject.first_sense(self.target)
            ending = f"falls back on its first sense, {sense}" if sense else f"gets {NO_SENSE}"
            steps.append(plain_step("rest", f"{opening} {ending}.", left))
        return steps


def total_size(sizes: Iterable[Size]) -> Size:
    return Size(*map(sum, zip(Size(0, 0, 0, 0), *sizes, strict=True)))
