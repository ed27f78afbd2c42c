"""The model as text. Reading that text gives the same model, with the same comments and figures."""

from collections.abc import Mapping, Sequence

from rulewsd.features import Near, Phrase
from rulewsd.rules.comments import BORROWED, UNCHECKED, write_figure, write_provenance
from rulewsd.rules.fingerprints import UNSEALED, write_fingerprints
from rulewsd.rules.layout import Break, Fragment, Line, ValueSet, comment_lines, flat, joined, lay_out
from rulewsd.rules.lazy_blocks import UnparsedBlock, stored
from rulewsd.rules.model import (
    END,
    FORMAT,
    TABLE,
    TOP,
    And,
    Block,
    Condition,
    Count,
    Cue,
    CueList,
    Example,
    Forms,
    Match,
    Not,
    Or,
    Otherwise,
    Rule,
    RuleFile,
    Sense,
    Statement,
    Target,
    WordList,
)
from rulewsd.rules.spelling import kind_of, quote, write_sense, write_value
from rulewsd.rules.table import FirstSenses
from rulewsd.text import VERSION

INDENT = "  "
WIDEST_SENSE_COLUMN = 30

_BARE = Statement()


def write(rule_file: RuleFile) -> str:
    """The whole file. `write(parse(text))` tidies a text and keeps its comments."""
    remarks = rule_file.remarks
    parts = [joined(comment_lines(remarks.get(TOP, _BARE).above)), _header(rule_file)]
    entries: list[tuple[Target | str, str, str]] = []
    items: list[tuple[Target | str, Block | WordList | UnparsedBlock]]
    items = [*stored(rule_file.lists), *stored(rule_file.blocks)]
    for name, item in items:
        if isinstance(item, UnparsedBlock):
            parts.append(item.text)
        else:
            parts.append(write_block(item) if isinstance(item, Block) else write_statement(item))
        if item.fingerprint:
            entries.append((name, item.fingerprint, parts[-1]))
    table = FirstSenses.of(rule_file.first_senses)
    if table and entries:
        entries.append((TABLE, UNSEALED, table.text))
    parts += [_table(table, remarks), joined(comment_lines(remarks.get(END, _BARE).above))]
    parts.append(write_fingerprints(entries, rule_file.deleted))
    return "\n\n".join(filter(None, parts)) + "\n"


def _header(rule_file: RuleFile) -> str:
    header = rule_file.header
    settings = {"FORMAT": FORMAT, "LANGUAGE": write_sense(header.language), "CONTEXT": header.reach}
    version = f" {header.version}" * (header.version != VERSION)
    if header.model or version:
        settings["ANALYSER"] = (f"spacy {quote(header.model)}" if header.model else "builtin") + version
    lines = []
    for keyword, value in settings.items():
        lines += lay_out([f"{keyword} {value}"], "", rule_file.remarks.get(keyword, _BARE))
    return joined(lines)


def _table(table: FirstSenses, remarks: Mapping[str, Statement]) -> str:
    if not table and TABLE not in remarks:
        return ""
    rows = table.text
    if table.remarks:
        rows = "\n".join(
            joined(lay_out([row.lstrip()], INDENT, table.remarks[row])) if row in table.remarks else row
            for row in table.rows
        )
    return f"{joined(lay_out([TABLE], '', remarks.get(TABLE, _BARE)))}\n{rows}".rstrip()


def write_block(block: Block) -> str:
    """A block with its comments and figures, and no line end after it."""
    forms = block.forms
    has_forms = forms.forms or forms.only or forms.above or forms.beside or forms.inside
    width = min(max([len(write_sense(one.name)) for one in block.senses], default=0), WIDEST_SENSE_COLUMN)
    sections: list[Sequence[Statement]] = [
        (forms, *block.senses) if has_forms else block.senses,
        block.deciding(),
        *((listed, *listed.cues) for listed in block.cue_lists),
        block.lists,
        block.examples,
    ]
    texts = [
        joined([line for one in section for line in _lines(one, indent_of(one), width)])
        for section in sections
        if section
    ]
    body = ("\n\n" if block.rules or block.cue_lists else "\n").join(texts)
    below = joined(comment_lines(block.below, INDENT)) if block.below else ""
    return "\n".join(filter(None, [write_statement(block), body, below]))


def indent_of(statement: Statement) -> str:
    """How far a statement of a block is indented."""
    return INDENT * 2 if isinstance(statement, Cue) else "" if isinstance(statement, Block) else INDENT


def write_statement(statement: Statement, indent: str = "", column: int = 0) -> str:
    """One statement, with its comments from `column` on. Of a block or a list of cues, the first line."""
    return joined(_lines(statement, indent), column)


def write_rule(statement: Statement) -> str:
    """A rule, or any other statement, on one line with no figure or comment."""
    return flat(_code(statement)[0])


def write_word(target: Target) -> str:
    """The line that opens a target's block."""
    return f"WORD {quote(target.word)} {target.pos or ''}".rstrip()


def write_condition(condition: Condition | None) -> str:
    """A condition on one line."""
    return flat(_condition(condition))


def _lines(statement: Statement, indent: str, sense_width: int = 0) -> list[Line]:
    code, figure = _code(statement, sense_width)
    return lay_out(code, indent, statement, figure)


def _code(one: Statement, sense_width: int = 0) -> tuple[list[Fragment], str]:
    """A statement's code, and the comment with what `learn` knows of it."""
    if isinstance(one, Sense):
        description = f"  {quote(one.description)}" if one.description else ""
        return [f"SENSE {write_sense(one.name).ljust(sense_width)}{description}".rstrip()], ""
    if isinstance(one, Rule):
        figure = write_figure(one.figure) or UNCHECKED * one.unchecked
        return ["IF ", *_condition(one.condition), f" THEN {write_sense(one.sense)}"], figure
    if isinstance(one, WordList):
        return [f"LIST {one.name} = ", _list_values(one)], ""
    if isinstance(one, Otherwise):
        figure = write_figure(one.figure, one.by_lead)
        return [f"OTHERWISE {'CUES ELSE ' * one.cues}{write_sense(one.sense)}"], figure
    if isinstance(one, Block):
        return [write_word(one.target)], write_provenance(one.learned)
    if isinstance(one, Forms):
        return ["ONLY " * one.only + "FORMS ", ValueSet(list(map(quote, sorted(one.forms))))], ""
    if isinstance(one, Cue):
        return [f"{one.points:+} ", *_condition(one.condition)], BORROWED * one.borrowed
    if isinstance(one, CueList):
        return [f"CUES {write_sense(one.sense)}"], ""
    assert isinstance(one, Example)
    return [f"TEST {quote(one.text)} IS {write_sense(one.sense)}"], ""


def _list_values(word_list: WordList) -> ValueSet:
    items = [write_value(value, "tokens") for value in word_list.ordered()]
    borrowed = {write_value(value, "tokens") for value in word_list.borrowed & word_list.values}
    breaks = {write_value(value, "tokens") for value in word_list.breaks}
    return ValueSet(sorted(items, key=borrowed.__contains__) if borrowed else items, breaks, borrowed)


def _condition(condition: Condition | None) -> list[Fragment]:
    if condition is None:
        return ["ALWAYS"]
    if isinstance(condition, Match):
        return _match(condition)
    if isinstance(condition, Not):
        part = condition.part
        return _match(part, negated=True) if isinstance(part, Match) else ["NOT ", *_bracketed(part)]
    first, *others = condition.parts
    if isinstance(condition, Count):
        if not others and isinstance(condition.parts[0].feature, Near):
            return [f"NEAR {condition.least} OF ", *_condition(first)[1:]]
        rest = [one for part in others for one in (",", Break(1), *_condition(part))]
        return [f"{condition.least} OF (", *_condition(first), *rest, ")"]
    keyword = "AND " if isinstance(condition, And) else "OR "
    return [*_bracketed(first), *(one for part in others for one in (Break(), keyword, *_bracketed(part)))]


def _bracketed(condition: Condition) -> list[Fragment]:
    """A part of a condition. An AND within an OR needs no brackets, but readers should not have to know."""
    return ["(", *_condition(condition), ")"] if isinstance(condition, And | Or) else _condition(condition)


def _match(match: Match, negated: bool = False) -> list[Fragment]:
    feature, kind = match.feature, kind_of(match.feature)
    items = [write_value(value, kind) for value in sorted(match.values)]
    single = len(items) == 1 and not match.list_name
    values: Fragment = match.list_name or (items[0] if single else ValueSet(items))
    if isinstance(feature, Near | Phrase):
        keyword, _, within = feature.name.partition(" ")
        return [f"{'NOT ' * negated}{keyword} ", values, f" {within}".rstrip()]
    operator = ("!=" if negated else "=") if single else ("NOT IN" if negated else "IN")
    return [f"{feature.name} {operator} ", values]
