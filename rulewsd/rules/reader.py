"""Puts a file's statements together into its header, lists, blocks and first senses, noting every mistake."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from rulewsd.errors import Diagnostic, RulewsdError, did_you_mean
from rulewsd.rules.comments import (
    BORROWED,
    UNCHECKED,
    StatementFields,
    divide_comments,
    read_figure,
    read_mark,
    read_provenance,
)
from rulewsd.rules.fingerprints import is_as_learned
from rulewsd.rules.lazy_blocks import UnparsedBlock
from rulewsd.rules.model import (
    END,
    FORMAT,
    NO_FORMS,
    TABLE,
    TOP,
    UNTAGGED,
    Block,
    Cue,
    CueList,
    Example,
    Forms,
    Header,
    Otherwise,
    Rule,
    Sense,
    Statement,
    Target,
    WordList,
)
from rulewsd.rules.parser import QUOTES, Mistake, parse_statement
from rulewsd.rules.source import RuleSource, StatementText, statements
from rulewsd.rules.spelling import unquote
from rulewsd.rules.statements import LARGEST_NUMBER, StatementReader
from rulewsd.rules.table import FirstSenses, read_table
from rulewsd.text import VERSION

MOST_MISTAKES = 200  # past this, it is not a rule file at all

_SETTINGS = {"format", "language", "context", "analyser"}
_TOP_LEVEL = {*_SETTINGS, "word", "first_senses"}


class FileReader:
    """Reads the parts of one file that have to be parsed now. The others are added as unparsed text.

    `fingerprint_of` is asked once for each block, shared list and table that is read.
    """

    def __init__(
        self,
        source: RuleSource,
        fingerprint_of: Callable[[Target | str], str],
        header: Header,
        format: int | None = None,
    ) -> None:
        self.source, self._fingerprint_of, self.header, self.format = source, fingerprint_of, header, format
        self.lists: dict[str, WordList | UnparsedBlock] = {}
        self.blocks: dict[Target, Block | UnparsedBlock] = {}
        self.table = FirstSenses()
        self.remarks: dict[str, Statement] = {}
        self.diagnostics: list[Diagnostic] = []
        self._settings: dict[str, int] = {}  # the line of each statement that may stand only once
        self._named_lists: list[tuple[StatementReader, int, Collection[str]]] = []  # and the block's own
        self._block: _BlockBuilder | None = None

    def report(self, *diagnostics: Diagnostic) -> None:
        self.diagnostics += diagnostics
        if len(self.diagnostics) >= MOST_MISTAKES:
            message = f"stopped after {MOST_MISTAKES} mistakes"
            last = Diagnostic(message, "is this a rule file?", self.source.path)
            raise RulewsdError(*self.diagnostics, last)

    def refuse(self, line: int, message: str, help: str, mark: str = "") -> None:
        """Reports a mistake in the statement at this line."""
        self.report(self.source.about(line, message, help, mark))

    def _report_mistake(self, text: StatementText, mistake: Mistake) -> None:
        *above, last = text.code[: mistake.at].split("\n")
        line, column = text.line + len(above), len(last) + 1
        self.report(self.source.at(line, column, mistake.width, mistake.message, mistake.help))

    def read(self, text: str, first_line: int) -> None:
        """Reads a part of the file that starts outside any block."""
        if "<" in text and (conflict := re.search(r"(?m)^<{7} ", text)):
            line = first_line + text.count("\n", 0, conflict.start())
            help = "keep the lines that you want, and delete the markers"
            raise RulewsdError(self.source.about(line, "the file has a conflict left from a merge", help))
        for statement in statements(text, first_line):
            if statement.code:
                self._read_statement(statement)
            elif closing := self._own_comments(statement):
                self.remarks[END] = Statement(above=closing)
        self._open_block(None)

    def add(self, items: dict[Any, Any], name: Target | str, item: Block | WordList | UnparsedBlock) -> None:
        """Adds a block by its target, or a list by its name, unless there is one already."""
        if (first := items.setdefault(name, item)) is not item:
            what = f"list `{name}` is defined" if isinstance(name, str) else f"`{name}` has a block"
            self.refuse(item.line, f"{what} already", f"join this one to the one at line {first.line}")

    def check_list_names(self, shared: Collection[str]) -> None:
        """Reports unknown lists. In a file with no FORMAT line, a list that another block names is shared."""
        named, self._named_lists = self._named_lists, []  # else they and this reader keep each other alive
        for statement, at, own in named:
            name = statement.tokens[at]
            if name in own or name in shared:
                continue
            owners = [
                target
                for target, block in self.blocks.items()
                if (name in block.scope({}) if isinstance(block, Block) else block.defines(name))
            ]
            if len(owners) == 1 and not self.format and isinstance(owner := self.blocks[owners[0]], Block):
                self.lists[name] = owner.scope({})[name]
                kept = tuple(one for one in owner.lists if one.name != name)
                self.blocks[owner.target] = replace(owner, lists=kept)
                continue
            help = did_you_mean(name, [*own, *shared])
            if owners:
                help = f"that list belongs to `{owners[0]}`; to share it, move it to the top"
            elif not help.startswith("did"):
                help = f'for the word itself write "{name}", or define `LIST {name} = {{...}}`'
            statement.refuse(at, f"unknown list `{name}`", help)

    def _read_statement(self, text: StatementText) -> None:
        try:
            statement = StatementReader(text, self.header, self._report_mistake)
        except Mistake as mistake:
            self._recover(text, mistake)
            return
        kind, values, _ = statement.tree
        # In format 1, a shared list may stand among the rules that use it.
        if kind in _TOP_LEVEL or (kind == "list" and (self.format == 1 or not self._block)):
            statement.fields["above"] = self._own_comments(text)
            if kind in _SETTINGS:
                self._once(kind.upper(), statement.fields)
            getattr(self, f"_read_{kind}")(statement, *values)
        elif self._block:
            self._block.read(statement)
            for at in statement.list_names:
                self._named_lists.append((statement, at, self._block.lists))
        else:
            self.refuse(text.line, "this belongs to no word", 'put a line such as `WORD "bank"` above it')
            self._open_block(_BlockBuilder(self))

    def _recover(self, text: StatementText, mistake: Mistake) -> None:
        """Reports a syntax error. A line with a misspelt keyword is first split from the one above it."""
        above, _, indent = text.code[: mistake.at].rpartition("\n")
        if not indent.strip() and _is_statement(above):
            cut = above.count("\n") + 1
            line, below = text.line + cut, text.code[len(above) + 1 :]
            self._read_statement(replace(text, code=above, end=line - 1, comments=text.comments[:cut]))
            self._read_statement(StatementText(below, line, text.end, text.comments[cut:]))
            return
        self._report_mistake(text, mistake)
        keyword, *rest = text.code.partition("\n")[0].split()
        if keyword.upper() == "WORD" or "`WORD`" in mistake.help or not self._block:
            self._open_block(_BlockBuilder(self))
        if keyword.upper() == "LIST" and rest:
            self.lists.setdefault(rest[0], WordList(rest[0], frozenset(), line=text.line))
        assert self._block
        self._block.is_damaged = True

    def _own_comments(self, text: StatementText) -> tuple[str, ...]:
        """The comments of a top-level statement. Others above it go to the last block, or to the file."""
        if "#" not in text.above:
            return ()
        before, own = divide_comments(text, after_block=bool(self._block))
        if self._block:
            self._block.below += before
        elif before:
            self.remarks[TOP] = Statement(above=before)
        return own

    def _open_block(self, following: "_BlockBuilder | None") -> None:
        """Ends the block that is open, and opens the following one, if any."""
        if self._block and (block := self._block.finish()).line:
            self.add(self.blocks, block.target, block)
        self._block = following

    def _once(self, keyword: str, fields: StatementFields) -> None:
        """Notes a statement that may stand only once in a file, and keeps its comments."""
        line = fields["line"]
        if (first := self._settings.setdefault(keyword, line)) != line:
            self.refuse(line, f"{keyword} is given twice", f"keep this one or the one on line {first}")
        if keyword != TABLE and (self.blocks or (self._block and self._block.target.word)):
            help = "move it to the top of the file: it holds for every word"
            self.refuse(line, f"{keyword} stands after a WORD line", help)
        if any(map(fields.get, ("above", "beside", "inside"))):
            self.remarks[keyword] = Statement(**fields)

    # Each of these takes the statement that the grammar calls by its name, and the indices of its values.

    def _read_format(self, statement: StatementReader, number: int) -> None:
        self.format = statement.number(number, "the format")
        if self.format == 1:
            self.header = replace(self.header, version=1)
        elif self.format > FORMAT:
            message = f"the file is in format {self.format}, and this rulewsd reads format {FORMAT}"
            mark = statement.tokens[number]
            raise RulewsdError(self.source.about(statement.text.line, message, "upgrade rulewsd", mark))

    def _read_language(self, statement: StatementReader, code: int) -> None:
        self.header = replace(self.header, language=unquote(statement.tokens[code]).lower())
        if not re.fullmatch(r"[a-z]{2,3}(?:[-_][a-z0-9]{2,8})*", self.header.language):
            message = f"`{statement.tokens[code]}` is not a language code"
            statement.refuse(code, message, "write one such as `en` or `ru`")

    def _read_context(self, statement: StatementReader, reach: int) -> None:
        self.header = replace(self.header, reach=statement.number(reach, "the context"))

    def _read_analyser(self, statement: StatementReader, name: int, *details: int) -> None:
        for at in details:
            if statement.tokens[at][0] in QUOTES:
                self.header = replace(self.header, model=statement.name(at, "a model's name"))
            elif (version := statement.number(at, "the version")) <= VERSION:
                self.header = replace(self.header, version=version)
            else:
                statement.refuse(at, f"this rulewsd has no analyser of version {version}", "upgrade rulewsd")
        typed = statement.tokens[name]
        if typed.lower() not in ("spacy", "builtin"):
            statement.refuse(name, f"unknown analyser `{typed}`", "write `spacy`, or delete the line")
        elif (typed.lower() == "spacy") != (self.header.model is not None):
            help = 'write `ANALYSER spacy "en_core_web_sm"` or `ANALYSER builtin`'
            statement.refuse(name, "`spacy` takes a model's name, and `builtin` takes none", help)

    def _read_list(self, statement: StatementReader, name: int, _: int) -> None:
        one = statement.word_list(is_shared=True, fingerprint=self._fingerprint_of(statement.tokens[name]))
        self.add(self.lists, one.name, one)

    def _read_word(self, statement: StatementReader, *naming: int) -> None:
        target, fields = statement.target(*naming), statement.fields
        fields["learned"], fields["beside"] = read_provenance(fields.get("beside", ""), self.format)
        fields["fingerprint"] = self._fingerprint_of(target)
        self._open_block(_BlockBuilder(self, target, fields))

    def _read_first_senses(self, statement: StatementReader) -> None:
        self._open_block(None)
        self._once(TABLE, statement.fields)
        rows, line = statement.text.rows, statement.text.line + 1
        is_sorted = is_as_learned(self._fingerprint_of(TABLE), rows)
        self.table = FirstSenses(rows) if is_sorted else read_table(rows, line, self._report_mistake)


def _is_statement(code: str) -> bool:
    try:
        return bool(parse_statement(code))
    except Mistake:
        return False


class _BlockBuilder:
    """A block that is being read. One with no target takes the statements under a missing or faulty WORD."""

    def __init__(
        self, file: FileReader, target: Target | None = None, opening: StatementFields | None = None
    ) -> None:
        self._file, self.target, self._opening = file, target or Target(""), opening or {}
        self.is_damaged = not target  # a statement was lost to a mistake, so what is missing proves nothing
        self.lists: dict[str, WordList] = {}
        self.below: tuple[str, ...] = ()
        self._forms = NO_FORMS
        self._senses: dict[str, Sense] = {}
        self._rules: list[Rule] = []
        self._otherwise: Otherwise | None = None
        self._cue_lists: dict[str, CueList] = {}
        self._cues: list[Cue] | None = None  # of the CUES line that is open
        self._examples: list[Example] = []

    def read(self, statement: StatementReader) -> None:
        kind, values, _ = statement.tree
        if kind not in ("cue", "list"):
            self._cues = None
        getattr(self, f"_read_{kind}")(statement, statement.fields, *values)

    def finish(self) -> Block:
        cue_lists = tuple([replace(one, cues=tuple(one.cues)) for one in self._cue_lists.values()])
        otherwise = self._otherwise
        self._check_senses([*self._rules, *filter(None, [otherwise]), *cue_lists, *self._examples])
        if cue_lists and not self.is_damaged and not (otherwise and otherwise.cues):
            default = (otherwise or cue_lists[0]).sense
            help = f"end the rules with `OTHERWISE CUES ELSE {default}`, or delete the cues"
            self._file.refuse(cue_lists[0].line, "no OTHERWISE uses these cues", help)
        return Block(
            self.target,
            forms=self._forms,
            senses=tuple(self._senses.values()),
            rules=tuple(self._rules),
            otherwise=otherwise,
            cue_lists=cue_lists,
            examples=tuple(self._examples),
            lists=tuple(self.lists.values()),
            below=self.below,
            **self._opening,
        )

    def _check_senses(self, giving: list[Rule | Otherwise | CueList | Example]) -> None:
        """Refuses undeclared senses or, where none is declared, names that differ only in case."""
        spellings: dict[str, str] = {}
        for one in giving:
            if (sense := one.sense) == UNTAGGED or sense in self._senses:
                continue
            if self._senses:
                help = did_you_mean(sense, self._senses)
                self._file.refuse(one.line, f"unknown sense `{sense}`", help, sense)
            elif (first := spellings.setdefault(sense.lower(), sense)) != sense:
                help = "spell them alike or, if they are two senses, declare each with SENSE"
                self._file.refuse(one.line, f"`{sense}` and `{first}` differ only in case", help, sense)

    def _outcome(self, statement: StatementReader, at: int) -> str:
        """A sense, or UNTAGGED. That was no keyword in format 1, so a sense may have the name."""
        typed, format = statement.tokens[at], self._file.format
        if (typed.upper() if format else typed) == "UNTAGGED" and format != 1 and typed not in self._senses:
            return UNTAGGED
        return statement.name(at, "a sense")

    # Each of these takes the statement that the grammar calls by its name, and the indices of its values.

    def _read_forms(self, statement: StatementReader, fields: StatementFields, forms: int) -> None:
        if first := self._forms.line:
            self._file.refuse(fields["line"], "the block has FORMS already", f"add these to line {first}")
        self._forms = Forms(statement.forms(forms), statement.tree.kind == "only_forms", **fields)

    _read_only_forms = _read_forms

    def _read_sense(
        self, statement: StatementReader, fields: StatementFields, at: int, description: int = 0
    ) -> None:
        name = statement.name(at, "a sense")
        sense = Sense(name, unquote(statement.tokens[description]) if description else "", **fields)
        if (first := self._senses.setdefault(name, sense)) is not sense:
            statement.refuse(at, f"sense `{name}` is declared twice", f"see line {first.line}")

    def _read_rule(self, statement: StatementReader, fields: StatementFields, sense: int) -> None:
        if "beside" in fields:
            fields["figure"], _, comment = read_figure(fields["beside"])
            fields["unchecked"], fields["beside"] = read_mark(UNCHECKED, comment)
        condition = statement.condition(statement.tree.parts[0])
        self._rules.append(Rule(condition, self._outcome(statement, sense), **fields))
        if self._otherwise:
            message = "this rule stands after OTHERWISE, so it would never be tried"
            self._file.refuse(fields["line"], message, f"move it above line {self._otherwise.line}")

    def _read_otherwise(self, statement: StatementReader, fields: StatementFields, sense: int) -> None:
        if "beside" in fields:
            fields["figure"], fields["by_lead"], fields["beside"] = read_figure(fields["beside"])
        otherwise = Otherwise(self._outcome(statement, sense), statement.tree.kind != "otherwise", **fields)
        if self._otherwise:
            help = f"keep this one or the one on line {self._otherwise.line}"
            self._file.refuse(otherwise.line, "the block has an OTHERWISE already", help)
        self._otherwise = self._otherwise or otherwise

    _read_otherwise_cues = _read_otherwise

    def _read_cues(self, statement: StatementReader, fields: StatementFields, at: int) -> None:
        sense, self._cues = statement.name(at, "a sense"), []
        first = self._cue_lists.setdefault(sense, CueList(sense, self._cues, **fields))
        if first.cues is not self._cues:
            help = f"move these cues under line {first.line}"
            statement.refuse(at, f"`{sense}` has a CUES line already", help)

    def _read_cue(self, statement: StatementReader, fields: StatementFields, at: int) -> None:
        points, parts = statement.number(at, "the number of points", -LARGEST_NUMBER), statement.tree.parts
        fields["borrowed"], fields["beside"] = read_mark(BORROWED, fields.get("beside", ""))
        cue = Cue(points, statement.condition(parts[0]) if parts else None, **fields)
        if self._cues is not None:
            self._cues.append(cue)
        elif not self.is_damaged:
            help = "put it under a line such as `CUES shore`"
            self._file.refuse(cue.line, "this cue is for no sense", help)

    def _read_list(self, statement: StatementReader, *_: object) -> None:
        one = statement.word_list(is_shared=False)
        self._file.add(self.lists, one.name, one)

    def _read_test(self, statement: StatementReader, fields: StatementFields, text: int, sense: int) -> None:
        example = Example(statement.name(text, "a test"), self._outcome(statement, sense), **fields)
        self._examples.append(example)
