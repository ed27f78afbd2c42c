"""The page's requests. None names a file: they can reach only those that the command was given."""

from collections.abc import Callable
from threading import Lock
from typing import Any
from urllib.parse import unquote

from flask import Flask, abort, request

from rulewsd.corpus.labels import DOUBT, RANDOM, is_correction, place_of
from rulewsd.editing.text_edits import add_word, remove_word
from rulewsd.errors import Diagnostic, RulewsdError, error
from rulewsd.reviewing.editor import Conflict, Draft
from rulewsd.reviewing.labelling import Labelling
from rulewsd.reviewing.pages import Pages, choices, parts
from rulewsd.reviewing.session import ReviewSession, record_key
from rulewsd.rules import Target
from rulewsd.suggesting.worksheet import cut_at_target, excerpt_of

LAST_ANSWER_WORDS = 5  # on each side of the target

Reply = dict[str, Any]
# Prepares to learn a word again: it gives what to tell the user, and a job that returns its warnings.
Retrain = Callable[[Target], tuple[str, Callable[[], list[Diagnostic]]]]


class Views:
    """Answers each request by the method of its name. What a user can mend is `faults` or a `conflict`.

    One request uses the session at a time. Learning takes long, so it holds up only those that write rules.
    """

    def __init__(self, session: ReviewSession, labelling: Labelling, pages: Pages, retrain: Retrain) -> None:
        self.session, self.labelling, self.pages, self._retrain = session, labelling, pages, retrain
        self._reading, self._writing = Lock(), Lock()

    def app(self) -> Flask:
        app = Flask(__name__, static_folder=None)
        app.add_url_rule("/", "page", _holding(self._reading, self.pages.page))
        following = [self.section, self.state, self.open_tab, self.close_tab]
        editing = [self.block, self.trial, self.locate, self.change_list, self.why]
        labelling = [self.senses, self.sentence, self.answers, self.progress, self.suggest, self.label]
        views = {one.__name__: _holding(self._reading, one) for one in [*following, *editing, *labelling]}
        for view in (self.save, self.rename):
            views[view.__name__] = _holding(self._writing, _holding(self._reading, view))
        views["learn"] = _holding(self._writing, self.learn)
        for name, locked in views.items():
            app.add_url_rule(f"/{name}", name, locked, methods=["POST"])
        app.register_error_handler(RulewsdError, _faults)
        app.register_error_handler(Conflict, _conflict)
        return app

    def section(self) -> Reply:
        return self.pages.word(_target())

    def state(self) -> Reply:
        """The versions of the words that the page shows, if anything has changed since its own version."""
        version, now = self.session.version(), self.session.current()
        anchors = () if version == _field("version") else _texts("words")
        words = {one: self.session.word_version(now, _target(one)) for one in anchors}
        return {"version": version, "words": words}

    def open_tab(self) -> Reply:
        drafts = self.session.state.open_tab(_field("tab"))
        return {"drafts": [{"word": word, "name": str(_target(word)), **one} for word, one in drafts.items()]}

    def close_tab(self) -> Reply:
        self.session.state.close_tab(_field("tab"))
        return {}

    def _draft(self) -> Draft:
        return Draft(self.session, _target(), _field("base"), _field("text"))

    def block(self) -> Reply:
        saved, target = self.session.rule_text(), _target()
        if saved.mistakes and not saved.span(target):  # its WORD line may be what cannot be read
            raise RulewsdError(*saved.mistakes)
        return {"text": saved.block(target), "name": str(target)}

    def trial(self) -> Reply:
        """Keeps a draft, and tells what saving it would do. One with a mistake does not run."""
        draft, state = self._draft(), self.session.state
        kept = {"base": draft.base, "text": draft.text} if draft.is_edited else None
        state.keep_draft(_field("tab"), _field("word"), kept)
        answer: Reply = {"first": draft.saved.span(draft.target).start + 1, "runs": False}
        try:
            changes, remarks = draft.effect(self.labelling.found.get(draft.target, ())), draft.doubts()
            answer["effect"] = parts().effect(changes, draft.own_edits(), self.pages.flatters(draft.target))
            answer.update(runs=True, gain=parts().gain(changes))
        except RulewsdError as fault:
            remarks = list(fault.diagnostics)
        answer["marks"] = {one.line: one.severity for one in reversed(remarks)}
        if kept and not state.is_lasting:
            message = "the draft cannot be written beside the rules, so it lasts only while the review runs"
            remarks.append(Diagnostic(message, severity="warning"))
        return answer | {"remarks": parts().faults(remarks)}

    def save(self) -> Reply:
        text = self._draft().save()
        self.session.state.keep_draft(_field("tab"), _field("word"), None)
        return {"text": text}

    def locate(self) -> Reply:
        lines = self._draft().locate(_field("rule"))
        return {"start": lines.start, "stop": lines.stop}

    def change_list(self) -> Reply:
        change, word = (remove_word, _field("remove")) if _field("remove") else (add_word, _field("add"))
        draft = self._draft()
        place = _field("list") or draft.place_of_set(_field("rule"), _field("set"))
        return {"text": draft.changed(lambda text: change(text, draft.target, place, word))}

    def why(self) -> Reply:
        """Explains a typed `sentence` or a `record`. For a `sense` or a wrong record, it proposes fixes."""
        draft, key = self._draft(), _field("record")
        first, *others = draft.decide(self.labelling.record(key) if key else _field("sentence"))
        labels = first.record.senses
        wanted = _field("sense") or (labels[0] if labels and first.sense not in labels else "")
        advice, texts = draft.advise(first, wanted) if wanted else (None, [])
        return {"html": parts().why(first, advice, bool(others)), "texts": texts}

    def senses(self) -> Reply:
        return {"senses": choices(self.session.senses(_target()), keys={})}

    def sentence(self) -> Reply:
        record, removal = self.labelling.record(_field("record")), ""
        if line := self.session.labels.find(place_of(record)) or self.session.sample.find(place_of(record)):
            removal = "Go back to the data’s label" if is_correction(line) else "Take this label back"
        now = f"It is labelled {', '.join(record.senses)}." if record.senses else ""
        return {"parts": cut_at_target(record), "now": now, "removal": removal, **self.senses()}

    def answers(self) -> Reply:
        target, sought = _target(), _field("search").casefold()
        given = self.labelling.answers(target)
        found = [one for one in given if sought in " ".join([one.text, *one.senses]).casefold()]
        return {"html": parts().answers(target, found, _field("most", int), self.session.senses(target))}

    def rename(self) -> Reply:
        self.labelling.rename(_target(), _field("old"), _field("new"))
        return {}

    def progress(self) -> Reply:
        """What the labeller shows beside the sentence, and which of its `queue` have been `answered`."""
        target, senses = _target(), self.session.senses(_target())
        file = self.session.sample if _chosen() == RANDOM else self.session.labels
        return {
            "senses": choices(senses, self.session.state.keys(str(target), senses)),
            "done": sum(not is_correction(one) for one in file.of(target)),
            "left": self.labelling.left(target, _texts("skipped")),
            "answered": list(
                set(map(record_key, self.labelling.answers(target))).intersection(_texts("queue"))
            ),
            "score": parts().sample_score(self.labelling.sample_score(target)),
        }

    def suggest(self) -> Reply:
        records = self.labelling.suggest(_target(), _chosen(), _texts("skipped"))
        queue = [
            {
                "record": record_key(one),
                "parts": cut_at_target(one),
                "excerpt": excerpt_of(one, LAST_ANSWER_WORDS),
            }
            for one in records
        ]
        return {"queue": queue, **self.progress()}

    def label(self) -> Reply:
        record = self.labelling.record(_field("record"))
        sense = None if _field("remove", bool) else _field("sense")
        teaches = self.labelling.answer(_target(), record, sense, _chosen())
        answer = {"earlier": next(iter(record.senses), ""), "teaches": teaches}
        return answer | self.progress() if _field("chosen") else answer

    def learn(self) -> Reply:
        with self._reading:
            said, job = self._retrain(_target())
        return {"said": said, "remarks": parts().faults(job())}


def _holding(lock: Lock, view: Callable[[], Any]) -> Callable[[], Any]:
    def locked() -> Any:
        with lock:
            return view()

    return locked


def _faults(fault: RulewsdError) -> Reply:
    return {"faults": parts().faults(fault.diagnostics)}


def _conflict(conflict: Conflict) -> Reply:
    """The ways to settle a conflict. With nothing to ask the user, the page just `follows` the file."""
    (draft,) = conflict.args
    try:
        (mine, clashes), (theirs, _) = draft.merged("mine"), draft.merged("theirs")
        edits = draft.their_edits() if draft.is_edited else []
    except RulewsdError as fault:
        return _faults(fault)
    return {
        "conflict": parts().conflict(edits, clashes),
        "theirs": draft.saved.block(draft.target),
        "merged": {"mine": mine, "theirs": theirs},
        "follows": not (edits or clashes),
    }


def _field(name: str, kind: type = str) -> Any:
    """A field of the request. One that is left out is empty."""
    given = request.get_json()
    value = given.get(name, kind()) if isinstance(given, dict) else None
    if not isinstance(value, kind):
        abort(400)
    if isinstance(value, str) and any(0xD800 <= ord(c) <= 0xDFFF for c in set(value)):
        raise error("the text holds half of a character", "delete it, and type it again")
    return value


def _texts(name: str) -> list[str]:
    return list(map(str, _field(name, list)))


def _chosen() -> str:
    return RANDOM if _field("chosen") == RANDOM else DOUBT


def _target(anchor: str | None = None) -> Target:
    """The reverse of `anchor_of`."""
    word, _, pos = (anchor or _field("word")).removeprefix("w-").partition(",")
    return Target(unquote(word), unquote(pos) or None)
