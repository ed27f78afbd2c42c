"""`export`: the rules and their figures as a table, for other programs.

grammars/export.schema.json describes the JSON.
"""

import json
from collections.abc import Iterator
from typing import Any

from rulewsd.corpus.tables import as_csv
from rulewsd.errors import did_you_mean, error
from rulewsd.features import Near, Slot
from rulewsd.files import DEFAULT_RULES, PathLike
from rulewsd.rules import load
from rulewsd.rules.edits import edits_in
from rulewsd.rules.model import Block, Condition, Count, Match, Not, Rule, RuleFile, WordList
from rulewsd.rules.spelling import quote
from rulewsd.rules.writer import write_condition

COLUMNS = (
    *("word", "pos", "line", "kind", "condition", "sense", "points", "right", "total", "held_out", "stale"),
    *("description", "cues", "list", "values"),
)

Row = dict[str, Any]


def export(rules: PathLike | RuleFile = DEFAULT_RULES, *, format: str = "json") -> str:
    """The text of a table, with a row for each rule, `OTHERWISE`, line of cues and list."""
    writers = {"json": to_json, "csv": to_csv}
    if format not in writers:
        raise error(f"unknown format `{format}`", did_you_mean(format, writers))
    return writers[format](rules if isinstance(rules, RuleFile) else load(rules))


def to_json(rule_file: RuleFile) -> str:
    """An array of rows. Each `condition` is a structure, and `text` is how the file spells it."""
    return json.dumps(list(_rows(rule_file)), ensure_ascii=False, indent=2) + "\n"


def to_csv(rule_file: RuleFile) -> str:
    """The same rows, with conditions and a list's values as the file spells them."""
    rows = list(_rows(rule_file))
    for row in rows:
        row.update(condition=row.pop("text"), values=", ".join(map(quote, row["values"] or ())))
    return as_csv([COLUMNS, *(list(row.values()) for row in rows)])


def _rows(rule_file: RuleFile) -> Iterator[Row]:
    blank: Row = dict.fromkeys([*COLUMNS, "text"])
    for (word, pos), block in rule_file.blocks.items():
        descriptions = {sense.name: sense.description or None for sense in block.senses}
        for row in _block_rows(block, rule_file):
            description = descriptions.get(row.get("sense", ""))
            yield blank | row | {"word": word, "pos": pos, "description": description}
    yield from (blank | _list_row(one) for one in rule_file.lists.values())


def _block_rows(block: Block, rule_file: RuleFile) -> Iterator[Row]:
    is_stale = edits_in(rule_file, block.target).is_stale
    for rule in block.deciding():
        row: Row = {"line": rule.line, "sense": rule.sense or None}
        if isinstance(rule, Rule):
            row.update(_cells(rule.condition), kind="rule")
        else:
            row.update(cues=rule.cues, kind="otherwise")
        if figure := rule.figure:
            row.update(right=figure.right, total=figure.total, held_out=figure.held_out, stale=is_stale(rule))
        yield row
    for listed in block.cue_lists:
        for cue in listed.cues:
            row = {"kind": "cue", "line": cue.line, "sense": listed.sense, "points": cue.points}
            yield row | _cells(cue.condition)
    yield from map(_list_row, block.lists)


def _list_row(word_list: WordList) -> Row:
    return {"line": word_list.line, "kind": "list", "list": word_list.name, "values": word_list.ordered()}


def _cells(condition: Condition | None) -> Row:
    return {"condition": _structure(condition), "text": write_condition(condition)}


def _structure(condition: Condition | None) -> Row:
    match condition:
        case None:
            return {"type": "always"}
        case Match(feature, values, name):
            asked: Row = {"feature": feature.name.lower()}
            if isinstance(feature, Slot):
                asked = {"feature": feature.attribute, "offset": feature.offset}
            elif isinstance(feature, Near):
                asked = {"feature": "near", "within": feature.within}
            return {"type": "match", **asked, **({"list": name} if name else {"values": sorted(values)})}
        case Not(part):
            return {"type": "not", "part": _structure(part)}
        case Count(least, parts):
            return {"type": "count", "least": least, "parts": list(map(_structure, parts))}
    return {"type": type(condition).__name__.lower(), "parts": list(map(_structure, condition.parts))}
