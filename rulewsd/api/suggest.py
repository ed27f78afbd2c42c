"""`suggest`: raw text in, and out a table of the occurrences most worth labelling, or of a random sample."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, Unpack

from rulewsd.api.data import read_labelled
from rulewsd.api.guard import protects_inputs
from rulewsd.api.learn import learn
from rulewsd.corpus import ReadOptions, Record, Sources, for_unlabelled
from rulewsd.corpus.labels import place_of
from rulewsd.corpus.senses import SenseEntry, read_senses
from rulewsd.errors import Diagnostic, Notify, RulewsdError, did_you_mean, error, some_of, warn
from rulewsd.files import PathLike, write_atomically
from rulewsd.interpreter.engine import Engine
from rulewsd.interpreter.tagger import Rules, Tagger
from rulewsd.learning.dataset import tasks_of
from rulewsd.learning.teachers.unlabelled import sample_occurrences
from rulewsd.rules import Block, Forms, Header, RuleFile, Target
from rulewsd.suggesting import worksheet
from rulewsd.suggesting.selection import METHODS, UnlabelledPool
from rulewsd.suggesting.worksheet import Suggestion
from rulewsd.text import fold


@protects_inputs("output")
def suggest(
    text: Sources,
    output: PathLike | None = None,
    *,
    n: int = 50,
    labelled: Sources = (),
    rules: Rules | None = None,
    words: str | Iterable[str] = (),
    senses: Sources | None = None,
    random: bool = False,
    by: str = "margin",
    language: str | None = None,
    spacy: str | None = None,
    seed: int = 0,
    notify: Notify = warn,
    **reading: Unpack[ReadOptions],
) -> list[Suggestion]:
    """The `n` occurrences in the text that are most worth labelling, shared evenly among the words.

    With `random` they are a random sample, whose labels give `eval` a fair score. The words are those named,
    or else those of the table of `senses`, or else of the labels and rules.
    """
    if by not in METHODS:
        raise error(f"there is no method `{by}`", did_you_mean(by, METHODS))
    if n < 1:
        raise error(f"n is {n}", "ask for at least 1 occurrence")
    if output is not None:
        worksheet.check_place(output)
    engine = Tagger(rules).engine if rules else None
    header, files = _header(engine, language, spacy), engine.files if engine else ()
    known = read_labelled(labelled, header.language, notify, **reading) if labelled else []
    table = [] if senses is None else read_senses(senses, notify=notify, language=header.language)
    wanted = names_of(words) or [one.word for one in table]
    found = find_occurrences(text, wanted, known, files, header, seed, notify, reading, as_given=True)
    ranked = []
    for target in sorted(found, key=str):
        own = [one for one in known if (one.word, one.pos) == target]
        own += [one for one in found[target] if one.senses]
        entries = [one for one in table if fold(one.word) == fold(target.word)]
        pool = UnlabelledPool([one for one in found[target] if not one.senses], own, header, seed)
        if random:
            chosen = pool.at_random(n, map(place_of, own))
        elif len({sense for one in own for sense in one.senses}) > 1:
            chosen = pool.in_doubt(n, own, None, by)
        else:
            if by == "committee":
                message = f"no committee was formed for `{target.word}`, as that takes labels of two senses"
                notify([Diagnostic(message, "give them with --labelled", severity="note")])
            has_rules = any(target in file.blocks for file in files)
            guesser = engine if has_rules else _described_rules(entries, pool.records, header, seed)
            chosen = pool.in_doubt(n, own, guesser or engine)
        ranked.append([replace(one, choices=tuple(entry.sense for entry in entries)) for one in chosen])
    if not (chosen := _in_turns(ranked, n)):
        raise error("every occurrence in the text is labelled already", "give more text")
    if output is not None:
        worksheet.check_place(output)  # it may have been filled in meanwhile
        write_atomically(output, worksheet.as_table(chosen))
    return chosen


def names_of(words: str | Iterable[str]) -> list[str]:
    """One word or several, as a list without blank ones."""
    return [word.strip() for word in ([words] if isinstance(words, str) else words) if word.strip()]


def is_described(table: Iterable[SenseEntry]) -> bool:
    """Whether a table of senses gives more than their names, and so something to learn from."""
    return any(one.description or one.examples for one in table)


def find_occurrences(
    text: Sources,
    words: Sequence[str],
    labelled: Sequence[Record],
    files: Sequence[RuleFile],
    header: Header,
    seed: int,
    notify: Notify,
    reading: Mapping[str, Any],
    as_given: bool = False,
) -> dict[Target, list[Record]]:
    """A sample of the occurrences of these words, or else of all that the labels and rules have."""
    forms = _known_forms(labelled, files, header)
    targets = _targets_named(words, forms)
    if not targets:
        raise error("there is no word to look for", "give `--word WORD`, `--senses TABLE`, labels or rules")
    blocks = [Block(target, forms.get(target, Forms())) for target in targets]
    found = sample_occurrences(
        text, blocks, header, seed, notify, as_given=as_given, **for_unlabelled(reading)
    )
    if absent := [one for one in targets if not found or (one not in found and one not in forms)]:
        message = f"the text has no occurrence of {some_of(absent)}"
        remedy = "check the spelling, and the --language"
        if not found:
            raise error(message, remedy)
        notify([Diagnostic(message, remedy, severity="warning")])
    return found


def _known_forms(
    labelled: Sequence[Record], files: Sequence[RuleFile], header: Header
) -> dict[Target, Forms]:
    """Each word of the labels and the rules, with all the forms that any of them has."""
    forms = {task.target: Forms(task.given.forms.forms) for task in tasks_of(labelled, header.analyser())}
    for file in reversed(files):
        for target, listed in file.listed_forms():
            forms[target] = replace(listed, forms=listed.forms | forms.get(target, listed).forms)
    return forms


def _targets_named(words: Sequence[str], known: Iterable[Target]) -> list[Target]:
    """The known targets of each word, or else a new one. With no words, all that are known."""
    by_word: dict[str, list[Target]] = {}
    for target in known:
        by_word.setdefault(target.word, []).append(target)
    return [
        one
        for word in dict.fromkeys(words or by_word)
        for one in by_word.get(word) or by_word.get(fold(word), [Target(word)])
    ]


def _header(engine: Engine | None, language: str | None, spacy: str | None) -> Header:
    if engine is None:
        return Header.of(language, spacy)
    header = engine.files[0].header
    asked = Header.of(language or header.language, spacy or header.model)
    if (asked.language, asked.model) != (engine.analyser.language, engine.analyser.model):
        remedy = "leave out --language and --spacy, or the rule file"
        raise error("the rule file names another language or analyser", remedy, file=engine.files[0].path)
    return header


def _described_rules(
    table: Sequence[SenseEntry], raw: Sequence[Record], header: Header, seed: int
) -> Engine | None:
    """Rules for one word, learned from the descriptions of its senses if there are any."""
    if not (raw and is_described(table)):
        return None
    options: dict[str, Any] = {"language": header.language, "spacy": header.model, "seed": seed}
    rules, _ = learn_from_descriptions(table, None, unlabelled=raw, **options)
    return Engine([rules]) if rules else None


def learn_from_descriptions(
    table: Sequence[SenseEntry], output: PathLike | None, **options: Any
) -> tuple[RuleFile | None, Sequence[Diagnostic]]:
    """The rules and the notes of learning. Where no description fits the text, labelling can still start."""
    try:
        learned = learn((), output, senses=table, **options)
    except RulewsdError as fault:
        if warnings := [one for one in fault.diagnostics if one.severity == "warning"]:
            return None, warnings
        raise
    return learned.rules, learned.notes


def _in_turns(ranked: Sequence[Sequence[Suggestion]], n: int) -> list[Suggestion]:
    """The words take turns until there are `n`. Each word's occurrences then stand together."""
    turns = [word for rank in zip_longest(*ranked) for word, one in enumerate(rank) if one][:n]
    return [one for word, own in enumerate(ranked) for one in own[: turns.count(word)]]
