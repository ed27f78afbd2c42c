"""A rule file's `TEST` lines, run by the interpreter."""

from collections.abc import Iterable, Iterator, Sequence

from rulewsd.corpus.record import Record
from rulewsd.corpus.targets import locate
from rulewsd.errors import BadRecord, Diagnostic
from rulewsd.evaluation.scores import Share
from rulewsd.explanation.decisions import explain_decision
from rulewsd.explanation.prose import NO_SENSE, say_line
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.engine import Engine
from rulewsd.rules import Block, RuleFile
from rulewsd.rules.lazy_blocks import UnparsedBlock, stored
from rulewsd.rules.source import RuleSource


def run_tests(files: Sequence[RuleFile]) -> tuple[Share, list[Diagnostic]]:
    """How many pass, and a diagnostic for each of the rest. A file's tests ignore the layers above it."""
    passed, faults = 0, []
    for layer, file in enumerate(files):
        records, unmarked = records_of_tests(_tested_blocks(file), file, untagged=True)
        decisions = Engine(files[layer:]).tag_records(records) if records else []
        source = RuleSource(file.text, file.path)
        failed = [_failure(one, source) for one in decisions if one.sense != _expected(one)]
        passed += len(decisions) - len(failed)
        faults += unmarked + failed
    return Share(passed, passed + len(faults)), faults


def records_of_tests(
    blocks: Iterable[Block], file: RuleFile, *, untagged: bool = False
) -> tuple[list[Record], list[Diagnostic]]:
    """The blocks' tests as labelled records, and a diagnostic for each whose target cannot be found.

    Tests that expect UNTAGGED are no examples of a sense. With `untagged`, they are records with no label.
    """
    records, faults, source = [], [], RuleSource(file.text, file.path)
    for block in blocks:
        word, pos = block.target
        for test in (one for one in block.examples if one.sense or untagged):
            try:
                text, span = locate(test.text, word, file.header.language)
            except BadRecord:
                message = f"this test does not show which `{word}` it is about"
                faults.append(source.about(test.line, message, "mark one occurrence [like this]"))
            else:
                senses = (test.sense,) if test.sense else ()
                records.append(Record(word, text, *span, senses, pos=pos, file=file.path, line=test.line))
    return records, faults


def _tested_blocks(file: RuleFile) -> Iterator[Block]:
    """The blocks that may have a test. The other blocks of a large file stay unparsed."""
    for target, item in stored(file.blocks):
        if not isinstance(item, UnparsedBlock) or "TEST" in item.text:
            yield file.blocks[target]


def _expected(decision: Decision) -> str | None:
    return decision.record.senses[0] if decision.record.senses else None


def _failure(decision: Decision, source: RuleSource) -> Diagnostic:
    got = f"`{decision.sense}`" if decision.sense else NO_SENSE
    message = f"the test fails: it gets {got}, not `{_expected(decision) or 'UNTAGGED'}`"
    reason = explain_decision(decision).reason
    if decision.line:
        other_file = "" if decision.file == source.path else decision.file
        reason = f"{say_line(decision.line, other_file)} decided: {reason}"
    return source.about(decision.record.line, message, reason)
