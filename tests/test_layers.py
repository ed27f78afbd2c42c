"""Each part imports only from those above it, no files import each other, and tagging loads no learning."""

import ast
import subprocess
import sys
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import rulewsd

TAGGING = ["errors", "files", "cluster", "workers", "text", "document", "features", "corpus", "rules"]
TAGGING += ["interpreter", "explanation"]
LEARNING = ["c45", "learning", "papers", "evaluation", "editing", "relearning", "suggesting"]
LEARNING += ["reporting", "reviewing"]
PARTS = [*TAGGING, *LEARNING, "integrations", "api", "cli", "__main__"]
PACKAGE = Path(rulewsd.__file__).parent
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(PACKAGE.rglob("*.py"))
}


@cache
def imports_of(module):
    """Our modules that it imports, wherever that stands: at the top, in a function, or for type checkers."""
    names = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            names |= {name if name in MODULES else node.module for name in inner}
    return sorted(names & MODULES.keys())


def part_of(module):
    return module.partition(".")[2].partition(".")[0]


def test_every_part_has_its_place():
    assert set(map(part_of, MODULES)) == {*PARTS, ""}


@pytest.mark.parametrize("part", PARTS)
def test_a_part_imports_only_from_those_above_it(part):
    allowed = PARTS[: PARTS.index(part) + 1]
    imports = [(one, other) for one in MODULES if part_of(one) == part for other in imports_of(one)]
    assert [(one, other) for one, other in imports if part_of(other) not in allowed] == []


def test_no_files_import_each_other_in_a_circle():
    try:
        TopologicalSorter({module: imports_of(module) for module in MODULES}).prepare()
    except CycleError as circle:
        pytest.fail(" imports ".join(reversed(circle.args[1])))


@pytest.mark.parametrize("arguments", [["tag"], ["explain", "line", "--text", "Ships line the quay."]])
def test_tagging_loads_nothing_of_learning(tmp_path, arguments):
    (tmp_path / "senses.rules").write_text('WORD "line"\nIF right_noun = "quay" THEN border\n')
    program = (
        "import sys; from rulewsd.cli import main;"
        "main(sys.argv[1:], standalone_mode=False); print(*sys.modules, file=sys.stderr)"
    )
    command = [sys.executable, "-c", program, *arguments]
    done = subprocess.run(
        command, input=b"Ships line the quay.", cwd=tmp_path, capture_output=True, check=True
    )
    assert b"border" in done.stdout
    unwanted = {"nltk", "scipy", "loky", "jinja2", "rich", *(f"rulewsd.{part}" for part in LEARNING)}
    assert unwanted & set(done.stderr.decode().split()) == set()


def test_every_public_name_loads():
    assert all(callable(getattr(rulewsd, name)) for name in rulewsd.__all__)
    assert not hasattr(rulewsd, "missing")
