import os
import shutil
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from rulewsd.cli import main
from rulewsd.rules.edits import with_fingerprint

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("RULEWSD_DATA", ROOT.parent / "shared" / "data"))

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

if (DATA / "nltk_data").is_dir():
    os.environ.setdefault("NLTK_DATA", str(DATA / "nltk_data"))


@pytest.fixture(scope="session")
def data():
    """The folder of published data, which is not part of the repository."""
    if not DATA.is_dir():
        pytest.skip(f"the published data is not at {DATA}; set RULEWSD_DATA")
    return DATA


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def as_learned():
    """Fingerprints the blocks of a rule file as `learn` does, so that nothing in them counts as an edit."""

    def fingerprinted(file):
        return replace(
            file, blocks={t: with_fingerprint(block, file.lists) for t, block in file.blocks.items()}
        )

    return fingerprinted


@pytest.fixture(scope="module")
def browser():
    """For one module at a time: Playwright's event loop must be gone before other tests start their own."""
    api = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH")
    with api.sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    driver = pytest.importorskip("marionette_driver.marionette")
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("there is no firefox on PATH")
    folder = tmp_path_factory.mktemp("firefox")
    marionette = driver.Marionette(
        bin=program, port=0, headless=True, workspace=str(folder), gecko_log=str(folder / "gecko.log")
    )
    marionette.start_session()
    marionette.timeout.script = 60
    yield marionette
    marionette.quit(in_app=False)
    marionette.instance.profile.cleanup()
    marionette.cleanup()


@pytest.fixture
def faults():
    """What the test's pages did wrong. A test that provokes a fault takes it out again."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def visit(browser, faults):
    """`visit(path or address, fragment, **options of a browser context)` gives the loaded page."""
    contexts = []

    def opened(place, fragment="", **options):
        address = place.as_uri() if isinstance(place, Path) else place
        home = urlsplit(address)

        def admit(route):
            url = urlsplit(route.request.url)
            if url[:2] == home[:2] and (url.netloc or url.path == home.path):
                route.continue_()
            else:
                faults.append(f"outside request: {route.request.url}")
                route.abort()

        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.route("**/*", admit)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda failure: faults.append(str(failure)))
        page.goto(address + fragment)
        return page

    yield opened
    for context in contexts:
        context.close()


BANK_RULES = """\
WORD "bank"
  SENSE firm
  SENSE shore
  # Rivers first.
  IF word[-1] = "river" THEN shore
  IF NEAR "loan" THEN firm
  IF NEAR "muddy" AND NEAR "boat" THEN shore
  OTHERWISE CUES ELSE firm
  CUES firm
    +3 NEAR "money"
  CUES shore
    +1 NEAR "reed"

WORD "bond"
  IF NEAR "yield" THEN debt
  OTHERWISE tie
"""
BANK_DATA = """\
word,sense,text
bank,shore,We sat on the river [bank].
bank,firm,The [bank] refused the loan.
bank,shore,They climbed the steep [bank] at dusk.
bank,shore,A steep [bank] rose behind the house.
bank,firm,The [bank] charges steep fees.
bond,debt,The [bond] has a high yield.
bond,tie,The [bond] between them grew.
"""


@pytest.fixture
def rules(tmp_path, monkeypatch):
    """senses.rules, in the current folder, beside data.csv."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_text(BANK_DATA)
    (tmp_path / "senses.rules").write_text(BANK_RULES)
    return tmp_path / "senses.rules"


@pytest.fixture
def edit(rules):
    def replace(old, new, path=rules):
        assert old in rules.read_text()
        path.write_text(rules.read_text().replace(old, new, 1))
        return path

    return replace


@pytest.fixture
def run(rules):
    def invoke(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return invoke


def pytest_sessionfinish(session):
    """Where everything is installed, as in CI, a skipped test is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("RULEWSD_NO_SKIPS") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
