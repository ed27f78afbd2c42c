"""A rule file and its data, under review. The file on disk is the truth: every question reads it again."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rulewsd.corpus.record import Record
from rulewsd.editing.advice import Advice, advise
from rulewsd.editing.proposals import apply
from rulewsd.editing.testing import run_tests
from rulewsd.errors import Diagnostic, RulewsdError, error
from rulewsd.evaluation.changes import Changes, compare
from rulewsd.evaluation.sample import Sample
from rulewsd.evaluation.scores import Share, outcomes_of, target_of
from rulewsd.files import PathLike, read_text, source_name, write_atomically
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.engine import Engine
from rulewsd.interpreter.lookup import decisions_on
from rulewsd.interpreter.tagger import Tagger
from rulewsd.reviewing.document import Document
from rulewsd.rules import Target, check_rules, matches_in
from rulewsd.rules.source import statements

_LIST = re.compile(r"^\s*LIST\b", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class Draft:
    """A word's block as someone has typed it, and the `base` that they started from."""

    target: Target
    base: str
    text: str


@dataclass(frozen=True)
class Trial:
    """What saving a draft would do. One with a mistake cannot be run, and so has no `changes`."""

    diagnostics: Sequence[Diagnostic]
    changes: Changes | None = None
    before: Share = Share(0, 0)  # noqa: RUF009
    after: Share = Share(0, 0)  # noqa: RUF009


class Conflict(Exception):
    """The block in the file is no longer the one that a draft started from."""

    def __init__(self, draft: Draft, theirs: str) -> None:
        super().__init__(draft, theirs)
        self.draft, self.theirs = draft, theirs


class Desk:
    """It serves one thread at a time."""

    def __init__(self, path: PathLike, records: Iterable[Record]) -> None:
        self.path, self._sample = source_name(path), Sample(())
        self._document = Document(self.path, read_text(path))
        self._uses = 0
        self.use(records)

    def use(self, records: Iterable[Record]) -> None:
        """Score on these from now on. What was analysed is kept."""
        self.records, self._uses = list(records), self._uses + 1
        self._by_word: dict[str, list[Record]] = defaultdict(list)
        for record in self.records:
            self._by_word[record.word].append(record)
        self._forget()

    def _forget(self) -> None:
        self._engine: Engine | None = None
        self._words: dict[str, set[str]] = {}
        self._decided: dict[str, list[Decision]] = {}

    def document(self) -> Document:
        if (text := read_text(self.path)) != self._document.text:
            self._document = Document(self.path, text)
            self._forget()
        return self._document

    def version(self) -> str:
        """It changes with the file and with the labels. Raises the file's mistakes."""
        return str(hash((self.document().rules.text, self._uses)))

    def stamp(self, target: Target) -> str:
        """It changes with all that the word's figures depend on."""
        document = self._document
        rules, block = document.rules, document.rules.blocks.get(target)
        named = (
            match.list_name for one in (block.conditions() if block else ()) for match in matches_in(one)
        )
        lists = tuple(rules.lists[name] for name in named if name)
        size = sum(len(self._by_word[word]) for word in self._spellings(target))
        return str(hash((document.block(target), rules.first_senses.get(target), rules.header, lists, size)))

    @staticmethod
    def key_of(record: Record) -> str:
        return str(id(record))

    def record(self, key: str) -> Record:
        if (found := next((one for one in self.records if self.key_of(one) == key), None)) is None:
            raise error("that sentence is no longer in the data", "load the page again")
        return found

    def labelled(self, target: Target) -> list[Record]:
        """The records that the target's block decides, under its name, so that they teach no other."""
        own = (one.record for one in self.decisions(target) if target_of(one) == target)
        return [replace(record, word=target.word, pos=target.pos) for record in own]

    def engine(self) -> Engine:
        """For the file as `document` last read it."""
        if self._engine is None:
            self._engine = self._sample.engine([self._document.rules])
        return self._engine

    def decisions(self, target: Target | None = None) -> list[Decision]:
        """On the records that the blocks of the target's word may decide, or else on all."""
        words = self._spellings(target) if target else list(self._by_word)
        fresh = [word for word in words if word not in self._decided]
        decided = iter(self.engine().tag_records([one for word in fresh for one in self._by_word[word]]))
        self._decided |= {word: [next(decided) for _ in self._by_word[word]] for word in fresh}
        return [one for word in words for one in self._decided[word]]

    def _spellings(self, target: Target) -> list[str]:
        if not self._words:
            named = self.engine().finder.lexicon.named
            for word in self._by_word:
                for name in {word, *(claim.target.word for claim in named(word))}:
                    self._words.setdefault(name, set()).add(word)
        return sorted(self._words.get(target.word, ()))

    def _drafted(self, draft: Draft) -> Document:
        """The file with the draft in it. Raises `Conflict`, or the mistakes."""
        saved = self.document()
        if (theirs := saved.block(draft.target)) != draft.base:
            raise Conflict(draft, theirs)
        drafted = saved.with_block(draft.target, draft.text)
        if drafted.mistakes:
            raise RulewsdError(*drafted.mistakes)
        drafted.check_same_words(saved, draft.target)
        return drafted

    def trial(self, draft: Draft) -> Trial:
        """A list may serve any word, so a block that holds one is tried on all the data."""
        try:
            rules = self._drafted(draft).rules
            alone = replace(rules, blocks={draft.target: rules.blocks[draft.target]})
            found = [one for one in check_rules(alone) if not _LIST.match(one.source)] + run_tests([alone])[1]
            if self._document.mistakes:  # the draft mends them; there is nothing to compare it with
                return Trial(found, Changes((), 0))
            old = self.decisions(None if _LIST.search(f"{draft.base}\n{draft.text}") else draft.target)
            new = self._sample.engine([rules]).tag_records([one.record for one in old])
        except RulewsdError as fault:
            return Trial(fault.diagnostics)
        shares = (Share.of(one.right for one in outcomes_of(some)) for some in (old, new))
        return Trial(found, compare(old, new), *shares)

    def save(self, draft: Draft) -> Document:
        """A draft with a mistake is refused, since tagging reads the file at once."""
        drafted = self._drafted(draft)
        if read_text(self.path) != self._document.text:  # saved elsewhere while this was parsed
            return self.save(draft)
        write_atomically(self.path, drafted.text)
        return self.document()

    def locate(self, draft: Draft, number: int) -> range:
        """The draft's lines, from 0, that hold the saved rule of this number; for 0, the `OTHERWISE`."""
        drafted, saved = self._drafted(draft).rules.blocks[draft.target], self._document.rules.blocks
        was = saved.get(draft.target) or drafted
        wanted = was.rules[number - 1] if 0 < number <= len(was.rules) else was.otherwise
        found = next((one for one in (*drafted.rules, drafted.otherwise) if one and one == wanted), None)
        if found is None:
            raise error("you have changed or removed that rule since the last save", "save, or revert")
        written = statements(draft.text, self._document.span(draft.target).start + 1)
        size = next(len(one.codes) for one in written if one.line == found.line)
        start = found.line - self._document.span(draft.target).start - 1
        return range(start, start + size)

    def decide(self, draft: Draft, sentence: str | Record) -> list[Decision]:
        """What the draft says of a record, or of the word in a typed sentence."""
        tagger = Tagger(self._drafted(draft).rules)
        if isinstance(sentence, Record):
            return tagger.engine.tag_records([sentence])
        return decisions_on(draft.target.word, sentence, tagger)

    def advise(self, draft: Draft, decision: Decision, sense: str) -> tuple[Advice, str | None]:
        """Why a decision of the draft's is not this sense, and the draft with the proposed rule in it."""
        assert decision.rules
        if decision.block is None or decision.block.target != draft.target:
            other = decision.block.target if decision.block else decision.word
            raise error(f"the block of `{draft.target}` is not asked here", f"it is a matter for `{other}`")
        engine = self._sample.engine([decision.rules])
        records = [one for word in self._spellings(draft.target) for one in self._by_word[word]]
        advice = advise(decision, sense, engine, engine.tag_records(records))
        if advice.proposal is None:
            return advice, None
        return advice, Document(self.path, apply(advice.proposal, decision.rules.text)).block(draft.target)
