import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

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


def pytest_sessionfinish(session):
    """Where everything is installed, as in CI, a skipped test is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("RULEWSD_NO_SKIPS") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
