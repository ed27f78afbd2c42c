"""Looking up a word that a user names: its blocks, and the decisions on it in a sentence."""

from rulewsd.corpus.record import Record
from rulewsd.corpus.targets import locate
from rulewsd.errors import BadRecord, did_you_mean, error
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.engine import Engine
from rulewsd.interpreter.lexicon import Candidate
from rulewsd.interpreter.tagger import Tagger


def candidates_of(word: str, engine: Engine) -> list[Candidate]:
    """The blocks and first senses of a word, or of the word that it is a form of."""
    passage = engine.analyser.analyse(word)
    whole = (
        candidates
        for *span, candidates in engine.finder.lexicon.spans(passage)
        if span == [0, len(passage.words)]
    )
    if candidates := engine.finder.named(word) or list(next(whole, ())):
        return candidates
    known = (target.word for file in engine.files for target in (*file.blocks, *file.first_senses))
    names = ", ".join(file.path for file in engine.files)
    raise error(f"there are no rules for `{word}`", did_you_mean(word, known), file=names)


def decisions_on(word: str, text: str, tagger: Tagger) -> list[Decision]:
    """What `tag` says of the word in this text: where it is marked, or else wherever it is found."""
    words = [one.target.word for one in candidates_of(word, tagger.engine)]
    if marked := _marked(words[0], text, tagger.engine.analyser.language):
        return list(tagger.tag_records([marked]))
    everything, split = tagger.tag(text), tagger.engine.analyser.split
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
