"""How long a report takes to make, and to open in Chromium.

python benchmarks/report.py -r senses.rules [DATA]
"""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

SETTLING = 3  # seconds in which the browser finishes starting


def make(page: Path, arguments: list[str]) -> None:
    start = time.perf_counter()
    command = [sys.executable, "-m", "rulewsd", "report", *arguments, "-o", str(page)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    used, wall = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - start
    size, cpu = page.stat().st_size / 1e6, used.ru_utime + used.ru_stime
    print(f"made {size:.1f} MB in {wall:.1f} s, {cpu:.1f} s of CPU")


def open_in_chromium(page: Path) -> None:
    """Until the page has loaded, and its table has every word."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab, session = browser.new_page(), browser.new_browser_cdp_session()

        def cpu() -> float:
            return sum(one["cpuTime"] for one in session.send("SystemInfo.getProcessInfo")["processInfo"])

        time.sleep(SETTLING)
        before, start = cpu(), time.perf_counter()
        tab.goto(page.as_uri())
        if tab.locator("#index").count():
            tab.locator("#more").wait_for()
        print(f"opened in {time.perf_counter() - start:.1f} s, {cpu() - before:.1f} s of CPU")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make(Path(folder, "report.html"), sys.argv[1:])
        open_in_chromium(Path(folder, "report.html"))
