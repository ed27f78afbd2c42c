"""The markup that review serves: the report, whole and word by word, and the answers to what a user does."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from rulewsd.errors import Progress, RulewsdError
from rulewsd.evaluation.scores import score, target_of
from rulewsd.explanation.decisions import SHOWN_VALUES, Role, explain_decision, highlighted
from rulewsd.explanation.prose import say
from rulewsd.interpreter.decision import Decision
from rulewsd.reporting.diagrams import sense_colours
from rulewsd.reporting.overview import Overview, sections_of
from rulewsd.reporting.page import macros, render, render_page
from rulewsd.reporting.section import Section
from rulewsd.reporting.subject import Subject, anchor_of, basis_of
from rulewsd.reviewing.editor import rule_name, sets_in
from rulewsd.reviewing.labelling import Labelling
from rulewsd.reviewing.session import ReviewSession, record_key
from rulewsd.rules import KEYWORDS, Target
from rulewsd.suggesting.worksheet import cut_at_target


def marked_sentence(decision: Decision) -> list[tuple[str, Role]]:
    """A decision's sentence in parts. Only a rule's words are marked: those of the cues are noise."""
    tokens = explain_decision(decision).tokens if decision.decided_by == "rule" else ()
    return highlighted(decision.occurrence, tokens)


# What review's templates call.
FUNCTIONS: dict[str, Any] = {
    **{one.__name__: one for one in (anchor_of, record_key, rule_name, target_of, sets_in, sense_colours)},
    **{one.__name__: one for one in (cut_at_target, marked_sentence, explain_decision)},
    "say": partial(say, most=SHOWN_VALUES),
}


class Pages:
    """The report with review's controls. Senses cannot be renamed where a sense map names them."""

    def __init__(self, session: ReviewSession, labelling: Labelling, can_rename: bool) -> None:
        self._session = session
        self._context: dict[str, Any] = {"session": session, "labelling": labelling, "can_rename": can_rename}
        self._context.update(FUNCTIONS, extended=True, keywords=sorted(KEYWORDS))
        self._sections: dict[Target, Section] = {}
        self._version = self._page = ""

    def page(self, progress: Progress = lambda steps, total: None) -> str:
        """The whole page or, while the file has a mistake, the last good one, which will show it."""
        try:
            if (version := self._session.version()) != self._version:
                self._page, self._version = self._whole(progress), version
        except RulewsdError:
            if not self._page:
                raise
        return self._page

    def _whole(self, progress: Progress) -> str:
        now = self._session.current()
        scores = score(now.decide(now.labelled), [now.rules]).words
        subject = Subject([now.rules], basis_of(scores))
        sections = sections_of(subject, scores)
        self._sections = {section.target: section for section in sections}
        overview = Overview(subject, sections, self._session.data)
        return render_page(overview, progress, "review.html", "review-word.html", now=now, **self._context)

    def word(self, target: Target) -> dict[str, str]:
        """The word's section as it is now, and a page with only the overview's figures and the word's row."""
        now = self._session.current()
        own = [word for word in score(now.decisions(target), [now.rules]).words if word.target == target]
        others = [one.score for one in self._sections.values() if one.score and one.target != target]
        subject = Subject([now.rules], basis_of([*others, *own]))
        section = self._sections[target] = Section(target, subject, own[0] if own else None)
        overview = Overview(subject, list(self._sections.values()), self._session.data)
        return {
            "section": render("review-word.html", word=section, subject=subject, now=now, **self._context),
            "overview": render("report.html", page=overview, plain=[section], sections=(), packs=()),
        }

    def flatters(self, target: Target) -> bool:
        """Whether the word's rules were learned from any of its sentences."""
        return target in self._sections and self._sections[target].has_training_data


def parts() -> Any:
    """The macros that write what the server says of a draft, a sentence or the labels."""
    return macros("review-parts.html", **FUNCTIONS)


def choices(senses: Mapping[str, str], keys: Mapping[str, str]) -> list[dict[str, str | None]]:
    """What the page's script needs for each sense's button. Those with `keys` come first, in their order."""
    colours = sense_colours(senses)
    names = sorted(senses, key=lambda one: (one not in keys, keys.get(one, "")))
    return [{"name": n, "description": senses[n], "colour": colours[n], "key": keys.get(n)} for n in names]
