"""What a report is about, and what each of its figures was measured on."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import quote

from rulewsd.errors import error
from rulewsd.evaluation.result import overlaps, trained_on
from rulewsd.evaluation.scores import Share, WordScore, total
from rulewsd.files import PathLike
from rulewsd.interpreter.engine import Engine
from rulewsd.learning.tree_file import WordTree, load_trees
from rulewsd.reporting.masking import NO_MASK, TextMask
from rulewsd.rules import Figure, RuleFile, Target

# `mixed` data is partly the training data. Of mere `data`, nothing tells whether the rules were made from it.
Basis = Literal["held-out", "training", "mixed", "data"]

MOST_SENTENCES = 200  # of one rule, with the same label and the same answer


class Measure(NamedTuple):
    """A share of right answers, and what it was measured on. A stale one was measured before an edit."""

    share: Share
    basis: Basis
    stale: bool = False
    baseline: Share | None = None  # of the most frequent sense, on the same cases

    @property
    def flatters(self) -> bool:
        return self.basis in ("training", "mixed")

    @classmethod
    def of(cls, figure: Figure | None, stale: bool, baseline: Figure | None = None) -> "Measure | None":
        """The measure that a rule file gives in its figures, unless they count no cases."""
        if not (figure and figure.total):
            return None
        basis: Basis = "held-out" if figure.held_out else "training"
        return cls(total([figure]), basis, stale, total([baseline]) if baseline and baseline.total else None)


class Subject:
    """Layered rule files, and how to show them. A file's `depth` is its place among them, from 0.

    `basis` is that of the data, and None without any. `trees` replace those that are kept beside the files.
    `old` is an earlier version, to compare with.
    """

    def __init__(
        self,
        files: Sequence[RuleFile],
        basis: Basis | None = None,
        *,
        trees: Mapping[Target, WordTree] | None = None,
        mask: TextMask = NO_MASK,
        most_sentences: int | None = MOST_SENTENCES,
        old: RuleFile | None = None,
    ) -> None:
        self.files, self.basis, self.old = files, basis, old
        self.mask, self.most_sentences = mask, most_sentences
        self.text = not mask.hides  # whether the page shows sentences, comments and cues
        self.engine_from = cache(lambda depth: Engine(files[depth:]))
        self.trees_at = cache(lambda depth: load_trees(files[depth]) if trees is None else trees)


def basis_of(words: Sequence[WordScore]) -> Basis | None:
    """What the scored data is to the rules, going by the sample of its examples that a learned file keeps.

    That sample can prove an overlap, but not that there is none.
    """
    if not overlaps(words):
        return "data" if words else None
    return "training" if trained_on(words) else "mixed"


def check_page_name(output: PathLike | None, rules: PathLike | None = None) -> None:
    """Refuses a name that is not a web page's: `-o` names the rule file in `learn`, so a slip is easy."""
    if output is not None and Path(output).suffix.lower() not in (".html", ".htm"):
        raise error("this is no name for a web page", "end the report's name in .html", file=output)
    if output is not None and rules is not None and Path(output).resolve() == Path(rules).resolve():
        raise error("the report would replace the rules", "give -o a name that ends in .rules", file=output)


def anchor_of(target: Target) -> str:
    """The id of a word's section. The ids within it go on from there with a slash."""
    return "w-" + ",".join(quote(part, safe="") for part in target if part)
