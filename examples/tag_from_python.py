"""Tag text from Python, and ask why."""

from pathlib import Path

import rulewsd

tagger = rulewsd.Tagger(Path(__file__).with_name("bank.rules"))
text = "We fished from the muddy bank."

for decision in tagger.tag(text):
    print(decision.form, decision.start, decision.end, decision.sense, decision.decided_by)

print(rulewsd.explain("bank", text, rules=tagger))
