"""The spaCy component `rulewsd`.

spaCy imports this module for every pipeline that it builds, so the interpreter is imported only when needed.
"""

from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc, Token

from rulewsd.files import DEFAULT_RULES

if TYPE_CHECKING:
    from rulewsd.interpreter.decision import Decision
    from rulewsd.interpreter.tagger import Tagger

SPANS = "senses"
ATTRIBUTES = ("sense", "sense_reason", "sense_decided_by", "sense_line")


class SenseComponent:
    """Sets `token._.sense` and `token._.sense_reason` on each target, and lists them in `doc.spans`."""

    def __init__(self, tagger: "Tagger") -> None:
        self.tagger = tagger
        for name in ATTRIBUTES:
            Token.set_extension(name, default=None, force=True)

    def __reduce__(self) -> tuple[object, ...]:
        """A new process has to register the attributes too."""
        return SenseComponent, (self.tagger,)

    def __call__(self, doc: Doc) -> Doc:
        from rulewsd.explanation.decisions import explain_decision

        spans = []
        # Backwards, so that where one token holds two targets, the first gives it its sense.
        for decision in reversed(self._decisions(doc)):
            if decision.sense is None:
                continue
            span = doc.char_span(decision.start, decision.end, decision.sense, alignment_mode="expand")
            assert span is not None, "a target lies within the text"
            spans.append(span)
            values = (decision.sense, explain_decision(decision).reason, decision.decided_by, decision.line)
            for token in span:
                for name, value in zip(ATTRIBUTES, values, strict=True):
                    token._.set(name, value)
        doc.spans[SPANS] = spans[::-1]
        return doc

    def _decisions(self, doc: Doc) -> "list[Decision]":
        """Uses spaCy's analysis only if the rules need it, since they were learned on ours."""
        from rulewsd.interpreter.tagger import as_document
        from rulewsd.text.spacy_model import annotation_of

        engine = self.tagger.engine
        if not (engine.analyser.model or engine.asks_beyond_analyser):
            return self.tagger.tag(doc.text)
        return next(engine.tag_segments([as_document(doc.text, annotation_of(doc))]))


@Language.factory(
    "rulewsd",
    default_config={"rules": DEFAULT_RULES, "min_precision": None},
    assigns=["doc.spans", *(f"token._.{name}" for name in ATTRIBUTES)],
)
def make_component(
    nlp: Language, name: str, rules: str | list[str], min_precision: float | None
) -> SenseComponent:
    from rulewsd.interpreter.tagger import Tagger

    return SenseComponent(Tagger(rules, min_precision=min_precision))
