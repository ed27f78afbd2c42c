"""Giving, correcting and renaming labels, and choosing the occurrences to label next."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack

from rulewsd.corpus import Record
from rulewsd.corpus.labels import CHOSEN, CORRECTS, DOUBT, RANDOM, RENAMES, TextPlace, overridden, place_of
from rulewsd.editing.text_edits import rename_sense
from rulewsd.errors import error
from rulewsd.evaluation.scores import Share, outcomes_of
from rulewsd.files import write_atomically
from rulewsd.reviewing.session import ReviewSession, record_key
from rulewsd.rules import Target
from rulewsd.rules.edits import renaming
from rulewsd.rules.fingerprints import training_of
from rulewsd.suggesting.selection import UnlabelledPool
from rulewsd.text import fold

AHEAD = 24  # suggestions, so that labelling need not wait for learning


class Labelling:
    """Gives and suggests labels, which the session's files keep. `found` are each word's raw occurrences.

    `chosen` says how occurrences are picked: for being in `doubt`, or at `random`. `skipped` are keys.
    """

    def __init__(self, session: ReviewSession, found: Mapping[Target, Sequence[Record]], seed: int) -> None:
        self.found, self._session, self._seed = found, session, seed
        self._found_by_key = {record_key(one): one for own in found.values() for one in own}
        self._data_by_key = {record_key(one): one for one in session.data}
        self._pools: dict[Target, UnlabelledPool] = {}

    def answers(self, target: Target) -> list[Record]:
        """The word's labels and corrections, the newest first, and then its random sample likewise."""
        return [one for file in (self._session.labels, self._session.sample) for one in file.of(target)[::-1]]

    def record(self, key: str) -> Record:
        """The occurrence that the page means, with any label that it has now."""
        labels = self._session.labels.records()
        if record := self._data_by_key.get(key):
            return overridden([record], labels)[0]
        lines = (
            one for one in reversed([*labels, *self._session.sample.records()]) if record_key(one) == key
        )
        if record := next(lines, self._found_by_key.get(key)):
            return record
        raise error("that sentence is no longer in the data", "load the page again")

    def answer(self, target: Target, record: Record, typed: str | None, chosen: str) -> bool:
        """Labels an occurrence, or with None takes back its answer or correction.

        Returns whether the word should be learned again.
        """
        labels, sample, place = self._session.labels, self._session.sample, place_of(record)
        sense = None if typed is None else self._sense_named(target, typed)
        given = self._data_by_key.get(record_key(record))
        if not record.senses:  # a new answer
            file = sample if chosen == RANDOM else labels
            if sense:
                file.put(record, sense, {CHOSEN: chosen})
        else:  # a change to an earlier answer, or a correction of the data
            file = sample if not given and sample.find(place) else labels
            renamings = [one for one in file.records() if RENAMES in one.fields]
            is_as_in_data = given and overridden([given], renamings)[0].gold == (sense,)
            if sense is None or is_as_in_data:
                file.remove(place)
            else:
                file.put(record, sense, {CORRECTS: ", ".join(given.senses)} if given else {})
        return not given and record.fields.get(CHOSEN, chosen) == DOUBT

    def _sense_named(self, target: Target, typed: str) -> str:
        """The known sense that a typed name means, since learning ignores case; or else the name, tidied."""
        if not (name := " ".join(typed.split())):
            raise error("the sense has no name", "type one")
        known = self._session.senses(target)
        return name if name in known else next((one for one in known if fold(one) == fold(name)), name)

    def rename(self, target: Target, old: str, typed: str) -> None:
        """Renames a sense or merges it into another, in the rules and labels: in every file or in none."""
        session = self._session
        if old not in session.senses(target):
            raise error(f"there is no sense `{old}` any more", "close this, and open it again")
        new = self._sense_named(target, typed)
        if new == old:  # only its case may change
            new = " ".join(typed.split())
        if new == old:
            return
        now = session.current()
        block, records = now.rules.blocks.get(target), now.records(target)
        is_in_rules = block and old in block.sense_names()
        text = rename_sense(now.source.text, target, old, new) if is_in_rules else None
        spelled = renaming(block) if block else str
        names = {old, *(sense for one in records for sense in one.senses if spelled(sense) == old)}
        with ExitStack() as undo:
            for file in (session.labels, session.sample):
                undo.enter_context(file.restoring())
                for word in dict.fromkeys([target.word, *(one.word for one in records)]):
                    file.rename(word, names, new, in_data=file is session.labels)
            if text:
                write_atomically(session.path, text)
        session.state.rename_sense(str(target), old, new)

    def suggest(self, target: Target, chosen: str, skipped: Iterable[str]) -> list[Record]:
        """The next occurrences to label."""
        pool, taken = self._pool_of(target), self._taken(target, skipped)
        if chosen == RANDOM:
            return [one.record for one in pool.at_random(AHEAD, taken)]
        now = self._session.current()
        in_doubt = pool.in_doubt(AHEAD, now.examples(target), now.engine, skipped=taken)
        return [one.record for one in in_doubt]

    def left(self, target: Target, skipped: Iterable[str]) -> int:
        """How many occurrences are left to label."""
        return int(self._pool_of(target).free(self._taken(target, skipped)).sum())

    def _labelled(self, target: Target) -> list[Record]:
        return [*self._session.current().records(target), *self._session.sample.of(target)]

    def _taken(self, target: Target, skipped: Iterable[str]) -> list[TextPlace]:
        """The occurrences that are not to be offered."""
        passed = filter(None, map(self._found_by_key.get, skipped))
        return [place_of(one) for one in (*self._labelled(target), *passed)]

    def _pool_of(self, target: Target) -> UnlabelledPool:
        if target not in self._pools:
            found, header = self.found.get(target, ()), self._session.current().rules.header
            self._pools[target] = UnlabelledPool(found, self._labelled(target), header, self._seed)
        return self._pools[target]

    def sample_score(self, target: Target) -> Share | None:
        """The saved rules' score on the word's random sample, if any. It is empty if they have seen that."""
        records = [one for one in self._session.sample.of(target) if one.fields.get(CHOSEN, RANDOM) == RANDOM]
        if not (records and (block := (now := self._session.current()).rules.blocks.get(target))):
            return None
        if (training := training_of(block)) and training.share_among(records):
            return Share(0, 0)
        return Share.of(one.right for one in outcomes_of(now.decide(records)))
