"""The benchmarks take too long to run here, but each must at least load and print its tables."""

import runpy
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent.parent / "benchmarks"
NAMES = sorted(path.stem for path in FOLDER.glob("*.py"))


@pytest.fixture(autouse=True)
def as_a_script(monkeypatch):
    """The programs import each other by their bare names, which must not linger for other tests."""
    monkeypatch.syspath_prepend(FOLDER)
    yield
    for name in NAMES:
        sys.modules.pop(name, None)


def loaded(name):
    try:
        return runpy.run_path(str(FOLDER / f"{name}.py"))
    except ModuleNotFoundError as missing:
        if missing.name.partition(".")[0] not in ("matplotlib", "sklearn", "playwright", "spacy"):
            raise
        pytest.skip(f"`{missing.name}` is not installed")


@pytest.mark.parametrize("name", NAMES)
def test_a_benchmark_loads(name):
    assert loaded(name)["__doc__"]


def test_a_table_takes_numbers_in_its_header_and_its_rows(capsys):
    loaded("tables")["print_table"]("Title", ("", 10, 2.5), iter([("a", 12345, 1234.56), ("b", None, "-")]))
    assert capsys.readouterr().out.splitlines() == [
        *("", "Title", ""),
        "|  | 10 | 2.5 |",
        "|---|---:|---:|",
        "| a | 12,345 | 1,234.6 |",
        "| b |  | - |",
    ]
