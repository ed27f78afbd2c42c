"""The rules with their figures, for other programs: a row for each rule, OTHERWISE and cue line."""

import json
from collections.abc import Iterator

from rulewsd.corpus.delimited import as_csv
from rulewsd.rules.edits import edits
from rulewsd.rules.model import Rule, RuleFile
from rulewsd.rules.writer import write_condition

COLUMNS = (
    "word",
    "pos",
    "line",
    "kind",
    "condition",
    "sense",
    "points",
    "right",
    "total",
    "held_out",
    "stale",
)


def rows(rule_file: RuleFile) -> Iterator[dict[str, object]]:
    for target, block in rule_file.blocks.items():
        blank: dict[str, object] = {**dict.fromkeys(COLUMNS), "word": target.word, "pos": target.pos}
        stale = edits(block, rule_file.lists).stale
        for rule in block.rules + ((block.otherwise,) if block.otherwise else ()):
            row = blank | {"line": rule.line, "kind": "otherwise", "sense": rule.sense}
            if isinstance(rule, Rule):
                row.update(kind="rule", condition=write_condition(rule.condition))
            if figure := rule.figure:
                row.update(
                    right=figure.right, total=figure.total, held_out=figure.held_out, stale=rule in stale
                )
            yield row
        for listed in block.cue_lists:
            for cue in listed.cues:
                text = write_condition(cue.condition) if cue.condition else "ALWAYS"
                yield dict(
                    blank, line=cue.line, kind="cue", condition=text, sense=listed.sense, points=cue.points
                )


def to_json(rule_file: RuleFile) -> str:
    return json.dumps(list(rows(rule_file)), ensure_ascii=False, indent=2) + "\n"


def to_csv(rule_file: RuleFile) -> str:
    return as_csv([COLUMNS, *(row.values() for row in rows(rule_file))])
