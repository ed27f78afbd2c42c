"""A block or a first sense, ready to decide occurrences."""

from functools import cached_property
from typing import NoReturn

from rulewsd.corpus import Record
from rulewsd.document import names_long_form
from rulewsd.errors import error
from rulewsd.features import DEFINITION, LACKING, Need, Occurrence
from rulewsd.interpreter.decider import Decider, Verdict
from rulewsd.interpreter.decision import Reliability
from rulewsd.rules.model import UNTAGGED, Block, Otherwise, RuleFile, Sense, Target, matches_in


def _naming(target: Target) -> Record:
    """A record with no text, which all the word's occurrences can share."""
    return Record(target.word, "", 0, 0, pos=target.pos)


class FirstSense:
    """Gives every occurrence of a word the sense that a file's table has for it."""

    block = reliability = None

    def __init__(self, file: RuleFile, target: Target) -> None:
        self.file, self.record, sense = file, _naming(target), file.first_senses[target]
        self._verdict = Verdict(sense, "default", Otherwise(sense))

    def decide(self, occurrence: Occurrence) -> Verdict:
        return self._verdict


class CompiledBlock:
    """Decides by a block's rules, and by the definition that the document gave of the word."""

    def __init__(self, file: RuleFile, block: Block, lacked: set[Need]) -> None:
        self.file, self.block, self.reliability = file, block, Reliability(file, block)
        self.record = _naming(block.target)
        self._decider = Decider(block, file.lists)
        self.needed_of_input = tuple(block.needs() & lacked) if lacked else ()

    def decide(self, occurrence: Occurrence) -> Verdict | None:
        """A definition overrules anything but a rule that leaves the occurrence untagged."""
        if self.needed_of_input:
            self._check_input(occurrence)
        verdict = self._decider.decide(occurrence)
        if occurrence.passage.tokens[occurrence.first][:1] not in occurrence.background.initials:
            return verdict
        long_form = occurrence.background.long_form(occurrence.form)
        if not long_form or (verdict and verdict.decided_by == "rule" and verdict.sense == UNTAGGED):
            return verdict
        sense = self._defined_sense(long_form)
        return Verdict(sense.name, "definition", sense) if sense else verdict

    def _defined_sense(self, long_form: str) -> Sense | None:
        """The one sense whose name is the long form or, failing that, whose description starts with it."""
        senses = self._definable
        named = [one for one in senses if names_long_form(one.name, long_form)]
        named = named or [one for one in senses if names_long_form(one.description, long_form)]
        return named[0] if len(named) == 1 else None

    @cached_property
    def _definable(self) -> list[Sense]:
        """The senses that a definition can choose: none in format 1, or if the rules ask about it."""
        block = self.block
        if self.file.header.version == 1 or any(match.feature == DEFINITION for match in block.matches()):
            return []
        declared = {sense.name: sense for sense in block.senses}
        return [declared.get(name) or Sense(name, line=block.line) for name in block.sense_names()]

    def _check_input(self, occurrence: Occurrence) -> None:
        passage, sentence = occurrence.passage, occurrence.sentence
        if "parse" in self.needed_of_input and passage.parse is None:
            self._refuse("parse")
        if "tags" in self.needed_of_input and not all(passage.tags[sentence.start : sentence.stop]):
            self._refuse("tags")

    def _refuse(self, need: Need) -> NoReturn:
        """Raises an error that names the first rule or cue that the input cannot answer."""
        line, feature = next(
            (statement.line, match.feature.name)
            for _, statement in self.block.conditional()
            if statement.condition
            for match in matches_in(statement.condition)
            if match.feature.needs == need
        )
        raise error(
            f"`{feature}` needs {LACKING[need]}, which neither the input nor the analyser gives",
            f'tag CoNLL-U that has {LACKING[need]}, name a model with `ANALYSER spacy "name"`, '
            "or remove the condition",
            file=self.file.path,
            line=line,
        )
