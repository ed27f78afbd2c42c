"""How soon `review` shows what an edit does, from the key to the page, in Chromium.

    python benchmarks/review.py DATA [WORD]

DATA is labelled text; the word is its commonest unless one is named. Each edit puts a rule with another
common word in front of the learned ones, so each changes many sentences.
"""

import argparse
import shutil
from collections import Counter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

from playwright.sync_api import sync_playwright

import rulewsd
from rulewsd.corpus import read
from rulewsd.rules import write_sense

CUE_WORDS = "the of to and in that for it with on as at by from but".split()  # noqa: SIM905
EDIT = """(rule) => new Promise((done) => {
  const start = performance.now();
  const shown = () => requestAnimationFrame(() => done(performance.now() - start));
  new MutationObserver(shown).observe(document.getElementById("tab-effect"), { childList: true });
  editor.change(editor.text().replace(/^  (IF .* # tried\\n  )?(?=IF|OTHERWISE)/m, `  ${rule} # tried\\n  `));
})"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("word", nargs="?")
    arguments = parser.parse_args()
    records = read(arguments.data).records
    word = arguments.word or Counter(one.word for one in records).most_common(1)[0][0]
    records = [one for one in records if one.word == word]
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        rulewsd.learn(records, rules := Path(folder, "senses.rules"))
        with rulewsd.review(records, rules=rules) as review:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(review.url)
            page.click("[data-do=edit]")
            page.wait_for_selector(".tally")
            sense, start = write_sense(records[0].senses[0]), process_time()
            times = [page.evaluate(EDIT, f'IF NEAR "{cue}" WITHIN 2 THEN {sense}') for cue in CUE_WORDS]
            spent = 1000 * (process_time() - start) / len(times)
    print(f"{word}, {len(records):,} examples, {len(times)} edits")
    print(f"key to page: median {median(times):.0f} ms, slowest {max(times):.0f} ms")
    print(f"the server's CPU time: mean {spent:.0f} ms")


if __name__ == "__main__":
    main()
