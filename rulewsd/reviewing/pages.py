"""The markup that review serves: the report, whole and word by word, and the answers to what a user does."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from rulewsd.corpus import Record
from rulewsd.corpus.labels import CHOSEN, CORRECTS, RANDOM
from rulewsd.editing.advice import Advice, reasons
from rulewsd.errors import RulewsdError
from rulewsd.evaluation.changes import KINDS, SIGNIFICANT, Change, Changes
from rulewsd.evaluation.result import overlaps
from rulewsd.evaluation.scores import score, target_of
from rulewsd.explanation.decisions import SHOWN_VALUES, explain_decision, segments
from rulewsd.explanation.prose import say
from rulewsd.interpreter.decision import Decision
from rulewsd.reporting.diagrams import sense_colours
from rulewsd.reporting.overview import Overview, sections_of
from rulewsd.reporting.page import Progress, macros, render, render_page
from rulewsd.reporting.section import Section
from rulewsd.reporting.subject import Subject, anchor_of, basis_of
from rulewsd.reviewing.editor import DraftEffect, name_of, sets_in
from rulewsd.reviewing.labelling import Labelling
from rulewsd.reviewing.session import ReviewSession, key_of
from rulewsd.rules import KEYWORDS, Target
from rulewsd.suggesting.worksheet import cut

MOST_CHANGES = 30  # sentences of each kind
MOST_OBJECTIONS = 2  # rules that failed


class Pages:
    """The report with review's controls. Senses cannot be renamed where a sense map names them."""

    def __init__(self, session: ReviewSession, labelling: Labelling, can_rename: bool) -> None:
        self._session = session
        self._context: dict[str, Any] = {"session": session, "labelling": labelling, "can_rename": can_rename}
        self._context.update(
            extended=True, keywords=sorted(KEYWORDS), key_of=key_of, name_of=name_of, sets_in=sets_in
        )
        self._sections: dict[Target, Section] = {}
        self._flatters: dict[Target, bool] = {}  # it is asked at every key
        self._version = self._page = ""

    def page(self, progress: Progress = lambda steps, total: None) -> str:
        """While the file has a mistake, this is the last good page, which will show the mistake."""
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
        self._sections, self._flatters = {section.target: section for section in sections}, {}
        overview = Overview(subject, sections, self._session.data)
        return render_page(overview, progress, "review.html", "review-word.html", now=now, **self._context)

    def word(self, target: Target) -> dict[str, str]:
        """The word's section as it is now, and a page with only the overview's figures and the word's row."""
        now = self._session.current()
        own = [word for word in score(now.decisions(target), [now.rules]).words if word.target == target]
        others = [one.score for one in self._sections.values() if one.score and one.target != target]
        subject = Subject([now.rules], basis_of([*others, *own]))
        section = self._sections[target] = Section(target, subject, own[0] if own else None)
        self._flatters.pop(target, None)
        overview = Overview(subject, list(self._sections.values()), self._session.data)
        return {
            "section": render("review-word.html", word=section, subject=subject, now=now, **self._context),
            "overview": render("report.html", page=overview, plain=[section], sections=(), packs=()),
        }

    def flatters(self, target: Target) -> bool:
        """Whether the word's rules were learned from any of its sentences."""
        if target not in self._flatters:
            own = self._sections[target].score if target in self._sections else None
            self._flatters[target] = bool(own and overlaps([own]))
        return self._flatters[target]


def parts() -> Any:
    """The macros that write what the server says."""
    return macros("review-parts.html")


def effect(found: DraftEffect, flatters: bool) -> dict[str, str]:
    """A draft's `effect` in full, and its `gain` in brief. It `flatters` on the training data."""
    is_sure, groups = found.changes.p_value < SIGNIFICANT, _grouped(found.changes)
    return {"effect": parts().effect(found, is_sure, flatters, groups), "gain": parts().gain(found.changes)}


def why(decision: Decision, advice: Advice | None, has_others: bool) -> str:
    """What decided and, with `advice`, what would fix it."""
    block, lists, fixes = decision.block, decision.rules.lists if decision.rules else {}, ""
    said = partial(say, lists=block.scope(lists) if block else lists, most=SHOWN_VALUES)
    if advice:
        proposals = [(one, _grouped(one.tests), _grouped(one.effect)) for one in advice.proposals]
        fixes = parts().fixes(advice, reasons(advice.objections, MOST_OBJECTIONS), proposals)
    colours = sense_colours(block.sense_names() if block else [])
    return str(parts().why(explain_decision(decision), colours, said, fixes, has_others))


def choices(senses: Mapping[str, str], keys: Mapping[str, str]) -> list[dict[str, str | None]]:
    """What the page's script needs for each sense's button. Those with `keys` come first, in their order."""
    colours, names = (
        sense_colours(senses),
        sorted(senses, key=lambda one: (one not in keys, keys.get(one, ""))),
    )
    return [{"name": n, "description": senses[n], "colour": colours[n], "key": keys.get(n)} for n in names]


def answers(target: Target, records: Sequence[Record], most: int, senses: Mapping[str, str]) -> str:
    """The first `most` of these labels and corrections, each with a button to change it."""
    rows = [
        (key_of(one), cut(one), one.senses, one.fields.get(CORRECTS), one.fields.get(CHOSEN) == RANDOM)
        for one in records[:most]
    ]
    return str(parts().answers(anchor_of(target), rows, len(records), sense_colours(senses)))


def _grouped(changes: Changes) -> list[tuple[str, int, list[Any]]]:
    """Each kind with its count, and some of its changes with their sentences; the broken come first."""
    groups = []
    for kind in sorted(KINDS, key=lambda kind: kind != "broken"):
        if own := [change for change in changes.changes if change.kind == kind]:
            groups.append((str(kind), len(own), list(map(_shown, own[:MOST_CHANGES]))))
    return groups


def _shown(change: Change) -> tuple[Change, object, str, str]:
    """A change with its sentence, anchor and key. Only a rule's words are marked: a cue's are noise."""
    decision = change.decision
    tokens = explain_decision(decision).tokens if decision.decided_by == "rule" else ()
    return (
        change,
        segments(decision.occurrence, tokens),
        anchor_of(target_of(decision)),
        key_of(decision.record),
    )
