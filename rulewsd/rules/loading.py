"""From text to a `RuleFile`. Blocks that stand as `learn` wrote them are parsed only when asked for.

The writer was given a correct model, so a block whose text still has its checksum is correct too, unless the
context has shrunk or a shared list has gone. Everything else is parsed at once, with all its mistakes.
"""

from collections.abc import Collection
from functools import partial
from typing import Any

from rulewsd.errors import Diagnostic, RulewsdError, error
from rulewsd.files import PathLike, read_text, source_name
from rulewsd.rules.checks import unmatchable
from rulewsd.rules.fingerprints import MARK, is_as_learned, key_of, split_fingerprints
from rulewsd.rules.lazy_blocks import LazyBlocks, PartName, UnparsedBlock, split_parts, stored
from rulewsd.rules.model import TABLE, Condition, Header, RuleFile, Target
from rulewsd.rules.parser import Mistake
from rulewsd.rules.reader import FileReader
from rulewsd.rules.source import RuleSource, StatementText, block_lines, in_order, tidy
from rulewsd.rules.statements import StatementReader
from rulewsd.text import DEFAULT_REACH

DATA_ENDINGS = (".csv", ".tsv", ".json", ".jsonl", ".xml", ".conllu")
LARGEST_FILE = 200_000_000  # characters; rules for every word of a language take some millions
SMALL_FILE = 500_000  # characters, up to which a search of every block's text takes no time to speak of


def parse(text: str, path: PathLike = "") -> RuleFile:
    """The rules in a text. Raises `RulewsdError` with every mistake in it."""
    rule_file, mistakes = parse_leniently(text, path)
    if mistakes:
        raise RulewsdError(*mistakes)
    return rule_file


def parse_condition(text: str) -> Condition:
    """One condition, as `write_condition` spells it. The names of lists are not checked."""
    try:
        statement = StatementReader(StatementText(text), start="condition")
        return statement.condition(statement.tree)
    except Mistake as mistake:
        raise error(f"{mistake.message} in `{text}`", mistake.help) from None


def block_span(rule_file: RuleFile, target: Target) -> range:
    """The lines of a block in the file's text, counted from 0. It is empty where there is no such block."""
    line = next((block.line for its, block in stored(rule_file.blocks) if its == target), 0)
    return block_lines(rule_file.text.split("\n"), line - 1) if line else range(0)


def load(path: PathLike) -> RuleFile:
    """The rules in a file, in whatever encoding it was saved."""
    text, name = read_text(path), source_name(path)
    try:
        return parse(text, name)
    except RulewsdError:
        if name.lower().removesuffix(".gz").endswith(DATA_ENDINGS):
            raise error("this is data, not a rule file", "check the order of the names", file=name) from None
        raise


def parse_leniently(text: str, path: PathLike = "") -> tuple[RuleFile, list[Diagnostic]]:
    """All that could be read, and the mistakes. It raises only where reading on is pointless."""
    if len(text) > LARGEST_FILE:
        raise error(f"the file has more than {LARGEST_FILE:,} characters", "is it a rule file?", file=path)
    source = RuleSource(tidy(text), str(path))
    parts, fingerprints = _parts(source.text)
    reader = FileReader(source, lambda name: fingerprints.pop(key_of(name), ""), Header())
    for opening, part in parts:
        name = Target(*opening) if isinstance(opening, tuple) else opening
        if not (name and _keep_unparsed(name, part, reader, fingerprints)):
            reader.read(part.text, part.line)
    fingerprints.pop(key_of(TABLE), None)  # a table that has gone leaves no record
    read = partial(_read_part, source, reader.header, reader.format, frozenset(reader.lists))
    reader.check_list_names(reader.lists)
    rule_file = RuleFile(
        reader.header,
        LazyBlocks(reader.lists, read),
        LazyBlocks(reader.blocks, read),
        reader.table,
        source.path,
        remarks=reader.remarks,
        deleted=frozenset(fingerprints),  # those that no block or list has taken
        text=source.text,
    )
    if len(text) < SMALL_FILE or fingerprints or reader.header.reach < DEFAULT_REACH:
        _recheck(rule_file, reader)
    return rule_file, in_order(reader.diagnostics + unmatchable(rule_file, reader.diagnostics))


def _parts(text: str) -> tuple[list[tuple[PartName, UnparsedBlock]], dict[str, str]]:
    """A file's parts, and its fingerprints by key. A file may be huge, so only its last part is copied."""
    end = text.find(f"\n{MARK} ")
    if end < 0:
        return [(None, UnparsedBlock(text, 1))], {}
    rest, fingerprints = split_fingerprints(text[end:])
    *parts, (name, last) = split_parts(text, end)
    rest = last.text + rest  # people may have typed below the fingerprints
    return [*parts, *split_parts(rest, len(rest), last.line, name)], fingerprints


def _keep_unparsed(
    name: Target | str, part: UnparsedBlock, reader: FileReader, fingerprints: dict[str, str]
) -> bool:
    """Adds a part as it is, and takes its fingerprint, if it stands as it was learned."""
    text, key = part.text.rstrip("\n"), key_of(name)
    # A sense of that name must get its quotes when the file is written again.
    is_ambiguous = reader.format == 1 and "untagged" in text.lower()
    if is_ambiguous or not is_as_learned(fingerprints.get(key, ""), text):
        return False
    part.stop, part.fingerprint = part.start + len(text), fingerprints.pop(key)
    reader.add(reader.lists if isinstance(name, str) else reader.blocks, name, part)
    return True


def _recheck(rules: RuleFile, reader: FileReader) -> None:
    """Parses the blocks that may name a list that has gone, or look past a context that has shrunk."""
    lists, reach = set(rules.lists), rules.header.reach
    for target, item in stored(rules.blocks):
        if isinstance(item, UnparsedBlock) and (item.shared_lists() - lists or item.reach() > reach):
            try:
                rules.blocks[target]
            except RulewsdError as fault:
                reader.report(*fault.diagnostics)


def _read_part(
    source: RuleSource,
    header: Header,
    format: int | None,
    lists: Collection[str],
    name: Target | str,
    part: UnparsedBlock,
) -> Any:
    """Parses a block or a shared list on its own."""
    reader = FileReader(source, lambda _: part.fingerprint, header, format)
    reader.read(part.text, part.line)
    reader.check_list_names(lists)
    if reader.diagnostics:
        raise RulewsdError(*in_order(reader.diagnostics))
    return reader.lists[name] if isinstance(name, str) else reader.blocks[name]
