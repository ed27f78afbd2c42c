"""Each file of diagnostics/ has a rule file, a line of dashes, and what `check` says of it.

With RULEWSD_REFRESH_DOCS=1, the files are rewritten with what was really said.
"""

import os
from pathlib import Path

import pytest

from rulewsd.errors import RulewsdError
from rulewsd.rules import check_rules, parse, parse_leniently

DASHES = "----\n"
GOLDEN = sorted((Path(__file__).parent / "diagnostics").glob("*.txt"))


def said(text):
    try:
        found = check_rules(*parse_leniently(text, "bank.rules"))
    except RulewsdError as fault:
        found = fault.diagnostics
    return "".join(f"{one}\n" for one in found)


@pytest.mark.parametrize("path", GOLDEN, ids=lambda path: path.stem)
def test_a_diagnostic_reads_as_it_should(path):
    text, expected = path.read_text(encoding="utf-8").split(DASHES)
    if os.environ.get("RULEWSD_REFRESH_DOCS"):
        path.write_text(text + DASHES + (expected := said(text)), encoding="utf-8")
    assert said(text) == expected != ""
    if ": error: " in expected:
        with pytest.raises(RulewsdError):
            parse(text)
    else:
        parse(text)
