"""One rule file, ready to run. Its blocks are compiled as their words turn up."""

from typing import NoReturn

from rulewsd.errors import error
from rulewsd.features import Need, Occurrence
from rulewsd.interpreter.decider import Decider, ListIndex, Verdict
from rulewsd.interpreter.lexicon import Claim
from rulewsd.interpreter.reliability import Standing, reliability
from rulewsd.rules.model import Block, Otherwise, RuleFile, Target, matches_in
from rulewsd.text.passage import UNTAGGED

LACKING: dict[Need, str] = {"tags": "parts of speech", "parse": "a parse"}


class Layer:
    def __init__(self, file: RuleFile) -> None:
        self.file = file
        self._list_index = ListIndex(file.lists)
        self._deciders: dict[Target, Decider] = {}
        self._first_senses: dict[Target, Verdict] = {}
        self._standings: dict[Target, Standing] = {}

    def decider(self, target: Target) -> Decider:
        if target not in self._deciders:
            self._deciders[target] = Decider(self.file.blocks[target], self.file.lists, self._list_index)
        return self._deciders[target]

    def ask(self, claim: Claim, occurrence: Occurrence) -> tuple[Block | None, Verdict | None]:
        """The claim's block, if it has one, and what the file says of the occurrence."""
        if claim.in_table:
            if claim.target not in self._first_senses:
                sense = self.file.first_senses[claim.target]
                self._first_senses[claim.target] = Verdict(sense, "default", Otherwise(sense))
            return None, self._first_senses[claim.target]
        decider = self.decider(claim.target)
        passage, sentence = occurrence.passage, occurrence.sentence
        if "parse" in decider.needs and passage.parse is None:
            self._refuse(decider.block, "parse")
        if "tags" in decider.needs and UNTAGGED in passage.tags[sentence.start : sentence.stop]:
            self._refuse(decider.block, "tags")
        return decider.block, decider.decide(occurrence)

    def reliability(self, block: Block | None, verdict: Verdict) -> float:
        if block and block.target not in self._standings:
            self._standings[block.target] = Standing(self.file, block)
        return reliability(verdict, self._standings[block.target] if block else None)

    def _refuse(self, block: Block, need: Need) -> NoReturn:
        """Name the first rule or cue that the input cannot answer."""
        line, feature = next(
            (statement.line, match.feature.name)
            for _, statement in block.conditional()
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
