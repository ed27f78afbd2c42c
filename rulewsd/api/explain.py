"""`explain`: a word's rules in plain words, or why they gave a sentence its sense."""

from collections.abc import Iterator
from dataclasses import dataclass

from rulewsd.corpus.findings import BadRecord
from rulewsd.corpus.record import Record
from rulewsd.corpus.targets import locate
from rulewsd.errors import did_you_mean, error
from rulewsd.interpreter.account import Account, account
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.engine import Engine
from rulewsd.interpreter.layout import Layout
from rulewsd.interpreter.lexicon import Claim
from rulewsd.interpreter.summary import Summary, summarise
from rulewsd.interpreter.tagger import DEFAULT_RULES, Rules, Tagger
from rulewsd.text import split


@dataclass(frozen=True)
class Explanation:
    """A summary of each of the word's blocks or, for a text, an account of each occurrence. Print it."""

    summaries: tuple[Summary, ...] = ()
    accounts: tuple[Account, ...] = ()

    def lines(self, layout: Layout) -> Iterator[str]:
        parts = [*map(layout.summary, self.summaries), *map(layout.account, self.accounts)]
        for number, part in enumerate(parts):
            yield from ("", "") if number else ()
            yield from part

    def __str__(self) -> str:
        return "\n".join(self.lines(Layout()))


def explain(
    word: str, text: str | None = None, *, rules: Rules | Tagger = DEFAULT_RULES, most: int | None = None
) -> Explanation:
    """Explain a word's rules, or how they decide each of its occurrences in `text`, or the one `[marked]`.

    `most` is how many values of a set a summary spells out.
    """
    tagger = rules if isinstance(rules, Tagger) else Tagger(rules)
    if text is not None:
        return Explanation(accounts=tuple(map(account, decisions_on(word, text, tagger))))
    engine = tagger.engine
    places = dict.fromkeys((claim.layer, claim.target) for claim in claims_of(word, engine))
    return Explanation(tuple(summarise(engine.files[layer], target, most) for layer, target in places))


def claims_of(word: str, engine: Engine) -> list[Claim]:
    """The blocks and first senses of a word, or of the word that it is a form of."""
    passage = engine.analyser.analyse(word)
    whole = (
        claims for *span, claims in engine.finder.lexicon.spans(passage) if span == [0, len(passage.words)]
    )
    if claims := engine.finder.lexicon.named(word) or list(next(whole, ())):
        return claims
    known = (target.word for file in engine.files for target in (*file.blocks, *file.first_senses))
    names = ", ".join(file.path for file in engine.files)
    raise error(f"there are no rules for `{word}`", did_you_mean(word, known), file=names)


def decisions_on(word: str, text: str, tagger: Tagger) -> list[Decision]:
    """What `tag` says of the word in this text: where it is marked, or else wherever it is found."""
    words = [claim.target.word for claim in claims_of(word, tagger.engine)]
    if marked := _marked(words[0], text, tagger.engine.analyser.language):
        return list(tagger.tag_records([marked]))
    everything = tagger.tag(text)
    # Where a longer target takes the word in, that is the answer.
    found = [one for one in everything if one.word in words] or [
        one for one in everything if set(split(words[0])) < set(split(one.word))
    ]
    if not found:
        raise error(f"`{word}` was not found in the text", "mark the target [like this]")
    return found


def _marked(word: str, text: str, language: str) -> Record | None:
    if "[" not in text:
        return None
    try:
        plain, (start, end) = locate(text, word, language)
    except BadRecord:
        return None  # the brackets are the text's own, or there are several: explain every occurrence
    return Record(word, plain, start, end) if plain != text else None
