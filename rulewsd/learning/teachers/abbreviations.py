"""Free labels for abbreviations: their definitions in the text, and long forms that stand written out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from rulewsd.corpus import Record
from rulewsd.document import definitions, names_long_form
from rulewsd.errors import Diagnostic
from rulewsd.features import DEFINITION, NOTHING, Occurrence
from rulewsd.rules.model import Block, Forms, Sense, Target

MOST_REPORTED = 5  # long forms of one abbreviation
MOST_REMEMBERED = 1_000  # unknown long forms of one abbreviation, so that memory does not grow with the text


@lru_cache(4096)
def long_forms(short_form: str, sense: Sense) -> list[str]:
    """The sense's name, and the parts of its description, where they spell the abbreviation.

    >>> long_forms("RA", Sense("room_air", "room air; no extra oxygen"))
    ['room air']
    """
    phrases = (" ".join(part.split()) for part in re.split(r"[,;:()]", sense.description))
    candidates = dict.fromkeys([sense.name.replace("_", " "), *phrases])
    return [phrase for phrase in candidates if phrase and _spells(phrase, short_form)]


def _spells(phrase: str, short_form: str) -> bool:
    """Whether the short form abbreviates the phrase. One in lower case must be just its initials."""
    if short_form[1:] == short_form[1:].lower():
        initials = "".join(word[0] for word in phrase.lower().split())
        return len(initials) > 1 and initials == short_form.lower().replace(".", "")
    return any(one.long_form == phrase for one in definitions(f"{phrase} ({short_form})"))


class Abbreviations:
    """Turns what is found in raw text into seeds. `finders` are blocks that find the long forms there."""

    def __init__(self, blocks: Sequence[Block], *, nearby_only: bool) -> None:
        """With `nearby_only`, a definition holds within its context, and not for the rest of its file."""
        self._nearby_only = nearby_only
        self._meanings: dict[Target, dict[Target, str]] = defaultdict(dict)  # by long form and short form
        self._senses: dict[Target, Sequence[Sense]] = {}
        self._unknown: dict[Target, Counter[str]] = defaultdict(Counter)
        for block in blocks:
            for sense in block.senses:
                for phrase in long_forms(block.target.word, sense):
                    long_form = Target(phrase.lower().replace("-", " "))
                    self._meanings[long_form].setdefault(block.target, sense.name)
                    self._senses[block.target] = block.senses
        self.finders = [Block(one, Forms(frozenset({one.word.replace(" ", "-")}))) for one in self._meanings]

    def defined(self, target: Target, occurrence: Occurrence, record: Record) -> Record | None:
        """The record of a short form, with its sense if its document defines it.

        None if the definition is none of the senses, so that it teaches none of them.
        """
        (long_form,) = DEFINITION.values(occurrence)
        if long_form == NOTHING or target not in self._senses:
            return record
        if self._nearby_only and not any(
            names_long_form(one.long_form, long_form) for one in definitions(record.text)
        ):
            return record
        for sense in self._senses[target]:
            phrases = (sense.name, sense.description, *long_forms(target.word, sense))
            if any(names_long_form(phrase, long_form) for phrase in phrases):
                return replace(record, senses=(sense.name,))
        if long_form in self._unknown[target] or len(self._unknown[target]) < MOST_REMEMBERED:
            self._unknown[target][long_form] += 1
        return None

    def written_out(self, long_form: Target, record: Record) -> Iterator[tuple[Target, Record]]:
        """For the record of a long form, the same text with the short form in its place."""
        before, after = record.text[: record.start], record.text[record.end :]
        for target, sense in self._meanings[long_form].items():
            short = re.escape(target.word)
            if not re.search(rf"{short}s?\s*\($", before):
                text = before + target.word + re.sub(rf"^\s*\({short}s?\)", "", after)
                end = record.start + len(target.word)
                yield target, replace(record, word=target.word, text=text, end=end, senses=(sense,))

    def notes(self) -> Iterator[Diagnostic]:
        """A warning for each abbreviation that the text defines in a way that no sense has."""
        for target, counts in self._unknown.items():
            ranked = sorted(counts, key=lambda long_form: (-counts[long_form], long_form))
            named = ", ".join(f"`{one}` ({counts[one]:,})" for one in ranked[:MOST_REPORTED])
            more = f" and {len(ranked) - MOST_REPORTED:,} more" * (len(ranked) > MOST_REPORTED)
            message = f"the text defines `{target}` in ways that its senses lack: {named}{more}"
            remedy = "those occurrences were left out; add the senses that matter to you"
            yield Diagnostic(message, remedy, severity="warning")
